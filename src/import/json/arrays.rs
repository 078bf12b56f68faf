//! A plain model as the arrays that hmmlearn holds, and its [`Document`].

use super::document::{Distribution, Document, Emits, Kind, OneOrMany, Row, Table};
use super::pairs::Pairs;
use crate::diagnostic::catalogue::shown;
use crate::import::problem::Result;
use itertools::{Itertools, izip};
use serde_json::{Value, json};
use std::slice::Chunks;

/// A row may miss a sum of 1 by this much, as one of single-precision numbers does.
const ROUNDING: f64 = 1e-5;
/// A row that is this near to a sum of 1 keeps its digits.
const EXACT: f64 = 1e-12;

/// Numbers in the order of NumPy: the last index changes fastest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
}

/// A model without `end`, silent states, memory or durations.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrays {
    pub name: String,
    /// By default `s0`, `s1` and so on.
    pub states: Option<Vec<String>>,
    /// The names of the symbols, by default their indexes; or of the tracks, by default `x`, or `x0`,
    /// `x1` and so on.
    pub columns: Option<Vec<String>>,
    pub begin: Array,
    pub transitions: Array,
    pub emissions: EmissionArrays,
}

/// Each array has a row for each state.
#[derive(Clone, Debug, PartialEq)]
pub enum EmissionArrays {
    /// The probability of each symbol.
    Categorical(Array),
    /// The mean of each count track.
    Poisson(Array),
    /// A state's covariances are one variance for all tracks, one for each track, or a matrix.
    Normal { means: Array, covariances: Array },
}

impl Array {
    /// The rows, if the array has one for each state and the given shape in each.
    fn rows(&self, name: &str, states: usize, row: &[usize]) -> Result<Chunks<'_, f64>> {
        let (wanted, width) = ([&[states], row].concat(), row.iter().product::<usize>());
        let is_column = self.shape == [states] && width == 1;
        if self.shape != wanted && !is_column || self.values.len() != states * width {
            let found = &self.shape;
            return Err(
                format!("`{name}` has the shape {found:?}, and must have {wanted:?}").into(),
            );
        }
        match self.values.iter().find_position(|it| !it.is_finite()) {
            None => Ok(self.values.chunks(width)),
            Some((at, value)) => Err(format!("`{name}[{}]` holds {value}", at / width).into()),
        }
    }

    fn width(&self) -> usize {
        self.shape.get(1).map_or(1, |&width| width.max(1))
    }
}

impl Arrays {
    /// The model as `.hmm` source.
    pub fn source(&self) -> Result<String> {
        super::write::source(&self.document()?)
    }

    fn document(&self) -> Result<Document> {
        let count = self.begin.shape.first().copied().unwrap_or(0);
        let states = names("states", &self.states, count, |index| format!("s{index}"))?;
        drop(self.begin.rows("begin", count.max(1), &[])?);
        let transitions = self.transitions.rows("transitions", count, &[count])?;
        let mut document = Document {
            name: Some(self.name.clone()),
            begin: row("begin", &states, &self.begin.values)?,
            transitions: by_state("transitions", &states, &states, transitions, |row| row)?,
            ..Document::default()
        };
        let (kind, tracks, emitted) = match &self.emissions {
            EmissionArrays::Categorical(table) => {
                let rows = table.rows("emissions", count, &[table.width()])?;
                let symbols = names("symbols", &self.columns, table.width(), |it| it.to_string())?;
                let emits = |row| Emits::One(Table::Row(row));
                document.emissions = by_state("emissions", &states, &symbols, rows, emits)?;
                document.alphabet = symbols;
                return Ok(Document { states, ..document });
            }
            EmissionArrays::Poisson(rates) => {
                let rows = rates.rows("rates", count, &[rates.width()])?;
                let tracks = self.tracks(rates)?;
                let one = |(track, mean)| family("poisson", track, [("mean", json!(mean))]);
                let emitted = rows.map(|row| tracks.chunks(1).zip(row).map(one).collect());
                ("count", tracks.clone(), emitted.collect())
            }
            EmissionArrays::Normal { means, covariances } => {
                let tracks = self.tracks(means)?;
                let emitted = normals(count, &tracks, means, covariances)?;
                ("real", tracks, emitted)
            }
        };
        let kinds = tracks.iter().map(|name| (name, Kind::Numbers(kind.into())));
        document.tracks = kinds.collect();
        let emitted = emitted.into_iter().map(OneOrMany::One);
        document.distributions = states.iter().zip(emitted).collect();
        Ok(Document { states, ..document })
    }

    fn tracks(&self, array: &Array) -> Result<Vec<String>> {
        let usual = |index| match array.width() {
            1 => "x".into(),
            _ => format!("x{index}"),
        };
        names("tracks", &self.columns, array.width(), usual)
    }
}

fn names(
    argument: &str,
    given: &Option<Vec<String>>,
    count: usize,
    usual: impl Fn(usize) -> String,
) -> Result<Vec<String>> {
    let names = (given.clone()).unwrap_or_else(|| (0..count).map(usual).collect());
    let found = names.len();
    match names.iter().duplicates().next() {
        Some(name) => Err(format!("`{argument}` has {} twice", shown(name)).into()),
        None if found == count => Ok(names.clone()),
        None => Err(
            format!("the arrays have {count} {argument}, but `{argument}` names {found}").into(),
        ),
    }
}

fn by_state<T>(
    name: &str,
    states: &[String],
    keys: &[String],
    rows: Chunks<f64>,
    wrap: fn(Row) -> T,
) -> Result<Pairs<T>> {
    let mut pairs = Pairs::default();
    for (index, state, values) in izip!(0.., states, rows) {
        let row = row(&format!("{name}[{index}]"), keys, values)?;
        pairs.0.push((state.clone(), wrap(row)));
    }
    Ok(pairs)
}

fn row(name: &str, keys: &[String], values: &[f64]) -> Result<Row> {
    let sum: f64 = values.iter().sum();
    if let Some(value) = values.iter().find(|&&value| value < 0.0) {
        return Err(format!("`{name}` holds {value}, which is no probability").into());
    }
    let divisor = match (sum - 1.0).abs() {
        ..EXACT => 1.0,
        ..ROUNDING => sum,
        _ => return Err(format!("`{name}` sums to {sum}, and must sum to 1").into()),
    };
    let scaled = values.iter().map(|value| value / divisor);
    Ok(keys.iter().zip(scaled).collect())
}

fn family<const N: usize>(
    name: &str,
    tracks: &[String],
    parameters: [(&str, Value); N],
) -> Distribution {
    Distribution {
        tracks: tracks.to_vec(),
        family: Some(name.into()),
        parameters: Pairs::from_iter(parameters),
        ..Distribution::default()
    }
}

fn normals(
    count: usize,
    tracks: &[String],
    means: &Array,
    covariances: &Array,
) -> Result<Vec<Vec<Distribution>>> {
    let width = tracks.len();
    let shape = vec![width; covariances.shape.len().clamp(1, 3) - 1];
    let means = means.rows("means", count, &[width])?;
    let spreads = covariances.rows("covariances", count, &shape)?;
    let of_state = |(state, mean, spread): (usize, &[f64], &[f64])| {
        if spread.len() > width {
            let matrix = symmetric(spread, width);
            let parameters = [("mean", json!(mean)), ("covariance", json!(matrix))];
            return Ok(vec![family("mvnormal", tracks, parameters)]);
        }
        if spread.iter().any(|&variance| variance <= 0.0) {
            let message = format!("`covariances[{state}]` holds a variance that is not above 0");
            return Err(message.into());
        }
        let sds = spread.iter().cycle().map(|variance| variance.sqrt());
        let one =
            |(track, mean, sd)| family("normal", track, [("mean", json!(mean)), ("sd", json!(sd))]);
        Ok(izip!(tracks.chunks(1), mean, sds).map(one).collect())
    };
    izip!(0.., means, spreads).map(of_state).collect()
}

/// The rows of a covariance matrix. Its halves are made equal where they differ only by rounding,
/// as they do in hmmlearn's fits.
fn symmetric(numbers: &[f64], width: usize) -> Vec<Vec<f64>> {
    const ROUNDING: f64 = 1e-6;
    let at = |row: usize, column: usize| numbers[row * width + column];
    let entry = |row: usize, column: usize| {
        let (own, other) = (at(row, column), at(column, row));
        let scale = (at(row, row) * at(column, column)).sqrt();
        if (own - other).abs() <= ROUNDING * scale {
            own.midpoint(other)
        } else {
            own
        }
    };
    (0..width)
        .map(|row| (0..width).map(|column| entry(row, column)).collect())
        .collect()
}
