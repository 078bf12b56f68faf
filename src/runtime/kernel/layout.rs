//! Edges laid out for lanes across positions, where an edge is one operation for all lanes.

use super::graph::{Graph, Incoming};
use super::semiring::{Scalar, Semiring, dot};
use super::vector::{Cell, LANES, LaneSet};
use fearless_simd::{Simd, prelude::*};

/// The targets that a dense layout computes together, so that each source is loaded once for all.
const TILE: usize = 8;
/// What an edge costs in a sparse layout, in dense edges: it loads its own index and source.
const SPARSE_EDGE_COST: usize = 3;

/// Every edge of a model, in one direction.
pub struct Layout<R: Semiring> {
    /// The number of nodes that the loops are unrolled for, or 0 if they are not.
    pub unrolled: usize,
    /// The vertices in a column: the nodes, then the silent states.
    pub sources: usize,
    /// The cells from one column to the next.
    pub height: usize,
    /// The work of one step, in dense edges.
    pub cost: usize,
    pub silent: Sparse<R>,
    pub transit: Transit<R>,
}

/// The edges into nodes.
pub enum Transit<R: Semiring> {
    /// For each tile of targets and each source, the factors.
    Dense(Vec<[Scalar<R>; TILE]>),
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
            nodes.next_multiple_of(LANES)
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
        let (transit, transit_cost) = if small || (!R::WIDE && width * sources < sparse_cost) {
            let mut factors =
                vec![[R::factor(f64::NEG_INFINITY); TILE]; width.div_ceil(TILE) * sources];
            for (target, incoming) in graph.nodes.into_iter().enumerate() {
                for (source, factor) in incoming {
                    factors[target / TILE * sources + source as usize][target % TILE] = factor;
                }
            }
            (Transit::Dense(factors), width * sources)
        } else {
            let mut rows: Vec<_> = (0..).zip(graph.nodes).collect();
            rows.sort_by_key(|(_, incoming)| incoming.len());
            (Transit::Sparse(Sparse::new(rows)), sparse_cost)
        };
        let cost = transit_cost + SPARSE_EDGE_COST * (silent.edge_count() + sources);
        Self {
            unrolled,
            sources,
            height,
            cost,
            silent,
            transit,
        }
    }

    pub fn is_dense(&self) -> bool {
        matches!(self.transit, Transit::Dense(_))
    }
}

impl<R: Semiring> Transit<R> {
    /// Sums the column into what reaches each node next.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, column: &[R::Cell], reach: &mut [R::Cell]) {
        match self {
            Self::Dense(factors) if !R::WIDE => {
                let mut factors = factors.chunks_exact(column.len());
                let mut tiles = reach.as_chunks_mut::<TILE>().0;
                while S::f64s::LEN == LANES && factors.len() >= 2 {
                    // With 32 registers, two tiles can share each source.
                    let both = [
                        factors.next().unwrap_or_default(),
                        factors.next().unwrap_or_default(),
                    ];
                    let pair;
                    (pair, tiles) = tiles.split_at_mut(2);
                    sum_into::<R, S, { 2 * TILE }>(
                        simd,
                        column,
                        pair.as_flattened_mut(),
                        #[inline(always)]
                        |source, target| both[target / TILE][..column.len()][source][target % TILE],
                    );
                }
                for (factors, tile) in factors.zip(tiles) {
                    dense::<R, S, TILE>(simd, factors, column, tile);
                }
            }
            Self::Dense(_) => unreachable!("wide models are sparse"),
            Self::Sparse(rows) => rows.apply(simd, &mut IntoReach { column, reach }),
        }
    }

    /// The one tile of an unrolled layout.
    #[inline(always)]
    pub fn unrolled<const NODES: usize>(&self) -> &[[Scalar<R>; TILE]] {
        let Self::Dense(factors) = self else {
            unreachable!("unrolled models are dense")
        };
        &factors[..NODES]
    }
}

/// Sums the column into one tile, with as many sums at a time as the registers hold.
#[inline(always)]
pub fn dense<R: Semiring, S: Simd, const TARGETS: usize>(
    simd: S,
    factors: &[[Scalar<R>; TILE]],
    column: &[R::Cell],
    reach: &mut [R::Cell; TARGETS],
) {
    let (factors, sums) = (&factors[..column.len()], S::f64s::LEN.min(TARGETS));
    for first in (0..TARGETS).step_by(sums) {
        let reach = &mut reach[first..];
        match sums {
            8 => sum_into::<R, S, 8>(
                simd,
                column,
                reach,
                #[inline(always)]
                |source, target| factors[source][target],
            ),
            4 => sum_into::<R, S, 4>(
                simd,
                column,
                reach,
                #[inline(always)]
                |source, target| factors[source][first + target],
            ),
            _ => sum_into::<R, S, 2>(
                simd,
                column,
                reach,
                #[inline(always)]
                |source, target| factors[source][first + target],
            ),
        }
    }
}

#[inline(always)]
fn sum_into<R: Semiring, S: Simd, const SUMS: usize>(
    simd: S,
    column: &[R::Cell],
    reach: &mut [R::Cell],
    factor: impl Fn(usize, usize) -> Scalar<R>,
) {
    let mut sums = [column[0].load(simd); SUMS];
    for (target, sum) in sums.iter_mut().enumerate() {
        *sum = R::times(*sum, R::Cell::splat(simd, factor(0, target)));
    }
    for (source, value) in column.iter().enumerate().skip(1) {
        let value = value.load(simd);
        for (target, sum) in sums.iter_mut().enumerate() {
            *sum = R::times_plus(value, R::Cell::splat(simd, factor(source, target)), *sum);
        }
    }
    for (cell, &sum) in reach[..SUMS].iter_mut().zip(&sums) {
        *cell = Cell::store(sum);
    }
}

/// Lists of edges by target. Neighbouring targets with as many sources share an unrolled loop.
pub struct Sparse<R: Semiring> {
    /// The number of sources, and how many targets in a row have that many.
    runs: Vec<(usize, usize)>,
    targets: Vec<u32>,
    sources: Vec<(u32, Scalar<R>)>,
}

/// Where a sparse layout reads and writes.
pub trait Flow<R: Semiring, S: Simd> {
    fn read(&self, simd: S, source: usize) -> <R::Cell as Cell>::Vector<S>;
    fn write(&mut self, target: usize, sum: <R::Cell as Cell>::Vector<S>);
}

struct IntoReach<'a, C> {
    column: &'a [C],
    reach: &'a mut [C],
}

impl<R: Semiring, S: Simd> Flow<R, S> for IntoReach<'_, R::Cell> {
    #[inline(always)]
    fn read(&self, simd: S, source: usize) -> <R::Cell as Cell>::Vector<S> {
        self.column[source].load(simd)
    }
    #[inline(always)]
    fn write(&mut self, target: usize, sum: <R::Cell as Cell>::Vector<S>) {
        self.reach[target] = Cell::store(sum);
    }
}

/// Fills in the silent states of a column. With `ONE_RUN`, the lanes hold states, not runs.
pub struct IntoSilent<'a, R: Semiring, const ONE_RUN: bool> {
    pub ring: R,
    pub column: &'a mut [R::Cell],
    pub strays: LaneSet,
}

impl<R: Semiring, S: Simd, const ONE_RUN: bool> Flow<R, S> for IntoSilent<'_, R, ONE_RUN> {
    #[inline(always)]
    fn read(&self, simd: S, source: usize) -> <R::Cell as Cell>::Vector<S> {
        if ONE_RUN {
            R::Cell::splat(simd, self.column[source / LANES].get(source % LANES))
        } else {
            self.column[source].load(simd)
        }
    }
    #[inline(always)]
    fn write(&mut self, target: usize, sum: <R::Cell as Cell>::Vector<S>) {
        let sum = R::settle(sum);
        // A cost that left the range stays outside it; a sum could underflow unseen down a chain.
        if !R::TRACED {
            self.strays |= self.ring.strays(sum);
        }
        if ONE_RUN {
            self.column[target / LANES].set(target % LANES, R::Cell::store(sum).get(0));
        } else {
            self.column[target] = Cell::store(sum);
        }
    }
}

impl<R: Semiring> Sparse<R> {
    pub fn new(rows: Vec<(u32, Incoming<R>)>) -> Self {
        Self {
            runs: rows
                .chunk_by(|a, b| a.1.len() == b.1.len())
                .map(|run| (run[0].1.len(), run.len()))
                .collect(),
            targets: rows.iter().map(|row| row.0).collect(),
            sources: rows.into_iter().flat_map(|row| row.1).collect(),
        }
    }

    pub fn edge_count(&self) -> usize {
        self.sources.len()
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, flow: &mut impl Flow<R, S>) {
        let (mut targets, mut sources) = (&self.targets[..], &self.sources[..]);
        for &(degree, count) in &self.runs {
            let run;
            (run, targets) = targets.split_at(count);
            match degree {
                1 if !R::WIDE => Self::apply_run(simd, 1, run, sources, flow),
                2 if !R::WIDE => Self::apply_run(simd, 2, run, sources, flow),
                3 if !R::WIDE => Self::apply_run(simd, 3, run, sources, flow),
                4 if !R::WIDE => Self::apply_run(simd, 4, run, sources, flow),
                _ => Self::apply_run(simd, degree, run, sources, flow),
            }
            sources = &sources[degree * count..];
        }
    }

    #[inline(always)]
    fn apply_run<S: Simd>(
        simd: S,
        degree: usize,
        targets: &[u32],
        mut sources: &[(u32, Scalar<R>)],
        flow: &mut impl Flow<R, S>,
    ) {
        for &target in targets {
            let row;
            (row, sources) = sources.split_at(degree);
            let sum = dot::<R, S>(
                simd,
                degree,
                #[inline(always)]
                |edge| {
                    let (source, factor) = row[edge];
                    (
                        flow.read(simd, source as usize),
                        R::Cell::splat(simd, factor),
                    )
                },
            );
            flow.write(target as usize, sum);
        }
    }
}
