//! Routes through silent states, in log space: what lies between two emitted symbols.

use crate::tables::Tables;
use std::ops::Range;

const NEVER: f64 = f64::NEG_INFINITY;

/// ln(eᵃ + eᵇ).
#[inline]
pub fn ln_sum(a: f64, b: f64) -> f64 {
    let (high, low) = if a > b { (a, b) } else { (b, a) };
    if low == NEVER {
        high
    } else {
        high + (low - high).exp().ln_1p()
    }
}

/// How routes are weighed and joined.
#[derive(Clone, Copy)]
pub struct Joining {
    /// An edge's log-weight, from its probability.
    pub weigh: fn(f64) -> f64,
    pub join: fn(f64, f64) -> f64,
}

impl Joining {
    /// All routes together.
    pub const SUM: Self = Self {
        weigh: f64::ln,
        join: ln_sum,
    };
    /// The best route alone.
    pub const BEST: Self = Self {
        weigh: f64::ln,
        join: f64::max,
    };
}

/// The edges out of the silent states, which are sorted as routes take them.
fn silent_edges(tables: &Tables) -> Range<usize> {
    tables.edges_from(tables.nodes.len() as u32).start..tables.edges_from(tables.begin()).start
}

/// For each vertex, the weight of reaching it with no symbol emitted on the way, from `sources`
/// that are nodes or `begin` and have a log-weight each.
pub fn reach(tables: &Tables, sources: &[(u32, f64)], joining: Joining) -> Vec<f64> {
    let mut reached = vec![NEVER; tables.end() as usize + 1];
    for &(source, weight) in sources {
        for edge in &tables.edges[tables.edges_from(source)] {
            let target = &mut reached[edge.to as usize];
            *target = (joining.join)(*target, weight + (joining.weigh)(edge.probability));
        }
    }
    for edge in &tables.edges[silent_edges(tables)] {
        let weight = reached[edge.from as usize];
        if weight > NEVER {
            let target = &mut reached[edge.to as usize];
            *target = (joining.join)(*target, weight + (joining.weigh)(edge.probability));
        }
    }
    reached
}

/// Given the log-weight of arriving at each node and at `end`, fills in that of each silent state.
fn fill_onward(tables: &Tables, arrival: &mut [f64], joining: Joining) {
    for edge in tables.edges[silent_edges(tables)].iter().rev() {
        let onward = (joining.weigh)(edge.probability) + arrival[edge.to as usize];
        arrival[edge.from as usize] = (joining.join)(arrival[edge.from as usize], onward);
    }
}

/// For each node, the log-weight of being the first of a path.
pub fn starts(tables: &Tables, joining: Joining) -> Vec<f64> {
    let mut reached = reach(tables, &[(tables.begin(), 0.0)], joining);
    reached.truncate(tables.nodes.len());
    reached
}

/// For each node, the log-weight of being the last of a path.
pub fn finishes(tables: &Tables, joining: Joining) -> Vec<f64> {
    if !tables.has_end {
        return vec![0.0; tables.nodes.len()];
    }
    let mut arrival = vec![NEVER; tables.end() as usize + 1];
    arrival[tables.end() as usize] = 0.0;
    fill_onward(tables, &mut arrival, joining);
    let mut finishes = vec![NEVER; tables.nodes.len()];
    for edge in &tables.edges[..silent_edges(tables).start] {
        if arrival[edge.to as usize] > NEVER {
            let weight = (joining.weigh)(edge.probability) + arrival[edge.to as usize];
            let finish = &mut finishes[edge.from as usize];
            *finish = (joining.join)(*finish, weight);
        }
    }
    finishes
}

/// Adds to each edge's count the weight of the routes from `sources` to `targets` that use it.
pub fn count_all(
    tables: &Tables,
    sources: &[(u32, f64)],
    targets: &[(u32, f64)],
    counts: &mut [f64],
) {
    if sources.is_empty() || targets.is_empty() {
        return;
    }
    let reached = reach(tables, sources, Joining::SUM);
    let mut arrival = vec![NEVER; reached.len()];
    for &(target, weight) in targets {
        arrival[target as usize] = weight;
    }
    fill_onward(tables, &mut arrival, Joining::SUM);
    let silent = (tables.nodes.len() as u32..tables.begin())
        .map(|vertex| (vertex, reached[vertex as usize]));
    for (source, weight) in sources.iter().copied().chain(silent) {
        for index in tables.edges_from(source) {
            let edge = tables.edges[index];
            counts[index] += (weight + edge.probability.ln() + arrival[edge.to as usize]).exp();
        }
    }
}

/// The indexes of the edges on the best route from `source` to `target`, which must exist.
pub fn best_route(tables: &Tables, source: u32, target: u32) -> impl Iterator<Item = usize> {
    let direct = direct_edge(tables, source, target, Joining::BEST);
    let mut arrival = Vec::new();
    if direct.is_none() {
        arrival = vec![NEVER; tables.end() as usize + 1];
        arrival[target as usize] = 0.0;
        fill_onward(tables, &mut arrival, Joining::BEST);
    }
    let best_from = move |vertex: u32| {
        let onward = |&index: &usize| {
            tables.edges[index].probability.ln() + arrival[tables.edges[index].to as usize]
        };
        let best = tables
            .edges_from(vertex)
            .rev()
            .max_by(|a, b| onward(a).total_cmp(&onward(b)));
        best.filter(|best| onward(best) > NEVER)
    };
    let first = direct.or_else(|| best_from(source));
    std::iter::successors(first, move |&edge| {
        Some(tables.edges[edge].to)
            .filter(|&to| to != target)
            .and_then(&best_from)
    })
}

/// Adds `count` to each edge of the [`best_route`].
pub fn count_move(tables: &Tables, source: u32, target: u32, count: f64, counts: &mut [f64]) {
    best_route(tables, source, target).for_each(|edge| counts[edge] += count);
}

/// The edge from `source` to `target`, if no route through silent states can add to its weight.
pub fn direct_edge(tables: &Tables, source: u32, target: u32, joining: Joining) -> Option<usize> {
    let range = tables.edges_from(source);
    let edges = &tables.edges[range.clone()];
    let found = edges.binary_search_by_key(&target, |edge| edge.to).ok()?;
    let weight = (joining.weigh)(edges[found].probability);
    let silent = (edges.iter().rev()).take_while(|edge| edge.to as usize >= tables.nodes.len());
    let mut detours = silent.filter(|edge| edge.to != tables.end());
    detours
        .all(|edge| (joining.join)(weight, (joining.weigh)(edge.probability)) == weight)
        .then_some(range.start + found)
}
