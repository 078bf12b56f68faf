//! A summary of one column, from which `hmmc new --data` chooses a track and a family.

use super::cells::Dialect;
use super::numbers::{NumberKind, NumberReader, is_number};
use super::schema::NO_VALUE;
use crate::tables::joined;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use std::hash::BuildHasher;

/// No more different words than this are counted, nor different cells of a column of numbers.
const MOST_WORDS: usize = 1 << 20;
const MOST_NUMBERS: usize = 256;

pub struct Profile {
    pub name: String,
    /// How often each cell occurs, spelled as a symbol.
    pub words: HashMap<String, u64>,
    /// The cells that are not missing, and how many of them are neither numbers nor `TRUE` or `FALSE`.
    pub cells: u64,
    pub texts: u64,
    /// The first of those, with its line.
    pub first_text: Option<(usize, String)>,
    /// Whether every cell can be read as a flag.
    pub is_flag: bool,
    pub numbers: Moments,
    /// How often a cell differs from that of the row above, and from that of its record's last row.
    pub changes: u64,
    pub changes_in_records: u64,
    readers: [NumberReader; 3],
    above: Option<u64>,
    /// For each record, the hash of its last cell and its last number.
    last: Vec<(Option<u64>, Option<f64>)>,
}

/// Sums over the numbers of a column.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub count: f64,
    pub sum: f64,
    pub sum_of_squares: f64,
    pub lowest: f64,
    pub highest: f64,
    pub zeros: f64,
    pub has_fractions: bool,
    /// From each number to the next of its record: their count, their squares, and how many go down.
    pub steps: f64,
    pub squared_steps: f64,
    pub falls: f64,
    /// How many of those steps are exactly 1, and exactly 0.
    pub steps_of_one: f64,
    pub repeats: f64,
}

impl Profile {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            words: HashMap::default(),
            cells: 0,
            texts: 0,
            first_text: None,
            is_flag: true,
            numbers: Moments::default(),
            changes: 0,
            changes_in_records: 0,
            readers: [NumberKind::Real, NumberKind::Count, NumberKind::Flag].map(NumberReader::new),
            above: None,
            last: Vec::new(),
        }
    }

    /// Whether there were too many different words to count.
    pub fn is_full(&self) -> bool {
        self.words.len() >= MOST_WORDS
    }

    pub(super) fn push(&mut self, cell: &[u8], dialect: Dialect, record: usize, line: usize) {
        let content = dialect.content(cell);
        let text = String::from_utf8_lossy(&content);
        if NO_VALUE.contains(&&*text) {
            return;
        }
        let [real, count, flag] = &mut self.readers;
        self.is_flag = self.is_flag && flag.read(cell, dialect).is_ok();
        // Only as a count is `1,120` sure to be above a thousand.
        match (real.read(cell, dialect)).or_else(|_| count.read(cell, dialect)) {
            Ok(value) if value.is_nan() => {}
            Ok(value) => self.add_number(value, record),
            Err(_) if is_number(&text) => {}
            Err(_) => {
                self.texts += 1;
                (self.first_text).get_or_insert_with(|| (line, text.to_string()));
            }
        }
        self.add_cell(FixedState::default().hash_one(&content), record);
        if self.texts > 0 || self.words.len() < MOST_NUMBERS {
            self.add_word(&text);
        }
    }

    /// Adds a value that is already read. NaN is missing.
    pub fn push_number(&mut self, value: f64, record: usize) {
        if !value.is_nan() {
            self.is_flag &= value == 0.0 || value == 1.0;
            self.add_number(value, record);
            self.add_cell(value.to_bits(), record);
        }
    }

    /// Counts a word, and nothing else.
    pub fn add_word(&mut self, word: &str) {
        let spaced = word.contains(char::is_whitespace).then(|| joined(word));
        let (word, is_full) = (spaced.as_deref().unwrap_or(word), self.is_full());
        match self.words.get_mut(word) {
            Some(count) => *count += 1,
            None if is_full => {}
            None => _ = self.words.insert(word.into(), 1),
        }
    }

    fn add_cell(&mut self, hash: u64, record: usize) {
        let differs = |before: Option<u64>| u64::from(before.is_some_and(|it| it != hash));
        self.cells += 1;
        self.changes += differs(self.above.replace(hash));
        let before = self.last_of(record).0.replace(hash);
        self.changes_in_records += differs(before);
    }

    fn add_number(&mut self, value: f64, record: usize) {
        let (before, sums) = (self.last_of(record).1.replace(value), &mut self.numbers);
        (sums.lowest, sums.highest) = match sums.count {
            0.0 => (value, value),
            _ => (sums.lowest.min(value), sums.highest.max(value)),
        };
        sums.count += 1.0;
        sums.sum += value;
        sums.sum_of_squares += value * value;
        sums.zeros += f64::from(value == 0.0);
        sums.has_fractions |= value.fract() != 0.0;
        if let Some(before) = before {
            sums.steps += 1.0;
            sums.squared_steps += (value - before).powi(2);
            sums.falls += f64::from(value < before);
            sums.steps_of_one += f64::from(value == before + 1.0);
            sums.repeats += f64::from(value == before);
        }
    }

    fn last_of(&mut self, record: usize) -> &mut (Option<u64>, Option<f64>) {
        (self.last).resize(self.last.len().max(record + 1), (None, None));
        &mut self.last[record]
    }
}
