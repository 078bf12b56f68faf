//! The expected number of times that each transition is taken.
//!
//! That of the edge from i to j is the sum over the positions of xi (Rabiner 1989, section III.C):
//!
//! ```text
//! xi(i, j, t) = alpha(i, t) × a(i, j) × e(j, t + 1) × beta(j, t + 1)
//! ```

use super::arcs::inner_edges;
use super::kernel::graph::Direction;
use super::kernel::semiring::Summing;
use super::prepared::Kernel;
use super::silent::{self, Joining};
use super::slab::Slab;
use crate::tables::Tables;
use crate::vector::cell::Cell;
use crate::vector::{LANES, LaneSet, lanes_where, vectorized};
use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};

/// Pairs are summed this many sources by this many targets at a time.
const SQUARE: usize = 4;

pub struct TransitionCounts {
    /// For each of [`Tables::edges`], its count between two symbols.
    edges: Vec<f64>,
    /// In a dense model, the same for every pair of vertices, without the edges' own factors.
    pairs: Vec<f64>,
    /// The cells in a row of `pairs`.
    side: usize,
    /// Each node's count as the first of a piece, and as the last.
    boundary: [Vec<f64>; 2],
}

impl TransitionCounts {
    pub fn new(tables: &Tables) -> Self {
        Self {
            edges: Vec::new(),
            pairs: Vec::new(),
            side: (tables.begin() as usize).next_multiple_of(SQUARE),
            boundary: [0, 1].map(|_| vec![0.0; tables.nodes.len()]),
        }
    }

    pub fn add<R: Summing>(&mut self, kernel: Kernel<R>, slab: &Slab<R::Cell>) {
        let (tables, level) = (&kernel.model.tables, kernel.model.level);
        let first = slab.alive & slab.stretches.starting_at(slab.times.start);
        let opening = lanes_where(first, |lane| {
            slab.blocks[lane].positions.start == 0 && !slab.blocks[lane].piece.open_start
        });
        let may_close = tables.has_end && slab.is_last();
        let closing = lanes_where(slab.alive, |lane| may_close && !slab.blocks[lane].is_open());
        let places = [(opening, slab.times.start), (closing, slab.times.end - 1)];
        for ((lanes, time), counts) in places.into_iter().zip(&mut self.boundary) {
            if lanes != 0 {
                vectorized!(level, simd => count_nodes::<R, _>(simd, slab.gamma_at(time), lanes, counts));
            }
        }
        let is_dense =
            kernel.plan.layout(Direction::Forward).is_dense() || kernel.plan.shared_rest.is_some();
        if !R::WIDE && is_dense {
            self.pairs.resize(self.side * self.side, 0.0);
            vectorized!(level, simd => self.count_pairs::<R, _>(simd, slab));
        } else {
            self.edges.resize(tables.edges.len(), 0.0);
            vectorized!(level, simd => self.count_edges(simd, kernel, slab));
        }
    }

    /// Adds everything to a count for each of [`Tables::edges`].
    pub fn hand_over(&self, tables: &Tables, counts: &mut [f64]) {
        (counts.iter_mut().zip(&self.edges)).for_each(|(count, more)| *count += more);
        for (index, (from, to, probability)) in
            inner_edges(tables).take_while(|_| !self.pairs.is_empty())
        {
            counts[index] += probability * self.pairs[from as usize * self.side + to as usize];
        }
        // A node's count is shared among its silent routes, in proportion to their probability.
        let per_route = |counts: &[f64], weights: fn(&Tables, Joining) -> Vec<f64>| {
            let weights = std::cell::LazyCell::new(|| weights(tables, Joining::SUM));
            let nodes = (0..counts.len()).filter(|&node| counts[node] > 0.0);
            nodes
                .map(|node| (node as u32, counts[node].ln() - weights[node]))
                .collect::<Vec<_>>()
        };
        let firsts = per_route(&self.boundary[0], silent::starts);
        silent::count_all(tables, &[(tables.begin(), 0.0)], &firsts, counts);
        let lasts = per_route(&self.boundary[1], silent::finishes);
        silent::count_all(tables, &lasts, &[(tables.end(), 0.0)], counts);
    }

    #[inline(always)]
    fn count_edges<R: Summing, S: Simd>(
        &mut self,
        simd: S,
        kernel: Kernel<R>,
        slab: &Slab<R::Cell>,
    ) {
        let (height, steps) = (slab.forward.height, slab.top - slab.times.start);
        let befores = &slab.forward.columns[slab.times.start * height..];
        for &(index, from, to, factor) in kernel.plan.edges() {
            let sum = R::dot(
                simd,
                steps,
                #[inline(always)]
                |step| {
                    let before = &befores[(steps - 1 - step) * height + from as usize];
                    let after = &slab.onward[step * height + to as usize];
                    (before.load(simd), after.load(simd))
                },
            );
            self.edges[index as usize] +=
                R::plain(R::times(sum, R::Cell::splat(simd, factor))).reduce_sum();
        }
    }

    #[inline(always)]
    fn count_pairs<R: Summing, S: Simd>(&mut self, simd: S, slab: &Slab<R::Cell>) {
        // As many sums as the registers hold.
        match S::f64s::LEN {
            LANES if slab.nodes > SQUARE / 2 => self.count_squares::<R, S, SQUARE>(simd, slab),
            _ => self.count_squares::<R, S, { SQUARE / 2 }>(simd, slab),
        }
    }

    /// Squares at the edge of the matrix reach into the next row. Nobody reads those sums.
    #[inline(always)]
    fn count_squares<R: Summing, S: Simd, const SIDE: usize>(
        &mut self,
        simd: S,
        slab: &Slab<R::Cell>,
    ) {
        let (height, steps) = (slab.forward.height, slab.top - slab.times.start);
        let befores = &slab.forward.columns[slab.times.start * height..];
        let vertices = self.side.min(height);
        for first_source in (0..vertices).step_by(SIDE) {
            for first_target in (0..vertices).step_by(SIDE) {
                let mut sums = [[R::Cell::splat(simd, R::ZERO); SIDE]; SIDE];
                for step in 0..steps {
                    let sources = &befores[(steps - 1 - step) * height + first_source..][..SIDE];
                    let targets = &slab.onward[step * height + first_target..][..SIDE];
                    for (sums, source) in sums.iter_mut().zip(sources) {
                        for (sum, target) in sums.iter_mut().zip(targets) {
                            *sum = R::times_plus(source.load(simd), target.load(simd), *sum);
                        }
                    }
                }
                for (source, sums) in (first_source..).zip(&sums) {
                    let row = &mut self.pairs[source * self.side + first_target..][..SIDE];
                    for (pair, &sum) in row.iter_mut().zip(sums) {
                        *pair += R::plain(sum).reduce_sum();
                    }
                }
            }
        }
    }
}

/// Adds each node's posterior in some lanes.
#[inline(always)]
fn count_nodes<R: Summing, S: Simd>(
    simd: S,
    gamma: &[R::Cell],
    lanes: LaneSet,
    counts: &mut [f64],
) {
    let (chosen, zero) = (mask64x8::from_bitmask(simd, lanes), f64x8::splat(simd, 0.0));
    for (count, gamma) in counts.iter_mut().zip(gamma) {
        *count += chosen.select(R::plain(gamma.load(simd)), zero).reduce_sum();
    }
}
