//! The graph as tables: vertices numbered, links sorted and merged.

use super::graph::{BEGIN, END, Graph, Kind, Link, Neighbours, Vertex};
use super::problems::Fallible;
use super::{emissions, features};
use crate::diagnostic::catalogue::compile as catalogue;
use crate::model::{Assignment, SourceModel};
use crate::tables::{Distribution, Edge, Emission, MaskRule, Node, State, Strand, Tables};
use foldhash::HashMap;
use indexmap::IndexSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What becomes of vertices that no path from `begin` reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unreachable {
    Keep,
    /// One that is reached but cannot go on to `end` still stays, as it decides where a path dies.
    Drop,
}

/// For each vertex of the graph, its number in the tables.
pub(super) type Numbers = Vec<Option<u32>>;

pub(super) fn tables(
    model: &SourceModel,
    graph: &Graph,
    emissions: Vec<Emission>,
    unreachable: Unreachable,
) -> Fallible<(Tables, Numbers)> {
    let size = graph.vertices.len();
    let next = Neighbours::new(size, graph.pairs());
    let reached = next.reach(BEGIN);
    let kept = |&vertex: &u32| unreachable == Unreachable::Keep || reached[vertex as usize];
    let (labels, states, state_numbers) = states(model);
    let state_of = |vertex: Vertex| state_numbers[vertex.state][usize::from(vertex.minus)];
    let mut nodes: Vec<u32> = (0..size as u32)
        .filter(|v| graph.vertex(*v).emits() && kept(v))
        .collect();
    nodes.sort_by_key(|&vertex| state_of(graph.vertex(vertex)));
    let mut silent = silent_in_order(model, graph, &next)?;
    silent.retain(kept);
    let mut numbers = vec![None; size];
    for (number, &vertex) in (0..).zip(nodes.iter().chain(&silent).chain(&[BEGIN, END])) {
        numbers[vertex as usize] = Some(number);
    }
    let node = |&vertex: &u32| {
        let vertex = graph.vertex(vertex);
        let Kind::Node { source, place } = vertex.kind else {
            return None;
        };
        let part = &model.states[vertex.state].parts[place.part as usize];
        Some(Node {
            state: state_of(vertex),
            emission: source,
            distributions: part.assignments.clone(),
        })
    };
    let distribution = |assignment: &Assignment| Distribution {
        tracks: assignment.tracks.clone(),
        components: model.distributions[assignment.distribution].compiled(),
    };
    let tables = Tables {
        name: model.name.clone(),
        alphabet: model.alphabet.clone(),
        tracks: model.tracks.clone(),
        labels,
        states,
        nodes: nodes.iter().filter_map(node).collect(),
        silent: silent_names(model, graph, &silent),
        edges: edges(graph, &numbers),
        has_end: graph.links.iter().any(|link| link.to == END),
        emissions,
        null: model
            .null
            .map(|null| emissions::written(&model.emissions[null].table)),
        distributions: model.assignments.iter().map(distribution).collect(),
        null_distributions: model.null_assignments.clone(),
        features: features::locate(model, graph, &reached, &nodes)?,
        mask: (model.mask.as_ref()).map(|mask| on_both_strands(mask, model, &state_numbers)),
        passes: graph.passes.clone(),
        ..Tables::default()
    };
    if tables.nodes.is_empty() {
        return Err(vec![catalogue::nothing_emitted(model.begin.span())]);
    }
    Ok((tables, numbers))
}

/// The labels, the emitting states, and for each state of the model its number on each strand.
fn states(model: &SourceModel) -> (Vec<String>, Vec<State>, Vec<[u32; 2]>) {
    let (mut labels, mut states) = (IndexSet::new(), Vec::new());
    let mut numbers = vec![[0; 2]; model.states.len()];
    for minus in [false, true] {
        for (index, state) in model.states.iter().enumerate() {
            let strand = match (state.mirror, minus) {
                _ if state.parts.is_empty() => continue,
                (None, true) => continue,
                (None, false) => Strand::None,
                (Some(_), false) => Strand::Plus,
                (Some(_), true) => Strand::Minus,
            };
            let label = labels.insert_full(&state.label).0 as u32;
            numbers[index][usize::from(minus)] = states.len() as u32;
            let name = spell(&state.name, minus);
            states.push(State {
                name,
                label,
                strand,
            });
        }
    }
    (labels.into_iter().cloned().collect(), states, numbers)
}

fn on_both_strands(mask: &MaskRule, model: &SourceModel, numbers: &[[u32; 2]]) -> MaskRule {
    let mut states = Vec::new();
    for state in mask.states.iter().map(|&state| state as usize) {
        let strands = 1 + usize::from(model.states[state].mirror.is_some());
        states.extend(&numbers[state][..strands]);
    }
    states.sort_unstable();
    MaskRule { states, ..*mask }
}

fn spell(name: &str, minus: bool) -> String {
    format!("{}{name}", if minus { "-" } else { "" })
}

/// The silent vertices in topological order, and otherwise in order of declaration.
fn silent_in_order(model: &SourceModel, graph: &Graph, next: &Neighbours) -> Fallible<Vec<u32>> {
    let is_silent = |vertex: &u32| graph.vertex(*vertex).is_silent();
    let silent = || (0..graph.vertices.len() as u32).filter(is_silent);
    let silent_after = |vertex| next.of(vertex).iter().copied().filter(is_silent);
    let mut waiting = vec![0_u32; graph.vertices.len()];
    for to in silent().flat_map(silent_after) {
        waiting[to as usize] += 1;
    }
    let first = silent().filter(|&vertex| waiting[vertex as usize] == 0);
    let mut ready: BinaryHeap<_> = first.map(Reverse).collect();
    let mut order = Vec::new();
    while let Some(Reverse(vertex)) = ready.pop() {
        order.push(vertex);
        for to in silent_after(vertex) {
            waiting[to as usize] -= 1;
            ready.extend((waiting[to as usize] == 0).then_some(Reverse(to)));
        }
    }
    match silent().find(|&vertex| waiting[vertex as usize] > 0) {
        None => Ok(order),
        Some(vertex) => {
            let state = &model.states[graph.vertex(vertex).state];
            Err(vec![catalogue::silent_crossing(&state.name, &state.span)])
        }
    }
}

/// A junction that stays is named after its state, with a number to tell it apart: `intron/1`.
fn silent_names(model: &SourceModel, graph: &Graph, silent: &[u32]) -> Vec<String> {
    let mut junctions = HashMap::default();
    let name = |&index: &u32| {
        let vertex = graph.vertex(index);
        let name = spell(&model.states[vertex.state].name, vertex.minus);
        if vertex.kind == Kind::Silent {
            return name;
        }
        let count = junctions.entry((vertex.state, vertex.minus)).or_insert(0);
        *count += 1;
        format!("{name}/{count}")
    };
    silent.iter().map(name).collect()
}

/// The edge that a link is part of, if it is in the tables.
pub(super) fn edge_of(link: &Link, numbers: &Numbers) -> Option<Edge> {
    Some(Edge {
        from: numbers[link.from as usize]?,
        to: numbers[link.to as usize]?,
        probability: link.probability,
    })
}

fn edges(graph: &Graph, numbers: &Numbers) -> Vec<Edge> {
    let edges = graph.links.iter().filter_map(|link| edge_of(link, numbers));
    let mut edges: Vec<Edge> = edges.collect();
    edges.sort_by_key(|edge| (edge.from, edge.to));
    edges.dedup_by(|later, kept| {
        let same = (later.from, later.to) == (kept.from, kept.to);
        kept.probability += if same { later.probability } else { 0.0 };
        same
    });
    edges
}
