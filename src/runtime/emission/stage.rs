//! Emission factors in the arithmetic and the layout that a kernel takes.

use super::ln_rows::{LnRows, most_steps};
use super::lookups::Lookups;
use super::source::{Converted, Emissions};
use super::table::Table;
use super::tile::{Strides, Tile};
use crate::runtime::gaps::Piece;
use crate::runtime::kernel::across_positions::factors::{FactorTable, Remainder};
use crate::runtime::kernel::semiring::{EmissionRange, MAX_STEPS, Scalar, Semiring};
use crate::runtime::workers::{Lent, Pool, room};
use crate::tables::{CodesRef, each_width};
use crate::vector::cell::Cell;
use crate::vector::{LANES, Lanes, pickable, vectorized};
use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};
use std::ops::Range;
use std::sync::OnceLock;

/// For lanes across states, factors are laid out by code if that takes at most this many cells.
const CELLS_BY_CODE: usize = 1 << 16;
/// A model with more nodes than this does not fit the first cache anyway, and takes long tiles.
const SMALL_NODES: usize = 64;

/// A model's emission tables for one semiring.
pub struct FactorSource<R: Semiring> {
    ring: R,
    /// `None` where factors are multiplied as logarithms first.
    converted: Option<Converted<R>>,
    /// Each node's factors for the first eight codes. Empty if that is not enough.
    picks: Vec<R::Cell>,
    /// For each code, each node's factor, eight nodes in a cell. Empty if more than the code counts.
    by_code: OnceLock<Vec<R::Cell>>,
    buffers: Pool<Box<Workspace<R::Cell>>>,
}

#[derive(Default)]
struct Workspace<C: Cell> {
    lookups: Lookups<C>,
    ln_rows: Option<Box<LnRows>>,
    codes: [Lanes; LANES],
    rows: Vec<C>,
    ln_scales: Vec<Lanes>,
    across_states: Vec<C>,
}

impl<R: Semiring> FactorSource<R> {
    pub fn new(emissions: &Emissions, ring: R) -> Self {
        // A product of many wide factors would outgrow the room that the kernels leave for one.
        let is_direct = emissions.range == EmissionRange::Bounded
            && (!R::WIDE || emissions.tracks.packs.is_empty());
        let mut source = Self {
            ring,
            converted: is_direct.then(|| emissions.convert(ring)),
            picks: Vec::new(),
            by_code: OnceLock::new(),
            buffers: Pool::default(),
        };
        if let (Some(table), true) = (source.table_by_code(emissions), emissions.is_pickable()) {
            let pick = |&class: &u32| {
                let mut cell = R::Cell::filled(R::NEVER);
                (0..table.rows.min(LANES))
                    .for_each(|code| cell.set(code, table.row(code)[class as usize]));
                cell
            };
            source.picks = emissions.cell_of_node(false).iter().map(pick).collect();
        }
        source
    }

    /// The only table, if a factor depends on nothing but the symbol's code.
    fn table_by_code(&self, emissions: &Emissions) -> Option<&Table<Scalar<R>>> {
        let converted = self.converted.as_ref()?;
        emissions.is_by_code().then(|| &converted.lookups[0])
    }

    /// Whether a run with lanes across states reads its factors straight from a table.
    pub fn has_rows_by_code(&self, emissions: &Emissions) -> bool {
        !self.rows_by_code(emissions).is_empty()
    }

    fn rows_by_code(&self, emissions: &Emissions) -> &[R::Cell] {
        self.by_code.get_or_init(|| {
            let eights = emissions.cell_of_node(false).as_chunks::<LANES>().0;
            let fits = |table: &&Table<_>| table.rows * eights.len() <= CELLS_BY_CODE;
            let Some(table) = self.table_by_code(emissions).filter(fits) else {
                return Vec::new();
            };
            let rows = (0..table.rows).map(|code| table.row(code));
            let cell = |row: &[_], classes: &[u32; LANES]| {
                let mut cell = R::Cell::default();
                (0..LANES).for_each(|lane| cell.set(lane, row[classes[lane] as usize]));
                cell
            };
            rows.flat_map(|row| eights.iter().map(move |classes| cell(row, classes)))
                .collect()
        })
    }
}

/// Computes the emission factors that a kernel needs next, a tile at a time.
pub struct Stager<'a, R: Semiring> {
    emissions: &'a Emissions,
    source: &'a FactorSource<R>,
    by_node: bool,
    buffers: Lent<'a, Box<Workspace<R::Cell>>>,
}

impl<'a, R: Semiring> Stager<'a, R> {
    /// `constrained` tells whether any of the pieces has a constraint.
    pub fn new(emissions: &'a Emissions, source: &'a FactorSource<R>, constrained: bool) -> Self {
        let mut buffers = source.buffers.lend();
        buffers.lookups.reset();
        (buffers.ln_rows.iter_mut()).for_each(|rows| rows.lookups.reset());
        Self {
            emissions,
            source,
            by_node: emissions.is_by_node(constrained),
            buffers,
        }
    }

    /// The cells in a row.
    pub fn width(&self) -> usize {
        self.emissions.width(self.by_node)
    }

    /// Whether most tiles need no rows, since the kernel can pick each factor by its code.
    pub fn picks(&self) -> bool {
        !self.by_node && !self.source.picks.is_empty()
    }

    /// The most steps that a tile should have.
    pub fn most_steps(&self) -> usize {
        let (width, nodes) = (self.width(), self.emissions.tables.nodes.len());
        let takes_long_tiles = !self.by_node && nodes > SMALL_NODES && width <= 2 * SMALL_NODES;
        match self.source.converted {
            None => most_steps(2 * width + self.emissions.tracks.format.numbers),
            _ if self.picks() || takes_long_tiles => MAX_STEPS,
            _ => most_steps(2 * width),
        }
    }

    /// Rows that [`write`](Self::write) wrote, as the kernel takes them.
    pub fn table<'r>(&self, rows: &'r [R::Cell]) -> FactorTable<'r, R::Cell>
    where
        'a: 'r,
    {
        FactorTable::Rows {
            rows,
            width: self.width(),
            cell_of_node: self.emissions.cell_of_node(self.by_node),
        }
    }

    /// The factors of a tile.
    pub fn stage(&mut self, tile: &Tile) -> (FactorTable<'_, R::Cell>, Remainder) {
        if self.picks()
            && vectorized!(self.emissions.level, simd => tile.pack_codes(simd, pickable(simd.level()), &mut self.buffers.codes))
        {
            let (by_code, codes) = (&self.source.picks, &self.buffers.codes);
            return (FactorTable::Picked { by_code, codes }, Remainder::default());
        }
        let remainder = self.write_own(tile);
        (self.table(&self.buffers.rows), remainder)
    }

    fn write_own(&mut self, tile: &Tile) -> Remainder {
        let mut rows = std::mem::take(&mut self.buffers.rows);
        let remainder = self.write(tile, room(&mut rows, tile.steps * self.width()));
        self.buffers.rows = rows;
        remainder
    }

    /// Writes a row of factors for each step of a tile.
    pub fn write(&mut self, tile: &Tile, rows: &mut [R::Cell]) -> Remainder {
        let (emissions, width) = (self.emissions, self.width());
        if let Some(converted) = &self.source.converted {
            self.buffers
                .lookups
                .write(emissions, converted, tile, self.by_node, rows);
            return Remainder::default();
        }
        let buffers = &mut **self.buffers;
        let tops = room(&mut buffers.ln_scales, MAX_STEPS);
        let ln_rows = buffers.ln_rows.get_or_insert_default();
        let (ln_p, strides) = ln_rows.write(emissions, tile, self.by_node);
        bar_nodes(emissions, tile, ln_p, strides);
        vectorized!(emissions.level, simd => normalize(simd, self.source.ring, (ln_p, strides), (rows, width), &mut tops[..tile.steps]))
    }

    /// For each step of the last tile, ln of what its factors were divided by.
    pub fn ln_scales(&mut self) -> &[Lanes] {
        room(&mut self.buffers.ln_scales, MAX_STEPS)
    }

    /// The most positions that [`across_states`](Self::across_states) should be given.
    pub fn most_positions(&self) -> usize {
        LANES * self.most_steps()
    }

    /// The factors of some positions of one piece, with eight nodes in a cell. `numbers` gets the
    /// row of each position. The first lane of the remainder has the total for all positions.
    pub fn across_states(
        &mut self,
        piece: &Piece,
        positions: Range<usize>,
        numbers: &mut [u32],
    ) -> (&[R::Cell], Remainder) {
        let by_code = self.source.rows_by_code(self.emissions);
        if !by_code.is_empty() && !self.by_node {
            each_width!(CodesRef, piece.symbols.slice(positions), codes => {
                numbers.iter_mut().zip(codes).for_each(|(number, &code)| *number = code.into());
            });
            return (by_code, Remainder::default());
        }
        (0..).zip(numbers).for_each(|(row, number)| *number = row);
        let cells = self.emissions.cell_of_node(self.by_node);
        let (eights, width) = (cells.as_chunks::<LANES>().0, self.width());
        let (mut done, mut ln_scale, mut all) = (0, 0.0, Remainder::default());
        let length = (positions.len() + LANES) * eights.len();
        room(&mut self.buffers.across_states, length);
        for tile in Tile::covering(piece, positions, self.most_steps()) {
            let remainder = self.write_own(&tile);
            for (lane, ..) in tile.each() {
                ln_scale += remainder.ln_scales.map_or(0.0, |it| it.0[lane]);
                all.out_of_range |= remainder.out_of_range >> lane & 1;
            }
            let buffers = &mut **self.buffers;
            let (rows, across_states) = (&buffers.rows, &mut buffers.across_states);
            vectorized!(self.emissions.level, simd => for (step, row) in rows.chunks_exact(width).take(tile.steps).enumerate() {
                for (index, cells) in eights.iter().enumerate() {
                    let mut vectors = [row[0].load(simd); LANES];
                    for (vector, &cell) in vectors.iter_mut().zip(cells) {
                        *vector = row[cell as usize].load(simd);
                    }
                    for (lane, &vector) in R::Cell::transpose::<_>(vectors).iter().enumerate() {
                        across_states[(done + lane * tile.steps + step) * eights.len() + index] = Cell::store(vector);
                    }
                }
            });
            done += LANES * tile.steps;
        }
        all.ln_scales = Some(Lanes([ln_scale; LANES]));
        (&self.buffers.across_states, all)
    }
}

/// At the first and last position of a piece, the largest factor must be that of a node which can
/// stand there. Otherwise the factors that matter could be the ones that count as zero.
fn bar_nodes(emissions: &Emissions, tile: &Tile, ln_p: &mut [Lanes], strides: Strides) {
    let [not_first, not_last] = &emissions.barred;
    if not_first.is_empty() && not_last.is_empty() {
        return;
    }
    for (lane, piece, positions) in tile.each() {
        let is_first = positions.start == 0 && !piece.open_start;
        let is_last = positions.end == piece.len() && !piece.open_end;
        for (applies, step, barred) in [
            (is_first, 0, not_first),
            (is_last, tile.steps - 1, not_last),
        ] {
            let is_possible = |node: &usize| {
                barred.binary_search(node).is_err()
                    && ln_p[strides.index(step, *node)].0[lane] > f64::NEG_INFINITY
            };
            // If none is possible, the kernel must still find out where the last path dies.
            if applies && (0..emissions.tables.nodes.len()).any(|node| is_possible(&node)) {
                barred
                    .iter()
                    .for_each(|&node| ln_p[strides.index(step, node)].0[lane] = f64::NEG_INFINITY);
            }
        }
    }
}

/// Turns ln p into factors, after taking out each position's largest. That is rounded up to whole
/// nats, so that the sum of what was taken out is exact.
#[inline(always)]
fn normalize<R: Semiring, S: Simd>(
    simd: S,
    ring: R,
    (ln_p, strides): (&[Lanes], Strides),
    (rows, width): (&mut [R::Cell], usize),
    tops: &mut [Lanes],
) -> Remainder {
    let (mut ln_scales, mut out_of_range) = (f64x8::splat(simd, 0.0), mask64x8::splat(simd, false));
    // Four steps at a time are faster, since the processor can overlap them.
    macro_rules! steps {
        ($count:expr, $first:expr) => {{
            let mut highest = [f64x8::splat(simd, f64::MIN); $count];
            for column in 0..width {
                let cells = &ln_p[strides.index($first, column)..][..=($count - 1) * strides.step];
                for (step, top) in highest.iter_mut().enumerate() {
                    *top = cells[step * strides.step].load(simd).max(*top);
                }
            }
            for (top, kept) in highest.iter_mut().zip(&mut tops[$first..][..$count]) {
                *top = top.ceil();
                (*kept, ln_scales) = (Lanes::store(*top), ln_scales + *top);
            }
            let rows = &mut rows[$first * width..][..$count * width];
            for column in 0..width {
                let cells = &ln_p[strides.index($first, column)..][..=($count - 1) * strides.step];
                for (step, &top) in highest.iter().enumerate() {
                    let (factors, outside) =
                        ring.factors(cells[step * strides.step].load(simd) - top);
                    rows[step * width + column] = Cell::store(factors);
                    out_of_range |= outside;
                }
            }
        }};
    }
    let whole = tops.len() / 4 * 4;
    for first in (0..whole).step_by(4) {
        steps!(4, first);
    }
    for first in whole..tops.len() {
        steps!(1, first);
    }
    Remainder {
        ln_scales: Some(Lanes::store(ln_scales)),
        out_of_range: out_of_range.to_bitmask(),
    }
}
