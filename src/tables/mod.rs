//! The compiled model: a plain hidden Markov model whose nodes emit one symbol each.

mod alphabet;
mod codes;
mod encoder;
mod features;
mod file;
mod rows;
mod tracks;
mod validate;

pub use alphabet::{Alphabet, AlphabetKind, Unknown};
pub(crate) use codes::each_width;
pub use codes::{Codes, CodesRef};
pub(crate) use encoder::Tally;
pub use encoder::{Encoder, Encoding, UnknownSymbol};
#[cfg(feature = "formats")]
pub(crate) use encoder::{Tokens, joined};
pub use features::{Cover, Features, Layer};
pub use file::{FORMAT_VERSION, LoadError};
pub(crate) use rows::Place;
pub use rows::{BadValue, MAX_COUNT, RowFormat, TrackRows, TrackRowsRef};
pub use tracks::{Component, Distribution, Track, TrackKind};
pub use validate::InvalidTables;

use serde::Serialize;

/// The most nodes that tables may have, and the most silent states.
pub const MAX_NODES: usize = 1 << 20;

/// A compiled model.
///
/// Vertices are numbered in one range: the emitting [`nodes`](Self::nodes), then the
/// [`silent`](Self::silent) states in topological order, then [`begin`](Self::begin), then
/// [`end`](Self::end).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tables {
    pub name: String,
    /// [`Alphabet::absent`] in a model that has only tracks.
    pub alphabet: Alphabet,
    /// The observed columns beside the alphabet.
    pub tracks: Vec<Track>,
    /// What results are reported by, in order of declaration.
    pub labels: Vec<String>,
    /// The emitting states as the user knows them, in order of declaration, and then the minus
    /// strand's copies. A state that no path can reach may have no nodes.
    pub states: Vec<State>,
    /// The emitting vertices. Between paths that tie, the lower node wins.
    pub nodes: Vec<Node>,
    /// The names of the silent vertices. An edge between two of them leads to the later one.
    pub silent: Vec<String>,
    /// Every transition, sorted by source and then target, with no pair twice.
    pub edges: Vec<Edge>,
    /// Whether every path finishes at [`end`](Self::end). If not, any node may be the last.
    pub has_end: bool,
    pub emissions: Vec<Emission>,
    /// The background that log-odds are measured against.
    pub null: Option<Emission>,
    /// What nodes emit on the tracks.
    pub distributions: Vec<Distribution>,
    /// What the [`null`](Self::null), if there is one, emits on the tracks: as
    /// [`Node::distributions`].
    pub null_distributions: Vec<u32>,
    pub features: Features,
    /// Its states are indexes into [`states`](Self::states).
    pub mask: Option<MaskRule>,
    /// What the compiler did, in order.
    pub passes: Vec<Pass>,
    /// The text that the model was compiled from.
    pub source: String,
}

/// The states that cannot emit a long run of masked bases: those in lower case, and `N`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MaskRule {
    /// Shorter runs are read like any other bases.
    pub shortest: u32,
    /// In rising order.
    pub states: Vec<u32>,
}

/// An emitting state of the source. One that emits several symbols has several nodes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct State {
    /// The name as paths spell it: `M[3]`, or `-codon` for a mirrored copy.
    pub name: String,
    /// An index into [`Tables::labels`].
    pub label: u32,
    pub strand: Strand,
}

/// The strand that a state, a segment or a feature lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub enum Strand {
    None,
    Plus,
    Minus,
}

/// A vertex that emits one symbol.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Node {
    /// An index into [`Tables::states`].
    pub state: u32,
    /// An index into [`Tables::emissions`].
    pub emission: u32,
    /// Indexes into [`Tables::distributions`], which together cover each track once.
    // Skipped, so that a model without tracks keeps the fingerprint in its stored counts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub distributions: Vec<u32>,
}

impl Node {
    /// A node of a model without tracks.
    pub fn new(state: u32, emission: u32) -> Self {
        Self {
            state,
            emission,
            distributions: Vec::new(),
        }
    }
}

/// A transition between two vertices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub probability: f64,
}

/// The probability of each symbol in each context.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Emission {
    /// How many neighbouring symbols make up the context.
    pub order: u32,
    pub side: Side,
    /// One row of symbols for each context. The context's farthest symbol is the most significant.
    pub probabilities: Vec<f64>,
}

/// Where an emission's context lies in the sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub enum Side {
    Before,
    /// Used by the minus strand.
    After,
}

/// One step of the compiler, and the size of the model after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Pass {
    /// What the step did, such as `drop unreachable states`.
    pub name: String,
    pub nodes: usize,
    pub silent: usize,
    pub edges: usize,
    pub emissions: usize,
}

impl Tables {
    /// Whether a family has no numbers yet, so that the model must be trained before it can run.
    pub fn is_bare(&self) -> bool {
        self.distributions.iter().any(Distribution::is_bare)
    }

    /// The vertex that every path starts from.
    pub fn begin(&self) -> u32 {
        (self.nodes.len() + self.silent.len()) as u32
    }

    /// The vertex that every path finishes at, if the model [`has_end`](Self::has_end).
    pub fn end(&self) -> u32 {
        self.begin() + 1
    }

    /// The indexes into [`edges`](Self::edges) of the transitions out of a vertex.
    pub fn edges_from(&self, vertex: u32) -> std::ops::Range<usize> {
        self.edges.partition_point(|edge| edge.from < vertex)
            ..self.edges.partition_point(|edge| edge.from <= vertex)
    }
}
