//! Gives the declared names their emissions and transitions, and finds what the model still lacks.

use super::evaluator::Evaluator;
use super::keys::Keys;
use super::sum::Subject;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::{names, structure};
use crate::model::source::{Begin, Expectation, Target, Transitions};
use crate::syntax::INITIAL_VECTORS;
use crate::syntax::tree::{Distribution, Expect, Reference, Statement, StatementKind};

impl<'a> Evaluator<'a> {
    pub(super) fn define(&mut self) {
        self.run(Self::define_statement);
    }

    fn define_statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::State(state) => self.define_state(state),
            StatementKind::Visible(states) => {
                states.iter().for_each(|state| self.define_visible(state))
            }
            StatementKind::Emission { name, emits } => self.define_shared(name, emits),
            StatementKind::Null(emits) if self.is_first("null", &statement.span) => {
                self.define_null(emits)
            }
            StatementKind::Transitions {
                source,
                through,
                row,
            } => {
                let mut source = source;
                for next in through {
                    self.define_transitions(source, &Distribution::of(next.clone()));
                    source = next;
                }
                self.define_transitions(source, row);
            }
            StatementKind::Feature(feature) => self.define_feature(feature, &statement.span),
            StatementKind::Mask { shortest, excluded }
                if self.is_first("mask", &statement.span) =>
            {
                self.define_mask(shortest, excluded, &statement.span)
            }
            StatementKind::Expect(claim) => self.define_expectation(claim, &statement.span),
            _ => {}
        }
    }

    fn define_transitions(&mut self, reference: &'a Reference, row: &Distribution) {
        if reference.is("end") {
            return self.report(structure::out_of_end(&reference.span));
        }
        // `None` for an unknown state, and `Some(None)` for `begin`.
        let source = match reference.is("begin") {
            true => Some(None),
            false => self.source_state(reference).map(Some),
        };
        let name = match source {
            Some(Some(state)) => self.model.states[state].name.clone(),
            _ => self.text(&reference.span).to_owned(),
        };
        let is_new = source.is_some_and(|source| self.claim_source(source, &name, reference));
        if row.is("stationary") && source.flatten().is_none() {
            if is_new {
                self.model.begin = Begin::Stationary(row.span.clone());
            }
            return;
        }
        let mut evaluated = self.row(row, &mut Keys::Targets, Subject::Transitions(&name));
        let Some(source) = source else {
            return;
        };
        if !is_new || !evaluated.has_every_key {
            self.doubts.rows.insert(source);
        }
        let end = self.model.states.len();
        let target = |(key, probability): (u32, f64)| match key as usize {
            state if state < end => (Target::State(state), probability),
            _ => (Target::End, probability),
        };
        let transitions = Transitions {
            tied: evaluated.tied_by_entry(),
            targets: evaluated.entries.into_iter().map(target).collect(),
            fixed: row.fixed,
            mirrored: row.mirrored,
            span: row.span.clone(),
        };
        match source {
            _ if !is_new => {}
            Some(state) => self.model.states[state].transitions = transitions,
            None => self.model.begin = Begin::Transitions(transitions),
        }
    }

    /// The state before `->`. If the name is misspelled, the state that was meant gets no error
    /// for lacking transitions.
    fn source_state(&mut self, reference: &'a Reference) -> Option<usize> {
        let state = self.state(reference);
        if state.is_none() {
            self.names.excuse_source(&reference.name.text);
            if let Some(meant) = self.state_meant_by(reference) {
                self.names.excuse_source(meant);
            }
        }
        state
    }

    /// Returns whether these are the first transitions out of a source.
    fn claim_source(
        &mut self,
        source: Option<usize>,
        name: &str,
        reference: &'a Reference,
    ) -> bool {
        if let Some(first) = self.sources.get(&source) {
            self.report(names::source_twice(name, &reference.span, first));
            if !reference.indexes.is_empty() {
                self.names.excuse_source(&reference.name.text);
            }
            return false;
        }
        self.sources.insert(source, reference.span.clone());
        true
    }

    fn define_expectation(&mut self, claim: &Expect, span: &Span) {
        let value = match claim {
            Expect::Probability { value, .. } => self.probability(value),
            Expect::Path { .. } => None,
        };
        // In a loop only the number can change. Two different numbers are enough, since one must fail.
        let earlier = self.model.expectations.iter().rev();
        let earlier = earlier.take_while(|_| self.scope.is_in_loop());
        let repeats: Vec<_> = earlier.filter(|it| it.span == *span).take(2).collect();
        if repeats.len() < 2 && repeats.iter().all(|earlier| earlier.value != value) {
            self.model.expectations.push(Expectation {
                claim: claim.clone(),
                value,
                span: span.clone(),
            });
        }
    }

    pub(super) fn check_completeness(&mut self) {
        if self.names.emitting.is_empty() {
            self.doubts.everything = true;
            if !self.doubts.states {
                let first = self.file.statements.first().map_or(0, |it| it.span.start);
                self.report(structure::no_states(&(first..first)));
            }
            return;
        }
        if !self.sources.contains_key(&None) {
            self.doubts.rows.insert(None);
            self.report_no_begin();
        }
        for index in 0..self.model.states.len() {
            if self.sources.contains_key(&Some(index)) || self.doubts.everything {
                continue;
            }
            self.doubts.rows.insert(Some(index));
            let state = &self.model.states[index];
            if !self.names.is_excused_source(&state.name) && !self.has_error_at(&state.span) {
                let spelled = self.model.spelling.name(&state.name);
                let is_silent = self.is_silent(index);
                self.report(structure::no_transitions(&spelled, &state.span, is_silent));
            }
        }
    }

    fn report_no_begin(&mut self) {
        let mut spellings = INITIAL_VECTORS.iter().chain(&["begin"]);
        if spellings.any(|name| self.names.is_excused_source(name)) {
            return;
        }
        let first = self.sources.values().min_by_key(|span| span.start);
        let first = first.unwrap_or(&self.model.states[0].span).start;
        self.report(structure::no_begin(self.outermost_start(first)));
    }

    pub(super) fn is_silent(&self, state: usize) -> bool {
        self.names.emitting.binary_search(&(state as u32)).is_err()
    }
}
