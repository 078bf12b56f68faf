//! Numbers that training learns as one parameter, wherever they are used.

use crate::diagnostic::Span;

/// One `tied` statement, in one turn of the loops around it.
#[derive(Clone, Debug)]
pub struct Tied {
    /// With its indexes: `sd[2]`.
    pub name: String,
    pub value: f64,
    /// The expression after `=`.
    pub span: Span,
    /// The variables of the loops around it, outermost first, as they stood in its turn.
    pub turn: Vec<(String, Binding)>,
}

/// The value of a variable.
#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    Number(f64),
    Symbol(String),
}

/// How a row follows from tied numbers: each entry is the sum of value × share over the terms.
#[derive(Clone, Debug, PartialEq)]
pub struct TiedRow {
    /// One for each entry as written. Exactly one is `rest`.
    pub terms: Vec<TiedTerm>,
    /// The row as written.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TiedTerm {
    /// An index into [`SourceModel::tied`](super::SourceModel::tied), or `None` for `rest`.
    pub tied: Option<usize>,
    /// Indexes into the row, each with its share of the value. `A: p` has the one share 1, `_: p`
    /// has 1 for each key, and the shares of `{A, T}: p` or of `rest` sum to 1.
    pub shares: Vec<(usize, f64)>,
}

impl TiedTerm {
    /// How many times the value counts in the row's sum.
    pub fn multiple(&self) -> f64 {
        self.shares.iter().map(|&(_, share)| share).sum()
    }
}

impl TiedRow {
    /// What some values of the tied numbers leave for `rest`. It is negative if they are too large.
    pub fn rest(&self, tied: &[f64]) -> f64 {
        let taken = (self.terms.iter()).filter_map(|it| Some(tied[it.tied?] * it.multiple()));
        1.0 - taken.sum::<f64>()
    }

    /// The row's probabilities for some values of the tied numbers.
    pub fn probabilities(&self, length: usize, tied: &[f64]) -> Vec<f64> {
        let value = |term: &TiedTerm| term.tied.map(|index| tied[index]);
        let rest = self.rest(tied).max(0.0);
        let mut row = vec![0.0; length];
        for term in &self.terms {
            for &(entry, share) in &term.shares {
                row[entry] += value(term).unwrap_or(rest) * share;
            }
        }
        row
    }
}
