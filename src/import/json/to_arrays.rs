//! A [`Document`] as [`Arrays`].

use super::arrays::{Array, Arrays, EmissionArrays};
use super::document::{Distribution, Document, Emits, OneOrMany, Row, Table};
use crate::import::problem::{Problem, Result};
use foldhash::HashMap;
use itertools::{Itertools, iproduct};
use serde_json::Value;

const OTHER_FAMILIES: &str =
    "tracks that are not all `poisson` or all normal, or have no numbers yet";

impl Arrays {
    /// The numbers of a model. Its labels, and what it fixes, shares or ties, are left out.
    pub fn of(document: &Document) -> Result<Self> {
        let states = &document.states;
        if !(document.silent.is_empty()
            && document.durations.0.is_empty()
            && document.mirrors.is_empty()
            && document.mask.is_none())
        {
            return Err(beyond_arrays("silent states, `lasts`, `mirror` or `mask`"));
        }
        let over_states = |row| numbers(row, states).ok_or_else(|| beyond_arrays("`end`"));
        let transitions = document.transitions.iter().map(|(_, row)| over_states(row));
        let tracks = document.tracks.keys();
        let (columns, emissions) = match (&document.alphabet[..], &document.tracks.0[..]) {
            (symbols, []) => (symbols.to_vec(), categorical(document)?),
            ([], _) => (tracks.map(String::from).collect(), families(document)?),
            _ => return Err(beyond_arrays("both an alphabet and tracks")),
        };
        Ok(Self {
            name: document.name.clone().unwrap_or_default(),
            states: Some(states.clone()),
            columns: Some(columns),
            begin: Array {
                shape: vec![states.len()],
                values: over_states(&document.begin)?,
            },
            transitions: Array::of_rows(transitions.try_collect()?),
            emissions,
        })
    }
}

impl Array {
    fn of_rows(rows: Vec<Vec<f64>>) -> Self {
        Self {
            shape: vec![rows.len(), rows.first().map_or(0, Vec::len)],
            values: rows.concat(),
        }
    }
}

/// A row's number for each key, unless it has other keys.
fn numbers(row: &Row, keys: &[String]) -> Option<Vec<f64>> {
    let mut row: HashMap<_, _> = row.iter().collect();
    let number = |key: &String| row.remove(&**key).map_or(0.0, |&it| it);
    let values = keys.iter().map(number).collect();
    row.is_empty().then_some(values)
}

fn categorical(document: &Document) -> Result<EmissionArrays> {
    let rows = document.emissions.iter().map(|(_, emits)| match emits {
        Emits::One(Table::Row(row)) => numbers(row, &document.alphabet),
        _ => None,
    });
    let rows: Option<_> = rows.collect();
    let rows = rows.ok_or_else(|| beyond_arrays("`order`, `words` or `then`"))?;
    Ok(EmissionArrays::Categorical(Array::of_rows(rows)))
}

fn families(document: &Document) -> Result<EmissionArrays> {
    let tracks = Vec::from_iter(document.tracks.keys());
    let (count, width) = (document.states.len(), tracks.len());
    let mut means = vec![vec![0.0; width]; count];
    let mut matrices = vec![vec![0.0; width * width]; count];
    let mut used = std::collections::BTreeSet::new();
    for (state, (_, parts)) in document.distributions.iter().enumerate() {
        let OneOrMany::One(distributions) = parts else {
            return Err(beyond_arrays("`then`"));
        };
        for it in distributions {
            let name = it.family.as_deref().unwrap_or_default();
            let (mean, spread) = moments(it).ok_or_else(|| beyond_arrays(OTHER_FAMILIES))?;
            let place = |track: &String| tracks.iter().position(|it| it == track);
            let places = Vec::from_iter(it.tracks.iter().filter_map(place));
            for (&place, mean) in places.iter().zip(mean) {
                means[state][place] = mean;
            }
            for ((row, column), value) in iproduct!(&places, &places).zip(spread) {
                matrices[state][row * width + column] = value;
            }
            used.insert(name);
        }
    }
    let means = Array::of_rows(means);
    let diagonal = |matrix: &Vec<f64>| matrix.iter().copied().step_by(width + 1).collect();
    let covariances = match Vec::from_iter(used)[..] {
        ["poisson"] => return Ok(EmissionArrays::Poisson(means)),
        ["normal"] => Array::of_rows(matrices.iter().map(diagonal).collect()),
        ["mvnormal"] | ["mvnormal", "normal"] => Array {
            shape: vec![count, width, width],
            values: matrices.concat(),
        },
        _ => return Err(beyond_arrays(OTHER_FAMILIES)),
    };
    Ok(EmissionArrays::Normal { means, covariances })
}

/// The means and the covariance matrix. A Poisson distribution needs no matrix.
fn moments(distribution: &Distribution) -> Option<(Vec<f64>, Vec<f64>)> {
    let get = |name| distribution.parameters.get(name).map(flat);
    let spread = match distribution.family.as_deref()? {
        "poisson" => Vec::new(),
        "normal" => vec![get("sd")?.first()?.powi(2)],
        "mvnormal" => get("covariance")?,
        _ => return None,
    };
    Some((get("mean")?, spread))
}

fn flat(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(flat).collect(),
        _ => Vec::from_iter(value.as_f64()),
    }
}

fn beyond_arrays(what: &str) -> Problem {
    format!("plain arrays cannot hold a model with {what}").into()
}
