//! Sequences and paths drawn from a model: generating, the N best paths, paths sampled from the
//! posterior, and posterior decoding.
//!
//! Whatever needs a trellis runs on the one scalar recurrence in `sweep`, and keeps about √length
//! of its columns. Random numbers come from xoshiro256++, with a stream of its own for each
//! sequence and each sampled path, so a result depends on the seed and its own number alone.

mod alias;
mod best;
mod chain;
mod emitted;
mod generate;
mod most_likely;
mod onward;
mod posterior;
mod ranking;
mod sample;
mod scaled;
mod spell;
mod sweep;
mod trace;

pub use best::best_paths;
pub use generate::{Blocks, Generator};
pub use most_likely::most_likely;
pub use posterior::{likeliest_groups, likeliest_legal_paths};
pub use sample::sample_paths;

use super::pieces::Piece;
use super::walk::Walk;
use super::{Engine, Path};
use crate::tables::Codes;
use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus as Random};

/// The longest sequence that is generated from a model with `end`, or searched for as the most
/// likely. Either takes a pass over the whole length before the first symbol is known.
pub const MAX_LENGTH: usize = 1_000_000_000;

/// The most pairs of a state and a context that [`most_likely`] searches.
pub const MAX_CONTEXTS: usize = 4_000_000;

/// A generated sequence, or a block of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// Codes of the model's alphabet.
    pub symbols: Codes,
    /// The node that emitted each symbol.
    pub nodes: Codes,
}

/// Why a model gives no sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GenerateError {
    /// Nothing in the model says when to stop.
    #[error("the model has no `end`, so its sequences need a length")]
    NeedsLength,
    /// Every sequence of this length has probability 0.
    #[error("the model emits no sequence of length {0}")]
    NoSuchLength(usize),
    /// `end` was not reached within [`MAX_LENGTH`] symbols.
    #[error("the model is too unlikely to reach `end` within {MAX_LENGTH} symbols")]
    EndTooFar,
    /// The length is over [`MAX_LENGTH`].
    #[error(
        "length {0} is over the limit of {MAX_LENGTH} for a model with `end` and for the most likely sequence"
    )]
    TooLong(usize),
    /// The search is over [`MAX_CONTEXTS`].
    #[error(
        "the model has too much memory to search for its most likely sequence: over {MAX_CONTEXTS} pairs of a state and a context"
    )]
    TooManyContexts,
}

/// The random numbers of one item of a seed, such as a sequence, or one path of one record.
fn stream(seed: u64, numbers: &[u64]) -> Random {
    let mix = |key| SplitMix64::seed_from_u64(key).next_u64();
    Random::seed_from_u64(numbers.iter().fold(seed, |key, number| mix(key) ^ number))
}

/// A path through the pieces of one record, with the ln P that `walk` gives it.
fn scored_path(engine: &Engine, walk: &Walk, pieces: &[Piece], nodes: Codes) -> Path {
    let ln_p = |piece: &Piece| walk.ln_p(&engine.model, piece, nodes.view().slice(piece.range()));
    Path {
        ln_p: pieces.iter().map(ln_p).sum(),
        pieces: pieces.iter().map(Piece::range).collect(),
        nodes,
    }
}

/// Tells an engine's observer how far along a record the work has come.
struct Progress<'a> {
    engine: &'a Engine,
    told: usize,
}

impl<'a> Progress<'a> {
    const STEP: usize = 1 << 14;

    fn new(engine: &'a Engine) -> Self {
        Self { engine, told: 0 }
    }

    fn reach(&mut self, position: usize) {
        if position >= self.told + Self::STEP {
            self.finish(position);
        }
    }

    fn finish(&mut self, length: usize) {
        (self.engine.model.progress)(length - self.told);
        self.told = length;
    }
}
