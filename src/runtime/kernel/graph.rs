//! The edges that a kernel sums along, in one direction.

use super::semiring::{Scalar, Semiring};

/// Backward is the forward recurrence on reversed edges, read from the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// The sources of a vertex, each with the factor of its edge.
pub type Incoming<R> = Vec<(u32, Scalar<R>)>;

/// What flows into each node, and into each silent state in the order that they must be computed.
pub struct Graph<R: Semiring> {
    pub nodes: Vec<Incoming<R>>,
    pub silent: Vec<(u32, Incoming<R>)>,
}

impl<R: Semiring> Graph<R> {
    /// From each edge's source, target and probability. The vertices are `nodes` nodes, and then
    /// the silent states in topological order.
    pub fn new(
        ring: R,
        nodes: usize,
        vertices: u32,
        edges: impl Iterator<Item = (u32, u32, f64)>,
        direction: Direction,
    ) -> Self {
        let mut incoming = vec![Vec::new(); vertices as usize];
        for (from, to, probability) in edges {
            let (source, target) = match direction {
                Direction::Forward => (from, to),
                Direction::Backward => (to, from),
            };
            let mut factor = ring.factor_of(probability);
            if (source as usize) < nodes {
                factor = ring.leaving(source, factor);
            }
            incoming[target as usize].push((source, factor));
        }
        let mut silent: Vec<_> = (nodes as u32..).zip(incoming.split_off(nodes)).collect();
        if direction == Direction::Backward {
            silent.reverse();
        }
        Self {
            nodes: incoming,
            silent,
        }
    }
}
