//! A table's column of labels, read without a model.

use super::detect::{self, Found};
use super::head::{Head, is_comment};
use super::rows::{Opened, Table};
use super::schema::{LabelColumn, Schema};
use super::shape::matches;
use crate::annotation::{Annotation, Coordinates, Paths};
use crate::formats::ReadError;
use crate::formats::lines::MOST_AHEAD;
use crate::formats::open::Input;
use foldhash::HashMap;

/// The name of the column that `decode` adds.
pub const LABEL: &str = "label";

/// The column that `decode` added, if the input is such a table. If `label` was taken, that is
/// `label_2`; with several paths, `label_1` has the first.
pub fn decoded_column(input: &mut Input) -> Result<Option<String>, ReadError> {
    let text = input.peek(MOST_AHEAD)?;
    let head = Head {
        text: &text[..text.len().min(MOST_AHEAD)],
        is_all: text.len() < MOST_AHEAD,
    };
    let header_with = |name| match detect::find(head, &schema_of(name, None)) {
        Ok(Found::Named(shape)) => Some(shape),
        _ => None,
    };
    let Some(shape) = header_with("label_1").or_else(|| header_with(LABEL)) else {
        return Ok(None);
    };
    let place = |name: &str| matches(&shape.names, name).first().copied();
    let is_bed = place("start").or(place("chromStart")) == Some(1)
        && (place(LABEL) == Some(3) || place("name") == Some(3));
    let is_data = shape.names.iter().any(|name| name.parse::<u64>().is_ok());
    // A comment of BED or GFF3 may have the word `label`. A table may have comments above its header.
    let is_remark = (shape.header.as_ref()).is_some_and(|(line, _)| is_comment(line));
    let is_other_format = matches!(text.trim_ascii_start(), [b'>', ..] | [b'#', b'#', ..]);
    if is_bed || is_data || is_remark || is_other_format {
        return Ok(None);
    }
    let later = (2..).map(|number| format!("{LABEL}_{number}"));
    let last = later.take_while(|name| place(name).is_some()).last();
    let first = place("label_1").map(|_| "label_1".into());
    Ok(Some(first.or(last).unwrap_or(LABEL.into())))
}

/// The labels of each record, and the coordinates of the records that have some.
pub fn read_labels(
    input: Input,
    column: &str,
    by: Option<&str>,
) -> Result<(Annotation, HashMap<String, Coordinates>), ReadError> {
    let Opened::Table(mut table) = Table::open(input, schema_of(column, by), false)? else {
        return Ok((Paths::default().into(), HashMap::default()));
    };
    let mut records = Vec::<(Vec<u32>, Coordinates)>::new();
    while table.advance(&mut || ())? {
        records.resize_with(table.keys.names.len(), Default::default);
        let (labels, coordinates) = &mut records[table.keys.current];
        labels.push(table.label.unwrap_or(Paths::UNLABELLED));
        if table.layout.bounds.is_some() {
            coordinates.push(table.bases.clone());
        }
    }
    table.finish()?;
    let mut paths = Paths::new(table.schema.labels.iter().flat_map(|it| &it.names));
    let mut placed = HashMap::default();
    for (name, (labels, coordinates)) in table.keys.names.iter().zip(records) {
        paths.push(name, labels);
        placed.extend((!coordinates.is_empty()).then(|| (name.clone(), coordinates)));
    }
    Ok((paths.into(), placed))
}

fn schema_of(column: &str, by: Option<&str>) -> Schema {
    Schema {
        by: by.map(String::from),
        labels: Some(LabelColumn::new(column)),
        ..Schema::default()
    }
}
