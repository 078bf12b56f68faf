//! Finding a table's header, its separator and its first row.

use super::cells::{Dialect, trim};
use super::head::{Head, NeedsMore, Place, Sample, is_comment, is_for_browser, mostly};
use super::numbers::is_number;
use super::schema::{CellReader, Schema};
use foldhash::HashSet;

/// In the order in which they are tried.
const SEPARATORS: [u8; 5] = *b"\t;,| ";
/// The header is among this many lines, not counting comments.
const MOST_TITLE_LINES: usize = 100;
/// The rows that decide whether a line is their header.
const TELLING_ROWS: usize = 15;
/// Fewer rows than this may count 1, 2, … by chance.
const SURE_COUNT: usize = 3;
/// The names of a header have at most this many words on average.
const MOST_WORDS_IN_A_NAME: usize = 4;
/// What R, pandas and NumPy call a column that has no name of its own.
const PLAIN_NAMES: [&str; 6] = ["x", "v1", "0", "value", "values", "data"];

const BEDGRAPH: [&str; 4] = ["chrom", "start", "end", "value"];

/// How the rows of a file lie.
#[derive(Clone, Debug)]
pub struct Shape {
    pub form: Form,
    pub dialect: Dialect,
    /// The name of each cell of a row. That of R's row names is empty.
    pub names: Vec<String>,
    /// The header's text and its line, from 1.
    pub header: Option<(Vec<u8>, usize)>,
    /// Where the rows start.
    pub start: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A row for each position.
    Rows,
    /// Rows of a chromosome, a start, an end and a value.
    BedGraph,
    /// A line for each record, with a cell for each position.
    Series,
}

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

/// A line that may be the header.
struct Candidate {
    shape: Shape,
    /// Most of the rows below it have its width, and numbers where those are wanted.
    fits: bool,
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

/// The first line that looks like the header of the rows below it.
fn any_header(head: Head, places: &[Place]) -> Result<Option<Shape>, NeedsMore> {
    let mut narrow = None;
    for &place in places {
        let mut fitting = candidates(head, place, &Schema::default())?;
        fitting.retain(|candidate| candidate.fits);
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

fn is_of_words(head: Head, shape: &Shape) -> Result<bool, NeedsMore> {
    let rows = head.rows(shape.start, shape.dialect, shape.names.len(), TELLING_ROWS)?;
    Ok(shape.dialect.separator == b' ' && !mostly(&rows, |row| row.has_numbers()))
}

/// The line at a place as a header with the wanted names, for each separator that makes it one.
fn candidates(head: Head, place: Place, schema: &Schema) -> Result<Vec<Candidate>, NeedsMore> {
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
    let are_times = named.iter().all(|name| starts_with_digit(name))
        && (named.len() > 1 || named.iter().any(|name| name.contains(',')));
    (named.iter().all(|name| !is_number(name)) && !are_times
        || named == ["0"]
        || is_header_of_numbers(names, rows))
        && !is_padded
        && (rows.first().is_some_and(Sample::has_numbers) || mostly(rows, |row| !row.has_numbers()))
}

/// Whether some cells are a header, though they hold numbers: `time,450,520`, or pandas' `0,1,2`.
fn is_header_of_numbers(names: &[String], rows: &[Sample]) -> bool {
    // `date,0` is a header too, but `Serial,1234` above times is a note.
    let is_of_pandas = names.get(1..).is_some_and(are_numbered);
    let is_value = |cell: &str| is_number(cell) || is_of_pandas && starts_with_digit(cell);
    let is_name = |(column, name): (usize, &String)| {
        name.starts_with(char::is_alphabetic)
            && !is_number(name)
            && mostly(rows, |row| is_value(&row.cells[column]))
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
fn starts_with_digit(cell: &str) -> bool {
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

/// The columns of a name: those spelled exactly so, or else those that differ in letter case, or
/// else those that differ in what stands between the words, as `log2 ratio` and `log2.ratio` do.
pub fn matches(names: &[String], name: &str) -> Vec<usize> {
    let words = |text: &str| {
        let words = text.split([' ', '_', '.', '-', '\u{a0}', '\n', '\r']);
        Vec::from_iter(words.filter(|it| !it.is_empty()))
            .join("_")
            .to_lowercase()
    };
    let spellings: [&dyn Fn(&str) -> String; 3] = [&|it| it.to_owned(), &str::to_lowercase, &words];
    let mut found = spellings.into_iter().map(|spell| {
        let wanted = spell(name);
        Vec::from_iter((0..names.len()).filter(|&index| spell(&names[index]) == wanted))
    });
    found.find(|it| !it.is_empty()).unwrap_or_default()
}

impl Shape {
    pub fn as_bedgraph(&self) -> Self {
        Self {
            form: Form::BedGraph,
            names: BEDGRAPH.map(String::from).into(),
            ..self.clone()
        }
    }

    /// Whether the header is rather a sentence that has commas.
    pub fn is_prose(&self) -> bool {
        let words = self.names.iter().flat_map(|name| name.split_whitespace());
        words.count() > MOST_WORDS_IN_A_NAME * self.names.len()
    }

    /// The column, if there is only one besides row names, and its name says nothing.
    pub fn plain_column(&self) -> Option<usize> {
        let (name, before) = self.names.split_last()?;
        let is_plain = PLAIN_NAMES.contains(&&*name.to_lowercase());
        (is_plain && before.iter().all(String::is_empty)).then_some(before.len())
    }
}
