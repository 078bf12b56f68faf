//! How text falls into rows and cells.
//!
//! The `csv` crate knows neither columns that are aligned with spaces nor a corpus in which `"` is a
//! word, and it copies each cell. Here a cell is a slice of the row's text.

use memchr::{memchr, memchr2, memchr3};
use std::borrow::Cow;

/// A quote that is still open after this many lines is a mistake.
const MOST_LINES_IN_A_ROW: usize = 200;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// A space stands for any run of spaces and tabs.
    pub separator: u8,
    /// Whether the header is in quotes, as R writes all text.
    pub quotes_text: bool,
    pub has_decimal_commas: bool,
}

/// The cells of one row.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// Where each cell ends in the row's text. Those after `count` are scratch space.
    ends: Vec<u32>,
    count: usize,
    /// The line ends inside quotes.
    pub inner_lines: usize,
}

/// Why a row cannot be cut out of some text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// The text stops inside the row.
    NeedsMore,
    OpenQuote,
}

impl Dialect {
    pub const TABS: Self = Self::new(b'\t');

    pub const fn new(separator: u8) -> Self {
        Self {
            separator,
            quotes_text: false,
            has_decimal_commas: false,
        }
    }

    /// A cell without the spaces and the quotes around it.
    pub fn content(self, cell: &[u8]) -> Cow<'_, [u8]> {
        let cell = trim(cell);
        let [b'"', inside @ .., b'"'] = cell else {
            return cell.into();
        };
        if memchr(b'"', inside).is_none() {
            return inside.into();
        }
        let (mut text, mut rest) = (Vec::new(), inside);
        loop {
            rest = match rest {
                [b'"' | b'\\', b'"', more @ ..]
                    if rest[0] == b'"' || more.first() != Some(&b'"') =>
                {
                    text.push(b'"');
                    more
                }
                [b'"', ..] => return cell.into(),
                [byte, more @ ..] => {
                    text.push(*byte);
                    more
                }
                [] => return text.into(),
            }
        }
    }

    /// [`content`](Self::content) as text.
    pub fn text(self, cell: &[u8]) -> String {
        String::from_utf8_lossy(&self.content(cell)).into_owned()
    }

    /// Whether `"` may be a word, as in a tab-separated corpus.
    pub fn has_bare_quotes(self) -> bool {
        self.separator == b'\t' && !self.quotes_text
    }

    /// Appends a cell of text, in quotes if it needs them or the table has them everywhere.
    pub fn push_text(self, text: &str, out: &mut Vec<u8>) {
        let is_special = |byte: u8| match byte {
            b'"' => !self.has_bare_quotes(),
            b'\t' => self.separator <= b' ',
            _ => byte == self.separator || is_line_end(byte),
        };
        let reads_back = *self.content(text.as_bytes()) == *text.as_bytes();
        let is_lost = text.starts_with("# ") || text.is_empty() && self.separator == b' ';
        if self.quotes_text || !reads_back || is_lost || text.bytes().any(is_special) {
            out.extend_from_slice(format!("\"{}\"", text.replace('"', "\"\"")).as_bytes());
        } else {
            out.extend_from_slice(text.as_bytes());
        }
    }

    fn separates(self, byte: u8) -> bool {
        byte == self.separator || (self.separator, byte) == (b' ', b'\t')
    }
}

impl Cells {
    pub fn len(&self) -> usize {
        self.count
    }

    /// A cell of the row's text, with its spaces and quotes.
    #[inline]
    pub fn get<'t>(&self, row: &'t [u8], index: usize) -> &'t [u8] {
        let start = index.checked_sub(1).map_or(0, |it| self.ends[it] + 1);
        &row[start as usize..self.ends[index] as usize]
    }

    /// The text of the first `count` cells.
    #[inline]
    pub fn first<'t>(&self, row: &'t [u8], count: usize) -> &'t [u8] {
        &row[..self.ends[count - 1] as usize]
    }

    pub fn iter<'t>(&self, row: &'t [u8]) -> impl DoubleEndedIterator<Item = &'t [u8]> {
        (0..self.count).map(move |index| self.get(row, index))
    }

    /// Cuts the row that `text` starts with, and returns its length without its line end.
    /// `is_all` says that no text follows. `width` is the number of cells that a row should have.
    #[inline]
    pub fn cut(
        &mut self,
        text: &[u8],
        is_all: bool,
        dialect: Dialect,
        width: usize,
    ) -> Result<usize, Cut> {
        self.inner_lines = 0;
        let stop = memchr3(b'\n', b'\r', b'"', text);
        let length = match stop {
            Some(at) if text[at] == b'"' => {
                return self.cut_with_quotes(text, is_all, dialect, width);
            }
            None if !is_all => return Err(Cut::NeedsMore),
            _ => stop.unwrap_or(text.len()),
        };
        self.split(&text[..length], dialect);
        Ok(length)
    }

    /// There is no branch on the text, since it would often be mispredicted.
    #[inline]
    fn split(&mut self, row: &[u8], dialect: Dialect) {
        if self.ends.len() <= row.len() {
            self.ends.resize(row.len() + 1, 0);
        }
        let (ends, mut count) = (&mut self.ends[..], 0);
        let mut is_in_cell = dialect.separator != b' ';
        if is_in_cell {
            for (&byte, at) in row.iter().zip(0..) {
                ends[count] = at;
                count += usize::from(byte == dialect.separator);
            }
        } else {
            for (&byte, at) in row.iter().zip(0..) {
                let is_space = (byte == b' ') | (byte == b'\t');
                ends[count] = at;
                count += usize::from(is_in_cell & is_space);
                is_in_cell = !is_space;
            }
        }
        ends[count] = row.len() as u32;
        self.count = count + usize::from(is_in_cell || count == 0);
    }

    fn cut_with_quotes(
        &mut self,
        text: &[u8],
        is_all: bool,
        dialect: Dialect,
        width: usize,
    ) -> Result<usize, Cut> {
        if !dialect.has_bare_quotes() {
            return self.split_quoted(text, is_all, dialect);
        }
        // Quotes are words, unless the row has the right width only if they are quotes.
        let end = memchr2(b'\n', b'\r', text).or(is_all.then_some(text.len()));
        let line = &text[..end.ok_or(Cut::NeedsMore)?];
        self.split(line, dialect);
        let is_open =
            |cell: &[u8]| cell.len() > 1 && cell[0] == b'"' && memchr(b'"', &cell[1..]).is_none();
        let may_go_on = self.count == width && width > 1 && is_open(self.get(line, width - 1));
        if self.count != width || may_go_on {
            match self.split_quoted(text, is_all, dialect) {
                Ok(length)
                    if self.count == width
                        && !(may_go_on && text[line.len()..length].contains(&b'\t')) =>
                {
                    return Ok(length);
                }
                Err(Cut::NeedsMore) if !may_go_on => return Err(Cut::NeedsMore),
                _ => self.split(line, dialect),
            }
        }
        self.inner_lines = 0;
        Ok(line.len())
    }

    fn split_quoted(&mut self, text: &[u8], is_all: bool, dialect: Dialect) -> Result<usize, Cut> {
        let is_aligned = dialect.separator == b' ';
        let mut at = text.len() - text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).len();
        self.count = 0;
        loop {
            let is_padding = |byte: &&u8| **byte == b' ' || is_aligned && **byte == b'\t';
            at += text[at..].iter().take_while(is_padding).count();
            let start = at;
            if text.get(at) == Some(&b'"') {
                at += self.quoted_length(&text[at..], is_all, dialect)?;
            }
            let is_inside = |byte: &&u8| !dialect.separates(**byte) && !is_line_end(**byte);
            at += text[at..].iter().take_while(is_inside).count();
            if at > start || !is_aligned {
                self.ends.truncate(self.count);
                self.ends.push(at as u32);
                self.count += 1;
            }
            match text.get(at) {
                None if !is_all => return Err(Cut::NeedsMore),
                Some(&byte) if !is_line_end(byte) => at += 1,
                _ => return Ok(at),
            }
        }
    }

    /// The length of a cell up to its closing quote. Inside, a quote is doubled, or R writes `\"`.
    fn quoted_length(&mut self, text: &[u8], is_all: bool, dialect: Dialect) -> Result<usize, Cut> {
        let ends_cell = |at: usize| {
            let is_end = |byte: u8| dialect.separates(byte) || is_line_end(byte);
            let next = text[at..].iter().find(|&&it| it != b' ' || is_end(it));
            next.is_none_or(|&byte| is_end(byte))
        };
        let (mut at, first_line) = (1, self.inner_lines);
        loop {
            match memchr2(b'"', b'\n', &text[at..]) {
                Some(found) => at += found + 1,
                None if is_all => return Err(Cut::OpenQuote),
                None => return Err(Cut::NeedsMore),
            }
            let is_escaped = text[at - 2] == b'\\' && dialect.separator <= b' ';
            match (text[at - 1], text.get(at)) {
                (b'\n', _) if self.inner_lines == MOST_LINES_IN_A_ROW => {
                    return Err(Cut::OpenQuote);
                }
                (b'\n', _) => self.inner_lines += 1,
                _ if ends_cell(at) => return Ok(at),
                _ if is_escaped => {}
                (_, Some(b'"')) => at += 1,
                // This quote opens a cell of a later row.
                _ if self.inner_lines > first_line => return Err(Cut::OpenQuote),
                _ => return Ok(at),
            }
        }
    }
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Without spaces of any kind at its ends, and without the byte-order mark of a joined file.
#[inline]
pub fn trim(cell: &[u8]) -> &[u8] {
    match cell.trim_ascii() {
        cell @ ([0x80..=0xff, ..] | [.., 0x80..=0xff]) => {
            let is_space = |it: char| it.is_whitespace() || it == '\u{feff}';
            str::from_utf8(cell).map_or(cell, |text| text.trim_matches(is_space).as_bytes())
        }
        cell => cell,
    }
}

/// The length of the line end that `text` starts with. Python on Windows may write two returns.
pub fn line_end(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}
