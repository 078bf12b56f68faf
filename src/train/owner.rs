//! The parts of a model that hold numbers, and reading and writing those numbers.

use crate::diagnostic::Span;
use crate::model::{Begin, Lengths, SourceModel, Table, TiedRow, Transitions};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Begin,
    /// An index into [`SourceModel::states`].
    Transitions(usize),
    /// An index into [`SourceModel::emissions`].
    Emission(usize),
    /// An index into [`SourceModel::durations`]. A geometric one is the row "go on, stop".
    Duration(usize),
    /// An index into [`SourceModel::distributions`]: a mixture's weights, or a row of symbols.
    Weights(usize),
    /// The same index, and one of a component: the parameters of its family.
    Parameters(usize, usize),
    /// An index into [`SourceModel::tied`].
    Tied(usize),
}

impl Owner {
    /// The distributions that a state uses.
    pub fn all_of(model: &SourceModel, index: usize) -> impl Iterator<Item = Self> {
        let state = &model.states[index];
        let assignments = state.parts.iter().flat_map(|part| &part.assignments);
        let of_tracks = assignments.flat_map(|&assignment| {
            let at = model.assignments[assignment as usize].distribution;
            let components = 0..model.distributions[at].components.len();
            std::iter::once(Self::Weights(at))
                .chain(components.map(move |it| Self::Parameters(at, it)))
        });
        std::iter::once(Self::Transitions(index))
            .chain(state.parts.iter().map(|part| Self::Emission(part.emission)))
            .chain(state.duration.map(Self::Duration))
            .chain(of_tracks)
    }

    /// The row of an owner of transitions.
    pub fn row(self, model: &SourceModel) -> Option<&Transitions> {
        match (self, &model.begin) {
            (Self::Begin, Begin::Transitions(row)) => Some(row),
            (Self::Transitions(state), _) => Some(&model.states[state].transitions),
            _ => None,
        }
    }

    /// Where the numbers are written. A duration has no one place, since states may share it.
    pub fn span(self, model: &SourceModel) -> Option<&Span> {
        match self {
            Self::Emission(emission) => Some(&model.emissions[emission].span),
            Self::Weights(at) | Self::Parameters(at, _) => Some(&model.distributions[at].span),
            Self::Tied(index) => Some(&model.tied[index].span),
            _ => self.row(model).map(|row| &row.span),
        }
    }

    /// Whether these are the weights of a mixture of families.
    pub fn is_mixture(self, model: &SourceModel) -> bool {
        matches!(self, Self::Weights(at) if !model.distributions[at].components.is_empty())
    }

    /// For each row, whether it is `fixed` or no row of probabilities.
    pub fn fixed(self, model: &SourceModel) -> Vec<bool> {
        match self {
            Self::Begin | Self::Transitions(_) => vec![self.row(model).is_none_or(|row| row.fixed)],
            Self::Emission(emission) => model.emissions[emission].fixed.clone(),
            Self::Duration(duration) => vec![model.durations[duration].fixed],
            Self::Weights(at) => {
                let distribution = &model.distributions[at];
                vec![distribution.fixed || distribution.row.len() == 1]
            }
            Self::Parameters(..) | Self::Tied(_) => vec![true],
        }
    }

    /// The rows that have tied entries, by their numbers.
    pub fn tied_rows(self, model: &SourceModel) -> Vec<(usize, Arc<TiedRow>)> {
        let only = match self {
            Self::Emission(emission) => {
                return Vec::from_iter(model.emissions[emission].tied.clone());
            }
            Self::Weights(at) => model.distributions[at].tied.clone(),
            _ => self.row(model).and_then(|row| row.tied.clone()),
        };
        Vec::from_iter(only.map(|row| (0, Arc::new(row))))
    }

    pub fn read(self, model: &SourceModel) -> Vec<f64> {
        fn numbers<Key>(entries: &[(Key, f64)]) -> Vec<f64> {
            entries.iter().map(|entry| entry.1).collect()
        }
        match self {
            Self::Weights(at) => model.distributions[at].row.clone(),
            Self::Parameters(at, index) => {
                model.distributions[at].components[index].parameters.clone()
            }
            Self::Tied(index) => vec![model.tied[index].value],
            Self::Begin | Self::Transitions(_) => {
                numbers(self.row(model).map_or(&[], |row| &row.targets))
            }
            Self::Emission(emission) => match &model.emissions[emission].table {
                Table::Symbols { probabilities, .. } | Table::Words { probabilities, .. } => {
                    probabilities.clone()
                }
            },
            Self::Duration(duration) => match &model.durations[duration].lengths {
                Lengths::Listed(lengths) => numbers(lengths),
                Lengths::Geometric { minimum, mean } => {
                    let repeats = mean - f64::from(*minimum);
                    vec![repeats / (repeats + 1.0), 1.0 / (repeats + 1.0)]
                }
            },
        }
    }

    pub fn write(self, model: &mut SourceModel, values: &[f64]) {
        fn fill<Key>(entries: &mut [(Key, f64)], values: &[f64]) {
            std::iter::zip(entries, values).for_each(|(entry, value)| entry.1 = *value);
        }
        match self {
            Self::Weights(at) => model.distributions[at].row.copy_from_slice(values),
            Self::Parameters(at, component) => {
                model.distributions[at].components[component].parameters = values.to_vec()
            }
            Self::Tied(index) => model.tied[index].value = values[0],
            Self::Begin => {
                if let Begin::Transitions(row) = &mut model.begin {
                    fill(&mut row.targets, values);
                }
            }
            Self::Transitions(state) => fill(&mut model.states[state].transitions.targets, values),
            Self::Emission(emission) => match &mut model.emissions[emission].table {
                Table::Symbols { probabilities, .. } | Table::Words { probabilities, .. } => {
                    probabilities.copy_from_slice(values)
                }
            },
            Self::Duration(duration) => match &mut model.durations[duration].lengths {
                Lengths::Listed(lengths) => fill(lengths, values),
                // A state that was never seen to stop has no mean to learn.
                Lengths::Geometric { .. } if values[1] == 0.0 => {}
                Lengths::Geometric { minimum, mean } => {
                    *mean = f64::from(*minimum) + values[0] / values[1]
                }
            },
        }
    }
}
