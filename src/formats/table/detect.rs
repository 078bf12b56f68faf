//! Finding a table's header, its separator and its first row.

use super::cells::{Dialect, trim};
use super::head::{Head, NeedsMore, Place, Sample, is_comment, is_for_browser, mostly};
use super::header::{
    Candidate, MOST_TITLE_LINES, SEPARATORS, SURE_COUNT, TELLING_ROWS, any_header, candidates,
    is_header_of_numbers, starts_with_digit,
};
use super::numbers::is_number;
use super::schema::{CellReader, Schema};
use super::shape::{BEDGRAPH, Form, Shape};

/// What the first lines hold.
pub enum Found {
    /// A header with all the wanted names.
    Named(Shape),
    /// Some other header.
    Other(Shape),
    /// Values from the first line on.
    Bare(Shape),
    /// Neither a header nor values, from this line on.
    Unknown(Place),
    Empty,
}

/// Looks for a header with the names of a schema. Only a column of numbers needs none.
pub fn find(head: Head, schema: &Schema) -> Result<Found, NeedsMore> {
    let has_names = schema.names().next().is_some();
    let (mut place, mut titles) = (Place::default(), Vec::new());
    // A line with the names but with bad rows below it is the header if no other line is.
    let (mut misfit, mut bare, mut comment) = (None, None, None);
    while titles.len() < MOST_TITLE_LINES
        && let Some((line, next)) = head.line(place)?
    {
        let is_empty = trim(line).iter().all(|byte| SEPARATORS.contains(byte));
        if !is_empty && has_names {
            for Candidate { shape, fits } in candidates(head, place, schema)? {
                if fits {
                    return Ok(Found::Named(shape));
                } else if !is_comment(line) && shape.dialect.separator != b' ' {
                    misfit.get_or_insert(shape);
                }
            }
        }
        if !is_empty && !is_comment(line) && !is_for_browser(line) {
            if titles.is_empty() {
                bare = bare_shape(head, place, schema)?;
            }
            titles.push(place);
            // A title may be a number, but then the header follows soon. On a pipe, the lines that
            // have come must do.
            let is_last = !matches!(head.line(next), Ok(Some(_)));
            let will_do = |it: Shape| !has_names || it.plain_column().is_some();
            if bare.is_some() && (is_last || titles.len() > SURE_COUNT)
                || is_last && any_header(head, &titles)?.is_some_and(will_do)
            {
                break;
            }
        }
        if titles.is_empty() && is_comment(line) {
            comment = Some(place);
        }
        place = next;
    }
    // NumPy and samtools write the header as a comment.
    if !has_names && bare.as_ref().is_some_and(|it| it.form == Form::Series) {
        let header = any_header(head, comment.as_slice())?;
        if let Some(shape) = header.filter(|it| it.names.len() > 1) {
            return Ok(Found::Other(shape));
        }
    }
    Ok(match (bare, misfit, titles.first()) {
        (Some(shape), ..) => Found::Bare(shape),
        (_, Some(shape), _) => Found::Named(shape),
        (.., Some(&first)) => {
            any_header(head, &titles)?.map_or(Found::Unknown(first), Found::Other)
        }
        (.., None) => Found::Empty,
    })
}

/// The shape of a file whose values start at this place, if they do.
fn bare_shape(head: Head, start: Place, schema: &Schema) -> Result<Option<Shape>, NeedsMore> {
    let lines = head.rows(start, Dialect::new(b'\n'), 1, TELLING_ROWS)?;
    let has = |mark: &[u8]| {
        lines
            .iter()
            .any(|it| memchr::memmem::find(trim(it.text), mark).is_some())
    };
    let separator = match () {
        () if has(b"\t") => b'\t',
        () if has(b";") => b';',
        // pandas' header of an index and a column. The index may hold times, which have spaces.
        () if lines
            .first()
            .is_some_and(|line| trim(line.text).starts_with(b",0")) =>
        {
            b','
        }
        () if has(b", ") || has(b",") && !has(b" ") => b',',
        () if has(b" ") => b' ',
        () => b'\t',
    };
    let mut dialect = Dialect::new(separator);
    let rows = head.rows(start, dialect, 0, TELLING_ROWS)?;
    let Some(first) = rows.first() else {
        return Ok(None);
    };
    let cells = &first.cells[..first.filled()];
    let is_of_symbols =
        matches!(&schema.columns[..], [only] if matches!(only.reader, CellReader::Symbols(..)));
    // A lone cell that starts with a digit is a mistyped number, and no name.
    let are_numbers = 2 * cells.iter().filter(|cell| is_number(cell)).count() > cells.len()
        || matches!(cells, [only] if starts_with_digit(only));
    let (form, names) = match cells {
        _ if is_bedgraph(&rows) => (Form::BedGraph, BEDGRAPH.into()),
        [index, name] if index.is_empty() && name == "0" => return Ok(None),
        _ if is_header_of_numbers(cells, &rows[1..]) => return Ok(None),
        _ if is_of_symbols || !are_numbers => return Ok(None),
        _ if mostly(&rows, |row| row.filled() == 1) => (Form::Rows, vec!["value"]),
        _ => (Form::Series, vec!["value"]),
    };
    if form == Form::Rows && separator == b' ' {
        dialect = Dialect::TABS;
    }
    Ok(Some(Shape {
        form,
        dialect,
        names: names.into_iter().map(String::from).collect(),
        header: None,
        start,
    }))
}

/// Chromosomes may be numbers, and then only the order of the intervals tells them from series.
fn is_bedgraph(rows: &[Sample]) -> bool {
    let interval = |row: &Sample| match &row.cells[..] {
        [_, start, end, _, ..] if row.filled() <= 4 => {
            Some([start.parse::<f64>().ok()?, end.parse().ok()?])
        }
        _ => None,
    };
    let is_interval =
        |row| interval(row).is_some_and(|[start, end]| start < end && start.fract() == 0.0);
    let follows = |pair: &[Sample]| {
        let both = interval(&pair[0]).zip(interval(&pair[1]));
        pair[0].cells[0] == pair[1].cells[0] && both.is_some_and(|(a, b)| a[1] <= b[0])
    };
    let neighbours = rows.windows(2).filter(|pair| follows(pair)).count();
    interval(&rows[0]).is_some() && !is_number(&rows[0].cells[0])
        || rows.iter().all(is_interval) && 2 * neighbours >= rows.len()
}
