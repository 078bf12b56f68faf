//! Checking that records fit a model, since the engine trusts them.

use crate::error::Error;
use crate::runtime::{Constraint, Evidence, Values};
use crate::tables::{CodesRef, RowFormat, Tables, TrackRowsRef};

/// The largest size of a finite ln p. A sum of larger ones over a record could overflow.
const LARGEST_LN_P: f64 = 1e290;

pub fn check_records<'a>(
    tables: &Tables,
    rows: &RowFormat,
    records: impl ExactSizeIterator<Item = &'a Evidence<'a>>,
) -> Result<(), Error> {
    let (count, mut first) = (records.len(), None);
    let mut checked_sets: &[Vec<bool>] = &[];
    for (index, record) in records.enumerate() {
        let mut checked = check_observations(tables, rows, record);
        if is_likelihoods(record) != is_likelihoods(first.get_or_insert(record)) {
            checked = Err("either all the records of one call are likelihoods, or none is".into());
        }
        if let (Ok(()), Some(constraint)) = (&checked, record.constraint) {
            // Records often share their sets.
            let is_new = !std::ptr::eq(checked_sets, constraint.sets);
            checked_sets = constraint.sets;
            checked = check_constraint(tables, constraint, record.len(), is_new);
        }
        checked.map_err(|cause| Error::Input(in_record(index, count, cause)))?;
    }
    Ok(())
}

pub fn is_likelihoods(record: &Evidence) -> bool {
    matches!(record.values, Values::Likelihoods { .. })
}

/// Names the record that a message is about, if there are several.
pub fn in_record(index: usize, count: usize, cause: impl std::fmt::Display) -> String {
    match count {
        1 => cause.to_string(),
        _ => format!("record {}: {cause}", index + 1),
    }
}

fn check_observations(tables: &Tables, rows: &RowFormat, record: &Evidence) -> Result<(), String> {
    let has_symbols = match record.values {
        Values::Likelihoods { ln_p, states } => {
            check_likelihoods(tables, ln_p, states).map(|()| false)?
        }
        Values::None if tables.tracks.is_empty() => true,
        Values::None => return Err(format!("the model needs {}", tracks(tables))),
        Values::Tracks(values) => {
            check_tracks(tables, rows, values).map(|()| !tables.alphabet.is_absent())?
        }
    };
    let found = record.symbols.len();
    let wanted = usize::from(has_symbols) * record.len();
    if found != wanted {
        return Err(format!(
            "the values need {wanted} symbols beside them, and there are {found}"
        ));
    }
    let limit = tables.alphabet.code_count();
    match first_code_from(record.symbols, limit) {
        None => Ok(()),
        Some(at) => Err(format!(
            "code {} at position {} is not in the alphabet, whose codes are 0 to {}",
            record.symbols.get(at),
            at + 1,
            limit - 1
        )),
    }
}

/// The position of the first code that is `limit` or more.
fn first_code_from(codes: CodesRef, limit: usize) -> Option<usize> {
    (codes.highest() as usize >= limit)
        .then(|| codes.iter().position(|code| code as usize >= limit))?
}

fn check_likelihoods(tables: &Tables, ln_p: &[f64], width: usize) -> Result<(), String> {
    let states = tables.states.len();
    if width != states {
        return Err(format!(
            "the likelihoods have {width} columns, but the model has {states} states"
        ));
    }
    if !ln_p.len().is_multiple_of(states) {
        let count = ln_p.len();
        return Err(format!(
            "{count} likelihoods do not fill whole rows of {states} states"
        ));
    }
    let is_valid = |&value: &f64| (value.abs() <= LARGEST_LN_P) | (value == f64::NEG_INFINITY);
    if ln_p.iter().fold(true, |all, value| all & is_valid(value)) {
        return Ok(());
    }
    let at = ln_p.iter().take_while(|value| is_valid(value)).count();
    Err(format!(
        "ln p of state `{}` at position {} is {:e}; it must be -inf, or a number within ±{LARGEST_LN_P:e}",
        tables.states[at % states].name,
        at / states + 1,
        ln_p[at]
    ))
}

fn check_tracks(tables: &Tables, format: &RowFormat, rows: TrackRowsRef) -> Result<(), String> {
    if tables.tracks.is_empty() {
        return Err("the model has no tracks, but the record has values for some".into());
    }
    (format.fits(rows).then_some(())).ok_or_else(|| {
        format!(
            "the rows were made for another model; this one needs {}",
            tracks(tables)
        )
    })
}

fn tracks(tables: &Tables) -> String {
    let names: Vec<_> = tables.tracks.iter().map(|track| &*track.name).collect();
    format!("values for `{}`", names.join("`, `"))
}

fn check_constraint(
    tables: &Tables,
    Constraint { sets, runs }: Constraint,
    length: usize,
    has_new_sets: bool,
) -> Result<(), String> {
    let (nodes, covered) = (tables.nodes.len(), runs.last().map_or(0, |run| run.end));
    Err(
        if has_new_sets && sets.iter().any(|set| set.len() != nodes) {
            format!("each set of a constraint needs a flag for each of the model's {nodes} nodes")
        } else if runs.iter().any(|run| run.set as usize >= sets.len()) {
            "a run of the constraint names a set that it does not have".into()
        } else if !runs.is_sorted_by_key(|run| run.end) {
            "the ends of a constraint's runs must rise".into()
        } else if covered != length {
            format!("the known path has {covered} positions, but the record has {length}")
        } else {
            return Ok(());
        },
    )
}
