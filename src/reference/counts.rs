//! How often each transition and emission is expected to be used.

use super::sums::{backward, forward, joint};
use super::{Factors, NEVER, count_tracks, fitting_entries, ln_add, ln_sum};
use crate::runtime::{Counts, Evidence, NoPath};
use crate::tables::Tables;

/// The counts expected over all the paths that fit.
pub fn expected_counts<'a>(
    tables: &'a Tables,
    evidence: impl Into<Evidence<'a>>,
) -> Result<Counts, NoPath> {
    let factors = Factors::new(tables, evidence.into());
    let before = forward(tables, factors.evidence);
    before.outcome()?;
    let after = backward(tables, factors.evidence);
    let mut counts = Counts::zeros(tables);
    for column in 0..=factors.length {
        let here = &before.columns[column].values;
        let onward = &after.columns[column].values;
        let joint = joint(tables, &before, &after, column);
        let total = ln_add(ln_sum(&joint), here[factors.begin] + onward[factors.begin]);
        for (count, &(from, to, ln_p)) in counts.edges.iter_mut().zip(&factors.edges) {
            if to >= factors.nodes {
                *count += (here[from] + ln_p + onward[to] - total).exp();
            }
        }
        if column > 0 {
            let posterior: Vec<f64> = joint.iter().map(|ln_p| (ln_p - total).exp()).collect();
            count_emissions(&factors, column - 1, &posterior, &mut counts);
            if !factors.is_free(column) {
                count_arrivals(
                    &factors,
                    &before.columns[column - 1].values,
                    &posterior,
                    &mut counts,
                );
            }
        }
    }
    Ok(counts)
}

/// Shares each node's posterior among the edges into it, given the forward column before it.
fn count_arrivals(factors: &Factors, before: &[f64], posterior: &[f64], counts: &mut Counts) {
    let mut arriving = factors.column(NEVER);
    for &(from, to, ln_p) in &factors.edges {
        arriving[to] = ln_add(arriving[to], before[from] + ln_p);
    }
    for (count, &(from, to, ln_p)) in counts.edges.iter_mut().zip(&factors.edges) {
        if to < factors.nodes && posterior[to] > 0.0 {
            *count += posterior[to] * (before[from] + ln_p - arriving[to]).exp();
        }
    }
}

/// Shares each node's posterior among the entries of its emission that fit the position.
fn count_emissions(factors: &Factors, position: usize, posterior: &[f64], counts: &mut Counts) {
    let tables = factors.tables;
    for (node, &share) in posterior
        .iter()
        .enumerate()
        .filter(|(_, share)| **share > 0.0)
    {
        count_tracks(
            tables,
            &factors.evidence,
            (position, node),
            share,
            &mut counts.distributions,
        );
        if factors.evidence.symbols.is_empty() {
            continue;
        }
        let node = &tables.nodes[node];
        let table = &tables.emissions[node.emission as usize];
        let entries = fitting_entries(&tables.alphabet, table, factors.evidence.symbols, position);
        let total: f64 = entries
            .iter()
            .map(|&entry| table.probabilities[entry])
            .sum();
        for entry in entries {
            counts.emissions[node.emission as usize][entry] +=
                share * (table.probabilities[entry] / total);
        }
    }
}
