//! How long a state lasts.

use super::evaluator::Evaluator;
use super::keys::Keys;
use super::sum::Subject;
use crate::diagnostic::catalogue::limits::{self, cost};
use crate::diagnostic::catalogue::{rows, tied};
use crate::model::source::{Duration, Lengths};
use crate::syntax::tree::{self, Distribution, Expr, Lasts};

impl Evaluator<'_> {
    pub(super) fn duration(&mut self, lasts: &Lasts) -> Option<Duration> {
        let lengths = match &lasts.lengths {
            tree::Lengths::Exactly(length)
                if let Some(set) = length.name().and_then(|name| self.set_as_row(name)) =>
            {
                self.listed_lengths(&set?)?
            }
            tree::Lengths::Exactly(length) => Lengths::Listed(vec![(self.length(length)?, 1.0)]),
            tree::Lengths::Range(first, last) => {
                let (first, last) = self.length(first).zip(self.length(last))?;
                if first > last {
                    return self.fail(rows::backward_lengths(&lasts.span, first, last));
                }
                self.count(limits::STATES, (last - first) as usize, &lasts.span)?;
                let probability = 1.0 / f64::from(last - first + 1);
                Lengths::Listed((first..=last).map(|length| (length, probability)).collect())
            }
            tree::Lengths::Tail { minimum, mean } => {
                let span = &mean.span;
                let (minimum, mean) = self.length(minimum).zip(self.number(mean))?;
                if mean < minimum.into() {
                    return self.fail(rows::low_mean(span, mean, minimum));
                }
                Lengths::Geometric { minimum, mean }
            }
            tree::Lengths::Listed(distribution) => self.listed_lengths(distribution)?,
        };
        Some(Duration {
            lengths,
            fixed: lasts.fixed,
            span: lasts.span.clone(),
        })
    }

    fn listed_lengths(&mut self, distribution: &Distribution) -> Option<Lengths> {
        let mut row = self.row(distribution, &mut Keys::Lengths, Subject::Other);
        if row.tied.is_some() {
            return self.fail(tied::in_lengths(&distribution.form_span));
        }
        self.spend(row.entries.len(), cost::ITEM / 4, &distribution.span)?;
        row.entries.sort_by_key(|&(length, _)| length);
        (!row.entries.is_empty()).then_some(Lengths::Listed(row.entries))
    }

    /// Each repeat is a state after unrolling, so no length can pass that limit.
    fn length(&mut self, expr: &Expr) -> Option<u32> {
        let length = self.whole(expr, "a length", 1..=i64::MAX)?;
        self.limit(limits::STATES, length as usize, &expr.span);
        (!self.doubts.everything).then_some(length as u32)
    }
}
