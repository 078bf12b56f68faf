//! One run with lanes across states, for a stretch that cannot be cut into chunks.

use super::layout::StateLayout;
use crate::runtime::kernel::semiring::{Finish, Scalar, Semiring, rescale_all, top};
use crate::runtime::kernel::sparse::IntoSilent;
use crate::vector::cell::Cell;
use crate::vector::{LANES, lane_numbers, vectorized};
use fearless_simd::{Level, Simd};

pub struct StateRecurrence<'a, R: Semiring> {
    ring: R,
    level: Level,
    layout: &'a StateLayout<R>,
    /// The weight of the paths that reach each node at the next step.
    reach: &'a mut [R::Cell],
    column: &'a mut [R::Cell],
    /// The column of the next step, while it is made.
    next: &'a mut [R::Cell],
    /// Whether a value has left the range of the semiring.
    pub out_of_range: bool,
}

impl<'a, R: Semiring> StateRecurrence<'a, R> {
    /// `cells` has room for three columns.
    pub fn new(
        ring: R,
        level: Level,
        layout: &'a StateLayout<R>,
        cells: &'a mut [R::Cell],
    ) -> Self {
        cells.fill(Cell::filled(R::ZERO));
        let (reach, rest) = cells.split_at_mut(layout.inflows.len());
        let (column, next) = rest.split_at_mut(layout.height);
        Self {
            ring,
            level,
            layout,
            reach,
            column,
            next,
            out_of_range: false,
        }
    }

    pub fn set_vector(&mut self, vector: &[Scalar<R>]) {
        for (node, &value) in vector.iter().enumerate() {
            self.reach[node / LANES].set(node % LANES, value);
        }
    }

    pub fn get_vector(&self, vector: &mut [Scalar<R>]) {
        for (node, value) in vector.iter_mut().enumerate() {
            *value = self.reach[node / LANES].get(node % LANES);
        }
    }

    /// A node's value after the last symbol.
    pub fn last_value(&self, node: usize) -> Scalar<R> {
        self.column[node / LANES].get(node % LANES)
    }

    /// Finishes the paths with a factor for each node.
    pub fn finish(&self, factors: &[Scalar<R>], ln_scale: f64) -> Finish {
        let total = vectorized!(self.level, simd => {
            let total = R::dot(simd, factors.len(), #[inline(always)] |node| {
                (R::Cell::splat(simd, self.last_value(node)), R::Cell::splat(simd, factors[node]))
            });
            R::Cell::store(total).get(0)
        });
        Finish::new(self.ring, total, ln_scale)
    }

    /// Divides the vector by its likeliest value, and returns the logarithm of that.
    pub fn rescale(&mut self) -> f64 {
        let ring = self.ring;
        let (top, out_of_range) = vectorized!(self.level, simd => {
            let mut top = top::<R, _>(simd, self.reach);
            for distance in [4, 2, 1] {
                top = R::larger(top, R::Cell::store(top).pick(lane_numbers(simd) ^ distance));
            }
            (R::Cell::store(top).get(0), rescale_all(simd, ring, self.reach, top))
        });
        self.out_of_range |= out_of_range != 0;
        ring.ln(top)
    }

    /// Takes one step for each of `rows`, which number the rows of `factors`. Unless `trail` is
    /// empty, it gets the vector that each step ends with.
    pub fn advance(&mut self, factors: &[R::Cell], rows: &[u32], trail: &mut [R::Cell]) {
        vectorized!(self.level, simd => self.steps(simd, factors, rows, trail));
    }

    #[inline(always)]
    fn steps<S: Simd>(
        &mut self,
        simd: S,
        factors: &[R::Cell],
        rows: &[u32],
        trail: &mut [R::Cell],
    ) {
        let (ring, layout, width) = (self.ring, self.layout, self.reach.len());
        let row =
            |step: usize| &factors[rows[step.min(rows.len() - 1)] as usize * width..][..width];
        let (reach, inflows) = (&mut self.reach[..], &layout.inflows[..width]);
        let (mut column, mut next) = (&mut self.column[..], &mut self.next[..]);
        for ((weighed, reached), factor) in next.iter_mut().zip(&*reach).zip(row(0)) {
            *weighed = Cell::store(ring.untag(R::times(reached.load(simd), factor.load(simd))));
        }
        let mut out_of_range = 0;
        for step in 0..rows.len() {
            (column, next) = (next, column);
            let mut silent = IntoSilent::<R, true> {
                ring,
                column,
                out_of_range,
            };
            layout.silent.apply(simd, &mut silent);
            out_of_range = silent.out_of_range;
            // Each step waits for the one before, so the sums are weighed while still in registers.
            let (factors, next) = (row(step + 1), &mut next[..width]);
            for cell in 0..width {
                let sum = inflows[cell].sum(simd, cell, column);
                reach[cell] = Cell::store(sum);
                next[cell] = Cell::store(ring.untag(R::times(sum, factors[cell].load(simd))));
            }
            if R::TRACED && !trail.is_empty() {
                trail[step * width..][..width].copy_from_slice(reach);
            }
        }
        if rows.len() % 2 == 1 {
            std::mem::swap(&mut self.column, &mut self.next);
        }
        self.out_of_range |= out_of_range != 0;
    }
}
