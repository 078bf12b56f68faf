//! What states emit on the tracks, with all that training needs to learn it and write it back.

use super::tied::TiedRow;
use crate::diagnostic::Span;
use crate::families::{Domain, Family, Parameter};
use crate::tables::{self, TrackKind};

/// One family, mixture or row of symbols: one set of parameters, however many states share it.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    /// Set for `emission NAME = …`.
    pub name: Option<String>,
    /// The weight of each component or, on a track of symbols, the probability of each symbol.
    pub row: Vec<f64>,
    /// Whether training leaves the row alone. A component says so of its own parameters.
    pub fixed: bool,
    pub tied: Option<TiedRow>,
    /// Empty on a track of symbols.
    pub components: Vec<Component>,
    /// The distribution as written, from `fixed` on. The copies that `_ ~ D` and `times` make have
    /// one span, as the turns of a loop do.
    pub span: Span,
}

/// One member of a mixture, or a family alone.
#[derive(Clone, Debug)]
pub struct Component {
    pub family: Family,
    /// As [`tables::Component::parameters`]: empty for a bare family.
    pub parameters: Vec<f64>,
    /// One for each parameter of the family's signature, even in a bare family.
    pub roles: Vec<Role>,
    /// The family with its parameters, or the point mass, without a `fixed` before it.
    pub span: Span,
}

/// What training does with a parameter of a family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Free,
    Fixed,
    /// An index into [`SourceModel::tied`](super::SourceModel::tied). A list is never tied.
    Tied(usize),
}

/// A distribution with the tracks that it is given to. `x ~ E, y ~ E` makes two of one `E`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assignment {
    /// Indexes into [`SourceModel::tracks`](super::SourceModel::tracks).
    pub tracks: Vec<u32>,
    /// An index into [`SourceModel::distributions`](super::SourceModel::distributions).
    pub distribution: usize,
}

/// The word for a kind of track: `real`, `count`, `flag` or `symbols`.
pub fn keyword_of(kind: &TrackKind) -> &'static str {
    match kind {
        TrackKind::Real => "real",
        TrackKind::Count => "count",
        TrackKind::Flag => "flag",
        TrackKind::Symbols(_) => "symbols",
    }
}

/// How many levels of lists a parameter is written with.
pub fn list_depth(domain: Domain) -> usize {
    match domain {
        Domain::Covariance => 2,
        Domain::Vector => 1,
        _ => 0,
    }
}

impl Component {
    /// Each parameter with its numbers and its role, in a distribution of some tracks. A bare
    /// family gives none.
    pub fn each_parameter(&self, tracks: usize) -> impl Iterator<Item = (Parameter, &[f64], Role)> {
        let mut numbers = &self.parameters[..];
        let parameters = self.family.signature().parameters.iter().zip(&self.roles);
        parameters.map_while(move |(&parameter, &role)| {
            let own = numbers.split_off(..parameter.domain.size(tracks))?;
            Some((parameter, own, role))
        })
    }
}

impl Distribution {
    /// Whether a family has no numbers yet.
    pub fn is_bare(&self) -> bool {
        self.components.iter().any(|it| it.parameters.is_empty())
    }

    /// The components as tables hold them.
    pub fn compiled(&self) -> Vec<tables::Component> {
        let component = |weight, family, parameters: &[f64]| tables::Component {
            weight,
            family,
            parameters: parameters.to_vec(),
        };
        if self.components.is_empty() {
            return vec![component(1.0, Family::Categorical, &self.row)];
        }
        (self.components.iter().zip(&self.row))
            .map(|(it, &weight)| component(weight, it.family, &it.parameters))
            .collect()
    }
}
