//! Damaged input gets an error or a result, and never a panic.
//!
//! These are short, seeded runs of what `fuzz/run` does at length.

mod targets;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use targets::Target;

/// What parsers tend to trip on.
const SPLINTERS: [&str; 20] = [
    "0",
    "1",
    "-",
    "1e308",
    "1e-320",
    "18446744073709551615",
    "4294967296",
    "{",
    "}",
    "[",
    "\"",
    "\\",
    "\r",
    "\n",
    "\t",
    ",",
    "%",
    "é",
    "\u{feff}",
    "\0",
];

fn mutate(random: &mut Random, bytes: &mut Vec<u8>) {
    let start = random.random_range(0..=bytes.len());
    let end = bytes.len().min(start + random.random_range(0..12));
    match random.random_range(0..8) {
        0 => bytes.truncate(start),
        1 => drop(bytes.drain(start..end)),
        2 => {
            let (piece, at) = (
                bytes[start..end].to_vec(),
                random.random_range(0..=bytes.len()),
            );
            bytes.splice(at..at, piece);
        }
        3 | 4 => drop(bytes.splice(
            start..start,
            SPLINTERS[random.random_range(0..SPLINTERS.len())].bytes(),
        )),
        _ => bytes[start..end]
            .iter_mut()
            .take(1)
            .for_each(|byte| *byte ^= 1 << random.random_range(0..8)),
    }
}

fn survives_mutations(target: Target, rounds: u64) {
    let seeds = (target.seeds)();
    for (index, seed) in seeds.iter().enumerate() {
        assert!((target.run)(seed), "seed {index} is refused");
    }
    let mut accepted = 0;
    for round in 0..rounds {
        let random = &mut Random::seed_from_u64(round);
        let mut input = seeds[round as usize % seeds.len()].clone();
        for _ in 0..random.random_range(1..=2) {
            mutate(random, &mut input);
        }
        let outcome = std::panic::catch_unwind(|| (target.run)(&input));
        accepted +=
            u64::from(outcome.unwrap_or_else(|_| panic!("on b\"{}\"", input.escape_ascii())));
    }
    assert!(
        accepted > rounds / 100 && accepted < rounds,
        "{accepted} of {rounds} were accepted"
    );
}

#[test]
fn model_source() {
    survives_mutations(targets::SOURCE, 1_200);
}

#[test]
fn compiled_files() {
    survives_mutations(targets::COMPILED, 1_200);
}

#[test]
fn counts_files() {
    survives_mutations(targets::COUNTS, 600);
}

#[test]
fn other_tools_models() {
    survives_mutations(targets::IMPORT, 600);
}

#[test]
fn sequence_files() {
    survives_mutations(targets::SEQUENCES, 1_500);
}

#[test]
fn annotations() {
    survives_mutations(targets::ANNOTATION, 1_200);
}
