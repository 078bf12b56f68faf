//! Makes the numbers of a row sum to 1, or says why they cannot.

use super::evaluator::Evaluator;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::{rows, shown};
use crate::syntax::tree::{Expr, Value};
use crate::syntax::{last_digit, spell_name};
use indexmap::IndexMap;

/// A row this close to 1 is scaled in silence.
const SILENT_GAP: f64 = 1e-6;
/// A row this close to 1 may have been rounded for print.
const ROUNDED_GAP: f64 = 0.01;
/// What floating-point arithmetic may leave where the exact result is 0.
const NOISE: f64 = 1e-12;

/// One entry of a row.
pub struct Term<'a> {
    pub keys: TermKeys,
    pub amount: Amount<'a>,
    pub span: &'a Span,
}

pub enum TermKeys {
    /// `None` if the key has an error.
    One(Option<u32>),
    /// Each key gets the amount, unless it is `rest`.
    Each(Vec<u32>),
    /// The keys share the amount.
    Group(Vec<(u32, f64)>),
}

#[derive(Clone, Copy)]
pub enum Amount<'a> {
    Number(f64, &'a Expr),
    /// An index into the model's tied numbers, and that number.
    Tied(usize, f64),
    Rest,
    /// As much as every other key.
    Even,
    Failed,
}

impl<'a> Term<'a> {
    pub fn new(keys: TermKeys, amount: Amount<'a>, span: &'a Span) -> Self {
        Self { keys, amount, span }
    }

    pub fn is_tied(&self) -> bool {
        matches!(self.amount, Amount::Tied(..))
    }

    /// Each key, with its share of the amount.
    pub fn shares(&self) -> impl Iterator<Item = (u32, f64)> {
        let (each, group) = match &self.keys {
            TermKeys::One(key) => (key.as_slice(), &[][..]),
            TermKeys::Each(keys) => (&keys[..], &[][..]),
            TermKeys::Group(shares) => (&[][..], &shares[..]),
        };
        (each.iter().map(|&key| (key, 1.0))).chain(group.iter().copied())
    }

    /// How many times its amount counts in the sum.
    pub fn count(&self) -> f64 {
        match &self.keys {
            TermKeys::Each(keys) => keys.len() as f64,
            _ => 1.0,
        }
    }

    /// Its amount, with `rest` as 0.
    fn weight(&self) -> f64 {
        match self.amount {
            Amount::Number(value, _) | Amount::Tied(_, value) => value,
            Amount::Rest => 0.0,
            Amount::Even | Amount::Failed => 1.0,
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn amount<'v>(&mut self, value: &'v Value) -> Amount<'v> {
        let amount = match value {
            Value::Rest(_) => Some(Amount::Rest),
            Value::Number(expr) => match self.tied(expr) {
                Some((_, value)) if value < 0.0 => self.fail(rows::negative(&expr.span, value)),
                Some((index, value)) => Some(Amount::Tied(index, value)),
                None => (self.probability(expr)).map(|value| Amount::Number(value, expr)),
            },
            Value::Row(row) => self.fail(rows::row_for_number(&row.span)),
        };
        amount.unwrap_or(Amount::Failed)
    }

    /// A number that is not negative.
    pub(super) fn probability(&mut self, expr: &Expr) -> Option<f64> {
        match self.number(expr)? {
            value if value < 0.0 && self.text(&expr.span).starts_with('-') => {
                self.report_habit("logarithms", rows::negative(&expr.span, value));
                None
            }
            // `1 - 0.9 - 0.1` is a little below 0.
            value if (-f64::EPSILON..0.0).contains(&value) => Some(0.0),
            value if value < 0.0 => self.fail(rows::negative(&expr.span, value)),
            value => Some(value),
        }
    }

    /// Fills `entries` with each key's probability, and returns whether those can be trusted.
    pub(super) fn share_out(
        &mut self,
        terms: &[Term],
        normalize: bool,
        span: &Span,
        subject: Subject,
        entries: &mut Vec<(u32, f64)>,
    ) -> bool {
        let has_failed = terms.iter().any(|it| matches!(it.amount, Amount::Failed));
        let is_even = terms.iter().all(|term| matches!(term.amount, Amount::Even));
        // Weights near the largest number would overflow their sum.
        let unit = terms.iter().map(Term::weight).fold(0.0, f64::max);
        let unit = if unit > 1e200 { unit } else { 1.0 };
        let sum: f64 = terms.iter().map(|it| it.weight() / unit * it.count()).sum();
        let rest = match self.rest_term(terms, normalize) {
            _ if has_failed => None,
            None => None,
            Some(Some(term)) => self.rest(term, sum * unit, subject),
            Some(None) if normalize && sum == 0.0 => self.fail(rows::zero_weights(span)),
            Some(None) if normalize || is_even => Some(0.0),
            Some(None) if self.check_sum(terms, sum * unit, span, subject) => Some(0.0),
            Some(None) => None,
        };
        // A row that is off by no more than its arithmetic is left alone, so that 0.1 stays 0.1.
        let is_exact = (sum - 1.0).abs() <= terms.len() as f64 * f64::EPSILON;
        let is_scaled = rest == Some(0.0) && !is_exact;
        let total = if is_scaled { sum } else { 1.0 };
        // A tied row keeps its shape, even where a number is 0 for now.
        let is_tied = terms.iter().any(Term::is_tied);
        for term in terms {
            let share = match term.amount {
                Amount::Rest => rest.unwrap_or(1.0),
                _ => term.weight() / unit / total,
            };
            let keeps_zeros = is_tied && !matches!(term.amount, Amount::Number(..));
            let shares = term.shares().map(|(key, part)| (key, part * share));
            entries.extend(shares.filter(|&(_, probability)| keeps_zeros || probability > 0.0));
        }
        if terms.iter().any(|it| matches!(it.keys, TermKeys::Group(_))) {
            merge_repeats(entries);
        }
        rest.is_some()
    }

    /// The term that takes the `rest`, if any. `None` if `rest` is misused.
    fn rest_term<'t>(
        &mut self,
        terms: &'t [Term],
        normalize: bool,
    ) -> Option<Option<&'t Term<'t>>> {
        let mut rests = terms.iter().filter(|it| matches!(it.amount, Amount::Rest));
        match (rests.next(), rests.next()) {
            (Some(first), _) if normalize => self.fail(rows::rest_of_weights(first.span)),
            (Some(first), Some(second)) => self.fail(rows::second_rest(second.span, first.span)),
            (first, _) => Some(first),
        }
    }

    /// What each key of the `rest` term gets.
    fn rest(&mut self, term: &Term, sum: f64, subject: Subject) -> Option<f64> {
        let share = match 1.0 - sum {
            rest if rest.abs() <= NOISE => 0.0,
            rest if rest < 0.0 => {
                return self.fail(rows::negative_rest(&subject.describe(), term.span, sum));
            }
            rest if term.count() == 0.0 && rest <= SILENT_GAP => 0.0,
            rest if term.count() == 0.0 => {
                return self.fail(rows::rest_for_nothing(term.span, rest));
            }
            rest => rest / term.count(),
        };
        self.values.record_number(term.span, share);
        Some(share)
    }

    /// Whether a row is close enough to 1 to be scaled.
    fn check_sum(&mut self, terms: &[Term], sum: f64, span: &Span, subject: Subject) -> bool {
        let gap = (sum - 1.0).abs() - NOISE;
        if gap <= SILENT_GAP {
            return true;
        }
        let digits = terms.iter().filter_map(|term| match term.amount {
            Amount::Number(_, expr) => self.literal(expr).map(last_digit),
            _ => None,
        });
        // Each entry may be off by half a unit of the row's finest digit.
        let entries: f64 = terms.iter().map(Term::count).sum();
        let rounding = (digits.min()).map_or(0.0, |digit| entries * 0.5 * 10_f64.powi(digit));
        let is_rounded = gap <= rounding.min(ROUNDED_GAP);
        let (numbers, last) = (subject.describe(), &terms[terms.len() - 1]);
        self.report(if is_rounded {
            rows::rounded(&numbers, span, sum)
        } else if let Some(source) = self.unlisted_source(terms, subject).filter(|_| sum < 1.0) {
            rows::no_stay(&numbers, span, sum, last.span, &spell_name(source))
        } else {
            let rest = 1.0 - (sum - last.weight() * last.count());
            let is_plausible = rest > NOISE && last.count() > 0.0 && last.weight() <= 1.0;
            let repair = is_plausible.then_some((last.span, rest));
            // This fix is dropped later if the row leaves no symbol out.
            let is_of_symbols = matches!(subject, Subject::Emissions(_) | Subject::Context(_));
            let may_add = is_of_symbols && sum < 1.0 && self.text(span).starts_with('{');
            rows::wrong_sum(
                &numbers,
                span,
                sum,
                repair,
                may_add.then_some(last.span.end),
            )
        });
        is_rounded
    }

    /// The emitting state that these transitions leave, if none of them stays in it.
    fn unlisted_source<'s>(&self, terms: &[Term], subject: Subject<'s>) -> Option<&'s str> {
        let Subject::Transitions(name) = subject else {
            return None;
        };
        let state = *self.names.states.get(name)?;
        let is_other =
            |term: &Term| matches!(term.keys, TermKeys::One(Some(key)) if key as usize != state);
        // In a loop or with an index, the source text spells the state another way.
        let is_plain = !self.scope.is_in_loop() && !name.contains('[');
        (is_plain && !self.is_silent(state) && terms.iter().all(is_other)).then_some(name)
    }
}

/// Adds up the shares of a key that `uniform`, `_` or a list in a group covers once more.
fn merge_repeats(entries: &mut Vec<(u32, f64)>) {
    let mut totals = IndexMap::new();
    for (key, share) in entries.drain(..) {
        *totals.entry(key).or_insert(0.0) += share;
    }
    entries.extend(totals);
}

/// What a message calls the numbers of a row.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Transitions(&'a str),
    Emissions(&'a str),
    Context(&'a str),
    Mixture,
    Other,
}

impl Subject<'_> {
    pub fn describe(self) -> String {
        match self {
            Self::Transitions(source) => format!("the transitions out of {}", shown(source)),
            Self::Emissions(owner) => format!("the emissions of {}", shown(owner)),
            Self::Context(context) => format!("the emissions after {}", shown(context)),
            Self::Mixture => "the weights of this mixture".to_owned(),
            Self::Other => "these probabilities".to_owned(),
        }
    }
}
