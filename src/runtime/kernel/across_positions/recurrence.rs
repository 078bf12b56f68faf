//! Eight runs that move in step, and the rescaling that keeps their values in range.

use super::factors::{Factors, Remainder};
use super::layout::Layout;
use super::step::{Buffers, RowOrder, Steps};
use crate::runtime::kernel::semiring::{Finish, Scalar, Semiring, Summing, rescale_all, top};
use crate::vector::cell::Cell;
use crate::vector::{LANES, LaneSet, Lanes, members, vectorized};
use fearless_simd::Level;
use std::f64::consts::LN_2;

/// What to keep of each step, in rows of [`Layout::height`] cells. An empty buffer keeps nothing.
#[derive(Default)]
pub struct Keep<'a, C> {
    /// The vector that each step ends with: the weight of reaching each node next.
    pub reach: &'a mut [C],
    /// Unless empty, `reach` is multiplied by these, and the first step has the last row of both.
    pub weights: &'a [C],
    /// The vector after each step's symbol, with the silent states. It needs one row more.
    pub columns: &'a mut [C],
    pub pointers: &'a mut [Lanes],
}

pub struct Recurrence<'a, R: Semiring> {
    ring: R,
    level: Level,
    layout: &'a Layout<R>,
    /// Two rows. One holds the current vector, and the other the last column.
    rows: &'a mut [R::Cell],
    current: usize,
    since_rescale: usize,
    /// What has been taken out of each lane: a power of two, and the logarithm of a further factor.
    exponents: Lanes,
    ln_scales: [f64; LANES],
    /// The lanes that have left the range of the semiring.
    pub out_of_range: LaneSet,
}

impl<'a, R: Semiring> Recurrence<'a, R> {
    /// Starts with no path in any lane. `rows` has room for two.
    pub fn new(ring: R, level: Level, layout: &'a Layout<R>, rows: &'a mut [R::Cell]) -> Self {
        rows[..layout.height].fill(Cell::filled(R::ZERO));
        Self {
            ring,
            level,
            layout,
            rows,
            current: 0,
            since_rescale: 0,
            exponents: Lanes::default(),
            ln_scales: [0.0; LANES],
            out_of_range: 0,
        }
    }

    /// The weight of the paths that reach each node at the next step.
    pub fn vector(&mut self) -> &mut [R::Cell] {
        &mut self.rows[self.current * self.layout.height..][..self.layout.nodes]
    }

    /// One lane of the [`vector`](Self::vector).
    pub fn lane(&mut self, lane: usize) -> impl Iterator<Item = Scalar<R>> {
        self.vector().iter().map(move |cell| cell.get(lane))
    }

    /// Starts a run in a lane, from a value for each node.
    pub fn start(&mut self, lane: usize, values: &[Scalar<R>]) {
        for (cell, &value) in self.vector().iter_mut().zip(values) {
            cell.set(lane, value);
        }
        self.since_rescale = usize::MAX;
        self.out_of_range &= !(1 << lane);
        self.take_ln_scale(lane);
    }

    /// Ends the run in a lane. Left to run on, its values could become subnormal, which is slow.
    pub fn stop(&mut self, lane: usize) {
        self.vector()
            .iter_mut()
            .for_each(|cell| cell.set(lane, R::ZERO));
    }

    /// Notes what was left out of the factors of some steps.
    pub fn add_remainder(&mut self, remainder: Remainder) {
        if let Some(more) = remainder.ln_scales {
            (self.ln_scales.iter_mut().zip(more.0)).for_each(|(sum, more)| *sum += more);
        }
        self.out_of_range |= remainder.out_of_range;
    }

    /// The logarithm of all that has been taken out of a lane since the last call.
    pub fn take_ln_scale(&mut self, lane: usize) -> f64 {
        std::mem::take(&mut self.exponents.0[lane]) * LN_2
            + std::mem::take(&mut self.ln_scales[lane])
    }

    /// Takes some steps. `rescaled` is told each step before which the vector was divided, and by
    /// what.
    pub fn advance(
        &mut self,
        factors: Factors<R::Cell>,
        steps: usize,
        keep: Keep<R::Cell>,
        mut rescaled: impl FnMut(usize, R::Cell),
    ) {
        let (interval, height) = (self.ring.interval(), self.layout.height);
        let words = self.layout.pointer_map.packing.words;
        for done in (0..steps).step_by(interval) {
            let count = interval.min(steps - done);
            if self.since_rescale > interval - count {
                rescaled(done, self.rescale(0));
            }
            let keep = Keep {
                weights: &[],
                reach: keep.reach.get_mut(done * height..).unwrap_or_default(),
                columns: keep.columns.get_mut(done * height..).unwrap_or_default(),
                pointers: keep.pointers.get_mut(done * words..).unwrap_or_default(),
            };
            self.advance_unscaled(factors.skip(done), count, keep);
            self.since_rescale += count;
        }
    }

    /// Takes some steps with no rescaling.
    pub fn advance_unscaled(
        &mut self,
        factors: Factors<R::Cell>,
        count: usize,
        keep: Keep<R::Cell>,
    ) {
        let (ring, layout) = (self.ring, self.layout);
        let row = |row: usize| row * layout.height..(row + 1) * layout.height;
        let (rows, order) = if keep.columns.is_empty() {
            (&mut *self.rows, RowOrder::Alternating(self.current))
        } else {
            keep.columns[row(0)].copy_from_slice(&self.rows[row(self.current)]);
            (&mut *keep.columns, RowOrder::Kept)
        };
        let steps = Steps {
            ring,
            layout,
            count,
        };
        let buffers = Buffers {
            rows,
            order,
            reach: keep.reach,
            weights: keep.weights,
            pointers: keep.pointers,
        };
        self.out_of_range |= steps.run(self.level, factors, buffers);
        match order {
            RowOrder::Alternating(_) => self.current = order.row(count),
            RowOrder::Kept => {
                self.rows[row(self.current)].copy_from_slice(&keep.columns[row(count)])
            }
        }
    }

    /// Divides each lane by about its likeliest value, and returns the divisors. The `exact` lanes
    /// are left with a likeliest value of 1. The others are divided by a power of two, which changes
    /// no digit, so that a lane's result does not depend on when its neighbours are rescaled.
    pub fn rescale(&mut self, exact: LaneSet) -> R::Cell {
        let (ring, level) = (self.ring, self.level);
        let vector = &mut self.rows[self.current * self.layout.height..][..self.layout.nodes];
        self.since_rescale = 0;
        vectorized!(level, simd => {
            let tops = top::<R, _>(simd, vector);
            let (rounded, exponents) = R::round_down(simd, tops);
            let (tops, mut divisors) = (R::Cell::store(tops), R::Cell::store(rounded));
            let before = self.exponents;
            self.exponents = Lanes::store(before.load(simd) + exponents);
            for lane in members(exact) {
                divisors.set(lane, tops.get(lane));
                self.exponents.0[lane] = before.0[lane];
                self.ln_scales[lane] += ring.ln(tops.get(lane));
            }
            self.out_of_range |= rescale_all(simd, ring, vector, divisors.load(simd));
            divisors
        })
    }

    /// Finishes the paths of some lanes. `factors` has a factor for each node at a closed end, and
    /// one for the lanes that are `open`. `column` is their last column, if the caller kept that.
    pub fn finish(
        &mut self,
        lanes: LaneSet,
        open: LaneSet,
        factors: &[Vec<Scalar<R>>; 2],
        column: Option<&[R::Cell]>,
        mut visit: impl FnMut(usize, Finish),
    ) {
        let ends = [lanes & !open, lanes & open].into_iter().zip(factors);
        for (lanes, factors) in ends.filter(|&(lanes, _)| lanes != 0) {
            let last = &self.rows[(1 - self.current) * self.layout.height..];
            let column = &column.unwrap_or(last)[..factors.len()];
            let totals = vectorized!(self.level, simd => {
                R::Cell::store(R::dot(simd, column.len(), #[inline(always)] |node| {
                    (column[node].load(simd), R::Cell::splat(simd, factors[node]))
                }))
            });
            for lane in members(lanes) {
                let ln_scale = self.take_ln_scale(lane);
                visit(lane, Finish::new(self.ring, totals.get(lane), ln_scale));
            }
        }
    }
}

impl<R: Summing> Recurrence<'_, R> {
    /// Rescales a backward vector as the forward pass rescaled its own at this position, so that
    /// forward × backward keeps its sum (Rabiner 1989, section V.A).
    pub fn rescale_with_forward(&mut self, forward: &[R::Cell], divisors: R::Cell) {
        vectorized!(self.level, simd => {
            let divisors = divisors.load(simd);
            for (cell, forward) in self.vector().iter_mut().zip(forward) {
                *cell = Cell::store(R::rescale_backward(cell.load(simd), forward.load(simd), divisors));
            }
        });
    }
}
