//! The server's life cycle, and how it counts positions.

use crate::client::{Editor, URI, list, string};
use serde_json::{Value, json};

/// The emoji is four bytes, two UTF-16 units and one character.
const MISSPELLED: &str = r#"# Würfel 🎲
alphabet {a, b}
state "é🎲" emits uniform
state fair emits uniform
begin -> fair
"é🎲" -> {"é🎲": 0.5, fi|ar: 0.5}
fair -> {"é🎲": 0.5, fair: 0.5}
"#;

#[test]
fn positions_are_right_in_each_encoding_and_with_crlf() {
    let actions = json!({"codeAction": {"codeActionLiteralSupport": {}}});
    for encodings in [json!(null), json!(["utf-8"]), json!(["ebcdic", "utf-32"])] {
        for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let text = mark.to_owned() + &MISSPELLED.replace('\n', line_end);
            let general = json!({"positionEncodings": encodings});
            let capabilities = json!({"general": general, "textDocument": actions});
            let mut editor = Editor::open_with(capabilities, &text);
            assert_eq!(editor.diagnostics(), ["unknown-name fiar"]);

            let fixes = editor.fixes(editor.range(editor.cursor..editor.cursor));
            editor.apply(&fixes[0]["edit"]["changes"][URI]);
            assert_eq!(editor.diagnostics(), [""; 0]);

            let renamed = editor.ask("rename", json!({"newName": "ähnlich"}));
            editor.apply(&renamed["changes"][URI]);
            let expected = text.replace("fi|ar", "fair").replace("fair", "ähnlich");
            assert_eq!(editor.text, expected);

            let edits = editor.formatting();
            editor.apply(&edits);
            assert_eq!(editor.text, hmmc::ide::format(&expected).unwrap());
            assert_eq!(editor.formatting(), json!([]));
        }
    }
}

#[test]
fn a_lone_carriage_return_ends_a_line() {
    let mut editor = Editor::open(&MISSPELLED.replace('\n', "\r"));
    let start = &editor.published(Some(1))[0]["range"]["start"];
    assert_eq!(*start, json!({"line": 5, "character": 22}));
}

#[test]
fn a_position_past_an_end_stands_for_that_end() {
    let mut editor = Editor::open("visible é\r\nbegin -> é");
    let at = |line, character| {
        let place = json!({"line": line, "character": character});
        json!({"start": place, "end": place})
    };
    editor.change(json!([
        {"range": at(0, 99), "text": ", b"},
        {"range": at(99, 0), "text": "\r\né -> b\r\nb -> é"},
    ]));
    assert_eq!(editor.diagnostics(), [""; 0]);
}

#[test]
fn a_client_gets_only_what_it_understands() {
    let twice = "alphabet dna\nlet idle = 1\nstate |B emits uniform\nstate B emits uniform\n\
                 begin -> B\nB -> B\n";
    let rich = json!({
        "workspace": {"workspaceEdit": {"documentChanges": true}},
        "textDocument": {
            "hover": {"contentFormat": ["markdown"]},
            "publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1]}},
        },
    });
    for (capabilities, is_rich) in [(json!({}), false), (rich, true)] {
        let mut editor = Editor::open_with(capabilities, twice);
        let error = editor.published(Some(1)).pop().unwrap();
        assert_eq!(error["relatedInformation"].is_array(), is_rich);
        assert_eq!(string(&error["message"]).contains("line 3"), !is_rich);
        let hover = editor.ask("hover", json!({}));
        assert_eq!(string(&hover["contents"]["value"]).contains("```"), is_rich);
        let renamed = editor.ask("rename", json!({"newName": "P"}));
        assert_eq!(
            renamed["documentChanges"][0]["textDocument"]["version"] == 1,
            is_rich
        );
        let symbols = editor.ask("documentSymbol", json!({}));
        assert!(
            list(&symbols)
                .iter()
                .all(|flat| flat["location"]["uri"] == URI)
        );

        editor.replace(&twice.replacen("state B emits uniform\n", "", 1));
        assert_eq!(editor.published(Some(2))[0]["tags"] == json!([1]), is_rich);
    }
}

#[test]
fn requests_out_of_turn_get_the_protocols_errors() {
    let mut editor = Editor::start();
    let mut code = |method: &str, params| editor.request(method, params).err().map(|e| e.code);
    assert_eq!(code("shutdown", Value::Null), Some(-32002));
    assert_eq!(code("initialize", json!({"capabilities": {}})), None);
    assert_eq!(
        code("initialize", json!({"capabilities": {}})),
        Some(-32600)
    );
    assert_eq!(code("$/unknown", json!({})), Some(-32601));
    assert_eq!(code("textDocument/hover", json!({})), Some(-32602));
    let unopened = json!({"textDocument": {"uri": URI}});
    assert_eq!(code("textDocument/documentSymbol", unopened), Some(-32602));
    assert_eq!(code("shutdown", Value::Null), None);
    assert_eq!(code("shutdown", Value::Null), Some(-32600));
    editor.notify("exit", Value::Null);
    assert_eq!(editor.status(), Some(0));
}

#[test]
fn leaving_without_shutdown_is_a_failure() {
    let mut editor = Editor::open("");
    editor.notify("exit", Value::Null);
    assert_eq!(editor.status(), Some(1));
    assert_eq!(Editor::open("").status(), Some(1));
}

#[test]
fn the_server_goes_on_after_a_message_that_is_not_json() {
    let mut editor = Editor::open(MISSPELLED);
    editor.send(b"Content-Length: 4\r\n\r\n{no}");
    editor.notify("$/cancelRequest", json!({"id": 7}));
    assert!(editor.ask("documentSymbol", json!({})).is_array());
}

#[test]
fn closing_a_model_clears_its_diagnostics() {
    let mut editor = Editor::open(MISSPELLED);
    assert_eq!(editor.diagnostics().len(), 1);
    editor.notify(
        "textDocument/didClose",
        json!({"textDocument": {"uri": URI}}),
    );
    assert!(editor.published(None).is_empty());
}

#[test]
fn another_tools_model_gets_no_diagnostics_and_no_edits() {
    for text in [
        include_str!("../interop/files/motif.hmmer"),
        include_str!("../interop/files/spinners.stochhmm"),
    ] {
        let mut editor = Editor::open(text);
        assert_eq!(editor.diagnostics(), [""; 0]);
        assert_eq!(editor.formatting(), Value::Null);
    }
}
