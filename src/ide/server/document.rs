//! An open text, and the protocol's positions in it.

use super::client::Client;
use super::surrogates;
use crate::diagnostic::catalogue::limits::SOURCE_BYTES;
use crate::diagnostic::{Edit, Span};
use crate::ide::queries::analysis::Analysis;
use gen_lsp_types::{
    DocumentChange, Location, OptionalVersionedTextDocumentIdentifier, Position, Range,
    TextDocumentContentChangeEvent as Change, TextDocumentEdit, TextDocumentIdentifier, TextEdit,
    Uri, WorkspaceEdit,
};
use line_index::{LineCol, LineIndex, TextSize, WideEncoding};
use percent_encoding::percent_decode_str;
use std::cell::OnceCell;
use std::path::Path;

pub struct Document {
    pub uri: Uri,
    /// `None` for a file that is not open.
    pub version: Option<i32>,
    /// Whether the client has the diagnostics of this version.
    pub is_published: bool,
    text: String,
    /// The editor's own text, while it holds half of a surrogate pair. That is U+FFFD in `text`.
    units: Option<Vec<u16>>,
    encoding: Option<WideEncoding>,
    lines: OnceCell<LineIndex>,
    analysis: OnceCell<Analysis>,
}

impl Document {
    pub fn new(uri: Uri, version: Option<i32>, text: &str, encoding: Option<WideEncoding>) -> Self {
        let mut document = Self {
            uri,
            version,
            is_published: false,
            text: String::new(),
            units: None,
            encoding,
            lines: OnceCell::new(),
            analysis: OnceCell::new(),
        };
        document.replace(None, text);
        document
    }

    /// A file that the editor has not opened, as it is on the disk.
    pub fn read(uri: Uri, encoding: Option<WideEncoding>) -> Option<Self> {
        let address = uri.to_string();
        let path = address.strip_prefix("file:")?;
        let local = path.strip_prefix("//localhost").or(path.strip_prefix("//"));
        let path = percent_decode_str(local.unwrap_or(path))
            .decode_utf8()
            .ok()?;
        // A Windows path is written `/C:/models`.
        let path = Path::new(path.strip_prefix(if cfg!(windows) { "/" } else { "" })?);
        let metadata = path.metadata().ok()?;
        let size = (metadata.is_file() && path.is_absolute()).then_some(metadata.len())?;
        let bytes = (size <= SOURCE_BYTES.most as u64).then(|| std::fs::read(path).ok())??;
        let text = String::from_utf8_lossy(&bytes);
        // An editor does not count a byte-order mark as text.
        let text = text.trim_start_matches('\u{FEFF}');
        Some(Self::new(uri, None, text, encoding))
    }

    /// Each change applies to the text that the one before it left.
    pub fn change(&mut self, version: i32, changes: Vec<Change>) {
        for change in changes {
            match change {
                Change::TextDocumentContentChangePartial(part) => {
                    self.replace(Some(part.range), &part.text)
                }
                Change::TextDocumentContentChangeWholeDocument(whole) => {
                    self.replace(None, &whole.text)
                }
            }
        }
        self.analysis.take();
        (self.version, self.is_published) = (Some(version), false);
    }

    /// Replaces a range, or else the whole text.
    fn replace(&mut self, range: Option<Range>, text: &str) {
        let span = range.map_or(0..self.text.len(), |range| self.span(range));
        let ends = range.map(|it| [it.start.min(it.end), it.start.max(it.end)]);
        let in_pair = ends.map_or([false; 2], |ends| ends.map(|end| self.is_inside_pair(end)));
        if self.units.is_none() && in_pair == [false; 2] && !surrogates::has_mark(text) {
            self.text.replace_range(span, text);
        } else {
            let unit =
                |offset, in_pair| self.text[..offset].encode_utf16().count() + usize::from(in_pair);
            let replaced = unit(span.start, in_pair[0])..unit(span.end, in_pair[1]);
            let mut units =
                (self.units.take()).unwrap_or_else(|| self.text.encode_utf16().collect());
            units.splice(replaced, surrogates::units(text));
            self.text = String::from_utf16_lossy(&units);
            self.units = String::from_utf16(&units).is_err().then_some(units);
        }
        self.lines.take();
    }

    /// Whether a position lies between the two halves of one character.
    fn is_inside_pair(&self, position: Position) -> bool {
        let offset = self.offset(position);
        self.encoding == Some(WideEncoding::Utf16)
            && self.text[offset..].starts_with(|next: char| next.len_utf16() == 2)
            && self.position(offset) != position
    }

    /// Whether [`text`](Self::text) is just what the editor has, so that it can be sent back.
    pub fn is_exact(&self) -> bool {
        self.units.is_none()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn analysis(&self) -> &Analysis {
        self.analysis
            .get_or_init(|| Analysis::new(self.text.clone()))
    }

    /// The protocol ends a line at a lone CR too, which the library does not.
    fn lines(&self) -> &LineIndex {
        (self.lines)
            .get_or_init(|| LineIndex::new(&self.text.replace("\r\n", " \n").replace('\r', "\n")))
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.lines().line(position.line) else {
            return self.text.len();
        };
        let text = self.text[line].trim_end_matches(['\r', '\n']);
        let mut column = 0;
        let past = text.char_indices().find(|&(_, character)| {
            column += match self.encoding {
                None => character.len_utf8(),
                Some(WideEncoding::Utf16) => character.len_utf16(),
                Some(_) => 1,
            };
            column > position.character as usize
        });
        usize::from(line.start()) + past.map_or(text.len(), |(offset, _)| offset)
    }

    pub fn span(&self, range: Range) -> Span {
        self.offset(range.start.min(range.end))..self.offset(range.start.max(range.end))
    }

    pub fn position(&self, offset: usize) -> Position {
        let place @ LineCol { line, col } = self.lines().line_col(TextSize::new(offset as u32));
        let wide = self.encoding.and_then(|it| self.lines().to_wide(it, place));
        Position::new(line, wide.map_or(col, |wide| wide.col))
    }

    pub fn range(&self, span: &Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn location(&self, span: &Span) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }

    pub fn text_edit(&self, edit: &Edit) -> TextEdit {
        TextEdit::new(self.range(&edit.span), edit.text.clone())
    }

    pub fn workspace_edit(&self, edits: &[Edit], client: &Client) -> WorkspaceEdit {
        let edits = edits.iter().map(|edit| self.text_edit(edit));
        let mut workspace = WorkspaceEdit::default();
        if client.has_versioned_edits {
            let text_document = OptionalVersionedTextDocumentIdentifier {
                version: self.version,
                text_document_identifier: TextDocumentIdentifier::new(self.uri.clone()),
            };
            let change = TextDocumentEdit::new(text_document, edits.map(Into::into).collect());
            workspace.document_changes = Some(vec![DocumentChange::TextDocumentEdit(change)]);
        } else {
            workspace.changes = Some([(self.uri.clone(), edits.collect())].into());
        }
        workspace
    }
}
