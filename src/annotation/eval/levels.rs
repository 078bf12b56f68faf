//! Counting how far two sets of intervals agree.

use crate::annotation::spans::{self, Span};
use crate::tables::Strand;
use foldhash::HashMap;
use std::cmp::Ordering;

/// What must agree for a prediction to count as right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// One position, whatever its name. It is given where every position has one name.
    Accuracy,
    /// One position.
    Base,
    /// Any position of an interval.
    Overlap,
    /// The 3′ end of a feature: for a gene, its stop codon.
    ThreePrimeEnd,
    /// Both ends of an interval and, for a transcript, all of its CDS.
    Exact,
}

/// How far two sets of things agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Agreement {
    pub truth: usize,
    /// How many of the true things were predicted.
    pub found: usize,
    pub predicted: usize,
    /// How many of the predicted things are true.
    pub correct: usize,
}

impl Level {
    /// The levels of one name.
    pub const ALL: [Self; 4] = [Self::Base, Self::Overlap, Self::ThreePrimeEnd, Self::Exact];

    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::Base => "base",
            Self::Overlap => "overlap",
            Self::ThreePrimeEnd => "3prime",
            Self::Exact => "exact",
        }
    }
}

impl Agreement {
    /// Counts `all` things of one side, of which the other side has `shared`.
    pub(super) fn add(&mut self, is_truth: bool, shared: usize, all: usize) {
        match is_truth {
            true => (self.found, self.truth) = (self.found + shared, self.truth + all),
            false => (self.correct, self.predicted) = (self.correct + shared, self.predicted + all),
        }
    }

    /// The share of the truth that was found, unless there is no truth.
    pub fn sensitivity(&self) -> Option<f64> {
        (self.truth > 0).then(|| self.found as f64 / self.truth as f64)
    }

    /// The share of the predictions that are correct, unless there are none.
    pub fn precision(&self) -> Option<f64> {
        (self.predicted > 0).then(|| self.correct as f64 / self.predicted as f64)
    }

    /// The harmonic mean of the two, unless both sets are empty.
    pub fn f1(&self) -> Option<f64> {
        match (self.sensitivity(), self.precision()) {
            (None, None) => None,
            (Some(found), Some(correct)) if found > 0.0 => {
                Some(2.0 * found * correct / (found + correct))
            }
            _ => Some(0.0),
        }
    }
}

/// One span of a feature.
pub struct Interval<'a> {
    /// The number of its sequence, which is the same in both files.
    pub record: usize,
    /// The length of a circular sequence, or `usize::MAX`.
    pub circle: usize,
    pub strand: Strand,
    pub span: Span,
    /// Whether its 3′ end is that of a feature.
    pub is_last: bool,
    /// Whether it is all of its feature, and not one exon of several.
    pub is_whole: bool,
    /// The spans of the CDS, if this is a transcript.
    pub coding: &'a [Span],
    /// A number that the isoforms of a gene share within their record. They count as one.
    pub gene: Option<usize>,
}

/// One strand of one sequence.
type Track = (usize, Strand);

impl<'a> Interval<'a> {
    fn parts(&self) -> impl Iterator<Item = (Track, Span)> {
        let parts = spans::around_origin(&self.span, self.circle).into_iter();
        (parts.filter(|it| !it.is_empty())).map(|part| ((self.record, self.strand), part))
    }

    /// What must be the same for two intervals to be one, at a level above that of bases.
    fn order(&self, other: &Self, level: Level) -> Ordering {
        let ends = |it: &Self| {
            let (start, end) = (it.span.start % it.circle, (it.span.end - 1) % it.circle);
            match (level, it.strand) {
                (Level::ThreePrimeEnd, Strand::Minus) => (it.record, it.strand, start, 0),
                (Level::ThreePrimeEnd, _) => (it.record, it.strand, end, 0),
                _ => (it.record, it.strand, start, end),
            }
        };
        let exons = |it: &Interval<'a>| {
            let exons = it.coding.iter().filter(move |_| level == Level::Exact);
            exons.map(|exon| (exon.start, exon.end))
        };
        (ends(self).cmp(&ends(other))).then_with(|| exons(self).cmp(exons(other)))
    }
}

/// The positions that one file's intervals cover, as sorted spans that do not touch.
struct Cover(Vec<(Track, Span)>);

impl Cover {
    fn new(intervals: &[Interval]) -> Self {
        let mut parts: Vec<_> = intervals.iter().flat_map(Interval::parts).collect();
        parts.sort_by_key(|(track, span)| (*track, span.start));
        parts.dedup_by(|next, last| next.0 == last.0 && spans::absorb(&mut last.1, &next.1));
        Self(parts)
    }

    fn size(&self) -> usize {
        self.0.iter().map(|(_, span)| span.len()).sum()
    }

    /// The length of each part of a span that is covered.
    fn shared(&self, (track, span): (Track, Span)) -> impl Iterator<Item = usize> {
        let first = (self.0).partition_point(|it| (it.0, it.1.end) <= (track, span.start));
        let same_track = self.0[first..].iter().take_while(move |it| it.0 == track);
        let lengths = same_track.map(move |(_, other)| spans::shared(other, &span).len());
        lengths.take_while(|&length| length > 0)
    }
}

/// Compares the predicted intervals with the true ones, at each of [`Level::ALL`].
pub fn compare(sides: &[Vec<Interval>; 2]) -> [Agreement; 4] {
    let covers = sides.each_ref().map(|it| Cover::new(it));
    Level::ALL.map(|level| match level {
        Level::Base => {
            let parts = covers[0].0.iter().cloned();
            let shared = parts.flat_map(|it| covers[1].shared(it)).sum();
            let mut agreement = Agreement::default();
            (0..2).for_each(|side| agreement.add(side == 1, shared, covers[side].size()));
            agreement
        }
        _ => count(sides, &covers, level),
    })
}

/// The agreement at a level above that of bases.
fn count(sides: &[Vec<Interval>; 2], covers: &[Cover; 2], level: Level) -> Agreement {
    let all = (0..2).flat_map(|side| sides[side].iter().map(move |it| (side, it)));
    let mut all: Vec<_> = all
        .filter(|it| it.1.is_last || level != Level::ThreePrimeEnd)
        .collect();
    all.sort_by(|a, b| a.1.order(b.1, level));
    let (mut counts, mut genes) = (Agreement::default(), HashMap::default());
    for same in all.chunk_by(|a, b| a.1.order(b.1, level).is_eq()) {
        for own in same.chunk_by(|a, b| a.0 == b.0) {
            let (side, first) = own[0];
            let is_shared = match level {
                Level::Overlap => {
                    (first.parts()).any(|it| covers[1 - side].shared(it).next().is_some())
                }
                _ => own.len() < same.len(),
            };
            // An exon of a spliced CDS counts by itself, and not for its gene.
            let is_gene =
                |it: &Interval| it.gene.is_some() && (it.is_whole || level == Level::ThreePrimeEnd);
            if own.iter().all(|(_, it)| is_gene(it)) {
                for (_, it) in own {
                    *genes.entry((side, it.record, it.gene)).or_insert(false) |= is_shared;
                }
            } else {
                counts.add(side == 1, is_shared.into(), 1);
            }
        }
    }
    for ((side, ..), is_shared) in genes {
        counts.add(side == 1, is_shared.into(), 1);
    }
    counts
}
