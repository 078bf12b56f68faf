//! What a [`Model`] holds, and how it runs the engine.

use super::check::check_records;
use super::null::Null;
use super::progress::{self, Observer, Watch};
use crate::error::Error;
use crate::runtime::segments::{Report, Reporting};
use crate::runtime::{DEFAULT_GAP, Engine, Evidence, Groups, InstructionSet};
use crate::tables::{Encoder, LoadError, RowFormat, Tables};
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
#[cfg(feature = "compiler")]
use {crate::error::Diagnostics, crate::model::SourceModel};

/// A hidden Markov model that is ready to use.
///
/// Load it once and keep it: the first call prepares it, and later calls reuse that work. It is
/// `Send` and `Sync`, and a clone is cheap.
///
/// A record is anything that converts to [`Evidence`], such as what [`encode`](Self::encode),
/// [`likelihoods`](Self::likelihoods) and `read` give. Every method checks its records first. The
/// methods that end in `_all` run many records side by side, which is much faster for short ones.
#[derive(Clone)]
pub struct Model {
    pub(super) shared: Arc<Shared>,
    engines: Arc<Engines>,
    /// Another model, in place of this one's own `null`.
    other_null: Option<Null>,
    observer: Option<Observer>,
    gap: usize,
}

/// What every clone of a model has in common. A cell is filled at its first use.
pub(super) struct Shared {
    pub tables: Arc<Tables>,
    pub rows: RowFormat,
    pub is_bare: bool,
    pub encoder: OnceLock<Encoder>,
    /// For each column of a record in memory, its reader if it holds symbols.
    #[cfg(feature = "formats")]
    pub readers: OnceLock<Vec<Option<super::memory::SymbolReader>>>,
    /// A column of posteriors for each label.
    pub labels: OnceLock<Groups>,
    pub reporting: OnceLock<Arc<Reporting>>,
    #[cfg(feature = "compiler")]
    pub source_model: OnceLock<SourceModel>,
    #[cfg(feature = "compiler")]
    pub warnings: Diagnostics,
}

/// Made at their first use, since generating and training need neither.
#[derive(Default)]
struct Engines {
    cap: Option<InstructionSet>,
    model: OnceLock<Engine>,
    null: OnceLock<Option<Null>>,
}

impl Model {
    /// Takes tables that a program has made, after checking every size, index and number in them.
    pub fn from_tables(tables: Tables) -> Result<Self, Error> {
        tables.validate().map_err(LoadError::Invalid)?;
        Ok(Self::new(Shared::new(tables)))
    }

    pub(super) fn new(shared: Shared) -> Self {
        Self {
            shared: Arc::new(shared),
            engines: Arc::default(),
            other_null: None,
            observer: None,
            gap: DEFAULT_GAP,
        }
    }

    /// The compiled model: its name, alphabet, states, labels and source.
    pub fn tables(&self) -> &Tables {
        &self.shared.tables
    }

    /// The same model, for which a run of at least `length` `N` is an assembly gap. The default is
    /// [`DEFAULT_GAP`], and 0 means never.
    pub fn with_gap(&self, length: usize) -> Self {
        Self {
            gap: length,
            ..self.clone()
        }
    }

    /// The shortest run of `N` that is an assembly gap.
    pub fn gap(&self) -> usize {
        self.gap
    }

    /// The same model, which uses no vector instructions beyond these.
    pub fn with_instructions(&self, cap: InstructionSet) -> Self {
        let engines = Engines {
            cap: Some(cap),
            ..Engines::default()
        };
        Self {
            engines: Arc::new(engines),
            ..self.clone()
        }
    }

    /// Another model, with this one's gap, instructions and observer.
    #[cfg(feature = "compiler")]
    pub(super) fn with_model_of(&self, other: Self) -> Self {
        Self {
            observer: self.observer.clone(),
            gap: self.gap,
            ..other.with_instructions(self.instructions())
        }
    }

    #[cfg(feature = "compiler")]
    pub(super) fn instructions(&self) -> InstructionSet {
        self.engines.cap.unwrap_or(InstructionSet::Avx512)
    }

    /// The same model, whose calls tell `observer` each time that some more positions are done.
    ///
    /// The observer is called from any thread. If it returns `Break`, that call ends soon with
    /// [`Error::Cancelled`], and the model can be used again.
    pub fn with_progress(
        &self,
        observer: impl Fn(usize) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            observer: Some(Arc::new(observer)),
            ..self.clone()
        }
    }

    /// The same model, whose log-odds are measured against `null` and not against its own `null`.
    pub fn with_null(&self, null: &Self) -> Result<Self, Error> {
        Ok(Self {
            other_null: Some(Null::new(self.tables(), null.engine()?)?),
            ..self.clone()
        })
    }

    /// Whether there is a null model to measure log-odds against.
    pub fn has_null(&self) -> bool {
        self.other_null.is_some() || self.tables().null.is_some()
    }

    /// The engine that runs the model. Unlike the model, it trusts its input.
    pub fn engine(&self) -> Result<Engine, Error> {
        self.check_trained()?;
        let engine = (self.engines.model).get_or_init(|| self.prepare(self.shared.tables.clone()));
        Ok(engine.clone().with_gap(self.gap))
    }

    pub(super) fn null(&self) -> Option<&Null> {
        let own = || Null::own(self.tables(), |tables| self.prepare(tables));
        (self.other_null.as_ref()).or_else(|| self.engines.null.get_or_init(own).as_ref())
    }

    /// Every feature, or every run of a label.
    pub(super) fn default_reporting(&self) -> &Arc<Reporting> {
        let Shared { tables, .. } = &*self.shared;
        let make = || Arc::new(Reporting::new(tables.clone(), Report::default_for(tables)));
        self.shared.reporting.get_or_init(make)
    }

    pub(super) fn check_trained(&self) -> Result<(), Error> {
        let cause = "the model has families without numbers; run `hmmc train` on it first";
        match self.shared.is_bare {
            true => Err(Error::Model(cause.into())),
            false => Ok(()),
        }
    }

    /// Runs a job that can be followed and cancelled: see [`progress::watch`].
    pub(crate) fn watch<T>(
        &self,
        weight: f64,
        job: impl FnOnce(&Watch) -> Result<T, Error>,
    ) -> Result<T, Error> {
        progress::watch(self.observer.as_ref(), weight, job)
    }

    /// [`watch`](Self::watch) for a job that runs the engine on some records, which are checked.
    pub(crate) fn run<T>(
        &self,
        records: &[Evidence],
        weight: f64,
        job: impl FnOnce(&Engine, &Watch) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let engine = self.engine()?;
        check_records(self.tables(), &self.shared.rows, records.iter())?;
        self.watch(weight, |watch| job(&watch.attach(engine), watch))
    }

    fn prepare(&self, tables: impl Into<Arc<Tables>>) -> Engine {
        (self.engines.cap.into_iter()).fold(Engine::new(tables), Engine::with_instructions)
    }
}

impl Shared {
    pub fn new(tables: Tables) -> Self {
        Self {
            rows: RowFormat::new(&tables.tracks),
            is_bare: tables.is_bare(),
            tables: Arc::new(tables),
            encoder: OnceLock::new(),
            #[cfg(feature = "formats")]
            readers: OnceLock::new(),
            labels: OnceLock::new(),
            reporting: OnceLock::new(),
            #[cfg(feature = "compiler")]
            source_model: OnceLock::new(),
            #[cfg(feature = "compiler")]
            warnings: Diagnostics::default(),
        }
    }
}
