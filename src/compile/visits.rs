//! How often a Markov chain visits each vertex.
//!
//! Vertices are taken out one at a time, and their routes joined (the GTH algorithm). That needs no
//! subtraction, so it stays accurate however rarely the chain moves, and it is quick on chains, rings
//! and grids. Where it would fill the graph with edges the chain mixes fast, and iteration does well.

use super::graph::Neighbours;
use crate::tables::Edge;
use foldhash::HashMap;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

/// Taking out a vertex with this many routes through it is always worth it.
const CHEAP_ROUTES: usize = 64;
/// A core of this many vertices is quicker to take apart than to iterate on.
const SMALL_CORE: usize = 100;
/// Each bound is a few seconds of work.
const MOST_ROUTES: usize = 100_000_000;
const MOST_EDGE_STEPS: usize = 1_000_000_000;
/// Iteration is given up sooner on a core that is quick to take apart.
const MOST_SWEEPS: usize = 2_000;
/// How closely two iterations from different starts must agree, well above their rounding.
const AGREEMENT: f64 = 1e-12;
/// Stands in for the logarithm of an edge that training has set to 0, so that the chain stays whole.
const LN_NEVER: f64 = -800.0;

/// ln of the visits to each vertex for each visit to `root`, or `None` if that is too much work.
/// Every vertex that `root` leads to must lead back.
pub(super) fn ln_visits(size: usize, root: u32, edges: &[Edge]) -> Option<Vec<f64>> {
    Chain::new(size, root, edges).solve(SMALL_CORE)
}

/// The derivative of Σ `weights` × [`ln_visits`] by the logarithm of each edge's probability. The
/// weights must sum to 0.
///
/// This runs the steps of [`ln_visits`] backwards (reverse-mode differentiation), so it costs as
/// much and is as accurate.
pub(super) fn gradient(root: u32, edges: &[Edge], mut weights: Vec<f64>) -> Option<Vec<f64>> {
    let mut chain = Chain::new(weights.len(), root, edges);
    // A slope needs fewer digits than a table, so it iterates on smaller cores too.
    let visits = chain.solve(SMALL_CORE / 4)?;
    // For each edge, its logarithm and the derivative by that.
    let mut slopes = HashMap::default();
    for taken in &chain.taken {
        let to = taken.vertex as usize;
        for &(from, arrive) in &taken.arrivals {
            let slope = weights[to] * (visits[from as usize] + arrive - visits[to]).exp();
            weights[from as usize] += slope;
            slopes.insert((from, taken.vertex), (arrive + taken.leave, slope));
        }
    }
    chain.core_slopes(&visits, &weights, &mut slopes);
    for taken in chain.taken.iter().rev() {
        taken.pass_back(&mut slopes);
    }
    let slope = |edge: &Edge| share_of(&slopes, (edge.from, edge.to), ln_edge(edge.probability));
    Some(edges.iter().map(slope).collect())
}

type Slopes = HashMap<(u32, u32), (f64, f64)>;

/// The derivative by one of the routes that an edge is the sum of.
fn share_of(slopes: &Slopes, edge: (u32, u32), ln_route: f64) -> f64 {
    (slopes.get(&edge)).map_or(0.0, |(ln_edge, slope)| slope * (ln_route - ln_edge).exp())
}

/// ln of an edge's probability, as [`ln_visits`] reads it.
pub(super) fn ln_edge(probability: f64) -> f64 {
    probability.ln().max(LN_NEVER)
}

/// ln of the sum of the numbers that these are the logarithms of.
pub(super) fn ln_sum(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    if top == f64::NEG_INFINITY {
        return top;
    }
    top + terms.map(|term| (term - top).exp()).sum::<f64>().ln()
}

struct Chain {
    root: u32,
    /// ln of each edge, without loops. Ordered maps keep the sums, and so the tables, repeatable.
    outs: Vec<BTreeMap<u32, f64>>,
    ins: Vec<BTreeSet<u32>>,
    taken: Vec<Taken>,
}

/// A vertex that was taken out.
struct Taken {
    vertex: u32,
    /// ln of its visits for each visit to a vertex that led to it.
    arrivals: Vec<(u32, f64)>,
    outs: BTreeMap<u32, f64>,
    /// ln of the sum of `outs`.
    leave: f64,
}

impl Taken {
    /// Passes the derivatives by the joined routes back to the edges into and out of the vertex.
    fn pass_back(&self, slopes: &mut Slopes) {
        let mut by_out = vec![0.0; self.outs.len()];
        let mut by_leave = 0.0;
        for &(from, arrive) in &self.arrivals {
            let mut by_arrival = slopes[&(from, self.vertex)].1;
            for ((&to, ln), by_out) in self.outs.iter().zip(&mut by_out) {
                let slope = share_of(slopes, (from, to), arrive + ln);
                by_arrival += slope;
                *by_out += slope;
            }
            by_leave -= by_arrival;
            slopes.insert((from, self.vertex), (arrive + self.leave, by_arrival));
        }
        for ((&to, &ln), by_out) in self.outs.iter().zip(by_out) {
            let slope = by_out + by_leave * (ln - self.leave).exp();
            slopes.insert((self.vertex, to), (ln, slope));
        }
    }
}

impl Chain {
    fn new(size: usize, root: u32, edges: &[Edge]) -> Self {
        let reached = Neighbours::along(size, edges).reach(root);
        let mut chain = Self {
            root,
            outs: vec![BTreeMap::new(); size],
            ins: vec![BTreeSet::new(); size],
            taken: Vec::new(),
        };
        for edge in edges.iter().filter(|edge| reached[edge.from as usize]) {
            chain.add(edge.from, edge.to, ln_edge(edge.probability));
        }
        chain
    }

    fn solve(&mut self, small_core: usize) -> Option<Vec<f64>> {
        self.take_out(CHEAP_ROUTES)?;
        let mut visits = self.iterate(small_core).or_else(|| {
            self.take_out(usize::MAX)?;
            let mut visits = vec![f64::NEG_INFINITY; self.outs.len()];
            visits[self.root as usize] = 0.0;
            Some(visits)
        })?;
        for taken in self.taken.iter().rev() {
            let flows = (taken.arrivals.iter()).map(|&(from, ln)| visits[from as usize] + ln);
            visits[taken.vertex as usize] = ln_sum(flows);
        }
        Some(visits)
    }

    fn add(&mut self, from: u32, to: u32, ln: f64) {
        if from != to {
            (self.outs[from as usize].entry(to))
                .and_modify(|old| *old = ln_sum([*old, ln].into_iter()))
                .or_insert_with(|| {
                    self.ins[to as usize].insert(from);
                    ln
                });
        }
    }

    fn routes(&self, vertex: u32) -> usize {
        self.ins[vertex as usize].len() * self.outs[vertex as usize].len()
    }

    fn core(&self) -> impl Iterator<Item = u32> {
        (0..self.outs.len() as u32).filter(|&vertex| self.routes(vertex) > 0)
    }

    /// Takes out vertices, those with the fewest routes first, while any has at most `most`.
    fn take_out(&mut self, most: usize) -> Option<()> {
        let entry = |chain: &Self, vertex| Reverse((chain.routes(vertex), vertex));
        let mut queue: BinaryHeap<_> = self.core().map(|vertex| entry(self, vertex)).collect();
        let mut budget = MOST_ROUTES;
        while let Some(Reverse((routes, vertex))) = queue.pop().filter(|next| next.0.0 <= most) {
            if vertex != self.root && routes > 0 && routes == self.routes(vertex) {
                budget = budget.checked_sub(routes)?;
                let touched = self.bypass(vertex);
                queue.extend(touched.into_iter().map(|vertex| entry(self, vertex)));
            }
        }
        Some(())
    }

    /// Joins the routes through a vertex, and returns its neighbours.
    fn bypass(&mut self, vertex: u32) -> Vec<u32> {
        let outs = std::mem::take(&mut self.outs[vertex as usize]);
        let ins = std::mem::take(&mut self.ins[vertex as usize]);
        let leave = ln_sum(outs.values().copied());
        let arrivals: Vec<(u32, f64)> = (ins.iter())
            .filter_map(|&from| Some((from, self.outs[from as usize].remove(&vertex)? - leave)))
            .collect();
        for &to in outs.keys() {
            self.ins[to as usize].remove(&vertex);
        }
        for &(from, arrive) in &arrivals {
            for (&to, ln) in &outs {
                self.add(from, to, arrive + ln);
            }
        }
        let neighbours = ins.into_iter().chain(outs.keys().copied()).collect();
        self.taken.push(Taken {
            vertex,
            arrivals,
            outs,
            leave,
        });
        neighbours
    }

    /// The visits to a large core, if two damped Gauss-Seidel iterations from different starts agree.
    fn iterate(&self, small_core: usize) -> Option<Vec<f64>> {
        let core: Vec<u32> = self.core().collect();
        if core.len() <= small_core {
            return None;
        }
        let columns: Vec<Vec<(u32, f64)>> = core.iter().map(|&to| self.column(to)).collect();
        let edges: usize = columns.iter().map(Vec::len).sum();
        let mut pairs: Vec<[f64; 2]> = (1..=self.outs.len()).map(|v| [1.0, v as f64]).collect();
        for _ in 0..MOST_SWEEPS.min(MOST_EDGE_STEPS / edges) {
            for (&to, column) in core.iter().zip(&columns) {
                let mut sum = [0.0; 2];
                for &(from, share) in column {
                    sum = [0, 1].map(|run| sum[run] + pairs[from as usize][run] * share);
                }
                let old = pairs[to as usize];
                pairs[to as usize] = [0, 1].map(|run| 0.1 * old[run] + 0.9 * sum[run]);
            }
            let root = pairs[self.root as usize];
            let scaled = |vertex: u32| [0, 1].map(|run| pairs[vertex as usize][run] / root[run]);
            if (core.iter().map(|&v| scaled(v))).all(|[a, b]| (a - b).abs() < AGREEMENT * a) {
                let mut visits = vec![f64::NEG_INFINITY; pairs.len()];
                core.iter()
                    .for_each(|&v| visits[v as usize] = scaled(v)[0].ln());
                return Some(visits);
            }
        }
        None
    }

    /// The derivatives by the edges of a core that was iterated on. With h(i) the weight that the
    /// chain is expected to collect from i on, that by the edge i→j is its flow × (h(j) − h(i)).
    fn core_slopes(&self, visits: &[f64], weights: &[f64], slopes: &mut Slopes) {
        let flows = |from: u32| {
            let outs = self.outs[from as usize].iter();
            let flows = outs.map(|(&to, ln)| (to as usize, (visits[from as usize] + ln).exp()));
            (from as usize, flows.collect::<Vec<_>>())
        };
        let rows: Vec<_> = self.core().map(flows).collect();
        let size: f64 = weights.iter().map(|weight| weight.abs()).sum();
        let mut h = vec![0.0; visits.len()];
        for _ in 0..MOST_SWEEPS {
            let mut error = 0.0;
            for (from, flows) in &rows {
                let onward = flows.iter().map(|&(to, flow)| flow * (h[to] - h[*from]));
                let excess = weights[*from] + onward.sum::<f64>();
                h[*from] += 0.9 * excess / flows.iter().map(|(_, flow)| flow).sum::<f64>();
                error += excess.abs();
            }
            if error <= 1e-9 * size {
                break;
            }
        }
        for (from, flows) in &rows {
            for (&(to, flow), &ln) in flows.iter().zip(self.outs[*from].values()) {
                slopes.insert((*from as u32, to as u32), (ln, flow * (h[to] - h[*from])));
            }
        }
    }

    /// The visits to a vertex for each visit to one that leads to it.
    fn column(&self, to: u32) -> Vec<(u32, f64)> {
        let leave = ln_sum(self.outs[to as usize].values().copied());
        (self.ins[to as usize].iter())
            .map(|&from| (from, (self.outs[from as usize][&to] - leave).exp()))
            .collect()
    }
}
