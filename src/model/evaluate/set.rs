//! Sets of names: those of a `let`, a `for`, an `except` and an alphabet.

use super::evaluator::Evaluator;
use super::variables::Bound;
use crate::diagnostic::catalogue::limits::cost;
use crate::diagnostic::catalogue::names::{self, Wanted};
use crate::diagnostic::catalogue::rows;
use crate::syntax::tree::{Distribution, Entry, Form, Key, Name, Reference, Set};
use indexmap::IndexMap;
use std::rc::Rc;

impl Evaluator<'_> {
    /// The members of a set that a name stands for. `Some(None)` if its `let` has an error.
    pub(super) fn named_set(&mut self, reference: &Reference) -> Option<Option<Rc<[Reference]>>> {
        if reference.name.quoted || !self.names.variables.contains_key(&*reference.name.text) {
            return None;
        }
        match self.bound_at(reference)? {
            Bound::Set(members) => {
                self.spend(members.len(), cost::ITEM / 4, &reference.span)?;
                Some(Some(members))
            }
            Bound::Failed => Some(None),
            _ => None,
        }
    }

    /// The distribution that a set's braces would be, if a name stands for a set. `Some(None)` if
    /// its `let` has an error.
    pub(super) fn set_as_row(&mut self, reference: &Reference) -> Option<Option<Distribution>> {
        let entry = |member: &Reference| Entry {
            key: Key::Name(member.clone()),
            value: None,
            span: member.span.clone(),
        };
        let row = |members: Rc<[Reference]>| {
            let entries = members.iter().map(entry).collect();
            Distribution::plain(Form::Map(entries), &reference.span)
        };
        Some(self.named_set(reference)?.map(row))
    }

    /// The members as they are written, with each set among them replaced by its own.
    pub(super) fn members(&mut self, set: &Set) -> Option<Vec<Reference>> {
        let listed = match set {
            Set::Listed(listed, _) => listed,
            Set::Named(reference) => {
                return match self.named_set(reference) {
                    Some(members) => Some(members?.to_vec()),
                    None => self.not_a_set(reference),
                };
            }
        };
        let mut members = Vec::with_capacity(listed.len());
        for member in listed {
            match self.named_set(member) {
                Some(inner) => members.extend_from_slice(&inner?),
                None if self.is_unknown_index(member) => return self.not_a_set(member),
                None => members.push(member.clone()),
            }
        }
        Some(members)
    }

    /// Whether this is the name of an indexed `let`, with an index that it lacks.
    fn is_unknown_index(&mut self, member: &Reference) -> bool {
        let is_indexed = !member.name.quoted && self.names.indexed.contains(&*member.name.text);
        is_indexed && !member.indexes.is_empty() && self.bound_at(member).is_none()
    }

    fn not_a_set<T>(&mut self, reference: &Reference) -> Option<T> {
        let (name, span) = (&reference.name, &reference.span);
        let is_number = matches!(self.bound_at(reference), Some(Bound::Number(_)))
            || !name.quoted && name.text.parse::<u64>().is_ok();
        let statement = self.file.statements_at(span.start).pop();
        if is_number && statement.is_some_and(|it| !it.body().is_empty()) {
            return self.fail(rows::loop_over_number(span));
        }
        self.unknown_at(Wanted::Set, reference)
    }

    /// The members of a `let` or a `for`, each once. They keep their meaning wherever they are used.
    pub(super) fn set(&mut self, set: &Set) -> Option<Rc<[Reference]>> {
        let mut members = IndexMap::<String, Reference>::new();
        let is_own = |member: &Reference| set.span().contains(&member.span.start);
        for member in self.members(set)? {
            let text = self.spell(&member)?.into_owned();
            if let Some(first) = members.get(&text) {
                if is_own(&member) && is_own(first) {
                    return self.fail(names::key_twice(&text, &member.span, &first.span));
                }
                continue;
            }
            // Quotes keep a variable of a later loop from taking the member's place.
            let is_word = member.is("end") || self.scope.get(&text).is_some();
            let quoted = member.name.quoted || text != member.name.text || !is_word;
            let span = member.span;
            members.insert(text.clone(), Name { text, quoted, span }.into());
        }
        Some(members.into_values().collect())
    }
}
