//! The first lines of a file, which tell what kind of table it is.

use super::cells::{Cells, Cut, Dialect, line_end, trim};
use super::numbers::is_number;
use memchr::memchr2;

/// The text so far does not tell. It is an error type, so that `?` passes it on.
pub struct NeedsMore;

/// The start of a file.
#[derive(Clone, Copy)]
pub struct Head<'t> {
    pub text: &'t [u8],
    /// Whether this is the whole file.
    pub is_all: bool,
}

/// A place at the start of a line.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub byte: usize,
    /// The number of lines before it.
    pub lines: usize,
}

/// A row, cut in some dialect.
#[derive(Clone, Debug)]
pub struct Sample<'t> {
    pub text: &'t [u8],
    /// Without spaces and quotes.
    pub cells: Vec<String>,
    /// Where the next row starts.
    pub next: Place,
}

impl<'t> Head<'t> {
    /// Whether the file starts as FASTA or FASTQ does.
    pub fn has_title(self) -> bool {
        matches!(self.text.trim_ascii_start(), [b'>' | b'@', ..])
    }

    /// The line at a place, and the place after it.
    pub fn line(self, place: Place) -> Result<Option<(&'t [u8], Place)>, NeedsMore> {
        let rest = &self.text[place.byte..];
        match memchr2(b'\n', b'\r', rest) {
            None if !self.is_all => Err(NeedsMore),
            None if rest.is_empty() => Ok(None),
            end => {
                let length = end.unwrap_or(rest.len());
                Ok(Some((&rest[..length], self.after(place, length, 0))))
            }
        }
    }

    /// The row at a place. There is none at the end, or if it has an open quote.
    pub fn row(
        self,
        place: Place,
        dialect: Dialect,
        width: usize,
    ) -> Result<Option<Sample<'t>>, NeedsMore> {
        let (rest, mut cells) = (&self.text[place.byte..], Cells::default());
        let text = match cells.cut(rest, self.is_all, dialect, width) {
            Err(Cut::NeedsMore) => return Err(NeedsMore),
            Ok(length) if !rest.is_empty() => &rest[..length],
            _ => return Ok(None),
        };
        Ok(Some(Sample {
            text,
            cells: cells.iter(text).map(|cell| dialect.text(cell)).collect(),
            next: self.after(place, text.len(), cells.inner_lines),
        }))
    }

    /// The next rows that are neither empty nor comments: as many as there are, up to `most`.
    pub fn rows(
        self,
        mut place: Place,
        dialect: Dialect,
        width: usize,
        most: usize,
    ) -> Result<Vec<Sample<'t>>, NeedsMore> {
        let mut rows = Vec::new();
        while rows.len() < most {
            let row = match self.row(place, dialect, width) {
                Ok(Some(row)) => row,
                Err(NeedsMore) if rows.is_empty() => return Err(NeedsMore),
                _ => break,
            };
            place = row.next;
            let is_comment = is_comment(row.text)
                && (width <= 1 || row.cells.len() != width || row.text.starts_with(b"# "));
            rows.extend((row.filled() > 0 && !is_comment).then_some(row));
        }
        Ok(rows)
    }

    fn after(self, place: Place, length: usize, inner_lines: usize) -> Place {
        let end = place.byte + length;
        Place {
            byte: end + line_end(&self.text[end..]),
            lines: place.lines + inner_lines + 1,
        }
    }
}

impl Sample<'_> {
    /// The number of cells, without the empty ones at the end.
    pub fn filled(&self) -> usize {
        (self.cells.iter().rposition(|cell| !cell.is_empty())).map_or(0, |last| last + 1)
    }

    /// Whether the row has this many cells, if empty ones at its end may be left out.
    pub fn has_width(&self, width: usize) -> bool {
        (self.filled()..=self.cells.len()).contains(&width)
    }

    /// Whether a cell is a number, or says that one is missing. Empty cells do not count.
    pub fn has_numbers(&self) -> bool {
        (self.cells.iter()).any(|cell| !cell.is_empty() && is_number(cell))
    }
}

/// Whether something holds for more than half of some rows.
pub fn mostly(rows: &[Sample], holds: impl Fn(&Sample) -> bool) -> bool {
    2 * rows.iter().filter(|row| holds(row)).count() > rows.len()
}

/// Whether a line starts with `#`, and is not one of Excel's cells such as `#N/A` and `#DIV/0!`.
pub fn is_comment(line: &[u8]) -> bool {
    let [b'#', rest @ ..] = trim(line) else {
        return false;
    };
    let is_letter = |byte: &&u8| byte.is_ascii_uppercase() || b"/0".contains(byte);
    let (word, after) = rest.split_at(rest.iter().take_while(is_letter).count());
    word != b"N/A" && !(word.len() >= 3 && matches!(after, [b'!' | b'?', ..]))
}

/// Whether a line is an instruction to a genome browser.
pub fn is_for_browser(line: &[u8]) -> bool {
    line.starts_with(b"browser ") || line.starts_with(b"track ") && line.contains(&b'=')
}
