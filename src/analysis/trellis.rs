//! The whole forward, backward and Viterbi tables of a short sequence, to be shown to a reader.
//!
//! The fast kernels keep no such table. These come from the runtime's plain recurrence, with its
//! own emissions and its own rule for ties.

use crate::runtime::draw::{Arcs, Column, Joiner};
use crate::runtime::{Evidence, Fit, ln_sum, on_grid, window};
use crate::tables::{Alphabet, CodesRef, Emission, Tables};
use std::cmp::Reverse;

/// The logarithm of 0.
pub const NEVER: f64 = f64::NEG_INFINITY;

/// Log-probabilities, with a row for each vertex of the [`Tables`].
///
/// Column t comes after t symbols. Its nodes have emitted symbol t, and its silent states follow them.
pub struct Trellis {
    /// ln P of the sequence: over all paths, or for Viterbi along the best. It may be −∞.
    pub ln_p: f64,
    columns: Vec<Vec<f64>>,
}

/// The Viterbi table with its back-pointers.
pub struct Viterbi {
    pub trellis: Trellis,
    previous: Vec<Vec<Option<u32>>>,
    last: Option<u32>,
    nodes: u32,
}

/// A model and a sequence.
pub struct Factors<'a> {
    pub tables: &'a Tables,
    pub evidence: Evidence<'a>,
    /// What [`Engine::ln_emissions`](crate::runtime::Engine::ln_emissions) gives. Symbols alone need none.
    pub ln_emissions: &'a [f64],
}

/// P(the symbol at a position | its context).
pub fn emission(alphabet: &Alphabet, table: &Emission, symbols: CodesRef, position: usize) -> f64 {
    let codes: Vec<u32> = window(alphabet, table.order, table.side, symbols, position).collect();
    Fit::new(alphabet, &codes).probability(table)
}

impl Factors<'_> {
    /// ln of the [`emission`](Self::emission), which may itself be too small for a double.
    pub fn ln_emission(&self, node: u32, position: usize) -> f64 {
        let given = (self.ln_emissions).get(position * self.tables.nodes.len() + node as usize);
        given.map_or_else(|| self.emission(node, position).ln(), |&ln| ln)
    }

    /// The probability, or the density, of what is at a position (from 0) in a node.
    pub fn emission(&self, node: u32, position: usize) -> f64 {
        if !self.ln_emissions.is_empty() {
            return self.ln_emission(node, position).exp();
        }
        let table = &self.tables.emissions[self.tables.nodes[node as usize].emission as usize];
        let symbols = self.evidence.symbols;
        emission(&self.tables.alphabet, table, symbols, position)
    }

    /// Whether the sequence's constraint lets a path be in a node at a position.
    pub fn allows(&self, node: u32, position: usize) -> bool {
        self.evidence.constraint.is_none_or(|constraint| {
            let run = constraint.runs.partition_point(|run| run.end <= position);
            constraint.sets[constraint.runs[run].set as usize][node as usize]
        })
    }

    /// `None` if no path can be in the node at the position.
    fn ln_factor(&self, node: usize, position: usize) -> Option<f64> {
        let ln = || self.ln_emission(node as u32, position);
        (self.allows(node as u32, position).then(ln)).filter(|&ln| ln > NEVER)
    }

    /// Goes along the sequence from `start`. Gives `keep` each column, and returns the paths that finish.
    fn along<J: Joiner<Factor = f64>>(
        &self,
        start: J,
        emit: impl Fn(usize, &mut J, f64),
        mut keep: impl FnMut(&[J]),
    ) -> J {
        let arcs = Arcs::forward(self.tables, f64::ln);
        let mut column = Column::new(&arcs);
        column.start(start);
        keep(&column.values);
        for position in 0..self.evidence.len() {
            column.advance(false, |node| self.ln_factor(node, position), &emit);
            keep(&column.values);
        }
        match self.tables.has_end {
            false if self.evidence.is_empty() => {
                J::join(&column.values, &[(self.tables.begin(), 0.0)])
            }
            has_end => column.finish(!has_end),
        }
    }

    /// A cell is ln P(the symbols up to its column, its vertex).
    pub fn forward(&self) -> Trellis {
        let mut columns = Vec::new();
        let keep = |cells: &[Sum]| columns.push(cells.iter().map(|cell| cell.0).collect());
        let ln_p = self.along(Sum(0.0), |_, cell, ln| cell.0 += ln, keep).0;
        Trellis { ln_p, columns }
    }

    /// A cell is ln P(the symbols after its column | its vertex).
    pub fn backward(&self) -> Trellis {
        let (tables, length) = (self.tables, self.evidence.len());
        let arcs = Arcs::backward(tables, f64::ln);
        let (mut column, mut columns) = (Column::new(&arcs), Vec::<Vec<f64>>::new());
        column.start(Sum(0.0));
        for remaining in (0..=length).rev() {
            // The recurrence gives a node its own emission too, which a backward cell does not have.
            let may_stop = remaining == length && !tables.has_end;
            let cell = |vertex: usize| match vertex < tables.nodes.len() {
                true if may_stop => 0.0,
                true => Sum::join(&column.values, arcs.arcs_into(vertex)).0,
                false if may_stop && length == 0 => 0.0,
                false => column.values[vertex].0,
            };
            columns.push((0..arcs.vertices()).map(cell).collect());
            if let Some(position) = remaining.checked_sub(1) {
                let factor = |node| self.ln_factor(node, position);
                column.advance(may_stop, factor, |_, cell, ln| cell.0 += ln);
            }
        }
        columns.reverse();
        let ln_p = columns[0][tables.begin() as usize];
        Trellis { ln_p, columns }
    }

    /// A cell is ln P of the best path to it.
    pub fn viterbi(&self) -> Viterbi {
        let (mut columns, mut previous) = (Vec::new(), Vec::new());
        let keep = |cells: &[Best]| {
            columns.push(cells.iter().map(|cell| cell.ln_p).collect());
            previous.push(cells.iter().map(|cell| cell.previous).collect());
        };
        let emit = |node, cell: &mut Best, ln| (*cell, cell.node) = (cell.times(ln), node);
        let start = Best {
            rounded: 0.0,
            ln_p: 0.0,
            ..Best::default()
        };
        let best = self.along(start, emit, keep);
        let ln_p = best.ln_p;
        Viterbi {
            trellis: Trellis { ln_p, columns },
            previous,
            last: best.previous,
            nodes: self.tables.nodes.len() as u32,
        }
    }
}

impl Trellis {
    pub fn ln(&self, column: usize, vertex: u32) -> f64 {
        self.columns[column][vertex as usize]
    }

    /// In a forward table without a path: the first position that none reaches, from 0. It is the
    /// sequence's length if no path goes on to `end`.
    pub fn death(&self) -> Option<usize> {
        let is_alive = |column: &&Vec<f64>| column.iter().any(|&ln| ln > NEVER);
        (self.ln_p == NEVER).then(|| self.columns[1..].iter().take_while(is_alive).count())
    }
}

impl Viterbi {
    /// The column and vertex that the best path into a cell came from.
    pub fn previous(&self, column: usize, vertex: u32) -> Option<(usize, u32)> {
        let from = self.previous[column][vertex as usize]?;
        Some((column - usize::from(vertex < self.nodes), from))
    }

    /// The column and vertex of each cell on the best path, from `begin`. Empty if there is no path.
    pub fn route(&self) -> Vec<(usize, u32)> {
        let last = self.last.map(|vertex| (self.previous.len() - 1, vertex));
        let back = |&(column, vertex): &(usize, u32)| self.previous(column, vertex);
        let mut route: Vec<_> = std::iter::successors(last, back).collect();
        route.reverse();
        route
    }
}

/// ln of a sum over paths.
#[derive(Clone, Copy)]
struct Sum(f64);

impl Default for Sum {
    fn default() -> Self {
        Self(NEVER)
    }
}

impl Joiner for Sum {
    type Factor = f64;
    const ONE: f64 = 0.0;

    fn join(column: &[Self], arcs: &[(u32, f64)]) -> Self {
        let terms = arcs.iter().map(|&(from, ln)| column[from as usize].0 + ln);
        Self(terms.fold(NEVER, ln_sum))
    }
}

/// The best path into a cell.
#[derive(Clone, Copy)]
struct Best {
    /// ln P with each factor on Viterbi's grid, which paths are compared by.
    rounded: f64,
    ln_p: f64,
    /// The last node on the path. Of paths that tie, the one with the lower node wins.
    node: usize,
    previous: Option<u32>,
}

impl Default for Best {
    fn default() -> Self {
        Self {
            rounded: NEVER,
            ln_p: NEVER,
            node: 0,
            previous: None,
        }
    }
}

impl Best {
    fn times(self, ln: f64) -> Self {
        Self {
            rounded: self.rounded + on_grid(ln),
            ln_p: self.ln_p + ln,
            ..self
        }
    }
}

impl Joiner for Best {
    type Factor = f64;
    const ONE: f64 = 0.0;

    fn join(column: &[Self], arcs: &[(u32, f64)]) -> Self {
        let rank = |path: &Self| (path.rounded, Reverse(path.node));
        let paths = arcs.iter().map(|&(from, ln)| Self {
            previous: Some(from),
            ..column[from as usize].times(ln)
        });
        let is_better = |path: &Self, best: &Self| path.ln_p > NEVER && rank(path) > rank(best);
        let better = |best, path| if is_better(&path, &best) { path } else { best };
        paths.fold(Self::default(), better)
    }
}
