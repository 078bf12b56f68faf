//! Posteriors as TSV or as bedGraph.

use crate::formats::sequences::Record;
use crate::formats::text::{Append, Speller, field, six_decimals};
use crate::runtime::Rows;
use std::ops::Range;

/// A tab and `0.123456`.
const COLUMN_BYTES: usize = 9;
/// Room for a position and a short symbol, with their tabs and the line's end.
const PLACE_BYTES: usize = 16;

/// The first line of the TSV.
pub fn header(columns: &[String]) -> String {
    let columns = Vec::from_iter(columns.iter().map(|name| field(name)));
    format!("sequence\tposition\tsymbol\t{}\n", columns.join("\t"))
}

/// A line of TSV for each row of `columns` values.
pub fn lines(record: &Record, rows: Rows, columns: usize, symbols: &Speller) -> Vec<u8> {
    let codes = record.symbols.view();
    let line_bytes = record.name.len() + PLACE_BYTES + columns * COLUMN_BYTES;
    let mut out = Vec::with_capacity(rows.values.len() / columns * line_bytes);
    // The name and all but the last digit of the position serve for ten lines.
    let mut prefix = Vec::new();
    for (position, row) in (rows.start..).zip(rows.values.chunks_exact(columns)) {
        let shown = record.offset + position + 1;
        if prefix.is_empty() || shown.is_multiple_of(10) {
            prefix.clear();
            prefix.text(&record.name).tab().integer(shown).pop();
        }
        out.extend_from_slice(&prefix);
        let digit = b'0' + (shown % 10) as u8;
        match symbols.word(codes.get(position)).as_bytes() {
            &[symbol] => out.extend_from_slice(&[digit, b'\t', symbol]),
            word => out.extend([digit, b'\t'].iter().chain(word)),
        }
        for &value in row {
            let mut column = [b'\t'; COLUMN_BYTES];
            column[1..].copy_from_slice(&six_decimals(value));
            out.extend_from_slice(&column);
        }
        out.push(b'\n');
    }
    out
}

/// Positions of one record whose posteriors round alike: a line of bedGraph.
#[derive(Clone, Debug)]
struct Level<'a> {
    record: &'a Record,
    range: Range<usize>,
    thousandths: u16,
}

/// The bedGraph of a block of rows. Its first and last lines may join those of its neighbours.
#[derive(Debug)]
pub struct Stretch<'a> {
    first: Option<Level<'a>>,
    middle: Vec<u8>,
    last: Option<Level<'a>>,
}

/// Joins stretches that come in order.
#[derive(Debug, Default)]
pub struct Bedgraph<'a> {
    open: Option<Level<'a>>,
}

impl Level<'_> {
    fn push(&self, out: &mut Vec<u8>) {
        out.place(self.record, &self.range).tab();
        out.thousandths(self.thousandths).end_line();
    }
}

impl<'a> Stretch<'a> {
    /// Takes rows of one value each.
    pub fn new(record: &'a Record, rows: Rows) -> Self {
        let round = |value: &f64| ((value * 1e3 + 0.5) as u16).min(1000);
        let rounded: Vec<u16> = rows.values.iter().map(round).collect();
        let mut end = rows.start;
        let mut levels = rounded.chunk_by(u16::eq).map(|run| {
            end += run.len();
            Level {
                record,
                range: end - run.len()..end,
                thousandths: run[0],
            }
        });
        let mut stretch = Self {
            first: levels.next(),
            middle: Vec::new(),
            last: None,
        };
        for level in levels {
            if let Some(before) = stretch.last.replace(level) {
                before.push(&mut stretch.middle);
            }
        }
        stretch
    }
}

impl<'a> Bedgraph<'a> {
    /// The text that one more stretch settles, in two pieces.
    pub fn add(&mut self, stretch: Stretch<'a>) -> [Vec<u8>; 2] {
        let mut settled = Vec::new();
        match (&mut self.open, stretch.first) {
            (Some(open), Some(first))
                if std::ptr::eq(open.record, first.record)
                    && (open.range.end, open.thousandths)
                        == (first.range.start, first.thousandths) =>
            {
                open.range.end = first.range.end;
            }
            (_, first) => self.reopen(first, &mut settled),
        }
        self.reopen(stretch.last, &mut settled);
        [settled, stretch.middle]
    }

    /// The last line.
    pub fn finish(self) -> Vec<u8> {
        let mut line = Vec::new();
        self.open.inspect(|open| open.push(&mut line));
        line
    }

    fn reopen(&mut self, next: Option<Level<'a>>, out: &mut Vec<u8>) {
        if let Some(closed) = next.and_then(|next| self.open.replace(next)) {
            closed.push(out);
        }
    }
}
