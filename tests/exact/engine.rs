//! The engine against the reference on random models.

use crate::case::Case;
use crate::judge::judge;
use crate::random::{Random, Shape, numbered_alphabet, pick, seeded};
use hmmc::runtime::{Counts, DEFAULT_GAP, Engine, Evidence, Groups};
use hmmc::tables::{Alphabet, Tables};
use rand::RngExt;
use std::ops::{ControlFlow, Range};

/// Judges a model for each seed, and makes sure that many of the sequences had a path.
fn judge_seeds(seeds: Range<u64>, draw: impl Fn(&mut Random, u64) -> (Shape, Vec<usize>)) {
    let (mut possible, mut total) = (0, 0);
    for seed in seeds {
        let random = &mut seeded(seed);
        let (shape, lengths) = draw(random, seed);
        let tables = shape.draw(random);
        let cases: Vec<Case> = lengths
            .iter()
            .map(|&length| Case::any(random, &tables, length))
            .collect();
        possible += judge(
            &format!("seed {seed}, {} nodes", shape.nodes),
            &tables,
            &cases,
        );
        total += cases.len();
    }
    assert!(
        possible * 2 >= total,
        "only {possible} of {total} have a path"
    );
}

fn lengths(random: &mut Random, count: usize, longest: usize) -> Vec<usize> {
    (0..count)
        .map(|_| random.random_range(0..=longest))
        .collect()
}

#[test]
fn plain_dense_models() {
    for nodes in [1, 2, 3, 4, 5, 8, 13, 16, 33] {
        let random = &mut seeded(nodes as u64);
        let tables = Shape::dense(nodes).draw(random);
        let cases = [1, 2, 100, 0, 150, 150].map(|length| Case::plain(random, &tables, length));
        assert_eq!(
            judge(&format!("{nodes} nodes"), &tables, &cases),
            cases.len()
        );
    }
}

#[test]
fn tiny_models_of_every_kind() {
    judge_seeds(0..300, |random, seed| {
        (
            Shape::any(random, 1 + seed as usize % 5),
            lengths(random, 3, 9),
        )
    });
}

#[test]
fn every_size_from_1_to_70() {
    judge_seeds(1..71, |random, seed| {
        (Shape::any(random, seed as usize), lengths(random, 2, 30))
    });
}

#[test]
fn batches_of_mixed_lengths() {
    judge_seeds(100..116, |random, _| {
        let (nodes, count) = (random.random_range(1..=9), pick(random, &[7, 33, 70]));
        let mut lengths = lengths(random, count, 60);
        lengths[5] = 700;
        (Shape::any(random, nodes), lengths)
    });
}

#[test]
fn alphabets_wider_than_a_byte() {
    judge_seeds(0..4, |_, seed| {
        let (size, max_order) = [(255, 0), (256, 0), (300, 1), (70_000, 0)][seed as usize];
        let shape = Shape {
            alphabet: numbered_alphabet(size),
            max_order,
            ..Shape::dense(2)
        };
        (shape, vec![12, 3])
    });
}

#[test]
fn more_nodes_than_a_byte_holds() {
    judge_seeds(0..3, |random, seed| {
        let nodes = [256, 257, 300][seed as usize];
        (
            Shape {
                density: 0.01,
                ..Shape::any(random, nodes)
            },
            vec![80, 5],
        )
    });
}

#[test]
fn long_sequences_on_models_of_every_kind() {
    judge_seeds(200..214, |random, _| {
        let nodes = random.random_range(2..=6);
        let shape = Shape::any(random, nodes);
        let shape = Shape {
            zeros: shape.zeros.min(0.1) * 0.1,
            max_order: shape.max_order.min(2),
            ..shape
        };
        (shape, vec![random.random_range(3_000..20_000)])
    });
}

#[test]
fn long_sequences_cut_into_chunks() {
    let sticky = |nodes| Shape {
        sticky: true,
        ..Shape::dense(nodes)
    };
    let sparse = Shape {
        density: 0.08,
        ..Shape::dense(24)
    };
    for (shape, length) in [(sticky(2), 300_000), (sticky(8), 33_001), (sparse, 12_345)] {
        let random = &mut seeded(length as u64);
        let tables = shape.draw(random);
        let case = Case::plain(random, &tables, length);
        assert_eq!(
            judge(&format!("{} nodes", shape.nodes), &tables, &[case]),
            1
        );
    }
}

/// Writes runs of `N` around the length of a gap, at either end of a sequence too.
pub fn with_gaps(random: &mut Random, tables: &Tables, mut case: Case) -> Case {
    for _ in 0..3 {
        let run = pick(random, &[DEFAULT_GAP - 1, DEFAULT_GAP, 2 * DEFAULT_GAP]).min(case.len());
        let (last, inner) = (case.len() - run, random.random_range(0..=case.len() - run));
        let start = pick(random, &[0, last, inner, inner, inner]);
        (start..start + run).for_each(|at| case.symbols.set(at, tables.alphabet.any()));
    }
    Case {
        open_start: false,
        open_end: false,
        ..case
    }
}

#[test]
fn assembly_gaps_split_a_record() {
    let mut possible = 0;
    for seed in 0..24 {
        let random = &mut seeded(seed);
        let shape = Shape::any(random, 1 + seed as usize % 4);
        let tables = Shape {
            alphabet: Alphabet::dna(),
            has_end: seed % 8 == 7,
            max_order: shape.max_order.min(2),
            ..shape
        }
        .draw(random);
        let cases = [500, 50, 300].map(|length| {
            let case = Case::any(random, &tables, length);
            with_gaps(random, &tables, case)
        });
        possible += judge(&format!("seed {seed}"), &tables, &cases);
    }
    assert!(possible > 36, "only {possible} have a path");
}

/// Runs a job on 1, 2 and 3 threads, and wants the very same result.
pub fn assert_same_on_any_threads<T: PartialEq + Send>(name: &str, job: impl Fn() -> T + Sync) {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(&job)
    };
    let expected = on(1);
    for threads in [2, 3] {
        assert!(
            on(threads) == expected,
            "{name} differs on {threads} threads"
        );
    }
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let random = &mut seeded(7);
    let tables = Shape {
        sticky: true,
        max_order: 1,
        ..Shape::dense(3)
    }
    .draw(random);
    let mut lengths = lengths(random, 300, 200);
    lengths[100] = 5_000;
    let mut cases: Vec<Case> = lengths
        .iter()
        .map(|&length| Case::plain(random, &tables, length))
        .collect();
    cases.push(Case::of(
        &tables,
        cases[100]
            .symbols
            .view()
            .iter()
            .collect::<Vec<_>>()
            .repeat(240),
    ));
    let records: Vec<Evidence> = cases.iter().map(Case::evidence).collect();
    let engine = Engine::new(tables.clone());
    assert_same_on_any_threads("score", || engine.score_all(&records));
    assert_same_on_any_threads("viterbi", || engine.viterbi_all(&records));
    assert_same_on_any_threads("counts", || {
        let mut counts = Counts::zeros(&tables);
        (engine.expected_counts(&records, &mut counts), counts)
    });
    assert_same_on_any_threads("posterior", || {
        let mut values = Vec::new();
        let keep = |block: Vec<f64>| {
            values.extend(block);
            ControlFlow::Continue(())
        };
        let scores = engine.stream_posteriors(
            &records,
            &Groups::labels(&tables),
            |rows| rows.values.to_vec(),
            keep,
        );
        (scores, values)
    });
}

#[test]
fn many_short_records_keep_their_order() {
    let random = &mut seeded(7);
    let tables = Shape::dense(3).draw(random);
    let cases: Vec<_> = (lengths(random, 700, 12).into_iter())
        .map(|length| Case::plain(random, &tables, length))
        .collect();
    assert_eq!(judge("700 records", &tables, &cases), cases.len());
}
