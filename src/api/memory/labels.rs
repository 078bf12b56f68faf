//! Labels for training, from the columns that a program holds in memory.

use super::cells::{Cells, Token};
use super::record::Data;
use crate::annotation::{Annotation, Paths, PathsBuilder, Sequence};
use crate::api::check::in_record;
use crate::api::model::Model;
use crate::diagnostic::catalogue::{counted, listed};
use crate::error::Error;
use crate::formats::table::{Dialect, LabelColumn};
use crate::tables::Tables;

impl Model {
    /// Labels for [`TrainOptions`](crate::TrainOptions), from one column for each record, or from one
    /// text for each. A single column may also hold the labels of all the records, end to end.
    ///
    /// A word is the name of a label or a state. A number in an array is an index into
    /// [`Tables::labels`]. Elsewhere it is a name if at least half of the labels are numbers, or if
    /// some are and it stands among words. NaN and the index −1 leave a position unlabelled.
    pub fn labels_for(&self, records: &[Sequence], labels: &[Data]) -> Result<Annotation, Error> {
        let text = |one: &Data<'_>| match one {
            Data::Text(text) => Some(String::from_utf8_lossy(text).into_owned()),
            _ => None,
        };
        let paths = match labels.iter().map(text).collect::<Option<Vec<_>>>() {
            Some(texts) => of_texts(self.tables(), records, &texts),
            None => of_columns(self.tables(), records, labels),
        };
        paths.map(Annotation::from).map_err(Error::Input)
    }
}

fn of_texts(tables: &Tables, records: &[Sequence], texts: &[String]) -> Result<Paths, String> {
    check_count(records, texts.len())?;
    let mut builder = PathsBuilder::for_model(tables);
    for (name, text) in names(records).zip(texts) {
        builder.start(&name);
        builder.push_text(text);
    }
    Ok(builder.finish())
}

fn of_columns(tables: &Tables, records: &[Sequence], labels: &[Data]) -> Result<Paths, String> {
    let (mut reader, mut steps) = (LabelColumn::of_model("", tables), Vec::new());
    if labels.len() != 1 {
        check_count(records, labels.len())?;
    }
    for (index, one) in labels.iter().enumerate() {
        let covered = match labels {
            [_] => records,
            _ => &records[index..=index],
        };
        let length = covered.iter().map(|record| record.evidence.len()).sum();
        read(tables, &mut reader, (one, length), &mut steps)
            .map_err(|cause| in_record(index, labels.len(), cause))?;
    }
    let (mut paths, mut steps) = (Paths::new(reader.names), steps.into_iter());
    for (name, record) in names(records).zip(records) {
        paths.push(&name, steps.by_ref().take(record.evidence.len()));
    }
    Ok(paths)
}

/// Appends the steps of a column, which must have this length.
fn read(
    tables: &Tables,
    reader: &mut LabelColumn,
    (labels, length): (&Data, usize),
    steps: &mut Vec<u32>,
) -> Result<(), String> {
    let cells = match labels {
        Data::Rows { numbers, width: 1 } => &Cells::Array(*numbers),
        Data::Columns(columns) if columns.len() == 1 => &columns[0],
        Data::Text(_) => return Err("give the labels of all records as text, or of none".into()),
        _ => return Err("the labels must be one column".into()),
    };
    if cells.len() != length {
        let (found, wanted) = (counted(cells.len(), "label"), counted(length, "position"));
        return Err(format!("the data has {wanted}, but {found}"));
    }
    let names = &tables.labels;
    let numerals = names.iter().filter(|it| it.parse::<f64>().is_ok()).count();
    let by_name = !matches!(cells, Cells::Array(_))
        && numerals > 0
        && (2 * numerals >= names.len() || cells.has_words());
    let is_name = |wanted: &str| names.iter().any(|it| it.eq_ignore_ascii_case(wanted));
    let (has_minus_one, has_flags) = (is_name("-1"), is_name("true") || is_name("false"));
    for position in 0..length {
        let token = match cells.get(position) {
            Token::Flag(flag) if !has_flags => Token::Number(flag.into()),
            token => token,
        };
        let step = match token {
            Token::Word(word) => reader.read(word.as_bytes(), Dialect::TABS),
            Token::Number(number) if !by_name || number == -1.0 && !has_minus_one => {
                index(number, names)
            }
            other => reader.read(other.text().as_bytes(), Dialect::TABS),
        };
        let step = step.map_err(|cause| format!("label {}: {cause}", position + 1))?;
        steps.push(step.unwrap_or(Paths::UNLABELLED));
    }
    Ok(())
}

fn index(number: f64, labels: &[String]) -> Result<Option<u32>, String> {
    match number as u32 {
        _ if number.is_nan() || number == -1.0 => Ok(None),
        index if f64::from(index) == number && (index as usize) < labels.len() => Ok(Some(index)),
        _ => Err(format!(
            "{number} is no index into the labels {}, whose indexes are 0 to {}",
            listed(labels),
            labels.len() - 1
        )),
    }
}

fn check_count(records: &[Sequence], count: usize) -> Result<(), String> {
    (count == records.len()).then_some(()).ok_or_else(|| {
        let records = counted(records.len(), "record");
        format!("the data has {records}, but there are labels for {count}")
    })
}

/// The names by which training knows the records.
fn names(records: &[Sequence]) -> impl Iterator<Item = String> {
    let name = |(record, number): (&Sequence, u64)| match record.name {
        "" => number.to_string(),
        name => name.into(),
    };
    records.iter().zip(1..).map(name)
}
