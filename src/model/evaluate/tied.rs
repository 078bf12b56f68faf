//! Where a tied number stands.

use super::evaluator::Evaluator;
use super::sum::{Amount, Term};
use super::variables::Bound;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::limits::cost;
use crate::diagnostic::catalogue::tied::{self as wording, Untrained};
use crate::model::tied::{TiedRow, TiedTerm};
use crate::syntax::tree::Expr;

impl Evaluator<'_> {
    /// Evaluates numbers that training leaves alone, if there is a `reason`.
    pub(super) fn untrained<T>(
        &mut self,
        reason: Option<Untrained>,
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.untrained;
        self.untrained = outer.or(reason);
        let value = evaluate(self);
        self.untrained = outer;
        value
    }

    /// The index and the value of the tied number that is the whole of an expression.
    pub(super) fn tied(&mut self, expr: &Expr) -> Option<(usize, f64)> {
        let Bound::Tied(index) = self.bound_at(expr.name()?)? else {
            return None;
        };
        if let Some(reason) = self.untrained {
            let name = self.text(&expr.span);
            self.report(wording::untrained(name, &expr.span, reason));
        }
        let value = self.model.tied[index].value;
        self.values.record_number(&expr.span, value);
        Some((index, value))
    }

    /// The shape of a row that has tied entries, with its keys for indexes. A row of another
    /// shape is an error.
    pub(super) fn tied_row(&mut self, terms: &mut [Term], row: &Span) -> Option<TiedRow> {
        let first = terms.iter().find(|it| it.is_tied())?.span;
        let has = |test: fn(&Amount) -> bool| terms.iter().find(|term| test(&term.amount));
        let plain = has(|it| matches!(it, Amount::Number(value, _) if *value > 0.0));
        let has_rest = has(|it| matches!(it, Amount::Rest | Amount::Failed)).is_some();
        let name = self.text(first);
        let error = match plain {
            Some(plain) => {
                let others = terms.iter().filter(|it| !it.is_tied()).count();
                wording::plain_entry(plain.span, name, first, others == 1)
            }
            None if !has_rest => wording::no_rest(terms.iter().rfind(|it| it.is_tied())?.span),
            None => {
                let terms: Vec<TiedTerm> = terms.iter().filter_map(tied_term).collect();
                let shares = terms.iter().map(|term| term.shares.len() + 4).sum();
                self.spend(shares, cost::EMISSION_ENTRY, first);
                let span = row.clone();
                return Some(TiedRow { terms, span });
            }
        };
        terms[0].amount = Amount::Failed;
        self.fail(error)
    }
}

fn tied_term(term: &Term) -> Option<TiedTerm> {
    let (tied, divisor) = match term.amount {
        Amount::Tied(index, _) => (Some(index), 1.0),
        Amount::Rest => (None, term.count()),
        _ => return None,
    };
    let share = |(key, share): (u32, f64)| (key as usize, share / divisor);
    let shares = term.shares().map(share).collect();
    Some(TiedTerm { tied, shares })
}
