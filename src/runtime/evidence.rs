//! What the algorithms are given: a sequence, and what is known of its path.

use crate::tables::{Codes, CodesRef};

/// A sequence, with whatever is known of its path.
#[derive(Clone, Copy, Debug)]
pub struct Evidence<'a> {
    /// Codes of the model's alphabet.
    pub symbols: CodesRef<'a>,
    /// Only the paths that fit this count.
    pub constraint: Option<Constraint<'a>>,
    /// The sequence is cut from a longer one: any node may be the first, at no cost.
    pub open_start: bool,
    /// Any node may be the last, at no cost, even in a model with `end`.
    pub open_end: bool,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub end: usize,
    /// An index into [`Constraint::sets`].
    pub set: u32,
}

impl<'a> From<CodesRef<'a>> for Evidence<'a> {
    fn from(symbols: CodesRef<'a>) -> Self {
        Self {
            symbols,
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

/// The model cannot emit a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no path reaches position {}", position + 1)]
pub struct NoPath {
    /// The first position that no path reaches, from 0. It is the sequence's length if every
    /// symbol can be emitted but no path goes on to `end`.
    pub position: usize,
}
