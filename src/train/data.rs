//! The sequences that a model learns from, and one pass over them.

use super::options::Method;
use super::sample::Sample;
use super::trellis::{Builder, Trellis};
use super::window::{self, Window};
use crate::annotation::labels::{Labels, Sequence, Tally};
use crate::annotation::walker::Piece;
use crate::compile::TrainableTables;
use crate::error::Error;
use crate::runtime::{Counts, Engine, Evidence, InstructionSet, NoPath, Values};
use crate::tables::{CodesRef, RowFormat, Tables, each_width};
use itertools::Itertools;
use std::cell::LazyCell;
use std::sync::Arc;

/// The engine takes this many records at a time, which bounds the memory that it needs for them.
const RECORDS_AT_ONCE: usize = 1 << 15;

/// Sequences made ready for many passes.
pub struct Data<'a> {
    pub(crate) sequences: &'a [Sequence<'a>],
    gap: usize,
    pub(crate) instructions: InstructionSet,
    /// Is called with a number of symbols each time that many more are done.
    pub(crate) advance: Arc<dyn Fn(usize) + Send + Sync>,
    counter: Counter,
    /// With labels: the pieces in which they leave little open.
    trellis: Option<Trellis>,
    /// What the engine runs. With `None`, that is each whole sequence.
    windows: Option<Vec<Window>>,
    /// The sets of nodes that the labels, or else the sequences' own constraints, allow somewhere.
    pub(super) sets: Vec<Vec<bool>>,
    pub(super) sample: Sample,
    symbols: usize,
}

/// What counts the paths that fit an annotation. The results are the same but for rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    /// For each piece of a sequence, the one that is faster.
    Fastest,
    /// The paths are worked out once and kept, as far as memory allows.
    Trellis,
    /// Every pass runs the whole model.
    Engine,
}

/// What one pass over some sequences found.
#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    pub symbols: u64,
    /// Over all the paths that fit or, for Viterbi training, of the best.
    pub ln_p: f64,
    pub counts: Counts,
}

/// A sequence that the model cannot emit.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct CannotEmit {
    /// An index into the sequences.
    pub sequence: usize,
    pub cause: NoPath,
    message: String,
}

impl From<CannotEmit> for Error {
    fn from(CannotEmit { cause, message, .. }: CannotEmit) -> Self {
        Self::NoPath { cause, message }
    }
}

impl<'a> Data<'a> {
    /// Sequences without an annotation. `gap` is as for [`Engine::with_gap`].
    pub fn unlabelled(sequences: &'a [Sequence<'a>], gap: usize) -> Result<Self, Error> {
        let symbols = sequences.iter().map(|it| it.evidence.len()).sum();
        if symbols == 0 {
            return Err(Error::Input("there are no symbols to train on".into()));
        }
        let constraints = sequences.iter().filter_map(|it| it.evidence.constraint);
        let sets = constraints.flat_map(|it| it.sets).unique().cloned();
        Ok(Self {
            sequences,
            gap,
            instructions: InstructionSet::Avx512,
            advance: Arc::new(|_| {}),
            counter: Counter::Fastest,
            trellis: None,
            windows: None,
            sets: sets.collect(),
            sample: Sample::default(),
            symbols,
        })
    }

    /// About this many `positions` of unlabelled data, in windows of at most `size`.
    pub(crate) fn part(&self, positions: usize, size: usize) -> Self {
        let windows = window::sample(self.sequences, positions, size);
        Self {
            advance: self.advance.clone(),
            trellis: None,
            symbols: windows.iter().map(Window::len).sum(),
            windows: Some(windows),
            sets: self.sets.clone(),
            sample: Sample::default(),
            ..*self
        }
    }

    /// Chooses the counter for a later [`labelled`](Self::labelled).
    pub fn with_counter(self, counter: Counter) -> Self {
        Self { counter, ..self }
    }

    /// Makes a later [`labelled`](Self::labelled) keep a sample of about this many positions.
    pub(crate) fn keep_sample(&mut self, positions: usize) {
        self.sample = Sample::new(positions, self.symbols);
    }

    /// How many positions the sample has.
    pub(crate) fn sample_size(&self) -> usize {
        self.sample.positions()
    }

    /// Keeps the paths that fit an annotation, and leaves out the spans where none does. The labels
    /// must have been made for `tables`.
    pub fn labelled(
        mut self,
        tables: &TrainableTables,
        mut labels: Labels,
    ) -> Result<(Self, Tally), Error> {
        let mut sample = std::mem::take(&mut self.sample);
        let engine = LazyCell::new(|| self.engine(tables));
        let mut builder = Builder::new(tables, self.counter == Counter::Trellis);
        let (mut pieces, mut open) = (Vec::new(), Vec::new());
        for (index, sequence) in self.sequences.iter().enumerate() {
            let (symbols, length) = (sequence.evidence.symbols, sequence.evidence.len());
            if has_unknown(symbols, tables) {
                let between_gaps = engine.pieces(sequence.evidence.slice(0..length));
                pieces.extend(between_gaps.into_iter().map(|it| Piece::new(it, false)));
            } else if length > 0 || tables.has_end {
                pieces.push(Piece::new(0..length, false));
            }
            let (constraint, walker) = labels.fit(sequence, &mut pieces)?;
            let may_keep =
                self.counter != Counter::Engine && matches!(sequence.evidence.values, Values::None);
            for piece in pieces.drain(..) {
                // This gives the caller a chance to cancel.
                (self.advance)(0);
                sample.offer(index, &piece, constraint.runs);
                // An empty record counts if the model can go from `begin` to `end` without a symbol.
                let is_possible =
                    length > 0 || walker.walk(symbols, constraint, &piece, &mut ()).is_none();
                if is_possible && !(may_keep && builder.add(walker, symbols, constraint, &piece)) {
                    let whole = piece.range.clone();
                    open.push(Window::new(index, &piece, whole, constraint.runs));
                }
            }
        }
        let is_region = self.sequences.iter().any(|it| it.region_start.is_some());
        let (sets, tally) = labels.finish(is_region)?;
        (self.trellis, self.windows) = (Some(builder.finish()), Some(open));
        (self.sets, self.sample, self.symbols) = (sets, sample, tally.symbols);
        Ok((self, tally))
    }

    pub(crate) fn has_labels(&self) -> bool {
        self.trellis.is_some()
    }

    /// Whether the records give their emissions, in place of observations.
    pub(crate) fn has_likelihoods(&self) -> bool {
        matches!(
            self.sequences[0].evidence.values,
            Values::Likelihoods { .. }
        )
    }

    /// For the alphabet, if there is one, and then for each track: whether all its values are missing.
    pub(crate) fn missing_columns(&self, tables: &Tables) -> Vec<bool> {
        let (format, missing) = (RowFormat::new(&tables.tracks), tables.alphabet.any());
        let has_value = |record: Evidence, track: Option<usize>| match (record.values, track) {
            (Values::Likelihoods { .. }, _) => !record.is_empty(),
            (Values::Tracks(rows), Some(track)) => {
                (0..rows.len()).any(|row| !format.value(rows, row, track).is_nan())
            }
            _ => record.symbols.iter().any(|code| code != missing),
        };
        let symbols = (!tables.alphabet.is_absent()).then_some(None);
        let columns = symbols
            .into_iter()
            .chain((0..tables.tracks.len()).map(Some));
        let is_missing = |column| {
            !self
                .sequences
                .iter()
                .any(|it| has_value(it.evidence, column))
        };
        columns.map(is_missing).collect()
    }

    /// How many symbols a pass goes over.
    pub fn symbols(&self) -> usize {
        self.symbols
    }

    /// How many of those the [`Counter::Trellis`] counts.
    pub fn symbols_in_trellis(&self) -> usize {
        let others = |windows: &Vec<Window>| windows.iter().map(Window::len).sum();
        self.symbols - self.windows.as_ref().map_or(self.symbols, others)
    }

    /// Counts how often each transition and emission is used.
    pub fn pass(&self, tables: &TrainableTables, method: Method) -> Result<Pass, CannotEmit> {
        let mut counts = Counts::zeros(tables);
        let ln_p = self.run_trellis(tables, method, &mut counts)
            + self.run_engine(tables, |engine, it| method.count(engine, it, &mut counts))?;
        Ok(Pass {
            symbols: self.symbols as u64,
            ln_p,
            counts,
        })
    }

    /// The ln P of a [`pass`](Self::pass), for less work where the counts can be skipped.
    pub(super) fn ln_p(&self, tables: &TrainableTables, method: Method) -> Result<f64, CannotEmit> {
        if method == Method::Viterbi {
            return Ok(self.pass(tables, method)?.ln_p);
        }
        let ln_p = self.run_trellis(tables, method, &mut Counts::zeros(tables));
        Ok(ln_p + self.run_engine(tables, Engine::score_all)?)
    }

    pub(super) fn engine(&self, tables: &Tables) -> Engine {
        let advance = self.advance.clone();
        Engine::new(tables.clone())
            .with_instructions(self.instructions)
            .with_gap(self.gap)
            .with_progress(move |symbols| advance(symbols))
    }

    /// A window as a record, with its labels or else with its sequence's own constraint.
    pub(super) fn record<'w>(&'w self, window: &'w Window) -> Evidence<'w> {
        let own = self.sequences[window.sequence].evidence.constraint;
        let labels = self.has_labels().then_some(&*self.sets);
        window.record(self.sequences, labels.or(own.map(|it| it.sets)))
    }

    fn run_trellis(&self, tables: &Tables, method: Method, counts: &mut Counts) -> f64 {
        self.trellis.as_ref().map_or(0.0, |trellis| {
            (self.advance)(self.symbols_in_trellis());
            trellis.count(tables, method, counts)
        })
    }

    fn run_engine(
        &self,
        tables: &Tables,
        mut job: impl FnMut(&Engine, &[Evidence]) -> Vec<Result<f64, NoPath>>,
    ) -> Result<f64, CannotEmit> {
        let engine = LazyCell::new(|| self.engine(tables));
        let count = self.windows.as_ref().map_or(self.sequences.len(), Vec::len);
        let record = |index: usize| match &self.windows {
            Some(windows) => self.record(&windows[index]),
            None => self.sequences[index].evidence,
        };
        let mut ln_p = 0.0;
        for first in (0..count).step_by(RECORDS_AT_ONCE) {
            let records = Vec::from_iter((first..count.min(first + RECORDS_AT_ONCE)).map(record));
            for (outcome, index) in job(&engine, &records).into_iter().zip(first..) {
                ln_p += outcome.map_err(|cause| self.cannot_emit(index, cause))?;
            }
        }
        Ok(ln_p)
    }

    /// Describes the failure of one of the engine's records.
    fn cannot_emit(&self, index: usize, mut cause: NoPath) -> CannotEmit {
        let window = self.windows.as_ref().map(|windows| &windows[index]);
        let sequence = window.map_or(index, |it| it.sequence);
        cause.position += window.map_or(0, |it| it.piece.range.start);
        let record = &self.sequences[sequence];
        let position = record.region_start.unwrap_or(0) + cause.position + 1;
        let why = match cause.position == record.evidence.len() {
            true => "goes on to `end` after its last symbol".into(),
            false => format!("reaches position {position}"),
        };
        let name = record.name;
        CannotEmit {
            sequence,
            cause,
            message: format!(
                "the model cannot emit `{name}`: no path {why}, and training keeps every zero"
            ),
        }
    }
}

/// Whether a sequence may have an assembly gap.
fn has_unknown(symbols: CodesRef, tables: &Tables) -> bool {
    tables.alphabet.is_nucleotide()
        && each_width!(CodesRef, symbols, codes => codes.contains(&(tables.alphabet.any() as _)))
}
