//! The masked stretches of a DNA sequence, as a constraint on its paths.

use crate::runtime::{Constraint, Run};
use crate::tables::Tables;
use std::ops::Range;
use std::sync::Arc;

/// The sets of nodes: all of them, and those that may emit a masked stretch.
type Sets = Arc<[Vec<bool>; 2]>;
const PLAIN: u32 = 0;
const MASKED: u32 = 1;

/// Where a model's `mask` statement applies in one sequence.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Mask {
    sets: Sets,
    runs: Vec<Run>,
}

/// Finds the [`Mask`] of one sequence in its text, which may come in pieces.
#[derive(Clone)]
pub struct Masker {
    sets: Sets,
    shortest: usize,
    /// The letters so far.
    length: usize,
    has_upper_case: bool,
    /// The runs of lower case or `N`, and those of `N` alone.
    masked: Stretches,
    unknown: Stretches,
}

#[derive(Clone, Default)]
struct Stretches {
    found: Vec<Range<usize>>,
    /// Where the stretch that is not over yet began.
    start: usize,
}

impl Mask {
    /// For [`Evidence::constraint`](crate::Evidence::constraint).
    pub fn constraint(&self) -> Constraint<'_> {
        Constraint {
            sets: &*self.sets,
            runs: &self.runs,
        }
    }

    /// The mask that gave a [`constraint`](Self::constraint).
    pub fn of_constraint(constraint: Constraint) -> Option<Self> {
        Some(Self {
            sets: Arc::new(constraint.sets.to_vec().try_into().ok()?),
            runs: constraint.runs.to_vec(),
        })
    }

    /// Keeps some positions.
    pub fn cut(&mut self, range: &Range<usize>) {
        self.runs = Run::inside(&self.runs, range).collect();
    }
}

impl Masker {
    /// `None` if the model has no `mask` statement.
    pub fn new(tables: &Tables) -> Option<Self> {
        let rule = tables.mask.as_ref()?;
        let allowed = (tables.nodes.iter()).map(|it| rule.states.binary_search(&it.state).is_err());
        Some(Self {
            sets: Arc::new([vec![true; tables.nodes.len()], allowed.collect()]),
            shortest: rule.shortest.max(1) as usize,
            length: 0,
            has_upper_case: false,
            masked: Stretches::default(),
            unknown: Stretches::default(),
        })
    }

    /// The mask of a whole text, which has this many `symbols`.
    pub fn of_text(tables: &Tables, text: &[u8], symbols: usize) -> Result<Option<Mask>, String> {
        let Some(mut masker) = Self::new(tables) else {
            return Ok(None);
        };
        masker.push(text);
        masker.finish(symbols)
    }

    /// Reads the next piece of text.
    pub fn push(&mut self, text: &[u8]) {
        for letter in text.iter().filter(|byte| byte.is_ascii_alphabetic()) {
            if !letter.eq_ignore_ascii_case(&b'N') {
                self.unknown.end_at(self.length, self.shortest);
                if letter.is_ascii_uppercase() {
                    self.masked.end_at(self.length, self.shortest);
                    self.has_upper_case = true;
                }
            }
            self.length += 1;
        }
    }

    /// `None` if nothing is masked. The text must have one letter for each of its `symbols`.
    pub fn finish(self, symbols: usize) -> Result<Option<Mask>, String> {
        // A record that is all in lower case was only typed that way.
        let mut stretches = match self.has_upper_case {
            true => self.masked,
            false => self.unknown,
        };
        stretches.end_at(self.length, self.shortest);
        if stretches.found.is_empty() {
            return Ok(None);
        } else if self.length != symbols {
            let cause = "the model's `mask` needs one letter for each base";
            return Err(format!("{cause}; write `N` where a base is missing"));
        }
        let edges = (stretches.found.iter()).flat_map(|it| [(it.start, PLAIN), (it.end, MASKED)]);
        let runs = edges.chain([(symbols, PLAIN)]).filter(|&(end, _)| end > 0);
        let mut runs = Vec::from_iter(runs.map(|(end, set)| Run { end, set }));
        runs.dedup_by_key(|run| run.end);
        let sets = self.sets;
        Ok(Some(Mask { sets, runs }))
    }
}

impl Stretches {
    /// The letter at this position belongs to no stretch.
    fn end_at(&mut self, position: usize, shortest: usize) {
        if position - self.start >= shortest {
            self.found.push(self.start..position);
        }
        self.start = position + 1;
    }
}
