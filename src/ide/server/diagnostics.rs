//! The compiler's diagnostics and their fixes, in the protocol's terms.

use super::client::Client;
use super::document::Document;
use crate::diagnostic::{Diagnostic, Related, Severity};
use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, DiagnosticRelatedInformation, DiagnosticSeverity,
    DiagnosticTag, PublishDiagnosticsParams,
};

pub fn published(document: &Document, client: &Client) -> PublishDiagnosticsParams {
    let convert = |found| convert(found, document, client);
    let diagnostics = document.analysis().diagnostics().iter();
    PublishDiagnosticsParams {
        uri: document.uri.clone(),
        version: document.version,
        diagnostics: diagnostics.map(convert).collect(),
    }
}

/// The parts of a request for code actions that are used. The others may hold values that this
/// version of the protocol does not know, which must not fail the request.
#[derive(serde::Deserialize)]
pub struct Asked {
    range: lsp::Range,
    context: Context,
}

#[derive(serde::Deserialize)]
struct Context {
    only: Option<Vec<String>>,
}

/// The fixes of the diagnostics on the lines of a range, those that it touches first. They come
/// from the text as it is now, since the diagnostics that the client sends back may be stale.
pub fn quick_fixes(document: &Document, client: &Client, params: Asked) -> Vec<CodeAction> {
    let is_wanted = |kinds: &Vec<String>| kinds.iter().any(|it| matches!(&**it, "quickfix" | ""));
    if !(client.has_code_actions && params.context.only.as_ref().is_none_or(is_wanted)) {
        return Vec::new();
    }
    let asked = params.range;
    let is_near = |found: &&Diagnostic| {
        let mut ranges = found.spans().map(|span| document.range(span));
        ranges.any(|range| range.start.line <= asked.end.line && asked.start.line <= range.end.line)
    };
    let all = document.analysis().diagnostics();
    let mut near: Vec<&Diagnostic> = all.iter().filter(is_near).collect();
    let asked = document.span(asked);
    near.sort_by_key(|found| found.span.end < asked.start || asked.end < found.span.start);
    let mut actions = Vec::new();
    for found in near {
        for (rank, fix) in found.fixes.iter().enumerate() {
            actions.push(CodeAction {
                title: capitalized(&fix.title),
                kind: Some(CodeActionKind::QuickFix),
                diagnostics: Some(vec![convert(found, document, client)]),
                is_preferred: client.has_preferred_actions.then_some(rank == 0),
                edit: Some(document.workspace_edit(&fix.edits, client)),
                ..CodeAction::default()
            });
        }
    }
    actions
}

fn capitalized(title: &str) -> String {
    let mut characters = title.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect()
}

fn convert(found: &Diagnostic, document: &Document, client: &Client) -> lsp::Diagnostic {
    let related = |other: &Related| DiagnosticRelatedInformation {
        location: document.location(&other.span),
        message: other.message.clone(),
    };
    let is_faded = client.has_unnecessary_tag && found.code == "unused";
    lsp::Diagnostic {
        range: document.range(&found.span),
        severity: Some(match found.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
        }),
        code: Some(lsp::Code::String(found.code.into())),
        source: Some("hmmc".into()),
        message: lsp::Message::String(message(found, document, client)),
        tags: is_faded.then(|| vec![DiagnosticTag::Unnecessary]),
        related_information: (client.has_related_information)
            .then(|| found.related.iter().map(related).collect()),
        ..lsp::Diagnostic::default()
    }
}

/// All that `hmmc check` would print, a line each.
fn message(found: &Diagnostic, document: &Document, client: &Client) -> String {
    let mut lines = vec![found.message.clone()];
    lines.extend(Some(found.label.clone()).filter(|label| !label.is_empty()));
    let is_inline = |_: &&Related| !client.has_related_information;
    for other in found.related.iter().filter(is_inline) {
        let line = document.position(other.span.start).line + 1;
        lines.push(format!("line {line}: {}", other.message));
    }
    lines.extend(found.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(found.helps().map(|help| format!("help: {help}")));
    lines.join("\n")
}
