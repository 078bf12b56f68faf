//! The forward columns of eight blocks, kept for a pass that goes back over them.
//!
//! *Time* counts the steps of the batch. The blocks end together, so a shorter one starts later.

use super::blocks::Block;
use crate::runtime::emission::stage::Stager;
use crate::runtime::emission::tile::Tile;
use crate::runtime::gaps::Piece;
use crate::runtime::kernel::across_positions::factors::Factors;
use crate::runtime::kernel::across_positions::recurrence::{Keep, Recurrence};
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::semiring::{Finish, Scalar, Semiring, Summing};
use crate::runtime::prepared::Kernel;
use crate::runtime::workers::{Pool, room_for_cells};
use crate::vector::cell::Cell;
use crate::vector::{LANES, LaneSet, Lanes, lanes_where, members};
use std::borrow::{Borrow, Cow};
use std::ops::Range;

/// Training makes a new engine for each pass, so these large buffers belong to no engine.
pub static MEMORY: Pool<Vec<Lanes>> = Pool::new();

/// Up to eight stretches, each of a piece.
#[derive(Clone, Copy)]
pub struct Stretches<'a> {
    /// Each lane's piece, its first position, and the time at which it starts.
    lanes: [Option<(&'a Piece<'a>, usize, usize)>; LANES],
    /// The time at which all end.
    pub end: usize,
    pub used: LaneSet,
    direction: Direction,
}

impl<'a> Stretches<'a> {
    pub fn new(stretches: impl Iterator<Item = (&'a Piece<'a>, Range<usize>)> + Clone) -> Self {
        let lengths = stretches.clone().map(|(_, positions)| positions.len());
        let end = lengths.max().unwrap_or(0);
        let mut own = Self {
            lanes: [None; LANES],
            end,
            used: 0,
            direction: Direction::Forward,
        };
        for (lane, (piece, positions)) in stretches.enumerate() {
            own.lanes[lane] = Some((piece, positions.start, end - positions.len()));
            own.used |= 1 << lane;
        }
        own
    }

    /// The same stretches, read in a direction.
    pub fn going(self, direction: Direction) -> Self {
        Self { direction, ..self }
    }

    /// The time at which a lane starts. That of an idle lane is the end.
    pub fn start(&self, lane: usize) -> usize {
        self.lanes[lane].map_or(self.end, |(_, _, start)| start)
    }

    /// The time at which each lane starts.
    pub fn starts(&self) -> impl Iterator<Item = usize> {
        (0..LANES).map(|lane| self.start(lane))
    }

    pub fn starting_at(&self, time: usize) -> LaneSet {
        lanes_where(self.used, |lane| self.start(lane) == time)
    }

    /// The positions at some times, during which no lane starts.
    pub fn tile(&self, times: Range<usize>) -> Tile<'a> {
        let place = |(piece, first, start): (_, usize, _)| {
            let done = times.start.checked_sub(start)?;
            Some(match self.direction {
                Direction::Forward => (piece, first + done),
                Direction::Backward => (piece, first + self.end - times.end),
            })
        };
        Tile {
            lanes: self.lanes.map(|lane| lane.and_then(place)),
            steps: times.len(),
        }
    }

    pub fn is_constrained(&self) -> bool {
        (self.lanes.iter().flatten()).any(|(piece, ..)| piece.is_constrained())
    }
}

/// Where a forward pass leaves its work. An empty buffer keeps nothing.
pub struct Columns<'a, C> {
    /// The cells in a row of `columns` and of `reach`.
    pub height: usize,
    /// For each time, the weight of the paths up to and with the symbol: alpha.
    pub columns: &'a mut [C],
    /// For each time, the weight of the paths that reach each node at the next.
    pub reach: &'a mut [C],
    /// For each time, the emission factors.
    pub factors: &'a mut [C],
    /// Each time before which the vector was rescaled, and the divisors.
    pub rescalings: Vec<(usize, C)>,
    /// If wanted, for each time, ln of all that its column was divided by since the column before.
    pub ln_scales: Vec<Lanes>,
}

impl<'a, C: Cell> Columns<'a, C> {
    /// Room for some times, with rows of `reach` and of `factors` that have these many cells.
    pub fn new(
        memory: &'a mut Vec<Lanes>,
        times: usize,
        [height, reach, factors]: [usize; 3],
    ) -> Self {
        // A last row for the step to write to, and some cells that may be read past it.
        let own = (times + 1) * height + LANES;
        let cells = room_for_cells(memory, own + times * (reach + factors));
        let (columns, rest) = cells.split_at_mut(own);
        let (reach, factors) = rest.split_at_mut(times * reach);
        Self {
            height,
            columns,
            reach,
            factors,
            rescalings: Vec::new(),
            ln_scales: Vec::new(),
        }
    }

    pub fn with_ln_scales(self, times: usize) -> Self {
        Self {
            ln_scales: vec![Lanes::default(); times],
            ..self
        }
    }

    /// The column at a time.
    #[inline(always)]
    pub fn at(&self, time: usize) -> &[C] {
        &self.columns[time * self.height..][..self.height]
    }

    /// Runs from each lane's vector, which `start` gives, and lends the ended run to `finish`.
    /// `None` if a lane left the range of the semiring.
    pub fn fill<'s, R: Semiring<Cell = C>, T>(
        &mut self,
        kernel: Kernel<R>,
        stager: &mut Stager<R>,
        stretches: &Stretches,
        start: impl Fn(usize) -> Cow<'s, [Scalar<R>]>,
        finish: impl FnOnce(&mut Recurrence<R>, &Self) -> T,
    ) -> Option<T> {
        let mut rows = kernel.plan.rows.lend();
        let mut recurrence = kernel.recurrence(stretches.direction, &mut rows);
        let (mut time, most_steps, width) = (0, stager.most_steps(), stager.width());
        self.rescalings.clear();
        while time < stretches.end {
            for lane in members(stretches.starting_at(time)) {
                recurrence.start(lane, &start(lane));
            }
            let later = stretches.starts().filter(|&start| start > time);
            let end = later.fold(stretches.end.min(time + most_steps), usize::min);
            let tile = stretches.tile(time..end);
            let (table, remainder) = match self.factors.get_mut(time * width..end * width) {
                Some(rows) => {
                    let remainder = stager.write(&tile, rows);
                    (stager.table(rows), remainder)
                }
                None => stager.stage(&tile),
            };
            let factors = Factors::of_tile(table, tile.steps, stretches.direction);
            let keep = Keep {
                columns: &mut self.columns[time * self.height..],
                reach: self.reach.get_mut(time * self.height..).unwrap_or_default(),
                ..Keep::default()
            };
            let rescaled = |step, divisors| self.rescalings.push((time + step, divisors));
            recurrence.advance(factors, tile.steps, keep, rescaled);
            if let Some(ln_scales) = self.ln_scales.get_mut(time..end) {
                ln_scales.copy_from_slice(&stager.ln_scales()[..tile.steps]);
                if stretches.direction == Direction::Backward {
                    ln_scales.reverse();
                }
            }
            recurrence.add_remainder(remainder);
            time = end;
        }
        for (time, divisors) in &self.rescalings {
            if let Some(Lanes(ln_scales)) = self.ln_scales.get_mut(*time) {
                for (lane, ln_scale) in ln_scales.iter_mut().enumerate() {
                    *ln_scale += kernel.plan.ring.ln(divisors.get(lane));
                }
            }
        }
        (recurrence.out_of_range & stretches.used == 0).then(|| finish(&mut recurrence, self))
    }

    /// Runs each stretch forward from the start of its block, and returns the ln P of its paths. They
    /// need not reach `end` where the block `is_open`.
    pub fn fill_blocks<'b, R: Summing<Cell = C>>(
        &mut self,
        kernel: Kernel<'b, R>,
        stager: &mut Stager<R>,
        stretches: &Stretches,
        blocks: &[impl Borrow<Block<'b>>],
        is_open: impl Fn(&Block) -> bool,
    ) -> Option<[f64; LANES]> {
        let start = |lane: usize| blocks[lane].borrow().start(kernel, Direction::Forward);
        let open = lanes_where(stretches.used, |lane| is_open(blocks[lane].borrow()));
        let (factors, mut ln_ps) = (&kernel.plan.boundary.finishes, [0.0; LANES]);
        self.fill(kernel, stager, stretches, start, |recurrence, columns| {
            let last = Some(columns.at(stretches.end - 1));
            let keep = |lane: usize, finish: Finish| ln_ps[lane] = finish.ln_p;
            recurrence.finish(stretches.used, open, factors, last, keep);
        })?;
        Some(ln_ps)
    }
}
