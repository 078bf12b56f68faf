//! A file and a model may describe one gene in different ways. Each function here tries another
//! reading of a unit that fits no path as it is.

use super::cause::{Misfit, misfit};
use super::probe::Probe;
use super::sequence::Sequence;
use super::tally::{Cause, Reason};
use super::units::{Interval, Unit};
use crate::annotation::spans::{self, Span};
use crate::annotation::{CODON, Feature};
use crate::tables::Strand;
use foldhash::HashMap;
use itertools::Itertools;

/// How far to each side of a CDS's 3′ end a path must fit to show that the end is right.
const MARGIN: usize = 2 * CODON;

/// A *host* is a gene with other genes, its *guests*, inside an intron. This many guests in one intron
/// are enough to show whether the model allows any.
const MAX_GUESTS: usize = 2;

struct Adjuster<'p, 'a> {
    probe: &'p mut Probe<'a>,
    sequence: &'p Sequence<'p>,
    features: &'p [Feature],
    hosts: HashMap<usize, Misfit>,
}

/// Adjusts the units that lie in a sequence, and sorts them by start. Also returns why each feature
/// that it cut at its introns could not stay whole.
pub fn adjust(
    probe: &mut Probe,
    sequence: &Sequence,
    features: &[Feature],
    mut units: Vec<Unit>,
) -> (Vec<Unit>, HashMap<usize, Misfit>) {
    let hosts = HashMap::default();
    let mut adjuster = Adjuster {
        probe,
        sequence,
        features,
        hosts,
    };
    let start = |unit: &Unit| unit.extent().start;
    units
        .iter_mut()
        .for_each(|it| adjuster.settle_stop_codon(it));
    units.sort_by_key(start);
    if units.iter().any(|unit| !unit.intervals[0].is_leaf) {
        let mut reached = 0;
        for index in 0..units.len() {
            let next = units.get(index + 1).map_or(usize::MAX, start);
            adjuster.restore_cut_ends(&mut units[index], reached..next);
            reached = reached.max(units[index].extent().end);
        }
        units = Vec::from_iter(units.into_iter().flat_map(|it| adjuster.split_operon(it)));
        units.sort_by_key(start);
        units = Vec::from_iter((0..units.len()).flat_map(|it| adjuster.split_host(&units[it..])));
        units.sort_by_key(start);
    }
    (units, adjuster.hosts)
}

impl Adjuster<'_, '_> {
    fn fits(&mut self, unit: &Unit) -> bool {
        self.probe.fits(self.sequence, &[unit])
    }

    fn is_unseen(&self, place: usize) -> bool {
        let alphabet = &self.probe.sets.tables.alphabet;
        self.sequence.is_unseen(place, alphabet)
    }

    /// Moves the end of a CDS across its stop codon, if the model wants it on the other side.
    fn settle_stop_codon(&mut self, unit: &mut Unit) {
        let exons = || (unit.intervals.iter()).filter(|it| Some(it.meaning) == self.probe.cds);
        let Some(strand) = exons().next().map(|exon| exon.strand) else {
            return;
        };
        // The last exon of a gene that an edge cuts may end in the letters of a stop codon by chance.
        let outer = &self.features[unit.intervals[0].feature];
        let beyond = match strand {
            Strand::Minus => outer.extent().start.wrapping_sub(1),
            _ => outer.extent().end,
        };
        if outer.is_partial && self.is_unseen(beyond) {
            return;
        }
        // The last codon may be split by an intron. A stop codon that is left out is taken not to be.
        let places = exons().flat_map(|exon| exon.span.clone());
        let mut last: Vec<usize> = match strand {
            Strand::Minus => places.take(CODON).collect(),
            _ => places.rev().take(CODON).collect(),
        };
        last.sort_unstable();
        let (end, longer, shorter) = match (strand, last[0], last[last.len() - 1] + 1) {
            (Strand::Minus, end, _) => (end, end.saturating_sub(CODON), end + CODON),
            (_, _, end) => (end, end + CODON, end.saturating_sub(CODON)),
        };
        let next: Vec<usize> = (end.min(longer)..end.max(longer)).collect();
        let window = end.saturating_sub(MARGIN)..end + MARGIN;
        for (codon, new_end, reason) in [
            (next, longer, Reason::StopCodonAdded),
            (last, shorter, Reason::StopCodonTaken),
        ] {
            if !self.sequence.has_stop_codon(&codon, strand) {
                continue;
            }
            if self.probe.fits_at(self.sequence, unit, &window) {
                return;
            }
            let mut moved = unit.clone();
            moved.reason = Some(reason);
            for Interval { span, .. } in &mut moved.intervals {
                match strand {
                    Strand::Minus if span.start == end => span.start = new_end,
                    Strand::Plus | Strand::None if span.end == end => span.end = new_end,
                    _ => {}
                }
            }
            let is_whole = moved.intervals.iter().all(|it| !it.span.is_empty());
            if is_whole && self.probe.fits_at(self.sequence, &moved, &window) {
                return *unit = moved;
            }
        }
    }

    /// A transcript is trimmed to its CDS, as if the rest were UTR. But if it runs on to an edge of
    /// the sequence or to a gap, the rest may be an intron that is cut there. `free` reaches from
    /// the unit before to the unit after.
    fn restore_cut_ends(&mut self, unit: &mut Unit, free: Span) {
        let (outer, extent) = (&unit.intervals[0], unit.extent());
        let feature = &self.features[outer.feature];
        let has_line =
            !feature.lines.is_empty() && unit.leaves().all(|it| it.feature != outer.feature);
        // A parent that has no line may reach as far as the units beside it.
        let reach = if has_line { feature.extent() } else { free };
        if outer.is_leaf || !(reach.start..=reach.end).contains(&extent.start) {
            return;
        }
        let reach = spans::shared(&reach, &self.sequence.places());
        let (nearest_start, nearest_end) = match has_line {
            true => (reach.start.min(extent.start), reach.end.max(extent.end)),
            false => (extent.start, extent.end),
        };
        let start = (reach.start..=nearest_start).rfind(|&it| self.is_unseen(it.wrapping_sub(1)));
        let end = (nearest_end..=reach.end).find(|&it| self.is_unseen(it));
        let (start, end) = (start.unwrap_or(extent.start), end.unwrap_or(extent.end));
        if (start..end) == extent {
            return;
        }
        let (first, last) = (extent.start, extent.end);
        let mut readings = [first..last, start..last, first..end, start..end];
        if has_line && feature.is_partial {
            readings.reverse();
        }
        let restored = |reading: Span| {
            let mut restored = unit.clone();
            let parents = restored.intervals.iter_mut().filter(|it| !it.is_leaf);
            parents
                .filter(|it| it.span == extent)
                .for_each(|it| it.span = reading.clone());
            restored
        };
        if let Some(restored) = readings.into_iter().map(restored).find(|it| self.fits(it)) {
            *unit = restored;
        }
    }

    /// Makes a unit of each CDS of a transcript that has several. A file may not tell such CDS from
    /// the exons of one, so exons that each fit as a whole gene are taken apart too.
    fn split_operon(&mut self, unit: Unit) -> Vec<Unit> {
        let is_coding = unit.leaves().all(|it| Some(it.meaning) == self.probe.cds);
        if unit.leaves().count() < 2 || !is_coding {
            return vec![unit];
        }
        let mut parts = Vec::new();
        if !unit.leaves().map(|leaf| leaf.feature).all_equal() {
            for (feature, mut part) in unit.parts(|leaf| leaf.feature) {
                (part.feature, part.reason) = (feature, None);
                self.settle_stop_codon(&mut part);
                parts.push(part);
            }
        } else if unit.leaves().all(|leaf| leaf.span.len() % CODON == 0) {
            let exons = unit.parts(|leaf| leaf.span.start).into_iter();
            let genes = exons.map(|(_, part)| self.fits(&part).then_some(part));
            parts = genes.collect::<Option<_>>().unwrap_or_default();
        }
        let stays_whole = parts.is_empty() || self.fits(&unit);
        if stays_whole { vec![unit] } else { parts }
    }

    /// Cuts the first unit at the introns that hold other units, if it cannot stay as it is. It then
    /// takes only its own pieces out of training. A trans-spliced gene is the usual case.
    fn split_host(&mut self, units: &[Unit]) -> Vec<Unit> {
        let (host, later) = (&units[0], &units[1..]);
        let first_at = |place: usize| later.partition_point(|it| it.extent().start < place);
        let (mut together, mut cuts) = (vec![host], Vec::new());
        for intron in host.introns() {
            let before = together.len();
            let starting = later[first_at(intron.start)..first_at(intron.end)].iter();
            let inside = starting.filter(|it| it.extent().end <= intron.end);
            together.extend(inside.take(MAX_GUESTS));
            cuts.extend((together.len() > before).then_some(intron.end));
        }
        if together.len() == 1 {
            return vec![host.clone()];
        }
        let why = misfit(self.probe, self.sequence, host).or_else(|| {
            // Of a gene and a single gene inside it, the outer one is kept.
            let gives_way = together.len() > 2 && !self.probe.fits(self.sequence, &together);
            let position = self.sequence.local(&together[1].extent()).start;
            gives_way.then(|| Misfit::new(Cause::HoldsOthers, position))
        });
        let Some(why) = why else {
            return vec![host.clone()];
        };
        self.hosts.insert(host.feature, why);
        let parts = host.parts(|leaf| cuts.partition_point(|&cut| cut <= leaf.span.start));
        parts.into_iter().map(|(_, part)| part).collect()
    }
}
