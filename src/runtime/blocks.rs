//! Pieces cut into blocks that know their forward and backward vectors, and so stand alone.

use super::checkpoints::{Checkpoint, Checkpoints, KEPT_BYTES};
use super::evidence::NoPath;
use super::kernel::graph::Direction;
use super::kernel::vector::{LANES, Lanes};
use super::pieces::Piece;
use super::prepared::Prepared;
use std::iter;
use std::ops::Range;

/// The forward columns of eight blocks should fit into this much cache.
const CACHE_BYTES: usize = 256 << 10;
/// Running a piece whole saves two passes of four, and is worth this many bytes of columns.
const WHOLE_BYTES: usize = 8 << 20;
/// Below this, loading a block's vectors costs more than the cache saves.
const SHORTEST_BLOCK: usize = 64;

#[derive(Clone)]
pub struct Block<'a> {
    pub piece: &'a Piece<'a>,
    pub positions: Range<usize>,
    /// The number of positions that are run: its own, and the next for the transitions into it.
    pub span: usize,
    /// The vectors before the first and, going backward, before the last of the
    /// [`span`](Self::span). `None` at the rim of the piece.
    pub starts: [Option<Checkpoint<'a>>; 2],
    /// Whether it is a whole record that has not been scored yet.
    pub unscored: bool,
}

impl Block<'_> {
    pub fn is_wide(&self) -> bool {
        self.starts
            .iter()
            .any(|start| matches!(start, Some(Checkpoint::Wide(_))))
    }
}

pub struct Blocks<'a> {
    spacing: usize,
    /// The pieces that may have a path, and for each that is cut, its numbers in the two passes.
    pieces: Vec<(&'a Piece<'a>, Option<[usize; 2]>)>,
    passes: [Checkpoints<'a>; 2],
}

impl<'a> Blocks<'a> {
    /// Adds the ln P of all but the [`unscored`](Block::unscored) records to `outcomes`.
    pub fn new(
        model: &'a Prepared,
        pieces: &'a [Piece<'a>],
        outcomes: &mut [Result<f64, NoPath>],
    ) -> Self {
        let total: usize = pieces.iter().map(Piece::len).sum();
        let spacing = spacing(model, total);
        let longest_whole = (WHOLE_BYTES / column_bytes(model))
            .min(total / (LANES / 2))
            .max(spacing);
        // A record of several pieces must be known to have a path before any of it is reported.
        let is_cut = |record: &[Piece]| record.len() > 1 || record[0].len() > longest_whole;
        let records = || pieces.chunk_by(|a, b| a.record == b.record);
        let cut: Vec<_> = records()
            .filter(|record| is_cut(record))
            .flatten()
            .collect();
        let forward = Checkpoints::new(model, &cut, Direction::Forward, Some(spacing));
        super::pieces::add_outcomes(
            cut.iter().copied().zip(forward.outcomes.iter().copied()),
            outcomes,
        );

        let (mut alive, mut listed, mut number) = (Vec::new(), Vec::with_capacity(pieces.len()), 0);
        for record in records() {
            for piece in record
                .iter()
                .filter(|piece| outcomes[piece.record].is_ok())
                .zip(number..)
            {
                listed.push((piece.0, is_cut(record).then_some([piece.1, alive.len()])));
                alive.extend(is_cut(record).then_some(piece.0));
            }
            number += if is_cut(record) { record.len() } else { 0 };
        }
        let backward = Checkpoints::new(model, &alive, Direction::Backward, Some(spacing));
        Self {
            spacing,
            pieces: listed,
            passes: [forward, backward],
        }
    }

    fn of(
        &self,
        piece: &'a Piece<'a>,
        numbers: Option<[usize; 2]>,
    ) -> impl Iterator<Item = Block<'_>> {
        let spacing = numbers.map_or(piece.len(), |_| self.spacing);
        let forward = numbers
            .into_iter()
            .flat_map(|numbers| self.passes[0].of(numbers[0]));
        let backward = numbers
            .into_iter()
            .flat_map(|numbers| self.passes[1].of(numbers[1]).rev().skip(1));
        let starts = iter::once(None)
            .chain(forward.map(Some))
            .zip(backward.map(Some).chain(iter::repeat(None)));
        (0..piece.len())
            .step_by(spacing)
            .zip(starts)
            .map(move |(first, starts)| Block {
                piece,
                positions: first..piece.len().min(first + spacing),
                span: (piece.len() - first).min(spacing + 1),
                starts: starts.into(),
                unscored: numbers.is_none(),
            })
    }

    /// Every block in order, in lists that fill their lanes and have about `symbols` positions.
    pub fn tasks(&self, symbols: usize) -> impl Iterator<Item = Vec<Block<'_>>> {
        let mut blocks = self
            .pieces
            .iter()
            .flat_map(|&(piece, numbers)| self.of(piece, numbers));
        iter::from_fn(move || {
            let (mut task, mut length) = (Vec::new(), 0);
            while let Some(block) = (length < symbols || task.len() % LANES != 0)
                .then(|| blocks.next())
                .flatten()
            {
                length += block.positions.len();
                task.push(block);
            }
            (!task.is_empty()).then_some(task)
        })
    }
}

fn column_bytes(model: &Prepared) -> usize {
    model.tables.begin() as usize * size_of::<Lanes>()
}

/// The length of a block, for pieces of `total` symbols.
fn spacing(model: &Prepared, total: usize) -> usize {
    let in_cache = (CACHE_BYTES / column_bytes(model)).clamp(SHORTEST_BLOCK, 1024);
    // Past the square root, longer blocks would take more memory than fewer checkpoints save.
    let in_memory =
        (total.saturating_mul(column_bytes(model) / LANES) / KEPT_BYTES).min((total / 32).isqrt());
    let shortest = if total < LANES * in_cache && model.sum().is_some_and(|sum| sum.solo_pays()) {
        1
    } else {
        4 * SHORTEST_BLOCK
    };
    let filling_lanes = total.div_ceil(LANES).max(shortest);
    in_cache.max(in_memory).min(filling_lanes)
}
