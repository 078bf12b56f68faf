//! Forward times backward: each group of nodes' share of the paths, for eight blocks at once.

use super::blocks::Block;
use super::chunk::Stop;
use super::kernel::MAX_RUN;
use super::kernel::feed::Cursor;
use super::kernel::graph::Direction;
use super::kernel::plan::Kernel;
use super::kernel::semiring::{Summing, Vector};
use super::kernel::sweep::{Keep, Sweep};
use super::kernel::vector::{Cell, LANES, LaneSet, transpose, vectorized};
use super::prepared::Prepared;
use super::tally::EdgeTally;
use super::workers::{Lent, room};
use fearless_simd::{Simd, f64x8, prelude::*};
use std::cmp::Reverse;
use std::ops::Range;

/// Backward vectors are used while they are still in the cache: this many cells of them at once.
const BACKWARD_CELLS: usize = 256;
/// Counting edges pays a fixed price for each slab, and so takes longer ones.
const COUNTING_CELLS: usize = 4096;

/// The values before each lane's rows of shares.
const MARGIN: usize = LANES;

/// The nodes of each group.
pub struct Members {
    groups: usize,
    /// Where each group's nodes start, and where the last one's end.
    bounds: Vec<usize>,
    nodes: Vec<u32>,
    /// Whether each group is the one node of its number.
    alone: bool,
}

impl Members {
    pub fn new(groups: usize, group_of_node: impl Fn(usize) -> Option<u32>, nodes: usize) -> Self {
        let group =
            |&node: &u32| group_of_node(node as usize).map_or(groups, |group| group as usize);
        let alone = groups == nodes && (0..nodes as u32).all(|node| group(&node) == node as usize);
        let mut nodes: Vec<_> = (0..nodes as u32).collect();
        nodes.sort_by_key(group);
        let bounds = (0..=groups)
            .map(|own| nodes.partition_point(|node| group(node) < own))
            .collect();
        Self {
            groups,
            bounds,
            nodes,
            alone,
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
    visit: &mut dyn FnMut(usize, &[f64], f64),
) {
    let mut order: Vec<_> = (0..blocks.len()).collect();
    order.sort_by_key(|&index| (blocks[index].is_wide(), Reverse(blocks[index].span)));
    let (shares, runs) = (model.shares.lend(), Vec::new());
    let mut batch = Batch {
        blocks: Vec::new(),
        members,
        shares,
        stride: 0,
        runs,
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
                &batch.shares[lane * batch.stride + MARGIN..][..rows * members.groups],
                batch.ln_p[lane],
            );
        }
    }
    (model.progress)(blocks.iter().map(|block| block.positions.len()).sum());
}

/// Some steps of the backward pass, beside the forward columns of the same positions.
///
/// Time counts positions from the start of each lane's block. Neither pass was rescaled within
/// the slab, so the weight of all paths is the same at each of its times.
pub struct Slab<'a, C> {
    /// The times, which the steps took from the last to the first.
    pub times: Range<usize>,
    pub active: LaneSet,
    /// The lanes whose blocks end with the slab.
    pub starting: LaneSet,
    pub nodes: usize,
    /// The cells in a row.
    pub height: usize,
    /// The paths up to and with the symbol, a row for each time from 0.
    pub forward: &'a [C],
    after: &'a [C],
}

impl<'a, C: Cell> Slab<'a, C> {
    /// The paths up to and with the symbol at a time, and those after it. The time may be the one
    /// before the slab.
    #[inline(always)]
    pub fn rows(&self, time: usize) -> (&'a [C], &'a [C]) {
        let after = &self.after[(self.times.end - 1 - time) * self.height..];
        (
            &self.forward[time * self.height..][..self.nodes],
            &after[..self.nodes],
        )
    }

    /// One over the weight of all paths at a time, and the lanes where that is too small.
    #[inline(always)]
    pub fn inverse_total<R: Summing<Cell = C>, S: Simd>(
        &self,
        simd: S,
        time: usize,
    ) -> (Vector<R, S>, LaneSet) {
        let (forward, after) = self.rows(time);
        R::inverse(R::dot(
            simd,
            self.nodes,
            #[inline(always)]
            |node| (forward[node].load(simd), after[node].load(simd)),
        ))
    }
}

struct Batch<'a> {
    blocks: Vec<&'a Block<'a>>,
    members: &'a Members,
    /// Each lane's rows, `stride` values apart.
    shares: Lent<'a, Vec<f64>>,
    stride: usize,
    /// The times that the forward pass took at one scale, and with the same lanes.
    runs: Vec<Range<usize>>,
    ln_p: [f64; LANES],
}

impl<'a> Batch<'a> {
    fn run<R: Summing>(
        &mut self,
        kernel: Kernel<'a, R>,
        mut edges: Option<&mut EdgeTally>,
    ) -> Result<(), Stop> {
        let (nodes, height) = (kernel.plan.nodes, kernel.layout(Direction::Forward).height);
        let longest = self
            .blocks
            .iter()
            .map(|block| block.span)
            .max()
            .unwrap_or(0);
        let slab_cells = if edges.is_some() {
            COUNTING_CELLS
        } else {
            BACKWARD_CELLS
        };
        let most_steps = (slab_cells / height).clamp(LANES, MAX_RUN);
        let mut cells = kernel.plan.cells.lend();
        let cells = room(&mut cells, (longest + 2 * most_steps + 3) * height + LANES);
        let (forward, rest) = cells.split_at_mut((longest + 1) * height);
        let (after, onward) = rest.split_at_mut((most_steps + 1) * height);
        let onward = if edges.is_some() { onward } else { &mut [] };
        self.run_forward(kernel, forward)?;

        // An odd number of cache lines, so that the lanes' rows do not compete for one place.
        self.stride = ((MARGIN + longest * self.members.groups).div_ceil(LANES) | 1) * LANES;
        room(&mut self.shares, LANES * self.stride);
        if let Some(edges) = &mut edges {
            edges.discard();
        }
        let mut sweep = Sweep::new(kernel, Direction::Backward, false);
        while let Some(run) = self.runs.pop() {
            let starting = self.start_backward(&mut sweep, kernel, run.end);
            let keep = Keep {
                reach: after,
                columns: onward,
                pointers: &mut [],
            };
            let times = run.end - sweep.advance(most_steps.min(run.len()), keep)..run.end;
            self.runs
                .extend(Some(run.start..times.start).filter(|rest| !rest.is_empty()));
            let slab = Slab {
                times,
                active: sweep.active,
                starting,
                nodes,
                height,
                forward,
                after,
            };
            let mut lost = sweep.strays;
            lost |= vectorized!(kernel.model.level, simd => self.write_shares::<R, _>(simd, &slab));
            if let Some(edges) = &mut edges {
                lost |= edges.add(kernel, &self.blocks, &slab, onward);
            }
            if lost & sweep.active != 0 {
                return Err(Stop::OutOfRange);
            }
        }
        if let Some(edges) = edges {
            edges.commit(&kernel.model.tables);
        }
        Ok(())
    }

    /// Keeps every column, and finds the ln P of each unscored block.
    fn run_forward<R: Summing>(
        &mut self,
        kernel: Kernel<'a, R>,
        forward: &mut [R::Cell],
    ) -> Result<(), Stop> {
        let height = kernel.layout(Direction::Forward).height;
        let mut unscored: LaneSet = 0;
        self.blocks
            .iter()
            .enumerate()
            .for_each(|(lane, block)| unscored |= LaneSet::from(block.unscored) << lane);
        let mut sweep = Sweep::new(kernel, Direction::Forward, unscored != 0);
        for (lane, block) in self.blocks.iter().enumerate() {
            start(&mut sweep, kernel, lane, block, Direction::Forward);
        }
        self.ln_p = [0.0; LANES];
        self.runs.clear();
        let mut time = 0;
        while sweep.active != 0 {
            let steps = sweep.advance(
                MAX_RUN,
                Keep {
                    columns: &mut forward[time * height..],
                    ..Keep::default()
                },
            );
            self.runs.push(time..time + steps);
            time += steps;
            if sweep.strays & sweep.active != 0 {
                return Err(Stop::OutOfRange);
            }
            let last_column = Some(&forward[(time - 1) * height..]);
            sweep.finish(sweep.arrived & unscored, last_column, |lane, finish| {
                self.ln_p[lane] = finish.ln_p
            });
            sweep.park(sweep.arrived);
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
        let before = sweep.active;
        for (lane, block) in self.blocks.iter().enumerate() {
            if block.span == time && self.ln_p[lane] > f64::NEG_INFINITY {
                start(sweep, kernel, lane, block, Direction::Backward);
            }
        }
        sweep.active & !before
    }

    /// Returns the lanes whose total was too small to divide by.
    #[inline(always)]
    fn write_shares<R: Summing, S: Simd>(&mut self, simd: S, slab: &Slab<R::Cell>) -> LaneSet {
        let (inverse, too_small) = slab.inverse_total::<R, S>(simd, slab.times.start);
        let Members {
            groups,
            bounds,
            nodes,
            alone,
        } = self.members;
        let lists = (&mut self.shares[..], self.stride);
        macro_rules! write_rows {
            ($groups:expr, |$forward:ident, $after:ident, $group:ident| $weight:expr) => {
                write_rows(
                    simd,
                    slab,
                    lists,
                    $groups,
                    #[inline(always)]
                    |$forward, $after, $group| R::plain(R::times($weight, inverse)),
                )
            };
        }
        macro_rules! write_alone {
            ($groups:expr) => {
                write_rows!($groups, |forward, after, node| R::times(
                    forward[node].load(simd),
                    after[node].load(simd)
                ))
            };
        }
        // A small model would spend more on the loop over a row than on its shares.
        match *groups {
            2 if *alone && !R::WIDE => write_alone!(2),
            LANES if *alone && !R::WIDE => write_alone!(LANES),
            groups if *alone => write_alone!(groups),
            groups => write_rows!(groups, |forward, after, group| {
                let nodes = &nodes[bounds[group]..bounds[group + 1]];
                R::dot(
                    simd,
                    nodes.len(),
                    #[inline(always)]
                    |index| {
                        let node = nodes[index] as usize;
                        (forward[node].load(simd), after[node].load(simd))
                    },
                )
            }),
        }
        too_small
    }
}

/// Writes the share of each group at each time of a slab to each lane's list.
///
/// It goes backward eight values at a time. The last eight may spill into earlier times, which a
/// later slab writes again, or into the margin before them.
#[inline(always)]
fn write_rows<C: Cell, S: Simd>(
    simd: S,
    slab: &Slab<C>,
    (lists, stride): (&mut [f64], usize),
    groups: usize,
    share: impl Fn(&[C], &[C], usize) -> f64x8<S>,
) {
    let Range { start, end } = slab.times;
    let (mut time, mut group) = (end - 1, groups);
    let mut rows = slab.rows(time);
    let mut place = MARGIN + end * groups;
    while place > MARGIN + start * groups {
        let mut shares = [f64x8::splat(simd, 0.0); LANES];
        for slot in shares.iter_mut().rev() {
            if group == 0 {
                (time, group) = (time.max(start + 1) - 1, groups);
                rows = slab.rows(time);
            }
            group -= 1;
            *slot = share(rows.0, rows.1, group);
        }
        place -= LANES;
        for (lane, values) in transpose(shares).iter().enumerate() {
            values.store_slice(&mut lists[lane * stride + place..][..LANES]);
        }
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
        Direction::Backward => piece.len() - block.positions.start - block.span,
    };
    sweep.start(
        lane,
        Cursor {
            piece,
            step,
            end: step + block.span,
        },
        |vector| match block.starts[direction as usize] {
            Some(checkpoint) => checkpoint.write::<R>(vector),
            None => kernel
                .plan
                .rims
                .start(&kernel.model.mixing, piece, direction, 0, vector),
        },
    );
}
