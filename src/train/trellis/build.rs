//! Finding the paths that fit: forwards to a position where one node is left, then backwards to
//! drop whatever does not lead there.

use super::factors::{Factors, ONE};
use super::tangles::{Arc, Tangle, Trellis};
use crate::annotation::walker::{Piece, Visitor, Walker};
use crate::runtime::Constraint;
use crate::tables::{CodesRef, Tables};
use std::ops::{ControlFlow, Range};

/// The engine does about this many edges in the time that an arc takes.
const EDGES_AN_ARC: usize = 32;
/// This many arcs are always worth keeping.
const FREE_ARCS: usize = 200_000;
/// The most arcs that are kept, at 16 bytes each. The bacterial gene model has about four a base,
/// so the largest bacterial genomes fit.
const MAX_ARCS: usize = 64_000_000;
/// The most vertices that may wait for the next position at which one node is left.
const MAX_WAITING: usize = 30_000_000;

/// Most waiting vertices lead nowhere. Past this many for each arc that is allowed, a piece is
/// taken to be too open.
const WAITING_AN_ARC: usize = 4;

const NO_CELL: u32 = u32::MAX;

pub struct Builder<'a> {
    tables: &'a Tables,
    trellis: Trellis,
    /// The arcs that may still be added before the engine would be faster.
    spare_arcs: usize,
    /// The piece being added.
    symbols: CodesRef<'a>,
    /// Its certain uses, which count only if the whole piece is kept.
    uses: Uses,
    max_arcs: usize,
    /// The vertices alive at each position since the last certain one, that one included.
    waiting: Vec<u32>,
    columns: Vec<Column>,
    /// The cells of the position being traced, and of the one after it.
    cells: Cells,
    later_cells: Cells,
    /// The tangle being traced.
    first_arc: usize,
    cell_count: u32,
}

/// How often each factor is used, and the factors for which that is not 0.
#[derive(Default)]
struct Uses {
    times: Vec<usize>,
    used: Vec<u32>,
}

/// The vertices alive after a number of symbols, or after each of several such numbers.
struct Column {
    emitted: Range<usize>,
    vertices: Range<usize>,
}

/// The vertices of one position that lie on a whole path.
struct Cells {
    of_vertex: Vec<u32>,
    vertices: Vec<u32>,
}

impl<'a> Builder<'a> {
    /// Unless it `takes_all`, it refuses the pieces that the engine would do faster.
    pub fn new(tables: &'a Tables, takes_all: bool) -> Self {
        let factors = Factors::new(tables);
        let cells = || Cells {
            of_vertex: vec![NO_CELL; tables.end() as usize + 1],
            vertices: Vec::new(),
        };
        Self {
            tables,
            trellis: Trellis {
                certain: vec![0.0; factors.count()],
                factors,
                arcs: Vec::new(),
                tangles: Vec::new(),
            },
            spare_arcs: if takes_all { MAX_ARCS } else { FREE_ARCS },
            symbols: CodesRef::U8(&[]),
            uses: Uses::default(),
            max_arcs: 0,
            waiting: Vec::new(),
            columns: Vec::new(),
            cells: cells(),
            later_cells: cells(),
            first_arc: 0,
            cell_count: 0,
        }
    }

    /// Adds a piece of a record that some path fits. Returns `false`, and adds nothing, if the
    /// annotation leaves too much of it open.
    pub fn add(
        &mut self,
        walker: &mut Walker,
        symbols: CodesRef<'a>,
        constraint: Constraint,
        piece: &Piece,
    ) -> bool {
        let (arcs, tangles) = (self.trellis.arcs.len(), self.trellis.tangles.len());
        let earned = piece.range.len().saturating_mul(self.tables.edges.len()) / EDGES_AN_ARC;
        self.max_arcs = MAX_ARCS.min(earned.saturating_add(arcs + self.spare_arcs));
        self.symbols = symbols.slice(piece.range.clone());
        let is_kept = self.walk(walker, symbols, constraint, piece).is_continue();
        let trellis = &mut self.trellis;
        trellis.certain.resize(trellis.factors.count(), 0.0);
        for factor in self.uses.used.drain(..) {
            let uses = std::mem::take(&mut self.uses.times[factor as usize]);
            trellis.certain[factor as usize] += if is_kept { uses as f64 } else { 0.0 };
        }
        if is_kept {
            self.spare_arcs = self.max_arcs - trellis.arcs.len();
        } else {
            self.spare_arcs = 0;
            trellis.arcs.truncate(arcs);
            trellis.tangles.truncate(tangles);
        }
        is_kept
    }

    pub fn finish(self) -> Trellis {
        self.trellis
    }

    fn walk(
        &mut self,
        walker: &mut Walker,
        symbols: CodesRef,
        constraint: Constraint,
        piece: &Piece,
    ) -> ControlFlow<()> {
        self.waiting.clear();
        if !piece.open_start {
            walker.first_column(&mut self.waiting);
        }
        self.columns.clear();
        self.columns.push(Column {
            emitted: 0..1,
            vertices: 0..self.waiting.len(),
        });
        if walker.walk(symbols, constraint, piece, self).is_some() {
            return ControlFlow::Break(());
        }
        self.trace_back(walker, None, piece.open_end || !self.tables.has_end)
    }

    fn wait(&mut self, emitted: Range<usize>, column: &[u32]) {
        let vertices = self.waiting.len()..self.waiting.len() + column.len();
        self.waiting.extend_from_slice(column);
        self.columns.push(Column { emitted, vertices });
    }

    #[inline(always)]
    fn emission(&mut self, node: u32, position: usize) -> u32 {
        (self.trellis.factors).of_node(self.tables, node, self.symbols)(position)
    }

    /// Traces the paths through the waiting columns that go on to a node, or else to the end.
    fn trace_back(
        &mut self,
        walker: &Walker,
        node: Option<u32>,
        ends_anywhere: bool,
    ) -> ControlFlow<()> {
        let mut ends_here = ends_anywhere;
        self.start_tangle(node.unwrap_or(self.tables.end()));
        while let Some(column) = self.columns.pop() {
            for emitted in column.emitted.rev() {
                if column.vertices.is_empty() {
                    self.link_open_start(emitted);
                } else if std::mem::take(&mut ends_here) {
                    self.link_open_end(column.vertices.clone());
                } else {
                    self.link(walker, emitted, column.vertices.clone());
                }
                self.step_back();
                if self.trellis.arcs.len() > self.max_arcs {
                    return ControlFlow::Break(());
                }
            }
        }
        self.waiting.clear();
        ControlFlow::Continue(())
    }

    fn is_node(&self, vertex: u32) -> bool {
        (vertex as usize) < self.tables.nodes.len()
    }

    fn is_silent(&self, vertex: u32) -> bool {
        !self.is_node(vertex) && vertex < self.tables.begin()
    }

    /// Adds the arcs from a column's vertices to the cells after them.
    fn link(&mut self, walker: &Walker, emitted: usize, vertices: Range<usize>) {
        for index in vertices.rev() {
            let vertex = self.waiting[index];
            for (index, edge) in walker.edges(vertex) {
                let cells = if self.is_silent(edge.to) {
                    &self.cells
                } else {
                    &self.later_cells
                };
                let to = cells.of_vertex[edge.to as usize];
                if to != NO_CELL {
                    let emission = if self.is_node(edge.to) {
                        self.emission(edge.to, emitted)
                    } else {
                        ONE
                    };
                    self.add_arc(vertex, to, Factors::of_edge(index), emission);
                }
            }
        }
    }

    fn link_open_start(&mut self, position: usize) {
        for index in 0..self.later_cells.vertices.len() {
            let node = self.later_cells.vertices[index];
            if self.is_node(node) {
                let to = self.later_cells.of_vertex[node as usize];
                let emission = self.emission(node, position);
                self.add_arc(self.tables.begin(), to, ONE, emission);
            }
        }
    }

    fn link_open_end(&mut self, vertices: Range<usize>) {
        // Of arcs that tie, the one listed last wins, and that must be the lowest node's.
        self.waiting[vertices.clone()].sort_unstable();
        for index in vertices.rev() {
            if self.is_node(self.waiting[index]) {
                self.add_arc(self.waiting[index], 0, ONE, ONE);
            }
        }
    }

    fn add_arc(&mut self, vertex: u32, to: u32, transition: u32, emission: u32) {
        if self.cells.of_vertex[vertex as usize] == NO_CELL {
            self.cells.insert(vertex, self.cell_count);
            self.cell_count += 1;
        }
        let from = self.cells.of_vertex[vertex as usize];
        self.trellis.arcs.push(Arc {
            from,
            to,
            transition,
            emission,
        });
    }

    /// Moves one position back, and closes the tangle if every path goes through one cell here.
    fn step_back(&mut self) {
        std::mem::swap(&mut self.cells, &mut self.later_cells);
        self.cells.clear();
        let mut sources = (self.later_cells.vertices.iter()).filter(|&&it| !self.is_silent(it));
        let (Some(&vertex), None) = (sources.next(), sources.next()) else {
            return;
        };
        let arcs = self.first_arc..self.trellis.arcs.len();
        let cells = self.cell_count as usize;
        if arcs.len() + 1 == cells {
            for index in arcs {
                let arc = self.trellis.arcs[index];
                self.uses.add(arc.transition, 1);
                self.uses.add(arc.emission, 1);
            }
            self.trellis.arcs.truncate(self.first_arc);
        } else {
            self.trellis.tangles.push(Tangle { arcs, cells });
        }
        self.start_tangle(vertex);
    }

    fn start_tangle(&mut self, last_vertex: u32) {
        self.later_cells.clear();
        self.later_cells.insert(last_vertex, 0);
        self.first_arc = self.trellis.arcs.len();
        self.cell_count = 1;
    }
}

impl Visitor for Builder<'_> {
    #[inline(always)]
    fn certain(&mut self, edge: usize, node: u32, positions: Range<usize>) {
        // Only the vertex before was waiting, and this node takes its place.
        self.waiting[0] = node;
        self.columns[0].emitted = positions.end..positions.end + 1;
        self.uses.add(Factors::of_edge(edge), positions.len());
        let mut factor_at = (self.trellis.factors).of_node(self.tables, node, self.symbols);
        for position in positions {
            self.uses.add(factor_at(position), 1);
        }
    }

    fn column(
        &mut self,
        walker: &Walker,
        positions: Range<usize>,
        column: &[u32],
    ) -> ControlFlow<()> {
        let emitted = positions.start + 1..positions.end + 1;
        let room = self.max_arcs - self.trellis.arcs.len();
        if self.waiting.len() > MAX_WAITING.min(WAITING_AN_ARC * room) {
            return ControlFlow::Break(());
        } else if column.get(1).is_some_and(|&it| self.is_node(it)) {
            self.wait(emitted, column);
            return ControlFlow::Continue(());
        }
        for emitted in emitted {
            self.trace_back(walker, Some(column[0]), false)?;
            self.wait(emitted..emitted + 1, column);
        }
        ControlFlow::Continue(())
    }
}

impl Uses {
    #[inline(always)]
    fn add(&mut self, factor: u32, times: usize) {
        match self.times.get_mut(factor as usize) {
            Some(count @ 1..) => *count += times,
            _ => self.add_first(factor, times),
        }
    }

    #[inline(never)]
    fn add_first(&mut self, factor: u32, times: usize) {
        let length = self.times.len().max(factor as usize + 1);
        self.times.resize(length, 0);
        self.times[factor as usize] = times;
        self.used.push(factor);
    }
}

impl Cells {
    fn insert(&mut self, vertex: u32, cell: u32) {
        self.of_vertex[vertex as usize] = cell;
        self.vertices.push(vertex);
    }

    fn clear(&mut self) {
        for vertex in self.vertices.drain(..) {
            self.of_vertex[vertex as usize] = NO_CELL;
        }
    }
}
