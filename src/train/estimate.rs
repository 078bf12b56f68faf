//! A model with one choice of its parameters.

use super::layout::{Layout, normalize};
use crate::compile::{Trainable, TrainableTables};
use crate::error::Error;
use crate::model::SourceModel;
use std::sync::Arc;

/// A probability that is as good as zero. One that shrinks at every step stops here, well clear of
/// the numbers that a processor is slow at.
pub const NEGLIGIBLE: f64 = 1e-30;

/// A model's parameters, with the tables that they give.
pub struct Estimate {
    pub layout: Arc<Layout>,
    pub model: SourceModel,
    /// In the order of the layout.
    pub values: Vec<f64>,
    pub trainable: Trainable,
}

impl Estimate {
    pub fn new(model: SourceModel, layout: &Arc<Layout>) -> Result<Self, Error> {
        Ok(Self {
            layout: layout.clone(),
            values: layout.read(&model),
            trainable: Trainable::new(&model).map_err(|errors| invalid(&errors[0].message))?,
            model,
        })
    }

    pub fn tables(&self) -> &TrainableTables {
        &self.trainable.tables
    }

    /// The same model with other numbers, unless they make it invalid.
    pub fn with_values(&self, values: &[f64]) -> Option<Self> {
        let layout = &self.layout;
        let (mut values, tied) = (values.to_vec(), &values[layout.first_tied..]);
        layout.spread_tied(&mut values);
        let has_rest = layout.tied_rows.iter().all(|it| it.1.rest(tied) > -1e-12);
        if !has_rest || !layout.has_valid_families(&values) {
            return None;
        }
        let build = |values: &[f64]| {
            let mut model = self.model.clone();
            layout.write(&mut model, values);
            Self::new(model, layout).ok()
        };
        // New zeros can leave `except` no symbol to emit.
        build(&values).or_else(|| {
            for row in layout.rows() {
                for entry in row.clone() {
                    values[entry] = values[entry].max(self.values[entry].min(NEGLIGIBLE));
                }
                normalize(&mut values[row]);
            }
            build(&values)
        })
    }
}

pub fn invalid(cause: &str) -> Error {
    Error::Model(format!("the model is not valid: {cause}"))
}
