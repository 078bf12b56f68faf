//! Reading FASTA, FASTQ and plain text, straight into codes.

use super::foreign;
use super::line_kind::{Kind, Sorter, TELLING_BYTES};
use super::lines::{Lines, MOST_AHEAD};
use super::plain::{self, Shape, TELLING_LINES};
use super::read_error::ReadError;
use super::sequences::Record;
use crate::annotation::Masker;
use crate::diagnostic::catalogue::shown;
use crate::tables::{Codes, Encoder, Encoding, Tally, UnknownSymbol};
use std::io::{self, Read};
use std::sync::Arc;

const DAMAGED: &str = "the FASTQ file is truncated or damaged";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Fasta,
    Fastq,
    Rows,
    /// `is_spaced` if a blank line follows every line.
    Column {
        is_spaced: bool,
    },
}

/// Reads the records of one input, whose first lines tell its format.
pub struct Reader<R> {
    lines: Lines<R>,
    encoder: Arc<Encoder>,
    sorter: Sorter,
    format: Option<Format>,
    /// The file's name is that of FASTA. This decides if its first line could be a title or symbols.
    pub(super) is_named_fasta: bool,
    /// Gives each record the mask that its text has.
    pub(super) masker: Option<Masker>,
    /// The records before this input, and those so far with this input's.
    first: u64,
    count: u64,
    /// The line that was read last, if it had to be seen whole.
    line: Vec<u8>,
    pub(super) tally: Tally,
    pub(super) warning: Option<String>,
}

/// Where the text of a sequence goes: nowhere, if the record is not wanted.
struct Body<'e> {
    encoding: Option<Encoding<'e>>,
    masker: Option<Masker>,
    unknown: Option<UnknownSymbol>,
}

impl<R: Read> Reader<R> {
    /// `count` records came before this input. Those without a name are named by their number.
    pub fn new(input: R, encoder: Arc<Encoder>, count: u64) -> Self {
        Self::of_lines(Lines::new(input), encoder, count)
    }

    pub(super) fn of_lines(lines: Lines<R>, encoder: Arc<Encoder>, count: u64) -> Self {
        Self {
            lines,
            sorter: Sorter::new(&encoder.tokens),
            encoder,
            format: None,
            is_named_fasta: false,
            masker: None,
            first: count,
            count,
            line: Vec::new(),
            tally: Tally::default(),
            warning: None,
        }
    }

    /// The number of records so far, wanted or not.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The next record whose name is wanted.
    pub fn next(
        &mut self,
        mut wanted: impl FnMut(&str) -> bool,
    ) -> Result<Option<Record>, ReadError> {
        let format = match self.format {
            Some(format) => format,
            None => self.find_format()?,
        };
        self.format = Some(format);
        while let Some(kind) = self.skip_to_content()? {
            self.count += 1;
            let (name, encoder) = (self.read_name(format, kind)?, self.encoder.clone());
            let mut body = Body {
                encoding: wanted(&name).then(|| encoder.start()),
                masker: self.masker.clone(),
                unknown: None,
            };
            match format {
                Format::Fasta => self.read_fasta(&mut body)?,
                Format::Fastq => self.read_fastq(&mut body, &name)?,
                Format::Rows => drop(self.lines.read_line(|text| body.push(text))?),
                Format::Column { is_spaced } => self.read_column(&mut body, is_spaced)?,
            }
            let masker = body.masker.take();
            let symbols = body.finish(&mut self.tally);
            match symbols.map_err(|cause| self.bad_symbol(&name, &cause))? {
                None => {}
                // A spreadsheet saves an empty row as commas.
                Some(symbols) if format == Format::Rows && symbols.is_empty() => self.count -= 1,
                Some(symbols) => {
                    let mask = masker.map_or(Ok(None), |it| it.finish(symbols.len()));
                    let mask = mask.map_err(|cause| format!("record {}: {cause}", shown(&name)))?;
                    let mask = mask.map(Box::new);
                    let record = Record::new(name, self.count - 1, symbols);
                    return Ok(Some(Record { mask, ..record }));
                }
            }
        }
        Ok(None)
    }

    fn find_format(&mut self) -> Result<Format, ReadError> {
        refuse(foreign::not_sequences(self.lines.peek(MOST_AHEAD)?))?;
        let (kind, head) = (self.skip_to_content()?, self.lines.peek(MOST_AHEAD)?);
        match (kind, head.trim_ascii_start().first()) {
            (Some(Kind::Title(_)), _) => {}
            (_, Some(b'>')) if self.is_named_fasta && head[0] == b'>' => {
                self.sorter.trusts_titles = true
            }
            (_, Some(b'@')) if !self.sorter.starts_symbol(b'@') => return Ok(Format::Fastq),
            _ => return self.find_plain_format(),
        }
        Ok(Format::Fasta)
    }

    fn find_plain_format(&mut self) -> Result<Format, ReadError> {
        let (tokens, head) = (&self.encoder.tokens, self.lines.peek(MOST_AHEAD)?);
        let text =
            String::from_utf8_lossy(&head[..head.len().min(MOST_AHEAD)]).replace("\r\n", "\n");
        let kinds = (text.split(['\n', '\r']).take(TELLING_LINES))
            .map(|line| (line, self.sorter.kind(line.as_bytes(), tokens)));
        let mut lines: Vec<_> = kinds.filter(|(_, kind)| *kind != Kind::Comment).collect();
        let is_spaced = (lines.iter().skip(1).step_by(2)).all(|(_, kind)| *kind == Kind::Blank);
        let is_empty = |line| tokens.cells(line, tokens.mark_of(line)).all(str::is_empty);
        let is_padding = |line| is_empty(line) && line.trim() != "\"\"";
        let empty_rows = lines.iter().take_while(|it| is_padding(it.0)).count();
        lines.retain(|(line, _)| !is_empty(line));
        let lines: Vec<_> = lines.into_iter().map(|(line, _)| line).collect();
        refuse(foreign::not_plain_sequences(&lines, tokens))?;
        let (shape, header) = plain::shape_of(&lines, tokens);
        let first = lines.first().map_or("", |line| line.trim());
        self.warning = header.and_then(|header| header.warning(first));
        for _ in 0..header.map_or(0, |_| empty_rows + 1) {
            self.lines.read_line(|_| true)?;
        }
        match shape {
            Shape::Rows => Ok(Format::Rows),
            Shape::Column => Ok(Format::Column { is_spaced }),
            Shape::Table => Err(ReadError::Text(plain::table_refusal(first))),
        }
    }

    /// Passes blank lines and comments, and returns the kind of the line after them.
    #[inline]
    fn skip_to_content(&mut self) -> io::Result<Option<Kind>> {
        loop {
            match self.next_kind()? {
                Some(Kind::Blank | Kind::Comment) => self.lines.read_line(|_| true)?,
                kind => return Ok(kind),
            };
        }
    }

    #[inline]
    fn next_kind(&mut self) -> io::Result<Option<Kind>> {
        let text = self.lines.peek(TELLING_BYTES)?;
        Ok((!text.is_empty()).then(|| self.sorter.kind(text, &self.encoder.tokens)))
    }

    /// The first word of the title, or else the record's number.
    fn read_name(&mut self, format: Format, kind: Kind) -> Result<String, ReadError> {
        let mark = match (format, kind) {
            (Format::Fasta, Kind::Title(indent)) => Some(indent),
            (Format::Fastq, _) => {
                let (count, start) = (self.count, self.lines.peek(TELLING_BYTES)?);
                let indent = start.iter().position(|it| !b" \t\xef\xbb\xbf".contains(it));
                let lacking = || format!("FASTQ record {count} does not start with `@`");
                Some(indent.filter(|&at| start[at] == b'@').ok_or_else(lacking)?)
            }
            _ => None,
        };
        self.line.clear();
        if let Some(mark) = mark {
            self.lines.consume(mark + 1);
            self.lines.read_short_line(&mut self.line)?;
        }
        let title = self.line.trim_ascii();
        let word = &title[..memchr::memchr2(b' ', b'\t', title).unwrap_or(title.len())];
        let word = str::from_utf8(word).map_or_else(|_| String::from_utf8_lossy(word), Into::into);
        Ok(match word.split_whitespace().next() {
            Some(name) => name.to_owned(),
            None => itoa::Buffer::new().format(self.count).to_owned(),
        })
    }

    /// Reads up to the next title. Each turn starts at the start of a line.
    fn read_fasta(&mut self, body: &mut Body) -> io::Result<()> {
        while body.unknown.is_none() && self.skip_to_content()? == Some(Kind::Symbols) {
            // The whole lines before the next `>`, `;` or `#` go to the encoder in one piece.
            let buffer = self.lines.peek(1)?;
            let plain = memchr::memchr3(b'>', b';', b'#', buffer).unwrap_or(buffer.len());
            if let Some(end) = memchr::memrchr2(b'\n', b'\r', &buffer[..plain]) {
                body.push(&buffer[..=end]);
                self.lines.consume(end + 1);
            } else {
                self.lines.read_line(|text| body.push(text))?;
            }
        }
        Ok(())
    }

    /// Both the sequence and its qualities may be wrapped, and a quality may be `@` or `+`.
    fn read_fastq(&mut self, body: &mut Body, name: &str) -> Result<(), ReadError> {
        let mut symbols = 0;
        loop {
            match self.skip_spaces()? {
                _ if body.unknown.is_some() => return Ok(()),
                Some(b'+') => break,
                Some(b'@') | None => {
                    return Err(format!("record `{name}` has no `+` line: {DAMAGED}").into());
                }
                Some(_) => symbols += self.lines.read_line(|text| body.push(text))?,
            }
        }
        self.lines.read_line(|_| true)?;
        let mut qualities = 0;
        while qualities < symbols
            && let Some(first) = self.skip_spaces()?
        {
            let length = self.lines.read_line(|_| true)?;
            if first == b'@' && qualities > 0 && qualities + length > symbols {
                break;
            }
            qualities += length;
        }
        refuse((qualities != symbols).then(|| {
            format!("record `{name}` has {symbols} symbols but {qualities} qualities: {DAMAGED}")
        }))
    }

    /// Reads the rest of the input, with one position on each line.
    fn read_column(&mut self, body: &mut Body, is_spaced: bool) -> Result<(), ReadError> {
        let (mut has_begun, mut blank) = (false, None);
        while body.unknown.is_none()
            && let Some(kind) = self.next_kind()?
        {
            self.lines.read_short_line(&mut self.line)?;
            let (tokens, line) = (&self.encoder.tokens, String::from_utf8_lossy(&self.line));
            let line = line.trim_end_matches(['\n', '\r']);
            let cell = match plain::only_cell(line, tokens) {
                _ if kind == Kind::Comment => continue,
                Some(cell) => cell,
                None => {
                    blank = blank.or((has_begun && !is_spaced).then_some(self.lines.count));
                    continue;
                }
            };
            refuse(blank.map(|line| plain::blank_refusal(&format!("line {line}"))))?;
            has_begun = true;
            if let Some(encoding) = &mut body.encoding {
                body.unknown = encoding.push_cell(cell).err();
            }
            if let Some(masker) = &mut body.masker {
                let is_missing = tokens.cell(cell) == Some(tokens.any) && cell.len() != 1;
                masker.push(if is_missing { b"N" } else { cell.as_bytes() });
            }
        }
        Ok(())
    }

    fn skip_spaces(&mut self) -> io::Result<Option<u8>> {
        loop {
            match self.lines.peek(1)?.first() {
                Some(b'\n' | b'\r' | b' ' | b'\t') => self.lines.consume(1),
                first => return Ok(first.copied()),
            }
        }
    }

    fn bad_symbol(&self, record: &str, cause: &UnknownSymbol) -> ReadError {
        let (line, message) = (self.lines.count, self.encoder.explain(cause));
        ReadError::Text(match self.format {
            Some(Format::Column { .. }) => format!(
                "line {line}: {cause} {}; the file is read as a column of one symbol a line, so if \
                 each line is a sequence, write FASTA",
                self.encoder.shown
            ),
            Some(Format::Rows) if self.count == self.first + 1 => format!(
                "record `{record}`: {message}; this is neither FASTA nor FASTQ, so each line is read as a sequence"
            ),
            _ => format!("record `{record}`: {message}"),
        })
    }
}

fn refuse(cause: Option<String>) -> Result<(), ReadError> {
    cause.map_or(Ok(()), |cause| Err(ReadError::Text(cause)))
}

impl Body<'_> {
    /// Returns false once a symbol is unknown.
    fn push(&mut self, text: &[u8]) -> bool {
        if let (Some(encoding), None) = (&mut self.encoding, &self.unknown) {
            self.unknown = encoding.push(text).err();
            self.masker.iter_mut().for_each(|masker| masker.push(text));
        }
        self.unknown.is_none()
    }

    fn finish(self, tally: &mut Tally) -> Result<Option<Codes>, UnknownSymbol> {
        match (self.unknown, self.encoding) {
            (Some(unknown), _) => Err(unknown),
            (None, encoding) => encoding.map(|it| it.finish_into(tally)).transpose(),
        }
    }
}
