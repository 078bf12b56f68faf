//! Training a model with each of several settings, and choosing the best.

use super::fit::{Fit, TrainEvent};
use super::model::Model;
use crate::annotation::labels::Sequence;
use crate::driver::Setting;
use crate::error::Error;
use crate::train::{Criteria, TrainOptions};

/// The outcome of [`Model::choose`].
pub struct Choice {
    /// The settings of each candidate with its figures, or with why it could not be trained.
    pub candidates: Vec<(Vec<Setting>, Result<Criteria, Error>)>,
    /// The candidate with the lowest BIC.
    pub best: usize,
    /// That candidate's fit.
    pub fit: Fit,
}

impl Model {
    /// Trains the model with each of some lists of settings, as `train --set k=2..6` does.
    /// [`Setting::candidates`] makes those lists. It fails only if no candidate can be trained.
    pub fn choose<'a>(
        &self,
        records: impl IntoIterator<Item = impl Into<Sequence<'a>>>,
        candidates: &[Vec<Setting>],
        options: TrainOptions,
        mut report: impl FnMut(&[Setting], TrainEvent),
    ) -> Result<Choice, Error> {
        let records: Vec<Sequence> = records.into_iter().map(Into::into).collect();
        let (mut outcomes, mut best) = (Vec::new(), None::<(usize, Fit)>);
        for (index, settings) in candidates.iter().enumerate() {
            let report = |event: TrainEvent| report(settings, event);
            let fit = match self.candidate(settings) {
                // A row such as `{S: p, _: rest}` is a mistake with one state, and right with more.
                Err(mistakes @ Error::Source(_)) => Err(mistakes),
                model => model?.train_with(records.iter().copied(), options.clone(), report),
            };
            let criteria = match fit {
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => Err(error),
                Ok(fit) => {
                    let criteria = fit.criteria();
                    let is_beaten = |old: &(usize, Fit)| criteria.bic() < old.1.criteria().bic();
                    if best.as_ref().is_none_or(is_beaten) {
                        best = Some((index, fit));
                    }
                    Ok(criteria)
                }
            };
            outcomes.push((settings.clone(), criteria));
        }
        match best {
            Some((best, fit)) => Ok(Choice {
                candidates: outcomes,
                best,
                fit,
            }),
            None => Err((outcomes.into_iter().find_map(|it| it.1.err()))
                .unwrap_or_else(|| Error::Usage("there is no model to choose from".into()))),
        }
    }

    /// This model with some settings. It must read the same records.
    fn candidate(&self, settings: &[Setting]) -> Result<Self, Error> {
        let other = self.with_settings(settings)?;
        let (ours, theirs) = (self.tables(), other.tables());
        if ours.alphabet != theirs.alphabet || ours.tracks != theirs.tracks {
            let cause = "a range of settings must leave the alphabet and the tracks as they are";
            return Err(Error::Usage(cause.into()));
        }
        Ok(self.with_model_of(other))
    }
}

impl Choice {
    /// A row for each candidate, with tabs between the cells. `NA` marks one that was not trained.
    pub fn table(&self) -> String {
        let mut text = String::new();
        text.extend(self.candidates[0].0.iter().map(|it| it.name.clone() + "\t"));
        text += "ln_p\tparameters\taic\tbic\tbest\n";
        for (index, (settings, criteria)) in self.candidates.iter().enumerate() {
            text.extend(settings.iter().map(|it| it.value.clone() + "\t"));
            let figures = criteria.as_ref().map_or("NA\tNA\tNA\tNA".into(), |it| {
                let (aic, bic) = (it.aic(), it.bic());
                format!("{:.6}\t{}\t{aic:.3}\t{bic:.3}", it.ln_p, it.parameters)
            });
            let best = if index == self.best { "yes" } else { "no" };
            text += &format!("{figures}\t{best}\n");
        }
        text
    }
}
