//! The transitions into each vertex, for the algorithms that follow one path or one column at a time.

use super::kernel::best::on_grid;
use crate::tables::{Edge, Tables};

/// The arcs into each vertex, each with its source and its factor. Vertices are numbered as in [`Tables`].
pub struct Arcs<Factor> {
    arcs: Vec<(u32, Factor)>,
    /// Where each vertex's arcs start, and then where the last ones end.
    starts: Vec<usize>,
    /// The vertices that emit nothing, in the order that paths meet them, from source to sink.
    pub silent: Vec<u32>,
}

/// The edges between nodes and silent states, likeliest first.
pub type Sources = Arcs<Weight>;

#[derive(Clone, Copy)]
pub struct Weight {
    pub probability: f64,
    /// On the grid that Viterbi adds on.
    pub ln_p: f64,
}

impl<Factor: Copy> Arcs<Factor> {
    /// Takes each arc as its source, target and factor. Arcs into one target keep their order.
    pub fn new(nodes: usize, silent: Vec<u32>, mut arcs: Vec<(u32, u32, Factor)>) -> Self {
        arcs.sort_by_key(|arc| arc.1);
        let start = |vertex| arcs.partition_point(|arc| (arc.1 as usize) < vertex);
        Self {
            starts: (0..=nodes + silent.len()).map(start).collect(),
            arcs: arcs.into_iter().map(|arc| (arc.0, arc.2)).collect(),
            silent,
        }
    }

    /// A model from `begin` to `end`.
    pub fn forward(tables: &Tables, factor: impl Fn(f64) -> Factor) -> Self {
        let arcs = possible_edges(tables).map(|it| (it.from, it.to, factor(it.probability)));
        let silent = silent_vertices(tables).collect();
        Self::new(tables.nodes.len(), silent, arcs.collect())
    }

    /// A model from `end` back to `begin`. The arcs into a vertex are its transitions out.
    pub fn backward(tables: &Tables, factor: impl Fn(f64) -> Factor) -> Self {
        let arcs = possible_edges(tables).map(|it| (it.to, it.from, factor(it.probability)));
        let silent = silent_vertices(tables).rev().collect();
        Self::new(tables.nodes.len(), silent, arcs.collect())
    }

    pub fn nodes(&self) -> usize {
        self.vertices() - self.silent.len()
    }

    pub fn vertices(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn arcs_into(&self, vertex: usize) -> &[(u32, Factor)] {
        &self.arcs[self.starts[vertex]..self.starts[vertex + 1]]
    }
}

impl Sources {
    pub fn likeliest_first(tables: &Tables) -> Self {
        let arc = |(_, (from, to, probability)): (_, (_, _, f64))| {
            let ln_p = on_grid(probability.ln());
            (from, to, Weight { probability, ln_p })
        };
        let mut arcs: Vec<_> = inner_edges(tables).map(arc).collect();
        arcs.sort_by(|a, b| b.2.probability.total_cmp(&a.2.probability));
        Self::new(tables.nodes.len(), silent_vertices(tables).collect(), arcs)
    }
}

/// The edges that a kernel sums along: those that can be taken and join neither `begin` nor `end`.
/// Each comes with its index, as its source, target and probability.
pub fn inner_edges(tables: &Tables) -> impl Iterator<Item = (usize, (u32, u32, f64))> {
    let edges = tables
        .edges
        .iter()
        .map(|it| (it.from, it.to, it.probability));
    (edges.enumerate())
        .filter(|&(_, (from, to, probability))| from.max(to) < tables.begin() && probability > 0.0)
}

fn possible_edges(tables: &Tables) -> impl Iterator<Item = &Edge> {
    tables.edges.iter().filter(|edge| edge.probability > 0.0)
}

fn silent_vertices(tables: &Tables) -> impl DoubleEndedIterator<Item = u32> {
    let silent = tables.nodes.len() as u32..tables.begin();
    [tables.begin()]
        .into_iter()
        .chain(silent)
        .chain([tables.end()])
}
