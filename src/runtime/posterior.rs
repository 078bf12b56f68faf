//! The probability of each label at each position, given the whole sequence.
//!
//! The rows of a genome do not fit in memory. So the caller turns each few rows into a *digest*, such
//! as lines of text or a sum, and only the digests are kept.

use super::evidence::{Evidence, NoPath};
use super::forward_backward;
use super::kernel::semiring::Summing;
use super::prepared::{Call, Kernel};
use super::schedule::blocks::{Block, Blocks, Ends};
use super::schedule::guesses::fold_blocks;
use super::silent::Joining;
use super::slab::{Members, Observer, Slab};
use super::workers::{Lent, Pool, SharedLists, room};
use crate::tables::{Node, Tables};
use crate::vector::{LANES, Lanes, members, vectorized};
use std::ops::{ControlFlow, Range};

/// The values in a task, whose digests wait in memory until their turn.
const TASK_VALUES: usize = 1 << 19;
/// What a row takes in a digest besides its values, in values: a name and a position.
const ROW_OVERHEAD: usize = 6;
/// A digest has about this many values, so that those of eight lanes stay in the cache.
const DIGEST_VALUES: usize = 1536;

/// The posteriors of a slab as cells, and each lane's rows that wait for their digest.
static BUFFERS: Pool<(Vec<Lanes>, Vec<Lanes>)> = Pool::new();

/// Which nodes each column of a posterior sums.
#[derive(Clone, Debug)]
pub struct Groups {
    /// Each node's column, if it has one.
    pub of_node: Vec<Option<u32>>,
    /// The number of columns.
    pub count: usize,
}

impl Groups {
    fn by(tables: &Tables, count: usize, group: impl Fn(&Node) -> u32) -> Self {
        Self {
            of_node: tables.nodes.iter().map(group).map(Some).collect(),
            count,
        }
    }

    /// A column for each of [`Tables::labels`].
    pub fn labels(tables: &Tables) -> Self {
        Self::by(tables, tables.labels.len(), |node| {
            tables.states[node.state as usize].label
        })
    }

    /// A column for each of [`Tables::states`].
    pub fn states(tables: &Tables) -> Self {
        Self::by(tables, tables.states.len(), |node| node.state)
    }

    /// A column for each of [`Tables::nodes`].
    pub fn nodes(tables: &Tables) -> Self {
        Self {
            of_node: (0..tables.nodes.len() as u32).map(Some).collect(),
            count: tables.nodes.len(),
        }
    }
}

/// The posteriors of consecutive positions of one record.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// An index into the records that were given.
    pub record: usize,
    /// The first row's position in its record, from 0.
    pub start: usize,
    /// One row of [`Groups::count`] values for each position.
    pub values: &'a [f64],
}

/// Writes each record's posteriors into its table.
pub fn fill(
    call: Call,
    records: &[Evidence],
    groups: &Groups,
    tables: &mut [&mut [f64]],
) -> Vec<Result<f64, NoPath>> {
    let shared = SharedLists::new(tables.iter_mut().map(|table| &mut **table));
    let copy = |rows: Rows| shared.write(rows.record, rows.start * groups.count, rows.values);
    let (pieces, outcomes) = (call.cut(records), digest(call, records, groups, copy).1);
    drop(shared);
    let with_path = pieces.iter().filter(|piece| outcomes[piece.record].is_ok());
    let mut pieces = with_path.peekable();
    for (record, table) in tables.iter_mut().enumerate() {
        let mut written = 0;
        while let Some(piece) = pieces.next_if(|piece| piece.record == record) {
            table[written..piece.offset * groups.count].fill(0.0);
            written = piece.range().end * groups.count;
        }
        table[written..].fill(0.0);
    }
    outcomes
}

/// Every digest in order, and each record's ln P.
pub fn digest<T: Send>(
    call: Call,
    records: &[Evidence],
    groups: &Groups,
    digest: impl Fn(Rows) -> T + Sync,
) -> (Vec<T>, Vec<Result<f64, NoPath>>) {
    let (members, positions) = (members_of(groups), task_positions(groups.count));
    let run = |blocks: &[Block]| digest_blocks(call, blocks, &members, &digest);
    fold_blocks(call, records, positions, run, Vec::new, Vec::extend)
}

/// Gives `consume` each digest as soon as it is final, and returns each record's ln P.
pub fn stream<T: Send>(
    call: Call,
    records: &[Evidence],
    groups: &Groups,
    digest: impl Fn(Rows) -> T + Sync,
    mut consume: impl FnMut(T) -> ControlFlow<()>,
) -> Vec<Result<f64, NoPath>> {
    let (pieces, members) = (call.cut(records), members_of(groups));
    let mut outcomes = call.outcomes_before_pieces(records, Joining::SUM);
    let run = |blocks: &[Block]| digest_blocks(call, blocks, &members, &digest);
    let positions = task_positions(groups.count);
    let blocks = Blocks::new(call, &pieces, &mut outcomes);
    blocks.stream(call, positions, &mut outcomes, run, |digests| {
        digests.into_iter().try_for_each(&mut consume)
    });
    outcomes
}

fn members_of(groups: &Groups) -> Members {
    Members::new(groups.count, groups.of_node.len(), |node| {
        groups.of_node[node]
    })
}

/// The positions in a task whose rows have this width.
pub fn task_positions(width: usize) -> usize {
    TASK_VALUES / (width + ROW_OVERHEAD) + 1
}

fn digest_blocks<T>(
    call: Call,
    blocks: &[Block],
    members: &Members,
    digest: &impl Fn(Rows) -> T,
) -> (Vec<T>, Vec<Ends>) {
    let mut digester = Digester {
        members,
        digest,
        digests: Vec::with_capacity(blocks.len()),
        buffers: BUFFERS.lend(),
        times: 0..0,
        most_rows: 0,
    };
    let ends = forward_backward::run(call, blocks, &mut digester);
    digester.digests.sort_by_key(|&(place, _)| place);
    let digests = digester.digests.into_iter().map(|(_, digest)| digest);
    (digests.collect(), ends)
}

/// Gathers the slabs of a batch, and turns them into rows for each lane.
struct Digester<'a, T, Digest> {
    members: &'a Members,
    digest: &'a Digest,
    /// Each with its record and first position.
    digests: Vec<((usize, usize), T)>,
    buffers: Lent<'static, (Vec<Lanes>, Vec<Lanes>)>,
    /// The times that wait. Their rows are at the end of each list, which has room for `most_rows`.
    times: Range<usize>,
    most_rows: usize,
}

impl<T, Digest: Fn(Rows) -> T> Observer for Digester<'_, T, Digest> {
    const COUNTS_TRANSITIONS: bool = false;
    const SLAB_CELLS: usize = 256;

    fn observe<R: Summing>(&mut self, kernel: Kernel<R>, slab: &Slab<R::Cell>) {
        let groups = self.members.groups();
        if self.times.len() + slab.times.len() > self.most_rows {
            self.flush(slab);
        }
        if self.times.is_empty() {
            self.most_rows = (DIGEST_VALUES / groups.max(1)).max(slab.times.len());
        }
        self.times = slab.times.start..slab.times.end + self.times.len();
        let (first, stride) = (self.first_value(), self.stride());
        let (cells, lists) = &mut *self.buffers;
        let lists = &mut bytemuck::cast_slice_mut(room(lists, stride))[first..];
        vectorized!(kernel.model.level, simd => slab.write_rows::<R, _>(simd, self.members, cells, lists, stride));
        if self.times.start == 0 {
            self.flush(slab);
        }
    }
}

impl<T, Digest: Fn(Rows) -> T> Digester<'_, T, Digest> {
    /// The values from one lane's list to the next: an odd number of cache lines, so that the lists
    /// do not compete for one place in the cache.
    fn stride(&self) -> usize {
        ((self.most_rows * self.members.groups()).div_ceil(LANES) | 1) * LANES
    }

    /// Where the rows that wait start in a lane's list.
    fn first_value(&self) -> usize {
        self.stride() - self.times.len() * self.members.groups()
    }

    fn flush<C>(&mut self, slab: &Slab<C>) {
        let (first, stride) = (self.first_value(), self.stride());
        let (times, groups) = (std::mem::take(&mut self.times), self.members.groups());
        if times.is_empty() {
            return;
        }
        let lists: &[f64] = &bytemuck::cast_slice(&self.buffers.1)[first..];
        for lane in members(slab.alive) {
            let (piece, positions) = (slab.blocks[lane].piece, &slab.blocks[lane].positions);
            let start = slab.stretches.start(lane);
            let own = times.start.max(start)..times.end.min(start + positions.len());
            if !own.is_empty() {
                let rows = Rows {
                    record: piece.record,
                    start: piece.offset + positions.start + own.start - start,
                    values: &lists[lane * stride + (own.start - times.start) * groups..]
                        [..own.len() * groups],
                };
                self.digests
                    .push(((rows.record, rows.start), (self.digest)(rows)));
            }
        }
    }
}
