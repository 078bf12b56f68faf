//! What states, shared emissions and the null model emit.

use super::Evaluator;
use super::link::{Draft, Origin};
use super::row::{Keys, Subject, Words};
use crate::diagnostic::catalogue::names::Wanted;
use crate::diagnostic::catalogue::rows;
use crate::model::{Emission, Table};
use crate::syntax::tree::{self, Distribution, EmissionKind, Emits, Form, Reference};

impl Evaluator<'_> {
    pub(super) fn define_state(&mut self, state: &tree::State) {
        let name = self
            .spell(&state.name)
            .unwrap_or(self.text(&state.name.span).into());
        let parts = self.parts(&state.emits, Subject::Emissions(&name), None);
        let duration = state.lasts.as_ref().and_then(|lasts| self.duration(lasts));
        if let Some(&index) = self.names.states.get(&*name) {
            self.drafts.states.push((index, parts, duration));
        }
    }

    pub(super) fn define_visible(&mut self, reference: &Reference) {
        let state = self
            .spell(reference)
            .and_then(|name| self.names.states.get(&*name).copied());
        let Some((state, symbol)) = state.zip(self.symbol(reference, Wanted::Symbol)) else {
            self.doubts.emissions = true;
            return;
        };
        let mut probabilities = vec![0.0; self.model.alphabet.size()];
        probabilities[symbol as usize] = 1.0;
        let part = Draft {
            origin: Origin::Own(self.model.emissions.len()),
            except: Vec::new(),
            span: reference.span.clone(),
        };
        self.model.emissions.push(Emission {
            name: None,
            table: Table::Symbols {
                order: 0,
                probabilities,
            },
            fixed: vec![true],
            span: reference.span.clone(),
            turn: self.turn(),
        });
        self.drafts.states.push((state, vec![part], None));
    }

    pub(super) fn define_shared(&mut self, reference: &Reference, emits: &Emits) {
        let name = self
            .spell(reference)
            .unwrap_or(self.text(&reference.span).into());
        let parts = self.parts(emits, Subject::Emissions(&name), Some(&name));
        if let Some(&(index, _)) = self.names.emissions.get(&*name) {
            self.drafts.define_shared(index, parts);
        }
    }

    pub(super) fn define_null(&mut self, emits: &Emits) {
        let parts = self.parts(emits, Subject::Emissions("null"), None);
        self.drafts.null = Some((parts, emits.span.clone()));
    }

    /// The parts that have no error. `name` is that of the `emission` that they make up.
    fn parts(&mut self, emits: &Emits, subject: Subject, name: Option<&str>) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for part in &emits.parts {
            let except = part
                .except
                .iter()
                .filter_map(|word| self.word(word, "word"))
                .collect();
            match self.origin(&part.emission, subject, name) {
                Some(origin) => drafts.push(Draft {
                    origin,
                    except,
                    span: part.span.clone(),
                }),
                None => self.doubts.emissions = true,
            }
        }
        drafts
    }

    /// The index of the shared emission that this one is the name of.
    pub(super) fn shared_emission(&mut self, emission: &tree::Emission) -> Option<usize> {
        let (EmissionKind::Symbol, Form::One(reference)) =
            (&emission.kind, &emission.distribution.form)
        else {
            return None;
        };
        let name = self.spell(reference)?;
        Some(self.names.emissions.get(&*name)?.0)
    }

    fn origin(
        &mut self,
        emission: &tree::Emission,
        subject: Subject,
        name: Option<&str>,
    ) -> Option<Origin> {
        let distribution = &emission.distribution;
        if let Some(shared) = self.shared_emission(emission) {
            if distribution.fixed {
                self.report(rows::fixed_use(
                    self.text(&distribution.form_span),
                    &emission.span,
                ));
            }
            return Some(Origin::Shared(shared));
        }
        let (table, fixed) = match &emission.kind {
            EmissionKind::Symbol => self.symbol_table(0, distribution, subject)?,
            EmissionKind::Order(order) => {
                let order = self.order(order)?;
                self.symbol_table(order, distribution, subject)?
            }
            EmissionKind::Words => (
                self.word_table(distribution, subject)?,
                vec![distribution.fixed],
            ),
        };
        self.model.emissions.push(Emission {
            name: name.map(str::to_owned),
            table,
            fixed,
            span: emission.span.clone(),
            turn: self.turn(),
        });
        Some(Origin::Own(self.model.emissions.len() - 1))
    }

    fn word_table(&mut self, distribution: &Distribution, subject: Subject) -> Option<Table> {
        let mut keys = Keys::Words(Words::default());
        let row = self.row(distribution, &mut keys, subject);
        let Keys::Words(words) = keys else {
            unreachable!("the kind of keys does not change");
        };
        let entries = row
            .entries
            .iter()
            .map(|&(key, probability)| (words.list[key as usize].clone(), probability));
        let (words, probabilities) = entries.unzip();
        (row.has_every_key && !row.entries.is_empty()).then_some(Table::Words {
            words,
            probabilities,
        })
    }
}
