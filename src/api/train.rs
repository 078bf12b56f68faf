//! Learning a model's numbers from records.

use super::check::check_records;
use super::fit::{Counted, Fit, TrainEvent};
use super::model::{Model, Shared};
use super::progress::Watch;
use crate::annotation::Annotation;
use crate::annotation::labels::{Labels, Sequence, Tally};
use crate::error::Error;
use crate::families::Family;
use crate::model::SourceModel;
use crate::runtime::Values;
use crate::tables::Tables;
use crate::train::{Curve, Data, Method, Pass, SavedFile, TrainOptions, Trained, Trainer};
use itertools::Itertools;
use std::sync::Arc;

/// How many names a message lists.
const SHOWN_NAMES: usize = 8;

impl Model {
    /// Learns the model's numbers from some records, as `hmmc train` does.
    ///
    /// A record is a `&Record` from a file, what [`encode`](Self::encode) gives,
    /// [`Evidence`](crate::Evidence) or a [`Sequence`]. Labels find a record by its name, and one
    /// without a name is called by its number, from `1`.
    pub fn train<'a>(
        &self,
        records: impl IntoIterator<Item = impl Into<Sequence<'a>>>,
        options: TrainOptions,
    ) -> Result<Fit, Error> {
        self.train_with(records, options, |_| {})
    }

    /// [`train`](Self::train), which tells `report` what happens as it goes on.
    pub fn train_with<'a>(
        &self,
        records: impl IntoIterator<Item = impl Into<Sequence<'a>>>,
        mut options: TrainOptions,
        mut report: impl FnMut(TrainEvent),
    ) -> Result<Fit, Error> {
        let mut numbers = Vec::new();
        let sequences = numbered(records, &mut numbers);
        self.watch(1.0, |watch| {
            let (trainer, data, tally) = self.prepare_training(&sequences, &mut options, watch)?;
            if options.method == Method::Conditional && tally.is_none() {
                let cause = "--method conditional needs --labels or --label-column";
                return Err(Error::Usage(cause.into()));
            }
            let missing = self.without_values(&data)?;
            report(TrainEvent::Ready {
                symbols: data.symbols(),
                tally: tally.as_ref(),
            });
            let first = self.first_pass(&trainer, &data, options.method)?;
            let mut warnings = tally.as_ref().map_or(Vec::new(), Tally::warnings);
            warnings.extend(missing.into_iter().chain(self.in_degrees(&sequences)));
            (warnings.iter()).for_each(|it| report(TrainEvent::Warning(it)));
            let (trained, conditional) = learn(&trainer, &data, &first, &options, &mut report)?;
            let regression = match conditional {
                None => trainer.regression(&data, &trained.model)?,
                Some(_) => None,
            };
            for warning in without_data(&trained).into_iter().chain(regression) {
                report(TrainEvent::Warning(&warning));
                warnings.push(warning);
            }
            Ok(Fit {
                conditional,
                tally,
                ..self.fit(trainer, trained, first.symbols, warnings)?
            })
        })
    }

    /// Makes one pass over some records, for [`train_from_counts`](Self::train_from_counts) on
    /// another machine. Of the options it uses the method and the labels. For a model with bare
    /// families it keeps a sample of the data instead, from which those get their first numbers.
    pub fn count<'a>(
        &self,
        records: impl IntoIterator<Item = impl Into<Sequence<'a>>>,
        mut options: TrainOptions,
    ) -> Result<Counted, Error> {
        check_sharing(&options)?;
        options.label_options.is_share = true;
        let mut numbers = Vec::new();
        let sequences = numbered(records, &mut numbers);
        if self.shared.is_bare {
            let data = self.checked(&sequences)?;
            let has_labels = labels_of(&sequences, &mut options).is_some();
            return Ok(Counted {
                file: Trainer::new(self.source_model()?)?.save_sample(&data, has_labels),
                ln_p: f64::NAN,
                symbols: data.symbols() as u64,
                tally: None,
            });
        }
        self.watch(1.0, |watch| {
            let (trainer, data, tally) = self.prepare_training(&sequences, &mut options, watch)?;
            let pass = self.first_pass(&trainer, &data, options.method)?;
            Ok(Counted {
                file: trainer.save_counts(&data, &pass, options.method),
                ln_p: pass.ln_p,
                symbols: pass.symbols,
                tally,
            })
        })
    }

    /// Makes one update from the sum of what [`count`](Self::count) gave for this model. Of the
    /// options it uses the prior and the seed.
    pub fn train_from_counts(
        &self,
        files: impl IntoIterator<Item = Result<SavedFile, Error>>,
        options: TrainOptions,
    ) -> Result<Fit, Error> {
        check_sharing(&options)?;
        let mut trainer = Trainer::new(self.source_model()?)?;
        let (trained, pass) = trainer.update_from_files(files, &options)?;
        let warnings = Vec::from_iter(without_data(&trained));
        self.fit(trainer, trained, pass.symbols, warnings)
    }

    /// How many numbers training is free to choose, for [`Criteria`](crate::Criteria).
    pub fn free_parameters(&self) -> Result<usize, Error> {
        Ok(crate::train::free_parameters(self.source_model()?))
    }

    /// A warning about the columns in which every value is missing. It is an error if that leaves
    /// nothing to learn from.
    fn without_values(&self, data: &Data) -> Result<Option<String>, Error> {
        let (tables, is_missing) = (self.tables(), data.missing_columns(self.tables()));
        if !is_missing.contains(&false) && !data.has_labels() {
            let cause = "every value in the data is missing, so there is nothing to train on";
            return Err(Error::Input(cause.into()));
        }
        let symbol = (!tables.alphabet.is_absent()).then(|| "symbol".to_owned());
        let names = symbol
            .into_iter()
            .chain(tables.tracks.iter().map(|it| it.name.clone()));
        let names = Vec::from_iter(names.zip(is_missing).filter(|it| it.1).map(|it| it.0));
        Ok((!names.is_empty()).then(|| {
            format!(
                "every value of {} is missing, so nothing is learned about it",
                listed(&names)
            )
        }))
    }

    /// A warning if most of the first values of an angle are too large for radians.
    fn in_degrees(&self, sequences: &[Sequence]) -> Option<String> {
        const TELLING_ROWS: usize = 1000;
        let (tables, format) = (self.tables(), self.row_format());
        let is_in_degrees = |&&track: &&u32| {
            let values = sequences.iter().flat_map(|it| match it.evidence.values {
                Values::Tracks(rows) => {
                    Some((0..rows.len()).map(move |row| format.value(rows, row, track as usize)))
                }
                _ => None,
            });
            let values = Vec::from_iter(
                values
                    .flatten()
                    .filter(|it| !it.is_nan())
                    .take(TELLING_ROWS),
            );
            2 * values
                .iter()
                .filter(|it| it.abs() > std::f64::consts::TAU)
                .count()
                > values.len()
        };
        let angles = (tables.distributions.iter())
            .filter(|it| it.components.iter().any(|it| it.family == Family::VonMises));
        let track = angles
            .flat_map(|it| &it.tracks)
            .unique()
            .find(is_in_degrees)?;
        let name = &tables.tracks[*track as usize].name;
        Some(format!(
            "`vonmises` takes radians, but most values of `{name}` lie beyond ±2π; if they are degrees, multiply them by π/180"
        ))
    }

    fn checked<'a>(&self, sequences: &'a [Sequence<'a>]) -> Result<Data<'a>, Error> {
        let evidence = sequences.iter().map(|it| &it.evidence);
        check_records(self.tables(), &self.shared.rows, evidence)?;
        Data::unlabelled(sequences, self.gap())
    }

    /// Checks the options and the records, and applies the labels, which it takes from the options.
    pub(super) fn prepare_training<'a>(
        &self,
        sequences: &'a [Sequence<'a>],
        options: &mut TrainOptions,
        watch: &Watch,
    ) -> Result<(Trainer, Data<'a>, Option<Tally>), Error> {
        options.check()?;
        let (mut data, watch) = (self.checked(sequences)?, watch.clone());
        data.instructions = self.instructions();
        data.advance = Arc::new(move |symbols| watch.advance(symbols));
        let mut trainer = match data.has_likelihoods() {
            true => Trainer::without_emissions(self.source_model()?)?,
            false => Trainer::new(self.source_model()?)?,
        };
        let annotation = labels_of(sequences, options);
        trainer.start_from(sequences, annotation.is_some())?;
        let Some(annotation) = annotation else {
            return Ok((trainer, data, None));
        };
        if !options.label_options.is_share {
            data.keep_sample(trainer.sample_size(&data, options.method));
        }
        let labels = Labels::new(trainer.tables(), annotation, &options.label_options)?;
        let (data, tally) = data.labelled(trainer.tables(), labels)?;
        Ok((trainer, data, Some(tally)))
    }

    /// The pass with the model's own numbers. If a row of tracks has no path, the error has its values.
    pub(super) fn first_pass(
        &self,
        trainer: &Trainer,
        data: &Data,
        method: Method,
    ) -> Result<Pass, Error> {
        data.pass(trainer.tables(), method).map_err(|failure| {
            let sequence = &data.sequences[failure.sequence];
            if self.tables().tracks.is_empty() || failure.cause.position == sequence.evidence.len()
            {
                return failure.into();
            }
            let started = Self::new(Shared::new(Tables::clone(trainer.tables())));
            started.no_path_at(sequence, failure.cause)
        })
    }

    /// This model's source with the numbers of `trained`, and notes on what else was changed in it.
    pub(super) fn rewritten(
        &self,
        trainer: &Trainer,
        trained: &SourceModel,
    ) -> Result<(Self, Vec<String>), Error> {
        // A text that cannot be formatted is still the trained model.
        let format = |text: String| crate::ide::format(&text).unwrap_or(text);
        let written = trainer.write(&self.tables().source, trained, format)?;
        let model = Self::new(Shared {
            source_model: written.compiled.model.into(),
            ..Shared::new(written.compiled.tables)
        });
        let model = model.with_instructions(self.instructions());
        Ok((model.with_gap(self.gap()), written.notes))
    }

    fn fit(
        &self,
        trainer: Trainer,
        trained: Trained,
        symbols: u64,
        warnings: Vec<String>,
    ) -> Result<Fit, Error> {
        let (model, mut notes) = self.rewritten(&trainer, &trained.model)?;
        if !trained.separated.is_empty() {
            let states = listed(&trained.separated);
            let alike = match trained.separated.len() {
                1 => format!("The members of the mixture in {states}"),
                _ => format!("The states {states}"),
            };
            let note = format!("{alike} were too alike, so they were given random differences.");
            notes.insert(0, note);
        }
        Ok(Fit {
            model,
            ln_p: trained.ln_p,
            symbols,
            parameters: trainer.parameters(),
            history: trained.curves,
            best: trained.best,
            conditional: None,
            tally: None,
            warnings,
            notes,
            prior: (Arc::new(trainer), trained.prior),
        })
    }
}

/// Checks the options of training that is spread over machines.
fn check_sharing(options: &TrainOptions) -> Result<(), Error> {
    if options.method == Method::Conditional {
        let cause = "--method conditional needs the sequences at every step, so it cannot go with counts files";
        return Err(Error::Usage(cause.into()));
    }
    options.check()
}

/// Takes the labels from the options, or else from the records' own column.
fn labels_of(sequences: &[Sequence], options: &mut TrainOptions) -> Option<Annotation> {
    (options.labels.take()).or_else(|| Annotation::of_label_column(sequences))
}

/// The records as sequences. One without a name is called by its number, whose text is kept in `numbers`.
pub(super) fn numbered<'a: 'n, 'n>(
    records: impl IntoIterator<Item = impl Into<Sequence<'a>>>,
    numbers: &'n mut Vec<String>,
) -> Vec<Sequence<'n>> {
    let mut sequences: Vec<Sequence> = records.into_iter().map(|it| it.into()).collect();
    let unnamed = (sequences.iter().zip(1_u64..)).filter(|(it, _)| it.name.is_empty());
    numbers.extend(unnamed.map(|(_, number)| number.to_string()));
    let unnamed = sequences.iter_mut().filter(|it| it.name.is_empty());
    std::iter::zip(unnamed, &*numbers).for_each(|(it, number)| it.name = number);
    sequences
}

/// Trains from each start and then, if the options say so, for the labels.
fn learn(
    trainer: &Trainer,
    data: &Data,
    first: &Pass,
    options: &TrainOptions,
    report: &mut impl FnMut(TrainEvent),
) -> Result<(Trained, Option<Curve>), Error> {
    let (is_conditional, mut ordinary) = (options.method == Method::Conditional, options.clone());
    if is_conditional {
        (ordinary.iterations, ordinary.tolerance) = (None, None);
    }
    let mut trained = trainer.train(data, first, &ordinary, |start, starts, curve| {
        report(TrainEvent::Step {
            start,
            starts,
            curve,
        })
    })?;
    report(TrainEvent::Best {
        start: trained.best,
        starts: trained.curves.len(),
        curve: &trained.curves[trained.best],
    });
    if !is_conditional {
        return Ok((trained, None));
    }
    let symbols = data.sample_size();
    let report = |curve: &Curve| report(TrainEvent::Conditional { symbols, curve });
    let curve = trainer.train_conditional(data, &mut trained, options, report)?;
    Ok((trained, Some(curve)))
}

fn without_data(trained: &Trained) -> Option<String> {
    let states = Some(&trained.without_data).filter(|it| !it.is_empty())?;
    let states = listed(states);
    Some(format!(
        "there is no data for {states}; rows without data keep their numbers"
    ))
}

fn listed(names: &[String]) -> String {
    let shown = names[..names.len().min(SHOWN_NAMES)].join("`, `");
    match names.len().saturating_sub(SHOWN_NAMES) {
        0 => format!("`{shown}`"),
        more => format!("`{shown}` and {more} more"),
    }
}
