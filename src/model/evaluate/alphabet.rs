//! The alphabet, and the words and contexts that are spelled in it.

use super::Evaluator;
use super::measure::Sizes;
use super::walk::Descend;
use crate::diagnostic::catalogue::{names, structure};
use crate::diagnostic::{Span, nearest};
use crate::syntax::spell_symbol;
use crate::syntax::tree::{self, Name, Reference, StatementKind, Symbols, Turns, each_statement};
use crate::tables::{Alphabet, Unknown};
use std::collections::HashMap;

impl<'a> Evaluator<'a> {
    /// `None` if the alphabet is missing or has an error.
    pub(super) fn alphabet_size(&self) -> Option<usize> {
        Some(self.model.alphabet.size()).filter(|&size| size > 0)
    }

    pub(super) fn read_alphabet(&mut self) {
        let mut first_need = None;
        each_statement(
            &self.file.statements,
            &mut |statement| match &statement.kind {
                StatementKind::Alphabet(alphabet) if self.is_first("alphabet", &statement.span) => {
                    if let Some(alphabet) = self.declared_alphabet(alphabet) {
                        self.model.alphabet = alphabet;
                    }
                }
                StatementKind::For {
                    over: Turns::Alphabet(span),
                    ..
                } => _ = first_need.get_or_insert(span),
                StatementKind::Visible(states) => _ = first_need.get_or_insert(&states[0].span),
                StatementKind::State(state) => _ = first_need.get_or_insert(&state.name.span),
                _ => {}
            },
        );
        let is_given = self.singles.contains_key("alphabet") || self.names.is_broken("alphabet");
        if let Some(span) = first_need.filter(|_| !is_given && !self.names.is_broken("visible")) {
            self.alphabet_of_visible_states(span);
        }
        let symbols = &self.model.alphabet.symbols;
        self.names.symbols = symbols.iter().cloned().zip(0..).collect();
        self.names.has_letters = symbols.iter().all(|symbol| symbol.chars().count() == 1);
        self.doubts.emissions |= symbols.is_empty();
    }

    /// Loops may name the visible states, so this takes a run of its own, within the limits.
    fn alphabet_of_visible_states(&mut self, first_need: &Span) {
        self.names.awaits_alphabet = true;
        self.measure();
        self.sizes = Sizes::default();
        self.run(|this, statement| {
            if let StatementKind::Visible(states) = &statement.kind {
                states
                    .iter()
                    .for_each(|state| this.add_visible_symbol(state));
            }
            Descend::Yes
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
            self.model.alphabet.symbols.push(symbol);
        }
    }

    fn declared_alphabet(&mut self, alphabet: &tree::Alphabet) -> Option<Alphabet> {
        let listed = match &alphabet.symbols {
            Symbols::Listed(listed) => listed,
            Symbols::BuiltIn(name) => {
                if let Some(unknown) = &alphabet.unknown {
                    self.report(names::unknown_with_built_in(&unknown.span));
                }
                return self.built_in_alphabet(name);
            }
        };
        let mut symbols = Vec::new();
        let mut places: HashMap<&str, &Span> = HashMap::new();
        for name in listed {
            match places.insert(&name.text, &name.span) {
                Some(first) => self.report(names::key_twice(&name.text, &name.span, first)),
                None => symbols.push(self.symbol_name(name)),
            }
        }
        let unknown = match &alphabet.unknown {
            None => Unknown::Nothing,
            Some(token) if token.is("_") => Unknown::EveryUnlisted,
            Some(token) => {
                if let Some(symbol) = places.get(&*token.text) {
                    self.report(names::unknown_is_symbol(&token.text, &token.span, symbol));
                }
                Unknown::Token(self.symbol_name(token))
            }
        };
        // The symbol that a repeat was meant to be is missing, so no use of one can be judged.
        (symbols.len() == listed.len()).then(|| Alphabet::custom(symbols, unknown))
    }

    fn symbol_name(&mut self, name: &Name) -> String {
        self.check_name(name, true);
        if name.text.len() > 1 && name.text.contains(char::is_whitespace) {
            self.report(names::symbol_with_space(&name.span));
        }
        name.text.clone()
    }

    fn built_in_alphabet(&mut self, name: &Name) -> Option<Alphabet> {
        let meant = match &*name.text.to_lowercase() {
            "acgt" | "atgc" | "atcg" | "actg" | "nucleotide" | "nucleotides" => Some("dna"),
            "acgu" => Some("rna"),
            "amino" | "aa" | "amino_acids" => Some("protein"),
            _ => nearest(&name.text, ["dna", "rna", "protein"]),
        };
        if !meant.is_some_and(|meant| name.is(meant)) {
            let is_letters = name.quoted || !name.text.contains(char::is_lowercase);
            let letters: Vec<String> = name
                .text
                .chars()
                .map(|letter| spell_symbol(&letter.to_string()).into_owned())
                .collect();
            let listed =
                (is_letters && !letters.is_empty()).then(|| format!("{{{}}}", letters.join(", ")));
            self.report(names::unknown_alphabet(
                &name.text, &name.span, meant, listed,
            ));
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
        let stranger = match self.split_word(&name.text) {
            Ok(word) => return Some(word),
            Err(stranger) => stranger,
        };
        if let Some(value) = self.bound(name)
            && let Ok(word) = self.split_word(&self.spelled(value)?)
        {
            return Some(word);
        }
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
            letters
                .filter(|&letter| letter != " " || code(letter).is_ok())
                .map(code)
                .collect()
        } else {
            text.split_whitespace().map(code).collect()
        };
        word.and_then(|word| if word.is_empty() { Err(text) } else { Ok(word) })
    }
}
