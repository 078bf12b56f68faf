//! Paths to what is reported: runs of labels or states, and features.

mod features;
mod runs;

use super::Path;
use crate::tables::{CodesRef, Strand, Tables};
use runs::Classes;
use std::ops::Range;

/// A stretch of a sequence with a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    /// An index into [`Segmenter::names`].
    pub name: u32,
    /// Positions in the sequence, from 0.
    pub range: Range<usize>,
    pub strand: Strand,
    /// The feature that holds this one, as its index among the path's segments. It comes earlier.
    pub parent: Option<usize>,
    /// As in GFF3: the symbols to skip at the 5′ end to reach a whole codon. Only features have one.
    pub phase: u8,
    /// The feature goes on to the left of its range, past the edge of the sequence or of a gap.
    pub partial_start: bool,
    /// The feature goes on to the right of its range.
    pub partial_end: bool,
}

/// What segments stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// Runs of one label on one strand.
    Labels,
    /// Runs of one state.
    States,
    Features,
}

impl Report {
    /// Features if the model has any, and otherwise labels.
    pub fn default_for(tables: &Tables) -> Self {
        if tables.features.is_empty() {
            Self::Labels
        } else {
            Self::Features
        }
    }
}

/// Cuts the paths of one model into segments.
#[derive(Clone, Debug)]
pub struct Segmenter<'t> {
    tables: &'t Tables,
    report: Report,
    names: Vec<&'t str>,
    classes: Classes,
}

impl<'t> Segmenter<'t> {
    pub fn new(tables: &'t Tables, report: Report) -> Self {
        let states = || (tables.nodes.iter()).map(|node| &tables.states[node.state as usize]);
        let (names, classes) = match report {
            Report::Labels => (
                tables.labels.iter().map(String::as_str).collect(),
                Classes::by(states().map(|state| (state.label, state.strand))),
            ),
            Report::States => (
                (tables.states.iter().map(|state| state.name.as_str())).collect(),
                Classes::by(tables.nodes.iter().map(|node| node.state)),
            ),
            Report::Features => (
                tables.features.types.iter().map(String::as_str).collect(),
                features::classes(&tables.features),
            ),
        };
        Self {
            tables,
            report,
            names,
            classes,
        }
    }

    pub fn report(&self) -> Report {
        self.report
    }

    /// The labels, states or feature types that [`Segment::name`] indexes.
    pub fn names(&self) -> &[&'t str] {
        &self.names
    }

    /// A path's segments, sorted by start across both strands, with a parent before its children.
    pub fn segments<'a>(&'a self, path: &'a Path) -> Box<dyn Iterator<Item = Segment> + 'a> {
        let nodes = path.nodes.view();
        if self.report == Report::Features {
            let found = features::find(self.tables, &self.classes, nodes, &path.pieces);
            return Box::new(found.into_iter());
        }
        Box::new(self.runs_starting_in(path, 0..nodes.len()))
    }

    /// Those of the [`segments`](Self::segments) that start in a stretch, for labels or states.
    /// Threads can share a long path this way.
    pub fn runs_starting_in<'a>(
        &'a self,
        path: &'a Path,
        stretch: Range<usize>,
    ) -> impl Iterator<Item = Segment> + 'a {
        let (nodes, Range { start, end }) = (path.nodes.view(), stretch);
        let pieces = &path.pieces[path.pieces.partition_point(|piece| piece.end <= start)..];
        let runs = (pieces.iter().take_while(move |piece| piece.start < end))
            .flat_map(move |piece| self.classes.runs_starting_in(nodes, piece, start..end));
        runs.map(move |range| {
            let index = self.tables.nodes[nodes.get(range.start) as usize].state;
            let state = &self.tables.states[index as usize];
            let name = match self.report {
                Report::States => index,
                Report::Labels | Report::Features => state.label,
            };
            Segment::whole(name, range, state.strand)
        })
    }
}

/// The runs of equal values in each piece, given a label or a state for each position. Each value
/// becomes a [`Segment::name`], with no strand.
pub fn runs_of<'a>(
    names: CodesRef<'a>,
    pieces: &'a [Range<usize>],
) -> impl Iterator<Item = Segment> + 'a {
    (pieces.iter())
        .flat_map(move |piece| runs::equal(names, piece))
        .map(move |range| Segment::whole(names.get(range.start), range, Strand::None))
}

impl Segment {
    fn whole(name: u32, range: Range<usize>, strand: Strand) -> Self {
        Self {
            name,
            range,
            strand,
            parent: None,
            phase: 0,
            partial_start: false,
            partial_end: false,
        }
    }
}
