//! From intervals to the set of nodes that each position allows.

use super::names::{Meaning, Names};
use super::sequence::Sequence;
use super::units::Interval;
use crate::runtime::Run;
use crate::tables::{Alphabet, Strand, Tables};
use foldhash::HashMap;
use std::collections::BTreeSet;

/// No model has more features than this open at once, so more need not be told apart.
const MAX_CLAIMS: usize = 64;

/// What one interval says of one position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Claim {
    meaning: Meaning,
    strand: Strand,
    /// Whether this is the feature's leftmost symbol. Unknown where it may have been cut off.
    first: Option<bool>,
    last: Option<bool>,
}

impl Claim {
    fn plain(meaning: Meaning, strand: Strand) -> Self {
        Self {
            meaning,
            strand,
            first: None,
            last: None,
        }
    }

    fn is_of_feature(&self) -> bool {
        matches!(self.meaning, Meaning::Kind(_))
    }
}

/// The sets of nodes met so far, one for each combination of claims.
pub struct Sets<'a> {
    pub tables: &'a Tables,
    is_given: Vec<bool>,
    pub sets: Vec<Vec<bool>>,
    set_of: HashMap<Vec<Claim>, u32>,
}

impl<'a> Sets<'a> {
    /// The set of the positions that no interval covers.
    pub const UNCOVERED: u32 = 0;

    /// Sets in which an uncovered position may take any node.
    pub fn open(tables: &'a Tables) -> Self {
        Self {
            tables,
            is_given: Vec::new(),
            sets: vec![vec![true; tables.nodes.len()]],
            set_of: HashMap::from_iter([(Vec::new(), Self::UNCOVERED)]),
        }
    }

    pub fn new(tables: &'a Tables, names: &Names, incomplete: bool) -> Self {
        let mut sets = Self::open(tables);
        sets.is_given = names.is_given.clone();
        if !incomplete {
            sets.sets[Self::UNCOVERED as usize] = names.background(tables);
        }
        sets
    }

    /// The set of one label or state.
    pub fn of(&mut self, meaning: Meaning) -> u32 {
        self.set(&[Claim::plain(meaning, Strand::None)])
    }

    /// The runs of a whole sequence, given its intervals.
    pub fn runs<'i>(
        &mut self,
        intervals: impl Iterator<Item = &'i Interval>,
        sequence: &Sequence,
    ) -> Vec<Run> {
        let is_inside = |interval: &&Interval| !sequence.local(&interval.span).is_empty();
        let mut intervals: Vec<&Interval> = intervals.filter(is_inside).collect();
        intervals.sort_by_key(|interval| interval.span.start);
        let mut changes = Vec::with_capacity(2 * intervals.len() + 1);
        for (index, interval) in intervals.iter().enumerate() {
            let span = sequence.local(&interval.span);
            changes.extend([(span.start, Some(index)), (span.end, Some(index))]);
            if matches!(interval.meaning, Meaning::Kind(_)) {
                changes.extend([(span.start + 1, None), (span.end - 1, None)]);
            }
        }
        changes.push((sequence.evidence.len(), None));
        changes.sort_unstable();
        let mut open = Open::default();
        let (mut runs, mut claims, mut start) = (Vec::<Run>::new(), Vec::new(), 0);
        for (end, change) in changes {
            if end > start {
                claims.clear();
                claims.extend(open.claims(&intervals, sequence, start, &self.tables.alphabet));
                let set = self.set(&claims);
                runs.pop_if(|last| last.set == set);
                runs.push(Run { end, set });
                start = end;
            }
            if let Some(index) = change {
                let opens = sequence.local(&intervals[index].span).start == end;
                open.toggle(index, intervals[index], opens);
            }
        }
        runs
    }

    fn set(&mut self, claims: &[Claim]) -> u32 {
        if let Some(&set) = self.set_of.get(claims) {
            return set;
        }
        let set = self.sets.len() as u32;
        let nodes = (0..self.tables.nodes.len()).map(|node| self.fits(node, claims));
        self.sets.push(nodes.collect());
        self.set_of.insert(claims.to_vec(), set);
        set
    }

    fn fits(&self, node: usize, claims: &[Claim]) -> bool {
        let index = self.tables.nodes[node].state;
        let state = &self.tables.states[index as usize];
        let state_fits = |claim: &Claim| match claim.meaning {
            Meaning::Kind(_) | Meaning::Any => true,
            Meaning::Label(label) => state.label == label && agree(state.strand, claim.strand),
            Meaning::State(named, copy) => {
                (index == named || Some(index) == copy) && agree(state.strand, claim.strand)
            }
        };
        let has_features = claims.iter().any(Claim::is_of_feature);
        claims.iter().all(state_fits) && (!has_features || self.features_fit(node, claims))
    }

    /// Whether a node lies in the claimed features and in no others of the types that are given.
    fn features_fit(&self, node: usize, claims: &[Claim]) -> bool {
        let features = &self.tables.features;
        let mut unmet = Vec::from_iter(claims.iter().filter(|it| it.is_of_feature()));
        for cover in &features.covers[node] {
            let layer = features.layers[cover.layer as usize];
            let is_in_layer = |claim: &&Claim| {
                claim.meaning == Meaning::Kind(layer.kind) && agree(layer.strand, claim.strand)
            };
            // Covers and claims both come in the order in which their features began.
            match unmet.iter().position(is_in_layer) {
                None if self.is_given[layer.kind as usize] => return false,
                None => {}
                Some(_) if layer.runs => unmet.retain(|claim| !is_in_layer(claim)),
                Some(index) => {
                    let claim = unmet.remove(index);
                    if claim.first == Some(!cover.first) || claim.last == Some(!cover.last) {
                        return false;
                    }
                }
            }
        }
        unmet.is_empty()
    }
}

fn agree(one: Strand, other: Strand) -> bool {
    one == other || one == Strand::None || other == Strand::None
}

/// The intervals that cover the current position.
#[derive(Default)]
struct Open {
    features: BTreeSet<usize>,
    /// How many intervals there are of each label or state, in order.
    others: Vec<((Meaning, Strand), usize)>,
}

impl Open {
    fn toggle(&mut self, index: usize, interval: &Interval, opens: bool) {
        let key = (interval.meaning, interval.strand);
        let found = self.others.binary_search_by_key(&key, |&(key, _)| key);
        match (interval.meaning, found) {
            (Meaning::Kind(_), _) if opens => drop(self.features.insert(index)),
            (Meaning::Kind(_), _) => drop(self.features.remove(&index)),
            (_, Err(slot)) => self.others.insert(slot, (key, 1)),
            (_, Ok(slot)) if opens => self.others[slot].1 += 1,
            (_, Ok(slot)) if self.others[slot].1 > 1 => self.others[slot].1 -= 1,
            (_, Ok(slot)) => drop(self.others.remove(slot)),
        }
    }

    fn claims(
        &self,
        intervals: &[&Interval],
        sequence: &Sequence,
        position: usize,
        alphabet: &Alphabet,
    ) -> impl Iterator<Item = Claim> {
        let place = sequence.offset() + position;
        let unless_cut = move |is_boundary: bool, beyond: usize| {
            (!is_boundary || !sequence.is_unseen(beyond, alphabet)).then_some(is_boundary)
        };
        let features = self.features.iter().map(move |&index| {
            let interval = intervals[index];
            Claim {
                first: unless_cut(interval.span.start == place, place.wrapping_sub(1)),
                last: unless_cut(interval.span.end == place + 1, place + 1),
                ..Claim::plain(interval.meaning, interval.strand)
            }
        });
        let others =
            (self.others.iter()).map(|&((meaning, strand), _)| Claim::plain(meaning, strand));
        features.chain(others).take(MAX_CLAIMS)
    }
}
