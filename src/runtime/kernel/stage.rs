//! Emission factors that cannot be picked by a code: rows of tables, turned into lanes.

use super::feed::{Cursor, Cursors};
use super::graph::Direction;
use super::plan::Kernel;
use super::semiring::Semiring;
use super::vector::{Cell, LANES, vectorized};
use crate::runtime::lookup::{Rare, TILE};
use crate::runtime::workers::room;
use fearless_simd::Simd;
use std::ops::Range;

/// The buffers of a [`Stager`].
#[derive(Default)]
pub struct Stage<C: Cell> {
    /// For each family, where each lane's row for each step starts, and the rare rows.
    families: Vec<(Box<Starts>, Rare<C::Scalar>)>,
    by_class: Vec<C>,
    by_node: Vec<C>,
    /// For each node, a factor of one in the lanes whose constraint allows it.
    allowed: Vec<C>,
    /// Which set each lane of `allowed` holds: `Some(None)` for no constraint.
    held: [Option<Option<u32>>; LANES],
}

type Starts = [[u32; TILE]; LANES];

impl<C: Cell> Stage<C> {
    /// To be called when a lane turns to another piece.
    pub fn forget(&mut self, lane: usize) {
        self.held[lane] = None;
    }
}

/// The factors of the next steps of some cursors.
pub struct Stager<'a, R: Semiring> {
    stage: &'a mut Stage<R::Cell>,
    kernel: Kernel<'a, R>,
    direction: Direction,
    cursors: &'a Cursors<'a>,
    constrained: bool,
}

impl<'a, R: Semiring> Stager<'a, R> {
    pub fn new(
        stage: &'a mut Stage<R::Cell>,
        kernel: Kernel<'a, R>,
        direction: Direction,
        (cursors, constrained): (&'a Cursors, bool),
        steps: usize,
    ) -> Self {
        let families = &kernel.model.lookup.families;
        let empty = || (Box::new([[0; TILE]; LANES]), Rare::default());
        stage.families.resize_with(families.len(), empty);
        for (family, (starts, rare)) in families.iter().zip(&mut stage.families) {
            rare.trim();
            for (cursor, starts) in cursors.iter().zip(&mut **starts) {
                match cursor {
                    Some(cursor) => {
                        cursor.find_rows(kernel, direction, (family, rare), &mut starts[..steps])
                    }
                    None => starts.fill(0),
                }
            }
        }
        Self {
            stage,
            kernel,
            direction,
            cursors,
            constrained,
        }
    }

    /// The cells in a row.
    pub fn width(&self) -> usize {
        if self.constrained {
            self.kernel.plan.nodes
        } else {
            self.kernel.model.lookup.classes
        }
    }

    /// Each node's cell in a row.
    pub fn class_of_node(&self) -> &'a [u32] {
        let plan = self.kernel.plan;
        if self.constrained {
            &plan.own_classes
        } else {
            &plan.class_of_node
        }
    }

    /// A row for each of some steps.
    #[inline(never)]
    pub fn rows(&mut self, steps: Range<usize>) -> &[R::Cell] {
        self.write_classes(steps.clone());
        if !self.constrained {
            return &self.stage.by_class;
        }
        self.write_nodes(steps);
        &self.stage.by_node
    }

    fn write_classes(&mut self, steps: Range<usize>) {
        let Kernel { model, plan } = self.kernel;
        let (lookup, stage) = (&model.lookup, &mut *self.stage);
        let by_class = room(&mut stage.by_class, steps.len() * lookup.classes);
        let families = lookup
            .families
            .iter()
            .zip(&plan.factors)
            .zip(&stage.families);
        vectorized!(model.level, simd => {
            for ((family, table), (starts, rare)) in families {
                let width = family.emissions.len();
                let rows = by_class.chunks_exact_mut(lookup.classes).zip(steps.clone());
                let cells = rows.map(|(row, step)| (&mut row[family.first_class..][..width], step % TILE));
                // With a constant count, the rows of a narrow family are found in a few instructions.
                if width <= LANES {
                    gather_rows(simd, (table, rare), starts, 1, cells);
                } else {
                    gather_rows(simd, (table, rare), starts, width.div_ceil(LANES), cells);
                }
            }
        });
    }

    /// Writes out each node's own factor, which is zero where its lane's constraint forbids it.
    fn write_nodes(&mut self, steps: Range<usize>) {
        let Kernel { model, plan } = self.kernel;
        let (lookup, stage) = (&model.lookup, &mut *self.stage);
        let (one, zero) = (plan.ring.factor(0.0), R::NEVER);
        let allowed = room(&mut stage.allowed, plan.nodes);
        let by_node = room(&mut stage.by_node, steps.len() * plan.nodes).chunks_mut(plan.nodes);
        for ((row, by_class), step) in by_node
            .zip(stage.by_class.chunks(lookup.classes))
            .zip(steps)
        {
            for (lane, cursor) in self.cursors.iter().enumerate() {
                let Some(Cursor {
                    piece, step: first, ..
                }) = cursor
                else {
                    continue;
                };
                let set = piece.set_at(self.direction.position(piece, first + step));
                if stage.held[lane].replace(set) != Some(set) {
                    for (node, cell) in allowed.iter_mut().enumerate() {
                        cell.set(lane, if piece.allows(set, node) { one } else { zero });
                    }
                }
            }
            vectorized!(model.level, simd => {
                for ((cell, allowed), &class) in row.iter_mut().zip(&*allowed).zip(&lookup.class_of_node) {
                    *cell = Cell::store(R::times(by_class[class as usize].load(simd), allowed.load(simd)));
                }
            });
        }
    }
}

/// Fills the cells of some steps from each lane's row of one table, `count` times eight long.
#[inline(always)]
fn gather_rows<'c, C: Cell, S: Simd>(
    simd: S,
    (table, rare): (&[C::Scalar], &Rare<C::Scalar>),
    starts: &Starts,
    count: usize,
    steps: impl Iterator<Item = (&'c mut [C], usize)>,
) {
    for (cells, step) in steps {
        let mut rows = [&[][..]; LANES];
        for (row, starts) in rows.iter_mut().zip(starts) {
            *row = rare.eights(table, starts[step], count);
        }
        for eight in 0..count {
            let mut eights = [&rows[0][eight]; LANES];
            for (slot, row) in eights.iter_mut().zip(rows) {
                *slot = &row[eight];
            }
            C::gather(simd, &eights, &mut cells[eight * LANES..]);
        }
    }
}
