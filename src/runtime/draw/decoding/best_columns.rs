//! Any column of a record's Viterbi table, computed again from a checkpoint when it is asked for.

use crate::runtime::gaps::Piece;
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::semiring::{Scalar, Semiring};
use crate::runtime::prepared::Kernel;
use crate::runtime::schedule::checkpoints::run_chunks;
use crate::runtime::schedule::chunk::{Chunk, Stop};
use crate::runtime::schedule::columns::{Columns, Stretches};
use crate::vector::{LANES, Lanes};
use std::ops::Range;

/// Positions of one piece, with the vector before them.
pub struct Stretch<'a, R: Semiring> {
    pub piece: &'a Piece<'a>,
    pub positions: Range<usize>,
    start: &'a [Scalar<R>],
}

/// Runs a record's pieces, and keeps the vector before each multiple of `spacing`.
pub fn checkpoints<'a, R: Semiring>(
    kernel: Kernel<'a, R>,
    pieces: &'a [Piece<'a>],
    spacing: usize,
) -> Result<Vec<Chunk<'a, R>>, Stop> {
    let chunks = run_chunks(kernel, pieces.iter(), Direction::Forward, Some(spacing));
    Chunk::all_have_paths(&chunks, kernel)?;
    Ok(chunks)
}

pub struct BestColumns<'a, R: Semiring> {
    kernel: Kernel<'a, R>,
    pub stretches: Vec<Stretch<'a, R>>,
    columns: Columns<'a, R::Cell>,
    /// The batch of eight stretches that `columns` holds, and the time at which they end.
    held: Option<(usize, usize)>,
}

impl<'a, R: Semiring> BestColumns<'a, R> {
    pub fn new(
        kernel: Kernel<'a, R>,
        chunks: &'a [Chunk<'a, R>],
        spacing: usize,
        memory: &'a mut Vec<Lanes>,
    ) -> Self {
        let stretches = chunks.chunk_by(|_, next| next.follows).flat_map(|chunks| {
            let piece = chunks[0].piece;
            let kept = Chunk::kept(chunks, kernel.plan.nodes);
            let starts =
                std::iter::once(kernel.plan.boundary.start(piece, Direction::Forward)).chain(kept);
            let stretch = move |(first, start)| Stretch {
                piece,
                positions: first..piece.len().min(first + spacing),
                start,
            };
            (0..piece.len()).step_by(spacing).zip(starts).map(stretch)
        });
        let height = kernel.plan.layout(Direction::Forward).height;
        Self {
            kernel,
            stretches: stretches.collect(),
            columns: Columns::new(memory, spacing, [height, 0, 0]),
            held: None,
        }
    }

    /// The columns of a stretch from its first position on, their height, and the stretch's lane.
    /// `None` if the semiring is too narrow.
    pub fn of(&mut self, stretch: usize) -> Option<(&[R::Cell], usize, usize)> {
        let batch = stretch / LANES;
        if self.held.is_none_or(|(held, _)| held != batch) {
            let own = self.stretches.chunks(LANES).nth(batch)?;
            let stretches = &Stretches::new(own.iter().map(|it| (it.piece, it.positions.clone())));
            let stager = &mut self.kernel.stager(stretches.is_constrained());
            let start = |lane: usize| own[lane].start.into();
            (self.columns).fill(self.kernel, stager, stretches, start, |_, _| ())?;
            self.held = Some((batch, stretches.end));
        }
        let height = self.columns.height;
        let first = self.held?.1 - self.stretches[stretch].positions.len();
        let cells = &self.columns.columns[first * height..];
        Some((cells, height, stretch % LANES))
    }
}
