//! Which cells of a row hold what.

use super::cells::Dialect;
use super::detect::Found;
use super::head::{Head, Place, Sample, mostly};
use super::header::are_numbered;
use super::numbers::{is_number, usual_mark};
use super::schema::{CellReader, SYMBOL, Schema};
use super::shape::{Form, Shape, matches};
use crate::diagnostic::catalogue::{listed, shown};
use crate::diagnostic::nearest;
use itertools::Itertools;

/// The column in which `generate` names its records, and what those names start with.
pub const SEQUENCE: &str = "sequence";
pub const GENERATED: &str = "seq";
const CHROM: [&str; 4] = ["chrom", "chr", "chromosome", GRANGES];
const POSITION: [&str; 3] = ["pos", "position", "bp"];
const START: [&str; 4] = ["start", "chromStart", "bin_start", "start_pos"];
const END: [&str; 5] = ["end", "chromEnd", "stop", "bin_end", "end_pos"];
/// What R's GRanges call the chromosome. They count from 1.
const GRANGES: &str = "seqnames";
/// The rows that show a column's decimal mark, and which column has the symbols.
const STUDIED_ROWS: usize = 1000;
/// First cells that rise evenly over this many lines are row numbers or times.
const SURE_INDEX: usize = 5;
/// More lines than this are not alike by chance.
const MANY_LINES: usize = 15;
/// The bases in a row of ChromHMM's files, unless `--bin` says otherwise.
const BINARIZED_BASES: usize = 200;

/// A table's shape, and the index of each cell that is read.
#[derive(Clone, Debug)]
pub struct Layout {
    pub shape: Shape,
    /// One for each of [`Schema::columns`].
    pub values: Vec<usize>,
    pub by: Option<usize>,
    pub label: Option<usize>,
    pub chrom: Option<usize>,
    pub bounds: Option<Bounds>,
}

/// Where a row lies on its chromosome.
#[derive(Clone, Debug, PartialEq)]
pub enum Bounds {
    /// One base, counted from 1.
    Position(usize),
    Interval {
        start: usize,
        end: usize,
        /// R's packages write bins as 1-200, 201-400, and so on.
        counts_from_one: bool,
    },
    /// One of ChromHMM's files: the rows are the bins of this chromosome, each of `width` bases.
    Binarized { chrom: String, width: usize },
}

impl Layout {
    /// `None` for a file without text. The schema's columns learn their decimal marks.
    pub fn new(head: Head, found: Found, schema: &mut Schema) -> Result<Option<Self>, String> {
        let mut shape = match found {
            Found::Named(shape) | Found::Other(shape) => shape,
            Found::Bare(shape) if schema.only_column().is_some() => shape,
            Found::Bare(shape) if shape.form == Form::BedGraph && schema.columns.len() > 1 => {
                let advice = "give each track its file with --track NAME=FILE";
                return Err(format!("a bedGraph holds one track; {advice}"));
            }
            Found::Bare(Shape { start, .. }) | Found::Unknown(start) => {
                return Err(no_header(head, start, schema));
            }
            Found::Empty => return Ok(None),
        };
        let rows = head.rows(shape.start, shape.dialect, shape.names.len(), STUDIED_ROWS);
        let mut rows = rows.unwrap_or_default();
        let mut layout = if shape.header.is_some() {
            rows.retain(|row| row.cells.len() >= shape.names.len());
            Self::with_header(head, shape, &rows, schema)?
        } else {
            check_bare(&shape, &rows)?;
            let name = schema.columns[0].name.as_deref().unwrap_or(SYMBOL);
            shape.names.pop();
            shape.names.push(name.into());
            Self::bare(shape)
        };
        layout.study_numbers(&rows, schema);
        Ok(Some(layout))
    }

    pub fn is_binarized(&self) -> bool {
        matches!(self.bounds, Some(Bounds::Binarized { .. }))
    }

    fn bare(shape: Shape) -> Self {
        let is_bedgraph = shape.form == Form::BedGraph;
        Self {
            values: vec![shape.names.len() - 1],
            by: None,
            label: None,
            chrom: is_bedgraph.then_some(0),
            bounds: is_bedgraph.then_some(Bounds::Interval {
                start: 1,
                end: 2,
                counts_from_one: false,
            }),
            shape,
        }
    }

    fn with_header(
        head: Head,
        shape: Shape,
        rows: &[Sample],
        schema: &Schema,
    ) -> Result<Self, String> {
        let index = |name: &str| column_index(&shape, name, schema);
        let by = schema.by.as_deref().map(index).transpose()?;
        let label = (schema.labels.as_ref().map(|it| index(&it.name))).transpose()?;
        let named = (schema.columns.iter()).map(|it| it.name.as_deref().map(index).transpose());
        let named = named.collect::<Result<Vec<_>, _>>()?;
        let mut taken: Vec<usize> = named.iter().chain([&label]).flatten().copied().collect();
        let used = || by.iter().chain(&taken);
        if let Some(&twice) = used().find(|&it| used().filter(|&other| other == it).count() > 1) {
            let name = shown(&shape.names[twice]);
            return Err(format!("the column {name} cannot serve two purposes"));
        }
        let free = |names: &[&str]| {
            let mut found = names.iter().flat_map(|name| matches(&shape.names, name));
            found.find(|index| !taken.contains(index))
        };
        let chrom = free(&CHROM);
        let bounds = match (chrom, free(&START).zip(free(&END)), free(&POSITION)) {
            (Some(_), Some((start, end)), _) => Some(Bounds::Interval {
                start,
                end,
                counts_from_one: chrom == free(&[GRANGES]) || counts_from_one(rows, start, end),
            }),
            (Some(_), None, position) => position.map(Bounds::Position),
            (None, ..) => binarized_chromosome(head, &shape, rows).map(|chrom| {
                let width = schema.bin_width.unwrap_or(BINARIZED_BASES);
                Bounds::Binarized { chrom, width }
            }),
        };
        let is_generated = |&index: &usize| {
            index == 0 && rows.first().is_some_and(|row| is_generated(&row.cells[0]))
        };
        let by = by.or(free(&[SEQUENCE, "sequence_2"]).filter(is_generated));
        // Without positions, the chromosomes are only the default for `--by`.
        let chrom = chrom.filter(|_| bounds.is_some() || by.is_none());
        taken.extend(by.iter().chain(&chrom));
        let values = (named.iter().zip(&schema.columns)).map(|(index, column)| {
            index.map_or_else(|| symbol_column(&shape, rows, &column.reader, &taken), Ok)
        });
        Ok(Self {
            values: values.collect::<Result<_, _>>()?,
            by: by.filter(|_| by != chrom),
            label,
            chrom,
            bounds,
            shape,
        })
    }

    fn study_numbers(&mut self, rows: &[Sample], schema: &mut Schema) {
        let dialect = self.shape.dialect;
        let mut shown_mark = None;
        for (column, &index) in schema.columns.iter_mut().zip(&self.values) {
            let CellReader::Numbers(reader) = &mut column.reader else {
                continue;
            };
            let count = if self.shape.form == Form::Series {
                STUDIED_ROWS
            } else {
                1
            };
            for cell in rows
                .iter()
                .flat_map(|it| it.cells.iter().skip(index).take(count))
            {
                reader.study(cell.as_bytes(), dialect);
            }
            shown_mark = shown_mark.or(reader.decimal_mark);
        }
        let is_fraction =
            |cell: &&String| matches!(cell.get(..2), Some("0." | "0,")) && is_number(cell);
        let fraction = || rows.iter().flat_map(|row| &row.cells).find(is_fraction);
        let mark = shown_mark.or_else(|| Some(fraction()?.as_bytes()[1]));
        let mark = mark.unwrap_or(usual_mark(dialect));
        self.shape.dialect.has_decimal_commas = mark == b',' && dialect.separator != b',';
    }
}

fn column_index(shape: &Shape, name: &str, schema: &Schema) -> Result<usize, String> {
    let line = shape.header.as_ref().map_or(1, |(_, line)| *line);
    let plain = schema.only_column().and(shape.plain_column());
    let cause = match (&matches(&shape.names, name)[..], plain) {
        (&[index], _) | (&[], Some(index)) => return Ok(index),
        (&[first, second, ..], _) => {
            let (first, second, name) = (first + 1, second + 1, shown(name));
            format!("columns {first} and {second} are both named {name}; rename one")
        }
        _ => {
            let names = shape.names.iter().filter(|it| !it.is_empty());
            let known = match nearest(name, names.clone().map(String::as_str)) {
                Some(meant) => format!("the nearest is {}", shown(meant)),
                None => format!("the header has {}", listed(names)),
            };
            let advice = match &schema.columns[..] {
                [only] if only.name.as_deref() == Some(name) => {
                    "; choose a column with --column NAME"
                }
                _ => "",
            };
            format!("no column is named {}; {known}{advice}", shown(name))
        }
    };
    Err(format!("line {line}: {cause}"))
}

/// The column for an alphabet: the only one whose cells are mostly its symbols.
fn symbol_column(
    shape: &Shape,
    rows: &[Sample],
    reader: &CellReader,
    taken: &[usize],
) -> Result<usize, String> {
    let free =
        || (0..shape.names.len()).filter(|it| !taken.contains(it) && !shape.names[*it].is_empty());
    let has_symbols = |&index: &usize| {
        mostly(rows, |row| {
            reader.lists(&row.cells[index]) && row.cells[index] != "NA"
        })
    };
    let only = |columns: Vec<usize>| (columns.len() == 1).then(|| columns[0]);
    let found = only(free().filter(|&it| shape.names[it] == SYMBOL).collect())
        .or(only(free().collect()))
        .or(only(free().filter(has_symbols).collect()));
    found.ok_or_else(|| match free().count() {
        0 => "no column is left for the model's alphabet".into(),
        _ => format!(
            "say which column holds the model's symbols, with --column NAME; the header has {}",
            listed(free().map(|index| &shape.names[index]))
        ),
    })
}

fn no_header(head: Head, start: Place, schema: &Schema) -> String {
    let line = head.line(start).ok().flatten().map(|(line, _)| line);
    let first = shown(&String::from_utf8_lossy(line.unwrap_or_default()));
    let number = start.lines + 1;
    let needed = match schema.names().count() {
        0 => "a header with the names of its columns".into(),
        _ => format!("a header that names {}", listed(schema.names())),
    };
    format!("the table needs {needed}, but line {number} is {first}")
}

/// Refuses lines without a header that may not be series.
fn check_bare(shape: &Shape, rows: &[Sample]) -> Result<(), String> {
    let firsts = rows.iter().map_while(|row| row.cells[0].parse().ok());
    let firsts: Vec<f64> = firsts.collect();
    let step = |pair: &[f64]| pair[1] - pair[0];
    let rises_evenly = firsts.len() >= SURE_INDEX
        && step(&firsts) > 0.0
        && (firsts.windows(2)).all(|pair| (step(pair) / step(&firsts) - 1.0).abs() < 1e-6);
    let has_pairs = rows.len() > 1
        && rows.iter().all(|row| row.filled() <= 2)
        && rows.iter().any(|it| it.filled() == 2);
    let is_even = rows.iter().all(|row| row.filled() == rows[0].filled());
    let first = &rows
        .first()
        .map_or(&[][..], |row| &row.cells[..row.filled()]);
    // pandas writes every real with a point, and so would write a first value as `0.0`.
    let are_reals = || {
        rows[1..]
            .iter()
            .all(|row| row.cells[0].contains(['.', 'e']))
    };
    let may_be_header = are_numbered(first)
        && rows.len() > MANY_LINES
        && (first.len() > 1 && is_even && shape.dialect.separator == b','
            || first.len() == 1 && are_reals());
    let is_series = shape.form == Form::Series;
    let doubt = if may_be_header {
        return Err(format!(
            "the first line, {}, may hold values or the names that pandas gives columns; add a \
             header that names the columns, or put it in the place of that line",
            shown(&first.join(","))
        ));
    } else if is_series && rises_evenly && is_even {
        "the lines may be series, or rows that start with a number or a time"
    } else if shape.dialect.separator == b',' && has_pairs {
        "the lines may be series of two values, rows of two columns, or numbers with decimal commas"
    } else if is_series && rows.iter().all(|row| !is_number(&row.cells[0])) {
        "each line starts with a name or a time, as the row of a table does"
    } else if is_series && is_even && rows.len() > MANY_LINES && (has_pairs || have_columns(rows)) {
        "the lines may be series, or rows of several columns"
    } else {
        return Ok(());
    };
    Err(format!(
        "there is no header, and {doubt}; add a header that names the columns"
    ))
}

/// Whether lines of one length are unlike series: one of their places rises from line to line, as a
/// time does, or two neighbouring places have no range of values in common.
fn have_columns(rows: &[Sample]) -> bool {
    let values = |column: usize| {
        let numbers = rows
            .iter()
            .filter_map(move |row| row.cells[column].parse().ok());
        Vec::from_iter(numbers.filter(|it: &f64| !it.is_nan()))
    };
    let columns = Vec::from_iter(
        (0..rows[0].filled())
            .map(values)
            .filter(|it| it.len() > MANY_LINES),
    );
    let rises = |values: &Vec<f64>| values[..=MANY_LINES].is_sorted_by(|a, b| a < b);
    let range = |values: &Vec<f64>| values.iter().copied().minmax().into_option();
    let mut neighbours = columns.iter().filter_map(range).tuple_windows();
    columns.iter().any(rises) || neighbours.any(|(a, b)| a.1 < b.0 || b.1 < a.0)
}

fn is_generated(name: &str) -> bool {
    (name.strip_prefix(GENERATED)).is_some_and(|number| number.parse::<u64>().is_ok())
}

fn counts_from_one(rows: &[Sample], start: usize, end: usize) -> bool {
    let number = |row: &Sample, column: usize| row.cells[column].parse().ok();
    let bounds = rows
        .iter()
        .map_while(|row| Some([number(row, start)?, number(row, end)?]));
    let bounds: Vec<[f64; 2]> = bounds.collect();
    let has_gap = |gap: f64| bounds.windows(2).any(|pair| pair[1][0] - pair[0][1] == gap);
    let width = bounds.first().map_or(0.0, |[start, end]| end - start + 1.0);
    width > 2.0
        && has_gap(1.0)
        && !has_gap(0.0)
        && bounds.iter().all(|[start, _]| start % width == 1.0)
}

/// The chromosome that the first line of one of ChromHMM's files names, after the cell type.
fn binarized_chromosome(head: Head, shape: &Shape, rows: &[Sample]) -> Option<String> {
    let title = head.row(Place::default(), Dialect::TABS, 2).ok()??;
    let chrom = chromosome_in_title(&title.cells)?;
    let own_rows = rows.iter().take_while(|row| row.cells != title.cells);
    let cells = Vec::from_iter(own_rows.flat_map(|row| &row.cells));
    let are_marks = cells
        .iter()
        .all(|cell| matches!(cell.as_str(), "0" | "1" | "2"));
    let mut first_row = cells.iter().take(shape.names.len());
    let is_signal = chrom.starts_with("chr") && first_row.all(|cell| cell.parse::<u32>().is_ok());
    let has_title = shape.header.as_ref()?.1 == 2 && shape.dialect.separator == b'\t';
    (has_title && (are_marks || is_signal)).then(|| chrom.into())
}

pub fn chromosome_in_title(cells: &[String]) -> Option<&str> {
    let [cell_type, chrom] = cells else {
        return None;
    };
    let is_name = chrom.starts_with(char::is_alphabetic) || (1..=2).contains(&chrom.len());
    (is_name && !chrom.contains(' ') && !cell_type.ends_with(':') && !cell_type.is_empty())
        .then_some(chrom)
}
