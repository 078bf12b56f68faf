//! What states, shared emissions and the null model emit.

use super::declared::base;
use super::drafts::{Draft, Origin, Owner};
use super::evaluator::Evaluator;
use super::keys::{Keys, Words};
use super::sum::Subject;
use super::track::has_family;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::limits::cost;
use crate::diagnostic::catalogue::names::{self, Wanted};
use crate::diagnostic::catalogue::tied::Untrained;
use crate::diagnostic::catalogue::{rows, tracks};
use crate::model::source::{Emission, Table};
use crate::syntax::tree::{self, Distribution, EmissionKind, Emits, Form, Reference, Set};
use std::borrow::Cow;
use std::sync::Arc;

impl<'a> Evaluator<'a> {
    pub(super) fn define_state(&mut self, state: &'a tree::State) {
        let name = self.spell_or_text(&state.name);
        let parts = self.parts(&state.emits, &name, None);
        let duration = state.lasts.as_ref().and_then(|lasts| self.duration(lasts));
        if let Some(&index) = self.names.states.get(&*name) {
            (self.drafts.states).push((index, parts, duration, Some(&state.emits)));
        }
    }

    /// A name for messages, even if its indexes have an error.
    fn spell_or_text(&mut self, reference: &'a Reference) -> Cow<'a, str> {
        let spelled = self.spell(reference);
        spelled.unwrap_or(self.text(&reference.span).into())
    }

    pub(super) fn define_visible(&mut self, reference: &Reference) {
        let name = self.spell(reference);
        let state = name.and_then(|name| self.names.states.get(&*name).copied());
        let Some((state, symbol)) = state.zip(self.symbol(reference, Wanted::Symbol)) else {
            self.doubts.emissions = true;
            return;
        };
        let origin = Origin::Own(self.add_certain_emission(symbol, &reference.span));
        let part = Draft::new(origin, &reference.span);
        self.drafts.states.push((state, vec![part], None, None));
    }

    /// Adds a fixed emission of one symbol, and returns its index.
    pub(super) fn add_certain_emission(&mut self, symbol: u32, span: &Span) -> usize {
        let mut probabilities = vec![0.0; self.model.alphabet.size()];
        probabilities[symbol as usize] = 1.0;
        let table = Table::Symbols {
            order: 0,
            probabilities,
        };
        let emission = Emission::new(table, vec![true], span);
        self.model.emissions.push(emission);
        self.model.emissions.len() - 1
    }

    pub(super) fn define_shared(&mut self, reference: &'a Reference, emits: &Emits) {
        let name = self.spell_or_text(reference);
        let index = self.names.emissions.get_index_of(&*name);
        let parts = self.parts(emits, &name, index);
        if let Some(index) = index {
            self.names.emissions[index].parts.get_or_insert(parts);
        }
    }

    pub(super) fn define_null(&mut self, emits: &'a Emits) {
        let parts = self.untrained(Some(Untrained::Null), |this| {
            this.parts(emits, "null", None)
        });
        self.drafts.null = Some((parts, emits));
    }

    /// How many parts one stands for.
    pub(super) fn copies(&mut self, part: &tree::Part) -> Option<usize> {
        let Some(times) = &part.times else {
            return Some(1);
        };
        let count = self.whole(&times.count, "the number after `times`", 0..=i64::MAX)?;
        Some(usize::try_from(count).unwrap_or(usize::MAX))
    }

    fn parts(&mut self, emits: &Emits, name: &str, shared: Option<usize>) -> Vec<Draft> {
        let owner = Owner { name, shared };
        let mut drafts = Vec::new();
        for part in &emits.parts {
            let except = self.forbidden_words(part.except.as_ref());
            let last = self.forbidden_words(part.times.as_ref().and_then(|it| it.except.as_ref()));
            let copies = self.copies(part).unwrap_or(1);
            for copy in 1..=copies {
                if self.count_words(&except, &part.span).is_none() {
                    return drafts;
                }
                let origin = self.origin(&part.emission, owner);
                self.doubts.emissions |= origin.is_none();
                let mut draft = Draft::new(origin.unwrap_or(Origin::Failed), &part.span);
                draft.except.clone_from(&except);
                if copy == copies {
                    draft.except.extend_from_slice(&last);
                }
                drafts.push(draft);
            }
            if let Some(with) = &part.with {
                let unnamed = Owner { name, shared: None };
                let origin = (self.shared_origin(with, &with.span))
                    .or_else(|| self.track_origin(with, unnamed));
                let with = Draft::new(origin.unwrap_or(Origin::Failed), &with.span);
                if let Some(last) = drafts.last_mut() {
                    last.with = Some(Box::new(with));
                }
            }
        }
        if drafts.is_empty() {
            self.doubts.emissions = true;
            self.report(rows::no_parts(name, &emits.span));
        }
        drafts
    }

    /// Counts a copy of some words, and returns nothing if the model is then too large.
    pub(super) fn count_words(&mut self, words: &[Vec<u32>], span: &Span) -> Option<()> {
        let symbols = words.iter().map(Vec::len).sum::<usize>();
        self.spend(words.len() + symbols / 16, cost::ITEM, span)
    }

    fn forbidden_words(&mut self, except: Option<&Set>) -> Vec<Vec<u32>> {
        if let Some(set) = except.filter(|_| self.model.alphabet.is_absent()) {
            self.report(tracks::memory_on_track(set.span()));
        }
        let members = except.and_then(|set| self.members(set)).unwrap_or_default();
        let words = members.iter().filter_map(|member| self.whole_word(member));
        words.collect()
    }

    /// The symbols of a word of `words` or `except`.
    pub(super) fn whole_word(&mut self, reference: &Reference) -> Option<Vec<u32>> {
        let (name, span) = (&reference.name, &reference.span);
        if reference.plain().is_some() {
            return self.word(name, "word");
        }
        if self.names.indexed.contains(&*name.text) {
            return self.unknown_at(Wanted::Set, reference);
        }
        let kind = "a name with an index";
        self.fail(names::wrong_kind(self.text(span), span, kind, "a word"))
    }

    /// The index of the shared emission that a distribution is the name of.
    pub(super) fn shared_index(&mut self, distribution: &Distribution) -> Option<usize> {
        let Form::One(reference) = &distribution.form else {
            return None;
        };
        // The brackets of `normal[0.5, 1]` hold no indexes, and get a message of their own.
        let may_be_one = (self.names.emission_bases).contains(base(&reference.name.text));
        if !may_be_one && self.bound(&reference.name).is_none() {
            return None;
        }
        let name = self.spell(reference)?;
        self.names.emissions.get_index_of(&*name)
    }

    /// The use of a shared emission, at `span` with its `fixed`.
    pub(super) fn shared_origin(&mut self, name: &Distribution, span: &Span) -> Option<Origin> {
        let shared = self.shared_index(name)?;
        if name.fixed || self.untrained == Some(Untrained::Fixed) {
            self.report(rows::fixed_use(self.text(&name.form_span), span));
        }
        Some(Origin::Shared(shared))
    }

    fn origin(&mut self, emission: &tree::Emission, owner: Owner) -> Option<Origin> {
        let (distribution, subject) = (&emission.distribution, Subject::Emissions(owner.name));
        let is_for_tracks = self.model.alphabet.is_absent()
            || has_family(distribution)
            || self.is_bare_family(distribution)
            || self.shared_tracks(owner).is_some();
        let evaluated = match &emission.kind {
            EmissionKind::Symbol
                if let Some(origin) = self.shared_origin(distribution, &emission.span) =>
            {
                return Some(origin);
            }
            EmissionKind::Symbol if is_for_tracks => return self.track_origin(distribution, owner),
            _ if is_for_tracks => {
                let keyword = emission.span.start..distribution.span.start;
                let end = keyword.start + self.text(&keyword).trim_end().len();
                return self.fail(tracks::memory_on_track(&(keyword.start..end)));
            }
            EmissionKind::Symbol => self.symbol_table(0, distribution, subject)?,
            EmissionKind::Order(order) => {
                let order = self.order(order)?;
                self.symbol_table(order, distribution, subject)?
            }
            EmissionKind::Words => self.word_table(distribution, subject)?,
        };
        self.model.emissions.push(Emission {
            name: owner.shared_name(),
            span: emission.span.clone(),
            ..evaluated
        });
        Some(Origin::Own(self.model.emissions.len() - 1))
    }

    fn word_table(&mut self, distribution: &Distribution, subject: Subject) -> Option<Emission> {
        let (mut listed, span) = (Words::default(), &distribution.span);
        let mut row = self.row(distribution, &mut Keys::Words(&mut listed), subject);
        let all = Vec::from_iter(listed.list);
        self.count_words(&all, span)?;
        // Each symbol of a word may become a node.
        self.spend(all.iter().map(Vec::len).sum(), cost::ITEM / 2, span)?;
        let entries = row.entries.iter();
        let (words, probabilities) = entries
            .map(|&(key, p)| (all[key as usize].clone(), p))
            .unzip();
        let table = Table::Words {
            words,
            probabilities,
        };
        let mut emission = Emission::new(table, vec![distribution.fixed], span);
        (emission.tied).extend(row.tied_by_entry().map(|tied| (0, Arc::new(tied))));
        row.is_usable().then_some(emission)
    }
}
