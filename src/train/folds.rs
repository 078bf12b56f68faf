//! ln P(labels | sequence) on a sample, as data that the model has not seen would give it.
//!
//! A large table is overfitted to its own data, and would seem to make no mistakes on it. So the
//! sample's batches are dealt into folds, and each fold gets emissions that were counted without it.

use super::data::Data;
use super::estimate::Estimate;
use super::layout::normalize;
use super::offsets;
use super::options::Method;
use super::owner::Owner;
use super::prior::Prior;
use super::statistics::{Statistics, pooled};
use super::trellis::{Builder, Trellis};
use super::window::Window;
use crate::annotation::walker::{Piece, Walker};
use crate::families::Statistics::Frequencies;
use crate::model::SourceModel;
use crate::runtime::{Counts, Engine, Evidence, Values};
use crate::tables::Tables;
use rayon::prelude::*;

const FOLDS: usize = 8;

/// A batch's trellis holds a number for each parameter. With more in all, the engine counts instead.
const MOST_TRELLIS_NUMBERS: usize = 1 << 24;

/// The folds of a sample.
pub struct Folds<'a> {
    data: &'a Data<'a>,
    start: &'a Estimate,
    /// The batches of each fold, and the parameters that the other data gives.
    folds: Vec<(Vec<Batch<'a>>, Vec<f64>)>,
}

/// What a pass over the folds found.
pub struct Losses {
    /// −ln P(labels | sequence) of each batch.
    pub of_batches: Vec<f64>,
    /// The derivative of the weighted sum of ln P(labels | sequence) by each offset.
    pub gradient: Vec<f64>,
}

struct Batch<'a> {
    /// The windows without their labels.
    records: Vec<Evidence<'a>>,
    /// The paths that fit the labels: those that are kept, and the windows that the engine runs.
    trellis: Option<Trellis>,
    labelled: Vec<Evidence<'a>>,
}

impl<'a> Folds<'a> {
    /// `counts` are those of the parameters of `start`, on all the data.
    pub fn new(data: &'a Data, start: &'a Estimate, counts: &[f64], prior: &Prior) -> Self {
        let (layout, tables, all) = (&start.layout, start.tables(), &data.sample.batches);
        let engine = data.engine(tables);
        let keeps = all.len() * layout.length <= MOST_TRELLIS_NUMBERS;
        let fold = |number: usize| {
            let batches = all.iter().skip(number).step_by(FOLDS);
            let batches = Vec::from_iter(batches.map(|it| Batch::new(data, tables, it, keeps)));
            let mut own = Counts::zeros(tables);
            for batch in &batches {
                batch.count_labelled(&engine, &mut own);
            }
            let (own, mut base) = (Statistics::new(start, &own).counts, start.values.clone());
            let emissions =
                (layout.blocks.iter()).filter(|it| is_of_symbols(&start.model, it.owner));
            for row in emissions.flat_map(|block| block.rows()) {
                for entry in row.clone().filter(|&entry| start.values[entry] > 0.0) {
                    // Half an observation, spread as the row is, keeps every entry possible.
                    let others = (counts[entry] - own[entry]).max(0.0);
                    base[entry] = others + prior.counts[entry] + 0.5 * base[entry];
                }
                normalize(&mut base[row]);
            }
            (batches, base)
        };
        let numbers = (0..FOLDS.min(all.len())).into_par_iter();
        let folds = numbers.map(fold).collect();
        Self { data, start, folds }
    }

    /// A pass with some offsets, in which a batch has a `weight` by its loss. `None` if the offsets
    /// make the model invalid or the labels impossible.
    pub fn pass(&self, at: &[f64], weight: impl Fn(f64) -> f64 + Sync) -> Option<Losses> {
        let of_fold = |(batches, base): &(Vec<Batch>, Vec<f64>)| {
            let values = offsets::apply(&self.start.layout, base, at);
            let estimate = self.start.with_values(&values)?;
            let (tables, engine) = (estimate.tables(), self.data.engine(estimate.tables()));
            let (mut sum, mut losses) = (Counts::zeros(tables), Vec::new());
            for batch in batches {
                let (mut all, mut fitting) = (Counts::zeros(tables), Counts::zeros(tables));
                let loss = count(&engine, &batch.records, &mut all)
                    - batch.count_labelled(&engine, &mut fitting);
                losses.push(Some(loss).filter(|loss| loss.is_finite())?);
                let weight = weight(loss);
                let differences = numbers(&mut fitting).zip(numbers(&mut all));
                (numbers(&mut sum).zip(differences))
                    .for_each(|(sum, (a, b))| *sum += weight * (*a - *b));
            }
            Some((losses, gradient(&estimate, &values, &sum)))
        };
        let folds: Option<Vec<_>> = self.folds.par_iter().map(of_fold).collect();
        let mut all = Losses {
            of_batches: Vec::new(),
            gradient: vec![0.0; at.len()],
        };
        for (losses, gradient) in folds? {
            all.of_batches.extend(losses);
            (all.gradient.iter_mut().zip(gradient)).for_each(|(sum, more)| *sum += more);
        }
        Some(all)
    }

    /// Each batch's loss with no offsets. It takes only forward passes over all paths.
    pub fn first_losses(&self) -> Vec<f64> {
        let of_fold = |(batches, base): &(Vec<Batch>, Vec<f64>)| {
            let estimate = self.start.with_values(base);
            let tables = estimate.as_ref().unwrap_or(self.start).tables();
            let engine = self.data.engine(tables);
            let mut counts = Counts::zeros(engine.tables());
            let loss = |batch: &Batch| {
                let all: f64 = engine.score_all(&batch.records).into_iter().flatten().sum();
                all - batch.count_labelled(&engine, &mut counts)
            };
            Vec::from_iter(batches.iter().map(loss))
        };
        self.folds.par_iter().flat_map_iter(of_fold).collect()
    }
}

impl<'a> Batch<'a> {
    fn new(data: &'a Data, tables: &'a Tables, windows: &'a [Window], keeps: bool) -> Self {
        let mut kept = keeps.then(|| (Builder::new(tables, false), Walker::new(tables)));
        let mut labelled = Vec::from_iter(windows.iter().map(|it| data.record(it)));
        labelled.retain(|record| {
            let (Some((builder, walker)), Some(constraint), Values::None) =
                (&mut kept, record.constraint, record.values)
            else {
                return true;
            };
            let piece = Piece {
                range: 0..record.len(),
                open_start: record.open_start,
                open_end: record.open_end,
            };
            !builder.add(walker, record.symbols, constraint, &piece)
        });
        Self {
            records: Vec::from_iter(windows.iter().map(|it| it.record(data.sequences, None))),
            trellis: kept.map(|(builder, _)| builder.finish()),
            labelled,
        }
    }

    /// Adds the counts of the paths that fit the labels, and returns their ln P.
    fn count_labelled(&self, engine: &Engine, counts: &mut Counts) -> f64 {
        let kept =
            (self.trellis.iter()).map(|it| it.count(engine.tables(), Method::BaumWelch, counts));
        kept.sum::<f64>() + count(engine, &self.labelled, counts)
    }
}

/// The derivative by each offset, from the difference of the counts with labels and without.
fn gradient(estimate: &Estimate, values: &[f64], counts: &Counts) -> Vec<f64> {
    let (layout, model, trainable) = (&estimate.layout, &estimate.model, &estimate.trainable);
    let signed = trainable.signed_counts(model, counts);
    let mut slopes =
        layout.flatten(&signed.unwrap_or_else(|| trainable.model_counts(model, counts)));
    let of_tracks = pooled(model, counts);
    for block in &layout.blocks {
        if let Owner::Weights(at) = block.owner
            && let (_, Frequencies(weights)) = &of_tracks[&at]
            && !block.owner.is_mixture(model)
        {
            slopes[block.entries.clone()].copy_from_slice(weights);
        }
    }
    for row in layout.rows() {
        let total: f64 = slopes[row.clone()].iter().sum();
        row.for_each(|entry| slopes[entry] -= total * values[entry]);
    }
    offsets::gather(layout, &slopes)
}

fn count(engine: &Engine, records: &[Evidence], counts: &mut Counts) -> f64 {
    let outcomes = (!records.is_empty()).then(|| engine.expected_counts(records, counts));
    (outcomes.into_iter().flatten())
        .map(|it| it.unwrap_or(f64::NEG_INFINITY))
        .sum()
}

fn numbers(counts: &mut Counts) -> impl Iterator<Item = &mut f64> {
    let of_tracks = counts.distributions.iter_mut().flat_map(|it| match it {
        Frequencies(weights) => &mut weights[..],
        _ => &mut [],
    });
    (counts.edges.iter_mut())
        .chain(counts.emissions.iter_mut().flatten())
        .chain(of_tracks)
}

/// Whether an owner gives probabilities to the symbols of the alphabet or of a track.
fn is_of_symbols(model: &SourceModel, owner: Owner) -> bool {
    matches!(owner, Owner::Emission(_) | Owner::Weights(_)) && !owner.is_mixture(model)
}
