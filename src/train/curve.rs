//! The history of one start, and when it has converged.

/// How good the model is after some updates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub ln_p: f64,
    /// ln P plus the logarithm of the prior, which no update lowers.
    pub objective: f64,
}

/// The steps from one start: the first is before any update.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    pub steps: Vec<Step>,
    /// The passes over the data. An accelerated update sometimes needs more than one.
    pub passes: usize,
    /// How many positions ln P is of.
    pub symbols: usize,
    /// `None` while the start goes on.
    pub ending: Option<Ending>,
}

/// Why a start ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Converged,
    /// It made the most updates that are allowed.
    Cap,
    /// Other starts were doing better.
    Dropped,
    /// The width of a family was about to reach 0.
    Collapsed,
}

impl Curve {
    /// The step after the last update.
    pub fn last(&self) -> Step {
        self.steps[self.updates()]
    }

    /// How many updates were made.
    pub fn updates(&self) -> usize {
        self.steps.len() - 1
    }

    /// What the last few updates added to the objective, if there were as many.
    pub(super) fn gain(&self, updates: usize) -> Option<f64> {
        let before = self.steps[self.updates().checked_sub(updates)?];
        Some(self.last().objective - before.objective)
    }

    /// The latest gains and all that follow, if they go on shrinking at the same rate (Aitken's
    /// estimate). It is infinite while they grow, as they do when the model leaves a plateau.
    ///
    /// The gains of accelerated updates are uneven, so this looks at pairs of them too.
    pub(super) fn remaining(&self) -> f64 {
        let estimate = |updates| match (self.gain(updates), self.gain(2 * updates)) {
            (Some(latest), Some(_)) if latest <= 0.0 => 0.0,
            (Some(latest), Some(both)) if both > 2.0 * latest => {
                latest / (1.0 - latest / (both - latest))
            }
            _ => f64::INFINITY,
        };
        estimate(1).max(estimate(2))
    }
}

/// A gain that is too small to matter. Chance alone moves the peak by about half a nat for each free
/// parameter.
pub(super) fn default_tolerance(parameters: usize) -> f64 {
    2e-5 * parameters as f64
}
