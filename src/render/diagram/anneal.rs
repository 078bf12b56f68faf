//! A tidy place on a grid for each node of a sparse graph, found by seeded search.
//!
//! Costs are whole numbers, so the result is the same on every processor.

use super::graph::{Graph, Kind};
use super::place::Cell;
use crate::render::geometry::{Point, at, crosses};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::collections::{BTreeMap, VecDeque};

/// The cost of an edge for each column and each row that it spans, squared.
const ACROSS: i32 = 4;
const DOWN: i32 = 6;
/// The costs of what makes a diagram hard to read.
const SLANT: i32 = 2;
const LEFTWARD: i32 = 6;
const UPWARD: i32 = 2;
const CROSSING: i32 = 24;
const OVER_A_NODE: i32 = 60;
/// The first moves may cost up to this much, and the last nothing.
const HEAT: i32 = 60;
const MOVES_A_NODE: usize = 2500;
/// Bounds the pairs of edges that one search compares.
const MOST_WORK: usize = 30_000_000;
const SEARCHES: u64 = 4;

/// The edges between two nodes, with the one that paths reach first as `from`.
struct Link {
    from: usize,
    to: usize,
    /// How much it matters that the link runs from left to right.
    flow: i32,
}

struct Search<'a> {
    links: &'a [Link],
    cells: Vec<Cell>,
}

/// The cells that each search found, the best first.
pub fn layouts(graph: &Graph) -> Vec<Vec<Cell>> {
    let links = links(graph);
    let search = |seed| Search::run(&links, graph.nodes.len(), seed);
    let mut searches: Vec<_> = (0..SEARCHES).map(search).collect();
    searches.sort_by_cached_key(|search| search.cost(|_| true));
    let layout = |search: &Search| {
        let mut cells = Vec::from_iter(search.cells.iter().map(|cell| (2 * cell.0, 2 * cell.1)));
        for node in (0..cells.len()).filter(|&node| graph.nodes[node].is_terminal()) {
            centre(node, &links, &mut cells);
        }
        cells
    };
    searches.iter().map(layout).collect()
}

fn links(graph: &Graph) -> Vec<Link> {
    let begin = graph.nodes.iter().position(|node| node.kind == Kind::Begin);
    let mut ranks = vec![usize::MAX; graph.nodes.len()];
    let (mut waiting, mut rank) = (VecDeque::from([begin.unwrap_or(0)]), 0);
    while let Some(node) = waiting.pop_front() {
        if ranks[node] == usize::MAX {
            (ranks[node], rank) = (rank, rank + 1);
            let onward = graph.edges.iter().filter(|edge| edge.from == node);
            waiting.extend(onward.map(|edge| edge.to));
        }
    }
    let mut flows = BTreeMap::new();
    for edge in graph.edges.iter().filter(|edge| edge.from != edge.to) {
        let is_outer = graph.nodes[edge.from].is_terminal() || graph.nodes[edge.to].is_terminal();
        if is_outer || (ranks[edge.from], edge.from) < (ranks[edge.to], edge.to) {
            flows.insert((edge.from, edge.to), if is_outer { 2 } else { 1 });
        } else {
            flows.entry((edge.to, edge.from)).or_insert(0);
        }
    }
    let link = |((from, to), flow)| Link { from, to, flow };
    flows.into_iter().map(link).collect()
}

/// The nodes that one is linked to.
fn neighbours(links: &[Link], node: usize) -> impl Iterator<Item = usize> {
    let own = links
        .iter()
        .filter(move |it| it.from == node || it.to == node);
    own.map(move |link| link.from + link.to - node)
}

impl<'a> Search<'a> {
    fn run(links: &'a [Link], count: usize, seed: u64) -> Self {
        let columns = (2 * count).isqrt().max(5) as i32 + 1;
        let rows = 2 * count as i32 / columns + 2;
        let cells = Vec::from_iter((0..count as i32).map(|node| (node % columns, node / columns)));
        let mut search = Self { links, cells };
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let work = (1 + 8 * links.len() / count) * (links.len() + count);
        let moves = (MOVES_A_NODE * count).min(MOST_WORK / work) as i32;
        for left in (0..moves).rev() {
            let node = random.random_range(0..count as u32) as usize;
            // The move is to a cell beside the node itself, or beside one that it is linked to.
            let choice = random.random_range(0..=neighbours(links, node).count() as u32);
            let near = search.cells[neighbours(links, node).nth(choice as usize).unwrap_or(node)];
            let cell = (
                (near.0 + random.random_range(-1..=1)).clamp(0, columns - 1),
                (near.1 + random.random_range(-1..=1)).clamp(0, rows - 1),
            );
            let heat = i64::from(HEAT) * i64::from(left).pow(2) / i64::from(moves).pow(2);
            search.try_move(node, cell, random.random_range(0..=heat as i32));
        }
        search
    }

    /// Moves a node, swapping it with any that is there, unless that costs more than is `allowed`.
    fn try_move(&mut self, node: usize, cell: Cell, allowed: i32) {
        let home = self.cells[node];
        let other = self.cells.iter().position(|&taken| taken == cell);
        let other = other.unwrap_or(node);
        let is_moved = |index| index == node || index == other;
        let before = self.cost(is_moved);
        self.cells[other] = home;
        self.cells[node] = cell;
        if self.cost(is_moved) > before + allowed {
            self.cells[other] = cell;
            self.cells[node] = home;
        }
    }

    /// The part of the cost that depends on some nodes.
    fn cost(&self, counts: impl Fn(usize) -> bool) -> i32 {
        let touches = |link: &Link| counts(link.from) || counts(link.to);
        let chosen: Vec<usize> = (0..self.cells.len()).filter(|&node| counts(node)).collect();
        let mut cost = 0;
        for (index, link) in self.links.iter().enumerate() {
            if !touches(link) {
                let passed = chosen.iter().filter(|&&node| self.passes(link, node));
                cost += OVER_A_NODE * passed.count() as i32;
                continue;
            }
            let others = self.links.iter().enumerate();
            let crossed = others.filter(|&(earlier, other)| {
                (earlier < index || !touches(other)) && crosses(self.line(link), self.line(other))
            });
            let passed = (0..self.cells.len()).filter(|&node| self.passes(link, node));
            cost += self.shape(link)
                + CROSSING * crossed.count() as i32
                + OVER_A_NODE * passed.count() as i32;
        }
        cost
    }

    fn shape(&self, link: &Link) -> i32 {
        let (from, to) = (self.cells[link.from], self.cells[link.to]);
        let (across, down) = (to.0 - from.0, to.1 - from.1);
        let against = LEFTWARD * i32::from(across < 0) + UPWARD * i32::from(down < 0);
        ACROSS * across * across
            + DOWN * down * down
            + SLANT * i32::from(across * down != 0)
            + link.flow * against
    }

    fn line(&self, link: &Link) -> [Point; 2] {
        [link.from, link.to].map(|node| at(self.cells[node].0.into(), self.cells[node].1.into()))
    }

    /// Whether a link comes within half a cell of a node on its way.
    fn passes(&self, link: &Link, node: usize) -> bool {
        let (from, to, cell) = (self.cells[link.from], self.cells[link.to], self.cells[node]);
        let line = (to.0 - from.0, to.1 - from.1);
        let offset = (cell.0 - from.0, cell.1 - from.1);
        let squared = line.0 * line.0 + line.1 * line.1;
        let along = line.0 * offset.0 + line.1 * offset.1;
        0 < along && along < squared && 4 * (line.0 * offset.1 - line.1 * offset.0).pow(2) < squared
    }
}

/// Moves a node half a step, if it then stands evenly before the two that it is linked to.
fn centre(node: usize, links: &[Link], cells: &mut [Cell]) {
    let Some((a, b)) = neighbours(links, node).map(|it| cells[it]).collect_tuple() else {
        return;
    };
    let (column, row) = cells[node];
    let goal = match a.1 == b.1 {
        true => ((a.0 + b.0) / 2, row),
        false => (column, (a.1 + b.1) / 2),
    };
    let is_near = |cell: &&Cell| (cell.0 - goal.0).abs() < 2 && (cell.1 - goal.1).abs() < 2;
    if is_near(&&cells[node]) && cells.iter().filter(is_near).count() == 1 {
        cells[node] = goal;
    }
}
