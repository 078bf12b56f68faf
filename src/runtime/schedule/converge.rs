//! Running chunks that do not know how they start, by rank convergence (Maleki, Musuvathi and
//! Mytkowicz, 2014).
//!
//! Each runs from a guess, and then again from its neighbour's end until it meets its first run.
//! Chunks that do not meet it are run one after another instead.

use super::chunk::Chunk;
use super::lanes::run_batch;
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::semiring::Semiring;
use crate::runtime::prepared::Kernel;
use crate::runtime::workers;
use crate::vector::{LANES, Lanes};
use std::cmp::Reverse;
use std::iter::repeat_with;

/// The steps between two checkpoints, unless they would take too much memory.
pub const CHECKPOINT_STEPS: usize = 256;
/// A shorter chunk would end before it has forgotten its guess.
pub const SHORTEST_CHUNK: usize = 2 * CHECKPOINT_STEPS;

pub struct Convergence<'a, R: Semiring> {
    pub kernel: Kernel<'a, R>,
    pub direction: Direction,
    /// Whether to try guesses at all.
    pub guess: bool,
    /// Whether the first run of each chunk counts as progress.
    pub report: bool,
}

impl<'a, R: Semiring> Convergence<'a, R> {
    /// Runs the chunks until each has run from its true start. In a piece without a path, the chunks
    /// after the last path dies are left out. If guessing worked, returns how many steps were run again.
    ///
    /// Unless `pointers` is empty, it gets the back-pointers: an equal part for each batch.
    pub fn run(&self, chunks: &mut [Chunk<'a, R>], pointers: &mut [Lanes]) -> Option<usize> {
        let is_traced = !pointers.is_empty();
        let lane_cost = self.kernel.plan.layout(self.direction).cost;
        let (mut stale_before, mut spent, mut repeated) = (usize::MAX, 0, 0);
        for round in (0..).take_while(|_| self.guess) {
            let stale = chunks.iter().filter(|chunk| chunk.stale);
            let lengths = stale.map(|chunk| chunk.steps.len());
            let Some(longest) = lengths.clone().max() else {
                return Some(repeated);
            };
            let (count, steps) = (lengths.clone().count(), lengths.sum::<usize>());
            let in_lanes = longest.max(steps / LANES) as u64 * lane_cost as u64;
            let alone = || steps as u64 * self.kernel.cost_across_states(self.direction) as u64;
            let too_few = !is_traced && steps / (LANES / 2) < longest && alone() < in_lanes;
            let stalled = round > 1 && count > stale_before / 2 && spent > alone() / 4;
            if too_few || stalled {
                break;
            }
            let taken = self.run_in_lanes(chunks, pointers, self.report && round == 0);
            self.relink(chunks, |_| ());
            stale_before = count;
            if round > 0 {
                spent += in_lanes;
                repeated += taken;
            }
        }
        self.run_alone(chunks, pointers, self.report && stale_before == usize::MAX);
        None
    }

    fn run_in_lanes(
        &self,
        chunks: &mut [Chunk<'a, R>],
        pointers: &mut [Lanes],
        report: bool,
    ) -> usize {
        let is_traced = !pointers.is_empty();
        let part = pointers.len() / chunks.len().div_ceil(LANES);
        let mut chosen = Vec::from_iter(chunks.iter_mut().filter(|it| it.stale || is_traced));
        if !is_traced {
            chosen.sort_by_key(|chunk| Reverse(chunk.steps.len()));
        }
        let length = |chunks: &[&mut Chunk<R>]| chunks.iter().map(|chunk| chunk.steps.len()).sum();
        let work = self.kernel.model.work(length(&chosen));
        let parts = (pointers.chunks_mut(part.max(1))).chain(repeat_with(Default::default));
        let batches = chosen.chunks_mut(LANES).zip(parts);
        let batches = batches.filter(|(batch, _)| batch.iter().any(|chunk| chunk.stale));
        let taken = workers::map(batches.collect(), work, |(batch, pointers)| {
            let taken = run_batch(self.kernel, self.direction, batch, pointers);
            // Any report of progress, even of 0, lets the caller cancel.
            (self.kernel.progress)(if report { length(batch) } else { 0 });
            taken
        });
        taken.into_iter().max().unwrap_or(0)
    }

    fn run_alone(&self, chunks: &mut [Chunk<'a, R>], pointers: &mut [Lanes], report: bool) {
        let is_traced = !pointers.is_empty();
        let steps = chunks.iter().map(|chunk| chunk.steps.len()).sum();
        let pieces = chunks.chunk_by_mut(|_, next| next.follows).collect();
        workers::map(pieces, self.kernel.model.work(steps), |piece| {
            let mut must_rerun = Vec::new();
            self.relink(piece, |chunk| {
                must_rerun.extend(is_traced.then_some(chunk.stale));
                if chunk.stale {
                    chunk.run_alone(self.kernel, self.direction, &mut []);
                    if report {
                        (self.kernel.progress)(chunk.steps.len());
                    }
                }
            });
            // Those runs found each chunk's start, but wrote no back-pointers.
            for (chunk, must_rerun) in piece.iter_mut().zip(must_rerun) {
                if must_rerun && !chunk.is_lost() {
                    chunk.forget();
                }
            }
        });
        if is_traced {
            self.run_in_lanes(chunks, pointers, false);
        }
    }

    /// Gives each chunk in turn its neighbour's end, and then shows it to `visit`.
    fn relink(&self, chunks: &mut [Chunk<'a, R>], mut visit: impl FnMut(&mut Chunk<'a, R>)) {
        for piece in chunks.chunk_by_mut(|_, next| next.follows) {
            visit(&mut piece[0]);
            for index in 1..piece.len() {
                let (done, rest) = piece.split_at_mut(index);
                if done[index - 1].is_lost() {
                    rest.iter_mut().for_each(|chunk| chunk.stale = false);
                    break;
                }
                rest[0].follow(&done[index - 1], self.kernel.plan.nodes);
                visit(&mut rest[0]);
            }
        }
    }
}
