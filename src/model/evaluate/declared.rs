//! What the model has declared so far: its names, its tracks and its sizes.

use super::drafts::Shared;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::names::Wanted;
use crate::syntax::tree::Name;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use std::borrow::Cow;

/// Everything that is declared, and everything that a broken statement may have declared.
#[derive(Default)]
pub struct Names<'a> {
    pub symbols: HashMap<String, u32>,
    /// The track whose symbols are standing in for the alphabet's.
    pub track: Option<u32>,
    /// Whether every symbol is one character.
    pub has_letters: bool,
    /// The visible states are being gathered into the alphabet, so no loop runs over it yet.
    pub awaits_alphabet: bool,
    pub states: HashMap<String, usize>,
    /// The indexes of the states that emit, rising.
    pub emitting: Vec<u32>,
    pub tracks: HashMap<String, u32>,
    pub labels: HashMap<String, Vec<usize>>,
    pub emissions: IndexMap<String, Shared>,
    /// The first place where each `let` and loop variable is made, and the keyword that makes it.
    pub variables: HashMap<&'a str, (&'a Span, &'static str)>,
    /// The names of the emissions, without their indexes.
    pub emission_bases: HashSet<String>,
    /// The variables that are made with indexes, by their name without them.
    pub indexed: HashSet<&'a str>,
    /// An error may hide some members of sets, which could be indexes.
    pub may_lack_members: bool,
    /// The `let`s that are known not to be whole numbers where one is needed.
    pub blamed: HashSet<&'a str>,
    /// Names, without indexes, that may have been declared. `None` stands for every name.
    pub(super) excused: HashSet<Option<&'a str>>,
    /// Names, without indexes, whose transitions may have been given.
    pub(super) excused_sources: HashSet<Option<Cow<'a, str>>>,
    /// The keywords of the broken statements, with `None` for one that cannot be told.
    pub(super) broken: HashSet<Option<&'static str>>,
    /// The index of the diagnostic for each unknown name.
    pub unknown: HashMap<(Wanted, String), usize>,
}

impl<'a> Names<'a> {
    /// Whether a statement with a syntax error may be of this kind.
    pub fn is_broken(&self, keyword: &'static str) -> bool {
        self.broken.contains(&Some(keyword))
    }

    /// Whether a name is that of a state or a symbol.
    pub fn is_key(&self, name: &str) -> bool {
        self.states.contains_key(name) || self.symbols.contains_key(name)
    }

    pub fn emission_names(&self) -> impl Iterator<Item = &str> {
        self.emissions.keys().map(String::as_str)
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
        let mut names = [None, Some(name), Some(base(name))].into_iter();
        names.any(|it| self.excused_sources.contains(&it.map(Cow::from)))
    }
}

/// A state's name without its indexes.
pub fn base(name: &str) -> &str {
    name.split_once('[').map_or(name, |(base, _)| base)
}

/// How much of each limited thing has been counted.
#[derive(Default)]
pub struct Sizes {
    /// By the name of what each limit counts.
    pub(super) totals: HashMap<&'static str, usize>,
    pub(super) needs_shares: bool,
    /// The parts that `times` makes.
    pub(super) copies: usize,
    /// The estimated bytes of all that has been counted but the source itself.
    pub memory: u64,
}

/// What the evaluator knows of the tracks, beside the model's list.
#[derive(Default)]
pub struct Tracks {
    /// Where each track is named.
    pub spans: Vec<Span>,
    /// For each track of symbols, their codes.
    pub(super) codes: HashMap<u32, HashMap<String, u32>>,
}

impl Tracks {
    /// The first track that has a symbol.
    pub fn with_symbol(&self, name: &str) -> Option<u32> {
        let tracks = self.codes.iter().filter(|(_, it)| it.contains_key(name));
        tracks.map(|(&track, _)| track).min()
    }
}
