//! What other languages and tools have, and this language has not.

use super::shown;
use crate::diagnostic::{Diagnostic, Edit, Span};

/// `lines` are two or more statements that each give one transition out of `source`. The first
/// edit writes the whole row.
pub fn one_transition_a_line(source: &str, lines: &[Span], edits: Vec<Edit>) -> Diagnostic {
    let row = format!("{source} -> {}", edits[0].text);
    let source = shown(source);
    let message = format!("the transitions out of {source} go in one statement");
    let title = format!("join them: {}", shown(&row));
    Diagnostic::error("split-statement", &lines[0], message)
        .related(&lines[1], "this belongs with it")
        .fix_all(title, edits)
}

pub fn items_without_braces(span: &Span) -> Diagnostic {
    let message = "these items need braces around them";
    Diagnostic::error("wrong-brackets", span, message)
        .note("indentation means nothing; inside braces, each item may have a line of its own")
        .help("write `state B emits {A: 0.4, T: 0.6}`, or `B -> {B: 0.9, P: 0.1}`")
}

/// `edits` take the block away and leave its statements.
pub fn needless_block(span: &Span, word: &str, edits: Vec<Edit>) -> Diagnostic {
    let message = format!("there is no {} block", shown(word));
    Diagnostic::error("no-such-block", span, message)
        .note("statements stand on their own, in any order; only `for` and `mirror` have blocks")
        .fix_all("remove it, and keep what is inside", edits)
}

pub fn condition(span: &Span, word: &str) -> Diagnostic {
    Diagnostic::error("no-such-block", span, format!("there is no {}", shown(word))).help(
        "loop over just the turns that you want, as in `for i in 1..n - 1`, and write the others outside the loop",
    )
}

pub fn list_of_states(span: &Span) -> Diagnostic {
    Diagnostic::error("unknown-statement", span, "states are declared one by one, not in a list")
        .help("give each a line, as in `state B emits {A: 0.4, T: 0.6}`; for a Markov chain, write `visible A, T`")
}

pub fn state_block(span: &Span) -> Diagnostic {
    Diagnostic::error("no-such-block", span, "a state is one statement, not a block")
        .help("write `state B emits {A: 0.4, T: 0.6}`, and its transitions apart: `B -> {B: 0.9, P: 0.1}`")
}

pub fn loop_without_braces(span: &Span) -> Diagnostic {
    Diagnostic::error("wrong-brackets", span, "the body of a loop goes in braces")
        .help("write `{` here, and `}` after the last line that repeats")
}

pub fn range_function(span: &Span) -> Diagnostic {
    Diagnostic::error("syntax", span, "a range is written with `..`")
        .help("`for i in 1..n { … }` runs from 1 to n, and includes both")
}

pub fn weights_in_set(span: &Span) -> Diagnostic {
    let message = "a set has only names, without probabilities";
    Diagnostic::error("syntax", span, message)
        .help("to name a distribution, write `emission NAME = {A: 0.4, T: 0.6}`")
}

pub fn row_in_chain(span: &Span) -> Diagnostic {
    let message = "only the last step of a chain can be a choice";
    Diagnostic::error("syntax", span, message)
        .help("end the chain here, and give each of these states a line of its own")
}

pub fn matrix(span: &Span) -> Diagnostic {
    Diagnostic::error("unknown-statement", span, "a model has no matrices: each state has its own rows")
        .help("write `B -> [0.9, 0.1]` for a row of transitions, and `state B emits [0.4, 0.6]` for a row of emissions")
}

/// `span` runs from the name to the `=`.
pub fn initial_vector(span: &Span) -> Diagnostic {
    let message = "the first state's probabilities are the transitions out of `begin`";
    Diagnostic::error("unknown-statement", span, message).fix("write `begin ->`", span, "begin ->")
}

pub fn two_way_arrow(span: &Span) -> Diagnostic {
    let message = "a transition goes one way, from left to right";
    Diagnostic::error("wrong-mark", span, message).help(
        "give each state a line of its own: `B -> {B: 0.9, P: 0.1}` and `P -> {P: 0.8, B: 0.2}`",
    )
}

pub fn probability_first(span: &Span, edits: Vec<Edit>) -> Diagnostic {
    Diagnostic::error("syntax", span, "a key comes before its probability")
        .fix_all("swap them", edits)
}

pub fn label_first(span: &Span, edits: Vec<Edit>) -> Diagnostic {
    Diagnostic::error("syntax", span, "`label` comes after the emission")
        .fix_all("move it to the end", edits)
}

pub fn full_stop(span: &Span) -> Diagnostic {
    let message = "a statement ends with its line, without `.`";
    Diagnostic::error("wrong-mark", span, message).fix("remove the `.`", span, "")
}
