//! What each expression and row came to, for an editor to show.

use crate::diagnostic::Span;
use std::collections::BTreeMap;

/// Past this many numbers or rows, the later ones of a huge file are not kept.
const MOST_VALUES: usize = 200_000;
/// A row shows no more entries than this.
const MOST_ENTRIES: usize = 32;

/// Evaluated numbers and rows, by where they start. In a loop they are those of the first turn.
#[derive(Debug, Default)]
pub struct Values {
    /// Every `rest`, variable and formula. For `_: rest`, it is the share of each key.
    pub numbers: BTreeMap<usize, NumberValue>,
    /// Every distribution that has no error.
    pub rows: BTreeMap<usize, RowValue>,
}

#[derive(Clone, Debug)]
pub struct NumberValue {
    pub span: Span,
    pub value: f64,
    /// Whether another turn of a loop gave another value.
    pub varies: bool,
}

#[derive(Clone, Debug)]
pub struct RowValue {
    pub span: Span,
    /// The first keys of positive probability.
    pub entries: Vec<(String, f64)>,
    /// How many more such keys there are.
    pub more: usize,
}

impl Values {
    pub(super) fn record_number(&mut self, span: &Span, value: f64) {
        if self.numbers.len() >= MOST_VALUES {
            return;
        }
        let first = self.numbers.entry(span.start).or_insert(NumberValue {
            span: span.clone(),
            value,
            varies: false,
        });
        first.varies |= first.value != value;
    }

    pub(super) fn record_row(
        &mut self,
        span: &Span,
        entries: &[(u32, f64)],
        name: impl Fn(u32) -> String,
    ) {
        if self.rows.len() >= MOST_VALUES {
            return;
        }
        self.rows.entry(span.start).or_insert_with(|| RowValue {
            span: span.clone(),
            entries: (entries.iter().take(MOST_ENTRIES))
                .map(|&(key, probability)| (name(key), probability))
                .collect(),
            more: entries.len().saturating_sub(MOST_ENTRIES),
        });
    }
}
