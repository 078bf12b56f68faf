//! FASTA, FASTQ and plain text, whose symbols are passed on even before their line ends.

use super::arrived::Relay;
use crate::formats::ReadError;
use crate::formats::line_kind::{Kind, Sorter};
use crate::formats::open::Input;
use crate::formats::plain::{self, Shape};
use crate::formats::table::more_than;
use crate::tables::{Codes, Encoder, Tally, Tokens, UnknownSymbol};
use memchr::{memchr2, memrchr2};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    /// The first line of symbols has not ended.
    Unknown,
    Fasta,
    /// With the number of qualities that are still to be passed.
    Fastq(Option<usize>),
    Rows,
    Column,
}

struct Reader<'a, 'b> {
    encoder: &'a Encoder,
    relay: &'a mut Relay<'b>,
    sorter: Sorter,
    format: Format,
    /// The number of records so far, and the name and the positions of the last.
    count: usize,
    name: String,
    length: usize,
    /// Set once a part of the current line is read: whether it had separators, and its mark.
    line: Option<(bool, Option<char>)>,
    /// In a column: the empty lines since the last symbol, and whether one follows every symbol.
    blanks: usize,
    is_spaced: bool,
    tally: Tally,
    warnings: Vec<String>,
}

/// Reads to the end, and returns the warnings.
pub fn read(
    mut input: Input,
    encoder: &Encoder,
    relay: &mut Relay,
) -> Result<Vec<String>, ReadError> {
    let mut reader = Reader {
        encoder,
        relay,
        sorter: Sorter::new(&encoder.tokens),
        format: Format::Unknown,
        count: 0,
        name: String::new(),
        length: 0,
        line: None,
        blanks: 0,
        is_spaced: false,
        tally: Tally::default(),
        warnings: Vec::new(),
    };
    let (mut number, mut is_after_return) = (1, false);
    while !(reader.relay.is_stopped || input.is_exhausted && input.buffered().is_empty()) {
        let text = input.buffered();
        if !text.is_empty() && std::mem::take(&mut is_after_return) && text[0] == b'\n' {
            input.consume(1);
            continue;
        }
        let end = memchr2(b'\n', b'\r', text).or(input.is_exhausted.then_some(text.len()));
        let fault = |cause| format!("line {number}: {cause}");
        let is_all = input.is_exhausted;
        let used = match end {
            Some(end) if reader.take_line(text, end, is_all).map_err(fault)? => {
                (number, is_after_return) = (number + 1, text.get(end) == Some(&b'\r'));
                input.consume(text.len().min(end + 1));
                continue;
            }
            Some(_) => 0,
            None => reader.take_part(text).map_err(fault)?,
        };
        input.consume(used);
        reader.relay.pass_on();
        input.peek(more_than(input.buffered().len(), number)?)?;
    }
    let judged = encoder.judge(&reader.tally)?;
    Ok(reader.warnings.into_iter().chain(judged).collect())
}

impl Reader<'_, '_> {
    /// Takes the rest of a line, which is `text` up to `end`. Returns false if that needs more text.
    fn take_line(&mut self, text: &[u8], end: usize, is_all: bool) -> Result<bool, String> {
        let line = &text[..end];
        if self.line.is_none() {
            if !self.holds_symbols(&text[..text.len().min(end + 1)]) {
                return Ok(true);
            }
            if self.format == Format::Unknown {
                match self.find_format(text, is_all)? {
                    None => return Ok(false),
                    Some(true) => return Ok(true),
                    Some(false) => {}
                }
            }
            self.start_line()?;
        }
        self.push(line)?;
        self.format = match (self.format, self.length) {
            (Format::Unknown, 1) => Format::Column,
            (Format::Unknown, _) => Format::Rows,
            (known, _) => known,
        };
        self.line = None;
        Ok(true)
    }

    /// Takes the symbols of an unfinished line that more text cannot change. Returns their bytes.
    fn take_part(&mut self, text: &[u8]) -> Result<usize, String> {
        let tokens = &self.encoder.tokens;
        let text = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let may_be_other = text.trim_start().starts_with(['>', '@', '+', '#', ';']);
        let starts_with_symbol =
            || (tokens.split(text).next()).is_some_and(|it| tokens.is_readable(it));
        let is_sure = match self.format {
            _ if self.line.is_some() => true,
            Format::Unknown => !may_be_other && starts_with_symbol(),
            Format::Fasta | Format::Rows => !may_be_other,
            Format::Fastq(_) | Format::Column => false,
        };
        let (has_separators, mark) = self.line.unwrap_or_default();
        let mark = mark.or_else(|| tokens.mark_of(text));
        let is_letters = !has_separators && tokens.runs_together && tokens.is_readable(text);
        let (end, used) = match last_separator(text, tokens, mark) {
            _ if !is_sure || text.is_empty() => return Ok(0),
            _ if is_letters => (text.len(), text.len()),
            Some(bounds) => bounds,
            None => return Ok(0),
        };
        if self.line.is_none() {
            self.start_line()?;
        }
        self.line = Some((!is_letters, mark));
        self.push(&text.as_bytes()[..end]).map(|()| used)
    }

    /// Whether a whole line has symbols. Any other line is dealt with.
    fn holds_symbols(&mut self, line: &[u8]) -> bool {
        let kind = self.sorter.kind(line, &self.encoder.tokens);
        let line = line.trim_ascii();
        match (self.format, kind, line.first()) {
            (Format::Fastq(Some(left @ 1..)), ..) => {
                self.format = Format::Fastq(Some(left.saturating_sub(line.len())));
            }
            (_, Kind::Blank, _) => self.blanks += 1,
            (_, Kind::Comment, _) => {}
            (Format::Unknown | Format::Fasta, Kind::Title(_), _) => self.start(Format::Fasta, line),
            (Format::Unknown | Format::Fastq(_), _, Some(b'@'))
                if !self.sorter.starts_symbol(b'@') =>
            {
                self.start(Format::Fastq(None), line)
            }
            (Format::Fastq(_), _, Some(b'+')) => self.format = Format::Fastq(Some(self.length)),
            _ => return true,
        }
        false
    }

    /// Judges plain text by the lines that have come. Returns whether the first is a header, or
    /// `None` if only the second can tell.
    fn find_format(&mut self, text: &[u8], is_all: bool) -> Result<Option<bool>, String> {
        let tokens = &self.encoder.tokens;
        let whole = memrchr2(b'\n', b'\r', text).filter(|_| !is_all);
        let text = String::from_utf8_lossy(&text[..whole.unwrap_or(text.len())]);
        let has_symbols = |line: &&str| self.sorter.kind(line.as_bytes(), tokens) == Kind::Symbols;
        let lines = text.split(['\n', '\r']).filter(has_symbols);
        let lines = Vec::from_iter(lines.take(plain::TELLING_LINES));
        let first = lines.first().map_or("", |line| line.trim());
        if lines.len() < 2 {
            let is_data = tokens.split(first).any(|word| plain::is_data(word, tokens));
            return Ok((is_data || is_all).then_some(false));
        }
        let (shape, header) = plain::shape_of(&lines, tokens);
        self.format = match shape {
            Shape::Rows => Format::Rows,
            Shape::Column => Format::Column,
            Shape::Table => return Err(plain::table_refusal(first)),
        };
        self.warnings
            .extend(header.and_then(|it| it.warning(first)));
        Ok(Some(header.is_some()))
    }

    /// Starts a record, which has the first word of its title as its name, or else its number.
    fn start(&mut self, format: Format, title: &[u8]) {
        let title = String::from_utf8_lossy(title);
        let name = title
            .split_once(['>', '@'])
            .and_then(|it| it.1.split_whitespace().next());
        (self.format, self.count, self.length) = (format, self.count + 1, 0);
        self.name = name.map_or_else(|| self.count.to_string(), String::from);
    }

    fn start_line(&mut self) -> Result<(), String> {
        let has_blanks = std::mem::take(&mut self.blanks) > 0;
        match self.format {
            _ if self.count == 0 || self.format == Format::Rows => self.start(self.format, b""),
            Format::Column if self.length == 1 => self.is_spaced = has_blanks,
            Format::Column if has_blanks && !self.is_spaced => {
                return Err(plain::blank_refusal("the line before it"));
            }
            _ => {}
        }
        Ok(())
    }

    fn push(&mut self, text: &[u8]) -> Result<(), String> {
        let codes = self.encode(text).map_err(|mut cause| {
            cause.position += self.length;
            format!("record `{}`: {}", self.name, self.encoder.explain(&cause))
        })?;
        self.length += codes.len();
        for code in codes.view().iter() {
            (self.relay).push((self.count - 1, &self.name), &[code.into()], None);
        }
        Ok(())
    }

    fn encode(&mut self, text: &[u8]) -> Result<Codes, UnknownSymbol> {
        if self.format != Format::Column {
            return self.encoder.encode_into(text, &mut self.tally);
        }
        let (line, mut encoding) = (String::from_utf8_lossy(text), self.encoder.start());
        encoding.push_cell(plain::only_cell(&line, &self.encoder.tokens).unwrap_or(""))?;
        encoding.finish_into(&mut self.tally)
    }
}

/// Where the last separator that follows a token starts and ends. In a line of cells it is a `mark`.
fn last_separator(text: &str, tokens: &Tokens, mark: Option<char>) -> Option<(usize, usize)> {
    let separates = |it: char| mark.map_or(tokens.separates(it), |mark| it == mark);
    let mut found = text.char_indices().rev().filter(|&(_, it)| separates(it));
    let (at, separator) = found.find(|&(at, _)| text[..at].ends_with(|it| !separates(it)))?;
    Some((at, at + separator.len_utf8()))
}
