//! Rows such as `{S: p, _: rest}`, which give most of their targets one and the same probability.
//!
//! A matrix of such rows is dense, but takes few operations. Each row sends its shared probability to
//! one extra silent state, the *hub*, which leads to all the targets at no cost. Only the likelier
//! targets keep an edge of their own.

use crate::tables::{Edge, Tables};

/// A model with at most this many nodes runs fast enough as it is.
const FEWEST_NODES: usize = 12;
/// The hub must leave at most one edge in this many.
const GAIN: usize = 4;

pub struct SharedRest {
    /// The nodes that the hub leads to.
    targets: Vec<u32>,
    /// For each node, the probability that it gives all of them, or 0.
    rests: Vec<f64>,
}

impl SharedRest {
    /// `None` unless a hub saves most of a model's edges.
    pub fn find(tables: &Tables) -> Option<Self> {
        let nodes = tables.nodes.len();
        let row = |node| {
            let edges = &tables.edges[tables.edges_from(node)];
            &edges[..edges.partition_point(|edge| (edge.to as usize) < nodes)]
        };
        let rows = (0..nodes as u32).filter(|_| nodes > FEWEST_NODES).map(row);
        let longest = rows.clone().max_by_key(|row| row.len())?;
        let targets: Vec<_> = longest.iter().map(|edge| edge.to).collect();
        let rest = |row: &[Edge]| match row.iter().map(|edge| &edge.to).eq(&targets) {
            true => row.iter().map(|edge| edge.probability).fold(1.0, f64::min),
            false => 0.0,
        };
        let found = Self {
            rests: rows.map(rest).collect(),
            targets,
        };
        let kept =
            (tables.edges.iter()).filter(|it| it.probability > found.rest_of(it.from, it.to));
        (GAIN * (kept.count() + 2 * nodes) <= tables.edges.len()).then_some(found)
    }

    /// The part of an edge's probability that goes through the hub.
    fn rest_of(&self, from: u32, to: u32) -> f64 {
        let joins_nodes = (from.max(to) as usize) < self.rests.len();
        if joins_nodes {
            self.rests[from as usize]
        } else {
            0.0
        }
    }

    /// The same paths with the vertex `hub`. Where routes are `summed`, an edge that stays gives up
    /// what the hub carries for it. Where the best route counts, it keeps all.
    pub fn rewire(
        &self,
        edges: impl Iterator<Item = (u32, u32, f64)>,
        hub: u32,
        summed: bool,
    ) -> impl Iterator<Item = (u32, u32, f64)> {
        let kept = edges.filter_map(move |(from, to, probability)| {
            let rest = self.rest_of(from, to);
            let given_up = if summed { rest } else { 0.0 };
            (probability > rest).then_some((from, to, probability - given_up))
        });
        let rests = (0..).zip(&self.rests).filter(|(_, rest)| **rest > 0.0);
        let into_hub = rests.map(move |(node, &rest)| (node, hub, rest));
        let from_hub = self.targets.iter().map(move |&target| (hub, target, 1.0));
        kept.chain(into_hub).chain(from_hub)
    }
}
