//! Distributions as source text.

use super::comments::{Comments, Entry};
use super::document::{Document, are_same};
use crate::model::{Emission, Lengths, SourceModel, Table, Target, Transitions};
use crate::syntax::tree::{Distribution, Form, Value};
use crate::syntax::{spell_symbol, spell_word};
use crate::tables::Alphabet;
use itertools::Itertools;

/// The significant digits of a trained number.
const DIGITS: i32 = 10;

/// Numbers outside these are written with an exponent.
pub const SMALL: f64 = 1e-4;
const LARGE: f64 = 1e10;

/// The most entries that stay on one line.
const ENTRIES_A_LINE: usize = 6;

/// A row of more symbols than this writes its commonest number once, after `_`.
const LONG_ROW: usize = 32;

/// How a number is written: [`trained`] or [`kept`].
pub type Digits = fn(f64) -> String;

pub fn trained(value: f64) -> String {
    if value < 0.0 {
        format!("-{}", trained(-value))
    } else if value == 0.0 || value == 1.0 {
        value.abs().to_string()
    } else if !(SMALL..LARGE).contains(&value) {
        format!("{value:.*e}", DIGITS as usize - 1)
    } else {
        let decimals = DIGITS - 1 - value.log10().floor() as i32;
        format!("{value:.*}", decimals.max(0) as usize)
    }
}

/// A number that training did not change: as short as the user probably wrote it.
pub fn kept(value: f64) -> String {
    let rounded: f64 = format!("{value:.14e}").parse().unwrap_or(value);
    if rounded != 0.0 && !(SMALL..LARGE).contains(&rounded.abs()) {
        format!("{rounded:e}")
    } else {
        rounded.to_string()
    }
}

pub fn transitions(model: &SourceModel, row: &Transitions, comments: Comments) -> String {
    let name = |target| match target {
        Target::State(state) => model.spelling.name(&model.states[state].name),
        Target::End => "end".into(),
    };
    let entries = row.targets.iter().map(|&(target, p)| (name(target), p));
    map(entries, trained, comments)
}

pub fn lengths(lengths: &Lengths, comments: Comments) -> String {
    match lengths {
        Lengths::Listed(lengths) => {
            let entries = lengths.iter().map(|&(length, p)| (length.to_string(), p));
            map(entries, trained, comments)
        }
        Lengths::Geometric { minimum, mean } => format!("{minimum}.. mean {}", trained(*mean)),
    }
}

/// An emission, in the style that it was `written` in. `before` holds its numbers before training.
pub fn emission(
    Document { source, model, .. }: &Document,
    emission: &Emission,
    before: &[f64],
    written: &Distribution,
    comments: Comments,
) -> String {
    let symbols = &model.alphabet.symbols;
    let (order, after) = match &emission.table {
        Table::Symbols {
            order,
            probabilities,
        } => (*order, probabilities),
        Table::Words {
            words,
            probabilities,
        } => {
            let words = words.iter().map(|word| model.spelling.word(symbols, word));
            let entries = words.zip(probabilities.iter().copied());
            return format!("words {}", map(entries, trained, comments));
        }
    };
    let digits = |is_kept: bool| if is_kept { kept } else { trained };
    if order == 0 {
        let as_list = matches!(written.form, Form::List(_));
        return row(
            symbols,
            after,
            as_list,
            digits(are_same(before, after)),
            comments,
        );
    }
    let (as_lists, width) = (!has_rows_with_keys(written), symbols.len());
    let rows = itertools::izip!(0.., before.chunks(width), after.chunks(width));
    let rows = rows.map(|(index, before, after)| {
        if let Some(tied) = emission.tied.get(&index) {
            return (source[tied.span.clone()].to_owned(), true);
        }
        let is_kept = are_same(before, after);
        let numbers = row(
            symbols,
            after,
            as_lists,
            digits(is_kept),
            Comments::default(),
        );
        let fixed = if emission.fixed[index] { "fixed " } else { "" };
        (format!("{fixed}{numbers}"), is_kept)
    });
    let entries = with_contexts(&model.alphabet, order, rows.collect());
    let table = comments.enclose(['{', '}'], &entries, true);
    format!("order {order} {table}")
}

fn has_rows_with_keys(table: &Distribution) -> bool {
    let Form::Map(entries) = &table.form else {
        return false;
    };
    let mut values = entries.iter().filter_map(|entry| entry.value.as_ref());
    values.any(|value| matches!(value, Value::Row(row) if matches!(row.form, Form::Map(_))))
}

/// Puts each row after its context. The commonest row that training kept goes last, after `_`.
fn with_contexts(alphabet: &Alphabet, order: u32, rows: Vec<(String, bool)>) -> Vec<Entry> {
    let kept_rows = rows.iter().filter(|(_, is_kept)| *is_kept).map(|it| &it.0);
    let repeats = kept_rows.counts().into_iter().filter(|it| it.1 > 1);
    let commonest = repeats.max_by_key(|&(row, count)| (count, row));
    let others = commonest.map(|(row, _)| row.clone());
    let context = |index| spell_word(&alphabet.symbols, &alphabet.context(index, order));
    let rows = rows.into_iter().map(|(row, _)| row).enumerate();
    let listed = rows.filter(|(_, row)| Some(row) != others.as_ref());
    let mut entries = Vec::from_iter(listed.map(|(index, row)| (context(index), row)));
    entries.extend(others.map(|row| ("_".into(), row)));
    entries
}

pub fn row(
    symbols: &[String],
    probabilities: &[f64],
    as_list: bool,
    number: Digits,
    comments: Comments,
) -> String {
    let floor = commonest(probabilities).filter(|&floor| floor > 0.0);
    if as_list && floor.is_none() {
        let entries = probabilities.iter().map(|&p| (String::new(), number(p)));
        return comments.enclose(['[', ']'], &entries.collect_vec(), false);
    }
    let entries = (symbols.iter().zip(probabilities.iter().copied()))
        .filter(|&(_, probability)| probability != floor.unwrap_or(0.0))
        .map(|(symbol, probability)| (spell_symbol(symbol).into_owned(), probability));
    let others = floor.map(|it| ("_".into(), it));
    listed(entries.chain(others), number, comments)
}

/// The number that fills at least a quarter of a long row, as the prior's share of unseen words does.
fn commonest(row: &[f64]) -> Option<f64> {
    let mut sorted = Some(row).filter(|row| row.len() > LONG_ROW)?.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let longest = sorted.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
    (4 * longest.len() >= row.len()).then_some(longest[0])
}

pub fn map(
    entries: impl Iterator<Item = (String, f64)>,
    number: Digits,
    comments: Comments,
) -> String {
    listed(entries.filter(|entry| entry.1 > 0.0), number, comments)
}

fn listed(
    entries: impl Iterator<Item = (String, f64)>,
    number: Digits,
    comments: Comments,
) -> String {
    let entries = Vec::from_iter(entries.map(|(key, probability)| (key, number(probability))));
    let is_tall = comments.is_tall && entries.len() > ENTRIES_A_LINE;
    comments.enclose(['{', '}'], &entries, is_tall)
}
