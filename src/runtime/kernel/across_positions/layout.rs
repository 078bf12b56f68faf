//! Edges laid out for lanes across positions, where an edge is one operation for all lanes.

use super::pointers::PointerMap;
use crate::runtime::kernel::graph::{Graph, Incoming};
use crate::runtime::kernel::semiring::{Scalar, Semiring};
use crate::runtime::kernel::sparse::{IntoReach, Sparse};
use crate::vector::cell::Cell;
use crate::vector::{LANES, run_on};
use fearless_simd::{Simd, prelude::*};

/// The most nodes that loops are unrolled for.
const TILE: usize = 8;
/// The most targets that a dense layout computes together, so that each source is loaded once for all.
const WIDEST_TILE: usize = 16;
/// What an edge costs in a sparse layout, in dense edges: it loads its own index and source.
const SPARSE_EDGE_COST: usize = 3;

/// Every edge of a model, in one direction.
pub struct Layout<R: Semiring> {
    pub nodes: usize,
    /// The number of nodes that the loops are unrolled for, or 0 if they are not.
    pub unrolled: usize,
    /// The vertices in a column: the nodes, then the silent states.
    pub sources: usize,
    /// The cells from one column to the next.
    pub height: usize,
    /// The work of one step, in dense edges.
    pub cost: usize,
    pub(super) silent: Sparse<R>,
    pub(super) transit: Transit<R>,
    pub pointer_map: PointerMap,
}

/// The edges into nodes.
pub enum Transit<R: Semiring> {
    /// The number of targets in each tile, and the factors: tile by tile, then source by source.
    Dense(Vec<usize>, Vec<Scalar<R>>),
    Sparse(Sparse<R>),
}

impl<R: Semiring> Layout<R> {
    pub fn new(graph: Graph<R>) -> Self {
        let nodes = graph.nodes.len();
        let small = nodes <= TILE && graph.silent.is_empty() && !R::WIDE;
        let unrolled = if small {
            nodes.next_power_of_two().max(2)
        } else {
            0
        };
        let width = if small {
            unrolled
        } else {
            nodes.next_multiple_of(2).max(TILE)
        };
        let sources = unrolled.max(nodes + graph.silent.len());
        // An odd number of cache lines, so that a node's cells in many columns do not compete for one place.
        let height = if small {
            unrolled
        } else {
            sources.max(width) | 1
        };
        let sparse_cost = SPARSE_EDGE_COST * graph.nodes.iter().map(Vec::len).sum::<usize>();
        let silent = Sparse::new(graph.silent);
        let is_dense = small || (!R::WIDE && width * sources < sparse_cost);
        let ((transit, pointer_map), transit_cost) = if is_dense {
            let weighed = unrolled.max(nodes);
            (
                Transit::dense(graph.nodes, (sources, width), weighed),
                width * sources,
            )
        } else {
            (Transit::sparse(graph.nodes), sparse_cost)
        };
        let cost = transit_cost + SPARSE_EDGE_COST * (silent.edge_count() + sources);
        Self {
            nodes,
            unrolled,
            sources,
            height,
            cost,
            silent,
            transit,
            pointer_map,
        }
    }

    pub fn is_dense(&self) -> bool {
        matches!(self.transit, Transit::Dense(..))
    }
}

impl<R: Semiring> Transit<R> {
    /// The first `weighed` cells of a column get a pointer each, from the last to the first.
    fn dense(
        nodes: Vec<Incoming<R>>,
        (sources, width): (usize, usize),
        weighed: usize,
    ) -> (Self, PointerMap) {
        let (mut sizes, mut first) = (Vec::new(), 0);
        let mut factors = vec![R::NEVER; sources * width];
        while first < width {
            // With fewer than eight targets, each addition would have to wait for the one before.
            let size = match width - first {
                left @ ..=WIDEST_TILE => left,
                left if left < WIDEST_TILE + TILE => left - TILE,
                _ => WIDEST_TILE,
            };
            let tile = &mut factors[sources * first..];
            for (target, incoming) in nodes.iter().skip(first).take(size).enumerate() {
                incoming
                    .iter()
                    .for_each(|&(source, factor)| tile[source as usize * size + target] = factor);
            }
            sizes.push(size);
            first += size;
        }
        let written: Vec<_> = (0..weighed as u32).rev().collect();
        let pointer_map = PointerMap::new(weighed, &written, std::iter::empty());
        (Self::Dense(sizes, factors), pointer_map)
    }

    /// A node gets a pointer if it has several edges.
    fn sparse(nodes: Vec<Incoming<R>>) -> (Self, PointerMap) {
        let count = nodes.len();
        let mut rows: Vec<_> = (0..).zip(nodes).collect();
        for (_, incoming) in rows.iter_mut().filter(|_| R::TRACED) {
            // A silent source can come from many nodes, so the node needs a pointer. A second copy
            // of the edge gives it one, and changes no minimum.
            if matches!(incoming[..], [(source, _)] if source as usize >= count) {
                incoming.push(incoming[0]);
            }
        }
        rows.sort_by_key(|(_, incoming)| incoming.len());
        let (chained, joining) = rows.split_at(rows.partition_point(|row| row.1.len() <= 1));
        let written: Vec<_> = joining.iter().map(|row| row.0).collect();
        let fixed = chained
            .iter()
            .filter_map(|row| Some((row.0, row.1.first()?.0)));
        let pointer_map = PointerMap::new(count, &written, fixed);
        (Self::Sparse(Sparse::new(rows)), pointer_map)
    }

    /// Sums the column into what reaches each node next.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, column: &[R::Cell], reach: &mut [R::Cell]) {
        match self {
            Self::Dense(sizes, factors) if !R::WIDE => {
                apply_tiles::<R, S>(simd, (sizes, factors), column, reach)
            }
            Self::Dense(..) => unreachable!("wide models are sparse"),
            Self::Sparse(rows) => rows.apply(simd, &mut IntoReach { column, reach }),
        }
    }

    /// The one tile of an unrolled layout.
    #[inline(always)]
    pub fn unrolled<const NODES: usize>(&self) -> &[[Scalar<R>; NODES]] {
        let Self::Dense(_, factors) = self else {
            unreachable!("unrolled models are dense")
        };
        &factors.as_chunks().0[..NODES]
    }
}

/// A function of its own, so that its many loops are compiled once.
#[inline(never)]
fn apply_tiles<R: Semiring, S: Simd>(
    simd: S,
    (sizes, mut tiles): (&[usize], &[Scalar<R>]),
    column: &[R::Cell],
    mut reach: &mut [R::Cell],
) {
    run_on(
        simd,
        #[inline(always)]
        move || {
            for size in sizes {
                let (factors, own);
                (factors, tiles) = tiles.split_at(size * column.len());
                (own, reach) = reach.split_at_mut(*size);
                match size {
                    8 => dense::<R, S, 8>(simd, factors.as_chunks().0, column, own),
                    10 => dense::<R, S, 10>(simd, factors.as_chunks().0, column, own),
                    12 => dense::<R, S, 12>(simd, factors.as_chunks().0, column, own),
                    14 => dense::<R, S, 14>(simd, factors.as_chunks().0, column, own),
                    _ => dense::<R, S, WIDEST_TILE>(simd, factors.as_chunks().0, column, own),
                }
            }
        },
    );
}

/// Sums the column into one tile, with as many sums at a time as the registers hold.
#[inline(always)]
pub fn dense<R: Semiring, S: Simd, const TARGETS: usize>(
    simd: S,
    factors: &[[Scalar<R>; TARGETS]],
    column: &[R::Cell],
    reach: &mut [R::Cell],
) {
    let (factors, mut first) = (&factors[..column.len()], 0);
    if S::f64s::LEN == LANES {
        return sum_into::<R, S, TARGETS, TARGETS>(simd, (factors, 0), column, reach);
    }
    // A minimum needs a spare register, but multiply-adds leave room for six sums.
    while S::f64s::LEN == 4 && !R::TRACED && matches!(TARGETS - first, 6 | 10..) {
        sum_into::<R, S, TARGETS, 6>(simd, (factors, first), column, reach);
        first += 6;
    }
    while S::f64s::LEN == 4 && first + 4 <= TARGETS {
        sum_into::<R, S, TARGETS, 4>(simd, (factors, first), column, reach);
        first += 4;
    }
    for first in (first..TARGETS).step_by(2) {
        sum_into::<R, S, TARGETS, 2>(simd, (factors, first), column, reach);
    }
}

/// Sums the column into `SUMS` targets of a tile, from the `first` on.
#[inline(always)]
fn sum_into<R: Semiring, S: Simd, const TARGETS: usize, const SUMS: usize>(
    simd: S,
    (factors, first): (&[[Scalar<R>; TARGETS]], usize),
    column: &[R::Cell],
    reach: &mut [R::Cell],
) {
    let mut sums = [column[0].load(simd); SUMS];
    for (sum, &factor) in sums.iter_mut().zip(&factors[0][first..first + SUMS]) {
        *sum = R::times(*sum, R::Cell::splat(simd, factor));
    }
    for source in 1..column.len() {
        let (value, factors) = (column[source].load(simd), &factors[source]);
        for (sum, &factor) in sums.iter_mut().zip(&factors[first..first + SUMS]) {
            *sum = R::times_plus(value, R::Cell::splat(simd, factor), *sum);
        }
    }
    for (cell, &sum) in reach[first..first + SUMS].iter_mut().zip(&sums) {
        *cell = Cell::store(sum);
    }
}
