//! Slips that span several statements: a model laid out as another tool would have it.

use super::cut::Cut;
use super::spelling::{CONDITIONS, WRAPPERS};
use super::token::TokenKind::{Arrow, Colon, Comma, Equals, Number, Quoted, Word};
use crate::diagnostic::catalogue::habits as wording;
use crate::diagnostic::{Diagnostic, Edit, Span};

/// A statement of one transition: `B -> P 0.1`, `B -> {P: 0.1}` and the like.
struct Edge<'a> {
    source: &'a str,
    /// What follows the arrow.
    row: Span,
    item: String,
}

/// Reports these slips, and returns the statements as they are to be read.
pub fn repair(source: &str, cuts: Vec<Cut>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Cut> {
    let mut repaired = Vec::with_capacity(cuts.len());
    for cut in cuts {
        unwrap(source, cut, &mut repaired, diagnostics);
    }
    let origin = |cut: &Cut| edge(source, cut).map(|edge| edge.source);
    for run in repaired.chunk_by_mut(|a, b| origin(a).is_some_and(|a| origin(b) == Some(a))) {
        if run.len() > 1 {
            diagnostics.push(join(source, run));
            run.iter_mut().for_each(|cut| cut.is_whole = false);
        }
    }
    repaired
}

fn unwrap(source: &str, mut cut: Cut, cuts: &mut Vec<Cut>, diagnostics: &mut Vec<Diagnostic>) {
    let first = cut.tokens[0].clone();
    let word = first.text(source);
    let is_among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    let Some((inner, body)) = cut.body.take_if(|_| is_among(WRAPPERS)) else {
        if cut.body.is_some() && is_among(CONDITIONS) {
            cut.spoil(wording::condition(&first.span, word));
        }
        return cuts.push(cut);
    };
    // `model NAME` is a statement of its own.
    let start = match &cut.tokens[..] {
        [_, name, _] if word == "model" => name.span.end,
        _ => first.span.start,
    };
    let mut edits = vec![Edit::new(&(start..body.start + 1), "")];
    if cut.slips.is_empty() {
        edits.push(Edit::new(&(body.end - 1..body.end), ""));
    }
    diagnostics.push(wording::needless_block(&first.span, word, edits));
    for cut in inner {
        unwrap(source, cut, cuts, diagnostics);
    }
}

fn edge<'a>(source: &'a str, cut: &Cut) -> Option<Edge<'a>> {
    let tokens = &cut.tokens;
    let arrow = tokens.iter().position(|token| token.kind == Arrow)?;
    let mut parts = tokens[arrow + 1..].iter().filter(|token| {
        !(token.kind.opens() || token.kind.closes() || matches!(token.kind, Colon | Comma | Equals))
    });
    let (target, number) = (parts.next()?, parts.next()?);
    // Without a point, the number may be an index.
    let is_edge = matches!((target.kind, number.kind), (Word | Quoted, Number))
        && number.text(source).contains('.')
        && parts.next().is_none()
        && arrow > 0
        && cut.is_whole;
    is_edge.then(|| Edge {
        source: &source[tokens[0].span.start..tokens[arrow - 1].span.end],
        row: tokens[arrow + 1].span.start..cut.span().end,
        item: format!("{}: {}", target.text(source), number.text(source)),
    })
}

/// The message for two or more edges out of one state. Its fix keeps the comments between them.
fn join(source: &str, run: &[Cut]) -> Diagnostic {
    let edges: Vec<Edge> = run.iter().filter_map(|cut| edge(source, cut)).collect();
    let lines: Vec<Span> = run.iter().map(Cut::span).collect();
    let items: Vec<&str> = edges.iter().map(|edge| &*edge.item).collect();
    let joined = Edit::new(&edges[0].row, format!("{{{}}}", items.join(", ")));
    let removed = lines[1..].iter().map(|line| {
        let start = source[..line.start].trim_end().len();
        Edit::new(&(start..line.end), "")
    });
    let edits = [joined].into_iter().chain(removed).collect();
    wording::one_transition_a_line(edges[0].source, &lines, edits)
}
