//! A stretch of a piece that one lane runs, with the vectors that it passed on the way.

use super::alone::Alone;
use super::cursor::Cursor;
use crate::runtime::evidence::NoPath;
use crate::runtime::gaps::Piece;
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::semiring::{Finish, Scalar, Semiring};
use crate::runtime::prepared::Kernel;
use std::borrow::Cow;
use std::ops::Range;

/// Why a run gave no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    NoPath(NoPath),
    /// A narrow semiring would have lost a state.
    OutOfRange,
}

pub struct Chunk<'a, R: Semiring> {
    pub piece: &'a Piece<'a>,
    pub steps: Range<usize>,
    /// The steps between two kept vectors. The first block is `shift` steps shorter.
    block: usize,
    shift: usize,
    /// The vector that it starts from. If empty, the model's own start or a guess.
    pub start: Vec<Scalar<R>>,
    /// Whether the chunk before it ends where it starts.
    pub follows: bool,
    /// Whether what it holds comes from another start, or from none.
    pub stale: bool,
    /// The vector after each block that does not end the piece.
    pub ends: Vec<Scalar<R>>,
    /// The log-weight that each of those blocks adds.
    ln_scales: Vec<f64>,
    /// What the piece's last block adds, if the chunk has run that going forward.
    pub finish: Option<Finish>,
    pub(super) out_of_range: bool,
}

impl<'a, R: Semiring> Chunk<'a, R> {
    /// A whole piece, with no vectors kept.
    pub fn whole(piece: &'a Piece<'a>) -> Self {
        Self::alone(piece, 0..piece.len(), piece.len())
    }

    /// Some steps that follow no other chunk, with a vector kept after each `block` of them.
    pub fn alone(piece: &'a Piece<'a>, steps: Range<usize>, block: usize) -> Self {
        Self {
            piece,
            steps,
            block,
            shift: 0,
            start: Vec::new(),
            follows: false,
            stale: true,
            ends: Vec::new(),
            ln_scales: Vec::new(),
            finish: None,
            out_of_range: false,
        }
    }

    /// Cuts some steps into at most `count` chunks of whole blocks, where the first block is
    /// `shift` steps short.
    pub fn cut(
        piece: &'a Piece<'a>,
        steps: Range<usize>,
        block: usize,
        shift: usize,
        count: usize,
    ) -> impl Iterator<Item = Self> {
        let length = (steps.len() + shift).div_ceil(block).div_ceil(count) * block;
        (0..steps.len() + shift).step_by(length).map(move |from| {
            let own = steps.start + from.saturating_sub(shift)
                ..steps.end.min(steps.start + from + length - shift);
            Self {
                shift: shift.saturating_sub(from),
                follows: from > 0,
                ..Self::alone(piece, own, block)
            }
        })
    }

    /// The vectors that some chunks have kept, in order.
    pub fn kept(chunks: &[Self], nodes: usize) -> impl DoubleEndedIterator<Item = &[Scalar<R>]> {
        chunks.iter().flat_map(move |it| it.ends.chunks(nodes))
    }

    pub(super) fn cursor(&self, block: usize) -> Cursor<'a> {
        let Range { start, end } = self.steps;
        let mark = |block: usize| end.min(start + (block * self.block).saturating_sub(self.shift));
        Cursor {
            piece: self.piece,
            step: mark(block),
            end: mark(block + 1),
        }
    }

    /// The vector that the chunk starts from. A guess gives weight to every node that can have any.
    pub fn start_vector<'s>(
        &'s self,
        kernel: Kernel<'s, R>,
        direction: Direction,
    ) -> Cow<'s, [Scalar<R>]> {
        let (boundary, piece) = (&kernel.plan.boundary, self.piece);
        let mut vector = Cow::from(match self.steps.start {
            _ if !self.start.is_empty() => return self.start[..].into(),
            0 if direction == Direction::Forward => return boundary.start(piece, direction).into(),
            0 => boundary.start(piece, direction),
            _ => boundary.even(),
        });
        if !piece.open_start {
            let position = self.cursor(0).positions(direction, 1).start;
            for node in kernel.model.mixing().out_of_phase(position) {
                vector.to_mut()[node] = R::ZERO;
            }
        }
        vector
    }

    /// The vector after the last step, which must not end the piece.
    pub fn end_vector(&self, nodes: usize) -> &[Scalar<R>] {
        &self.ends[self.ends.len() - nodes..]
    }

    /// Whether nothing can be run from its end.
    pub fn is_lost(&self) -> bool {
        self.out_of_range || self.all_ln_scales().next_back() == Some(f64::NEG_INFINITY)
    }

    fn all_ln_scales(&self) -> impl DoubleEndedIterator<Item = f64> {
        (self.ln_scales.iter().copied()).chain(self.finish.map(|finish| finish.ln_p))
    }

    /// Takes its start from the chunk before, if that now ends differently.
    pub fn follow(&mut self, before: &Self, nodes: usize) {
        let end = before.end_vector(nodes);
        if self.start.is_empty() || !agree::<R>(&self.start, end) {
            self.start = end.to_vec();
            self.stale = true;
        }
    }

    /// Makes the next run go all the way.
    pub fn forget(&mut self) {
        self.ln_scales.clear();
        self.ends.clear();
        self.stale = true;
    }

    /// Keeps the outcome of a block, and tells whether the run before gave the same vector: from
    /// there on that run was right.
    pub(super) fn record(&mut self, block: usize, vector: &[Scalar<R>], ln_scale: f64) -> bool {
        if block < self.ln_scales.len()
            && ln_scale > f64::NEG_INFINITY
            && self.ln_scales[block] > f64::NEG_INFINITY
        {
            self.ln_scales[block] = ln_scale;
            let kept = &mut self.ends[block * vector.len()..][..vector.len()];
            let agreed = agree::<R>(kept, vector);
            kept.copy_from_slice(vector);
            return agreed;
        }
        self.finish = None;
        self.ln_scales.truncate(block);
        self.ln_scales.push(ln_scale);
        self.ends.truncate(block * vector.len());
        let blocks = (self.steps.len() + self.shift).div_ceil(self.block);
        (self.ends).reserve_exact(blocks * vector.len() - self.ends.len());
        self.ends.extend(vector);
        false
    }

    /// Runs the chunk with lanes across states. Unless `trail` is empty, it gets the vector that each
    /// step ends with.
    pub fn run_alone(&mut self, kernel: Kernel<R>, direction: Direction, trail: &mut [R::Cell]) {
        let mut vector = self.start_vector(kernel, direction).into_owned();
        self.stale = false;
        Alone::with(kernel, self.piece, direction, trail, |alone| {
            for block in 0.. {
                let cursor = self.cursor(block);
                let ln_scale = alone.run(cursor, &mut vector);
                let agreed = cursor.end < self.piece.len() && self.record(block, &vector, ln_scale);
                if cursor.end == self.piece.len() && direction == Direction::Forward {
                    self.finish = Some(alone.finish(self.piece, ln_scale));
                }
                self.out_of_range |= alone.recurrence.out_of_range;
                let is_lost = self.out_of_range || ln_scale == f64::NEG_INFINITY;
                if agreed || is_lost || cursor.end == self.steps.end {
                    break;
                }
            }
        });
    }

    /// The log-weight that the chunk adds, going forward from its true start.
    pub fn outcome(&self, kernel: Kernel<'a, R>) -> Result<f64, Stop> {
        match (self.out_of_range, self.is_lost()) {
            (true, _) => Err(Stop::OutOfRange),
            (_, true) => Err(self.find_last_path(kernel)),
            _ => Ok(self.all_ln_scales().sum()),
        }
    }

    /// Whether some chunks all have a path.
    pub fn all_have_paths(chunks: &[Self], kernel: Kernel<'a, R>) -> Result<(), Stop> {
        (chunks.iter()).try_for_each(|chunk| chunk.outcome(kernel).map(drop))
    }

    /// Goes through the block in which the last path died, a step at a time.
    fn find_last_path(&self, kernel: Kernel<'a, R>) -> Stop {
        let (block, nodes) = (self.all_ln_scales().count() - 1, kernel.plan.nodes);
        let mut vector = match block {
            0 => self.start_vector(kernel, Direction::Forward).into_owned(),
            _ => self.ends[(block - 1) * nodes..][..nodes].to_vec(),
        };
        let Cursor { piece, step, end } = self.cursor(block);
        Alone::with(kernel, piece, Direction::Forward, &mut [], |alone| {
            let dead = (step..end).find(|&step| {
                let end = step + 1;
                alone.run(Cursor { piece, step, end }, &mut vector);
                alone.recurrence.out_of_range || !alone.is_alive()
            });
            match alone.recurrence.out_of_range {
                true => Stop::OutOfRange,
                false => Stop::NoPath(NoPath {
                    position: piece.offset + dead.unwrap_or(end),
                }),
            }
        })
    }
}

fn agree<R: Semiring>(a: &[Scalar<R>], b: &[Scalar<R>]) -> bool {
    a.iter().zip(b).all(|(&a, &b)| R::agree(a, b))
}
