//! Tables to answers.

pub mod draw;
mod evidence;
pub mod segments;

pub use evidence::{Constraint, Evidence, NoPath, Run};

use crate::tables::{Codes, CodesRef, Tables};
use std::ops::{ControlFlow, Range};

/// The shortest run of `N` that is an assembly gap, unless [`Engine::with_gap`] says otherwise.
pub const DEFAULT_GAP: usize = 50;

/// A model made ready to run. It is `Sync`, keeps its buffers between calls, and spreads work over
/// the current rayon pool; results never depend on the number of threads.
pub struct Engine {
    tables: Tables,
}

/// The vector instructions that the kernels use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    Avx512,
    Avx2,
    /// SSE2 or NEON, or scalar code on other processors.
    Baseline,
}

impl InstructionSet {
    /// What this processor can run, fastest first.
    pub fn available() -> Vec<Self> {
        todo!()
    }
}

/// One node for each symbol of a sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// ln P(sequence, path).
    pub ln_p: f64,
    /// Indexes into [`Tables::nodes`]. Those inside a gap mean nothing.
    pub nodes: Codes,
    /// The stretches between assembly gaps.
    pub pieces: Vec<Range<usize>>,
}

/// Which nodes each column of a posterior sums.
#[derive(Clone, Debug)]
pub struct Groups {
    /// Each node's column, if it has one.
    pub of_node: Vec<Option<u32>>,
    pub count: usize,
}

/// The posteriors of consecutive positions of one record.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    pub record: usize,
    /// The first row's position in its record, from 0.
    pub start: usize,
    /// One row of [`Groups::count`] values for each position.
    pub values: &'a [f64],
}

/// How often each transition and emission was used.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Counts {
    /// One count for each of [`Tables::edges`].
    pub edges: Vec<f64>,
    /// One count for each probability of each of [`Tables::emissions`]. An ambiguous symbol or a
    /// short context is shared among the entries that fit it, in proportion to their probability.
    pub emissions: Vec<Vec<f64>>,
}

/// The kernel that a model runs on, and why.
#[derive(Clone, Debug)]
pub struct KernelChoice {
    pub kernel: String,
    pub reason: String,
    pub instructions: InstructionSet,
}

#[allow(unused_variables)]
impl Engine {
    pub fn new(tables: Tables) -> Self {
        Self { tables }
    }

    /// Sets the shortest run of `N` that is an assembly gap; 0 means never.
    pub fn with_gap(self, length: usize) -> Self {
        todo!()
    }

    /// Uses no instructions beyond these.
    pub fn with_instructions(self, instructions: InstructionSet) -> Self {
        todo!()
    }

    /// Calls `advance` with a number of symbols each time that many more are done.
    pub fn with_progress(self, advance: impl Fn(usize) + Send + Sync + 'static) -> Self {
        todo!()
    }

    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    pub fn kernel_choice(&self) -> KernelChoice {
        todo!()
    }

    /// The stretches of a sequence between assembly gaps. Each is run as a sequence of its own.
    pub fn pieces(&self, symbols: CodesRef) -> Vec<Range<usize>> {
        todo!()
    }

    /// ln P of a sequence, summed over the paths that fit.
    pub fn score<'a>(&self, record: impl Into<Evidence<'a>>) -> Result<f64, NoPath> {
        todo!()
    }

    /// [`score`](Self::score) for many records, which is much faster for short ones.
    pub fn score_all(&self, records: &[Evidence]) -> Vec<Result<f64, NoPath>> {
        todo!()
    }

    /// The most likely path.
    pub fn viterbi<'a>(&self, record: impl Into<Evidence<'a>>) -> Result<Path, NoPath> {
        todo!()
    }

    /// [`viterbi`](Self::viterbi) for many records.
    pub fn viterbi_all(&self, records: &[Evidence]) -> Vec<Result<Path, NoPath>> {
        todo!()
    }

    /// Every posterior of a sequence, one row a position, with zeros in gaps.
    pub fn posterior<'a>(
        &self,
        record: impl Into<Evidence<'a>>,
        groups: &Groups,
    ) -> Result<Vec<f64>, NoPath> {
        todo!()
    }

    /// Streams posteriors in bounded memory, and returns each record's ln P.
    ///
    /// `prepare` digests a block of rows on any thread; `consume` takes the digests in order on the
    /// calling thread, and may stop the run. Gaps and records without a path have no rows.
    pub fn stream_posteriors<T: Send>(
        &self,
        records: &[Evidence],
        groups: &Groups,
        prepare: impl Fn(Rows) -> T + Sync,
        consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Vec<Result<f64, NoPath>> {
        todo!()
    }

    /// Adds the counts expected over all paths that fit, and returns each record's ln P. A record
    /// without a path adds nothing.
    pub fn expected_counts(
        &self,
        records: &[Evidence],
        counts: &mut Counts,
    ) -> Vec<Result<f64, NoPath>> {
        todo!()
    }

    /// Adds the counts of each record's Viterbi path, and returns that path's ln P.
    pub fn viterbi_counts(
        &self,
        records: &[Evidence],
        counts: &mut Counts,
    ) -> Vec<Result<f64, NoPath>> {
        todo!()
    }
}

#[allow(unused_variables)]
impl Groups {
    /// A column for each of [`Tables::labels`].
    pub fn labels(tables: &Tables) -> Self {
        todo!()
    }

    /// A column for each of [`Tables::states`].
    pub fn states(tables: &Tables) -> Self {
        todo!()
    }

    /// A column for each of [`Tables::nodes`].
    pub fn nodes(tables: &Tables) -> Self {
        todo!()
    }
}

#[allow(unused_variables)]
impl Counts {
    pub fn zeros(tables: &Tables) -> Self {
        todo!()
    }

    pub fn add(&mut self, other: &Self) {
        todo!()
    }
}
