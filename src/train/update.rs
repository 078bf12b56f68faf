//! From one pass's counts to better parameters: the M-step of EM.
//!
//! It maximizes Q, which is Σ count × ln probability over the entries of the tables, plus the log
//! prior. Whatever raises Q raises ln P plus the log prior by at least as much.

use super::collapse::check_collapse;
use super::estimate::Estimate;
use super::prior::Prior;
use super::quasi_newton::QuasiNewton;
use super::statistics::Statistics;
use crate::error::Error;
use crate::runtime::Counts;

/// The search for the best coupled rows ends when a step promises less than this, both in nats and
/// as a share of what the first step promised.
const ENOUGH: f64 = 0.01;
const MOST_STEPS: usize = 100;
const MOST_TRIES: usize = 8;

/// The parameters that maximize Q, unless a family collapses. `statistics` are those of `counts`.
pub fn update(statistics: &Statistics, counts: &Counts, prior: &Prior) -> Result<Vec<f64>, Error> {
    let (old, mut values) = (statistics.estimate, statistics.updated(prior));
    if statistics.has_coupled() {
        let coupled = Statistics::coupled(old, counts);
        let enough = ENOUGH * coupled.slope(&values, prior).promise().clamp(1e-10, 1.0);
        let is_uphill = |next: &Estimate| gain(next, old, counts, prior) >= 0.0;
        let next = old.with_values(&values).filter(is_uphill).or_else(|| {
            for row in coupled.moved(prior) {
                values[row.clone()].copy_from_slice(&old.values[row]);
            }
            old.with_values(&values)
        });
        if let Some(next) = next {
            values = best_coupled_rows(next, counts, prior, enough).values;
        }
    }
    check_collapse(old, &values, prior)?;
    Ok(values)
}

/// A `stationary` start and a step to the other strand depend on many rows at once. No formula
/// gives the best values of those, so an optimizer finds them. It needs no pass over the data.
fn best_coupled_rows(mut best: Estimate, counts: &Counts, prior: &Prior, enough: f64) -> Estimate {
    let mut optimizer = QuasiNewton::default();
    for _ in 0..MOST_STEPS {
        let statistics = Statistics::coupled(&best, counts);
        let next = statistics.updated(prior);
        let slope = statistics.slope(&next, prior);
        if slope.promise() < enough {
            break;
        }
        let better = optimizer.search(slope, MOST_TRIES, |coordinates| {
            let trial = best.with_values(&statistics.values_at(coordinates, &next, prior))?;
            Some((gain(&trial, &best, counts, prior), trial))
        });
        let Some(better) = better else { break };
        best = better;
    }
    best
}

/// How much higher Q is at `new` than at `old`.
fn gain(new: &Estimate, old: &Estimate, counts: &Counts, prior: &Prior) -> f64 {
    let weights = counts.numbers().chain(&prior.counts);
    (weights.zip(factors(new).zip(factors(old))))
        .filter(|&(&weight, (new, old))| weight > 0.0 && new != old)
        .map(|(weight, (new, old))| weight * (new / old).ln())
        .sum()
}

/// The probabilities that the counts belong to, and then those that the prior belongs to.
fn factors(estimate: &Estimate) -> impl Iterator<Item = &f64> {
    let tables = estimate.tables();
    (tables.edges.iter().map(|edge| &edge.probability))
        .chain(tables.emissions.iter().flat_map(|it| &it.probabilities))
        .chain(&estimate.values)
}
