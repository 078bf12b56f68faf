//! Numbers, distributions, tables and durations that do not add up.

use super::{counted, listed, number, shown, thousands};
use crate::diagnostic::{Diagnostic, Span};
use std::ops::RangeInclusive;

pub fn not_finite(span: &Span, value: f64) -> Diagnostic {
    let error = |message| Diagnostic::error("bad-number", span, message);
    match value.is_nan() {
        true => error("this is not a number")
            .help("look for `0/0`, `% 0`, or a root of a negative number"),
        false => {
            error("this is infinite").help("look for a division by 0, or a power that is too large")
        }
    }
}

/// A number that breaks a `rule`.
fn bad_number(span: &Span, rule: &str, value: f64) -> Diagnostic {
    let message = format!("{rule}, and this is {}", number(value));
    Diagnostic::error("bad-number", span, message)
}

pub fn negative(span: &Span, value: f64) -> Diagnostic {
    bad_number(span, "a probability cannot be negative", value)
        .note("write probabilities as they are, not their logarithms")
}

/// `what` comes with its article: "an index".
pub fn not_whole(span: &Span, what: &str, value: f64) -> Diagnostic {
    bad_number(span, &format!("{what} must be a whole number"), value)
}

pub fn out_of_range(span: &Span, what: &str, value: f64, range: RangeInclusive<i64>) -> Diagnostic {
    let rule = match value < *range.start() as f64 {
        true => format!("{what} must be at least {}", range.start()),
        false => format!("{what} must be at most {}", thousands(*range.end() as u128)),
    };
    bad_number(span, &rule, value)
}

/// The message for a wrong sum, without a repair.
fn sum_is_off(subject: &str, span: &Span, sum: f64) -> Diagnostic {
    let message = format!("{subject} sum to {}, not 1", number(sum));
    let side = if sum < 1.0 { "little" } else { "much" };
    let error = Diagnostic::error("wrong-sum", span, message)
        .label(format!("{} too {side}", number((1.0 - sum).abs())));
    match sum > 0.0 {
        true => error,
        false => error.help("give at least one of them a probability above 0"),
    }
}

/// `last` is the value that `rest` could replace, with what it would then be.
pub fn wrong_sum(
    subject: &str,
    span: &Span,
    sum: f64,
    last: Option<(&Span, f64)>,
    end: Option<usize>,
) -> Diagnostic {
    let mut error = sum_is_off(subject, span, sum);
    if let Some(end) = end {
        let title = "let the symbols that are left out share the `rest`";
        error = error.insert(title, end, ", _: rest");
    }
    if let Some((last, rest)) = last {
        let title = format!("let the last one take the `rest`, {}", number(rest));
        error = error.fix(title, last, "rest");
    }
    if sum > 0.0 {
        let title = "if these are weights or counts, `normalize` them";
        error = error.insert(title, span.start, "normalize ");
    }
    error
}

/// A sum that is too low, of transitions that all leave `source`. `last` is the last probability.
pub fn no_stay(subject: &str, span: &Span, sum: f64, last: &Span, source: &str) -> Diagnostic {
    let title = format!("if it stays in {} otherwise, say so", shown(source));
    sum_is_off(subject, span, sum)
        .note("a target that is left out has probability 0, even the state itself")
        .insert(title, last.end, format!(", {source}: rest"))
}

pub fn rounded(subject: &str, span: &Span, sum: f64) -> Diagnostic {
    let message = format!("{subject} sum to {}, and are scaled to 1", number(sum));
    let title = "if it does, say so with `normalize`";
    Diagnostic::warning("rounded-row", span, message)
        .note("the gap is small enough to come from rounding")
        .insert(title, span.start, "normalize ")
}

pub fn negative_rest(subject: &str, span: &Span, sum: f64) -> Diagnostic {
    let message = format!(
        "nothing is left for `rest`: without it, {subject} sum to {}",
        number(sum)
    );
    Diagnostic::error("negative-rest", span, message)
        .label(format!("this would be {}", number(1.0 - sum)))
        .help("lower the others until they sum to 1 or less")
}

pub fn second_rest(span: &Span, first: &Span) -> Diagnostic {
    Diagnostic::error("misplaced-rest", span, "only one key can take the `rest`")
        .related(first, "this one takes it")
        .help("to share it evenly, write `_: rest` or `{A, T}: rest`")
}

pub fn rest_of_weights(span: &Span) -> Diagnostic {
    let message = "`rest` has no meaning under `normalize`";
    Diagnostic::error("misplaced-rest", span, message)
        .help("give this key a weight, or remove `normalize`")
}

pub fn rest_for_nothing(span: &Span, rest: f64) -> Diagnostic {
    let rest = number(rest);
    let message = format!("every key is listed, so `_` cannot take the {rest} that is left");
    Diagnostic::error("wrong-sum", span, message).help("remove `_`, and make the others sum to 1")
}

pub fn zero_weights(span: &Span) -> Diagnostic {
    let message = "every weight is 0, so there is nothing to `normalize`";
    Diagnostic::error("wrong-sum", span, message).help("give at least one key a weight above 0")
}

pub fn missing_probability(key: &str, span: &Span) -> Diagnostic {
    let message = format!("{} has no probability, but other keys have", shown(key));
    Diagnostic::error("missing-probability", span, message)
        .help("give it a number or `rest`; for even shares, give no key a probability")
}

/// `thing` is what the list needs one number for.
pub fn list_length(span: &Span, length: usize, thing: &str, keys: &[String]) -> Diagnostic {
    let (numbers, things) = (counted(length, "number"), counted(keys.len(), thing));
    let message = format!("this list has {numbers}, but the model has {things}");
    let note = format!("it needs one each for {}, in that order", listed(keys));
    Diagnostic::error("wrong-length", span, message)
        .note(note)
        .help("to leave some out or add others, name the keys: `{A: 0.5, B: 0.5}`")
}

/// `things` is `words` or `lengths`.
pub fn needs_keys(span: &Span, things: &str, example: &str) -> Diagnostic {
    let message = format!("{things} must be listed one by one");
    Diagnostic::error("wrong-kind", span, message).help(format!("as in `{example}`"))
}

pub fn row_for_number(span: &Span) -> Diagnostic {
    Diagnostic::error("wrong-kind", span, "a probability belongs here, not a whole row")
        .help("rows that depend on the symbol before go under `order 1 {A: […], C: […], …}`; each state's transitions have a statement of their own")
}

pub fn number_for_row(span: &Span) -> Diagnostic {
    Diagnostic::error("wrong-kind", span, "a context needs a whole row")
        .help("as in `CG: [0.2, 0.3, 0.3, 0.2]` or `_: uniform`")
}

pub fn bad_context(span: &Span) -> Diagnostic {
    let message = "a row of a table is for one context, or for `_`";
    Diagnostic::error("wrong-kind", span, message)
}

pub fn missing_contexts(span: &Span, first: &[String], count: usize) -> Diagnostic {
    let (contexts, first) = (counted(count, "context"), listed(first));
    let message = match count {
        1 => format!("this table has no row for the context {first}"),
        _ => format!("this table has no rows for {contexts}, such as {first}"),
    };
    Diagnostic::error("missing-context", span, message)
        .help("add them, or cover all that are not listed with `_: uniform`")
}

pub fn fixed_part(span: &Span) -> Diagnostic {
    let message = "`fixed` applies to a whole row, not to a part of one";
    Diagnostic::error("misplaced-fixed", span, message).help("put it before the outermost braces")
}

pub fn fixed_use(name: &str, span: &Span) -> Diagnostic {
    let name = shown(name);
    let message = format!("{name} is shared, so it is fixed everywhere or nowhere");
    Diagnostic::error("misplaced-fixed", span, message)
        .help("put `fixed` in its `emission` statement")
}

pub fn circular_emission(name: &str, span: &Span) -> Diagnostic {
    let message = format!("the emission {} is defined by itself", shown(name));
    Diagnostic::error("circular-emission", span, message)
}

pub fn bad_null(span: &Span) -> Diagnostic {
    let message = "the null model emits one symbol at a time";
    Diagnostic::error("wrong-kind", span, message)
        .help("give it a distribution or an `order` table, without `words`, `then` or `except`")
}

pub fn backward_lengths(span: &Span, first: u32, last: u32) -> Diagnostic {
    let message = format!("no length lies in {first}..{last}");
    Diagnostic::error("bad-number", span, message).help("put the shorter length first")
}

pub fn low_mean(span: &Span, mean: f64, minimum: u32) -> Diagnostic {
    let mean = number(mean);
    let message = format!("the mean, {mean}, is below the shortest length, {minimum}");
    Diagnostic::error("bad-number", span, message)
        .note("the mean is that of the whole length, not of the tail")
}

pub fn backward_loop(span: &Span) -> Diagnostic {
    let message = "this loop has no turns: a range counts upwards";
    Diagnostic::warning("empty-loop", span, message).help("put the lower number first")
}

pub fn rest_as_key(span: &Span) -> Diagnostic {
    Diagnostic::error("misplaced-rest", span, "`rest` is a probability, not a key")
        .help("write `P: rest` for one key, or `_: rest` for all that are not listed")
}

/// Stands for the warnings of a table with many rounded rows. `table` is where `normalize` goes.
pub fn many_rounded(mut first: Diagnostic, count: usize, table: usize) -> Diagnostic {
    first.fixes.clear();
    let rows = counted(count, "row");
    let title = "if they are, `normalize` the whole table";
    first
        .note(format!("in all, this table has {rows} that may be rounded"))
        .insert(title, table, "normalize ")
}

pub fn loop_over_number(span: &Span) -> Diagnostic {
    let message = "a loop runs over a range or a set, and this is one number";
    let title = "count up to it from 1";
    Diagnostic::error("wrong-kind", span, message).insert(title, span.start, "1..")
}

pub fn empty_set(name: &str, span: &Span) -> Diagnostic {
    let message = format!("the set {} is empty, so it is no distribution", shown(name));
    Diagnostic::error("empty-set", span, message)
        .help("to leave a state out when the set is empty, declare it in a `for` over the set")
}

pub fn no_parts(owner: &str, span: &Span) -> Diagnostic {
    let message = format!("{} emits nothing, since `times` is 0", shown(owner));
    Diagnostic::error("bad-number", span, message)
        .help("repeat it at least once, or declare the state with `silent`")
}
