//! Reading a table one row at a time.

use super::detect::{self, Found};
use super::head::{Head, NeedsMore};
use super::keys::{Keys, place};
use super::layout::Layout;
use super::numbers::NumberKind;
use super::scanner::{Scanner, look_ahead};
use super::schema::{CellReader, Schema};
use super::screen::{Line, Screen};
use super::shape::Form;
use super::text_or_table;
use crate::annotation::spans::Span;
use crate::diagnostic::catalogue::{listed, shown};
use crate::formats::ReadError;
use crate::formats::open::Input;
use crate::tables::Encoder;
use std::sync::Arc;

pub enum Opened {
    Table(Box<Table>),
    /// Sequences as text, which only a schema with an encoder takes.
    Text(Input, Arc<Encoder>),
    Empty,
}

/// A table, and its current row.
pub struct Table {
    pub scanner: Scanner,
    pub layout: Layout,
    pub schema: Schema,
    pub keys: Keys,
    screen: Screen,
    /// In a line that is a series, the cell that is the current row, and the number of cells.
    in_series: (usize, usize),
    /// One for each of [`Schema::width`]. A symbol is its code, and NaN is missing.
    pub values: Vec<f64>,
    /// An index into the names of [`Schema::labels`].
    pub label: Option<u32>,
    pub bases: Span,
}

impl Table {
    /// Reads up to the first row. If the input `is_live`, its rows may be slow to come, so it is
    /// judged by those that have.
    pub fn open(mut input: Input, mut schema: Schema, is_live: bool) -> Result<Opened, ReadError> {
        let outcome = look_ahead(&mut input, is_live, |head| {
            find_layout(head, &mut schema, is_live)
        })?;
        let layout = match (outcome?, &schema.encoder) {
            (Some(layout), _) => layout,
            (None, Some(encoder)) => return Ok(Opened::Text(input, encoder.clone())),
            (None, None) => return Ok(Opened::Empty),
        };
        let shape = &layout.shape;
        Ok(Opened::Table(Box::new(Self {
            scanner: Scanner::new(input, shape.start, shape.dialect, shape.names.len()),
            screen: Screen::new(&layout, &schema),
            values: vec![f64::NAN; schema.width],
            in_series: (0, 0),
            label: None,
            bases: 0..0,
            keys: Keys::default(),
            layout,
            schema,
        })))
    }

    /// Reads the next row, if there is one. `on_wait` is called before more input is read.
    #[inline]
    pub fn advance(&mut self, on_wait: &mut dyn FnMut()) -> Result<bool, ReadError> {
        if self.in_series.0 + 1 < self.in_series.1 {
            self.in_series.0 += 1;
            self.read_in_series()?;
            return Ok(true);
        }
        while self.scanner.advance(on_wait)? {
            match self.screen.sort(&self.scanner, &self.layout)? {
                Line::Row => return Ok(self.read_row().map(|()| true)?),
                Line::Other => {}
                Line::Chromosome(name) => self.keys.start(Some(&name)),
            }
        }
        Ok(false)
    }

    /// Whether each line is a record, so that a position has no row of text.
    pub fn is_series(&self) -> bool {
        self.layout.shape.form == Form::Series
    }

    /// The text of the row, without any empty cells after its last column.
    #[inline]
    pub fn text(&self) -> &[u8] {
        match self.layout.shape.form {
            Form::Series => self.scanner.cell(self.in_series.0),
            _ => (self.scanner.cells).first(self.scanner.text(), self.scanner.width),
        }
    }

    /// Judges the whole table, once its rows are read, and returns the warnings.
    pub fn finish(&self) -> Result<Vec<String>, ReadError> {
        let mut warnings = Vec::from_iter(self.screen.finish()?);
        for (column, &index) in self.schema.columns.iter().zip(&self.layout.values) {
            if let CellReader::Symbols(encoder, tally) = &column.reader {
                let in_column =
                    |text| format!("column {}: {text}", shown(&self.layout.shape.names[index]));
                let judged = encoder.judge(tally).map_err(in_column);
                warnings.extend(judged?.map(in_column));
            }
        }
        Ok(warnings)
    }

    #[inline]
    fn read_row(&mut self) -> Result<(), String> {
        let (row, layout) = (&self.scanner, &self.layout);
        if layout.shape.form == Form::Series {
            self.keys.start(None);
            self.in_series = (0, row.filled());
            return self.read_in_series();
        }
        self.keys.follow(row, layout)?;
        if let Some(bounds) = &layout.bounds {
            self.bases = self.keys.locate(row, layout, bounds)?;
        }
        let (text, is_binarized) = (row.text(), layout.is_binarized());
        let fault = |index, cause| format!("{}: {cause}", place(row, layout, index));
        for (column, &index) in self.schema.columns.iter_mut().zip(&layout.values) {
            let (cell, reader) = (row.cells.get(text, index), &mut column.reader);
            // ChromHMM writes a missing flag as 2.
            let is_missing = is_binarized
                && cell == b"2"
                && matches!(reader, CellReader::Numbers(it) if it.kind == NumberKind::Flag);
            self.values[column.slot] = match is_missing {
                true => f64::NAN,
                false => (reader.read(cell, row.dialect))
                    .map_err(|cause| fault(index, cause) + advice_on_units(reader, row, layout))?,
            };
        }
        if let (Some(labels), Some(index)) = (&mut self.schema.labels, layout.label) {
            self.label =
                (labels.read(row.cell(index), row.dialect)).map_err(|cause| fault(index, cause))?;
        }
        Ok(())
    }

    fn read_in_series(&mut self) -> Result<(), String> {
        let (row, index, column) = (&self.scanner, self.in_series.0, &mut self.schema.columns[0]);
        let fault = |cause| format!("line {}, value {}: {cause}", row.line, index + 1);
        self.values[column.slot] =
            (column.reader.read(row.cell(index), row.dialect)).map_err(fault)?;
        Ok(())
    }
}

fn advice_on_units(reader: &CellReader, row: &Scanner, layout: &Layout) -> &'static str {
    let is_first = (layout.shape.header.as_ref()).is_some_and(|(_, line)| row.line == line + 1);
    let has_digits = row.text().iter().any(u8::is_ascii_digit);
    match is_first && !has_digits && row.width > 1 && matches!(reader, CellReader::Numbers(_)) {
        true => "; if this line holds units, delete it",
        false => "",
    }
}

/// There is no layout if the input is empty, or holds sequences for the schema's encoder.
fn find_layout(
    head: Head,
    schema: &mut Schema,
    is_live: bool,
) -> Result<Result<Option<Layout>, String>, NeedsMore> {
    if schema.encoder.is_some() {
        let found = text_or_table::find(head, schema, is_live)?;
        return Ok(found.map_or(Ok(None), |found| Layout::new(head, found, schema)));
    }
    let found = match detect::find(head, schema)? {
        found @ Found::Named(_) => found,
        Found::Bare(shape) if schema.is_of_track_file && shape.form == Form::Series => {
            Found::Bare(shape.as_bedgraph())
        }
        _ if head.has_title() => return Ok(Err(not_a_table(schema))),
        found => found,
    };
    Ok(Layout::new(head, found, schema))
}

fn not_a_table(schema: &Schema) -> String {
    let needed = listed(schema.names());
    let advice = match schema.columns.first() {
        Some(first) if first.name.is_none() && schema.columns.len() > 1 => {
            "; give each track beside it with --track NAME=FILE"
        }
        _ => "",
    };
    format!("this is FASTA or FASTQ, but a table with {needed} is needed{advice}")
}
