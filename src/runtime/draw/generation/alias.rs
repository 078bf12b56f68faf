//! Drawing from many distributions in constant time, by Walker's alias method.

use crate::runtime::draw::random::Random;
use rand::RngExt;
use std::hint::{cold_path, select_unpredictable};

/// Distributions in rows of one width, a power of two.
///
/// A draw takes 32 random bits. The low ones pick a cell of the row, and the high ones pick one of
/// its two outcomes. Where they equal the cell's threshold more bits are drawn, so a probability
/// below 2⁻³² is still met as often as it should be.
pub struct Alias {
    /// Each cell's threshold, whose low bits are the cell's place in its row.
    thresholds: Vec<u32>,
    /// The outcome below the threshold in the low half, and the other in the high. They share one
    /// word, so that a step waits for memory only once.
    outcomes: Vec<u64>,
    /// The probability of the low outcome when the bits equal the threshold.
    remainders: Vec<f32>,
    width: usize,
}

impl Alias {
    pub fn new(width: usize) -> Self {
        debug_assert!(width.is_power_of_two());
        Self {
            thresholds: Vec::new(),
            outcomes: Vec::new(),
            remainders: Vec::new(),
            width,
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The first cell of the row that is pushed next.
    pub fn next_row(&self) -> usize {
        self.outcomes.len()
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
        let place = self.outcomes.len() % self.width;
        self.thresholds
            .push((level as usize * self.width + place) as u32);
        self.outcomes
            .push(u64::from(above) << 32 | u64::from(below));
        self.remainders.push((share * levels - level) as f32);
    }

    /// An outcome of the row that starts at a cell.
    #[inline(always)]
    pub fn draw(&self, row: u32, bits: u32, random: &mut Random) -> u32 {
        let cell = row as usize + (bits as usize & (self.width - 1));
        let threshold = self.thresholds[..self.outcomes.len()][cell];
        let outcomes = self.outcomes[cell];
        let mut outcome =
            select_unpredictable(bits < threshold, outcomes as u32, (outcomes >> 32) as u32);
        if bits == threshold {
            cold_path();
            if random.random::<f32>() < self.remainders[cell] {
                outcome = outcomes as u32;
            }
        }
        outcome
    }
}
