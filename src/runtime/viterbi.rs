//! The Viterbi algorithm: the most likely path, in memory that does not grow with the sequence.
//!
//! It is the forward algorithm with a maximum in place of the sum:
//!
//! ```text
//! delta(j, t) = e(j, t) × max over i of delta(i, t − 1) × a(i, j)
//! ```
//!
//! Each cell keeps a back-pointer to its best i, and the path is traced back from the last position
//! (Rabiner 1989, section III.B).

use super::evidence::{Evidence, NoPath, Path};
use super::gaps::{Piece, add_outcomes};
use super::kernel::graph::Direction;
use super::kernel::semiring::{Scalar, Semiring};
use super::prepared::{Call, Kernel};
use super::schedule::chunk::{Chunk, Stop};
use super::schedule::converge::{CHECKPOINT_STEPS, SHORTEST_CHUNK};
use super::silent::Joining;
use super::traceback::{NodeIndex, Traceback, with_node_index};
use super::workers::{self, room_for_cells};
use crate::vector::cell::Cell;
use crate::vector::{LANES, Lanes};
use std::cmp::Reverse;
use std::ops::Range;

/// The longest chunk. Only a small part of it is run twice, even in a model that is slow to forget.
const CHUNK: usize = 1 << 16;
/// At first the back-pointers of a batch take this many bytes, so that they stay in the cache.
const FIRST_BYTES: usize = 1 << 20;
const SHORTEST_FIRST_CHUNK: usize = 1 << 12;
/// Chunks grow until they are this many times as long as the part that is run twice.
const SECOND_RUNS_IN_CHUNK: usize = 8;
/// The bytes of back-pointers that one batch of chunks may have.
const BATCH_BYTES: usize = 96 << 20;
/// The bytes that all batches together may have, unless that keeps fewer than four threads busy.
const WINDOW_BYTES: usize = 32 << 20;
/// A piece shorter than this cannot fill the lanes with chunks that forget their guesses.
const LONGEST_ALONE: usize = 4 * CHECKPOINT_STEPS;
/// The bytes that a run with lanes across states may keep for its traceback.
const TRAIL_BYTES: usize = 16 << 20;
/// After guessing has failed, this many windows are run without guesses.
const WINDOWS_UNGUESSED: usize = 7;

/// A piece, and the place for its path.
struct Job<'a, T> {
    piece: &'a Piece<'a>,
    path: &'a mut [T],
    /// `None` until a semiring was wide enough.
    outcome: Option<Result<(), NoPath>>,
}

impl<T> Job<'_, T> {
    fn conclude(&mut self, outcome: Result<(), Stop>) {
        self.outcome = match outcome {
            Ok(()) => Some(Ok(())),
            Err(Stop::NoPath(no_path)) => Some(Err(no_path)),
            Err(Stop::OutOfRange) => None,
        };
    }
}

/// Each record's best path. Its ln P is NaN unless it is `scored`.
pub fn best_paths(call: Call, records: &[Evidence], scored: bool) -> Vec<Result<Path, NoPath>> {
    let nodes = call.model.tables.nodes.len();
    call.in_groups(records, |records| {
        with_node_index!(nodes, best_paths_as(call, records, scored))
    })
}

fn best_paths_as<T: NodeIndex>(
    call: Call,
    records: &[Evidence],
    scored: bool,
) -> Vec<Result<Path, NoPath>> {
    let (model, pieces) = (call.model, call.cut(records));
    let mut paths = Vec::from_iter(records.iter().map(|it| vec![T::default(); it.len()]));
    let mut jobs = Vec::with_capacity(pieces.len());
    let mut unclaimed = pieces.iter().peekable();
    for (record, path) in paths.iter_mut().enumerate() {
        let (mut rest, mut at) = (&mut path[..], 0);
        while let Some(piece) = unclaimed.next_if(|piece| piece.record == record) {
            let path;
            (path, rest) = rest[piece.offset - at..].split_at_mut(piece.len());
            at = piece.range().end;
            jobs.push(Job {
                piece,
                path,
                outcome: None,
            });
        }
    }
    decode(call, &mut jobs);
    let work = model.work(pieces.iter().map(Piece::len).sum());
    let scores = workers::map(jobs, if scored { work } else { 0 }, |job| {
        job.outcome.expect("wide costs have no limit")?;
        let ln_p = || model.best_route_scorer().ln_p(job.piece, T::view(job.path));
        Ok(if scored { ln_p() } else { f64::NAN })
    });
    let mut outcomes = call.outcomes_before_pieces(records, Joining::BEST);
    add_outcomes(&pieces, scores, &mut outcomes);
    let path = |(outcome, nodes): (Result<_, _>, _)| {
        outcome.map(|ln_p| Path {
            ln_p,
            nodes: T::list(nodes),
            pieces: Vec::new(),
        })
    };
    let mut paths: Vec<_> = outcomes.into_iter().zip(paths).map(path).collect();
    for piece in &pieces {
        if let Ok(path) = &mut paths[piece.record] {
            path.pieces.push(piece.range());
        }
    }
    paths
}

/// Writes each job's path and outcome.
fn decode<T: NodeIndex>(call: Call, jobs: &mut [Job<T>]) {
    if let Some(kernel) = call.best() {
        decode_pending(kernel, jobs);
    }
    if jobs.iter().any(|job| job.outcome.is_none()) {
        decode_pending(call.wide_best(), jobs);
    }
}

fn decode_pending<R: Semiring, T: NodeIndex>(kernel: Kernel<R>, jobs: &mut [Job<T>]) {
    let mut pending = Vec::from_iter(jobs.iter_mut().filter(|job| job.outcome.is_none()));
    pending.sort_by_key(|job| Reverse(job.piece.len()));
    let total: usize = pending.iter().map(|job| job.piece.len()).sum();
    let work = kernel.model.work(total);
    let (chunk, longest_chunk) = chunk_lengths(kernel);
    let threads = workers::threads(work);

    // A piece stays whole, in one lane, if other pieces of its length can fill the other lanes.
    let few = pending.len() < LANES / 2 && kernel.prefers_states();
    let longest_whole = if few {
        0
    } else {
        (total / (LANES / 2)).max(SHORTEST_CHUNK).min(longest_chunk)
    };
    let long_count = pending.partition_point(|job| job.piece.len() > longest_whole);
    let (long, short) = pending.split_at_mut(long_count);
    let shared_count =
        long.partition_point(|job| job.piece.len() > (total / (2 * threads)).max(chunk * LANES));
    let (shared, medium) = long.split_at_mut(shared_count);

    let in_windows = |job: &mut Job<T>, threads| {
        let windows = Windows {
            kernel,
            piece: job.piece,
            chunk,
            threads,
        };
        let outcome = windows.decode(job.path);
        job.conclude(outcome);
    };
    shared.iter_mut().for_each(|job| in_windows(job, threads));
    workers::map(medium.iter_mut().collect(), work, |job| in_windows(job, 1));
    workers::map(short.chunks_mut(LANES).collect(), work, |batch| {
        decode_whole(kernel, batch)
    });
}

/// The bytes of back-pointers in a batch, for each step.
fn step_bytes<R: Semiring>(kernel: Kernel<R>) -> usize {
    kernel.plan.pointer_map().packing.words * size_of::<Lanes>()
}

/// The length that chunks start out with, and the most that they grow to.
fn chunk_lengths<R: Semiring>(kernel: Kernel<R>) -> (usize, usize) {
    let longest = (BATCH_BYTES / step_bytes(kernel)).clamp(CHECKPOINT_STEPS, CHUNK);
    let first = (FIRST_BYTES / step_bytes(kernel)).max(SHORTEST_FIRST_CHUNK);
    (first.min(longest), longest)
}

/// Decodes up to eight pieces, a lane each.
fn decode_whole<R: Semiring, T: NodeIndex>(kernel: Kernel<R>, jobs: &mut [&mut Job<T>]) {
    let chunks = jobs.iter().map(|job| Chunk::whole(job.piece)).collect();
    let traceback = Traceback::new(kernel, chunks, true);
    traceback.trace_each(jobs.iter_mut().map(|job| &mut *job.path).collect());
    for (job, chunk) in jobs.iter_mut().zip(&traceback.chunks) {
        job.conclude(chunk.outcome(kernel).map(drop));
    }
    (kernel.progress)(jobs.iter().map(|job| job.piece.len()).sum());
}

/// Decodes one piece with lanes across states.
fn decode_alone<R: Semiring, T: NodeIndex>(
    kernel: Kernel<R>,
    piece: &Piece,
    path: &mut [T],
) -> Result<(), Stop> {
    let width = kernel.plan.nodes.div_ceil(LANES);
    let mut memory = kernel.model.pointers.lend();
    let trail = room_for_cells::<R::Cell>(&mut memory, piece.len() * width);
    let mut chunk = Chunk::whole(piece);
    chunk.run_alone(kernel, Direction::Forward, trail);
    chunk.outcome(kernel)?;
    let mut node = chunk.finish.expect("a whole piece has a finish").node;
    for step in (1..path.len()).rev() {
        path[step] = T::new(node);
        let value = trail[(step - 1) * width + node as usize / LANES].get(node as usize % LANES);
        node = kernel.plan.ring.scalar_tag(value);
    }
    path[0] = T::new(node);
    (kernel.progress)(path.len());
    Ok(())
}

/// One piece, decoded a window of chunks at a time.
///
/// Where the paths that survive a window meet, the path up to there is final and the next window
/// starts from that node. Where they do not, the window is traced from a guess, and run again if
/// a later one shows that guess to be wrong.
struct Windows<'a, R: Semiring> {
    kernel: Kernel<'a, R>,
    piece: &'a Piece<'a>,
    chunk: usize,
    threads: usize,
}

/// A window that was traced from a guess.
struct Unsettled<R: Semiring> {
    steps: Range<usize>,
    start: Vec<Scalar<R>>,
    /// The node before the window on the guessed path.
    entry: u32,
}

impl<'a, R: Semiring> Windows<'a, R> {
    /// The number of batches in a window: two for each thread, as far as memory allows.
    fn batches(&self) -> usize {
        let in_memory =
            (WINDOW_BYTES / (self.chunk * step_bytes(self.kernel))).max(self.threads.min(4));
        if self.threads == 1 {
            1
        } else {
            in_memory.min(2 * self.threads)
        }
    }

    fn decode<T: NodeIndex>(mut self, path: &mut [T]) -> Result<(), Stop> {
        let (nodes, length) = (self.kernel.plan.nodes, self.piece.len());
        let is_short = length < LONGEST_ALONE && self.kernel.prefers_states();
        let fits = length.saturating_mul(nodes * size_of::<Scalar<R>>()) <= TRAIL_BYTES;
        if fits && (is_short || !self.kernel.model.forgets(self.piece)) {
            return decode_alone(self.kernel, self.piece, path);
        }
        let mut unsettled = Vec::new();
        let (mut first, mut start) = (0, Vec::new());
        let mut unguessed: usize = 0;
        while first < length {
            // Windows of one size, so that the last is not left with short chunks.
            let windows = (length - first).div_ceil(self.batches() * LANES * self.chunk);
            let steps = first..first + (length - first).div_ceil(windows);
            let guess = unguessed == 0 && self.kernel.model.forgets(self.piece);
            let traceback = self.run(steps.clone(), &start, guess)?;
            let entry = traceback.trace_all(None, &mut path[steps.clone()]);
            let forgot_after = traceback.steps_to_forget;
            let meeting = if steps.end == length {
                Some((length, 0))
            } else {
                forgot_after.and_then(|_| traceback.meeting())
            };
            let longest = chunk_lengths(self.kernel).1;
            if guess
                && self.chunk < longest
                && forgot_after.is_none_or(|steps| steps * SECOND_RUNS_IN_CHUNK > self.chunk)
            {
                self.chunk = longest.min(2 * self.chunk);
            } else if forgot_after.is_some() {
                unguessed = 0;
            } else {
                unguessed = unguessed.checked_sub(1).unwrap_or(WINDOWS_UNGUESSED);
            }
            if let Some((step, node)) = meeting {
                drop(traceback);
                self.settle(&mut unsettled, entry, path)?;
                (first, start) = (step, vec![R::ZERO; nodes]);
                start[node as usize] = self.kernel.plan.ring.origin();
            } else {
                let last = &traceback.chunks[traceback.chunks.len() - 1];
                let end = last.end_vector(nodes).to_vec();
                first = steps.end;
                unsettled.push(Unsettled {
                    steps: steps.clone(),
                    start: std::mem::replace(&mut start, end),
                    entry,
                });
            }
            (self.kernel.progress)(first - steps.start);
        }
        Ok(())
    }

    fn run(
        &self,
        steps: Range<usize>,
        start: &[Scalar<R>],
        guess: bool,
    ) -> Result<Traceback<'a, R>, Stop> {
        let worth_starting = steps.len().div_ceil(LANES * self.chunk / 4);
        let count = LANES * self.batches().min(worth_starting);
        let spacing = CHECKPOINT_STEPS.min(steps.len().div_ceil(count));
        let mut chunks: Vec<_> = Chunk::cut(self.piece, steps, spacing, 0, count).collect();
        chunks[0].start = start.to_vec();
        let traceback = Traceback::new(self.kernel, chunks, guess);
        Chunk::all_have_paths(&traceback.chunks, self.kernel)?;
        Ok(traceback)
    }

    /// Corrects the windows before one whose true `entry` is known.
    fn settle<T: NodeIndex>(
        &self,
        unsettled: &mut Vec<Unsettled<R>>,
        mut entry: u32,
        path: &mut [T],
    ) -> Result<(), Stop> {
        while let Some(window) = unsettled.pop() {
            entry = if path[window.steps.end - 1].into() == entry {
                window.entry
            } else {
                self.run(window.steps.clone(), &window.start, false)?
                    .trace_all(Some(entry), &mut path[window.steps])
            };
        }
        Ok(())
    }
}
