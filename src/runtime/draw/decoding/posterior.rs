//! Posterior decoding.

use crate::runtime::arcs::Arcs;
use crate::runtime::draw::search::Search;
use crate::runtime::draw::trace::trace_back;
use crate::runtime::engine::Engine;
use crate::runtime::evidence::{Evidence, NoPath, Path};
use crate::runtime::posterior::{Groups, Rows};
use crate::runtime::traceback::{NodeIndex, with_node_index};
use crate::runtime::workers::SharedLists;
use crate::tables::Codes;
use crate::vector::vectorized;
use rayon::prelude::*;
use std::ops::ControlFlow;

/// Posteriors this close are a tie. Instruction sets round differently, but by far less.
const TIE: f64 = 1e-9;
/// No other posterior of a row can tie with one this high.
const CLEAR_MAJORITY: f64 = 0.501;

/// The likeliest group at each position, as the group's first node; of groups that tie, the first.
///
/// The result need not be a path that the model can take, so its `ln_p` is NaN.
pub fn likeliest_groups(
    engine: &Engine,
    records: &[Evidence],
    groups: &Groups,
) -> Vec<Result<Path, NoPath>> {
    with_node_index!(
        groups.of_node.len(),
        likeliest_groups_as(engine, records, groups)
    )
}

fn likeliest_groups_as<T: NodeIndex>(
    engine: &Engine,
    records: &[Evidence],
    groups: &Groups,
) -> Vec<Result<Path, NoPath>> {
    let mut first_nodes = vec![T::default(); groups.count];
    for (node, group) in groups.of_node.iter().enumerate().rev() {
        group
            .iter()
            .for_each(|&group| first_nodes[group as usize] = T::new(node as u32));
    }
    let mut paths: Vec<_> = (records.iter())
        .map(|record| vec![T::default(); record.len()])
        .collect();
    let level = engine.call(records).model.level;
    let shared = SharedLists::new(paths.iter_mut().map(Vec::as_mut_slice));
    let (_, outcomes) = engine.digest_posteriors(records, groups, |rows| {
        let nodes = vectorized!(level, _simd => likeliest_in_rows(rows.values, &first_nodes));
        shared.write(rows.record, rows.start, &nodes);
    });
    drop(shared);
    let decoded = outcomes.into_iter().zip(paths).zip(records);
    decoded
        .map(|((outcome, nodes), record)| outcome.map(|_| unscored(engine, record, T::list(nodes))))
        .collect()
}

/// For each row, the name of its first value that ties with its highest.
#[inline(always)]
fn likeliest_in_rows<T: NodeIndex>(values: &[f64], names: &[T]) -> Vec<T> {
    let mut chosen = vec![T::default(); values.len() / names.len()];
    if let &[first, second] = names {
        for (name, &[a, b]) in chosen.iter_mut().zip(values.as_chunks().0) {
            *name = if a + TIE >= b { first } else { second };
        }
        return chosen;
    }
    let mut leader = 0;
    for (name, row) in chosen.iter_mut().zip(values.chunks_exact(names.len())) {
        // Most often the last row's leader holds a clear majority, and no other needs a look.
        if row[leader] < CLEAR_MAJORITY {
            let top = (row.iter()).fold(0.0, |top, &value| if value > top { value } else { top });
            leader = row.iter().position(|value| value + TIE >= top).unwrap_or(0);
        }
        *name = names[leader];
    }
    chosen
}

fn unscored(engine: &Engine, record: &Evidence, nodes: Codes) -> Path {
    Path {
        ln_p: f64::NAN,
        nodes,
        pieces: engine.pieces(*record),
    }
}

/// Among the paths of positive probability, the one whose groups have the highest summed
/// posterior. Where the groups leave a choice, the nodes' own posteriors make it. `ln_p` is NaN.
pub fn likeliest_legal_paths(
    engine: &Engine,
    records: &[Evidence],
    groups: &Groups,
) -> Vec<Result<Path, NoPath>> {
    let graph = Arcs::forward(engine.tables(), |_| 0);
    records
        .par_iter()
        .map(|record| legal_path(engine, &graph, record, groups))
        .collect()
}

fn legal_path(
    engine: &Engine,
    graph: &Arcs<i64>,
    record: &Evidence,
    groups: &Groups,
) -> Result<Path, NoPath> {
    let (tables, pieces) = (engine.tables(), engine.pieces(*record));
    let by_node = Groups::nodes(tables);
    let path = trace_back(by_node.count, record.len(), |trace| {
        let mut search = Search::new(graph, trace);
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
        outcomes.remove(0).map(|_| search.winner())
    })?;
    Ok(unscored(engine, record, path))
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
