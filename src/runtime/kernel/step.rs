//! The recurrence, for eight runs at once: weigh by the symbol, pass the silent states, move on.

use super::layout::{Layout, Transit, dense};
use super::plan::Plan;
use super::pointers::{Packer, Packing};
use super::semiring::{Semiring, Vector};
use super::sparse::{Flow, IntoSilent, Sparse};
use super::stage::Stager;
use super::vector::{Cell, LANES, LaneSet, Lanes, run_on, vectorized};
use fearless_simd::{Level, Simd, prelude::*, u64x8};
use std::hint::black_box;

/// Each node's emission factor at each step of a run.
pub enum Factors<'a, R: Semiring> {
    /// Picked from [`Plan::picks`] by these codes. A lane holds eight steps, a byte each.
    Picked(&'a [Lanes; LANES]),
    /// Written out when they are asked for.
    Staged(Stager<'a, R>),
}

/// Each node's emission factor at one step.
#[derive(Clone, Copy)]
enum Emission<'a, C, S: Simd> {
    Picked {
        tables: &'a [C],
        codes: u64x8<S>,
    },
    Staged {
        row: &'a [C],
        class_of_node: &'a [u32],
    },
}

impl<'a, C: Cell, S: Simd> Emission<'a, C, S> {
    #[inline(always)]
    fn picked(simd: S, tables: &'a [C], codes: &[Lanes; LANES], step: usize) -> Self {
        let codes = codes[step / LANES % LANES].load(simd).to_bits() >> (step % LANES * 8) as u32;
        Self::Picked { tables, codes }
    }

    #[inline(always)]
    fn factor(self, simd: S, node: usize) -> C::Vector<S> {
        match self {
            Self::Picked { tables, codes } => tables[node].pick_code(codes),
            Self::Staged { row, class_of_node } => row[class_of_node[node] as usize].load(simd),
        }
    }
}

/// What a run of steps reads and writes.
pub struct Buffers<'a, C> {
    /// A step finds in its row the weight of the paths that reach each node. It leaves there their
    /// weight after the symbol, with the silent states, and writes the next row.
    pub rows: &'a mut [C],
    pub order: RowOrder,
    /// Unless empty, gets a copy of each row as its step finds it.
    pub reach: &'a mut [C],
    /// For each step, the node before each node on its best path.
    pub pointers: &'a mut [Lanes],
}

/// Which row is a step's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowOrder {
    /// Each step has its own.
    Kept,
    /// Two take turns, starting with this one.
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

/// Some steps of one plan and layout.
#[derive(Clone, Copy)]
pub struct Steps<'a, R: Semiring> {
    pub plan: &'a Plan<R>,
    pub layout: &'a Layout<R>,
    pub count: usize,
}

impl<R: Semiring> Steps<'_, R> {
    /// Takes the steps, and tells which lanes have left the range.
    pub fn run(self, level: Level, factors: Factors<R>, buffers: Buffers<R::Cell>) -> LaneSet {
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
        mut factors: Factors<R>,
        mut buffers: Buffers<R::Cell>,
    ) -> LaneSet {
        let Self {
            plan,
            layout,
            count,
        } = self;
        let (kept, pointers) = (
            std::mem::take(&mut buffers.reach),
            std::mem::take(&mut buffers.pointers),
        );
        let mut strays = 0;
        for step in 0..count {
            let emission = match &mut factors {
                Factors::Picked(codes) => Emission::picked(simd, &plan.picks, codes, step),
                Factors::Staged(stager) => Emission::Staged {
                    class_of_node: stager.class_of_node(),
                    row: stager.rows(step..step + 1),
                },
            };
            let kept = kept.get_mut(step * layout.height..).unwrap_or_default();
            // The first step finds its row filled in. Each later one fills it from the row before.
            let (before, column) = match step.checked_sub(1) {
                Some(last) => {
                    let [before, column] = buffers.rows(last, layout.height);
                    (Some(&before[..layout.sources]), column)
                }
                None => {
                    let [column, _] = buffers.rows(0, layout.height);
                    (None, column)
                }
            };
            let mut weigher =
                self.weigher(simd, step, emission, (layout.pointer_map.packing, pointers));
            if let Transit::Sparse(edges) = &layout.transit {
                let column = &mut column[..plan.nodes];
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
                if !R::TRACED && !kept.is_empty() {
                    kept[..plan.nodes].copy_from_slice(&column[..plan.nodes]);
                }
                weigher.weigh_all(&mut column[..plan.nodes]);
            }
            let mut silent = IntoSilent::<R, false> {
                ring: plan.ring,
                column,
                strays,
            };
            layout.silent.apply(simd, &mut silent);
            strays = silent.strays;
        }
        let [column, next] = buffers.rows(count - 1, layout.height);
        layout.transit.apply(simd, &column[..layout.sources], next);
        strays
    }

    /// The same for a few nodes and no silent states, which stay in registers if they fit.
    #[inline(always)]
    fn unrolled<S: Simd, const NODES: usize>(
        self,
        simd: S,
        factors: Factors<R>,
        buffers: Buffers<R::Cell>,
    ) -> LaneSet {
        match factors {
            Factors::Picked(codes) => {
                let tables = &self.plan.picks[..NODES];
                self.unrolled_by::<S, NODES>(
                    simd,
                    buffers,
                    #[inline(always)]
                    |step| Emission::picked(simd, tables, codes, step),
                );
            }
            Factors::Staged(mut stager) => {
                let (class_of_node, width) = (&stager.class_of_node()[..NODES], stager.width());
                let rows = stager.rows(0..self.count);
                self.unrolled_by::<S, NODES>(
                    simd,
                    buffers,
                    #[inline(always)]
                    |step| Emission::Staged {
                        row: &rows[step * width..][..width],
                        class_of_node,
                    },
                );
            }
        }
        0
    }

    #[inline(always)]
    fn unrolled_by<'e, S: Simd, const NODES: usize>(
        self,
        simd: S,
        buffers: Buffers<R::Cell>,
        emission: impl Fn(usize) -> Emission<'e, R::Cell, S>,
    ) {
        let (rows, reach) = (
            buffers.rows.as_chunks_mut::<NODES>().0,
            buffers.reach.as_chunks_mut::<NODES>().0,
        );
        let transit = self.layout.transit.unrolled::<NODES>();
        if let Some(row) = reach.first_mut() {
            *row = rows[buffers.order.row(0)];
        }
        if NODES > S::f64s::LEN.max(4) {
            // The registers cannot hold two columns. Unrolled in full, the sums would be spilled.
            let sources = black_box(self.plan.nodes).min(NODES);
            for step in 0..self.count {
                let places = [step, step + 1].map(|step| buffers.order.row(step));
                let [column, next] = rows
                    .get_disjoint_mut(places)
                    .expect("each step has two rows");
                let pointers = (Packing::new(NODES, NODES), &mut *buffers.pointers);
                self.weigher(simd, step, emission(step), pointers)
                    .weigh_all(column);
                dense::<R, S, NODES>(simd, transit, &column[..sources], next);
                if let Some(row) = reach.get_mut(step + 1) {
                    *row = *next;
                }
            }
            return;
        }
        let mut next = rows[buffers.order.row(0)];
        let mut column = next;
        for step in 0..self.count {
            column = next;
            let pointers = (Packing::new(NODES, NODES), &mut *buffers.pointers);
            let mut weigher = self.weigher(simd, step, emission(step), pointers);
            weigher.weigh_all(&mut column);
            if !R::TRACED && buffers.order == RowOrder::Kept {
                rows[buffers.order.row(step)] = column;
            }
            dense::<R, S, NODES>(simd, transit, &column, &mut next);
            // Without a use right here, the compiler moves the sums and leaves them uninterleaved.
            if let Some(row) = reach.get_mut(step + 1) {
                *row = next;
            }
        }
        rows[buffers.order.row(self.count - 1)] = column;
        rows[buffers.order.row(self.count)] = next;
    }

    #[inline(always)]
    fn weigher<'w, S: Simd>(
        self,
        simd: S,
        step: usize,
        emission: Emission<'w, R::Cell, S>,
        (packing, pointers): (Packing, &'w mut [Lanes]),
    ) -> Weigher<'w, R, S> {
        let words = if R::TRACED { packing.words } else { 0 };
        Weigher {
            simd,
            ring: self.plan.ring,
            emission,
            packer: Packer::new(simd, packing, &mut pointers[step * words..][..words]),
        }
    }
}

/// Takes paths through the symbol of one step, and notes where they came from.
struct Weigher<'a, R: Semiring, S: Simd> {
    simd: S,
    ring: R,
    emission: Emission<'a, R::Cell, S>,
    packer: Packer<'a, S>,
}

impl<R: Semiring, S: Simd> Weigher<'_, R, S> {
    #[inline(always)]
    fn weigh(&mut self, node: usize, has_pointer: bool, reached: Vector<R, S>) -> R::Cell {
        if R::TRACED && has_pointer {
            self.packer.push(self.ring.tag(self.simd, reached));
        }
        let factor = self.emission.factor(self.simd, node);
        Cell::store(self.ring.untag(R::times(reached, factor)))
    }

    #[inline(always)]
    fn weigh_all(&mut self, column: &mut [R::Cell]) {
        for (node, cell) in column.iter_mut().enumerate().rev() {
            *cell = self.weigh(node, true, cell.load(self.simd));
        }
        self.packer.flush();
    }
}

/// Weighs each sum as it is made, which saves a sparse model a second pass over its column.
struct IntoColumn<'a, R: Semiring, S: Simd> {
    /// If empty, the sums are in `column` already.
    before: &'a [R::Cell],
    column: &'a mut [R::Cell],
    /// Unless empty, gets the sums.
    kept: &'a mut [R::Cell],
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
                                flow.write(
                                    node as usize,
                                    degree,
                                    flow.column[node as usize].load(simd),
                                );
                            }
                        }
                    }
                    Emission::Picked { tables, .. } => {
                        *tables = &tables[..nodes];
                        edges.apply(simd, &mut flow);
                    }
                    Emission::Staged { class_of_node, .. } => {
                        *class_of_node = &class_of_node[..nodes];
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
        if let Some(cell) = self.kept.get_mut(node).filter(|_| !R::TRACED) {
            *cell = Cell::store(sum);
        }
        self.column[node] = self.weigher.weigh(node, degree > 1, sum);
    }
}
