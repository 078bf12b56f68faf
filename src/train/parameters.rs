//! The numbers that are not free entries of a row: the parameters of families, and tied numbers.
//!
//! Few of them have a formula once some are fixed or tied. So an update moves each in turn to the
//! peak of Q, until none moves any more (Meng and Rubin's ECM algorithm, 1993).

use super::layout::Layout;
use super::prior::Prior;
use super::root::peak;
use crate::families::{Domain, Summary, best_covariance};
use crate::model::Role;
use itertools::Itertools;
use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

const MOST_ROUNDS: usize = 200;

/// A number has settled when a round moves it by less than this share of its first step.
const SETTLED: f64 = 1e-9;

/// The first step of the search for a peak, in the logarithm of a number.
const FIRST_STEP: f64 = 0.1;

/// One update changes the logarithm of a number by no more than this.
const LONGEST_STEP: f64 = 60.0;

/// A probability stays this far, in log-odds, from 1, so that a double still holds what is left.
const HIGHEST_LOG_ODDS: f64 = 30.0;

/// What one pass says of the numbers.
pub struct Problem<'a> {
    pub layout: &'a Layout,
    pub prior: &'a Prior,
    /// For each of [`Layout::members`]. Empty if the families are to stay as they are.
    pub summaries: &'a [Summary],
    /// The tied numbers that are to stay as they are.
    pub held: &'a HashSet<usize>,
    /// For each entry of a tied row: a weight on its logarithm in Q, and one on the entry itself.
    pub weights: Box<dyn Fn(usize) -> (f64, f64) + 'a>,
}

/// A parameter or a tied number, with the places that use it and have data.
pub struct Unknown {
    pub entries: Range<usize>,
    pub domain: Domain,
    /// Indexes into [`Layout::members`], each with one into its parameters.
    members: Vec<(usize, usize)>,
    /// Indexes into [`Layout::tied_rows`].
    rows: Vec<usize>,
}

impl Problem<'_> {
    /// The numbers that have data.
    pub fn unknowns(&self) -> Vec<Unknown> {
        let layout = self.layout;
        let unknown = |entries, domain| Unknown {
            entries,
            domain,
            members: Vec::new(),
            rows: Vec::new(),
        };
        let tied = (layout.first_tied..layout.length).map(|it| unknown(it..it + 1, Domain::Real));
        let (mut tied, mut free) = (Vec::from_iter(tied), Vec::new());
        for index in self.summaries.iter().positions(|it| it.weight > 0.0) {
            for (place, parameter) in layout.members[index].parameters.iter().enumerate() {
                let own = match parameter.role {
                    Role::Fixed => continue,
                    Role::Free => {
                        free.push_mut(unknown(parameter.entries.clone(), parameter.domain))
                    }
                    Role::Tied(index) => &mut tied[index],
                };
                own.domain = narrower(own.domain, parameter.domain);
                own.members.push((index, place));
            }
        }
        for (index, (row, shape)) in layout.tied_rows.iter().enumerate() {
            let has_data = row.clone().any(|entry| (self.weights)(entry).0 > 0.0);
            let used = shape.terms.iter().filter_map(|term| term.tied);
            for own in used.filter(|_| has_data) {
                let own = &mut tied[own];
                own.domain = Domain::Probability;
                if own.rows.last() != Some(&index) {
                    own.rows.push(index);
                }
            }
        }
        tied.retain(|it| {
            it.members.len() + it.rows.len() > 0 && !self.held.contains(&self.tied_index(it))
        });
        free.into_iter().chain(tied).collect()
    }

    /// Moves the numbers to the peak of Q.
    pub fn maximize(&self, values: &mut [f64]) {
        for (member, summary) in self.layout.members.iter().zip(self.summaries) {
            // With nothing else held, the best mean is that of the data, or near it.
            let is_free = member.free().count() == member.parameters.len();
            if let [mean] = summary.mean[..]
                && is_free
                && summary.weight > 0.0
                && mean > 0.0
                && member.parameters[0].domain != Domain::Probability
            {
                values[member.entries.start] = mean;
            }
        }
        let unknowns = self.unknowns();
        let is_tied = |it: &Unknown| it.entries.start >= self.layout.first_tied;
        // The parameters of one family affect each other, and tied numbers may affect them all.
        let is_joint = unknowns.last().is_some_and(is_tied);
        for group in unknowns.chunk_by(|a, b| is_joint || a.members[0].0 == b.members[0].0) {
            for _ in 0..MOST_ROUNDS {
                let moved = group.iter().filter(|it| self.improve(it, values)).count();
                if moved == 0 || group.len() == 1 {
                    break;
                }
            }
        }
        self.layout.spread_tied(values);
    }

    /// Moves one number to its peak, and says whether it had far to go.
    fn improve(&self, unknown: &Unknown, values: &mut [f64]) -> bool {
        let (entry, old) = (unknown.entries.start, values[unknown.entries.start]);
        if let [(index, _)] = unknown.members[..]
            && entry < self.layout.first_tied
        {
            let at = &values[self.layout.members[index].entries.clone()];
            let summary = &self.summaries[index];
            let best = match unknown.domain {
                Domain::Real | Domain::Vector => Some(summary.mean.clone()),
                Domain::Covariance => Some(best_covariance(summary, &self.prior.guards[index], at)),
                _ => None,
            };
            if let Some(best) = best {
                values[unknown.entries.clone()].copy_from_slice(&best);
                return best[0] != old;
            }
        }
        let axis = self.axis(unknown, values);
        let (start, range) = match axis {
            Axis::Plain(_) => (old, f64::MIN..=f64::MAX),
            // A zero stays zero.
            Axis::LogOdds(top) if old <= 0.0 || top <= 0.0 => return false,
            Axis::LogOdds(top) => {
                let start = (old / (top - old).max(0.0)).ln().min(HIGHEST_LOG_ODDS);
                (start, start.min(-LONGEST_STEP)..=HIGHEST_LOG_ODDS)
            }
            Axis::Logarithm => {
                let start = if old > 0.0 { old.ln() } else { -LONGEST_STEP };
                let lowest = (start - LONGEST_STEP).max(-690.0);
                (start, lowest..=(start + LONGEST_STEP).min(690.0))
            }
        };
        let step = match axis {
            Axis::Plain(step) => step,
            _ => FIRST_STEP,
        };
        let slope = |place| {
            self.set(unknown, axis.value(place), values);
            self.slope(unknown, values)[0]
        };
        let found = peak(slope, start, step, range);
        self.set(unknown, axis.value(found), values);
        (found - start).abs() > SETTLED * step
    }

    fn axis(&self, unknown: &Unknown, values: &[f64]) -> Axis {
        let tied = &values[self.layout.first_tied..];
        let own = values[unknown.entries.start];
        match unknown.domain {
            Domain::Probability => {
                let highest = unknown.rows.iter().map(|&row| {
                    let shape = &self.layout.tied_rows[row].1;
                    let index = Some(self.tied_index(unknown));
                    let terms = shape.terms.iter().filter(|it| it.tied == index);
                    own + shape.rest(tied).max(0.0) / terms.map(|it| it.multiple()).sum::<f64>()
                });
                Axis::LogOdds(highest.fold(1.0, f64::min))
            }
            Domain::Positive | Domain::NotNegative => Axis::Logarithm,
            _ => {
                let miss = |it: &(usize, usize)| (self.summaries[it.0].mean[0] - own).abs();
                let misses = unknown.members.iter().map(miss);
                Axis::Plain(0.1 * misses.fold(f64::MIN_POSITIVE, f64::max))
            }
        }
    }

    fn tied_index(&self, unknown: &Unknown) -> usize {
        unknown.entries.start - self.layout.first_tied
    }

    /// Gives a value to a number and to the families that use it. Rows are worked out when needed.
    fn set(&self, unknown: &Unknown, value: f64, values: &mut [f64]) {
        values[unknown.entries.start] = value;
        for &(member, parameter) in &unknown.members {
            values[self.layout.members[member].parameters[parameter]
                .entries
                .start] = value;
        }
    }

    /// The derivative of Q by each entry of a number.
    pub fn slope(&self, unknown: &Unknown, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; unknown.entries.len()];
        for &(index, parameter) in &unknown.members {
            let member = &self.layout.members[index];
            let (summary, guard) = (&self.summaries[index], &self.prior.guards[index]);
            let at = &values[member.entries.clone()];
            let slopes = (member.family.learning().slope)(summary, guard, at, parameter);
            (sums.iter_mut().zip(slopes)).for_each(|(sum, more)| *sum += more);
        }
        for &row in &unknown.rows {
            sums[0] += self.slope_in_row(self.tied_index(unknown), row, values);
        }
        sums
    }

    fn slope_in_row(&self, tied: usize, row: usize, values: &[f64]) -> f64 {
        let (entries, shape) = &self.layout.tied_rows[row];
        let probabilities = shape.probabilities(entries.len(), &values[self.layout.first_tied..]);
        let by_entry = |&(entry, share): &(usize, f64)| match (self.weights)(entries.start + entry)
        {
            (count, linear) if count > 0.0 => share * (count / probabilities[entry] + linear),
            (_, linear) => share * linear,
        };
        let terms = |tied| shape.terms.iter().filter(move |term| term.tied == tied);
        let shares = |tied| terms(tied).flat_map(|it| &it.shares);
        let by_terms = |tied| shares(tied).map(by_entry).sum::<f64>();
        // What the number takes, `rest` loses.
        by_terms(Some(tied))
            - by_terms(None) * terms(Some(tied)).map(|it| it.multiple()).sum::<f64>()
    }
}

/// How the search for a peak measures a number.
#[derive(Clone, Copy)]
enum Axis {
    /// With this first step.
    Plain(f64),
    Logarithm,
    /// For a number between 0 and this.
    LogOdds(f64),
}

impl Axis {
    fn value(self, place: f64) -> f64 {
        match self {
            Self::Plain(_) => place,
            Self::Logarithm => place.exp(),
            Self::LogOdds(top) => top / (1.0 + (-place).exp()),
        }
    }
}

/// The domain of a number that two parameters share.
fn narrower(a: Domain, b: Domain) -> Domain {
    let order = [Domain::Probability, Domain::Positive, Domain::NotNegative];
    let narrowest = order.into_iter().find(|it| [a, b].contains(it));
    narrowest.unwrap_or(b)
}

/// The optimizer's coordinate of a value, and the derivative of the value by it.
pub fn coordinate(domain: Domain, value: f64) -> (f64, f64) {
    match domain {
        Domain::Positive => (value.ln(), value),
        Domain::NotNegative => (value.sqrt(), 2.0 * value.sqrt()),
        Domain::Probability => (value.sqrt().asin(), 2.0 * (value * (1.0 - value)).sqrt()),
        Domain::Real | Domain::Vector | Domain::Covariance => (value, 1.0),
    }
}

/// The value at a [`coordinate`].
pub fn value_at(domain: Domain, coordinate: f64) -> f64 {
    match domain {
        Domain::Positive => coordinate.exp(),
        Domain::NotNegative => coordinate.max(0.0).powi(2),
        Domain::Probability => coordinate.clamp(0.0, FRAC_PI_2).sin().powi(2),
        Domain::Real | Domain::Vector | Domain::Covariance => coordinate,
    }
}
