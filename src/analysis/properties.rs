//! What follows from a model's numbers: how long paths stay in a state, and how much of a sequence that is.

use crate::compile::long_run_shares;
use crate::model::{Begin, Lengths, SourceModel, State, Table, Target, Transitions};
use crate::tables::{Strand, Tables};

/// The consequences of a model's transitions.
#[derive(Clone, Debug)]
pub struct Properties {
    /// One for each of [`SourceModel::states`].
    pub states: Vec<Stay>,
    /// The mean length of a sequence, in a model with `end`. It is infinite if some paths never end.
    pub sequence_length: Option<f64>,
    node_shares: Option<Vec<f64>>,
}

/// How long and how often paths are in a state or a label.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stay {
    /// The mean number of symbols from entering to leaving, which may be infinite. A silent state
    /// has none.
    pub expected_length: Option<f64>,
    /// The share of a very long sequence, on both strands. `None` for a silent state, and where it
    /// depends on which way the path first goes.
    pub share: Option<f64>,
}

impl Properties {
    pub fn of(model: &SourceModel, tables: &Tables) -> Self {
        let node_shares = long_run_shares(tables);
        let stay = |(index, state): (usize, &State)| match state.parts[..] {
            [] => Stay::default(),
            _ => Stay {
                expected_length: Some(visit_length(model, state) / leaving(index, state)),
                share: node_shares.as_ref().map(|_| 0.0),
            },
        };
        let mut states: Vec<Stay> = model.states.iter().enumerate().map(stay).collect();
        let origins = origins(model);
        for (node, share) in tables.nodes.iter().zip(node_shares.iter().flatten()) {
            let state = &mut states[origins[node.state as usize]];
            *state.share.get_or_insert(0.0) += share;
        }
        let sequence_length =
            (tables.has_end).then(|| sequence_length(tables, node_shares.as_deref()));
        Self {
            states,
            sequence_length,
            node_shares,
        }
    }

    /// The runs of one of [`Tables::labels`]. Only a label that paths keep coming back to has an
    /// expected length.
    pub fn label(&self, tables: &Tables, label: usize) -> Stay {
        let Some(shares) = &self.node_shares else {
            return Stay::default();
        };
        let (mut share, mut exits) = (0.0, 0.0);
        for strand in [Strand::None, Strand::Plus, Strand::Minus] {
            let is_inside = |vertex: u32| {
                let state = (tables.nodes.get(vertex as usize))
                    .map(|node| &tables.states[node.state as usize]);
                state.is_some_and(|state| (state.label as usize, state.strand) == (label, strand))
            };
            let leaves = next_is(tables, |vertex| !is_inside(vertex));
            for node in (0..shares.len()).filter(|&node| is_inside(node as u32)) {
                share += shares[node];
                exits += shares[node] * leaves[node];
            }
        }
        Stay {
            expected_length: (share > 0.0).then(|| share / exits),
            share: Some(share),
        }
    }
}

/// For each vertex, the probability that the next node or `end`, past any silent states, is a goal.
pub fn next_is(tables: &Tables, is_goal: impl Fn(u32) -> bool) -> Vec<f64> {
    let silent = tables.nodes.len() as u32..tables.begin();
    let mut chances = vec![0.0; tables.end() as usize];
    // A silent state leads only to later ones, so those come first.
    for vertex in itertools::chain!(silent.clone().rev(), 0..silent.start, [tables.begin()]) {
        let onward = |to: u32| match silent.contains(&to) {
            true => chances[to as usize],
            false => f64::from(is_goal(to)),
        };
        let edges = tables.edges[tables.edges_from(vertex)].iter();
        chances[vertex as usize] = edges.map(|edge| edge.probability * onward(edge.to)).sum();
    }
    chances
}

/// The mean length is P(the sequence is not empty) / P(a symbol is the last of its sequence).
fn sequence_length(tables: &Tables, shares: Option<&[f64]>) -> f64 {
    let ends = next_is(tables, |vertex| vertex == tables.end());
    let shares = shares.unwrap_or_default().iter().zip(&ends);
    let rate = shares.fold(0.0, |sum, (share, end)| sum + share * end);
    (1.0 - ends[tables.begin() as usize]) / rate
}

/// For each of [`Tables::states`], its index in [`SourceModel::states`].
fn origins(model: &SourceModel) -> Vec<usize> {
    let emitting = (0..model.states.len()).filter(|&index| !model.states[index].parts.is_empty());
    let is_mirrored = |&index: &usize| model.states[index].mirror.is_some();
    let mirrored = emitting.clone().filter(is_mirrored);
    emitting.chain(mirrored).collect()
}

fn leaving(index: usize, state: &State) -> f64 {
    let targets = state.transitions.targets.iter();
    let away = targets
        .filter(|&&(target, _)| state.transitions.mirrored || target != Target::State(index));
    away.fold(0.0, |sum, (_, probability)| sum + probability)
}

/// The mean number of symbols between one transition and the next.
fn visit_length(model: &SourceModel, state: &State) -> f64 {
    let repeats = match state.duration.map(|it| &model.durations[it].lengths) {
        Some(Lengths::Listed(lengths)) => lengths.iter().map(|it| f64::from(it.0) * it.1).sum(),
        Some(Lengths::Geometric { mean, .. }) => *mean,
        None => 1.0,
    };
    repeat_length(model, state) as f64 * repeats
}

/// The number of symbols in a state's emission.
pub fn repeat_length(model: &SourceModel, state: &State) -> usize {
    let length = |emission: usize| match &model.emissions[emission].table {
        Table::Symbols { .. } => 1,
        Table::Words { words, .. } => words[0].len(),
    };
    state.parts.iter().map(|part| length(part.emission)).sum()
}

/// How often each of [`SourceModel::states`] is entered, for each symbol of a very long sequence.
pub fn visits(model: &SourceModel, properties: &Properties) -> Vec<f64> {
    let is_silent = |state: &usize| model.states[*state].parts.is_empty();
    let silent_targets = |row: &Transitions| -> Vec<(usize, f64)> {
        let states = row.targets.iter().filter_map(|&(target, p)| match target {
            Target::State(state) => Some((state, p)),
            Target::End => None,
        });
        states.filter(|(state, _)| is_silent(state)).collect()
    };
    let rate = |state, stay: &Stay| stay.share.map_or(0.0, |it| it / visit_length(model, state));
    let states = model.states.iter().zip(&properties.states);
    let mut visits = Vec::from_iter(states.map(|(state, stay)| rate(state, stay)));
    if let (Begin::Transitions(row), Some(length)) = (&model.begin, properties.sequence_length) {
        for (state, p) in silent_targets(row) {
            visits[state] += p / length;
        }
    }
    // A silent state passes its visits on after all the states that lead to it have.
    let rows = model.states.iter().map(|state| &state.transitions);
    let onward = Vec::from_iter(rows.map(silent_targets));
    let mut waiting = vec![0; visits.len()];
    onward.iter().flatten().for_each(|it| waiting[it.0] += 1);
    let mut ready = Vec::from_iter((0..visits.len()).filter(|&state| waiting[state] == 0));
    while let Some(from) = ready.pop() {
        for &(to, p) in &onward[from] {
            visits[to] += visits[from] * p;
            waiting[to] -= 1;
            ready.extend((waiting[to] == 0).then_some(to));
        }
    }
    visits
}
