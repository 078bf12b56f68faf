//! Scoring, decoding, posteriors and generating. Each function takes a list of records.

use crate::arrays::{Observations, matrix};
use crate::errors::choose;
use crate::input::{Records, with_records};
use crate::model::Model;
use crate::path::Path;
use crate::threads::LONG;
use hmmc::{DecodeMethod, DecodeOptions, Error, FilterOptions, Report};
use numpy::PyArray2;
use pyo3::prelude::*;

type Table<'py> = Bound<'py, PyArray2<f64>>;

/// `method`, `states`, `only`, `min_length`, `min_posterior`, `confidence` and `circular`.
type Decoding = (String, bool, Vec<String>, usize, Option<f64>, bool, bool);

pub fn report(states: bool) -> Option<Report> {
    states.then_some(Report::States)
}

#[pyfunction]
pub fn score(model: &Bound<Model>, x: Records, path: Option<&str>) -> PyResult<Vec<f64>> {
    with_records(model, x, 1, |input| match (path, &input.records[..]) {
        (Some(path), &[record]) => Ok(vec![input.model.score_path(record, path)?]),
        (_, records) => input.model.score_all(records),
    })
}

#[pyfunction]
pub fn log_odds(model: &Bound<Model>, x: Records, null: Option<&Model>) -> PyResult<Vec<f64>> {
    with_records(model, x, null.map_or(2, |_| LONG), |input| {
        let other = null.map(|null| input.model.with_null(&null.inner));
        let model = other.unwrap_or_else(|| Ok(input.model.clone()))?;
        let scores = model.log_odds_all(&input.records)?;
        let bits = scores.iter().map(|score| score.bits);
        let cause =
            "log-odds need a `null` in the model or the argument null, and cannot use likelihoods";
        bits.collect::<Option<_>>()
            .ok_or_else(|| Error::Usage(cause.into()))
    })
}

/// The paths of all the records, one after the other. `several` is a number of best paths, or of
/// sampled ones if it has a seed.
#[pyfunction]
pub fn decode(
    model: &Bound<Model>,
    x: Records,
    options: Option<Decoding>,
    several: Option<(usize, Option<u64>)>,
) -> PyResult<Vec<Path>> {
    let passes = several.map_or(1, |(count, _)| count.saturating_mul(4));
    let several = several.map(|(count, seed)| DecodeOptions {
        method: match seed {
            Some(seed) => DecodeMethod::Sample { count, seed },
            None => DecodeMethod::Best(count),
        },
        ..DecodeOptions::default()
    });
    let options = several.or(options.map(decode_options).transpose()?);
    with_records(model, x, passes, |input| {
        let (model, records) = (input.model, &input.records);
        let path = |(index, it)| Path::new(it, input.read(index).map(|it| it.inner.clone()));
        let Some(options) = options else {
            let all = input.all(model.decode_all(records)?)?;
            return Ok(all.into_iter().enumerate().map(path).collect());
        };
        let all = input.all(model.decoder(&options)?.decode_all(records)?)?;
        let numbered = |(index, paths)| std::iter::repeat(index).zip(paths);
        let all = all.into_iter().enumerate().flat_map(numbered);
        Ok(all.map(path).collect())
    })
}

fn decode_options(given: Decoding) -> PyResult<DecodeOptions> {
    let (method, states, only, min_length, min_posterior, confidence, circular) = given;
    let methods = [
        ("viterbi", DecodeMethod::Viterbi),
        ("posterior", DecodeMethod::Posterior),
    ];
    Ok(DecodeOptions {
        method: choose("method", &method, &methods)?,
        report: report(states),
        only,
        min_length,
        min_posterior,
        confidence,
        circular,
        ..DecodeOptions::default()
    })
}

/// One table with the rows of all the records, and the length of each record.
#[pyfunction]
pub fn posterior<'py>(
    model: &Bound<'py, Model>,
    x: Records,
    states: bool,
    only: Option<String>,
) -> PyResult<(Table<'py>, Vec<usize>)> {
    let (values, width, lengths) = with_records(model, x, 2, |input| {
        let posteriors = input.model.posteriors(report(states), only.as_slice())?;
        let (values, outcomes) = posteriors.joined(&input.records)?;
        input.all(outcomes)?;
        let lengths = input.records.iter().map(|it| it.len()).collect();
        Ok((values, posteriors.names().len(), lengths))
    })?;
    Ok((matrix(model.py(), values, width), lengths))
}

/// The table of `hmmc filter`, the names of its columns, and the place of the surprise among them.
#[pyfunction]
pub fn filter<'py>(
    model: &Bound<'py, Model>,
    x: Bound<'py, PyAny>,
    states: bool,
    next: bool,
) -> PyResult<(Table<'py>, Vec<String>, usize)> {
    let options = FilterOptions {
        report: report(states),
        only: Vec::new(),
        next,
    };
    let (table, names, labels) = with_records(model, (vec![x], None), 2, |input| {
        let filter = input.model.filter_with(&options)?;
        let table = input.all(filter.table_all(&input.records)?)?.remove(0);
        Ok((table, filter.names().to_vec(), filter.labels()))
    })?;
    let table = matrix(model.py(), table.values, table.columns);
    Ok((table, names, labels))
}

#[pyfunction]
pub fn transition_counts<'py>(model: &Bound<'py, Model>, x: Records) -> PyResult<Table<'py>> {
    let counts = with_records(model, x, 4, |input| {
        input.model.transition_counts_all(&input.records)
    })?;
    let states = model.get().inner.tables().states.len();
    let table = model
        .py()
        .import("numpy")?
        .call_method1("zeros", ((states, states),))?;
    for (ends, count) in counts.counts {
        if let (hmmc::Vertex::State(from), hmmc::Vertex::State(to)) = ends {
            table.set_item((from, to), count)?;
        }
    }
    Ok(table.cast_into()?)
}

#[pyfunction]
pub fn generate(
    py: Python,
    model: &Model,
    length: Option<usize>,
    seed: u64,
    count: usize,
) -> PyResult<Vec<(Observations, Path)>> {
    let positions = length.map_or(LONG, |it| it.saturating_add(1).saturating_mul(count));
    model.run(py, positions, |model| {
        let parts = |drawn: hmmc::Generated| {
            let data = Observations::new(model, (&drawn).into());
            (data, Path::new(drawn.path, None))
        };
        let all = model.generate_all(length, seed, count)?;
        Ok(all.into_iter().map(parts).collect())
    })
}
