//! A part of a piece that one lane runs through, and the checkpoints that the run leaves.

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
    /// The steps between two checkpoints. The first checkpoint comes `shift` steps sooner.
    spacing: usize,
    shift: usize,
    /// The vector that it starts from. If empty, the model's own start or a guess.
    pub start: Vec<Scalar<R>>,
    /// Whether the chunk before it ends where it starts.
    pub follows: bool,
    /// Whether it must be run: it has not run yet, or its start has changed.
    pub stale: bool,
    /// The vector at each checkpoint. There is none at the end of the piece.
    pub checkpoints: Vec<Scalar<R>>,
    /// For each checkpoint, the log-weight that the steps since the one before add.
    ln_scales: Vec<f64>,
    /// What the steps after the last checkpoint add, if a forward run has reached the end of the piece.
    pub finish: Option<Finish>,
    pub(super) out_of_range: bool,
}

impl<'a, R: Semiring> Chunk<'a, R> {
    /// A whole piece, with no checkpoints.
    pub fn whole(piece: &'a Piece<'a>) -> Self {
        Self::alone(piece, 0..piece.len(), piece.len())
    }

    /// Some steps that follow no other chunk, with a checkpoint after each `spacing` of them.
    pub fn alone(piece: &'a Piece<'a>, steps: Range<usize>, spacing: usize) -> Self {
        Self {
            piece,
            steps,
            spacing,
            shift: 0,
            start: Vec::new(),
            follows: false,
            stale: true,
            checkpoints: Vec::new(),
            ln_scales: Vec::new(),
            finish: None,
            out_of_range: false,
        }
    }

    /// Cuts some steps into at most `count` chunks, each of which ends at a checkpoint.
    pub fn cut(
        piece: &'a Piece<'a>,
        steps: Range<usize>,
        spacing: usize,
        shift: usize,
        count: usize,
    ) -> impl Iterator<Item = Self> {
        let length = (steps.len() + shift).div_ceil(spacing).div_ceil(count) * spacing;
        (0..steps.len() + shift).step_by(length).map(move |from| {
            let own = steps.start + from.saturating_sub(shift)
                ..steps.end.min(steps.start + from + length - shift);
            Self {
                shift: shift.saturating_sub(from),
                follows: from > 0,
                ..Self::alone(piece, own, spacing)
            }
        })
    }

    /// The checkpoints of some chunks, in order.
    pub fn kept(chunks: &[Self], nodes: usize) -> impl DoubleEndedIterator<Item = &[Scalar<R>]> {
        chunks
            .iter()
            .flat_map(move |it| it.checkpoints.chunks(nodes))
    }

    /// The steps that lead to the checkpoint of this number.
    pub(super) fn cursor(&self, number: usize) -> Cursor<'a> {
        let Range { start, end } = self.steps;
        let mark =
            |number: usize| end.min(start + (number * self.spacing).saturating_sub(self.shift));
        Cursor {
            piece: self.piece,
            step: mark(number),
            end: mark(number + 1),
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
        &self.checkpoints[self.checkpoints.len() - nodes..]
    }

    /// Whether it has no end to go on from: all paths died, or the numbers left their range.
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

    /// Drops the checkpoints, so that the next run cannot stop early at one.
    pub fn forget(&mut self) {
        self.ln_scales.clear();
        self.checkpoints.clear();
        self.stale = true;
    }

    /// Keeps a checkpoint, and tells whether the run before had the same vector there. If so, that
    /// run was right from there on.
    pub(super) fn record(&mut self, number: usize, vector: &[Scalar<R>], ln_scale: f64) -> bool {
        if number < self.ln_scales.len()
            && ln_scale > f64::NEG_INFINITY
            && self.ln_scales[number] > f64::NEG_INFINITY
        {
            self.ln_scales[number] = ln_scale;
            let kept = &mut self.checkpoints[number * vector.len()..][..vector.len()];
            let agreed = agree::<R>(kept, vector);
            kept.copy_from_slice(vector);
            return agreed;
        }
        self.finish = None;
        self.ln_scales.truncate(number);
        self.ln_scales.push(ln_scale);
        self.checkpoints.truncate(number * vector.len());
        let count = (self.steps.len() + self.shift).div_ceil(self.spacing);
        (self.checkpoints).reserve_exact(count * vector.len() - self.checkpoints.len());
        self.checkpoints.extend(vector);
        false
    }

    /// Runs the chunk with lanes across states. Unless `trail` is empty, it gets the vector that each
    /// step ends with.
    pub fn run_alone(&mut self, kernel: Kernel<R>, direction: Direction, trail: &mut [R::Cell]) {
        let mut vector = self.start_vector(kernel, direction).into_owned();
        self.stale = false;
        Alone::with(kernel, self.piece, direction, trail, |alone| {
            for number in 0.. {
                let cursor = self.cursor(number);
                let ln_scale = alone.run(cursor, &mut vector);
                let agreed =
                    cursor.end < self.piece.len() && self.record(number, &vector, ln_scale);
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

    /// Finds the position at which the last path died, by single steps from the checkpoint before.
    fn find_last_path(&self, kernel: Kernel<'a, R>) -> Stop {
        let (number, nodes) = (self.all_ln_scales().count() - 1, kernel.plan.nodes);
        let mut vector = match number {
            0 => self.start_vector(kernel, Direction::Forward).into_owned(),
            _ => self.checkpoints[(number - 1) * nodes..][..nodes].to_vec(),
        };
        let Cursor { piece, step, end } = self.cursor(number);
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
