use crate::common::{Scratch, project_file};
use crate::{assert_close, compile, import, ln_p, refusals};
use hmmc::tables::Tables;
use std::fs;

const PLAIN: &str = r#"{
"alphabet": ["A", "C", "G", "T"],
"states": ["E", "5"],
"begin": {"E": 1, "5": 0},
"transitions": {"E": {"E": 0.9, "5": 0.1}, "5": {"E": 0, "end": 1}},
"emissions": {"E": {"A": 0.25, "C": 0.25, "G": 0.25, "T": 0.25}, "5": {"A": 0.05, "G": 0.95}}
}"#;

const ODD_NAMES: &str = r#"
model "a \"model\""
alphabet {walk, "n/a", 01, "_", "end"} unknown "?"
emission shared = order 1 {walk: fixed {walk: 1}, _: uniform}
state "end" emits shared label "x y"
state "<b>&\"x\"" emits shared
state X[1, walk] emits order 2 uniform label "x y"
state "M[01]" emits words {"walk n/a": 0.3, "01 01": 0.7} lasts fixed {1: 0.5, 3: 0.5}
silent "begin"
begin -> fixed {"begin", "end"}
"begin" -> {"<b>&\"x\"": 1e-300, "M[01]": rest}
"end" -> fixed {"end": 0.5, end: 0.25, X[1, walk]: 0.25}
"<b>&\"x\"" -> end
X[1, walk] -> "begin"
"M[01]" -> "end"
null order 1 uniform
"#;

const GENES: &str = "
alphabet dna
emission triplet = [0.1, 0.2, 0.3, 0.4] then order 1 uniform then uniform except {TAA, TAG}
state gap emits uniform lasts 5.. mean 40
begin -> stationary
gap -> {start: 0.9, island: 0.1}
mirror {
    state start emits fixed words {ATG: 0.8, GTG: 0.2}
    state first emits triplet lasts 2
    state codon emits triplet
    silent choice
    state stop emits words {TAA, TAG}
    start -> first
    first -> codon
    codon -> choice
    choice -> {codon: 0.9, stop: 0.1}
    stop -> gap
    feature CDS from start to stop
    feature body from first.2 to stop.1
}
state island emits {C, G} lasts 2..4
island -> gap
feature rich over island
";

fn export(source: &str) -> String {
    let compiled = hmmc::driver::build(source, "test").compiled.unwrap();
    serde_json::to_string(&hmmc::import::json::export(
        &compiled.model,
        &compiled.tables,
    ))
    .unwrap()
}

fn assert_round_trip(source: &str) {
    let json = export(source);
    let back = hmmc::import::import(&json, None).unwrap().source;
    let tables = |source| Tables {
        source: String::new(),
        ..hmmc::driver::build(source, "test").compiled.unwrap().tables
    };
    assert!(tables(source) == tables(&back), "{source}\n{back}");
    assert_eq!(export(&back), json);
}

#[test]
fn export_then_import_gives_the_same_tables() {
    let letters = "alphabet {A, C, G, T}\nstate s emits uniform\nbegin -> s\ns -> s\n";
    for source in [
        ODD_NAMES,
        GENES,
        letters,
        &letters.replace("T}", "T} unknown _"),
    ] {
        compile(source);
        assert_round_trip(source);
    }
}

#[test]
fn every_example_makes_the_round_trip() {
    let folders = ["examples", "tests/common/models", "tests/stored/2"];
    let entries = folders
        .into_iter()
        .flat_map(|it| fs::read_dir(project_file(it)).unwrap());
    let mut models: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    models.retain(|path| path.extension().is_some_and(|extension| extension == "hmm"));
    assert!(!models.is_empty());
    for path in models {
        assert_round_trip(&fs::read_to_string(path).unwrap());
    }
}

#[test]
fn a_plain_model_needs_five_keys_and_gets_the_ambiguity_codes() {
    assert_close(
        ln_p(&import(PLAIN), "CNG"),
        f64::ln(0.25 * 0.9 * 0.1 * 0.95),
        1e-12,
    );
}

#[test]
fn a_compiled_file_exports_as_its_source_does() {
    let scratch = Scratch::new();
    scratch.pipe("import - -o site.hmm", PLAIN).ok();
    scratch.run("compile site.hmm -o site.hmmc").ok();
    let json = scratch.run("export site.hmm").ok();
    assert_eq!(scratch.run("export site.hmmc").ok(), json);
    insta::assert_snapshot!(scratch.read("site.hmm") + &json);
}

#[test]
fn faults_are_named() {
    let shared = r#""parts": {"E": [{"shared": "e"}], "5": [{"shared": "e"}]}, "begin""#;
    insta::assert_snapshot!(refusals(
        PLAIN,
        &[
            ("\n}", ""),
            ("\"begin\"", "\"start\""),
            ("\"begin\": {\"E\": 1, \"5\": 0},", ""),
            ("{\"E\": 1, \"5\": 0}", "[1, 0]"),
            ("\"5\": 0.1", "\"E\": 0.1"),
            ("\"5\": 0.1", "\"5\": 0.3"),
            ("\"5\": 0.1", "\"five\": 0.1"),
            ("\"end\": 1", "\"end\": 0"),
            ("0.95", "\"0.95\""),
            ("\"G\": 0.95", "\"Z\": 0.95"),
            ("[\"E\", \"5\"]", "[\"E\"]"),
            ("[\"E\", \"5\"]", "[\"E\", \"5\", \"I\"]"),
            ("[\"E\", \"5\"]", "[]"),
            ("\"begin\"", "\"name\": \"a\\nb\", \"begin\""),
            ("\"begin\"", shared),
        ]
    ));
}

const QUAKES: &str = r#"{
"tracks": {"count": "count"},
"states": ["calm", "active"],
"begin": {"calm": 1},
"transitions": {"calm": {"calm": 0.9, "active": 0.1}, "active": {"active": 0.8, "calm": 0.2}},
"distributions": {
"calm": [{"tracks": ["count"], "family": "poisson", "parameters": {"mean": 15}}],
"active": [{"tracks": ["count"], "mixture": [{"weight": 0.1, "value": 0}, {"weight": 0.9, "family": "poisson"}]}]
}}"#;

#[test]
fn tracks_and_tied_numbers_have_keys_of_their_own() {
    let scratch = Scratch::new();
    let source = fs::read_to_string(project_file("tests/common/models/tracks.hmm")).unwrap();
    let back = scratch
        .pipe("import -", scratch.pipe("export -", source).ok())
        .ok();
    insta::assert_snapshot!(scratch.pipe("import -", QUAKES).ok() + "\n" + &back);
}

#[test]
fn faults_in_tracks_are_named() {
    insta::assert_snapshot!(refusals(
        QUAKES,
        &[
            ("\"count\"}", "\"int\"}"),
            ("\"poisson\"", "\"poisson(3)\""),
            ("\"mean\": 15", "\"lambda\": 15"),
            ("15", "\"15\""),
            ("15", "-15"),
            ("15}", "15}, \"fixed\": [\"sd\"]"),
            ("\"family\"", "\"value\": 3, \"family\""),
            ("\"weight\": 0.1, ", ""),
            ("\"tracks\": [\"count\"], ", ""),
            ("\"calm\": [", "\"clam\": ["),
        ]
    ));
}

#[test]
fn each_turn_of_a_long_loop_gets_its_own_tied_number() {
    let json = export(
        "track x: real
         tied s_3 = 2
         for i in 1..20000 {
             tied s = 1
             state a[i] emits normal(s_3, s)
             a[i] -> a[i % 20000 + 1]
         }
         begin -> a[1]",
    );
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let names = Vec::from_iter(json["tied"].as_object().unwrap().keys());
    assert_eq!(names[..4], ["s_3", "s", "s_2", "s_4"]);
    assert_eq!((names.len(), &**names[20000]), (20001, "s_20001"));
}
