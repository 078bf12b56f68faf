//! The recurrence, for eight runs at once: weigh by the symbol, pass the silent states, move on.

use super::factors::{FactorTable, Factors, StepFactors};
use super::layout::{Layout, Transit, dense};
use super::pointers::{Packer, Packing};
use crate::runtime::kernel::semiring::{Semiring, Vector};
use crate::runtime::kernel::sparse::{Flow, IntoSilent, Sparse};
use crate::vector::cell::Cell;
use crate::vector::{LaneSet, Lanes, run_on, vectorized};
use fearless_simd::{Level, Simd, prelude::*};
use std::hint::black_box;

/// What a run of steps reads and writes.
pub struct Buffers<'a, C> {
    /// A step finds in its row the weight of the paths that reach each node. It leaves there their
    /// weight after the symbol, with the silent states, and writes the next row.
    pub rows: &'a mut [C],
    pub order: RowOrder,
    /// Unless empty, gets a copy of each next row as its step writes it.
    pub reach: &'a mut [C],
    /// Unless empty, that copy is multiplied by a row of these, and both go from last row to first.
    pub weights: &'a [C],
    /// For each step, the node before each node on its best path.
    pub pointers: &'a mut [Lanes],
}

/// The row that each step works in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowOrder {
    /// Each step has its own row.
    Kept,
    /// Two rows take turns, starting with this one.
    Alternating(usize),
}

impl RowOrder {
    #[inline(always)]
    pub fn row(self, step: usize) -> usize {
        match self {
            Self::Kept => step,
            Self::Alternating(first) => (first + step) % 2,
        }
    }
}

/// Where one row of [`Buffers::reach`] goes, and its weights. Either may be empty.
#[derive(Default)]
struct KeptRow<'a, C> {
    cells: &'a mut [C],
    weights: &'a [C],
}

impl<'a, C: Cell> KeptRow<'a, C> {
    #[inline(always)]
    fn of(
        (reach, weights): (&'a mut [C], &'a [C]),
        (step, count): (usize, usize),
        height: usize,
    ) -> Self {
        if reach.is_empty() {
            Self::default()
        } else if weights.is_empty() {
            let cells = &mut reach[step * height..][..height];
            Self { cells, weights }
        } else {
            let first = (count - 1 - step) * height;
            Self {
                cells: &mut reach[first..][..height],
                weights: &weights[first..][..height],
            }
        }
    }

    #[inline(always)]
    fn write<R: Semiring<Cell = C>, S: Simd>(&mut self, simd: S, node: usize, value: Vector<R, S>) {
        if let Some(cell) = self.cells.get_mut(node).filter(|_| !R::TRACED) {
            *cell = C::store(match self.weights.get(node) {
                Some(weight) => R::times(value, weight.load(simd)),
                None => value,
            });
        }
    }

    #[inline(always)]
    fn write_all<R: Semiring<Cell = C>, S: Simd>(self, simd: S, row: &[C]) {
        if R::TRACED || self.cells.is_empty() {
        } else if self.weights.is_empty() {
            self.cells[..row.len()].copy_from_slice(row);
        } else {
            let (cells, weights) = (&mut self.cells[..row.len()], &self.weights[..row.len()]);
            for ((cell, weight), value) in cells.iter_mut().zip(weights).zip(row) {
                *cell = C::store(R::times(value.load(simd), weight.load(simd)));
            }
        }
    }
}

impl<C: Cell> Buffers<'_, C> {
    /// A step's row and the next.
    #[inline(always)]
    fn rows(&mut self, step: usize, height: usize) -> [&mut [C]; 2] {
        let (this, next) = (self.order.row(step), self.order.row(step + 1));
        let (low, high) = self.rows[this.min(next) * height..][..2 * height].split_at_mut(height);
        if this < next {
            [low, high]
        } else {
            [high, low]
        }
    }
}

/// Some steps on one layout.
#[derive(Clone, Copy)]
pub struct Steps<'a, R: Semiring> {
    pub ring: R,
    pub layout: &'a Layout<R>,
    pub count: usize,
}

impl<R: Semiring> Steps<'_, R> {
    /// Takes the steps, and tells which lanes have left the range.
    pub fn run(
        self,
        level: Level,
        factors: Factors<R::Cell>,
        buffers: Buffers<R::Cell>,
    ) -> LaneSet {
        match self.layout.unrolled {
            2 if !R::WIDE => {
                vectorized!(level, simd => self.unrolled::<_, 2>(simd, factors, buffers))
            }
            4 if !R::WIDE => {
                vectorized!(level, simd => self.unrolled::<_, 4>(simd, factors, buffers))
            }
            8 if !R::WIDE => {
                vectorized!(level, simd => self.unrolled::<_, 8>(simd, factors, buffers))
            }
            _ => vectorized!(level, simd => self.looped(simd, factors, buffers)),
        }
    }

    #[inline(always)]
    fn looped<S: Simd>(
        self,
        simd: S,
        factors: Factors<R::Cell>,
        mut buffers: Buffers<R::Cell>,
    ) -> LaneSet {
        let Self {
            ring,
            layout,
            count,
        } = self;
        let kept = std::mem::take(&mut buffers.reach);
        let pointers = std::mem::take(&mut buffers.pointers);
        let (weights, mut out_of_range) = (buffers.weights, 0);
        for step in 0..count {
            let emission = factors.at(simd, step);
            // The first step finds its row filled in. Each later one fills it from the row before.
            let (before, column, kept) = match step.checked_sub(1) {
                Some(last) => {
                    let [before, column] = buffers.rows(last, layout.height);
                    let kept = KeptRow::of((kept, weights), (last, count), layout.height);
                    (Some(&before[..layout.sources]), column, kept)
                }
                None => {
                    let [column, _] = buffers.rows(0, layout.height);
                    (None, column, KeptRow::default())
                }
            };
            let mut weigher =
                self.weigher(simd, step, emission, (layout.pointer_map.packing, pointers));
            if let Transit::Sparse(edges) = &layout.transit {
                let column = &mut column[..layout.nodes];
                IntoColumn {
                    before: before.unwrap_or_default(),
                    column,
                    kept,
                    weigher,
                }
                .fill(edges);
            } else {
                if let Some(before) = before {
                    layout.transit.apply(simd, before, column);
                }
                kept.write_all::<R, S>(simd, &column[..layout.nodes]);
                weigher.weigh_all(&mut column[..layout.nodes]);
            }
            let mut silent = IntoSilent::<R, false> {
                ring,
                column,
                out_of_range,
            };
            layout.silent.apply(simd, &mut silent);
            out_of_range = silent.out_of_range;
        }
        let [column, next] = buffers.rows(count - 1, layout.height);
        layout.transit.apply(simd, &column[..layout.sources], next);
        KeptRow::of((kept, weights), (count - 1, count), layout.height)
            .write_all::<R, S>(simd, &next[..layout.nodes]);
        out_of_range
    }

    /// The same for a few nodes and no silent states, which stay in registers if they fit.
    #[inline(always)]
    fn unrolled<S: Simd, const NODES: usize>(
        self,
        simd: S,
        factors: Factors<R::Cell>,
        buffers: Buffers<R::Cell>,
    ) -> LaneSet {
        // A copy of the loop for each kind of table, with its length known.
        let mut factors = factors;
        match &mut factors.table {
            FactorTable::Picked { by_code, .. } => {
                *by_code = &by_code[..NODES];
                self.unrolled_steps::<S, NODES>(simd, factors, buffers);
            }
            FactorTable::Rows { cell_of_node, .. } => {
                *cell_of_node = &cell_of_node[..NODES];
                self.unrolled_steps::<S, NODES>(simd, factors, buffers);
            }
        }
        0
    }

    #[inline(always)]
    fn unrolled_steps<S: Simd, const NODES: usize>(
        self,
        simd: S,
        factors: Factors<R::Cell>,
        buffers: Buffers<R::Cell>,
    ) {
        let rows = buffers.rows.as_chunks_mut::<NODES>().0;
        let (reach, weights) = (buffers.reach, buffers.weights);
        let transit = self.layout.transit.unrolled::<NODES>();
        if NODES > S::f64s::LEN.max(4) {
            // The registers cannot hold two columns. Unrolled in full, the sums would be spilled.
            let sources = black_box(self.layout.nodes).min(NODES);
            for step in 0..self.count {
                let places = [step, step + 1].map(|step| buffers.order.row(step));
                let [column, next] = rows
                    .get_disjoint_mut(places)
                    .expect("each step has two rows");
                let pointers = (Packing::new(NODES, NODES), &mut *buffers.pointers);
                self.weigher(simd, step, factors.at(simd, step), pointers)
                    .weigh_all(column);
                dense::<R, S, NODES>(simd, transit, &column[..sources], next);
                KeptRow::of((reach, weights), (step, self.count), NODES)
                    .write_all::<R, S>(simd, next);
            }
            return;
        }
        let mut next = rows[buffers.order.row(0)];
        let mut column = next;
        for step in 0..self.count {
            column = next;
            let pointers = (Packing::new(NODES, NODES), &mut *buffers.pointers);
            let mut weigher = self.weigher(simd, step, factors.at(simd, step), pointers);
            weigher.weigh_all(&mut column);
            if buffers.order == RowOrder::Kept {
                rows[buffers.order.row(step)] = column;
            }
            dense::<R, S, NODES>(simd, transit, &column, &mut next);
            // This copy never runs. It keeps the compiler from reordering the sums, which is slower.
            if R::TRACED
                && let Some(cells) = reach.get_mut(..NODES)
            {
                cells.copy_from_slice(&next);
            }
            KeptRow::of((reach, weights), (step, self.count), NODES).write_all::<R, S>(simd, &next);
        }
        rows[buffers.order.row(self.count - 1)] = column;
        rows[buffers.order.row(self.count)] = next;
    }

    #[inline(always)]
    fn weigher<'w, S: Simd>(
        self,
        simd: S,
        step: usize,
        emission: StepFactors<'w, R::Cell, S>,
        (packing, pointers): (Packing, &'w mut [Lanes]),
    ) -> Weigher<'w, R, S> {
        let words = if R::TRACED && !pointers.is_empty() {
            packing.words
        } else {
            0
        };
        Weigher {
            simd,
            ring: self.ring,
            emission,
            packer: Packer::new(simd, packing, &mut pointers[step * words..][..words]),
        }
    }
}

/// Multiplies each node by its emission factor at one step, and writes its back-pointer.
struct Weigher<'a, R: Semiring, S: Simd> {
    simd: S,
    ring: R,
    emission: StepFactors<'a, R::Cell, S>,
    packer: Packer<'a, S>,
}

impl<R: Semiring, S: Simd> Weigher<'_, R, S> {
    #[inline(always)]
    fn weigh(&mut self, node: usize, has_pointer: bool, reached: Vector<R, S>) -> R::Cell {
        if R::TRACED && has_pointer {
            self.packer.push(self.ring.tag(self.simd, reached));
        }
        let factor = self.emission.of(self.simd, node);
        Cell::store(self.ring.untag(R::times(reached, factor)))
    }

    #[inline(always)]
    fn weigh_all(&mut self, column: &mut [R::Cell]) {
        // Pointers go from the last node to the first. But the next sums start with the first.
        for index in 0..column.len() {
            let node = if R::TRACED {
                column.len() - 1 - index
            } else {
                index
            };
            column[node] = self.weigh(node, true, column[node].load(self.simd));
        }
        self.packer.flush();
    }
}

/// Weighs each sum as it is made, which saves a sparse model a second pass over its column.
struct IntoColumn<'a, R: Semiring, S: Simd> {
    /// If empty, the sums are in `column` already.
    before: &'a [R::Cell],
    column: &'a mut [R::Cell],
    kept: KeptRow<'a, R::Cell>,
    weigher: Weigher<'a, R, S>,
}

impl<R: Semiring, S: Simd> IntoColumn<'_, R, S> {
    /// A function of its own, with a copy for each kind of emission, so that all fits in registers.
    #[inline(never)]
    fn fill(self, edges: &Sparse<R>) {
        run_on(
            self.weigher.simd,
            #[inline(always)]
            move || {
                let mut flow = self;
                let (simd, nodes) = (flow.weigher.simd, flow.column.len());
                match &mut flow.weigher.emission {
                    _ if flow.before.is_empty() => {
                        for (nodes, degree) in edges.targets() {
                            for &node in nodes {
                                let sum = flow.column[node as usize].load(simd);
                                flow.write(node as usize, degree, sum);
                            }
                        }
                    }
                    StepFactors::Picked { by_code, .. } => {
                        *by_code = &by_code[..nodes];
                        edges.apply(simd, &mut flow);
                    }
                    StepFactors::Row { cell_of_node, .. } => {
                        *cell_of_node = &cell_of_node[..nodes];
                        edges.apply(simd, &mut flow);
                    }
                }
                flow.weigher.packer.flush();
            },
        );
    }
}

impl<R: Semiring, S: Simd> Flow<R, S> for IntoColumn<'_, R, S> {
    #[inline(always)]
    fn read(&self, simd: S, source: usize) -> Vector<R, S> {
        self.before[source].load(simd)
    }
    #[inline(always)]
    fn write(&mut self, node: usize, degree: usize, sum: Vector<R, S>) {
        self.kept.write::<R, S>(self.weigher.simd, node, sum);
        self.column[node] = self.weigher.weigh(node, degree > 1, sum);
    }
}
