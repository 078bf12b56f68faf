//! The sum of ln p along one path, from the unrounded numbers.

use super::numbers::Numbers;
use super::source::Emissions;
use super::table::{Memo, entries_at};
use super::tile::Tile;
use crate::runtime::evidence::{Evidence, Values};
use crate::runtime::gaps::Piece;
use crate::runtime::kernel::semiring::MAX_STEPS;
use crate::runtime::workers::room;
use crate::tables::{CodesRef, each_width};
use crate::vector::runs::for_each_run;
use crate::vector::{LANES, Lanes, vectorized};
use fearless_simd::{f64x8, prelude::*};
use std::ops::Range;

/// The rows of one class are worked on when there are this many.
const BUCKET_ROWS: usize = LANES * MAX_STEPS;

/// The buffers for summing the emissions along a path.
#[derive(Default)]
pub struct PathEmissions {
    found: Vec<([u32; MAX_STEPS], Memo<f64>)>,
    /// One for each pack and count track.
    discrete: Vec<Memo<f64>>,
    numbers: Numbers,
    totals: Vec<Lanes>,
    /// For each class of tracks, the numbers that it emitted and that are not yet summed.
    buckets: Vec<Vec<f64>>,
}

impl PathEmissions {
    /// Σ ln p over some positions of a piece, each in its node of `path`.
    pub fn ln_p(
        &mut self,
        emissions: &Emissions,
        piece: &Piece,
        path: CodesRef,
        positions: Range<usize>,
    ) -> f64 {
        each_width!(CodesRef, path, path => {
            self.of_symbols(emissions, piece.symbols, path, positions.clone())
                + self.of_discrete(emissions, piece, path, positions.clone())
                + self.of_reals(emissions, piece, path, positions)
        })
    }

    /// Reads the one entry that each position needs.
    fn of_symbols<T: Copy + Into<u32>>(
        &mut self,
        emissions: &Emissions,
        symbols: CodesRef,
        path: &[T],
        positions: Range<usize>,
    ) -> f64 {
        let (classes, tables) = (&emissions.symbols, &emissions.ln_tables().lookups);
        let class_of = |&node: &T| classes.class_of_node[node.into() as usize] as usize;
        if tables.is_empty() {
            return 0.0;
        }
        let blank = |table| ([0; MAX_STEPS], Memo::after(table));
        (self.found).extend(tables[self.found.len()..].iter().map(blank));
        let mut sums = [0.0; 4];
        for first in positions.clone().step_by(MAX_STEPS) {
            let tile = first..positions.end.min(first + MAX_STEPS);
            for (lookup, (starts, rare)) in classes.lookups.iter().zip(&mut self.found) {
                rare.trim();
                lookup.find(symbols, tile.clone(), rare, f64::ln, starts);
            }
            if let ([table], [(starts, rare)]) = (&tables[..], &self.found[..]) {
                let entries = (table.entries(), rare.table().entries());
                add_in_turn(&mut sums, tile.len(), |step| {
                    let entry = starts[step % MAX_STEPS] as usize + class_of(&path[first + step]);
                    entries_at(entries, entry, 1)[0]
                });
            } else {
                add_in_turn(&mut sums, tile.len(), |step| {
                    let class = class_of(&path[first + step]);
                    let lookup = classes.lookup_of_class[class];
                    let (starts, rare) = &self.found[lookup];
                    let column = class - classes.lookups[lookup].first_class;
                    let entries = (tables[lookup].entries(), rare.table().entries());
                    entries_at(entries, starts[step % MAX_STEPS] as usize + column, 1)[0]
                });
            }
        }
        sums.iter().sum()
    }

    fn of_discrete<T: Copy + Into<u32>>(
        &mut self,
        emissions: &Emissions,
        piece: &Piece,
        path: &[T],
        positions: Range<usize>,
    ) -> f64 {
        let (tracks, mut sums, mut starts) = (&emissions.tracks, [0.0; 4], [0; MAX_STEPS]);
        let (level, width) = (emissions.level, tracks.classes.len());
        (self.discrete).resize_with(tracks.discrete().count(), || Memo::new(width, width));
        for (discrete, memo) in tracks.discrete().zip(&mut self.discrete) {
            memo.trim();
            let fill = tracks.filler(discrete, |ln_p| ln_p);
            for first in positions.clone().step_by(MAX_STEPS) {
                let tile = first..positions.end.min(first + MAX_STEPS);
                discrete.find(level, piece, tile.clone(), memo, &fill, &mut starts);
                let (entries, path) = (memo.table().entries(), &path[tile]);
                add_in_turn(&mut sums, path.len(), |step| {
                    let class = tracks.class_of_node[path[step].into() as usize];
                    entries[(starts[step % MAX_STEPS] + class) as usize]
                });
            }
        }
        sums.iter().sum()
    }

    /// Sorts the rows by class, so that a vector has eight rows of one class.
    fn of_reals<T: Copy + Eq + Into<u32>>(
        &mut self,
        emissions: &Emissions,
        piece: &Piece,
        path: &[T],
        positions: Range<usize>,
    ) -> f64 {
        let (tracks, width) = (&emissions.tracks, emissions.tracks.format.numbers);
        if !tracks.has_reals() {
            return 0.0;
        }
        let numbers = &piece.numbers(width)[positions.start * width..];
        let path = &path[positions];
        let class_of = |node: T| tracks.class_of_node[node.into() as usize] as usize;
        if tracks.are_given() {
            let rows = numbers.chunks(width).zip(path);
            return rows.map(|(row, &node)| row[class_of(node)]).sum();
        }
        self.buckets.resize_with(tracks.classes.len(), Vec::new);
        let mut sum = 0.0;
        for_each_run(emissions.level, path, |run| {
            let class = class_of(path[run.start]);
            for rows in numbers[run.start * width..run.end * width].chunks(BUCKET_ROWS * width) {
                self.buckets[class].extend_from_slice(rows);
                if self.buckets[class].len() >= BUCKET_ROWS * width {
                    sum += self.drain_bucket(emissions, class, BUCKET_ROWS);
                }
            }
        });
        let rest = (0..tracks.classes.len())
            .map(|class| self.drain_bucket(emissions, class, self.buckets[class].len() / width));
        sum + rest.sum::<f64>()
    }

    /// Σ ln p of the last rows of a bucket, which it gives up.
    fn drain_bucket(&mut self, emissions: &Emissions, class: usize, rows: usize) -> f64 {
        let (bucket, width) = (&mut self.buckets[class], emissions.tracks.format.numbers);
        let (first, mut sum) = (bucket.len() - rows * width, 0.0);
        let record = Evidence::from(Values::Likelihoods {
            ln_p: &bucket[first..],
            states: width,
        });
        for tile in Tile::covering(&Piece::new(&record, 0, 0..rows), 0..rows, MAX_STEPS) {
            let totals = room(&mut self.totals, tile.steps);
            self.numbers.load(emissions.level, &tile, width);
            (self.numbers).add_ln_densities(emissions, class, totals, true);
            let sums = vectorized!(emissions.level, simd => {
                let mut sums = f64x8::splat(simd, 0.0);
                for total in totals {
                    sums += total.load(simd);
                }
                sums.to_array()
            });
            sum += tile.each().map(|(lane, ..)| sums[lane]).sum::<f64>();
        }
        bucket.truncate(first);
        sum
    }
}

/// Adds terms to four sums in turn, so that no addition waits for the one before.
#[inline(always)]
pub fn add_in_turn(sums: &mut [f64; 4], count: usize, term: impl Fn(usize) -> f64) {
    for first in (0..count / 4).map(|four| 4 * four) {
        for (offset, sum) in sums.iter_mut().enumerate() {
            *sum += term(first + offset);
        }
    }
    sums[0] += (count / 4 * 4..count).map(term).sum::<f64>();
}
