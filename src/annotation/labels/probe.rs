//! Trying intervals against the model.

use super::names::Meaning;
use super::sequence::Sequence;
use super::sets::Sets;
use super::units::Unit;
use crate::annotation::spans::Span;
use crate::annotation::walker::{Piece, Walker};
use crate::runtime::{Constraint, Run};
use crate::tables::CodesRef;

/// Answers whether any path of the model fits some intervals.
pub struct Probe<'a> {
    pub sets: Sets<'a>,
    pub walker: Walker<'a>,
    /// What `CDS` means, in a model of DNA that has it.
    pub cds: Option<Meaning>,
}

impl Probe<'_> {
    /// The first position of a piece that no path reaches.
    pub fn first_dead(&mut self, symbols: CodesRef, runs: &[Run], piece: &Piece) -> Option<usize> {
        let sets = &self.sets.sets;
        self.walker
            .walk(symbols, Constraint { sets, runs }, piece, &mut ())
    }

    /// The runs that some units give, whatever the others say, and the piece that holds the first
    /// unit with a position to each side.
    pub fn alone(&mut self, sequence: &Sequence, units: &[&Unit]) -> (Vec<Run>, Piece) {
        let extent = units[0].extent();
        let border = |place| usize::from(!sequence.is_unseen(place, &self.sets.tables.alphabet));
        let places =
            extent.start - border(extent.start.wrapping_sub(1))..extent.end + border(extent.end);
        let runs = self
            .sets
            .runs(units.iter().flat_map(|it| &it.intervals), sequence);
        (runs, Piece::new(sequence.local(&places), true))
    }

    /// Whether some path fits a unit and the others that lie inside it.
    pub fn fits(&mut self, sequence: &Sequence, units: &[&Unit]) -> bool {
        let (runs, piece) = self.alone(sequence, units);
        self.survives(sequence, &runs, piece.range)
    }

    /// Whether some path fits a unit at some places.
    pub fn fits_at(&mut self, sequence: &Sequence, unit: &Unit, places: &Span) -> bool {
        let runs = self.sets.runs(unit.intervals.iter(), sequence);
        self.survives(sequence, &runs, sequence.local(places))
    }

    /// Whether some node can take a position, whatever comes before and after it.
    pub fn is_possible(&mut self, sequence: &Sequence, runs: &[Run], position: usize) -> bool {
        self.survives(sequence, runs, position..position + 1)
    }

    fn survives(&mut self, sequence: &Sequence, runs: &[Run], positions: Span) -> bool {
        let (symbols, piece) = (sequence.evidence.symbols, Piece::new(positions, true));
        self.first_dead(symbols, runs, &piece).is_none()
    }
}
