//! Maximizing with few evaluations, by L-BFGS (Nocedal, 1980).
//!
//! L-BFGS learns the curvature from its last few steps, and needs a first guess at it. Here that is
//! a *simple step* uphill, such as an EM update (Jamshidian and Jennrich, 1997).

use std::collections::VecDeque;

/// How many steps are remembered, and the most numbers that may be kept for them.
const MEMORY: usize = 12;
const MOST_NUMBERS: usize = 1 << 24;

/// While the slope does not fall, as on a plateau, each step is this much longer than the last.
const STRETCH: f64 = 3.0;

/// The objective around one point.
pub struct Slope {
    pub at: Vec<f64>,
    pub gradient: Vec<f64>,
    /// The simple step from here.
    pub step: Vec<f64>,
}

/// What the steps so far have shown.
#[derive(Default)]
pub struct QuasiNewton {
    previous: Option<Slope>,
    /// For each step, the latest first: how far `at` moved, and how much the other two fell.
    changes: VecDeque<Slope>,
    /// For how many steps the slope has not fallen.
    flat_steps: i32,
}

impl Slope {
    /// About twice what the simple step gains.
    pub fn promise(&self) -> f64 {
        dot(&self.gradient, &self.step)
    }
}

impl QuasiNewton {
    /// Looks for a point that is at least as good as `slope`'s, with at most `tries` calls of
    /// `evaluate`. That gives a point's gain and what to return for it, or `None` for an invalid one.
    pub fn search<T>(
        &mut self,
        slope: Slope,
        tries: usize,
        mut evaluate: impl FnMut(&[f64]) -> Option<(f64, T)>,
    ) -> Option<T> {
        self.learn(&slope);
        let mut direction = self.direction(&slope);
        if dot(&direction, &slope.gradient) <= 0.0 {
            self.changes.clear();
            direction.clone_from(&slope.step);
        }
        let slope = self.previous.insert(slope);
        let rise = dot(&direction, &slope.gradient);
        let mut length = STRETCH.powi(self.flat_steps);
        for _ in (0..tries).filter(|_| rise > 0.0) {
            let mut point = slope.at.clone();
            add(&mut point, length, &direction);
            length *= match evaluate(&point) {
                Some((gain, found)) if gain >= 0.0 => return Some(found),
                // The top of the parabola through what is known.
                Some((gain, _)) if gain.is_finite() => {
                    (0.5 / (1.0 - gain / (length * rise))).max(0.1)
                }
                _ => 0.1,
            };
        }
        self.changes.clear();
        self.flat_steps = 0;
        None
    }

    fn learn(&mut self, slope: &Slope) {
        let Some(mut change) = self.previous.take() else {
            return;
        };
        add(&mut change.at, -1.0, &slope.at);
        change.at.iter_mut().for_each(|it| *it = -*it);
        let rise = dot(&change.at, &change.gradient);
        add(&mut change.gradient, -1.0, &slope.gradient);
        add(&mut change.step, -1.0, &slope.step);
        if dot(&change.at, &change.gradient) <= 1e-4 * rise.abs() {
            self.flat_steps += 1;
            return;
        }
        self.flat_steps = 0;
        if change.promise() > 0.0 {
            self.changes.push_front(change);
            (self.changes).truncate(MEMORY.min(MOST_NUMBERS / (3 * slope.at.len())));
        }
    }

    /// The two-loop recursion. The first guess is applied only to gradients whose simple step is known.
    fn direction(&self, slope: &Slope) -> Vec<f64> {
        let (mut gradient, mut direction) = (slope.gradient.clone(), slope.step.clone());
        let mut weights = Vec::new();
        for change in &self.changes {
            let curvature = dot(&change.at, &change.gradient);
            let weight = dot(&change.at, &gradient) / curvature;
            add(&mut gradient, -weight, &change.gradient);
            add(&mut direction, -weight, &change.step);
            weights.push((weight, curvature));
        }
        if let Some(latest) = self.changes.front() {
            let scale = weights[0].1 / latest.promise();
            direction.iter_mut().for_each(|it| *it *= scale);
        }
        for (change, (weight, curvature)) in self.changes.iter().zip(weights).rev() {
            let weight = weight - dot(&change.gradient, &direction) / curvature;
            add(&mut direction, weight, &change.at);
        }
        direction
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(sum: &mut [f64], weight: f64, more: &[f64]) {
    (sum.iter_mut().zip(more)).for_each(|(sum, more)| *sum += weight * more);
}
