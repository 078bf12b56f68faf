//! From posteriors to the expected counts of emissions, and the statistics of distributions.

use super::gather::{Starts, scatter};
use super::numbers::Numbers;
use super::source::Emissions;
use super::symbols::Lookup;
use super::table::{Memo, Table, entries_at_mut};
use super::tile::{COLUMN_STRIDE, Strides, Tile};
use crate::families::{Mixture, Statistics};
use crate::runtime::gaps::Piece;
use crate::runtime::kernel::semiring::MAX_STEPS;
use crate::tables::{CodesRef, each_width};
use crate::vector::{LANES, Lanes, vectorized};
use fearless_simd::{Simd, f64x8, prelude::*};

/// With at most this many symbols, each has a sum of its own in each lane.
const FEW_SYMBOLS: usize = 4;

/// Counts as they are gathered: laid out as the tables that factors are looked up in.
///
/// Weights come [by column](Strides::BY_COLUMN), with a column for each class and zeros in idle lanes.
pub struct Accumulator<'a> {
    emissions: &'a Emissions,
    starts: Box<Starts>,
    symbols: Vec<(Table<f64>, Memo<f64>)>,
    /// In a model of few symbols and no memory, each class's sums for those.
    few: Vec<[Lanes; FEW_SYMBOLS]>,
    /// One for each pack and count track.
    discrete: Vec<Memo<f64>>,
    /// For each distribution and component, its statistics in each lane.
    sums: Vec<Vec<Vec<Lanes>>>,
    numbers: Numbers,
}

impl<'a> Accumulator<'a> {
    pub fn new(emissions: &'a Emissions) -> Self {
        let (tables, symbols, tracks) = (&emissions.tables, &emissions.symbols, &emissions.tracks);
        let counts = |lookup: &Lookup| {
            let table = Table::for_counts(lookup.rows, lookup.emissions.len());
            let rare = Memo::after(&table);
            (table, rare)
        };
        let width = tracks.classes.len();
        let memo = |_| Memo::new(width, width.next_multiple_of(LANES));
        let has_few = symbols.is_memoryless() && tables.alphabet.size() <= FEW_SYMBOLS;
        Self {
            emissions,
            starts: Box::default(),
            symbols: symbols.lookups.iter().map(counts).collect(),
            few: vec![Default::default(); if has_few { symbols.count() } else { 0 }],
            discrete: tracks.discrete().map(memo).collect(),
            sums: Vec::from_iter(tracks.mixtures.iter().map(Mixture::zero_statistics)),
            numbers: Numbers::default(),
        }
    }

    /// The rows that are cleared and handed over each time, however few positions are counted.
    pub fn rows(emissions: &Emissions) -> usize {
        let rows = emissions.symbols.lookups.iter().map(|lookup| lookup.rows);
        rows.max().unwrap_or(0)
    }

    /// Adds a tile, with a weight for each class of symbols.
    pub fn add_symbols(&mut self, tile: &Tile, weights: &[Lanes]) {
        let (level, lookups) = (self.emissions.level, &self.emissions.symbols.lookups);
        if !self.few.is_empty()
            && vectorized!(level, simd => add_few(simd, tile, weights, &mut self.few))
        {
            return;
        }
        for (lookup, (table, rare)) in lookups.iter().zip(&mut self.symbols) {
            self.starts.find(tile, |piece, positions, starts| {
                lookup.find(piece.symbols, positions, rare, |_| 0.0, starts)
            });
            let shape = (table.width, table.stride);
            let weights = &weights[lookup.first_class * COLUMN_STRIDE..];
            let counts = (table.entries_mut(), rare.entries_mut());
            scatter(level, counts, shape, &self.starts, weights);
        }
    }

    /// Adds a tile, with a weight for each class of tracks.
    pub fn add_tracks(&mut self, tile: &Tile, weights: &[Lanes]) {
        let (tracks, level) = (&self.emissions.tracks, self.emissions.level);
        for (discrete, memo) in tracks.discrete().zip(&mut self.discrete) {
            self.starts.find(tile, |piece, positions, starts| {
                discrete.find(level, piece, positions, memo, &|_, _| (), starts)
            });
            let shape = (memo.table().width, memo.table().stride);
            let counts = (memo.entries_mut(), &mut [][..]);
            scatter(level, counts, shape, &self.starts, weights);
        }
        if tracks.has_reals() {
            self.numbers.load(level, tile, tracks.format.numbers);
            for (class, weights) in weights.chunks(COLUMN_STRIDE).enumerate() {
                let weights = &weights[..tile.steps];
                (self.numbers).accumulate(self.emissions, class, weights, &mut self.sums);
            }
        }
    }

    /// Adds a weight of 1 for each position of a piece, in its node of `path`.
    pub fn add_path(&mut self, piece: &Piece, path: CodesRef) {
        let (symbols, tracks) = (&self.emissions.symbols, &self.emissions.tracks);
        for (lookup, (table, rare)) in symbols.lookups.iter().zip(&mut self.symbols) {
            for first in (0..piece.len()).step_by(MAX_STEPS) {
                let positions = first..piece.len().min(first + MAX_STEPS);
                let starts = &mut self.starts.lanes[0];
                lookup.find(piece.symbols, positions.clone(), rare, |_| 0.0, starts);
                let (table, rare) = (table.entries_mut(), rare.entries_mut());
                each_width!(CodesRef, path.slice(positions), nodes => for (&node, &start) in nodes.iter().zip(&*starts) {
                    let column = (symbols.class_of_node[node as usize] as usize).wrapping_sub(lookup.first_class);
                    if column < lookup.emissions.len() {
                        entries_at_mut((table, rare), start as usize + column, 1)[0] += 1.0;
                    }
                });
            }
        }
        if tracks.mixtures.is_empty() {
            return;
        }
        let mut weights = Vec::new();
        for tile in Tile::covering(piece, 0..piece.len(), MAX_STEPS) {
            weights.clear();
            weights.resize(tracks.classes.len() * COLUMN_STRIDE, Lanes::default());
            for (lane, _, positions) in tile.each() {
                for (step, node) in path.slice(positions).iter().enumerate() {
                    let class = tracks.class_of_node[node as usize] as usize;
                    weights[Strides::BY_COLUMN.index(step, class)].0[lane] = 1.0;
                }
            }
            self.add_tracks(&tile, &weights);
        }
    }

    /// Adds everything to counts laid out as the model's emissions and distributions.
    pub fn hand_over(mut self, emissions: &mut [Vec<f64>], distributions: &mut [Statistics]) {
        let (symbols, tracks) = (&self.emissions.symbols, &self.emissions.tracks);
        for (class, sums) in self.few.iter().enumerate() {
            let table = &mut self.symbols[0].0;
            for (code, sums) in sums.iter().enumerate().take(table.rows) {
                let entry = code * table.stride + class;
                table.entries_mut()[entry] += sums.0.iter().sum::<f64>();
            }
        }
        for (lookup, (table, rare)) in symbols.lookups.iter().zip(&self.symbols) {
            lookup.hand_over(table, rare, emissions);
        }
        let mut add =
            |index: u32, value, weight| distributions[index as usize].add_value(value, weight);
        for (discrete, memo) in tracks.discrete().zip(&self.discrete) {
            for (key, weights) in memo.rows() {
                for (class, &weight) in weights.iter().enumerate().filter(|it| *it.1 > 0.0) {
                    discrete.share(key, class, weight, &mut add);
                }
            }
        }
        for (statistics, own) in distributions.iter_mut().zip(&self.sums) {
            if let Statistics::Sums(sums) = statistics {
                for (sum, lanes) in sums.iter_mut().flatten().zip(own.iter().flatten()) {
                    *sum += lanes.0.iter().sum::<f64>();
                }
            }
        }
    }
}

/// Adds each class's weights to the sums of their symbols, unless a code of the tile is too high.
#[inline(always)]
fn add_few<S: Simd>(
    simd: S,
    tile: &Tile,
    weights: &[Lanes],
    sums: &mut [[Lanes; FEW_SYMBOLS]],
) -> bool {
    let mut codes = [Lanes::default(); LANES];
    if !tile.pack_codes(simd, FEW_SYMBOLS, &mut codes) {
        return false;
    }
    // Two classes at a time share the comparisons.
    for (pair, sums) in sums.chunks_mut(2).enumerate() {
        let column = |class: usize| &weights[(2 * pair + class) * COLUMN_STRIDE..][..tile.steps];
        let columns = [column(0), column(sums.len() - 1)];
        let mut totals = [[f64x8::splat(simd, 0.0); FEW_SYMBOLS]; 2];
        for step in 0..tile.steps {
            let own = (codes[step / LANES % LANES].load(simd).to_bits()
                >> (step % LANES * 8) as u32)
                & 0xff;
            for code in 0..FEW_SYMBOLS {
                let is_code = own.simd_eq(code as u64);
                for (totals, column) in totals.iter_mut().zip(&columns) {
                    totals[code] =
                        is_code.select(totals[code] + column[step].load(simd), totals[code]);
                }
            }
        }
        for (sums, totals) in sums.iter_mut().zip(&totals) {
            for (sum, &total) in sums.iter_mut().zip(totals) {
                *sum = Lanes::store(sum.load(simd) + total);
            }
        }
    }
    true
}
