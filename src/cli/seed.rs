//! The seed of a command that draws at random.

use super::terminal;
use std::hash::{BuildHasher, RandomState};

/// The seed given with `--seed`, or else a fresh one, which is printed so that the run can be
/// repeated.
pub fn or_fresh(given: Option<u64>) -> u64 {
    given.unwrap_or_else(|| {
        let seed = RandomState::new().hash_one(()) >> u32::BITS;
        terminal::note(format!("using --seed {seed}"));
        seed
    })
}
