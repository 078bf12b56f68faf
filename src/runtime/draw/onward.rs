//! Drawing paths from left to right, each step weighed by all that must still follow it.

use super::Random;
use super::scaled::{Scaled, Sum};
use super::sweep::{Graph, Sweep};
use crate::tables::Tables;
use rand::RngExt;
use std::borrow::Cow;
use std::ops::Range;

/// A trellis of up to this many cells is kept whole, and not computed a second time.
const WHOLE_CELLS: usize = 1 << 20;

/// The positions that a path must cover.
#[derive(Clone, Copy)]
pub struct Span {
    pub length: usize,
    /// Any node may be the first, at no cost.
    pub open_start: bool,
    /// Any node may be the last, at no cost.
    pub open_end: bool,
}

/// The backward trellis, as a checkpoint for each block of positions.
///
/// A position's column holds, for each vertex, the weight of everything from that position on.
/// Methods that compute columns take `weigh`, which writes each node's weight at a position.
pub struct Onward {
    graph: Graph<Scaled>,
    span: Span,
    stride: usize,
    /// The column just past each block.
    checkpoints: Vec<Vec<Scaled>>,
    /// The columns of the first block, from its last position to its first.
    first_block: Vec<Scaled>,
}

/// Reads an [`Onward`] from left to right.
pub struct Cursor<'a> {
    onward: &'a Onward,
    positions: Range<usize>,
    block: Cow<'a, [Scaled]>,
}

/// The ways on to one position.
pub struct Choice<'a> {
    graph: &'a Graph<Scaled>,
    column: &'a [Scaled],
    is_open: bool,
}

impl Onward {
    /// Returns `None` if no path covers the span.
    pub fn new(
        tables: &Tables,
        span: Span,
        mut weigh: impl FnMut(usize, &mut [Scaled]),
    ) -> Option<Self> {
        let graph = Graph::backward(tables, Scaled::new);
        let stride = span
            .length
            .isqrt()
            .max(WHOLE_CELLS / graph.vertices())
            .max(1);
        let mut onward = Self {
            graph,
            span,
            stride,
            checkpoints: Vec::new(),
            first_block: Vec::new(),
        };
        let mut sweep = Sweep::new(&onward.graph, Sum);
        sweep.start(Scaled::ONE);
        let mut block = Vec::new();
        for index in (0..span.length.div_ceil(stride)).rev() {
            if sweep.column.iter().all(|value| value.is_zero()) {
                return None;
            }
            onward.checkpoints.push(sweep.column.clone());
            onward.fill(&mut sweep, onward.positions(index), &mut weigh, &mut block);
        }
        let total = sweep.finish(span.open_start);
        onward.checkpoints.reverse();
        onward.first_block = block;
        (!total.is_zero()).then_some(onward)
    }

    fn positions(&self, block: usize) -> Range<usize> {
        block * self.stride..self.span.length.min((block + 1) * self.stride)
    }

    fn fill(
        &self,
        sweep: &mut Sweep<Sum>,
        positions: Range<usize>,
        mut weigh: impl FnMut(usize, &mut [Scaled]),
        block: &mut Vec<Scaled>,
    ) {
        let mut weights = vec![Scaled::ZERO; self.graph.nodes()];
        block.clear();
        for position in positions.rev() {
            weigh(position, &mut weights);
            sweep.advance(
                self.span.open_end && position + 1 == self.span.length,
                |node| Some(weights[node]).filter(|weight| !weight.is_zero()),
                |_, value, weight| *value = value.times(weight).normalized(),
            );
            block.extend_from_slice(&sweep.column);
        }
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor {
            onward: self,
            positions: self.positions(0),
            block: Cow::Borrowed(&self.first_block),
        }
    }
}

impl Cursor<'_> {
    #[inline]
    pub fn at(&mut self, position: usize, weigh: impl FnMut(usize, &mut [Scaled])) -> Choice<'_> {
        let Onward {
            graph,
            span,
            stride,
            checkpoints,
            ..
        } = self.onward;
        if !self.positions.contains(&position) {
            self.positions = self.onward.positions(position / stride);
            let mut sweep = Sweep::new(graph, Sum);
            sweep.column.clone_from(&checkpoints[position / stride]);
            self.onward.fill(
                &mut sweep,
                self.positions.clone(),
                weigh,
                self.block.to_mut(),
            );
        }
        let column = &self.block[(self.positions.end - 1 - position) * graph.vertices()..];
        Choice {
            graph,
            column,
            is_open: span.open_start && position == 0,
        }
    }
}

impl Choice<'_> {
    /// Draws the node at this position, given the one before it or `begin`.
    pub fn next_node(&self, mut vertex: u32, random: &mut Random) -> u32 {
        if self.is_open {
            return pick(
                (0..).zip(self.column[..self.graph.nodes()].iter().copied()),
                random,
            );
        }
        loop {
            vertex = match self.graph.arcs_into(vertex as usize) {
                &[(only, _)] => only,
                arcs => pick(
                    arcs.iter()
                        .map(|&(to, factor)| (to, self.column[to as usize].times(factor))),
                    random,
                ),
            };
            if (vertex as usize) < self.graph.nodes() {
                return vertex;
            }
        }
    }
}

/// Draws a vertex in proportion to its weight.
fn pick(weights: impl Iterator<Item = (u32, Scaled)> + Clone, random: &mut Random) -> u32 {
    let total = weights
        .clone()
        .map(|(_, weight)| weight)
        .fold(Scaled::ZERO, Scaled::plus);
    let (mut left, mut chosen) = (random.random::<f64>(), 0);
    for (vertex, weight) in weights {
        let share = weight.share_of(total);
        if share > 0.0 {
            (left, chosen) = (left - share, vertex);
            if left < 0.0 {
                break;
            }
        }
    }
    chosen
}
