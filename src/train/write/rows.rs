//! Putting new numbers in the place of the old.

use super::comments::{Comments, as_comment};
use super::document::{Document, changed_owners};
use super::{numbers, tracks};
use crate::diagnostic::{Edit, Span, apply};
use crate::model::{Emission, SourceModel};
use crate::syntax::tree::{
    self, Distribution, Emits, Reference, Statement, StatementKind, each_statement,
};
use crate::syntax::{Token, TokenKind, is_bare_name};
use crate::train::layout::Layout;
use crate::train::owner::Owner;
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// A table of more numbers than this goes to the end of the file, out of the way of the structure.
const LARGE_TABLE: usize = 64;

struct Rewriter<'a> {
    document: &'a Document,
    trained: &'a SourceModel,
    /// What changed, by where its text begins; a duration by where its state's name does.
    changed: HashMap<usize, Owner>,
    /// The numbers of each emission before training.
    before: HashMap<usize, &'a [f64]>,
    /// Where the `emission` statements that end the file begin.
    appendix_start: usize,
    names: HashSet<String>,
    edits: Vec<Edit>,
    appendix: String,
}

/// The document's source with the numbers that differ between `before` and `after` written anew.
/// No loop may be left whose turns differ.
pub fn rewrite(document: &Document, before: &[f64], after: &[f64]) -> String {
    let (source, file, model) = (&document.source, &document.file, &document.model);
    let layout = Layout::new(model);
    let mut trained = model.clone();
    layout.write(&mut trained, after);
    let emissions = layout.blocks.iter().filter_map(|block| match block.owner {
        Owner::Emission(emission) => Some((emission, &before[block.entries.clone()])),
        _ => None,
    });
    let is_emission = |it: &Statement| matches!(it.kind, StatementKind::Emission { .. });
    let last_other = file.statements.iter().rfind(|it| !is_emission(it));
    let is_name = |token: &&Token| matches!(token.kind, TokenKind::Word | TokenKind::Quoted);
    let names = file.tokens.iter().filter(is_name).map(|it| it.text(source));
    let changed = changed_owners(&layout, before, after);
    let mut rewriter = Rewriter {
        document,
        trained: &trained,
        changed: by_place(model, &changed),
        before: emissions.collect(),
        appendix_start: last_other.map_or(0, |statement| statement.span.end),
        names: names.map(|it| it.trim_matches('"').to_owned()).collect(),
        edits: tracks::edits(document, &layout, &trained, &changed),
        appendix: String::new(),
    };
    each_statement(&file.statements, &mut |it| rewriter.statement(it));
    rewriter.edits.sort_by_key(|edit| edit.span.start);
    let text = apply(source, &rewriter.edits);
    format!("{}\n{}", text.trim_end(), rewriter.appendix)
}

fn by_place(model: &SourceModel, changed: &[Owner]) -> HashMap<usize, Owner> {
    let place = |&owner: &Owner| Some((owner.span(model)?.start, owner));
    let mut places: HashMap<_, _> = changed.iter().filter_map(place).collect();
    let changed: HashSet<_> = changed.iter().collect();
    for state in &model.states {
        if let Some(owner) = state.duration.map(Owner::Duration)
            && changed.contains(&owner)
        {
            places.insert(state.span.start, owner);
        }
    }
    places
}

impl Rewriter<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::State(state) => {
                self.emits(&state.name, &state.emits);
                (state.lasts.iter()).for_each(|lasts| self.lasts(&state.name, lasts));
            }
            StatementKind::Emission { name, emits } => self.shared(&statement.span, name, emits),
            StatementKind::Transitions { row, .. } => self.transitions(row),
            StatementKind::Null(emits) => self.null(emits),
            _ => {}
        }
    }

    fn transitions(&mut self, row: &Distribution) {
        let owner = self.changed.get(&row.span.start);
        if let Some(trained) = owner.and_then(|owner| owner.row(self.trained)) {
            let comments = Comments::within(self.document, &row.span, Some(row));
            let text = numbers::transitions(self.trained, trained, comments);
            self.edits.push(Edit::new(&row.span, text));
        }
    }

    fn lasts(&mut self, state: &Reference, lasts: &tree::Lasts) {
        if let Some(&Owner::Duration(duration)) = self.changed.get(&state.span.start) {
            let listed = match &lasts.lengths {
                tree::Lengths::Listed(distribution) => Some(distribution),
                _ => None,
            };
            let comments = Comments::within(self.document, &lasts.span, listed);
            let text = numbers::lengths(&self.trained.durations[duration].lengths, comments);
            self.edits.push(Edit::new(&lasts.span, text));
        }
    }

    /// The new text of an emission that changed, and whether it is large.
    fn emission(&self, written: &tree::Emission) -> Option<(String, bool)> {
        let &Owner::Emission(index) = self.changed.get(&written.span.start)? else {
            return None;
        };
        let (document, form) = (self.document, &written.distribution);
        let comments = Comments::within(document, &written.span, Some(form));
        let (before, after) = (self.before[&index], &self.trained.emissions[index]);
        let text = numbers::emission(document, after, before, form, comments);
        Some((text, before.len() > LARGE_TABLE))
    }

    fn emits(&mut self, owner: &Reference, emits: &Emits) {
        for (index, part) in emits.parts.iter().enumerate() {
            let Some((mut text, is_large)) = self.emission(&part.emission) else {
                continue;
            };
            if is_large && part.span.start < self.appendix_start {
                let suffix = match emits.parts.len() {
                    1 => "table".into(),
                    _ => (index + 1).to_string(),
                };
                let name = self.new_name(owner, &suffix);
                self.appendix += &format!("\nemission {name} = {text}\n");
                text = name;
            }
            self.edits.push(Edit::new(&part.emission.span, text));
        }
    }

    /// An `emission` that is one large table moves as a whole.
    fn shared(&mut self, statement: &Span, name: &Reference, emits: &Emits) {
        let source = &self.document.source;
        if let [only] = &emits.parts[..]
            && only.is_plain()
            && statement.start < self.appendix_start
            && let Some((text, true)) = self.emission(&only.emission)
        {
            let name = &source[name.span.clone()];
            self.appendix += &format!("\nemission {name} = {text}\n");
            let text = format!("emission {name} is at the end of this file.");
            self.edits.push(as_comment(source, statement, &text));
        } else {
            self.emits(name, emits);
        }
    }

    /// The null model is never trained, so it gets the old numbers of what it shared with a state.
    fn null(&mut self, emits: &Emits) {
        let model = &self.document.model;
        let of_tracks = tracks::null(self.document, self.trained);
        let is_changed =
            |&index: &usize| model.emissions[index].table != self.trained.emissions[index].table;
        let emission = model.null.filter(|index| {
            !model.alphabet.is_absent() && (is_changed(index) || of_tracks.is_some())
        });
        let of_symbols = emission.map(|index| {
            let before = Owner::Emission(index).read(model);
            let (form, comments) = (&emits.parts[0].emission.distribution, Comments::default());
            let untied = Emission {
                tied: Default::default(),
                ..model.emissions[index].clone()
            };
            numbers::emission(self.document, &untied, &before, form, comments)
        });
        let text = of_symbols.into_iter().chain(of_tracks).join(" with ");
        if !text.is_empty() {
            self.edits.push(Edit::new(&emits.span, text));
        }
    }

    /// A name that the file does not have yet, such as `codon_2`.
    fn new_name(&mut self, owner: &Reference, suffix: &str) -> String {
        let words = self.document.source[owner.span.clone()].split(|c: char| !c.is_alphanumeric());
        let mut name = words.filter(|it| !it.is_empty()).chain([suffix]).join("_");
        if !is_bare_name(&name) {
            name.insert_str(0, "table_");
        }
        while !self.names.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}
