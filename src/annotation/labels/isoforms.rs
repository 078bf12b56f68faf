//! A path can follow only one isoform of a gene. This finds the others.

use super::names::Meaning;
use crate::annotation::spans::{self, Span};
use crate::annotation::{Feature, GENE, is_transcript};
use foldhash::{HashMap, HashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The features of a record, and what the model sees of each.
pub struct Tree<'f> {
    pub features: &'f [Feature],
    /// The indexes of the features, each after its parent's.
    pub order: Vec<usize>,
    /// `None` for a feature that the model ignores.
    pub meanings: Vec<Option<Meaning>>,
    /// Whether a feature holds another that has a meaning.
    pub has_parts: Vec<bool>,
}

impl Tree<'_> {
    /// For each feature, whether it is a shorter isoform or repeats another. Its parts go with it.
    /// `is_unseen` tells the places beyond an edge of the sequence.
    pub fn shorter_isoforms(&self, is_unseen: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut dropped = vec![false; self.features.len()];
        if self.features.iter().any(|feature| feature.parent.is_some()) {
            self.drop_by_gene(&mut dropped);
        }
        self.drop_by_boundary(&mut dropped, is_unseen);
        dropped
    }

    fn own_length(&self, index: usize) -> usize {
        self.features[index].spans.iter().map(Span::len).sum()
    }

    /// Drops each transcript that lies mostly inside a longer one of its gene. Only the parts that
    /// the model has count as length, so that is the length of the CDS.
    fn drop_by_gene(&self, dropped: &mut [bool]) {
        let mut sizes: Vec<Option<(usize, Span)>> = vec![None; self.features.len()];
        let mut transcripts = Vec::new();
        for &index in self.order.iter().rev() {
            let feature = &self.features[index];
            let own = || self.meanings[index].map(|_| (self.own_length(index), feature.extent()));
            let (Some(parent), Some((length, extent))) =
                (feature.parent, sizes[index].take().or_else(own))
            else {
                continue;
            };
            let (sum, all) = sizes[parent].get_or_insert((0, extent.clone()));
            *sum += length;
            *all = all.start.min(extent.start)..all.end.max(extent.end);
            if &*feature.name != GENE && (self.has_parts[index] || is_transcript(&feature.name)) {
                transcripts.push((index, parent, length, extent));
            }
        }
        transcripts.sort_by_key(|&(it, _, length, _)| (!self.has_parts[it], Reverse(length), it));
        let mut kept: BTreeMap<(usize, usize), usize> = BTreeMap::new();
        for (index, parent, _, extent) in transcripts {
            let earlier = kept.range((parent, 0)..(parent, extent.end)).rev();
            let overlaps =
                earlier.map(|(&(_, start), &end)| spans::shared(&(start..end), &extent).len());
            let overlap: usize = overlaps.take_while(|&length| length > 0).sum();
            dropped[index] = 2 * overlap >= extent.len();
            if !dropped[index] {
                kept.insert((parent, extent.start), extent.end);
            }
        }
    }

    /// Of features that start or end at one place, keeps the longest. They are isoforms, even if no
    /// gene says so.
    fn drop_by_boundary(&self, dropped: &mut [bool], is_unseen: impl Fn(usize) -> bool) {
        let mut is_live = vec![true; self.features.len()];
        let mut children = HashMap::<(usize, &str), usize>::default();
        let mut leaves = Vec::new();
        for &index in &self.order {
            let Feature { parent, name, .. } = &self.features[index];
            is_live[index] = !dropped[index] && parent.is_none_or(|parent| is_live[parent]);
            if let (Some(parent), true) = (*parent, is_live[index]) {
                *children.entry((parent, name)).or_default() += 1;
            }
            let is_kind = matches!(self.meanings[index], Some(Meaning::Kind(_)));
            leaves.extend((is_live[index] && is_kind && !self.has_parts[index]).then_some(index));
        }
        // In a transcript, only the CDS counts.
        let is_coding = |parent| children.contains_key(&(parent, crate::annotation::CDS));
        leaves.retain(|&it| {
            self.features[it].is_cds() || !self.features[it].parent.is_some_and(is_coding)
        });
        leaves.sort_by_cached_key(|&index| (Reverse(self.own_length(index)), index));
        let mut taken = HashSet::default();
        for mut index in leaves {
            let (meaning, feature) = (self.meanings[index], &self.features[index]);
            // Two features that an edge cuts share a boundary by chance.
            let boundaries = feature.spans.iter().flat_map(|span| {
                let start = (!is_unseen(span.start.wrapping_sub(1))).then_some(span.start);
                let end = (!is_unseen(span.end)).then_some(span.end);
                let both = (Some(span.start), Some(span.end));
                [(start, None), (None, end), both]
                    .into_iter()
                    .filter(|&it| it != (None, None))
            });
            let boundaries = boundaries.map(|boundary| (meaning, feature.strand, boundary));
            if !boundaries.clone().any(|boundary| taken.contains(&boundary)) {
                taken.extend(boundaries);
                continue;
            }
            // A transcript goes with its last CDS, and a gene with its last transcript.
            while let Some(parent) = self.features[index].parent
                && let Some(count) = children.get_mut(&(parent, &*self.features[index].name))
            {
                *count = count.saturating_sub(1);
                if *count > 0 {
                    break;
                }
                index = parent;
            }
            dropped[index] = true;
        }
    }
}
