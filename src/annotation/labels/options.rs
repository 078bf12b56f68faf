//! How to read an annotation, and what can go wrong.

use crate::diagnostic::catalogue::shown;

/// How an annotation constrains paths.
#[derive(Clone, Debug, Default)]
pub struct LabelOptions {
    /// Use only the intervals that have this name in the file.
    pub only: Option<String>,
    /// Give every interval this name.
    pub rename: Option<String>,
    /// Uncovered positions may take any state. Otherwise they take any state whose label and
    /// feature types the annotation never uses.
    pub incomplete: bool,
    /// What to do with a record that the annotation never names. By default it is skipped, but
    /// training fails if that would change its result much.
    pub unnamed: Option<Unnamed>,
    /// The input is one share of a larger job, so with [`Unnamed::Background`] it may well have no
    /// record that the annotation names.
    pub is_share: bool,
}

/// What a record means that the annotation never names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Unnamed {
    /// It was annotated, and has no feature
    Background,
    /// It was not annotated
    Skip,
}

/// A path names something that is neither an emitting state nor a label.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} at step {} of the path is no emitting state or label; {hint}", shown(name), position + 1)]
pub struct UnknownState {
    pub name: String,
    /// The name of the path's record.
    pub record: String,
    /// The number of steps before it.
    pub position: usize,
    pub(super) hint: String,
}

/// Why an annotation cannot be used with a model and some sequences.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct LabelError(pub(super) String);

impl LabelError {
    pub(super) fn empty() -> Self {
        Self("the annotation has no intervals".into())
    }
}
