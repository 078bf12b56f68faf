//! Files as users stored them, a folder for each format version. Every release must open them all.

#[path = "../common/mod.rs"]
mod common;

use common::{Scratch, project_file};
use hmmc::runtime::Values;
use std::fs;

/// A scratch folder with the files of one version.
fn stored(version: u32) -> Scratch {
    let scratch = Scratch::new();
    for entry in fs::read_dir(project_file(&format!("tests/stored/{version}"))).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        scratch.write(&name, fs::read(entry.path()).unwrap());
    }
    scratch
}

#[track_caller]
fn assert_scores(scratch: &Scratch, model: &str, expected: [f64; 2]) {
    let table = scratch.run(&format!("score {model} sequences.fa")).ok();
    let ln_p = |line: &str| line.split('\t').nth(2).unwrap().parse::<f64>().unwrap();
    let found: Vec<_> = table.lines().skip(1).map(ln_p).collect();
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.into_iter().zip(expected) {
        // The runtime's own bound on the error of ln P.
        assert!((found / expected - 1.0).abs() < 1e-9, "{model}: {table}");
    }
}

#[test]
fn a_source_and_its_compiled_file_of_version_1_keep_their_meaning() {
    let scratch = stored(1);
    for model in ["model.hmm", "model.hmmc"] {
        assert_scores(&scratch, model, [-40.66047490846063, -21.7638198801683]);
    }
}

#[test]
fn counts_and_a_prior_of_version_1_give_the_same_update() {
    let scratch = stored(1);
    for model in ["model.hmm", "model.hmmc"] {
        let flags = "--counts model.counts --prior prior.json -o trained.hmm";
        scratch.run(&format!("train {model} {flags}")).ok();
        assert_scores(
            &scratch,
            "trained.hmm",
            [-31.514131976304164, -16.52562855008152],
        );
    }
}

#[test]
fn a_source_and_its_compiled_file_of_version_2_keep_their_meaning() {
    let first = [0.5, 1.5, 0.0, 3.0, 1.2, 2.0, 0.0, 0.0, 0.0];
    let second = [1.5, 2.5, 2.0, 1.0, 2.0, 9.0, 6.0, 1.0, 1.0];
    for file in ["model.hmm", "model.hmmc"] {
        let model = hmmc::Model::load(project_file(&format!("tests/stored/2/{file}"))).unwrap();
        let (format, values) = (model.row_format(), [first, second].concat());
        let mut rows = format.empty();
        format.extend(&mut rows, &values).unwrap();
        let ln_p = model.score(Values::Tracks(rows.view())).unwrap();
        // Computed from the families' textbook formulas.
        assert!((ln_p + 25.422689849496045).abs() < 1e-8, "{file}: {ln_p}");
    }
}

#[test]
fn every_current_format_has_its_folder() {
    for version in [hmmc::tables::FORMAT_VERSION, hmmc::train::FORMAT_VERSION] {
        assert!(project_file(&format!("tests/stored/{version}")).is_dir());
    }
}

#[test]
fn a_compiled_file_of_version_1_is_written_back_byte_for_byte() {
    let bytes = fs::read(project_file("tests/stored/1/model.hmmc")).unwrap();
    let tables = hmmc::tables::Tables::from_bytes(&bytes).unwrap();
    assert_eq!(tables.to_bytes(), bytes);
}
