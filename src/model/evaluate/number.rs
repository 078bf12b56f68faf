//! The values of expressions.

use super::evaluator::Evaluator;
use super::variables::{Bound, finite};
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::names::{self, Wanted};
use crate::diagnostic::catalogue::{rows, tied};
use crate::syntax::tree::{Expr, ExprKind, Operator, Reference, Step};
use std::ops::RangeInclusive;

/// How far from a whole number the noise of arithmetic may leave one, as in `0.1 * 30`.
const NOISE: f64 = 1e-9;

impl<'a> Evaluator<'a> {
    /// A number, or the name or the set that a lone variable holds.
    pub(super) fn value(&mut self, expr: &Expr) -> Option<Bound> {
        match expr.name().and_then(|name| self.bound_at(name)) {
            held @ Some(Bound::Name(_) | Bound::Set(_)) => held,
            _ => self.number(expr).map(Bound::Number),
        }
    }

    /// A finite number.
    pub(super) fn number(&mut self, expr: &Expr) -> Option<f64> {
        let value = match &expr.kind {
            ExprKind::Number(value) if value.is_finite() => return Some(*value),
            ExprKind::Number(value) => *value,
            ExprKind::Name(name) => self.variable(name)?,
            ExprKind::Formula(steps) => self.formula(steps)?,
        };
        if !value.is_finite() {
            return self.fail(rows::not_finite(&expr.span, value));
        }
        self.values.record_number(&expr.span, value);
        Some(value)
    }

    /// The digits of an expression that is a plain number, or a name for one.
    pub(super) fn literal(&self, expr: &Expr) -> Option<&'a str> {
        match &expr.kind {
            ExprKind::Number(_) => Some(self.text(&expr.span)),
            ExprKind::Name(name) => self.scope.get(&name.plain()?.text)?.literal,
            ExprKind::Formula(_) => None,
        }
    }

    /// `what` names the number in a message: "an index".
    pub(super) fn whole(
        &mut self,
        expr: &Expr,
        what: &str,
        range: RangeInclusive<i64>,
    ) -> Option<i64> {
        let value = self.number(expr)?;
        if (value - value.round()).abs() > NOISE && !self.blame_lets(&expr.span) {
            return None;
        }
        self.as_whole(value, &expr.span, what, range)
    }

    /// Notes each `let` in a span that holds a fraction. Returns false if one has had its message.
    fn blame_lets(&mut self, span: &Span) -> bool {
        let words = self.file.tokens_in(span).iter();
        let is_fraction = |word: &&str| {
            let value = self.scope.get(word).map(|variable| &variable.value);
            matches!(value, Some(Bound::Number(value)) if value.fract() != 0.0)
        };
        let mut fractions = words.map(|it| it.text(self.source)).filter(is_fraction);
        fractions.all(|name| self.names.blamed.insert(name))
    }

    pub(super) fn as_whole(
        &mut self,
        value: f64,
        span: &Span,
        what: &str,
        range: RangeInclusive<i64>,
    ) -> Option<i64> {
        let whole = value.round() as i64;
        if (value - value.round()).abs() > NOISE {
            self.fail(rows::not_whole(span, what, value))
        } else if !range.contains(&whole) {
            self.fail(rows::out_of_range(span, what, value, range))
        } else {
            Some(whole)
        }
    }

    pub(super) fn order(&mut self, expr: &Expr) -> Option<u32> {
        self.whole(expr, "an order", 0..=u32::MAX.into())
            .map(|order| order as u32)
    }

    fn variable(&mut self, reference: &Reference) -> Option<f64> {
        let (written, span) = (self.text(&reference.span), &reference.span);
        let kind = match self.bound_at(reference) {
            Some(Bound::Number(value)) => return Some(value),
            // The faces of a die are symbols, and numbers too.
            Some(Bound::Name(name)) => match finite(&name) {
                Some(value) => return Some(value),
                _ if self.names.symbols.contains_key(&*name) => "a symbol",
                _ => "a name",
            },
            Some(Bound::Tied(index)) => {
                return self.fail(tied::not_alone(written, span, &self.model.tied[index].span));
            }
            Some(Bound::Set(_)) => "a set",
            Some(Bound::Failed) => return None,
            None if reference.name.quoted => "a quoted name",
            None => return self.unknown_at(Wanted::Number, reference),
        };
        self.fail(names::wrong_kind(written, span, kind, "a number"))
    }

    fn formula(&mut self, steps: &[Step]) -> Option<f64> {
        let mut stack: Vec<Option<f64>> = Vec::new();
        for step in steps {
            let value = match step {
                Step::Number(value) => Some(*value),
                Step::Name(name) => self.variable(name),
                Step::Apply(operator) => {
                    let right = stack.pop()?;
                    let left = match operator {
                        Operator::Negate => Some(0.0),
                        _ => stack.pop()?,
                    };
                    left.zip(right)
                        .map(|(left, right)| apply(*operator, left, right))
                }
            };
            stack.push(value);
        }
        stack.pop()?
    }
}

fn apply(operator: Operator, left: f64, right: f64) -> f64 {
    match operator {
        Operator::Add => left + right,
        Operator::Subtract | Operator::Negate => left - right,
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        // Never negative, so that `(i - 1) % n` goes round a ring.
        Operator::Remainder => left.rem_euclid(right),
        Operator::Power => left.powf(right),
    }
}
