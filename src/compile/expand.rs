//! States to nodes: `then`, `words` and `lasts` written out.

use super::builder::{Builder, Pattern};
use super::emissions::{Shape, Source};
use super::graph::{BEGIN, Cause, END, Graph, Kind, Ports, Vertex};
use super::problems::{Fallible, all};
use super::repeats::Repeats;
use super::words;
use crate::diagnostic::catalogue::{compile as catalogue, limits};
use crate::model::{Extent, Part, SourceModel, Table, Target};
use foldhash::HashSet;
use indexmap::IndexMap;

/// The plus strand of a model. A link that crosses to the minus strand still ends on the plus.
pub(super) fn expand(model: &SourceModel) -> Fallible<(Graph, Vec<Pattern>)> {
    let terminal = Vertex {
        state: 0,
        minus: false,
        kind: Kind::Terminal,
    };
    let mut graph = Graph {
        vertices: vec![terminal; 2],
        ..Graph::default()
    };
    let (patterns, of_state) = patterns(model, &mut graph.sources)?;
    let repeats = repeats(model);
    let parts =
        |state: usize| -> Vec<_> { of_state[state].iter().map(|&p| &patterns[p]).collect() };
    let nodes = (0..model.states.len()).map(|state| {
        let nodes: usize = parts(state).iter().map(|part| part.nodes()).sum();
        nodes.max(1).saturating_mul(repeats[state].copies())
    });
    check_size(model, nodes)?;
    // No rounding may depend on where a silent state was declared, or on the order within a row.
    let mut order: Vec<_> = (0..model.states.len()).collect();
    order.sort_by_key(|&state| of_state[state].is_empty());
    graph.ports = vec![Ports::default(); order.len()];
    for state in order {
        let (graph, parts) = (&mut graph, &parts(state));
        graph.ports[state] = repeats[state].build(&mut Builder {
            graph,
            state,
            parts,
        });
    }
    link_states(model, &mut graph);
    graph.links.sort_by_key(|link| (link.from, link.to));
    graph.record("unroll the states");
    Ok((graph, patterns))
}

/// Each distinct part once, and for each state the indexes of its parts.
fn patterns(
    model: &SourceModel,
    sources: &mut Vec<Source>,
) -> Fallible<(Vec<Pattern>, Vec<Vec<usize>>)> {
    let (mut distinct, mut of_state) = (IndexMap::new(), Vec::new());
    for state in &model.states {
        let indexes = state.parts.iter().map(|part| {
            let known = distinct.entry((part.emission, &part.except));
            let index = known.index();
            known.or_insert(part);
            index
        });
        of_state.push(indexes.collect());
    }
    let parts = distinct.into_values().enumerate();
    let patterns = all(parts.map(|(index, part)| Pattern::new(model, part, index, sources)))?;
    Ok((patterns, of_state))
}

impl Pattern {
    fn new(
        model: &SourceModel,
        part: &Part,
        index: usize,
        sources: &mut Vec<Source>,
    ) -> Fallible<Self> {
        let mut pattern = Self {
            source: sources.len() as u32,
            words: None,
            forbidden: Vec::new(),
        };
        let source = |shape| Source {
            emission: part.emission,
            pattern: index,
            shape,
            minus: false,
            span: part.span.clone(),
        };
        let Table::Words {
            words,
            probabilities,
        } = &model.emissions[part.emission].table
        else {
            let except = part.except.clone();
            sources.push(source(Shape::Rows { except }));
            return Ok(pattern);
        };
        if (part.except.iter()).any(|except| except.len() > words[0].len()) {
            return Err(vec![catalogue::except_longer_than_words(&part.span)]);
        }
        let except: HashSet<&[u32]> = part.except.iter().map(|e| &e[..]).collect();
        let is_forbidden = |word: &Vec<u32>| {
            !except.is_empty() && (0..word.len()).any(|start| except.contains(&word[start..]))
        };
        pattern.forbidden = words.iter().map(is_forbidden).collect();
        let allowed: Vec<usize> = (0..words.len())
            .filter(|&w| !pattern.forbidden[w])
            .collect();
        if allowed.iter().all(|&word| probabilities[word] == 0.0) {
            return Err(vec![catalogue::emptied_words(&part.span)]);
        }
        let automaton = words::automaton(words, probabilities, allowed);
        sources
            .extend((automaton.steps.iter()).map(|step| source(Shape::Step(step.choices.clone()))));
        pattern.words = Some(automaton);
        Ok(pattern)
    }

    fn nodes(&self) -> usize {
        self.words.as_ref().map_or(1, |words| words.steps.len())
    }
}

/// How each state repeats.
fn repeats(model: &SourceModel) -> Vec<Repeats<'_>> {
    let states = model.states.iter();
    let mut repeats: Vec<_> = states.map(|it| Repeats::new(model, it.duration)).collect();
    for feature in &model.features {
        if let Extent::Between { from, to } = &feature.extent {
            from.iter()
                .for_each(|it| repeats[it.state].mark_first = true);
            to.iter().for_each(|it| repeats[it.state].mark_last = true);
        }
    }
    repeats
}

fn check_size(model: &SourceModel, nodes: impl Iterator<Item = usize>) -> Fallible<()> {
    let (mut vertices, mut links) = (0_usize, 0);
    for (state, nodes) in model.states.iter().zip(nodes) {
        let (span, transitions) = (&state.span, &state.transitions);
        let strands = if state.mirror.is_some() { 2 } else { 1 };
        vertices = vertices.saturating_add(nodes.saturating_mul(strands));
        links += transitions.targets.len() * strands;
        let cause = state.duration.map_or(span, |it| &model.durations[it].span);
        (limits::STATES.check(vertices, cause))
            .and_then(|()| limits::STATE_TRACKS.check(vertices * model.tracks.len(), cause))
            .and_then(|()| limits::TRANSITIONS.check(links, &transitions.span))
            .map_err(|error| vec![*error])?;
    }
    Ok(())
}

fn link_states(model: &SourceModel, graph: &mut Graph) {
    for (source, row) in model.rows() {
        let from = source.map_or(BEGIN, |state| graph.ports[state].exit);
        for (target, &(to, probability)) in (0..).zip(&row.targets) {
            let to = match to {
                Target::State(state) => graph.ports[state].entry,
                Target::End => END,
            };
            let cause = match source.map(|state| state as u32) {
                Some(state) => Cause::Transition { state, target },
                None => Cause::Begin(target),
            };
            graph.link(from, to, probability, cause);
        }
    }
}
