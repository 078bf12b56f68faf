//! Forward-backward and Viterbi on the tangles of a trellis.

use super::factors::Factors;
use crate::runtime::{Counts, count_move, ln_sum, on_grid};
use crate::tables::Tables;
use crate::train::Method;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;

/// Tangles are computed in this many batches, however many threads there are.
const BATCHES: usize = 8;

pub struct Trellis {
    pub(super) factors: Factors,
    /// How often each factor is used outside tangles.
    pub(super) certain: Vec<f64>,
    pub(super) arcs: Vec<Arc>,
    pub(super) tangles: Vec<Tangle>,
}

/// One step of a path: a transition, and the emission of the node that it leads to.
#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub from: u32,
    pub to: u32,
    pub transition: u32,
    pub emission: u32,
}

/// Every path from one certain cell to the next. Cells and arcs are listed from the last position
/// backwards, so paths lead from the last cell to cell 0.
pub(super) struct Tangle {
    pub arcs: Range<usize>,
    pub cells: usize,
}

impl Trellis {
    /// Adds the counts of the paths that fit, and returns their ln P.
    pub fn count(&self, tables: &Tables, method: Method, counts: &mut Counts) -> f64 {
        let probabilities = self.factors.probabilities(tables);
        let ln_p_of = |uses: &[f64]| -> f64 {
            let used = uses.iter().zip(&probabilities).filter(|it| *it.0 > 0.0);
            used.map(|(uses, p)| uses * p.ln()).sum()
        };
        let mut ln_p = ln_p_of(&self.certain);
        self.factors.add_counts(tables, &self.certain, counts);
        if self.tangles.is_empty() {
            return ln_p;
        }
        let weights: Vec<f64> = probabilities.iter().map(|p| p.ln()).collect();
        // Whole numbers add up exactly, so paths with the same factors tie.
        let cost = |&weight: &f64| (on_grid(weight) * -2.0_f64.powi(32)) as u64;
        let is_viterbi = method == Method::Viterbi;
        let costs = Vec::from_iter(weights.iter().filter(|_| is_viterbi).map(cost));
        let size = self.tangles.len().div_ceil(BATCHES);
        let batches = self.tangles.par_chunks(size).map(|batch| {
            let tangle = |it: &Tangle| (&self.arcs[it.arcs.clone()], it.cells);
            let tangles = batch.iter().map(tangle);
            let mut uses = vec![0.0; weights.len()];
            let ln_p = match is_viterbi {
                false => forward_backward(tangles, &weights, &mut uses),
                true if viterbi(tangles, tables, &costs, &mut uses) => ln_p_of(&uses),
                true => f64::NEG_INFINITY,
            };
            (ln_p, uses)
        });
        for (batch_ln_p, uses) in batches.collect::<Vec<_>>() {
            ln_p += batch_ln_p;
            self.factors.add_counts(tables, &uses, counts);
        }
        ln_p
    }
}

/// Adds the expected uses of each factor, given their logarithms, and returns ln P.
fn forward_backward<'a>(
    tangles: impl Iterator<Item = (&'a [Arc], usize)>,
    weights: &[f64],
    uses: &mut [f64],
) -> f64 {
    let (mut forward, mut posterior, mut ln_p) = (Vec::new(), Vec::new(), 0.0);
    let through = |arc: &Arc, forward: &[f64]| {
        forward[arc.from as usize]
            + weights[arc.transition as usize]
            + weights[arc.emission as usize]
    };
    for (arcs, cells) in tangles {
        forward.clear();
        forward.resize(cells, f64::NEG_INFINITY);
        forward[cells - 1] = 0.0;
        for arc in arcs.iter().rev() {
            forward[arc.to as usize] = ln_sum(through(arc, &forward), forward[arc.to as usize]);
        }
        ln_p += forward[0];
        // Each cell passes its posterior back along its arcs, in proportion to what they brought.
        posterior.clear();
        posterior.resize(cells, 0.0);
        posterior[0] = if forward[0].is_finite() { 1.0 } else { 0.0 };
        for arc in arcs {
            let whole = posterior[arc.to as usize];
            if whole > 0.0 {
                let ln_share = through(arc, &forward) - forward[arc.to as usize];
                let share = if ln_share == 0.0 {
                    whole
                } else {
                    whole * ln_share.exp()
                };
                posterior[arc.from as usize] += share;
                uses[arc.transition as usize] += share;
                uses[arc.emission as usize] += share;
            }
        }
    }
    ln_p
}

/// Adds the uses of each factor along the best paths. Returns whether each tangle has one.
fn viterbi<'a>(
    tangles: impl Iterator<Item = (&'a [Arc], usize)>,
    tables: &Tables,
    costs: &[u64],
    uses: &mut [f64],
) -> bool {
    let silent = tables.nodes.len() as u32..tables.begin();
    let edge_of = |arc: &Arc| Factors::edge(arc.transition).map(|it| &tables.edges[it]);
    // For each cell, the cost of the best path to it and that path's last arc.
    let (mut cost, mut last_arc): (Vec<u64>, Vec<u32>) = Default::default();
    let (mut direct, mut detours) = (vec![0.0; tables.edges.len()], BTreeMap::new());
    for (arcs, cells) in tangles {
        // The last vertex that is not silent on the best path through an arc.
        let source = |arc, last_arc: &[u32]| {
            let back = |it: &&Arc| arcs.get(last_arc[it.from as usize] as usize);
            let mut edges = std::iter::successors(Some(arc), back).map_while(edge_of);
            edges
                .find(|it| !silent.contains(&it.from))
                .map(|it| it.from)
        };
        cost.clear();
        cost.resize(cells, u64::MAX);
        cost[cells - 1] = 0;
        last_arc.resize(cells.max(last_arc.len()), 0);
        for (index, arc) in arcs.iter().enumerate().rev() {
            let step = costs[arc.transition as usize].saturating_add(costs[arc.emission as usize]);
            let new = cost[arc.from as usize].saturating_add(step);
            let to = arc.to as usize;
            // Between paths that tie, the one from the lower node wins.
            let wins_tie = || {
                new < u64::MAX
                    && source(arc, &last_arc) < source(&arcs[last_arc[to] as usize], &last_arc)
            };
            if new < cost[to] || (new == cost[to] && wins_tie()) {
                (cost[to], last_arc[to]) = (new, index as u32);
            }
        }
        if cost[0] == u64::MAX {
            return false;
        }
        let mut cell = 0;
        while cell + 1 < cells {
            let arc = &arcs[last_arc[cell] as usize];
            uses[arc.emission as usize] += 1.0;
            match edge_of(arc).filter(|edge| !silent.contains(&edge.to)) {
                Some(edge) if !silent.contains(&edge.from) => {
                    direct[arc.transition as usize - 1] += 1.0
                }
                Some(edge) => {
                    let from = source(arc, &last_arc).unwrap_or(tables.begin());
                    *detours.entry((from, edge.to)).or_insert(0.0) += 1.0;
                }
                None => {}
            }
            cell = arc.from as usize;
        }
    }
    // The engine chooses among routes through silent states in its own way.
    let direct = (tables.edges.iter().map(|edge| (edge.from, edge.to))).zip(direct);
    for ((source, target), count) in direct.chain(detours).filter(|it| it.1 > 0.0) {
        let of_edges = &mut uses[Factors::of_edge(0) as usize..];
        count_move(tables, source, target, count, of_edges);
    }
    true
}
