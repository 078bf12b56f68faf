//! Symbols and constraints to emission factors, a short run of steps at a time.

use super::MAX_RUN;
use super::graph::Direction;
use super::plan::Kernel;
use super::semiring::{Scalar, Semiring};
use super::step::Factors;
use super::vector::{Cell, LANES, Lanes, prefetch, transpose, vectorized};
use crate::runtime::lookup::{Family, Rare, TILE};
use crate::runtime::pieces::Piece;
use crate::runtime::workers::room;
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
            (rare, |p| R::factor(p.ln())),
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
    by_class: Vec<C>,
    by_node: Vec<C>,
    /// For each node, a factor of one in the lanes whose constraint allows it.
    allowed: Vec<C>,
    /// Which set each lane of `allowed` holds: `Some(None)` for no constraint.
    held: [Option<Option<u32>>; LANES],
    rare: Vec<Rare<C::Scalar>>,
}

impl<C: Cell> Feed<C> {
    /// To be called when a lane turns to another piece.
    pub fn forget(&mut self, lane: usize) {
        self.held[lane] = None;
    }

    /// The factors of the next steps, and how many of the `wanted` steps they cover.
    pub fn next<'a, R: Semiring<Cell = C>>(
        &'a mut self,
        kernel: Kernel<'a, R>,
        direction: Direction,
        cursors: &Cursors,
        wanted: usize,
    ) -> (Factors<'a, C>, usize) {
        let (plan, lookup) = (kernel.plan, &kernel.model.lookup);
        let constrained = cursors
            .iter()
            .flatten()
            .any(|cursor| cursor.piece.constraint.is_some());
        if !constrained
            && !plan.picks.is_empty()
            && vectorized!(kernel.model.level, simd => gather_codes(simd, direction, cursors, &mut self.codes))
        {
            return (
                Factors::Picked {
                    tables: &plan.picks,
                    codes: &self.codes,
                },
                wanted,
            );
        }
        let classes = lookup.classes;
        let steps = wanted.min((STAGED_CELLS / classes).next_multiple_of(LANES).max(LANES));
        self.stage(kernel, direction, cursors, steps);
        if !constrained {
            return (
                Factors::Staged {
                    rows: &self.by_class,
                    classes,
                    class_of_node: &plan.class_of_node,
                },
                steps,
            );
        }
        self.constrain(kernel, direction, cursors, steps);
        (
            Factors::Staged {
                rows: &self.by_node,
                classes: plan.nodes,
                class_of_node: &plan.own_classes,
            },
            steps,
        )
    }

    /// Writes out each class's factor.
    fn stage<R: Semiring<Cell = C>>(
        &mut self,
        kernel: Kernel<R>,
        direction: Direction,
        cursors: &Cursors,
        steps: usize,
    ) {
        let lookup = &kernel.model.lookup;
        let by_class = room(&mut self.by_class, steps * lookup.classes);
        self.rare.resize_with(lookup.families.len(), Rare::default);
        let mut starts = [[0; TILE]; LANES];
        for ((family, table), rare) in lookup
            .families
            .iter()
            .zip(&kernel.plan.factors)
            .zip(&mut self.rare)
        {
            rare.trim();
            for (cursor, starts) in cursors.iter().zip(&mut starts) {
                if let Some(cursor) = cursor {
                    cursor.find_rows(kernel, direction, (family, rare), &mut starts[..steps]);
                }
            }
            let width = family.emissions.len();
            vectorized!(kernel.model.level, simd => {
                for first in (0..width).step_by(LANES) {
                    for (step, cells) in by_class.chunks_exact_mut(lookup.classes).enumerate() {
                        let mut rows = [rare.eight(table, 0); LANES];
                        for (row, starts) in rows.iter_mut().zip(&starts) {
                            *row = rare.eight(table, starts[step % TILE] as usize + first);
                        }
                        C::gather(simd, &rows, &mut cells[family.first_class..][first..width]);
                    }
                }
            });
        }
    }

    /// Writes out each node's own factor, which is zero where its lane's constraint forbids it.
    fn constrain<R: Semiring<Cell = C>>(
        &mut self,
        kernel: Kernel<R>,
        direction: Direction,
        cursors: &Cursors,
        steps: usize,
    ) {
        let (nodes, lookup) = (kernel.plan.nodes, &kernel.model.lookup);
        let (one, zero) = (R::factor(0.0), R::factor(f64::NEG_INFINITY));
        let allowed = room(&mut self.allowed, nodes);
        for (step, row) in room(&mut self.by_node, steps * nodes)
            .chunks_mut(nodes)
            .enumerate()
        {
            for (lane, cursor) in cursors.iter().enumerate() {
                let Some(Cursor {
                    piece, step: first, ..
                }) = cursor
                else {
                    continue;
                };
                let set = piece.set_at(direction.position(piece, first + step));
                if self.held[lane].replace(set) != Some(set) {
                    for (node, cell) in allowed.iter_mut().enumerate() {
                        cell.set(lane, if piece.allows(set, node) { one } else { zero });
                    }
                }
            }
            let by_class = &self.by_class[step * lookup.classes..];
            vectorized!(kernel.model.level, simd => {
                for ((cell, allowed), &class) in row.iter_mut().zip(&*allowed).zip(&lookup.class_of_node) {
                    *cell = C::store(R::times(by_class[class as usize].load(simd), allowed.load(simd)));
                }
            });
        }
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
    (all & !0x0707_0707_0707_0707).simd_eq(0).all_true()
}
