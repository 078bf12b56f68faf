//! Visits the parts of one statement.

use crate::syntax::tree::{
    Distribution, Emission, EmissionKind, Emits, Expect, Expr, ExprKind, Extent, Form, Key,
    Lengths, Name, Reference, Statement, StatementKind, Step, Symbols, Turns, Value,
};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    /// A name and its indexes, which are visited next.
    Name(&'a Name, &'a [Expr]),
    Expr(&'a Expr),
    Distribution(&'a Distribution),
}

/// Visits a statement, but not the statements in its body.
pub fn walk<'a>(statement: &'a Statement, visit: &mut impl FnMut(Node<'a>)) {
    Walker { visit }.statement(statement);
}

struct Walker<'v, F> {
    visit: &'v mut F,
}

impl<'a, F: FnMut(Node<'a>)> Walker<'_, F> {
    fn statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::Model(name) => self.name(name),
            StatementKind::Alphabet(alphabet) => {
                if let Symbols::Listed(symbols) = &alphabet.symbols {
                    self.names(symbols);
                }
                self.names(&alphabet.unknown);
            }
            StatementKind::Let { name, value } => {
                self.name(name);
                self.expr(value);
            }
            StatementKind::State(state) => {
                self.reference(&state.name);
                self.emits(&state.emits);
                if let Some(lasts) = &state.lasts {
                    self.lengths(&lasts.lengths);
                }
                self.references(&state.label);
            }
            StatementKind::Silent(states) | StatementKind::Visible(states) => {
                self.references(states);
            }
            StatementKind::Emission { name, emits } => {
                self.reference(name);
                self.emits(emits);
            }
            StatementKind::Transitions { source, row, .. } => {
                self.reference(source);
                self.distribution(row);
            }
            StatementKind::For { variable, over, .. } => {
                self.name(variable);
                if let Turns::Range(first, last) = over {
                    self.expr(first);
                    self.expr(last);
                }
            }
            StatementKind::Null(emits) => self.emits(emits),
            StatementKind::Expect(Expect::Probability { via, value, .. }) => {
                self.names(via);
                self.expr(value);
            }
            StatementKind::Expect(Expect::Path { path, .. }) => self.name(path),
            StatementKind::Feature(feature) => {
                self.name(&feature.name);
                self.extent(&feature.extent);
            }
            StatementKind::Mirror(_) | StatementKind::Broken(_) => {}
        }
    }

    fn extent(&mut self, extent: &'a Extent) {
        match extent {
            Extent::Between { from, to } => {
                let states = from.iter().chain(to).map(|anchor| &anchor.state);
                self.references(states);
            }
            Extent::Over(groups) => self.references(groups),
        }
    }

    fn emits(&mut self, emits: &'a Emits) {
        for part in &emits.parts {
            let Emission {
                kind, distribution, ..
            } = &part.emission;
            if let EmissionKind::Order(order) = kind {
                self.expr(order);
            }
            self.distribution(distribution);
            self.names(&part.except);
        }
    }

    fn lengths(&mut self, lengths: &'a Lengths) {
        match lengths {
            Lengths::Exactly(length) => self.expr(length),
            Lengths::Range(first, second)
            | Lengths::Tail {
                minimum: first,
                mean: second,
            } => {
                self.expr(first);
                self.expr(second);
            }
            Lengths::Listed(distribution) => self.distribution(distribution),
        }
    }

    fn distribution(&mut self, distribution: &'a Distribution) {
        (self.visit)(Node::Distribution(distribution));
        match &distribution.form {
            Form::Uniform => {}
            Form::One(key) => self.reference(key),
            Form::List(values) => values.iter().for_each(|value| self.value(value)),
            Form::Map(entries) => {
                for entry in entries {
                    match &entry.key {
                        Key::Name(key) => self.reference(key),
                        Key::Group(group) => self.distribution(group),
                        Key::Others(_) => {}
                    }
                    entry.value.iter().for_each(|value| self.value(value));
                }
            }
        }
    }

    fn value(&mut self, value: &'a Value) {
        match value {
            Value::Rest(_) => {}
            Value::Number(expr) => self.expr(expr),
            Value::Row(row) => self.distribution(row),
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        (self.visit)(Node::Expr(expr));
        match &expr.kind {
            ExprKind::Number(_) => {}
            ExprKind::Name(name) => self.name(name),
            ExprKind::Formula(steps) => {
                for step in steps {
                    if let Step::Name(name) = step {
                        self.name(name);
                    }
                }
            }
        }
    }

    fn reference(&mut self, reference: &'a Reference) {
        (self.visit)(Node::Name(&reference.name, &reference.indexes));
        reference.indexes.iter().for_each(|index| self.expr(index));
    }

    fn references(&mut self, references: impl IntoIterator<Item = &'a Reference>) {
        for reference in references {
            self.reference(reference);
        }
    }

    fn name(&mut self, name: &'a Name) {
        (self.visit)(Node::Name(name, &[]));
    }

    fn names(&mut self, names: impl IntoIterator<Item = &'a Name>) {
        for name in names {
            self.name(name);
        }
    }
}
