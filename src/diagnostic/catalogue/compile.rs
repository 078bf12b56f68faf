//! Problems that show only when a valid model is lowered to tables.

use crate::diagnostic::{Diagnostic, Span};

/// A name, and where it stands.
type Named<'a> = (&'a str, &'a Span);

const ONE_HOST: &str = "a `mirror` block is entered from, and left to, one state outside it";

pub fn stationary_not_unique(span: &Span, [first, second]: [Named; 2]) -> Diagnostic {
    let message = "this model has more than one stationary distribution";
    let apart = |from: Named, to: Named| format!("`{}` never leads to `{}`", from.0, to.0);
    Diagnostic::error("stationary-not-unique", span, message)
        .label("the long run depends on where the path starts")
        .related(first.1, apart(first, second))
        .related(second.1, apart(second, first))
        .help("add a transition between them, or list the starting states: `begin -> {a, b}`")
}

pub fn chain_too_tangled(span: &Span) -> Diagnostic {
    let message = "the long-run share of each state is too much work to find";
    Diagnostic::error("too-large", span, message)
        .label("this needs the shares")
        .note("the states are many and closely linked, and yet the chain settles very slowly")
        .help("use fewer states; for `stationary`, `begin -> uniform` needs no shares")
}

pub fn features_too_large(span: &Span, most: usize) -> Diagnostic {
    let most = super::thousands(most as u128);
    let message = format!("the features and the states make more than {most} pairs");
    Diagnostic::error("too-large", span, message)
        .help("list the states of one type in one `feature`, or give the states labels instead")
}

pub fn nothing_emitted(span: &Span) -> Diagnostic {
    Diagnostic::error("nothing-emitted", span, "no path emits a symbol")
        .label("this leads to no emitting state")
        .help("add a transition to a state that `emits`")
}

pub fn emptied_row(span: &Span, context: &str) -> Diagnostic {
    let message = match context {
        "" => "`except` leaves no symbol to emit".to_owned(),
        _ => format!("`except` leaves no symbol to emit after `{context}`"),
    };
    Diagnostic::error("except-empties-row", span, message)
        .label("every symbol that this can emit is ruled out")
        .help("rule out fewer words, or give another symbol some probability")
}

pub fn emptied_words(span: &Span) -> Diagnostic {
    let message = "`except` leaves no word to emit";
    Diagnostic::error("except-empties-row", span, message)
        .label("every one of these words is ruled out")
        .help("rule out fewer words, or list another")
}

pub fn except_longer_than_words(span: &Span) -> Diagnostic {
    let message = "`except` names a word that is longer than these `words`";
    Diagnostic::error("except-too-long", span, message)
        .note("`words` do not depend on the symbols before them")
        .help("emit the symbols one at a time, joined by `then`, and put `except` on the last")
}

pub fn mirror_has_two_hosts(second: Named, first: Named) -> Diagnostic {
    let (one, other) = (first.0, second.0);
    let message = format!("a `mirror` block is linked to both `{one}` and `{other}`");
    let error = Diagnostic::error("mirror-link", second.1, message)
        .label(format!("this links it to `{other}`"))
        .note(ONE_HOST)
        .help("move one of them into the block, or reach both through one `silent` state");
    if first.1 == second.1 {
        return error;
    }
    error.related(first.1, format!("this links it to `{one}`"))
}

pub fn mirror_at_terminal(span: &Span, is_begin: bool) -> Diagnostic {
    let error = |message| Diagnostic::error("mirror-link", span, message).note(ONE_HOST);
    match is_begin {
        true => error("`begin` leads into a `mirror` block")
            .help("begin outside the block, or write `begin -> stationary` to start anywhere"),
        false => error("a `mirror` block leads to `end`")
            .help("go back to the state outside the block, and to `end` from there"),
    }
}

pub fn mirror_to_mirror(span: &Span) -> Diagnostic {
    Diagnostic::error("mirror-link", span, "one `mirror` block leads into another")
        .note(ONE_HOST)
        .help("make the two blocks one")
}

pub fn mirror_never_left(name: &str, span: &Span) -> Diagnostic {
    let message = format!("no path leads from `{name}` out of its `mirror` block");
    Diagnostic::error("mirror-never-left", span, message)
        .note("the minus strand runs the block backwards, from where it is left")
        .help("add a transition back to the state that enters the block")
}

pub fn crossing_outside_mirror(span: &Span) -> Diagnostic {
    let message = "`-> mirror` must lead between states of one `mirror` block";
    Diagnostic::error("strand-crossing", span, message)
        .note("it leads to the copy of a state on the minus strand, and only a block has copies")
}

pub fn crossing_to_unreachable(span: &Span, target: &str) -> Diagnostic {
    let message = format!("`{target}` has no copy on the minus strand");
    Diagnostic::error("strand-crossing", span, message)
        .label("this leads to the copy")
        .help(format!(
            "add a way to reach `{target}` on the plus strand, for the copy to run backwards"
        ))
}

pub fn silent_crossing(name: &str, span: &Span) -> Diagnostic {
    let message =
        format!("a path can cross strands and come to `{name}` again and again without emitting");
    Diagnostic::error("strand-crossing", span, message)
        .help("write `-> mirror` on a state that emits")
}

pub fn anchor_outside_mirror(span: &Span, name: &str) -> Diagnostic {
    let message = format!("this feature lies on both strands, and `{name}` is on neither");
    Diagnostic::error("feature-strand", span, message)
        .label("not in a `mirror` block")
        .help("open and close the feature in states of the block")
}

pub fn feature_not_balanced(feature: Named, state: Named) -> Diagnostic {
    let (kind, name) = (feature.0, state.0);
    let message = format!("paths reach `{name}` with different numbers of `{kind}` open");
    Diagnostic::error("feature-not-balanced", feature.1, message)
        .related(state.1, "the paths meet here")
        .note("every visit to a `from` state opens a feature, and every visit to a `to` state closes one")
        .help("list every way in after `from` and every way out after `to`; for states that repeat, use `over`")
}
