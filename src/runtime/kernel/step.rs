//! The recurrence, for eight runs at once: weigh by the symbol, pass the silent states, move on.

use super::best::tag_bits;
use super::layout::{IntoSilent, Layout};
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

/// A buffer that holds a row for each step or, with a stride of 0, the latest row alone.
pub struct Strided<'a, T> {
    pub cells: &'a mut [T],
    pub stride: usize,
}

impl<T> Strided<'_, T> {
    #[inline(always)]
    fn row(&mut self, step: usize, length: usize) -> &mut [T] {
        &mut self.cells[step * self.stride..][..length]
    }
}

/// What a run of steps reads and writes.
pub struct Buffers<'a, C> {
    /// The weight of the paths that reach each node, before it emits. A step writes the next row.
    pub reach: Strided<'a, C>,
    /// The same after the symbol, with the silent states that follow it.
    pub columns: Strided<'a, C>,
    /// For each step, the node before each node on its best path.
    pub pointers: &'a mut [Lanes],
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

    pub fn place(self, node: usize) -> (u32, u32) {
        (
            (node / self.per_word) as u32,
            (node % self.per_word) as u32 * self.bits,
        )
    }
}

/// Takes `count` steps, and tells which lanes have left the range.
pub fn run<R: Semiring>(
    level: Level,
    plan: &Plan<R>,
    layout: &Layout<R>,
    count: usize,
    factors: Factors<R::Cell>,
    buffers: Buffers<R::Cell>,
) -> LaneSet {
    match layout.unrolled {
        2 if !R::WIDE => {
            vectorized!(level, simd => unrolled::<R, _, 2>(simd, plan, layout, count, factors, buffers))
        }
        4 if !R::WIDE => {
            vectorized!(level, simd => unrolled::<R, _, 4>(simd, plan, layout, count, factors, buffers))
        }
        8 if !R::WIDE => {
            vectorized!(level, simd => unrolled::<R, _, 8>(simd, plan, layout, count, factors, buffers))
        }
        _ => vectorized!(level, simd => looped(simd, plan, layout, count, factors, buffers)),
    }
}

#[inline(always)]
fn looped<R: Semiring, S: Simd>(
    simd: S,
    plan: &Plan<R>,
    layout: &Layout<R>,
    count: usize,
    factors: Factors<R::Cell>,
    mut buffers: Buffers<R::Cell>,
) -> LaneSet {
    let mut strays = 0;
    for step in 0..count {
        let column = buffers.columns.row(step, layout.height);
        let reach = buffers.reach.row(step, plan.nodes);
        weigh(
            simd,
            plan,
            plan.packing,
            (factors, step),
            reach,
            column,
            buffers.pointers,
        );
        let mut silent = IntoSilent::<R, false> {
            ring: plan.ring,
            column,
            strays,
        };
        layout.silent.apply(simd, &mut silent);
        strays = silent.strays;
        layout
            .transit
            .apply::<S, 0>(simd, column, buffers.reach.row(step + 1, layout.width));
    }
    strays
}

/// The same for a few nodes and no silent states, where the vectors stay in registers.
#[inline(always)]
fn unrolled<R: Semiring, S: Simd, const NODES: usize>(
    simd: S,
    plan: &Plan<R>,
    layout: &Layout<R>,
    count: usize,
    factors: Factors<R::Cell>,
    mut buffers: Buffers<R::Cell>,
) -> LaneSet {
    let (mut reach, mut column) = ([R::Cell::default(); NODES], [R::Cell::default(); NODES]);
    reach.copy_from_slice(buffers.reach.row(0, NODES));
    for step in 0..count {
        weigh(
            simd,
            plan,
            Packing::new(NODES),
            (factors, step),
            &reach,
            &mut column,
            buffers.pointers,
        );
        if buffers.columns.stride > 0 || step + 1 == count {
            buffers.columns.row(step, NODES).copy_from_slice(&column);
        }
        layout.transit.apply::<S, NODES>(simd, &column, &mut reach);
        if buffers.reach.stride > 0 || step + 1 == count {
            buffers.reach.row(step + 1, NODES).copy_from_slice(&reach);
        }
    }
    0
}

#[inline(always)]
fn weigh<R: Semiring, S: Simd>(
    simd: S,
    plan: &Plan<R>,
    packing: Packing,
    (factors, step): (Factors<R::Cell>, usize),
    reach: &[R::Cell],
    column: &mut [R::Cell],
    pointers: &mut [Lanes],
) {
    let pointers = if R::TRACED {
        &mut pointers[step * packing.words..][..packing.words]
    } else {
        pointers
    };
    match factors {
        Factors::Picked { tables, codes } => {
            let codes =
                codes[step / LANES % LANES].load(simd).to_bits() >> (step % LANES * 8) as u32;
            let tables = &tables[..reach.len()];
            weigh_by(
                simd,
                plan,
                packing,
                reach,
                column,
                pointers,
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
                &class_of_node[..reach.len()],
            );
            weigh_by(
                simd,
                plan,
                packing,
                reach,
                column,
                pointers,
                #[inline(always)]
                |node| row[class_of_node[node] as usize].load(simd),
            );
        }
    }
}

#[inline(always)]
fn weigh_by<R: Semiring, S: Simd>(
    simd: S,
    plan: &Plan<R>,
    packing: Packing,
    reach: &[R::Cell],
    column: &mut [R::Cell],
    pointers: &mut [Lanes],
    factor: impl Fn(usize) -> Vector<R, S>,
) {
    let column = &mut column[..reach.len()];
    if !R::TRACED {
        for node in 0..reach.len() {
            column[node] = Cell::store(R::settle(R::times(reach[node].load(simd), factor(node))));
        }
        return;
    }
    let tags = &plan.tags[..reach.len()];
    for (index, packed) in pointers.iter_mut().enumerate() {
        let mut word = u64x8::splat(simd, 0);
        for node in
            (index * packing.per_word..reach.len().min((index + 1) * packing.per_word)).rev()
        {
            let reached = reach[node].load(simd);
            word = (word << packing.bits) | plan.ring.tag(simd, reached);
            let weighed = R::settle(R::times(reached, factor(node)));
            column[node] = Cell::store(plan.ring.retag(weighed, f64x8::splat(simd, tags[node])));
        }
        *packed = Lanes::store(f64x8::from_bits(word));
    }
}
