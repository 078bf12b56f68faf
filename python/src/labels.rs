//! The labels of a call: a file, or columns in memory.

use crate::input::{Held, Input, data_of, hold_all};
use crate::model::Model;
use hmmc::annotation::{Annotation, Sequence};
use hmmc::{Data, Error};
use pyo3::prelude::*;
use std::path::PathBuf;

/// At most one of a file and a list of columns.
pub type Given<'py> = (Option<PathBuf>, Option<Vec<Bound<'py, PyAny>>>);

/// Holds the columns or, once those are borrowed, their [`Data`].
pub struct Labels<T> {
    file: Option<PathBuf>,
    columns: Option<Vec<T>>,
}

impl<'py> Labels<Held<'py>> {
    pub fn hold((file, columns): Given<'py>, model: &Bound<'py, Model>) -> PyResult<Self> {
        let columns = columns.map(|it| hold_all(&it, model, true)).transpose()?;
        Ok(Self { file, columns })
    }

    pub fn data(&self, model: &Model) -> PyResult<Labels<Data<'_>>> {
        let columns = self.columns.as_ref().map(|it| data_of(it, model));
        let (file, columns) = (self.file.clone(), columns.transpose()?);
        Ok(Labels { file, columns })
    }
}

impl Labels<Data<'_>> {
    pub fn are_in_memory(&self) -> bool {
        self.columns.is_some()
    }

    /// The records as these labels know them, and the annotation if there is one.
    pub fn apply<'a>(
        &self,
        input: &Input<'a>,
    ) -> Result<(Vec<Sequence<'a>>, Option<Annotation>), Error> {
        let sequence = |(index, &evidence): (_, &hmmc::Evidence<'a>)| match input.read(index) {
            // Columns count positions, wherever on a chromosome those lie.
            Some(record) if self.are_in_memory() => Sequence {
                name: &record.inner.name,
                ..evidence.into()
            },
            Some(record) => record.sequence(),
            None => evidence.into(),
        };
        let records = Vec::from_iter(input.records.iter().enumerate().map(sequence));
        let annotation = match (&self.columns, &self.file) {
            (Some(columns), _) => Some(input.model.labels_for(&records, columns)?),
            (None, Some(file)) => Some(input.model.read_labels(file)?),
            (None, None) => None,
        };
        Ok((records, annotation))
    }
}
