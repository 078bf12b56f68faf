//! The alphabet, and the words and contexts that are spelled in it.

use super::Evaluator;
use crate::diagnostic::catalogue::{names, structure};
use crate::diagnostic::{Span, nearest};
use crate::syntax::tree::{self, Name, StatementKind, Symbols, each_statement};
use crate::syntax::{spell_symbol, spell_word};
use crate::tables::{Alphabet, Unknown};
use std::collections::HashMap;

impl<'a> Evaluator<'a> {
    /// `None` if the alphabet is missing or has an error.
    pub(super) fn alphabet_size(&self) -> Option<usize> {
        Some(self.model.alphabet.size()).filter(|&size| size > 0)
    }

    pub(super) fn read_alphabet(&mut self) {
        let mut visible: Vec<&Name> = Vec::new();
        let mut variables: Vec<&str> = Vec::new();
        let mut first_state = None;
        each_statement(
            &self.file.statements,
            &mut |statement| match &statement.kind {
                StatementKind::Alphabet(alphabet) if self.is_first("alphabet", &statement.span) => {
                    if let Some(alphabet) = self.declared_alphabet(alphabet) {
                        self.model.alphabet = alphabet;
                    }
                }
                StatementKind::For { variable, .. } => variables.push(&variable.text),
                StatementKind::Visible(states) => {
                    first_state.get_or_insert(&states[0].span);
                    let plain = states.iter().filter_map(|state| state.plain());
                    visible.extend(
                        plain.filter(|name| !variables.iter().any(|variable| name.is(variable))),
                    );
                }
                StatementKind::State(state) => _ = first_state.get_or_insert(&state.name.span),
                _ => {}
            },
        );
        let is_excused = ["alphabet", "visible"]
            .iter()
            .any(|keyword| self.names.is_broken(keyword));
        if !self.singles.contains_key("alphabet") && !is_excused {
            self.alphabet_of_visible_states(&visible, first_state);
        }
        let symbols = self.model.alphabet.symbols.iter().cloned();
        self.names.symbols = symbols.zip(0..).collect();
        self.names.has_letters = self
            .names
            .symbols
            .keys()
            .all(|symbol| symbol.chars().count() == 1);
        self.doubts.emissions |= self.alphabet_size().is_none();
    }

    fn alphabet_of_visible_states(&mut self, visible: &[&Name], first_state: Option<&Span>) {
        if let ([], Some(span)) = (visible, first_state) {
            return self.report(structure::no_alphabet(span));
        }
        // A repeat is reported when the states are declared.
        let mut seen = std::collections::HashSet::new();
        let distinct = visible.iter().filter(|name| seen.insert(&name.text));
        let symbols = distinct.map(|name| self.symbol_name(name)).collect();
        self.model.alphabet = Alphabet::custom(symbols, Unknown::Nothing);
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
        if let Some(value) = self.bound(name) {
            if let Ok(word) = self.split_word(&self.spelled(value)?) {
                return Some(word);
            }
        }
        let alphabet = &self.model.alphabet;
        let upper = name.text.to_uppercase();
        let meant = [
            upper.clone(),
            name.text.to_lowercase(),
            other_nucleic_acid(alphabet, &upper),
        ];
        let meant = meant.iter().find_map(|text| self.split_word(text).ok());
        let meant = meant.map(|word| spell_word(&alphabet.symbols, &word));
        self.fail(names::bad_word(
            kind,
            &name.text,
            stranger,
            &name.span,
            meant.as_deref(),
        ))
    }

    /// The symbols of a text, or the first part of it that is none.
    fn split_word<'t>(&self, text: &'t str) -> Result<Vec<u32>, &'t str> {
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

/// A text with `U` for `T` or the reverse, whichever a nucleotide alphabet has.
pub fn other_nucleic_acid(alphabet: &Alphabet, text: &str) -> String {
    if alphabet.is_nucleotide() {
        text.replace(['T', 'U'], &alphabet.symbols[3])
    } else {
        text.to_owned()
    }
}
