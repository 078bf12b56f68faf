//! Drawing from many distributions in constant time, by Walker's alias method.

use super::Random;
use rand::RngExt;
use std::hint::select_unpredictable;

/// Distributions in rows of one width, a power of two.
///
/// A draw takes 32 random bits. The low ones pick a cell of the row, and the high ones pick one of
/// its two outcomes. Where they equal the cell's threshold more bits are drawn, so a probability
/// below 2⁻³² is still met as often as it should be.
pub struct Alias {
    cells: Vec<Cell>,
    /// For each cell, the probability of its first outcome when the bits equal its threshold.
    remainders: Vec<f64>,
    width: usize,
}

#[derive(Clone, Copy)]
struct Cell {
    /// Its low bits are the cell's place in its row.
    threshold: u32,
    below: u32,
    above: u32,
}

impl Alias {
    pub fn new(width: usize) -> Self {
        debug_assert!(width.is_power_of_two());
        Self {
            cells: Vec::new(),
            remainders: Vec::new(),
            width,
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The first cell of the row that is pushed next.
    pub fn next_row(&self) -> usize {
        self.cells.len()
    }

    /// Adds a row from outcomes and their weights, some of which must be positive.
    pub fn push(&mut self, weights: impl IntoIterator<Item = (u32, f64)>) {
        let mut shares: Vec<_> = weights
            .into_iter()
            .filter(|&(_, weight)| weight > 0.0)
            .collect();
        let total: f64 = shares.iter().map(|&(_, weight)| weight).sum();
        shares
            .iter_mut()
            .for_each(|(_, share)| *share = *share / total * self.width as f64);
        shares.resize(self.width, (shares[0].0, 0.0));
        let (mut small, mut large): (Vec<_>, Vec<_>) =
            shares.into_iter().partition(|&(_, share)| share < 1.0);
        while let Some((outcome, share)) = small.pop() {
            let Some((donor, left)) = large.last_mut() else {
                // Only rounding keeps this share below 1.
                self.push_cell(outcome, outcome, 1.0);
                continue;
            };
            self.push_cell(outcome, *donor, share);
            *left -= 1.0 - share;
            if *left < 1.0 {
                small.extend(large.pop());
            }
        }
        for (outcome, _) in large {
            self.push_cell(outcome, outcome, 1.0);
        }
    }

    fn push_cell(&mut self, below: u32, above: u32, share: f64) {
        let levels = ((1u64 << 32) / self.width as u64) as f64;
        let level = (share * levels).floor().min(levels - 1.0);
        let place = self.cells.len() % self.width;
        let threshold = (level as usize * self.width + place) as u32;
        self.cells.push(Cell {
            threshold,
            below,
            above,
        });
        self.remainders.push(share * levels - level);
    }

    /// An outcome of the row that starts at a cell.
    #[inline(always)]
    pub fn draw(&self, row: u32, bits: u32, random: &mut Random) -> u32 {
        let index = (row + (bits & (self.width as u32 - 1))) as usize;
        let Cell {
            threshold,
            below,
            above,
        } = self.cells[index];
        if bits == threshold {
            return self.break_tie(index, random.random());
        }
        select_unpredictable(bits < threshold, below, above)
    }

    #[cold]
    fn break_tie(&self, index: usize, uniform: f64) -> u32 {
        let cell = self.cells[index];
        if uniform < self.remainders[index] {
            cell.below
        } else {
            cell.above
        }
    }
}
