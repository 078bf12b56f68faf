//! Emissions of one symbol: a row for each context.

use super::evaluator::Evaluator;
use super::keys::Keys;
use super::row::Row;
use super::sum::Subject;
use super::variables::Bound;
use crate::diagnostic::catalogue::limits::cost;
use crate::diagnostic::catalogue::tied::Untrained;
use crate::diagnostic::catalogue::{names, rows};
use crate::diagnostic::{Diagnostic, Span};
use crate::model::source::{Emission, Table, row_of};
use crate::model::tied::TiedRow;
use crate::syntax::spell_word;
use crate::syntax::tree::{Distribution, Entry, ExprKind, Form, Key, Name, Value};
use foldhash::{HashMap, HashMapExt};
use std::collections::BTreeMap;
use std::sync::Arc;

/// How many of the contexts that a table lacks are named.
const MOST_MISSING_SHOWN: usize = 6;

/// A table with more rounded rows than this gets one warning for all.
const MOST_ROUNDED_SHOWN: usize = 4;

/// A table as it is filled.
struct Rows {
    size: usize,
    probabilities: Vec<f64>,
    fixed: Vec<bool>,
    tied: BTreeMap<usize, Arc<TiedRow>>,
}

impl Rows {
    fn set(&mut self, contexts: impl Iterator<Item = usize>, row: Row, fixed: bool) {
        let tied = row.tied.map(Arc::new);
        for context in contexts {
            for &(symbol, probability) in &row.entries {
                self.probabilities[context * self.size + symbol as usize] = probability;
            }
            self.fixed[context] = fixed;
            self.tied.extend(tied.clone().map(|tied| (context, tied)));
        }
    }
}

impl Evaluator<'_> {
    /// An emission without a name.
    pub(super) fn symbol_table(
        &mut self,
        order: u32,
        distribution: &Distribution,
        subject: Subject,
    ) -> Option<Emission> {
        let size = self.model.alphabet.size();
        let contexts = size.max(1).pow(order);
        let mut rows = Rows {
            size,
            probabilities: vec![0.0; contexts * size],
            fixed: vec![false; contexts],
            tied: BTreeMap::new(),
        };
        match &distribution.form {
            Form::Map(entries) if order > 0 && self.is_table(entries, distribution) => {
                let earlier = self.diagnostics.len();
                self.untrained(distribution.fixed.then_some(Untrained::Fixed), |this| {
                    this.fill_contexts(&mut rows, order as usize, entries, distribution)
                });
                self.merge_rounded_rows(earlier, distribution);
            }
            _ => {
                let row = self.row(distribution, &mut Keys::Symbols, subject);
                self.doubts.emissions |= !row.is_usable();
                rows.set(0..contexts, row, distribution.fixed);
            }
        }
        self.spend(rows.tied.len(), cost::ITEM / 4, &distribution.span);
        let probabilities = rows.probabilities;
        let table = Table::Symbols {
            order,
            probabilities,
        };
        (size > 0).then(|| Emission {
            tied: rows.tied,
            ..Emission::new(table, rows.fixed, &distribution.span)
        })
    }

    /// Leaves one warning where a table, whose diagnostics start at `first`, has caused many.
    fn merge_rounded_rows(&mut self, first: usize, table: &Distribution) {
        let own = &self.diagnostics[first..];
        if own.len() > MOST_ROUNDED_SHOWN && !own.iter().any(Diagnostic::is_error) {
            let merged = rows::many_rounded(own[0].clone(), own.len(), table.form_span.start);
            self.diagnostics.truncate(first);
            self.diagnostics.push(merged);
        }
    }

    /// Whether a map lists contexts with their rows, and is not one row for all contexts.
    fn is_table(&mut self, entries: &[Entry], distribution: &Distribution) -> bool {
        let values = || entries.iter().map(|entry| entry.value.as_ref());
        let mut is_row = |value: &Value| match value {
            Value::Number(expr) if let Some(name) = expr.name() => {
                !matches!(self.bound_at(name), Some(Bound::Number(_) | Bound::Tied(_)))
            }
            _ => self.lone_symbol(value).is_some(),
        };
        values().any(|value| matches!(value, Some(Value::Row(_))))
            || !distribution.normalize && values().all(|value| value.is_some_and(&mut is_row))
    }

    /// A value that is one symbol or a set, as a row.
    fn lone_symbol(&self, value: &Value) -> Option<Distribution> {
        let Value::Number(expr) = value else {
            return None;
        };
        let is_symbol = self.names.symbols.contains_key(self.text(&expr.span));
        let key = match &expr.kind {
            ExprKind::Name(name) => {
                let held = self.bound(&name.name);
                let is_number = matches!(held, Some(Bound::Number(_) | Bound::Tied(_)));
                (is_symbol || !is_number).then(|| (**name).clone())?
            }
            ExprKind::Number(_) if is_symbol => {
                Name::read(self.source, expr.span.clone(), false).into()
            }
            _ => return None,
        };
        Some(Distribution::of(key))
    }

    fn fill_contexts(
        &mut self,
        rows: &mut Rows,
        order: usize,
        entries: &[Entry],
        table: &Distribution,
    ) {
        let mut listed: HashMap<Option<usize>, &Span> = HashMap::with_capacity(entries.len());
        let mut others = None;
        let mut has_every_context = true;
        for entry in entries {
            let (row, fixed) = self.context_row(entry, table);
            let span = entry.key.span();
            let Some(context) = self.context(&entry.key, order) else {
                has_every_context = false;
                continue;
            };
            if let Some(first) = listed.insert(context, span) {
                self.report_repeat(span, first);
                has_every_context = false;
            }
            match context {
                Some(context) => rows.set([context].into_iter(), row, fixed),
                None => others = Some((row, fixed)),
            }
        }
        let unlisted =
            (0..rows.fixed.len()).filter(|&context| !listed.contains_key(&Some(context)));
        if let Some((row, fixed)) = others {
            return rows.set(unlisted, row, fixed);
        }
        let missing = rows.fixed.len() - listed.len();
        self.doubts.emissions |= missing > 0;
        if missing > 0 && has_every_context {
            let alphabet = &self.model.alphabet;
            let spell = |row| spell_word(&alphabet.symbols, &alphabet.context(row, order as u32));
            let first: Vec<String> = unlisted.take(MOST_MISSING_SHOWN).map(spell).collect();
            let brace = table.form_span.start..table.form_span.start + 1;
            self.report(rows::missing_contexts(&brace, &first, missing));
        }
    }

    fn context_row(&mut self, entry: &Entry, table: &Distribution) -> (Row, bool) {
        let lone_symbol = entry.value.as_ref().and_then(|it| self.lone_symbol(it));
        let distribution = match (&entry.value, &lone_symbol) {
            (Some(Value::Row(distribution)), _) => distribution,
            (_, Some(distribution)) => distribution,
            _ => {
                self.doubts.emissions = true;
                self.report(rows::number_for_row(&entry.span));
                return (Row::default(), false);
            }
        };
        let subject = Subject::Context(self.text(entry.key.span()));
        let normalize = distribution.normalize || table.normalize;
        let row = self.row_with(distribution, normalize, &mut Keys::Symbols, subject);
        self.doubts.emissions |= !row.is_usable();
        (row, distribution.fixed || table.fixed)
    }

    /// The number of a context's row, or `Some(None)` for `_`.
    fn context(&mut self, key: &Key, order: usize) -> Option<Option<usize>> {
        let name = match key {
            Key::Others(_) => return Some(None),
            Key::Name(reference) if reference.indexes.is_empty() => &reference.name,
            _ => return self.fail(rows::bad_context(key.span())),
        };
        let word = self.word(name, "context")?;
        if word.len() != order {
            let error = names::context_length(&name.text, &name.span, word.len(), order);
            return self.fail(error);
        }
        Some(Some(row_of(&word, self.model.alphabet.size())))
    }
}
