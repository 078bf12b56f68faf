//! Reading a file without a model, to see what its columns hold.

use super::cells::Dialect;
use super::detect::{self, Found};
use super::head::{Head, NeedsMore, Place, Sample, mostly};
use super::layout::{Bounds, Layout};
use super::numbers::is_number;
use super::options::ReadOptions;
use super::profile::Profile;
use super::rows::{Opened, Table};
use super::scanner::look_ahead;
use super::schema::{CellReader, Column, LabelColumn, Schema};
use super::shape::{Form, Shape};
use crate::error::Error;
use crate::formats::ReadError;
use crate::formats::open::{Input, open_lines};
use foldhash::HashSet;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// The name of a column that has no header.
pub const VALUE: &str = "value";
const TELLING_ROWS: usize = 200;
/// So many digits in a row are symbols, such as rolls of a die, and no number.
const DIGITS_OF_A_SEQUENCE: usize = 16;

/// What a table holds.
#[derive(Default)]
pub struct Survey {
    pub columns: Vec<Profile>,
    /// The values of the label column, in the order in which they first appear.
    pub labels: Vec<String>,
    pub has_header: bool,
    pub is_genomic: bool,
}

pub enum Surveyed {
    Table(Survey),
    /// FASTA, FASTQ or plain text, from its start.
    Text(Box<dyn BufRead>),
}

/// Reads the `columns` of a table, or else all that do not name a record, a place or a label.
pub fn survey(path: &Path, columns: &[String], options: &ReadOptions) -> Result<Surveyed, Error> {
    let input = open_lines(path, false).map_err(Error::reading(path))?;
    read(input, columns, options).map_err(|error| error.in_file(path))
}

fn read(
    mut input: Input,
    columns: &[String],
    options: &ReadOptions,
) -> Result<Surveyed, ReadError> {
    let mut names = columns.to_vec();
    if names.is_empty() && !options.names_a_column() {
        match look_ahead(&mut input, false, content)? {
            Content::Text => {
                return Ok(Surveyed::Text(Box::new(BufReader::new(input.into_rest()))));
            }
            Content::Table => {}
            Content::Values => names.push(VALUE.into()),
            Content::NoHeader => {
                let cause = "the lines hold numbers, but no header was found; make the first line \
                             one that names each column";
                return Err(cause.to_owned().into());
            }
            Content::Grid => {
                return Err(format!(
                    "there is no header, and each line may be a row of several columns or a series; \
                     add a header that names the columns or, for series, give --column {VALUE}"
                )
                .into());
            }
        }
    }
    let column = |(slot, name)| Column {
        name: Some(name),
        slot,
        reader: CellReader::Any,
    };
    let schema = Schema {
        width: names.len(),
        columns: names.into_iter().enumerate().map(column).collect(),
        by: options.by.clone(),
        labels: options.label_column.as_deref().map(LabelColumn::new),
        ..Schema::default()
    };
    Ok(Surveyed::Table(match Table::open(input, schema, false)? {
        Opened::Table(table) => read_rows(*table)?,
        _ => Survey::default(),
    }))
}

fn read_rows(mut table: Table) -> Result<Survey, ReadError> {
    let (places, shape) = (observed(&table.layout), table.layout.shape.clone());
    let mut columns = Vec::from_iter(places.iter().map(|&it| Profile::new(&shape.names[it])));
    let is_binarized = table.layout.is_binarized();
    while table.advance(&mut || ())? {
        for (profile, &place) in columns.iter_mut().zip(&places) {
            let cell = match table.is_series() {
                true => table.text(),
                false => table.scanner.cell(place),
            };
            if !(is_binarized && cell == b"2") {
                profile.push(cell, shape.dialect, table.keys.current, table.scanner.line);
            }
        }
    }
    table.finish()?;
    Ok(Survey {
        columns,
        labels: table.schema.labels.map_or(Vec::new(), |it| it.names),
        has_header: shape.header.is_some(),
        is_genomic: table.layout.bounds.is_some(),
    })
}

/// The columns that were asked for, or else all that have a name and no other purpose.
fn observed(layout: &Layout) -> Vec<usize> {
    if !layout.values.is_empty() {
        return layout.values.clone();
    }
    let bounds = match layout.bounds {
        Some(Bounds::Position(column)) => [Some(column), None],
        Some(Bounds::Interval { start, end, .. }) => [Some(start), Some(end)],
        _ => [None, None],
    };
    let taken = [layout.by, layout.label, layout.chrom, bounds[0], bounds[1]];
    let names = &layout.shape.names;
    let is_free = |&index: &usize| !taken.contains(&Some(index)) && !names[index].is_empty();
    (0..names.len()).filter(is_free).collect()
}

/// What a file holds, as far as its first lines show.
enum Content {
    /// Sequences of symbols.
    Text,
    Table,
    /// Numbers without a header.
    Values,
    /// The same, in more lines than columns and with as many numbers in each line.
    Grid,
    /// Numbers among other cells, with no line that is sure to be their header.
    NoHeader,
}

fn content(head: Head) -> Result<Content, NeedsMore> {
    if head.has_title() {
        return Ok(Content::Text);
    }
    Ok(match detect::find(head, &Schema::default())? {
        Found::Bare(shape) => {
            let rows = head.rows(shape.start, shape.dialect, 0, TELLING_ROWS)?;
            let is_sequence = |cell: &String| {
                cell.len() >= DIGITS_OF_A_SEQUENCE && cell.bytes().all(|it| it.is_ascii_digit())
            };
            let is_even = rows.iter().all(|row| row.filled() == rows[0].filled());
            match rows.first() {
                Some(row) if row.cells.iter().all(is_sequence) => Content::Text,
                Some(row) if !is_number(&row.cells[0]) => Content::Values,
                Some(row) if shape.form == Form::Series && is_even && rows.len() > row.filled() => {
                    Content::Grid
                }
                _ => Content::Values,
            }
        }
        Found::Named(shape) | Found::Other(shape) if is_header(head, &shape)? => Content::Table,
        _ if has_reals(head)? => Content::NoHeader,
        _ => Content::Text,
    })
}

/// Whether most lines have a number with a decimal point, which is no symbol.
fn has_reals(head: Head) -> Result<bool, NeedsMore> {
    let lines = head.rows(Place::default(), Dialect::new(b'\n'), 1, TELLING_ROWS)?;
    let is_real =
        |cell: &str| cell.trim_end_matches('.').contains('.') && cell.parse::<f64>().is_ok();
    let has_real = |line: &Sample| line.cells[0].split([' ', '\t', ',', ';']).any(is_real);
    Ok(mostly(&lines, has_real))
}

/// The words of a first line of symbols come again below it, and the names of a header do not.
fn is_header(head: Head, shape: &Shape) -> Result<bool, NeedsMore> {
    let width = shape.names.len();
    let rows = head.rows(shape.start, shape.dialect, width, TELLING_ROWS)?;
    let cells: HashSet<_> = rows.iter().flat_map(|row| &row.cells).collect();
    let is_word = |name: &&String| !name.is_empty() && (width == 1 || !is_number(name));
    let again = (shape.names.iter().filter(is_word)).filter(|name| cells.contains(name));
    let fitting = rows.iter().filter(|row| row.has_width(width)).count();
    let has_cells = match width {
        1 => {
            let is_name = shape.names[0].chars().nth(1).is_some() || shape.plain_column().is_some();
            is_name && 2 * cells.len() <= rows.len()
        }
        _ => shape.dialect.separator != b' ' && 10 * fitting > 9 * rows.len() && !shape.is_prose(),
    };
    Ok(2 * again.count() <= width && (mostly(&rows, |row| row.has_numbers()) || has_cells))
}
