//! Training.

use crate::errors::{choose, warn};
use crate::input::{Records, with_records};
use crate::labels::{Given, Labels};
use crate::model::Model;
use crate::threads::LONG;
use hmmc::annotation::{LabelOptions, Unnamed};
use hmmc::train::Ending;
use hmmc::{Method, PriorChoice, TrainOptions};
use pyo3::prelude::*;

const METHODS: [(&str, Method); 3] = [
    ("baum-welch", Method::BaumWelch),
    ("viterbi", Method::Viterbi),
    ("conditional", Method::Conditional),
];
const MEANINGS: [(&str, Unnamed); 2] =
    [("background", Unnamed::Background), ("skip", Unnamed::Skip)];

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    method: String,
    iterations: Option<usize>,
    tolerance: Option<f64>,
    pseudocount: Option<f64>,
    restarts: Option<usize>,
    seed: u64,
    rename: Option<String>,
    only: Option<String>,
    incomplete: bool,
    unnamed: Option<String>,
}

/// Becomes a dict with the fields of `hmmc.Fit`.
#[derive(IntoPyObject)]
pub struct Fit {
    model: Model,
    ln_p: f64,
    aic: f64,
    bic: f64,
    parameters: usize,
    converged: bool,
    starts: Vec<Vec<f64>>,
    best: usize,
    notes: Vec<String>,
}

#[pyfunction]
pub fn train<'py>(
    model: &Bound<'py, Model>,
    x: Records,
    labels: Given<'py>,
    options: Options,
) -> PyResult<Fit> {
    let (options, held) = (options.checked()?, Labels::hold(labels, model)?);
    let labels = held.data(model.get())?;
    let mut fit = with_records(model, x, LONG, |input| {
        let (records, labels) = labels.apply(&input)?;
        input
            .model
            .train(records, TrainOptions { labels, ..options })
    })?;
    warn(model.py(), std::mem::take(&mut fit.warnings))?;
    Ok(fit.into())
}

#[pyfunction]
pub fn adapt(model: &Bound<Model>, x: Records) -> PyResult<Model> {
    let adapted = with_records(model, x, LONG, |input| input.model.adapt(input.records))?;
    Ok(Model::new(adapted))
}

impl Options {
    fn checked(self) -> PyResult<TrainOptions> {
        let unnamed = self.unnamed.map(|it| choose("unnamed", &it, &MEANINGS));
        Ok(TrainOptions {
            label_options: LabelOptions {
                only: self.only,
                rename: self.rename,
                incomplete: self.incomplete,
                unnamed: unnamed.transpose()?,
                ..LabelOptions::default()
            },
            method: choose("method", &self.method, &METHODS)?,
            iterations: self.iterations,
            tolerance: self.tolerance,
            prior: self
                .pseudocount
                .map_or(PriorChoice::Default, PriorChoice::Pseudocount),
            restarts: self.restarts,
            seed: self.seed,
            ..TrainOptions::default()
        })
    }
}

impl From<hmmc::Fit> for Fit {
    fn from(fit: hmmc::Fit) -> Self {
        let criteria = fit.criteria();
        let last = fit.conditional.as_ref().or(fit.history.get(fit.best));
        let tally = fit.tally.iter().map(ToString::to_string);
        Self {
            starts: fit.ln_p_curves(),
            model: Model::new(fit.model),
            ln_p: fit.ln_p,
            aic: criteria.aic(),
            bic: criteria.bic(),
            parameters: fit.parameters,
            converged: last.is_some_and(|curve| curve.ending == Some(Ending::Converged)),
            best: fit.best,
            notes: tally.chain(fit.notes).collect(),
        }
    }
}
