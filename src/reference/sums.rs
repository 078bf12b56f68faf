//! Sums over all paths: forward, backward and posterior.

use super::{Column, Factors, NEVER, Trellis, ln_add, ln_sum};
use crate::runtime::{Evidence, NoPath};
use crate::tables::Tables;

/// Each cell is ln P(the symbols up to its column, and being in its vertex).
pub fn forward<'a>(tables: &'a Tables, evidence: impl Into<Evidence<'a>>) -> Trellis {
    let factors = Factors::new(tables, evidence.into());
    let (across, within) = (factors.edges_across(), factors.edges_within());
    let mut columns: Vec<Column> = Vec::new();
    for column in 0..=factors.length {
        let mut values = factors.column(NEVER);
        if let Some(before) = columns.last() {
            for &(from, to, ln_p) in &across {
                values[to] = ln_add(values[to], before.values[from] + ln_p);
            }
            if factors.is_free(column) {
                values[..factors.nodes].fill(-before.offset);
            }
            for (value, ln_p) in values.iter_mut().zip(factors.emissions(column - 1)) {
                *value += ln_p;
            }
        } else {
            values[factors.begin] = 0.0;
        }
        for &(from, to, ln_p) in &within {
            values[to] = ln_add(values[to], values[from] + ln_p);
        }
        let offset = columns.last().map_or(0.0, |before| before.offset);
        columns.push(Column::normalized(offset, values));
    }
    let last = &columns[factors.length];
    let ln_p = last.offset + ln_sum(&last.values[factors.finishers()]);
    Trellis { ln_p, columns }
}

/// Each cell is ln P(the symbols after its column, given its vertex).
pub fn backward<'a>(tables: &'a Tables, evidence: impl Into<Evidence<'a>>) -> Trellis {
    let factors = Factors::new(tables, evidence.into());
    let (across, within) = (factors.edges_across(), factors.edges_within());
    let mut columns: Vec<Column> = Vec::new();
    for column in (0..=factors.length).rev() {
        let mut values = factors.column(NEVER);
        if let Some(after) = columns.last() {
            let emissions = factors.emissions(column);
            let onward = |node: usize| emissions[node] + after.values[node];
            if factors.is_free(column + 1) {
                values[factors.begin] = (0..factors.nodes).map(onward).fold(NEVER, ln_add);
            } else {
                for &(from, to, ln_p) in &across {
                    values[from] = ln_add(values[from], ln_p + onward(to));
                }
            }
        } else {
            values[factors.finishers()].fill(0.0);
        }
        for &(from, to, ln_p) in within.iter().rev() {
            values[from] = ln_add(values[from], ln_p + values[to]);
        }
        let offset = columns.last().map_or(0.0, |after| after.offset);
        columns.push(Column::normalized(offset, values));
    }
    columns.reverse();
    let ln_p = columns[0].offset + columns[0].values[factors.begin];
    Trellis { ln_p, columns }
}

/// For each position, P(each node emitted it, given the whole sequence).
pub fn posterior<'a>(
    tables: &'a Tables,
    evidence: impl Into<Evidence<'a>>,
) -> Result<Vec<Vec<f64>>, NoPath> {
    let evidence = evidence.into();
    let before = forward(tables, evidence);
    before.outcome()?;
    let after = backward(tables, evidence);
    let row = |column: usize| {
        let joint = joint(tables, &before, &after, column);
        let total = ln_sum(&joint);
        joint.iter().map(|ln_p| (ln_p - total).exp()).collect()
    };
    Ok((1..=before.symbol_count()).map(row).collect())
}

/// For each node, ln P(the sequence, and that node in a column), less both columns' offsets.
pub(super) fn joint(
    tables: &Tables,
    forward: &Trellis,
    backward: &Trellis,
    column: usize,
) -> Vec<f64> {
    let (before, after) = (&forward.columns[column], &backward.columns[column]);
    (0..tables.nodes.len())
        .map(|node| before.values[node] + after.values[node])
        .collect()
}
