//! A sample of the rows of the data, and ways to cut it into groups. States take their first
//! numbers from those groups.

use super::scales::spread_out;
use crate::annotation::Sequence;
use crate::families::{Random, mean_and_sd};
use crate::model::SourceModel;
use crate::runtime::Values;
use crate::tables::{RowFormat, Track, TrackKind};
use itertools::Itertools;
use rand::RngExt;
use serde::{Deserialize, Deserializer, Serialize};

/// The sample has at most this many rows.
const MOST_ROWS: usize = 8192;

/// The most rounds of the k-means algorithm.
const ROUNDS: usize = 6;

/// Some rows of the data.
#[derive(Serialize, Deserialize)]
pub struct Rows {
    /// For each track, its value in each row. NaN is missing.
    #[serde(deserialize_with = "null_as_nan")]
    pub columns: Vec<Vec<f64>>,
    /// How far into its record each row is, from 0 to 1.
    pub times: Vec<f64>,
}

impl Rows {
    pub fn new(model: &SourceModel, sequences: &[Sequence]) -> Self {
        let format = RowFormat::new(&model.tracks);
        let (mut columns, mut times) = (vec![Vec::new(); model.tracks.len()], Vec::new());
        let total = sequences.iter().map(|it| it.evidence.len()).sum();
        let (mut places, mut start) = (spread_out(MOST_ROWS, total).peekable(), 0);
        for sequence in sequences {
            let length = sequence.evidence.len();
            while let Values::Tracks(values) = sequence.evidence.values
                && let Some(place) = places.next_if(|&place| place < start + length)
            {
                times.push((place - start) as f64 / length as f64);
                for (track, column) in columns.iter_mut().enumerate() {
                    column.push(format.value(values, place - start, track));
                }
            }
            start += length;
        }
        Self { columns, times }
    }

    /// One sample from several, each of which comes with the number of rows that it stands for.
    pub fn joined(samples: &[(Self, u64)]) -> Self {
        let total: f64 = samples.iter().map(|it| it.1 as f64).sum();
        let (mut columns, mut times) = (vec![Vec::new(); samples[0].0.columns.len()], Vec::new());
        for (sample, size) in samples {
            let share = (MOST_ROWS as f64 * *size as f64 / total).ceil() as usize;
            for row in spread_out(share, sample.times.len()) {
                times.push(sample.times[row]);
                (columns.iter_mut().zip(&sample.columns)).for_each(|(all, own)| all.push(own[row]));
            }
        }
        Self { columns, times }
    }

    /// Whether these could be rows of a model.
    pub fn fit(&self, model: &SourceModel) -> bool {
        self.columns.len() == model.tracks.len()
            && self.columns.iter().all(|it| it.len() == self.times.len())
            && self.times.iter().all(|time| (0.0..1.0).contains(time))
    }

    /// The rows of each of `count` groups. Start 0 takes the most usual cut, and the later ones try
    /// other kinds of structure.
    pub fn groups(
        &self,
        tracks: &[Track],
        start: usize,
        count: usize,
        random: &mut Random,
    ) -> Vec<Vec<usize>> {
        let is_numeric = |track: &Track| !matches!(track.kind, TrackKind::Symbols(_));
        let numeric = self
            .columns
            .iter()
            .zip(tracks)
            .filter(|it| is_numeric(it.1));
        let columns = Vec::from_iter(numeric.map(|(column, _)| &column[..]));
        let ranked = Vec::from_iter(columns.iter().map(|it| ranks(it)));
        let by_value = match (start, &columns[..]) {
            // Early and late rows.
            (_, []) | (3, _) => {
                return members(
                    self.times.iter().map(|it| (it * count as f64) as usize),
                    count,
                );
            }
            // Calm and wild values, as in a series of prices.
            (2, _) => {
                let distance = |row: usize| ranked.iter().map(|it| it[row] * it[row]).sum();
                let distances = Vec::from_iter((0..self.times.len()).map(distance));
                return members(equal_groups(&distances, count), count);
            }
            // Low, middle and high values.
            (0, [only]) => equal_groups(only, count),
            _ if start % 4 == 1 => {
                let scaled = Vec::from_iter(columns.into_iter().map(standardized));
                k_means(&scaled, count, random)
            }
            // With ranks, a few outliers do not take a group for themselves.
            _ => k_means(&ranked, count, random),
        };
        // Groups of values are sorted by their mean rank on the first track.
        let sum = |rows: &[usize]| rows.iter().map(|&row| ranked[0][row]).sum::<f64>();
        let mean = |rows: &[usize]| sum(rows) / rows.len().max(1) as f64;
        let mut groups = members(by_value, count);
        groups.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
        groups
    }
}

/// JSON writes NaN as `null`.
fn null_as_nan<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Vec<f64>>, D::Error> {
    let column = |it: Vec<Option<f64>>| it.iter().map(|it| it.unwrap_or(f64::NAN)).collect();
    Ok(Vec::deserialize(input)?.into_iter().map(column).collect())
}

/// The rows of each group, from the group of each row.
fn members(group_of_row: impl IntoIterator<Item = usize>, count: usize) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); count];
    for (row, group) in group_of_row.into_iter().enumerate() {
        groups[group].push(row);
    }
    groups
}

/// Each value's rank, from −½ to ½. Equal values share one, and a missing value has 0.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(values.iter().positions(|value| !value.is_nan()));
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for equal in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let rank = (below as f64 + 0.5 * equal.len() as f64) / order.len() as f64 - 0.5;
        equal.iter().for_each(|&row| ranks[row] = rank);
        below += equal.len();
    }
    ranks
}

fn standardized(values: &[f64]) -> Vec<f64> {
    let known = Vec::from_iter(values.iter().copied().filter(|it| !it.is_nan()));
    let (mean, sd) = mean_and_sd(&known);
    let scores = values.iter().map(|value| (value - mean) / sd);
    Vec::from_iter(scores.map(|it| if it.is_finite() { it } else { 0.0 }))
}

/// Groups of one size, by rising value.
fn equal_groups(values: &[f64], count: usize) -> Vec<usize> {
    let (ranks, mut groups) = (ranks(values), vec![0; values.len()]);
    let order = (0..values.len()).sorted_by(|&a, &b| ranks[a].total_cmp(&ranks[b]));
    for (place, row) in order.enumerate() {
        groups[row] = place * count / values.len();
    }
    groups
}

/// Lloyd's algorithm, from the centres of k-means++ (Arthur and Vassilvitskii, 2007).
fn k_means(columns: &[Vec<f64>], count: usize, random: &mut Random) -> Vec<usize> {
    let length = columns[0].len();
    // Each row's group, and the square of its distance from that group's centre.
    let mut nearest = vec![(0, f64::MAX); length];
    let offer = |nearest: &mut [(usize, f64)], group: usize, centre: &[f64]| {
        let mut squares = vec![0.0; length];
        for (column, centre) in columns.iter().zip(centre) {
            (squares.iter_mut().zip(column)).for_each(|(sum, it)| *sum += (it - centre).powi(2));
        }
        for (best, square) in nearest.iter_mut().zip(squares).filter(|it| it.1 < it.0.1) {
            *best = (group, square);
        }
    };
    for group in 0..count {
        let weight = |it: &(usize, f64)| if group == 0 { 1.0 } else { it.1 };
        let mut left = random.random::<f64>() * nearest.iter().map(weight).sum::<f64>();
        let row = nearest.iter().position(|it| {
            left -= weight(it);
            left < 0.0
        });
        let centre = Vec::from_iter(columns.iter().map(|it| it[row.unwrap_or(0)]));
        offer(&mut nearest, group, &centre);
    }
    for _ in 0..random.random_range(1..=ROUNDS) {
        let mut centres = vec![(0.0, vec![0.0; columns.len()]); count];
        for (row, (group, square)) in nearest.iter_mut().enumerate() {
            let (size, sums) = &mut centres[*group];
            (sums.iter_mut().zip(columns)).for_each(|(sum, column)| *sum += column[row]);
            (*size, *square) = (*size + 1.0, f64::MAX);
        }
        for (group, (size, sums)) in centres.iter().enumerate().filter(|it| it.1.0 > 0.0) {
            let centre = Vec::from_iter(sums.iter().map(|sum| sum / size));
            offer(&mut nearest, group, &centre);
        }
    }
    nearest.into_iter().map(|(group, _)| group).collect()
}
