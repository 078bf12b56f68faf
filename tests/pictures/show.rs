use crate::common::{Scratch, project_file};
use crate::{assert_close, json};
use serde_json::Value;

fn shown(source: &str) -> Value {
    json(Scratch::new().write("m.hmm", source), "show m.hmm")
}

#[test]
fn a_small_model_is_shown_whole() {
    let scratch = Scratch::new();
    let text = scratch.run("show examples/gc_rich.hmm").ok();
    let (model, compiler) = text.split_once("Compiler").unwrap();
    insta::assert_snapshot!(model);
    assert!(compiler.contains("kernel: ") && compiler.contains("reason: "));
    scratch.run("compile examples/gc_rich.hmm -o m.hmmc").ok();
    assert_eq!(scratch.run("show m.hmmc").ok(), text);
}

#[test]
fn lengths_and_shares_follow_from_the_transitions() {
    let scratch = Scratch::new();
    let casino = json(&scratch, "show examples/casino.hmm");
    assert_close(&casino["state_properties"]["F"]["expected_length"], 20.0);
    assert_close(&casino["state_properties"]["L"]["share"], 1.0 / 3.0);
    assert_close(&casino["transitions"]["L"]["F"], 0.1);
    let island = &json(&scratch, "show examples/cpg_islands_8.hmm")["label_properties"]["island"];
    assert_close(&island["expected_length"], 1000.0);
    assert_close(&island["share"], 1.0 / 101.0);
    let genes = json(&scratch, "show examples/toy_genes.hmm");
    assert_close(&genes["state_properties"]["exon"]["expected_length"], 72.0);
    assert_close(
        &genes["label_properties"]["intron"]["expected_length"],
        44.0,
    );
    assert_close(
        &json(&scratch, "show examples/splice_site.hmm")["expected_length"],
        21.0,
    );
}

#[test]
fn a_mirrored_state_counts_both_strands() {
    let model = shown(
        "alphabet dna\nstate a emits uniform\nbegin -> a\na -> {a, b}\nmirror {\nstate b emits words {AC}\nb -> a\n}",
    );
    assert_close(&model["state_properties"]["b"]["share"], 0.5);
}

#[test]
fn the_expected_length_counts_empty_and_endless_sequences() {
    let start = "alphabet {x}\nstate a emits x\nsilent s\nbegin -> s\ns -> {a: 0.75, end: 0.25}\n";
    assert_close(&shown(&format!("{start}a -> s"))["expected_length"], 3.0);
    let endless = shown(&format!("{start}a -> a"));
    assert_eq!(endless.get("expected_length"), Some(&Value::Null));
}

#[test]
fn separate_components_have_no_shares() {
    let model = shown("visible a, b\nbegin -> uniform\na -> a\nb -> b");
    assert_eq!(model["state_properties"]["a"]["share"], Value::Null);
}

#[test]
fn scores_take_the_longer_memory_of_state_and_null() {
    let model = shown(
        "alphabet {x, y}\nstate a emits uniform\nstate w emits words {xy}\nbegin -> a\na -> uniform\nw -> a
        null order 1 {x: [0.75, 0.25], y: [0.25, 0.75]}",
    );
    assert_close(&model["bits"]["a"]["y"]["x"], 1.0);
    assert_close(&model["bits"]["w"]["xy"], 3.0);
}

#[test]
fn a_large_model_is_summarized_unless_all_is_asked_for() {
    let scratch = Scratch::new();
    let lines = |flags: &str| {
        scratch
            .run(&format!("show examples/profile.hmm {flags}"))
            .ok()
            .lines()
            .count()
    };
    assert!(lines("") < 130 && lines("--all") > 1000);
}

#[test]
fn tracks_and_tied_numbers_are_shown_and_drawn() {
    let scratch = Scratch::new();
    let source = std::fs::read_to_string(project_file("tests/common/models/tracks.hmm")).unwrap();
    scratch.write(
        "tracks.hmm",
        source.replace("negbinomial(4, 2)", "negbinomial"),
    );
    let shown = scratch.run("show tracks.hmm").ok();
    let drawn = scratch.run("graph tracks.hmm --format dot").ok();
    insta::assert_snapshot!(format!(
        "{}{drawn}",
        shown.split("Compiler").next().unwrap()
    ));
    assert!(
        scratch
            .run("graph tracks.hmm")
            .ok()
            .contains("x ~ normal(0, 9)")
    );
}

#[test]
fn a_short_form_does_not_read_as_another_model() {
    let model = "track t: real\nstate a emits normal(37.024, 0.004) lasts {4: 0.2, 5: rest}\n\
                 begin -> a\na -> a\n";
    let text = Scratch::new().write("m.hmm", model).run("show m.hmm").ok();
    assert!(
        text.contains("37.024") && text.contains("lasts 4 to 5"),
        "{text}"
    );
}
