//! Emissions as logarithms: the form in which densities are multiplied.

use super::gather::Starts;
use super::lookups::{Lookups, write_discrete};
use super::numbers::Numbers;
use super::source::{Emissions, Ln};
use super::table::Memo;
use super::tile::{COLUMN_STRIDE, Strides, Tile};
use crate::runtime::kernel::semiring::MAX_STEPS;
use crate::runtime::workers::room;
use crate::vector::{LANES, Lanes, vectorized};

/// The cells that the work on one tile should keep to, so that it stays in the first cache.
const TILE_CELLS: usize = 1024;

/// The buffers for working out ln p.
#[derive(Default)]
pub struct LnRows {
    pub lookups: Lookups<Lanes>,
    numbers: Numbers,
    counts: Vec<Memo<f64>>,
    starts: Starts,
    /// The sum over the real and count tracks, by class.
    totals: Vec<Lanes>,
    rows: Vec<Lanes>,
}

/// The most steps that a tile should have, if each takes this many cells.
pub fn most_steps(cells: usize) -> usize {
    (TILE_CELLS / cells).clamp(4 * LANES, MAX_STEPS) / LANES * LANES
}

impl LnRows {
    /// ln p at each step of a tile, by node or by class.
    pub fn write(
        &mut self,
        emissions: &Emissions,
        tile: &Tile,
        by_node: bool,
    ) -> (&mut [Lanes], Strides) {
        let tracks = &emissions.tracks;
        if tracks.format.numbers > 0 {
            self.write_totals(emissions, tile);
        }
        let totals = if tracks.are_given() {
            &mut self.numbers.cells
        } else {
            &mut self.totals
        };
        if !by_node && tracks.packs.is_empty() && emissions.symbols.count() == 0 {
            return (totals, Strides::BY_COLUMN);
        }
        let width = emissions.width(by_node);
        let rows = room(&mut self.rows, tile.steps * width);
        self.lookups
            .write(emissions, emissions.ln_tables(), tile, by_node, rows);
        for cell in (0..width).filter(|_| tracks.format.numbers > 0) {
            let class = if by_node {
                tracks.class_of_node[cell] as usize
            } else {
                cell
            };
            let totals = &totals[class * COLUMN_STRIDE..][..tile.steps];
            vectorized!(emissions.level, simd => for (step, total) in totals.iter().enumerate() {
                let sum = &mut rows[step * width + cell];
                *sum = Lanes::store(sum.load(simd) + total.load(simd));
            });
        }
        (rows, Strides::by_step(width))
    }

    fn write_totals(&mut self, emissions: &Emissions, tile: &Tile) {
        let (tracks, level) = (&emissions.tracks, emissions.level);
        if tracks.has_reals() {
            self.numbers.load(level, tile, tracks.format.numbers);
        }
        if tracks.are_given() {
            return;
        }
        let totals = room(&mut self.totals, tracks.classes.len() * COLUMN_STRIDE);
        let counts = (&tracks.counts[..], &mut self.counts);
        let cells = (&mut *totals, Strides::BY_COLUMN);
        write_discrete(emissions, Ln, counts, tile, &mut self.starts, cells);
        for (class, totals) in totals.chunks_mut(COLUMN_STRIDE).enumerate() {
            let (totals, are_blank) = (&mut totals[..tile.steps], tracks.counts.is_empty());
            (self.numbers).add_ln_densities(emissions, class, totals, are_blank);
        }
    }
}
