//! Records cut at their assembly gaps.

use super::evidence::{Evidence, NoPath, Values};
use crate::tables::{CodesRef, each_width};
use std::ops::Range;

/// A stretch of a record that is run as a sequence of its own. It is never empty.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    whole: &'a Evidence<'a>,
    /// Empty if the record has none.
    pub symbols: CodesRef<'a>,
    pub record: usize,
    /// Where the piece starts in its record.
    pub offset: usize,
    length: usize,
    pub open_start: bool,
    pub open_end: bool,
}

impl<'a> Piece<'a> {
    pub fn new(whole: &'a Evidence<'a>, record: usize, range: Range<usize>) -> Self {
        Self {
            whole,
            record,
            offset: range.start,
            length: range.len(),
            open_start: whole.open_start && range.start == 0,
            open_end: whole.open_end && range.end == whole.len(),
            symbols: whole.symbols_at(range),
        }
    }

    /// Some positions of the piece, as a sequence of their own.
    pub fn part(&self, positions: Range<usize>) -> Self {
        let range = self.offset + positions.start..self.offset + positions.end;
        Self::new(self.whole, self.record, range)
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// Where the piece lies in its record.
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.length
    }

    /// The piece's real numbers and counts, or its likelihoods, in rows of `width`.
    pub fn numbers(&self, width: usize) -> &'a [f64] {
        let numbers = match self.whole.values {
            Values::None => &[],
            Values::Tracks(rows) => rows.numbers,
            Values::Likelihoods { ln_p, .. } => ln_p,
        };
        &numbers[self.offset * width..][..self.length * width]
    }

    /// The piece's packs of flags and symbols, row by row.
    pub fn codes(&self) -> CodesRef<'a> {
        match self.whole.values {
            Values::Tracks(rows) if self.length == rows.len() => rows.codes,
            Values::Tracks(rows) => rows.slice(self.range()).codes,
            _ => CodesRef::U8(&[]),
        }
    }

    pub fn is_constrained(&self) -> bool {
        self.whole.constraint.is_some()
    }

    /// The nodes that the constraint, if there is one, allows at a position of the piece, and the
    /// number of positions from there on that allow the same.
    pub fn allowed_from(&self, position: usize) -> Option<(&'a [bool], usize)> {
        let (constraint, position) = (self.whole.constraint?, self.offset + position);
        let run = constraint.runs[constraint.runs.partition_point(|run| run.end <= position)];
        Some((&constraint.sets[run.set as usize], run.end - position))
    }
}

/// Visits the stretches between runs of at least `gap` times `code`. A `gap` of 0 means never.
pub fn between_gaps(record: &Evidence, code: u32, gap: usize, mut visit: impl FnMut(Range<usize>)) {
    let mut start = 0;
    if gap > 0 {
        each_width!(CodesRef, record.symbols, list => {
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
    if start < record.len() {
        visit(start..record.len());
    }
}

/// Adds each piece's ln P to its record's. A record fails where its first piece without a path does.
pub fn add_outcomes<'a>(
    pieces: impl IntoIterator<Item = &'a Piece<'a>>,
    outcomes: impl IntoIterator<Item = Result<f64, NoPath>>,
    records: &mut [Result<f64, NoPath>],
) {
    for (piece, outcome) in pieces.into_iter().zip(outcomes) {
        records[piece.record] = records[piece.record].and_then(|sum| Ok(sum + outcome?));
    }
}
