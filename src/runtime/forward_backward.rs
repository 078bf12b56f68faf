//! The forward-backward algorithm, for eight blocks at once.
//!
//! alpha(i, t) is the weight of the paths up to position t that are in node i there, and beta(i, t)
//! the weight of their ways on. The posterior of the node is
//!
//! ```text
//! gamma(i, t) = alpha(i, t) × beta(i, t) / P(sequence)
//! ```
//!
//! beta is divided by P once, and then rescaled wherever alpha was (Rabiner 1989, sections III.B and
//! V.A). So here gamma is just alpha × beta.

use super::emission::stage::Stager;
use super::kernel::across_positions::factors::Factors;
use super::kernel::across_positions::recurrence::{Keep, Recurrence};
use super::kernel::graph::Direction;
use super::kernel::semiring::{MAX_STEPS, Summing};
use super::prepared::{Call, Kernel, narrow_or_wide};
use super::schedule::blocks::{Block, Ends, Seam};
use super::schedule::columns::{Columns, MEMORY, Stretches};
use super::schedule::parts;
use super::slab::{Observer, Slab};
use super::workers::room;
use crate::vector::cell::Cell;
use crate::vector::{LANES, LaneSet, lanes_where, members, vectorized};
use std::array::from_fn;
use std::cmp::Reverse;

/// Runs some blocks, and returns what each found at its ends.
pub fn run<O: Observer>(call: Call, blocks: &[Block], observer: &mut O) -> Vec<Ends> {
    let mut order: Vec<_> = (0..blocks.len()).collect();
    let key = |block: &Block| (block.is_wide(), Reverse(block.positions.len()));
    order.sort_by_key(|&index| key(&blocks[index]));
    let mut ends = vec![Ends::default(); blocks.len()];
    for indexes in order.chunks(LANES) {
        let batch: [_; LANES] = from_fn(|lane| &blocks[indexes[lane.min(indexes.len() - 1)]]);
        let batch = &batch[..indexes.len()];
        let found = if let Some((kernel, length)) = call.sum().zip(batch[0].part_length) {
            // Such blocks start from guesses. If they fail, exact checkpoints take over.
            let run = |parts: &[&Block]| run_batch(kernel, parts, observer);
            let failed = || from_fn(|_| Ends::scored(f64::NEG_INFINITY));
            parts::run(kernel, batch, length, run).unwrap_or_else(failed)
        } else {
            let is_narrow = !batch.iter().any(|block| block.is_wide());
            narrow_or_wide!(call, is_narrow, kernel => run_batch(kernel, batch, observer))
        };
        for (&index, found) in indexes.iter().zip(found) {
            ends[index] = found;
        }
    }
    ends
}

/// `None` if the semiring is too narrow, which shows before anything is observed.
fn run_batch<R: Summing, O: Observer>(
    kernel: Kernel<R>,
    blocks: &[&Block],
    observer: &mut O,
) -> Option<[Ends; LANES]> {
    let stretches = &Stretches::new(blocks.iter().map(|block| (block.piece, block.span())));
    let layout = kernel.plan.layout(Direction::Backward);
    let stager = &mut kernel.stager(stretches.is_constrained());
    let height = layout.height;
    // Factors that take work are kept for the way back.
    let keeps_factors = !stager.picks() && kernel.model.emissions.are_worth_keeping();
    let kept_factors = if keeps_factors { stager.width() } else { 0 };
    let mut memory = MEMORY.lend();
    let mut forward = Columns::new(&mut memory, stretches.end, [height, 0, kept_factors]);
    let mut ends: [Ends; LANES] = Default::default();
    if blocks.iter().any(|block| block.is_guessed) {
        // A block's first position is scored by the block before it, if there is one.
        let first = |block: &Block| block.positions.start..block.positions.start + 1;
        let firsts = &Stretches::new(blocks.iter().map(|block| (block.piece, first(block))));
        let ln_ps = forward.fill_blocks(kernel, stager, firsts, blocks, |_| true)?;
        for lane in (0..blocks.len()).filter(|&lane| blocks[lane].positions.start > 0) {
            ends[lane].ln_p = -ln_ps[lane].max(f64::MIN);
        }
    }
    let ln_ps = forward.fill_blocks(kernel, stager, stretches, blocks, |it| it.is_open())?;
    (ends.iter_mut().zip(ln_ps)).for_each(|(ends, ln_p)| ends.ln_p += ln_p);

    // With a power of two, slabs mostly start where the forward pass was rescaled.
    let most_steps = 1 << (O::SLAB_CELLS / height).clamp(LANES, MAX_STEPS).ilog2();
    let (mut rows, slab_cells) = (kernel.plan.rows.lend(), (most_steps + 1) * height + LANES);
    let (rows, slab) = room(&mut rows, 2 * height + 2 * slab_cells).split_at_mut(2 * height);
    let (gamma, onward) = slab.split_at_mut(slab_cells);
    let onward = &mut onward[..if O::COUNTS_TRANSITIONS { slab_cells } else { 0 }];
    let mut backward = Backward {
        recurrence: Recurrence::new(kernel.plan.ring, kernel.model.level, layout, rows),
        forward: &forward,
        rescalings: &forward.rescalings,
        gamma,
        onward,
    };
    let alive = lanes_where(stretches.used, |lane| ends[lane].ln_p > f64::NEG_INFINITY);
    backward.start(kernel, blocks, stretches.end - 1, alive)?;
    let mut end = stretches.end;
    while end > 0 {
        let top = end.min(stretches.end - 1);
        let starts = stretches.starts().filter(|&start| start < end);
        let times = starts.fold((end - 1) / most_steps * most_steps, usize::max)..end;
        if end == stretches.end {
            backward.write_last_gamma(kernel, top, times.start);
        }
        backward.step_down(stager, stretches, top, times.start);
        let slab = Slab {
            blocks,
            stretches,
            alive,
            times: times.clone(),
            nodes: layout.nodes,
            forward: &forward,
            top,
            gamma: backward.gamma,
            onward: backward.onward,
        };
        note_seams::<R>(kernel, &slab, backward.recurrence.vector(), &mut ends);
        observer.observe(kernel, &slab);
        end = times.start;
    }
    Some(ends)
}

/// Keeps alpha and gamma at the ends of the blocks that started from guesses. A part that follows
/// another keeps `beta` instead, which is that of the slab's first time.
fn note_seams<R: Summing>(
    kernel: Kernel<R>,
    slab: &Slab<R::Cell>,
    beta: &[R::Cell],
    ends: &mut [Ends; LANES],
) {
    let guessed = lanes_where(slab.alive, |lane| slab.blocks[lane].is_guessed);
    if guessed == 0 {
        return;
    }
    let first = guessed & slab.stretches.starting_at(slab.times.start);
    let last = if slab.is_last() { guessed } else { 0 };
    for (side, lanes, time) in [(0, first, slab.times.start), (1, last, slab.times.end - 1)] {
        for lane in members(lanes) {
            let plain = |cells: &[R::Cell]| {
                let mut values = Vec::with_capacity(cells.len());
                vectorized!(kernel.model.level, simd => for cell in cells {
                    values.push(R::plain(cell.load(simd))[lane]);
                });
                values
            };
            if !slab.blocks[lane].has_neighbours[side] {
                let alpha = slab.forward.at(time)[..slab.nodes].iter();
                ends[lane].seams.get_or_insert_default()[side] = Seam {
                    ln_alpha: alpha.map(|it| kernel.plan.ring.ln(it.get(lane))).collect(),
                    gamma: plain(slab.gamma_at(time)),
                };
            } else if side == 0 {
                ends[lane].beta = plain(beta);
            }
        }
    }
}

/// The pass back over the columns of a batch.
struct Backward<'a, R: Summing> {
    recurrence: Recurrence<'a, R>,
    forward: &'a Columns<'a, R::Cell>,
    /// Those of the forward pass that are still ahead.
    rescalings: &'a [(usize, R::Cell)],
    gamma: &'a mut [R::Cell],
    onward: &'a mut [R::Cell],
}

impl<R: Summing> Backward<'_, R> {
    /// Starts each lane at the last time, divided by the weight of all its paths. `None` if that is
    /// too small to divide by.
    fn start(
        &mut self,
        kernel: Kernel<R>,
        blocks: &[&Block],
        last: usize,
        alive: LaneSet,
    ) -> Option<()> {
        for lane in members(alive) {
            let start = blocks[lane].start(kernel, Direction::Backward);
            self.recurrence.start(lane, &start);
        }
        let (alpha, beta) = (self.forward.at(last), self.recurrence.vector());
        let too_small = vectorized!(kernel.model.level, simd => {
            let total = R::dot(simd, beta.len(), #[inline(always)] |node| (alpha[node].load(simd), beta[node].load(simd)));
            let (inverse, too_small) = R::inverse(total);
            for cell in beta {
                *cell = Cell::store(R::times(cell.load(simd), inverse));
            }
            too_small
        });
        (too_small & alive == 0).then_some(())
    }

    /// Writes gamma at the last time, which no step leads to, in a slab that starts at `bottom`.
    fn write_last_gamma(&mut self, kernel: Kernel<R>, last: usize, bottom: usize) {
        let row = &mut self.gamma[(last - bottom) * self.forward.height..];
        let alpha = self.forward.at(last);
        vectorized!(kernel.model.level, simd => for ((gamma, alpha), beta) in row.iter_mut().zip(alpha).zip(self.recurrence.vector()) {
            *gamma = Cell::store(R::times(alpha.load(simd), beta.load(simd)));
        });
    }

    /// Takes beta from the time `top` down to `bottom`, and writes gamma at each time that it reaches.
    fn step_down(
        &mut self,
        stager: &mut Stager<R>,
        stretches: &Stretches,
        top: usize,
        bottom: usize,
    ) {
        let (forward, mut time) = (self.forward, top);
        if top == bottom {
            return;
        }
        let factors = if forward.factors.is_empty() {
            let mut tile = stretches.tile(bottom..top);
            (tile.lanes.iter_mut().flatten()).for_each(|(_, first)| *first += 1);
            Factors::falling(stager.stage(&tile).0, tile.steps - 1)
        } else {
            Factors::falling(stager.table(forward.factors), top)
        };
        while time > bottom {
            if let [earlier @ .., (when, divisors)] = self.rescalings
                && *when == time
            {
                self.recurrence
                    .rescale_with_forward(forward.at(time), *divisors);
                self.rescalings = earlier;
            }
            let next = (self.rescalings.last()).map_or(bottom, |&(when, _)| when.max(bottom));
            let onward = self.onward.get_mut((top - time) * forward.height..);
            let keep = Keep {
                reach: &mut self.gamma[(next - bottom) * forward.height..],
                weights: &forward.columns[next * forward.height..],
                columns: onward.unwrap_or_default(),
                pointers: &mut [],
            };
            (self.recurrence).advance_unscaled(factors.skip(top - time), time - next, keep);
            time = next;
        }
    }
}
