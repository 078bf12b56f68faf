//! What the algorithms are given, a sequence and what is known of its path, and the paths that they find.

use crate::tables::{Codes, CodesRef, TrackRowsRef};
use std::ops::Range;

/// A sequence, with whatever is known of its path.
#[derive(Clone, Copy, Debug)]
pub struct Evidence<'a> {
    /// Codes of the model's alphabet. Empty if it has none, and with [`Values::Likelihoods`].
    pub symbols: CodesRef<'a>,
    pub values: Values<'a>,
    /// Only the paths that fit this count.
    pub constraint: Option<Constraint<'a>>,
    /// The sequence is cut from a longer one: any node may be the first, at no cost.
    pub open_start: bool,
    /// Any node may be the last, at no cost, even in a model with `end`.
    pub open_end: bool,
}

/// What is observed besides symbols, or in their place.
#[derive(Clone, Copy, Debug)]
pub enum Values<'a> {
    /// For a model without tracks.
    None,
    Tracks(TrackRowsRef<'a>),
    /// Emissions that were computed elsewhere, and replace the model's own.
    Likelihoods {
        /// A row for each position, with ln p for each state. None may be NaN or +∞.
        ln_p: &'a [f64],
        /// The number of [`Tables::states`](crate::tables::Tables::states).
        states: usize,
    },
}

/// The nodes that a path may take at each position.
#[derive(Clone, Copy, Debug)]
pub struct Constraint<'a> {
    /// Sets of nodes, each with one flag a node.
    pub sets: &'a [Vec<bool>],
    /// Runs with rising ends. The last must reach the end of the sequence.
    pub runs: &'a [Run],
}

/// Positions from the end of the run before to `end`, exclusive, that allow one set of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Run {
    pub end: usize,
    /// An index into [`Constraint::sets`].
    pub set: u32,
}

impl Run {
    /// The runs of a stretch, counted from its start.
    pub(crate) fn inside(runs: &[Self], stretch: &Range<usize>) -> impl Iterator<Item = Self> {
        let first = runs.partition_point(|run| run.end <= stretch.start);
        let count = runs[first..].partition_point(|run| run.end < stretch.end) + 1;
        runs[first..].iter().take(count).map(|run| Self {
            end: run.end.min(stretch.end) - stretch.start,
            set: run.set,
        })
    }
}

impl<'a> Evidence<'a> {
    /// The number of positions.
    pub fn len(&self) -> usize {
        match self.values {
            Values::None => self.symbols.len(),
            Values::Tracks(rows) => rows.len(),
            Values::Likelihoods { ln_p, states } => ln_p.len().checked_div(states).unwrap_or(0),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The observations at some positions, as a sequence of its own with no constraint.
    pub fn slice(&self, positions: Range<usize>) -> Self {
        let values = match self.values {
            Values::None => Values::None,
            Values::Tracks(rows) => Values::Tracks(rows.slice(positions.clone())),
            Values::Likelihoods { ln_p, states } => Values::Likelihoods {
                ln_p: &ln_p[positions.start * states..positions.end * states],
                states,
            },
        };
        Self {
            values,
            ..self.symbols_at(positions).into()
        }
    }

    /// The symbols at some positions, or none if the sequence has none.
    pub(super) fn symbols_at(&self, positions: Range<usize>) -> CodesRef<'a> {
        match self.symbols.is_empty() {
            true => self.symbols,
            false => self.symbols.slice(positions),
        }
    }
}

impl<'a> From<Values<'a>> for Evidence<'a> {
    fn from(values: Values<'a>) -> Self {
        Self {
            values,
            ..CodesRef::U8(&[]).into()
        }
    }
}

impl<'a> From<CodesRef<'a>> for Evidence<'a> {
    fn from(symbols: CodesRef<'a>) -> Self {
        Self {
            symbols,
            values: Values::None,
            constraint: None,
            open_start: false,
            open_end: false,
        }
    }
}

impl<'a> From<&'a Codes> for Evidence<'a> {
    fn from(symbols: &'a Codes) -> Self {
        symbols.view().into()
    }
}

/// One node for each symbol of a sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// ln P(sequence, path), or NaN where the method that found the path says so.
    pub ln_p: f64,
    /// Indexes into [`Tables::nodes`](crate::tables::Tables::nodes). Those inside a gap mean nothing.
    pub nodes: Codes,
    /// The stretches between assembly gaps.
    pub pieces: Vec<Range<usize>>,
}

/// The model cannot emit a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no path reaches position {}", position + 1)]
pub struct NoPath {
    /// The first position that no path reaches, from 0. It is the sequence's length if every
    /// symbol can be emitted but no path goes on to `end`.
    pub position: usize,
}
