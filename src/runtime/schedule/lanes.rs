//! Eight chunks that run side by side, a lane each.

use super::alone::REPORT_STEPS;
use super::chunk::Chunk;
use super::cursor::Cursor;
use crate::runtime::emission::tile::Tile;
use crate::runtime::kernel::across_positions::factors::Factors;
use crate::runtime::kernel::across_positions::recurrence::{Keep, Recurrence};
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::semiring::{Scalar, Semiring};
use crate::runtime::prepared::Kernel;
use crate::vector::{LANES, LaneSet, Lanes, lanes_where, members};

/// Runs up to eight chunks until each ends or agrees with its run before, and tells how many steps
/// that took.
///
/// Unless `pointers` is empty, it is written for all lanes at once, so all run until all agree.
pub fn run_batch<R: Semiring>(
    kernel: Kernel<R>,
    direction: Direction,
    chunks: &mut [&mut Chunk<R>],
    pointers: &mut [Lanes],
) -> usize {
    let (layout, mut rows) = (kernel.plan.layout(direction), kernel.plan.rows.lend());
    let mut batch = Batch {
        kernel,
        direction,
        recurrence: kernel.recurrence(direction, &mut rows),
        is_traced: !pointers.is_empty(),
        cursors: [None; LANES],
        checkpoints: [0; LANES],
        active: 0,
        vector: Vec::new(),
    };
    batch.start(chunks);
    let mut stager = kernel.stager(chunks.iter().any(|chunk| chunk.piece.is_constrained()));
    let (most_steps, mut taken) = (stager.most_steps(), 0);
    // The first report comes at once, since a cancelled call still starts the batches that wait.
    let mut next_report = 0;
    while batch.active != 0 {
        if taken >= next_report {
            (kernel.progress)(0);
            next_report += REPORT_STEPS;
        }
        let tile = batch.next_tile(most_steps);
        let (table, remainder) = stager.stage(&tile);
        let factors = Factors::of_tile(table, tile.steps, direction);
        let first_word = taken * layout.pointer_map.packing.words;
        let keep = Keep {
            pointers: pointers.get_mut(first_word..).unwrap_or_default(),
            ..Keep::default()
        };
        (batch.recurrence).advance(factors, tile.steps, keep, |_, _| ());
        batch.recurrence.add_remainder(remainder);
        taken += tile.steps;
        batch.move_on(tile.steps, chunks);
    }
    taken
}

struct Batch<'k, 'a, R: Semiring> {
    kernel: Kernel<'k, R>,
    direction: Direction,
    recurrence: Recurrence<'k, R>,
    is_traced: bool,
    cursors: [Option<Cursor<'a>>; LANES],
    /// The number of each lane's next checkpoint.
    checkpoints: [usize; LANES],
    active: LaneSet,
    vector: Vec<Scalar<R>>,
}

impl<'a, R: Semiring> Batch<'_, 'a, R> {
    fn start(&mut self, chunks: &mut [&mut Chunk<'a, R>]) {
        for (lane, chunk) in chunks.iter_mut().enumerate() {
            if std::mem::take(&mut chunk.stale) || self.is_traced {
                let start = chunk.start_vector(self.kernel, self.direction);
                self.recurrence.start(lane, &start);
                self.cursors[lane] = Some(chunk.cursor(0));
                self.active |= 1 << lane;
            }
        }
    }

    /// The next steps, up to the nearest checkpoint of any lane.
    fn next_tile(&self, most_steps: usize) -> Tile<'a> {
        let cursors = self.cursors.iter().flatten();
        let steps = cursors.fold(most_steps, |steps, cursor| {
            steps.min(cursor.end - cursor.step)
        });
        let place =
            |cursor: Cursor<'a>| (cursor.piece, cursor.positions(self.direction, steps).start);
        Tile {
            lanes: self.cursors.map(|cursor| cursor.map(place)),
            steps,
        }
    }

    /// Keeps the outcome of each lane that has reached a checkpoint, and stops those that are done.
    fn move_on(&mut self, steps: usize, chunks: &mut [&mut Chunk<'a, R>]) {
        let (mut arrived, mut finished, mut open) = (0, 0, 0);
        for (lane, cursor) in self.cursors.iter_mut().enumerate() {
            if let Some(cursor) = cursor {
                cursor.step += steps;
                arrived |= LaneSet::from(cursor.step == cursor.end) << lane;
                finished |= LaneSet::from(cursor.step == cursor.piece.len()) << lane;
                open |= LaneSet::from(cursor.piece.open_end) << lane;
            }
        }
        if arrived | (self.recurrence.out_of_range & self.active) == 0 {
            return;
        }
        // Finishing comes first: rescaling changes the scale of every lane, but not its last column.
        if self.direction == Direction::Forward {
            let factors = &self.kernel.plan.boundary.finishes;
            let keep = |lane: usize, finish| chunks[lane].finish = Some(finish);
            self.recurrence.finish(finished, open, factors, None, keep);
        }
        let (agreed, ended) = self.record(arrived & !finished, chunks);
        let out_of_range = self.recurrence.out_of_range & self.active;
        members(out_of_range).for_each(|lane| chunks[lane].out_of_range = true);
        let done = finished | ended | out_of_range;
        let must_go_on = self.is_traced && self.active & !(done | agreed) != 0;
        let stopped = if must_go_on { done } else { done | agreed };
        self.active &= !stopped;
        for lane in members(stopped).take_while(|_| self.active != 0) {
            self.cursors[lane] = None;
            self.recurrence.stop(lane);
        }
    }

    /// Keeps the vectors of some lanes and sends them on to their next checkpoints. Returns those that
    /// agree with their run before, and those that have no more to run.
    fn record(&mut self, lanes: LaneSet, chunks: &mut [&mut Chunk<'a, R>]) -> (LaneSet, LaneSet) {
        let (mut agreed, mut dead) = (0, 0);
        if lanes != 0 {
            self.recurrence.rescale(lanes);
        }
        for lane in members(lanes) {
            self.vector.clear();
            self.vector.extend(self.recurrence.lane(lane));
            let ln_scale = self.recurrence.take_ln_scale(lane);
            let agrees = chunks[lane].record(self.checkpoints[lane], &self.vector, ln_scale);
            agreed |= LaneSet::from(agrees) << lane;
            dead |= LaneSet::from(ln_scale == f64::NEG_INFINITY) << lane;
            self.checkpoints[lane] += 1;
            self.cursors[lane] = Some(chunks[lane].cursor(self.checkpoints[lane]));
        }
        let has_ended = |lane: usize| self.cursors[lane].is_some_and(|next| next.step == next.end);
        (agreed, dead | lanes_where(lanes, has_ended))
    }
}
