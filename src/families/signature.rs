//! How a family is written in a model, and which parameters are valid.

/// The values that a family describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    Real,
    /// Several real tracks at once.
    Reals,
    Count,
    Flag,
    Symbol,
    RealOrCount,
}

/// The numbers that a parameter may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Any finite number.
    Real,
    Positive,
    NotNegative,
    /// From 0 to 1.
    Probability,
    /// A list, with a finite number for each track.
    Vector,
    /// A symmetric, positive definite matrix, with a row for each track.
    Covariance,
}

/// One named parameter of a family.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub domain: Domain,
}

/// How a family is written in a model.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub name: &'static str,
    pub support: Support,
    pub parameters: &'static [Parameter],
}

/// A [`Signature`] from a name, a [`Support`], and each parameter with its [`Domain`].
macro_rules! signature {
    ($name:literal, $support:ident $(, $parameter:ident: $domain:ident)*) => {{
        use $crate::families::signature::*;
        Signature {
            name: $name,
            support: Support::$support,
            parameters: &[$(Parameter { name: stringify!($parameter), domain: Domain::$domain }),*],
        }
    }};
}
pub(super) use signature;

impl Domain {
    /// How many numbers the parameter has, in a distribution of some tracks.
    pub fn size(self, tracks: usize) -> usize {
        match self {
            Self::Vector => tracks,
            Self::Covariance => tracks * tracks,
            _ => 1,
        }
    }

    /// A value of the parameter as a model writes it: a number, a list, or a square list of lists.
    #[cfg(feature = "compiler")]
    pub(crate) fn spell(self, numbers: &[f64], number: fn(f64) -> String) -> String {
        use itertools::Itertools;
        let list = |row: &[f64]| format!("[{}]", row.iter().map(|&it| number(it)).join(", "));
        let rows = numbers.chunks(numbers.len().isqrt());
        match self {
            Self::Covariance => format!("[{}]", rows.map(list).join(", ")),
            Self::Vector => list(numbers),
            _ => number(numbers[0]),
        }
    }

    /// Whether these numbers are a valid value of the parameter.
    pub fn contains(self, numbers: &[f64]) -> bool {
        let is_valid = |&number: &f64| match self {
            Self::Positive => number > 0.0,
            Self::NotNegative => number >= 0.0,
            Self::Probability => (0.0..=1.0).contains(&number),
            Self::Real | Self::Vector | Self::Covariance => true,
        };
        numbers.iter().all(|it| it.is_finite() && is_valid(it))
            && (self != Self::Covariance || is_covariance(numbers))
    }
}

fn is_covariance(numbers: &[f64]) -> bool {
    let size = numbers.len().isqrt();
    let matrix = nalgebra::DMatrix::from_row_slice(size, size, numbers);
    matrix == matrix.transpose() && matrix.cholesky().is_some()
}
