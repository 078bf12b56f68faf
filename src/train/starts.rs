//! Random starts, which part identical states and reach other peaks.

use super::estimate::Estimate;
use super::identical::identical_states;
use super::layout::{Member, normalize};
use super::options::TrainOptions;
use super::owner::Owner;
use super::seeds::Seeds;
use super::statistics::Statistics;
use crate::families::{Domain, Guard, Random};
use crate::model::Target;
use rand::{RngExt, SeedableRng};
use std::collections::HashSet;

/// What random starts are made from.
pub struct Starts<'a> {
    pub centre: &'a Estimate,
    /// Rows without data are left alone.
    pub statistics: &'a Statistics<'a>,
    /// The states that get random differences. With `--restarts`, the others do too.
    pub identical: Vec<usize>,
    pub options: &'a TrainOptions,
    /// The data that families take new numbers from. Without it they move a little at random.
    pub seeds: Option<Seeds<'a>>,
    pub guards: &'a [Guard],
}

/// Of some states that were identical before an update, those that still are.
pub fn still_identical(updated: &Estimate, groups: &[Vec<usize>]) -> Vec<usize> {
    let mut states = groups.concat();
    if !states.is_empty() {
        let still = identical_states(updated, &[]).concat();
        states.retain(|state| still.contains(state));
    }
    states
}

impl Starts<'_> {
    /// The start with this number. Each entry is multiplied by a random factor, which keeps zeros and
    /// orders of magnitude: a state that is meant to last stays so.
    ///
    /// Identical states may stand for long regions, or may take turns. So every second start makes
    /// them last for 10 to 1,000 steps, unless they last longer already.
    pub fn perturbed(&self, number: usize) -> Option<Estimate> {
        let mut random = Random::seed_from_u64(self.options.seed ^ (number as u64) << 32);
        let strength = 2.0 * 0.1_f64.powf(random.random());
        let leave = 0.1_f64.powf(random.random_range(1.0..3.0));
        let Estimate { layout, model, .. } = self.centre;
        let owners_of = |&state: &usize| Owner::all_of(model, state);
        let owners: HashSet<Owner> = self.identical.iter().flat_map(owners_of).collect();
        let changes_all = self.options.restarts.is_some_and(|restarts| restarts > 0);
        let mut values = self.centre.values.clone();
        for row in &self.statistics.rows {
            let owner = layout.owner(row.start);
            let (row, is_identical) = (&mut values[row.clone()], owners.contains(&owner));
            // The weights of a mixture say which of its families stand for outliers.
            if owner.is_mixture(model) || !is_identical && !changes_all {
                continue;
            }
            for value in row.iter_mut() {
                *value *= random.random_range(-strength..strength).exp();
            }
            if let Owner::Transitions(state) = owner
                && is_identical
                && number % 2 == 1
                && let mut targets = model.states[state].transitions.targets.iter()
                && let Some(stay) = targets.position(|it| it.0 == Target::State(state))
            {
                row[stay] = row[stay].max((row.iter().sum::<f64>() - row[stay]) / leave);
            }
            normalize(row);
        }
        // Beside a bare family, those that have numbers keep them.
        let only_bare = self.seeds.is_some() && layout.has_bare();
        let changes = |member: &Member| match only_bare {
            true => changes_all || member.is_bare,
            false => changes_all || owners.contains(&member.owner()),
        };
        match &self.seeds {
            Some(seeds) => seeds.cluster(changes, number, &mut random, &mut values),
            None => (layout.members.iter().zip(self.guards))
                .filter(|(member, _)| changes(member))
                .for_each(|(member, guard)| move_mean(member, guard, &mut random, &mut values)),
        }
        self.centre.with_values(&values)
    }
}

/// Moves the first free parameter of a family.
fn move_mean(member: &Member, guard: &Guard, random: &mut Random, values: &mut [f64]) {
    let width = member.width(guard, values);
    let first = member.free().next();
    let Some(first) = first.filter(|it| it.domain != Domain::Covariance) else {
        return;
    };
    for (track, value) in values[first.entries.clone()].iter_mut().enumerate() {
        let shift: f64 = random.random_range(-1.0..1.0);
        match first.domain {
            Domain::Real | Domain::Vector if width.is_finite() => {
                *value += shift * width * guard.distances[track]
            }
            Domain::Real => *value += shift,
            _ => *value *= 1.0 - 0.3 * shift.abs(),
        }
    }
}
