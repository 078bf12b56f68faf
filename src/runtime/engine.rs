//! A model made ready to run, and the questions that it answers.

use super::counts::{self, Counts};
use super::emission::{Emissions, PathEmissions};
use super::evidence::{Evidence, NoPath, Path, Values};
use super::filter::{self, FilterColumns, FilterState};
use super::gaps::Piece;
use super::posterior::{self, Groups, Rows};
use super::prepared::{Call, Prepared};
use super::{forward, viterbi, windows};
use crate::tables::{CodesRef, Tables};
use crate::vector::InstructionSet;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

/// The shortest run of `N` that is an assembly gap, unless [`Engine::with_gap`] says otherwise.
pub const DEFAULT_GAP: usize = 50;

/// A model made ready to run.
///
/// It is `Sync`, keeps its buffers between calls, and spreads large jobs over the current rayon
/// pool. Results never depend on the number of threads. A clone is cheap, and shares the prepared
/// model.
///
/// The engine trusts its input, which [`Model`](crate::Model) checks. It panics on a code outside
/// the alphabet, a constraint that does not cover the sequence, values that do not match the model's
/// tracks, a bare family, and a list of records of which only some are likelihoods.
#[derive(Clone)]
pub struct Engine {
    shared: Arc<Shared>,
    gap: usize,
    progress: Option<Arc<dyn Fn(usize) + Send + Sync>>,
}

struct Shared {
    tables: Arc<Tables>,
    instructions: InstructionSet,
    /// The model with its own emissions, and with those that records bring.
    prepared: [OnceLock<Prepared>; 2],
}

impl Engine {
    /// Takes tables that pass [`Tables::validate`], as compiled and loaded ones do.
    pub fn new(tables: impl Into<Arc<Tables>>) -> Self {
        Self {
            shared: Shared::new(tables.into(), InstructionSet::Avx512),
            gap: DEFAULT_GAP,
            progress: None,
        }
    }

    /// Sets the shortest run of `N` that is an assembly gap; 0 means never.
    pub fn with_gap(mut self, length: usize) -> Self {
        self.gap = length;
        self
    }

    /// Uses no instructions beyond these.
    pub fn with_instructions(mut self, instructions: InstructionSet) -> Self {
        self.shared = Shared::new(self.shared.tables.clone(), instructions);
        self
    }

    /// Calls `advance` with a number of symbols each time that many more are done.
    pub fn with_progress(mut self, advance: impl Fn(usize) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(advance));
        self
    }

    /// The model.
    pub fn tables(&self) -> &Tables {
        &self.shared.tables
    }

    /// A call of an algorithm on these records.
    pub(super) fn call(&self, records: &[Evidence]) -> Call<'_> {
        let Shared {
            tables,
            instructions,
            prepared,
        } = &*self.shared;
        let are_given = records
            .iter()
            .any(|record| matches!(record.values, Values::Likelihoods { .. }));
        let emissions = if are_given {
            Emissions::given
        } else {
            Emissions::new
        };
        let prepare = || Prepared::new(emissions(tables.clone(), instructions.level()));
        Call {
            model: prepared[usize::from(are_given)].get_or_init(prepare),
            gap: self.gap,
            progress: self.progress.as_ref().map_or(&|_| (), |advance| &**advance),
        }
    }

    /// The stretches of a sequence between assembly gaps. Each is run as a sequence of its own.
    pub fn pieces<'a>(&self, record: impl Into<Evidence<'a>>) -> Vec<Range<usize>> {
        let records = [record.into()];
        self.call(&records)
            .cut(&records)
            .iter()
            .map(Piece::range)
            .collect()
    }

    /// ln P of a sequence, summed over the paths that fit.
    pub fn score<'a>(&self, record: impl Into<Evidence<'a>>) -> Result<f64, NoPath> {
        self.score_all(&[record.into()])[0]
    }

    /// [`score`](Self::score) for many records, which is much faster for short ones.
    pub fn score_all(&self, records: &[Evidence]) -> Vec<Result<f64, NoPath>> {
        forward::score(self.call(records), records)
    }

    /// ln P of each of some windows of a record, as a sequence of its own; −∞ if it has no path.
    /// Neither their starts nor their ends may fall. Windows that overlap much share their work.
    pub fn score_windows(&self, record: Evidence, windows: &[Range<usize>]) -> Vec<f64> {
        windows::score(self.call(&[record]), record, windows)
    }

    /// ln p of each position in each node, a row for each position. It is for short sequences.
    pub fn ln_emissions(&self, record: Evidence) -> Vec<f64> {
        let (emissions, length) = (&self.call(&[record]).model.emissions, record.len());
        let (piece, nodes) = (Piece::new(&record, 0, 0..length), self.tables().nodes.len());
        let (mut sums, mut table) = (PathEmissions::default(), vec![0.0; length * nodes]);
        for node in 0..nodes {
            let path = vec![node as u32; length];
            for (at, cell) in table.iter_mut().skip(node).step_by(nodes).enumerate() {
                *cell = sums.ln_p(emissions, &piece, CodesRef::U32(&path), at..at + 1);
            }
        }
        table
    }

    /// The most likely path. Between paths that tie, the lower node wins, from the end backwards.
    pub fn viterbi<'a>(&self, record: impl Into<Evidence<'a>>) -> Result<Path, NoPath> {
        self.viterbi_all(&[record.into()]).remove(0)
    }

    /// [`viterbi`](Self::viterbi) for many records, which is much faster for short ones.
    pub fn viterbi_all(&self, records: &[Evidence]) -> Vec<Result<Path, NoPath>> {
        viterbi::best_paths(self.call(records), records, true)
    }

    /// The same paths with NaN for their ln P, which saves a small model a quarter of its time.
    pub fn viterbi_unscored(&self, records: &[Evidence]) -> Vec<Result<Path, NoPath>> {
        viterbi::best_paths(self.call(records), records, false)
    }

    /// Every posterior of a sequence, one row a position, with zeros in gaps.
    pub fn posterior<'a>(
        &self,
        record: impl Into<Evidence<'a>>,
        groups: &Groups,
    ) -> Result<Vec<f64>, NoPath> {
        let record = record.into();
        let mut values = vec![0.0; record.len() * groups.count];
        self.fill_posteriors(&[record], groups, &mut [&mut values])[0]?;
        Ok(values)
    }

    /// Writes each record's posteriors into its table, and returns its ln P. The rows of gaps, and
    /// those of a record without a path, get zeros.
    pub fn fill_posteriors(
        &self,
        records: &[Evidence],
        groups: &Groups,
        tables: &mut [&mut [f64]],
    ) -> Vec<Result<f64, NoPath>> {
        posterior::fill(self.call(records), records, groups, tables)
    }

    /// Digests the posteriors block by block, on any thread. Returns the digests in order, and each
    /// record's ln P. Gaps and records without a path have no rows.
    ///
    /// On a long record this takes about half the time of [`stream_posteriors`](Self::stream_posteriors).
    /// It may give `digest` some rows more than once, and keeps the last digest of them.
    pub fn digest_posteriors<T: Send>(
        &self,
        records: &[Evidence],
        groups: &Groups,
        digest: impl Fn(Rows) -> T + Sync,
    ) -> (Vec<T>, Vec<Result<f64, NoPath>>) {
        posterior::digest(self.call(records), records, groups, digest)
    }

    /// Streams posteriors in bounded memory, and returns each record's ln P.
    ///
    /// `prepare` digests a block of rows on any thread. `consume` takes the digests in order on the
    /// calling thread, and may stop the run, after which the results of later records mean nothing.
    /// Gaps and records without a path have no rows.
    pub fn stream_posteriors<T: Send>(
        &self,
        records: &[Evidence],
        groups: &Groups,
        prepare: impl Fn(Rows) -> T + Sync,
        consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Vec<Result<f64, NoPath>> {
        posterior::stream(self.call(records), records, groups, prepare, consume)
    }

    /// Streams filtered rows, as [`stream_posteriors`](Self::stream_posteriors) streams posteriors.
    ///
    /// Each record is taken for the start of a longer one: it need not reach `end`, and it has no
    /// assembly gaps. No emission may have its context after its symbol. A record without a path has
    /// no rows, but [`filter_more`](Self::filter_more) gives those before its first impossible one.
    pub fn stream_filtered<T: Send>(
        &self,
        records: &[Evidence],
        columns: &FilterColumns,
        prepare: impl Fn(Rows) -> T + Sync,
        consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Vec<Result<(), NoPath>> {
        filter::stream(self.call(records), records, columns, prepare, consume)
    }

    /// Filters a record that comes in pieces, and appends a row to `rows` for each new position.
    ///
    /// `record` must start with the last `known` positions that `state` has seen: one more than the
    /// highest order of an emission, or all if there are fewer. After an error, `rows` has those
    /// before the impossible position, and `state` means nothing.
    pub fn filter_more(
        &self,
        state: &mut FilterState,
        record: Evidence,
        known: usize,
        columns: &FilterColumns,
        rows: &mut Vec<f64>,
    ) -> Result<(), NoPath> {
        filter::more(self.call(&[record]), state, record, known, columns, rows)
    }

    /// Adds the counts expected over all paths that fit, and returns each record's ln P. A record
    /// without a path adds nothing, and one of likelihoods adds only transitions.
    pub fn expected_counts(
        &self,
        records: &[Evidence],
        counts: &mut Counts,
    ) -> Vec<Result<f64, NoPath>> {
        counts::expected(self.call(records), records, counts)
    }

    /// Adds the counts of each record's Viterbi path, and returns that path's ln P.
    pub fn viterbi_counts(
        &self,
        records: &[Evidence],
        counts: &mut Counts,
    ) -> Vec<Result<f64, NoPath>> {
        counts::along_best_paths(self.call(records), records, counts)
    }
}

impl Shared {
    fn new(tables: Arc<Tables>, instructions: InstructionSet) -> Arc<Self> {
        Arc::new(Self {
            tables,
            instructions,
            prepared: Default::default(),
        })
    }
}
