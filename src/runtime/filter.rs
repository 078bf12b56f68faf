//! Filtering: the probability of each label given the past alone.
//!
//! That is alpha divided by its sum. The sum is P(the observations so far), so the *surprise* of one
//! more observation is −ln of the sum after it, over the sum before.

use super::evidence::{Evidence, NoPath};
use super::gaps::Piece;
use super::kernel::graph::Direction;
use super::kernel::semiring::Summing;
use super::posterior::{Groups, Rows, task_positions};
use super::prepared::{Call, Kernel, narrow_or_wide};
use super::schedule::blocks::{Block, Blocks, Ends, spacing};
use super::schedule::checkpoints::Checkpoint;
use super::schedule::columns::{Columns, MEMORY, Stretches};
use crate::vector::cell::Cell;
use crate::vector::transpose::write_lanes;
use crate::vector::{LANES, LaneSet, Lanes, vectorized};
use fearless_simd::{Simd, f64x8, prelude::*};
use std::ops::ControlFlow;

/// What a filtered row holds: the probability of each of `now`, the surprise in nats, and then the
/// probability of each of `next` at the next position. In a model with `end`, those sum to less than 1.
#[derive(Clone, Debug)]
pub struct FilterColumns {
    pub now: Groups,
    pub next: Option<Groups>,
}

impl FilterColumns {
    /// The length of a row.
    pub fn width(&self) -> usize {
        self.now.count + 1 + self.next.as_ref().map_or(0, |next| next.count)
    }
}

/// What a filter knows of the observations so far. The default has seen none.
#[derive(Clone, Debug, Default)]
pub struct FilterState {
    /// The forward vector before the last observation, unless that is the first.
    vector: Vec<[f64; 2]>,
    is_wide: bool,
}

/// Gives `consume` the digest of each block of rows in order. Returns whether each record has a path.
pub fn stream<T: Send>(
    call: Call,
    records: &[Evidence],
    columns: &FilterColumns,
    digest: impl Fn(Rows) -> T + Sync,
    mut consume: impl FnMut(T) -> ControlFlow<()>,
) -> Vec<Result<(), NoPath>> {
    let mut prefixes = records.to_vec();
    prefixes.iter_mut().for_each(|it| it.open_end = true);
    let pieces = Call { gap: 0, ..call }.cut(&prefixes);
    let mut outcomes = vec![Ok(0.0); records.len()];
    let job = |task: &[Block]| {
        let (mut digests, mut ends) = (Vec::new(), Vec::new());
        for batch in task.chunks(LANES) {
            let filtered = run(call, batch, columns);
            for (lane, block) in batch.iter().enumerate() {
                let rows = filtered.rows(lane, block, columns.width());
                let has_path =
                    count_possible(rows.values, columns) * columns.width() == rows.values.len();
                ends.push(Ends::scored(if has_path { 0.0 } else { f64::NEG_INFINITY }));
                digests.extend((has_path && !rows.values.is_empty()).then(|| digest(rows)));
            }
        }
        (digests, ends)
    };
    let positions = task_positions(columns.width());
    let blocks = Blocks::forward_only(call, &pieces, &mut outcomes);
    blocks.stream(call, positions, &mut outcomes, job, |digests| {
        digests.into_iter().try_for_each(&mut consume)
    });
    outcomes.into_iter().map(|it| it.map(drop)).collect()
}

/// Appends to `rows` one for each position of `record` after the first `known`.
pub fn more(
    call: Call,
    state: &mut FilterState,
    record: Evidence,
    known: usize,
    columns: &FilterColumns,
    rows: &mut Vec<f64>,
) -> Result<(), NoPath> {
    let mut done = known;
    while done < record.len() {
        let record = Evidence {
            open_start: record.open_start || !state.vector.is_empty(),
            open_end: true,
            ..record
        };
        let end = record.len().min(done + spacing(call, record.len()));
        let narrow: Vec<_> = state.vector.iter().map(|value| value[0]).collect();
        let start = if state.is_wide {
            Checkpoint::Wide(&state.vector)
        } else {
            Checkpoint::Narrow(&narrow)
        };
        let piece = Piece::new(&record, 0, 0..end);
        let starts = [(!state.vector.is_empty()).then_some(start), None];
        let block = Block::new(&piece, done.saturating_sub(1)..end, starts);
        let filtered = run(call, std::slice::from_ref(&block), columns);
        let values = filtered.rows(0, &block, columns.width()).values;
        let values = &values[values.len() - (end - done) * columns.width()..];
        let possible = count_possible(values, columns);
        rows.extend(&values[..possible * columns.width()]);
        let position = done + possible;
        if position < end {
            return Err(NoPath { position });
        }
        (*state, done) = (filtered.state, end);
    }
    Ok(())
}

/// The number of rows before the first whose observation is impossible.
fn count_possible(values: &[f64], columns: &FilterColumns) -> usize {
    let rows = values.chunks_exact(columns.width());
    // After an impossible row all rows are impossible, so the last one tells whether there is any.
    let is_possible = |row: &[f64]| row[columns.now.count].is_finite();
    if rows.clone().next_back().is_none_or(is_possible) {
        rows.len()
    } else {
        rows.take_while(|row| is_possible(row)).count()
    }
}

/// The rows of a batch.
struct Filtered {
    /// Each lane's rows, `stride` values apart.
    lists: Vec<f64>,
    stride: usize,
    times: usize,
    /// That of the first lane.
    state: FilterState,
}

impl Filtered {
    /// A surprise needs the position before, so a block has the rows of its span but for the first.
    fn rows(&self, lane: usize, block: &Block, width: usize) -> Rows<'_> {
        let span = block.span();
        let start = span.start + usize::from(span.start > 0);
        let own = (self.times - (span.end - start)) * width..self.times * width;
        Rows {
            record: block.piece.record,
            start,
            values: &self.lists[lane * self.stride..][own],
        }
    }
}

fn run(call: Call, blocks: &[Block], columns: &FilterColumns) -> Filtered {
    let is_narrow = !blocks.iter().any(Block::is_wide);
    narrow_or_wide!(call, is_narrow, kernel => run_in(kernel, blocks, columns))
}

/// `None` if the semiring is too narrow.
fn run_in<R: Summing>(
    kernel: Kernel<R>,
    blocks: &[Block],
    columns: &FilterColumns,
) -> Option<Filtered> {
    let stretches = &Stretches::new(blocks.iter().map(|block| (block.piece, block.span())));
    let height = kernel.plan.layout(Direction::Forward).height;
    let times = stretches.end;
    let mut memory = MEMORY.lend();
    let mut forward = Columns::new(&mut memory, times, [height, height, 0]).with_ln_scales(times);
    let stager = &mut kernel.stager(stretches.is_constrained());
    forward.fill_blocks(kernel, stager, stretches, blocks, |_| true)?;

    let mut cells = vec![Lanes::default(); times * columns.width()];
    let (stride, mut lists) = (cells.len(), vec![0.0; cells.len() * LANES]);
    let too_small = vectorized!(kernel.model.level, simd => {
        let too_small = write_rows::<R, _>(simd, &forward, stretches, columns, &mut cells);
        write_lanes(simd, &cells, #[inline(always)] |cell| cell.load(simd), &mut lists, stride);
        too_small
    });
    let before_last = times.checked_sub(2).map_or(&[][..], |time| {
        &forward.reach[time * height..][..kernel.plan.nodes]
    });
    let state = FilterState {
        vector: before_last.iter().map(|it| R::parts(it.get(0))).collect(),
        is_wide: R::WIDE,
    };
    (too_small == 0).then_some(Filtered {
        lists,
        stride,
        times,
        state,
    })
}

/// Returns the lanes whose sum was too small to divide by.
#[inline(always)]
fn write_rows<R: Summing, S: Simd>(
    simd: S,
    forward: &Columns<R::Cell>,
    stretches: &Stretches,
    columns: &FilterColumns,
    cells: &mut [Lanes],
) -> LaneSet {
    let (nodes, mut too_small) = (columns.now.of_node.len(), 0);
    let starts = f64x8::from_fn(simd, |lane| stretches.start(lane) as f64);
    let mut ln_before = f64x8::splat(simd, 0.0);
    for (time, row) in (0..stretches.end).zip(cells.chunks_exact_mut(columns.width())) {
        let alpha = &forward.at(time)[..nodes];
        let mut total = alpha[0].load(simd);
        for cell in &alpha[1..] {
            total = R::plus(total, cell.load(simd));
        }
        let ((inverse, small), ln_total) = (R::inverse(total), R::ln_all(total));
        too_small |= small & ln_total.is_finite().to_bitmask();
        ln_before = (starts.simd_eq(time as f64)).select(f64x8::splat(simd, 0.0), ln_before);
        let surprise = ln_before - ln_total - forward.ln_scales[time].load(simd);
        (row[columns.now.count], ln_before) = (Lanes::store(surprise), ln_total);
        let (now, next) = row.split_at_mut(columns.now.count + 1);
        let reach = &forward.reach[time * forward.height..];
        for (groups, values, sums) in [
            (Some(&columns.now), alpha, now),
            (columns.next.as_ref(), reach, next),
        ] {
            for (group, value) in groups.iter().flat_map(|groups| &groups.of_node).zip(values) {
                if let Some(sum) = group.map(|group| &mut sums[group as usize]) {
                    let share = R::plain(R::times(value.load(simd), inverse));
                    *sum = Lanes::store(sum.load(simd) + share);
                }
            }
        }
    }
    too_small
}
