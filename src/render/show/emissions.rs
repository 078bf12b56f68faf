//! Emission tables, and their scores against the null.

use super::Overview;
use crate::analysis::number::{counted, fixed, short};
use crate::analysis::trellis;
use crate::model::{Part, SourceModel, State, Table};
use crate::render::canvas::shown;
use crate::render::diagram::lasts;
use crate::render::grid::Grid;
use crate::tables::CodesRef;
use itertools::chain;
use std::mem::take;

/// In a summary, a table with more contexts or symbols than this is described and not printed.
const MOST_CONTEXTS: usize = 16;
const MOST_SYMBOLS: usize = 26;

/// A number for each symbol in each context, or for each word.
pub enum Numbers<'a> {
    /// With the order of the table.
    Symbols(u32, Vec<f64>),
    Words(Vec<(&'a [u32], f64)>),
}

impl<'a> Numbers<'a> {
    fn probabilities(model: &'a SourceModel, emission: usize) -> Self {
        match &model.emissions[emission].table {
            Table::Symbols {
                order,
                probabilities,
            } => Self::Symbols(*order, probabilities.clone()),
            Table::Words {
                words,
                probabilities,
            } => {
                let words = words.iter().map(Vec::as_slice);
                Self::Words(words.zip(probabilities.iter().copied()).collect())
            }
        }
    }

    /// log₂ of each probability over the null's. A table has the longer of the two memories.
    pub fn bits(overview: &Overview<'a>, emission: usize) -> Option<Self> {
        let (null, alphabet) = (overview.tables.null.as_ref()?, &overview.model.alphabet);
        Some(match Self::probabilities(overview.model, emission) {
            Self::Symbols(order, values) => {
                let entries = values.len().max(null.probabilities.len());
                let pairs = values.iter().cycle().zip(null.probabilities.iter().cycle());
                let bits = pairs.take(entries).map(|(p, q)| (p / q).log2());
                Self::Symbols(order.max(null.order), bits.collect())
            }
            Self::Words(mut words) => {
                for (word, p) in &mut words {
                    let symbol = |at| trellis::emission(alphabet, null, CodesRef::U32(word), at);
                    *p = (*p / (0..word.len()).map(symbol).product::<f64>()).log2();
                }
                Self::Words(words)
            }
        })
    }
}

impl<'a> Overview<'a> {
    pub(super) fn emissions(&self) -> Vec<String> {
        let numbers = |emission| Some(Numbers::probabilities(self.model, emission));
        let (states, mut grid) = (self.emitting(), Grid::new(2));
        for (state, _) in self.sample(&states, "state").0 {
            for (name, part) in parts(state).filter(|(_, part)| !part.except.is_empty()) {
                let words = self.list(part.except.iter().map(|word| self.word(word)));
                grid.push([name, format!("except {words}, with its rows rescaled")]);
            }
            if let Some(duration) = state.duration {
                let lengths = &self.model.durations[duration].lengths;
                grid.push([shown(&state.name), lasts(lengths)]);
            }
        }
        [self.tabulate(numbers, self.model.null, short), grid.lines()].concat()
    }

    pub(super) fn scores(&self) -> Vec<String> {
        let numbers = |emission| Numbers::bits(self, emission);
        match self.model.null {
            Some(_) => self.tabulate(numbers, None, |bits| fixed(bits, 3)),
            None => Vec::new(),
        }
    }

    fn word(&self, codes: &[u32]) -> String {
        shown(&self.model.alphabet.text(CodesRef::U32(codes)))
    }

    /// One matrix of the tables that fit in it, and then a line for each of the others. The
    /// emission of the `null` comes last.
    fn tabulate(
        &self,
        numbers: impl Fn(usize) -> Option<Numbers<'a>>,
        null: Option<usize>,
        text: fn(f64) -> String,
    ) -> Vec<String> {
        let (alphabet, size) = (&self.model.alphabet, self.model.alphabet.size());
        if alphabet.is_absent() {
            return Vec::new();
        }
        let all = self.model.states.iter().flat_map(parts);
        let all = Vec::from_iter(all.map(|(name, part)| (name, part.emission)));
        let (uses, rest) = self.sample(&all, "table");
        let uses = [uses, null.map(|it| ("null".into(), it)).as_slice()].concat();
        let is_short = uses.len() <= super::SAMPLE_ROWS / 2;
        let most_contexts = MOST_CONTEXTS / if is_short { 1 } else { 4 };
        let fits = |values: &[f64]| size <= MOST_SYMBOLS && values.len() <= most_contexts * size;
        let symbols = || alphabet.symbols.iter().map(|symbol| shown(symbol));
        let highest = |mut entries: Vec<(String, f64)>| {
            entries.sort_by(|a, b| b.1.total_cmp(&a.1));
            self.list(entries.iter().map(|it| format!("{} {}", it.0, text(it.1))))
        };
        let (mut rows, mut others) = (Vec::new(), Grid::new(2));
        for (mut name, emission) in uses {
            let summary = match numbers(emission) {
                Some(Numbers::Symbols(order, values)) if self.is_whole || fits(&values) => {
                    for (row, values) in values.chunks(size).enumerate() {
                        // Only the first row has the name.
                        let keys = [take(&mut name), self.word(&alphabet.context(row, order))];
                        let cells = values.iter().copied().map(text);
                        rows.push(Vec::from_iter(keys.into_iter().chain(cells)));
                    }
                    continue;
                }
                Some(Numbers::Symbols(0, values)) => highest(symbols().zip(values).collect()),
                Some(Numbers::Symbols(order, values)) => {
                    format!("order {order}: {}", counted(values.len() / size, "row"))
                }
                Some(Numbers::Words(words)) => {
                    highest(words.iter().map(|it| (self.word(it.0), it.1)).collect())
                }
                None => continue,
            };
            others.push([name, summary]);
        }
        let mut matrix = Grid::new(2);
        if !rows.is_empty() {
            let has_contexts = rows.iter().any(|row| !row[1].is_empty());
            let after = if has_contexts { "after" } else { "" };
            matrix.row(&["state", after], symbols());
        }
        rows.into_iter().for_each(|row| matrix.push(row));
        chain!(matrix.lines(), others.lines(), rest).collect()
    }
}

/// A state's parts, numbered if there are several.
pub(super) fn parts(state: &State) -> impl Iterator<Item = (String, &Part)> {
    let name = |number: usize| match state.parts.len() {
        1 => shown(&state.name),
        _ => format!("{} ({number})", shown(&state.name)),
    };
    (1..).map(name).zip(&state.parts)
}
