//! Parts that a model lacks, and states that do not connect.

use super::{counted, listed, shown};
use crate::diagnostic::{Diagnostic, Span};
use itertools::Itertools;

/// How many of a group of states a message points at, besides the first.
const MOST_RELATED: usize = 4;

pub fn no_states(span: &Span) -> Diagnostic {
    Diagnostic::error("no-states", span, "the model has no state that emits").help(
        "declare one, as in `state B emits uniform`; `hmmc new NAME` writes a model to start from",
    )
}

pub fn no_alphabet(span: &Span) -> Diagnostic {
    Diagnostic::error("no-alphabet", span, "the model has no alphabet")
        .label("this needs one")
        .help("add `alphabet dna`, `alphabet protein`, or your own symbols, as in `alphabet {heads, tails}`; for numbers, add a track, as in `track depth: count`")
}

pub fn mask_without_bases(span: &Span) -> Diagnostic {
    let message = "`mask` needs `alphabet dna` or `alphabet rna`";
    Diagnostic::error("mask-alphabet", span, message)
        .note("a masked base is one that is written in lower case, or as `N`")
}

/// `place` is the start of a line where the statement can go.
pub fn no_begin(place: usize) -> Diagnostic {
    let message = "the model does not say where a sequence begins";
    let title = "add `begin -> uniform` to start in any state";
    Diagnostic::error("no-begin", &(place..place), message)
        .note("`begin -> B` starts in one state, and `begin -> {B: 0.9, P: 0.1}` in one of several")
        .insert(title, place, "begin -> uniform\n")
}

/// `spelled` is the state as source text.
pub fn no_transitions(spelled: &str, span: &Span, is_silent: bool) -> Diagnostic {
    let to = |target| shown(&format!("{spelled} -> {target}"));
    let examples = match is_silent {
        true => to("end"),
        false => format!("{}, or {}", to(spelled), to("end")),
    };
    let message = format!("the state {} has no transitions", shown(spelled));
    Diagnostic::error("no-transitions", span, message)
        .help(format!("say where it leads, as in {examples}"))
}

pub fn out_of_end(span: &Span) -> Diagnostic {
    Diagnostic::error("misplaced-end", span, "no transition leaves `end`")
        .help("remove this statement")
}

pub fn into_begin(span: &Span) -> Diagnostic {
    let message = "no transition leads back to `begin`";
    Diagnostic::error("misplaced-begin", span, message)
        .help("to start over, lead both `begin` and this state to one `silent` state")
}

pub fn misplaced_stationary(span: &Span) -> Diagnostic {
    let message = "`stationary` can only be the whole of `begin -> stationary`";
    Diagnostic::error("misplaced-stationary", span, message)
}

pub fn stationary_with_end(span: &Span, end: &Span) -> Diagnostic {
    let message = "a model with `end` has no stationary distribution";
    Diagnostic::error("stationary-with-end", span, message)
        .related(end, "this leads to `end`")
        .help("say where sequences begin, as in `begin -> uniform`")
}

/// `cycle` lists each state once, with the span of its transitions.
pub fn silent_cycle(cycle: &[(&str, &Span)]) -> Diagnostic {
    let mut names = cycle.iter().chain(&cycle[..1]).map(|&(name, _)| name);
    let message = format!("silent states form a cycle: {}", shown(&names.join(" -> ")));
    let error = Diagnostic::error("silent-cycle", cycle[0].1, message)
        .note("a path could go round it for ever without emitting a symbol")
        .help("remove one of these transitions, or let one of these states emit");
    also(error, cycle, "the cycle goes on here")
}

/// Points at the first few other places of a group.
fn also(mut diagnostic: Diagnostic, group: &[(&str, &Span)], message: &str) -> Diagnostic {
    for &(_, span) in group.iter().skip(1).take(MOST_RELATED) {
        if !diagnostic.spans().contains(span) {
            diagnostic = diagnostic.related(span, message);
        }
    }
    diagnostic
}

pub fn unreachable_end(span: &Span, sources: &[&str]) -> Diagnostic {
    let message = "`end` cannot be reached, so every sequence has probability 0";
    Diagnostic::error("unreachable-end", span, message)
        .note(format!(
            "it follows only {}, which no path from `begin` reaches",
            listed(sources)
        ))
        .help("add a transition that leads there")
}

/// `group` is a state and those that can be reached only from it, with their declarations.
pub fn unreachable(group: &[(&str, &Span)], is_stationary: bool) -> Diagnostic {
    let names = listed(group.iter().map(|&(name, _)| name));
    let ((first, span), message) = (group[0], format!("{names} can never be reached"));
    let mut warning = Diagnostic::warning("unreachable-state", span, message).help(format!(
        "add a transition to {}, or remove it",
        shown(first)
    ));
    if is_stationary {
        warning =
            warning.note("`stationary` starts only in states that the chain keeps coming back to");
    }
    also(warning, group, "nor this")
}

pub fn dead_ends(group: &[(&str, &Span)]) -> Diagnostic {
    let names = listed(group.iter().map(|&(name, _)| name));
    let message = format!("no path leads from {names} to `end`");
    let warning = Diagnostic::warning("dead-end", group[0].1, message)
        .note("every path must finish at `end`, so none can pass through here")
        .help("add a transition to `end`, or to a state that leads there");
    also(warning, group, "nor from this")
}

/// `span` is the alphabet or the track that has the symbols.
pub fn never_emitted(span: &Span, symbols: &[&str]) -> Diagnostic {
    let message = format!("no state emits {}", listed(symbols));
    Diagnostic::warning("never-emitted", span, message)
        .note("a sequence that holds such a symbol has probability 0")
        .help("give it a probability in some state, or take it out of the alphabet")
}

pub fn nested_mirror(span: &Span, outer: &Span) -> Diagnostic {
    Diagnostic::error("bad-mirror", span, "a `mirror` cannot be inside another")
        .related(outer, "the outer one")
        .help("remove the inner `mirror`: its states are on both strands already")
}

pub fn mirror_without_strands(span: &Span) -> Diagnostic {
    let message = "`mirror` needs an alphabet with two strands";
    Diagnostic::error("bad-mirror", span, message).help("declare `alphabet dna` or `alphabet rna`")
}

pub fn silent_in_feature(name: &str, span: &Span) -> Diagnostic {
    let name = shown(name);
    let message = format!("{name} is silent, so it has no symbol to be part of a feature");
    Diagnostic::error("bad-feature", span, message).help("name a state that emits")
}

pub fn anchor_outside(name: &str, span: &Span, length: usize) -> Diagnostic {
    let (name, length) = (shown(name), counted(length, "symbol"));
    let message = format!("{name} emits {length}, counted from 1");
    Diagnostic::error("bad-feature", span, message).label("there is no such symbol")
}
