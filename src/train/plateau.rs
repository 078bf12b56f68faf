//! A fit in which the hidden states explain nothing.
//!
//! States that start out nearly alike, or with equal transitions, can lie on a plateau so flat that
//! no update gains anything. The sign is that one pooled emission for all of them does as well.

use super::em_loop::EmLoop;
use super::identical::identical_states;
use super::layout::normalize;
use super::owner::Owner;
use super::statistics::Statistics;
use std::collections::BTreeSet;

/// The most groups of states that are tested. Each takes a pass.
const MOST_GROUPS: usize = 4;

/// States differ if that gains this many nats for each parameter that it takes, or for each symbol.
const GAIN_A_PARAMETER: f64 = 3.0;
const GAIN_A_SYMBOL: f64 = 1e-3;

/// The groups of states that differ only in their numbers, and that a finished start has not parted.
pub fn unparted_states(end: &EmLoop) -> Vec<Vec<usize>> {
    let (job, estimate) = (end.job, &end.estimate);
    let mut even = estimate.values.clone();
    for row in estimate.layout.rows() {
        (even[row.clone()].iter_mut()).for_each(|it| *it = f64::from(*it > 0.0));
        normalize(&mut even[row]);
    }
    let groups = (estimate.with_values(&even)).map(|it| identical_states(&it, &job.data.sets));
    let mut unparted = Vec::new();
    for group in groups.into_iter().flatten().take(MOST_GROUPS) {
        let (pooled, parameters) = pooled(end, &group);
        let Some(pooled) = estimate.with_values(&pooled).filter(|_| parameters > 0) else {
            continue;
        };
        let ln_p = job.data.ln_p(pooled.tables(), job.options.method);
        let gain = end.curve.last().ln_p - ln_p.unwrap_or(f64::NEG_INFINITY);
        let symbols = job.data.symbols() as f64;
        if gain < (GAIN_A_PARAMETER * parameters as f64).min(GAIN_A_SYMBOL * symbols) {
            unparted.push(group);
        }
    }
    unparted
}

/// The parameters with one emission for all of some states, and how many fewer are then free.
fn pooled(end: &EmLoop, states: &[usize]) -> (Vec<f64>, usize) {
    let (layout, estimate) = (&end.estimate.layout, &end.estimate);
    let counts = Statistics::new(estimate, &end.pass.counts).counts;
    let (mut values, mut parameters) = (estimate.values.clone(), 0);
    let parts = |state: usize| &estimate.model.states[state].parts;
    for part in 0..parts(states[0]).len() {
        let emissions = states.iter().filter_map(|&state| parts(state).get(part));
        let emissions = BTreeSet::from_iter(emissions.map(|part| part.emission));
        let blocks = (layout.blocks.iter())
            .filter(|it| matches!(it.owner, Owner::Emission(it) if emissions.contains(&it)));
        let mut rows = Vec::from_iter(blocks.map(|block| block.rows()));
        while let Some(rows) = Option::<Vec<_>>::from_iter(rows.iter_mut().map(Iterator::next)) {
            let rows = Vec::from_iter(rows.iter().filter(|row| row.len() == rows[0].len()));
            let sum = |column| rows.iter().map(|row| counts[row.start + column]).sum();
            let mut shares = Vec::from_iter((0..rows[0].len()).map(sum));
            normalize(&mut shares);
            let seen = shares.iter().filter(|&&it| it > 0.0).count();
            for row in rows.iter().filter(|_| seen > 0) {
                values[(*row).clone()].copy_from_slice(&shares);
            }
            parameters += (rows.len() - 1) * seen.saturating_sub(1);
        }
    }
    (values, parameters)
}
