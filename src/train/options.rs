//! How to train.

use crate::annotation::{Annotation, LabelOptions};
use crate::error::Error;
use crate::runtime::{Counts, Engine, Evidence, NoPath};

/// A larger pseudocount would overflow a sum of logarithms, and drown any data long before that.
const MAX_AMOUNT: f64 = 1e15;

/// How to train. The default suits most jobs.
#[derive(Clone, Debug, Default)]
pub struct TrainOptions {
    /// Only the paths that fit these count. `Model::read_labels` reads them from a file, and
    /// [`Paths`](crate::annotation::Paths) makes them from a label for each position.
    pub labels: Option<Annotation>,
    pub label_options: LabelOptions,
    pub method: Method,
    /// Makes the textbook's updates, and at most this many from each start. With `None`, the
    /// updates are accelerated and go on until they converge. With [`Method::Conditional`], this
    /// and the tolerance are for the conditional updates alone.
    pub iterations: Option<usize>,
    /// Stops when an update gains less than this; 0 never stops. With `None`, training stops when
    /// what is left to gain is too small to matter.
    pub tolerance: Option<f64>,
    pub prior: PriorChoice,
    /// How many random starts follow the one from the model's own numbers. With `None`, there are
    /// some only where states start out identical.
    pub restarts: Option<usize>,
    /// The seed of the random starts.
    pub seed: u64,
}

/// How to learn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Method {
    /// Count over every path, weighted by its probability.
    #[default]
    BaumWelch,
    /// Count along the most likely path alone.
    Viterbi,
    /// After Baum-Welch, make the labels as likely as possible, given the sequence.
    Conditional,
}

impl Method {
    /// Adds the counts of some records, and returns the ln P of each.
    pub(super) fn count(
        self,
        engine: &Engine,
        records: &[Evidence],
        counts: &mut Counts,
    ) -> Vec<Result<f64, NoPath>> {
        match self {
            Self::Viterbi => engine.viterbi_counts(records, counts),
            Self::BaumWelch | Self::Conditional => engine.expected_counts(records, counts),
        }
    }
}

/// What is added to the counts.
#[derive(Clone, Debug, Default)]
pub enum PriorChoice {
    /// One observation a row, or more for long contexts.
    #[default]
    Default,
    /// This many observations of each entry that is not zero.
    Pseudocount(f64),
    /// The prior file of an earlier run on a model of the same shape.
    Saved(SavedFile),
}

impl TrainOptions {
    /// Checks the options by themselves, as training does first.
    pub fn check(&self) -> Result<(), Error> {
        let pseudocount = match self.prior {
            PriorChoice::Pseudocount(count) => Some(count),
            _ => None,
        };
        for (flag, amount) in [
            ("--tolerance", self.tolerance),
            ("--pseudocount", pseudocount),
        ] {
            if amount.is_some_and(|it| !(0.0..=MAX_AMOUNT).contains(&it)) {
                let cause = format!("{flag} must be a number from 0 to {MAX_AMOUNT:e}");
                return Err(Error::Usage(cause));
            }
        }
        Ok(())
    }
}

/// A counts file or a prior file.
#[derive(Clone, Debug)]
pub struct SavedFile {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}
