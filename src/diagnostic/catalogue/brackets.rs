//! Brackets and quotes that do not pair up, are of the wrong kind, or are missing.

use crate::diagnostic::{Diagnostic, Edit, Span};

/// `place` is where the closing bracket belongs, if that is plain.
pub fn unclosed_bracket(
    span: &Span,
    opening: &str,
    closing: &str,
    place: Option<usize>,
) -> Diagnostic {
    let message = format!("this `{opening}` is never closed");
    let error = Diagnostic::error("unclosed", span, message);
    let advice = format!("add the `{closing}`");
    match place {
        Some(place) => error.insert(advice, place, closing),
        None => error.help(advice),
    }
}

pub fn unclosed_quote(span: &Span) -> Diagnostic {
    let quote = span.start..span.start + 1;
    Diagnostic::error("unclosed", &quote, "this quote is never closed")
        .help("add the `\"` on the same line")
}

pub fn wrong_bracket(
    opener: &Span,
    opening: &str,
    closer: &Span,
    found: &str,
    right: &str,
) -> Diagnostic {
    let message = format!("this `{opening}` is closed by `{found}`");
    Diagnostic::error("unclosed", opener, message)
        .related(closer, format!("expected `{right}`"))
        .fix(format!("close it with `{right}`"), closer, right)
}

pub fn unopened_bracket(span: &Span, closing: &str) -> Diagnostic {
    Diagnostic::error("unopened", span, format!("this `{closing}` closes nothing"))
        .help("remove it, or add the bracket that it should close")
}

pub fn wrong_brackets(opener: &Span, closer: &Span, braces: bool) -> Diagnostic {
    let (message, [opening, closing]) = match braces {
        true => ("names go in braces, `{…}`", ["{", "}"]),
        false => (
            "numbers without names go in square brackets, `[…]`",
            ["[", "]"],
        ),
    };
    let edits = vec![Edit::new(opener, opening), Edit::new(closer, closing)];
    Diagnostic::error("wrong-brackets", opener, message).fix_all("change the brackets", edits)
}

pub fn missing_braces(span: &Span) -> Diagnostic {
    let edits = vec![Edit::insert(span.start, "{"), Edit::insert(span.end, "}")];
    let message = "these items need braces around them";
    Diagnostic::error("wrong-brackets", span, message).fix_all("add them", edits)
}

pub fn missing_braces_and_commas(span: &Span, items: &str) -> Diagnostic {
    let message = "symbols go in braces, with commas between them";
    Diagnostic::error("wrong-brackets", span, message).fix("add them", span, format!("{{{items}}}"))
}

pub fn empty_brackets(span: &Span) -> Diagnostic {
    Diagnostic::error("syntax", span, "there is nothing in these brackets")
        .help("list at least one item")
}

pub fn lone_transition(span: &Span) -> Diagnostic {
    let message = "a transition's probability goes in braces, with its target";
    Diagnostic::error("wrong-brackets", span, message)
        .help("give every transition out of a state in one statement: `B -> {B: 0.9, P: 0.1}`")
}
