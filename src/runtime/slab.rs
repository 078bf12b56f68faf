//! The posteriors that forward-backward hands over, a few positions of eight blocks at a time.

use super::emission::tile::{Strides, Tile};
use super::kernel::semiring::Summing;
use super::prepared::Kernel;
use super::schedule::blocks::Block;
use super::schedule::columns::{Columns, Stretches};
use super::workers::room;
use crate::vector::cell::Cell;
use crate::vector::transpose::write_lanes;
use crate::vector::{LANES, LaneSet, Lanes};
use fearless_simd::Simd;
use std::ops::Range;

/// Uses the posteriors, as for rows of output or for the counts of training.
pub trait Observer {
    /// Whether it reads [`Slab::onward`].
    const COUNTS_TRANSITIONS: bool;
    /// About the most cells of gamma that it should be given at once.
    const SLAB_CELLS: usize;

    /// Takes each slab of a batch, from the last to the first.
    fn observe<R: Summing>(&mut self, kernel: Kernel<R>, slab: &Slab<R::Cell>);
}

/// Some times of a batch, with their posteriors. A lane is zero before its block starts, and
/// everywhere if its block has no path.
pub struct Slab<'a, C> {
    pub blocks: &'a [&'a Block<'a>],
    pub stretches: &'a Stretches<'a>,
    /// The lanes whose blocks have a path.
    pub alive: LaneSet,
    pub times: Range<usize>,
    pub nodes: usize,
    pub forward: &'a Columns<'a, C>,
    /// A row for each time.
    pub gamma: &'a [C],
    /// The latest time that the slab has a transition into.
    pub top: usize,
    /// beta times the emission, with the silent states. There is a row for each time from `top` down,
    /// except the slab's first time.
    pub onward: &'a [C],
}

impl<'a, C: Cell> Slab<'a, C> {
    pub fn tile(&self) -> Tile<'a> {
        self.stretches.tile(self.times.clone())
    }

    /// Whether the slab has the last time of its batch.
    pub fn is_last(&self) -> bool {
        self.times.end == self.stretches.end
    }

    /// Each node's gamma at a time.
    #[inline(always)]
    pub fn gamma_at(&self, time: usize) -> &'a [C] {
        &self.gamma[(time - self.times.start) * self.forward.height..][..self.nodes]
    }

    /// Writes each lane's posteriors to its list, with a row of groups for each time. The lists start
    /// `stride` apart.
    #[inline(always)]
    pub fn write_rows<R: Summing<Cell = C>, S: Simd>(
        &self,
        simd: S,
        members: &Members,
        buffer: &mut Vec<Lanes>,
        lists: &mut [f64],
        stride: usize,
    ) {
        let (groups, height, steps) = (members.groups(), self.forward.height, self.times.len());
        if members.are_nodes && (groups >= LANES || groups == height) {
            // Rows with nothing between them are written as one.
            let together = if groups == height { steps } else { 1 };
            for step in (0..steps).step_by(together) {
                let gamma = &self.gamma[step * height..][..together * groups];
                write_lanes(
                    simd,
                    gamma,
                    #[inline(always)]
                    |cell| R::plain(cell.load(simd)),
                    &mut lists[step * groups..],
                    stride,
                );
            }
        } else {
            let cells = room(buffer, steps * groups);
            self.write_gamma::<R, S>(simd, members, cells, Strides::by_step(groups));
            write_lanes(
                simd,
                cells,
                #[inline(always)]
                |cell| cell.load(simd),
                lists,
                stride,
            );
        }
    }

    /// Writes the sum of gamma over each group, at each of the slab's times.
    #[inline(always)]
    pub fn write_gamma<R: Summing<Cell = C>, S: Simd>(
        &self,
        simd: S,
        members: &Members,
        cells: &mut [Lanes],
        strides: Strides,
    ) {
        let (height, steps) = (self.forward.height, self.times.len());
        for (group, &[first, end]) in members.bounds.array_windows().enumerate() {
            let cells = &mut cells[strides.index(0, group)..][..=(steps - 1) * strides.step];
            if first == end {
                (0..steps).for_each(|step| cells[step * strides.step] = Lanes::default());
            }
            for (rank, &node) in members.nodes[first..end].iter().enumerate() {
                let gamma = &self.gamma[node as usize..][..=(steps - 1) * height];
                for step in 0..steps {
                    let cell = &mut cells[step * strides.step];
                    let value = R::plain(gamma[step * height].load(simd));
                    *cell = Lanes::store(match rank {
                        0 => value,
                        _ => cell.load(simd) + value,
                    });
                }
            }
        }
    }
}

/// The nodes of each group.
pub struct Members {
    /// Where each group's nodes start, and where the last one's end.
    bounds: Vec<usize>,
    nodes: Vec<u32>,
    /// Whether each group is the one node of its number.
    are_nodes: bool,
}

impl Members {
    pub fn new(groups: usize, nodes: usize, group_of_node: impl Fn(usize) -> Option<u32>) -> Self {
        let group =
            |&node: &u32| group_of_node(node as usize).map_or(groups, |group| group as usize);
        let are_nodes =
            groups == nodes && (0..nodes as u32).all(|node| group(&node) == node as usize);
        let mut nodes: Vec<_> = (0..nodes as u32).collect();
        nodes.sort_by_key(group);
        let bounds = (0..=groups)
            .map(|own| nodes.partition_point(|node| group(node) < own))
            .collect();
        Self {
            bounds,
            nodes,
            are_nodes,
        }
    }

    pub fn groups(&self) -> usize {
        self.bounds.len() - 1
    }
}
