//! A part of the labelled data, in batches, on which a model's calls are compared with the labels.

use super::window::Window;
use crate::annotation::walker::Piece;
use crate::runtime::Run;

/// A sample has this many batches, or more if they would be too long. Short pieces share a batch,
/// and long ones are cut into windows.
const BATCHES: usize = 48;
const LONGEST_BATCH: usize = 40_000;
const SHORTEST_WINDOW: usize = 10_000;

/// Batches that are spread evenly over the data.
#[derive(Default)]
pub struct Sample {
    pub batches: Vec<Vec<Window>>,
    batch_size: usize,
    /// The share of the batches that is kept.
    share: f64,
    /// The positions that were offered so far.
    offered: usize,
    last_batch: Option<usize>,
}

impl Sample {
    /// A sample of about `wanted` out of `total` positions.
    pub fn new(wanted: usize, total: usize) -> Self {
        Self {
            batch_size: (total.min(wanted) / BATCHES).clamp(1, LONGEST_BATCH),
            share: (wanted as f64 / total as f64).min(1.0),
            ..Self::default()
        }
    }

    /// Takes its share of a piece. `runs` are those of the whole sequence.
    pub fn offer(&mut self, sequence: usize, piece: &Piece, runs: &[Run]) {
        let whole = &piece.range;
        if self.share == 0.0 || whole.is_empty() {
            return;
        }
        let windows = whole.len().div_ceil(self.batch_size.max(SHORTEST_WINDOW));
        let length = whole.len().div_ceil(windows);
        for start in whole.clone().step_by(length) {
            let range = start..whole.end.min(start + length);
            let number = self.offered / self.batch_size;
            self.offered += range.len();
            // The fractions of the golden ratio's multiples spread evenly, and have no period.
            if (number as f64 * 0.618_033_988_749_895).fract() < self.share {
                let window = Window::new(sequence, piece, range, runs);
                match self.batches.last_mut() {
                    Some(batch) if self.last_batch == Some(number) => batch.push(window),
                    _ => self.batches.push(vec![window]),
                }
                self.last_batch = Some(number);
            }
        }
    }

    pub fn positions(&self) -> usize {
        self.batches.iter().flatten().map(Window::len).sum()
    }
}
