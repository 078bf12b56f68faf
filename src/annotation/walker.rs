//! Which nodes a path can reach at each position, given a constraint.

use super::spans::Span;
use crate::runtime::{Constraint, Fit, only_entry, window};
use crate::tables::{CodesRef, Edge, Emission, Tables};
use foldhash::HashMap;
use std::ops::ControlFlow;

/// A stretch of a record that is run as a sequence of its own. No context reaches outside it.
#[derive(Clone, Debug)]
pub struct Piece {
    pub range: Span,
    /// Any node may be the first, since what comes before is left out.
    pub open_start: bool,
    /// Any node may be the last.
    pub open_end: bool,
}

impl Piece {
    pub fn new(range: Span, is_open: bool) -> Self {
        Self {
            range,
            open_start: is_open,
            open_end: is_open,
        }
    }
}

/// Is shown what a walk finds. Positions count from the start of the piece.
pub trait Visitor {
    /// Every path takes this edge into this node, at each of these positions.
    fn certain(&mut self, _edge: usize, _node: u32, _positions: Span) {}

    /// These vertices are alive at each of these positions: the nodes, then the silent vertices
    /// after them in topological order.
    fn column(&mut self, _: &Walker, _positions: Span, _vertices: &[u32]) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl Visitor for () {}

/// Follows every path through a piece at once, without probabilities. Its cost grows with the
/// nodes that are alive, which an annotation keeps few, and not with the size of the model.
///
/// One walker serves one list of [`Constraint::sets`], which may grow between walks.
pub struct Walker<'a> {
    pub tables: &'a Tables,
    /// Where each vertex's edges begin, and then where the last one's end.
    first_edge: Vec<usize>,
    /// For each node, whether its emission has a zero, so that the symbols matter.
    has_zero: Vec<bool>,
    /// For each node, whether an edge leads from it to a silent state.
    leads_to_silent: Vec<bool>,
    /// For each set, the node that a path must take there.
    only: Vec<Only>,
    /// Whether an emission allows a window that is short or ambiguous.
    allows: HashMap<(u32, Vec<u32>), bool>,
    /// For each vertex, the last step that met it.
    met_at: Vec<u64>,
    step: u64,
    columns: [Vec<u32>; 2],
}

/// The one node of a set that can emit a symbol, if there is just one.
enum Only {
    Always(Option<u32>),
    BySymbol(Vec<Option<u32>>),
}

impl<'a> Walker<'a> {
    pub fn new(tables: &'a Tables) -> Self {
        let emissions = tables.emissions.iter();
        let has_zero: Vec<_> = emissions
            .map(|it| it.probabilities.contains(&0.0))
            .collect();
        let silent = tables.nodes.len() as u32..tables.begin();
        let mut leads_to_silent = vec![false; tables.end() as usize];
        for edge in tables.edges.iter().filter(|edge| silent.contains(&edge.to)) {
            leads_to_silent[edge.from as usize] = true;
        }
        Self {
            tables,
            first_edge: (0..=tables.end())
                .map(|it| tables.edges_from(it).start)
                .collect(),
            has_zero: (tables.nodes.iter())
                .map(|node| has_zero[node.emission as usize])
                .collect(),
            leads_to_silent,
            only: Vec::new(),
            allows: HashMap::default(),
            met_at: vec![0; tables.end() as usize],
            step: 0,
            columns: Default::default(),
        }
    }

    /// The possible transitions out of a vertex, each with its index.
    #[inline]
    pub fn edges(&self, vertex: u32) -> impl Iterator<Item = (usize, &'a Edge)> + use<'a> {
        let range = self.first_edge[vertex as usize]..self.first_edge[vertex as usize + 1];
        (range.clone().zip(&self.tables.edges[range])).filter(|(_, edge)| edge.probability > 0.0)
    }

    /// The index of a possible transition.
    #[inline]
    fn edge(&self, from: u32, to: u32) -> Option<usize> {
        let first = self.first_edge[from as usize];
        let edges = &self.tables.edges[first..self.first_edge[from as usize + 1]];
        // Targets are often consecutive, which saves the search.
        let guess = to.wrapping_sub(edges.first()?.to) as usize;
        let index = match edges.get(guess) {
            Some(edge) if edge.to == to => guess,
            _ => edges.binary_search_by_key(&to, |edge| edge.to).ok()?,
        };
        (edges[index].probability > 0.0).then_some(first + index)
    }

    /// Walks through a piece of a record, and returns the first position that no path reaches or
    /// at which the visitor breaks. If paths only fail to go on to `end`, that is the last position.
    ///
    /// `symbols` are those of the whole record. If there are none, a node can emit anything.
    pub fn walk(
        &mut self,
        symbols: CodesRef,
        constraint: Constraint,
        piece: &Piece,
        visitor: &mut impl Visitor,
    ) -> Option<usize> {
        for set in &constraint.sets[self.only.len()..] {
            self.only.push(self.only_node(set));
        }
        let symbols = (!symbols.is_empty()).then(|| symbols.slice(piece.range.clone()));
        let mut columns = std::mem::take(&mut self.columns);
        let outcome = self.walk_with(&mut columns, symbols, constraint, piece, visitor);
        self.columns = columns;
        Some(piece.range.start + outcome.break_value()?)
    }

    fn walk_with(
        &mut self,
        [column, next]: &mut [Vec<u32>; 2],
        symbols: Option<CodesRef>,
        Constraint { sets, runs }: Constraint,
        piece: &Piece,
        visitor: &mut impl Visitor,
    ) -> ControlFlow<usize> {
        let (offset, length) = (piece.range.start, piece.range.len());
        self.first_column(column);
        if piece.open_start {
            column.clear();
        }
        let mut position = 0;
        let mut run = runs.partition_point(|run| run.end <= offset);
        while position < length {
            run += usize::from(runs[run].end == offset + position);
            let (set, run_end) = (runs[run].set as usize, length.min(runs[run].end - offset));
            if let [last] = &mut column[..]
                && let Some((edge, node)) = self.certain_step(*last, set, symbols, position)
            {
                let repeats = node == *last && matches!(self.only[set], Only::Always(_));
                let is_steady = repeats && !self.has_zero[node as usize];
                let until = if is_steady { run_end } else { position + 1 };
                visitor.certain(edge, node, position..until);
                (*last, position) = (node, until);
                continue;
            }
            let is_steady = self.advance(column, &sets[set], symbols, position, next);
            let until = if is_steady { run_end } else { position + 1 };
            match (&column[..], &next[..]) {
                (_, []) => return ControlFlow::Break(position),
                (&[last], &[node]) if let Some(edge) = self.edge(last, node) => {
                    visitor.certain(edge, node, position..until)
                }
                _ => visitor
                    .column(self, position..until, next)
                    .map_break(|()| position)?,
            }
            position = until;
            std::mem::swap(column, next);
        }
        let reaches_end = |&vertex: &u32| self.edge(vertex, self.tables.end()).is_some();
        if self.tables.has_end && !piece.open_end && !column.iter().any(reaches_end) {
            return ControlFlow::Break(position.saturating_sub(1));
        }
        ControlFlow::Continue(())
    }

    /// Gives `begin` and the silent vertices that follow it.
    pub fn first_column(&mut self, column: &mut Vec<u32>) {
        self.step += 1;
        column.clear();
        column.push(self.tables.begin());
        self.add_silent(column);
    }

    fn only_node(&self, set: &[bool]) -> Only {
        let nodes: Vec<u32> = (0..set.len() as u32)
            .filter(|&it| set[it as usize])
            .collect();
        let the_one = |can_emit: &dyn Fn(&Emission) -> bool| {
            let mut able = nodes.iter().filter(|&&node| can_emit(self.emission(node)));
            let node = *able.next().filter(|_| able.next().is_none())?;
            (!self.leads_to_silent[node as usize]).then_some(node)
        };
        if nodes.len() == 1 || !nodes.iter().any(|&node| self.has_zero[node as usize]) {
            return Only::Always(the_one(&|_| true));
        }
        let symbols = 0..self.tables.alphabet.size();
        let for_symbol = |symbol| the_one(&|it| it.order > 0 || it.probabilities[symbol] > 0.0);
        Only::BySymbol(symbols.map(for_symbol).collect())
    }

    /// The edge and the node that follow a vertex, if the set and the symbol leave just one node.
    #[inline(always)]
    fn certain_step(
        &mut self,
        last: u32,
        set: usize,
        symbols: Option<CodesRef>,
        position: usize,
    ) -> Option<(usize, u32)> {
        let node = match &self.only[set] {
            Only::Always(node) => (*node)?,
            Only::BySymbol(nodes) => (*nodes.get(symbols?.get(position) as usize)?)?,
        };
        let edge = self.edge(last, node)?;
        self.can_emit(node, symbols, position)
            .then_some((edge, node))
    }

    /// Finds the vertices that follow a column or, after an empty one, all that are allowed.
    /// Returns whether they are the same vertices again, and would be so for any symbol.
    fn advance(
        &mut self,
        column: &[u32],
        allowed: &[bool],
        symbols: Option<CodesRef>,
        position: usize,
        next: &mut Vec<u32>,
    ) -> bool {
        self.step += 1;
        next.clear();
        if column.is_empty() {
            next.extend((0..allowed.len() as u32).filter(|&node| allowed[node as usize]));
        }
        for &vertex in column {
            for (_, edge) in self.edges(vertex) {
                if allowed.get(edge.to as usize) == Some(&true) && self.meets(edge.to) {
                    next.push(edge.to);
                }
            }
        }
        let symbol_matters = next.iter().any(|&node| self.has_zero[node as usize]);
        if symbol_matters {
            next.retain(|&node| self.can_emit(node, symbols, position));
        }
        self.add_silent(next);
        let is_met = |&vertex: &u32| self.met_at[vertex as usize] == self.step;
        !symbol_matters && next.len() == column.len() && column.iter().all(is_met)
    }

    #[inline]
    fn add_silent(&mut self, column: &mut Vec<u32>) {
        let silent = self.tables.nodes.len() as u32..self.tables.begin();
        let (before, mut index) = (column.len(), 0);
        while let Some(&vertex) = column.get(index) {
            if self.leads_to_silent[vertex as usize] {
                for (_, edge) in self.edges(vertex) {
                    if silent.contains(&edge.to) && self.meets(edge.to) {
                        column.push(edge.to);
                    }
                }
            }
            index += 1;
        }
        column[before..].sort_unstable();
    }

    /// Whether this step meets a vertex for the first time.
    #[inline]
    fn meets(&mut self, vertex: u32) -> bool {
        std::mem::replace(&mut self.met_at[vertex as usize], self.step) != self.step
    }

    #[inline]
    fn emission(&self, node: u32) -> &'a Emission {
        &self.tables.emissions[self.tables.nodes[node as usize].emission as usize]
    }

    #[inline(always)]
    fn can_emit(&mut self, node: u32, symbols: Option<CodesRef>, position: usize) -> bool {
        let Some(symbols) = symbols.filter(|_| self.has_zero[node as usize]) else {
            return true;
        };
        let table = self.emission(node);
        match only_entry(&self.tables.alphabet, table, symbols, position) {
            Some(entry) => table.probabilities[entry] > 0.0,
            None => self.can_emit_ambiguous(node, symbols, position),
        }
    }

    #[cold]
    fn can_emit_ambiguous(&mut self, node: u32, symbols: CodesRef, position: usize) -> bool {
        let (alphabet, table) = (&self.tables.alphabet, self.emission(node));
        let codes =
            window(alphabet, table.order, table.side, symbols, position).collect::<Vec<_>>();
        let entry = self
            .allows
            .entry((self.tables.nodes[node as usize].emission, codes));
        *entry.or_insert_with_key(|(_, codes)| Fit::new(alphabet, codes).probability(table) > 0.0)
    }
}
