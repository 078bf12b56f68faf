//! Expected counts as they are gathered, before they are laid out as [`Counts`].

use super::blocks::Block;
use super::counts::Counts;
use super::kernel::plan::Kernel;
use super::kernel::semiring::{Summing, Vector, dot};
use super::kernel::vector::{Cell, LANES, LaneSet, members, vectorized};
use super::lookup::{Family, Rare, TILE};
use super::pieces::Piece;
use super::prepared::Prepared;
use super::routes::{self, Joining};
use super::shares::Slab;
use crate::tables::Tables;
use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};
use std::ops::Range;

/// Counts of emissions, laid out as the families' tables.
pub struct EmissionTally(Vec<(Vec<f64>, Rare<f64>)>);

impl EmissionTally {
    pub fn new(model: &Prepared) -> Self {
        Self(
            model
                .lookup
                .families
                .iter()
                .map(|family| (vec![0.0; family.size], Rare::default()))
                .collect(),
        )
    }

    /// Lets `count` add to each family's row for each position.
    #[inline(always)]
    pub fn add(
        &mut self,
        model: &Prepared,
        piece: &Piece,
        positions: Range<usize>,
        count: impl Fn(&Family, usize, &mut [f64]),
    ) {
        let mut starts = [0; TILE];
        for first in positions.clone().step_by(TILE) {
            let tile = first..positions.end.min(first + TILE);
            for (family, (table, rare)) in model.lookup.families.iter().zip(&mut self.0) {
                family.find(
                    model,
                    piece.symbols,
                    tile.clone(),
                    (rare, |_| 0.0),
                    &mut starts,
                );
                for (position, &start) in tile.clone().zip(&starts) {
                    count(
                        family,
                        position,
                        &mut rare.row_mut(table, start)[..family.emissions.len()],
                    );
                }
            }
        }
    }

    pub fn hand_over(&self, model: &Prepared, counts: &mut Counts) {
        for (family, (table, rare)) in model.lookup.families.iter().zip(&self.0) {
            family.hand_over(&model.tables, table, rare, &mut counts.emissions);
        }
    }
}

/// Counts of the edges between symbols, then of each node as a piece's first, then as its last.
pub struct EdgeTally {
    counts: Vec<f64>,
    /// Those of the current batch, which may yet have to be run again with a wider range.
    pending: Vec<f64>,
}

impl EdgeTally {
    pub fn new(tables: &Tables) -> Self {
        let counts = vec![0.0; tables.edges.len() + 2 * tables.nodes.len()];
        Self {
            pending: counts.clone(),
            counts,
        }
    }

    pub fn discard(&mut self) {
        self.pending.fill(0.0);
    }

    pub fn commit(&mut self) {
        self.counts
            .iter_mut()
            .zip(&self.pending)
            .for_each(|(count, pending)| *count += pending);
    }

    /// Counts a slab, in which some lanes are `starting` from the end of their block. Returns the
    /// lanes whose total was too small to divide by.
    pub fn add<R: Summing>(
        &mut self,
        kernel: Kernel<R>,
        slab: &Slab<R::Cell>,
        (blocks, starting): (&[&Block], LaneSet),
        scratch: &mut [R::Cell],
    ) -> LaneSet {
        let (tables, times) = (&kernel.model.tables, slab.times.clone());
        let (edges, rims) = self.pending.split_at_mut(tables.edges.len());
        let (firsts, lasts) = rims.split_at_mut(tables.nodes.len());
        let lanes_where = |lanes, test: &dyn Fn(&Block) -> bool| {
            members(lanes)
                .filter(|&lane| test(blocks[lane]))
                .fold(0, |set, lane| set | 1 << lane)
        };
        let opening = lanes_where(slab.active, &|block| {
            times.start + block.positions.start == 0 && !block.piece.open_start
        });
        let closing = lanes_where(starting, &|block| {
            tables.has_end && block.positions.end == block.piece.len() && !block.piece.open_end
        });
        vectorized!(kernel.model.level, simd => {
            for (lanes, time, counts) in [(opening, 0, firsts), (closing, times.end - 1, lasts)] {
                if lanes != 0 {
                    count_nodes::<R, _>(simd, slab, (lanes, time), counts);
                }
            }
            let mut too_small = 0;
            for first in (times.start.max(1)..times.end).step_by(LANES) {
                too_small |= count_edges(simd, kernel, slab, first, scratch.as_chunks_mut().0, edges);
            }
            too_small
        })
    }

    pub fn hand_over(&self, tables: &Tables, counts: &mut Counts) {
        let (edges, rims) = self.counts.split_at(tables.edges.len());
        let (firsts, lasts) = rims.split_at(tables.nodes.len());
        counts
            .edges
            .iter_mut()
            .zip(edges)
            .for_each(|(count, more)| *count += more);
        // A node's count is shared among its silent routes, in proportion to their probability.
        let per_route = |counts: &[f64], weights: Vec<f64>| -> Vec<_> {
            (0..)
                .zip(counts.iter().zip(weights))
                .filter(|(_, (count, _))| **count > 0.0)
                .map(|(node, (count, weight))| (node, count.ln() - weight))
                .collect()
        };
        let firsts = per_route(firsts, routes::starts(tables, Joining::SUM));
        routes::count_all(tables, &[(tables.begin(), 0.0)], &firsts, &mut counts.edges);
        let lasts = per_route(lasts, routes::finishes(tables, Joining::SUM));
        routes::count_all(tables, &lasts, &[(tables.end(), 0.0)], &mut counts.edges);
    }
}

/// One over the weight of all paths, as it is scaled at a time.
#[inline(always)]
fn inverse_total<R: Summing, S: Simd>(
    simd: S,
    slab: &Slab<R::Cell>,
    time: usize,
    nodes: usize,
) -> (Vector<R, S>, LaneSet) {
    let (forward, after) = (&slab.forward(time)[..nodes], &slab.after(time)[..nodes]);
    R::inverse(dot::<R, S>(
        simd,
        nodes,
        #[inline(always)]
        |node| (forward[node].load(simd), after[node].load(simd)),
    ))
}

/// Adds each node's share of the paths at a time, in some lanes.
#[inline(always)]
fn count_nodes<R: Summing, S: Simd>(
    simd: S,
    slab: &Slab<R::Cell>,
    (lanes, time): (LaneSet, usize),
    counts: &mut [f64],
) {
    let inverse = inverse_total::<R, S>(simd, slab, time, counts.len()).0;
    let chosen = mask64x8::from_bitmask(simd, lanes);
    for ((count, forward), after) in counts
        .iter_mut()
        .zip(slab.forward(time))
        .zip(slab.after(time))
    {
        let share = R::plain(R::times(
            R::times(forward.load(simd), after.load(simd)),
            inverse,
        ));
        *count += chosen.select(share, f64x8::splat(simd, 0.0)).reduce_sum();
    }
}

/// Adds each edge's share of the paths on the way into eight times from `first`.
#[inline(always)]
fn count_edges<R: Summing, S: Simd>(
    simd: S,
    kernel: Kernel<R>,
    slab: &Slab<R::Cell>,
    first: usize,
    onward: &mut [[R::Cell; LANES]],
    counts: &mut [f64],
) -> LaneSet {
    let tables = &kernel.model.tables;
    let onward = &mut onward[..tables.begin() as usize];
    let mut too_small = 0;
    let mut before = [(slab.forward(0), R::Cell::splat(simd, R::ZERO)); LANES];
    for (offset, before) in before.iter_mut().enumerate() {
        let time = (first + offset).min(slab.times.end - 1);
        if time == first + offset {
            let (inverse, small) = inverse_total::<R, S>(simd, slab, time - 1, tables.nodes.len());
            *before = (slab.forward(time - 1), inverse);
            too_small |= small;
        }
        for (cells, &cell) in onward.iter_mut().zip(slab.onward(time)) {
            cells[offset] = cell;
        }
    }
    let mut source = u32::MAX;
    let mut sources = [R::Cell::splat(simd, R::ZERO); LANES];
    for ((edge, &factor), count) in tables.edges.iter().zip(kernel.edge_factors()).zip(counts) {
        let Some(onward) = onward
            .get(edge.to as usize)
            .filter(|_| edge.from < tables.begin())
        else {
            continue;
        };
        if source != edge.from {
            source = edge.from;
            for (value, &(forward, inverse)) in sources.iter_mut().zip(&before) {
                *value = R::times(forward[source as usize].load(simd), inverse);
            }
        }
        let sum = dot::<R, S>(
            simd,
            LANES,
            #[inline(always)]
            |offset| (sources[offset], onward[offset].load(simd)),
        );
        *count += R::plain(R::times(sum, R::Cell::splat(simd, factor))).reduce_sum();
    }
    too_small
}
