//! The requests about a document, one function each.

use super::client::Client;
use super::diagnostics;
use super::document::Document;
use crate::diagnostic::{Edit, Span};
use crate::ide::format;
use crate::ide::queries::outline::{self, Heading, Section};
use crate::ide::queries::{complete, hover, keywords, rename};
use crate::model::names::Kind;
use gen_lsp_types::{
    BaseSymbolInformation, CompletionItem, CompletionItemKind, DocumentHighlight,
    DocumentHighlightKind, DocumentSymbol, DocumentSymbolParams, Hover, InlayHint, InlayHintParams,
    Location, MarkupContent, MarkupKind, PrepareRenamePlaceholder, ReferenceParams, RenameParams,
    SymbolInformation, SymbolKind, TextDocumentIdentifier, TextDocumentPositionParams as At,
    TextEdit, Uri, WorkspaceEdit,
};
use itertools::{Itertools, chain};
use lsp_server::ErrorCode::{self, InvalidParams, MethodNotFound, RequestFailed};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, from_value, json};
use std::collections::HashMap;

/// Why a request has no result.
pub type Refusal = (ErrorCode, String);

/// The result of a request.
pub fn answer(
    method: &str,
    params: Value,
    client: &Client,
    documents: &HashMap<Uri, Document>,
) -> Result<Value, Refusal> {
    let call = Call {
        params,
        client,
        documents,
    };
    match method {
        "textDocument/codeAction" => call.of(diagnostics::quick_fixes),
        "textDocument/completion" => call.of(completion),
        "textDocument/definition" => call.of(definition),
        "textDocument/documentHighlight" => call.of(highlights),
        "textDocument/documentSymbol" => call.of(symbols),
        "textDocument/formatting" => call.fallible(formatting),
        "textDocument/hover" => call.of(hover),
        "textDocument/inlayHint" => call.of(inlay_hints),
        "textDocument/prepareRename" => call.fallible(prepare_rename),
        "textDocument/references" => call.of(references),
        "textDocument/rename" => call.fallible(rename),
        _ => Err((MethodNotFound, format!("there is no method {method}"))),
    }
}

struct Call<'a> {
    params: Value,
    client: &'a Client,
    documents: &'a HashMap<Uri, Document>,
}

impl Call<'_> {
    fn of<P: DeserializeOwned, R: Serialize>(
        self,
        handle: fn(&Document, &Client, P) -> R,
    ) -> Result<Value, Refusal> {
        self.fallible(|document, client, params| Ok(handle(document, client, params)))
    }

    fn fallible<P: DeserializeOwned, R: Serialize>(
        self,
        handle: impl Fn(&Document, &Client, P) -> Result<R, String>,
    ) -> Result<Value, Refusal> {
        let invalid = |error: serde_json::Error| (InvalidParams, error.to_string());
        let id: TextDocumentIdentifier =
            from_value(self.params["textDocument"].clone()).map_err(invalid)?;
        let params = from_value(self.params).map_err(invalid)?;
        let open = self.documents.get(&id.uri);
        let read = || Document::read(id.uri, self.client.encoding);
        let stored = open.is_none().then(read).flatten();
        let Some(document) = open.or(stored.as_ref()) else {
            return Ok(Value::Null);
        };
        let result = handle(document, self.client, params);
        Ok(json!(result.map_err(|reason| (RequestFailed, reason))?))
    }
}

fn hover(document: &Document, client: &Client, at: At) -> Option<Hover> {
    let hover = hover::hover(document.analysis(), document.offset(at.position))?;
    let mut code = hover.code.join("\n");
    let mut kind = MarkupKind::PlainText;
    if client.has_markdown_hover {
        // A fence longer than any run of backticks in the code cannot be closed by it.
        let longest_run = code.split(|character| character != '`').map(str::len).max();
        let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
        (code, kind) = (format!("{fence}hmm\n{code}\n{fence}"), MarkupKind::Markdown);
    }
    let mut paragraphs = chain!((!hover.code.is_empty()).then_some(code), hover.facts);
    Some(Hover {
        contents: MarkupContent::new(kind, paragraphs.join("\n\n")).into(),
        range: Some(document.range(&hover.span)),
    })
}

fn inlay_hints(document: &Document, _: &Client, params: InlayHintParams) -> Vec<InlayHint> {
    let hints = hover::hints(document.analysis(), document.span(params.range));
    let convert = |(offset, label): (usize, String)| InlayHint {
        position: document.position(offset),
        label: label.into(),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    hints.into_iter().map(convert).collect()
}

fn completion(document: &Document, _: &Client, at: At) -> Vec<CompletionItem> {
    let completions = complete::complete(document.analysis(), document.offset(at.position));
    let range = document.range(&completions.span);
    let convert = |(rank, (text, kind)): (usize, (String, Option<Kind>))| {
        let meaning = keywords::meaning(&text);
        let (kind, detail) = match kind {
            None => (CompletionItemKind::Keyword, meaning.as_deref()),
            Some(Kind::State) => (CompletionItemKind::Class, Some("state")),
            Some(Kind::Label) => (CompletionItemKind::Interface, Some("label")),
            Some(Kind::Symbol) => (CompletionItemKind::Value, Some("symbol")),
            Some(Kind::Emission) => (CompletionItemKind::Function, Some("emission")),
            Some(Kind::Track) => (CompletionItemKind::Field, Some("track")),
            Some(Kind::Tied) => (CompletionItemKind::Variable, Some("tied number")),
            Some(Kind::Set) => (CompletionItemKind::Enum, Some("set")),
            Some(Kind::Member) => (CompletionItemKind::Value, Some("member of a set")),
            Some(Kind::Let | Kind::LoopVariable) => {
                (CompletionItemKind::Variable, Some("variable"))
            }
        };
        // `A` finds `"A+"`, unless the quote is typed.
        let is_quoted = document.text()[completions.span.clone()].starts_with('"');
        let unquoted = text.strip_prefix('"').filter(|_| !is_quoted);
        CompletionItem {
            kind: Some(kind),
            detail: detail.map(|detail| detail.replace('`', "")),
            sort_text: Some(format!("{rank:06}")),
            filter_text: unquoted.map(String::from),
            text_edit: Some(TextEdit::new(range, text.clone()).into()),
            label: text,
            ..CompletionItem::default()
        }
    };
    let items = completions.items.into_iter();
    items.enumerate().map(convert).collect()
}

fn definition(document: &Document, _: &Client, at: At) -> Option<Vec<Location>> {
    let analysis = document.analysis();
    let declarations = analysis.declarations(&analysis.mention_at(document.offset(at.position))?);
    let locations = declarations.into_iter().map(|it| document.location(it));
    Some(locations.collect())
}

/// Each place that the name at a position is written, in order, and whether it is declared there.
fn mentions(document: &Document, at: &At) -> Option<Vec<(Span, bool)>> {
    let analysis = document.analysis();
    let mention = analysis.mention_at(document.offset(at.position))?;
    let declared = mention.definition.declarations.iter().cloned();
    let used = rename::uses(analysis, mention.definition).into_iter();
    let all = chain!(declared.map(|it| (it, true)), used.map(|it| (it, false)));
    Some(all.sorted_by_key(|(span, _)| span.start).collect())
}

fn references(document: &Document, _: &Client, params: ReferenceParams) -> Option<Vec<Location>> {
    let mentions = mentions(document, &params.text_document_position_params)?.into_iter();
    let wanted = mentions.filter(|&(_, declares)| params.context.include_declaration || !declares);
    Some(wanted.map(|(span, _)| document.location(&span)).collect())
}

fn highlights(document: &Document, _: &Client, at: At) -> Option<Vec<DocumentHighlight>> {
    let convert = |(span, declares)| DocumentHighlight {
        range: document.range(&span),
        kind: Some(match declares {
            true => DocumentHighlightKind::Write,
            false => DocumentHighlightKind::Read,
        }),
    };
    Some(mentions(document, &at)?.into_iter().map(convert).collect())
}

fn prepare_rename(
    document: &Document,
    _: &Client,
    at: At,
) -> Result<PrepareRenamePlaceholder, String> {
    let mention = rename::renamable(document.analysis(), document.offset(at.position))?;
    Ok(PrepareRenamePlaceholder {
        range: document.range(mention.span),
        placeholder: mention.definition.name.clone(),
    })
}

fn rename(
    document: &Document,
    client: &Client,
    params: RenameParams,
) -> Result<WorkspaceEdit, String> {
    let offset = document.offset(params.text_document_position_params.position);
    let edits = rename::rename(document.analysis(), offset, &params.new_name)?;
    Ok(document.workspace_edit(&edits, client))
}

fn symbols(document: &Document, client: &Client, _: DocumentSymbolParams) -> Value {
    let statements = &document.analysis().build.syntax.statements;
    let headings = outline::outline(document.text(), statements);
    if client.has_nested_symbols {
        json!(nested_symbols(document, headings))
    } else {
        json!(flat_symbols(document, headings, None))
    }
}

#[expect(deprecated, reason = "the field `deprecated` has to be filled")]
fn nested_symbols(document: &Document, headings: Vec<Heading>) -> Vec<DocumentSymbol> {
    let convert = |heading: Heading| DocumentSymbol {
        name: heading.title,
        detail: None,
        kind: symbol_kind(heading.section),
        tags: None,
        deprecated: None,
        range: document.range(&heading.span),
        selection_range: document.range(&heading.name),
        children: Some(nested_symbols(document, heading.children)),
    };
    headings.into_iter().map(convert).collect()
}

#[expect(deprecated, reason = "the field `deprecated` has to be filled")]
fn flat_symbols(
    document: &Document,
    headings: Vec<Heading>,
    container: Option<&str>,
) -> Vec<SymbolInformation> {
    let mut symbols = Vec::new();
    for heading in headings {
        symbols.push(SymbolInformation {
            deprecated: None,
            location: document.location(&heading.span),
            base_symbol_information: BaseSymbolInformation {
                name: heading.title.clone(),
                kind: symbol_kind(heading.section),
                tags: None,
                container_name: container.map(String::from),
            },
        });
        let container = Some(&*heading.title);
        symbols.extend(flat_symbols(document, heading.children, container));
    }
    symbols
}

/// Every client knows these kinds, which the protocol has had from its first version.
fn symbol_kind(section: Section) -> SymbolKind {
    match section {
        Section::Block => SymbolKind::Namespace,
        Section::Emission => SymbolKind::Function,
        Section::Feature => SymbolKind::Interface,
        Section::Let => SymbolKind::Constant,
        Section::State => SymbolKind::Class,
        Section::Track => SymbolKind::Field,
        Section::Transitions => SymbolKind::Property,
    }
}

/// Saving a file with syntax errors, which are shown already, is no reason for a further message.
fn formatting(
    document: &Document,
    _: &Client,
    _: IgnoredAny,
) -> Result<Option<Vec<TextEdit>>, String> {
    let text = document.text();
    match format::format(text) {
        Ok(_) if !document.is_exact() => Ok(None),
        Ok(formatted) if formatted == text => Ok(Some(Vec::new())),
        Ok(formatted) => {
            // Only the lines that differ are replaced, so that the cursor and marks stay.
            let edit = Edit::between(text, &formatted, |it| it == '\n');
            Ok(Some(vec![document.text_edit(&edit)]))
        }
        Err(format::FormatError::Syntax(_)) => Ok(None),
        Err(error) => Err(error.to_string()),
    }
}
