//! The sum over all paths in one direction, with its vector kept at regular positions.

use super::chunk::{Chunk, Stop};
use super::converge::{CHECKPOINT_STEPS, Convergence, SHORTEST_CHUNK};
use crate::runtime::evidence::NoPath;
use crate::runtime::gaps::Piece;
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::semiring::{Scalar, Semiring, Summing};
use crate::runtime::kernel::sum::{Sum, WideSum};
use crate::runtime::prepared::{Call, Kernel};
use crate::vector::LANES;
use std::ops::Range;

/// Long enough that the second run is a small part of a chunk.
const CHUNK: usize = 1 << 16;
/// The second run goes at least to the first checkpoint, so a chunk has many.
const CHECKPOINTS_IN_CHUNK: usize = 16;
/// The bytes that the vectors kept in one direction should stay within.
pub const KEPT_BYTES: usize = 12 << 20;

/// The value of each node at one position, from which a run can start again.
#[derive(Clone, Copy)]
pub enum Checkpoint<'a> {
    Narrow(&'a [f64]),
    Wide(&'a [[f64; 2]]),
}

impl Checkpoint<'_> {
    /// The vector for a semiring that is at least as wide.
    pub fn widened<R: Summing>(self) -> Vec<Scalar<R>> {
        match self {
            Self::Narrow(values) => values.iter().map(|&it| R::from_parts(it, 0.0)).collect(),
            Self::Wide(values) => Vec::from_iter(values.iter().map(|&[a, b]| R::from_parts(a, b))),
        }
    }
}

pub struct Checkpoints<'a> {
    nodes: usize,
    narrow: Vec<Chunk<'a, Sum>>,
    wide: Vec<Chunk<'a, WideSum>>,
    /// Each piece's narrow chunks and wide chunks. One of the two is empty.
    places: Vec<[Range<usize>; 2]>,
    /// Each piece's ln P, going forward.
    pub outcomes: Vec<Result<f64, NoPath>>,
}

impl<'a> Checkpoints<'a> {
    /// Keeps the vector before each position that is a multiple of `spacing`, if there is one.
    pub fn new(
        call: Call<'a>,
        pieces: &[&'a Piece<'a>],
        direction: Direction,
        spacing: Option<usize>,
    ) -> Self {
        let mut kept = Self {
            nodes: call.model.tables.nodes.len(),
            narrow: Vec::new(),
            wide: Vec::new(),
            places: vec![[0..0, 0..0]; pieces.len()],
            outcomes: vec![Ok(0.0); pieces.len()],
        };
        let mut pending: Vec<_> = pieces.iter().copied().enumerate().collect();
        if let Some(kernel) = call.sum().filter(|_| !pieces.is_empty()) {
            kept.narrow = kept.run(kernel, &mut pending, direction, spacing);
        }
        if !pending.is_empty() {
            kept.wide = kept.run(call.wide_sum(), &mut pending, direction, spacing);
        }
        kept
    }

    /// Runs the pending pieces, and leaves pending those that the semiring is too narrow for.
    fn run<R: Semiring>(
        &mut self,
        kernel: Kernel<'a, R>,
        pending: &mut Vec<(usize, &'a Piece<'a>)>,
        direction: Direction,
        spacing: Option<usize>,
    ) -> Vec<Chunk<'a, R>> {
        let pieces = pending.iter().map(|&(_, piece)| piece);
        let chunks = run_chunks(kernel, pieces, direction, spacing);
        let mut of_pieces = chunks.chunk_by(|_, next| next.follows);
        let mut end = 0;
        pending.retain(|&(index, _)| {
            let own = of_pieces.next().unwrap_or_default();
            end += own.len();
            self.outcomes[index] = match own.iter().map(|chunk| chunk.outcome(kernel)).sum() {
                Ok(ln_p) => Ok(ln_p),
                Err(Stop::NoPath(no_path)) => Err(no_path),
                Err(Stop::OutOfRange) => return true,
            };
            self.places[index][usize::from(R::WIDE)] = end - own.len()..end;
            false
        });
        chunks
    }

    /// A piece's vectors in the order that they were reached, without the one that it starts from.
    pub fn of(&self, piece: usize) -> impl DoubleEndedIterator<Item = Checkpoint<'_>> {
        let [narrow, wide] = self.places[piece].clone();
        let narrow = Chunk::kept(&self.narrow[narrow], self.nodes).map(Checkpoint::Narrow);
        narrow.chain(Chunk::kept(&self.wide[wide], self.nodes).map(Checkpoint::Wide))
    }
}

/// Runs some pieces in chunks, which keep the vector before each multiple of `spacing`.
pub fn run_chunks<'a, R: Semiring>(
    kernel: Kernel<'a, R>,
    pieces: impl ExactSizeIterator<Item = &'a Piece<'a>> + Clone,
    direction: Direction,
    spacing: Option<usize>,
) -> Vec<Chunk<'a, R>> {
    let total: usize = pieces.clone().map(Piece::len).sum();
    let bytes = total.saturating_mul(kernel.plan.nodes * size_of::<Scalar<R>>());
    let steps = spacing.unwrap_or(CHECKPOINT_STEPS.max(bytes / KEPT_BYTES));
    // The cuts depend on the input alone, so that the sums are the same on any number of threads.
    let chunk = CHUNK.max(CHECKPOINTS_IN_CHUNK * steps);
    let batches = if total < 4 * CHUNK {
        1
    } else {
        total.div_ceil(2 * LANES * chunk) * 2
    };
    let length = total.div_ceil(batches * LANES).max(SHORTEST_CHUNK);
    let mut chunks = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let count = match (piece.len() + length / 2) / length {
            count @ 2.. if kernel.model.forgets(piece) => count,
            _ => 1,
        };
        let shift = match direction {
            Direction::Forward => 0,
            Direction::Backward => (steps - (piece.len() - 1) % steps) % steps,
        };
        if spacing.is_none() && count == 1 && piece.len() <= 2 * length {
            chunks.push(Chunk::whole(piece));
        } else {
            chunks.extend(Chunk::cut(piece, 0..piece.len(), steps, shift, count));
        }
    }
    if !chunks.is_empty() {
        Convergence {
            kernel,
            direction,
            guess: true,
            report: spacing.is_none(),
        }
        .run(&mut chunks, &mut []);
    }
    chunks
}
