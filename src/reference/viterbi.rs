//! The most likely path.

use super::{Column, Factors, NEVER, Trellis};
use crate::runtime::{Evidence, NoPath};
use crate::tables::Tables;
use std::cmp::Reverse;

/// Paths are compared in whole steps of 2⁻³⁰ a factor, so that their sums are exact and the same
/// factors in another order tie.
const STEPS_PER_UNIT: f64 = (1u64 << 30) as f64;

/// The Viterbi table with its back-pointers.
#[derive(Clone, Debug)]
pub struct Viterbi {
    /// Each cell is ln P of the best path that reaches it.
    pub trellis: Trellis,
    previous: Vec<Vec<Option<u32>>>,
    last: Option<u32>,
    nodes: u32,
}

/// The best path into one cell.
#[derive(Clone, Copy)]
struct Survivor {
    steps: i128,
    ln_p: f64,
    /// The last node before this vertex, which settles ties whatever silent states lie between.
    origin: usize,
    previous: Option<u32>,
}

type Cells = Vec<Option<Survivor>>;

impl Survivor {
    const START: Self = Self {
        steps: 0,
        ln_p: 0.0,
        origin: 0,
        previous: None,
    };

    fn times(self, ln_p: f64) -> Option<Self> {
        (ln_p > NEVER).then(|| Self {
            steps: self.steps + (ln_p * STEPS_PER_UNIT).round() as i128,
            ln_p: self.ln_p + ln_p,
            ..self
        })
    }

    /// Takes the cell if this path is likelier than the one there, or ties from a lower node.
    fn contest(self, cell: &mut Option<Self>) {
        let rank = |path: Self| (path.steps, Reverse(path.origin));
        if cell.is_none_or(|holder| rank(self) > rank(holder)) {
            *cell = Some(self);
        }
    }
}

/// Fills in the Viterbi table. Between paths that tie the lower node wins, from the last position
/// backwards.
pub fn viterbi<'a>(tables: &'a Tables, evidence: impl Into<Evidence<'a>>) -> Viterbi {
    let factors = Factors::new(tables, evidence.into());
    let (across, within) = (factors.edges_across(), factors.edges_within());
    let (mut columns, mut previous) = (Vec::new(), Vec::new());
    let mut cells: Cells = factors.column(None);
    cells[factors.begin] = Some(Survivor::START);
    for column in 0..=factors.length {
        if column > 0 {
            cells = emit(&factors, &across, &cells, column);
        }
        for &(from, to, ln_p) in &within {
            if let Some(path) = leave(&factors, &cells, from, ln_p) {
                path.contest(&mut cells[to]);
            }
        }
        let values = cells
            .iter()
            .map(|cell| cell.map_or(NEVER, |path| path.ln_p));
        columns.push(Column::normalized(0.0, values.collect()));
        previous.push(
            cells
                .iter()
                .map(|cell| cell.and_then(|path| path.previous))
                .collect(),
        );
    }
    let mut best = None;
    for path in factors
        .finishers()
        .filter_map(|vertex| leave(&factors, &cells, vertex, 0.0))
    {
        path.contest(&mut best);
    }
    Viterbi {
        trellis: Trellis {
            ln_p: best.map_or(NEVER, |path| path.ln_p),
            columns,
        },
        previous,
        last: best.and_then(|path| path.previous),
        nodes: factors.nodes as u32,
    }
}

/// The best path into a vertex, taken one edge further.
fn leave(factors: &Factors, cells: &Cells, vertex: usize, ln_p: f64) -> Option<Survivor> {
    let path = cells[vertex]?.times(ln_p)?;
    let origin = if vertex < factors.nodes {
        vertex
    } else {
        path.origin
    };
    Some(Survivor {
        origin,
        previous: Some(vertex as u32),
        ..path
    })
}

/// The nodes of a column, from the column before.
fn emit(factors: &Factors, across: &[(usize, usize, f64)], before: &Cells, column: usize) -> Cells {
    let mut cells = factors.column(None);
    if factors.is_free(column) {
        cells[..factors.nodes].fill(leave(factors, before, factors.begin, 0.0));
    } else {
        for &(from, to, ln_p) in across {
            if let Some(path) = leave(factors, before, from, ln_p) {
                path.contest(&mut cells[to]);
            }
        }
    }
    for (cell, ln_p) in cells.iter_mut().zip(factors.emissions(column - 1)) {
        *cell = cell.and_then(|path| path.times(ln_p));
    }
    cells
}

impl Viterbi {
    /// The column and vertex that the best path into a cell came from.
    pub fn previous(&self, column: usize, vertex: u32) -> Option<(usize, u32)> {
        let from = self.previous[column][vertex as usize]?;
        Some((column - usize::from(vertex < self.nodes), from))
    }

    /// The column and vertex of each cell on the best path, from `begin`, with its silent states.
    pub fn route(&self) -> Result<Vec<(usize, u32)>, NoPath> {
        self.trellis.outcome()?;
        let last = self
            .last
            .map(|vertex| (self.trellis.symbol_count(), vertex));
        let step_back = |&(column, vertex): &(usize, u32)| self.previous(column, vertex);
        let mut route: Vec<_> = std::iter::successors(last, step_back).collect();
        route.reverse();
        Ok(route)
    }

    /// The node that emits each symbol on the best path.
    pub fn path(&self) -> Result<Vec<u32>, NoPath> {
        let vertices = self.route()?.into_iter().map(|(_, vertex)| vertex);
        Ok(vertices.filter(|&vertex| vertex < self.nodes).collect())
    }
}
