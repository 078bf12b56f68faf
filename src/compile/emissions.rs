//! The table that each node emits from, and the way back from its counts.

use super::problems::{Fallible, all};
use super::words::Choice;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::limits::cost;
use crate::diagnostic::catalogue::{compile as catalogue, limits};
use crate::model::{SourceModel, Table, row_of};
use crate::tables::{Emission, Side};
use itertools::Itertools;

/// Where a table comes from.
#[derive(Clone, Debug)]
pub(super) struct Source {
    /// An index into [`SourceModel::emissions`].
    pub emission: usize,
    /// An index into the patterns: the use of the emission that this table is part of.
    pub pattern: usize,
    pub shape: Shape,
    pub minus: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// The emission's rows, without the symbols that would end one of these words.
    Rows { except: Vec<Vec<u32>> },
    /// One symbol of a word.
    Step(Vec<Choice>),
}

/// The table of each source.
pub(super) fn tables(model: &SourceModel, sources: &[Source]) -> Fallible<Vec<Emission>> {
    let mut entries = 0_usize;
    let written = model
        .emissions
        .iter()
        .map(|it| it.table.probabilities().len());
    let written: usize = written.sum();
    for source in sources {
        entries = entries.saturating_add(source.entries(model));
        // `except` and the minus strand make tables beyond those that the model has counted.
        let extra =
            (entries.saturating_sub(written) as u64).saturating_mul(cost::EMISSION_ENTRY / 2);
        let megabytes = model.memory.saturating_add(extra) / 1_000_000;
        (limits::EMISSION_ENTRIES.check(entries, &source.span))
            .and_then(|()| limits::MEMORY.check(megabytes as usize, &source.span))
            .map_err(|error| vec![*error])?;
    }
    all(sources.iter().map(|source| source.table(model)))
}

/// An emission of single symbols as it is written.
pub(super) fn written(table: &Table) -> Emission {
    Emission {
        order: table.order(),
        side: Side::Before,
        probabilities: table.probabilities().to_vec(),
    }
}

impl Source {
    pub fn is_step(&self) -> bool {
        matches!(self.shape, Shape::Step(_))
    }

    /// `except` must see all but the last symbol of its longest word.
    fn order(&self, model: &SourceModel) -> u32 {
        match &self.shape {
            Shape::Rows { except } => (except.iter().map(|word| word.len() as u32 - 1))
                .fold(model.emissions[self.emission].table.order(), u32::max),
            Shape::Step(_) => 0,
        }
    }

    fn entries(&self, model: &SourceModel) -> usize {
        // An alphabet of one symbol would otherwise let any order through.
        match self.order(model) {
            order @ ..usize::BITS => model.alphabet.size().saturating_pow(order + 1),
            _ => usize::MAX,
        }
    }

    fn table(&self, model: &SourceModel) -> Fallible<Emission> {
        let mut probabilities = match &self.shape {
            Shape::Rows { except } => self.rescaled(model, except)?,
            Shape::Step(choices) => {
                let mut row = vec![0.0; model.alphabet.size()];
                for choice in choices {
                    row[choice.symbol as usize] = choice.probability;
                }
                row
            }
        };
        let mut side = Side::Before;
        if self.minus {
            // In the order ACGT, complementing every symbol of an index counts it from the other end.
            probabilities.reverse();
            side = Side::After;
        }
        Ok(Emission {
            order: self.order(model),
            side,
            probabilities,
        })
    }

    /// Flags the entries of the plus strand's table that end one of the words.
    fn forbidden(&self, model: &SourceModel, except: &[Vec<u32>]) -> Vec<bool> {
        let size = model.alphabet.size();
        let mut flags = vec![false; self.entries(model)];
        for word in except {
            let period = size.pow(word.len() as u32);
            (flags[row_of(word, size)..].iter_mut().step_by(period)).for_each(|flag| *flag = true);
        }
        flags
    }

    fn rescaled(&self, model: &SourceModel, except: &[Vec<u32>]) -> Fallible<Vec<f64>> {
        let size = model.alphabet.size();
        let written = model.emissions[self.emission].table.probabilities();
        let mut table = written.repeat(self.entries(model) / written.len());
        let forbidden = self.forbidden(model, except);
        let rows = table.chunks_mut(size).zip(forbidden.chunks(size));
        for (context, (row, forbidden)) in rows.enumerate().filter(|(_, r)| r.1.contains(&true)) {
            let left = allowed_sum(row, forbidden);
            if left == 0.0 {
                let context = self.spell_context(model, context);
                return Err(vec![catalogue::emptied_row(&self.span, &context)]);
            }
            for (entry, &forbidden) in row.iter_mut().zip(forbidden) {
                *entry = if forbidden { 0.0 } else { *entry / left };
            }
        }
        Ok(table)
    }

    fn spell_context(&self, model: &SourceModel, context: usize) -> String {
        let alphabet = &model.alphabet;
        let codes = alphabet.context(context, self.order(model));
        let separator = if alphabet.runs_together() { "" } else { " " };
        codes.iter().map(|&it| alphabet.spell(it)).join(separator)
    }

    /// Adds the counts of this source's table to those of its emission.
    pub fn pool(&self, model: &SourceModel, counts: &[f64], pooled: &mut [f64]) {
        let mut counts = counts.to_vec();
        if self.minus {
            counts.reverse();
        }
        match &self.shape {
            Shape::Rows { except } => {
                let written = model.emissions[self.emission].table.probabilities();
                let size = model.alphabet.size();
                let forbidden = self.forbidden(model, except);
                let rows = (counts.chunks_mut(size).zip(forbidden.chunks(size)))
                    .zip(written.chunks(size).cycle());
                for ((counts, forbidden), row) in rows {
                    add_rejected_draws(counts, row, forbidden);
                }
                for (index, count) in counts.iter().enumerate() {
                    pooled[index % written.len()] += count;
                }
            }
            Shape::Step(choices) => {
                for choice in choices {
                    if let Some(word) = choice.word {
                        pooled[word] += counts[choice.symbol as usize];
                    }
                }
            }
        }
    }
}

fn allowed_sum(row: &[f64], forbidden: &[bool]) -> f64 {
    (row.iter().zip(forbidden))
        .filter_map(|(entry, &forbidden)| (!forbidden).then_some(entry))
        .sum()
}

/// A rescaled row is the written row, drawn from until the draw is allowed. Counting the draws that
/// are expected to have been thrown away makes scaling the counts a true EM step for the written row.
pub(super) fn add_rejected_draws(counts: &mut [f64], row: &[f64], forbidden: &[bool]) {
    let draws = allowed_sum(counts, forbidden) / allowed_sum(row, forbidden);
    for ((count, entry), &forbidden) in counts.iter_mut().zip(row).zip(forbidden) {
        if forbidden {
            *count = draws * entry;
        }
    }
}
