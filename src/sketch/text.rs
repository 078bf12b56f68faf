//! The alphabet of FASTA, FASTQ or plain text.

use super::choice::Symbols;
use crate::formats::table::{NO_VALUE, Profile};
use crate::tables::{Alphabet, Encoder};
use foldhash::HashMap;
use std::io::{self, BufRead};

/// If words are this long on average, they are runs of letters.
const RUN_LETTERS: u64 = 10;
/// This share of the letters of DNA or RNA are the four bases or `N`.
const PLAIN_BASES: f64 = 0.9;
/// With fewer different letters, a sequence is not taken for a protein.
const FEWEST_RESIDUES: usize = 12;
/// Longer words are not counted.
const LONGEST_WORD: usize = 100;

/// The text, counted both as words and as letters.
struct Counts {
    words: Profile,
    word_count: u64,
    ascii: [u64; 128],
    other_letters: HashMap<String, u64>,
    /// Whether any line has several words.
    has_separators: bool,
}

/// `None` if there are no symbols.
pub fn symbols(text: impl BufRead) -> io::Result<Option<Symbols>> {
    let mut counts = Counts {
        words: Profile::new(""),
        word_count: 0,
        ascii: [0; 128],
        other_letters: HashMap::default(),
        has_separators: false,
    };
    // In FASTQ, the symbols of the record so far, and the qualities that are still to be passed.
    let (mut is_fastq, mut symbols, mut qualities) = (None, 0, 0_usize);
    for bytes in text.split(b'\n') {
        for line in String::from_utf8_lossy(&bytes?).split('\r').map(str::trim) {
            let Some(first) = line.chars().next() else {
                continue;
            };
            match (*is_fastq.get_or_insert(first == '@'), first) {
                _ if qualities > 0 => qualities = qualities.saturating_sub(line.len()),
                (true, '+') => qualities = std::mem::take(&mut symbols),
                (true, '@') | (false, '>') => {}
                _ if line.starts_with("# ") => {}
                _ => {
                    symbols += line.len();
                    counts.add(line);
                }
            }
        }
    }
    Ok(counts.symbols())
}

impl Counts {
    fn add(&mut self, line: &str) {
        // In prose, a comma stands alone between spaces, and is a word.
        let has_cells = |mark: char| {
            line.len() > 1 && line.contains(mark) && !line.contains(&format!(" {mark}"))
        };
        let marks = Vec::from_iter([',', ';'].into_iter().filter(|&mark| has_cells(mark)));
        let words = line.split(|it: char| it.is_whitespace() || marks.contains(&it));
        for (index, word) in words.filter(|word| !NO_VALUE.contains(word)).enumerate() {
            let word = (word.strip_prefix('"').and_then(|it| it.strip_suffix('"'))).unwrap_or(word);
            (self.word_count, self.has_separators) =
                (self.word_count + 1, self.has_separators || index > 0);
            if word.len() <= LONGEST_WORD {
                self.words.add_word(word);
            }
            for letter in word.chars() {
                match self.ascii.get_mut(letter as usize) {
                    Some(count) => *count += 1,
                    None => *self.other_letters.entry(letter.into()).or_default() += 1,
                }
            }
        }
    }

    fn symbols(mut self) -> Option<Symbols> {
        let ascii = (0..128_u8).zip(self.ascii).filter(|it| it.1 > 0);
        let mut letters = std::mem::take(&mut self.other_letters);
        letters.extend(ascii.map(|(byte, count)| (char::from(byte).into(), count)));
        let total: u64 = letters.values().sum();
        let words = &self.words.words;
        let recur = 2 * words.values().filter(|&&count| count > 1).sum::<u64>() > self.word_count;
        let are_runs =
            !recur && (!self.has_separators || total >= (RUN_LETTERS - 1) * self.word_count);
        let are_letters =
            are_runs || letters.len() <= 2 || total == self.word_count || words.is_empty();
        (total > 0).then(|| {
            match built_in(&letters).filter(|_| are_letters || !self.has_separators) {
                Some(name) if are_letters || name != "protein" => Symbols::BuiltIn(name),
                _ => Symbols::of(if are_letters { &letters } else { words }),
            }
        })
    }
}

fn built_in(letters: &HashMap<String, u64>) -> Option<&'static str> {
    let count = |among: &str| {
        let own = letters
            .iter()
            .filter(|it| among.contains(&it.0.to_uppercase()));
        own.map(|it| *it.1).sum::<u64>() as f64
    };
    let reads = |alphabet: Alphabet| {
        let encoder = Encoder::new(&alphabet);
        (letters.keys()).all(|letter| letter == "*" || encoder.code(letter).is_some())
    };
    let total = letters.values().sum::<u64>() as f64;
    let kinds = ["A", "C", "G", "TU"].iter().filter(|it| count(it) > 0.0);
    let is_upper = letters.keys().any(|it| it.starts_with(char::is_uppercase));
    if reads(Alphabet::dna()) && count("ACGTUN") >= PLAIN_BASES * total && kinds.count() > 2 {
        let is_rna = count("U") > count("T");
        Some(if is_rna { "rna" } else { "dna" })
    } else {
        (reads(Alphabet::protein()) && is_upper && letters.len() >= FEWEST_RESIDUES)
            .then_some("protein")
    }
}
