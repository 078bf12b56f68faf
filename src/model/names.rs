//! Where each name is declared and used. This reads the syntax alone, so it works on any file.

use crate::diagnostic::Span;
use crate::syntax::TokenKind;
use crate::syntax::tree::{
    Distribution, EmissionKind, Emits, Expect, Expr, ExprKind, Extent, File, Form, Key, Lengths,
    Name, Reference, Statement, StatementKind, Step, Symbols, Turns, Value, each_statement,
};
use std::collections::HashMap;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Hidden, silent or visible.
    State,
    /// Listed in an `alphabet`. The symbols of a built-in one have no definition.
    Symbol,
    Label,
    Let,
    LoopVariable,
    Emission,
}

/// One name. `M[1]` and `M[i]` are both the name `M`.
#[derive(Clone, Debug)]
pub struct Definition {
    pub kind: Kind,
    pub name: String,
    /// At least one. Each span is the name alone: with its quotes, without its indexes.
    pub declarations: Vec<Span>,
    /// Without those inside contexts of several symbols, and inside the texts of `expect`.
    pub uses: Vec<Span>,
}

/// The kinds that a name may be of at some place, the likeliest first.
type Place = &'static [Kind];
const NUMBER: Place = &[Kind::Let];
const INDEX: Place = &[Kind::Let, Kind::Symbol];
const STATE: Place = &[Kind::State, Kind::Let];
const STATE_OR_LABEL: Place = &[Kind::State, Kind::Label];
const SYMBOL: Place = &[Kind::Symbol, Kind::Emission, Kind::Let];
const ANYWHERE: Place = &[
    Kind::Let,
    Kind::Emission,
    Kind::State,
    Kind::Symbol,
    Kind::Label,
];

/// Every name that a file declares.
pub fn definitions(source: &str, file: &File) -> Vec<Definition> {
    let mut index = Index {
        source,
        file,
        definitions: Vec::new(),
        globals: HashMap::new(),
        locals: HashMap::new(),
    };
    each_statement(&file.statements, &mut |statement| {
        index.declare_globals(statement)
    });
    index.declare_lets(&file.statements, None);
    index.visit_all(&file.statements);
    index.definitions
}

struct Index<'a> {
    source: &'a str,
    file: &'a File,
    definitions: Vec<Definition>,
    globals: HashMap<(Kind, &'a str), usize>,
    /// The variables of the loops around the statement being visited, innermost last.
    locals: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn define(&mut self, kind: Kind, name: &Name) -> usize {
        self.definitions.push(Definition {
            kind,
            name: name.text.clone(),
            declarations: vec![name.span.clone()],
            uses: Vec::new(),
        });
        self.definitions.len() - 1
    }

    fn declare(&mut self, kind: Kind, name: &'a Name) {
        match self.globals.get(&(kind, &name.text)) {
            Some(&index) => self.definitions[index].declarations.push(name.span.clone()),
            None => {
                let index = self.define(kind, name);
                self.globals.insert((kind, &name.text), index);
            }
        }
    }

    fn declare_local(&mut self, kind: Kind, name: &'a Name, scope: &mut Vec<&'a str>) {
        let index = self.define(kind, name);
        self.locals.entry(&name.text).or_default().push(index);
        scope.push(&name.text);
    }

    fn declare_globals(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::Alphabet(alphabet) => {
                if let Symbols::Listed(symbols) = &alphabet.symbols {
                    symbols
                        .iter()
                        .for_each(|symbol| self.declare(Kind::Symbol, symbol));
                }
            }
            StatementKind::Emission { name, .. } => self.declare(Kind::Emission, &name.name),
            StatementKind::Broken(broken) => {
                let kind = match broken.keyword {
                    Some("state") => Kind::State,
                    Some("emission") => Kind::Emission,
                    Some("let") => Kind::Let,
                    _ => return,
                };
                broken
                    .subjects
                    .get(1)
                    .into_iter()
                    .for_each(|name| self.declare(kind, name));
            }
            kind => {
                for (kind, reference) in declared(kind) {
                    let is_variable = |outer: &&Statement| matches!(&outer.kind, StatementKind::For { variable, .. } if reference.name.is(&variable.text));
                    if !self
                        .file
                        .statements_at(reference.span.start)
                        .iter()
                        .any(is_variable)
                    {
                        self.declare(kind, &reference.name);
                    }
                }
            }
        }
    }

    /// Declares the `let`s of one scope: that of a loop, or else the file's.
    fn declare_lets(&mut self, statements: &'a [Statement], mut scope: Option<&mut Vec<&'a str>>) {
        for statement in statements {
            match (&statement.kind, scope.as_deref_mut()) {
                (StatementKind::Let { name, .. }, Some(scope)) => {
                    self.declare_local(Kind::Let, name, scope)
                }
                (StatementKind::Let { name, .. }, None) => self.declare(Kind::Let, name),
                (StatementKind::For { .. }, _) => {}
                (_, scope) => self.declare_lets(statement.body(), scope),
            }
        }
    }

    fn visit_all(&mut self, statements: &'a [Statement]) {
        statements
            .iter()
            .for_each(|statement| self.visit(statement));
    }

    fn visit(&mut self, statement: &'a Statement) {
        declared(&statement.kind).for_each(|(_, reference)| self.reference(reference, &[]));
        match &statement.kind {
            StatementKind::Let { value, .. }
            | StatementKind::Expect(Expect::Probability { value, .. }) => self.expr(value, NUMBER),
            StatementKind::State(state) => {
                self.emits(&state.emits);
                state
                    .lasts
                    .iter()
                    .for_each(|lasts| self.lengths(&lasts.lengths));
            }
            StatementKind::Emission { name, emits } => {
                self.reference(name, &[]);
                self.emits(emits);
            }
            StatementKind::Null(emits) => self.emits(emits),
            StatementKind::Transitions { source, row } => {
                self.reference(source, STATE);
                self.distribution(row, STATE);
            }
            StatementKind::For {
                variable,
                over,
                body,
            } => self.visit_loop(variable, over, &body.statements),
            StatementKind::Mirror(body) => self.visit_all(&body.statements),
            StatementKind::Feature(feature) => match &feature.extent {
                Extent::Between { from, to } => from
                    .iter()
                    .chain(to)
                    .for_each(|anchor| self.reference(&anchor.state, STATE)),
                Extent::Over(states) => states
                    .iter()
                    .for_each(|state| self.reference(state, STATE_OR_LABEL)),
            },
            StatementKind::Broken(_) => self.visit_broken(statement),
            _ => {}
        }
    }

    fn visit_loop(&mut self, variable: &'a Name, over: &Turns, body: &'a [Statement]) {
        if let Turns::Range(first, last) = over {
            self.expr(first, NUMBER);
            self.expr(last, NUMBER);
        }
        let mut scope = Vec::new();
        self.declare_local(Kind::LoopVariable, variable, &mut scope);
        self.declare_lets(body, Some(&mut scope));
        self.visit_all(body);
        for name in scope {
            self.locals.get_mut(name).and_then(Vec::pop);
        }
    }

    /// Takes every word for a use of whatever has that name.
    fn visit_broken(&mut self, statement: &'a Statement) {
        let end = statement
            .body()
            .first()
            .map_or(statement.span.end, |first| first.span.start);
        for token in self.file.tokens_in(&(statement.span.start..end)) {
            let quoted = token.kind == TokenKind::Quoted;
            let name = Name {
                text: token.text(self.source).trim_matches('"').to_owned(),
                quoted,
                span: token.span.clone(),
            };
            self.name(&name, ANYWHERE);
        }
        self.visit_all(statement.body());
    }

    fn name(&mut self, name: &Name, place: Place) {
        let local = self
            .locals
            .get(&*name.text)
            .and_then(|stack| stack.last())
            .filter(|_| !name.quoted);
        let mut kinds = place
            .iter()
            .filter(|&&kind| kind != Kind::Let || !name.quoted);
        let global = || kinds.find_map(|&kind| self.globals.get(&(kind, &*name.text)));
        if let Some(&index) = local.or_else(global) {
            let definition = &mut self.definitions[index];
            // Only a broken statement is read both as a declaration and as uses.
            if place != ANYWHERE || !definition.declarations.contains(&name.span) {
                definition.uses.push(name.span.clone());
            }
        }
    }

    fn reference(&mut self, reference: &Reference, place: Place) {
        self.name(&reference.name, place);
        reference
            .indexes
            .iter()
            .for_each(|index| self.expr(index, INDEX));
    }

    fn expr(&mut self, expr: &Expr, place: Place) {
        match &expr.kind {
            ExprKind::Number(_) => {}
            ExprKind::Name(name) => self.name(name, place),
            ExprKind::Formula(steps) => {
                for step in steps {
                    if let Step::Name(name) = step {
                        self.name(name, NUMBER);
                    }
                }
            }
        }
    }

    fn emits(&mut self, emits: &Emits) {
        for part in &emits.parts {
            if let EmissionKind::Order(order) = &part.emission.kind {
                self.expr(order, NUMBER);
            }
            self.distribution(&part.emission.distribution, SYMBOL);
            part.except.iter().for_each(|word| self.name(word, SYMBOL));
        }
    }

    fn lengths(&mut self, lengths: &Lengths) {
        match lengths {
            Lengths::Exactly(length) => self.expr(length, NUMBER),
            Lengths::Range(first, second)
            | Lengths::Tail {
                minimum: first,
                mean: second,
            } => {
                self.expr(first, NUMBER);
                self.expr(second, NUMBER);
            }
            Lengths::Listed(distribution) => self.distribution(distribution, NUMBER),
        }
    }

    fn distribution(&mut self, distribution: &Distribution, keys: Place) {
        match &distribution.form {
            Form::Uniform => {}
            Form::One(reference) => self.reference(reference, keys),
            Form::List(values) => values.iter().for_each(|value| self.value(value, keys)),
            Form::Map(entries) => {
                for entry in entries {
                    match &entry.key {
                        Key::Name(reference) => self.reference(reference, keys),
                        Key::Others(_) => {}
                        Key::Group(group) => self.distribution(group, keys),
                    }
                    entry.value.iter().for_each(|value| self.value(value, keys));
                }
            }
        }
    }

    fn value(&mut self, value: &Value, keys: Place) {
        match value {
            Value::Rest(_) => {}
            Value::Number(expr) => self.expr(expr, if keys == SYMBOL { SYMBOL } else { NUMBER }),
            Value::Row(row) => self.distribution(row, keys),
        }
    }
}

/// The states and the label that a statement declares.
fn declared(statement: &StatementKind) -> impl Iterator<Item = (Kind, &Reference)> {
    let (states, label) = match statement {
        StatementKind::State(state) => (std::slice::from_ref(&state.name), state.label.as_ref()),
        StatementKind::Silent(states) | StatementKind::Visible(states) => (&states[..], None),
        _ => (&[][..], None),
    };
    (states.iter().map(|state| (Kind::State, state))).chain(label.map(|label| (Kind::Label, label)))
}
