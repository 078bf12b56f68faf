//! Putting interchangeable states in a standard order, whichever start found them.

use super::layout::Layout;
use super::owner::Owner;
use crate::model::{Distribution, SourceModel, Table, Target};
use itertools::Itertools;
use std::collections::HashMap;

/// A state that is left more than this many times as often as another is meant to be shorter.
const CLEARLY: f64 = 5.5;

/// The `values` of a trained model, with the numbers of each group of states sorted by [`rank`].
/// `None` if `sketch`, the model before training, does not treat those states alike. Where it has
/// bare families, its other numbers are rough, and only its zeros and fixed numbers must be alike.
pub fn in_order(
    layout: &Layout,
    sketch: &SourceModel,
    trained: &SourceModel,
    groups: &[Vec<usize>],
) -> Option<Vec<f64>> {
    // The state whose numbers each state takes.
    let mut source = Vec::from_iter(0..sketch.states.len());
    for group in groups {
        // States that the user made to last much longer than others take the fits that last longer.
        let by_leaving = |model| {
            let order = |&a: &usize, &b: &usize| leaving(model, a).total_cmp(&leaving(model, b));
            Vec::from_iter(group.iter().copied().sorted_by(order))
        };
        let (states, mut fits) = (by_leaving(sketch), by_leaving(trained).into_iter());
        let lasts_alike =
            |&a: &usize, &b: &usize| leaving(sketch, b) <= CLEARLY * leaving(sketch, a);
        for states in states.chunk_by(lasts_alike) {
            let own = fits.by_ref().take(states.len()).sorted();
            let mut sorted = Vec::from_iter(own.map(|it| (rank(trained, it), it)));
            sorted.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
            (states.iter().sorted().zip(sorted))
                .for_each(|(&state, (_, from))| source[state] = from);
        }
    }
    let mut owners = HashMap::from([(Owner::Begin, Owner::Begin)]);
    for (state, &from) in source.iter().enumerate() {
        (state == from || are_built_alike(sketch, state, from)).then_some(())?;
        for (owner, from) in Owner::all_of(sketch, state).zip(Owner::all_of(sketch, from)) {
            (*owners.entry(owner).or_insert(from) == from).then_some(())?;
        }
    }
    let moved = |model: &SourceModel| {
        let blocks = layout.blocks.iter().map(|block| {
            let from = *owners.get(&block.owner).unwrap_or(&block.owner);
            let (Some(row), Some(from)) = (block.owner.row(model), from.row(model)) else {
                let mut values = from.read(model);
                values.resize(block.entries.len(), f64::NAN);
                return Some(values);
            };
            let from: HashMap<Target, f64> = from.targets.iter().copied().collect();
            let targets = row.targets.iter().map(|&(target, _)| match target {
                Target::State(state) => Target::State(source[state]),
                Target::End => Target::End,
            });
            targets.map(|target| from.get(&target).copied()).collect()
        });
        blocks.collect::<Option<Vec<_>>>().map(|it| it.concat())
    };
    let (mut before, mut after) = (layout.read(sketch), moved(sketch)?);
    if before.iter().any(|it| it.is_nan()) {
        for entry in layout.rows().flatten() {
            before[entry] = f64::from(before[entry] > 0.0);
            after[entry] = f64::from(after[entry] > 0.0);
        }
    }
    // Tied numbers do not move, so the states must use the same ones.
    let values = moved(trained)?;
    let mut spread = values.clone();
    layout.spread_tied(&mut spread);
    (are_close(&before, &after) && are_close(&values, &spread)).then_some(values)
}

/// The probability of going to any other state.
fn leaving(model: &SourceModel, state: usize) -> f64 {
    let targets = model.states[state].transitions.targets.iter();
    targets
        .filter(|it| it.0 != Target::State(state))
        .map(|it| it.1)
        .sum()
}

fn are_close(a: &[f64], b: &[f64]) -> bool {
    (a.iter().zip(b)).all(|(a, b)| (a - b).abs() <= 1e-9 * b.abs() || a.is_nan() && b.is_nan())
}

/// Low for a state with a low mean on the first track, and then for one that favours the first
/// symbols of the alphabet.
fn rank(model: &SourceModel, state: usize) -> Vec<f64> {
    let favour = |values: &[f64], width: usize| {
        let weighted = |(entry, value): (usize, &f64)| -value / (1 + entry % width) as f64;
        values.iter().enumerate().map(weighted).sum::<f64>()
    };
    let part = &model.states[state].parts[0];
    let of_tracks = part.assignments.iter().map(|&it| distribution(model, it));
    let of_tracks = of_tracks.map(|it| match &it.components[..] {
        [] => favour(&it.row, it.row.len()),
        all => (all.iter().zip(&it.row))
            .map(|(it, weight)| weight * it.family.mean(&it.parameters, 0).value())
            .sum(),
    });
    let values = Owner::Emission(part.emission).read(model);
    let width = match model.emissions[part.emission].table {
        Table::Symbols { .. } => model.alphabet.size().max(1),
        Table::Words { .. } => values.len(),
    };
    of_tracks.chain([favour(&values, width)]).collect()
}

fn distribution(model: &SourceModel, assignment: u32) -> &Distribution {
    &model.distributions[model.assignments[assignment as usize].distribution]
}

/// Whether two states differ in nothing but their names, their labels, and the numbers of their
/// transitions and tracks.
fn are_built_alike(model: &SourceModel, a: usize, b: usize) -> bool {
    let [a, b] = [a, b].map(|state| {
        let state = &model.states[state];
        let parts = state.parts.iter().map(|part| {
            let emission = &model.emissions[part.emission];
            let of_tracks = Vec::from_iter(part.assignments.iter().map(|&assignment| {
                let own = distribution(model, assignment);
                let families = own.components.iter().map(|it| (it.family, &it.roles));
                (own.fixed, own.row.len(), Vec::from_iter(families))
            }));
            (&emission.table, &emission.fixed, &part.except, of_tracks)
        });
        let duration = state.duration.map(|it| &model.durations[it]);
        let row = &state.transitions;
        (
            Vec::from_iter(parts),
            duration.map(|it| (&it.lengths, it.fixed)),
            (state.mirror, row.fixed, row.mirrored, row.targets.len()),
        )
    });
    a == b
}
