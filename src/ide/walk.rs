//! Visits the parts of one statement, telling what each name stands for where it is written.

use crate::syntax::tree::{
    Distribution, Emission, EmissionKind, Emits, Expect, Expr, ExprKind, Extent, Form, Key,
    Lengths, Name, Reference, Statement, StatementKind, Step, Symbols, Turns, Value,
};

/// What a name's place in a statement says about it. A variable can stand in most places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declares(Kind),
    State,
    /// A state or a label.
    Group,
    /// A symbol, a word, a context or a shared emission.
    Emitted,
    /// A variable or, as an index, a symbol.
    Operand,
    /// The quoted path of an `expect`.
    Path,
    /// Text that refers to nothing.
    Other,
}

/// The kinds of thing that have names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    State,
    Label,
    Symbol,
    Variable,
    Emission,
    Feature,
}

#[derive(Clone, Copy)]
pub enum Node<'a> {
    /// A name and its indexes, which are visited next.
    Name(&'a Name, &'a [Expr], Role),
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
            StatementKind::Model(name) => self.name(name, Role::Other),
            StatementKind::Alphabet(alphabet) => {
                if let Symbols::Listed(symbols) = &alphabet.symbols {
                    self.names(symbols, Role::Declares(Kind::Symbol));
                }
                self.names(&alphabet.unknown, Role::Other);
            }
            StatementKind::Let { name, value } => {
                self.name(name, Role::Declares(Kind::Variable));
                self.expr(value);
            }
            StatementKind::State(state) => {
                self.reference(&state.name, Role::Declares(Kind::State));
                self.emits(&state.emits);
                if let Some(lasts) = &state.lasts {
                    self.lengths(&lasts.lengths);
                }
                self.references(&state.label, Role::Declares(Kind::Label));
            }
            StatementKind::Silent(states) | StatementKind::Visible(states) => {
                self.references(states, Role::Declares(Kind::State));
            }
            StatementKind::Emission { name, emits } => {
                self.reference(name, Role::Declares(Kind::Emission));
                self.emits(emits);
            }
            StatementKind::Transitions { source, row, .. } => {
                self.reference(source, Role::State);
                self.distribution(row, Role::State);
            }
            StatementKind::For { variable, over, .. } => {
                self.name(variable, Role::Declares(Kind::Variable));
                if let Turns::Range(first, last) = over {
                    self.expr(first);
                    self.expr(last);
                }
            }
            StatementKind::Null(emits) => self.emits(emits),
            StatementKind::Expect(Expect::Probability { via, value, .. }) => {
                self.names(via, Role::Path);
                self.expr(value);
            }
            StatementKind::Expect(Expect::Path { path, .. }) => self.name(path, Role::Path),
            StatementKind::Feature(feature) => {
                self.name(&feature.name, Role::Declares(Kind::Feature));
                self.extent(&feature.extent);
            }
            StatementKind::Mirror(_) | StatementKind::Broken(_) => {}
        }
    }

    fn extent(&mut self, extent: &'a Extent) {
        match extent {
            Extent::Between { from, to } => {
                let states = from.iter().chain(to).map(|anchor| &anchor.state);
                self.references(states, Role::State);
            }
            Extent::Over(groups) => self.references(groups, Role::Group),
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
            self.distribution(distribution, Role::Emitted);
            self.names(&part.except, Role::Emitted);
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
            Lengths::Listed(distribution) => self.distribution(distribution, Role::Operand),
        }
    }

    fn distribution(&mut self, distribution: &'a Distribution, keys: Role) {
        (self.visit)(Node::Distribution(distribution));
        match &distribution.form {
            Form::Uniform => {}
            Form::One(key) => self.reference(key, keys),
            Form::List(values) => values.iter().for_each(|value| self.value(value, keys)),
            Form::Map(entries) => {
                for entry in entries {
                    match &entry.key {
                        Key::Name(key) => self.reference(key, keys),
                        Key::Group(group) => self.distribution(group, keys),
                        Key::Others(_) => {}
                    }
                    entry.value.iter().for_each(|value| self.value(value, keys));
                }
            }
        }
    }

    fn value(&mut self, value: &'a Value, keys: Role) {
        match value {
            Value::Rest(_) => {}
            Value::Number(expr) => self.expr(expr),
            Value::Row(row) => self.distribution(row, keys),
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        (self.visit)(Node::Expr(expr));
        match &expr.kind {
            ExprKind::Number(_) => {}
            ExprKind::Name(name) => self.name(name, Role::Operand),
            ExprKind::Formula(steps) => {
                for step in steps {
                    if let Step::Name(name) = step {
                        self.name(name, Role::Operand);
                    }
                }
            }
        }
    }

    fn reference(&mut self, reference: &'a Reference, role: Role) {
        (self.visit)(Node::Name(&reference.name, &reference.indexes, role));
        reference.indexes.iter().for_each(|index| self.expr(index));
    }

    fn references(&mut self, references: impl IntoIterator<Item = &'a Reference>, role: Role) {
        for reference in references {
            self.reference(reference, role);
        }
    }

    fn name(&mut self, name: &'a Name, role: Role) {
        (self.visit)(Node::Name(name, &[], role));
    }

    fn names(&mut self, names: impl IntoIterator<Item = &'a Name>, role: Role) {
        for name in names {
            self.name(name, role);
        }
    }
}
