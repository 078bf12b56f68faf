//! A model's states, emissions, durations and features.

use super::spelling::Spelling;
use super::tied::{Tied, TiedRow};
use super::tracks::{Assignment, Distribution};
use crate::diagnostic::Span;
use crate::tables::{Alphabet, MaskRule, Track};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The `let` that says how a `feature CDS` is translated.
pub const GENETIC_CODE: &str = "code";

/// A valid model that still points at its source.
#[derive(Clone, Debug, Default)]
pub struct SourceModel {
    pub name: String,
    /// [`Alphabet::absent`] in a model that has only tracks.
    pub alphabet: Alphabet,
    pub tracks: Vec<Track>,
    /// Emitting and silent states, in order of declaration.
    pub states: Vec<State>,
    pub begin: Begin,
    /// Every emission written in the source. Parts that share one are tied in training.
    pub emissions: Vec<Emission>,
    /// Every `lasts`. States that share one are tied in training.
    pub durations: Vec<Duration>,
    /// Every distribution of a track that is written in the source.
    pub distributions: Vec<Distribution>,
    /// Each pair of a distribution and its tracks, in the order that states first use them.
    /// [`Trainable`](crate::compile::Trainable) numbers its tables' distributions the same way.
    pub assignments: Vec<Assignment>,
    /// Every `tied` number. One in a loop has an entry for each turn.
    pub tied: Vec<Tied>,
    /// An index into `emissions` of a [`Table::Symbols`].
    pub null: Option<usize>,
    /// What the null model gives the tracks, as [`Part::assignments`].
    pub null_assignments: Vec<u32>,
    /// Where each `mirror` block is.
    pub mirrors: Vec<Span>,
    pub features: Vec<Feature>,
    /// Its states are indexes into `states`.
    pub mask: Option<MaskRule>,
    pub expectations: Vec<Expectation>,
    /// How to write this model's names as source text.
    pub spelling: Spelling,
    /// The estimated bytes that compiling takes, which is also a measure of its time.
    pub memory: u64,
}

impl SourceModel {
    /// Every row of transitions, with its source state. `begin`'s comes last, with `None`.
    pub fn rows(&self) -> impl Iterator<Item = (Option<usize>, &Transitions)> {
        let states = self.states.iter().enumerate();
        let rows = states.map(|(index, state)| (Some(index), &state.transitions));
        rows.chain(self.begin.row().map(|row| (None, row)))
    }

    /// How many symbols a state emits in each repeat.
    pub fn length_of(&self, state: usize) -> usize {
        let length = |part: &Part| self.emissions[part.emission].table.length();
        self.states[state].parts.iter().map(length).sum()
    }

    /// A target as source text.
    pub fn spell_target(&self, target: Target) -> String {
        match target {
            Target::State(state) => self.spelling.name(&self.states[state].name),
            Target::End => "end".into(),
        }
    }
}

/// An `expect` statement, which the driver runs.
#[derive(Clone, Debug)]
pub struct Expectation {
    pub claim: crate::syntax::tree::Expect,
    /// The value of the claim's number, if it has one.
    pub value: Option<f64>,
    /// The whole statement.
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    /// The name as output spells it: `M[3]`.
    pub name: String,
    /// The name in its declaration.
    pub span: Span,
    /// The state's own name if it has no `label`.
    pub label: String,
    /// What the state emits, joined by `then`. Empty for a silent state.
    pub parts: Vec<Part>,
    /// An index into [`SourceModel::durations`].
    pub duration: Option<usize>,
    /// An index into [`SourceModel::mirrors`].
    pub mirror: Option<usize>,
    pub transitions: Transitions,
}

/// One use of an emission.
#[derive(Clone, Debug)]
pub struct Part {
    /// An index into [`SourceModel::emissions`]. In a model that has only tracks, all parts share
    /// one fixed emission of the absent alphabet.
    pub emission: usize,
    /// Indexes into [`SourceModel::assignments`], which cover each track once, in the tracks' order.
    pub assignments: Vec<u32>,
    /// Words that may not end at this part's last symbol.
    pub except: Vec<Vec<u32>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Begin {
    Transitions(Transitions),
    Stationary(Span),
}

impl Default for Begin {
    fn default() -> Self {
        Self::Transitions(Transitions::default())
    }
}

impl Begin {
    /// `None` for `stationary`.
    pub fn row(&self) -> Option<&Transitions> {
        match self {
            Self::Transitions(row) => Some(row),
            Self::Stationary(_) => None,
        }
    }
    /// What follows `begin ->`.
    pub fn span(&self) -> &Span {
        match self {
            Self::Transitions(row) => &row.span,
            Self::Stationary(span) => span,
        }
    }
}

/// Every transition out of a state, or out of `begin`.
#[derive(Clone, Debug, Default)]
pub struct Transitions {
    /// The targets, whose probabilities sum to 1. Only a tied row has any of probability 0.
    pub targets: Vec<(Target, f64)>,
    pub tied: Option<TiedRow>,
    pub fixed: bool,
    /// The targets are the other strand's copies: `-> mirror D`.
    pub mirrored: bool,
    /// The distribution after `->`, with its `fixed` and `normalize`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Target {
    /// An index into [`SourceModel::states`].
    State(usize),
    End,
}

#[derive(Clone, Debug)]
pub struct Emission {
    /// Set for `emission NAME = …`.
    pub name: Option<String>,
    pub table: Table,
    /// For each row, whether training leaves it alone. `words` have one row.
    pub fixed: Vec<bool>,
    /// The rows that have tied entries, by their number. Contexts that are written as one row
    /// share its value.
    pub tied: BTreeMap<usize, Arc<TiedRow>>,
    /// The emission as written, from `fixed`, `order` or `words` on, without `except`. The copies
    /// that `times` makes have one span.
    pub span: Span,
}

impl Emission {
    /// An emission without a name or a tied row.
    pub(super) fn new(table: Table, fixed: Vec<bool>, span: &Span) -> Self {
        Self {
            name: None,
            table,
            fixed,
            tied: BTreeMap::new(),
            span: span.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Table {
    /// One row of symbols for each context. The context's oldest symbol is the most significant.
    Symbols { order: u32, probabilities: Vec<f64> },
    /// Whole words of one length, each with a positive probability.
    Words {
        words: Vec<Vec<u32>>,
        probabilities: Vec<f64>,
    },
}

/// The place of a word among all of its length, in an alphabet of `size` symbols.
pub fn row_of(word: &[u32], size: usize) -> usize {
    (word.iter()).fold(0, |row, &symbol| row * size + symbol as usize)
}

impl Table {
    pub fn probabilities(&self) -> &[f64] {
        let (Self::Symbols { probabilities, .. } | Self::Words { probabilities, .. }) = self;
        probabilities
    }

    /// How many of the symbols before it an emission depends on.
    pub fn order(&self) -> u32 {
        match self {
            Self::Symbols { order, .. } => *order,
            Self::Words { .. } => 0,
        }
    }

    /// How many symbols one draw emits.
    pub fn length(&self) -> usize {
        match self {
            Self::Symbols { .. } => 1,
            Self::Words { words, .. } => words[0].len(),
        }
    }
}

/// How many times a state repeats its emission.
#[derive(Clone, Debug)]
pub struct Duration {
    pub lengths: Lengths,
    pub fixed: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Lengths {
    /// Rising lengths, each with a positive probability.
    Listed(Vec<(u32, f64)>),
    /// At least `minimum`, with a geometric tail.
    Geometric { minimum: u32, mean: f64 },
}

#[derive(Clone, Debug)]
pub struct Feature {
    /// The type that is reported, such as `CDS`. Several statements may give one type.
    pub name: String,
    pub extent: Extent,
    /// An index into [`SourceModel::mirrors`].
    pub mirror: Option<usize>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Extent {
    Between {
        from: Vec<Anchor>,
        to: Vec<Anchor>,
    },
    /// Each unbroken run of these states, as indexes into [`SourceModel::states`].
    Over(Vec<usize>),
}

/// One symbol of a state, where a feature opens or closes.
#[derive(Clone, Debug)]
pub struct Anchor {
    /// An index into [`SourceModel::states`].
    pub state: usize,
    /// The `2` of `b.2`, counted from 1. Without it, the first symbol opens and the last closes.
    pub symbol: Option<u32>,
    /// The other strand's copy of the state is meant: `mirror b.2`.
    pub mirrored: bool,
    pub span: Span,
}
