//! What the client and the server tell each other that they can do.

use line_index::WideEncoding;
use serde_json::{Value, json};

/// How columns are counted, by name. `None` is bytes.
const ENCODINGS: [(&str, Option<WideEncoding>); 3] = [
    ("utf-8", None),
    ("utf-16", Some(WideEncoding::Utf16)),
    ("utf-32", Some(WideEncoding::Utf32)),
];

/// The optional parts of the protocol that a client understands.
#[derive(Clone, Copy)]
pub struct Client {
    pub encoding: Option<WideEncoding>,
    pub has_markdown_hover: bool,
    pub has_related_information: bool,
    pub has_unnecessary_tag: bool,
    pub has_code_actions: bool,
    pub has_preferred_actions: bool,
    pub has_nested_symbols: bool,
    pub has_prepare_rename: bool,
    /// Edits can name the version that they are for, so that stale ones are refused.
    pub has_versioned_edits: bool,
}

impl Client {
    /// Whatever is missing or of an unknown form counts as not understood.
    pub fn new(capabilities: &Value) -> Self {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let known = |name: &Value| ENCODINGS.into_iter().find(|(known, _)| name == known);
        let offered = list(&capabilities["general"]["positionEncodings"]);
        let encoding = offered.iter().find_map(known);
        let encoding = encoding.map_or(Some(WideEncoding::Utf16), |it| it.1);
        let text = &capabilities["textDocument"];
        let diagnostics = &text["publishDiagnostics"];
        Self {
            encoding,
            has_markdown_hover: text["hover"]["contentFormat"][0] == "markdown",
            has_related_information: diagnostics["relatedInformation"] == true,
            has_unnecessary_tag: list(&diagnostics["tagSupport"]["valueSet"]).contains(&json!(1)),
            has_code_actions: text["codeAction"]["codeActionLiteralSupport"].is_object(),
            has_preferred_actions: text["codeAction"]["isPreferredSupport"] == true,
            has_nested_symbols: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            has_prepare_rename: text["rename"]["prepareSupport"] == true,
            has_versioned_edits: capabilities["workspace"]["workspaceEdit"]["documentChanges"]
                == true,
        }
    }

    /// The result of `initialize`.
    pub fn greeting(&self) -> Value {
        const INCREMENTAL: u8 = 2;
        let encoding = ENCODINGS.into_iter().find(|it| it.1 == self.encoding);
        let code_actions =
            (self.has_code_actions).then(|| json!({"codeActionKinds": ["quickfix"]}));
        let rename = (self.has_prepare_rename).then(|| json!({"prepareProvider": true}));
        json!({
            "serverInfo": {"name": "hmmc", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": encoding.map(|(name, _)| name),
                "textDocumentSync": {"openClose": true, "change": INCREMENTAL},
                "codeActionProvider": code_actions.unwrap_or(json!(false)),
                "completionProvider": {"triggerCharacters": ["{"]},
                "definitionProvider": true,
                "documentFormattingProvider": true,
                "documentHighlightProvider": true,
                "documentSymbolProvider": true,
                "hoverProvider": true,
                "inlayHintProvider": true,
                "referencesProvider": true,
                "renameProvider": rename.unwrap_or(json!(true)),
            },
        })
    }
}
