//! `expect` statements that fail, or that cannot be run.

use super::{counted, shown};
use crate::diagnostic::{Diagnostic, Span};

const ACCEPT: &str = "if the model is right, expect what it gives";

/// `problem` says what is wrong with the sequence or the path.
pub fn unreadable(span: &Span, problem: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::error("bad-expect", span, problem.to_string())
        .note("spaces separate items, and may be left out where every item is one character")
}

pub fn path_length(path: &Span, steps: usize, sequence: &Span, symbols: usize) -> Diagnostic {
    let message = format!(
        "the path has {}, but the sequence has {}",
        counted(steps, "state"),
        counted(symbols, "symbol")
    );
    Diagnostic::error("bad-expect", path, message)
        .related(sequence, counted(symbols, "symbol"))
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
    let path = if has_path {
        "no path that fits"
    } else {
        "no path"
    };
    let reason = if position < symbols {
        format!("{path} reaches symbol {}", position + 1)
    } else {
        format!("{path} goes on to `end` after the last symbol")
    };
    Diagnostic::error(
        "failed-expect",
        span,
        format!("the probability of this is 0: {reason}"),
    )
}

/// `actual` is the Viterbi path, and `quoted` the same as source text.
pub fn wrong_path(
    span: &Span,
    position: usize,
    state: &str,
    actual: &str,
    quoted: &str,
) -> Diagnostic {
    Diagnostic::error(
        "failed-expect",
        span,
        format!("the most likely path is {}", shown(actual)),
    )
    .label(format!(
        "it first differs at symbol {}, where it is in {}",
        position + 1,
        shown(state)
    ))
    .fix(ACCEPT, span, quoted)
}
