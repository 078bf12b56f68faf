//! How paths start and finish: the vectors at the two ends of a piece.

use super::gaps::Piece;
use super::kernel::best::on_grid;
use super::kernel::graph::Direction;
use super::kernel::semiring::{Scalar, Semiring};
use super::silent::{self, Joining};
use crate::tables::Tables;
use crate::vector::cell::Cell;
use crate::vector::vectorized;
use fearless_simd::Level;

pub struct Boundary<R: Semiring> {
    /// Each node's value before the first step: forward, backward, and at an open end.
    starts: [Vec<Scalar<R>>; 3],
    /// Each node's factor after the last step forward, at a closed end and at an open one.
    pub finishes: [Vec<Scalar<R>>; 2],
    /// The log-weights of starting and of finishing in each node.
    pub weights: [Vec<f64>; 2],
}

impl<R: Semiring> Boundary<R> {
    /// The log-weights of starting and of finishing in each node.
    pub fn weights(tables: &Tables) -> [Vec<f64>; 2] {
        let on_grid = Joining {
            weigh: |p| on_grid(p.ln()),
            ..Joining::BEST
        };
        let joining = if R::TRACED { on_grid } else { Joining::SUM };
        [
            silent::starts(tables, joining),
            silent::finishes(tables, joining),
        ]
    }

    pub fn new(ring: R, weights: [Vec<f64>; 2]) -> Self {
        let value = |&ln_p: &f64| {
            vectorized!(Level::baseline(), simd => {
                let factor = R::Cell::splat(simd, ring.factor(ln_p));
                R::Cell::store(R::times(R::Cell::splat(simd, ring.origin()), factor)).get(0)
            })
        };
        let [forward, backward] = weights
            .each_ref()
            .map(|weights| weights.iter().map(value).collect());
        let finishes = |is_open: bool| {
            let factor =
                |(node, &ln_p)| ring.leaving(node, ring.factor(if is_open { 0.0 } else { ln_p }));
            (0..).zip(&weights[1]).map(factor).collect()
        };
        Self {
            starts: [forward, backward, vec![ring.origin(); weights[0].len()]],
            finishes: [false, true].map(finishes),
            weights,
        }
    }

    /// The vector that a run through a piece starts from.
    pub fn start(&self, piece: &Piece, direction: Direction) -> &[Scalar<R>] {
        match direction {
            Direction::Forward if !piece.open_start => &self.starts[0],
            Direction::Backward if !piece.open_end => &self.starts[1],
            _ => self.even(),
        }
    }

    /// The vector with the same weight for every node.
    pub fn even(&self) -> &[Scalar<R>] {
        &self.starts[2]
    }
}
