//! The most likely pair of a sequence and a path.
//!
//! With memory, the best symbol depends on its neighbours. So the search runs on a larger model
//! without memory, whose vertices also hold the past symbols that later emissions will look back
//! at, and the future ones that earlier emissions have counted on.

use super::error::{GenerateError, MAX_CONTEXTS, MAX_LENGTH};
use crate::runtime::arcs::Arcs;
use crate::runtime::draw::search::{Search, worth};
use crate::runtime::draw::trace::trace_back;
use crate::runtime::emission::context::Fit;
use crate::runtime::engine::Engine;
use crate::runtime::evidence::{Evidence, Path};
use crate::runtime::gaps::Piece;
use crate::tables::{Codes, Emission, Side, Tables};
use std::collections::HashMap;

/// The sequence and the path of the most likely pair that has this length.
///
/// As in Viterbi, the path takes its best route through silent states.
pub fn most_likely(engine: &Engine, length: usize) -> Result<(Codes, Path), GenerateError> {
    let tables = engine.tables();
    if !tables.tracks.is_empty() {
        return Err(GenerateError::HasTracks);
    }
    let mut symbols = Codes::zeros(tables.alphabet.code_count(), 0);
    if length == 0 {
        let path = engine
            .viterbi(&symbols)
            .or(Err(GenerateError::NoSuchLength(0)))?;
        return Ok((symbols, path));
    }
    if length > MAX_LENGTH {
        return Err(GenerateError::TooLong(length));
    }
    let (graph, emitters) = Expansion::explore(tables)?.into_graph();
    let path = trace_back(emitters.len(), length, |trace| {
        let mut search = Search::new(&graph, trace);
        let is_found = (0..length).all(|at| search.advance(at, false, |_| Some(0)))
            && search.finish_piece(false);
        is_found
            .then(|| search.winner())
            .ok_or(GenerateError::NoSuchLength(length))
    })?;
    let steps = || path.view().iter().map(|index| emitters[index as usize]);
    let nodes = Codes::collect(tables.nodes.len(), steps().map(|(node, _)| node));
    symbols.extend(steps().map(|(_, symbol)| symbol));
    let record = Evidence::from(&symbols);
    let scorer = engine.call(&[]).model.best_route_scorer();
    let path = scorer.path(&[Piece::new(&record, 0, 0..length)], nodes, 0.0);
    Ok((symbols, path))
}

/// A vertex of the larger model. Their order is that of the tie rule, and then topological.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Vertex {
    stage: Stage,
    /// Nearest first.
    past: Vec<u32>,
    /// Nearest first. The code for any symbol stands for a place beyond the end of the sequence.
    future: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Stage {
    Emitted {
        node: u32,
        symbol: u32,
    },
    Begin,
    Silent(u32),
    /// At a node, with its symbol still to choose.
    Entering(u32),
    End,
}

struct Expansion<'a> {
    tables: &'a Tables,
    /// For each vertex of the model, how many symbols back the emissions from there on look.
    reach: Vec<usize>,
    numbers: HashMap<Vertex, u32>,
    pending: Vec<(Vertex, u32)>,
    arcs: Vec<(u32, u32, i64)>,
}

impl Vertex {
    fn new(stage: Stage, past: Vec<u32>, future: Vec<u32>) -> Self {
        Self {
            stage,
            past,
            future,
        }
    }
}

impl<'a> Expansion<'a> {
    fn explore(tables: &'a Tables) -> Result<Self, GenerateError> {
        let mut expansion = Self {
            tables,
            reach: reach_back(tables),
            numbers: HashMap::new(),
            pending: Vec::new(),
            arcs: Vec::new(),
        };
        if expansion.estimated_vertices() > MAX_CONTEXTS as f64 {
            return Err(GenerateError::TooManyContexts);
        }
        for stage in [Stage::Begin, Stage::End] {
            expansion.number(Vertex::new(stage, Vec::new(), Vec::new()));
        }
        while let Some((vertex, number)) = expansion.pending.pop() {
            let onward = match vertex.stage {
                Stage::Emitted { node: from, .. } | Stage::Silent(from) => {
                    expansion.transitions(from, &vertex)
                }
                Stage::Begin => expansion.transitions(tables.begin(), &vertex),
                Stage::Entering(node) => expansion.emissions(node, &vertex)?,
                Stage::End => Vec::new(),
            };
            for (target, probability) in onward.into_iter().filter(|arc| arc.1 > 0.0) {
                let target = expansion.number(target);
                expansion.arcs.push((number, target, worth(probability)));
            }
            let more_arcs = expansion.arcs.len().saturating_sub(tables.edges.len());
            if expansion.numbers.len().max(more_arcs / 8) > MAX_CONTEXTS {
                return Err(GenerateError::TooManyContexts);
            }
        }
        Ok(expansion)
    }

    /// About how many vertices there will be, so that far too many are refused at once. Each node
    /// has two for each context, and a context grows by the symbols that a row allows on average.
    fn estimated_vertices(&self) -> f64 {
        let allowed = |emission: &Emission| {
            let positive = emission.probabilities.iter().filter(|&&p| p > 0.0).count();
            positive as f64 * self.tables.alphabet.size() as f64
                / emission.probabilities.len() as f64
        };
        let branching: Vec<_> = self.tables.emissions.iter().map(allowed).collect();
        let vertices = |node: &crate::tables::Node| {
            let order = self.tables.emissions[node.emission as usize].order;
            2.0 * branching[node.emission as usize].powi(order as i32)
        };
        self.tables.nodes.iter().map(vertices).sum()
    }

    fn number(&mut self, vertex: Vertex) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(vertex).or_insert_with_key(|vertex| {
            self.pending.push((vertex.clone(), next));
            next
        })
    }

    fn transitions(&self, from: u32, vertex: &Vertex) -> Vec<(Vertex, f64)> {
        let tables = self.tables;
        let edges = &tables.edges[tables.edges_from(from)];
        let may_stop = !tables.has_end && (from as usize) < tables.nodes.len();
        let stop = may_stop.then_some((tables.end(), 1.0));
        let next = vertex.future.first().map(|&it| it < tables.alphabet.any());
        let target = |(to, probability): (u32, f64)| {
            let (stage, future) = match next {
                Some(true) if to == tables.end() => return None,
                _ if to == tables.end() => (Stage::End, Vec::new()),
                _ if to as usize >= tables.nodes.len() => {
                    (Stage::Silent(to), vertex.future.clone())
                }
                Some(false) => return None,
                _ => (Stage::Entering(to), vertex.future.clone()),
            };
            let past = vertex.past.iter().copied().take(self.reach[to as usize]);
            Some((Vertex::new(stage, past.collect(), future), probability))
        };
        let edges = edges.iter().map(|edge| (edge.to, edge.probability));
        edges.chain(stop).filter_map(target).collect()
    }

    fn emissions(&self, node: u32, vertex: &Vertex) -> Result<Vec<(Vertex, f64)>, GenerateError> {
        let (alphabet, emission) = (&self.tables.alphabet, emission_of(self.tables, node));
        let edges = &self.tables.edges[self.tables.edges_from(node)];
        let reaches = edges.iter().map(|edge| self.reach[edge.to as usize]);
        let kept = reaches.max().unwrap_or(0);
        let (symbols, later) = match vertex.future.split_first() {
            Some((&symbol, later)) => (symbol..symbol + 1, later),
            None => (0..alphabet.any(), &[][..]),
        };
        let mut onward = Vec::new();
        for future in self.futures(later, order_on(emission, Side::After))? {
            let context = match emission.side {
                Side::Before => &vertex.past,
                Side::After => &future,
            };
            let code = |at| context.get(at).copied().unwrap_or(alphabet.any());
            let codes = (0..emission.order as usize).rev().map(code);
            let choice = |symbol| {
                let window: Vec<_> = codes.clone().chain([symbol]).collect();
                (symbol, Fit::new(alphabet, &window).probability(emission))
            };
            let mut choices: Vec<_> = symbols.clone().map(choice).collect();
            if kept == 0 {
                // Nothing later looks at this symbol, so only the best can win.
                choices.sort_by(|a, b| b.1.total_cmp(&a.1));
                choices.truncate(1);
            }
            for (symbol, probability) in choices {
                let past = [symbol].into_iter().chain(vertex.past.iter().copied());
                let (stage, past) = (Stage::Emitted { node, symbol }, past.take(kept).collect());
                onward.push((Vertex::new(stage, past, future.clone()), probability));
            }
        }
        Ok(onward)
    }

    /// Every way to lengthen the future symbols to at least `length`.
    fn futures(&self, known: &[u32], length: usize) -> Result<Vec<Vec<u32>>, GenerateError> {
        let beyond = self.tables.alphabet.any();
        let mut futures = vec![known.to_vec()];
        for _ in known.len()..length {
            if futures.len() as u64 * u64::from(beyond).pow(2) > MAX_CONTEXTS as u64 {
                return Err(GenerateError::TooManyContexts);
            }
            let longer = |future: Vec<u32>| {
                let lowest = future
                    .last()
                    .copied()
                    .filter(|&last| last == beyond)
                    .unwrap_or(0);
                (lowest..=beyond).map(move |code| [&future[..], &[code]].concat())
            };
            futures = futures.into_iter().flat_map(longer).collect();
        }
        Ok(futures)
    }

    /// The larger model, and the node and symbol of each of its nodes.
    fn into_graph(mut self) -> (Arcs<i64>, Vec<(u32, u32)>) {
        let mut vertices: Vec<_> = self.numbers.into_iter().collect();
        vertices.sort_unstable();
        let (mut places, mut emitters) = (vec![0; vertices.len()], Vec::new());
        for (place, (vertex, number)) in (0..).zip(vertices) {
            places[number as usize] = place;
            if let Stage::Emitted { node, symbol } = vertex.stage {
                emitters.push((node, symbol));
            }
        }
        for arc in &mut self.arcs {
            (arc.0, arc.1) = (places[arc.0 as usize], places[arc.1 as usize]);
        }
        let silent = (emitters.len() as u32..places.len() as u32).collect();
        (Arcs::new(emitters.len(), silent, self.arcs), emitters)
    }
}

fn emission_of(tables: &Tables, node: u32) -> &Emission {
    &tables.emissions[tables.nodes[node as usize].emission as usize]
}

fn order_on(emission: &Emission, side: Side) -> usize {
    if emission.side == side {
        emission.order as usize
    } else {
        0
    }
}

/// For each vertex, how many of the symbols before it some emission from there on looks at.
fn reach_back(tables: &Tables) -> Vec<usize> {
    let nodes = 0..tables.nodes.len() as u32;
    let mut reach: Vec<usize> = nodes
        .clone()
        .map(|node| order_on(emission_of(tables, node), Side::Before))
        .collect();
    reach.resize(tables.end() as usize + 1, 0);
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for edge in tables.edges.iter().rev() {
            let needed = reach[edge.to as usize].saturating_sub(nodes.contains(&edge.from).into());
            has_grown |= needed > reach[edge.from as usize];
            reach[edge.from as usize] = needed.max(reach[edge.from as usize]);
        }
    }
    reach
}
