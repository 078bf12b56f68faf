//! Conditional training: maximizing ln P(labels | sequence), from the model that Baum-Welch gives.
//!
//! That is ln P over the paths that fit the labels, minus ln P over all paths. Its gradient is the
//! difference of their counts. Three things keep it from overfitting: it moves few [`offsets`], with a
//! penalty on their size; it scores each batch with [`Folds`] that were counted without it; and a batch
//! whose labels look wrong weighs little.

use super::curve::{Curve, Ending, Step};
use super::data::Data;
use super::estimate::{Estimate, invalid};
use super::folds::{Folds, Losses};
use super::offsets;
use super::options::{Method, TrainOptions};
use super::quasi_newton::{QuasiNewton, Slope};
use super::statistics::Statistics;
use super::trainer::{Trained, Trainer};
use crate::error::Error;

/// The work (positions × edges) of all the passes: some tens of seconds. Past it, a run still makes
/// the fewest passes, on a smaller sample.
const WORK: u64 = 1 << 34;
const PASSES: std::ops::RangeInclusive<u64> = 8..=300;

/// The penalty is half of this × the sum of the squares of the offsets.
const PENALTY: f64 = 15.0;

/// A batch weighs half as much when its loss is this share of the mean loss at the start.
const HALF_WEIGHT: f64 = 0.25;

/// The first guess at an offset's curvature is the variance of its counts over this, since the
/// positions of one segment move together. The first step moves no offset further than `FIRST_STEP`.
const POSITIONS_A_SEGMENT: f64 = 300.0;
const FIRST_STEP: f64 = 0.3;

/// Training has converged when this many updates gain less than this share of the objective.
const LAST_UPDATES: usize = 5;
const LEAST_GAIN: f64 = 3e-4;

/// How many positions to keep, for a model with this many edges.
pub fn sample_size(edges: usize) -> usize {
    let positions = |passes: u64| WORK / passes / edges as u64;
    positions(32).max(2_500_000).min(positions(4)) as usize
}

/// Turns losses into the objective. A loss l counts as c × arctan(l / c), which is l while that is
/// small. So a few batches with unannotated genes, which lose hundreds of nats, decide little.
struct Objective {
    c: f64,
    penalty: f64,
}

impl Objective {
    fn new(mut losses: Vec<f64>) -> Self {
        let mean = losses.iter().sum::<f64>() / losses.len() as f64;
        let mut objective = Self {
            c: (HALF_WEIGHT * mean).max(1.0),
            penalty: PENALTY,
        };
        // Where even the good batches weigh little, so does the penalty.
        losses.sort_by(f64::total_cmp);
        objective.penalty *= objective.weight(losses[losses.len() / 10]);
        objective
    }

    fn weight(&self, loss: f64) -> f64 {
        1.0 / (1.0 + (loss / self.c).powi(2))
    }

    fn step(&self, losses: &Losses, at: &[f64]) -> Step {
        let damped = |loss: &f64| self.c * (loss / self.c).atan();
        let damped: f64 = losses.of_batches.iter().map(damped).sum();
        let size: f64 = at.iter().map(|it| it * it).sum();
        Step {
            ln_p: -losses.of_batches.iter().sum::<f64>(),
            objective: -damped - 0.5 * self.penalty * size,
        }
    }
}

impl Trainer {
    /// Trains a model further, for the labels in the sample of `data`. `report` is told the curve after
    /// every step; its `ln_p` is ln P(labels | sequence).
    pub(crate) fn train_conditional(
        &self,
        data: &Data,
        trained: &mut Trained,
        options: &TrainOptions,
        report: impl FnMut(&Curve),
    ) -> Result<Curve, Error> {
        let layout = &self.start.layout;
        let start = &Estimate::new(trained.model.clone(), layout)?;
        let pass = data.pass(start.tables(), Method::BaumWelch)?;
        let counts = Statistics::new(start, &pass.counts).counts;
        let folds = Folds::new(data, start, &counts, &trained.prior);
        let variances = counts.iter().zip(&start.values).map(|(n, p)| n * (1.0 - p));
        let variances = offsets::gather(layout, &Vec::from_iter(variances));
        let work = data.sample.positions() as u64 * start.tables().edges.len() as u64;
        let passes = (WORK / work.max(1)).clamp(*PASSES.start(), *PASSES.end());
        let (at, curve) = maximize(&folds, &variances, passes as usize, options, report)
            .ok_or_else(|| invalid("it gives the labels no probability"))?;
        if let Some(moved) = start.with_values(&offsets::apply(layout, &start.values, &at)) {
            trained.ln_p = data.ln_p(moved.tables(), Method::BaumWelch)?;
            trained.model = moved.model;
        }
        Ok(curve)
    }
}

/// The best offsets that some passes find, and the way there.
fn maximize(
    folds: &Folds,
    variances: &[f64],
    passes: usize,
    options: &TrainOptions,
    mut report: impl FnMut(&Curve),
) -> Option<(Vec<f64>, Curve)> {
    let objective = Objective::new(Some(folds.first_losses()).filter(|it| !it.is_empty())?);
    let pass = |at: &[f64]| folds.pass(at, |loss| objective.weight(loss));
    let mut at = vec![0.0; variances.len()];
    let mut losses = pass(&at)?;
    let rate = |variance: &f64| 1.0 / (objective.penalty + variance / POSITIONS_A_SEGMENT);
    let rates = variances.iter().map(rate);
    let largest = (rates.clone().zip(&losses.gradient))
        .fold(FIRST_STEP, |top, (a, b)| top.max((a * b).abs()));
    let rates = Vec::from_iter(rates.map(|rate| rate * FIRST_STEP / largest));
    let mut curve = Curve {
        steps: vec![objective.step(&losses, &at)],
        passes: 1,
        ..Curve::default()
    };
    let (mut optimizer, mut failures) = (QuasiNewton::default(), 0);
    report(&curve);
    while curve.ending.is_none() {
        let before = curve.last().objective;
        let (updates, least) = match options.tolerance {
            Some(tolerance) => (1, tolerance),
            None => (LAST_UPDATES, LEAST_GAIN * before.abs()),
        };
        let is_capped = |most| curve.updates() >= most;
        // After one failure the optimizer starts afresh.
        if curve.gain(updates).is_some_and(|gain| gain < least) || failures == 2 {
            curve.ending = Some(Ending::Converged);
        } else if options.iterations.map_or(curve.passes >= passes, is_capped) {
            curve.ending = Some(Ending::Cap);
        } else {
            let gradient =
                (losses.gradient.iter().zip(&at)).map(|(it, at)| it - objective.penalty * at);
            let gradient = Vec::from_iter(gradient);
            let step = gradient.iter().zip(&rates).map(|(a, b)| a * b).collect();
            let slope = Slope {
                at: at.clone(),
                gradient,
                step,
            };
            let found = optimizer.search(slope, 3 + 3 * failures, |at| {
                curve.passes += 1;
                let losses = pass(at)?;
                let gain = objective.step(&losses, at).objective - before;
                Some((gain, (at.to_vec(), losses)))
            });
            failures = if found.is_some() { 0 } else { failures + 1 };
            let Some(found) = found else {
                optimizer = QuasiNewton::default();
                continue;
            };
            (at, losses) = found;
            curve.steps.push(objective.step(&losses, &at));
        }
        report(&curve);
    }
    Some((at, curve))
}
