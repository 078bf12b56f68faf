//! What a state emits on its tracks, in a few words.

use super::canvas::shown;
use crate::analysis::number::{fixed, short};
use crate::families::{Domain, Family};
use crate::model::{Assignment, Component, SourceModel};
use crate::tables::TrackKind;
use itertools::Itertools;

/// The tracks of an assignment: `x`, or `(x, y)`.
pub fn names(model: &SourceModel, assignment: &Assignment) -> String {
    let name = |&track: &u32| shown(&model.tracks[track as usize].name);
    match &assignment.tracks[..] {
        [only] => name(only),
        all => format!("({})", all.iter().map(name).join(", ")),
    }
}

/// Each symbol or component of an assignment's distribution, with its probability above 0.
pub fn entries(
    model: &SourceModel,
    assignment: &Assignment,
    has_names: bool,
) -> Vec<(String, f64)> {
    let distribution = &model.distributions[assignment.distribution];
    let keys: Vec<String> = match &model.tracks[assignment.tracks[0] as usize].kind {
        TrackKind::Symbols(alphabet) => alphabet.symbols.iter().map(|it| shown(it)).collect(),
        _ => (distribution.components.iter())
            .map(|it| component(it, assignment.tracks.len(), has_names))
            .collect(),
    };
    let entries = keys.into_iter().zip(distribution.row.iter().copied());
    entries.filter(|entry| entry.1 > 0.0).collect()
}

/// `normal(0, 1)`, or `normal(mean: 0, sd: 1)` if it `has_names`. The short form has no matrices.
fn component(component: &Component, tracks: usize, has_names: bool) -> String {
    let values = component
        .each_parameter(tracks)
        .map(|it| it.0)
        .zip(parameters(component, tracks));
    let mut arguments = values.map(|(own, value)| match own.domain {
        _ if has_names => format!("{}: {value}", own.name),
        Domain::Covariance => "…".into(),
        _ => value,
    });
    let name = component.family.signature().name;
    match component.parameters[..] {
        [] => name.to_owned(),
        [value] if component.family == Family::PointMass => parameter(value),
        _ => format!("{name}({})", arguments.join(", ")),
    }
}

/// The value of each parameter. Three digits could hide that two normal means are several standard
/// deviations apart, so such a mean gets more.
pub fn parameters(component: &Component, tracks: usize) -> Vec<String> {
    match (component.family, &component.parameters[..]) {
        (Family::Normal, &[mean, sd]) if (1e2..1e12).contains(&(mean.abs() / sd)) => {
            vec![fixed(mean, (-sd.log10()).ceil() as usize), parameter(sd)]
        }
        _ => (component.each_parameter(tracks))
            .map(|(own, numbers, _)| own.domain.spell(numbers, parameter))
            .collect(),
    }
}

/// As [`short`], but without commas, since those separate parameters.
pub fn parameter(value: f64) -> String {
    short(value).replace(',', "")
}
