//! Finding paths through records, and choosing what is reported of them.

use super::circular::Unrolled;
use super::confidence::Confidence;
use super::model::Model;
use crate::error::Error;
use crate::runtime::segments::{Columns, Decoded, Report, Reporting, Segmenter};
use crate::runtime::{Engine, Evidence, Groups, NoPath, Path, draw};
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::Arc;

/// The positions of all the paths that are found at once, unless one record has more.
const HELD_POSITIONS: usize = 1 << 22;
/// Each circle is copied with margins, so only so many are held.
const CIRCLES_AT_ONCE: usize = 256;
/// The most best paths times nodes, since each path is compared with the ways into its nodes.
const MOST_BEST_WORK: usize = 10_000_000;
/// The most paths that a record may get, and the most positions in them.
const MOST_PATHS: usize = 1_000_000;
const MOST_POSITIONS: usize = if usize::BITS > 32 {
    4_000_000_000u64 as usize
} else {
    1 << 28
};

/// How paths are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DecodeMethod {
    /// The most likely path.
    #[default]
    Viterbi,
    /// The likeliest label at each position, or the likeliest state if states are reported. In a
    /// model with features, the legal path with the highest summed posterior.
    Posterior,
    /// This many of the most likely paths, best first.
    Best(usize),
    /// Paths drawn from the posterior.
    Sample { count: usize, seed: u64 },
}

/// The options of `hmmc decode`.
#[derive(Clone, Debug, Default)]
pub struct DecodeOptions {
    pub method: DecodeMethod,
    /// What segments stand for. The default is features if the model has any, and otherwise labels.
    pub report: Option<Report>,
    /// If there are any, only segments of these names are reported.
    pub only: Vec<String>,
    /// Shorter segments are left out.
    pub min_length: usize,
    /// Segments with a lower mean posterior are left out.
    pub min_posterior: Option<f64>,
    /// Gives each segment its [`confidence`](crate::Segment::confidence).
    pub confidence: bool,
    /// Leaves out the [`ln_p`](Decoded::ln_p) of a Viterbi path, which saves up to a quarter of the time.
    pub skip_ln_p: bool,
    /// Each record is a circle. A segment that crosses the origin ends past the record's length.
    pub circular: bool,
}

/// A model with its [`DecodeOptions`].
pub struct Decoder<'m> {
    model: &'m Model,
    method: DecodeMethod,
    skip_ln_p: bool,
    is_circular: bool,
    pub(crate) reporting: Arc<Reporting>,
    confidence: Option<Confidence>,
    /// What posterior decoding chooses among.
    choices: Option<Groups>,
}

/// The paths of one record.
type Outcome = Result<Vec<Decoded>, NoPath>;

impl Model {
    /// The most likely path (Viterbi). [`decoder`](Self::decoder) has the other methods.
    pub fn decode<'a>(&self, record: impl Into<Evidence<'a>>) -> Result<Decoded, Error> {
        let record = record.into();
        let path = self.run(&[record], 1.0, |engine, _| Ok(engine.viterbi(record)))?;
        let path = path.map_err(|cause| self.no_path(record, None, cause))?;
        Ok(self.default_reporting().of(path))
    }

    /// [`decode`](Self::decode) for many records. One without a path does not stop the others.
    pub fn decode_all(&self, records: &[Evidence]) -> Result<Vec<Result<Decoded, NoPath>>, Error> {
        let paths = self.run(records, 1.0, |engine, _| Ok(engine.viterbi_all(records)))?;
        let report = |path| self.default_reporting().of(path);
        Ok(paths.into_iter().map(|path| path.map(report)).collect())
    }

    /// Prepares to decode by any method, with any report and filters.
    pub fn decoder(&self, options: &DecodeOptions) -> Result<Decoder<'_>, Error> {
        options.check()?;
        if options.circular {
            self.check_circular(options.method.path_count().is_some(), options.report)?;
        }
        let mut reporting = self.reporting(options.report, Report::Features, &options.only)?;
        reporting.filter.is_by_name = !options.only.is_empty();
        reporting.filter.min_length = options.min_length;
        reporting.filter.min_posterior = options.min_posterior;
        reporting.filter.shows_confidence = options.confidence;
        let choices = || match reporting.segmenter().report() {
            Report::States => Groups::states(self.tables()),
            _ => {
                let labels = Segmenter::new(self.tables(), Report::Labels);
                Columns::by_kind(&labels, |_| true).0.groups
            }
        };
        Ok(Decoder {
            model: self,
            method: options.method,
            skip_ln_p: options.skip_ln_p || options.circular,
            is_circular: options.circular,
            confidence: (reporting.filter.needs_confidence()).then(|| Confidence::new(&reporting)),
            choices: (options.method == DecodeMethod::Posterior).then(choices),
            reporting: Arc::new(reporting),
        })
    }
}

impl DecodeOptions {
    fn check(&self) -> Result<(), Error> {
        let is_best = matches!(self.method, DecodeMethod::Viterbi | DecodeMethod::Best(_));
        let needs_posteriors = !is_best || self.confidence || self.min_posterior.is_some();
        let cause = if (self.min_posterior).is_some_and(|least| !(0.0..=1.0).contains(&least)) {
            "--min-posterior: a probability is a number from 0 to 1"
        } else if self.method.path_count() == Some(0) {
            "--best and --sample must be at least 1"
        } else if self.report == Some(Report::AllStates) && needs_posteriors {
            "--silent lists the silent states of the best paths, so it cannot go with \
             --method posterior, --sample, --confidence or --min-posterior"
        } else {
            return Ok(());
        };
        Err(Error::Usage(cause.into()))
    }
}

impl DecodeMethod {
    /// The number of paths, if the method gives a record several.
    fn path_count(self) -> Option<usize> {
        match self {
            Self::Best(count) | Self::Sample { count, .. } => Some(count),
            Self::Viterbi | Self::Posterior => None,
        }
    }
}

impl Decoder<'_> {
    /// The labels, states or feature types that [`Segment::name`](crate::Segment::name) indexes.
    pub fn names(&self) -> &[&str] {
        self.reporting.segmenter().names()
    }

    /// The paths of a record: one, unless the method is `Best` or `Sample`.
    pub fn decode<'a>(&self, record: impl Into<Evidence<'a>>) -> Result<Vec<Decoded>, Error> {
        let record = record.into();
        let paths = self.decode_all(&[record])?.remove(0);
        paths.map_err(|cause| self.model.no_path(record, None, cause))
    }

    /// [`decode`](Self::decode) for many records. One without a path does not stop the others.
    pub fn decode_all(&self, records: &[Evidence]) -> Result<Vec<Outcome>, Error> {
        let mut all = Vec::with_capacity(records.len());
        self.stream(records, 0, |outcomes| {
            all.extend(outcomes);
            ControlFlow::Continue(())
        })?;
        Ok(all)
    }

    /// [`decode_all`](Self::decode_all) in bounded memory. `consume` takes the outcomes of some
    /// records at a time, in order, and may stop the run.
    ///
    /// `first` is the number of records that came before these in the same input. Each record's
    /// sampled paths depend on its number, so that records do not share random numbers.
    pub fn stream(
        &self,
        records: &[Evidence],
        first: u64,
        mut consume: impl FnMut(Vec<Outcome>) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let weight = if self.confidence.is_some() { 0.5 } else { 1.0 };
        self.model.run(records, weight, |engine, _| {
            let mut first = first;
            for records in records.chunks(self.records_at_once(records)?) {
                let outcomes = match self.is_circular {
                    true => self.circles(engine, records)?,
                    false => self.rated_paths(engine, records, first),
                };
                first = first.wrapping_add(records.len() as u64);
                if consume(outcomes).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    fn records_at_once(&self, records: &[Evidence]) -> Result<usize, Error> {
        let Some(count) = self.method.path_count() else {
            return Ok(usize::MAX);
        };
        let longest = records.iter().map(Evidence::len).max().unwrap_or(0);
        let mut most = MOST_PATHS.min(MOST_POSITIONS / longest.max(1));
        if matches!(self.method, DecodeMethod::Best(_)) {
            most = most.min(MOST_BEST_WORK / self.model.tables().nodes.len());
        }
        if count > most {
            return Err(Error::Input(format!(
                "{count} paths through a record of {longest} positions would take too much memory or time; \
                 ask for {most} at most"
            )));
        }
        Ok((HELD_POSITIONS / count / (longest + size_of::<Decoded>())).max(1))
    }

    fn circles(&self, engine: &Engine, records: &[Evidence]) -> Result<Vec<Outcome>, Error> {
        let mut outcomes = Vec::with_capacity(records.len());
        for records in records.chunks(CIRCLES_AT_ONCE) {
            let unrolled = records.iter().map(|it| Unrolled::new(it, engine.tables()));
            let unrolled: Vec<_> = unrolled.collect::<Result<_, _>>()?;
            let longer = Vec::from_iter(unrolled.iter().map(Unrolled::evidence));
            let found = self.rated_paths(engine, &longer, 0);
            outcomes
                .extend(std::iter::zip(&unrolled, found).map(|(it, paths)| it.rolled_up(paths)));
        }
        Ok(outcomes)
    }

    fn rated_paths(&self, engine: &Engine, records: &[Evidence], first: u64) -> Vec<Outcome> {
        let mut outcomes = self.paths(engine, records, first);
        if let Some(confidence) = &self.confidence {
            confidence.rate(engine, &self.reporting, records, &mut outcomes);
        }
        outcomes
    }

    fn paths(&self, engine: &Engine, records: &[Evidence], first: u64) -> Vec<Outcome> {
        let has_features = !engine.tables().features.is_empty();
        let paths = match (self.method, &self.choices) {
            (DecodeMethod::Best(count), _) => {
                let best = |&record| draw::best_paths(engine, record, count);
                return self.ranked(records.par_iter().map(best).collect());
            }
            (DecodeMethod::Sample { count, seed }, _) => {
                let indexes = (0..records.len() as u64).map(|index| first.wrapping_add(index));
                let indexes = Vec::from_iter(indexes);
                let paths = draw::sample_paths_all(engine, records, count, seed, &indexes);
                return self.ranked(paths);
            }
            (_, Some(groups)) if has_features => {
                draw::likeliest_legal_paths(engine, records, groups)
            }
            (_, Some(groups)) => draw::likeliest_groups(engine, records, groups),
            _ if self.skip_ln_p => engine.viterbi_unscored(records),
            _ => engine.viterbi_all(records),
        };
        let is_by_label = self.reporting.segmenter().report() == Report::Labels;
        let report = |path| {
            let mut decoded = self.reporting.of(path);
            decoded.is_of_labels = self.choices.is_some() && is_by_label && !has_features;
            vec![decoded]
        };
        paths.into_iter().map(|path| path.map(report)).collect()
    }

    /// Numbers the paths of each record.
    fn ranked(&self, outcomes: Vec<Result<Vec<Path>, NoPath>>) -> Vec<Outcome> {
        let report = |(path, rank)| {
            let mut decoded = self.reporting.of(path);
            decoded.rank = Some(rank);
            decoded
        };
        let number = |paths: Vec<Path>| paths.into_iter().zip(1..).map(report).collect();
        outcomes.into_iter().map(|it| it.map(number)).collect()
    }
}
