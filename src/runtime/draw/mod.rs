//! Sequences and paths drawn from a model: generating, the N best paths, paths sampled from the
//! posterior, and posterior decoding.
//!
//! Random numbers come from xoshiro256++, with a stream of its own for each sequence and each sampled
//! path, so a result depends on the seed and its own number alone.

mod decoding;
mod generation;
mod random;
mod scalar;
mod search;
mod trace;

pub use decoding::best::best_paths;
pub use decoding::posterior::{likeliest_groups, likeliest_legal_paths};
pub use decoding::sample::{sample_paths, sample_paths_all};
pub use generation::error::{GenerateError, MAX_CONTEXTS, MAX_LENGTH};
pub use generation::generate::{Generator, Sample, SampleBlocks};
pub use generation::most_likely::most_likely;
#[cfg(feature = "compiler")]
pub(crate) use {
    super::arcs::Arcs,
    scalar::{Column, Joiner},
};
