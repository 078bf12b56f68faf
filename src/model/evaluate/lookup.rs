//! Finds what a name stands for.

use super::Evaluator;
use super::scope::Bound;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::names::Wanted;
use crate::syntax::tree::{Block, Expr, ExprKind, Name, Reference, StatementKind, each_statement};

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// Everything that is declared, and everything that a broken statement may have declared.
#[derive(Default)]
pub struct Names<'a> {
    pub symbols: HashMap<String, u32>,
    /// Whether every symbol is one character.
    pub has_letters: bool,
    /// The visible states are being gathered into the alphabet, so no loop runs over it yet.
    pub awaits_alphabet: bool,
    pub states: HashMap<String, usize>,
    /// The indexes of the states that emit, rising.
    pub emitting: Vec<u32>,
    pub labels: HashMap<String, Vec<usize>>,
    /// Each `emission`: its index among the drafts, and its name's place.
    pub emissions: HashMap<String, (usize, Span)>,
    /// The first place where each `let` and loop variable is made, and whether it is a `let`.
    pub variables: HashMap<&'a str, (&'a Span, bool)>,
    /// The `let`s that are known not to be whole numbers where one is needed.
    pub blamed: HashSet<&'a str>,
    /// Names, without indexes, that may have been declared. `None` stands for every name.
    excused: HashSet<Option<&'a str>>,
    /// Names, without indexes, whose transitions may have been given.
    excused_sources: HashSet<Option<Cow<'a, str>>>,
    /// The keywords of the broken statements, with `None` for one that cannot be told.
    broken: HashSet<Option<&'static str>>,
    /// The index of the diagnostic for each unknown name.
    pub unknown: HashMap<(Wanted, String), usize>,
}

impl<'a> Names<'a> {
    /// Whether a statement with a syntax error may be of this kind.
    pub fn is_broken(&self, keyword: &'static str) -> bool {
        self.broken.contains(&Some(keyword))
    }

    pub fn is_excused(&self, name: &str) -> bool {
        self.excused.contains(&None) || self.excused.contains(&Some(name))
    }

    pub fn excuse(&mut self, name: &'a Name) {
        self.excused.insert(Some(&name.text));
    }

    pub fn excuse_source(&mut self, name: impl Into<Cow<'a, str>>) {
        self.excused_sources.insert(Some(name.into()));
    }

    pub fn is_excused_source(&self, name: &str) -> bool {
        let is_excused = |name: Option<&str>| {
            self.excused_sources
                .contains(&name.map(|name| name.to_owned().into()))
        };
        [None, Some(name), Some(base(name))]
            .into_iter()
            .any(is_excused)
    }
}

/// A state's name without its indexes.
pub fn base(name: &str) -> &str {
    name.split_once('[').map_or(name, |(base, _)| base)
}

impl<'a> Evaluator<'a> {
    pub(super) fn excuse_broken_statements(&mut self) {
        each_statement(&self.file.statements, &mut |statement| {
            let broken = match &statement.kind {
                StatementKind::Let { name, .. } | StatementKind::For { variable: name, .. } => {
                    let is_let = matches!(statement.kind, StatementKind::Let { .. });
                    self.names
                        .variables
                        .entry(&name.text)
                        .or_insert((&name.span, is_let));
                    return;
                }
                StatementKind::Broken(broken) => broken,
                _ => return,
            };
            self.names.broken.insert(broken.keyword);
            let may_be = |keywords: &[&str]| {
                broken
                    .keyword
                    .is_none_or(|keyword| keywords.contains(&keyword))
            };
            self.doubts.states |= may_be(&["state", "silent", "visible"]);
            self.doubts.emissions |= may_be(&["state", "visible", "emission"]);
            for name in &broken.subjects {
                if may_be(&["->"]) {
                    self.names.excuse_source(&name.text);
                }
                if may_be(&["state", "silent", "visible", "let", "for", "emission"]) {
                    self.names.excuse(name);
                }
            }
            if let Some(body) = &broken.body {
                self.excuse_block(body);
            }
        });
        // A source that is a variable could be any state.
        let variables = &self.names.variables;
        if (self.names.excused_sources.iter().flatten()).any(|name| variables.contains_key(&**name))
            && self.names.is_broken("->")
        {
            self.names.excused_sources.insert(None);
        }
    }

    /// Takes on trust what a block that cannot be run would have declared.
    pub(super) fn excuse_block(&mut self, block: &'a Block) {
        // A name without indexes may be the loop's variable, and so stand for any.
        let name = |reference: &'a Reference| {
            (!reference.indexes.is_empty()).then_some(&*reference.name.text)
        };
        each_statement(&block.statements, &mut |statement| {
            let declared = match &statement.kind {
                StatementKind::State(state) => std::slice::from_ref(&state.name),
                StatementKind::Emission { name, .. } => std::slice::from_ref(name),
                StatementKind::Silent(states) | StatementKind::Visible(states) => states,
                StatementKind::Transitions { source, .. } => {
                    self.names
                        .excused_sources
                        .insert(name(source).map(Cow::from));
                    return;
                }
                _ => return,
            };
            self.names.excused.extend(declared.iter().map(name));
            self.doubts.states = true;
            self.doubts.emissions = true;
        });
    }

    /// A name as output spells it: `M[3]`. A loop variable stands for its value.
    pub(super) fn spell<'r>(&mut self, reference: &'r Reference) -> Option<Cow<'r, str>> {
        let name = &reference.name;
        let is_local = !name.quoted
            && self
                .scope
                .locals()
                .any(|variable| variable.name == name.text);
        let is_declared = || {
            self.names.states.contains_key(&name.text)
                || self.names.symbols.contains_key(&name.text)
        };
        let base: Cow<str> = if is_local && !is_declared() {
            self.spelled(self.bound(name)?)?.into()
        } else {
            (&name.text).into()
        };
        if reference.indexes.is_empty() {
            return Some(base);
        }
        let indexes: Vec<Option<String>> = reference
            .indexes
            .iter()
            .map(|index| self.index(index))
            .collect();
        let indexes: Vec<String> = indexes.into_iter().collect::<Option<_>>()?;
        Some(format!("{base}[{}]", indexes.join(",")).into())
    }

    fn index(&mut self, index: &Expr) -> Option<String> {
        let written = match &index.kind {
            ExprKind::Name(name) => &name.text,
            _ => self.text(&index.span),
        };
        match &index.kind {
            ExprKind::Name(name) => match self.bound(name) {
                Some(value @ Bound::Symbol(_)) => return self.spelled(value),
                Some(_) => {}
                None if self.names.symbols.contains_key(written) => {
                    return Some(written.to_owned());
                }
                None if self.alphabet_size().is_none() && !self.names.awaits_alphabet => {
                    return None;
                }
                None => return self.unknown(Wanted::Index, written, name, &name.span),
            },
            ExprKind::Number(_) if self.names.symbols.contains_key(written) => {
                return Some(written.to_owned());
            }
            _ => {}
        }
        let range = i32::MIN.into()..=i32::MAX.into();
        Some(self.whole(index, "an index", range)?.to_string())
    }

    /// What `table` holds for a reference. A `let` may stand for a name made of digits.
    fn find<T>(
        &mut self,
        reference: &Reference,
        wanted: Wanted,
        table: impl Fn(&Names, &str) -> Option<T>,
    ) -> Option<T> {
        let name = self.spell(reference)?;
        let by_value =
            |this: &Self| table(&this.names, &this.spelled(this.bound(reference.plain()?)?)?);
        (table(&self.names, &name).or_else(|| by_value(self)))
            .or_else(|| self.unknown(wanted, &name, &reference.name, &reference.span))
    }

    pub(super) fn state(&mut self, reference: &Reference) -> Option<usize> {
        self.find(reference, Wanted::State, |names, name| {
            names.states.get(name).copied()
        })
    }

    /// The states that have a label, with the one that has it as its name.
    pub(super) fn states_of_label(&mut self, reference: &Reference) -> Option<Vec<usize>> {
        self.find(reference, Wanted::StateOrLabel, |names, name| {
            let mut states = names.labels.get(name).cloned().unwrap_or_default();
            states.extend(names.states.get(name));
            (!states.is_empty()).then_some(states)
        })
    }

    pub(super) fn symbol(&mut self, reference: &Reference, wanted: Wanted) -> Option<u32> {
        self.alphabet_size()?;
        self.find(reference, wanted, |names, name| {
            names.symbols.get(name).copied()
        })
    }
}
