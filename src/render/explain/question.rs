//! What is to be explained, and how.

use crate::analysis::number::{fixed, from_ln};
use crate::analysis::trellis::Factors;
use crate::model::SourceModel;
use crate::render::canvas::shown;
use crate::runtime::{Evidence, Values};
use crate::tables::{RowFormat, State, TrackKind};
use itertools::Itertools;
use std::f64::consts::{LN_2, LN_10};

/// Which table is filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Method {
    Viterbi,
    Forward,
    Backward,
    Posterior,
}

/// How probabilities are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Scale {
    #[default]
    Probability,
    Ln,
    Log2,
    Log10,
}

/// The options of `hmmc explain`.
#[derive(Clone, Debug, Default)]
pub struct ExplainOptions {
    /// By default Viterbi; or with a path its product, or the forward table if several paths fit.
    pub method: Option<Method>,
    /// A state or a label for each position, as `--path` takes them. Only paths that fit count.
    pub path: Option<String>,
    pub scale: Scale,
    /// Whether a large model has a row for every state.
    pub every_row: bool,
    /// The number of positions that come before these in their record.
    pub offset: usize,
}

/// What is to be explained.
pub struct Question<'a> {
    pub model: &'a SourceModel,
    /// The model as [`unroll`](crate::compile::unroll) gives it, and the record. A path that was
    /// asked for is the record's constraint.
    pub factors: Factors<'a>,
    pub options: &'a ExplainOptions,
}

impl Question<'_> {
    /// The number of positions.
    pub(super) fn len(&self) -> usize {
        self.factors.evidence.len()
    }

    /// The names of what an [`observation`](Self::observation) holds.
    pub(super) fn observed(&self) -> String {
        let tables = self.factors.tables;
        let symbol = (!tables.alphabet.is_absent()).then_some("symbol");
        let tracks = tables.tracks.iter().map(|track| &*track.name);
        match self.factors.evidence.values {
            Values::Likelihoods { .. } => String::new(),
            _ => shown(&symbol.into_iter().chain(tracks).join(" ")),
        }
    }

    /// The symbol at a position, and the values of its tracks.
    pub(super) fn observation(&self, position: usize) -> String {
        let Evidence {
            symbols, values, ..
        } = self.factors.evidence;
        let tables = self.factors.tables;
        let symbol = (!symbols.is_empty()).then(|| tables.alphabet.spell(symbols.get(position)));
        let mut cells: Vec<String> = symbol.map(Into::into).into_iter().collect();
        if let Values::Tracks(rows) = values {
            let format = RowFormat::new(&tables.tracks);
            for (index, track) in tables.tracks.iter().enumerate() {
                cells.push(match (format.value(rows, position, index), &track.kind) {
                    (value, _) if value.is_nan() => "NA".into(),
                    (code, TrackKind::Symbols(alphabet)) => alphabet.spell(code as u32).into(),
                    (value, _) => format!("{value:?}").trim_end_matches(".0").into(),
                });
            }
        }
        cells.join(" ")
    }

    pub(super) fn state_of(&self, node: u32) -> &State {
        let tables = self.factors.tables;
        &tables.states[tables.nodes[node as usize].state as usize]
    }
}

impl Scale {
    pub(super) fn value(self, ln: f64) -> f64 {
        match self {
            Self::Probability => ln.exp(),
            Self::Ln => ln,
            Self::Log2 => ln / LN_2,
            Self::Log10 => ln / LN_10,
        }
    }

    pub(super) fn text(self, ln: f64) -> String {
        match self {
            Self::Probability => from_ln(ln),
            _ => fixed(self.value(ln), 3),
        }
    }

    /// The logarithm's name. Beside a plain probability, it is the natural one that is given.
    pub(super) fn logarithm(self) -> (Self, &'static str) {
        match self {
            Self::Probability | Self::Ln => (Self::Ln, "ln"),
            Self::Log2 => (self, "log2"),
            Self::Log10 => (self, "log10"),
        }
    }
}
