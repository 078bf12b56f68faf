//! Distributions: which keys they name, and what share each gets.

use super::evaluator::Evaluator;
use super::keys::Keys;
use super::sum::{Amount, Subject, Term, TermKeys};
use crate::diagnostic::catalogue::names::{self, Wanted};
use crate::diagnostic::catalogue::tied::{self, Untrained};
use crate::diagnostic::catalogue::{habits, rows, syntax, tracks};
use crate::diagnostic::{Edit, Span};
use crate::model::tied::TiedRow;
use crate::syntax::decimal_commas;
use crate::syntax::tree::{Distribution, Entry, Form, Key, Value};
use foldhash::HashMap;

/// An evaluated distribution, or as much of one as errors allow.
#[derive(Default)]
pub struct Row {
    /// The keys of positive probability, each once, in the order written.
    pub entries: Vec<(u32, f64)>,
    /// Its indexes are the keys.
    pub tied: Option<TiedRow>,
    /// Whether every key was understood.
    pub has_every_key: bool,
    /// Every key that is covered, even at probability 0, with its place if it is written out.
    covered: Vec<(u32, Option<Span>)>,
}

impl Row {
    /// Whether no error is in the way of using its entries.
    pub fn is_usable(&self) -> bool {
        self.has_every_key && !self.entries.is_empty()
    }
    /// The tied shape, with indexes into [`entries`](Self::entries) in place of the keys.
    pub fn tied_by_entry(&mut self) -> Option<TiedRow> {
        let mut tied = self.tied.take()?;
        let keys = self.entries.iter().map(|&(key, _)| key as usize);
        let places: HashMap<usize, usize> = keys.zip(0..).collect();
        let shares = tied.terms.iter_mut().flat_map(|term| &mut term.shares);
        shares.for_each(|(key, _)| *key = places[key]);
        Some(tied)
    }
}

impl Evaluator<'_> {
    pub(super) fn row(
        &mut self,
        distribution: &Distribution,
        keys: &mut Keys,
        subject: Subject,
    ) -> Row {
        self.row_with(distribution, distribution.normalize, keys, subject)
    }

    /// A row that may take its `normalize` from the table around it.
    pub(super) fn row_with(
        &mut self,
        distribution: &Distribution,
        normalize: bool,
        keys: &mut Keys,
        subject: Subject,
    ) -> Row {
        let set = match &distribution.form {
            Form::One(name) => self.set_as_row(name),
            _ => None,
        };
        let reason = distribution.fixed.then_some(Untrained::Fixed);
        self.untrained(reason, |this| match set {
            None => this.written_row(distribution, normalize, keys, subject),
            Some(Some(set)) => this.written_row(&set, normalize, keys, subject),
            Some(None) => Row::default(),
        })
    }

    fn written_row(
        &mut self,
        distribution: &Distribution,
        normalize: bool,
        keys: &mut Keys,
        subject: Subject,
    ) -> Row {
        let span = &distribution.form_span;
        let mut row = Row {
            has_every_key: true,
            ..Row::default()
        };
        let Some(mut terms) = self.terms(distribution, keys, &mut row) else {
            return Row::default();
        };
        row.tied = self.tied_row(&mut terms, &distribution.span);
        // A state that may be missing changes no number in a row that names each of its keys.
        let is_named = |entry: &Entry| matches!(entry.key, Key::Name(_));
        let is_exact = row.has_every_key
            && matches!(&distribution.form, Form::Map(entries) if entries.iter().all(is_named));
        row.has_every_key &= !self.may_lack_keys(keys);
        let is_sound = self.share_out(&terms, normalize, span, subject, &mut row.entries);
        if is_sound && (row.has_every_key || is_exact) {
            let name = |key| keys.name(key, &self.model, self.source);
            (self.values).record_row(&distribution.span, &row.entries, name);
        }
        row
    }

    fn terms<'v>(
        &mut self,
        distribution: &'v Distribution,
        keys: &mut Keys,
        row: &mut Row,
    ) -> Option<Vec<Term<'v>>> {
        let span = &distribution.form_span;
        let even = match (&distribution.form, keys) {
            (Form::List(values), keys) => return self.list_terms(values, span, keys, row),
            (Form::Map(entries), keys) => return self.map_terms(entries, span, keys, row),
            (Form::Uniform, keys) => {
                let all = self.every_key(keys, span)?;
                row.covered.extend(all.iter().map(|&key| (key, None)));
                TermKeys::Each(all)
            }
            (Form::One(reference), keys) => {
                let key = self.key(reference, keys, Wanted::SymbolOrEmission)?;
                row.covered.push((key, Some(span.clone())));
                TermKeys::One(Some(key))
            }
            (Form::Family(name, arguments), Keys::Components(mixture)) => {
                TermKeys::One(Some(self.add_family(name, arguments, span, mixture)?))
            }
            (Form::Family(name, _), keys) => {
                let wanted = keys.describe();
                return self.fail(tracks::misplaced_family(&name.text, &name.span, wanted));
            }
            (Form::Tracks(_), _) => return self.fail(tracks::memory_on_track(span)),
        };
        Some(vec![Term::new(even, Amount::Even, span)])
    }

    /// Reports the decimal commas of a row, if taking them for such leaves this many fewer items.
    fn has_decimal_commas(&mut self, span: &Span, surplus: usize) -> bool {
        let edits = decimal_commas(self.source, self.file.tokens_in(span));
        let has_them = !edits.is_empty() && edits.len() == surplus;
        if has_them {
            self.report(syntax::decimal_comma(edits));
        }
        has_them
    }

    /// Reports `{0.9: B, 0.1: P}`, which has the grammar of a mixture of point masses.
    fn has_probabilities_first(&mut self, entries: &[Entry], keys: &Keys) -> bool {
        let is_reversed = |entry: &&Entry| match (&entry.key, &entry.value) {
            (Key::Name(key), Some(Value::Number(expr))) => {
                let is_name = expr.name().is_some_and(|it| self.bound(&it.name).is_none());
                is_name && !key.name.quoted && key.name.text.contains('.')
            }
            _ => false,
        };
        if !is_reversed(&&entries[0]) || matches!(keys, Keys::Components(_)) {
            return false;
        }
        let mut edits = Vec::new();
        for entry in entries.iter().filter(is_reversed) {
            if let (key, Some(value)) = (entry.key.span(), &entry.value) {
                edits.push(Edit::new(key, self.text(value.span())));
                edits.push(Edit::new(value.span(), self.text(key)));
            }
        }
        self.report(habits::probability_first(entries[0].key.span(), edits));
        true
    }

    fn list_terms<'v>(
        &mut self,
        values: &'v [Value],
        span: &'v Span,
        keys: &Keys,
        row: &mut Row,
    ) -> Option<Vec<Term<'v>>> {
        if let Some(Value::Row(inner)) = values.first() {
            return self.fail(rows::row_for_number(&inner.span));
        }
        let all = (self.every_key(keys, span)).filter(|_| !self.may_lack_keys(keys))?;
        let surplus = values.len().wrapping_sub(all.len());
        if surplus != 0 {
            if self.has_error_at(span) || self.has_decimal_commas(span, surplus) {
                return None;
            }
            let thing = match keys {
                Keys::Targets => "emitting state",
                _ => "symbol",
            };
            let name = |&key: &u32| keys.name(key, &self.model, self.source);
            let names: Vec<String> = all.iter().map(name).collect();
            return self.fail(rows::list_length(span, values.len(), thing, &names));
        }
        row.covered.extend(all.iter().map(|&key| (key, None)));
        let term = |(key, value): (u32, &'v Value)| {
            Term::new(TermKeys::One(Some(key)), self.amount(value), value.span())
        };
        Some(all.into_iter().zip(values).map(term).collect())
    }

    fn map_terms<'v>(
        &mut self,
        entries: &'v [Entry],
        span: &Span,
        keys: &mut Keys,
        row: &mut Row,
    ) -> Option<Vec<Term<'v>>> {
        if entries.is_empty() {
            return self.fail(rows::empty_set(self.text(span), span));
        }
        if self.has_probabilities_first(entries, keys) {
            return None;
        }
        let bare = entries.iter().filter(|entry| entry.value.is_none()).count();
        let is_mixed = bare > 0 && bare < entries.len();
        if is_mixed && self.has_decimal_commas(span, bare) {
            return None;
        }
        if let Some(Value::Row(inner)) = &entries[0].value {
            return self.fail(rows::row_for_number(&inner.span));
        }
        let mut terms = Vec::with_capacity(entries.len());
        let mut others: Option<(usize, &Span)> = None;
        for entry in entries {
            let (amount, span) = match &entry.value {
                Some(value) => (self.amount(value), value.span()),
                None if is_mixed => {
                    let key = self.text(&entry.span);
                    self.report(rows::missing_probability(key, &entry.span));
                    (Amount::Failed, &entry.span)
                }
                None => (Amount::Even, &entry.span),
            };
            if let Key::Others(place) = &entry.key
                && let Some((_, first)) = others.replace((terms.len(), place))
            {
                return self.fail(names::key_twice("_", place, first));
            }
            let own = self.term_keys(&entry.key, keys, row);
            terms.push(Term::new(own, amount, span));
        }
        if self.has_repeated_key(row) {
            terms[0].amount = Amount::Failed;
        }
        if let Some((index, span)) = others {
            terms[index].keys = TermKeys::Each(self.unlisted(span, keys, row)?);
            if !row.has_every_key || self.may_lack_keys(keys) {
                terms[index].amount = Amount::Failed;
            }
        }
        Some(terms)
    }

    fn term_keys(&mut self, key: &Key, keys: &mut Keys, row: &mut Row) -> TermKeys {
        let reference = match key {
            Key::Name(reference) => reference,
            Key::Others(_) => return TermKeys::One(None),
            Key::Group(group) => return self.group(group, keys, row),
        };
        let key = match self.set_as_row(reference) {
            // An empty set takes nothing, as `_` does when every key is listed.
            Some(Some(set)) if matches!(&set.form, Form::Map(members) if members.is_empty()) => {
                return TermKeys::Each(Vec::new());
            }
            Some(Some(set)) => return self.group(&set, keys, row),
            Some(None) => None,
            None => self.key(reference, keys, Wanted::Symbol),
        };
        row.has_every_key &= key.is_some();
        (row.covered).extend(key.map(|key| (key, Some(reference.span.clone()))));
        TermKeys::One(key)
    }

    fn group(&mut self, group: &Distribution, keys: &mut Keys, row: &mut Row) -> TermKeys {
        let is_component = matches!(keys, Keys::Components(_))
            && matches!(group.form, Form::Family(..) | Form::One(_));
        if group.fixed && !is_component {
            let start = group.span.start;
            self.report(rows::fixed_part(&(start..start + "fixed".len())));
        }
        let inner = self.row(group, keys, Subject::Other);
        if inner.tied.is_some() {
            self.report(tied::in_inner_row(&group.form_span));
        }
        row.has_every_key &= inner.has_every_key;
        row.covered.extend(inner.covered);
        TermKeys::Group(inner.entries)
    }

    /// Sorts the covered keys, and reports those that are written out twice.
    fn has_repeated_key(&mut self, row: &mut Row) -> bool {
        row.covered
            .sort_by_key(|(key, span)| (*key, span.as_ref().map(|span| span.start)));
        for pair in row.covered.windows(2) {
            if let [(key, Some(first)), (next, Some(second))] = pair
                && key == next
            {
                self.report_repeat(second, first);
                row.has_every_key = false;
                return true;
            }
        }
        false
    }

    /// The keys of `_`, once the others are known and sorted.
    fn unlisted(&mut self, span: &Span, keys: &Keys, row: &mut Row) -> Option<Vec<u32>> {
        let mut unlisted = self.every_key(keys, span)?;
        unlisted.retain(|key| row.covered.binary_search_by_key(key, |it| it.0).is_err());
        row.covered.extend(unlisted.iter().map(|&key| (key, None)));
        Some(unlisted)
    }
}
