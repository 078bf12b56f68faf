//! Sequences and paths drawn from a model: generating, the N best paths, paths sampled from the
//! posterior, and posterior decoding.
#![allow(unused_variables)]

use super::{Engine, Evidence, Groups, NoPath, Path};
use crate::tables::{Codes, Tables};

/// A generated sequence, or a block of one, with the node that emitted each symbol.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub symbols: Codes,
    pub nodes: Codes,
}

/// Why a model gives no sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GenerateError {
    #[error("the model has no `end`, so it needs a length")]
    NeedsLength,
}

/// Draws sequences from a model.
pub struct Generator<'a> {
    pub tables: &'a Tables,
}

impl<'a> Generator<'a> {
    /// Prepares to draw sequences of one length or, with `None`, of the length that `end` gives.
    pub fn new(tables: &'a Tables, length: Option<usize>) -> Result<Self, GenerateError> {
        todo!()
    }

    /// The sequence numbered `index` of a seed.
    pub fn sample(&self, seed: u64, index: u64) -> Result<Sample, GenerateError> {
        todo!()
    }
}

/// The `count` most likely paths, best first; fewer if there are no more.
pub fn best_paths(engine: &Engine, record: Evidence, count: usize) -> Result<Vec<Path>, NoPath> {
    todo!()
}

/// `count` paths drawn from the posterior. `index` is the record's number in its input.
pub fn sample_paths(
    engine: &Engine,
    record: Evidence,
    count: usize,
    seed: u64,
    index: u64,
) -> Result<Vec<Path>, NoPath> {
    todo!()
}

/// The likeliest group at each position, as the group's first node. `ln_p` is NaN.
pub fn likeliest_groups(
    engine: &Engine,
    records: &[Evidence],
    groups: &Groups,
) -> Vec<Result<Path, NoPath>> {
    todo!()
}

/// The possible path whose groups have the highest summed posterior. `ln_p` is NaN.
pub fn likeliest_legal_paths(
    engine: &Engine,
    records: &[Evidence],
    groups: &Groups,
) -> Vec<Result<Path, NoPath>> {
    todo!()
}
