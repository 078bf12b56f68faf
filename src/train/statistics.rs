//! What one pass says about the parameters: their next values, and the slope of the objective.
//!
//! The optimizer works on *coordinates*, one for each parameter, which may take any value. That of a
//! row's probability is its square root, so that a peak at a probability of 0 is like any other.

use super::estimate::{Estimate, NEGLIGIBLE};
use super::layout::normalize;
use super::owner::Owner;
use super::parameters::{Problem, coordinate, value_at};
use super::prior::Prior;
use super::quasi_newton::Slope;
use crate::families::{self, Domain, Summary};
use crate::model::{Role, SourceModel};
use crate::runtime::Counts;
use crate::tables::{Component, Distribution};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The optimizer may take a probability down to this share of what EM gives it. One that is made
/// too small by mistake takes many updates to grow again.
const LEAST_SHARE: f64 = 0.1;

/// A probability that an update multiplies by more than this has not settled.
const GROWTH: f64 = 1.01;

/// The expected counts of the parameters, in the order of their layout.
pub struct Statistics<'a> {
    /// The parameters that the pass was made with.
    pub estimate: &'a Estimate,
    pub counts: Vec<f64>,
    /// What `Trainable::signed_counts` adds to the counts. Empty if that is nothing.
    corrections: Vec<f64>,
    /// The rows that may change and have data.
    pub rows: Vec<Range<usize>>,
    /// What each of the layout's members emitted.
    pub summaries: Vec<Summary>,
    /// The tied numbers that are to stay as they are.
    held: HashSet<usize>,
}

impl<'a> Statistics<'a> {
    pub fn new(estimate: &'a Estimate, pass: &Counts) -> Self {
        let (model, mut all) = (&estimate.model, Self::without_tracks(estimate, pass));
        let pooled = pooled(model, pass);
        for block in &estimate.layout.blocks {
            let Owner::Weights(index) = block.owner else {
                continue;
            };
            let (assignment, statistics) = &pooled[&index];
            let counts = &mut all.counts[block.entries.clone()];
            if model.distributions[index].components.is_empty() {
                (counts.iter_mut().zip(statistics.weights())).for_each(|(count, it)| *count = it.1);
            } else {
                let summaries =
                    summaries(&estimate.tables().distributions[*assignment], statistics);
                (counts.iter_mut().zip(&summaries)).for_each(|(count, it)| *count = it.weight);
                all.summaries.extend(summaries);
            }
            if counts.iter().any(|&count| count > 0.0) {
                all.rows.extend(block.rows());
            }
        }
        all
    }

    fn without_tracks(estimate: &'a Estimate, pass: &Counts) -> Self {
        let (layout, model, tables) = (&estimate.layout, &estimate.model, &estimate.trainable);
        let counts = layout.flatten(&tables.model_counts(model, pass));
        let (mut corrections, mut visited) = (Vec::new(), Vec::new());
        if let Some(signed) = tables.signed_counts(model, pass) {
            let signed = layout.flatten(&signed).into_iter();
            corrections = signed.zip(&counts).map(|(all, own)| all - own).collect();
            visited = tables.visited_states(pass);
        }
        let mut rows = Vec::new();
        for block in &layout.blocks {
            // A state that is never left still bears on a stationary start.
            let is_visited = matches!(block.owner, Owner::Transitions(state) if visited.get(state) == Some(&true));
            let has_data = |row: &Range<usize>| counts[row.clone()].iter().any(|&it| it > 0.0);
            rows.extend(block.rows().filter(|row| is_visited || has_data(row)));
        }
        Self {
            estimate,
            counts,
            corrections,
            rows,
            summaries: Vec::new(),
            held: HashSet::new(),
        }
    }

    /// Whether a row's best values depend on other rows, so that no formula gives them.
    fn is_coupled(&self, row: &Range<usize>) -> bool {
        (self.corrections.get(row.clone())).is_some_and(|row| row.iter().any(|&it| it != 0.0))
    }

    /// Whether any numbers are [`coupled`](Self::coupled).
    pub fn has_coupled(&self) -> bool {
        let tied = self.estimate.layout.tied_rows.iter().map(|it| &it.0);
        self.rows.iter().chain(tied).any(|row| self.is_coupled(row))
    }

    /// The statistics of the coupled rows alone.
    pub fn coupled(estimate: &'a Estimate, pass: &Counts) -> Self {
        let mut all = Self::without_tracks(estimate, pass);
        all.rows = Vec::from_iter(all.rows.iter().filter(|row| all.is_coupled(row)).cloned());
        // These statistics know nothing of the tracks.
        for distribution in &estimate.model.distributions {
            let terms = distribution.tied.iter().flat_map(|row| &row.terms);
            all.held.extend(terms.filter_map(|term| term.tied));
            for role in distribution.components.iter().flat_map(|it| &it.roles) {
                if let &Role::Tied(index) = role {
                    all.held.insert(index);
                }
            }
        }
        all
    }

    /// The entries that these statistics move.
    pub fn moved(&self, prior: &Prior) -> Vec<Range<usize>> {
        let unknowns = self.problem(prior).unknowns();
        let others = unknowns.into_iter().map(|it| it.entries);
        self.rows.iter().cloned().chain(others).collect()
    }

    /// The part of Q that depends on the parameters of families and on tied numbers.
    fn problem<'p>(&'p self, prior: &'p Prior) -> Problem<'p> {
        let values = &self.estimate.values;
        let weights = move |entry: usize| {
            let correction = self.corrections.get(entry).copied().unwrap_or(0.0);
            let count = self.counts[entry] + prior.counts[entry] + correction.max(0.0);
            // The tangent of a negative term never lies above it.
            match correction < 0.0 && values[entry] > 0.0 {
                true => (count, correction / values[entry]),
                false => (count, 0.0),
            }
        };
        Problem {
            layout: &self.estimate.layout,
            prior,
            summaries: &self.summaries,
            held: &self.held,
            weights: Box::new(weights),
        }
    }

    /// The corrections of a row, without the part that scales the whole row and so changes nothing.
    fn corrections(&self, row: &Range<usize>) -> impl Iterator<Item = f64> + Clone {
        let correction = |entry| self.corrections.get(entry).copied().unwrap_or(0.0);
        let sum: f64 = row.clone().map(correction).sum();
        (row.clone()).map(move |entry| correction(entry) - sum * self.estimate.values[entry])
    }

    /// The textbook's update: each count, with the prior's, over the sum of its row. For a coupled
    /// row it is one step uphill, which may overshoot.
    pub fn updated(&self, prior: &Prior) -> Vec<f64> {
        let (values, mut next) = (&self.estimate.values, self.estimate.values.clone());
        for row in &self.rows {
            let count = |entry: usize| self.counts[entry] + prior.counts[entry];
            row.clone().for_each(|entry| next[entry] = count(entry));
            if self.is_coupled(row) {
                let corrections = self.corrections(row);
                let damping: f64 = corrections.clone().map(f64::abs).sum();
                let total = next[row.clone()].iter().sum::<f64>() + damping;
                for (entry, correction) in row.clone().zip(corrections) {
                    let up = count(entry) + values[entry] * damping + correction.max(0.0);
                    let down = values[entry] * total - correction.min(0.0);
                    next[entry] = values[entry] * if down > 0.0 { up / down } else { 1.0 };
                }
            }
            if next[row.clone()].iter().all(|&it| it == 0.0) {
                next[row.clone()].copy_from_slice(&values[row.clone()]);
            }
            normalize(&mut next[row.clone()]);
            for entry in row.clone() {
                if next[entry] > 0.0 || count(entry) > 0.0 {
                    next[entry] = next[entry].max(values[entry].min(NEGLIGIBLE));
                }
            }
        }
        self.problem(prior).maximize(&mut next);
        next
    }

    /// The update `next`, with each entry that grows and has less than one observation raised to
    /// `count` observations. `None` if there is no such entry.
    pub fn grown(&self, next: &[f64], count: f64) -> Option<Vec<f64>> {
        let (values, mut grown) = (&self.estimate.values, None);
        for row in &self.rows {
            let total: f64 = self.counts[row.clone()].iter().sum();
            let grows = |&it: &usize| next[it] > GROWTH * values[it] && next[it] * total < 1.0;
            for entry in row.clone().filter(grows).filter(|_| total > 1.0) {
                let grown: &mut Vec<f64> = grown.get_or_insert_with(|| next.to_vec());
                grown[entry] = next[entry].max(count / total);
            }
            if let Some(grown) = &mut grown {
                normalize(&mut grown[row.clone()]);
            }
        }
        grown
    }

    /// The slope of the objective, with a simple step that leads to `next`.
    pub fn slope(&self, next: &[f64], prior: &Prior) -> Slope {
        let values = &self.estimate.values;
        let mut at: Vec<f64> = values.iter().map(|value| value.abs().sqrt()).collect();
        let (mut gradient, mut step) = (vec![0.0; at.len()], vec![0.0; at.len()]);
        for row in &self.rows {
            let count = |entry: usize| self.counts[entry] + prior.counts[entry];
            let total: f64 = row.clone().map(count).sum();
            let entries = row.clone().zip(self.corrections(row));
            for (entry, correction) in entries.filter(|&(entry, _)| at[entry] > 0.0) {
                let by_ln = count(entry) - total * values[entry] + correction;
                gradient[entry] = 2.0 * by_ln / at[entry];
                step[entry] = next[entry].sqrt() - at[entry];
            }
        }
        let problem = self.problem(prior);
        for unknown in problem.unknowns() {
            for (entry, slope) in unknown.entries.clone().zip(problem.slope(&unknown, values)) {
                let (place, stretch) = coordinate(unknown.domain, values[entry]);
                at[entry] = place;
                if (slope * stretch).is_finite() {
                    gradient[entry] = slope * stretch;
                    step[entry] = coordinate(unknown.domain, next[entry]).0 - place;
                }
            }
        }
        Slope { at, gradient, step }
    }

    /// The parameters at some coordinates, near the [`slope`](Self::slope) of the same arguments.
    pub fn values_at(&self, coordinates: &[f64], next: &[f64], prior: &Prior) -> Vec<f64> {
        let (values, mut found) = (&self.estimate.values, self.estimate.values.clone());
        for row in &self.rows {
            for entry in row.clone().filter(|&entry| values[entry] > 0.0) {
                let smaller = values[entry].min(next[entry]);
                let least = (LEAST_SHARE * smaller).max(smaller.min(NEGLIGIBLE));
                found[entry] = coordinates[entry].max(0.0).powi(2).max(least);
            }
            normalize(&mut found[row.clone()]);
        }
        for unknown in self.problem(prior).unknowns() {
            for entry in unknown.entries {
                let low = values[entry].min(next[entry]);
                let high = values[entry].max(next[entry]);
                let value = value_at(unknown.domain, coordinates[entry]);
                found[entry] = match unknown.domain {
                    Domain::Real | Domain::Vector | Domain::Covariance => value,
                    _ if high == 0.0 => 0.0,
                    Domain::Probability => value
                        .max(LEAST_SHARE * low)
                        .min(1.0 - LEAST_SHARE * (1.0 - high)),
                    _ => value.max(LEAST_SHARE * low).min(high / LEAST_SHARE),
                };
            }
        }
        found
    }
}

/// For each distribution of the model, one of its assignments and the statistics of them all.
pub fn pooled(model: &SourceModel, pass: &Counts) -> HashMap<usize, (usize, families::Statistics)> {
    let mut pooled = HashMap::<_, (_, families::Statistics)>::new();
    for (index, assignment, more) in itertools::izip!(0.., &model.assignments, &pass.distributions)
    {
        (pooled.entry(assignment.distribution))
            .and_modify(|it| it.1.add(more))
            .or_insert_with(|| (index, more.clone()));
    }
    pooled
}

/// What each component of a distribution emitted.
fn summaries(distribution: &Distribution, statistics: &families::Statistics) -> Vec<Summary> {
    let families::Statistics::Sums(sums) = statistics else {
        let shared = distribution.mixture().share(statistics.weights());
        return shared.into_iter().map(Summary::of_counts).collect();
    };
    let of_component = |(component, sums): (&Component, &Vec<f64>)| {
        let summary = (component.family.learning().summary)(&component.parameters, sums);
        Summary {
            weight: sums[0],
            ..summary
        }
    };
    let components = distribution.components.iter().zip(sums);
    components.map(of_component).collect()
}
