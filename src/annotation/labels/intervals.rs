//! The labels of one record, from BED, GFF3 or GTF.

use super::adjust::adjust;
use super::cause::Misfit;
use super::fit::{Suspects, cut_out, find_holes};
use super::names::{Meaning, Names};
use super::probe::Probe;
use super::sequence::Sequence;
use super::tally::{LeftOut, LineFate, Reason, Tally};
use super::units::{Interval, Unit, units};
use crate::annotation::spans::{self, Span};
use crate::annotation::walker::Piece;
use crate::annotation::{AnnotatedRecord, Feature};
use crate::runtime::Run;
use crate::tables::Strand;
use foldhash::HashMap;

/// The features of a record, as intervals on one sequence.
pub struct Intervals<'r> {
    sequence: &'r Sequence<'r>,
    features: &'r [Feature],
    /// The units that a path must follow, sorted by start.
    units: Vec<Unit>,
    /// Shorter isoforms, and units that lie outside the sequence.
    others: Vec<Unit>,
    /// Why each feature that was cut at its introns could not stay whole.
    hosts: HashMap<usize, Misfit>,
    /// The positions that the annotation says it does not cover.
    unlisted: Vec<Span>,
    pub runs: Vec<Run>,
}

/// What became of a unit. `reason` is `None` if it gives counts as it is.
struct Outcome<'u> {
    unit: &'u Unit,
    reason: Option<Reason>,
    misfit: Option<&'u Misfit>,
}

impl<'r> Intervals<'r> {
    pub fn new(
        probe: &mut Probe,
        names: &Names,
        record: &'r AnnotatedRecord,
        sequence: &'r Sequence,
    ) -> Self {
        let (alphabet, features) = (&probe.sets.tables.alphabet, &record.features[..]);
        let places = sequence.places();
        // Features that lie outside a region are not cut by it.
        let is_edge = |place: usize| {
            (places.start..=places.end + 1).contains(&place.wrapping_add(1))
                && sequence.is_unseen(place, alphabet)
        };
        let mut units = units(features, record.circle, names, is_edge);
        let is_outside = |unit: &mut Unit| sequence.local(&unit.extent()).is_empty();
        let mut others =
            Vec::from_iter(units.extract_if(.., |it| it.is_isoform() || is_outside(it)));
        let (mut units, hosts) = adjust(probe, sequence, features, units);
        others.extend(units.extract_if(.., is_outside));
        let mut unlisted = Vec::new();
        if !record.listed.is_empty() {
            unlisted.extend(spans::outside(places, &record.listed).map(|span| Interval {
                span,
                meaning: Meaning::Any,
                strand: Strand::None,
                feature: 0,
                is_leaf: true,
            }));
        }
        let intervals = units.iter().flat_map(|unit| &unit.intervals);
        Self {
            runs: probe.sets.runs(intervals.chain(&unlisted), sequence),
            unlisted: unlisted.iter().map(|it| sequence.local(&it.span)).collect(),
            sequence,
            features,
            units,
            others,
            hosts,
        }
    }

    /// Cuts what must give no counts out of the sequence's pieces, and accounts for every feature.
    /// `fates` has one for each line of the file.
    pub fn fit(
        &self,
        probe: &mut Probe,
        pieces: &mut Vec<Piece>,
        tally: &mut Tally,
        fates: &mut [LineFate],
    ) {
        let sequence = self.sequence;
        cut_out(pieces, &self.unlisted, LeftOut::Unlisted, sequence, tally);
        cut_out(pieces, &self.overhangs(), LeftOut::Isoform, sequence, tally);
        let mut suspects = Suspects::new(sequence, &self.units, &self.runs);
        let holes = find_holes(probe, sequence, &self.runs, pieces, |probe, piece, dead| {
            suspects.blame(probe, piece, dead)
        });
        let blamed = suspects.blamed.iter().map(|&(it, _)| &self.units[it]);
        let skipped = spans::merged(blamed.map(|unit| sequence.local(&unit.extent())));
        cut_out(pieces, &skipped, LeftOut::Skipped, sequence, tally);
        cut_out(pieces, &holes, LeftOut::NoState, sequence, tally);
        let trained: Vec<Span> = pieces.iter().map(|piece| piece.range.clone()).collect();
        let units = self.units.iter().chain(&self.others);
        let mut outcomes: Vec<_> = units.map(|it| self.outcome(it, &trained)).collect();
        for (index, misfit) in &suspects.blamed {
            let outcome = &mut outcomes[*index];
            let misfit = self.hosts.get(&outcome.unit.feature).unwrap_or(misfit);
            (outcome.reason, outcome.misfit) =
                (Some(Reason::FitsNoPath(misfit.cause)), Some(misfit));
        }
        self.account(outcomes, tally, fates);
    }

    /// The positions of shorter isoforms that no kept unit covers. They are not background.
    fn overhangs(&self) -> Vec<Span> {
        if !self.others.iter().any(Unit::is_isoform) {
            return Vec::new();
        }
        let kept = spans::merged(self.units.iter().map(Unit::extent));
        let leaves = self.others.iter().flat_map(Unit::leaves);
        let overhangs = leaves.flat_map(|leaf| spans::outside(leaf.span.clone(), &kept));
        spans::merged(overhangs.map(|places| self.sequence.local(&places)))
    }

    fn outcome<'u>(&self, unit: &'u Unit, trained: &[Span]) -> Outcome<'u> {
        let (places, is_region) = (unit.extent(), self.sequence.region_start.is_some());
        let extent = self.sequence.local(&places);
        let reason = match () {
            () if extent.is_empty() && is_region => Some(Reason::OutsideRegion),
            () if extent.is_empty() => Some(Reason::PastTheEnd),
            () if unit.is_isoform() => unit.reason,
            () if spans::inside(extent, trained).next().is_none() => Some(Reason::InsideSkipped),
            () if !is_region && places.end > self.sequence.places().end => {
                Some(Reason::CutByTheEnd)
            }
            () => unit.reason,
        };
        Outcome {
            unit,
            reason,
            misfit: None,
        }
    }

    fn lines(&self, unit: &Unit) -> impl Iterator<Item = usize> {
        let features = unit.intervals.chunk_by(|a, b| a.feature == b.feature);
        features
            .flat_map(|it| &self.features[it[0].feature].lines)
            .copied()
    }

    fn account(&self, mut outcomes: Vec<Outcome>, tally: &mut Tally, fates: &mut [LineFate]) {
        for outcome in &outcomes {
            for line in self.lines(outcome.unit) {
                fates[line - 1] = fates[line - 1].max(outcome.fate());
            }
        }
        // A feature of several units counts once, and fits no path if any of them does.
        outcomes.sort_by_key(|it| {
            let is_unfit = matches!(it.reason, Some(Reason::FitsNoPath(_)));
            let most_used_first = std::cmp::Reverse((it.fate(), it.reason));
            (it.unit.feature, !is_unfit, most_used_first)
        });
        outcomes.dedup_by_key(|outcome| outcome.unit.feature);
        for outcome in outcomes {
            tally.counted += usize::from(outcome.fate() == LineFate::Used);
            if let Some(reason) = outcome.reason {
                tally.note(reason, || self.describe(&outcome));
            }
        }
    }

    /// Such as `line 7, at chr1:120, 42 bases`.
    fn describe(&self, outcome: &Outcome) -> String {
        let mut words = format!("line {}", self.lines(outcome.unit).min().unwrap_or(1));
        if let Some(misfit) = outcome.misfit {
            words += &format!(", at {}", self.sequence.describe(misfit.position));
            words.extend((misfit.detail.iter()).map(|detail| format!(", {detail}")));
        }
        words
    }
}

impl Outcome<'_> {
    fn fate(&self) -> LineFate {
        match self.reason {
            None | Some(Reason::StopCodonAdded | Reason::StopCodonTaken | Reason::CutByTheEnd) => {
                LineFate::Used
            }
            Some(Reason::OutsideRegion | Reason::PastTheEnd) => LineFate::Elsewhere,
            Some(_) => LineFate::Skipped,
        }
    }
}
