//! Which columns are observations, and which family suits each.

use crate::diagnostic::catalogue::shown;
use crate::formats::table::{Moments, Profile};
use foldhash::HashMap;
use std::f64::consts::TAU;

/// With fewer cells, a column may look like an index by chance.
const TELLING_CELLS: u64 = 6;
/// From this many cells on, the words of a text repeat.
const MANY_CELLS: u64 = 100;
/// If this share of a column's cells are numbers, the others are mistakes.
const MOSTLY: f64 = 0.8;
/// A counter goes up by 1 in more than this share of its changes. The day of the week does in 6 of 7.
const COUNTING: f64 = 0.85;
/// Whole numbers from 1 to at most this are codes, such as the faces of a die.
const HIGHEST_CODE: f64 = 9.0;
/// Counts are Poisson if their variance is within this factor of their mean.
const POISSON_FACTOR: f64 = 2.5;
/// A column is taken for an angle only if its name has one of these.
const ANGLES: [&str; 6] = ["angle", "direction", "heading", "bearing", "phase", "theta"];
const MOST_SYMBOLS: usize = 50_000;
/// The name of the `other` symbol.
const OTHER: &str = "unseen";

/// A column of the model.
pub struct Observed {
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Flag,
    Poisson,
    NegativeBinomial,
    Normal,
    Gamma { has_zeros: bool },
    Angle,
    Symbols(Symbols),
}

#[derive(Clone, PartialEq)]
pub enum Symbols {
    /// `dna`, `rna` or `protein`.
    BuiltIn(&'static str),
    /// The symbols, and for words the `other` symbol with the number of rare words that it stands for.
    Listed(Vec<String>, Option<(String, usize)>),
}

/// Under such a name, words with digits are dates, however they are written.
const TIME_NAMES: [&str; 7] = [
    "date",
    "datetime",
    "time",
    "timestamp",
    "month",
    "quarter",
    "week",
];

/// Why a column is no observation, as the end of a sentence. One that `is_chosen` only needs values.
pub fn reason_to_leave_out(column: &Profile, is_chosen: bool, has_by: bool) -> Option<String> {
    let (numbers, words) = (&column.numbers, column.words.len() as u64);
    let is_text = column.texts as f64 > numbers.count;
    let is_long = column.cells >= TELLING_CELLS && (is_text || numbers.steps > 0.0);
    let name = column.name.to_lowercase();
    let mut name_parts = name.split(|it: char| !it.is_alphabetic());
    let is_named_as_time = name_parts.any(|it| TIME_NAMES.contains(&it));
    let is_date = |word: &String| {
        word.starts_with(|it: char| it.is_ascii_digit())
            && word.matches(['-', '/', ':', '.']).count() >= 2
            || word.len() == 5 && word.as_bytes()[2] == b':'
            || is_named_as_time && word.contains(|it: char| it.is_ascii_digit())
    };
    let are_distinct =
        column.is_full() || column.cells >= MANY_CELLS && 10 * words > 9 * column.cells;
    let is_in_blocks = is_long && 3 * column.changes < column.cells && !column.is_flag;
    let advice = match is_in_blocks && !has_by {
        true => format!("; if it names each row's record, give --by {}", column.name),
        false => String::new(),
    };
    let reason = match () {
        () if column.cells == 0 => "has no values",
        () if is_chosen || column.is_flag && column.changes_in_records > 0 => return None,
        () if column.changes_in_records == 0 && column.cells > 1 => "never changes within a record",
        () if !is_text && is_long && numbers.falls == 0.0 => "never falls, like a time or an index",
        () if !is_text && is_long && numbers.falls == numbers.steps => {
            "always falls, like a time or an index"
        }
        () if is_text && column.words.keys().all(is_date) => "holds dates or times",
        () if is_text && is_long && (are_distinct || column.changes + 1 == words) => {
            "seldom comes back to a value, like a name"
        }
        () => return None,
    };
    Some(format!("{reason}{advice}"))
}

/// Whether a column counts up and starts again, as a day of the month or a trial does.
pub fn is_counter(column: &Profile) -> bool {
    let Moments {
        steps,
        steps_of_one,
        repeats,
        ..
    } = column.numbers;
    column.texts == 0
        && steps_of_one >= TELLING_CELLS as f64
        && steps_of_one > COUNTING * (steps - repeats)
}

impl Observed {
    /// On a genome, small whole numbers are counts and not codes.
    pub fn of(column: &Profile, is_genomic: bool) -> Result<Self, String> {
        let numbers = &column.numbers;
        let is_numeric = numbers.count >= MOSTLY * (numbers.count + column.texts as f64);
        // pandas writes `2.0` once a column has held a missing value.
        let mut digits = HashMap::default();
        for (word, count) in column.words.iter().filter(|_| column.texts == 0) {
            *digits
                .entry(word.strip_suffix(".0").unwrap_or(word).to_owned())
                .or_default() += count;
        }
        let are_codes = !is_genomic
            && !column.name.to_lowercase().contains("count")
            && (numbers.lowest, numbers.has_fractions) == (1.0, false)
            && numbers.highest <= HIGHEST_CODE
            && digits.keys().all(|word| word.len() == 1);
        let kind = match &column.first_text {
            _ if column.is_flag => Kind::Flag,
            Some((line, text)) if column.words.keys().all(|word| is_percentage(word)) => {
                return Err(format!(
                    "line {line}, column {}: {} is a percentage; save the column as plain numbers",
                    shown(&column.name),
                    shown(text)
                ));
            }
            Some((line, text)) if is_numeric => {
                return Err(format!(
                    "line {line}, column {}: {} is not a number, though most cells of the column \
                     are; write `NA` for a missing value, and delete a line of units",
                    shown(&column.name),
                    shown(text)
                ));
            }
            None if are_codes => Kind::Symbols(Symbols::of(&digits)),
            None => family(&column.name, numbers),
            _ => Kind::Symbols(Symbols::of(&column.words)),
        };
        let name = column.name.replace(char::is_control, " ");
        Ok(Self { name, kind })
    }
}

fn is_percentage(word: &str) -> bool {
    let number = word
        .strip_suffix('%')
        .map(|it| it.trim_end_matches('_').replace(',', "."));
    number.is_some_and(|it| it.parse::<f64>().is_ok())
}

fn family(name: &str, numbers: &Moments) -> Kind {
    let mean = numbers.sum / numbers.count;
    let variance = numbers.sum_of_squares / numbers.count - mean * mean;
    // Neighbours are mostly in one state, so their differences show the variance within a state.
    let within = (numbers.squared_steps / (2.0 * numbers.steps)).min(variance);
    let is_angle = ANGLES.iter().any(|word| name.to_lowercase().contains(word))
        && numbers.lowest.abs().max(numbers.highest.abs()) <= TAU + 1e-3;
    let is_count = !numbers.has_fractions && numbers.lowest >= 0.0 && numbers.highest < 1e15;
    let is_near_zero = numbers.zeros > 0.0 || mean < 3.0 * within.sqrt();
    match () {
        () if is_count && within > POISSON_FACTOR * mean && is_near_zero => Kind::NegativeBinomial,
        () if is_count
            && within <= POISSON_FACTOR * mean
            && (numbers.zeros > 0.0 || POISSON_FACTOR * within >= mean) =>
        {
            Kind::Poisson
        }
        () if is_angle && !is_count => Kind::Angle,
        () if numbers.lowest >= 0.0 && variance > mean * mean => Kind::Gamma {
            has_zeros: numbers.zeros > 0.0,
        },
        () => Kind::Normal,
    }
}

impl Symbols {
    /// Letters are all listed. Words that occur once go to an `other` symbol: how often each state
    /// emits those is the best guess at how often it will emit a new word.
    pub fn of(counts: &HashMap<String, u64>) -> Self {
        let can_be_written =
            |word: &str| !word.contains(|it: char| it.is_control() || it == '\u{fffd}');
        let mut words = Vec::from_iter(counts.iter().filter(|it| can_be_written(it.0)));
        if words.len() == counts.len() && words.iter().all(|it| it.0.chars().count() == 1) {
            words.sort();
            return Self::Listed(words.into_iter().map(|it| it.0.clone()).collect(), None);
        }
        words.sort_by_key(|&(word, &count)| (std::cmp::Reverse(count), word));
        let common = match words.partition_point(|it| *it.1 > 1) {
            0 => words.len(),
            common => common,
        };
        let listed = words.into_iter().take(common.min(MOST_SYMBOLS));
        let listed = Vec::from_iter(listed.map(|it| it.0.clone()));
        let mut other = OTHER.to_owned();
        while counts.keys().any(|word| word.eq_ignore_ascii_case(&other)) {
            other.push('_');
        }
        let rare = counts.len() - listed.len();
        Self::Listed(listed, Some((other, rare)))
    }
}
