//! The form that every pass works on: vertices and links, each link standing for one choice.

use super::emissions::Source;
use crate::tables::{Edge, Pass};

pub(super) const BEGIN: u32 = 0;
pub(super) const END: u32 = 1;

#[derive(Debug, Default)]
pub(super) struct Graph {
    /// [`BEGIN`], [`END`], and then the rest in no special order.
    pub vertices: Vec<Vertex>,
    pub links: Vec<Link>,
    pub sources: Vec<Source>,
    /// For each state of the model, where its transitions arrive and leave.
    pub ports: Vec<Ports>,
    pub passes: Vec<Pass>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Vertex {
    /// An index into the model's states. It means nothing for [`Kind::Terminal`].
    pub state: usize,
    /// Whether this is a copy on the minus strand.
    pub minus: bool,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// `begin` or `end`.
    Terminal,
    Node {
        /// An index into [`Graph::sources`].
        source: u32,
        place: Place,
    },
    /// A silent state of the model.
    Silent,
    /// A silent vertex that the compiler put inside a state.
    Junction,
    /// A junction that links now pass over.
    Folded,
}

/// Where a node stands in its state, read along the state's own strand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    /// Counted from 0 within one repeat.
    pub symbol: u32,
    /// An index into the state's parts.
    pub part: u32,
    pub first_repeat: bool,
    pub last_repeat: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ports {
    pub entry: u32,
    pub exit: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub from: u32,
    pub to: u32,
    pub probability: f64,
    pub cause: Cause,
}

/// What a path does when it takes a link.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    /// Nothing that has a count of its own.
    Structure,
    /// It takes a target of `begin`.
    Begin(u32),
    /// It takes a target of a state.
    Transition { state: u32, target: u32 },
    /// It takes an entry of a duration, as [`ModelCounts::durations`](super::ModelCounts) lists them.
    Length { duration: u32, entry: u32 },
    /// It takes two earlier links.
    Both(u32, u32),
}

impl Graph {
    pub fn add(&mut self, vertex: Vertex) -> u32 {
        self.vertices.push(vertex);
        self.vertices.len() as u32 - 1
    }

    pub fn link(&mut self, from: u32, to: u32, probability: f64, cause: Cause) {
        self.links.push(Link {
            from,
            to,
            probability,
            cause,
        });
    }

    pub fn vertex(&self, index: u32) -> Vertex {
        self.vertices[index as usize]
    }

    /// Whether a link is still in use.
    pub fn is_live(&self, link: &Link) -> bool {
        self.vertex(link.from).kind != Kind::Folded && self.vertex(link.to).kind != Kind::Folded
    }

    /// The ends of the links that are still in use.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        (self.links.iter())
            .filter(|link| self.is_live(link))
            .map(|link| (link.from, link.to))
    }

    /// Records the size of the model after a pass.
    pub fn record(&mut self, name: &str) {
        let count = |test: fn(&Vertex) -> bool| self.vertices.iter().filter(|v| test(v)).count();
        self.passes.push(Pass {
            name: name.to_owned(),
            nodes: count(Vertex::emits),
            silent: count(Vertex::is_silent),
            edges: self.pairs().count(),
            emissions: self.sources.len(),
        });
    }
}

impl Vertex {
    pub fn emits(&self) -> bool {
        matches!(self.kind, Kind::Node { .. })
    }

    pub fn is_silent(&self) -> bool {
        matches!(self.kind, Kind::Silent | Kind::Junction)
    }
}

impl Link {
    pub fn edge(&self) -> Edge {
        Edge {
            from: self.from,
            to: self.to,
            probability: self.probability,
        }
    }
}

/// The neighbours of each vertex, in one direction.
pub(super) struct Neighbours {
    starts: Vec<usize>,
    targets: Vec<u32>,
}

impl Neighbours {
    pub fn new(size: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; size + 1];
        for (from, _) in pairs.clone() {
            starts[from as usize] += 1;
        }
        for vertex in 0..size {
            starts[vertex + 1] += starts[vertex];
        }
        let mut targets = vec![0; starts[size]];
        for (from, to) in pairs {
            starts[from as usize] -= 1;
            targets[starts[from as usize]] = to;
        }
        Self { starts, targets }
    }

    pub fn along(size: usize, edges: &[Edge]) -> Self {
        Self::new(size, edges.iter().map(|edge| (edge.from, edge.to)))
    }

    pub fn against(size: usize, edges: &[Edge]) -> Self {
        Self::new(size, edges.iter().map(|edge| (edge.to, edge.from)))
    }

    pub fn of(&self, vertex: u32) -> &[u32] {
        &self.targets[self.starts[vertex as usize]..self.starts[vertex as usize + 1]]
    }

    /// Flags `start` and every vertex that it leads to.
    pub fn reach(&self, start: u32) -> Vec<bool> {
        let mut reached = self.follow([start], |_| true);
        reached[start as usize] = true;
        reached
    }

    /// Flags what lies a step or more from `starts`, going on only from vertices that `pass`.
    pub fn follow(
        &self,
        starts: impl IntoIterator<Item = u32>,
        pass: impl Fn(u32) -> bool,
    ) -> Vec<bool> {
        let mut reached = vec![false; self.starts.len() - 1];
        self.spread(starts.into_iter().collect(), pass, &mut reached);
        reached
    }

    /// Searches from each of `starts` that no earlier search has reached, and returns the last. No
    /// other start leads to it, unless it leads back.
    pub fn last_root(&self, starts: impl Iterator<Item = u32>) -> Option<u32> {
        let mut reached = vec![false; self.starts.len() - 1];
        let mut last = None;
        for start in starts {
            if !reached[start as usize] {
                self.spread(vec![start], |_| true, &mut reached);
                last = Some(start);
            }
        }
        last
    }

    fn spread(&self, mut stack: Vec<u32>, pass: impl Fn(u32) -> bool, reached: &mut [bool]) {
        while let Some(vertex) = stack.pop() {
            for &next in self.of(vertex) {
                if !std::mem::replace(&mut reached[next as usize], true) && pass(next) {
                    stack.push(next);
                }
            }
        }
    }
}

/// Scales weights to sum to 1. Weights that are all 0, as training may leave them, share evenly.
pub(super) fn normalize(weights: &mut [f64]) {
    let (sum, even) = (weights.iter().sum::<f64>(), 1.0 / weights.len() as f64);
    for weight in weights {
        *weight = if sum > 0.0 { *weight / sum } else { even };
    }
}
