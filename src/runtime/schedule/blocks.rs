//! Pieces cut into blocks. A block has alpha at its start and beta at its end, so it can be run
//! without its neighbours.

use super::checkpoints::{Checkpoint, Checkpoints, KEPT_BYTES};
use crate::runtime::evidence::NoPath;
use crate::runtime::gaps::{Piece, add_outcomes};
use crate::runtime::kernel::graph::Direction;
use crate::runtime::kernel::semiring::{Scalar, Summing};
use crate::runtime::prepared::{Call, Kernel};
use crate::runtime::workers;
use crate::vector::{LANES, Lanes};
use std::borrow::Cow;
use std::iter;
use std::ops::{ControlFlow, Range};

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
    /// The vectors before the first and, going backward, before the last position of the
    /// [`span`](Self::span). `None` at an end of the piece.
    pub starts: [Option<Checkpoint<'a>>; 2],
    /// Whether it is a whole record that has not been scored yet.
    pub unscored: bool,
    /// Whether it, or a neighbour in its piece, starts from a guess.
    pub is_guessed: bool,
    /// If it is too long to keep alpha whole, the length of the [parts](super::parts) that it is run in.
    pub part_length: Option<usize>,
    /// For such a part, whether another part comes before it, and after it.
    pub has_neighbours: [bool; 2],
}

/// What a block found at its ends.
#[derive(Clone, Default)]
pub struct Ends {
    /// What it adds to its record's ln P. This is used only if the block is unscored or guessed.
    pub ln_p: f64,
    /// If it started from a guess, the first and the last position of its span.
    pub seams: Option<Box<[Seam; 2]>>,
    /// If it is a part that follows another, beta at its first position.
    pub beta: Vec<f64>,
}

/// The nodes' values at one position.
#[derive(Clone, Default)]
pub struct Seam {
    /// ln alpha, plus an unknown number that is the same for all nodes.
    pub ln_alpha: Vec<f64>,
    pub gamma: Vec<f64>,
}

impl Ends {
    /// Those of a block that has only its ln P to tell.
    pub fn scored(ln_p: f64) -> Self {
        Self {
            ln_p,
            ..Self::default()
        }
    }
}

impl<'a> Block<'a> {
    /// A block that starts from exact vectors, and whose record is scored.
    pub fn new(
        piece: &'a Piece<'a>,
        positions: Range<usize>,
        starts: [Option<Checkpoint<'a>>; 2],
    ) -> Self {
        Self {
            piece,
            positions,
            starts,
            unscored: false,
            is_guessed: false,
            part_length: None,
            has_neighbours: [false; 2],
        }
    }

    /// Whether its paths may stop in any node, because the record goes on after it.
    pub fn is_open(&self) -> bool {
        self.piece.open_end || self.positions.end < self.piece.len()
    }

    /// The positions that are run: its own, and the next for the transitions into it.
    pub fn span(&self) -> Range<usize> {
        self.positions.start..self.piece.len().min(self.positions.end + 1)
    }

    pub fn is_wide(&self) -> bool {
        (self.starts.iter()).any(|start| matches!(start, Some(Checkpoint::Wide(_))))
    }

    /// The vector that a run in one direction starts from.
    pub fn start<R: Summing>(
        &self,
        kernel: Kernel<'a, R>,
        direction: Direction,
    ) -> Cow<'a, [Scalar<R>]> {
        match self.starts[direction as usize] {
            Some(checkpoint) => checkpoint.widened::<R>().into(),
            None => kernel.plan.boundary.start(self.piece, direction).into(),
        }
    }

    /// For an unscored block that gave `ln_p`: its record, and that ln P or where the last path died.
    pub fn outcome(&self, call: Call, ln_p: f64) -> Option<(usize, Result<f64, NoPath>)> {
        let outcome = || match ln_p {
            f64::NEG_INFINITY => {
                let spacing = Some(self.piece.len());
                Checkpoints::new(call, &[self.piece], Direction::Forward, spacing).outcomes[0]
            }
            _ => Ok(ln_p),
        };
        self.unscored.then(|| (self.piece.record, outcome()))
    }
}

pub struct Blocks<'a> {
    spacing: usize,
    /// The pieces that may have a path. One that is cut has its index in `forward` and in `backward`.
    pieces: Vec<(&'a Piece<'a>, Option<[usize; 2]>)>,
    forward: Checkpoints<'a>,
    backward: Option<Checkpoints<'a>>,
}

impl<'a> Blocks<'a> {
    /// Blocks with forward vectors only. Adds the ln P of all but the [`unscored`](Block::unscored)
    /// records to `outcomes`.
    pub fn forward_only(
        call: Call<'a>,
        pieces: &'a [Piece<'a>],
        outcomes: &mut [Result<f64, NoPath>],
    ) -> Self {
        let total: usize = pieces.iter().map(Piece::len).sum();
        let spacing = spacing(call, total);
        let longest_whole = longest_whole(call, total);
        // A record of several pieces must be known to have a path before any of it is reported.
        let is_cut = |record: &[Piece]| record.len() > 1 || record[0].len() > longest_whole;
        let records = || pieces.chunk_by(|a, b| a.record == b.record);
        let cut = Vec::from_iter(records().filter(|record| is_cut(record)).flatten());
        let forward = Checkpoints::new(call, &cut, Direction::Forward, Some(spacing));
        add_outcomes(cut, forward.outcomes.iter().copied(), outcomes);

        let (mut listed, mut numbers) = (Vec::with_capacity(pieces.len()), [0, 0]);
        for record in records() {
            let (is_cut, is_alive) = (is_cut(record), outcomes[record[0].record].is_ok());
            for piece in record {
                listed.extend(is_alive.then_some((piece, is_cut.then_some(numbers))));
                numbers[0] += usize::from(is_cut);
                numbers[1] += usize::from(is_cut && is_alive);
            }
        }
        Self {
            spacing,
            pieces: listed,
            forward,
            backward: None,
        }
    }

    /// The same, with backward vectors too.
    pub fn new(
        call: Call<'a>,
        pieces: &'a [Piece<'a>],
        outcomes: &mut [Result<f64, NoPath>],
    ) -> Self {
        let mut blocks = Self::forward_only(call, pieces, outcomes);
        let cut = blocks
            .pieces
            .iter()
            .filter(|(_, numbers)| numbers.is_some());
        let cut: Vec<_> = cut.map(|&(piece, _)| piece).collect();
        let spacing = Some(blocks.spacing);
        blocks.backward = Some(Checkpoints::new(call, &cut, Direction::Backward, spacing));
        blocks
    }

    fn of(
        &self,
        piece: &'a Piece<'a>,
        numbers: Option<[usize; 2]>,
    ) -> impl Iterator<Item = Block<'_>> {
        let spacing = numbers.map_or(piece.len(), |_| self.spacing);
        let forward = numbers
            .into_iter()
            .flat_map(|numbers| self.forward.of(numbers[0]));
        let backward = (numbers.zip(self.backward.as_ref()).into_iter())
            .flat_map(|(numbers, pass)| pass.of(numbers[1]).rev().skip(1));
        let starts = iter::once(None)
            .chain(forward.map(Some))
            .zip(backward.map(Some).chain(iter::repeat(None)));
        let block = move |(first, starts): (usize, (_, _))| Block {
            unscored: numbers.is_none(),
            ..Block::new(
                piece,
                first..piece.len().min(first + spacing),
                starts.into(),
            )
        };
        (0..piece.len()).step_by(spacing).zip(starts).map(block)
    }

    /// Every block, in order.
    pub fn all(&self) -> impl Iterator<Item = Block<'_>> {
        (self.pieces.iter()).flat_map(|&(piece, numbers)| self.of(piece, numbers))
    }

    /// Gives `run` the blocks in [`tasks`], on any thread, and `consume` its results in order. Adds
    /// the ln P of the unscored records to `outcomes`.
    pub fn stream<T: Send>(
        &self,
        call: Call,
        positions: usize,
        outcomes: &mut [Result<f64, NoPath>],
        run: impl Fn(&[Block]) -> (T, Vec<Ends>) + Sync,
        mut consume: impl FnMut(T) -> ControlFlow<()>,
    ) {
        let job = |task: Vec<Block>| {
            let (result, ends) = run(&task);
            (call.progress)(length_of(&task));
            let scored =
                iter::zip(&task, ends).filter_map(|(it, ends)| it.outcome(call, ends.ln_p));
            (result, scored.collect::<Vec<_>>())
        };
        let work = (call.model).work(self.pieces.iter().map(|(piece, _)| piece.len()).sum());
        workers::stream(
            tasks(self.all(), positions),
            work,
            job,
            |(result, scored)| {
                for (record, outcome) in scored {
                    outcomes[record] = outcome;
                }
                consume(result)
            },
        );
    }
}

/// The positions in some blocks.
pub fn length_of(blocks: &[Block]) -> usize {
    blocks.iter().map(|block| block.positions.len()).sum()
}

/// Blocks in order, in lists that fill their lanes and have about `positions` positions.
pub fn tasks<'a>(
    mut blocks: impl Iterator<Item = Block<'a>>,
    positions: usize,
) -> impl Iterator<Item = Vec<Block<'a>>> {
    iter::from_fn(move || {
        let (mut task, mut length) = (Vec::new(), 0);
        while (length < positions || task.len() % LANES != 0)
            && let Some(block) = blocks.next()
        {
            length += block.positions.len();
            task.push(block);
        }
        (!task.is_empty()).then_some(task)
    })
}

/// The memory that one position of eight blocks takes.
pub fn column_bytes(call: Call) -> usize {
    (call.model.tables.begin() as usize + call.model.emissions.kept_cells()) * size_of::<Lanes>()
}

/// The longest record that is a block by itself, among pieces of `total` positions.
pub fn longest_whole(call: Call, total: usize) -> usize {
    (WHOLE_BYTES / column_bytes(call))
        .min(total / (LANES / 2))
        .max(spacing(call, total))
}

/// The length of a block, for pieces of `total` positions.
pub fn spacing(call: Call, total: usize) -> usize {
    let in_cache = (CACHE_BYTES / column_bytes(call)).max(SHORTEST_BLOCK);
    // Past the square root, longer blocks would take more memory than fewer checkpoints save.
    let in_memory = (total.saturating_mul(call.model.tables.nodes.len() * size_of::<f64>())
        / KEPT_BYTES)
        .min((total / 32).isqrt());
    // Cutting a short record takes two runs with lanes across states, and saves most of two in one lane.
    let is_worth_cutting = total < LANES * in_cache
        && call.model.tables.begin() as usize > LANES
        && call.sum().is_some_and(Kernel::prefers_states);
    let shortest = if is_worth_cutting {
        1
    } else {
        4 * SHORTEST_BLOCK
    };
    (in_cache.max(in_memory)).min(total.div_ceil(LANES).max(shortest))
}
