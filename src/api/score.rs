//! ln P of records and of their windows, and log-odds.

use super::check::is_likelihoods;
use super::model::Model;
use super::null::{Null, ln_p_or_impossible, score_each};
use super::progress::Watch;
use crate::error::Error;
use crate::runtime::{Constraint, Engine, Evidence, Run};
use std::f64::consts::LN_2;
use std::ops::{ControlFlow, Range};

/// The most windows, and positions in them, that are scored at once.
const WINDOWS_AT_ONCE: usize = 1 << 14;
const WINDOW_POSITIONS_AT_ONCE: usize = 1 << 24;
/// Windows share their work if each position is in at least this many, and then this many are scored
/// at once at most.
const SHARING_OVERLAP: usize = 32;
const MOST_SHARING_WINDOWS: usize = 1 << 20;

/// The index of a record, and some of its positions.
type Place = (usize, Range<usize>);

/// The score of a record, or of a window of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// An index into the records that were given.
    pub record: usize,
    /// The positions that were scored, from 0.
    pub range: Range<usize>,
    /// ln P, summed over all paths. It is −∞ if the model cannot emit these positions.
    pub ln_p: f64,
    /// log₂(P / P under the null). There is none without a null, nor for a matrix of likelihoods.
    pub bits: Option<f64>,
}

impl Model {
    /// ln P of a record, summed over all paths, or over those that fit its
    /// [`constraint`](Evidence::constraint). It is −∞ if there is no such path.
    pub fn score<'a>(&self, record: impl Into<Evidence<'a>>) -> Result<f64, Error> {
        let record = record.into();
        self.run(&[record], 1.0, |engine, _| {
            Ok(ln_p_or_impossible(engine.score(record)))
        })
    }

    /// [`score`](Self::score) for many records.
    pub fn score_all(&self, records: &[Evidence]) -> Result<Vec<f64>, Error> {
        self.run(records, 1.0, |engine, _| Ok(score_each(engine, records)))
    }

    /// ln P of a record and one path, which names a state or a label for each position. A label
    /// stands for all its states.
    #[cfg(feature = "compiler")]
    pub fn score_path<'a>(
        &self,
        record: impl Into<Evidence<'a>>,
        path: &str,
    ) -> Result<f64, Error> {
        let path = crate::annotation::KnownPath::parse(self.tables(), path);
        let path = path.map_err(|error| Error::Input(error.to_string()))?;
        self.score(Evidence {
            constraint: Some(path.constraint()),
            ..record.into()
        })
    }

    /// ln P of a record, and its log-odds against the null: see [`with_null`](Self::with_null).
    pub fn log_odds<'a>(&self, record: impl Into<Evidence<'a>>) -> Result<Score, Error> {
        Ok(self.log_odds_all(&[record.into()])?.remove(0))
    }

    /// [`log_odds`](Self::log_odds) for many records.
    pub fn log_odds_all(&self, records: &[Evidence]) -> Result<Vec<Score>, Error> {
        let places = Vec::from_iter(records.iter().map(|record| 0..record.len()).enumerate());
        self.run(records, self.weight_with_null(records), |engine, watch| {
            self.scores(engine, watch, records, score_each, &places)
        })
    }

    /// Scores windows of `size` positions, each as a record of its own. One starts every `step`
    /// positions until one reaches the end of the record, which may cut that one short.
    pub fn score_windows<'a>(
        &self,
        record: impl Into<Evidence<'a>>,
        size: usize,
        step: usize,
    ) -> Result<Vec<Score>, Error> {
        let mut all = Vec::new();
        self.stream_windows(&[record.into()], size, step, |scores| {
            all.extend(scores);
            ControlFlow::Continue(())
        })?;
        Ok(all)
    }

    /// [`score_windows`](Self::score_windows) for many records, in bounded memory. `consume` takes
    /// the scores in order, some thousands at a time, and may stop the run.
    pub fn stream_windows(
        &self,
        records: &[Evidence],
        size: usize,
        step: usize,
        mut consume: impl FnMut(Vec<Score>) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        if size == 0 || step == 0 {
            return Err(Error::Usage(
                "--window and --step must be at least 1".into(),
            ));
        }
        let is_constrained = records.iter().any(|record| record.constraint.is_some());
        if is_constrained && self.tables().mask.is_none() {
            return Err(Error::Usage("--window cannot go with a known path".into()));
        }
        let mut places = (records.iter().enumerate()).flat_map(|(index, record)| {
            windows(record.len(), size, step).map(move |range| (index, range))
        });
        let shares_work = size / step >= SHARING_OVERLAP && !is_constrained;
        let at_once = match shares_work {
            true => (size / step)
                .saturating_mul(4)
                .clamp(WINDOWS_AT_ONCE, MOST_SHARING_WINDOWS),
            false => (WINDOW_POSITIONS_AT_ONCE / size).clamp(1, WINDOWS_AT_ONCE),
        };
        let weight = self.weight_with_null(records) * step as f64 / size as f64;
        self.run(records, weight, |engine, watch| {
            loop {
                let some: Vec<_> = places.by_ref().take(at_once).collect();
                let mut scores = Vec::with_capacity(some.len());
                // Whole records that are shorter than a window have nothing to share.
                for own in some.chunk_by(|a, b| {
                    !shares_work
                        || a.0 == b.0
                        || a.1.start + b.1.start == 0 && a.1.end.max(b.1.end) < size
                }) {
                    scores.extend(self.window_scores(engine, watch, records, own, shares_work)?);
                }
                if some.is_empty() || consume(scores).is_break() {
                    return Ok(());
                }
            }
        })
    }

    fn window_scores(
        &self,
        engine: &Engine,
        watch: &Watch,
        records: &[Evidence],
        places: &[Place],
        shares_work: bool,
    ) -> Result<Vec<Score>, Error> {
        let ((record, first), (last_record, last)) = (&places[0], &places[places.len() - 1]);
        if !shares_work || record != last_record {
            // Each window has its own part of its record's mask.
            let runs = Vec::from_iter(places.iter().map(|(record, range)| {
                let whole = records[*record].constraint.map_or(&[][..], |it| it.runs);
                Vec::from_iter(Run::inside(whole, range))
            }));
            let windows = places
                .iter()
                .zip(&runs)
                .map(|((record, range), runs)| Evidence {
                    constraint: (records[*record].constraint).map(|it| Constraint { runs, ..it }),
                    ..records[*record].slice(range.clone())
                });
            return self.scores(engine, watch, &Vec::from_iter(windows), score_each, places);
        }
        let covered = [records[*record].slice(first.start..last.end)];
        let moved = |(_, range): &Place| range.start - first.start..range.end - first.start;
        let windows = Vec::from_iter(places.iter().map(moved));
        let score = |engine: &Engine, all: &[Evidence]| engine.score_windows(all[0], &windows);
        self.scores(engine, watch, &covered, score, places)
    }

    /// Likelihoods belong to this model's own states, so no null can score them.
    fn null_for(&self, records: &[Evidence]) -> Option<&Null> {
        self.null()
            .filter(|_| !records.first().is_some_and(is_likelihoods))
    }

    /// With a null, each position is run twice.
    fn weight_with_null(&self, records: &[Evidence]) -> f64 {
        self.null_for(records).map_or(1.0, |_| 0.5)
    }

    /// Runs `score` on the model and on the null. It gives ln P of each of the `places`.
    fn scores(
        &self,
        engine: &Engine,
        watch: &Watch,
        stretches: &[Evidence],
        score: impl Fn(&Engine, &[Evidence]) -> Vec<f64>,
        places: &[Place],
    ) -> Result<Vec<Score>, Error> {
        let (ln_p, null) = (score(engine, stretches), self.null_for(stretches));
        let null = null.map(|null| null.score_all(stretches, self.gap(), watch, score));
        let mut null_ln_p = null.transpose()?.unwrap_or_default().into_iter();
        let score = |((record, range), ln_p)| Score {
            record,
            range,
            ln_p,
            bits: null_ln_p.next().map(|null| bits(ln_p, null)),
        };
        Ok(places.iter().cloned().zip(ln_p).map(score).collect())
    }
}

/// What the model cannot emit scores `-inf`, even if the null cannot emit it either.
fn bits(ln_p: f64, null_ln_p: f64) -> f64 {
    match ln_p {
        f64::NEG_INFINITY => ln_p,
        _ => (ln_p - null_ln_p) / LN_2,
    }
}

fn windows(length: usize, size: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    let count = length.saturating_sub(size).div_ceil(step) + 1;
    let starts = (0..length).step_by(step).take(count);
    starts.map(move |start| start..length.min(start.saturating_add(size)))
}
