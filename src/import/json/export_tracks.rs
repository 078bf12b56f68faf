//! A model's tracks and their distributions, as parts of a [`Document`](super::Document).

use super::document::{AllOr, Distribution, Kind, OneOrMany, Symbols};
use super::pairs::Pairs;
use super::tied;
use crate::families::Family;
use crate::import::source::Names;
use crate::model::{self, Component, Role, SourceModel, State, keyword_of};
use crate::tables::TrackKind;
use serde_json::Value;

pub fn kinds(model: &SourceModel) -> Pairs<Kind> {
    let kind = |kind: &TrackKind| match kind {
        TrackKind::Symbols(alphabet) => Kind::Symbols(Symbols::of(alphabet)),
        numbers => Kind::Numbers(keyword_of(numbers).to_owned()),
    };
    Pairs::from_iter(model.tracks.iter().map(|it| (&it.name, kind(&it.kind))))
}

pub struct Tracks<'a> {
    model: &'a SourceModel,
    /// A name for each tied number, which no other turn of its loop has.
    pub tied: Vec<String>,
    /// A name for each distribution that has one, or that several places share.
    shared: Vec<Option<String>>,
}

impl<'a> Tracks<'a> {
    /// `taken` holds the names that are in use.
    pub fn new(model: &'a SourceModel, taken: &mut Names) -> Self {
        for track in &model.tracks {
            if let TrackKind::Symbols(alphabet) = &track.kind {
                taken.reserve(&alphabet.symbols);
            }
        }
        if !model.tracks.is_empty() {
            taken.reserve(Family::NAMED.map(|family| family.signature().name));
        }
        let plain = |name: &str| {
            name.replace(']', "")
                .replace(|it: char| !it.is_alphanumeric(), "_")
        };
        let names = model.tied.iter().map(|it| plain(&it.name));
        let tied = names.map(|name| taken.unique(&name)).collect();
        let mut uses = vec![0; model.distributions.len()];
        let parts = model.states.iter().flat_map(|state| &state.parts);
        for &index in parts.flat_map(|part| &part.assignments) {
            uses[model.assignments[index as usize].distribution] += 1;
        }
        let name = |(it, uses): (&model::Distribution, usize)| {
            let name = it.name.as_deref().or((uses > 1).then_some("shared"));
            Some(taken.unique(name.filter(|_| uses > 0)?))
        };
        let shared = model.distributions.iter().zip(uses).map(name).collect();
        Self {
            model,
            tied,
            shared,
        }
    }

    pub fn of_state(&self, state: &State) -> Option<OneOrMany<Vec<Distribution>>> {
        let of_part = |part: &model::Part| self.list(&part.assignments, false);
        (!self.model.tracks.is_empty()).then(|| match &state.parts[..] {
            [only] => OneOrMany::One(of_part(only)),
            parts => OneOrMany::Many(parts.iter().map(of_part).collect()),
        })
    }

    /// The null model is never trained, so nothing of it is shared, fixed or tied.
    pub fn list(&self, assignments: &[u32], is_null: bool) -> Vec<Distribution> {
        let one = |&index: &u32| self.assignment(index, is_null);
        assignments.iter().map(one).collect()
    }

    fn assignment(&self, index: u32, is_null: bool) -> Distribution {
        let assignment = &self.model.assignments[index as usize];
        let source = &self.model.distributions[assignment.distribution];
        let track = |&index: &u32| &self.model.tracks[index as usize];
        let component = |it| self.component(it, assignment.tracks.len(), is_null || source.fixed);
        let tied = source.tied.as_ref().filter(|_| !is_null);
        let (mut written, row) = (Distribution::default(), source.row.iter().copied());
        match (&track(&assignment.tracks[0]).kind, &source.components[..]) {
            (TrackKind::Symbols(alphabet), _) => {
                written.symbols = alphabet.symbols.iter().zip(row).collect();
                written.tied_row = tied::terms(tied, &self.tied, |it| alphabet.symbols[it].clone());
            }
            (_, [only]) => written = component(only),
            (_, components) => {
                let weighted = |(it, weight)| Distribution {
                    weight,
                    ..component(it)
                };
                written.mixture = components.iter().zip(row.map(Some)).map(weighted).collect();
                written.tied_row = tied::terms(tied, &self.tied, |place| place.to_string());
            }
        }
        written.tracks = Vec::from_iter(assignment.tracks.iter().map(|it| track(it).name.clone()));
        written.shared = (self.shared[assignment.distribution].clone()).filter(|_| !is_null);
        if source.fixed && !is_null {
            written.fixed = AllOr::All(true);
        }
        written
    }

    fn component(&self, component: &Component, tracks: usize, is_untrained: bool) -> Distribution {
        let mut written = Distribution::default();
        if component.family == Family::PointMass {
            written.value = Some(component.parameters[0]);
            return written;
        }
        written.family = Some(component.family.signature().name.to_owned());
        let mut fixed = Vec::new();
        for (parameter, numbers, role) in component.each_parameter(tracks) {
            let value = match model::list_depth(parameter.domain) {
                0 => Value::from(numbers[0]),
                1 => Value::from(numbers),
                _ => numbers.chunks(tracks).collect(),
            };
            let name = parameter.name.to_owned();
            written.parameters.0.push((name.clone(), value));
            match role {
                Role::Fixed if !is_untrained => fixed.push(name),
                Role::Tied(index) if !is_untrained => {
                    written.tied.0.push((name, self.tied[index].clone()))
                }
                _ => {}
            }
        }
        if !fixed.is_empty() {
            written.fixed = AllOr::Only(fixed);
        }
        written
    }
}
