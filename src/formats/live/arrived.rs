//! The positions that have come since the reader last waited.

use crate::formats::results::values::{ValueWriter, cell};
use crate::formats::sequences::Record;
use crate::formats::table::{Dialect, Header};
use crate::formats::text::Append;
use crate::runtime::Evidence;
use crate::tables::{RowFormat, Tables};
use std::ops::{ControlFlow, Range};

/// Positions are passed on at this many even if more are ready, to bound the memory.
const MOST_ROWS: usize = 1 << 12;

/// Some positions, in the order of the input, each with a row of text.
pub struct Arrived {
    /// The header of the rows.
    pub header: Header,
    pub runs: Vec<Run>,
    /// Whether the rows are those of a table. If not, a record ends when the next one starts.
    pub is_table: bool,
    /// The positions of all the runs, one after the other.
    positions: Record,
    text: Vec<u8>,
    /// Where each row ends in the text, and its line if it is from a table.
    rows: Vec<(usize, Option<usize>)>,
}

/// Adjacent positions of one record.
pub struct Run {
    /// The record's number from 0, in the order in which records first appear.
    pub record: usize,
    pub name: String,
    pub rows: Range<usize>,
}

/// Gathers positions, and passes them on.
pub struct Relay<'a> {
    arrived: Arrived,
    take: &'a mut dyn FnMut(&Arrived) -> ControlFlow<()>,
    /// The taker wants no more.
    pub is_stopped: bool,
    format: RowFormat,
    writer: ValueWriter,
    tables: &'a Tables,
    /// Without a table: the current record, its name as a cell, and its positions so far.
    current: (Option<usize>, Vec<u8>, usize),
}

impl Arrived {
    pub fn evidence(&self, rows: Range<usize>) -> Evidence<'_> {
        Evidence::from(&self.positions).slice(rows)
    }

    /// A row without its line end.
    pub fn text(&self, row: usize) -> &[u8] {
        let start = row.checked_sub(1).map_or(0, |before| self.rows[before].0);
        &self.text[start..self.rows[row].0]
    }

    /// The line of a table's row, from 1.
    pub fn line(&self, row: usize) -> Option<usize> {
        self.rows[row].1
    }
}

impl<'a> Relay<'a> {
    pub fn new(tables: &'a Tables, take: &'a mut dyn FnMut(&Arrived) -> ControlFlow<()>) -> Self {
        let (format, writer) = (RowFormat::new(&tables.tracks), ValueWriter::new(tables));
        Self {
            arrived: Arrived {
                header: writer.header_of(None),
                runs: Vec::new(),
                is_table: false,
                positions: Record::empty(String::new(), 0, tables, &format),
                text: Vec::new(),
                rows: Vec::new(),
            },
            take,
            is_stopped: false,
            format,
            writer,
            tables,
            current: Default::default(),
        }
    }

    /// Says that the rows will come with their text, which has this header.
    pub fn echo(&mut self, header: Header) {
        (self.arrived.header, self.arrived.is_table) = (header, true);
    }

    /// Adds a position. A symbol is its code, and NaN is missing. A table's `row` is its text and line.
    #[inline]
    pub fn push(&mut self, record: (usize, &str), values: &[f64], row: Option<(&[u8], usize)>) {
        let (at, arrived) = (self.arrived.rows.len(), &mut self.arrived);
        arrived.positions.push(values, self.tables, &self.format);
        match arrived.runs.last_mut() {
            Some(run) if run.record == record.0 => run.rows.end += 1,
            _ => arrived.runs.push(Run {
                record: record.0,
                name: record.1.into(),
                rows: at..at + 1,
            }),
        }
        match row {
            Some((text, _)) => arrived.text.extend_from_slice(text),
            None => self.spell(record, at),
        }
        (self.arrived.rows).push((self.arrived.text.len(), row.map(|it| it.1)));
        if at + 1 == MOST_ROWS {
            self.pass_on();
        }
    }

    /// Passes on the positions that have come, if there are any.
    pub fn pass_on(&mut self) {
        if !self.arrived.rows.is_empty() {
            self.finish();
        }
    }

    /// Passes on what there is, even if that is only the header.
    pub fn finish(&mut self) {
        let arrived = &mut self.arrived;
        self.is_stopped = self.is_stopped || (self.take)(arrived).is_break();
        arrived.positions = Record::empty(String::new(), 0, self.tables, &self.format);
        arrived.runs.clear();
        arrived.text.clear();
        arrived.rows.clear();
    }

    /// Writes the row of a position that has none of its own.
    fn spell(&mut self, (record, name): (usize, &str), row: usize) {
        if self.current.0 != Some(record) {
            self.current = (Some(record), cell(name, Dialect::TABS), 0);
        }
        self.current.2 += 1;
        let (positions, text) = (&self.arrived.positions, &mut self.arrived.text);
        text.bytes(&self.current.1[1..])
            .tab()
            .integer(self.current.2);
        self.writer.push_values(&positions.into(), row, text);
    }
}
