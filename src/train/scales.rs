//! The scale of each real track, which the prior of a family needs.

use super::estimate::Estimate;
use crate::annotation::Sequence;
use crate::families::{Guard, Support};
use crate::model::SourceModel;
use crate::runtime::Values;
use crate::tables::{RowFormat, TrackKind};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The most rows that are looked at in one record, and the most values that are kept of a track.
const MOST_VALUES: usize = 1024;

/// The values are cut into this many slices for each state.
const SLICES_A_STATE: usize = 4;

/// For each track, some of its distinct values. They are those with the lowest hashes, so the result
/// is the same however the records are split into files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scales(Vec<Vec<f64>>);

impl Scales {
    pub fn new(model: &SourceModel, sequences: &[Sequence]) -> Self {
        let format = RowFormat::new(&model.tracks);
        let of_track = |track: usize| {
            let records = sequences.iter().filter_map(|it| match it.evidence.values {
                Values::Tracks(rows) if model.tracks[track].kind == TrackKind::Real => Some(rows),
                _ => None,
            });
            lowest(records.flat_map(|rows| {
                let format = &format;
                spread_out(MOST_VALUES, rows.len()).map(move |row| format.value(rows, row, track))
            }))
        };
        Self((0..model.tracks.len()).map(of_track).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether these could be the scales of a model.
    pub fn fit(&self, model: &SourceModel) -> bool {
        self.0.len() == model.tracks.len()
    }

    /// Adds the values of other records.
    pub fn add(&mut self, other: &Self) {
        for (own, more) in self.0.iter_mut().zip(&other.0) {
            *own = lowest(own.iter().chain(more).copied());
        }
    }

    /// The default prior of each family: one observation, a little way from its mean.
    pub fn guards(&self, Estimate { layout, model, .. }: &Estimate) -> Vec<Guard> {
        let emitting = model.states.iter().filter(|it| !it.parts.is_empty());
        let slices = SLICES_A_STATE * emitting.count();
        let of_track =
            |values| [false, true].map(|is_logarithmic| distance(values, slices, is_logarithmic));
        let distances = Vec::from_iter(self.0.iter().map(|values| of_track(values)));
        let guards = layout.members.iter().map(|member| {
            let support = member.family.signature().support;
            let is_real = matches!(support, Support::Real | Support::Reals);
            let kind = usize::from(member.family.learning().is_logarithmic);
            let tracks = member.tracks.iter().filter(|_| is_real);
            Guard {
                weight: f64::from(member.is_learned()),
                distances: tracks.map(|&it| distances[it as usize][kind]).collect(),
            }
        });
        guards.collect()
    }
}

/// At most `most` places in `0..length`, each in its own equal part. They follow no period of the data.
pub fn spread_out(most: usize, length: usize) -> impl Iterator<Item = usize> {
    let count = most.min(length);
    let edge = move |part: usize| (part as u128 * length as u128 / count as u128) as u64;
    (0..count).map(move |it| (edge(it) + hash(it as u64) % (edge(it + 1) - edge(it))) as usize)
}

fn hash(value: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn lowest(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let (mut kept, mut limit) = (BTreeMap::new(), u64::MAX);
    for value in values.filter(|it| !it.is_nan()) {
        let key = hash((value + 0.0).to_bits());
        if key < limit && kept.insert(key, value).is_none() && kept.len() > MOST_VALUES {
            limit = kept.pop_last().map_or(limit, |it| it.0);
        }
    }
    kept.into_values().collect()
}

/// The width of the narrowest of some slices that hold equally many of the values. It follows the
/// data's units, and stays below a state's own width even when the states lie far apart.
fn distance(values: &[f64], slices: usize, is_logarithmic: bool) -> f64 {
    let positive = values.iter().copied().filter(|&it| it > 0.0);
    let mut sorted = match is_logarithmic {
        true => positive.map(libm::log).collect(),
        false => values.to_vec(),
    };
    sorted.sort_by(f64::total_cmp);
    sorted.dedup();
    // Among few values, two may lie close together by chance.
    let step = (sorted.len() / slices).max(sorted.len().isqrt() / 2).max(1);
    let widths = sorted.windows(step + 1).map(|it| it[step] - it[0]);
    // One value alone has no width, so a hundredth of its size stands in.
    let alone = sorted.first().filter(|&&it| it != 0.0 && !is_logarithmic);
    let stand_in = 0.01 * alone.map_or(1.0, |it| it.abs());
    widths.reduce(f64::min).unwrap_or(stand_in)
}
