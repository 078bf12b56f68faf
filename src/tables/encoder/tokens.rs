//! How a line of text falls into cells and tokens, and which token is which symbol.

use crate::tables::{Alphabet, AlphabetKind, Unknown};
use foldhash::{HashMap, HashSet};
use std::borrow::Cow;

/// How R, pandas and Excel write a missing value.
const MISSING: [&str; 4] = ["NA", "NaN", "nan", "#N/A"];
/// Tokens of one width are always blocks from this width on.
pub const SURE_BLOCK: usize = 5;
/// Blocks of more symbols than this count as equally wide.
pub const WIDEST_BLOCK: usize = 64;

/// The tokens of one alphabet, and the marks that may stand between them.
#[derive(Clone, Debug)]
pub struct Tokens {
    codes: HashMap<String, u32>,
    ignores_case: bool,
    /// Those of comma, semicolon, tab and double quote that are in no symbol.
    marks: Vec<char>,
    /// The code of a missing symbol.
    pub any: u32,
    /// The code of every token that is not listed, if those are allowed.
    pub unlisted: Option<u32>,
    /// Whether the alphabet is `dna`, `rna` or `protein`.
    pub is_built_in: bool,
    /// Whether every symbol is one character, so that a token may hold several.
    pub runs_together: bool,
    /// Whether symbols run together and at least half are digits, so that `11` may be a number.
    pub is_numeric: bool,
}

impl Tokens {
    pub fn new(alphabet: &Alphabet) -> Self {
        let spellings = alphabet.spellings();
        let folded: HashSet<_> = (spellings.iter().map(|(text, _)| text.to_lowercase())).collect();
        let is_free = |&mark: &char| !spellings.iter().any(|(text, _)| text.contains(mark));
        let is_digit = |symbol: &&String| symbol.bytes().all(|byte| byte.is_ascii_digit());
        let digits = alphabet.symbols.iter().filter(is_digit).count();
        let mut tokens = Self {
            codes: HashMap::default(),
            ignores_case: folded.len() == spellings.len(),
            marks: ",;\t\"".chars().filter(is_free).collect(),
            any: alphabet.any(),
            unlisted: (alphabet.unknown == Unknown::EveryUnlisted)
                .then(|| alphabet.any())
                .or(alphabet.other()),
            is_built_in: alphabet.kind != AlphabetKind::Custom,
            runs_together: alphabet.runs_together(),
            is_numeric: alphabet.runs_together() && 2 * digits >= alphabet.size(),
        };
        tokens.codes = (spellings.iter())
            .map(|(text, code)| (tokens.fold(text).into_owned(), *code))
            .collect();
        tokens
    }

    /// Every token that is listed, in no order.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.codes.keys().map(String::as_str)
    }

    /// The code of a token that the alphabet lists.
    pub fn listed(&self, token: &str) -> Option<u32> {
        self.codes.get(self.fold(token).as_ref()).copied()
    }

    /// Whether a token is a listed symbol, or several that run together.
    pub fn is_readable(&self, token: &str) -> bool {
        let is_listed = |letter| self.listed(letter).is_some();
        is_listed(token) || self.runs_together && token.split_inclusive(|_| true).all(is_listed)
    }

    /// The code of a cell or a token that stands for one position: a symbol, a whole number that
    /// pandas or NumPy wrote as `3.0` or `3.0e+00`, or a missing value.
    pub fn single(&self, token: &str) -> Option<u32> {
        let is_missing =
            || MISSING.contains(&token) || token == "?" && self.unlisted == Some(self.any);
        let whole = || {
            let is_decimal = token
                .starts_with(|first: char| first.is_ascii_digit() || first == '-')
                && token.contains(['.', '+']);
            let number: f64 = is_decimal.then(|| token.parse().ok())??;
            (number.fract() == 0.0 && !token.ends_with('.') && !self.is_readable(token))
                .then(|| number.to_string())
        };
        (self.listed(token))
            .or_else(|| is_missing().then_some(self.any))
            .or_else(|| self.listed(&whole()?))
    }

    /// The code of a cell that must be one position. A symbol cannot hold a space, so the cell
    /// `add to cart` is the symbol `add_to_cart`. An empty cell is missing.
    #[cfg(feature = "formats")]
    pub fn cell(&self, cell: &str) -> Option<u32> {
        let with_spaces = || {
            cell.contains(char::is_whitespace)
                .then(|| self.listed(&joined(cell)))?
        };
        (self.single(cell).or(cell.is_empty().then_some(self.any))).or_else(with_spaces)
    }

    /// Whether a character stands between tokens and is no part of one.
    #[inline]
    pub fn separates(&self, character: char) -> bool {
        match character {
            '\n' | '\r' | '\u{feff}' => true,
            ',' => self.marks.contains(&','),
            // Where unlisted tokens are allowed, these may be the punctuation of a text.
            ';' | '"' => {
                !self.is_built_in && self.unlisted.is_none() && self.marks.contains(&character)
            }
            _ if !character.is_whitespace() => false,
            _ => !self.runs_together || self.listed(character.encode_utf8(&mut [0; 4])).is_none(),
        }
    }

    /// The mark between the cells of a line, if it has cells.
    pub fn mark_of(&self, line: &str) -> Option<char> {
        let has = |mark, text: &str| self.marks.contains(&mark) && text.contains(mark);
        let is_tidy = |mark| {
            let is_one = |cell| self.split(cell).nth(1).is_none() || self.listed(cell).is_some();
            self.cells(line, Some(mark)).all(is_one)
        };
        // In a text, a space follows every semicolon. A tab may only indent a line.
        let is_packed = || (line.split(';').skip(1)).any(|rest| !rest.starts_with(' '));
        if has(',', line) {
            Some(',')
        } else if has(';', line) && (is_packed() || is_tidy(';')) {
            Some(';')
        } else {
            (has('\t', line.trim()) && is_tidy('\t')).then_some('\t')
        }
    }

    /// The cells of a line, without the spaces and quotes around them.
    pub fn cells<'t>(&self, line: &'t str, mark: Option<char>) -> impl Iterator<Item = &'t str> {
        line.split(mark.unwrap_or('\n')).map(|cell| {
            let cell = cell.trim_matches(|character| self.separates(character));
            let inside = cell
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'));
            inside.filter(|_| self.marks.contains(&'"')).unwrap_or(cell)
        })
    }

    /// The tokens of a cell, without their quotes.
    pub fn split<'t>(&self, cell: &'t str) -> impl Iterator<Item = &'t str> {
        let tokens = cell.split(|character| self.separates(character));
        tokens
            .filter(|token| !token.is_empty())
            .map(|token| match token.trim_matches('"') {
                bare if !bare.is_empty() && self.marks.contains(&'"') => bare,
                _ => token,
            })
    }

    /// Whether a line's tokens of several letters are blocks of one sequence, such as `31524 66661`.
    /// If not, they are values that the alphabet lacks, such as the `11` of `11,12,6`.
    pub fn is_in_blocks(&self, line: &str, mark: Option<char>) -> bool {
        if mark.is_none() && !self.is_numeric {
            return true;
        }
        let width = |token: &str| match self.single(token) {
            Some(_) => 1,
            None => token.chars().take(WIDEST_BLOCK).count(),
        };
        let mut widths = Vec::new();
        for cell in self.cells(line, mark) {
            widths.extend(
                self.split(cell)
                    .map(width)
                    .chain(cell.is_empty().then_some(0)),
            );
        }
        let filled = widths.iter().rposition(|&width| width > 0).unwrap_or(0);
        let (before, last) = (&widths[..filled], widths[filled]);
        let Some(&narrowest) = before.iter().min() else {
            return true;
        };
        let is_even = before.iter().all(|&width| width == narrowest) && last <= narrowest;
        let is_prose = || {
            let singles = widths.iter().filter(|&&width| width == 1).count();
            !self.is_built_in && line.trim().contains(' ') && 2 * singles <= filled + 1
        };
        match (self.is_numeric, mark) {
            (true, None) => narrowest > 3 || is_even && narrowest == 3,
            (true, Some(_)) => is_even && narrowest >= SURE_BLOCK,
            (false, _) => is_even && narrowest >= 3 || is_prose(),
        }
    }

    fn fold<'t>(&self, token: &'t str) -> Cow<'t, str> {
        let may_change = |byte: u8| byte.is_ascii_uppercase() || !byte.is_ascii();
        if self.ignores_case && token.bytes().any(may_change) {
            token.to_lowercase().into()
        } else {
            token.into()
        }
    }
}

/// The words of a cell, with `_` between them.
#[cfg(feature = "formats")]
pub fn joined(cell: &str) -> String {
    Vec::from_iter(cell.split_whitespace()).join("_")
}
