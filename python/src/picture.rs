//! Diagrams, tables and plots.

use crate::errors::choose;
use crate::input::{Records, with_records};
use crate::labels::{Given, Labels};
use crate::model::Model;
use crate::run::report;
use crate::threads::{self, LONG};
use hmmc::Error;
use hmmc::render::diagram::{Arrows, Detail, Diagram};
use hmmc::render::explain::{ExplainOptions, Method, Scale};
use hmmc::render::plot::Plot;
use pyo3::prelude::*;

const METHODS: [(&str, Method); 4] = [
    ("viterbi", Method::Viterbi),
    ("forward", Method::Forward),
    ("backward", Method::Backward),
    ("posterior", Method::Posterior),
];
const SCALES: [(&str, Scale); 4] = [
    ("probability", Scale::Probability),
    ("ln", Scale::Ln),
    ("log2", Scale::Log2),
    ("log10", Scale::Log10),
];

#[pyclass(frozen, module = "hmmc._hmmc")]
pub struct Picture(hmmc::render::Picture);

#[pymethods]
impl Picture {
    fn svg(&self) -> &str {
        self.0.svg()
    }

    fn png(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.0.png())
    }
}

#[pyfunction]
pub fn diagram(
    py: Python,
    model: &Model,
    states: Option<bool>,
    min_probability: Option<f64>,
) -> PyResult<Picture> {
    let detail = states.map_or(Detail::Automatic, |it| {
        if it { Detail::States } else { Detail::Labels }
    });
    let arrows = min_probability.map_or(Arrows::Readable, Arrows::AtLeast);
    threads::run_whole(py, || {
        let (source, tables) = (model.inner.source_model()?, model.inner.tables());
        let diagram = Diagram::new(source, tables, detail, arrows);
        let refusal =
            |cause| Error::Model(format!("{cause}; hide weak arrows with min_probability"));
        diagram.picture().map(Picture).map_err(refusal)
    })
}

/// The picture, and the same as text.
#[pyfunction]
pub fn explain(
    model: &Bound<Model>,
    x: Bound<PyAny>,
    method: Option<&str>,
    path: Option<String>,
    scale: &str,
) -> PyResult<(Picture, String)> {
    let mut options = ExplainOptions {
        method: method
            .map(|it| choose("method", it, &METHODS))
            .transpose()?,
        path,
        scale: choose("scale", scale, &SCALES)?,
        ..ExplainOptions::default()
    };
    with_records(model, (vec![x], None), LONG, |input| {
        options.offset = input.read(0).map_or(0, |it| it.inner.offset);
        let explanation = input.model.explain(input.records[0], &options)?;
        Ok((Picture(explanation.picture()), explanation.text()))
    })
}

#[pyfunction]
pub fn plot<'py>(
    model: &Bound<'py, Model>,
    x: Records,
    shown: (bool, Vec<String>),
    labels: Given<'py>,
    rename: Option<String>,
) -> PyResult<Picture> {
    let ((states, only), held) = (shown, Labels::hold(labels, model)?);
    let labels = held.data(model.get())?;
    with_records(model, x, LONG, |input| {
        let (_, mut annotation) = labels.apply(&input)?;
        if let Some(annotation) = &mut annotation {
            rename.iter().for_each(|name| annotation.rename(name));
            annotation.paths_to_features();
        }
        let record = |(index, &evidence)| match input.read(index) {
            Some(read) if labels.are_in_memory() => {
                input.model.record(read.inner.name.clone(), evidence)
            }
            Some(read) => Ok((*read.inner).clone()),
            None => input.model.record((index + 1).to_string(), evidence),
        };
        let records = input.records.iter().enumerate().map(record);
        let records = records.collect::<Result<Vec<_>, _>>()?;
        let mut plot = Plot::new(input.model, report(states), &only, annotation.as_ref())?;
        input.all(plot.add(&records)?)?;
        match plot.is_empty() {
            true => Err(Error::Input("there is nothing to plot".into())),
            false => Ok(Picture(plot.picture())),
        }
    })
}

#[pyfunction]
pub fn learning_curves(name: &str, curves: Vec<Vec<f64>>, best: usize) -> Picture {
    Picture(hmmc::render::learning_curves(name, &curves, best))
}
