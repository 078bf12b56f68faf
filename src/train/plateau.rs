//! A fit in which the hidden states explain nothing.
//!
//! States that start out nearly alike, or with equal transitions, can lie on a plateau so flat that
//! no update gains anything. The sign is that one pooled emission for all of them does as well.

use super::em_loop::EmLoop;
use super::identical::identical_states;
use super::layout::{Member, normalize};
use super::owner::Owner;
use super::statistics::Statistics;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap, HashSet};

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
    copy_families(&estimate.layout.members.iter().collect_vec(), &mut even);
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
    let statistics = Statistics::new(estimate, &end.pass.counts);
    let counts = &statistics.counts;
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
    // For families, those of the state with the most data stand in for the pooled ones.
    let owners = states
        .iter()
        .flat_map(|&it| Owner::all_of(&estimate.model, it));
    let owners = HashSet::<Owner>::from_iter(owners);
    let mut members = Vec::from_iter(layout.members.iter().zip(&statistics.summaries));
    members.retain(|(member, _)| owners.contains(&member.owner()));
    members.sort_by(|a, b| b.1.weight.total_cmp(&a.1.weight));
    parameters += copy_families(&members.iter().map(|it| it.0).collect_vec(), &mut values);
    (values, parameters)
}

/// Gives each member the free numbers of the first that is built like it. Returns how many it gave.
fn copy_families(members: &[&Member], values: &mut [f64]) -> usize {
    let (mut firsts, mut count) = (HashMap::new(), 0);
    for member in members {
        let kind = (
            member.family.signature().name,
            &member.tracks,
            member.component,
        );
        let (start, first) = (
            member.entries.start,
            *firsts.entry(kind).or_insert(member.entries.start),
        );
        for entry in member.free().flat_map(|it| it.entries.clone()) {
            values[entry] = values[first + entry - start];
            count += usize::from(first != start);
        }
    }
    count
}
