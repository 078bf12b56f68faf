//! The observations that are added to the counts.

use super::estimate::Estimate;
use super::layout::normalize;
use crate::families::Guard;

/// Contexts of this many symbols split the data so finely that one observation is too weak a prior.
const LONG_CONTEXT: u32 = 3;

/// The most observations that the default prior adds to a row.
const MAX_STRENGTH: f64 = 256.0;

/// What training assumes beside the data.
#[derive(Clone, Debug, PartialEq)]
pub struct Prior {
    /// How many observations each entry of a row gets.
    pub(super) counts: Vec<f64>,
    /// One for each of [`Layout::members`].
    pub(super) guards: Vec<Guard>,
}

impl Prior {
    /// The same number for every entry that is not zero at the start, and for every family.
    pub(super) fn pseudocount(start: &Estimate, count: f64, guards: &[Guard]) -> Self {
        let (layout, mut counts) = (&start.layout, vec![0.0; start.values.len()]);
        let tied = layout.tied_rows.iter().map(|it| it.0.clone());
        let entries = layout.rows().chain(tied).flatten();
        for entry in entries.filter(|&entry| start.values[entry] > 0.0) {
            counts[entry] = count;
        }
        let guards = guards.iter().map(|guard| Guard {
            weight: count * guard.weight,
            ..guard.clone()
        });
        Self {
            counts,
            guards: guards.collect(),
        }
    }

    /// One observation a row, spread as the row is at the start or, in a table of contexts, as the
    /// counts of the next shorter context are. Long contexts get more: see [`strength`].
    pub(super) fn by_default(start: &Estimate, counts: &[f64], guards: &[Guard]) -> Self {
        let (layout, start) = (&start.layout, &start.values);
        let mut prior = vec![0.0; layout.length];
        for block in &layout.blocks {
            let (entries, width) = (block.entries.clone(), block.row_width);
            let shorter = (entries.len() > width).then(|| {
                shorter_estimate(&counts[entries.clone()], &start[entries.clone()], width)
            });
            for row in block.rows() {
                for entry in row.clone().filter(|&entry| start[entry] > 0.0) {
                    prior[entry] = match &shorter {
                        Some(table) => table[(entry - entries.start) % table.len()],
                        None => start[entry],
                    };
                }
                normalize(&mut prior[row]);
            }
            let strength = strength(&counts[entries.clone()], &prior[entries.clone()], width);
            prior[entries].iter_mut().for_each(|it| *it *= strength);
        }
        for rows in
            (layout.tied_rows).chunk_by(|a, b| layout.owner(a.0.start) == layout.owner(b.0.start))
        {
            // The tied rows of one table share their observation.
            let entries = rows.iter().flat_map(|it| it.0.clone());
            entries.for_each(|entry| prior[entry] = start[entry] / rows.len() as f64);
        }
        Self {
            counts: prior,
            guards: guards.to_vec(),
        }
    }

    /// The logarithm of the prior's density, up to a constant.
    pub(super) fn ln_density(&self, estimate: &Estimate) -> f64 {
        let Estimate { layout, values, .. } = estimate;
        let guarded = (layout.members.iter().zip(&self.guards)).filter(|it| it.1.weight > 0.0);
        let of_families = guarded.map(|(member, guard)| {
            (member.family.learning().ln_prior)(guard, &values[member.entries.clone()])
        });
        ln_likelihood(self.counts.iter().copied().zip(values.iter().copied()))
            + of_families.sum::<f64>()
    }
}

/// The sum of count × ln probability.
fn ln_likelihood(entries: impl Iterator<Item = (f64, f64)>) -> f64 {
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
        for (entry, value) in values.iter().enumerate() {
            folded[entry % length] += value;
        }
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
    let strength = strength(&estimate, &prior, width);
    for (count, share) in estimate.iter_mut().zip(prior.iter().cycle()) {
        *count += strength * share;
    }
    estimate.chunks_mut(width).for_each(normalize);
    estimate
}

/// How many observations to add to each row of a table, spread as `shares` (which repeat) are. For
/// long contexts it is doubled for as long as each observation is then clearly better predicted from
/// all the others.
fn strength(counts: &[f64], shares: &[f64], width: usize) -> f64 {
    if width == 1 || counts.len() < width.saturating_pow(LONG_CONTEXT + 1) {
        return 1.0;
    }
    let leave_one_out = |strength: f64| {
        let rows = counts.chunks(width).zip(shares.chunks(width).cycle());
        ln_likelihood(rows.flat_map(|(row, shares)| {
            let total: f64 = row.iter().sum();
            let entries = row.iter().zip(shares).filter(|(_, share)| **share > 0.0);
            entries.map(move |(&count, share)| {
                let own = count.min(1.0);
                let predicted = (count - own + strength * share) / (total - own + strength);
                (count, predicted)
            })
        }))
    };
    let mut strength = 1.0;
    while strength < MAX_STRENGTH && leave_one_out(2.0 * strength) > leave_one_out(strength) + 1.0 {
        strength *= 2.0;
    }
    strength
}
