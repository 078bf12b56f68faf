//! The two sides of `eval`: annotations, columns of tables, or paths that a model has just found.

use super::lines::Lines;
use super::open::{Input, open_lines};
use super::sequences::Record;
use super::table::{decoded_column, read_labels};
use super::{ReadError, Region, annotation};
use crate::annotation::eval::{EvalOptions, Evaluation, evaluate_sides};
use crate::annotation::{Annotation, Coordinates, Format, Paths};
use crate::error::Error;
use crate::runtime::segments::Decoded;
use foldhash::HashMap;
use std::io::{BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

/// Predictions, or the truth.
pub struct Side {
    annotation: Annotation,
    /// For the records of a table in genome coordinates. Their labels count rows, and not bases.
    coordinates: HashMap<String, Coordinates>,
    /// The column that the labels came from.
    column: Option<String>,
}

impl Side {
    /// Reads a table's `column`. Without one, the file is an annotation or a table from `decode`.
    /// `by` names each row's record.
    pub fn read(path: &Path, column: Option<&str>, by: Option<&str>) -> Result<Self, Error> {
        let input = open_lines(path, false).map_err(Error::reading(path))?;
        Self::of_text(input, column, by).map_err(|error| error.in_file(path))
    }

    /// The predictions that `decode` added to a table, and the truth in its `column`.
    pub fn read_both(
        path: &Path,
        column: Option<&str>,
        by: Option<&str>,
    ) -> Result<[Self; 2], Error> {
        // The text is read twice, and a pipe gives it only once.
        let mut bytes = Vec::new();
        let read = open_lines(path, false).and_then(|it| it.into_rest().read_to_end(&mut bytes));
        read.map_err(Error::reading(path))?;
        let bytes = Arc::<[u8]>::from(bytes);
        let side =
            |column| Self::of_text(Lines::new(Box::new(Cursor::new(bytes.clone()))), column, by);
        let truth = side(column).map_err(|error| error.in_file(path))?;
        let predicted = side(None)
            .ok()
            .filter(|it| it.column.is_some() && it.column != truth.column);
        let lacking = "there is no column `label` of predictions beside the true labels; `hmmc decode` adds one";
        Ok([predicted.ok_or(Error::in_file(path, lacking))?, truth])
    }

    fn of_text(
        mut input: Input,
        column: Option<&str>,
        by: Option<&str>,
    ) -> Result<Self, ReadError> {
        let column = match column {
            Some(name) => Some(name.to_owned()),
            None => decoded_column(&mut input)?,
        };
        let (annotation, coordinates) = match &column {
            Some(name) => read_labels(input, name, by)?,
            None => {
                let text = BufReader::new(input.into_rest());
                (annotation::read(text, None)?, HashMap::default())
            }
        };
        Ok(Self {
            annotation,
            coordinates,
            column,
        })
    }

    /// Predictions without records yet. `names` are those of a decoder.
    pub fn new(names: &[&str]) -> Self {
        Self {
            annotation: Paths::new(names.iter().copied()).into(),
            coordinates: HashMap::default(),
            column: None,
        }
    }

    /// Adds a record to [`new`](Self::new) predictions. Without a path, all its positions are wrong.
    pub fn push(&mut self, record: &Record, path: Option<&Decoded>) {
        let mut steps = vec![Paths::UNLABELLED; record.len()];
        for segment in path.iter().flat_map(|path| path.segments()) {
            steps[segment.range].fill(segment.name);
        }
        self.annotation.paths.push(&record.name, steps);
        if let Some(coordinates) = record.coordinates() {
            (self.coordinates).insert(record.name.clone(), coordinates.clone());
        }
    }

    /// Judges these predictions. If a side is a table, its rows are the positions that count.
    pub fn judge(
        mut self,
        mut truth: Self,
        region: Option<&Region>,
        mut options: EvalOptions,
    ) -> Result<Evaluation, Error> {
        let names = (truth.annotation.sequence_names()).chain(self.annotation.sequence_names());
        options.region = region.map(|it| it.among(names));
        let (rows, other) = match truth.coordinates.is_empty() {
            true => (&self.coordinates, &mut truth),
            false => (&truth.coordinates, &mut self),
        };
        if !rows.is_empty() && *rows != other.coordinates {
            other.count_in(rows);
        }
        if let Some((name, bases)) = &mut options.region
            && let Some(coordinates) = rows.get(name)
        {
            *bases = coordinates.positions(bases);
        }
        let are_tables = self.column.is_some() && truth.column.is_some();
        evaluate_sides(self.annotation, truth.annotation, &options, are_tables)
    }

    /// Counts in the rows of another table, in place of bases or of its own rows.
    fn count_in(&mut self, rows: &HashMap<String, Coordinates>) {
        if !self.coordinates.is_empty() {
            self.annotation.paths_to_features();
            self.annotation.format = Format::Bed;
        }
        for record in &mut self.annotation.records {
            if let Some(own) = self.coordinates.get(&record.name) {
                let spans = record.features.iter_mut().flat_map(|it| &mut it.spans);
                (spans.chain(&mut record.listed)).for_each(|span| *span = own.bases(span));
            }
            if let Some(coordinates) = rows.get(&record.name) {
                *record = coordinates.convert(record);
            }
        }
    }
}
