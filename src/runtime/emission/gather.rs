//! Rows of a table, read into lanes and added to from lanes.

use super::table::{entries_at, entries_at_mut};
use super::tile::{COLUMN_STRIDE, Strides, Tile};
use crate::runtime::gaps::Piece;
use crate::runtime::kernel::semiring::{MAX_STEPS, Product, Scalar};
use crate::vector::cell::Cell;
use crate::vector::transpose::transpose;
use crate::vector::{LANES, Lanes, vectorized};
use fearless_simd::{Level, Simd, f64x8, prelude::*};
use std::ops::Range;

/// Where the row of each step of each lane starts.
pub struct Starts {
    pub lanes: [[u32; MAX_STEPS]; LANES],
    pub steps: usize,
}

impl Default for Starts {
    fn default() -> Self {
        Self {
            lanes: [[0; MAX_STEPS]; LANES],
            steps: 0,
        }
    }
}

impl Starts {
    /// Has `find` write the starts of each lane of a tile that is in use.
    #[inline(always)]
    pub fn find(
        &mut self,
        tile: &Tile,
        mut find: impl FnMut(&Piece, Range<usize>, &mut [u32; MAX_STEPS]),
    ) {
        self.steps = tile.steps;
        for (place, starts) in tile.lanes.iter().zip(&mut self.lanes) {
            match *place {
                Some((piece, first)) => find(piece, first..first + tile.steps, starts),
                None => starts.fill(0),
            }
        }
    }
}

/// Copies each lane's row for each step into `cells`, or multiplies them by it. The rows have `width`
/// entries, in a table or among the rare ones after it.
pub fn gather<A: Product>(
    level: Level,
    entries: (&[Scalar<A>], &[Scalar<A>]),
    width: usize,
    starts: &Starts,
    (cells, strides): (&mut [A::Cell], Strides),
    multiply: bool,
) {
    let blank = [Scalar::<A>::default(); LANES];
    vectorized!(level, simd => {
        // With local copies, the loop need not read these from memory again after each store.
        let (entries, strides, multiply, steps) = (entries, strides, multiply, starts.steps.min(MAX_STEPS));
        macro_rules! gather_columns {
            ($first:expr, $count:expr) => {
                for step in 0..steps {
                    let mut rows = [&blank; LANES];
                    for (row, starts) in rows.iter_mut().zip(&starts.lanes) {
                        *row = &entries_at(entries, starts[step] as usize + $first, LANES).as_chunks().0[0];
                    }
                    let cells = &mut cells[strides.index(step, $first)..];
                    A::Cell::columns(simd, &rows, $count, #[inline(always)] |column, vector| {
                        let cell = &mut cells[column * strides.column];
                        *cell = Cell::store(if multiply { A::combine(cell.load(simd), vector) } else { vector });
                    });
                }
            };
        }
        let mut first = 0;
        while first < width {
            // With a constant count, the loop over the columns has no branches.
            match width - first {
                2 if !A::WIDE => gather_columns!(first, 2),
                4 if !A::WIDE => gather_columns!(first, 4),
                LANES.. if !A::WIDE => gather_columns!(first, LANES),
                count => gather_columns!(first, count.min(LANES)),
            }
            first += LANES;
        }
    });
}

/// Adds each lane's weights at each step to its row of a table of counts, which has this width and
/// stride. The weights are laid out [by column](Strides::BY_COLUMN).
pub fn scatter(
    level: Level,
    (table, rare): (&mut [f64], &mut [f64]),
    (width, stride): (usize, usize),
    starts: &Starts,
    weights: &[Lanes],
) {
    if stride.is_multiple_of(LANES) {
        return vectorized!(level, simd => scatter_eights(simd, (table, rare), width, starts, weights));
    }
    for (column, weights) in weights.chunks(COLUMN_STRIDE).take(width).enumerate() {
        for (step, weights) in weights[..starts.steps].iter().enumerate() {
            for (starts, weight) in starts.lanes.iter().zip(weights.0) {
                entries_at_mut((table, rare), starts[step] as usize + column, 1)[0] += weight;
            }
        }
    }
}

#[inline(always)]
fn scatter_eights<S: Simd>(
    simd: S,
    (table, rare): (&mut [f64], &mut [f64]),
    width: usize,
    starts: &Starts,
    weights: &[Lanes],
) {
    let steps = starts.steps.min(MAX_STEPS);
    for first in (0..width.div_ceil(LANES)).map(|eight| eight * LANES) {
        // Columns past the last repeat it. They land in the padding, which nobody reads.
        let mut columns = [&weights[..steps]; LANES];
        for (index, column) in columns.iter_mut().enumerate() {
            *column = &weights[(first + index).min(width - 1) * COLUMN_STRIDE..][..steps];
        }
        for step in 0..steps {
            let mut vectors = [f64x8::splat(simd, 0.0); LANES];
            for (vector, column) in vectors.iter_mut().zip(&columns) {
                *vector = column[step].load(simd);
            }
            for (starts, &row) in starts.lanes.iter().zip(&transpose(vectors)) {
                let counts = entries_at_mut((table, rare), starts[step] as usize + first, LANES);
                (f64x8::from_slice(simd, counts) + row).store_slice(counts);
            }
        }
    }
}
