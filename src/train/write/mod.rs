//! A trained model as source that reads like the user's: only the numbers that changed are
//! written anew.

mod comments;
mod document;
mod numbers;
mod rows;
mod settings;
mod tracks;

use super::estimate::{NEGLIGIBLE, invalid};
use super::owner::Owner;
use super::trainer::Trainer;
use crate::diagnostic::{Diagnostic, Span, apply};
use crate::driver::{self, Compiled};
use crate::error::Error;
use crate::model::{self, SourceModel};
use crate::syntax;
use comments::as_comment;
use document::{Document, changed_owners};
use std::collections::{HashMap, HashSet};

/// The source of a trained model.
pub struct Written {
    /// Its tables hold the text.
    pub compiled: Compiled,
    /// What was done to the source beside giving it new numbers.
    pub notes: Vec<String>,
}

impl Trainer {
    /// Writes a trained model's numbers into the source that this trainer's model came from, and
    /// lays it out with `format`.
    pub fn write(
        &self,
        source: &str,
        trained: &SourceModel,
        format: fn(String) -> String,
    ) -> Result<Written, Error> {
        let (layout, name) = (&self.sketch.layout, &trained.name);
        let (before, mut after) = (&self.sketch.values, layout.read(trained));
        let original = driver::build(source, name);
        let spans = differing_spans(trained, &changed_owners(layout, before, &after));
        let fixed = settings::used_by(source, &original.syntax, &spans);
        let source = model::unroll_loops(source, &original.syntax, &spans);
        let file = syntax::parse(&source);
        let document = Document {
            model: model::evaluate(&source, &file, name).model,
            source,
            file,
        };
        let known = original.diagnostics.iter().map(|it| (it.code, &it.message));
        let known: HashSet<_> = known.collect();
        let is_new = |it: &Diagnostic| !known.contains(&(it.code, &it.message));
        let write = |after: &[f64]| {
            let text = rows::rewrite(&document, before, after);
            tidy(text, name, format, &fixed, &is_new)
        };
        let (mut written, mut problem) = write(&after);
        let is_new_zero = |&entry: &usize| before[entry] > 0.0 && after[entry] == 0.0;
        let new_zeros = Vec::from_iter(layout.rows().flatten().filter(is_new_zero));
        // Zeros can cut a state off, or leave a symbol that nothing emits.
        if let Some(avoided) = problem.take_if(|_| !new_zeros.is_empty()) {
            new_zeros.iter().for_each(|&it| after[it] = NEGLIGIBLE);
            (written, problem) = write(&after);
            let note = format!(
                "What the data never showed is written as {NEGLIGIBLE:e} and not as 0, since with zeros {avoided}."
            );
            written
                .iter_mut()
                .for_each(|it| it.notes.push(note.clone()));
        }
        written.ok_or_else(|| invalid(&problem.unwrap_or_default()))
    }
}

/// The places that changed. A loop around one is unrolled, since its turns may now differ.
fn differing_spans(model: &SourceModel, changed: &[Owner]) -> Vec<Span> {
    let mut spans = Vec::from_iter(changed.iter().filter_map(|it| it.span(model).cloned()));
    let changed: HashSet<_> = changed.iter().collect();
    let is_changed =
        |it: Option<usize>| it.is_some_and(|it| changed.contains(&Owner::Duration(it)));
    // States that pool their durations still share one `lasts`.
    let mut first_turns = HashMap::new();
    for state in &model.states {
        let first = *first_turns.entry(&state.span).or_insert(state.duration);
        if first != state.duration && (is_changed(first) || is_changed(state.duration)) {
            spans.push(state.span.clone());
        }
    }
    spans
}

/// Comments out what fell out of use or no longer holds, and marks the settings that are now
/// `fixed`. It also returns the message of the worst new problem that remains.
fn tidy(
    mut text: String,
    name: &str,
    format: fn(String) -> String,
    fixed: &HashSet<String>,
    is_new: &dyn Fn(&Diagnostic) -> bool,
) -> (Option<Written>, Option<String>) {
    let mut lapsed = 0;
    loop {
        text = format(text);
        let build = driver::build(&text, name);
        let new = build.diagnostics.into_iter().filter(is_new);
        let (stale, others): (Vec<_>, Vec<_>) =
            new.partition(|it| matches!(it.code, "unused" | "failed-expect"));
        let statement = |it: &Diagnostic| build.syntax.statements_at(it.span.start).pop();
        let spans = stale.iter().filter_map(statement).map(|it| &it.span);
        let mut edits = Vec::from_iter(spans.map(|it| as_comment(&text, it, &text[it.clone()])));
        if edits.is_empty() {
            edits = settings::comments(&text, &build.syntax, fixed);
        }
        if edits.is_empty() {
            let note = format!("`expect` lines that no longer hold are commented out: {lapsed}.");
            let notes = Vec::from_iter((lapsed > 0).then_some(note));
            let written = build.compiled.map(|compiled| Written { compiled, notes });
            let problem = others.into_iter().min_by_key(|it| !it.is_error());
            return (written, problem.map(|it| it.message));
        }
        edits.dedup();
        lapsed += stale.iter().filter(|it| it.code == "failed-expect").count();
        text = apply(&text, &edits);
    }
}
