//! Posterior decoding.

use super::ranking::{Best, Search};
use super::sweep::Graph;
use super::trace::trace_back;
use crate::runtime::{Engine, Evidence, Groups, NoPath, Path, Rows};
use crate::tables::{Codes, each_width};
use rayon::prelude::*;
use std::ops::ControlFlow;

/// Posteriors this close are a tie. Instruction sets round differently, but by far less.
const TIE: f64 = 1e-9;

/// The likeliest group at each position, as the group's first node; of groups that tie, the first.
///
/// The result need not be a path that the model can take, so its `ln_p` is NaN.
pub fn likeliest_groups(
    engine: &Engine,
    records: &[Evidence],
    groups: &Groups,
) -> Vec<Result<Path, NoPath>> {
    let mut first_nodes = vec![0; groups.count];
    for (node, group) in groups.of_node.iter().enumerate().rev() {
        group
            .iter()
            .for_each(|&group| first_nodes[group as usize] = node as u32);
    }
    let zeros = |length| Codes::zeros(groups.of_node.len(), length);
    let mut paths: Vec<Codes> = records
        .iter()
        .map(|record| zeros(record.symbols.len()))
        .collect();
    let outcomes = engine.stream_posteriors(
        records,
        groups,
        |rows| {
            (
                rows.record,
                rows.start,
                likeliest_in_rows(rows.values, &first_nodes),
            )
        },
        |(record, start, nodes)| {
            each_width!(Codes, &mut paths[record], path => {
                path[start..].iter_mut().zip(nodes).for_each(|(slot, node)| *slot = node as _);
            });
            ControlFlow::Continue(())
        },
    );
    let decoded = outcomes.into_iter().zip(paths).zip(records);
    decoded
        .map(|((outcome, nodes), record)| outcome.map(|_| unscored(engine, record, nodes)))
        .collect()
}

/// For each row, the name of its first value that ties with its highest.
fn likeliest_in_rows(values: &[f64], names: &[u32]) -> Vec<u32> {
    if let &[first, second] = names {
        let rows = values.as_chunks().0.iter();
        return rows
            .map(|&[a, b]| if a + TIE >= b { first } else { second })
            .collect();
    }
    let likeliest = |row: &[f64]| {
        let top = row
            .iter()
            .fold(0.0, |top, &value| if value > top { value } else { top });
        names[row.iter().position(|value| value + TIE >= top).unwrap_or(0)]
    };
    values.chunks_exact(names.len()).map(likeliest).collect()
}

fn unscored(engine: &Engine, record: &Evidence, nodes: Codes) -> Path {
    Path {
        ln_p: f64::NAN,
        nodes,
        pieces: engine.pieces(record.symbols),
    }
}

/// Among the paths of positive probability, the one whose groups have the highest summed
/// posterior. Where the groups leave a choice, the nodes' own posteriors make it. `ln_p` is NaN.
pub fn likeliest_legal_paths(
    engine: &Engine,
    records: &[Evidence],
    groups: &Groups,
) -> Vec<Result<Path, NoPath>> {
    let graph = Graph::forward(engine.tables(), |_| 0);
    records
        .par_iter()
        .map(|record| legal_path(engine, &graph, record, groups))
        .collect()
}

fn legal_path(
    engine: &Engine,
    graph: &Graph<i64>,
    record: &Evidence,
    groups: &Groups,
) -> Result<Path, NoPath> {
    let (tables, pieces) = (engine.tables(), engine.pieces(record.symbols));
    let by_node = Groups::nodes(tables);
    let mut paths = trace_back(by_node.count, record.symbols.len(), |trace| {
        let mut search = Search::new(graph, Best, trace);
        let mut ends = pieces.iter().map(|piece| piece.end).peekable();
        let prepare = |rows: Rows| (rows.start, worths(rows.values, groups));
        let mut outcomes =
            engine.stream_posteriors(&[*record], &by_node, prepare, |(start, worths)| {
                for (position, row) in (start..).zip(worths.chunks_exact(by_node.count)) {
                    let worth = |node: usize| Some(row[node]).filter(|&worth| worth >= 0);
                    search.advance(position, record.open_start && position == 0, worth);
                    if ends.next_if_eq(&(position + 1)).is_some() {
                        // A node has a posterior at the last position only if a path may finish there.
                        search.finish_piece(true);
                    }
                }
                ControlFlow::Continue(())
            });
        outcomes.remove(0).map(|_| search.winners())
    })?;
    Ok(unscored(engine, record, paths.remove(0)))
}

/// What each node is worth at each position, or -1 where no path takes it.
fn worths(posteriors: &[f64], groups: &Groups) -> Vec<i64> {
    // Coarse enough that instruction sets agree, and as fine as posteriors are exact.
    const GROUP_STEPS: f64 = (1 << 24) as f64;
    const NODE_STEPS: f64 = (1 << 12) as f64;
    const GROUP_WEIGHT: i64 = 1 << 20;

    let mut worths = Vec::with_capacity(posteriors.len());
    let mut sums = vec![0.0; groups.count];
    for row in posteriors.chunks_exact(groups.of_node.len()) {
        sums.fill(0.0);
        for (group, value) in groups.of_node.iter().zip(row) {
            group
                .iter()
                .for_each(|&group| sums[group as usize] += value);
        }
        worths.extend(groups.of_node.iter().zip(row).map(|(group, &value)| {
            let sum = group.map_or(0.0, |group| sums[group as usize]);
            let worth =
                (sum * GROUP_STEPS + 0.5) as i64 * GROUP_WEIGHT + (value * NODE_STEPS + 0.5) as i64;
            if value > 0.0 { worth } else { -1 }
        }));
    }
    worths
}
