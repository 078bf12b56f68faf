//! The model's edges as one direction of travel sees them.

use super::best::on_grid;
use super::semiring::{Scalar, Semiring};
use super::vector::{Cell, vectorized};
use crate::runtime::mixing::Mixing;
use crate::runtime::pieces::Piece;
use crate::runtime::routes::{self, Joining};
use crate::tables::Tables;
use fearless_simd::Level;

/// Backward is the forward recurrence on reversed edges, read from the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// The position that a step reads.
    pub fn position(self, piece: &Piece, step: usize) -> usize {
        match self {
            Self::Forward => step,
            Self::Backward => piece.len() - 1 - step,
        }
    }

    /// The positions that some steps read, in rising order.
    pub fn positions(
        self,
        piece: &Piece,
        first_step: usize,
        steps: usize,
    ) -> std::ops::Range<usize> {
        match self {
            Self::Forward => first_step..first_step + steps,
            Self::Backward => piece.len() - first_step - steps..piece.len() - first_step,
        }
    }
}

/// The sources of a vertex, each with the factor of its edge.
pub type Incoming<R> = Vec<(u32, Scalar<R>)>;

/// What flows into each node, and into each silent state in the order that they must be computed.
pub struct Graph<R: Semiring> {
    pub nodes: Vec<Incoming<R>>,
    pub silent: Vec<(u32, Incoming<R>)>,
}

impl<R: Semiring> Graph<R> {
    pub fn new(tables: &Tables, ring: R, direction: Direction) -> Self {
        let (first_silent, begin) = (tables.nodes.len(), tables.begin());
        let mut nodes = vec![Vec::new(); begin as usize];
        for edge in tables
            .edges
            .iter()
            .filter(|edge| edge.from < begin && edge.to < begin && edge.probability > 0.0)
        {
            let (source, target) = match direction {
                Direction::Forward => (edge.from, edge.to),
                Direction::Backward => (edge.to, edge.from),
            };
            let ln_p = edge.probability.ln();
            let factor = if (source as usize) < first_silent {
                ring.leaving(source, ln_p)
            } else {
                ring.factor(ln_p)
            };
            nodes[target as usize].push((source, factor));
        }
        let mut silent: Vec<_> = (first_silent as u32..)
            .zip(nodes.split_off(first_silent))
            .collect();
        if direction == Direction::Backward {
            silent.reverse();
        }
        Self { nodes, silent }
    }
}

/// How paths start and finish.
pub struct Rims<R: Semiring> {
    /// Each node's value before the first step, forward and backward.
    starts: [Vec<Scalar<R>>; 2],
    /// Each node's factor after the last step forward.
    finishes: Vec<Scalar<R>>,
    free_finishes: Vec<Scalar<R>>,
    origin: Scalar<R>,
}

impl<R: Semiring> Rims<R> {
    /// The log-weights of starting and of finishing in each node.
    pub fn weights(tables: &Tables) -> [Vec<f64>; 2] {
        let on_grid = Joining {
            weigh: |p| on_grid(p.ln()),
            ..Joining::BEST
        };
        let joining = if R::TRACED { on_grid } else { Joining::SUM };
        [
            routes::starts(tables, joining),
            routes::finishes(tables, joining),
        ]
    }

    pub fn new(ring: R, weights: [Vec<f64>; 2]) -> Self {
        let value = |&ln_p: &f64| {
            vectorized!(Level::baseline(), simd => {
                let factor = R::Cell::splat(simd, ring.factor(ln_p));
                R::Cell::store(R::times(R::Cell::splat(simd, ring.origin()), factor)).get(0)
            })
        };
        let finishes = || (0..).zip(&weights[1]);
        Self {
            finishes: finishes()
                .map(|(node, &ln_p)| ring.leaving(node, ln_p))
                .collect(),
            free_finishes: finishes()
                .map(|(node, _)| ring.leaving(node, 0.0))
                .collect(),
            starts: weights.map(|weights| weights.iter().map(value).collect()),
            origin: ring.origin(),
        }
    }

    /// Writes the vector that a run starts from: the true one at step 0, and otherwise a guess
    /// that gives weight to every node that can have any.
    pub fn start(
        &self,
        mixing: &Mixing,
        piece: &Piece,
        direction: Direction,
        step: usize,
        vector: &mut Vec<Scalar<R>>,
    ) {
        let open = match direction {
            Direction::Forward => piece.open_start,
            Direction::Backward => piece.open_end,
        };
        vector.clone_from(&self.starts[direction as usize]);
        if open || step > 0 {
            vector.fill(self.origin);
        }
        if !piece.open_start {
            mixing
                .out_of_phase(direction.position(piece, step))
                .for_each(|node| vector[node] = R::ZERO);
        }
    }

    pub fn finishes(&self, open_end: bool) -> &[Scalar<R>] {
        if open_end {
            &self.free_finishes
        } else {
            &self.finishes
        }
    }
}
