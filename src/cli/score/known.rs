//! What `--path`, `--labels` or `--label-column` tell of each record's path.

use crate::annotation::{Annotation, KnownPath, LabelOptions, Labels};
use crate::api::Model;
use crate::cli::labelling::{Labelling, sequences};
use crate::cli::{Failure, terminal};
use crate::error::{Error, shown};
use crate::formats::sequences::Record;
use crate::runtime::Evidence;
use crate::tables::Tables;
use std::path::Path;

pub enum Known<'a> {
    Nothing,
    Path(KnownPath),
    /// The labels of the latest records, from their table.
    Column(&'a Tables, Option<Box<Labels<'a>>>),
    /// The labels in a file.
    File(&'a Path, Box<Labels<'a>>),
}

impl<'a> Known<'a> {
    pub fn new(
        path: Option<&str>,
        labelling: &'a Labelling,
        model: &'a Model,
    ) -> Result<Self, Failure> {
        let tables = model.tables();
        Ok(match (path, &labelling.labels, &labelling.label_column) {
            (Some(text), ..) => {
                let path = KnownPath::parse(tables, text);
                Self::Path(path.map_err(|error| Failure::Fault(format!("--path: {error}")))?)
            }
            (_, Some(file), _) => {
                let labels = Labels::new(tables, model.read_labels(file)?, &labelling.options());
                Self::File(
                    file,
                    labels.map_err(|it| Failure::in_file(file, it))?.into(),
                )
            }
            (.., Some(_)) => Self::Column(tables, None),
            _ => Self::Nothing,
        })
    }

    /// Each record with its constraint. One that cannot be scored is `None`.
    pub fn evidence<'r>(
        &'r mut self,
        records: &'r [Record],
        is_region: bool,
    ) -> Result<Vec<Option<Evidence<'r>>>, Failure> {
        match self {
            Self::Nothing => Ok(records.iter().map(|it| Some(it.into())).collect()),
            Self::Path(path) => {
                let path = &*path;
                records.iter().map(|it| along(path, it).map(Some)).collect()
            }
            Self::Column(tables, labels) => {
                let sequences = sequences(records, false);
                let Some(annotation) = Annotation::of_label_column(&sequences) else {
                    return Ok(Vec::new());
                };
                let new = Labels::new(tables, annotation, &LabelOptions::default());
                let labels = labels.insert(new.map_err(Error::Labels)?.into());
                Ok(labels.constrain(&sequences).map_err(Error::Labels)?)
            }
            Self::File(file, labels) => (labels.constrain(&sequences(records, is_region)))
                .map_err(|error| Failure::in_file(file, error)),
        }
    }

    /// Warns of the records and names that were not used.
    pub fn finish(self) -> Result<(), Failure> {
        if let Self::File(file, labels) = self {
            let warnings = labels.finish_scoring();
            for warning in warnings.map_err(|error| Failure::in_file(file, error))? {
                terminal::warning(format!("{}: {warning}", shown(file)));
            }
        }
        Ok(())
    }
}

fn along<'r>(path: &'r KnownPath, record: &'r Record) -> Result<Evidence<'r>, Failure> {
    let (states, symbols, name) = (path.len(), record.len(), &record.name);
    if states != symbols {
        let cause =
            format!("--path has {states} states, but record `{name}` has {symbols} symbols");
        return Err(Failure::Fault(cause));
    }
    Ok(Evidence {
        constraint: Some(path.constraint()),
        ..record.into()
    })
}
