//! The families of distributions that a state can give a track.
//!
//! Each family is one file. It has a [`Signature`] and a `Learning`, and implements one of the
//! traits in `law.rs`.

mod bernoulli;
mod categorical;
mod gamma;
mod law;
mod learning;
mod lognormal;
mod mixture;
mod mvnormal;
mod negbinomial;
mod normal;
mod poisson;
mod signature;
mod special;
mod statistics;
mod vonmises;

pub(crate) use law::{Mean, Random, Totals, Values};
pub(crate) use mixture::{Member, Mixture};
pub(crate) use normal::{Normal, add_all_ln_densities};
pub use signature::{Domain, Parameter, Signature, Support};
pub use statistics::Statistics;
// Only training uses these.
#[doc(hidden)]
pub use {
    learning::{Guard, Learning, Summary, mean_and_sd},
    mvnormal::best_covariance,
};

/// A family of distributions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub enum Family {
    Normal,
    LogNormal,
    Gamma,
    VonMises,
    /// Its parameters are the means, and then the covariance matrix row by row.
    MvNormal,
    Poisson,
    NegBinomial,
    Bernoulli,
    /// For a track of symbols. Its parameters are the symbols' probabilities.
    Categorical,
    /// One exact number, which is its parameter.
    PointMass,
}

impl Family {
    /// The families that a model calls by name.
    pub const NAMED: [Self; 8] = [
        Self::Normal,
        Self::LogNormal,
        Self::Gamma,
        Self::VonMises,
        Self::MvNormal,
        Self::Poisson,
        Self::NegBinomial,
        Self::Bernoulli,
    ];

    /// Its name and its parameters.
    pub fn signature(self) -> Signature {
        self.definition().signature
    }

    /// The family with these parameters, which must be valid.
    pub(crate) fn member(self, parameters: &[f64]) -> Member {
        (self.definition().law)(parameters)
            .map_or_else(|| Member::Point(parameters[0]), Member::Law)
    }

    /// The mean on one of the family's tracks; for symbols, the probability of one of them.
    pub(crate) fn mean(self, parameters: &[f64], index: usize) -> Mean {
        (self.definition().mean)(parameters, index)
    }

    #[doc(hidden)]
    pub fn learning(self) -> Learning {
        self.definition().learning
    }

    fn definition(self) -> law::Definition {
        match self {
            Self::Normal => normal::DEFINITION,
            Self::LogNormal => lognormal::DEFINITION,
            Self::Gamma => gamma::DEFINITION,
            Self::VonMises => vonmises::DEFINITION,
            Self::MvNormal => mvnormal::DEFINITION,
            Self::Poisson => poisson::DEFINITION,
            Self::NegBinomial => negbinomial::DEFINITION,
            Self::Bernoulli => bernoulli::DEFINITION,
            Self::Categorical => categorical::DEFINITION,
            Self::PointMass => law::Definition {
                signature: signature::signature!("point mass", RealOrCount, value: Real),
                mean: Mean::of_parameters,
                law: |_| None,
                learning: Learning::DISCRETE,
            },
        }
    }

    /// The family with this name in a model.
    pub fn named(name: &str) -> Option<Self> {
        (Self::NAMED.into_iter()).find(|family| family.signature().name == name)
    }
}
