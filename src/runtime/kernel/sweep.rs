//! Eight runs that move in step, each through a stretch of its own.

use super::MAX_RUN;
use super::feed::{Cursor, Cursors, Feed};
use super::graph::Direction;
use super::layout::Layout;
use super::plan::Kernel;
use super::semiring::{Scalar, Semiring, rescale_all, top};
use super::step::{Buffers, RowOrder, Steps};
use super::vector::{Cell, LANES, LaneSet, Lanes, members, vectorized};
use crate::runtime::workers::{Lent, room};

/// The buffers of a [`Sweep`].
#[derive(Default)]
pub struct Scratch<C: Cell> {
    rows: Vec<C>,
    vector: Vec<C::Scalar>,
    feed: Feed<C>,
}

/// What to keep of each step. An empty buffer keeps nothing. A row is [`Layout::height`] cells,
/// and there must be room for one more than there are steps.
#[derive(Default)]
pub struct Keep<'a, C> {
    /// The vector before each step, and the one after the last.
    pub reach: &'a mut [C],
    /// The vector after each step's symbol, with the silent states.
    pub columns: &'a mut [C],
    pub pointers: &'a mut [Lanes],
}

/// How the paths of a piece finish.
#[derive(Clone, Copy, Debug, Default)]
pub struct Finish {
    /// Their log-weight, since the vector was last read.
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
    /// Which of the two rows holds the current vector. The other holds the last column.
    row: usize,
    since_rescale: usize,
    /// For each lane, the log-weight that rescaling has taken out, if anyone wants it.
    gains: Option<[f64; LANES]>,
    pub active: LaneSet,
    /// The lanes that the last [`advance`](Self::advance) took to their cursor's end.
    pub arrived: LaneSet,
    /// The lanes that have left the range of the semiring.
    pub strays: LaneSet,
}

impl<'a, R: Semiring> Sweep<'a, R> {
    /// Gains cost a logarithm each, so they are added up only if `scored`.
    pub fn new(kernel: Kernel<'a, R>, direction: Direction, scored: bool) -> Self {
        let layout = kernel.layout(direction);
        let mut scratch = kernel.plan.scratch.lend();
        room(&mut scratch.rows, 2 * layout.height)[..layout.height].fill(Cell::filled(R::ZERO));
        let (cursors, gains) = ([None; LANES], scored.then_some([0.0; LANES]));
        Self {
            kernel,
            direction,
            layout,
            scratch,
            cursors,
            row: 0,
            since_rescale: 0,
            gains,
            active: 0,
            arrived: 0,
            strays: 0,
        }
    }

    fn reach(&mut self) -> &mut [R::Cell] {
        &mut self.scratch.rows[self.row * self.layout.height..][..self.kernel.plan.nodes]
    }

    /// Starts a run in a lane, from the value that `write` gives each node.
    pub fn start(
        &mut self,
        lane: usize,
        cursor: Cursor<'a>,
        write: impl FnOnce(&mut Vec<Scalar<R>>),
    ) {
        let Scratch { rows, vector, feed } = &mut *self.scratch;
        write(vector);
        for (cell, &value) in rows[self.row * self.layout.height..]
            .iter_mut()
            .zip(&*vector)
        {
            cell.set(lane, value);
        }
        feed.stage.forget(lane);
        self.cursors[lane] = Some(cursor);
        self.since_rescale = MAX_RUN;
        self.active |= 1 << lane;
        self.strays &= !(1 << lane);
    }

    /// Lets a lane that has arrived go on to a later step.
    pub fn extend(&mut self, lane: usize, end: usize) {
        if let Some(cursor) = &mut self.cursors[lane] {
            cursor.end = end;
        }
    }

    /// Idles some lanes.
    pub fn park(&mut self, lanes: LaneSet) {
        self.active &= !lanes;
        for lane in members(lanes) {
            self.cursors[lane] = None;
            if self.active != 0 {
                // Left to run on, the values could become subnormal, which is slow.
                self.reach()
                    .iter_mut()
                    .for_each(|cell| cell.set(lane, R::ZERO));
            }
        }
    }

    /// Takes at most `limit` steps at one scale, stopping where a lane arrives, and tells how many.
    pub fn advance(&mut self, limit: usize, keep: Keep<R::Cell>) -> usize {
        let (plan, layout, interval) = (
            self.kernel.plan,
            self.layout,
            self.kernel.plan.ring.interval(),
        );
        let mut wanted = self
            .cursors
            .iter()
            .flatten()
            .fold(limit.min(interval), |steps, cursor| {
                steps.min(cursor.end - cursor.step)
            });
        // A score is rescaled at its own fixed steps, so its digits do not depend on other lanes.
        if self.since_rescale + if self.gains.is_some() { 1 } else { wanted } > interval {
            self.rescale();
        }
        wanted = wanted.min(interval - self.since_rescale);

        let Scratch { rows, feed, .. } = &mut *self.scratch;
        let (factors, count) = feed.next(self.kernel, self.direction, &self.cursors, wanted);
        let (steps, level) = (
            Steps {
                plan,
                layout,
                count,
            },
            self.kernel.model.level,
        );
        let row = |row: usize| row * layout.height..(row + 1) * layout.height;
        let Keep {
            reach,
            columns,
            pointers,
        } = keep;
        if columns.is_empty() {
            let order = RowOrder::Alternating(self.row);
            self.strays |= steps.run(
                level,
                factors,
                Buffers {
                    rows,
                    order,
                    reach,
                    pointers,
                },
            );
            self.row = order.row(count);
        } else {
            columns[row(0)].copy_from_slice(&rows[row(self.row)]);
            self.strays |= steps.run(
                level,
                factors,
                Buffers {
                    rows: columns,
                    order: RowOrder::Kept,
                    reach,
                    pointers,
                },
            );
            rows[row(self.row)].copy_from_slice(&columns[row(count)]);
        }
        if !reach.is_empty() {
            reach[row(count)].copy_from_slice(&rows[row(self.row)]);
        }

        self.since_rescale += count;
        self.arrived = 0;
        for (lane, cursor) in self.cursors.iter_mut().enumerate() {
            if let Some(cursor) = cursor {
                cursor.step += count;
                self.arrived |= LaneSet::from(cursor.step == cursor.end) << lane;
            }
        }
        count
    }

    fn rescale(&mut self) {
        let (ring, level) = (self.kernel.plan.ring, self.kernel.model.level);
        let reach = self.reach();
        let (tops, strays) = vectorized!(level, simd => {
            let tops = top::<R, _>(simd, reach);
            (R::Cell::store(tops), rescale_all(simd, ring, reach, tops))
        });
        self.strays |= strays;
        self.since_rescale = 0;
        if let Some(gains) = &mut self.gains {
            members(self.active).for_each(|lane| gains[lane] += ring.ln(tops.get(lane)));
        }
    }

    /// A lane's vector, scaled so that its likeliest node has probability 1, and the log-weight
    /// that rescaling has taken out since the last time.
    pub fn read(&mut self, lane: usize) -> (&[Scalar<R>], f64) {
        if self.since_rescale > 0 {
            self.rescale();
        }
        let Scratch { rows, vector, .. } = &mut *self.scratch;
        vector.clear();
        vector.extend(
            rows[self.row * self.layout.height..][..self.kernel.plan.nodes]
                .iter()
                .map(|cell| cell.get(lane)),
        );
        (
            vector,
            self.gains
                .as_mut()
                .map_or(0.0, |gains| std::mem::take(&mut gains[lane])),
        )
    }

    /// Finishes the paths of lanes that have just come forward to the end of their piece. `column`
    /// is their last column, if the caller kept that.
    pub fn finish(
        &self,
        lanes: LaneSet,
        column: Option<&[R::Cell]>,
        mut visit: impl FnMut(usize, Finish),
    ) {
        let (plan, level) = (self.kernel.plan, self.kernel.model.level);
        let column = &column.unwrap_or(&self.scratch.rows[(1 - self.row) * self.layout.height..])
            [..plan.nodes];
        let mut totals = [None; 2];
        for lane in members(lanes) {
            let open = self.cursors[lane].is_some_and(|cursor| cursor.piece.open_end);
            let totals = totals[usize::from(open)].get_or_insert_with(|| {
                let factors = plan.rims.finishes(open);
                vectorized!(level, simd => {
                    let total = R::dot(simd, column.len(), #[inline(always)] |node| {
                        (column[node].load(simd), R::Cell::splat(simd, factors[node]))
                    });
                    R::Cell::store(total)
                })
            });
            let (total, gain) = (
                totals.get(lane),
                self.gains.map_or(0.0, |gains| gains[lane]),
            );
            visit(
                lane,
                Finish {
                    ln_p: gain + plan.ring.ln(total),
                    node: plan.ring.scalar_tag(total),
                },
            );
        }
    }
}
