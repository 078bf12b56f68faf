//! Numbers, strings and sequences appended to a buffer of bytes, without the cost of `fmt`.

use crate::tables::{Alphabet, CodesRef, each_width};

/// The symbols on a line of FASTA.
pub const LINE_SYMBOLS: usize = 60;

/// Ways to append to text under construction.
pub trait Append {
    fn text(&mut self, text: &str) -> &mut Self;

    fn tab(&mut self) -> &mut Self {
        self.text("\t")
    }

    fn end_line(&mut self) -> &mut Self {
        self.text("\n")
    }

    fn integer(&mut self, value: usize) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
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

    fn json_string(&mut self, text: &str) -> &mut Self;
}

impl Append for Vec<u8> {
    #[inline]
    fn text(&mut self, text: &str) -> &mut Self {
        self.extend_from_slice(text.as_bytes());
        self
    }

    fn json_string(&mut self, text: &str) -> &mut Self {
        serde_json::to_writer(&mut *self, text).expect("writing to memory cannot fail");
        self
    }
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
    pub fn new(words: Vec<String>, separator: &'static str) -> Self {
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
        let words = (0..alphabet.code_count() as u32).map(|code| alphabet.spell(code).to_owned());
        Self::new(words.collect(), alphabet.separator())
    }

    /// What comes between two words.
    pub fn separator(&self) -> &'static str {
        self.separator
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
        for start in (0..codes.len()).step_by(LINE_SYMBOLS) {
            self.push(
                codes.slice(start..codes.len().min(start + LINE_SYMBOLS)),
                out,
            );
            out.end_line();
        }
    }
}
