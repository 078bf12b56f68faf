//! Stretches of the sequences, which the engine runs as records of their own.

use super::scales::spread_out;
use crate::annotation::Sequence;
use crate::annotation::walker::Piece;
use crate::runtime::{Constraint, Engine, Evidence, Run};
use std::ops::Range;

/// A stretch of a sequence, with the constraint on its paths.
#[derive(Clone)]
pub struct Window {
    /// An index into the sequences.
    pub sequence: usize,
    pub piece: Piece,
    /// Counted from the start of the stretch.
    pub runs: Vec<Run>,
}

impl Window {
    /// Some positions of a piece. `runs` are those of the whole sequence.
    pub fn new(sequence: usize, whole: &Piece, range: Range<usize>, runs: &[Run]) -> Self {
        Self {
            sequence,
            runs: Run::inside(runs, &range).collect(),
            piece: Piece {
                open_start: whole.open_start || range.start > whole.range.start,
                open_end: whole.open_end || range.end < whole.range.end,
                range,
            },
        }
    }

    pub fn len(&self) -> usize {
        self.piece.range.len()
    }

    /// The stretch as a record. It has its constraint only if the `sets` of its runs are given.
    pub fn record<'a>(
        &'a self,
        all: &[Sequence<'a>],
        sets: Option<&'a [Vec<bool>]>,
    ) -> Evidence<'a> {
        let runs = &self.runs;
        Evidence {
            constraint: sets.map(|sets| Constraint { sets, runs }),
            open_start: self.piece.open_start,
            open_end: self.piece.open_end,
            ..all[self.sequence].evidence.slice(self.piece.range.clone())
        }
    }
}

/// About this many `positions`, in windows of at most `size` from all over the sequences.
pub fn sample(sequences: &[Sequence], positions: usize, size: usize) -> Vec<Window> {
    let lengths = || sequences.iter().map(|it| it.evidence.len());
    let starts = lengths().map(|length| (0..length).step_by(size));
    let count: usize = starts.clone().map(|it| it.len()).sum();
    let wanted = count as f64 * positions as f64 / lengths().sum::<usize>() as f64;
    let mut chosen = spread_out(wanted.ceil() as usize, count).peekable();
    let all = (starts.enumerate()).flat_map(|(index, starts)| starts.map(move |it| (index, it)));
    let kept = (all.enumerate()).filter(|(number, _)| chosen.next_if_eq(number).is_some());
    Vec::from_iter(kept.map(|(_, (index, start))| {
        let record = sequences[index].evidence;
        let whole = Piece::new(0..record.len(), false);
        let range = start..record.len().min(start.saturating_add(size));
        Window::new(index, &whole, range, own_runs(&record))
    }))
}

/// Cuts all that lies between assembly gaps into windows of at most `size` positions. Their order
/// is such that any few in a row are spread over all the data.
pub fn windows(engine: &Engine, sequences: &[Sequence], size: usize) -> Vec<Window> {
    let mut windows = Vec::new();
    for (sequence, Sequence { evidence, .. }) in sequences.iter().enumerate() {
        let runs = own_runs(evidence);
        for range in engine.pieces(*evidence) {
            let (count, piece) = (range.len().div_ceil(size), Piece::new(range.clone(), false));
            let edge = |index: usize| range.start + range.len() * index / count;
            let ranges = (0..count).map(|index| edge(index)..edge(index + 1));
            windows.extend(ranges.map(|range| Window::new(sequence, &piece, range, runs)));
        }
    }
    // The factor is 2³² over the golden ratio.
    let mut numbered = Vec::from_iter((0_u32..).zip(windows));
    numbered.sort_by_key(|(number, _)| number.wrapping_mul(0x9E37_79B9));
    numbered.into_iter().map(|(_, window)| window).collect()
}

fn own_runs<'a>(record: &Evidence<'a>) -> &'a [Run] {
    record.constraint.map_or(&[], |it| it.runs)
}
