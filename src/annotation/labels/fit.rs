//! Finding, in one pass, what fits no path, and the pieces that remain without it.

use super::cause::{Misfit, misfit};
use super::probe::Probe;
use super::sequence::Sequence;
use super::sets::Sets;
use super::tally::{Cause, LeftOut, Reason, Tally};
use super::units::Unit;
use crate::annotation::spans::{self, Span};
use crate::annotation::walker::Piece;
use crate::runtime::Run;

/// More features than this at one position are not tried one by one: all of them fail.
const MAX_SUSPECTS: usize = 16;

/// Walks through pieces, and returns the merged spans to leave out. `blame` gives such a span for
/// each position at which the last path dies.
pub fn find_holes(
    probe: &mut Probe,
    sequence: &Sequence,
    runs: &[Run],
    pieces: &[Piece],
    mut blame: impl FnMut(&mut Probe, &Piece, usize) -> Span,
) -> Vec<Span> {
    let mut holes = Vec::new();
    let mut resume = 0;
    for piece in pieces {
        while resume < piece.range.end {
            let rest = Piece {
                range: piece.range.start.max(resume)..piece.range.end,
                open_start: piece.open_start || resume > piece.range.start,
                ..*piece
            };
            let Some(dead) = probe.first_dead(sequence.evidence.symbols, runs, &rest) else {
                break;
            };
            let hole = blame(probe, &rest, dead);
            resume = hole.end;
            holes.push(hole);
        }
    }
    spans::merged(holes)
}

/// Takes merged holes out of some pieces, and tallies the positions that they lose.
pub fn cut_out(
    pieces: &mut Vec<Piece>,
    holes: &[Span],
    why: LeftOut,
    sequence: &Sequence,
    tally: &mut Tally,
) {
    if holes.is_empty() {
        return;
    }
    for piece in std::mem::take(pieces) {
        let range = piece.range;
        for lost in spans::inside(range.clone(), holes) {
            tally.leave_out(why, lost.len(), || sequence.describe(lost.start));
        }
        pieces.extend(spans::outside(range.clone(), holes).map(|rest| Piece {
            open_start: piece.open_start || rest.start > range.start,
            open_end: piece.open_end || rest.end < range.end,
            range: rest,
        }));
    }
}

/// Leaves out each position of a given path that no path of the model reaches.
pub fn fit_path(
    probe: &mut Probe,
    sequence: &Sequence,
    runs: &[Run],
    pieces: &mut Vec<Piece>,
    tally: &mut Tally,
) {
    let holes = find_holes(probe, sequence, runs, pieces, |probe, _, dead| {
        let cause = match probe.is_possible(sequence, runs, dead) {
            true => Cause::Transition,
            false => Cause::Symbol,
        };
        let place = || format!("at {}", sequence.describe(dead));
        tally.note(Reason::FitsNoPath(cause), place);
        dead..dead + 1
    });
    cut_out(pieces, &holes, LeftOut::Skipped, sequence, tally);
    let starts = std::iter::once(0).chain(runs.iter().map(|run| run.end));
    let unlabelled = std::iter::zip(starts, runs).filter(|(_, run)| run.set == Sets::UNCOVERED);
    let unlabelled: Vec<Span> = unlabelled.map(|(start, run)| start..run.end).collect();
    for piece in pieces {
        let labelled = spans::outside(piece.range.clone(), &unlabelled);
        tally.counted += labelled.map(|span| span.len()).sum::<usize>();
    }
}

/// Decides which units are to blame where the last path dies.
pub struct Suspects<'u> {
    sequence: &'u Sequence<'u>,
    /// Sorted by start.
    units: &'u [Unit],
    runs: &'u [Run],
    /// The number of units that start before the walk's position.
    passed: usize,
    /// Those of them that reach into the piece being walked.
    met: Vec<usize>,
    /// The units that were blamed, each by its index.
    pub blamed: Vec<(usize, Misfit)>,
}

impl<'u> Suspects<'u> {
    pub fn new(sequence: &'u Sequence, units: &'u [Unit], runs: &'u [Run]) -> Self {
        Self {
            sequence,
            units,
            runs,
            passed: 0,
            met: Vec::new(),
            blamed: Vec::new(),
        }
    }

    fn extent(&self, unit: usize) -> Span {
        self.sequence.local(&self.units[unit].extent())
    }

    /// The span to leave out because the last path through a piece died at a position.
    pub fn blame(&mut self, probe: &mut Probe, piece: &Piece, dead: usize) -> Span {
        let mut met = std::mem::take(&mut self.met);
        while self.passed < self.units.len() && self.extent(self.passed).start <= dead {
            met.push(self.passed);
            self.passed += 1;
        }
        met.retain(|&unit| self.extent(unit).end > piece.range.start);
        self.met = met;
        let at_edge = (self.met.len() == 1 && !piece.open_start)
            || (dead + 1 == piece.range.end && probe.sets.tables.has_end);
        let cause = if at_edge {
            Cause::Edge
        } else {
            Cause::Neighbour
        };
        let crowded = Misfit::new(cause, dead);
        let (suspects, before) = (self.suspects(probe, dead), self.blamed.len());
        for &unit in &suspects {
            let found = match suspects.len() {
                ..=MAX_SUSPECTS => misfit(probe, self.sequence, &self.units[unit]),
                _ => Some(crowded.clone()),
            };
            self.blamed.extend(found.map(|found| (unit, found)));
        }
        if self.blamed.len() == before {
            // Each fits alone, so the one that starts last gives way.
            self.blamed
                .extend(suspects.last().map(|&unit| (unit, crowded)));
        }
        let blamed = self.blamed[before..].iter().map(|&(it, _)| self.extent(it));
        spans::extent(blamed).unwrap_or_else(|| {
            let run = self.runs[self.runs.partition_point(|run| run.end <= dead)];
            let has_states = probe.sets.sets[run.set as usize].contains(&true);
            dead..if has_states { dead + 1 } else { run.end }
        })
    }

    /// The units that may have killed the last path at a position.
    fn suspects(&self, probe: &mut Probe, dead: usize) -> Vec<usize> {
        let met = || self.met.iter().copied();
        let mut suspects = Vec::from_iter(met().filter(|&it| self.extent(it).contains(&dead)));
        if suspects.is_empty() && probe.is_possible(self.sequence, self.runs, dead) {
            // Nothing is wrong with the position itself, so no path leads there from the last unit.
            suspects.extend(met().max_by_key(|&unit| self.extent(unit).end));
        }
        suspects
    }
}
