//! `show`, `graph`, `explain` and `plot`.

#[path = "../common/mod.rs"]
mod common;

mod committed;
mod drawing;
mod explain;
mod graph;
mod plot;
mod show;
mod text;

use common::Scratch;
use serde_json::Value;

/// What a command prints with `--format json`.
fn json(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_str(&scratch.run(&format!("{arguments} --format json")).ok()).unwrap()
}

/// The runtime's own bound on the error of ln P.
#[track_caller]
fn assert_close(actual: &Value, expected: f64) {
    let error = (actual.as_f64().unwrap() - expected).abs();
    assert!(error <= 1e-9 * expected.abs(), "{actual} is not {expected}");
}
