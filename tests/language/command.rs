//! `hmmc check`.

use crate::codes_of;
use crate::common::{Scratch, project_file};
use crate::slips::broken_models;
use std::collections::BTreeSet;

const VALID: &str = "visible A\nbegin -> A\nA -> A\n";

#[test]
fn the_examples_have_no_warning() {
    let outcome = Scratch::new().run("check examples --deny-warnings");
    assert!(outcome.stderr.starts_with("ok: "), "{}", outcome.stderr);
    assert_eq!(outcome.ok(), "");
}

#[test]
fn warnings_fail_only_when_denied() {
    let scratch = Scratch::new();
    scratch.write("spare.hmm", format!("{VALID}let spare = 1\n"));
    assert!(
        scratch
            .run("check spare.hmm")
            .stderr
            .contains("warning[unused]")
    );
    scratch.run("check spare.hmm").ok();
    assert!(
        scratch
            .run("check spare.hmm --deny-warnings")
            .fails(1)
            .contains("--deny-warnings")
    );
}

#[test]
fn json_has_a_line_a_problem_and_counts_characters() {
    let scratch = Scratch::new();
    scratch.write(
        "é.hmm",
        "\u{FEFF}visible é\r\nbegin -> é\r\né -> {é: stay}\r\n",
    );
    let outcome = scratch.run("check é.hmm --format json");
    assert_eq!(outcome.status, Some(1));
    let expected = r#"{"file":"é.hmm","line":3,"column":10,"severity":"error","code":"unknown-name","message":"there is no number named `stay`; define it above with `let`"}"#;
    assert_eq!(outcome.stdout, format!("{expected}\n"));
}

#[test]
fn github_commands_are_escaped() {
    let scratch = Scratch::new();
    scratch.write("a,b:c.hmm", format!("{VALID}\"5%\" -> A\n"));
    let expected = "::error file=a%2Cb%3Ac.hmm,line=4,col=1,endColumn=5,title=unknown-name::there is no state `5%25`;";
    let lines = scratch.run("check a,b:c.hmm --format github").stdout;
    assert!(lines.starts_with(expected), "{lines}");
}

#[test]
fn a_folder_means_every_model_under_it() {
    let scratch = Scratch::new();
    scratch.shell("mkdir -p models/deep empty").ok();
    scratch
        .write("models/one.hmm", VALID)
        .write("models/deep/two.hmm", VALID)
        .write("models/notes.txt", "no model");
    assert_eq!(scratch.run("check models").stderr, "ok: 2 models\n");
    assert!(scratch.run("check empty").fails(1).contains("no .hmm file"));
}

#[test]
fn a_missing_file_hides_no_other_problem() {
    let scratch = Scratch::new();
    scratch.write("half.hmm", "visible A\nA -> A\n");
    let messages = scratch.run("check missing.hmm half.hmm").fails(1);
    assert!(messages.contains("missing.hmm") && messages.contains("error[no-begin]"));
    scratch.run("check").fails(2);
}

#[test]
fn a_compiled_model_is_checked_too() {
    let scratch = Scratch::new();
    scratch.run("compile examples/fever.hmm -o fever.hmmc").ok();
    assert_eq!(
        scratch.run("check fever.hmmc").stderr,
        "ok: 1 model, 3 expectations met\n"
    );
    scratch.shell("head -c 100 fever.hmmc > cut.hmmc").ok();
    scratch.run("check cut.hmmc").fails(1);
}

/// The codes in one file of the catalogue.
fn catalogued_codes(file: &std::path::Path) -> BTreeSet<String> {
    let text: String = std::fs::read_to_string(file)
        .unwrap()
        .split_whitespace()
        .collect();
    let starts = ["::error(\"", "::warning(\"", "repeated(\""];
    let calls = starts.iter().flat_map(|start| text.split(start).skip(1));
    calls
        .map(|call| call.split('"').next().unwrap().to_owned())
        .collect()
}

#[test]
fn every_code_is_documented_and_has_a_snapshot() {
    let page = std::fs::read_to_string(project_file("docs/diagnostics.md")).unwrap();
    let rows = page
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let shown: BTreeSet<&str> = broken_models()
        .flat_map(|(_, source)| codes_of(&source))
        .collect();
    let mut catalogued = BTreeSet::new();
    for entry in std::fs::read_dir(project_file("src/diagnostic/catalogue")).unwrap() {
        let file = entry.unwrap().path();
        let codes = catalogued_codes(&file);
        // The compiler's own errors have their snapshots with its tests.
        let lacking = codes.iter().find(|code| !shown.contains(code.as_str()));
        assert!(
            lacking.is_none() || file.ends_with("compile.rs"),
            "{lacking:?}"
        );
        catalogued.extend(codes);
    }
    assert_eq!(rows.map(str::to_owned).collect::<BTreeSet<_>>(), catalogued);
}
