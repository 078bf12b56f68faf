//! The tables of `score` and `eval`, as TSV or as lines of JSON.

use crate::annotation::eval::Row;
use crate::formats::sequences::Record;
use crate::formats::text::{Append, field};
use crate::train::Criteria;
use std::ops::Range;

/// How a table of results is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// A header, then the rows
    Tsv,
    /// A line of JSON for each row
    Json,
}

#[derive(Clone, Copy)]
enum Cell<'a> {
    Text(&'a str),
    Count(usize),
    Number(f64),
    /// What division by zero gives.
    Undefined,
}

/// The table of `score`, with a row for each record or window.
pub struct Scores {
    format: Format,
    has_windows: bool,
    columns: Vec<&'static str>,
}

/// The sum of the scores of all records.
#[derive(Clone, Debug, Default)]
pub struct Total {
    records: usize,
    length: usize,
    ln_p: f64,
    bits: Option<f64>,
}

impl Format {
    /// The first line. JSON has none.
    fn header(self, columns: &[&str]) -> String {
        match self {
            Self::Tsv => columns.join("\t") + "\n",
            Self::Json => String::new(),
        }
    }

    /// Appends a line, with one cell for each column.
    #[inline]
    fn push_row(self, columns: &[&str], cells: &[Cell], out: &mut Vec<u8>) {
        for (index, (column, &cell)) in columns.iter().zip(cells).enumerate() {
            match (self, index) {
                (Self::Tsv, 0) => {}
                (Self::Tsv, _) => out.push(b'\t'),
                (Self::Json, 0) => _ = out.text("{\"").text(column).text("\":"),
                (Self::Json, _) => _ = out.text(",\"").text(column).text("\":"),
            }
            match (self, cell) {
                (_, Cell::Count(count)) => out.integer(count),
                (Self::Tsv, Cell::Text(text)) => out.text(text),
                (Self::Tsv, Cell::Number(number)) => out.number(number),
                (Self::Tsv, Cell::Undefined) => out.text("NA"),
                (Self::Json, Cell::Text(text)) => out.json_string(text),
                (Self::Json, Cell::Number(number)) => out.json_number(number),
                (Self::Json, Cell::Undefined) => out.text("null"),
            };
        }
        out.text(if self == Self::Json { "}\n" } else { "\n" });
    }
}

impl Scores {
    pub fn new(format: Format, has_windows: bool, has_bits: bool) -> Self {
        let mut columns = match has_windows {
            true => vec!["sequence", "start", "end", "ln_p"],
            false => vec!["sequence", "length", "ln_p"],
        };
        columns.extend(has_bits.then_some("bits"));
        Self {
            format,
            has_windows,
            columns,
        }
    }

    pub fn header(&self) -> String {
        self.format.header(&self.columns)
    }

    /// Appends the row for some positions of a record.
    pub fn push(
        &self,
        record: &Record,
        range: &Range<usize>,
        ln_p: f64,
        bits: Option<f64>,
        out: &mut Vec<u8>,
    ) {
        let (name, ln_p) = (Cell::Text(&record.name), Cell::Number(ln_p));
        let bits = bits.map_or(Cell::Undefined, Cell::Number);
        let cells: &[_] = match self.has_windows.then(|| record.bases(range)) {
            Some(Range { start, end }) => &[name, Cell::Count(start), Cell::Count(end), ln_p, bits],
            None => &[name, Cell::Count(range.len()), ln_p, bits],
        };
        self.format.push_row(&self.columns, cells, out);
    }
}

impl Total {
    pub fn add(&mut self, length: usize, ln_p: f64, bits: Option<f64>) {
        self.records += 1;
        self.length += length;
        self.ln_p += ln_p;
        self.bits = bits.map(|bits| bits + self.bits.unwrap_or(0.0));
    }

    /// The table of one row, for a model with this many free parameters.
    pub fn text(&self, parameters: usize, format: Format) -> Vec<u8> {
        let (ln_p, symbols) = (self.ln_p, self.length as u64);
        let criteria = Criteria {
            ln_p,
            parameters,
            symbols,
        };
        let mut row = vec![
            ("records", Cell::Count(self.records)),
            ("length", Cell::Count(self.length)),
            ("ln_p", Cell::Number(ln_p)),
        ];
        row.extend(self.bits.map(|bits| ("bits", Cell::Number(bits))));
        row.push(("parameters", Cell::Count(parameters)));
        row.push(("aic", Cell::Number(criteria.aic())));
        row.push(("bic", Cell::Number(criteria.bic())));
        let (columns, cells): (Vec<_>, Vec<_>) = row.into_iter().unzip();
        let mut out = format.header(&columns).into_bytes();
        format.push_row(&columns, &cells, &mut out);
        out
    }
}

/// The table of `eval`.
pub fn evaluation(rows: &[Row], format: Format) -> Vec<u8> {
    let shares = ["sensitivity", "precision", "f1"];
    let counts = ["truth", "found", "predicted", "correct"];
    let columns = [&["name", "level"][..], &shares, &counts].concat();
    let mut out = format.header(&columns).into_bytes();
    for row in rows {
        let (it, escaped) = (row.agreement, field(&row.name));
        let name = if format == Format::Tsv {
            &escaped
        } else {
            &row.name
        };
        let mut cells = vec![Cell::Text(name), Cell::Text(row.level.name())];
        let shares = [it.sensitivity(), it.precision(), it.f1()];
        cells.extend(shares.map(|share| share.map_or(Cell::Undefined, Cell::Number)));
        cells.extend([it.truth, it.found, it.predicted, it.correct].map(Cell::Count));
        format.push_row(&columns, &cells, &mut out);
    }
    out
}
