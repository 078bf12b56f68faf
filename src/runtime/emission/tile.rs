//! The positions whose emissions are worked out together.

use crate::runtime::gaps::Piece;
use crate::runtime::kernel::semiring::MAX_STEPS;
use crate::tables::CodesRef;
use crate::vector::transpose::transpose;
use crate::vector::{LANES, Lanes, little_endian, prefetch};
use fearless_simd::{Simd, f64x8, prelude::*, u8x64, u64x8};
use std::ops::Range;

/// The cells from one column to the next, in a buffer that holds each column's steps together. It is
/// odd, so that the columns do not compete for one place in the cache.
pub const COLUMN_STRIDE: usize = MAX_STEPS + 1;

/// Up to [`MAX_STEPS`] positions in a row, in each of up to eight places.
#[derive(Clone, Copy)]
pub struct Tile<'a> {
    /// Each lane's piece, and its first position there.
    pub lanes: [Option<(&'a Piece<'a>, usize)>; LANES],
    pub steps: usize,
}

impl<'a> Tile<'a> {
    /// Tiles that cover some positions of one piece, each with at most `most_steps`.
    pub fn covering(
        piece: &'a Piece<'a>,
        mut positions: Range<usize>,
        most_steps: usize,
    ) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let Range { start, end } = positions.clone();
            let steps = (positions.len() / LANES).clamp(1, most_steps);
            let lane = |lane| Some((piece, start + lane * steps)).filter(|&(_, first)| first < end);
            positions.start += LANES * steps;
            (start < end).then(|| Self {
                lanes: std::array::from_fn(lane),
                steps,
            })
        })
    }

    /// Packs each lane's codes into bytes, eight steps in a cell. Fails unless all are below `limit`, a power of two.
    #[inline(always)]
    pub fn pack_codes<S: Simd>(&self, simd: S, limit: usize, codes: &mut [Lanes; LANES]) -> bool {
        let mut rows = [f64x8::splat(simd, 0.0); LANES];
        let mut all = u64x8::splat(simd, 0);
        for (row, place) in rows.iter_mut().zip(&self.lanes) {
            let &Some((piece, first)) = place else {
                continue;
            };
            let CodesRef::U8(symbols) = piece.symbols else {
                return false;
            };
            prefetch(symbols, first + 2 * MAX_STEPS);
            prefetch(symbols, first.wrapping_sub(2 * MAX_STEPS));
            let mut padded = [0; MAX_STEPS];
            let bytes = symbols[first..].first_chunk().unwrap_or_else(|| {
                padded[..symbols.len() - first].copy_from_slice(&symbols[first..]);
                &padded
            });
            let words = little_endian(u8x64::load_array_ref(simd, bytes).bitcast());
            all |= words;
            *row = f64x8::from_bits(words);
        }
        for (cell, &row) in codes.iter_mut().zip(&transpose(rows)) {
            *cell = Lanes::store(row);
        }
        (all & !u64::from_ne_bytes([limit as u8 - 1; 8]))
            .simd_eq(0)
            .all_true()
    }

    /// Each lane that is in use, with its piece and positions.
    #[inline(always)]
    pub fn each(&self) -> impl Iterator<Item = (usize, &'a Piece<'a>, Range<usize>)> {
        let lanes = self.lanes.iter().enumerate();
        lanes.filter_map(|(lane, place)| {
            place.map(|(piece, first)| (lane, piece, first..first + self.steps))
        })
    }
}

/// How far apart the cells of a buffer are.
#[derive(Clone, Copy)]
pub struct Strides {
    pub step: usize,
    pub column: usize,
}

impl Strides {
    /// Each column's steps are together.
    pub const BY_COLUMN: Self = Self {
        step: 1,
        column: COLUMN_STRIDE,
    };

    /// Each step has a row of `width` columns.
    pub fn by_step(width: usize) -> Self {
        Self {
            step: width,
            column: 1,
        }
    }

    #[inline(always)]
    pub fn index(self, step: usize, column: usize) -> usize {
        step * self.step + column * self.column
    }
}
