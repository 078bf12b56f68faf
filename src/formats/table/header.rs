//! Whether a line is the header of the rows below it.

use super::cells::{Dialect, trim};
use super::head::{Head, NeedsMore, Place, Sample, is_comment, mostly};
use super::numbers::is_number;
use super::schema::{CellReader, Schema};
use super::shape::{Form, Shape, matches};
use foldhash::HashSet;
use std::iter::zip;

/// In the order in which they are tried.
pub const SEPARATORS: [u8; 5] = *b"\t;,| ";
/// The header is among this many lines, not counting comments.
pub const MOST_TITLE_LINES: usize = 100;
/// The rows that decide whether a line is their header.
pub const TELLING_ROWS: usize = 15;
/// Fewer rows than this may count 1, 2, … by chance.
pub const SURE_COUNT: usize = 3;

/// A line that may be the header.
pub struct Candidate {
    pub shape: Shape,
    /// Most of the rows below it have its width, and numbers where those are wanted.
    pub fits: bool,
}

/// The first line that looks like the header of the rows below it.
pub fn any_header(head: Head, places: &[Place]) -> Result<Option<Shape>, NeedsMore> {
    let mut narrow = None;
    for &place in places {
        let mut fitting = candidates(head, place, &Schema::default())?;
        fitting.retain(|it| it.fits && !is_of_notes(head, &it.shape));
        // Every line is one cell for the separators that it lacks.
        match fitting.iter().position(|it| it.shape.names.len() > 1) {
            // Under a lone name, such words are the cells of one column, as `log in` is.
            Some(wide) if narrow.is_some() && is_of_words(head, &fitting[wide].shape)? => {}
            Some(wide) => return Ok(Some(fitting.swap_remove(wide).shape)),
            None => narrow = narrow.or(fitting.into_iter().next()),
        }
    }
    Ok(narrow.map(|candidate| candidate.shape))
}

/// Whether the rows are notes, as a logger writes them: a header and unlike rows follow them.
fn is_of_notes(head: Head, shape: &Shape) -> bool {
    let (width, most) = (shape.names.len(), MOST_TITLE_LINES + TELLING_ROWS);
    let rows = head.rows(shape.start, shape.dialect, width, most);
    let rows = rows.unwrap_or_default();
    (1..rows.len() / 2).any(|at| {
        let (above, header, below) = (&rows[..at], &rows[at], &rows[at + 1..]);
        let is_name = |cell: &String| !cell.is_empty() && !is_value(cell);
        header.cells.iter().all(is_name)
            && above.iter().any(Sample::has_numbers)
            && mostly(below, |row| row.has_numbers())
            && above
                .iter()
                .all(|note| !mostly(below, |row| is_like(note, row)))
    })
}

/// Whether two rows have values in the same columns, and words in the others. An empty cell may be either.
fn is_like(row: &Sample, other: &Sample) -> bool {
    let agree =
        |(a, b): (&String, &String)| a.is_empty() || b.is_empty() || is_value(a) == is_value(b);
    row.cells.len() == other.cells.len() && zip(&row.cells, &other.cells).all(agree)
}

fn is_of_words(head: Head, shape: &Shape) -> Result<bool, NeedsMore> {
    let rows = head.rows(shape.start, shape.dialect, shape.names.len(), TELLING_ROWS)?;
    Ok(shape.dialect.separator == b' ' && !mostly(&rows, |row| row.has_numbers()))
}

/// The line at a place as a header with the wanted names, for each separator that makes it one.
pub fn candidates(head: Head, place: Place, schema: &Schema) -> Result<Vec<Candidate>, NeedsMore> {
    let mut found = Vec::new();
    for separator in SEPARATORS {
        let quoted = Dialect {
            quotes_text: true,
            ..Dialect::new(separator)
        };
        let Some(header) = head.row(place, quoted, 0)? else {
            continue;
        };
        let mut names = header.cells[..header.filled()].to_vec();
        // BED files and NumPy put a `#` before the header.
        let after_hash = names.first().and_then(|name| name.strip_prefix('#'));
        match after_hash.map(str::trim_start) {
            Some("") if separator == b' ' => drop(names.remove(0)),
            Some(name) if !name.is_empty() => names[0] = name.to_owned(),
            _ => {}
        }
        // Above cells with spaces between them, people still write `# step, wet`.
        if separator == b' ' && is_comment(header.text) {
            names
                .iter_mut()
                .for_each(|it| *it = it.trim_end_matches(',').into());
        }
        // deepTools puts single quotes round each name.
        if names
            .iter()
            .all(|it| it.len() > 1 && it.starts_with('\'') && it.ends_with('\''))
        {
            names
                .iter_mut()
                .for_each(|it| *it = it.trim_matches('\'').into());
        }
        if names.is_empty() || !has_all(&names, schema) {
            continue;
        }
        let dialect = Dialect {
            quotes_text: trim(header.text).starts_with(b"\"") && trim(header.text).ends_with(b"\""),
            ..quoted
        };
        let rows = head.rows(header.next, dialect, names.len(), TELLING_ROWS)?;
        // The last columns may have no names.
        let first_width = rows.first().map(|row| row.cells.len());
        if first_width == Some(header.cells.len()) && separator != b' ' {
            names.resize(header.cells.len(), String::new());
        }
        let has_row_names = has_row_names(&rows, names.len(), separator);
        names.splice(..0, has_row_names.then(String::new));
        let is_tabbed = |text: &[u8]| separator == b' ' && trim(text).contains(&b'\t');
        let fits = fits(&names, &rows, schema)
            && (rows.first()).is_none_or(|row| is_tabbed(header.text) || !is_tabbed(row.text));
        let shape = Shape {
            form: Form::Rows,
            dialect,
            names,
            header: Some((header.text.into(), place.lines + 1)),
            start: header.next,
        };
        // Otherwise `1,5` under a lone name would always be one number.
        let rank = if has_row_names { 0 } else { found.len() };
        found.insert(rank, Candidate { shape, fits });
    }
    Ok(found)
}

fn has_all(names: &[String], schema: &Schema) -> bool {
    schema.names().all(|name| !matches(names, name).is_empty())
}

fn fits(names: &[String], rows: &[Sample], schema: &Schema) -> bool {
    let numeric = (schema.columns.iter()).filter(|it| matches!(it.reader, CellReader::Numbers(_)));
    let numeric =
        Vec::from_iter(numeric.filter_map(|it| Some(matches(names, it.name.as_ref()?)[0])));
    let is_good = |row: &&Sample| {
        row.has_width(names.len()) && numeric.iter().all(|&column| is_number(&row.cells[column]))
    };
    // A title may have the names too, but then the true header comes before any good row.
    // Where any row is good, the first is the header if the title has the empty cells that a
    // spreadsheet pads it with, or if only that row has no digits.
    let is_padded = names.last().is_some_and(String::is_empty);
    let has_digits = |row: &Sample| row.text.iter().any(u8::is_ascii_digit);
    let may_be_header = |first: &&Sample| {
        numeric.is_empty() && (is_padded || !has_digits(first) && mostly(&rows[1..], has_digits))
    };
    let bad_rows = rows.iter().take_while(|row| !is_good(row));
    let mut above_data = bad_rows.chain(rows.first().filter(may_be_header));
    let is_title = match schema.names().count() {
        0 => !looks_like_names(names, rows),
        1 if names.len() == 1 && numeric.is_empty() => false,
        _ => above_data.any(|row| has_all(&row.cells, schema)),
    };
    !is_title && 2 * rows.iter().filter(is_good).count() >= rows.len()
}

/// Whether some cells are a header, and neither values nor a line such as `Author,Smith` above it.
fn looks_like_names(names: &[String], rows: &[Sample]) -> bool {
    let named: Vec<_> = names.iter().filter(|name| !name.is_empty()).collect();
    let is_padded = named.len() == 1 && names.len() > 1 && !names[0].is_empty();
    let has_units =
        (rows.first()).is_some_and(|row| row.cells.len() == names.len() && is_of_units(row));
    let are_times = named.iter().all(|name| starts_with_digit(name))
        && (named.len() > 1 || named.iter().any(|name| name.contains(',')));
    (named.iter().all(|name| !is_number(name)) && !are_times
        || named == ["0"]
        || is_header_of_numbers(names, rows))
        && !is_padded
        && (starts_with_numbers(&rows[usize::from(has_units)..])
            || mostly(rows, |row| !row.has_numbers()))
}

/// Whether a row holds units, such as `%`, `°C` and `[s]`, or repeats a word as no header does.
fn is_of_units(row: &Sample) -> bool {
    let cells = Vec::from_iter(row.cells.iter().filter(|it| !it.is_empty()));
    let is_unit =
        |cell: &&String| cell.starts_with(['°', '[', '(']) || matches!(cell.as_str(), "-" | "%");
    !row.has_numbers()
        && (cells.iter().any(is_unit) || HashSet::from_iter(&cells).len() < cells.len())
}

/// Whether the first row has numbers. They may be missing at first, as differences and lags are.
fn starts_with_numbers(rows: &[Sample]) -> bool {
    let Some(first) = rows.iter().position(Sample::has_numbers) else {
        return false;
    };
    rows[..first].iter().all(|row| is_like(row, &rows[first]))
}

/// Whether a cell holds a number, a date or a time.
fn is_value(cell: &str) -> bool {
    !cell.is_empty() && is_number(cell) || starts_with_digit(cell)
}

/// Whether some cells are a header, though they hold numbers: `time,450,520`, or pandas' `0,1,2`.
pub fn is_header_of_numbers(names: &[String], rows: &[Sample]) -> bool {
    // `date,0` is a header too, but `Serial,1234` above times is a note.
    let is_of_pandas = names.get(1..).is_some_and(are_numbered);
    let is_data = |cell: &str| is_number(cell) || is_of_pandas && starts_with_digit(cell);
    let is_name = |(column, name): (usize, &String)| {
        name.starts_with(char::is_alphabetic)
            && !is_number(name)
            && mostly(rows, |row| is_data(&row.cells[column]))
    };
    let is_whole = |cell: &String| cell.is_empty() || cell.parse::<i64>().is_ok();
    let is_unlike_rows = || match names {
        [index, ..] if index.is_empty() => true,
        [_] => !mostly(rows, |row| row.has_numbers()),
        _ => !rows.iter().flat_map(|row| &row.cells).all(is_whole),
    };
    !rows.is_empty()
        && rows.iter().all(|row| row.has_width(names.len()))
        && (names.iter().enumerate().any(is_name) || are_numbered(names) && is_unlike_rows())
}

/// As a date or a time does.
pub fn starts_with_digit(cell: &str) -> bool {
    cell.starts_with(|it: char| it.is_ascii_digit())
}

/// Whether some cells count from 0, as pandas names columns that have no names. Its index has none.
pub fn are_numbered(cells: &[String]) -> bool {
    let names = cells.strip_prefix(&[String::new()]).unwrap_or(cells);
    !names.is_empty() && (names.iter().zip(0_usize..)).all(|(name, it)| *name == it.to_string())
}

/// Whether each row starts with a name that has no cell in the header, as R and pandas print them.
fn has_row_names(rows: &[Sample], width: usize, separator: u8) -> bool {
    let firsts = || rows.iter().map(|row| &row.cells[0]);
    let counts_from =
        |first: usize| (firsts().zip(first..)).all(|(cell, it)| cell.parse() == Ok(it));
    // Any other extra cell between commas is more likely the half of a number.
    let are_names = separator != b',' && width > 1
        || rows.iter().all(|row| row.text.starts_with(b"\""))
        || (rows.len() >= SURE_COUNT || separator != b',') && (counts_from(0) || counts_from(1));
    rows.iter().all(|row| row.cells.len() == width + 1)
        && rows.iter().any(|row| row.filled() > width)
        && firsts().collect::<HashSet<_>>().len() == rows.len()
        && are_names
}
