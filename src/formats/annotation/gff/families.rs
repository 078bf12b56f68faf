//! Joining lines into features.
//!
//! The lines of one type under one parent are usually one feature, whatever their IDs. The hard
//! case is CDS lines with an ID each: they may be the exons of one CDS, or the genes of an operon.

use super::links::{Id, Line};
use crate::annotation::spans::{self, Span};
use crate::annotation::{CDS, CODON, Feature, GENE, is_transcript};
use crate::tables::Strand;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

/// The lines of a CDS overlap or skip at most this many bases at a frameshift.
const SLIP: usize = 2;

/// No more features of one parent than this are taken to overlap at one place.
const MOST_OVERLAPPING: usize = 16;

/// Lines of one type and strand, with one ID or under one parent.
struct Family<'l> {
    parent: Option<Id>,
    /// Whether the lines are one feature for certain.
    is_one: bool,
    /// Sorted by start.
    lines: Vec<&'l Line>,
}

/// A family's parent, ID, type and strand.
type Key<'l> = (Option<Id>, Option<Id>, &'l str, Strand);

/// The families of one record.
pub struct Families<'l> {
    list: Vec<Family<'l>>,
    index: HashMap<Key<'l>, usize>,
    /// The family of the lines with each ID.
    of_id: HashMap<Id, usize>,
}

/// What a file does with the IDs of a spliced CDS.
#[derive(Clone, Copy, Default)]
pub struct Habit {
    /// Most of the CDS lines with an ID each must be exons, since they split a codon.
    ids_each_exon: bool,
    /// Some CDS lines share an ID.
    shares_ids: bool,
}

impl Habit {
    pub fn of(records: &[Families]) -> Self {
        let (mut habit, mut balance) = (Self::default(), 0_isize);
        let families = records.iter().flat_map(|record| &record.list);
        for Family { lines, .. } in families.filter(|it| it.lines.len() > 1 && it.lines[0].is_cds())
        {
            if has_own_ids(lines) {
                balance += if are_whole_codons(lines) { -1 } else { 1 };
            } else {
                habit.shares_ids |= lines[0].links.id.is_some();
            }
        }
        habit.ids_each_exon = balance > 0;
        habit
    }
}

fn has_own_ids(lines: &[&Line]) -> bool {
    let mut seen = HashSet::default();
    (lines.iter()).all(|line| line.links.id.is_some_and(|id| seen.insert(id)))
}

fn are_whole_codons(lines: &[&Line]) -> bool {
    (lines.iter()).all(|line| line.phase.unwrap_or(0) == 0 && line.span.len() % CODON == 0)
}

impl<'l> Families<'l> {
    pub fn new(lines: &'l [Line]) -> Self {
        let has_children: HashSet<&Id> = lines.iter().flat_map(|it| &it.links.parents).collect();
        let mut families = Self {
            list: Vec::new(),
            index: HashMap::default(),
            of_id: HashMap::default(),
        };
        for line in lines {
            let (id, parents) = (line.links.id, &line.links.parents);
            let is_parent = id.is_some_and(|id| has_children.contains(&id));
            let is_whole = is_parent || &*line.kind == GENE || is_transcript(&line.kind);
            // A shared exon is copied for each parent. A shared transcript is not, or its copies
            // would have no parts.
            let parents = parents.iter().take(if is_parent { 1 } else { usize::MAX });
            let orphan = line.links.parents.is_empty().then_some(None);
            for parent in parents.copied().map(Some).chain(orphan) {
                families.add(line, parent, is_whole || parent.is_none());
            }
        }
        for family in &mut families.list {
            family.lines.sort_by_key(|it| (it.span.start, it.span.end));
        }
        families
    }

    fn add(&mut self, line: &'l Line, parent: Option<Id>, is_one: bool) {
        let (id, next) = (line.links.id.filter(|_| is_one), self.list.len());
        let key = (parent, id, &*line.kind, line.strand);
        let index = match id {
            None if is_one => next,
            _ => *self.index.entry(key).or_insert(next),
        };
        if index == next {
            self.list.push(Family {
                parent,
                is_one,
                lines: Vec::new(),
            });
        }
        self.list[index].lines.push(line);
        if let Some(id) = id {
            self.of_id.entry(id).or_insert(index);
        }
    }

    pub fn features(&self, habit: Habit) -> Vec<Feature> {
        let (mut features, mut first_feature, mut parents) = (Vec::new(), Vec::new(), Vec::new());
        for family in &self.list {
            first_feature.push(features.len());
            if family.is_one || family.lines.len() == 1 {
                features.push(feature(&family.lines));
            } else {
                self.divide(family, habit, &mut features);
            }
            let parent = (family.parent).filter(|&it| Some(it) != family.lines[0].links.id);
            parents.resize(features.len(), parent.and_then(|it| self.of_id.get(&it)));
        }
        for (feature, parent) in features.iter_mut().zip(parents) {
            feature.parent = parent.map(|&family| first_feature[family]);
        }
        join_stop_codons(&mut features);
        features
    }

    /// Adds the features of several lines under one parent.
    fn divide(&self, family: &Family<'l>, habit: Habit, features: &mut Vec<Feature>) {
        let mut lines = family.lines.clone();
        let has_ids = lines.iter().all(|line| line.links.id.is_some());
        let overlap = lines.windows(2).any(|it| it[1].span.start < it[0].span.end);
        let is_cds = lines[0].is_cds();
        // gffread writes the exons of a gene that has several CDS as further CDS, with no phase.
        if is_cds && overlap && lines.iter().any(|line| line.phase.is_some()) {
            lines.retain(|line| line.phase.is_some());
        }
        let has_products = lines.iter().all(|line| line.links.product.is_some());
        let goes_by_id = has_ids
            && if is_cds {
                !has_own_ids(&lines)
            } else {
                overlap
            };
        let owner = |line: &&Line| match goes_by_id {
            true => line.links.id.map(|id| id.text),
            false => line.links.product.filter(|_| has_products),
        };
        lines.sort_by_key(owner);
        for lines in lines.chunk_by(|a, b| owner(a) == owner(b)) {
            if goes_by_id || (!is_cds && !overlap) {
                features.push(feature(lines));
                continue;
            }
            let own_ids = has_ids && has_own_ids(lines);
            let are_genes = own_ids
                && !has_products
                && are_whole_codons(lines)
                && !habit.ids_each_exon
                && (habit.shares_ids || !self.fills_parent(family));
            let overlap = if own_ids { 0 } else { SLIP };
            let goes_on = |a: &Span, b: &Span| self.is_intron(family, a, b).unwrap_or(!are_genes);
            features.extend(chains(lines, overlap, goes_on).iter().map(|it| feature(it)));
        }
    }

    /// Whether a family reaches to both ends of its parent, but for a stop codon.
    fn fills_parent(&self, family: &Family) -> bool {
        let length = |it: &Family| {
            spans::extent(it.lines.iter().map(|it| it.span.clone())).map_or(0, |it| it.len())
        };
        let parent = family.parent.and_then(|id| self.of_id.get(&id));
        parent.is_some_and(|&parent| length(&self.list[parent]) <= length(family) + CODON)
    }

    /// Whether an intron lies between two lines of a family, if the parent's other lines tell.
    fn is_intron(&self, family: &Family<'l>, left: &Span, right: &Span) -> Option<bool> {
        let strand = family.lines[0].strand;
        // The last line of a type that starts before a place.
        let last_before = |kind: &'static str, place: usize| {
            let lines = &self.list[*self.index.get(&(family.parent, None, kind, strand))?].lines;
            let before = &lines[..lines.partition_point(|it| it.span.start < place)];
            before.last().map(|line| &line.span)
        };
        let end = match strand {
            Strand::Minus => right.start,
            _ => left.end,
        };
        let stop = last_before("stop_codon", end + 1).filter(|it| it.len() == CODON);
        if stop.is_some_and(|stop| stop.start == end || stop.end == end) {
            return Some(false);
        }
        let exon = last_before("exon", left.end).filter(|_| right.start > left.end + SLIP)?;
        Some(exon.end < right.end)
    }
}

/// Sorts lines into chains. A line follows the latest chain that it overlaps by at most `overlap`
/// bases, if `goes_on` says so of their spans.
fn chains<'l>(
    lines: &[&'l Line],
    overlap: usize,
    goes_on: impl Fn(&Span, &Span) -> bool,
) -> Vec<Vec<&'l Line>> {
    let mut chains: Vec<Vec<&Line>> = Vec::new();
    for &line in lines {
        let recent = chains.iter_mut().rev().take(MOST_OVERLAPPING);
        let mut lasts = recent.map(|chain| (&chain[chain.len() - 1].span, chain));
        match lasts.find(|(last, _)| **last == line.span || last.end <= line.span.start + overlap) {
            Some((last, chain)) if *last == line.span || goes_on(last, &line.span) => {
                chain.push(line)
            }
            _ => chains.push(vec![line]),
        }
    }
    chains
}

/// The feature of some sorted lines.
fn feature(lines: &[&Line]) -> Feature {
    let mut feature = Feature {
        name: lines[0].kind.clone(),
        strand: lines[0].strand,
        spans: lines.iter().map(|line| line.span.clone()).collect(),
        parent: None,
        is_partial: lines.iter().any(|line| line.links.is_partial),
        lines: lines.iter().filter_map(|line| line.number).collect(),
    };
    feature.spans.dedup();
    feature
}

/// GTF keeps the stop codon out of the CDS, on lines of its own. This puts it in.
fn join_stop_codons(features: &mut [Feature]) {
    let stops = Vec::from_iter(
        features
            .iter()
            .filter(|it| &*it.name == "stop_codon")
            .cloned(),
    );
    if stops.is_empty() {
        return;
    }
    // Places are negated on the minus strand, so that they rise towards the stop on both.
    let end_of = |span: &Span, strand| match strand {
        Strand::Minus => -(span.start as isize),
        _ => span.end as isize,
    };
    let mut exon_ends: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, coding) in features.iter().enumerate() {
        for exon in (coding.spans.iter()).filter(|_| coding.name.eq_ignore_ascii_case(CDS)) {
            let key = (coding.parent, coding.strand, end_of(exon, coding.strand));
            exon_ends.entry(key).or_default().push(index);
        }
    }
    for codon in stops {
        let (parent, strand) = (codon.parent, codon.strand);
        for (stop, &line) in codon.spans.iter().zip(codon.lines.iter().cycle()) {
            let end = end_of(stop, strand);
            // Only a parent can join a stop codon to a CDS across an intron.
            let farthest = parent.map_or(end - CODON as isize, |_| isize::MIN);
            let mut upstream = exon_ends.range((parent, strand, farthest)..=(parent, strand, end));
            for &index in upstream.next_back().into_iter().flat_map(|it| it.1) {
                let coding = &mut features[index];
                let touches = |span: &&mut Span| span.start <= stop.end && stop.start <= span.end;
                match coding.spans.iter_mut().find(touches) {
                    Some(span) => *span = span.start.min(stop.start)..span.end.max(stop.end),
                    None => coding.spans.push(stop.clone()),
                }
                coding.spans.sort_by_key(|span| span.start);
                coding.lines.push(line);
            }
        }
    }
}
