//! Symbols and constraints to emission factors, a short run of steps at a time.

use super::MAX_RUN;
use super::graph::Direction;
use super::plan::Kernel;
use super::semiring::{Scalar, Semiring};
use super::stage::{Stage, Stager};
use super::step::Factors;
use super::vector::{Cell, LANES, Lanes, pickable, prefetch, transpose, vectorized};
use crate::runtime::lookup::{Family, Rare};
use crate::runtime::pieces::Piece;
use crate::tables::CodesRef;
use fearless_simd::{Simd, f64x8, prelude::*, u8x64, u64x8};

/// Staged factors should stay in the first cache.
const STAGED_CELLS: usize = 256;

/// A run's place in a piece.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub piece: &'a Piece<'a>,
    pub step: usize,
    /// The step before which the run stops.
    pub end: usize,
}

impl Cursor<'_> {
    /// Writes where a family's row for each of the next steps starts.
    pub fn find_rows<R: Semiring>(
        &self,
        kernel: Kernel<R>,
        direction: Direction,
        (family, rare): (&Family, &mut Rare<Scalar<R>>),
        starts: &mut [u32],
    ) {
        let positions = direction.positions(self.piece, self.step, starts.len());
        family.find(
            kernel.model,
            self.piece.symbols,
            positions,
            (rare, |p| kernel.plan.ring.factor(p.ln())),
            starts,
        );
        if direction == Direction::Backward {
            starts.reverse();
        }
    }
}

pub type Cursors<'a> = [Option<Cursor<'a>>; LANES];

/// The buffers behind [`Factors`].
#[derive(Default)]
pub struct Feed<C: Cell> {
    codes: [Lanes; LANES],
    pub stage: Stage<C>,
}

impl<C: Cell> Feed<C> {
    /// The factors of the next steps, and how many of the `wanted` steps they cover.
    pub fn next<'a, R: Semiring<Cell = C>>(
        &'a mut self,
        kernel: Kernel<'a, R>,
        direction: Direction,
        cursors: &'a Cursors,
        wanted: usize,
    ) -> (Factors<'a, R>, usize) {
        let level = kernel.model.level;
        let constrained =
            (cursors.iter().flatten()).any(|cursor| cursor.piece.constraint.is_some());
        if !constrained
            && !kernel.plan.picks.is_empty()
            && vectorized!(level, simd => gather_codes(simd, direction, cursors, &mut self.codes))
        {
            return (Factors::Picked(&self.codes), wanted);
        }
        // An unrolled kernel has all its steps written out at once.
        let steps = match kernel.layout(direction).unrolled {
            0 => wanted,
            nodes => wanted.min(STAGED_CELLS / nodes),
        };
        let stager = Stager::new(
            &mut self.stage,
            kernel,
            direction,
            (cursors, constrained),
            steps,
        );
        (Factors::Staged(stager), steps)
    }
}

/// Packs each lane's next codes for [`Factors::Picked`], unless one is too large to pick by.
#[inline(always)]
fn gather_codes<S: Simd>(
    simd: S,
    direction: Direction,
    cursors: &Cursors,
    codes: &mut [Lanes; LANES],
) -> bool {
    let mut rows = [f64x8::splat(simd, 0.0); LANES];
    let mut all = u64x8::splat(simd, 0);
    for (row, cursor) in rows.iter_mut().zip(cursors) {
        let Some(Cursor { piece, step, .. }) = cursor else {
            continue;
        };
        let CodesRef::U8(symbols) = piece.symbols else {
            return false;
        };
        let next = &symbols[direction.positions(piece, *step, MAX_RUN.min(piece.len() - step))];
        if step + 2 * MAX_RUN < piece.len() {
            prefetch(&symbols[direction.position(piece, step + 2 * MAX_RUN)]);
        }
        let mut padded = [0; MAX_RUN];
        let bytes = match (next.as_array(), direction) {
            (Some(whole), _) => whole,
            (None, Direction::Forward) => {
                padded[..next.len()].copy_from_slice(next);
                &padded
            }
            (None, Direction::Backward) => {
                padded[MAX_RUN - next.len()..].copy_from_slice(next);
                &padded
            }
        };
        let mut bytes = u8x64::load_array_ref(simd, bytes);
        if direction == Direction::Backward {
            bytes = bytes.reverse();
        }
        let mut words: u64x8<S> = bytes.bitcast();
        if cfg!(target_endian = "big") {
            words = words.swap_bytes();
        }
        all |= words;
        *row = f64x8::from_bits(words);
    }
    for (cell, &row) in codes.iter_mut().zip(&transpose(rows)) {
        *cell = Lanes::store(row);
    }
    (all & !u64::from_ne_bytes([pickable(simd.level()) as u8 - 1; 8]))
        .simd_eq(0)
        .all_true()
}
