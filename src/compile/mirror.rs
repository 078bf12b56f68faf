//! The minus strand: each `mirror` block's chain, run backwards in time.
//!
//! With v the expected visits for each entry to the block, a link i→j of probability p becomes j→i
//! with vᵢ·p/vⱼ. Along a whole stretch the v cancel, so it scores as its reverse complement does.

use super::graph::{BEGIN, Cause, END, Graph, Kind, Link, Neighbours, Vertex};
use super::problems::{Fallible, all};
use super::visits::{ln_edge, ln_sum, ln_visits};
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::compile as catalogue;
use crate::model::{SourceModel, Target, Transitions};
use crate::tables::Edge;
use foldhash::HashMap;

/// Stands for everything outside a block, whose own vertices are numbered from 1.
const OUTSIDE: u32 = 0;

pub(super) fn add_minus_strand(model: &SourceModel, graph: &mut Graph) -> Fallible<()> {
    check_rows(model)?;
    if model.mirrors.is_empty() {
        return Ok(());
    }
    let mut minus_sources = HashMap::default();
    let blocks = model.mirrors.iter().zip(links_by_block(model, graph));
    all(blocks.map(|(span, links)| {
        let block = Block::new(model, graph, span, links);
        if let Some(visits) = block.visits(graph)? {
            block.reverse(graph, &visits, &mut minus_sources);
        }
        Ok(())
    }))?;
    graph.record("add the minus strand");
    Ok(())
}

/// Checks that each block is entered from and left to one state, and crosses strands within itself.
fn check_rows(model: &SourceModel) -> Fallible<()> {
    let block = |state: Option<usize>| model.states[state?].mirror;
    let mut hosts: Vec<Option<(usize, &Span)>> = vec![None; model.mirrors.len()];
    let checked = model.rows().map(|(from, row)| {
        let span = &row.span;
        let problem = row.targets.iter().find_map(|&(target, _)| {
            let to = match target {
                Target::State(state) => Some(state),
                Target::End => None,
            };
            let (inside, host) = match (block(from), block(to)) {
                (Some(a), Some(b)) if a == b => return None,
                _ if row.mirrored => return Some(catalogue::crossing_outside_mirror(span)),
                (None, None) => return None,
                (Some(_), Some(_)) => return Some(catalogue::mirror_to_mirror(span)),
                (Some(inside), None) => (inside, to),
                (None, Some(inside)) => (inside, from),
            };
            let Some(host) = host else {
                return Some(catalogue::mirror_at_terminal(span, from.is_none()));
            };
            let (first, first_span) = *hosts[inside].get_or_insert((host, span));
            let name = |state: usize| model.states[state].name.as_str();
            (first != host).then(|| {
                catalogue::mirror_has_two_hosts((name(host), span), (name(first), first_span))
            })
        });
        problem.map_or(Ok(()), |problem| Err(vec![problem]))
    });
    all(checked).map(drop)
}

pub(super) fn block_of(model: &SourceModel, vertex: Vertex) -> Option<usize> {
    (vertex.kind != Kind::Terminal).then(|| model.states[vertex.state].mirror)?
}

/// The indexes of the links into, within and out of each block.
fn links_by_block(model: &SourceModel, graph: &Graph) -> Vec<Vec<usize>> {
    let mut blocks = vec![Vec::new(); model.mirrors.len()];
    for (index, link) in graph.links.iter().enumerate() {
        let block = |vertex| block_of(model, graph.vertex(vertex));
        if let Some(block) = block(link.from).or(block(link.to)) {
            blocks[block].push(index);
        }
    }
    blocks
}

struct Block<'m> {
    model: &'m SourceModel,
    span: &'m Span,
    /// The graph's vertex for each of the block's numbers.
    vertices: Vec<u32>,
    numbers: HashMap<u32, u32>,
    /// Indexes into the graph's links: those that keep to the plus strand, and those that cross.
    links: Vec<usize>,
    crossings: Vec<usize>,
}

impl<'m> Block<'m> {
    fn new(model: &'m SourceModel, graph: &Graph, span: &'m Span, links: Vec<usize>) -> Self {
        let mut vertices: Vec<u32> = (links.iter().map(|&link| graph.links[link].from))
            .filter(|&vertex| block_of(model, graph.vertex(vertex)).is_some())
            .chain([BEGIN])
            .collect();
        vertices.sort_unstable();
        vertices.dedup();
        let (crossings, links) = (links.into_iter())
            .partition(|&link| row_of(model, &graph.links[link]).is_some_and(|row| row.mirrored));
        Self {
            model,
            span,
            numbers: vertices.iter().copied().zip(0..).collect(),
            vertices,
            links,
            crossings,
        }
    }

    fn number(&self, vertex: u32) -> u32 {
        self.numbers.get(&vertex).copied().unwrap_or(OUTSIDE)
    }

    fn edge(&self, link: &Link) -> Edge {
        Edge {
            from: self.number(link.from),
            to: self.number(link.to),
            probability: link.probability,
        }
    }

    /// ln of the visits to each vertex for each visit to the host, or `None` if nothing enters.
    fn visits(&self, graph: &Graph) -> Fallible<Option<Vec<f64>>> {
        let size = self.vertices.len();
        let edge = |&link: &usize| self.edge(&graph.links[link]);
        let mut edges: Vec<Edge> = self.links.iter().map(edge).collect();
        let entered = Neighbours::along(size, &edges).reach(OUTSIDE);
        let state =
            |number: u32| &self.model.states[graph.vertex(self.vertices[number as usize]).state];
        let returns = (edges.iter()).any(|e| entered[e.from as usize] && e.to == OUTSIDE);
        for crossing in self.crossings.iter().map(edge) {
            if !entered[crossing.to as usize] {
                let (row, target) = (&state(crossing.from).transitions, state(crossing.to));
                let error = catalogue::crossing_to_unreachable(&row.span, &target.name);
                return Err(vec![error]);
            }
            edges.push(Edge {
                to: OUTSIDE,
                ..crossing
            });
        }
        let leaves = Neighbours::against(size, &edges).reach(OUTSIDE);
        let mut inside = (1..size as u32).filter(|&number| entered[number as usize]);
        if inside.clone().next().is_none() {
            return Ok(None);
        }
        if let Some(trapped) = inside.rfind(|&number| !returns || !leaves[number as usize]) {
            let state = state(trapped);
            return Err(vec![catalogue::mirror_never_left(&state.name, &state.span)]);
        }
        let too_tangled = || vec![catalogue::chain_too_tangled(self.span)];
        Ok(Some(
            ln_visits(size, OUTSIDE, &edges).ok_or_else(too_tangled)?,
        ))
    }

    fn reverse(&self, graph: &mut Graph, visits: &[f64], minus_sources: &mut HashMap<u32, u32>) {
        let visited = |number: u32| visits[number as usize].is_finite();
        let mut copies = vec![END; self.vertices.len()];
        for number in (1..self.vertices.len()).filter(|&number| visited(number as u32)) {
            copies[number] = copy_vertex(graph, self.vertices[number], minus_sources);
        }
        let flow = |&link: &usize| {
            let edge = self.edge(&graph.links[link]);
            let flow = visits[edge.from as usize] + ln_edge(edge.probability);
            visited(edge.from).then_some((edge, flow, link))
        };
        let flows: Vec<(Edge, f64, usize)> = self.links.iter().filter_map(flow).collect();
        let entries = || flows.iter().filter(|(edge, ..)| edge.from == OUTSIDE);
        let exits = || flows.iter().filter(|(edge, ..)| edge.to == OUTSIDE);
        // Each entry that returns on the plus strand has its mirror image; one that crosses has none.
        let returning = ln_sum(exits().map(|flow| flow.1)) - ln_sum(entries().map(|flow| flow.1));
        let share = 1.0 / (1.0 + returning.exp());
        let Some((entry, exit)) = entries().zip(exits()).next() else {
            return;
        };
        let (host_exit, host_entry) = (graph.links[entry.2].from, graph.links[exit.2].to);
        for &(edge, flow, link) in &flows {
            let cause = graph.links[link].cause;
            let (from, to) = (copies[edge.to as usize], copies[edge.from as usize]);
            let backwards = (flow - visits[edge.to as usize]).exp();
            match (edge.from, edge.to) {
                (OUTSIDE, _) => {
                    graph.links[link].probability *= share;
                    graph.link(from, host_entry, backwards, cause);
                }
                (_, OUTSIDE) => graph.link(host_exit, to, flow.exp() * share, cause),
                _ => graph.link(from, to, backwards, cause),
            }
        }
        for &link in &self.crossings {
            let state = graph.vertex(graph.links[link].to).state;
            graph.links[link].to = copies[self.number(graph.ports[state].exit) as usize];
        }
    }
}

fn row_of<'m>(model: &'m SourceModel, link: &Link) -> Option<&'m Transitions> {
    match link.cause {
        Cause::Transition { state, .. } => Some(&model.states[state as usize].transitions),
        _ => None,
    }
}

fn copy_vertex(graph: &mut Graph, plus: u32, minus_sources: &mut HashMap<u32, u32>) -> u32 {
    let mut vertex = graph.vertex(plus);
    vertex.minus = true;
    if let Kind::Node { source, .. } = &mut vertex.kind {
        let plus = *source;
        *source = *minus_sources.entry(plus).or_insert_with(|| {
            let mut copy = graph.sources[plus as usize].clone();
            copy.minus = true;
            graph.sources.push(copy);
            graph.sources.len() as u32 - 1
        });
    }
    graph.add(vertex)
}
