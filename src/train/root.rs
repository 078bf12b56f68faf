//! The peak of a function of one number, from its derivative.

use std::ops::RangeInclusive;

/// The peak is found to this share of the first step.
const PRECISION: f64 = 1e-12;
const MOST_STEPS: usize = 100;

/// Goes uphill from `start` in growing steps until `slope` changes its sign, and returns the place
/// where it is zero. Without such a place, it returns the end of the range.
pub fn peak(
    mut slope: impl FnMut(f64) -> f64,
    start: f64,
    first_step: f64,
    range: RangeInclusive<f64>,
) -> f64 {
    let mut near = (start, slope(start));
    let mut step = first_step.copysign(near.1);
    while near.1 * step.signum() > 0.0 {
        let place = (near.0 + step).clamp(*range.start(), *range.end());
        let far = (place, slope(place));
        if far.1 * step.signum() <= 0.0 {
            return zero(slope, near, far, PRECISION * first_step);
        } else if far.1.is_nan() || (place - near.0) * step.signum() <= 0.0 {
            break;
        }
        (near, step) = (far, 4.0 * step);
    }
    near.0
}

/// The zero between two places with their values, by Ridders' method (1979). Each step at least
/// halves the interval.
fn zero(
    mut function: impl FnMut(f64) -> f64,
    mut a: (f64, f64),
    mut b: (f64, f64),
    precision: f64,
) -> f64 {
    let mut latest = f64::NAN;
    for _ in 0..MOST_STEPS {
        let middle = 0.5 * (a.0 + b.0);
        if (b.0 - a.0).abs() <= precision || middle == a.0 || middle == b.0 {
            return middle;
        }
        let value = function(middle);
        let share = value / value.hypot(a.1.abs().sqrt() * b.1.abs().sqrt());
        let guess = middle + (middle - a.0) * share * a.1.signum();
        if value == 0.0 || (guess - latest).abs() <= precision {
            return if value == 0.0 { middle } else { guess };
        }
        let at_guess = (guess.is_finite() && guess != middle).then(|| (guess, function(guess)));
        latest = at_guess.map_or(f64::NAN, |it| it.0);
        for point in [(middle, value)].into_iter().chain(at_guess) {
            if (point.0 - a.0) * (b.0 - point.0).signum() > 0.0 {
                match point.1 * a.1.signum() > 0.0 {
                    true => a = point,
                    false => b = point,
                }
            }
        }
    }
    0.5 * (a.0 + b.0)
}
