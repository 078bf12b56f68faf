//! Forward times backward: each group of nodes' share of the paths, for eight blocks at once.

use super::blocks::Block;
use super::chunk::Stop;
use super::kernel::feed::Cursor;
use super::kernel::graph::Direction;
use super::kernel::plan::Kernel;
use super::kernel::semiring::{Summing, Vector};
use super::kernel::sweep::{Keep, Sweep};
use super::kernel::vector::{Cell, LANES, LaneSet, members, transpose, vectorized};
use super::prepared::Prepared;
use super::tally::EdgeTally;
use super::workers::{Lent, room};
use fearless_simd::{Simd, f64x8, prelude::*};
use std::cmp::Reverse;

/// Backward columns are used while they are still in the cache: this many cells of them at once.
const BACKWARD_CELLS: usize = 256;

/// The nodes of each group, and last those of none.
pub struct Members {
    groups: usize,
    ends: Vec<usize>,
    nodes: Vec<u32>,
}

impl Members {
    pub fn new(groups: usize, group_of_node: impl Fn(usize) -> Option<u32>, nodes: usize) -> Self {
        let group =
            |&node: &u32| group_of_node(node as usize).map_or(groups, |group| group as usize);
        let mut nodes: Vec<_> = (0..nodes as u32).collect();
        nodes.sort_by_key(group);
        let ends = (0..=groups)
            .map(|own| nodes.partition_point(|node| group(node) <= own))
            .collect();
        Self {
            groups,
            ends,
            nodes,
        }
    }
}

/// Gives `visit` each block's index, its rows of shares, and its ln P if it was unscored. A block
/// without a path has no rows. With `edges`, the expected transitions are added there.
pub fn each_block(
    model: &Prepared,
    blocks: &[Block],
    members: &Members,
    mut edges: Option<&mut EdgeTally>,
    mut visit: impl FnMut(usize, &[f64], f64),
) {
    let mut order: Vec<_> = (0..blocks.len()).collect();
    order.sort_by_key(|&index| (blocks[index].is_wide(), Reverse(blocks[index].span())));
    let mut batch = Batch {
        blocks: Vec::new(),
        members,
        shares: model.shares.lend(),
        stride: 0,
        ln_p: [0.0; LANES],
    };
    for indexes in order.chunks(LANES) {
        batch.blocks.clear();
        batch
            .blocks
            .extend(indexes.iter().map(|&index| &blocks[index]));
        let narrow = model
            .sum()
            .filter(|_| !batch.blocks.iter().any(|block| block.is_wide()));
        if narrow.is_none_or(|kernel| batch.run(kernel, edges.as_deref_mut()).is_err()) {
            batch
                .run(model.wide_sum(), edges.as_deref_mut())
                .expect("wide sums have no limit");
        }
        for (lane, &index) in indexes.iter().enumerate() {
            let rows = if batch.ln_p[lane] > f64::NEG_INFINITY {
                blocks[index].positions.len()
            } else {
                0
            };
            visit(
                index,
                &batch.shares[lane * batch.stride..][..rows * members.groups],
                batch.ln_p[lane],
            );
        }
    }
    (model.progress)(blocks.iter().map(|block| block.positions.len()).sum());
}

/// Some steps of the backward pass, beside the forward columns of the same positions.
///
/// Time counts positions from the start of each lane's block.
pub struct Slab<'a, C> {
    /// The times, which the steps took from the last to the first.
    pub times: std::ops::Range<usize>,
    pub active: LaneSet,
    height: usize,
    width: usize,
    forward: &'a [C],
    backward_reach: &'a [C],
    backward_columns: &'a [C],
}

impl<'a, C> Slab<'a, C> {
    /// The paths up to and with the symbol at a time.
    #[inline(always)]
    pub fn forward(&self, time: usize) -> &'a [C] {
        &self.forward[time * self.height..][..self.height]
    }

    /// The paths after the symbol at a time, which may be the one before the slab.
    #[inline(always)]
    pub fn after(&self, time: usize) -> &'a [C] {
        &self.backward_reach[(self.times.end - 1 - time) * self.width..][..self.width]
    }

    /// The paths from the symbol at a time on. Kept only for counting edges.
    #[inline(always)]
    pub fn onward(&self, time: usize) -> &'a [C] {
        &self.backward_columns[(self.times.end - 1 - time) * self.height..][..self.height]
    }
}

struct Batch<'a> {
    blocks: Vec<&'a Block<'a>>,
    members: &'a Members,
    /// Each lane's rows, `stride` values apart.
    shares: Lent<'a, Vec<f64>>,
    stride: usize,
    ln_p: [f64; LANES],
}

impl<'a> Batch<'a> {
    fn run<R: Summing>(
        &mut self,
        kernel: Kernel<'a, R>,
        mut edges: Option<&mut EdgeTally>,
    ) -> Result<(), Stop> {
        let layout = kernel.layout(Direction::Forward);
        let (height, width) = (layout.height, layout.width);
        let longest = self
            .blocks
            .iter()
            .map(|block| block.span())
            .max()
            .unwrap_or(0);
        let most_steps = (BACKWARD_CELLS / height).next_multiple_of(LANES).max(LANES);
        let mut cells = kernel.plan.cells.lend();
        let cells = room(
            &mut cells,
            (longest + most_steps) * height + LANES * (height.max(self.members.groups) + 1),
        );
        let (forward, rest) = cells.split_at_mut(longest * height);
        let (backward_columns, scratch) = rest.split_at_mut(most_steps * height);
        self.run_forward(kernel, forward)?;

        // An odd number of cache lines, so that the lanes' rows do not compete for one place.
        self.stride = ((longest * self.members.groups).div_ceil(LANES) | 1) * LANES;
        room(&mut self.shares, LANES * self.stride);
        edges.as_deref_mut().map(EdgeTally::discard);
        let mut sweep = Sweep::new(kernel, Direction::Backward);
        let mut time = longest;
        while time > 0 {
            let starting = self.start_backward(&mut sweep, kernel, time);
            let next_start = self
                .blocks
                .iter()
                .map(|block| block.span())
                .filter(|&span| span < time)
                .max();
            let columns = if edges.is_some() {
                &mut *backward_columns
            } else {
                &mut []
            };
            let limit = most_steps.min(time - next_start.unwrap_or(0));
            let steps = sweep.advance(
                limit,
                Keep {
                    reach: true,
                    columns,
                    pointers: &mut [],
                },
            );
            let (times, active, backward_reach) =
                (time - steps..time, sweep.active(), sweep.kept_reach());
            let slab = Slab {
                times,
                active,
                height,
                width,
                forward,
                backward_reach,
                backward_columns,
            };
            let mut lost = sweep.strays;
            lost |= vectorized!(kernel.model.level, simd => self.write_shares::<R, _>(simd, &slab, scratch));
            if let Some(edges) = &mut edges {
                lost |= edges.add(kernel, &slab, (&self.blocks, starting), scratch);
            }
            if lost & active != 0 {
                return Err(Stop::OutOfRange);
            }
            time -= steps;
        }
        edges.map(EdgeTally::commit);
        Ok(())
    }

    /// Keeps every column, and finds the ln P of each unscored block.
    fn run_forward<R: Summing>(
        &mut self,
        kernel: Kernel<'a, R>,
        forward: &mut [R::Cell],
    ) -> Result<(), Stop> {
        let height = kernel.layout(Direction::Forward).height;
        let mut sweep = Sweep::new(kernel, Direction::Forward);
        sweep.gains = self
            .blocks
            .iter()
            .any(|block| block.unscored)
            .then_some([0.0; LANES]);
        for (lane, block) in self.blocks.iter().enumerate() {
            start(&mut sweep, kernel, lane, block, Direction::Forward);
        }
        let mut time = 0;
        while sweep.active() != 0 {
            time += sweep.advance(
                usize::MAX,
                Keep {
                    columns: &mut forward[time * height..],
                    ..Keep::default()
                },
            );
            if sweep.strays & sweep.active() != 0 {
                return Err(Stop::OutOfRange);
            }
            let arrived = sweep.arrived();
            for lane in members(arrived) {
                let last_column = Some(&forward[(time - 1) * height..]);
                let unscored = self.blocks[lane].unscored;
                self.ln_p[lane] = if unscored {
                    sweep.take_gain(lane) + sweep.finish(lane, last_column).ln_p
                } else {
                    0.0
                };
            }
            sweep.park(arrived);
        }
        Ok(())
    }

    /// Starts the lanes whose blocks end at a time, and tells which.
    fn start_backward<R: Summing>(
        &self,
        sweep: &mut Sweep<'a, R>,
        kernel: Kernel<'a, R>,
        time: usize,
    ) -> LaneSet {
        let mut starting = 0;
        for (lane, block) in self.blocks.iter().enumerate() {
            if block.span() == time && self.ln_p[lane] > f64::NEG_INFINITY {
                start(sweep, kernel, lane, block, Direction::Backward);
                starting |= 1 << lane;
            }
        }
        starting
    }

    /// Returns the lanes whose total was too small to divide by.
    #[inline(always)]
    fn write_shares<R: Summing, S: Simd>(
        &mut self,
        simd: S,
        slab: &Slab<R::Cell>,
        sums: &mut [R::Cell],
    ) -> LaneSet {
        let groups = self.members.groups;
        let mut too_small = 0;
        for first in slab.times.clone().step_by(LANES) {
            let mut inverses = sum_groups::<R, S>(simd, slab, first, self.members, sums);
            for inverse in &mut inverses {
                let small;
                (*inverse, small) = R::inverse(*inverse);
                too_small |= small;
            }
            // The sums lie in the order of a lane's rows, so any eight in a row can be transposed.
            let count = LANES.min(slab.times.end - first) * groups;
            let (mut row, mut group) = (0, 0);
            for (index, sums) in sums[..count.next_multiple_of(LANES)]
                .as_chunks::<LANES>()
                .0
                .iter()
                .enumerate()
            {
                let mut shares = [f64x8::splat(simd, 0.0); LANES];
                for (share, sum) in shares.iter_mut().zip(sums) {
                    *share = R::plain(R::times(sum.load(simd), inverses[row % LANES]));
                    (row, group) = if group + 1 == groups {
                        (row + 1, 0)
                    } else {
                        (row, group + 1)
                    };
                }
                let (at, length) = (
                    first * groups + index * LANES,
                    LANES.min(count - index * LANES),
                );
                for (lane, shares) in transpose(shares).iter().enumerate() {
                    let place = &mut self.shares[lane * self.stride + at..];
                    match length {
                        LANES => shares.store_slice(&mut place[..LANES]),
                        _ => place[..length].copy_from_slice(&shares.to_array()[..length]),
                    }
                }
            }
        }
        too_small
    }
}

fn start<'a, R: Summing>(
    sweep: &mut Sweep<'a, R>,
    kernel: Kernel<'a, R>,
    lane: usize,
    block: &Block<'a>,
    direction: Direction,
) {
    let piece = block.piece;
    let step = match direction {
        Direction::Forward => block.positions.start,
        Direction::Backward => piece.len() - block.positions.start - block.span(),
    };
    let mut vector = Vec::new();
    match block.starts[direction as usize] {
        Some(checkpoint) => checkpoint.write::<R>(&mut vector),
        None => kernel.plan.rims.start(piece, direction, 0, &mut vector),
    }
    sweep.start(
        lane,
        Cursor {
            piece,
            step,
            end: step + block.span(),
        },
        &vector,
    );
}

/// Writes each group's weight at eight times from `first`, a row a time, and returns the totals.
#[inline(always)]
fn sum_groups<R: Summing, S: Simd>(
    simd: S,
    slab: &Slab<R::Cell>,
    first: usize,
    members: &Members,
    sums: &mut [R::Cell],
) -> [Vector<R, S>; LANES] {
    let nodes = members.nodes.len();
    let mut rows: [(&[R::Cell], &[R::Cell]); LANES] = Default::default();
    for (offset, row) in rows.iter_mut().enumerate() {
        let time = (first + offset).min(slab.times.end - 1);
        *row = (&slab.forward(time)[..nodes], &slab.after(time)[..nodes]);
    }
    let zeros = [R::Cell::splat(simd, R::ZERO); LANES];
    let (mut totals, mut start) = (zeros, 0);
    for (group, &end) in members.ends.iter().enumerate() {
        let mut weights = zeros;
        for &node in &members.nodes[start..end] {
            for (weight, (forward, after)) in weights.iter_mut().zip(&rows) {
                *weight = R::times_plus(
                    forward[node as usize].load(simd),
                    after[node as usize].load(simd),
                    *weight,
                );
            }
        }
        for (offset, (total, &weight)) in totals.iter_mut().zip(&weights).enumerate() {
            *total = R::plus(*total, weight);
            if group < members.groups {
                sums[offset * members.groups + group] = Cell::store(weight);
            }
        }
        start = end;
    }
    totals
}
