//! Tied numbers at places where training could not learn them.

use super::shown;
use crate::diagnostic::{Diagnostic, Span};

/// Why training leaves some numbers alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Untrained {
    Fixed,
    Null,
}

pub fn not_alone(name: &str, span: &Span, definition: &Span) -> Diagnostic {
    let name = shown(name);
    let message = format!(
        "{name} is tied, so it can only stand alone, as a family's parameter or a row's entry"
    );
    Diagnostic::error("misplaced-tied", span, message)
        .related(definition, "training learns this number")
        .help("for what is left of a row, write `rest`; for a number to compute with, use `let`")
}

pub fn untrained(name: &str, span: &Span, reason: Untrained) -> Diagnostic {
    let error = |place| {
        let message = format!("{} is tied, so it cannot stand {place}", shown(name));
        Diagnostic::error("misplaced-tied", span, message)
    };
    match reason {
        Untrained::Fixed => error("under `fixed`")
            .help("put `fixed` only before the other parameters, or name this number with `let`"),
        Untrained::Null => {
            error("in the null model, which is never trained").help("write a plain number here")
        }
    }
}

/// `span` is a plain number in a row that has the tied number `name`.
pub fn plain_entry(span: &Span, name: &str, tied: &Span, can_be_rest: bool) -> Diagnostic {
    let message = "a row with a tied entry can have only tied entries and `rest`";
    let error = Diagnostic::error("misplaced-tied", span, message)
        .label("this is not tied")
        .related(tied, format!("{} is", shown(name)));
    match can_be_rest {
        true => error.fix("let it take the `rest`", span, "rest"),
        false => error.help("give this number a `tied` statement of its own"),
    }
}

/// `last` is the last tied entry of the row.
pub fn no_rest(last: &Span) -> Diagnostic {
    let message = "a row with a tied entry needs a `rest`";
    Diagnostic::error("misplaced-tied", last, message)
        .note("`rest` keeps the row's sum at 1 while training changes the tied numbers")
        .fix("let this entry take it", last, "rest")
}

pub fn in_inner_row(span: &Span) -> Diagnostic {
    let message = "a tied entry cannot be inside another row's key";
    Diagnostic::error("misplaced-tied", span, message)
        .help("list these keys in the outer braces, each with a tied number")
}

pub fn in_lengths(span: &Span) -> Diagnostic {
    let message = "the probabilities of `lasts` cannot be tied";
    Diagnostic::error("misplaced-tied", span, message).help(
        "states with the same shared emission and the same `lasts` are trained as one already",
    )
}

/// `span` is the word `tied`.
pub fn not_a_statement(span: &Span) -> Diagnostic {
    let message = "`tied` is a statement that gives one number a name and a first value";
    Diagnostic::error("misplaced-tied", span, message)
        .note("to let states share a whole distribution, name it with `emission`")
        .help("write `tied noise = 0.1` on a line above, and then use the name: `normal(0, noise)`")
}

pub fn borrowed_parameter(span: &Span) -> Diagnostic {
    Diagnostic::error("syntax", span, "a state cannot name the parameter of another state")
        .help("to share a number, write `tied noise = 0.1` on a line above, and use `noise` in both states")
}
