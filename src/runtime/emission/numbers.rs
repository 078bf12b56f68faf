//! Real tracks, and given likelihoods: from rows in memory to lanes.

use super::source::Emissions;
use super::tile::{COLUMN_STRIDE, Strides, Tile};
use crate::families::{Totals, Values, add_all_ln_densities};
use crate::runtime::workers::room;
use crate::vector::transpose::columns;
use crate::vector::{LANES, Lanes, prefetch, vectorized};
use fearless_simd::{Level, Simd};

/// How many numbers ahead of those in use the memory is asked for.
const PREFETCH_DISTANCE: usize = 64;

/// The numbers of a tile, [by column](Strides::BY_COLUMN). Idle lanes repeat a busy one.
#[derive(Default)]
pub struct Numbers {
    pub cells: Vec<Lanes>,
    steps: usize,
    terms: Vec<Lanes>,
}

impl Numbers {
    /// Reads rows of `width` numbers.
    pub fn load(&mut self, level: Level, tile: &Tile, width: usize) {
        self.steps = tile.steps;
        // The last eight numbers may reach past the last step.
        let cells = room(&mut self.cells, width * COLUMN_STRIDE + LANES);
        let Some(busy) = tile.lanes.iter().flatten().next() else {
            return;
        };
        let lists = tile.lanes.map(|place| {
            let (piece, first) = place.unwrap_or(*busy);
            &piece.numbers(width)[first * width..]
        });
        vectorized!(level, simd => match width {
            1 => load_lists(simd, lists, tile.steps, 1, cells),
            _ => load_lists(simd, lists, tile.steps, width, cells),
        });
    }

    /// Adds the ln densities of one class to `cells`, or writes them if those `are_blank`.
    pub fn add_ln_densities(
        &mut self,
        emissions: &Emissions,
        class: usize,
        cells: &mut [Lanes],
        mut are_blank: bool,
    ) {
        let (tracks, level) = (&emissions.tracks, emissions.level);
        if let Some(normals) = &tracks.normals[class] {
            return add_all_ln_densities(level, normals, &self.cells, Totals { cells, are_blank });
        }
        for (index, columns) in tracks.real_distributions(class) {
            let values = values(&self.cells, self.steps, columns);
            let totals = Totals { cells, are_blank };
            tracks.mixtures[index].add_ln_densities(level, values, totals, &mut self.terms);
            are_blank = false;
        }
    }

    /// Adds the statistics of one class to those of each distribution, with a weight for each step.
    pub fn accumulate(
        &mut self,
        emissions: &Emissions,
        class: usize,
        weights: &[Lanes],
        sums: &mut [Vec<Vec<Lanes>>],
    ) {
        let (tracks, level) = (&emissions.tracks, emissions.level);
        for (index, columns) in tracks.real_distributions(class) {
            let (values, sums) = (values(&self.cells, self.steps, columns), &mut sums[index]);
            tracks.mixtures[index].accumulate(level, values, weights, sums, &mut self.terms);
        }
    }
}

fn values<'a>(cells: &'a [Lanes], steps: usize, columns: &'a [usize]) -> Values<'a> {
    Values {
        cells,
        stride: COLUMN_STRIDE,
        steps,
        columns,
    }
}

#[inline(always)]
fn load_lists<S: Simd>(
    simd: S,
    lists: [&[f64]; LANES],
    steps: usize,
    width: usize,
    cells: &mut [Lanes],
) {
    let (mut step, mut column) = (0, 0);
    let total = steps * width;
    for first in (0..total.div_ceil(LANES)).map(|eight| eight * LANES) {
        let (count, mut padded) = (LANES.min(total - first), [[0.0; LANES]; LANES]);
        let mut rows = [&[0.0; LANES]; LANES];
        if count == LANES {
            for (row, list) in rows.iter_mut().zip(lists) {
                *row = &list[first..first + LANES].as_chunks().0[0];
                prefetch(list, first + PREFETCH_DISTANCE);
            }
        } else {
            for ((row, padded), list) in rows.iter_mut().zip(&mut padded).zip(lists) {
                padded[..count].copy_from_slice(&list[first..total]);
                *row = padded;
            }
        }
        columns(
            simd,
            &rows,
            LANES,
            #[inline(always)]
            |_, vector| {
                if step < steps {
                    cells[Strides::BY_COLUMN.index(step, column)] = Lanes::store(vector);
                }
                (step, column) = if column + 1 == width {
                    (step + 1, 0)
                } else {
                    (step, column + 1)
                };
            },
        );
    }
}
