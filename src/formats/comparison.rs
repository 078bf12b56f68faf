//! The two sides of `eval`: annotations, columns of tables, or paths that a model has just found.

use super::lines::Lines;
use super::open::{Input, open_lines};
use super::sequences::Record;
use super::table::{LabelColumn, decoded_column, other_spelling, read_labels};
use super::{ReadError, Region, annotation};
use crate::annotation::eval::{EvalOptions, Evaluation, evaluate_sides};
use crate::annotation::{Annotation, Coordinates, Format, Paths};
use crate::diagnostic::catalogue::shown;
use crate::error::Error;
use crate::runtime::segments::Decoded;
use crate::tables::Tables;
use foldhash::{HashMap, HashSet};
use std::io::{BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

/// Only this many true labels are searched for another spelling, since each search reads all names.
const MOST_RESPELLED: usize = 1000;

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

    /// Reads the names of a table's column as training does: a state stands for its label, and a
    /// name may have another spelling. Other names stay, and so are never predicted.
    pub fn use_labels_of(&mut self, tables: &Tables) {
        let known = LabelColumn::of_model("", tables).names;
        let states = tables.states.iter();
        let mut label_of: HashMap<_, _> = states
            .map(|it| (&*it.name, &*tables.labels[it.label as usize]))
            .collect();
        label_of.extend(tables.labels.iter().map(|it| (&**it, &**it)));
        self.annotation.paths.rename(|name| {
            let respelled = || label_of.get(&*known[other_spelling(name, &known)?]);
            label_of
                .get(name)
                .or_else(respelled)
                .unwrap_or(&name)
                .to_string()
        });
    }

    /// Spells the labels of a table's column as the predictions do. If the column has both
    /// spellings, they may well be two labels, and there is a warning.
    fn adopt_spellings(&mut self, predicted: &Annotation) -> Option<String> {
        let (theirs, own) = (predicted.names(), self.annotation.names());
        let [their_set, own_set] = [&theirs, &own].map(|it| HashSet::from_iter(it.iter().copied()));
        let lacking = own.iter().filter(|name| !their_set.contains(*name));
        let respelled = lacking
            .take(MOST_RESPELLED)
            .filter_map(|&name| Some((name, theirs[other_spelling(name, &theirs)?])));
        let (both, changes): (Vec<_>, Vec<_>) = respelled.partition(|it| own_set.contains(it.1));
        let warning = both.first().map(|(one, other)| {
            let (one, other) = (shown(one), shown(other));
            format!("the truth has both {one} and {other}, which count as different labels")
        });
        let changes: HashMap<String, String> = changes
            .iter()
            .map(|&(old, new)| (old.into(), new.into()))
            .collect();
        (self.annotation.paths).rename(|name| changes.get(name).map_or(name, |it| it).into());
        warning
    }

    /// Judges these predictions. If a side is a table, its rows are the positions that count.
    pub fn judge(
        mut self,
        mut truth: Self,
        region: Option<&Region>,
        mut options: EvalOptions,
    ) -> Result<Evaluation, Error> {
        let is_table = truth.column.is_some();
        let warning = is_table
            .then(|| truth.adopt_spellings(&self.annotation))
            .flatten();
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
        let mut outcome = evaluate_sides(self.annotation, truth.annotation, &options, are_tables)?;
        outcome.warnings.extend(warning);
        Ok(outcome)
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
