//! Drawing a path that reaches `end` after exactly so many nodes. Each step is weighed by all that
//! must still follow it.

use super::scaled::Scaled;
use crate::runtime::arcs::Arcs;
use crate::runtime::draw::random::{Random, weighted};
use crate::runtime::draw::scalar::Column;
use crate::tables::Tables;
use std::borrow::Cow;
use std::ops::Range;

/// A trellis of up to this many cells is kept whole, and not computed a second time.
const WHOLE_CELLS: usize = 1 << 20;

/// The backward trellis, as a checkpoint for each block of positions.
///
/// A position's column holds, for each vertex, the weight of everything from that position on.
pub struct Onward {
    arcs: Arcs<Scaled>,
    length: usize,
    stride: usize,
    /// The column just past each block.
    checkpoints: Vec<Vec<Scaled>>,
    /// The columns of the first block, from its last position to its first.
    first_block: Vec<Scaled>,
}

/// Reads an [`Onward`] from left to right.
pub struct Steering<'a> {
    onward: &'a Onward,
    positions: Range<usize>,
    block: Cow<'a, [Scaled]>,
}

impl Onward {
    /// Returns `None` if no path has this length.
    pub fn new(tables: &Tables, length: usize) -> Option<Self> {
        let arcs = Arcs::backward(tables, Scaled::new);
        let stride = length.isqrt().max(WHOLE_CELLS / arcs.vertices()).max(1);
        let (mut checkpoints, mut first_block) = (Vec::new(), Vec::new());
        let mut column = Column::new(&arcs);
        column.start(Scaled::ONE);
        for first in (0..length).step_by(stride).rev() {
            if column.values.iter().all(|value| value.is_zero()) {
                return None;
            }
            checkpoints.push(column.values.clone());
            fill(&mut column, stride.min(length - first), &mut first_block);
        }
        checkpoints.reverse();
        let is_possible = !column.finish(false).is_zero();
        is_possible.then_some(Self {
            arcs,
            length,
            stride,
            checkpoints,
            first_block,
        })
    }

    pub fn steering(&self) -> Steering<'_> {
        Steering {
            onward: self,
            positions: 0..self.length.min(self.stride),
            block: Cow::Borrowed(&self.first_block),
        }
    }
}

fn fill(column: &mut Column<Scaled>, positions: usize, block: &mut Vec<Scaled>) {
    block.clear();
    for _ in 0..positions {
        column.advance(false, |_| Some(Scaled::ONE), |_, _, _| ());
        block.extend_from_slice(&column.values);
    }
}

impl Steering<'_> {
    /// Draws the node at a position, given the one before it or `begin`.
    pub fn next_node(&mut self, position: usize, mut vertex: u32, random: &mut Random) -> u32 {
        let (arcs, stride) = (&self.onward.arcs, self.onward.stride);
        if !self.positions.contains(&position) {
            self.positions = position..(position + stride).min(self.onward.length);
            let mut column = Column::new(arcs);
            column
                .values
                .clone_from(&self.onward.checkpoints[position / stride]);
            fill(&mut column, self.positions.len(), self.block.to_mut());
        }
        let column = &self.block[(self.positions.end - 1 - position) * arcs.vertices()..];
        loop {
            vertex = match arcs.arcs_into(vertex as usize) {
                &[(only, _)] => only,
                arcs => pick(arcs, column, random),
            };
            if (vertex as usize) < arcs.nodes() {
                return vertex;
            }
        }
    }
}

/// Draws the vertex of an arc, in proportion to its factor times the vertex's value.
fn pick(arcs: &[(u32, Scaled)], column: &[Scaled], random: &mut Random) -> u32 {
    let weight = |&(to, factor): &(u32, Scaled)| column[to as usize].times(factor);
    let total = arcs.iter().map(weight).fold(Scaled::ZERO, Scaled::plus);
    let shares = arcs.iter().map(|arc| (arc.0, weight(arc).share_of(total)));
    weighted(shares, 1.0, random)
}
