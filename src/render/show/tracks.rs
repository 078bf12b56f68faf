//! The distributions of the tracks, and the tied numbers.

use super::Overview;
use super::emissions::parts;
use crate::analysis::number::short;
use crate::families::Family;
use crate::model::{Assignment, Binding, Component};
use crate::render::canvas::shown;
use crate::render::grid::Grid;
use crate::render::tracks::{entries, names, parameter, parameters};
use itertools::{Itertools, chain};

impl Overview<'_> {
    /// A matrix of the tracks that have one family in every state, and a line for each of the rest.
    pub(super) fn tracks(&self) -> Vec<String> {
        let model = self.model;
        if model.tracks.is_empty() {
            return Vec::new();
        }
        let all = model.states.iter().flat_map(parts);
        let all = Vec::from_iter(all.map(|(name, part)| (name, &part.assignments)));
        let (rows, rest) = self.sample(&all, "state");
        let null = model.null.map(|_| ("null".into(), &model.null_assignments));
        let rows = [rows, null.as_slice()].concat();
        let (tracks, more_tracks) = self.sample(&model.tracks, "track");
        let (mut columns, mut others) = (Vec::new(), Grid::new(3));
        for track in 0..tracks.len() as u32 {
            let own = rows.iter().map(|(name, indexes)| {
                let mut all = indexes.iter().map(|&it| &model.assignments[it as usize]);
                Some((name, all.find(|it| it.tracks[0] == track)?))
            });
            let own: Vec<_> = own.flatten().collect();
            let alone = Vec::from_iter(own.iter().map_while(|(_, it)| self.lone_family(it)));
            if alone.len() == rows.len() && alone.iter().all(|it| it.family == alone[0].family) {
                columns.push((track, alone));
                continue;
            }
            for (state, assignment) in own {
                let law = format!("~ {}", self.law(assignment));
                others.row(&[state], [names(model, assignment), law]);
            }
        }
        let states: Vec<&str> = rows.iter().map(|(name, _)| &**name).collect();
        let mut blocks =
            Vec::from_iter((!columns.is_empty()).then(|| self.parameters(&states, &columns)));
        blocks.extend(Some(others.lines()).filter(|lines| !lines.is_empty()));
        let is_bare = self.tables.is_bare();
        let bare =
            is_bare.then(|| "A family without parameters gets them from `hmmc train`.".into());
        chain!(blocks.join(&String::new()), rest, more_tracks, bare).collect()
    }

    /// The family of one track, if it has its numbers and is not in a mixture.
    fn lone_family(&self, assignment: &Assignment) -> Option<&Component> {
        let [only] = &self.model.distributions[assignment.distribution].components[..] else {
            return None;
        };
        let is_plain =
            only.parameters.len() == only.roles.len() && only.family != Family::PointMass;
        is_plain.then_some(only)
    }

    /// `columns` have a track and its family in each state.
    fn parameters(&self, states: &[&str], columns: &[(u32, Vec<&Component>)]) -> Vec<String> {
        let (mut tracks, mut families, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for (track, components) in columns {
            let signature = components[0].family.signature();
            for own in signature.parameters {
                tracks.push(shown(&self.model.tracks[*track as usize].name));
                families.push(signature.name.to_owned());
                names.push(own.name.to_owned());
            }
        }
        let mut grid = Grid::new(1);
        grid.row(&["track"], tracks);
        grid.row(&["family"], families);
        grid.row(&["parameter"], names);
        for (row, state) in states.iter().enumerate() {
            grid.row(
                &[state],
                columns.iter().flat_map(|(_, it)| parameters(it[row], 1)),
            );
        }
        grid.lines()
    }

    fn law(&self, assignment: &Assignment) -> String {
        let mut entries = entries(self.model, assignment, true);
        if let [(only, _)] = &entries[..] {
            return only.clone();
        }
        if entries.len() > super::MOST_ITEMS && !self.is_whole {
            entries.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
        let entry = |(key, p)| format!("{key}: {}", short(p));
        format!("{{{}}}", self.list(entries.into_iter().map(entry)))
    }

    pub(super) fn tied(&self) -> Vec<String> {
        let (all, rest) = self.sample(&self.model.tied, "tied number");
        let mut grid = Grid::new(2);
        for tied in all {
            let mut turn = tied.turn.iter().map(|(name, value)| match value {
                Binding::Number(number) => format!("{name} = {}", parameter(*number)),
                Binding::Symbol(symbol) => format!("{name} = {}", shown(symbol)),
            });
            grid.push([shown(&tied.name), turn.join(", "), parameter(tied.value)]);
        }
        chain!(grid.lines(), rest).collect()
    }
}
