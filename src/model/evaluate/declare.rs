//! Gives every state, label and shared emission its name.

use super::declared::base;
use super::evaluator::Evaluator;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::{names, structure, syntax};
use crate::model::source::State;
use crate::syntax::tree::{Name, Reference, Statement, StatementKind};
use crate::syntax::{RESERVED, is_bare_name, quote};
use foldhash::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Hidden,
    Silent,
    Visible,
}

impl<'a> Evaluator<'a> {
    pub(super) fn declare(&mut self) {
        self.run(Self::declare_statement);
        let mut taken = HashMap::default();
        self.check_variables(&self.file.statements, &mut taken);
        self.measure_tables();
    }

    fn declare_statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::Model(name) if self.is_first("model", &statement.span) => {
                self.check_name(name, true);
                self.model.name.clone_from(&name.text);
            }
            StatementKind::State(state) => {
                self.declare_state(&state.name, state.label.as_ref(), Kind::Hidden)
            }
            StatementKind::Silent(states) => {
                (states.iter()).for_each(|state| self.declare_state(state, None, Kind::Silent))
            }
            StatementKind::Visible(states) => {
                (states.iter()).for_each(|state| self.declare_state(state, None, Kind::Visible))
            }
            StatementKind::Track { names, kind } => self.declare_tracks(names, kind),
            StatementKind::Emission { name, .. } => self.declare_emission(name),
            StatementKind::Mirror(body) => self.declare_mirror(&statement.span, body.span.start),
            _ => {}
        }
    }

    /// Reports a name that cannot be declared as it is written.
    pub(super) fn check_name(&mut self, name: &Name, may_be_digits: bool) {
        let (text, span) = (&*name.text, &name.span);
        if text.is_empty() || text.contains(char::is_control) {
            self.report(names::blank_name(span));
        } else if !name.quoted && RESERVED.contains(&text) {
            self.report(names::reserved(text, span, Some(&quote(text))));
        } else if !name.quoted && !may_be_digits && !is_bare_name(text) {
            self.report(syntax::needs_quotes(span, text, &quote(text)));
        }
    }

    pub(super) fn declared_name(
        &mut self,
        reference: &'a Reference,
        may_be_digits: bool,
    ) -> Option<String> {
        self.check_name(&reference.name, may_be_digits);
        let name = self.spell(reference);
        if name.is_none() {
            self.names.excuse(&reference.name);
        }
        // Each name is held several times.
        self.spend(name.as_ref()?.len(), 8, &reference.span)?;
        name.map(Into::into)
    }

    fn declare_state(
        &mut self,
        reference: &'a Reference,
        label: Option<&'a Reference>,
        kind: Kind,
    ) {
        let name = self.declared_name(reference, kind == Kind::Visible);
        let label = label.and_then(|label| self.declared_name(label, false));
        let is_built_in = reference.is("begin") || reference.is("end");
        let Some(name) = name.filter(|_| !is_built_in) else {
            self.doubts.states = true;
            return;
        };
        if let Some(&first) = self.names.states.get(&name) {
            let (span, first) = (&reference.span, &self.model.states[first].span);
            self.report(names::declared_twice("state", &name, span, first));
            if self.scope.is_in_loop() {
                self.names.excuse(&reference.name);
                self.names.excuse_source(&reference.name.text);
            }
            self.doubts.states = true;
            return;
        }
        let index = self.model.states.len();
        self.names.states.insert(name.clone(), index);
        if kind != Kind::Silent {
            self.names.emitting.push(index as u32);
        }
        if let Some(label) = &label {
            let states = self.names.labels.entry(label.clone()).or_default();
            states.push(index);
        }
        self.model.states.push(State {
            label: label.unwrap_or_else(|| name.clone()),
            name,
            span: reference.span.clone(),
            mirror: self.mirror,
            ..State::default()
        });
    }

    fn declare_emission(&mut self, reference: &'a Reference) {
        let Some(name) = self.declared_name(reference, false) else {
            return;
        };
        let span = &reference.span;
        if let Some(first) = self.names.emissions.get(&name) {
            return self.report(names::declared_twice("emission", &name, span, &first.span));
        }
        self.names.emission_bases.insert(base(&name).to_owned());
        self.names.emissions.entry(name).or_default().span = span.clone();
    }

    fn declare_mirror(&mut self, span: &Span, brace: usize) {
        let head = span.start..brace + 1;
        if let Some(outer) = self.mirror {
            let outer = self.model.mirrors[outer].start;
            let keyword = outer..outer + "mirror".len();
            self.report(structure::nested_mirror(&head, &keyword));
        } else if self.model.alphabet.size() > 0 && !self.model.alphabet.is_nucleotide() {
            self.report(structure::mirror_without_strands(&head));
        }
        self.model.mirrors.push(span.clone());
    }

    /// Reports each `let`, loop variable and `emission` whose name is taken. `taken` holds the
    /// variables of the blocks around these statements.
    fn check_variables(
        &mut self,
        statements: &'a [Statement],
        taken: &mut HashMap<&'a str, &'a Span>,
    ) {
        let mut own = Vec::new();
        for statement in statements {
            match &statement.kind {
                StatementKind::Let { name, .. } if name.plain().is_none() => {
                    self.check_variable_name(&name.name)
                }
                StatementKind::Let { name, .. } if self.claim(&name.name, taken) => {
                    own.push(&name.name)
                }
                StatementKind::Emission { name, .. } if name.indexes.is_empty() => {
                    self.check_clash(&name.name.text, &name.span)
                }
                _ => {}
            }
        }
        for statement in statements {
            let variable = match &statement.kind {
                StatementKind::For { variable, .. } => {
                    self.claim(variable, taken).then_some(variable)
                }
                _ => None,
            };
            self.check_variables(statement.body(), taken);
            variable.map(|variable| taken.remove(&*variable.text));
        }
        for name in own {
            taken.remove(&*name.text);
        }
    }

    /// Takes a variable's name, and returns whether no other variable had it.
    fn claim(&mut self, name: &'a Name, taken: &mut HashMap<&'a str, &'a Span>) -> bool {
        let (text, span) = (&*name.text, &name.span);
        self.check_variable_name(name);
        if let Some(shared) = self.names.emissions.get(text) {
            self.report(names::clash(text, span, "an emission", Some(&shared.span)));
        }
        // A variable of a loop can name a state, so it must not be taken for one.
        let is_loop = |it: &&Statement| matches!(it.kind, StatementKind::For { .. });
        if self.names.states.contains_key(text)
            && !self.names.symbols.contains_key(text)
            && self.file.statements_at(span.start).iter().any(is_loop)
        {
            self.check_clash(text, span);
        }
        if let Some(first) = taken.get(text) {
            self.report(names::declared_twice("variable", text, span, first));
            return false;
        }
        taken.insert(text, span);
        true
    }

    fn check_variable_name(&mut self, name: &Name) {
        if RESERVED.contains(&&*name.text) && !name.quoted {
            self.report(names::reserved(&name.text, &name.span, None));
        } else if name.quoted || !is_bare_name(&name.text) {
            self.report(names::bad_variable_name(self.text(&name.span), &name.span));
        }
    }

    /// An emission or a set can stand where a key can, so it needs a name that no key has.
    pub(super) fn check_clash(&mut self, name: &str, span: &Span) {
        let (other, place) = if let Some(&state) = self.names.states.get(name) {
            ("a state", Some(&self.model.states[state].span))
        } else if self.names.symbols.contains_key(name) {
            ("a symbol", self.singles.get("alphabet"))
        } else if let Some(track) = self.tracks.with_symbol(name) {
            ("a symbol", Some(&self.tracks.spans[track as usize]))
        } else {
            return;
        };
        self.report(names::clash(name, span, other, place));
    }
}
