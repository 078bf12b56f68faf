//! A model's names as source text that means the same anywhere in that model.

use crate::syntax::{
    is_bare_name, is_whole_number, quote, spell_name, spell_symbol, spell_word, split_indexes,
};
use foldhash::HashSet;
use itertools::Itertools;
use std::collections::BTreeSet;

/// Knows which bare names a variable would take the place of.
#[derive(Clone, Debug, Default)]
pub struct Spelling {
    /// The name of every `let`, `tied` and loop variable.
    pub(super) variables: HashSet<String>,
    /// The variables that hold a set.
    pub(super) sets: HashSet<String>,
    /// The names that can stand bare as an index, unless a variable has them too.
    pub(super) indexes: BTreeSet<String>,
}

impl Spelling {
    /// A state, a label, a track or an emission: `M[3]`, `helix[inside]`, `"A+"`.
    pub fn name(&self, name: &str) -> String {
        let Some((base, indexes)) = split_indexes(name) else {
            return spell_name(name).into_owned();
        };
        let mut indexes = indexes.split(',').map(|it| self.index(it));
        format!("{base}[{}]", indexes.join(", "))
    }

    pub(super) fn index(&self, index: &str) -> String {
        let is_known = self.indexes.contains(index) && !self.variables.contains(index);
        if is_whole_number(index) || is_known && is_bare_name(index) {
            index.to_owned()
        } else {
            quote(index)
        }
    }

    /// A member of a set, or a key that may be digits.
    pub(super) fn key(&self, name: &str) -> String {
        match name.contains('[') {
            true => self.name(name),
            false if self.variables.contains(name) => quote(name),
            false => spell_symbol(name).into_owned(),
        }
    }

    /// Several symbols of an alphabet as one word: `ATG`, or `"walk shop"`.
    pub fn word(&self, alphabet: &[String], codes: &[u32]) -> String {
        let word = spell_word(alphabet, codes);
        if self.sets.contains(&word) {
            quote(&word)
        } else {
            word
        }
    }
}
