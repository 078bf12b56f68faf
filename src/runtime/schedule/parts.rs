//! Forward-backward in three passes, for blocks whose columns would not fit in memory.
//!
//! One pass forward keeps a checkpoint before each part of a block. The parts are then run from the
//! last to the first, and each hands its beta to the part before it.

use super::blocks::{Block, Ends};
use super::checkpoints::Checkpoint;
use super::chunk::Chunk;
use super::lanes::run_batch;
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::sum::Sum;
use crate::runtime::prepared::Kernel;
use crate::vector::LANES;

/// Runs up to eight blocks in parts of `length` positions, which `run` takes eight at a time.
/// `None` if a block has no path, or needs wide numbers.
pub fn run(
    kernel: Kernel<Sum>,
    blocks: &[&Block],
    length: usize,
    mut run: impl FnMut(&[&Block]) -> Option<[Ends; LANES]>,
) -> Option<[Ends; LANES]> {
    let count = |block: &Block| block.positions.len().div_ceil(length);
    let mut chunks = Vec::from_iter(blocks.iter().map(|block| {
        let first = block.positions.start;
        let steps = first..first + (count(block) - 1) * length;
        let mut chunk = Chunk::alone(block.piece, steps, length);
        chunk.start = block.start(kernel, Direction::Forward).into_owned();
        chunk
    }));
    let mut busy = Vec::from_iter(chunks.iter_mut().filter(|chunk| !chunk.steps.is_empty()));
    if !busy.is_empty() {
        run_batch(kernel, Direction::Forward, &mut busy, &mut []);
    }
    (!chunks.iter().any(Chunk::is_lost)).then_some(())?;
    let (nodes, mut ends) = (kernel.plan.nodes, <[Ends; LANES]>::default());
    for part in (0..blocks.iter().map(|block| count(block)).max()?).rev() {
        // Any report of progress, even of 0, lets the caller cancel.
        (kernel.progress)(0);
        let lanes = Vec::from_iter((0..blocks.len()).filter(|&lane| part < count(blocks[lane])));
        let parts = Vec::from_iter(lanes.iter().map(|&lane| {
            let (block, mut starts) = (blocks[lane], blocks[lane].starts);
            let first = block.positions.start + part * length;
            let has_next = part + 1 < count(block);
            if part > 0 {
                let alpha = &chunks[lane].checkpoints[(part - 1) * nodes..][..nodes];
                starts[0] = Some(Checkpoint::Narrow(alpha));
            }
            if has_next {
                starts[1] = Some(Checkpoint::Narrow(&ends[lane].beta));
            }
            Block {
                positions: first..block.positions.end.min(first + length),
                starts,
                is_guessed: true,
                part_length: None,
                has_neighbours: [part > 0, has_next],
                ..*block
            }
        }));
        for (&lane, found) in lanes.iter().zip(run(&Vec::from_iter(&parts))?) {
            (found.ln_p > f64::NEG_INFINITY).then_some(())?;
            let own = &mut ends[lane];
            (own.ln_p, own.beta) = (own.ln_p + found.ln_p, found.beta);
            match (&mut own.seams, found.seams) {
                (Some(own), Some(found)) => [own[0], _] = *found,
                (own, found) => *own = own.take().or(found),
            }
        }
    }
    Some(ends)
}
