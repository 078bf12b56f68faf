//! Records cut at their assembly gaps.

use super::evidence::{Constraint, Evidence, NoPath};
use crate::tables::{CodesRef, each_width};
use std::ops::Range;

/// A stretch of a record that is run as a sequence of its own. It is never empty.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub symbols: CodesRef<'a>,
    /// In the record's coordinates.
    pub constraint: Option<Constraint<'a>>,
    pub record: usize,
    /// Where the piece starts in its record.
    pub offset: usize,
    pub open_start: bool,
    pub open_end: bool,
}

impl<'a> Piece<'a> {
    pub fn new(evidence: &Evidence<'a>, record: usize, range: Range<usize>) -> Self {
        Self {
            constraint: evidence.constraint,
            record,
            offset: range.start,
            open_start: evidence.open_start && range.start == 0,
            open_end: evidence.open_end && range.end == evidence.symbols.len(),
            symbols: evidence.symbols.slice(range),
        }
    }

    pub fn len(&self) -> usize {
        self.symbols.len()
    }

    /// The set of nodes that the constraint, if there is one, allows at a position of the piece.
    pub fn set_at(&self, position: usize) -> Option<u32> {
        let runs = self.constraint?.runs;
        Some(runs[runs.partition_point(|run| run.end <= self.offset + position)].set)
    }

    /// Whether a node is in a set that [`set_at`](Self::set_at) gave.
    pub fn allows(&self, set: Option<u32>, node: usize) -> bool {
        self.constraint
            .zip(set)
            .is_none_or(|(constraint, set)| constraint.sets[set as usize][node])
    }

    /// Where the piece lies in its record.
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.len()
    }
}

/// Visits the stretches between runs of at least `gap` times `code`. A `gap` of 0 means never.
pub fn between_gaps(symbols: CodesRef, code: u32, gap: usize, mut visit: impl FnMut(Range<usize>)) {
    let mut start = 0;
    if gap > 0 {
        each_width!(CodesRef, symbols, list => {
            let is_gap = |symbol: &&_| u32::from(**symbol) == code;
            // A gap covers one of any `gap` positions in a row, so most need no look.
            let mut probe = gap - 1;
            while let Some(symbol) = list.get(probe) {
                if is_gap(&symbol) {
                    let first = probe - list[..probe].iter().rev().take_while(is_gap).count();
                    probe += list[probe..].iter().take_while(is_gap).count();
                    if probe - first >= gap {
                        if first > start {
                            visit(start..first);
                        }
                        start = probe;
                    }
                }
                probe = probe.saturating_add(gap);
            }
        });
    }
    if start < symbols.len() {
        visit(start..symbols.len());
    }
}

/// Adds each piece's ln P to its record's. The first piece without a path speaks for the record.
pub fn add_outcomes<'a>(
    pieces: impl Iterator<Item = (&'a Piece<'a>, Result<f64, NoPath>)>,
    records: &mut [Result<f64, NoPath>],
) {
    for (piece, outcome) in pieces {
        records[piece.record] = records[piece.record].and_then(|sum| Ok(sum + outcome?));
    }
}
