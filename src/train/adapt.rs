//! Quick training of a large model without labels, for `decode --train`.
//!
//! This is online EM (Cappé and Moulines, 2009). Each update counts only a small batch of windows,
//! and adds them to the faded counts of earlier batches. So the model is updated many times before
//! it has seen the data once. The last updates count along the best path, which is cheaper, and
//! suits the model to the Viterbi decoding that follows.

use super::data::Data;
use super::estimate::Estimate;
use super::layout::normalize;
use super::options::Method;
use super::prior::Prior;
use super::statistics::Statistics;
use super::trainer::Trainer;
use super::window::{Window, windows};
use crate::model::SourceModel;
use crate::runtime::Counts;
use crate::vector::LANES;
use std::ops::Range;
use std::sync::Arc;

/// A model with fewer free parameters is trained in the ordinary way.
const MANY_PARAMETERS: usize = 1000;

/// The most positions in a window.
const WINDOW: usize = 2048;

/// Update number t keeps t / (t + FADING) of the earlier counts.
const FADING: f64 = 4.0;

/// The observations that the prior adds to a plain row, and to each row of an `order` table.
const ROW_PRIOR: f64 = 10.0;
const TABLE_PRIOR: f64 = 100.0;

/// Some updates of one kind.
struct Stage {
    method: Method,
    updates: usize,
    /// The share of the data in each batch, and the limits of its positions.
    share: f64,
    positions: Range<usize>,
}

const STAGES: [Stage; 2] = [
    Stage {
        method: Method::BaumWelch,
        updates: 24,
        share: 0.005,
        positions: 12_000..100_000,
    },
    Stage {
        method: Method::Viterbi,
        updates: 3,
        share: 0.25,
        positions: 150_000..2_000_000,
    },
];

impl Trainer {
    /// Whether [`adapt`](Self::adapt) suits the model. It cuts records into windows, which a model
    /// with `end` does not allow, and it cannot part states that start out identical.
    pub(crate) fn can_adapt(&self, data: &Data) -> bool {
        let tables = self.tables();
        self.parameters() >= MANY_PARAMETERS
            && !tables.has_end
            && tables.tracks.is_empty()
            && !data.has_labels()
            && self.identical_states(data).is_empty()
    }

    /// The model after online EM.
    pub(crate) fn adapt(&self, data: &Data) -> SourceModel {
        let windows = windows(&data.engine(self.tables()), data.sequences, WINDOW);
        let total: usize = windows.iter().map(Window::len).sum();
        let mut waiting = windows.iter().cycle();
        let (mut estimate, mut counts) = (self.start.clone(), Counts::zeros(self.tables()));
        let mut counted = 0.0;
        let stages = (STAGES.iter()).flat_map(|stage| std::iter::repeat_n(stage, stage.updates));
        for (update, stage) in stages.enumerate().filter(|_| total > 0) {
            let wanted = (stage.share * total as f64) as usize;
            let wanted = wanted.clamp(stage.positions.start, stage.positions.end);
            let batch = take_batch(waiting.by_ref().take(windows.len()), wanted);
            let positions: usize = batch.iter().map(|it| it.len()).sum();
            // The counts never stand for more positions than there are, however often a small
            // input is gone through.
            let room = (total - positions) as f64 / f64::max(counted, 1.0);
            let kept = room.min(update as f64 / (update as f64 + FADING));
            counted = counted * kept + positions as f64;
            counts.numbers_mut().for_each(|count| *count *= kept);
            // A window that no path fits gives no counts. Decoding reports its record.
            let records = Vec::from_iter(batch.into_iter().map(|it| data.record(it)));
            let engine = data.engine(estimate.tables());
            stage.method.count(&engine, &records, &mut counts);
            let statistics = Statistics::new(&estimate, &counts);
            let values = statistics.updated(&prior(&self.start, &statistics.counts));
            estimate = estimate.with_values(&values).map_or(estimate, Arc::new);
        }
        estimate.model.clone()
    }
}

/// Takes windows until they hold this many `positions` and fill whole vectors.
fn take_batch<'a>(
    mut waiting: impl Iterator<Item = &'a Window>,
    positions: usize,
) -> Vec<&'a Window> {
    let (mut batch, mut taken) = (Vec::new(), 0);
    while (taken < positions || batch.len() % LANES > 0)
        && let Some(window) = waiting.next()
    {
        taken += window.len();
        batch.push(window);
    }
    batch
}

/// The prior holds each row near its starting numbers, since a batch is too small to fill a table.
fn prior(start: &Estimate, counts: &[f64]) -> Prior {
    let mut prior = Prior::pseudocount(start, 1.0, &[]);
    for block in &start.layout.blocks {
        let (entries, width) = (block.entries.clone(), block.row_width);
        let strength = match entries.len() > width {
            true => TABLE_PRIOR,
            false => ROW_PRIOR,
        };
        let mean = tilted(
            &start.values[entries.clone()],
            &counts[entries.clone()],
            width,
        );
        for row in block.rows() {
            row.for_each(|entry| prior.counts[entry] = strength * mean[entry - entries.start]);
        }
    }
    prior
}

/// A starting table, scaled to agree with the counts in its shorter contexts: first in the overall
/// share of each symbol, then after each single symbol, and so on.
fn tilted(start: &[f64], counts: &[f64], width: usize) -> Vec<f64> {
    let (mut table, mut period) = (start.to_vec(), width);
    while 1 < period && period < table.len() {
        // Entries that are `period` apart have the same shorter context and the same symbol.
        let (mut seen, mut expected) = (vec![0.0; period], vec![0.0; period]);
        for (row, counts) in counts.chunks(width).enumerate() {
            let total: f64 = counts.iter().sum();
            for (entry, count) in (row * width..).zip(counts) {
                seen[entry % period] += count;
                expected[entry % period] += total * table[entry];
            }
        }
        let totals = Vec::from_iter(seen.chunks(width).map(|row| row.iter().sum::<f64>()));
        for (entry, value) in table.iter_mut().enumerate() {
            let shorter = entry % period;
            if expected[shorter] > 0.0 {
                let (ratio, total) = (seen[shorter] / expected[shorter], totals[shorter / width]);
                *value *= (ratio * total + ROW_PRIOR) / (total + ROW_PRIOR);
            }
        }
        table.chunks_mut(width).for_each(normalize);
        period *= width;
    }
    table
}
