//! Where the nodes go: in the columns of a profile, on a ring, or on a grid.

use super::graph::{Edge, Graph, Kind, MOST_EDGES, MOST_STATES, Node};
use crate::render::geometry::{Point, at};
use crate::render::palette::family;
use itertools::Itertools;
use std::collections::HashSet;
use std::f64::consts::TAU;

/// A column and a row, in half steps: a node takes up two of each.
pub type Cell = (i32, i32);

/// A profile goes on in a new band after this many columns.
const BAND_COLUMNS: i32 = 8;
const FEWEST_PROFILE_COLUMNS: i32 = 3;
const MOST_PROFILE_ROWS: usize = 4;

const MOST_PROFILE_STATES: usize = 130;

impl Graph {
    /// Whether there are too many states or arrows to read. A profile can have more states.
    pub(super) fn is_large(&self) -> bool {
        let states = self.states();
        (states > MOST_STATES || self.edges.len() > MOST_EDGES)
            && (states > MOST_PROFILE_STATES || profile(self).is_none())
    }
}

/// The centre of each node, with at least `gap` between any two.
pub fn on_grid(cells: &[Cell], sizes: &[Point], gap: Point) -> Vec<Point> {
    let nodes = cells.iter().zip(sizes);
    let xs = along(nodes.clone().map(|(cell, size)| (cell.0, size.x)), gap.x);
    let ys = along(nodes.map(|(cell, size)| (cell.1, size.y)), gap.y);
    xs.zip(ys).map(|(x, y)| at(x, y)).collect()
}

/// The centres along one axis, of nodes that each have a half step and a length.
fn along(nodes: impl Iterator<Item = (i32, f64)> + Clone, gap: f64) -> impl Iterator<Item = f64> {
    let first = nodes.clone().map(|(step, _)| step).min().unwrap_or(0);
    let mut halves = Vec::new();
    for (step, length) in nodes.clone() {
        let step = (step - first) as usize;
        halves.resize(halves.len().max(step + 2), 0.0_f64);
        for half in &mut halves[step..step + 2] {
            *half = half.max((length + gap) / 2.0);
        }
    }
    nodes.map(move |(step, _)| f64::round(halves[..=(step - first) as usize].iter().sum()))
}

/// The centre of each node on a ring, from where every other is in sight.
pub fn on_ring(sizes: &[Point], gap: Point) -> Vec<Point> {
    let count = sizes.len() as f64;
    let room = sizes.iter().map(|it| it.length()).fold(0.0, f64::max) + 0.6 * gap.x;
    let radius = room / (2.0 * (TAU / count / 2.0).sin());
    let centre = |index: usize| {
        // The last node, which is `begin` or `end`, is on the left.
        let (sine, cosine) = (TAU * (index + 1) as f64 / count).sin_cos();
        at((-1.15 * radius * cosine).round(), (-radius * sine).round())
    };
    (0..sizes.len()).map(centre).collect()
}

/// The cells of a profile: families of numbered states, with edges only between neighbours.
pub fn profile(graph: &Graph) -> Option<Vec<Cell>> {
    let numbers: Vec<Option<i32>> = graph.nodes.iter().map(number).collect();
    let (&first, &last) = numbers.iter().flatten().minmax().into_option()?;
    let rows = profile_rows(graph, &numbers);
    let is_regular = (2..=MOST_PROFILE_ROWS).contains(&rows.len())
        && (FEWEST_PROFILE_COLUMNS..graph.nodes.len() as i32).contains(&(last - first + 1));
    if !is_regular {
        return None;
    }
    let row = |node: &Node| rows.iter().position(|row| *row == family(&node.name));
    let cell = |(node, number): (&Node, &Option<i32>)| {
        Some((2 * ((*number)? - first), 2 * row(node)? as i32))
    };
    let mut cells: Vec<Option<Cell>> = graph.nodes.iter().zip(&numbers).map(cell).collect();
    add_flanks(graph, &mut cells, 2 * (rows.len() as i32 / 2));
    let cells: Vec<Cell> = cells.into_iter().collect::<Option<_>>()?;
    let is_long = |edge: &&Edge| (cells[edge.from].0 - cells[edge.to].0).abs() > 4;
    let is_distinct = cells.iter().all_unique();
    (is_distinct && graph.edges.iter().filter(is_long).count() <= 2).then_some(cells)
}

/// The `3` of `M[3]`.
fn number(node: &Node) -> Option<i32> {
    let (_, index) = node.name.strip_suffix(']')?.split_once('[')?;
    index.parse::<i16>().ok().map(i32::from)
}

/// The families from top to bottom: inserts, matches, deletes.
fn profile_rows(graph: &Graph, numbers: &[Option<i32>]) -> Vec<String> {
    let loops = |node| (graph.edges.iter()).any(|it| it.from == node && it.to == node);
    let mut groups = graph.grouped(|node| family(&node.name));
    groups.retain(|(_, members)| numbers[members[0]].is_some());
    groups.sort_by_cached_key(|it| (graph.nodes[it.1[0]].kind == Kind::Silent, !loops(it.1[0])));
    groups.into_iter().map(|(name, _)| name).collect()
}

/// Puts each node without a number beside the nearest one that it is joined to, on the outside.
fn add_flanks(graph: &Graph, cells: &mut [Option<Cell>], middle: i32) {
    let mut taken: HashSet<Cell> = cells.iter().flatten().copied().collect();
    loop {
        let beside = |edge: &Edge| match (cells[edge.from], cells[edge.to]) {
            (None, Some((column, _))) => Some((edge.from, column - 2)),
            (Some((column, _)), None) => Some((edge.to, column + 2)),
            _ => None,
        };
        let Some((node, _)) = graph.edges.iter().find_map(beside) else {
            return;
        };
        let places = graph.edges.iter().filter_map(beside);
        let columns = Vec::from_iter(places.filter(|it| it.0 == node).map(|it| it.1).sorted());
        let column = columns[columns.len() / 2];
        let outwards = if column <= 2 { -2 } else { 2 };
        cells[node] = (0..)
            .map(|step| (column + step * outwards, middle))
            .find(|&cell| taken.insert(cell));
    }
}

/// Cuts a long profile into bands. An edge that leaves its band leads to a stand-in.
pub fn bands(graph: &Graph, cells: &[Cell]) -> Vec<(Graph, Vec<Cell>)> {
    let first = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
    let last = cells.iter().map(|cell| cell.0).max().unwrap_or(0);
    let columns = (last - first) / 2 + 1;
    let count = (columns + BAND_COLUMNS - 1) / BAND_COLUMNS;
    let width = 2 * ((columns + count - 1) / count);
    let band = |left: i32| {
        let is_inside = |node: usize| (left..left + width).contains(&cells[node].0);
        let mut members: Vec<usize> = (0..cells.len()).filter(|&node| is_inside(node)).collect();
        let mut places: Vec<Cell> = members.iter().map(|&member| cells[member]).collect();
        let inside = members.len();
        for edge in graph.edges.iter().filter(|edge| is_inside(edge.from)) {
            if !members.contains(&edge.to) {
                let (column, row) = cells[edge.to];
                let free = (0..).map(|step| (column.clamp(left - 2, left + width), row + 2 * step));
                places.extend(free.into_iter().find(|cell| !places.contains(cell)));
                members.push(edge.to);
            }
        }
        let mut part = graph.part(&members);
        part.edges.retain(|edge| edge.from < inside);
        for node in &mut part.nodes[inside..] {
            *node = Node::new(&node.name, Kind::Elsewhere);
        }
        (part, places)
    };
    (0..count).map(|it| band(first + it * width)).collect()
}
