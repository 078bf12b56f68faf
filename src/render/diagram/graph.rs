//! The nodes and arrows of a diagram.

use super::body::{self, Body};
use crate::analysis::number::short;
use crate::analysis::properties::{Properties, visits};
use crate::model::{Begin, SourceModel, Target, Transitions};
use crate::render::canvas::shown;
use crate::render::palette::{Color, GREY, INK, Palette};
use crate::tables::Tables;

/// A model with more states or transitions than this collapses, unless it is a profile.
pub const MOST_STATES: usize = 48;
pub const MOST_EDGES: usize = 200;

/// `begin -> stationary` is drawn with arrows up to this many states.
pub const MOST_STATIONARY_EDGES: usize = 3;

/// A model's diagram, ready to be written in any format.
pub struct Diagram {
    pub(super) title: String,
    pub(super) graph: Graph,
    pub(super) legend: Vec<(String, Color)>,
    pub(super) notes: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
}

#[derive(Clone)]
pub struct Node {
    pub(super) name: String,
    pub(super) label: String,
    pub(super) kind: Kind,
    pub(super) color: Color,
    pub(super) body: Body,
    pub(super) both_strands: bool,
    /// How often paths enter it and how many symbols it emits, for each symbol of a long sequence.
    pub(super) visits: f64,
    pub(super) share: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Begin,
    Emitting,
    Silent,
    End,
    /// Stands for a node in another band of the picture.
    Elsewhere,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) probability: f64,
    pub(super) changes_strand: bool,
}

impl Graph {
    /// The model's states in order, and then `begin` and `end` if they have edges.
    pub(super) fn of(model: &SourceModel, tables: &Tables, palette: &Palette) -> Self {
        let properties = Properties::of(model, tables);
        let visits = visits(model, &properties);
        let bodies = body::of_states(model);
        let node = |(index, body): (usize, Body)| {
            let state = &model.states[index];
            let (kind, color) = match state.parts.is_empty() {
                true => (Kind::Silent, GREY),
                false => (Kind::Emitting, palette.of(&state.label)),
            };
            Node {
                label: state.label.clone(),
                color,
                body,
                both_strands: state.mirror.is_some(),
                visits: visits[index],
                share: properties.states[index].share.unwrap_or(0.0),
                ..Node::new(&state.name, kind)
            }
        };
        let mut nodes: Vec<Node> = bodies.into_iter().enumerate().map(node).collect();
        let begin = nodes.len();
        let mut edges = match &model.begin {
            Begin::Transitions(row) => edges_of(begin, row, begin + 1).collect(),
            Begin::Stationary(_) => stationary_edges(&nodes),
        };
        nodes.extend((!edges.is_empty()).then(|| Node::new("begin", Kind::Begin)));
        for (from, state) in model.states.iter().enumerate() {
            edges.extend(edges_of(from, &state.transitions, nodes.len()));
        }
        if edges.iter().any(|edge| edge.to == nodes.len()) {
            nodes.push(Node::new("end", Kind::End));
        }
        Self { nodes, edges }
    }

    /// Whether there are too many arrows for each to have its number.
    pub(super) fn is_dense(&self) -> bool {
        self.has_more_arrows_a_state_than(3)
    }

    /// Loops do not count, and nor do the arrows of `begin` and `end`.
    pub(super) fn has_more_arrows_a_state_than(&self, count: usize) -> bool {
        let is_between_states = |edge: &&Edge| {
            edge.from != edge.to
                && !self.nodes[edge.from].is_terminal()
                && !self.nodes[edge.to].is_terminal()
        };
        self.edges.iter().filter(is_between_states).count() > count * self.states()
    }

    pub(super) fn states(&self) -> usize {
        self.nodes.iter().filter(|node| !node.is_terminal()).count()
    }

    /// Among states that are all joined, `begin` and `end` cannot reach each without crossing the
    /// rest. So each of their arrows gets a copy of them.
    pub(super) fn untangled(&self) -> Self {
        let mut graph = self.clone();
        if self.is_dense() || !self.has_more_arrows_a_state_than(2) {
            return graph;
        }
        let mut is_used = vec![false; self.nodes.len()];
        for edge in &mut graph.edges {
            for node in [&mut edge.from, &mut edge.to] {
                if self.nodes[*node].is_terminal() && std::mem::replace(&mut is_used[*node], true) {
                    graph.nodes.push(self.nodes[*node].clone());
                    *node = graph.nodes.len() - 1;
                }
            }
        }
        graph
    }

    /// Some of the nodes, numbered in this order, and the edges among them.
    pub(super) fn part(&self, members: &[usize]) -> Self {
        let number = |node: usize| members.iter().position(|&member| member == node);
        let edge = |edge: &Edge| {
            Some(Edge {
                from: number(edge.from)?,
                to: number(edge.to)?,
                ..*edge
            })
        };
        Self {
            nodes: members.iter().map(|&it| self.nodes[it].clone()).collect(),
            edges: self.edges.iter().filter_map(edge).collect(),
        }
    }
}

fn edges_of(from: usize, row: &Transitions, end: usize) -> impl Iterator<Item = Edge> {
    row.targets.iter().map(move |&(target, probability)| Edge {
        from,
        to: match target {
            Target::State(state) => state,
            Target::End => end,
        },
        probability,
        changes_strand: row.mirrored,
    })
}

fn stationary_edges(states: &[Node]) -> Vec<Edge> {
    let from = states.len();
    let edge = |to: usize| Edge {
        from,
        to,
        probability: states[to].share,
        changes_strand: false,
    };
    let edges = Vec::from_iter((0..from).map(edge).filter(|edge| edge.probability > 0.0));
    match edges.len() {
        ..=MOST_STATIONARY_EDGES => edges,
        _ => Vec::new(),
    }
}

impl Node {
    pub(super) fn new(name: &str, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            label: name.to_owned(),
            kind,
            color: INK,
            body: Body::default(),
            both_strands: false,
            visits: 0.0,
            share: 0.0,
        }
    }

    pub(super) fn is_terminal(&self) -> bool {
        matches!(self.kind, Kind::Begin | Kind::End)
    }

    /// The name, with `±` for a state that is on both strands.
    pub(super) fn heading(&self) -> String {
        shown(&self.name) + if self.both_strands { " ±" } else { "" }
    }
}

impl Edge {
    /// Whether one of some edges runs the other way. A loop is its own twin.
    pub(super) fn has_twin(&self, edges: &[Self]) -> bool {
        (edges.iter()).any(|other| (other.from, other.to) == (self.to, self.from))
    }

    pub(super) fn text(&self) -> String {
        short(self.probability)
    }
}
