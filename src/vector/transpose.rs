//! Between rows of numbers in memory, one for each lane, and cells that hold a column of them.

use super::LANES;
#[cfg(target_arch = "x86_64")]
use super::x86;
use fearless_simd::{Simd, f64x4, f64x8, prelude::*};

/// Swaps rows and lanes.
#[inline(always)]
pub fn transpose<S: Simd>(mut rows: [f64x8<S>; LANES]) -> [f64x8<S>; LANES] {
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = rows[0].simd.level() {
        let mut arrays = [[0.0; LANES]; LANES];
        for (array, row) in arrays.iter_mut().zip(&rows) {
            *array = row.to_array();
        }
        for (row, array) in rows.iter_mut().zip(x86::transpose(avx2, arrays)) {
            *row = f64x8::load_array(row.simd, array);
        }
        return rows;
    }
    for _ in 0..LANES.ilog2() {
        let before = rows;
        for row in 0..LANES / 2 {
            (rows[2 * row], rows[2 * row + 1]) = before[row].interleave(before[row + LANES / 2]);
        }
    }
    rows
}

/// Gives `take` each of the first `count` columns of eight rows, with its number.
#[inline(always)]
pub fn columns<S: Simd>(
    simd: S,
    rows: &[&[f64; LANES]; LANES],
    count: usize,
    mut take: impl FnMut(usize, f64x8<S>),
) {
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = simd.level() {
        for pair in 0..LANES / 2 {
            if 2 * pair < count {
                let [even, odd] = x86::two_columns(avx2, rows, pair);
                take(2 * pair, f64x8::load_array(simd, even));
                if 2 * pair + 1 < count {
                    take(2 * pair + 1, f64x8::load_array(simd, odd));
                }
            }
        }
        return;
    }
    // Four columns take a third of the shuffles that eight take together.
    for half in 0..2 {
        if 4 * half < count {
            let mut pairs = [f64x8::splat(simd, 0.0); 4];
            for (pair, rows) in pairs.iter_mut().zip(rows.as_chunks::<2>().0) {
                let [first, second] = [&rows[0].as_chunks().0[half], &rows[1].as_chunks().0[half]];
                *pair =
                    f64x4::load_array_ref(simd, first).combine(f64x4::load_array_ref(simd, second));
            }
            let low = pairs[0].deinterleave(pairs[1]);
            let high = pairs[2].deinterleave(pairs[3]);
            let (even, odd) = (low.0.deinterleave(high.0), low.1.deinterleave(high.1));
            for (column, vector) in (4 * half..).zip([even.0, odd.0, even.1, odd.1]) {
                if column < count {
                    take(column, vector);
                }
            }
        }
    }
}

/// Writes each lane's values of `cells`, in order, to that lane's list. The lists start `stride` apart.
#[inline(always)]
pub fn write_lanes<S: Simd, C>(
    simd: S,
    cells: &[C],
    load: impl Fn(&C) -> f64x8<S>,
    lists: &mut [f64],
    stride: usize,
) {
    let Some(last) = cells.len().checked_sub(LANES) else {
        for (index, cell) in cells.iter().enumerate() {
            for (lane, value) in load(cell).to_array().into_iter().enumerate() {
                lists[lane * stride + index] = value;
            }
        }
        return;
    };
    // The last eight may overlap the eight before them.
    for first in (0..cells.len().div_ceil(LANES)).map(|eight| last.min(eight * LANES)) {
        let mut vectors = [f64x8::splat(simd, 0.0); LANES];
        for (vector, cell) in vectors.iter_mut().zip(&cells[first..first + LANES]) {
            *vector = load(cell);
        }
        for (lane, values) in transpose(vectors).iter().enumerate() {
            values.store_slice(&mut lists[lane * stride + first..][..LANES]);
        }
    }
}
