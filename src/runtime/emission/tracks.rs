//! The distributions that a model's nodes give its tracks.

use super::discrete::Discrete;
use super::tile::COLUMN_STRIDE;
use crate::families::{Family, Mixture, Normal};
use crate::tables::{Distribution, Place, RowFormat, Tables};
use std::collections::HashMap;

#[derive(Default)]
pub struct TrackClasses {
    pub class_of_node: Vec<u32>,
    /// Each class's indexes into [`Tables::distributions`]. All are empty for given likelihoods.
    pub classes: Vec<Vec<u32>>,
    pub format: RowFormat,
    /// One for each of [`Tables::distributions`].
    pub mixtures: Vec<Mixture>,
    /// For each distribution, the column of each of its real tracks among the numbers of a row.
    real_columns: Vec<Vec<usize>>,
    /// For each class whose real tracks are several plain normals, those normals, each with the
    /// start of its column.
    pub normals: Vec<Option<Vec<(Normal, usize)>>>,
    /// The packs of flags and symbols.
    pub packs: Vec<Discrete>,
    pub counts: Vec<Discrete>,
}

impl TrackClasses {
    pub fn new(tables: &Tables) -> Self {
        if tables.tracks.is_empty() {
            return Self::default();
        }
        let mut own = Self {
            format: RowFormat::new(&tables.tracks),
            ..Self::default()
        };
        let mut numbers = HashMap::new();
        for node in &tables.nodes {
            let class = numbers.entry(&node.distributions).or_insert_with(|| {
                own.classes.push(node.distributions.clone());
                own.classes.len() as u32 - 1
            });
            own.class_of_node.push(*class);
        }
        own.mixtures = Vec::from_iter(tables.distributions.iter().map(Distribution::mixture));
        let real_column = |&track: &u32| match own.format.places[track as usize] {
            Place::Number { column, is_count } if !is_count => Some(column),
            _ => None,
        };
        own.real_columns = (tables.distributions.iter())
            .map(|distribution| distribution.tracks.iter().filter_map(real_column).collect())
            .collect();
        let normal = |(index, columns): (usize, &[usize])| {
            let [it] = &tables.distributions[index].components[..] else {
                return None;
            };
            let normal = || Normal::new(it.parameters[0], it.parameters[1]);
            (it.family == Family::Normal).then(|| (normal(), columns[0] * COLUMN_STRIDE))
        };
        let normals = |class| {
            Option::<Vec<_>>::from_iter(own.real_distributions(class).map(normal))
                .filter(|all| all.len() > 1)
        };
        own.normals = (0..own.classes.len()).map(normals).collect();
        let mut of_track = vec![Vec::new(); tables.tracks.len()];
        for &index in own.classes.iter().flatten() {
            of_track[tables.distributions[index as usize].tracks[0] as usize].push(index);
        }
        [own.packs, own.counts] = Discrete::all(tables, &own.format, &own.mixtures, of_track);
        own
    }

    /// The classes for likelihoods that are given: one for each state.
    pub fn given(tables: &Tables) -> Self {
        Self {
            class_of_node: tables.nodes.iter().map(|node| node.state).collect(),
            classes: vec![Vec::new(); tables.states.len()],
            format: RowFormat {
                numbers: tables.states.len(),
                ..RowFormat::default()
            },
            ..Self::default()
        }
    }

    /// The packs, and then the count tracks.
    pub fn discrete(&self) -> impl Iterator<Item = &Discrete> {
        self.packs.iter().chain(&self.counts)
    }

    pub fn are_given(&self) -> bool {
        self.classes.first().is_some_and(Vec::is_empty)
    }

    /// A class's distributions of real tracks, each with its index and the columns of its tracks.
    pub fn real_distributions(&self, class: usize) -> impl Iterator<Item = (usize, &[usize])> {
        let all = self.classes[class]
            .iter()
            .map(|&index| (index as usize, &self.real_columns[index as usize][..]));
        all.filter(|(_, columns)| !columns.is_empty())
    }

    /// Whether a row has numbers that are not counts.
    pub fn has_reals(&self) -> bool {
        self.format.numbers > self.counts.len()
    }

    /// What writes a row of a memo, with each ln P turned into a `T`.
    pub fn filler<T>(
        &self,
        discrete: &Discrete,
        convert: impl Fn(f64) -> T,
    ) -> impl Fn(u64, &mut [T]) {
        move |key, row| {
            (0..).zip(row).for_each(|(class, entry)| {
                *entry = convert(discrete.ln_p(&self.mixtures, key, class))
            })
        }
    }

    /// ln P of each value of each flag or symbol track, in each class.
    pub fn packed_ln_p(&self) -> impl Iterator<Item = &[f64]> {
        (self.packs.iter().flat_map(Discrete::digits)).map(|digit| digit.ln_p.entries())
    }
}
