//! What training gives.

use super::model::Model;
use crate::annotation::labels::Tally;
use crate::train::{Criteria, Curve, Prior, Trainer};
use std::sync::Arc;

/// A trained model, and how training went.
pub struct Fit {
    /// Its [`source`](crate::tables::Tables::source) is the old one with the new numbers.
    pub model: Model,
    /// ln P of the records under that model, over the paths that fit the labels. After
    /// [`train_from_counts`](Model::train_from_counts) it is ln P before the update, or NaN if
    /// the model had bare families.
    pub ln_p: f64,
    /// How many positions were trained on.
    pub symbols: u64,
    /// How many numbers training was free to choose.
    pub parameters: usize,
    /// The steps from each start.
    pub history: Vec<Curve>,
    /// The start that ended in the model.
    pub best: usize,
    /// The steps of conditional training, whose `ln_p` is ln P(labels | sequence).
    pub conditional: Option<Curve>,
    /// What became of the labels, if there were any.
    pub tally: Option<Tally>,
    pub warnings: Vec<String>,
    /// What was done to the source beside giving it new numbers.
    pub notes: Vec<String>,
    pub(super) prior: (Arc<Trainer>, Prior),
}

/// What [`Model::train_with`] reports.
pub enum TrainEvent<'a> {
    /// The records are labelled, and the first pass begins. Each pass goes over this many positions.
    Ready {
        symbols: usize,
        tally: Option<&'a Tally>,
    },
    /// One of [`Fit::warnings`], as soon as it is known.
    Warning(&'a str),
    /// Start number `start` (from 0) of `starts` has made a step, or has ended.
    Step {
        start: usize,
        starts: usize,
        curve: &'a Curve,
    },
    /// Every start has ended, and this one is the best.
    Best {
        start: usize,
        starts: usize,
        curve: &'a Curve,
    },
    /// Conditional training, which follows that, has made a step or has ended. Each of its passes goes
    /// over this many positions.
    Conditional { symbols: usize, curve: &'a Curve },
}

/// The outcome of [`Model::count`].
pub struct Counted {
    /// What `--write-counts` writes.
    pub file: Vec<u8>,
    /// NaN for a model with bare families.
    pub ln_p: f64,
    pub symbols: u64,
    pub tally: Option<Tally>,
}

impl Fit {
    /// For AIC and BIC.
    pub fn criteria(&self) -> Criteria {
        Criteria {
            ln_p: self.ln_p,
            parameters: self.parameters,
            symbols: self.symbols,
        }
    }

    /// For each start, ln P before the first update and after each update.
    pub fn ln_p_curves(&self) -> Vec<Vec<f64>> {
        let curve = |curve: &Curve| curve.steps.iter().map(|step| step.ln_p).collect();
        self.history.iter().map(curve).collect()
    }

    /// What `--write-prior` writes, for [`PriorChoice::Saved`](crate::PriorChoice::Saved).
    pub fn prior_file(&self) -> Vec<u8> {
        self.prior.0.save_prior(&self.prior.1)
    }
}
