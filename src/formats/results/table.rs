//! Results as more columns of the input's rows.
//!
//! A record that has no rows of text, such as one of FASTA or of bins, is written from its values.

use super::jobs::{JOB_SIZE, gather, keep, write_each};
use super::numbers::{Notation, push_numbers};
use super::values::{ValueWriter, cell};
use crate::error::Error;
use crate::formats::sequences::Record;
use crate::formats::table::{Dialect, Echo, Header, LABEL};
use crate::runtime::Rows;
use crate::runtime::segments::Decoded;
use crate::tables::{Codes, Tables, each_width};
use std::io::{self, Write};
use std::ops::{ControlFlow, Range};

/// The rows that one thread formats at a time.
const JOB_ROWS: usize = JOB_SIZE / 16;

/// Room is kept for rows that are this much longer than the first, up to so many bytes each.
const ROW_SLACK: usize = 8;
const MOST_RESERVED: usize = 512;

/// Writes the records of one model as one table.
pub struct TableWriter {
    values: ValueWriter,
    added: Vec<String>,
    notations: Vec<Notation>,
    /// The header of the input, once it is written.
    header: Option<Header>,
}

/// The rows of one table, or of records that have no text.
struct Sheet<'a> {
    values: &'a ValueWriter,
    notations: &'a [Notation],
    records: &'a [Record],
    echo: Option<&'a Echo>,
    /// The rows before each record, and then all rows.
    firsts: Vec<usize>,
    dialect: Dialect,
}

/// Adjacent rows of one record: the number of rows before them, the record, and its positions.
struct Piece(usize, usize, Range<usize>);

/// Some rows with their numbers, as a thread prepares them: as text if the rows of each record are
/// adjacent, and else as values that wait for the rows between them.
pub struct Block {
    rows: Range<usize>,
    text: Vec<u8>,
    values: Vec<f64>,
}

/// The two functions that the `stream` methods of posteriors and filters take.
pub type Prepare<'a> = &'a (dyn Fn(Rows) -> Block + Sync);
pub type Consume<'a> = &'a mut dyn FnMut(Block) -> ControlFlow<()>;

/// What one path puts in its columns.
struct Labelled {
    /// An index into the names for each position, or their number where no segment is reported.
    names: Codes,
    confidences: Vec<f64>,
}

fn echo_of(record: &Record) -> Option<&Echo> {
    record.columns.as_ref()?.echo.as_deref()
}

/// Cuts a batch into the records of each table.
fn by_table(records: &[Record]) -> impl Iterator<Item = &[Record]> {
    let table = |record: &Record| echo_of(record).map(std::ptr::from_ref);
    records.chunk_by(move |a, b| {
        table(a) == table(b) && a.coordinates().is_some() == b.coordinates().is_some()
    })
}

/// The columns that `decode` adds for this many paths.
pub fn path_columns(count: Option<usize>, has_confidence: bool) -> Vec<String> {
    let names = &[LABEL, "confidence"][..1 + usize::from(has_confidence)];
    match count {
        None => names.iter().map(|&name| name.into()).collect(),
        Some(count) => (1..=count)
            .flat_map(|rank| names.iter().map(move |name| format!("{name}_{rank}")))
            .collect(),
    }
}

impl TableWriter {
    /// `added` names the new columns. Those without a notation hold probabilities.
    pub fn new(tables: &Tables, added: Vec<String>, notations: Vec<Notation>) -> Self {
        Self {
            values: ValueWriter::new(tables),
            added,
            notations,
            header: None,
        }
    }

    /// Writes some records with a number in each new column. `stream` gives the numbers for the
    /// records of one table, and returns the outcome of each.
    pub fn write_numbers<T, E: From<Error> + From<io::Error>>(
        &mut self,
        records: &[Record],
        output: &mut impl Write,
        stream: impl Fn(&[Record], Prepare, Consume) -> Result<Vec<T>, Error>,
    ) -> Result<Vec<T>, E> {
        let (width, mut outcomes) = (self.added.len(), Vec::new());
        for records in by_table(records) {
            let sheet = self.sheet(records, output)?;
            let mut numbers = NumberRows::new(&sheet, width)?;
            let mut written = Ok(());
            let prepare = |rows: Rows| sheet.block(rows, width);
            let mut consume = |block| keep(&mut written, numbers.add(block, output));
            outcomes.extend(stream(records, &prepare, &mut consume)?);
            written.and_then(|()| numbers.finish(output))?;
        }
        Ok(outcomes)
    }

    /// Writes some records with the segments of their paths, which `decode` gives for the records
    /// of one table. The columns are those of [`path_columns`].
    pub fn write_paths<E: From<io::Error>>(
        &mut self,
        records: &[Record],
        names: &[&str],
        has_confidence: bool,
        output: &mut impl Write,
        mut decode: impl FnMut(&[Record]) -> Result<Vec<Vec<Decoded>>, E>,
    ) -> Result<(), E> {
        let count = self.added.len() / (1 + usize::from(has_confidence));
        for records in by_table(records) {
            let (paths, sheet) = (decode(records)?, self.sheet(records, output)?);
            let cells = Vec::from_iter(names.iter().chain([&""]).map(|it| cell(it, sheet.dialect)));
            let label = |path: &Decoded| Labelled::new(path, names.len(), has_confidence);
            let of_record = |own: &Vec<_>| Vec::from_iter(own.iter().map(label));
            let labelled = Vec::from_iter(paths.iter().map(of_record));
            sheet.write(0..sheet.len(), output, |record, position, out| {
                for path in (0..count).map(|rank| labelled[record].get(rank)) {
                    let name = path.map(|it| it.names.view().get(position) as usize);
                    out.extend_from_slice(&cells[name.unwrap_or(names.len())]);
                    if has_confidence {
                        let confidence = path.map_or(f64::NAN, |it| it.confidences[position]);
                        sheet.push_numbers(&[confidence], out);
                    }
                }
            })?;
        }
        Ok(())
    }

    /// Starts on one of the parts that [`by_table`] gives. The first one writes the header.
    fn sheet<'a>(
        &'a mut self,
        records: &'a [Record],
        output: &mut impl Write,
    ) -> io::Result<Sheet<'a>> {
        let echo = records.first().and_then(echo_of);
        let header = match echo {
            Some(echo) => echo.header.clone(),
            None => self.values.header_of(records.first()),
        };
        match &self.header {
            None => output.write_all(&header.with(&self.added))?,
            Some(first) if first.suits(&header) => {}
            Some(_) => {
                return Err(io::Error::other(
                    "the inputs differ in their columns or separators, so their rows cannot make one \
                     table; run each by itself, or choose another --format",
                ));
            }
        }
        let mut firsts = vec![0];
        for record in records {
            firsts.push(firsts[firsts.len() - 1] + record.len());
        }
        Ok(Sheet {
            values: &self.values,
            notations: &self.notations,
            records,
            echo,
            firsts,
            dialect: self.header.get_or_insert(header).dialect,
        })
    }

    /// Writes the header if no record has.
    pub fn finish(mut self, output: &mut impl Write) -> io::Result<()> {
        match self.header {
            None => self.sheet(&[], output).map(drop),
            Some(_) => Ok(()),
        }
    }
}

impl Sheet<'_> {
    /// Whether the rows of each record are adjacent.
    fn is_in_order(&self) -> bool {
        self.echo.is_none_or(|echo| echo.is_in_order)
    }

    /// The number of rows.
    fn len(&self) -> usize {
        self.firsts[self.records.len()]
    }

    /// Writes some rows. `add` appends the new cells for a record and a position.
    fn write(
        &self,
        rows: Range<usize>,
        output: &mut impl Write,
        add: impl Fn(usize, usize, &mut Vec<u8>) + Sync,
    ) -> io::Result<()> {
        let size = |Piece(_, _, positions): &Piece| positions.len() * (JOB_SIZE / JOB_ROWS);
        let jobs = gather(self.pieces(rows), size);
        write_each(output, jobs, |pieces, out| self.push(pieces, out, &add))
    }

    /// Prepares some rows that have `width` numbers each.
    fn block(&self, numbers: Rows, width: usize) -> Block {
        let (record, start, values) = (numbers.record, numbers.start, numbers.values);
        let (row, count) = (self.firsts[record] + start, values.len() / width);
        let (rows, mut text) = (row..row + count, Vec::new());
        if !self.is_in_order() {
            let values = values.to_vec();
            return Block { rows, text, values };
        }
        let piece = Piece(row, record, start..start + count);
        self.push(vec![piece], &mut text, |_, position, out| {
            self.push_numbers(&values[(position - start) * width..][..width], out);
            if position == start {
                out.reserve((out.len() + ROW_SLACK).min(MOST_RESERVED) * count);
            }
        });
        let values = Vec::new();
        Block { rows, text, values }
    }

    /// Appends a cell for each of the added columns. NaN is missing.
    #[inline]
    fn push_numbers(&self, values: &[f64], out: &mut Vec<u8>) {
        push_numbers(values, self.notations, self.dialect, out);
    }

    fn pieces(&self, rows: Range<usize>) -> Box<dyn Iterator<Item = Piece> + '_> {
        if let Some(echo) = self.echo.filter(|echo| !echo.is_in_order) {
            let mut done = vec![0; self.records.len()];
            let pieces = echo.records().enumerate().map(move |(row, record)| {
                done[record] += 1;
                Piece(row, record, done[record] - 1..done[record])
            });
            return Box::new(pieces.take(rows.end).skip(rows.start));
        }
        let mut row = rows.start;
        let mut record = self.firsts.partition_point(|&it| it <= row) - 1;
        Box::new(std::iter::from_fn(move || {
            (row < rows.end).then_some(())?;
            while self.firsts[record + 1] <= row {
                record += 1;
            }
            let first = self.firsts[record];
            let end = self.firsts[record + 1].min(rows.end).min(row + JOB_ROWS);
            let start = std::mem::replace(&mut row, end);
            Some(Piece(start, record, start - first..end - first))
        }))
    }

    /// The pieces must be adjacent.
    fn push(
        &self,
        pieces: Vec<Piece>,
        out: &mut Vec<u8>,
        add: impl Fn(usize, usize, &mut Vec<u8>),
    ) {
        let first_row = pieces.first().map_or(0, |&Piece(row, ..)| row);
        let mut texts = self.echo.map(|echo| echo.rows_from(first_row));
        for Piece(_, record, positions) in pieces {
            let finish = |position, out: &mut Vec<u8>| {
                add(record, position, out);
                out.push(b'\n');
            };
            match &mut texts {
                Some(texts) => positions.zip(texts).for_each(|(position, text)| {
                    out.extend_from_slice(text);
                    finish(position, out);
                }),
                None => (self.values).push_rows(&self.records[record], positions, out, finish),
            }
        }
    }
}

/// Writes the blocks of a sheet. A row of the input that is in no block gets `NA`.
struct NumberRows<'a> {
    sheet: &'a Sheet<'a>,
    width: usize,
    /// The number of rows that are written.
    done: usize,
    /// If the records are mixed, all their numbers. If not, one row of missing values.
    held: Vec<f64>,
}

impl<'a> NumberRows<'a> {
    fn new(sheet: &'a Sheet, width: usize) -> Result<Self, Error> {
        let rows = if sheet.is_in_order() { 1 } else { sheet.len() };
        let mut held = Vec::new();
        held.try_reserve_exact(rows.saturating_mul(width)).map_err(|_| {
            Error::Input(format!(
                "{rows} rows of {width} results do not fit in memory; sort the rows by record, or keep fewer columns"
            ))
        })?;
        held.resize(rows * width, f64::NAN);
        Ok(Self {
            sheet,
            width,
            done: 0,
            held,
        })
    }

    fn add(&mut self, block: Block, output: &mut impl Write) -> io::Result<()> {
        if !self.sheet.is_in_order() {
            self.held[block.rows.start * self.width..block.rows.end * self.width]
                .copy_from_slice(&block.values);
            return Ok(());
        }
        self.write_up_to(block.rows.start, output)?;
        self.done = block.rows.end;
        output.write_all(&block.text)
    }

    fn finish(&self, output: &mut impl Write) -> io::Result<()> {
        self.write_up_to(self.sheet.len(), output)
    }

    /// Writes the rows that no block has written, if they have text of their own.
    fn write_up_to(&self, end: usize, output: &mut impl Write) -> io::Result<()> {
        let (sheet, is_mixed) = (self.sheet, !self.sheet.is_in_order());
        if sheet.echo.is_none() || self.done == end {
            return Ok(());
        }
        sheet.write(self.done..end, output, |record, position, out| {
            let row = if is_mixed {
                sheet.firsts[record] + position
            } else {
                0
            };
            sheet.push_numbers(&self.held[row * self.width..][..self.width], out);
        })
    }
}

impl Labelled {
    fn new(path: &Decoded, none: usize, has_confidence: bool) -> Self {
        let length = path.path.nodes.len();
        let mut names = Codes::zeros(none + 1, 0);
        let mut confidences = vec![f64::NAN; if has_confidence { length } else { 0 }];
        each_width!(Codes, &mut names, names => {
            names.resize(length, none as _);
            // A feature comes after the one that holds it, so the innermost gives the name.
            for segment in path.segments() {
                if has_confidence {
                    confidences[segment.range.clone()].fill(segment.confidence.unwrap_or(f64::NAN));
                }
                names[segment.range].fill(segment.name as _);
            }
        });
        Self { names, confidences }
    }
}
