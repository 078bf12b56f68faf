//! What a plot holds.

use super::bins::{Bins, Lane};
use super::panels::Panels;
use crate::annotation::{AnnotatedRecord, Annotation, Coordinates};
use crate::api::Model;
use crate::runtime::segments::Reporting;
use std::collections::HashMap;
use std::ops::Range;

/// A plot under way.
pub struct Plot<'a> {
    pub(super) model: &'a Model,
    pub(super) reporting: Reporting,
    pub(super) panels: Panels,
    pub(super) tracks: Vec<Tracks>,
    /// Each track of numbers or flags: its index among the model's tracks, and its values.
    pub(super) values: Vec<(usize, Bins)>,
    /// The bases of each position, while the plot is one record in genome coordinates.
    pub(super) coordinates: Option<Coordinates>,
    pub(super) annotation: Option<&'a Annotation>,
    /// The annotation's records by their names.
    pub(super) annotated: HashMap<&'a str, &'a AnnotatedRecord>,
    /// The annotation's intervals that belong to no panel.
    pub(super) other_truth: Lane,
    pub(super) gaps: Lane,
    /// The records that are wide enough to be named.
    pub(super) stretches: Vec<Stretch>,
    pub(super) letters: Vec<String>,
    pub(super) records: usize,
    pub(super) length: usize,
    /// The number of positions in a bin.
    pub(super) width: usize,
}

#[derive(Default)]
pub struct Tracks {
    pub(super) posterior: Bins,
    pub(super) decoded: Lane,
    pub(super) truth: Lane,
}

/// Where a record lies in the plot.
pub struct Stretch {
    pub(super) name: String,
    pub(super) range: Range<usize>,
    /// The number of symbols before it in the record that it is a region of.
    pub(super) offset: usize,
}
