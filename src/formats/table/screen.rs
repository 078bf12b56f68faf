//! Telling a table's rows from its other lines: empty ones, comments, totals and repeated headers.

use super::cells::trim;
use super::head::{is_comment, is_for_browser};
use super::layout::{Layout, chromosome_in_title};
use super::scanner::Scanner;
use super::schema::{CellReader, Schema};
use super::shape::Form;
use crate::annotation::labels::Cases;
use crate::diagnostic::catalogue::{counted, shown};

/// What a spreadsheet's last rows may start with, in any letter case.
#[rustfmt::skip]
const SUMMARIES: [&str; 12] = [
    "total", "totals", "grand total", "total:", "sum", "mean", "average", "median", "min", "max",
    "sd", "stdev",
];

/// The most rows of totals and notes under a table.
const MOST_SUMMARIES: usize = 8;

pub enum Line {
    Row,
    Other,
    /// In ChromHMM's files that were joined: the title of the next one.
    Chromosome(String),
}

/// What the first column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum First {
    Numbers,
    Symbols,
    Unread,
}

pub struct Screen {
    first: First,
    /// A line that starts with any other byte is a row, if it has the right width.
    needs_a_look: [bool; 256],
    /// Every column is a track, so a row of empty cells may be one of missing values.
    is_all_values: bool,
    has_keys: bool,
    /// The first of the empty lines just before, if it may be a row of missing values.
    doubtful: Option<usize>,
    /// The line and the first word of the rows that may hold totals. They follow one another and
    /// their words differ. Otherwise those words are data, and this is `None`.
    summaries: Option<Vec<(usize, &'static str)>>,
    /// The rows from the top on that start with a digit, as times and row numbers do.
    numbered: usize,
    /// The line of the first row after those, and the number of rows from there on. It is `None`
    /// if one of them starts with a digit again, or if the first column is read.
    unnumbered: Option<(usize, usize)>,
    last_row: usize,
    /// The empty lines since the last row.
    empty: usize,
    /// The places where empty lines part two rows.
    breaks: Cases,
}

impl Screen {
    pub fn new(layout: &Layout, schema: &Schema) -> Self {
        let (names, mut needs_a_look) = (&layout.shape.names, [false; 256]);
        let first = (layout.values.iter().position(|&index| index == 0))
            .map(|it| &schema.columns[it].reader);
        let first = match first {
            Some(CellReader::Numbers(_)) => First::Numbers,
            Some(CellReader::Symbols(..) | CellReader::Any) => First::Symbols,
            None if layout.label == Some(0) => First::Symbols,
            None => First::Unread,
        };
        let starts = names.iter().map(|name| &**name).chain(SUMMARIES);
        let letters = starts.filter_map(|name| name.bytes().next());
        for byte in letters.chain(*b"#\"\t ,;|tb\xef\xc2") {
            needs_a_look[usize::from(byte.to_ascii_lowercase())] = true;
            needs_a_look[usize::from(byte.to_ascii_uppercase())] = true;
        }
        Self {
            first,
            needs_a_look,
            is_all_values: layout.shape.form == Form::Rows
                && layout.values.len() + layout.label.iter().len() == names.len(),
            has_keys: layout.by.is_some() || layout.chrom.is_some() || layout.bounds.is_some(),
            doubtful: None,
            summaries: Some(Vec::new()),
            numbered: 0,
            unnumbered: (first == First::Unread
                && layout.shape.header.is_some()
                && ![layout.by, layout.chrom].contains(&Some(0)))
            .then_some((0, 0)),
            last_row: 0,
            empty: 0,
            breaks: Cases::default(),
        }
    }

    #[inline]
    pub fn sort(&mut self, row: &Scanner, layout: &Layout) -> Result<Line, String> {
        let is_plain = row.cells.len() == row.width
            && self.empty == 0
            && !(row.width == 2 && layout.is_binarized())
            && (row.text().first()).is_some_and(|&byte| !self.needs_a_look[usize::from(byte)]);
        let line = match is_plain {
            true => Line::Row,
            false => self.look_closely(row, layout)?,
        };
        if let Line::Row = line {
            self.last_row = row.line;
            self.note_start(row);
        }
        Ok(line)
    }

    #[inline]
    fn note_start(&mut self, row: &Scanner) {
        let Some((line, count)) = &mut self.unnumbered else {
            return;
        };
        let is_numbered = matches!(
            row.text(),
            [b'0'..=b'9' | b'-', ..] | [b'"' | b' ', b'0'..=b'9', ..]
        );
        match (is_numbered, *count) {
            (true, 0) => self.numbered += 1,
            (false, 0) => (*line, *count) = (row.line, 1),
            (false, 1..MOST_SUMMARIES) => *count += 1,
            _ => self.unnumbered = None,
        }
    }

    /// The line of the first row of totals at the end, and the number of rows from there on.
    fn totals(&self) -> Option<(usize, usize)> {
        let named = self.summaries.as_deref().unwrap_or_default();
        let end_the_table = named.last().is_some_and(|last| last.0 == self.last_row);
        let unlike_rows = self
            .unnumbered
            .filter(|it| it.1 > 0 && self.numbered > MOST_SUMMARIES);
        unlike_rows.or(end_the_table.then(|| (named[0].0, named.len())))
    }

    /// Judges the end of the table. It may have a warning.
    pub fn finish(&self) -> Result<Option<String>, String> {
        if let Some((line, count)) = self.totals() {
            let others = if count > 1 {
                " and the rows below it"
            } else {
                ""
            };
            return Err(format!(
                "line {line} looks like a row of totals, and not like a position; delete it{others}"
            ));
        }
        let Cases { count, first: line } = &self.breaks;
        Ok((*count > 0 && !self.has_keys).then(|| {
            format!(
                "the rows are one record, though empty lines part them in {} (first: line {line}); \
                 for several records, name each row's record in a column, and give --by NAME",
                counted(*count, "place")
            )
        }))
    }

    fn look_closely(&mut self, row: &Scanner, layout: &Layout) -> Result<Line, String> {
        let (text, first, line) = (trim(row.text()), trim(row.cell(0)), row.line);
        let is_series = layout.shape.form == Form::Series;
        let is_blank = |cell| matches!(trim(cell), b"" | b"\"\"");
        // pandas writes the missing value of a lone column as `""`.
        if row.filled() == 0 || row.width > 1 && row.cells.iter(row.text()).all(is_blank) {
            if self.is_all_values && row.cells.len() >= row.width {
                self.doubtful.get_or_insert(line);
            }
            self.empty += 1;
            return Ok(Line::Other);
        }
        let has_width = is_series || (row.filled()..=row.cells.len()).contains(&row.width);
        let is_remark = is_comment(text)
            && match self.first {
                First::Numbers => true,
                First::Symbols => !has_width || first.starts_with(b"# "),
                First::Unread => !has_width || text.starts_with(b"# "),
            };
        let is_instruction = layout.shape.form == Form::BedGraph && is_for_browser(text);
        if is_remark || is_instruction || self.is_header(row, layout)? {
            return Ok(Line::Other);
        }
        if layout.is_binarized()
            && !first.iter().all(u8::is_ascii_digit)
            && let Some(chrom) = chromosome_in_title(&row.texts())
        {
            return Ok(Line::Chromosome(chrom.into()));
        }
        if let Some(empty) = self.doubtful {
            return Err(format!(
                "line {empty} is empty, which may or may not stand for a position; write `NA` for \
                 each missing value, or else delete the line (for several records, name each row's \
                 record in a column, and give --by NAME)"
            ));
        }
        if !has_width {
            return Err(wrong_width(row, layout));
        }
        let empty = std::mem::take(&mut self.empty);
        if empty > 0 && self.last_row > 0 && !is_series {
            self.breaks.add(1, || (line - empty).to_string());
        }
        let filled = row.cells.iter(row.text()).find(|cell| !is_blank(cell));
        let first = row.dialect.content(trim(filled.unwrap_or(first)));
        let is_summary = |word: &&str| first.eq_ignore_ascii_case(word.as_bytes());
        if self.first == First::Unread
            && let Some(word) = SUMMARIES.into_iter().find(is_summary)
        {
            self.summaries.take_if(|rows| {
                let is_apart = rows.last().is_some_and(|last| last.0 != self.last_row);
                is_apart || rows.iter().any(|row| row.1 == word)
            });
            self.summaries
                .iter_mut()
                .for_each(|rows| rows.push((line, word)));
        }
        Ok(Line::Row)
    }

    /// Whether the header comes again, as in files that were joined with `cat`.
    fn is_header(&self, row: &Scanner, layout: &Layout) -> Result<bool, String> {
        let names = &layout.shape.names;
        let is_name = |cell: &[u8]| {
            let cell = row.dialect.content(cell);
            (names.iter()).any(|name| cell.eq_ignore_ascii_case(name.as_bytes()))
        };
        let may_be_word = names.len() == 1 && self.first == First::Symbols;
        if layout.shape.header.is_none() || may_be_word || !row.cells.iter(row.text()).all(is_name)
        {
            return Ok(false);
        }
        let lower = |cells: &[String]| -> Vec<_> {
            let filled = cells.iter().filter(|it| !it.is_empty());
            filled.map(|it| it.to_lowercase()).collect()
        };
        let (found, known) = (lower(&row.texts()), lower(names));
        let (line, advice) = (row.line, "give hmmc each file by itself");
        if found.len() != known.len() || known.iter().any(|name| !found.contains(name)) {
            Ok(false)
        } else if found != known {
            Err(format!(
                "line {line} is a second header, with the columns in another order; {advice}"
            ))
        } else if !self.has_keys {
            Err(format!(
                "line {line} repeats the header, as in files that were joined; {advice} to make each \
                 a record, or delete the line to make them one"
            ))
        } else {
            Ok(true)
        }
    }
}

fn wrong_width(row: &Scanner, layout: &Layout) -> String {
    let is_long = row.cells.len() > row.width;
    let advice = match (row.dialect.separator, is_long) {
        (b',', true) => "; a comma inside a number or a name needs quotes around the cell",
        (b' ', true) => "; a space inside a cell needs quotes around the cell",
        (_, true) => "",
        (_, false) => "; write `NA` where a value is missing",
    };
    let model = match layout.shape.header {
        Some(_) => "the header has",
        None => "the rows before it have",
    };
    let text = shown(&String::from_utf8_lossy(row.text()));
    let count = if is_long {
        row.filled()
    } else {
        row.cells.len()
    };
    let (line, cells, width) = (row.line, counted(count, "cell"), row.width);
    format!("line {line}: {text} has {cells}, but {model} {width}{advice}")
}
