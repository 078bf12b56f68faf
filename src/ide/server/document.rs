//! An open text, and the protocol's positions in it.

use super::Client;
use crate::diagnostic::{Edit, Span};
use crate::ide::analysis::Analysis;
use gen_lsp_types::{
    DocumentChange, Location, OptionalVersionedTextDocumentIdentifier, Position, Range,
    TextDocumentContentChangeEvent as Change, TextDocumentEdit, TextDocumentIdentifier,
    TextDocumentItem, TextEdit, Uri, WorkspaceEdit,
};
use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};
use std::cell::OnceCell;

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    /// Whether the client has the diagnostics of this version.
    pub is_published: bool,
    text: String,
    encoding: Option<WideEncoding>,
    lines: OnceCell<LineIndex>,
    analysis: OnceCell<Analysis>,
}

impl Document {
    pub fn new(item: TextDocumentItem, encoding: Option<WideEncoding>) -> Self {
        Self {
            uri: item.uri,
            version: item.version,
            is_published: false,
            text: item.text,
            encoding,
            lines: OnceCell::new(),
            analysis: OnceCell::new(),
        }
    }

    /// Each change applies to the text that the one before it left.
    pub fn change(&mut self, version: i32, changes: Vec<Change>) {
        for change in changes {
            match change {
                Change::TextDocumentContentChangePartial(part) => {
                    self.text.replace_range(self.span(part.range), &part.text);
                }
                Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            }
            self.lines.take();
        }
        self.analysis.take();
        (self.version, self.is_published) = (version, false);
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
        let (number, col) = (position.line, position.character.min(text.len() as u32));
        let bytes = |encoding| {
            self.lines()
                .to_utf8(encoding, WideLineCol { line: number, col })
        };
        let col = self.encoding.and_then(bytes).map_or(col, |place| place.col);
        usize::from(line.start()) + text.floor_char_boundary(col as usize)
    }

    pub fn span(&self, range: Range) -> Span {
        self.offset(range.start.min(range.end))..self.offset(range.start.max(range.end))
    }

    pub fn position(&self, offset: usize) -> Position {
        let place @ LineCol { line, col } = self.lines().line_col(TextSize::new(offset as u32));
        let wide = self
            .encoding
            .and_then(|encoding| self.lines().to_wide(encoding, place));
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
                version: Some(self.version),
                text_document_identifier: TextDocumentIdentifier::new(self.uri.clone()),
            };
            let edits = edits.map(Into::into).collect();
            let change = DocumentChange::TextDocumentEdit(TextDocumentEdit {
                text_document,
                edits,
            });
            workspace.document_changes = Some(vec![change]);
        } else {
            workspace.changes = Some([(self.uri.clone(), edits.collect())].into());
        }
        workspace
    }
}
