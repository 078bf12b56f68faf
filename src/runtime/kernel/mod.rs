//! The vector kernels: one recurrence, generic over its arithmetic and its instructions.

pub mod best;
pub mod feed;
pub mod graph;
pub mod inflow;
pub mod layout;
pub mod plan;
pub mod pointers;
pub mod semiring;
pub mod solo;
pub mod sparse;
pub mod stage;
pub mod step;
pub mod sum;
pub mod sweep;
pub mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

/// The most steps in one call of a kernel: as many symbols as a vector has bytes.
pub const MAX_RUN: usize = super::lookup::TILE;
