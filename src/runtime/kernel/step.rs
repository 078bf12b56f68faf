//! The recurrence, for eight runs at once: weigh by the symbol, pass the silent states, move on.

use super::best::tag_bits;
use super::layout::{IntoSilent, Layout, dense};
use super::plan::Plan;
use super::semiring::{Semiring, Vector};
use super::vector::{Cell, LANES, LaneSet, Lanes, vectorized};
use fearless_simd::{Level, Simd, f64x8, prelude::*, u64x8};

/// Each node's emission factor at each step of a run.
#[derive(Clone, Copy)]
pub enum Factors<'a, C> {
    /// Picked from a table for each node. A lane of `codes` holds eight steps, a byte each.
    Picked {
        tables: &'a [C],
        codes: &'a [Lanes; LANES],
    },
    /// Written out, a row of `classes` cells for each step.
    Staged {
        rows: &'a [C],
        classes: usize,
        class_of_node: &'a [u32],
    },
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

/// How back-pointers are packed into the 64 bits of a lane.
#[derive(Clone, Copy)]
pub struct Packing {
    pub bits: u32,
    pub per_word: usize,
    pub words: usize,
}

impl Packing {
    #[inline(always)]
    pub fn new(nodes: usize) -> Self {
        // A power of two, where that takes no more words, lets the traceback shift for a place.
        let bits = if nodes <= 16 {
            tag_bits(nodes).next_power_of_two()
        } else {
            tag_bits(nodes)
        };
        let per_word = (u64::BITS / bits) as usize;
        Self {
            bits,
            per_word,
            words: nodes.div_ceil(per_word),
        }
    }

    /// The word that holds a node's pointer, and the bit where it starts.
    pub fn place(self, node: usize) -> (u32, u32) {
        (
            (node / self.per_word) as u32,
            (node % self.per_word) as u32 * self.bits,
        )
    }
}

/// Some steps of one plan and layout.
#[derive(Clone, Copy)]
pub struct Steps<'a, R: Semiring> {
    pub plan: &'a Plan<R>,
    pub layout: &'a Layout<R>,
    pub factors: Factors<'a, R::Cell>,
    pub count: usize,
}

impl<R: Semiring> Steps<'_, R> {
    /// Takes the steps, and tells which lanes have left the range.
    pub fn run(self, level: Level, buffers: Buffers<R::Cell>) -> LaneSet {
        match self.layout.unrolled {
            2 if !R::WIDE => vectorized!(level, simd => self.unrolled::<_, 2>(simd, buffers)),
            4 if !R::WIDE => vectorized!(level, simd => self.unrolled::<_, 4>(simd, buffers)),
            8 if !R::WIDE => vectorized!(level, simd => self.unrolled::<_, 8>(simd, buffers)),
            _ => vectorized!(level, simd => self.looped(simd, buffers)),
        }
    }

    #[inline(always)]
    fn looped<S: Simd>(self, simd: S, mut buffers: Buffers<R::Cell>) -> LaneSet {
        let (plan, layout) = (self.plan, self.layout);
        let (reach, pointers) = (
            std::mem::take(&mut buffers.reach),
            std::mem::take(&mut buffers.pointers),
        );
        let mut strays = 0;
        for step in 0..self.count {
            let [column, next] = buffers.rows(step, layout.height);
            if !R::TRACED && !reach.is_empty() {
                reach[step * layout.height..][..plan.nodes].copy_from_slice(&column[..plan.nodes]);
            }
            self.weigh(
                simd,
                step,
                &mut column[..plan.nodes],
                (plan.packing, pointers),
            );
            let mut silent = IntoSilent::<R, false> {
                ring: plan.ring,
                column,
                strays,
            };
            layout.silent.apply(simd, &mut silent);
            strays = silent.strays;
            layout.transit.apply(simd, &column[..layout.sources], next);
        }
        strays
    }

    /// The same for a few nodes and no silent states, where the vectors stay in registers.
    #[inline(always)]
    fn unrolled<S: Simd, const NODES: usize>(self, simd: S, buffers: Buffers<R::Cell>) -> LaneSet {
        let (rows, reach) = (
            buffers.rows.as_chunks_mut::<NODES>().0,
            buffers.reach.as_chunks_mut::<NODES>().0,
        );
        let transit = self.layout.transit.unrolled::<NODES>();
        let mut next = rows[buffers.order.row(0)];
        let mut column = next;
        if let Some(row) = reach.first_mut() {
            *row = next;
        }
        for step in 0..self.count {
            column = next;
            self.weigh(
                simd,
                step,
                &mut column,
                (Packing::new(NODES), buffers.pointers),
            );
            if !R::TRACED && buffers.order == RowOrder::Kept {
                rows[step] = column;
            }
            dense::<R, S, NODES>(simd, transit, &column, &mut next);
            // Without a use right here, the compiler moves the sums and leaves them uninterleaved.
            if let Some(row) = reach.get_mut(step + 1) {
                *row = next;
            }
        }
        rows[buffers.order.row(self.count - 1)] = column;
        rows[buffers.order.row(self.count)] = next;
        0
    }

    #[inline(always)]
    fn weigh<S: Simd>(
        self,
        simd: S,
        step: usize,
        column: &mut [R::Cell],
        (packing, pointers): (Packing, &mut [Lanes]),
    ) {
        let pointers = if R::TRACED {
            &mut pointers[step * packing.words..][..packing.words]
        } else {
            pointers
        };
        match self.factors {
            Factors::Picked { tables, codes } => {
                let codes =
                    codes[step / LANES % LANES].load(simd).to_bits() >> (step % LANES * 8) as u32;
                let tables = &tables[..column.len()];
                self.weigh_by(
                    simd,
                    column,
                    (packing, pointers),
                    #[inline(always)]
                    |node| tables[node].pick(codes),
                );
            }
            Factors::Staged {
                rows,
                classes,
                class_of_node,
            } => {
                let (row, class_of_node) = (
                    &rows[step * classes..][..classes],
                    &class_of_node[..column.len()],
                );
                self.weigh_by(
                    simd,
                    column,
                    (packing, pointers),
                    #[inline(always)]
                    |node| row[class_of_node[node] as usize].load(simd),
                );
            }
        }
    }

    #[inline(always)]
    fn weigh_by<S: Simd>(
        self,
        simd: S,
        column: &mut [R::Cell],
        (packing, pointers): (Packing, &mut [Lanes]),
        factor: impl Fn(usize) -> Vector<R, S>,
    ) {
        if !R::TRACED {
            for (node, cell) in column.iter_mut().enumerate() {
                *cell = Cell::store(R::times(cell.load(simd), factor(node)));
            }
            return;
        }
        let (ring, tags) = (self.plan.ring, &self.plan.tags[..column.len()]);
        for (index, packed) in pointers.iter_mut().enumerate() {
            let mut word = u64x8::splat(simd, 0);
            for node in
                (index * packing.per_word..column.len().min((index + 1) * packing.per_word)).rev()
            {
                let reached = column[node].load(simd);
                word = (word << packing.bits) | ring.tag(simd, reached);
                let weighed = R::times(reached, factor(node));
                column[node] = Cell::store(ring.retag(weighed, f64x8::splat(simd, tags[node])));
            }
            *packed = Lanes::store(f64x8::from_bits(word));
        }
    }
}
