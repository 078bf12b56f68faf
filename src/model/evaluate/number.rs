//! The values of expressions.

use super::Evaluator;
use super::scope::Bound;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::names::{self, Wanted};
use crate::diagnostic::catalogue::rows;
use crate::syntax::tree::{Expr, ExprKind, Name, Operator, Step};
use std::ops::RangeInclusive;

/// How far from a whole number the noise of arithmetic may leave one, as in `0.1 * 30`.
const NOISE: f64 = 1e-9;

impl<'a> Evaluator<'a> {
    /// A number, or the symbol that a lone variable holds.
    pub(super) fn value(&mut self, expr: &Expr) -> Option<Bound> {
        match &expr.kind {
            ExprKind::Name(name) if matches!(self.bound(name), Some(Bound::Symbol(_))) => {
                self.bound(name)
            }
            _ => self.number(expr).map(Bound::Number),
        }
    }

    pub(super) fn bound(&self, name: &Name) -> Option<Bound> {
        Some(self.scope.get(&name.text).filter(|_| !name.quoted)?.value)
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
            ExprKind::Name(name) => self.scope.get(&name.text)?.literal,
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

    /// Blames the `let`s in a span for a fraction. Returns false if one is blamed already.
    fn blame_lets(&mut self, span: &Span) -> bool {
        let words = self
            .file
            .tokens_in(span)
            .iter()
            .map(|token| token.text(self.source));
        let is_fraction = |value| matches!(value, Bound::Number(value) if value.fract() != 0.0);
        let mut fractions = words.filter(|word| {
            self.scope
                .get(word)
                .is_some_and(|variable| is_fraction(variable.value))
        });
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
            self.fail(rows::out_of_range(
                span,
                what,
                value,
                *range.start(),
                *range.end(),
            ))
        } else {
            Some(whole)
        }
    }

    pub(super) fn order(&mut self, expr: &Expr) -> Option<u32> {
        self.whole(expr, "an order", 0..=u32::MAX.into())
            .map(|order| order as u32)
    }

    fn variable(&mut self, name: &Name) -> Option<f64> {
        match self.bound(name) {
            Some(Bound::Number(value)) => Some(value),
            Some(Bound::Symbol(index)) => {
                // The faces of a die are symbols, and numbers too.
                let symbol = &self.model.alphabet.symbols[index];
                let value = symbol.parse::<f64>().ok().filter(|value| value.is_finite());
                value.or_else(|| {
                    self.fail(names::wrong_kind(
                        &name.text, &name.span, "a symbol", "a number",
                    ))
                })
            }
            Some(Bound::Failed) => None,
            None if name.quoted => self.fail(names::wrong_kind(
                self.text(&name.span),
                &name.span,
                "a quoted name",
                "a number",
            )),
            None => self.unknown(Wanted::Number, &name.text, name, &name.span),
        }
    }

    fn formula(&mut self, steps: &[Step]) -> Option<f64> {
        let mut stack: Vec<Option<f64>> = Vec::new();
        for step in steps {
            let value = match step {
                Step::Number(value) => Some(*value),
                Step::Name(name) => self.variable(name),
                Step::Apply(operator) => {
                    let right = stack.pop()?;
                    let left = if *operator == Operator::Negate {
                        Some(0.0)
                    } else {
                        stack.pop()?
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
