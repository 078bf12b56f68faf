//! One run through a piece, with lanes across states.

use super::cursor::Cursor;
use crate::runtime::emission::stage::Stager;
use crate::runtime::gaps::Piece;
use crate::runtime::kernel::across_states::recurrence::StateRecurrence;
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::semiring::{Finish, MAX_STEPS, Scalar, Semiring};
use crate::runtime::prepared::Kernel;
use crate::runtime::workers::room;
use crate::vector::LANES;

/// A long run lets the caller cancel it after each of this many steps.
pub const REPORT_STEPS: usize = 1 << 14;

pub struct Alone<'a, R: Semiring> {
    pub kernel: Kernel<'a, R>,
    pub direction: Direction,
    pub recurrence: StateRecurrence<'a, R>,
    stager: Stager<'a, R>,
    /// Unless empty, gets the vector that each step ends with.
    pub trail: &'a mut [R::Cell],
}

impl<R: Semiring> Alone<'_, R> {
    /// Sets up a run in borrowed memory, and calls `work` with it.
    pub fn with<T>(
        kernel: Kernel<R>,
        piece: &Piece,
        direction: Direction,
        trail: &mut [R::Cell],
        work: impl FnOnce(&mut Alone<R>) -> T,
    ) -> T {
        let (layout, mut cells) = (kernel.plan.state_layout(direction), kernel.plan.rows.lend());
        let cells = room(&mut cells, 3 * layout.height);
        let recurrence = StateRecurrence::new(kernel.plan.ring, kernel.model.level, layout, cells);
        let stager = kernel.stager(piece.is_constrained());
        work(&mut Alone {
            kernel,
            direction,
            recurrence,
            stager,
            trail,
        })
    }

    /// Takes a vector through the cursor's steps, and returns the logarithm of what rescaling took
    /// out. The vector comes back with a likeliest value of 1, unless the steps end the piece.
    pub fn run(&mut self, mut cursor: Cursor, vector: &mut [Scalar<R>]) -> f64 {
        let (recurrence, width) = (&mut self.recurrence, vector.len().div_ceil(LANES));
        recurrence.set_vector(vector);
        let mut ln_scale = recurrence.rescale();
        let mut rows = [0; LANES * MAX_STEPS];
        let mut next_report = cursor.step + REPORT_STEPS;
        while cursor.step < cursor.end && !recurrence.out_of_range {
            if cursor.step >= next_report {
                (self.kernel.progress)(0);
                next_report += REPORT_STEPS;
            }
            let rows = &mut rows[..self.stager.most_positions().min(cursor.end - cursor.step)];
            let positions = cursor.positions(self.direction, rows.len());
            let (factors, remainder) = self.stager.across_states(cursor.piece, positions, rows);
            ln_scale += remainder.ln_scales.map_or(0.0, |ln_scales| ln_scales.0[0]);
            recurrence.out_of_range |= remainder.out_of_range != 0;
            if self.direction == Direction::Backward {
                rows.reverse();
            }
            for rows in rows.chunks(self.kernel.plan.ring.interval()) {
                let trail = self.trail.get_mut(cursor.step * width..);
                recurrence.advance(factors, rows, trail.unwrap_or_default());
                cursor.step += rows.len();
                if cursor.step < cursor.piece.len() {
                    ln_scale += recurrence.rescale();
                }
            }
        }
        recurrence.get_vector(vector);
        ln_scale
    }

    /// Whether some path emits the last symbol that was run.
    pub fn is_alive(&self) -> bool {
        let plan = self.kernel.plan;
        (0..plan.nodes)
            .any(|node| plan.ring.ln(self.recurrence.last_value(node)) > f64::NEG_INFINITY)
    }

    /// Finishes the paths after a run to the end of `piece`, going forward.
    pub fn finish(&self, piece: &Piece, ln_scale: f64) -> Finish {
        let factors = &self.kernel.plan.boundary.finishes[usize::from(piece.open_end)];
        self.recurrence.finish(factors, ln_scale)
    }
}
