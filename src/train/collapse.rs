//! A family that shrinks onto equal values. Its density, and ln P with it, then grows without limit.

use super::estimate::Estimate;
use super::layout::{Layout, Member};
use super::owner::Owner;
use super::prior::Prior;
use super::statistics::Statistics;
use crate::error::Error;
use crate::families::{Domain, Guard};
use crate::model::Role;
use itertools::Itertools;

/// A width below this share of the guard's distance is as good as 0.
const COLLAPSED: f64 = 1e-6;

/// Each family whose width is learned, with its index and its prior.
fn with_learned_width<'a>(
    layout: &'a Layout,
    prior: &'a Prior,
) -> impl Iterator<Item = (usize, &'a Member, &'a Guard)> {
    let is_width = |domain| !matches!(domain, Domain::Real | Domain::Vector);
    itertools::izip!(0.., &layout.members, &prior.guards).filter(move |(_, member, _)| {
        (member.parameters.iter()).any(|it| it.role != Role::Fixed && is_width(it.domain))
    })
}

/// A *spike* is a family whose own values are nearly all equal, so that only the prior gives it a
/// width. This is how much lower ln P would be if each were as wide as the guard's distance.
pub fn gain_from_spikes(statistics: &Statistics, prior: &Prior) -> f64 {
    let Estimate { layout, values, .. } = statistics.estimate;
    let gains = with_learned_width(layout, prior).map(|(index, member, guard)| {
        let width = member.width(guard, values);
        let (own, added) = (statistics.summaries[index].weight, guard.weight);
        let is_spike = width < 1.0 && width * width * (own + added) < 2.0 * added;
        if is_spike { -own * width.ln() } else { 0.0 }
    });
    gains.sum()
}

/// Fails if an update from `old` to the values `next` collapses a family.
pub fn check_collapse(old: &Estimate, next: &[f64], prior: &Prior) -> Result<(), Error> {
    let collapsed = with_learned_width(&old.layout, prior).find(|(_, member, guard)| {
        let [before, after] = [&old.values, next].map(|values| member.width(guard, values));
        after < COLLAPSED && after < before && guard.weight < COLLAPSED
    });
    let (Some((_, member, _)), model) = (collapsed, &old.model) else {
        return Ok(());
    };
    let uses_it = |&state: &usize| Owner::all_of(model, state).contains(&member.owner());
    let state = (0..model.states.len()).find(uses_it).unwrap_or(0);
    let name = |&track: &u32| &model.tracks[track as usize].name;
    let values = match member.tracks.len() {
        1 => "equal values",
        _ => "values that lie on one line or plane",
    };
    Err(Error::Input(format!(
        "the `{}` of state `{}` has collapsed onto {values} of `{}`, so ln P has no maximum; \
         train without `--pseudocount 0`, and the default prior prevents this",
        member.family.signature().name,
        model.states[state].name,
        member.tracks.iter().map(name).join("`, `"),
    )))
}
