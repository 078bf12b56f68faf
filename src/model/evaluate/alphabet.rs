//! The alphabet, and the words and contexts that are spelled in it.

use super::declared::Sizes;
use super::evaluator::Evaluator;
use super::variables::Bound;
use crate::diagnostic::catalogue::{brackets, names, structure, tracks};
use crate::diagnostic::{Span, nearest};
use crate::syntax::spell_symbol;
use crate::syntax::tree::{self, Name, Reference, Set, StatementKind, Turns, each_statement};
use crate::tables::{Alphabet, Unknown};
use indexmap::IndexMap;
use itertools::Itertools;

impl<'a> Evaluator<'a> {
    /// `None` if the alphabet is missing or has an error.
    pub(super) fn alphabet_size(&self) -> Option<usize> {
        let alphabet = &self.model.alphabet;
        Some(alphabet.size()).filter(|&size| size > 0 && !alphabet.is_absent())
    }

    pub(super) fn read_alphabet(&mut self) {
        let (mut first_state, mut first_need) = (None, None);
        each_statement(&self.file.statements, &mut |it| match &it.kind {
            StatementKind::Alphabet(alphabet) if self.is_first("alphabet", &it.span) => {
                self.bind_sets_before(it.span.start);
                if let Some(alphabet) = self.declared_alphabet(alphabet, false) {
                    self.model.alphabet = alphabet;
                }
                self.scope.truncate(0);
            }
            StatementKind::For {
                over: Turns::Alphabet(span),
                ..
            } => _ = first_need.get_or_insert(span),
            StatementKind::Visible(states) => _ = first_need.get_or_insert(&states[0].span),
            StatementKind::State(state) => _ = first_state.get_or_insert(&state.name.span),
            _ => {}
        });
        let is_broken = self.names.is_broken("alphabet") || self.names.is_broken("visible");
        let needs = first_state.into_iter().chain(first_need);
        match needs.min_by_key(|it| it.start) {
            _ if is_broken || self.singles.contains_key("alphabet") => {}
            _ if first_need.is_none() && self.means_to_have_tracks() => {
                self.model.alphabet = Alphabet::absent()
            }
            Some(span) => self.alphabet_of_visible_states(span),
            None => {}
        }
        let symbols = &self.model.alphabet.symbols;
        self.names.symbols = symbols.iter().cloned().zip(0..).collect();
        self.names.has_letters = self.model.alphabet.runs_together();
        self.model.spelling.indexes.extend(symbols.iter().cloned());
        self.doubts.emissions |= symbols.is_empty();
    }

    /// The alphabet is read before all else, so this binds the `let`s that it may need.
    fn bind_sets_before(&mut self, offset: usize) {
        for statement in &self.file.statements {
            if let StatementKind::Let { name, value } = &statement.kind
                && statement.span.end <= offset
            {
                self.bind(name, value);
            }
        }
    }

    /// Loops may name the visible states, so this takes a run of its own, within the limits.
    fn alphabet_of_visible_states(&mut self, first_need: &Span) {
        self.names.awaits_alphabet = true;
        self.measure();
        self.sizes = Sizes::default();
        self.run(|this, statement| {
            if let StatementKind::Visible(states) = &statement.kind {
                states.iter().for_each(|it| this.add_visible_symbol(it));
            }
        });
        self.names.awaits_alphabet = false;
        if self.alphabet_size().is_none() && !self.doubts.everything && !self.doubts.states {
            self.report(structure::no_alphabet(first_need));
        }
    }

    /// A repeat is reported later, when the states are declared.
    fn add_visible_symbol(&mut self, state: &Reference) {
        let Some(symbol) = self.spell(state).map(String::from) else {
            self.doubts.states = true;
            return;
        };
        self.symbol_name(&state.name);
        if self.names.symbols.insert(symbol.clone(), 0).is_none() {
            self.model.spelling.indexes.insert(symbol.clone());
            self.model.alphabet.symbols.push(symbol);
        }
    }

    pub(super) fn declared_alphabet(
        &mut self,
        alphabet: &tree::Alphabet,
        is_track: bool,
    ) -> Option<Alphabet> {
        if let Some(name) = self.built_in_name(&alphabet.symbols) {
            if let Some(token) = alphabet.unknown.as_ref().or(alphabet.other.as_ref()) {
                let is_other = alphabet.other.is_some();
                self.report(names::unknown_with_built_in(&token.span, is_other));
            }
            return self.built_in_alphabet(name, is_track);
        }
        let listed = self.members(&alphabet.symbols)?;
        if listed.is_empty() {
            return self.fail(brackets::empty_brackets(alphabet.symbols.span()));
        }
        let mut places = IndexMap::new();
        for member in &listed {
            self.symbol_name(&member.name);
            let symbol = self.with_indexes(&member.name.text, member)?.into_owned();
            if let Some(first) = places.insert(symbol.clone(), &member.span) {
                self.report(names::key_twice(&symbol, &member.span, first));
            }
        }
        // A repeat is probably a mistyped symbol. The alphabet is then dropped, to avoid more errors.
        let is_whole = places.len() == listed.len();
        let unknown = match (&alphabet.unknown, &alphabet.other) {
            (None, None) => Unknown::Nothing,
            (Some(token), _) if token.is("_") => Unknown::EveryUnlisted,
            (Some(token), _) => {
                if let Some(symbol) = places.get(&*token.text) {
                    self.report(names::unknown_is_symbol(&token.text, &token.span, symbol));
                }
                Unknown::Token(self.symbol_name(token))
            }
            (_, Some(other)) => {
                if !places.contains_key(&other.text) {
                    self.symbol_name(other);
                }
                Unknown::Other(places.insert_full(other.text.clone(), &other.span).0 as u32)
            }
        };
        is_whole.then(|| Alphabet::custom(places.into_keys().collect(), unknown))
    }

    /// A lone name that no `let` gives a set.
    pub(super) fn built_in_name<'s>(&mut self, symbols: &'s Set) -> Option<&'s Name> {
        let Set::Named(reference) = symbols else {
            return None;
        };
        let name = reference.plain()?;
        let is_later_set = self.names.variables.contains_key(&*name.text)
            && !["dna", "rna", "protein", "real", "count", "flag"].contains(&&*name.text);
        (self.named_set(reference).is_none() && !is_later_set).then_some(name)
    }

    fn symbol_name(&mut self, name: &Name) -> String {
        self.check_name(name, true);
        if name.text.len() > 1 && name.text.contains(char::is_whitespace) {
            self.report(names::symbol_with_space(&name.span));
        }
        name.text.clone()
    }

    fn built_in_alphabet(&mut self, name: &Name, is_track: bool) -> Option<Alphabet> {
        let meant = match &*name.text.to_lowercase() {
            "acgt" | "atgc" | "atcg" | "actg" | "nucleotide" | "nucleotides" => Some("dna"),
            "acgu" => Some("rna"),
            "amino" | "aa" | "amino_acids" => Some("protein"),
            _ => nearest(&name.text, ["dna", "rna", "protein"]),
        };
        let (text, span) = (&name.text, &name.span);
        if !meant.is_some_and(|meant| name.is(meant)) {
            if is_track {
                return self.fail(tracks::unknown_kind(text, span, meant));
            }
            let is_letters =
                !text.is_empty() && (name.quoted || !text.contains(char::is_lowercase));
            let mut letters = text.split_inclusive(|_| true).map(spell_symbol);
            let listed = is_letters.then(|| format!("{{{}}}", letters.join(", ")));
            self.report(names::unknown_alphabet(text, span, meant, listed));
        }
        match meant.filter(|meant| meant.eq_ignore_ascii_case(&name.text))? {
            "dna" => Some(Alphabet::dna()),
            "rna" => Some(Alphabet::rna()),
            _ => Some(Alphabet::protein()),
        }
    }

    /// The symbols of a context or a word. `kind` says which it is.
    pub(super) fn word(&mut self, name: &Name, kind: &str) -> Option<Vec<u32>> {
        self.alphabet_size()?;
        let written = self.split_word(&name.text);
        let held = match self.bound(name) {
            Some(Bound::Failed) if written.is_err() => return None,
            value => value.and_then(|value| {
                let word = self.split_word(&value.spelled()?).ok()?;
                Some((word, matches!(value, Bound::Name(_))))
            }),
        };
        let stranger = match (written, held) {
            // A variable that holds a name hides a symbol, and one that holds a word hides a word.
            (Ok(word), Some((held, true))) if word.len() == 1 || held.len() > 1 => {
                return Some(held);
            }
            (Ok(word), _) | (_, Some((word, _))) => return Some(word),
            (Err(stranger), None) => stranger,
        };
        if self.respell(name, None) {
            return None;
        }
        self.fail(names::bad_word(kind, &name.text, stranger, &name.span))
    }

    /// The symbols of a text, or the first part of it that is none.
    pub(super) fn split_word<'t>(&self, text: &'t str) -> Result<Vec<u32>, &'t str> {
        let code = |part: &'t str| self.names.symbols.get(part).copied().ok_or(part);
        let word: Result<Vec<u32>, _> = if self.names.has_letters {
            let letters = text.split_inclusive(|_| true);
            let letters = letters.filter(|&letter| letter != " " || code(letter).is_ok());
            letters.map(code).collect()
        } else {
            text.split_whitespace().map(code).collect()
        };
        word.and_then(|word| if word.is_empty() { Err(text) } else { Ok(word) })
    }
}
