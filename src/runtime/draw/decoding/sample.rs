//! Paths drawn from the posterior: forward filtering, then backward sampling.
//!
//! Given the node j at the next position, the node i before it has probability
//! alpha(i, t) × a(i, j), divided by the sum of that over all i.

use crate::runtime::arcs::Sources;
use crate::runtime::draw::random::{Random, stream, weighted};
use crate::runtime::engine::Engine;
use crate::runtime::evidence::{Evidence, NoPath, Path};
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::semiring::{Scalar, Summing};
use crate::runtime::prepared::{Call, Kernel, narrow_or_wide};
use crate::runtime::schedule::blocks::{Block, Blocks, length_of};
use crate::runtime::schedule::columns::{Columns, MEMORY, Stretches};
use crate::runtime::silent::Joining;
use crate::runtime::workers;
use crate::tables::{Codes, each_width};
use crate::vector::LANES;
use crate::vector::cell::Cell;

/// Records are sampled in groups of this many, each on one thread.
const GROUP_RECORDS: usize = 64;

/// `count` paths, each drawn with its probability given the sequence, and with a `ln_p` that sums
/// its routes through silent states.
///
/// `index` is the record's number in its input, so that records do not share random numbers.
pub fn sample_paths(
    engine: &Engine,
    record: Evidence,
    count: usize,
    seed: u64,
    index: u64,
) -> Result<Vec<Path>, NoPath> {
    sample_paths_all(engine, &[record], count, seed, &[index]).remove(0)
}

/// [`sample_paths`] for many records, which is much faster for short ones.
pub fn sample_paths_all(
    engine: &Engine,
    records: &[Evidence],
    count: usize,
    seed: u64,
    indexes: &[u64],
) -> Vec<Result<Vec<Path>, NoPath>> {
    let call = engine.call(records);
    let work = call.model.work(records.iter().map(Evidence::len).sum());
    let groups = (records.chunks(GROUP_RECORDS)).zip(indexes.chunks(GROUP_RECORDS));
    let sample = |(records, indexes)| sample_group(call, records, count, seed, indexes);
    let sampled = workers::map(groups.collect(), work, sample);
    sampled.into_iter().flatten().collect()
}

/// A path, as far as it is drawn.
struct Draft {
    nodes: Codes,
    random: Random,
}

fn sample_group(
    call: Call,
    records: &[Evidence],
    count: usize,
    seed: u64,
    indexes: &[u64],
) -> Vec<Result<Vec<Path>, NoPath>> {
    let (model, pieces) = (call.model, call.cut(records));
    let mut outcomes = call.outcomes_before_pieces(records, Joining::SUM);
    let of_no_piece = outcomes.clone();
    let blocks = Blocks::forward_only(call, &pieces, &mut outcomes);
    let drafts_of = |(record, &index): (&Evidence, _)| {
        let draft = |number| Draft {
            nodes: Codes::zeros(model.tables.nodes.len(), record.len()),
            random: stream(seed, &[index, number]),
        };
        (0..count as u64).map(draft).collect()
    };
    let mut drafts: Vec<Vec<_>> = records.iter().zip(indexes).map(drafts_of).collect();
    for batch in blocks.all().collect::<Vec<_>>().rchunks(LANES) {
        let is_narrow = !batch.iter().any(Block::is_wide);
        let ln_ps =
            narrow_or_wide!(call, is_narrow, kernel => sample_batch(kernel, batch, &mut drafts));
        for (block, ln_p) in batch.iter().zip(ln_ps) {
            if let Some((record, outcome)) = block.outcome(call, ln_p) {
                outcomes[record] = outcome;
            }
        }
        (call.progress)(length_of(batch));
    }
    let scorer = model.all_routes_scorer();
    let paths_of = |(record, drafts): (usize, Vec<Draft>)| {
        let own = &pieces[pieces.partition_point(|piece| piece.record < record)
            ..pieces.partition_point(|piece| piece.record <= record)];
        let ln_p = outcomes[record].and(of_no_piece[record])?;
        let scored = |draft: Draft| scorer.path(own, draft.nodes, ln_p);
        Ok(drafts.into_iter().map(scored).collect())
    };
    drafts.into_iter().enumerate().map(paths_of).collect()
}

/// Draws the nodes of some blocks, and returns their ln P. `None` if the semiring is too narrow.
fn sample_batch<R: Summing>(
    kernel: Kernel<R>,
    blocks: &[Block],
    drafts: &mut [Vec<Draft>],
) -> Option<[f64; LANES]> {
    let stretches = &Stretches::new(blocks.iter().map(|it| (it.piece, it.positions.clone())));
    let (height, mut memory) = (kernel.plan.layout(Direction::Forward).height, MEMORY.lend());
    let mut columns = Columns::new(&mut memory, stretches.end, [height, height, 0]);
    let stager = &mut kernel.stager(stretches.is_constrained());
    let ln_ps = columns.fill_blocks(kernel, stager, stretches, blocks, |it| it.is_open())?;
    let has_path = |&lane: &usize| !blocks[lane].unscored || ln_ps[lane] > f64::NEG_INFINITY;
    for lane in (0..blocks.len()).rev().filter(has_path) {
        let block = &blocks[lane];
        let sampler = Sampler {
            kernel,
            sources: kernel.model.sources(),
            columns: &columns,
            lane,
        };
        let first = block.piece.offset + block.positions.start;
        let start = stretches.start(lane);
        for Draft { nodes, random } in &mut drafts[block.piece.record] {
            let mut numbers = random.clone();
            each_width!(Codes, nodes, nodes => {
                let (own, later) = nodes[first..].split_at_mut(block.positions.len());
                let mut next = (block.positions.end < block.piece.len()).then(|| u32::from(later[0]));
                for (step, slot) in own.iter_mut().enumerate().rev() {
                    let node = match next {
                        Some(next) => sampler.node_before(start + step, next, &mut numbers),
                        None => sampler.last_node(start + step, block.piece.open_end, &mut numbers),
                    };
                    (*slot, next) = (node as _, Some(node));
                }
            });
            *random = numbers;
        }
    }
    Some(ln_ps)
}

/// Draws nodes from one lane of the columns.
struct Sampler<'a, R: Summing> {
    kernel: Kernel<'a, R>,
    sources: &'a Sources,
    columns: &'a Columns<'a, R::Cell>,
    lane: usize,
}

impl<R: Summing> Sampler<'_, R> {
    #[inline(always)]
    fn node_before(&self, time: usize, mut vertex: u32, random: &mut Random) -> u32 {
        let (column, lane) = (self.columns.at(time), self.lane % LANES);
        let mut total: Scalar<R> =
            self.columns.reach[time * self.columns.height + vertex as usize].get(lane);
        loop {
            let sources = self.sources.arcs_into(vertex as usize).iter();
            let weights = sources.map(|&(source, weight)| {
                let alpha = R::aligned(column[source as usize].get(lane), total);
                (source, alpha * weight.probability)
            });
            vertex = weighted(weights, R::aligned(total, total), random);
            if (vertex as usize) < self.kernel.plan.nodes {
                return vertex;
            }
            total = column[vertex as usize].get(lane);
        }
    }

    fn last_node(&self, time: usize, is_open: bool, random: &mut Random) -> u32 {
        let (plan, column) = (self.kernel.plan, self.columns.at(time));
        let ln_weight = |(cell, &finish): (&R::Cell, _)| {
            plan.ring.ln(cell.get(self.lane)) + if is_open { 0.0 } else { finish }
        };
        let ln_weights = column.iter().zip(&plan.boundary.weights[1]).map(ln_weight);
        let top = ln_weights.clone().fold(f64::MIN, f64::max);
        let weights: Vec<_> = ln_weights
            .map(|ln_weight| (ln_weight - top).exp())
            .collect();
        let total = weights.iter().sum();
        weighted((0..).zip(weights), total, random)
    }
}
