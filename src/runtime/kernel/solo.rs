//! One run with lanes across states, for a stretch that cannot be cut into chunks.

use super::MAX_RUN;
use super::feed::Cursor;
use super::graph::Direction;
use super::inflow::{SoloLayout, push_by_node};
use super::plan::Kernel;
use super::semiring::{Scalar, Semiring, rescale_all, top};
use super::sparse::IntoSilent;
use super::sweep::Finish;
use super::vector::{Cell, LANES, lane_numbers, vectorized};
use crate::runtime::lookup::Rare;
use crate::runtime::pieces::Piece;
use crate::tables::{CodesRef, each_width};
use fearless_simd::Simd;

pub struct Solo<'a, R: Semiring> {
    pub kernel: Kernel<'a, R>,
    pub direction: Direction,
    layout: &'a SoloLayout<R>,
    reach: Vec<R::Cell>,
    column: Vec<R::Cell>,
    /// The column of the next step, while it is made.
    next: Vec<R::Cell>,
    /// If wanted, `reach` after each step.
    trail: Option<Vec<R::Cell>>,
    staged: Vec<R::Cell>,
    by_class: Vec<Scalar<R>>,
    rare: Vec<Rare<Scalar<R>>>,
    /// Whether a value has left the range of the semiring.
    pub strayed: bool,
}

impl<'a, R: Semiring> Solo<'a, R> {
    pub fn new(kernel: Kernel<'a, R>, direction: Direction) -> Self {
        let layout = kernel.solo_layout(direction);
        let column = vec![Cell::filled(R::ZERO); layout.height];
        let (staged, by_class, rare) = Default::default();
        Self {
            kernel,
            direction,
            layout,
            reach: column[..layout.inflows.len()].to_vec(),
            next: column.clone(),
            column,
            trail: None,
            staged,
            by_class,
            rare,
            strayed: false,
        }
    }

    /// Makes the run remember its steps for [`before`](Self::before).
    pub fn with_trail(mut self, steps: usize) -> Self {
        self.trail = Some(Vec::with_capacity(steps * self.reach.len()));
        self
    }

    /// The node at a step on the best path to `node` at the next.
    pub fn before(&self, step: usize, node: u32) -> u32 {
        let trail = self.trail.as_ref().expect("the run kept a trail");
        let cell = &trail[step * self.reach.len() + node as usize / LANES];
        self.kernel
            .plan
            .ring
            .scalar_tag(cell.get(node as usize % LANES))
    }

    /// Takes a vector through the cursor's steps, and returns the log-weight that rescaling took
    /// out. The vector comes back scaled so that its likeliest node has probability 1, unless the
    /// steps end the piece.
    pub fn run(&mut self, mut cursor: Cursor, vector: &mut [Scalar<R>]) -> f64 {
        for (node, &value) in vector.iter().enumerate() {
            self.reach[node / LANES].set(node % LANES, value);
        }
        let mut gain = self.rescale();
        while cursor.step < cursor.end && !self.strayed {
            let steps = self
                .kernel
                .plan
                .ring
                .interval()
                .min(cursor.end - cursor.step);
            self.take_steps(&cursor, steps);
            cursor.step += steps;
            if cursor.step < cursor.piece.len() {
                gain += self.rescale();
            }
        }
        for (node, value) in vector.iter_mut().enumerate() {
            *value = self.reach[node / LANES].get(node % LANES);
        }
        gain
    }

    /// Whether some path emits the last symbol that was run.
    pub fn is_alive(&self) -> bool {
        let value = |node: usize| self.column[node / LANES].get(node % LANES);
        (0..self.kernel.plan.nodes)
            .any(|node| self.kernel.plan.ring.ln(value(node)) > f64::NEG_INFINITY)
    }

    /// Finishes the paths after a run to the end of `piece`, going forward.
    pub fn finish(&self, piece: &Piece) -> Finish {
        let (ring, factors) = (
            self.kernel.plan.ring,
            self.kernel.plan.rims.finishes(piece.open_end),
        );
        let total = vectorized!(self.kernel.model.level, simd => {
            let total = R::dot(simd, factors.len(), #[inline(always)] |node| {
                let value = self.column[node / LANES].get(node % LANES);
                (R::Cell::splat(simd, value), R::Cell::splat(simd, factors[node]))
            });
            R::Cell::store(total).get(0)
        });
        Finish {
            ln_p: ring.ln(total),
            node: ring.scalar_tag(total),
        }
    }

    fn rescale(&mut self) -> f64 {
        let ring = self.kernel.plan.ring;
        let (top, strays) = vectorized!(self.kernel.model.level, simd => {
            let mut top = top::<R, _>(simd, &self.reach);
            for distance in [4, 2, 1] {
                top = R::larger(top, R::Cell::store(top).pick(lane_numbers(simd) ^ distance));
            }
            (R::Cell::store(top).get(0), rescale_all(simd, ring, &mut self.reach, top))
        });
        self.strayed |= strays != 0;
        ring.ln(top)
    }

    fn take_steps(&mut self, cursor: &Cursor, steps: usize) {
        let (kernel, layout) = (self.kernel, self.layout);
        let mut rows: [u32; MAX_RUN] = std::array::from_fn(|step| step as u32);
        let rows = &mut rows[..steps];
        let by_code = !layout.by_code.is_empty() && cursor.piece.constraint.is_none();
        if by_code {
            let codes = cursor.piece.symbols.slice(self.direction.positions(
                cursor.piece,
                cursor.step,
                steps,
            ));
            each_width!(CodesRef, codes, codes => rows.iter_mut().zip(codes).for_each(|(row, &code)| *row = code.into()));
            if self.direction == Direction::Backward {
                rows.reverse();
            }
        } else {
            self.stage(cursor, steps);
        }
        vectorized!(kernel.model.level, simd => self.recur(simd, by_code, rows));
    }

    /// One step for each of `rows`, which name rows of the factors by code or of those staged.
    #[inline(always)]
    fn recur<S: Simd>(&mut self, simd: S, by_code: bool, rows: &[u32]) {
        let (ring, layout, width) = (self.kernel.plan.ring, self.layout, self.reach.len());
        let factors = if by_code {
            &layout.by_code[..]
        } else {
            &self.staged[..]
        };
        let row =
            |step: usize| &factors[rows[step.min(rows.len() - 1)] as usize * width..][..width];
        let (reach, inflows) = (&mut self.reach[..], &layout.inflows[..width]);
        let (mut column, mut next) = (&mut self.column[..], &mut self.next[..]);
        for ((weighed, reached), factor) in next.iter_mut().zip(&*reach).zip(row(0)) {
            *weighed = Cell::store(ring.untag(R::times(reached.load(simd), factor.load(simd))));
        }
        let mut strays = 0;
        for step in 0..rows.len() {
            (column, next) = (next, column);
            let mut silent = IntoSilent::<R, true> {
                ring,
                column,
                strays,
            };
            layout.silent.apply(simd, &mut silent);
            strays = silent.strays;
            // Each step waits for the one before, so the sums are weighed while still in registers.
            let (factors, next) = (row(step + 1), &mut next[..width]);
            for cell in 0..width {
                let sum = inflows[cell].sum(simd, cell, column);
                reach[cell] = Cell::store(sum);
                next[cell] = Cell::store(ring.untag(R::times(sum, factors[cell].load(simd))));
            }
            if let Some(trail) = self.trail.as_mut().filter(|_| R::TRACED) {
                trail.extend_from_slice(reach);
            }
        }
        if rows.len() % 2 == 1 {
            std::mem::swap(&mut self.column, &mut self.next);
        }
        self.strayed |= strays != 0;
    }

    fn stage(&mut self, cursor: &Cursor, steps: usize) {
        let (lookup, never) = (&self.kernel.model.lookup, R::NEVER);
        self.by_class.resize(steps * lookup.classes, never);
        self.rare.resize_with(lookup.families.len(), Rare::default);
        let mut starts = [0; MAX_RUN];
        for ((family, table), rare) in lookup
            .families
            .iter()
            .zip(&self.kernel.plan.factors)
            .zip(&mut self.rare)
        {
            rare.trim();
            cursor.find_rows(
                self.kernel,
                self.direction,
                (family, rare),
                &mut starts[..steps],
            );
            let width = family.emissions.len();
            for (row, &start) in self.by_class.chunks_mut(lookup.classes).zip(&starts) {
                row[family.first_class..][..width]
                    .copy_from_slice(&rare.row(table, start)[..width]);
            }
        }
        self.staged.clear();
        for (step, row) in self.by_class.chunks(lookup.classes).enumerate() {
            let first = self.staged.len();
            push_by_node(self.kernel, row, &mut self.staged);
            let piece = cursor.piece;
            let set = piece.set_at(self.direction.position(piece, cursor.step + step));
            for node in (0..self.kernel.plan.nodes).take_while(|_| set.is_some()) {
                if !piece.allows(set, node) {
                    self.staged[first + node / LANES].set(node % LANES, never);
                }
            }
        }
    }
}
