//! The names and keywords that fit at the cursor.

use super::analysis::Analysis;
use super::slot::slot_at;
use crate::diagnostic::Span;
use crate::model::names::{Definition, Kind};
use crate::syntax::{spell_name, spell_symbol};
use itertools::Itertools;

pub struct Completions {
    /// The part of a word that is typed already.
    pub span: Span,
    /// The source text of each, with its kind, or `None` for a keyword. The likeliest come first.
    pub items: Vec<(String, Option<Kind>)>,
}

pub fn complete(analysis: &Analysis, offset: usize) -> Completions {
    let word = analysis.atom_at(offset);
    let start = word.map_or(offset, |word| word.span.start);
    // An editor types the closing quote along with the opening one.
    let end = word
        .filter(|word| word.text(&analysis.text).ends_with('"'))
        .map_or(offset, |word| word.span.end);
    let slot = slot_at(analysis, start);
    let names = slot.kinds.iter().flat_map(|&kind| {
        let names = names(analysis, kind, start, slot.track.as_deref());
        names.into_iter().map(move |name| (name, Some(kind)))
    });
    let keywords = slot.keywords.iter().map(|&it| (it.to_owned(), None));
    let items = names.chain(keywords).unique_by(|(text, _)| text.clone());
    Completions {
        span: start..end,
        items: items.collect(),
    }
}

/// The names of one kind that a word starting at an offset can use, after `track ~` if any.
fn names(analysis: &Analysis, kind: Kind, start: usize, track: Option<&str>) -> Vec<String> {
    let alphabet = match track {
        Some(name) => analysis.alphabet_of(name),
        None => analysis.build.alphabet.as_ref(),
    };
    if kind == Kind::Symbol && (alphabet.is_some() || track.is_some()) {
        let symbols = alphabet.iter().flat_map(|alphabet| &alphabet.symbols);
        return symbols.map(|symbol| spell_symbol(symbol).into()).collect();
    }
    let is_usable = |definition: &&Definition| match (kind, &definition.declarations[..]) {
        _ if definition.kind != kind => false,
        (_, [first, ..]) if kind.is_variable() => is_in_scope(analysis, kind, first, start),
        // The word being typed is not offered to itself.
        (_, [only]) => only.start != start,
        _ => true,
    };
    let usable = analysis.definitions().iter().filter(is_usable);
    usable.map(|it| spell_name(&it.name).into()).collect()
}

fn is_in_scope(analysis: &Analysis, kind: Kind, declaration: &Span, offset: usize) -> bool {
    // A loop that is not closed yet ends at its last token.
    let typed = analysis.text[..offset].trim_end().len();
    let is_inside = analysis.loop_at(declaration.start).is_none_or(|around| {
        offset < around.span.end
            || typed == around.span.end && !analysis.text[..typed].ends_with('}')
    });
    let own = (analysis.statement_at(declaration.start)).filter(|_| kind != Kind::LoopVariable);
    is_inside
        && own.map_or(declaration.end < offset, |own| {
            own.span.end < typed
                || analysis.text[own.span.end..offset.max(own.span.end)].contains(['\n', '\r'])
        })
}
