//! Forward-backward in two passes: long blocks that start from guesses, checked afterwards.
//!
//! Exact checkpoints cost a whole pass in each direction. But most models forget within a few
//! thousand steps where they were, so a short warm-up before each block gives the same vector.
//! Neighbouring blocks share one position, their *seam*. If they agree there, both guesses were right.

use super::blocks::{Block, Blocks, Ends, column_bytes, length_of, longest_whole, tasks};
use super::checkpoints::Checkpoint;
use super::chunk::Chunk;
use super::lanes::run_batch;
use crate::runtime::evidence::{Evidence, NoPath};
use crate::runtime::gaps::Piece;
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::sum::Sum;
use crate::runtime::prepared::{Call, Kernel};
use crate::runtime::silent::Joining;
use crate::runtime::workers;
use crate::vector::LANES;
use std::iter::zip;
use std::ops::ControlFlow;

/// The most memory for the columns of eight blocks. Past it, a third pass costs less than the memory.
const MOST_BYTES: usize = 8 << 20;
/// The memory for the columns of eight [parts](super::parts), and the fewest positions in one.
const PART_BYTES: usize = 768 << 10;
const SHORTEST_PART: usize = 64;
const LONGEST_BLOCK: usize = 1 << 16;
/// A model that takes more steps than this to forget is not guessed at.
const LONGEST_PROBE: usize = 1 << 13;
/// A block should be this many times as long as its warm-up, and must be at least this many.
const WARM_UPS_IN_BLOCK: usize = 12;
const FEWEST_WARM_UPS: usize = 3;
/// A block that has no room for this many warm-ups is run in parts.
const WHOLE_WARM_UPS: usize = 6;
/// A lane's share of the positions must then be this many times as long as the model's memory.
const PARTS_WARM_UPS: usize = 10;
/// A warm-up that is this many times shorter than its block costs little.
const SAFE_WARM_UPS: usize = 6;
/// The probe compares two runs after each of this many steps.
const PROBE_STEPS: usize = 64;
/// The warm-up is this many times as long at each try.
const TRIES: [usize; 3] = [1, 3, 12];
/// How far the two sides of a seam may differ. It bounds what a block adds to the error of ln P, and
/// to that of a posterior.
const ALPHA_TOLERANCE: f64 = 1e-12;
const GAMMA_TOLERANCE: f64 = 1e-11;

/// The side of a seam whose guess was wrong.
#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Left,
    Right,
}

/// Runs every block of some records, and folds the results of `run` in order, starting from `empty`.
/// Also returns each record's ln P. A task should have about `positions` positions.
pub fn fold_blocks<T: Send, Total>(
    call: Call,
    records: &[Evidence],
    positions: usize,
    run: impl Fn(&[Block]) -> (T, Vec<Ends>) + Sync,
    empty: impl Fn() -> Total,
    mut fold: impl FnMut(&mut Total, T),
) -> (Total, Vec<Result<f64, NoPath>>) {
    let (pieces, mut total) = (call.cut(records), empty());
    let mut outcomes = call.outcomes_before_pieces(records, Joining::SUM);
    if let Some(guesser) = Guesser::new(call, &pieces, &run) {
        if let Some(ln_ps) = guesser.run_all(&pieces, positions, |it| fold(&mut total, it)) {
            for (record, ln_p) in ln_ps {
                outcomes[record] = outcomes[record].map(|sum| sum + ln_p);
            }
            return (total, outcomes);
        }
        total = empty();
    }
    let blocks = Blocks::new(call, &pieces, &mut outcomes);
    blocks.stream(call, positions, &mut outcomes, run, |result| {
        fold(&mut total, result);
        ControlFlow::Continue(())
    });
    (total, outcomes)
}

struct Guesser<'a, Run> {
    kernel: Kernel<'a, Sum>,
    run: &'a Run,
    warm_up: usize,
    block: usize,
    part_length: Option<usize>,
}

/// A task whose inner seams agree.
struct Tried<'a, T> {
    blocks: Vec<Block<'a>>,
    result: T,
    ends: Vec<Ends>,
    /// An index into [`TRIES`].
    attempt: usize,
}

impl<'a, T: Send, Run: Fn(&[Block]) -> (T, Vec<Ends>) + Sync> Guesser<'a, Run> {
    /// `None` if no piece needs cutting, or the model is too slow to forget.
    fn new(call: Call<'a>, pieces: &'a [Piece<'a>], run: &'a Run) -> Option<Self> {
        let total: usize = pieces.iter().map(Piece::len).sum();
        let longest_block = LONGEST_BLOCK.min(total / LANES);
        let longest = pieces.iter().max_by_key(|piece| piece.len())?;
        let whole = MOST_BYTES / column_bytes(call);
        // Blocks in parts save only one pass of four, so their warm-ups must be shorter to pay.
        let worth_it = (whole / WHOLE_WARM_UPS).max(total / (LANES * PARTS_WARM_UPS));
        let fitting = longest_block.min(longest.len()) / (FEWEST_WARM_UPS + 1);
        let patience = fitting.min(worth_it).min(LONGEST_PROBE);
        if patience < 2 * PROBE_STEPS
            || longest.len() <= longest_whole(call, total)
            || !call.model.forgets(longest)
        {
            return None;
        }
        let kernel = call.sum()?;
        let warm_up = steps_to_forget(kernel, longest, patience)? * 4 / 3;
        let in_cache = PART_BYTES / column_bytes(call);
        let part_length = (whole < WHOLE_WARM_UPS * warm_up).then_some(in_cache.max(SHORTEST_PART));
        let wanted = match part_length {
            Some(_) => longest_block.min(total / (2 * LANES)),
            None => longest_block.min(whole).min(WARM_UPS_IN_BLOCK * warm_up),
        };
        // Whole batches, and an even number of them for two threads.
        let batches = match total.div_ceil(wanted * LANES) {
            few @ ..=2 => few,
            many => many.next_multiple_of(2),
        };
        let block = total.div_ceil(batches * LANES);
        // One wrong guess runs eight blocks again, so long blocks get a safer warm-up.
        let safer = (block / SAFE_WARM_UPS).clamp(warm_up, warm_up * 3 / 2);
        Some(Self {
            kernel,
            run,
            warm_up: part_length.map_or(warm_up, |_| safer),
            part_length,
            block,
        })
    }

    /// Folds each task's result once both of its neighbours agree with it. Returns what each block
    /// adds to its record's ln P, or `None` if a block has no path or guessing fails.
    fn run_all(
        &self,
        pieces: &'a [Piece<'a>],
        positions: usize,
        mut fold: impl FnMut(T),
    ) -> Option<Vec<(usize, f64)>> {
        let blocks = pieces.iter().flat_map(|piece| {
            let length = piece.len().div_ceil(piece.len().div_ceil(self.block));
            (0..piece.len()).step_by(length).map(move |first| Block {
                is_guessed: length < piece.len(),
                part_length: self.part_length,
                ..Block::new(piece, first..piece.len().min(first + length), [None; 2])
            })
        });
        let (mut ln_ps, mut folded, mut waiting) = (Vec::new(), None, None::<Tried<T>>);
        let mut accept = |tried: Tried<T>, folded: &mut Option<Ends>| {
            (self.kernel.progress)(length_of(&tried.blocks));
            for (block, ends) in tried.blocks.iter().zip(&tried.ends) {
                ln_ps.push((block.piece.record, ends.ln_p));
            }
            *folded = tried.ends.last().cloned();
            fold(tried.result);
        };
        let work = self.kernel.model.work(pieces.iter().map(Piece::len).sum());
        let first_try = |task| self.try_from(task, 0);
        workers::stream(tasks(blocks, positions), work, first_try, |next| {
            let left = waiting.take();
            let mut next = next.map_or(ControlFlow::Break(()), ControlFlow::Continue)?;
            if let Some(left) = left {
                let Some((left, right)) = self.join(folded.as_ref(), left, next) else {
                    return ControlFlow::Break(());
                };
                accept(left, &mut folded);
                next = right;
            }
            waiting = Some(next);
            ControlFlow::Continue(())
        });
        accept(waiting?, &mut folded);
        Some(ln_ps)
    }

    /// Runs two neighbouring tasks again until they agree. The left one must still agree with the
    /// block `before` it, which is folded already.
    fn join(
        &self,
        before: Option<&Ends>,
        mut left: Tried<'a, T>,
        mut right: Tried<'a, T>,
    ) -> Option<(Tried<'a, T>, Tried<'a, T>)> {
        while let Some(fault) = fault(left.ends.last()?, &right.blocks[0], &right.ends[0]) {
            match fault {
                Fault::Left => left = self.try_from(left.blocks, left.attempt + 1)?,
                Fault::Right => right = self.try_from(right.blocks, right.attempt + 1)?,
            }
        }
        let has_changed =
            before.is_some_and(|before| fault(before, &left.blocks[0], &left.ends[0]).is_some());
        (!has_changed).then_some((left, right))
    }

    /// Runs a task with ever longer warm-ups, until its inner seams agree.
    fn try_from(&self, blocks: Vec<Block<'a>>, attempt: usize) -> Option<Tried<'a, T>> {
        let steps = self.warm_up * TRIES.get(attempt)?;
        let forward = self.warm_up(&blocks, Direction::Forward, steps)?;
        let backward = self.warm_up(&blocks, Direction::Backward, steps)?;
        let mut started = blocks.clone();
        for (block, (forward, backward)) in started.iter_mut().zip(forward.iter().zip(&backward)) {
            block.starts = [forward, backward].map(|it| it.as_deref().map(Checkpoint::Narrow));
        }
        let (result, ends) = (self.run)(&started);
        if ends.iter().any(|ends| ends.ln_p == f64::NEG_INFINITY) {
            return None;
        }
        let agrees = |right: usize| fault(&ends[right - 1], &blocks[right], &ends[right]).is_none();
        if !(1..blocks.len()).all(agrees) {
            return self.try_from(blocks, attempt + 1);
        }
        Some(Tried {
            blocks,
            result,
            ends,
            attempt,
        })
    }

    /// Each block's start after a warm-up, unless it starts at an end of its piece.
    fn warm_up(
        &self,
        blocks: &[Block<'a>],
        direction: Direction,
        steps: usize,
    ) -> Option<Vec<Option<Vec<f64>>>> {
        let chunk = |block: &Block<'a>| {
            let end = match direction {
                Direction::Forward => block.positions.start,
                Direction::Backward => block.piece.len() - block.span().end,
            };
            (end > 0).then(|| Chunk::alone(block.piece, end.saturating_sub(steps)..end, steps))
        };
        let mut chunks: Vec<_> = blocks.iter().map(chunk).collect();
        for batch in Vec::from_iter(chunks.iter_mut().flatten()).chunks_mut(LANES) {
            run_batch(self.kernel, direction, batch, &mut []);
        }
        let is_lost = chunks.iter().flatten().any(Chunk::is_lost);
        (!is_lost).then(|| {
            chunks
                .into_iter()
                .map(|chunk| Some(chunk?.checkpoints))
                .collect()
        })
    }
}

/// How many steps it takes, in the worst of eight places, until two runs from different starts agree.
fn steps_to_forget(kernel: Kernel<Sum>, piece: &Piece, patience: usize) -> Option<usize> {
    // A run's end is another start for it only if that is in the same phase.
    let length = patience - patience % kernel.model.mixing().period();
    let place = |lane| 1 + (piece.len() - length - 2) * lane / LANES;
    let mut chunks: Vec<_> = (0..LANES)
        .map(|lane| Chunk::alone(piece, place(lane)..place(lane) + length, PROBE_STEPS))
        .collect();
    let mut steps = 0;
    for _ in (0..2).take_while(|_| length > 0) {
        let batch = &mut Vec::from_iter(&mut chunks);
        steps = run_batch(kernel, Direction::Forward, batch, &mut []);
        for chunk in &mut chunks {
            (!chunk.is_lost()).then_some(())?;
            (chunk.start, chunk.stale) = (chunk.end_vector(kernel.plan.nodes).to_vec(), true);
        }
    }
    (steps < length).then_some(steps)
}

/// Compares a block with the one before it.
///
/// If alpha agrees in every node but for a common factor, the right block started right. If gamma
/// then agrees too, so do all the posteriors of the left block, which follow from it.
fn fault(left: &Ends, block: &Block, right: &Ends) -> Option<Fault> {
    if block.positions.start == 0 {
        return None;
    }
    let (left, right) = (&left.seams.as_ref()?[1], &right.seams.as_ref()?[0]);
    let pairs =
        zip(&left.ln_alpha, &right.ln_alpha).filter(|(a, b)| a.max(**b) > f64::NEG_INFINITY);
    let (low, high) = pairs.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), (a, b)| {
        (low.min(a - b), high.max(a - b))
    });
    let distance: f64 = (zip(&left.gamma, &right.gamma).map(|(a, b)| (a - b).abs())).sum();
    match (high - low <= ALPHA_TOLERANCE, distance <= GAMMA_TOLERANCE) {
        (false, _) => Some(Fault::Right),
        (_, false) => Some(Fault::Left),
        _ => None,
    }
}
