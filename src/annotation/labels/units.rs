//! From a record's features, as they were downloaded, to the intervals that a path must follow.

use super::isoforms::Tree;
use super::names::{Meaning, Names};
use super::tally::Reason;
use crate::annotation::Feature;
use crate::annotation::features::parents_first;
use crate::annotation::spans::{self, Span};
use crate::tables::Strand;
use itertools::Itertools;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Intervals that fit a path or fail together, such as a transcript and its CDS.
#[derive(Clone, Debug)]
pub struct Unit {
    /// Parents come before their children.
    pub intervals: SmallVec<[Interval; 1]>,
    /// The feature that the tally counts. Several units may be parts of one.
    pub feature: usize,
    /// How the unit was changed, or that it is a shorter isoform.
    pub reason: Option<Reason>,
}

#[derive(Clone, Debug)]
pub struct Interval {
    /// In the coordinates of the whole record.
    pub span: Span,
    pub meaning: Meaning,
    pub strand: Strand,
    /// The feature that it comes from. An implied parent has that of its child.
    pub feature: usize,
    /// Whether no other interval is its child.
    pub is_leaf: bool,
}

impl Unit {
    pub fn extent(&self) -> Span {
        spans::extent(self.intervals.iter().map(|it| it.span.clone())).unwrap_or_default()
    }

    /// The innermost intervals: for a transcript, the exons of its CDS.
    pub fn leaves(&self) -> impl Iterator<Item = &Interval> {
        self.intervals.iter().filter(|interval| interval.is_leaf)
    }

    /// The stretches between the leaves.
    pub fn introns(&self) -> Vec<Span> {
        let exons = spans::merged(self.leaves().map(|leaf| leaf.span.clone()));
        exons.windows(2).map(|it| it[0].end..it[1].start).collect()
    }

    /// A unit for the leaves of each key, with their parents trimmed to them, from left to right.
    pub fn parts(&self, key: impl Fn(&Interval) -> usize) -> Vec<(usize, Self)> {
        let extent = |leaves: &[&Interval]| {
            spans::extent(leaves.iter().map(|leaf| leaf.span.clone())).unwrap_or_default()
        };
        let mut groups = Vec::from_iter(self.leaves().into_group_map_by(|leaf| key(leaf)));
        groups.sort_by_cached_key(|(key, leaves)| (extent(leaves).start, *key));
        let parents = self.intervals.iter().filter(|it| !it.is_leaf).enumerate();
        let mut parents = parents.sorted_by_key(|(_, it)| it.span.start).peekable();
        // The parents that the sweep is inside, in their own order.
        let mut around = BTreeMap::new();
        let part = |(key, leaves): (usize, Vec<&Interval>)| {
            let extent = extent(&leaves);
            around.extend(parents.peeking_take_while(|(_, it)| it.span.start < extent.end));
            around.retain(|_, parent: &mut &Interval| parent.span.end > extent.start);
            let trimmed = around.values().map(|&parent| Interval {
                span: spans::shared(&parent.span, &extent),
                strand: leaves[0].strand,
                ..*parent
            });
            let trimmed = trimmed.filter(|parent| !parent.span.is_empty());
            let intervals = trimmed.chain(leaves.iter().copied().cloned()).collect();
            (key, Self { intervals, ..*self })
        };
        groups.into_iter().map(part).collect()
    }

    /// The parts before and after the origin of a circular sequence.
    fn around_origin(&self, length: usize) -> impl Iterator<Item = Self> {
        let side = |side: usize| {
            let mut unit = self.clone();
            unit.intervals.retain(|interval| {
                interval.span = spans::around_origin(&interval.span, length)[side].clone();
                !interval.span.is_empty()
            });
            unit
        };
        [side(0), side(1)]
            .into_iter()
            .filter(|unit| !unit.intervals.is_empty())
    }

    pub fn is_isoform(&self) -> bool {
        self.reason == Some(Reason::ShorterIsoform)
    }
}

/// The units of one record, shorter isoforms among them. `circle` is the length of a circular
/// record, and `is_unseen` tells the places beyond an edge of the sequence.
pub fn units(
    features: &[Feature],
    circle: Option<usize>,
    names: &Names,
    is_unseen: impl Fn(usize) -> bool,
) -> Vec<Unit> {
    let tree = tree(features, names);
    let mut units = group(&tree, &tree.shorter_isoforms(is_unseen), names);
    // Nothing says what lies between the spans of a feature that stands alone, so each is a unit.
    let mut parts = Vec::new();
    for unit in units.iter_mut().filter(|unit| unit.intervals.len() > 1) {
        let meaning = unit.intervals[0].meaning;
        if unit.intervals.iter().all(|it| it.meaning == meaning) {
            let (feature, reason) = (unit.feature, unit.reason);
            let alone = |it| Unit {
                intervals: [it].into(),
                feature,
                reason,
            };
            parts.extend(unit.intervals.drain(1..).map(alone));
        }
    }
    units.append(&mut parts);
    if let Some(length) = circle {
        let crossing = Vec::from_iter(units.extract_if(.., |it| it.extent().end > length));
        units.extend(crossing.iter().flat_map(|unit| unit.around_origin(length)));
    }
    units
}

fn tree<'f>(features: &'f [Feature], names: &Names) -> Tree<'f> {
    let mut tree = Tree {
        features,
        order: parents_first(features),
        meanings: features.iter().map(|it| names.meaning(&it.name)).collect(),
        has_parts: vec![false; features.len()],
    };
    for &index in tree.order.iter().rev() {
        let (feature, has_parts) = (&features[index], tree.has_parts[index]);
        // A gene or a transcript without a CDS is not what the model means by one.
        let meaning = &mut tree.meanings[index];
        meaning.take_if(|&mut it| !has_parts && !feature.is_partial && names.is_implied(it));
        if let Some(parent) = feature.parent {
            tree.has_parts[parent] |= has_parts || meaning.is_some();
        }
    }
    tree
}

/// Makes a unit of each feature with its descendants.
fn group(tree: &Tree, is_isoform: &[bool], names: &Names) -> Vec<Unit> {
    let inner_extents = inner_extents(tree, is_isoform);
    let mut units: Vec<Unit> = Vec::with_capacity(tree.features.len());
    let mut unit_of: Vec<Option<usize>> = vec![None; tree.features.len()];
    for &index in &tree.order {
        let feature = &tree.features[index];
        let around = feature.parent.and_then(|parent| unit_of[parent]);
        let is_new = match around {
            Some(unit) => is_isoform[index] && !units[unit].is_isoform(),
            None => is_isoform[index] || tree.meanings[index].is_some(),
        };
        unit_of[index] = if is_new { Some(units.len()) } else { around };
        units.extend(is_new.then(|| Unit {
            intervals: SmallVec::new(),
            feature: index,
            reason: is_isoform[index].then_some(Reason::ShorterIsoform),
        }));
        let (Some(unit), Some(meaning)) = (unit_of[index], tree.meanings[index]) else {
            continue;
        };
        let intervals = &mut units[unit].intervals;
        let inner = inner_extents[index].clone();
        let interval = |span, meaning, is_leaf| Interval {
            span,
            meaning,
            strand: feature.strand,
            feature: index,
            is_leaf,
        };
        if let Meaning::Kind(kind) = meaning {
            let trimmed = inner.clone().filter(|_| names.is_tight[kind as usize]);
            for &parent in &names.implied_parents[kind as usize] {
                let parent = Meaning::Kind(parent);
                if intervals.iter().all(|it| it.meaning != parent) {
                    let span = trimmed.clone().unwrap_or_else(|| feature.extent());
                    intervals.push(interval(span, parent, false));
                }
            }
            if let Some(span) = trimmed {
                intervals.push(interval(span, meaning, false));
                continue;
            }
        }
        let spans = feature.spans.iter().cloned();
        intervals.extend(spans.map(|span| interval(span, meaning, inner.is_none())));
    }
    units.retain(|unit| !unit.intervals.is_empty());
    units
}

/// For each feature, the extent of the innermost features in it, without its shorter isoforms.
fn inner_extents(tree: &Tree, is_isoform: &[bool]) -> Vec<Option<Span>> {
    let mut inner: Vec<Option<Span>> = vec![None; tree.features.len()];
    for &index in tree.order.iter().rev().filter(|&&it| !is_isoform[it]) {
        let feature = &tree.features[index];
        if let Some(parent) = feature.parent {
            let own =
                (inner[index].clone()).or_else(|| tree.meanings[index].map(|_| feature.extent()));
            inner[parent] = spans::extent(inner[parent].take().into_iter().chain(own));
        }
    }
    inner
}
