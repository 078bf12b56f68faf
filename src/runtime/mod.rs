//! Tables to answers: scores, paths, posteriors and expected counts.
//!
//! Everything starts from an [`Engine`]. [`draw`] generates sequences and finds paths beyond the
//! best one, and [`segments`] turns a path into runs of labels or into features.

pub mod draw;
pub mod segments;

// A group of modules imports only from the groups above it.

// The input, the recurrence, and what the graph of a model says.
mod arcs;
mod evidence;
mod gaps;
mod kernel;
mod mixing;
mod shared_rest;
mod silent;
pub(crate) mod workers;

// The factors that the recurrence takes.
mod boundary;
mod emission;

// A model made ready to run, and how a long sequence is spread over lanes and threads.
mod path_score;
mod plan;
mod prepared;
mod schedule;

// The algorithms.
mod counts;
mod filter;
mod forward;
mod forward_backward;
mod next;
mod posterior;
mod slab;
mod traceback;
mod transition_counts;
mod viterbi;
mod windows;

mod choice;
mod engine;

// What labelled training shares with the engine, so that both give the same counts.
#[cfg(feature = "compiler")]
pub(crate) use {
    emission::context::{Fit, only_entry, window},
    kernel::best::on_grid,
    silent::{count_move, ln_sum},
};

pub use crate::vector::InstructionSet;
pub use choice::KernelChoice;
pub use counts::Counts;
pub use engine::{DEFAULT_GAP, Engine};
pub use evidence::{Constraint, Evidence, NoPath, Path, Run, Values};
pub use filter::{FilterColumns, FilterState};
pub(crate) use next::Prediction;
pub use posterior::{Groups, Rows};
