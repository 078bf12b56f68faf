//! Reading a column as the symbols of an alphabet.

use super::cells::{Cells, Numbers, Token};
use crate::diagnostic::catalogue::shown;
use crate::tables::{Alphabet, Codes, CodesRef, Encoder, Tally, each_width};
use foldhash::HashMap;

/// Reads cells as the codes of one alphabet.
pub struct SymbolReader {
    pub encoder: Encoder,
    size: u32,
    code_count: usize,
    /// The code of each symbol that is a number, by the bits of that number.
    numerals: HashMap<u64, u32>,
    /// For each index, the code of the symbol that is spelled as that number. Empty if no index
    /// could be mistaken for another symbol.
    look_alikes: Vec<Option<u32>>,
    /// The codes of the words of one ASCII character, which then need no hash.
    letters: Vec<Option<u32>>,
}

/// What was noticed in one column of all the records of a call.
#[derive(Clone, Default)]
pub struct Notes {
    pub tally: Tally,
    /// An index that is also the spelling of another symbol.
    look_alike: Option<u32>,
    /// Some number is the spelling of no symbol, so the numbers can only be indexes.
    are_indexes: bool,
}

impl SymbolReader {
    pub fn new(alphabet: &Alphabet) -> Self {
        let encoder = Encoder::new(alphabet);
        let numeral = |(symbol, code): (&String, u32)| {
            let number = symbol.parse().ok().filter(|it: &f64| it.is_finite())?;
            Some((key(number), code))
        };
        // Of `1` and `01`, the first one is meant.
        let symbols = alphabet.symbols.iter().zip(0..alphabet.any()).rev();
        let numerals: HashMap<_, _> = symbols.filter_map(numeral).collect();
        let look_alike = |index: u32| numerals.get(&key(index.into())).copied();
        let can_mislead = (0..alphabet.any()).any(|it| look_alike(it).is_some_and(|own| own != it));
        let letter = |byte: u8| (encoder.tokens).single(char::from(byte).encode_utf8(&mut [0; 4]));
        Self {
            size: alphabet.any(),
            code_count: alphabet.code_count(),
            look_alikes: Vec::from_iter(
                (0..alphabet.any()).filter(|_| can_mislead).map(look_alike),
            ),
            letters: (0..128).map(letter).collect(),
            numerals,
            encoder,
        }
    }

    /// The caller's own memory, if it holds valid codes already.
    pub fn borrow<'a>(&self, cells: &Cells<'a>) -> Option<CodesRef<'a>> {
        let Cells::Array(Numbers::Unsigned(codes)) = *cells else {
            return None;
        };
        (codes.highest() < self.size).then_some(codes)
    }

    pub fn read(&self, cells: &Cells, notes: &mut Notes) -> Result<Codes, String> {
        let by_index = matches!(cells, Cells::Array(_))
            || 2 * self.numerals.len() < self.size as usize && !cells.has_words();
        let quick = match cells {
            Cells::Array(numbers) | Cells::Column(numbers) if by_index => self.narrow(*numbers),
            _ => None,
        };
        let codes = quick.map_or_else(|| self.read_each(cells, by_index, notes), Ok)?;
        let is_sure = matches!(
            cells,
            Cells::Array(Numbers::Unsigned(_) | Numbers::Flags(_))
        );
        if by_index && !is_sure {
            self.note_look_alikes(codes.view(), notes);
        }
        Ok(codes)
    }

    /// Whether a text is one symbol or one missing value, and not a whole record.
    pub fn is_one_token(&self, text: &str) -> bool {
        let tokens = &self.encoder.tokens;
        let is_several = || match tokens.runs_together {
            true => text.chars().nth(1).is_some(),
            false => tokens.split(text).nth(1).is_some(),
        };
        self.word(text).is_some() || !is_several()
    }

    /// A warning if all the numbers that were read as indexes could also be symbols.
    pub fn doubt(&self, notes: &Notes, alphabet: &Alphabet) -> Option<String> {
        let index = notes.look_alike.filter(|_| !notes.are_indexes)?;
        Some(format!(
            "the numbers are read as indexes into the alphabet {}, so {index} stands for {}; if they \
             are the symbols themselves, give them as text; if they are indexes, an array of an \
             unsigned type says so",
            self.encoder.shown,
            shown(alphabet.spell(index))
        ))
    }

    /// The fast path, for integers that are all valid indexes.
    fn narrow(&self, numbers: Numbers) -> Option<Codes> {
        let mut codes = Codes::zeros(self.code_count, numbers.len());
        // With no comparison and no early end, this becomes vector code.
        macro_rules! narrow {
            ($list:expr) => {
                each_width!(Codes, &mut codes, out => (out.iter_mut().zip($list)).fold(0, |bits, (out, &it)| {
                    *out = it as _;
                    bits | it as u64
                }))
            };
        }
        let bits = match numbers {
            Numbers::I32(list) => narrow!(list),
            Numbers::I64(list) => narrow!(list),
            _ => return None,
        };
        let fits = bits < u64::from(self.size).next_power_of_two();
        (fits && codes.view().highest() < self.size).then_some(codes)
    }

    fn read_each(&self, cells: &Cells, by_index: bool, notes: &mut Notes) -> Result<Codes, String> {
        let read = |token: Token| match token {
            Token::Number(number) if number.is_nan() => Some((self.size, true)),
            Token::Number(number) if by_index => {
                let index = number as u32;
                (f64::from(index) == number && index < self.size).then_some((index, true))
            }
            Token::Flag(_) => self.listed(token).map(|code| (code, true)),
            _ => (self.listed(token).map(|code| (code, true)))
                .or_else(|| Some((self.encoder.tokens.unlisted?, false))),
        };
        let (mut codes, tally) = (Codes::zeros(self.code_count, cells.len()), &mut notes.tally);
        for position in 0..cells.len() {
            let token = cells.get(position);
            let (code, is_listed) =
                read(token).ok_or_else(|| self.explain(token, position, by_index))?;
            codes.set(position, code);
            tally.tokens += u64::from(code != self.size || !is_listed);
            if !is_listed {
                tally.unlisted += 1;
                tally.example.get_or_insert_with(|| token.text());
            }
        }
        Ok(codes)
    }

    fn listed(&self, token: Token) -> Option<u32> {
        match token {
            Token::Word(word) => self.word(word),
            Token::Number(number) => self.numerals.get(&key(number)).copied(),
            Token::Flag(flag) => (self
                .encoder
                .tokens
                .listed(if flag { "true" } else { "false" }))
            .or_else(|| self.listed(Token::Number(flag.into()))),
        }
    }

    fn word(&self, word: &str) -> Option<u32> {
        match word.as_bytes() {
            &[letter] => self.letters[usize::from(letter)],
            _ => self.encoder.tokens.cell(word),
        }
    }

    fn note_look_alikes(&self, codes: CodesRef, notes: &mut Notes) {
        if self.look_alikes.is_empty() || notes.are_indexes {
            return;
        }
        for index in codes.iter().filter(|&code| code < self.size) {
            match self.look_alikes[index as usize] {
                None => return notes.are_indexes = true,
                Some(code) if code != index => _ = notes.look_alike.get_or_insert(index),
                Some(_) => {}
            }
        }
    }

    fn explain(&self, token: Token, position: usize, by_index: bool) -> String {
        let (alphabet, last) = (&self.encoder.shown, self.size - 1);
        let place = format!("{} at position {}", shown(&token.text()), position + 1);
        let advice = match token {
            Token::Number(_) if by_index => {
                let advice = match self.listed(token) {
                    Some(_) => "if the numbers are the symbols themselves, give them as a list",
                    None => "a missing value is NaN",
                };
                return format!(
                    "{place} is no index into the alphabet {alphabet}, whose indexes are 0 to {last}; {advice}"
                );
            }
            Token::Number(number) if (0.0..=last.into()).contains(&number) => {
                "; if the numbers are indexes into it, give them as an array"
            }
            Token::Word(word) if !self.is_one_token(word) => "; each item must be one symbol",
            _ => "",
        };
        format!("{place} is not in the alphabet {alphabet}{advice}")
    }
}

/// Adding 0 turns −0 into 0.
fn key(number: f64) -> u64 {
    (number + 0.0).to_bits()
}
