//! The forward algorithm: ln P of a sequence, summed over all paths.
//!
//! With a(i, j) the transition from node i to j, and e(j, t) the emission of j at position t:
//!
//! ```text
//! alpha(j, t) = e(j, t) × Σ over i of alpha(i, t − 1) × a(i, j)
//! ```
//!
//! P is the sum of alpha at the last position (Rabiner 1989, section III.A). The kernels take the
//! steps, and the schedule spreads a long sequence over lanes and threads.

use super::evidence::{Evidence, NoPath};
use super::gaps::add_outcomes;
use super::kernel::graph::Direction;
use super::prepared::Call;
use super::schedule::checkpoints::Checkpoints;
use super::silent::Joining;

/// Each record's ln P.
pub fn score(call: Call, records: &[Evidence]) -> Vec<Result<f64, NoPath>> {
    call.in_groups(records, |records| {
        let pieces = call.cut(records);
        let pieces: Vec<_> = pieces.iter().collect();
        let forward = Checkpoints::new(call, &pieces, Direction::Forward, None);
        let mut outcomes = call.outcomes_before_pieces(records, Joining::SUM);
        add_outcomes(pieces, forward.outcomes, &mut outcomes);
        outcomes
    })
}
