//! `expect` statements that fail, or that cannot be run.

use super::{counted, listed, shown};
use crate::diagnostic::{Diagnostic, Span};

const ACCEPT: &str = "if the model is right, expect what it gives";

/// `problem` says what is wrong with the sequence or the path.
pub fn unreadable(span: &Span, problem: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::error("bad-expect", span, problem.to_string())
        .note("spaces separate items, and may be left out where every item is one character")
}

/// `columns` are the names of the values in a row.
pub fn unreadable_rows(
    span: &Span,
    problem: &dyn std::fmt::Display,
    columns: &[&str],
) -> Diagnostic {
    let note = match columns {
        [_] => "spaces separate the values, and `NA` is a missing one".to_owned(),
        _ => format!(
            "each position has a value for {}, in that order, and `;` after them; `NA` is a missing value",
            listed(columns)
        ),
    };
    Diagnostic::error("bad-expect", span, problem.to_string()).note(note)
}

pub fn wrong_width(row: &str, values: usize, width: usize) -> String {
    format!(
        "the row {} has {}, not {width}",
        shown(row),
        counted(values, "value")
    )
}

pub fn not_a_value(cell: &str, column: &str) -> String {
    format!("{} is not a value of {}", shown(cell), shown(column))
}

pub fn bare(span: &Span) -> Diagnostic {
    let message = "this cannot be tested, since a family has no numbers yet";
    Diagnostic::error("bad-expect", span, message)
        .help("train the model first, and put the `expect` in the trained file")
}

pub fn path_length(path: &Span, steps: usize, sequence: &Span, symbols: usize) -> Diagnostic {
    let (states, symbols) = (counted(steps, "state"), counted(symbols, "symbol"));
    let message = format!("the path has {states}, but the sequence has {symbols}");
    Diagnostic::error("bad-expect", path, message)
        .related(sequence, symbols)
        .note("a path lists one emitting state for each symbol, without `begin`, `end` or silent states")
}

/// `rounded` is the true value to as many digits as `written` has.
pub fn wrong_probability(span: &Span, written: &str, actual: &str, rounded: &str) -> Diagnostic {
    let message = format!(
        "the probability is {actual}, not {}",
        shown(written).trim_matches('`')
    );
    Diagnostic::error("failed-expect", span, message).fix(ACCEPT, span, rounded)
}

/// `position` is the first that no path reaches, from 0.
pub fn impossible(span: &Span, position: usize, symbols: usize, has_path: bool) -> Diagnostic {
    let path = match has_path {
        true => "no path that fits",
        false => "no path",
    };
    let reason = if position < symbols {
        format!("{path} reaches symbol {}", position + 1)
    } else {
        format!("{path} goes on to `end` after the last symbol")
    };
    let message = format!("the probability of this is 0: {reason}");
    Diagnostic::error("failed-expect", span, message)
}

/// `actual` is the Viterbi path, and `quoted` the same as source text.
pub fn wrong_path(
    span: &Span,
    position: usize,
    state: &str,
    actual: &str,
    quoted: &str,
) -> Diagnostic {
    let message = format!("the most likely path is {}", shown(actual));
    let (symbol, state) = (position + 1, shown(state));
    let label = format!("it first differs at symbol {symbol}, where it is in {state}");
    Diagnostic::error("failed-expect", span, message)
        .label(label)
        .fix(ACCEPT, span, quoted)
}
