//! Telling titles and comments from symbols, in an alphabet that may have `>` or `#` among them.

use crate::tables::Tokens;

/// The bytes of a line that tell its kind.
pub const TELLING_BYTES: usize = 256;
/// The titles that `generate` writes start with these.
const OWN_TITLES: [&str; 2] = ["seq", "most_likely"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Blank,
    Comment,
    /// A FASTA title, whose `>` comes after this many bytes.
    Title(usize),
    Symbols,
}

/// Sorts the lines of one file.
pub struct Sorter {
    /// Whether some symbol starts with each byte.
    starts_symbol: [bool; 256],
    /// Every line that starts with `>` is a title, even if it could be read as symbols.
    pub trusts_titles: bool,
}

impl Sorter {
    pub fn new(tokens: &Tokens) -> Self {
        let mut starts_symbol = [false; 256];
        let firsts = tokens.spellings().filter_map(|text| text.bytes().next());
        firsts.for_each(|byte| starts_symbol[usize::from(byte)] = true);
        Self {
            trusts_titles: !starts_symbol[usize::from(b'>')],
            starts_symbol,
        }
    }

    pub fn starts_symbol(&self, byte: u8) -> bool {
        self.starts_symbol[usize::from(byte)]
    }

    /// The kind of the line that `text` starts with.
    #[inline]
    pub fn kind(&self, text: &[u8], tokens: &Tokens) -> Kind {
        let mut line = &text[..text.len().min(TELLING_BYTES)];
        let length = line.len();
        loop {
            return match line {
                // Files that are joined with `cat` each bring their own byte-order mark.
                [0xef, 0xbb, 0xbf, rest @ ..] => {
                    line = rest;
                    continue;
                }
                [byte @ (b' ' | b'\t'), rest @ ..] if !self.starts_symbol(*byte) => {
                    line = rest;
                    continue;
                }
                [b'\n' | b'\r', ..] => Kind::Blank,
                [] if length < TELLING_BYTES => Kind::Blank,
                [b's', ..] if names_separator(line) => Kind::Comment,
                [b';', ..] if tokens.is_built_in => Kind::Comment,
                [b'#', ..] if self.is_comment(first_word(line, tokens), tokens) => Kind::Comment,
                [b'>', ..] if self.trusts_titles || is_title(first_word(line, tokens), tokens) => {
                    Kind::Title(length - line.len())
                }
                _ => Kind::Symbols,
            };
        }
    }

    fn is_comment(&self, word: &str, tokens: &Tokens) -> bool {
        // Excel writes `#N/A` or `#VALUE!` where a cell has no value.
        let is_cell = word == "#N/A"
            || word.ends_with(['!', '?']) && word.len() > 3 && !word.contains(char::is_lowercase);
        let may_be_token = self.starts_symbol(b'#') || tokens.unlisted.is_some();
        let stands_apart = word == "#" || word.starts_with("##");
        tokens.listed("#").is_none()
            && tokens.listed(word).is_none()
            && !is_cell
            && (stands_apart || !may_be_token)
    }
}

/// Excel reads a first line such as `sep=;` as the name of the separator.
fn names_separator(line: &[u8]) -> bool {
    let rest = line.strip_prefix(b"sep=");
    matches!(rest, Some([b',' | b';' | b'\t', b'\n' | b'\r', ..]))
}
fn first_word<'t>(line: &'t [u8], tokens: &Tokens) -> &'t str {
    let text = line.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let ends_word = |character| {
        character == ';' && tokens.listed(";").is_none()
            || character == ' '
            || tokens.separates(character)
    };
    text.split(ends_word).next().unwrap_or_default()
}

/// Whether a word that starts with `>` is a title, though a symbol starts with `>` too.
fn is_title(word: &str, tokens: &Tokens) -> bool {
    let name = &word[1..];
    let is_numbered = |rest: &str| rest.starts_with(|first: char| first.is_ascii_digit());
    let is_own = name.strip_prefix(OWN_TITLES[0]).is_some_and(is_numbered) || name == OWN_TITLES[1];
    let is_name = name.chars().next().is_none_or(char::is_alphanumeric) && !name.contains('>');
    is_own || is_name && !tokens.is_readable(word)
}
