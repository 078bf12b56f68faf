//! Eight runs that move in step, each through a stretch of its own.

use super::MAX_RUN;
use super::feed::{Cursor, Cursors, Feed};
use super::graph::Direction;
use super::layout::Layout;
use super::plan::Kernel;
use super::semiring::{Scalar, Semiring, dot, rescale_all, top};
use super::step::{self, Buffers, Strided};
use super::vector::{Cell, LANES, LaneSet, Lanes, members, vectorized};
use crate::runtime::workers::{Lent, room};

/// The buffers of a [`Sweep`].
#[derive(Default)]
pub struct Scratch<C: Cell> {
    reach: Vec<C>,
    column: Vec<C>,
    feed: Feed<C>,
}

/// What to keep of each step. An empty buffer keeps nothing.
#[derive(Default)]
pub struct Keep<'a, C> {
    /// The vectors before and after the steps, for [`Sweep::kept_reach`].
    pub reach: bool,
    pub columns: &'a mut [C],
    pub pointers: &'a mut [Lanes],
}

/// How the paths of a piece finish.
#[derive(Clone, Copy, Debug, Default)]
pub struct Finish {
    /// Their log-weight, beyond what rescaling took out before.
    pub ln_p: f64,
    /// The best path's last node.
    pub node: u32,
}

pub struct Sweep<'a, R: Semiring> {
    kernel: Kernel<'a, R>,
    direction: Direction,
    layout: &'a Layout<R>,
    scratch: Lent<'a, Scratch<R::Cell>>,
    cursors: Cursors<'a>,
    /// The row of `scratch.reach` that holds the current vector.
    row: usize,
    since_rescale: usize,
    /// For each lane, the log-weight that rescaling has taken out, if anyone wants it.
    pub gains: Option<[f64; LANES]>,
    /// The lanes that have left the range of the semiring.
    pub strays: LaneSet,
}

impl<'a, R: Semiring> Sweep<'a, R> {
    pub fn new(kernel: Kernel<'a, R>, direction: Direction) -> Self {
        let layout = kernel.layout(direction);
        let mut scratch = kernel.plan.scratch.lend();
        room(&mut scratch.reach, layout.width).fill(Cell::filled(R::ZERO));
        room(&mut scratch.column, layout.height);
        let cursors = [None; LANES];
        Self {
            kernel,
            direction,
            layout,
            scratch,
            cursors,
            row: 0,
            since_rescale: 0,
            gains: None,
            strays: 0,
        }
    }

    fn reach(&mut self) -> &mut [R::Cell] {
        let width = self.layout.width;
        if self.row > 0 {
            self.scratch
                .reach
                .copy_within(self.row * width..(self.row + 1) * width, 0);
            self.row = 0;
        }
        &mut self.scratch.reach[..width]
    }

    /// Starts a run in a lane, from a value for each node.
    pub fn start(&mut self, lane: usize, cursor: Cursor<'a>, vector: &[Scalar<R>]) {
        for (cell, &value) in self.reach().iter_mut().zip(vector) {
            cell.set(lane, value);
        }
        self.cursors[lane] = Some(cursor);
        self.scratch.feed.forget(lane);
        self.since_rescale = usize::MAX;
        self.strays &= !(1 << lane);
        self.take_gain(lane);
    }

    /// Lets a lane that has arrived go on to a later step.
    pub fn extend(&mut self, lane: usize, end: usize) {
        if let Some(cursor) = &mut self.cursors[lane] {
            cursor.end = end;
        }
    }

    /// Idles some lanes.
    pub fn park(&mut self, lanes: LaneSet) {
        let others_go_on = self.active() & !lanes != 0;
        for lane in members(lanes) {
            self.cursors[lane] = None;
            if others_go_on {
                // Left to run on, the values could become subnormal, which is slow.
                self.reach()
                    .iter_mut()
                    .for_each(|cell| cell.set(lane, R::ZERO));
            }
        }
    }

    fn lanes_where(&self, test: impl Fn(&Cursor) -> bool) -> LaneSet {
        (0..LANES).fold(0, |set, lane| {
            set | LaneSet::from(self.cursors[lane].as_ref().is_some_and(&test)) << lane
        })
    }

    pub fn active(&self) -> LaneSet {
        self.lanes_where(|_| true)
    }

    /// The lanes that are at their cursor's end.
    pub fn arrived(&self) -> LaneSet {
        self.lanes_where(|cursor| cursor.step == cursor.end)
    }

    /// Takes at most `limit` steps, stopping where a lane arrives, and tells how many.
    pub fn advance(&mut self, limit: usize, keep: Keep<R::Cell>) -> usize {
        let (plan, layout) = (self.kernel.plan, self.layout);
        if self.since_rescale >= plan.ring.interval() {
            self.rescale();
        }
        let to_arrival = self
            .cursors
            .iter()
            .flatten()
            .fold(MAX_RUN, |steps, cursor| steps.min(cursor.end - cursor.step));
        let wanted = limit
            .min(to_arrival)
            .min(plan.ring.interval() - self.since_rescale);
        self.reach();
        let Scratch {
            reach,
            column,
            feed,
        } = &mut *self.scratch;
        let (factors, steps) = feed.next(self.kernel, self.direction, &self.cursors, wanted);
        if keep.reach {
            reach.resize(
                reach.len().max((steps + 1) * layout.width),
                Cell::filled(R::ZERO),
            );
            self.row = steps;
        }
        let buffers = Buffers {
            reach: Strided {
                cells: reach,
                stride: if keep.reach { layout.width } else { 0 },
            },
            columns: match keep.columns {
                [] => Strided {
                    cells: column,
                    stride: 0,
                },
                cells => Strided {
                    cells,
                    stride: layout.height,
                },
            },
            pointers: keep.pointers,
        };
        self.strays |= step::run(
            self.kernel.model.level,
            plan,
            layout,
            steps,
            factors,
            buffers,
        );
        self.since_rescale += steps;
        self.cursors
            .iter_mut()
            .flatten()
            .for_each(|cursor| cursor.step += steps);
        steps
    }

    /// The vector before each step of the last [`advance`](Self::advance), and the one after all.
    pub fn kept_reach(&self) -> &[R::Cell] {
        &self.scratch.reach[..(self.row + 1) * self.layout.width]
    }

    fn rescale(&mut self) {
        let (ring, nodes, level) = (
            self.kernel.plan.ring,
            self.kernel.plan.nodes,
            self.kernel.model.level,
        );
        let reach = &mut self.reach()[..nodes];
        let (tops, strays) = vectorized!(level, simd => {
            let tops = top::<R, _>(simd, reach);
            (R::Cell::store(tops), rescale_all(simd, ring, reach, tops))
        });
        self.strays |= strays;
        self.since_rescale = 0;
        if let Some(gains) = &mut self.gains {
            for (lane, gain) in gains
                .iter_mut()
                .enumerate()
                .filter(|&(lane, _)| self.cursors[lane].is_some())
            {
                *gain += ring.ln(tops.get(lane));
            }
        }
    }

    /// Writes a lane's vector, scaled so that its likeliest node has probability 1.
    pub fn read(&mut self, lane: usize, vector: &mut Vec<Scalar<R>>) {
        if self.since_rescale > 0 {
            self.rescale();
        }
        let nodes = self.kernel.plan.nodes;
        vector.clear();
        vector.extend(self.reach()[..nodes].iter().map(|cell| cell.get(lane)));
    }

    /// What rescaling has taken out of a lane since this was last asked.
    pub fn take_gain(&mut self, lane: usize) -> f64 {
        self.gains
            .as_mut()
            .map_or(0.0, |gains| std::mem::take(&mut gains[lane]))
    }

    /// Finishes the paths of a lane that is at the end of its piece, going forward. `column` is
    /// its last column, if the caller kept that.
    pub fn finish(&mut self, lane: usize, column: Option<&[R::Cell]>) -> Finish {
        let Some(cursor) = self.cursors[lane] else {
            unreachable!("an idle lane has no paths")
        };
        let (ring, factors) = (
            self.kernel.plan.ring,
            self.kernel.plan.rims.finishes(cursor.piece),
        );
        let column = &column.unwrap_or(&self.scratch.column)[..factors.len()];
        let (total, strays) = vectorized!(self.kernel.model.level, simd => {
            let total = dot::<R, _>(simd, factors.len(), #[inline(always)] |node| {
                (column[node].load(simd), R::Cell::splat(simd, factors[node]))
            });
            (R::Cell::store(total).get(lane), ring.strays(total))
        });
        if R::TRACED {
            self.strays |= strays & 1 << lane;
        }
        Finish {
            ln_p: ring.ln(total),
            node: ring.scalar_tag(total),
        }
    }
}
