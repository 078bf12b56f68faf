//! The trellis, with one row for each state as the user wrote it.

use super::question::{Method, Question, Scale};
use super::words;
use crate::analysis::number::{fixed, grouped};
use crate::analysis::trellis::{NEVER, Trellis, Viterbi};
use crate::render::palette::{Color, GREY, Palette};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::HashSet;

/// A larger model shows the rows of its best path, and the likeliest others up to this many.
const MOST_ROWS: usize = 24;

pub struct Table {
    pub method: Method,
    /// A row that is not shown has no cells.
    pub rows: Vec<Row>,
    /// The column and row of each cell that is marked: the traceback, or the likeliest states.
    pub marked: Vec<(usize, usize)>,
    /// The pairs of rows that have a transition.
    pub links: HashSet<(usize, usize)>,
}

pub struct Row {
    pub name: String,
    pub color: Color,
    pub emits: bool,
    vertices: Vec<u32>,
    /// One for each column, or `None` where the state cannot be whatever the sequence.
    pub cells: Vec<Option<Cell>>,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub ln: f64,
    /// The column and row that the best path into this cell came from.
    pub from: Option<(usize, usize)>,
    /// Whether the state is silent or can emit the column's symbol. A backward cell does not show it.
    pub fits_symbol: bool,
}

/// The tables that the rows are made from, which have a row for each vertex.
struct Source<'a> {
    question: &'a Question<'a>,
    method: Method,
    forward: &'a Trellis,
    backward: Trellis,
    viterbi: Viterbi,
    route: Vec<(usize, u32)>,
    /// Each vertex's row. The compiler's own silent vertices have none.
    row_of: Vec<Option<usize>>,
}

impl Table {
    /// The table, the ln P that it comes to, and notes on how to read it.
    pub fn fill(
        question: &Question,
        method: Method,
        forward: &Trellis,
    ) -> (Self, f64, Vec<String>) {
        // Without a path there are no posteriors, and it is the forward table that shows why.
        let method = match method {
            Method::Posterior if forward.ln_p == NEVER => Method::Forward,
            _ => method,
        };
        let mut rows = rows(question, method);
        let source = Source::new(question, method, forward, &rows);
        let chosen = source.chosen(&rows);
        for &row in &chosen {
            let cells = (0..=question.len()).map(|column| source.cell(&rows[row], column));
            rows[row].cells = cells.collect();
        }
        let (trellis, mut notes) = (source.trellis(), vec![words::rule(question, method)]);
        notes.extend(words::example(question, method, trellis, &source.route));
        if rows.iter().any(|row| row.vertices.len() > 1) {
            notes.push(words::pooling(method).into());
        }
        if chosen.len() < rows.len() {
            let (some, all) = (chosen.len(), grouped(rows.len()));
            notes.push(format!(
                "These are the likeliest {some} of {all} rows; --all shows every one."
            ));
        }
        let row = |vertex: u32| source.row_of[vertex as usize];
        let edges = question.factors.tables.edges.iter();
        let links = edges.filter_map(|edge| row(edge.from).zip(row(edge.to)));
        let table = Self {
            method,
            marked: source.marked(&rows),
            links: links.collect(),
            rows,
        };
        (table, trellis.ln_p, notes)
    }

    pub fn shown(&self) -> impl Iterator<Item = (usize, &Row)> + Clone {
        (self.rows.iter().enumerate()).filter(|(_, row)| !row.cells.is_empty())
    }

    /// The first column that has any cell.
    pub fn first_column(&self) -> usize {
        usize::from(self.method == Method::Posterior)
    }

    pub fn text(&self, cell: Cell, scale: Scale) -> String {
        match (self.method, scale) {
            (Method::Posterior, Scale::Probability) => fixed(cell.ln.exp(), 3),
            _ => scale.text(cell.ln),
        }
    }

    /// The marked state of each symbol.
    pub fn path(&self) -> impl Iterator<Item = &str> {
        let rows = self.marked.iter().map(|&(_, row)| &self.rows[row]);
        rows.filter(|row| row.emits).map(|row| &*row.name)
    }

    pub fn json(&self, scale: Scale) -> Value {
        let row = |(_, row): (usize, &Row)| {
            let value = |cell: &Option<Cell>| cell.map(|cell| scale.value(cell.ln));
            json!({"state": row.name, "values": Vec::from_iter(row.cells.iter().map(value))})
        };
        self.shown().map(row).collect()
    }
}

fn rows(question: &Question, method: Method) -> Vec<Row> {
    let tables = question.factors.tables;
    let palette = Palette::new(&tables.labels);
    let row = |name: &str, vertices| Row {
        name: name.into(),
        color: GREY,
        emits: false,
        vertices,
        cells: Vec::new(),
    };
    let states = tables.states.iter().map(|state| Row {
        color: palette.of(&tables.labels[state.label as usize]),
        emits: true,
        ..row(&state.name, Vec::new())
    });
    let mut rows: Vec<Row> = states.collect();
    (tables.nodes.iter().zip(0..))
        .for_each(|(node, vertex)| rows[node.state as usize].vertices.push(vertex));
    if method != Method::Posterior {
        let declared: HashSet<&str> = question.model.states.iter().map(|it| &*it.name).collect();
        let is_declared =
            |name: &str| declared.contains(name) || declared.contains(name.trim_start_matches('-'));
        let silent = tables.silent.iter().zip(tables.nodes.len() as u32..);
        rows.insert(0, row("begin", vec![tables.begin()]));
        let silent = silent.filter(|(name, _)| is_declared(name));
        rows.extend(silent.map(|(name, vertex)| row(name, vec![vertex])));
        rows.extend(tables.has_end.then(|| row("end", vec![tables.end()])));
    }
    rows
}

impl<'a> Source<'a> {
    fn new(question: &'a Question, method: Method, forward: &'a Trellis, rows: &[Row]) -> Self {
        let mut row_of = vec![None; question.factors.tables.end() as usize + 1];
        for (index, row) in rows.iter().enumerate() {
            (row.vertices.iter()).for_each(|&vertex| row_of[vertex as usize] = Some(index));
        }
        let viterbi = question.factors.viterbi();
        Self {
            question,
            method,
            forward,
            backward: question.factors.backward(),
            route: viterbi.route(),
            viterbi,
            row_of,
        }
    }

    fn trellis(&self) -> &Trellis {
        match self.method {
            Method::Viterbi => &self.viterbi.trellis,
            Method::Forward | Method::Posterior => self.forward,
            Method::Backward => &self.backward,
        }
    }

    fn posterior(&self, row: &Row, column: usize) -> f64 {
        let joint = |vertex| self.forward.ln(column, vertex) + self.backward.ln(column, vertex);
        let of_vertex = |&vertex: &u32| (joint(vertex) - self.forward.ln_p).exp();
        row.vertices.iter().map(of_vertex).sum()
    }

    fn cell(&self, row: &Row, column: usize) -> Option<Cell> {
        let (factors, vertices) = (&self.question.factors, row.vertices.iter().copied());
        let can_be = match row.vertices[..] {
            [vertex] if vertex == factors.tables.begin() => column == 0,
            [vertex] if vertex == factors.tables.end() => column == self.question.len(),
            _ => column > 0 || !row.emits,
        };
        let ln = |vertex: u32| self.trellis().ln(column, vertex);
        let best = vertices.clone().max_by(|&a, &b| ln(a).total_cmp(&ln(b)));
        let is_here = |it: &&(usize, u32)| it.0 == column && row.vertices.contains(&it.1);
        let (ln, from) = match (self.method, best) {
            (_, None) => (NEVER, None),
            (Method::Viterbi, Some(best)) => {
                let vertex = self.route.iter().find(is_here).map_or(best, |it| it.1);
                (ln(vertex), self.previous(column, vertex))
            }
            (Method::Forward, Some(best)) if ln(best) > NEVER => {
                let sum: f64 = vertices.clone().map(|it| (ln(it) - ln(best)).exp()).sum();
                (ln(best) + sum.ln(), None)
            }
            (Method::Forward | Method::Backward, Some(best)) => (ln(best), None),
            (Method::Posterior, _) => (self.posterior(row, column).ln(), None),
        };
        let emits = |node| factors.ln_emission(node, column - 1).is_finite();
        can_be.then(|| Cell {
            ln,
            from,
            fits_symbol: !row.emits || vertices.clone().any(emits),
        })
    }

    fn previous(&self, column: usize, vertex: u32) -> Option<(usize, usize)> {
        let step = |&(column, vertex): &(usize, u32)| self.viterbi.previous(column, vertex);
        std::iter::successors(step(&(column, vertex)), step).find_map(|cell| self.place(cell))
    }

    fn place(&self, (column, vertex): (usize, u32)) -> Option<(usize, usize)> {
        Some((column, self.row_of[vertex as usize]?))
    }

    fn best_path(&self) -> impl Iterator<Item = (usize, usize)> {
        self.route.iter().filter_map(|&cell| self.place(cell))
    }

    fn marked(&self, rows: &[Row]) -> Vec<(usize, usize)> {
        // Rounded, so that of states that tie the first wins.
        let likeliest = |column: usize| {
            let rank = |&row: &usize| (self.posterior(&rows[row], column) * 1e9).round() as u64;
            Some((column, (0..rows.len()).rev().max_by_key(rank)?))
        };
        match self.method {
            Method::Viterbi => self.best_path().collect(),
            Method::Posterior => (1..=self.question.len()).filter_map(likeliest).collect(),
            Method::Forward | Method::Backward => Vec::new(),
        }
    }

    /// The rows that are shown.
    fn chosen(&self, rows: &[Row]) -> Vec<usize> {
        let mut chosen: Vec<usize> = (0..rows.len()).collect();
        if self.question.options.every_row || rows.len() <= MOST_ROWS {
            return chosen;
        }
        let needed = self.best_path().chain(self.marked(rows));
        let needed: HashSet<usize> = needed.map(|(_, row)| row).collect();
        let columns = || 0..=self.question.len();
        let weight = |row: &Row| {
            if self.forward.ln_p == NEVER {
                // Those that live longest show where the last path died.
                let is_alive = |&at: &usize| {
                    row.vertices
                        .iter()
                        .any(|&it| self.forward.ln(at, it) > NEVER)
                };
                return columns().rfind(is_alive).map_or(0, |at| at as u64 + 1);
            }
            let sum: f64 = columns().map(|column| self.posterior(row, column)).sum();
            (sum * 1e9).round() as u64
        };
        chosen.sort_by_cached_key(|row| Reverse((needed.contains(row), weight(&rows[*row]))));
        chosen.truncate(MOST_ROWS.max(needed.len()));
        chosen
    }
}
