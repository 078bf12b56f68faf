//! Cutting one row after the other from a stream, without reading past the row.

use super::cells::{Cells, Cut, Dialect, line_end};
use super::head::{Head, NeedsMore, Place};
use crate::formats::lines::MOST_AHEAD;
use crate::formats::open::Input;
use crate::formats::{ReadError, foreign};

/// The longest row or series, and the most text above a header.
const MOST_MB: usize = 512;

pub struct Scanner {
    input: Input,
    pub dialect: Dialect,
    /// The number of cells that a row should have.
    pub width: usize,
    pub cells: Cells,
    /// The length of the current row, which is still in the input's buffer.
    length: Option<usize>,
    /// The line that it starts on, from 1.
    pub line: usize,
}

/// Shows `look` more and more of the start of a file, until it has an answer. If the file
/// `is_live`, that is what has come so far.
pub fn look_ahead<T>(
    input: &mut Input,
    is_live: bool,
    mut look: impl FnMut(Head) -> Result<T, NeedsMore>,
) -> Result<T, ReadError> {
    let mut wanted = if is_live { 1 } else { MOST_AHEAD };
    loop {
        let text = input.peek(wanted)?;
        if let Some(cause) = foreign::not_sequences(text) {
            return Err(ReadError::Text(cause));
        }
        // The answer for a file must not depend on how much one read brought.
        let length = if is_live {
            text.len()
        } else {
            text.len().min(wanted)
        };
        let (text, is_all) = (&text[..length], text.len() < wanted);
        match look(Head { text, is_all }) {
            Ok(answer) => return Ok(answer),
            Err(NeedsMore) => wanted = more_than(length, 1)?,
        }
    }
}

/// How much text to ask for next. Doubling keeps the time linear.
pub fn more_than(length: usize, line: usize) -> Result<usize, ReadError> {
    match length {
        ..MOST_AHEAD => Ok(length + 1),
        _ if length < MOST_MB << 20 => Ok(2 * length),
        _ => Err(ReadError::Text(format!(
            "line {line} is longer than {MOST_MB} MB; write one value on each line"
        ))),
    }
}

impl Scanner {
    pub fn new(mut input: Input, start: Place, dialect: Dialect, width: usize) -> Self {
        input.consume(start.byte);
        Self {
            input,
            dialect,
            width,
            cells: Cells::default(),
            length: None,
            line: start.lines,
        }
    }

    /// Goes to the next row, if there is one. `on_wait` is called before more input is read.
    #[inline]
    pub fn advance(&mut self, on_wait: &mut dyn FnMut()) -> Result<bool, ReadError> {
        self.line += 1 + self.cells.inner_lines;
        if let Some(length) = self.length.take() {
            self.input.consume(length);
            while matches!(self.input.buffered(), b"\r" | b"\r\r") && !self.input.is_exhausted {
                self.read_more(on_wait)?;
            }
            self.input.consume(line_end(self.input.buffered()));
        }
        loop {
            let (text, is_all) = (self.input.buffered(), self.input.is_exhausted);
            match self.cells.cut(text, is_all, self.dialect, self.width) {
                Ok(_) if text.is_empty() => return Ok(false),
                Ok(length) => {
                    self.length = Some(length);
                    return Ok(true);
                }
                Err(Cut::NeedsMore) => self.read_more(on_wait)?,
                Err(Cut::OpenQuote) => {
                    return Err(ReadError::Text(format!(
                        "line {}: a cell starts with `\"`, and no quote closes it; if the quote is \
                         a word, separate the cells with tabs",
                        self.line
                    )));
                }
            }
        }
    }

    /// The text of the row, without its line end.
    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.input.buffered()[..self.length.unwrap_or(0)]
    }

    #[inline]
    pub fn cell(&self, index: usize) -> &[u8] {
        self.cells.get(self.input.buffered(), index)
    }

    /// Each cell without its spaces and quotes.
    pub fn texts(&self) -> Vec<String> {
        let cells = self.cells.iter(self.text());
        cells.map(|cell| self.dialect.text(cell)).collect()
    }

    /// The number of cells, without the empty ones at the end.
    pub fn filled(&self) -> usize {
        let is_filled = |&index: &usize| !super::cells::trim(self.cell(index)).is_empty();
        let last = (0..self.cells.len()).rfind(is_filled);
        last.map_or(0, |last| last + 1)
    }

    fn read_more(&mut self, on_wait: &mut dyn FnMut()) -> Result<(), ReadError> {
        on_wait();
        let wanted = more_than(self.input.buffered().len(), self.line)?;
        Ok(self.input.peek(wanted).map(drop)?)
    }
}
