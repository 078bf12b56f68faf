//! A model made ready to train, and one update of it.

use super::curve::Curve;
use super::data::{Data, Pass};
use super::estimate::Estimate;
use super::identical::identical_states;
use super::layout::{Layout, zero_forbidden_entries};
use super::options::{PriorChoice, TrainOptions};
use super::prior::Prior;
use super::rows::Rows;
use super::scales::Scales;
use super::seeds::Seeds;
use super::starts::{Starts, still_identical};
use super::statistics::Statistics;
use super::update::update;
use crate::annotation::Sequence;
use crate::compile::TrainableTables;
use crate::error::Error;
use crate::families::{Guard, Random};
use crate::model::{Role, SourceModel};
use rand::SeedableRng;
use std::sync::Arc;

/// The result of training.
pub struct Trained {
    pub model: SourceModel,
    /// Over all the paths that fit: after the last update or, after an [`update`](Trainer::update) alone, before it.
    pub ln_p: f64,
    pub prior: Prior,
    /// The curve from the model's own numbers, then that of each restart.
    pub curves: Vec<Curve>,
    /// The curve that ends in the model.
    pub best: usize,
    /// The states that started out identical, and were given random differences.
    pub separated: Vec<String>,
    /// The emitting states that the last pass never went through.
    pub without_data: Vec<String>,
}

/// A model made ready to train.
pub struct Trainer {
    /// The model as it was written, and the same with numbers for its bare families.
    pub(super) sketch: Arc<Estimate>,
    pub(super) start: Arc<Estimate>,
    pub(super) scales: Scales,
    /// The default prior of each family.
    pub(super) guards: Vec<Guard>,
}

impl Trainer {
    pub fn new(model: &SourceModel) -> Result<Self, Error> {
        let mut model = model.clone();
        zero_forbidden_entries(&mut model);
        let (layout, scales) = (Arc::new(Layout::new(&model)), Scales::new(&model, &[]));
        let start = Arc::new(Estimate::new(model, &layout)?);
        Ok(Self {
            guards: scales.guards(&start),
            scales,
            sketch: start.clone(),
            start,
        })
    }

    /// A trainer of the transitions and durations alone, for records whose emissions are given.
    pub(crate) fn without_emissions(model: &SourceModel) -> Result<Self, Error> {
        let mut model = model.clone();
        for emission in &mut model.emissions {
            emission.fixed.fill(true);
            emission.tied.clear();
        }
        for distribution in &mut model.distributions {
            (distribution.fixed, distribution.tied) = (true, None);
            (distribution.components.iter_mut()).for_each(|it| it.roles.fill(Role::Fixed));
        }
        Self::new(&model)
    }

    /// Measures the tracks for the prior, and gives bare families their first numbers.
    pub(crate) fn start_from(
        &mut self,
        sequences: &[Sequence],
        has_labels: bool,
    ) -> Result<(), Error> {
        self.set_scales(Scales::new(&self.start.model, sequences));
        if self.start.layout.has_bare() {
            self.fill_bare(Rows::new(&self.start.model, sequences), has_labels)?;
        }
        Ok(())
    }

    pub(super) fn set_scales(&mut self, scales: Scales) {
        (self.guards, self.scales) = (scales.guards(&self.start), scales);
    }

    /// With labels, every state gets the same numbers, and the first update parts them.
    pub(super) fn fill_bare(&mut self, rows: Rows, has_labels: bool) -> Result<(), Error> {
        let (seeds, mut values) = (self.seeds(rows), self.start.values.clone());
        seeds.fill_bare(&mut values)?;
        if !has_labels {
            seeds.cluster(
                |it| it.is_bare,
                0,
                &mut Random::seed_from_u64(0),
                &mut values,
            );
        }
        let cause = "the data's values are too large or too small to start a family from";
        let start = self.start.with_values(&values);
        self.start = Arc::new(start.ok_or_else(|| Error::Input(cause.into()))?);
        Ok(())
    }

    pub(super) fn seeds(&self, rows: Rows) -> Seeds<'_> {
        Seeds {
            sketch: &self.sketch,
            guards: &self.guards,
            rows,
        }
    }

    /// How many numbers training is free to choose.
    pub(crate) fn parameters(&self) -> usize {
        self.start.layout.free_parameters(&self.start.values)
    }

    /// The tables that labels and counts refer to.
    pub fn tables(&self) -> &TrainableTables {
        self.start.tables()
    }

    /// The groups of states that start out identical on this data, as indexes into the model's states.
    pub(super) fn identical_states(&self, data: &Data) -> Vec<Vec<usize>> {
        match data.has_likelihoods() {
            // Each state has a column of its own, whatever its emission is.
            true => Vec::new(),
            false => identical_states(&self.start, &data.sets),
        }
    }

    /// The emitting states that a pass never went through, on either strand.
    pub(super) fn states_without_data(&self, pass: &Pass) -> Vec<String> {
        let visited = self.start.trainable.visited_states(&pass.counts);
        (self.start.model.states.iter().zip(visited))
            .filter(|(state, visited)| !visited && !state.parts.is_empty())
            .map(|(state, _)| state.name.clone())
            .collect()
    }

    /// Makes one update from the counts of a pass with [`tables`](Self::tables). Those of the
    /// `identical` states that it leaves so are then given random differences.
    pub fn update(
        &self,
        pass: &Pass,
        identical: &[Vec<usize>],
        options: &TrainOptions,
    ) -> Result<Trained, Error> {
        let statistics = Statistics::new(&self.start, &pass.counts);
        let prior = self.prior(&options.prior, &statistics)?;
        let centre = &self.improved(&statistics, pass, &prior)?;
        let starts = Starts {
            centre,
            statistics: &statistics,
            identical: still_identical(centre, identical),
            options,
            seeds: None,
            guards: &self.guards,
        };
        let parted = (!starts.identical.is_empty()).then(|| starts.perturbed(1));
        Ok(Trained {
            ln_p: pass.ln_p,
            model: parted.flatten().map_or(centre.model.clone(), |it| it.model),
            separated: self.names(&starts.identical),
            without_data: self.states_without_data(pass),
            prior,
            curves: Vec::new(),
            best: 0,
        })
    }

    /// The starting model as a result.
    pub(super) fn unchanged(&self, pass: &Pass, options: &TrainOptions) -> Result<Trained, Error> {
        Ok(Trained {
            model: self.start.model.clone(),
            ln_p: pass.ln_p,
            prior: self.prior(&options.prior, &Statistics::new(&self.start, &pass.counts))?,
            curves: Vec::new(),
            best: 0,
            separated: Vec::new(),
            without_data: Vec::new(),
        })
    }

    /// The model after one update.
    pub(super) fn improved(
        &self,
        statistics: &Statistics,
        pass: &Pass,
        prior: &Prior,
    ) -> Result<Arc<Estimate>, Error> {
        let improved = self
            .start
            .with_values(&update(statistics, &pass.counts, prior)?);
        Ok(improved.map_or_else(|| self.start.clone(), Arc::new))
    }

    pub(super) fn prior(&self, choice: &PriorChoice, first: &Statistics) -> Result<Prior, Error> {
        Ok(match choice {
            PriorChoice::Default => Prior::by_default(&self.start, &first.counts, &self.guards),
            PriorChoice::Pseudocount(count) => {
                Prior::pseudocount(&self.start, *count, &self.guards)
            }
            PriorChoice::Saved(file) => self.load_prior(file)?,
        })
    }

    pub(super) fn names(&self, states: &[usize]) -> Vec<String> {
        let name = |&state: &usize| self.start.model.states[state].name.clone();
        states.iter().map(name).collect()
    }
}
