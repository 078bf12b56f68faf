//! The keys of a distribution: symbols, states, words, lengths or families.

use super::evaluator::Evaluator;
use super::family::Mixture;
use super::variables::finite;
use crate::diagnostic::catalogue::names::{self, Wanted};
use crate::diagnostic::catalogue::{limits, rows, structure, syntax, tracks};
use crate::diagnostic::{Diagnostic, Span};
use crate::model::source::SourceModel;
use crate::syntax::tree::Reference;
use crate::syntax::{RESERVED, quote, spell_word};
use indexmap::IndexSet;

/// What the keys of a distribution are, and how they are numbered.
pub enum Keys<'k, 't> {
    /// By their place in the alphabet.
    Symbols,
    /// States by their index, and `end` after the last.
    Targets,
    /// In the order that they are met in.
    Words(&'k mut Words),
    /// By themselves.
    Lengths,
    /// The families and point masses of a mixture, in the order that they are met in.
    Components(&'k mut Mixture<'t>),
}

impl Keys<'_, '_> {
    /// One key, with its article.
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Symbols => "a symbol",
            Self::Targets => "a state",
            Self::Words(_) => "a word",
            Self::Lengths => "a length",
            Self::Components(_) => "a family",
        }
    }

    /// A key as a message or an editor shows it.
    pub fn name(&self, key: u32, model: &SourceModel, source: &str) -> String {
        let (index, symbols) = (key as usize, &model.alphabet.symbols);
        match self {
            Self::Symbols => symbols[index].clone(),
            Self::Targets => model.states.get(index).map_or("end", |it| &it.name).into(),
            Self::Words(words) => spell_word(symbols, &words.list[index]),
            Self::Lengths => key.to_string(),
            Self::Components(mixture) => source[mixture.components[index].span.clone()].into(),
        }
    }
}

#[derive(Default)]
pub struct Words {
    pub list: IndexSet<Vec<u32>>,
    /// Where the first is written.
    first: Option<Span>,
}

impl Evaluator<'_> {
    /// What `uniform`, `_` and a list run over.
    pub(super) fn every_key(&mut self, keys: &Keys, span: &Span) -> Option<Vec<u32>> {
        match keys {
            Keys::Symbols => Some((0..self.alphabet_size()? as u32).collect()),
            Keys::Targets => Some(self.names.emitting.clone()).filter(|all| !all.is_empty()),
            Keys::Words(_) => self.fail(rows::needs_keys(span, "words", "words {TAA, TAG, TGA}")),
            Keys::Lengths => self.fail(rows::needs_keys(span, "lengths", "lasts {3: 0.4, 4: 0.6}")),
            Keys::Components(mixture) => {
                let track = &self.model.tracks[mixture.tracks[0] as usize];
                self.fail(tracks::needs_family(track, span))
            }
        }
    }

    /// Whether an error may hide some of the keys that [`every_key`](Self::every_key) would give.
    pub(super) fn may_lack_keys(&self, keys: &Keys) -> bool {
        self.doubts.states && matches!(keys, Keys::Targets)
    }

    /// `wanted` is what an unknown symbol is reported as.
    pub(super) fn key(
        &mut self,
        reference: &Reference,
        keys: &mut Keys,
        wanted: Wanted,
    ) -> Option<u32> {
        let (name, span) = (&reference.name, &reference.span);
        if RESERVED.contains(&&*name.text) && reference.is(&name.text) {
            return self.reserved_key(&name.text, span, keys);
        }
        match keys {
            Keys::Symbols => self.symbol(reference, wanted),
            Keys::Targets => self.state(reference).map(|state| state as u32),
            Keys::Words(words) => self.word_key(reference, words),
            Keys::Components(mixture) => self.add_named_component(reference, mixture),
            Keys::Lengths => {
                let spelled = match self.bound_at(reference).and_then(|value| value.spelled()) {
                    Some(value) => value,
                    None => self.spell(reference)?.into_owned(),
                };
                let Some(length) = finite(&spelled) else {
                    return self.unknown(Wanted::Number, &spelled, name, span);
                };
                let range = 1..=limits::STATES.most as i64;
                Some(self.as_whole(length, span, "a length", range)? as u32)
            }
        }
    }

    fn reserved_key(&mut self, word: &str, span: &Span, keys: &Keys) -> Option<u32> {
        let is_declared = self.names.is_key(word);
        let is_at_word = |earlier: &Diagnostic| self.text(&earlier.span) == word;
        match (word, keys) {
            ("end", Keys::Targets) => Some(self.model.states.len() as u32),
            // A declaration without quotes has its own message.
            _ if is_declared && self.diagnostics.iter().any(is_at_word) => None,
            _ if is_declared => self.fail(syntax::needs_quotes(span, word, &quote(word))),
            ("begin", Keys::Targets) => self.fail(structure::into_begin(span)),
            ("stationary", _) => self.fail(structure::misplaced_stationary(span)),
            ("rest", _) => self.fail(rows::rest_as_key(span)),
            _ => {
                let wanted = "a distribution or one of its keys";
                self.fail(names::wrong_kind(word, span, "a reserved word", wanted))
            }
        }
    }

    fn word_key(&mut self, reference: &Reference, words: &mut Words) -> Option<u32> {
        let span = &reference.span;
        let (name, word) = (&reference.name, self.whole_word(reference)?);
        let first = words.first.get_or_insert(span.clone());
        let length = words.list.first().unwrap_or(&word).len();
        if word.len() != length {
            let error = names::word_length(&name.text, span, word.len(), first, length);
            return self.fail(error);
        }
        Some(words.list.insert_full(word).0 as u32)
    }
}
