//! Cells to numbers.
//!
//! `1,234` and `1.234` each have two meanings. The other numbers of the column tell which: `0,5`
//! shows that the comma is its decimal mark. If nothing tells, reading stops.

use super::cells::Dialect;
use crate::tables::MAX_COUNT;

/// How programs write a missing number, in any letter case.
const MISSING: [&str; 8] = ["", "na", "n/a", "#n/a", "<na>", "null", "none", "."];
/// What may stand between thousands, besides a point or a comma.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// Longer numbers take the slow way.
const QUICK_BYTES: usize = 32;

const STRAY_COMMA: &str =
    "has a decimal comma, but other numbers of its column have a decimal point";
const STRAY_POINT: &str =
    "has a decimal point, but other numbers of its column have a decimal comma";
const AMBIGUOUS: &str = "could have three decimals or a mark between thousands; save the table with \
                         decimal points, and without thousands separators";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberKind {
    Real,
    Count,
    Flag,
}

/// Reads the numbers of one column.
#[derive(Clone, Debug)]
pub struct NumberReader {
    pub kind: NumberKind,
    /// `.` or `,`, once a cell has shown it.
    pub decimal_mark: Option<u8>,
}

impl NumberReader {
    pub fn new(kind: NumberKind) -> Self {
        Self {
            kind,
            decimal_mark: None,
        }
    }

    /// The value of a cell, or NaN if it is missing. An error says what is wrong with the cell.
    #[inline]
    pub fn read(&mut self, cell: &[u8], dialect: Dialect) -> Result<f64, &'static str> {
        if let &[digit @ b'0'..=b'1'] = cell {
            return Ok((digit - b'0').into());
        }
        match self.read_plain(cell.trim_ascii()) {
            Some(value) if self.holds(value) => Ok(value),
            _ => self.read_any(cell, dialect),
        }
    }

    /// Learns the decimal mark from a cell, if it shows that.
    pub fn study(&mut self, cell: &[u8], dialect: Dialect) {
        let is_count = self.kind == NumberKind::Count;
        let shown = || decimal_mark(&dialect.text(cell), is_count, dialect);
        self.decimal_mark = self.decimal_mark.or_else(shown);
    }

    #[inline]
    fn read_plain(&self, cell: &[u8]) -> Option<f64> {
        match self.decimal_mark {
            Some(b'.') => fast_float2::parse(cell).ok(),
            None => plain_digits(cell).map(|number| number as f64),
            Some(_) => {
                let mut swapped = [0; QUICK_BYTES];
                for (slot, &byte) in swapped.iter_mut().zip(cell) {
                    *slot = if byte | 2 == b'.' { byte ^ 2 } else { byte };
                }
                fast_float2::parse(swapped.get(..cell.len())?).ok()
            }
        }
    }

    #[inline]
    fn holds(&self, value: f64) -> bool {
        match self.kind {
            NumberKind::Real => value.is_finite(),
            NumberKind::Count => (0.0..MAX_COUNT).contains(&value) && value == value as i64 as f64,
            NumberKind::Flag => value == 0.0 || value == 1.0,
        }
    }

    fn read_any(&mut self, cell: &[u8], dialect: Dialect) -> Result<f64, &'static str> {
        let content = dialect.content(cell);
        let content = content.trim_ascii();
        let is_among =
            |words: &[&str]| (words.iter()).any(|it| content.eq_ignore_ascii_case(it.as_bytes()));
        let value = match self.read_plain(content) {
            Some(value) => value,
            None if is_among(&MISSING) => f64::NAN,
            None if self.kind == NumberKind::Flag && is_among(&["true", "t", "yes"]) => 1.0,
            None if self.kind == NumberKind::Flag && is_among(&["false", "f", "no"]) => 0.0,
            None => match fast_float2::parse(content) {
                Ok(value) if !content.contains(&b'.') => value,
                _ => self.read_with_marks(&String::from_utf8_lossy(content), dialect)?,
            },
        };
        match self.kind {
            _ if value.is_nan() || self.holds(value) => Ok(value),
            _ if value.is_infinite() => {
                Err("is not a finite number; write `NA` if the value is missing")
            }
            NumberKind::Count if value >= MAX_COUNT => Err("is too large for a count"),
            _ => Err(self.refusal()),
        }
    }

    fn read_with_marks(&mut self, text: &str, dialect: Dialect) -> Result<f64, &'static str> {
        let text = text.replace('\u{2212}', "-");
        let shown = decimal_mark(&text, self.kind == NumberKind::Count, dialect);
        let mark = match (self.decimal_mark, shown) {
            (Some(known), Some(shown)) if known != shown && parse(&text, known).is_none() => {
                return Err(if shown == b',' {
                    STRAY_COMMA
                } else {
                    STRAY_POINT
                });
            }
            (Some(mark), _) | (None, Some(mark)) => mark,
            (None, None) => {
                let usual = usual_mark(dialect);
                if text.contains(char::from(usual ^ 2)) && parse(&text, usual).is_some() {
                    return Err(AMBIGUOUS);
                }
                usual
            }
        };
        let value = parse(&text, mark).ok_or(self.refusal())?;
        if text.contains(['.', ',']) {
            self.decimal_mark = Some(mark);
        }
        Ok(value)
    }

    fn refusal(&self) -> &'static str {
        match self.kind {
            NumberKind::Real => "is not a number",
            NumberKind::Count => "is not a count (0, 1, 2, …)",
            NumberKind::Flag => "is not a flag (0 or 1)",
        }
    }
}

/// The value of a cell of 1 to 15 digits and nothing else, which a double holds exactly.
#[inline]
pub fn plain_digits(cell: &[u8]) -> Option<i64> {
    let add =
        |sum: i64, byte: &u8| (byte.is_ascii_digit()).then(|| 10 * sum + i64::from(byte - b'0'));
    (1..16)
        .contains(&cell.len())
        .then(|| cell.iter().try_fold(0, add))?
}

/// Whether a cell is a number in some notation, or a missing one.
pub fn is_number(cell: &str) -> bool {
    let is_word = |word: &&str| cell.eq_ignore_ascii_case(word);
    let text = cell.replace('\u{2212}', "-");
    (MISSING.iter().chain(&["true", "false"])).any(is_word)
        || parse(&text, b'.').or_else(|| parse(&text, b',')).is_some()
}

/// Semicolons separate cells where the comma is the decimal mark.
pub fn usual_mark(dialect: Dialect) -> u8 {
    if dialect.separator == b';' {
        b','
    } else {
        b'.'
    }
}

/// The decimal mark, if only one of the two makes the text a number.
fn decimal_mark(text: &str, is_count: bool, dialect: Dialect) -> Option<u8> {
    let text = text.replace('\u{2212}', "-");
    let usual = usual_mark(dialect);
    // `.` and `,` differ in one bit.
    match [usual, usual ^ 2].map(|mark| parse(&text, mark)) {
        [Some(_), None] => Some(usual),
        [None, Some(_)] => Some(usual ^ 2),
        [Some(one), Some(other)] if is_count && one.fract() == 0.0 && other.fract() != 0.0 => {
            Some(usual)
        }
        _ => None,
    }
}

/// A number with this decimal mark. Any other mark must stand between groups of three digits.
fn parse(text: &str, decimal_mark: u8) -> Option<f64> {
    let (mark, other) = (char::from(decimal_mark), char::from(decimal_mark ^ 2));
    let (whole, fraction) = text.split_at(text.find(mark).unwrap_or(text.len()));
    let unsigned = whole.trim_start_matches(['-', '+']);
    let groups = Vec::from_iter(unsigned.split(|it| it == other || GROUP_MARKS.contains(&it)));
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let are_digits = groups.concat().bytes().all(|byte| byte.is_ascii_digit());
        let is_first = (1..=3).contains(&first.len()) && !first.starts_with('0');
        (are_digits && is_first && rest.iter().all(|group| group.len() == 3)).then_some(())?;
    }
    let sign = &whole[..whole.len() - unsigned.len()];
    fast_float2::parse([sign, &groups.concat(), &fraction.replacen(mark, ".", 1)].concat()).ok()
}
