//! Checks a model against the limits on its size, before any of it is built.

use super::evaluator::Evaluator;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::limits::{self, Limit, cost};
use crate::model;
use crate::syntax::tree::{
    Constant, Distribution, EmissionKind, Emits, ExprKind, Form, Key, Statement, StatementKind,
    Value, all_statements,
};

impl<'a> Evaluator<'a> {
    /// Counts some things of `cost` bytes each, and returns nothing if the model is then too large.
    pub(super) fn spend(&mut self, count: usize, cost: u64, span: &Span) -> Option<()> {
        let spent = &mut self.sizes.memory;
        *spent = spent.saturating_add((count as u64).saturating_mul(cost));
        let megabytes = usize::try_from(self.memory() / 1_000_000).unwrap_or(usize::MAX);
        self.limit(limits::MEMORY, megabytes, span);
        (!self.doubts.everything).then_some(())
    }

    /// Counts some things of one limit, and returns nothing if they are then too many.
    pub(super) fn count(&mut self, limit: Limit, count: usize, span: &Span) -> Option<()> {
        if count > 0 {
            let total = self.sizes.totals.entry(limit.things).or_default();
            *total = total.saturating_add(count);
            let total = *total;
            self.limit(limit, total, span);
        }
        (!self.doubts.everything).then_some(())
    }

    /// The estimated bytes that compiling takes.
    pub(super) fn memory(&self) -> u64 {
        let (bytes, tokens) = (self.source.len() as u64, self.file.tokens.len() as u64);
        (bytes * cost::BYTE + tokens * cost::TOKEN).saturating_add(self.sizes.memory)
    }

    /// Counts loop turns and states. An innermost loop is counted without being run.
    pub(super) fn measure(&mut self) {
        self.run_while(&|this, statement| {
            let StatementKind::For { over, body, .. } = &statement.kind else {
                this.count_statement(statement, 1);
                return true;
            };
            let turns = this.turns(over).map_or(0, |values| values.size_hint().0);
            this.count_statement(statement, 1);
            this.count(
                limits::LOOP_TURNS,
                turns,
                &(statement.span.start..body.span.start + 1),
            );
            let inner = all_statements(&body.statements);
            let has_loop = (inner.iter()).any(|it| matches!(it.kind, StatementKind::For { .. }));
            if !has_loop {
                inner.iter().for_each(|it| this.count_statement(it, turns));
            }
            has_loop
        });
    }

    fn count_statement(&mut self, statement: &Statement, times: usize) {
        let span = &statement.span;
        let (states, declarations) = match &statement.kind {
            StatementKind::State(state) => (state.emits.parts.len(), 0),
            StatementKind::Silent(names) | StatementKind::Visible(names) => (names.len(), 0),
            StatementKind::Emission { emits, .. } => (0, emits.parts.len()),
            StatementKind::Feature(_) | StatementKind::Mirror(_) => (0, 1),
            StatementKind::Let {
                value: Constant::Tied(_),
                ..
            } => (0, 1),
            _ => (0, 0),
        };
        let in_all = |count: usize| count.saturating_mul(times);
        self.count(limits::STATES, in_all(states), span);
        self.count(limits::DECLARATIONS, in_all(declarations), span);
        self.spend(in_all(states + declarations), cost::DECLARATION, span);
        self.count(limits::UNROLLED_BYTES, in_all(statement.head().len()), span);
    }

    /// Counts transitions and emission entries. The states must be declared first.
    pub(super) fn measure_tables(&mut self) {
        self.run(|this, statement| match &statement.kind {
            StatementKind::Transitions { row, .. } => {
                let width = this.width(row);
                this.count(limits::TRANSITIONS, width, &row.span);
                this.spend(width, cost::TRANSITION, &row.span);
                this.sizes.needs_shares |= row.is("stationary");
            }
            StatementKind::State(state) => this.count_emissions(&state.emits),
            StatementKind::Emission { emits, .. } | StatementKind::Null(emits) => {
                this.count_emissions(emits)
            }
            StatementKind::Visible(names) => this.count_rows(names.len(), &statement.span),
            _ => {}
        });
        if self.sizes.needs_shares || !self.model.mirrors.is_empty() {
            let strands = if self.model.mirrors.is_empty() { 1 } else { 3 };
            let transitions = self.sizes.totals.get(limits::TRANSITIONS.things);
            let solved = strands * transitions.unwrap_or(&0);
            self.spend(solved, cost::SOLVED_TRANSITION, &(0..0));
        }
    }

    fn count_emissions(&mut self, emits: &Emits) {
        for part in &emits.parts {
            self.note_shared_tracks(part);
            let emission = &part.emission;
            let copies = self.copies(part).unwrap_or(0);
            if part.times.is_some() {
                self.sizes.copies = self.sizes.copies.saturating_add(copies);
                self.limit(limits::STATES, self.sizes.copies, &part.span);
            }
            let order = match &emission.kind {
                EmissionKind::Order(order) => self.order(order).unwrap_or(0),
                EmissionKind::Symbol if self.shared_index(&emission.distribution).is_none() => 0,
                _ => continue,
            };
            let rows = self.model.alphabet.size().max(2).saturating_pow(order);
            let head = emission.span.start..emission.distribution.form_span.start + 1;
            self.count_rows(rows.saturating_mul(copies), &head);
        }
    }

    /// Counts the components of a track's distribution and their numbers.
    pub(super) fn count_distribution(&mut self, it: &model::Distribution) -> Option<()> {
        let parameters = it.components.iter().map(|it| it.parameters.len());
        let numbers = it.row.len() + parameters.sum::<usize>();
        let components = it.components.len().max(1);
        self.count(limits::DISTRIBUTIONS, components, &it.span);
        self.count(limits::EMISSION_ENTRIES, numbers, &it.span);
        self.spend(components, cost::DECLARATION, &it.span)?;
        self.spend(numbers, 2 * cost::EMISSION_ENTRY, &it.span)
    }

    fn count_rows(&mut self, rows: usize, span: &Span) {
        let span = span.start..self.source.ceil_char_boundary(span.end);
        let entries = rows.saturating_mul(self.model.alphabet.size().max(1));
        self.count(limits::EMISSION_ENTRIES, entries, &span);
        self.spend(entries, cost::EMISSION_ENTRY, &span);
    }

    /// How many transitions a distribution makes at most.
    fn width(&mut self, distribution: &Distribution) -> usize {
        let emitting = self.names.emitting.len();
        let members =
            |this: &mut Self, name| this.named_set(name).flatten().map_or(1, |set| set.len());
        let entries = match &distribution.form {
            Form::Uniform => return emitting,
            Form::One(name) => return members(self, name),
            Form::List(values) => return values.len(),
            Form::Family(..) | Form::Tracks(_) => return 0,
            Form::Map(entries) => entries,
        };
        let is_zero = |value: &Value| matches!(value, Value::Number(expr) if matches!(expr.kind, ExprKind::Number(0.0)));
        let widths = entries.iter().map(|entry| match &entry.key {
            Key::Name(name) => members(self, name),
            Key::Others(_) if entry.value.as_ref().is_some_and(is_zero) => 0,
            Key::Others(_) => emitting.saturating_sub(entries.len() - 1),
            Key::Group(group) => self.width(group),
        });
        widths.sum()
    }
}
