//! A stretch of a piece that one lane runs, with the vectors that it passed on the way.

use super::evidence::NoPath;
use super::kernel::feed::Cursor;
use super::kernel::graph::Direction;
use super::kernel::plan::Kernel;
use super::kernel::semiring::{Scalar, Semiring};
use super::kernel::solo::Solo;
use super::kernel::sweep::{Finish, Keep, Sweep};
use super::kernel::vector::{LANES, LaneSet, Lanes, members};
use super::pieces::Piece;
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
    gains: Vec<f64>,
    /// What the piece's last block adds, if the chunk has run that going forward.
    pub finish: Option<Finish>,
    strayed: bool,
}

impl<'a, R: Semiring> Chunk<'a, R> {
    /// A whole piece, with no vectors kept.
    pub fn whole(piece: &'a Piece<'a>) -> Self {
        Self::new(piece, 0..piece.len(), piece.len(), 0, false)
    }

    fn new(
        piece: &'a Piece<'a>,
        steps: Range<usize>,
        block: usize,
        shift: usize,
        follows: bool,
    ) -> Self {
        let (start, ends, gains) = Default::default();
        Self {
            piece,
            steps,
            block,
            shift,
            start,
            follows,
            stale: true,
            ends,
            gains,
            finish: None,
            strayed: false,
        }
    }

    /// Cuts some steps into at most `count` chunks of whole blocks, where the first block is
    /// `shift` steps short.
    pub fn cut(
        piece: &'a Piece<'a>,
        steps: Range<usize>,
        (block, shift): (usize, usize),
        count: usize,
    ) -> impl Iterator<Item = Self> {
        let length = (steps.len() + shift).div_ceil(block).div_ceil(count) * block;
        (0..steps.len() + shift).step_by(length).map(move |from| {
            let own = steps.start + from.saturating_sub(shift)
                ..steps.end.min(steps.start + from + length - shift);
            Self::new(piece, own, block, shift.saturating_sub(from), from > 0)
        })
    }

    fn cursor(&self, block: usize) -> Cursor<'a> {
        let mark = |block: usize| {
            self.steps
                .end
                .min(self.steps.start + (block * self.block).saturating_sub(self.shift))
        };
        Cursor {
            piece: self.piece,
            step: mark(block),
            end: mark(block + 1),
        }
    }

    fn start_vector(&self, kernel: Kernel<R>, direction: Direction, vector: &mut Vec<Scalar<R>>) {
        if self.start.is_empty() {
            kernel.plan.rims.start(
                &kernel.model.mixing,
                self.piece,
                direction,
                self.steps.start,
                vector,
            );
        } else {
            vector.clone_from(&self.start);
        }
    }

    /// The vector after the last step, which must not end the piece.
    pub fn end_vector(&self, nodes: usize) -> &[Scalar<R>] {
        &self.ends[self.ends.len() - nodes..]
    }

    /// Whether nothing can be run from its end.
    pub fn is_lost(&self) -> bool {
        self.strayed || self.all_gains().next_back() == Some(f64::NEG_INFINITY)
    }

    fn all_gains(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.gains
            .iter()
            .copied()
            .chain(self.finish.map(|finish| finish.ln_p))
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
        self.gains.clear();
        self.ends.clear();
        self.stale = true;
    }

    /// Keeps the outcome of a block, and tells whether the run before gave the same vector: from
    /// there on that run was right.
    fn record(&mut self, block: usize, vector: &[Scalar<R>], gain: f64) -> bool {
        if block < self.gains.len()
            && gain > f64::NEG_INFINITY
            && self.gains[block] > f64::NEG_INFINITY
        {
            self.gains[block] = gain;
            let kept = &mut self.ends[block * vector.len()..][..vector.len()];
            let agreed = agree::<R>(kept, vector);
            kept.copy_from_slice(vector);
            return agreed;
        }
        self.finish = None;
        self.gains.truncate(block);
        self.gains.push(gain);
        self.ends.truncate(block * vector.len());
        self.ends.reserve_exact(
            (self.steps.len() + self.shift).div_ceil(self.block) * vector.len() - self.ends.len(),
        );
        self.ends.extend(vector);
        false
    }

    /// Runs the chunk with lanes across states.
    pub fn run_alone(&mut self, solo: &mut Solo<'a, R>) {
        let (kernel, direction) = (solo.kernel, solo.direction);
        let mut vector = Vec::new();
        self.start_vector(kernel, direction, &mut vector);
        self.stale = false;
        for block in 0.. {
            let cursor = self.cursor(block);
            let gain = solo.run(cursor, &mut vector);
            let mut agreed = false;
            if cursor.end < self.piece.len() {
                agreed = self.record(block, &vector, gain);
            } else if direction == Direction::Forward {
                let finish = solo.finish(self.piece);
                self.finish = Some(Finish {
                    ln_p: gain + finish.ln_p,
                    ..finish
                });
            }
            self.strayed |= solo.strayed;
            if agreed || cursor.end == self.steps.end || self.strayed || gain == f64::NEG_INFINITY {
                break;
            }
        }
    }

    /// The log-weight that the chunk adds, going forward from its true start.
    pub fn outcome(&self, kernel: Kernel<'a, R>) -> Result<f64, Stop> {
        match (self.strayed, self.is_lost()) {
            (true, _) => Err(Stop::OutOfRange),
            (_, true) => Err(self.find_last_path(kernel)),
            _ => Ok(self.all_gains().sum()),
        }
    }

    /// Goes through the block in which the last path died, a step at a time.
    fn find_last_path(&self, kernel: Kernel<'a, R>) -> Stop {
        let (block, nodes) = (self.all_gains().count() - 1, kernel.plan.nodes);
        let mut vector = Vec::new();
        match block {
            0 => self.start_vector(kernel, Direction::Forward, &mut vector),
            _ => vector.extend(&self.ends[(block - 1) * nodes..][..nodes]),
        }
        let mut solo = Solo::new(kernel, Direction::Forward);
        let Cursor { piece, step, end } = self.cursor(block);
        let dead = (step..end).find(|&step| {
            solo.run(
                Cursor {
                    piece,
                    step,
                    end: step + 1,
                },
                &mut vector,
            );
            solo.strayed || !solo.is_alive()
        });
        if solo.strayed {
            Stop::OutOfRange
        } else {
            Stop::NoPath(NoPath {
                position: piece.offset + dead.unwrap_or(end),
            })
        }
    }
}

fn agree<R: Semiring>(a: &[Scalar<R>], b: &[Scalar<R>]) -> bool {
    a.iter().zip(b).all(|(&a, &b)| R::agree(a, b))
}

/// Runs up to eight chunks, a lane each, until each ends or agrees with its run before, and
/// tells how many steps that took.
///
/// A traced run writes `pointers` for all lanes at once, so all lanes run until all agree.
pub fn run_batch<'a, R: Semiring>(
    kernel: Kernel<'a, R>,
    direction: Direction,
    chunks: &mut [&mut Chunk<'a, R>],
    pointers: &mut [Lanes],
) -> usize {
    let mut sweep = Sweep::new(kernel, direction, direction == Direction::Forward);
    for (lane, chunk) in chunks.iter_mut().enumerate() {
        if std::mem::take(&mut chunk.stale) || R::TRACED {
            sweep.start(lane, chunk.cursor(0), |vector| {
                chunk.start_vector(kernel, direction, vector)
            });
        }
    }
    let mut blocks = [0; LANES];
    let mut steps = 0;
    let words = kernel.layout(direction).pointer_map.packing.words;
    while sweep.active != 0 {
        let pointers = pointers.get_mut(steps * words..).unwrap_or_default();
        steps += sweep.advance(
            usize::MAX,
            Keep {
                pointers,
                ..Keep::default()
            },
        );
        let ends_piece =
            |&lane: &usize| chunks[lane].cursor(blocks[lane]).end == chunks[lane].piece.len();
        let mut done = members(sweep.arrived)
            .filter(ends_piece)
            .fold(0, |set: LaneSet, lane| set | 1 << lane);
        // Finishing comes first: reading a vector rescales every lane, but not its last column.
        if direction == Direction::Forward {
            sweep.finish(done, None, |lane, finish| {
                chunks[lane].finish = Some(finish)
            });
        }
        let mut agreed: LaneSet = 0;
        for lane in members(sweep.arrived & !done) {
            let (vector, gain) = sweep.read(lane);
            agreed |= LaneSet::from(chunks[lane].record(blocks[lane], vector, gain)) << lane;
            blocks[lane] += 1;
            let next = chunks[lane].cursor(blocks[lane]);
            sweep.extend(lane, next.end);
            done |= LaneSet::from(next.step == next.end || gain == f64::NEG_INFINITY) << lane;
        }
        let strayed = sweep.strays & sweep.active;
        members(strayed).for_each(|lane| chunks[lane].strayed = true);
        done |= strayed;
        let all_agreed = sweep.active & !(done | agreed) == 0;
        sweep.park(if R::TRACED && !all_agreed {
            done
        } else {
            done | agreed
        });
    }
    steps
}
