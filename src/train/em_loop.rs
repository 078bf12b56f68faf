//! Passes and updates from one start: Baum-Welch or Viterbi training, which are forms of EM.

use super::collapse::gain_from_spikes;
use super::curve::{Curve, Ending, Step};
use super::data::{Data, Pass};
use super::estimate::Estimate;
use super::options::{Method, TrainOptions};
use super::prior::Prior;
use super::quasi_newton::QuasiNewton;
use super::statistics::Statistics;
use super::update::update;
use crate::error::Error;
use std::sync::Arc;

/// The most updates from one start, unless the options say otherwise.
const MOST_UPDATES: usize = 1000;

/// The first updates are large, and say little about the curvature near the peak.
const PLAIN_UPDATES: usize = 3;

/// After this many tries of an accelerated update, the textbook's is made.
const TRIES: usize = 2;

/// The relative error that ln P has from rounding.
const ROUNDING: f64 = 1e-14;

/// The share of ln P that the runtime may be off by.
const PRECISION: f64 = 1e-9;

/// What all the starts of a run have in common.
pub struct Job<'a> {
    pub data: &'a Data<'a>,
    pub options: &'a TrainOptions,
    pub prior: &'a Prior,
    /// The one in the options, or else the default.
    pub tolerance: f64,
}

/// One start, which can be paused after any update.
pub struct EmLoop<'a> {
    pub job: &'a Job<'a>,
    pub estimate: Arc<Estimate>,
    /// The pass with `estimate`. After the last update that is allowed, its counts are old ones.
    pub pass: Pass,
    pub curve: Curve,
    optimizer: QuasiNewton,
    /// The objective when the loop last had to leave a plateau.
    plateau: f64,
    /// Why the start ended as [`Ending::Collapsed`].
    pub collapse: Option<Error>,
}

impl<'a> EmLoop<'a> {
    /// The first pass is made here, unless it is `known`.
    pub fn new(
        job: &'a Job<'a>,
        estimate: Arc<Estimate>,
        known: Option<&Pass>,
    ) -> Result<Self, Error> {
        let pass = match known {
            Some(pass) => pass.clone(),
            None => job.data.pass(estimate.tables(), job.options.method)?,
        };
        let curve = Curve {
            steps: vec![job.step(&estimate, &pass)],
            passes: 1,
            symbols: job.data.symbols(),
            ending: (job.options.iterations == Some(0)).then_some(Ending::Cap),
        };
        Ok(Self {
            job,
            estimate,
            pass,
            curve,
            optimizer: QuasiNewton::default(),
            plateau: f64::NEG_INFINITY,
            collapse: None,
        })
    }

    /// What starts are compared by: the objective, without the gain from families that collapse.
    pub fn score(&self) -> f64 {
        let objective = self.curve.last().objective;
        let statistics = || Statistics::new(&self.estimate, &self.pass.counts);
        match self.collapse {
            Some(_) => f64::NEG_INFINITY,
            None if self.estimate.layout.members.is_empty() => objective,
            None => objective - gain_from_spikes(&statistics(), self.job.prior),
        }
    }

    /// A gain that is too small to matter. It follows the latest ln P, since that of a poor start
    /// may be millions of times as large.
    pub fn tolerance(&self) -> f64 {
        let imprecision = PRECISION * self.curve.last().ln_p.abs();
        self.job.tolerance + (self.job.options.tolerance).map_or(imprecision, |_| 0.0)
    }

    /// Makes one update, or finds that the start has converged.
    pub fn advance(&mut self) -> Result<(), Error> {
        let estimate = self.estimate.clone();
        let statistics = Statistics::new(&estimate, &self.pass.counts);
        let next = match update(&statistics, &self.pass.counts, self.job.prior) {
            Ok(next) => next,
            Err(cause) => {
                (self.collapse, self.curve.ending) = (Some(cause), Some(Ending::Collapsed));
                return Ok(());
            }
        };
        let moved = match self.has_converged(&statistics, &next) {
            true => self.leave_plateau(&statistics, &next)?,
            false => self.accelerated(&statistics, &next) || self.plain(&next)?,
        };
        if !moved {
            self.curve.ending = Some(Ending::Converged);
        } else if self.curve.updates() == self.job.most_updates() {
            self.curve.ending = Some(Ending::Cap);
        }
        Ok(())
    }

    fn has_converged(&self, statistics: &Statistics, next: &[f64]) -> bool {
        let tolerance = self.tolerance();
        let promise = || statistics.slope(next, self.job.prior).promise();
        let rounding = ROUNDING * self.curve.last().objective.abs();
        match (self.job.options.tolerance, self.curve.gain(1)) {
            (Some(0.0), _) | (_, None) => false,
            _ if self.estimate.values == next => true,
            (Some(_), Some(gain)) => gain < tolerance && promise() < 2.0 * tolerance,
            (None, _) => self.curve.remaining() < tolerance || promise() <= rounding,
        }
    }

    /// A tiny probability can grow for many updates before ln P shows it. So before a start ends,
    /// those that are still growing are tried at a size where they matter.
    fn leave_plateau(&mut self, statistics: &Statistics, next: &[f64]) -> Result<bool, Error> {
        let objective = self.curve.last().objective;
        if self.job.options.tolerance.is_some() || statistics.grown(next, 1.0).is_none() {
            return Ok(false);
        }
        if !self.job.is_accelerated() {
            return self.plain(next);
        }
        if objective - std::mem::replace(&mut self.plateau, objective) > self.tolerance() {
            for count in [1.0, 0.1] {
                let grown = statistics.grown(next, count);
                if let Some((gain, found)) = self.try_values(grown.as_deref().unwrap_or(next))
                    && gain > 0.0
                {
                    self.optimizer = QuasiNewton::default();
                    return Ok(self.accept(found));
                }
            }
        }
        Ok(false)
    }

    fn accelerated(&mut self, statistics: &Statistics, next: &[f64]) -> bool {
        if !self.job.is_accelerated() || self.curve.updates() + 1 < PLAIN_UPDATES {
            return false;
        }
        let (prior, mut optimizer) = (self.job.prior, std::mem::take(&mut self.optimizer));
        let found = optimizer.search(statistics.slope(next, prior), TRIES, |coordinates| {
            self.try_values(&statistics.values_at(coordinates, next, prior))
        });
        self.optimizer = optimizer;
        found.is_some_and(|found| self.accept(found))
    }

    /// The textbook's update, which can lower the objective by rounding alone.
    fn plain(&mut self, next: &[f64]) -> Result<bool, Error> {
        let Job { data, options, .. } = self.job;
        let Some(estimate) = self.estimate.with_values(next) else {
            return Ok(false);
        };
        self.curve.passes += 1;
        let tables = estimate.tables();
        let pass = match self.curve.updates() + 1 == self.job.most_updates() {
            // The last pass needs no counts.
            true => Pass {
                ln_p: data.ln_p(tables, options.method)?,
                ..self.pass.clone()
            },
            false => data.pass(tables, options.method)?,
        };
        let falls = self.job.step(&estimate, &pass).objective < self.curve.last().objective;
        Ok(!(falls && self.job.is_accelerated()) && self.accept((estimate, pass)))
    }

    /// What some parameters gain, unless they are invalid or cannot emit the data.
    fn try_values(&mut self, values: &[f64]) -> Option<(f64, Found)> {
        let (job, estimate) = (self.job, self.estimate.with_values(values)?);
        self.curve.passes += 1;
        let pass = job.data.pass(estimate.tables(), job.options.method).ok()?;
        let gain = job.step(&estimate, &pass).objective - self.curve.last().objective;
        Some((gain, (estimate, pass)))
    }

    fn accept(&mut self, (estimate, pass): Found) -> bool {
        self.curve.steps.push(self.job.step(&estimate, &pass));
        (self.estimate, self.pass) = (Arc::new(estimate), pass);
        true
    }
}

/// Parameters, and a pass with them.
type Found = (Estimate, Pass);

impl Job<'_> {
    /// Viterbi training moves in jumps, so it has no curvature to learn.
    fn is_accelerated(&self) -> bool {
        self.options.iterations.is_none() && self.options.method != Method::Viterbi
    }

    fn most_updates(&self) -> usize {
        self.options.iterations.unwrap_or(MOST_UPDATES)
    }

    fn step(&self, estimate: &Estimate, pass: &Pass) -> Step {
        Step {
            ln_p: pass.ln_p,
            objective: pass.ln_p + self.prior.ln_density(estimate),
        }
    }
}
