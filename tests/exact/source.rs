//! Random model source: the compiled tables on the engine against the unrolled ones on the
//! reference.

use crate::case::Case;
use crate::generate::list;
use crate::judge::{assert_ln_p, judge};
use crate::random::{Random, pick, seeded};
use hmmc::runtime::draw::Generator;
use hmmc::runtime::{Engine, Groups};
use hmmc::tables::Tables;
use hmmc::{compile, driver, reference};
use rand::RngExt;

/// Weights for some of the keys, always with the first.
fn weights(random: &mut Random, keys: &[&str]) -> String {
    let mut entries = Vec::new();
    for key in keys {
        if !entries.iter().any(|(known, _)| known == key)
            && (entries.is_empty() || random.random_bool(0.6))
        {
            entries.push((*key, random.random_range(1..1000)));
        }
    }
    let entries: Vec<_> = entries
        .iter()
        .map(|(key, weight)| format!("{key}: {weight}"))
        .collect();
    format!("normalize {{{}}}", entries.join(", "))
}

fn part(random: &mut Random) -> String {
    let bases = |random: &mut Random| weights(random, &["C", "A", "G", "T"]);
    match random.random_range(0..7) {
        0 => "shared".into(),
        1 => format!("words {}", weights(random, &["ATG", "GTG", "ATA", "CCC"])),
        2 => format!("order 1 {{A: {}, _: {}}}", bases(random), bases(random)),
        3 => format!(
            "order 2 {{CG: {}, _: uniform}} except {{TAA, CG}}",
            bases(random)
        ),
        _ => bases(random),
    }
}

fn state(random: &mut Random, name: &str) -> String {
    let parts: Vec<_> = (0..pick(random, &[1, 1, 1, 2, 3]))
        .map(|_| part(random))
        .collect();
    let lasts = pick(
        random,
        &[
            "",
            "",
            "",
            "",
            "lasts 2",
            "lasts 1..3",
            "lasts {2: 0.3, 4: 0.7}",
            "lasts 2.. mean 3.5",
        ],
    );
    let label = pick(random, &["", "label both"]);
    format!(
        "state {name} emits {} {lasts} {label}\n",
        parts.join(" then ")
    )
}

/// A valid model that may use any part of the language that changes the tables.
pub fn random_source(random: &mut Random) -> String {
    let names = &["a", "b", "c", "d"][..random.random_range(1..=4)];
    let silent = &["s", "t", "u"][..pick(random, &[0, 0, 1, 3])];
    let (has_end, has_mirror) = (random.random_bool(0.3), random.random_bool(0.4));
    let mut text = format!(
        "alphabet dna\nemission shared = {}\n",
        weights(random, &["A", "C", "G", "T"])
    );
    let row = |random: &mut Random, from: &str, first: &[&str], silent: &[&str]| {
        let end: &[&str] = if has_end { &["end"] } else { &[] };
        format!(
            "{from} -> {}\n",
            weights(random, &[first, names, silent, end].concat())
        )
    };
    for (index, name) in names.iter().enumerate() {
        text += &state(random, name);
        let entry = (has_mirror && index == 0).then_some("x");
        let first: Vec<_> = [names[(index + 1) % names.len()]]
            .into_iter()
            .chain(entry)
            .collect();
        text += &row(random, name, &first, silent);
    }
    for (index, name) in silent.iter().enumerate() {
        text += &format!(
            "silent {name}\n{}",
            row(random, name, &["a"], &silent[index + 1..])
        );
    }
    text += &match !has_end && random.random_bool(0.3) {
        true => "begin -> stationary\n".into(),
        false => row(random, "begin", &["a"], silent),
    };
    if has_mirror {
        text += &format!("mirror {{\n{}{}", state(random, "x"), state(random, "y"));
        text += &format!("x -> {}\n", weights(random, &["y", "x", "a"]));
        text += &format!("y -> {}\n}}\n", weights(random, &["a", "x", "y"]));
    }
    text
}

/// The posterior of each state, by name, since the compiler may drop and renumber nodes.
fn by_state(tables: &Tables, row: &[f64], name: &str) -> f64 {
    let nodes = tables.nodes.iter().zip(row);
    nodes
        .filter(|(node, _)| tables.states[node.state as usize].name == name)
        .map(|(_, value)| value)
        .sum()
}

fn compare(name: &str, unrolled: &Tables, engine: &Engine, case: &Case) {
    let (tables, evidence) = (engine.tables(), case.evidence());
    assert_ln_p(
        name,
        engine.score(evidence),
        reference::forward(unrolled, evidence).outcome(),
    );
    let (found, expected) = (
        engine.viterbi(evidence),
        reference::viterbi(unrolled, evidence),
    );
    assert_ln_p(
        name,
        found.map(|path| path.ln_p),
        expected.trellis.outcome(),
    );
    let Ok(expected) = reference::posterior(unrolled, evidence) else {
        return;
    };
    let found = engine.posterior(evidence, &Groups::nodes(tables)).unwrap();
    for (found, expected) in found.chunks(tables.nodes.len()).zip(&expected) {
        for state in &unrolled.states {
            let gap =
                by_state(tables, found, &state.name) - by_state(unrolled, expected, &state.name);
            assert!(
                gap.abs() < 1e-7,
                "{name}\nthe posterior of {} is off by {gap}",
                state.name
            );
        }
    }
}

#[test]
fn compiled_models_mean_what_their_source_says() {
    let (mut built, mut possible) = (0, 0);
    for seed in 0..120 {
        let random = &mut seeded(seed);
        let source = random_source(random);
        let name = &format!("seed {seed}:\n{source}");
        let Some(compiled) = driver::build(&source, "random").compiled else {
            continue;
        };
        let unrolled = compile::unroll(&compiled.model).unwrap();
        assert_eq!(
            Tables::from_bytes(&compiled.tables.to_bytes()).as_ref(),
            Ok(&compiled.tables),
            "{name}"
        );
        let mut cases = Vec::new();
        for length in [0, 1, 7, 30] {
            let generated = Generator::new(&unrolled, Some(length))
                .and_then(|generator| generator.sample(seed, 0));
            cases.extend(generated.map(|sample| Case::of(&unrolled, list(&sample.symbols))));
        }
        cases.push(Case::of(
            &unrolled,
            list(&Case::any(random, &unrolled, 12).symbols),
        ));
        let engine = Engine::new(compiled.tables);
        cases
            .iter()
            .for_each(|case| compare(name, &unrolled, &engine, case));
        possible += judge(name, engine.tables(), &cases);
        built += 1;
    }
    assert!(
        built > 90 && possible > 3 * built,
        "{built} models, with {possible} possible sequences"
    );
}
