//! Errors and lints of a model as a whole, one small function each.
//!
//! They also run on a model with errors, and then report only what those errors cannot have caused.

mod paths;

use crate::diagnostic::catalogue::{names as wording, structure};
use crate::diagnostic::{Diagnostic, MOST_DIAGNOSTICS, Span};
use crate::model::names::{self, Kind};
use crate::model::{Evaluation, Table};
use crate::syntax::tree::{File, StatementKind, each_statement};
use crate::tables::{Alphabet, TrackKind};
use itertools::{Itertools, izip};
use std::collections::BTreeSet;

/// Every problem that shows only once all statements are evaluated.
pub fn check(source: &str, file: &File, evaluation: &Evaluation) -> Vec<Diagnostic> {
    if evaluation.doubts.everything {
        return Vec::new();
    }
    let mut diagnostics = paths::check(&evaluation.model, &evaluation.doubts);
    // A loop gets one message for all its turns.
    let mut places = BTreeSet::new();
    diagnostics.retain(|diagnostic| places.insert((diagnostic.code, diagnostic.span.start)));
    diagnostics.extend(never_emitted(evaluation));
    diagnostics.extend(unused(source, file, evaluation));
    diagnostics
}

fn never_emitted(evaluation: &Evaluation) -> Vec<Diagnostic> {
    let Evaluation { model, doubts, .. } = evaluation;
    if doubts.emissions || doubts.states {
        return Vec::new();
    }
    let parts = || model.states.iter().flat_map(|state| &state.parts);
    let size = model.alphabet.size();
    let mut emitted = vec![false; size];
    for emission in parts().map(|part| part.emission).unique() {
        match &model.emissions[emission].table {
            Table::Words { words, .. } => {
                (words.iter().flatten()).for_each(|&it| emitted[it as usize] = true)
            }
            table => (table.probabilities().chunks(size)).for_each(|row| mark(&mut emitted, row)),
        }
    }
    let of_alphabet = evaluation.alphabet_span.as_ref();
    let mut warnings =
        Vec::from_iter(of_alphabet.and_then(|it| missing(&model.alphabet, it, &emitted)));
    let mut rows = vec![Vec::new(); model.tracks.len()];
    for &index in parts().flat_map(|part| &part.assignments).unique() {
        let it = &model.assignments[index as usize];
        rows[it.tracks[0] as usize].push(&model.distributions[it.distribution].row);
    }
    for (track, rows, span) in izip!(&model.tracks, rows, &evaluation.track_spans) {
        if let (TrackKind::Symbols(alphabet), false) = (&track.kind, doubts.tracks) {
            let mut emitted = vec![false; alphabet.size()];
            rows.iter().for_each(|row| mark(&mut emitted, row));
            warnings.extend(missing(alphabet, span, &emitted));
        }
    }
    warnings
}

fn mark(emitted: &mut [bool], row: &[f64]) {
    (emitted.iter_mut().zip(row)).for_each(|(is, &probability)| *is |= probability > 0.0);
}

/// The warning for the symbols of an alphabet that are not `emitted`, if there are any.
fn missing(alphabet: &Alphabet, span: &Span, emitted: &[bool]) -> Option<Diagnostic> {
    let missing = emitted.iter().positions(|is| !is);
    let missing: Vec<&str> = missing.map(|code| &*alphabet.symbols[code]).collect();
    (!missing.is_empty()).then(|| structure::never_emitted(span, &missing))
}

fn unused(source: &str, file: &File, evaluation: &Evaluation) -> Vec<Diagnostic> {
    let mut suspects = BTreeSet::new();
    let has_cds = evaluation.model.features.iter().any(|it| it.name == "CDS");
    each_statement(&file.statements, &mut |statement| match &statement.kind {
        StatementKind::Let { name, .. } if has_cds && name.is(crate::model::GENETIC_CODE) => {}
        StatementKind::Let { name, .. } => _ = suspects.insert(name.span.start),
        StatementKind::Emission { name, .. } => _ = suspects.insert(name.span.start),
        _ => {}
    });
    for span in evaluation.diagnostics.iter().flat_map(Diagnostic::spans) {
        suspects.remove(&span.start);
    }
    if suspects.is_empty() {
        return Vec::new();
    }
    (names::definitions(source, file).iter())
        .filter(|it| it.uses.is_empty() && suspects.contains(&it.declarations[0].start))
        .filter(|definition| !evaluation.doubts.meant.contains(&definition.name))
        .take(MOST_DIAGNOSTICS)
        .map(|definition| {
            let keyword = match definition.kind {
                Kind::Emission => "emission",
                Kind::Tied => "tied",
                _ => "let",
            };
            wording::unused(keyword, &definition.name, &definition.declarations[0])
        })
        .collect()
}
