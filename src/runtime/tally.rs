//! Expected counts as they are gathered, before they are laid out as [`Counts`].

use super::blocks::Block;
use super::counts::Counts;
use super::kernel::graph::Direction;
use super::kernel::plan::Kernel;
use super::kernel::semiring::Summing;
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
                let table = &mut table[..];
                let starts = starts[..tile.len()].iter().zip(tile.clone());
                macro_rules! count_rows {
                    ($width:expr) => {
                        for (&start, position) in starts {
                            count(family, position, &mut rare.row_mut(table, start)[..$width]);
                        }
                    };
                }
                // A small model would spend more on the loop over a row than on its sums.
                match family.emissions.len() {
                    2 => count_rows!(2),
                    3 => count_rows!(3),
                    4 => count_rows!(4),
                    8 => count_rows!(8),
                    width => count_rows!(width),
                }
            }
        }
    }

    /// Adds a block's shares, which have a column for each class.
    pub fn add_shares(&mut self, model: &Prepared, block: &Block, shares: &[f64]) {
        let (first, classes) = (block.positions.start, model.lookup.classes);
        vectorized!(model.level, simd => {
            self.add(model, block.piece, first..first + shares.len() / classes, #[inline(always)] |family, position, row| {
                let (shares, last_shares) = shares[(position - first) * classes + family.first_class..][..row.len()].as_chunks();
                let (counts, last_counts) = row.as_chunks_mut();
                for (counts, shares) in counts.iter_mut().zip(shares) {
                    (f64x8::load_array_ref(simd, counts) + f64x8::load_array_ref(simd, shares)).store_array(counts);
                }
                last_counts.iter_mut().zip(last_shares).for_each(|(count, share)| *count += share);
            });
        });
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
    /// In a dense model, the sums for every pair of vertices, without the edges' own factors.
    pairs: Vec<f64>,
}

impl EdgeTally {
    pub fn new(tables: &Tables) -> Self {
        let counts = vec![0.0; tables.edges.len() + 2 * tables.nodes.len()];
        Self {
            pending: counts.clone(),
            counts,
            pairs: Vec::new(),
        }
    }

    pub fn discard(&mut self) {
        self.pending.fill(0.0);
        self.pairs.fill(0.0);
    }

    pub fn commit(&mut self, tables: &Tables) {
        self.counts
            .iter_mut()
            .zip(&self.pending)
            .for_each(|(count, pending)| *count += pending);
        if !self.pairs.is_empty() {
            let (begin, side) = (tables.begin(), pairs_side(tables));
            for (count, edge) in self.counts.iter_mut().zip(&tables.edges) {
                if edge.from < begin && edge.to < begin && edge.probability > 0.0 {
                    *count +=
                        edge.probability * self.pairs[edge.from as usize * side + edge.to as usize];
                }
            }
        }
    }

    /// Counts a slab. `onward` has the paths from the symbol on, a row for each step that the slab
    /// took. Returns the lanes whose total was too small to divide by.
    pub fn add<R: Summing>(
        &mut self,
        kernel: Kernel<R>,
        blocks: &[&Block],
        slab: &Slab<R::Cell>,
        onward: &mut [R::Cell],
    ) -> LaneSet {
        let (tables, times, level) = (&kernel.model.tables, slab.times.clone(), kernel.model.level);
        let (edges, rims) = self.pending.split_at_mut(tables.edges.len());
        let (firsts, lasts) = rims.split_at_mut(slab.nodes);
        let lanes_where = |lanes, test: &dyn Fn(&Block) -> bool| {
            members(lanes)
                .filter(|&lane| test(blocks[lane]))
                .fold(0, |set, lane| set | 1 << lane)
        };
        let opening = lanes_where(slab.active, &|block| {
            times.start + block.positions.start == 0 && !block.piece.open_start
        });
        let closing = lanes_where(slab.starting, &|block| {
            tables.has_end && block.positions.end == block.piece.len() && !block.piece.open_end
        });
        for (lanes, time, counts) in [(opening, 0, firsts), (closing, times.end - 1, lasts)] {
            if lanes != 0 {
                vectorized!(level, simd => count_nodes::<R, _>(simd, slab, (lanes, time), counts));
            }
        }

        let moves = Moves {
            slab,
            steps: times.end - times.start.max(1),
        };
        let too_small = vectorized!(level, simd => moves.divide::<R, _>(simd, onward));
        if !R::WIDE && kernel.layout(Direction::Forward).is_dense() {
            let side = pairs_side(tables);
            self.pairs.resize(side * side, 0.0);
            vectorized!(level, simd => moves.count_pairs::<R, _>(simd, onward, (&mut self.pairs, side)));
        } else {
            vectorized!(level, simd => moves.count_edges(simd, kernel, onward, edges));
        }
        too_small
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
            let nodes = (0..counts.len()).filter(|&node| counts[node] > 0.0);
            nodes
                .map(|node| (node as u32, counts[node].ln() - weights[node]))
                .collect()
        };
        let firsts = per_route(firsts, routes::starts(tables, Joining::SUM));
        routes::count_all(tables, &[(tables.begin(), 0.0)], &firsts, &mut counts.edges);
        let lasts = per_route(lasts, routes::finishes(tables, Joining::SUM));
        routes::count_all(tables, &lasts, &[(tables.end(), 0.0)], &mut counts.edges);
    }
}

/// Pairs are summed this many sources by this many targets at a time.
const SQUARE: usize = 4;

fn pairs_side(tables: &Tables) -> usize {
    (tables.begin() as usize).next_multiple_of(SQUARE)
}

/// Adds each node's share of the paths at a time, in some lanes.
#[inline(always)]
fn count_nodes<R: Summing, S: Simd>(
    simd: S,
    slab: &Slab<R::Cell>,
    (lanes, time): (LaneSet, usize),
    counts: &mut [f64],
) {
    let inverse = slab.inverse_total::<R, S>(simd, time).0;
    let (chosen, (forward, after)) = (mask64x8::from_bitmask(simd, lanes), slab.rows(time));
    for ((count, forward), after) in counts.iter_mut().zip(forward).zip(after) {
        let share = R::plain(R::times(
            R::times(forward.load(simd), after.load(simd)),
            inverse,
        ));
        *count += chosen.select(share, f64x8::splat(simd, 0.0)).reduce_sum();
    }
}

/// The moves into the times of a slab, from the time before each. There is none into time 0.
#[derive(Clone, Copy)]
struct Moves<'a, C> {
    slab: &'a Slab<'a, C>,
    steps: usize,
}

impl<C: Cell> Moves<'_, C> {
    /// The row of forward cells that a step's move leaves from, with whatever follows it.
    #[inline(always)]
    fn before(&self, step: usize) -> &[C] {
        &self.slab.forward[(self.slab.times.end - 2 - step) * self.slab.height..]
    }

    /// Divides each row of `onward` by the weight of all paths through its move.
    #[inline(always)]
    fn divide<R: Summing<Cell = C>, S: Simd>(self, simd: S, onward: &mut [C]) -> LaneSet {
        let times = &self.slab.times;
        let (mut inverse, mut too_small) = self.slab.inverse_total::<R, S>(simd, times.start);
        for (step, row) in onward
            .chunks_exact_mut(self.slab.height)
            .take(self.steps)
            .enumerate()
        {
            if step + 1 == times.len() {
                // The time before the slab may have another scale.
                (inverse, too_small) = self.slab.inverse_total::<R, S>(simd, times.start - 1);
            }
            for cell in row {
                *cell = C::store(R::times(cell.load(simd), inverse));
            }
        }
        too_small
    }

    #[inline(always)]
    fn count_edges<R: Summing<Cell = C>, S: Simd>(
        self,
        simd: S,
        kernel: Kernel<R>,
        onward: &[C],
        counts: &mut [f64],
    ) {
        let (tables, height) = (&kernel.model.tables, self.slab.height);
        for ((edge, &factor), count) in tables.edges.iter().zip(kernel.edge_factors()).zip(counts) {
            if edge.from < tables.begin() && edge.to < tables.begin() {
                let sum = R::dot(
                    simd,
                    self.steps,
                    #[inline(always)]
                    |step| {
                        (
                            self.before(step)[edge.from as usize].load(simd),
                            onward[step * height + edge.to as usize].load(simd),
                        )
                    },
                );
                *count += R::plain(R::times(sum, C::splat(simd, factor))).reduce_sum();
            }
        }
    }

    /// Squares at the rim reach into the next row, whose sums nobody reads.
    #[inline(always)]
    fn count_pairs<R: Summing<Cell = C>, S: Simd>(
        self,
        simd: S,
        onward: &[C],
        (pairs, side): (&mut [f64], usize),
    ) {
        // As many sums as the registers hold.
        match S::f64s::LEN {
            LANES => self.count_squares::<R, S, SQUARE>(simd, onward, (pairs, side)),
            _ => self.count_squares::<R, S, { SQUARE / 2 }>(simd, onward, (pairs, side)),
        }
    }

    #[inline(always)]
    fn count_squares<R: Summing<Cell = C>, S: Simd, const SIDE: usize>(
        self,
        simd: S,
        onward: &[C],
        (pairs, side): (&mut [f64], usize),
    ) {
        let Slab {
            forward,
            times,
            height,
            ..
        } = self.slab;
        let befores = &forward[(times.end - 1 - self.steps) * height..];
        let vertices = side.min(*height);
        for first_source in (0..vertices).step_by(SIDE) {
            for first_target in (0..vertices).step_by(SIDE) {
                let mut sums = [[C::splat(simd, R::ZERO); SIDE]; SIDE];
                for step in 0..self.steps {
                    let sources =
                        &befores[(self.steps - 1 - step) * height + first_source..][..SIDE];
                    let targets = &onward[step * height + first_target..][..SIDE];
                    for (sums, source) in sums.iter_mut().zip(sources) {
                        for (sum, target) in sums.iter_mut().zip(targets) {
                            *sum = R::times_plus(source.load(simd), target.load(simd), *sum);
                        }
                    }
                }
                for (source, sums) in (first_source..).zip(&sums) {
                    let row = &mut pairs[source * side + first_target..][..SIDE];
                    for (pair, &sum) in row.iter_mut().zip(sums) {
                        *pair += R::plain(sum).reduce_sum();
                    }
                }
            }
        }
    }
}
