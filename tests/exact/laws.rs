//! Laws that every model obeys.

use crate::case::{Case, every_list};
use crate::judge::assert_ln_p;
use crate::random::{Shape, seeded};
use hmmc::reference;
use hmmc::runtime::{Counts, Engine, Groups};
use hmmc::tables::{Side, Tables};

/// Runs a check on models of up to 12 nodes, each with a sequence that it can emit.
pub fn for_possible_cases(mut check: impl FnMut(&str, &Engine, &Case)) {
    let mut checked = 0;
    for seed in 1000..1060 {
        let random = &mut seeded(seed);
        let tables = Shape::any(random, 1 + seed as usize % 12).draw(random);
        let case = Case::any(random, &tables, 40);
        let engine = Engine::new(tables);
        if engine.score(case.evidence()).is_ok() {
            check(&format!("seed {seed}"), &engine, &case);
            checked += 1;
        }
    }
    assert!(checked > 30, "only {checked} have a path");
}

#[test]
fn viterbi_is_at_most_its_paths_score_which_is_at_most_forward() {
    for_possible_cases(|name, engine, case| {
        let best = engine.viterbi(case.evidence()).unwrap();
        let nodes: Vec<u32> = best.nodes.view().iter().collect();
        let along = engine
            .score(case.along(engine.tables(), &nodes).evidence())
            .unwrap();
        assert!(best.ln_p <= along + 1e-9, "{name}");
        assert!(
            along <= engine.score(case.evidence()).unwrap() + 1e-9,
            "{name}"
        );
    });
}

#[test]
fn forward_matches_backward() {
    for_possible_cases(|name, engine, case| {
        let backward = reference::backward(engine.tables(), case.evidence());
        assert_ln_p(name, engine.score(case.evidence()), backward.outcome());
    });
}

#[test]
fn each_position_is_emitted_exactly_once() {
    for_possible_cases(|name, engine, case| {
        let groups = Groups::states(engine.tables());
        for row in engine
            .posterior(case.evidence(), &groups)
            .unwrap()
            .chunks(groups.count)
        {
            assert!((row.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{name}");
        }
        let mut counts = Counts::zeros(engine.tables());
        engine.expected_counts(&[case.evidence()], &mut counts);
        let emitted: f64 = counts.emissions.iter().flatten().sum();
        assert!((emitted - case.len() as f64).abs() < 1e-7, "{name}");
    });
}

/// The summed probability of every sequence of one length.
fn mass(engine: &Engine, length: usize, open_end: bool) -> f64 {
    let tables: &Tables = engine.tables();
    let case = |symbols| Case {
        open_end,
        ..Case::of(tables, symbols)
    };
    let cases = every_list(tables.alphabet.size(), length).map(case);
    cases
        .map(|case| engine.score(case.evidence()).map_or(0.0, f64::exp))
        .sum()
}

#[test]
fn the_probabilities_of_all_sequences_add_up_to_one() {
    for seed in 0..60 {
        let random = &mut seeded(seed);
        // With contexts on both sides, P is a score that need not add up.
        let shape = Shape {
            sides: &[Side::Before],
            ..Shape::tiny(random)
        };
        let engine = Engine::new(shape.draw(random));
        let ended = (0..5)
            .filter(|_| shape.has_end)
            .map(|length| mass(&engine, length, false));
        let total = ended.sum::<f64>() + mass(&engine, 5, true);
        assert!((total - 1.0).abs() < 1e-12, "seed {seed}: {total}");
    }
}
