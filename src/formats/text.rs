//! Numbers, strings and sequences appended to a buffer of bytes, without the cost of `fmt`.

use super::sequences::Record;
use crate::tables::{Alphabet, CodesRef, each_width};
use std::borrow::Cow;
use std::ops::Range;

/// The symbols on a line of FASTA.
pub const LINE_SYMBOLS: usize = 60;

/// Ways to append to text under construction.
pub trait Append {
    fn bytes(&mut self, bytes: &[u8]) -> &mut Self;

    fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    fn tab(&mut self) -> &mut Self {
        self.text("\t")
    }

    fn end_line(&mut self) -> &mut Self {
        self.text("\n")
    }

    fn integer(&mut self, value: usize) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    /// The first three columns of BED and bedGraph.
    fn place(&mut self, record: &Record, range: &Range<usize>) -> &mut Self {
        let bases = record.bases(range);
        self.text(&bed_name(&record.name))
            .tab()
            .integer(bases.start);
        self.tab().integer(bases.end)
    }

    /// The fewest digits that read back as the same number, or `-inf`, `inf` or `NaN`.
    fn number(&mut self, value: f64) -> &mut Self {
        // Adding zero turns -0 into 0.
        self.text(zmij::Buffer::new().format(value + 0.0))
    }

    /// A number, or `null` if JSON cannot hold it.
    fn json_number(&mut self, value: f64) -> &mut Self {
        if value.is_finite() {
            self.number(value)
        } else {
            self.text("null")
        }
    }

    /// A probability with 6 decimals.
    fn probability(&mut self, value: f64) -> &mut Self {
        self.bytes(&six_decimals(value))
    }

    /// A number from 0 to 1 with 3 decimals, given in thousandths.
    fn thousandths(&mut self, value: u16) -> &mut Self {
        self.bytes(&THOUSANDTHS[usize::from(value)][..5])
    }

    /// A string in JSON's quotes.
    fn json_string(&mut self, text: &str) -> &mut Self;
}

impl Append for Vec<u8> {
    #[inline]
    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.extend_from_slice(bytes);
        self
    }

    fn json_string(&mut self, text: &str) -> &mut Self {
        serde_json::to_writer(&mut *self, text).expect("writing to memory cannot fail");
        self
    }
}

/// `0.000` to `1.000`, each padded with zero bytes to a machine word.
static THOUSANDTHS: [[u8; 8]; 1001] = {
    let mut table = [*b"0.000\0\0\0"; 1001];
    let mut value = 0;
    while value < table.len() {
        table[value][0] += (value / 1000) as u8;
        table[value][2] += (value / 100 % 10) as u8;
        table[value][3] += (value / 10 % 10) as u8;
        table[value][4] += (value % 10) as u8;
        value += 1;
    }
    table
};

/// A probability as `0.123456`.
#[inline]
pub fn six_decimals(value: f64) -> [u8; 8] {
    let millionths = ((value * 1e6 + 0.5) as u32).min(1_000_000) as usize;
    let first = u64::from_le_bytes(THOUSANDTHS[millionths / 1000]);
    (first | three_digits(millionths % 1000) << 40).to_le_bytes()
}

/// The digits of a number below 1000, with the first in the lowest byte.
#[inline]
pub(super) fn three_digits(value: usize) -> u64 {
    u64::from_le_bytes(THOUSANDTHS[value]) >> 16
}

/// A name as one field of a line: a tab or a line end in it is written `\t`, `\r` or `\n`.
pub fn field(name: &str) -> String {
    name.replace('\t', "\\t")
        .replace('\r', "\\r")
        .replace('\n', "\\n")
}

/// A record's name at the start of a line of BED, where `#` would start a comment.
pub fn bed_name(name: &str) -> Cow<'_, str> {
    (name.strip_prefix('#')).map_or(name.into(), |rest| format!("%23{rest}").into())
}

/// Undoes [`bed_name`].
pub fn from_bed_name(name: &str) -> Cow<'_, str> {
    (name.strip_prefix("%23")).map_or(name.into(), |rest| format!("#{rest}").into())
}

/// Writes lists of codes, such as sequences and paths, with a word for each code.
#[derive(Clone, Debug)]
pub struct Speller {
    words: Vec<String>,
    separator: &'static str,
    /// The words, if each is one byte with nothing between them.
    bytes: Option<Box<[u8; 256]>>,
}

impl Speller {
    pub fn new<'a>(words: impl Iterator<Item = &'a str>, separator: &'static str) -> Self {
        let words: Vec<_> = words.map(field).collect();
        let by_byte = separator.is_empty() && words.len() <= 256;
        let bytes = (by_byte && words.iter().all(|word| word.len() == 1)).then(|| {
            Box::new(std::array::from_fn(|code| {
                words.get(code).map_or(0, |word| word.as_bytes()[0])
            }))
        });
        Self {
            words,
            separator,
            bytes,
        }
    }

    /// Spells the symbols of an alphabet.
    pub fn of(alphabet: &Alphabet) -> Self {
        let words = (0..alphabet.code_count() as u32).map(|code| alphabet.spell(code));
        Self::new(words, alphabet.separator())
    }

    /// Spells the complement of each code of `dna` or `rna`.
    pub fn complement_of(alphabet: &Alphabet) -> Self {
        let codes = (0..alphabet.code_count() as u32).map(|code| alphabet.complement(code));
        Self::new(codes.map(|code| alphabet.spell(code)), "")
    }

    /// What comes between two words.
    pub fn separator(&self) -> &'static str {
        self.separator
    }

    /// The word for one code.
    pub fn word(&self, code: u32) -> &str {
        &self.words[code as usize]
    }

    /// Appends the words, with no line end.
    pub fn push(&self, codes: CodesRef, out: &mut Vec<u8>) {
        if let Some(bytes) = &self.bytes {
            return each_width!(CodesRef, codes, list => {
                out.extend(list.iter().map(|&code| bytes[code as usize]));
            });
        }
        for (index, code) in codes.iter().enumerate() {
            out.text(if index == 0 { "" } else { self.separator });
            out.text(&self.words[code as usize]);
        }
    }

    /// Appends whole lines of [`LINE_SYMBOLS`] words, as FASTA has them.
    pub fn push_lines(&self, codes: CodesRef, out: &mut Vec<u8>) {
        let mut column = 0;
        self.push_wrapped(codes, &mut column, out);
        out.extend((column > 0).then_some(b'\n'));
    }

    /// Goes on with such lines, of which the last has `column` words so far.
    pub fn push_wrapped(&self, codes: CodesRef, column: &mut usize, out: &mut Vec<u8>) {
        let mut start = 0;
        while start < codes.len() {
            let end = codes.len().min(start + LINE_SYMBOLS - *column);
            out.text(if *column > 0 { self.separator } else { "" });
            self.push(codes.slice(start..end), out);
            *column = (*column + end - start) % LINE_SYMBOLS;
            out.extend((*column == 0).then_some(b'\n'));
            start = end;
        }
    }
}
