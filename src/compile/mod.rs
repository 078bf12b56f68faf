//! Model to tables, one file a transformation.

use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::tables::Tables;

/// The model as a plain HMM, with nothing optimized: what the reference algorithms run on.
pub fn unroll(_model: &Model) -> Result<Tables, Vec<Diagnostic>> {
    todo!()
}

/// The optimized tables of a model.
pub fn compile(_model: &Model) -> Result<Tables, Vec<Diagnostic>> {
    todo!()
}

/// Tables in which no two parameters share an entry, and the way from counts over them back to the
/// model's own parameters.
#[derive(Debug)]
pub struct Trainable {
    pub tables: Tables,
}

/// How often each of a model's parameters was used.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ModelCounts {
    /// One count for each target of `begin`; none for `stationary`.
    pub begin: Vec<f64>,
    /// For each state, one count for each of its targets.
    pub transitions: Vec<Vec<f64>>,
    /// For each emission, one count for each of its probabilities.
    pub emissions: Vec<Vec<f64>>,
    /// For each duration, one count for each listed length. A geometric one has two: the repeats
    /// beyond the minimum, and the visits, so that its mean is `minimum + repeats / visits`.
    pub durations: Vec<Vec<f64>>,
}

impl Trainable {
    pub fn new(_model: &Model) -> Result<Self, Vec<Diagnostic>> {
        todo!()
    }

    /// The counts of the parameters of `model`, which these tables were made from.
    pub fn model_counts(&self, _model: &Model, _counts: &crate::runtime::Counts) -> ModelCounts {
        todo!()
    }
}
