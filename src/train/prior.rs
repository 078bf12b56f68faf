//! The observations that are added to the counts.

use super::layout::{Layout, normalize};

/// How many observations each entry of a model gets beside those in the data.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Prior(pub(super) Vec<f64>);

impl Prior {
    /// The same number for every entry that is not zero at the start.
    pub(super) fn pseudocount(layout: &Layout, start: &[f64], count: f64) -> Self {
        let mut prior = vec![0.0; layout.length];
        for entry in layout.rows().flatten().filter(|&entry| start[entry] > 0.0) {
            prior[entry] = count;
        }
        Self(prior)
    }

    /// One observation a row, spread as the row is at the start or, in a table of contexts, as the
    /// counts of the next shorter context are.
    pub(super) fn one_a_row(layout: &Layout, start: &[f64], counts: &[f64]) -> Self {
        let mut prior = vec![0.0; layout.length];
        for block in &layout.blocks {
            let (entries, width) = (block.entries.clone(), block.row_width);
            let shorter = (entries.len() > width).then(|| {
                shorter_estimate(&counts[entries.clone()], &start[entries.clone()], width)
            });
            for row in block.rows() {
                for entry in row.clone().filter(|&entry| start[entry] > 0.0) {
                    prior[entry] = shorter
                        .as_ref()
                        .map_or(start[entry], |it| it[(entry - entries.start) % it.len()]);
                }
                normalize(&mut prior[row]);
            }
        }
        Self(prior)
    }

    /// The logarithm of the prior's density, up to a constant.
    pub(super) fn ln_density(&self, values: &[f64]) -> f64 {
        ln_likelihood(self.0.iter().copied().zip(values.iter().copied()))
    }
}

/// The sum of count × ln probability.
pub(super) fn ln_likelihood(entries: impl Iterator<Item = (f64, f64)>) -> f64 {
    entries
        .filter(|&(count, _)| count > 0.0)
        .map(|(count, probability)| count * probability.ln())
        .sum()
}

/// The table for contexts that lack their oldest symbol. It has a prior of its own in turn, down
/// to the mean of the starting rows, so that no entry is zero for want of data.
fn shorter_estimate(counts: &[f64], start: &[f64], width: usize) -> Vec<f64> {
    let fold = |values: &[f64], length: usize| {
        let mut folded = vec![0.0; length];
        values
            .iter()
            .enumerate()
            .for_each(|(entry, value)| folded[entry % length] += value);
        folded
    };
    let mut estimate = fold(counts, counts.len() / width);
    let prior = if estimate.len() > width {
        shorter_estimate(&estimate, start, width)
    } else {
        let mut mean = fold(start, width);
        normalize(&mut mean);
        mean
    };
    estimate
        .iter_mut()
        .zip(prior.iter().cycle())
        .for_each(|(count, more)| *count += more);
    estimate.chunks_mut(width).for_each(normalize);
    estimate
}
