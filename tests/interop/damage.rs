//! Whatever is done to a file, the answer is a model that passes `check`, or a message.

use crate::{MOTIF, SPINNERS};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const JUNK: [&str; 12] = [
    "",
    "*",
    "0",
    "-1",
    "1e999",
    "nan",
    "99999999999999999999",
    "\n",
    "\"",
    "[",
    "é",
    "END",
];

fn assert_survives(text: &str) {
    match hmmc::import::import(text, None) {
        Ok(imported) => assert!(hmmc::ide::format(&imported.source).is_ok(), "{text}"),
        Err(problem) => assert!(problem.line <= Some(text.lines().count() + 1), "{text}"),
    }
}

#[test]
fn a_damaged_file_never_panics() {
    let source = hmmc::import::import(SPINNERS, None).unwrap().source;
    let compiled = hmmc::driver::build(&source, "test").compiled.unwrap();
    let json = hmmc::import::json::export(&compiled.model, &compiled.tables);
    let json = serde_json::to_string_pretty(&json).unwrap();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for text in [MOTIF, SPINNERS, &json] {
        for _ in 0..300 {
            let start = rng.random_range(0..text.len());
            let end = text.len().min(start + rng.random_range(0..8));
            let junk = JUNK[rng.random_range(0..JUNK.len())];
            assert_survives(&[&text[..start], junk, &text[end..]].concat());
            assert_survives(&text[..start]);
        }
    }
}

#[test]
fn a_profile_that_is_cut_short_is_refused() {
    for (end, _) in MOTIF.trim_end().match_indices('\n') {
        assert!(hmmc::import::import(&MOTIF[..end], None).is_err());
    }
}
