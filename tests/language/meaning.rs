//! What valid models mean.

use crate::{assert_close, codes_of, compiled, example};
use hmmc::driver;
use hmmc::model::{Binding, Extent, Lengths, SourceModel, Table, Target};
use hmmc::syntax::{spell_state, spell_symbol};

fn model(source: &str) -> SourceModel {
    compiled(source).model
}

fn one_state(alphabet: &str, emits: &str) -> String {
    format!("alphabet {alphabet}\nstate S emits {emits}\nbegin -> S\nS -> S\n")
}

fn table(alphabet: &str, emits: &str) -> Vec<f64> {
    match model(&one_state(alphabet, emits)).emissions.remove(0).table {
        Table::Symbols { probabilities, .. } | Table::Words { probabilities, .. } => probabilities,
    }
}

fn names(model: &SourceModel) -> Vec<&str> {
    model.states.iter().map(|state| &*state.name).collect()
}

#[test]
fn every_form_of_distribution() {
    let cases = [
        ("{A: 0.8, T: 0.2}", [0.8, 0.0, 0.0, 0.2]),
        ("{T: rest, A: .25,}", [0.25, 0.0, 0.0, 0.75]),
        ("{C: 0.7, _: rest}", [0.1, 0.7, 0.1, 0.1]),
        ("{_: 0.1, G: 7e-1}", [0.1, 0.1, 0.7, 0.1]),
        ("{A, \"G\"}", [0.5, 0.0, 0.5, 0.0]),
        ("C", [0.0, 1.0, 0.0, 0.0]),
        ("[0.2, 0.3, rest, 0.]", [0.2, 0.3, 0.5, 0.0]),
        ("fixed uniform", [0.25; 4]),
        ("normalize {A: 12, C: 36}", [0.25, 0.75, 0.0, 0.0]),
        ("normalize [1e308, 1e308, 0, 0]", [0.5, 0.5, 0.0, 0.0]),
        ("{{A: 0.2, C: 0.8}: 0.5, _: rest}", [0.1, 0.4, 0.25, 0.25]),
        ("{uniform: 0.2, A: rest}", [0.85, 0.05, 0.05, 0.05]),
        ("{\n A: 0.5 # half\n\n T:\n 0.5\n}", [0.5, 0.0, 0.0, 0.5]),
    ];
    for (written, expected) in cases {
        assert_close(&table("dna", written), &expected, 1e-15);
    }
}

#[test]
fn a_row_that_sums_to_one_keeps_its_digits() {
    assert_eq!(table("dna", "[0.1, 0.2, 0.3, 0.4]"), [0.1, 0.2, 0.3, 0.4]);
    assert_eq!(table("dna", "[0.7, 0.2, 0.1, rest]"), [0.7, 0.2, 0.1, 0.0]);
    assert_eq!(table("dna", "[0.9, 0.1, 1 - 0.9 - 0.1, 0]")[2], 0.0);
}

#[test]
fn how_far_from_one_a_sum_may_be() {
    let cases: [(&str, &[&str]); 7] = [
        ("[0.3333333, 0.3333333, 0.3333333]", &[]),
        ("[0.333, 0.333, 0.333]", &["rounded-row"]),
        ("{_: 0.33}", &["rounded-row"]),
        ("[0.333, 0.333, 0.332]", &["wrong-sum"]),
        ("[0.33, 0.33, 0.330]", &["wrong-sum"]),
        ("[0.3, 0.3, 0.3]", &["wrong-sum"]),
        ("[1/3, 1/3, 33/100]", &["wrong-sum"]),
    ];
    for (row, codes) in cases {
        assert_eq!(codes_of(&one_state("{a, b, c}", row)), codes, "{row}");
    }
    assert_close(&table("{a, b, c}", "{_: 0.33}"), &[1.0 / 3.0; 3], 1e-15);
}

#[test]
fn operators() {
    let cases = [
        ("1 - 1/1000", 0.999),
        ("2 + 3 * 4 - 6 / 2", 11.0),
        ("8 - 2 - 1", 5.0),
        ("2^3^2", 512.0),
        ("-2^2", -4.0),
        ("2^-1 * 4", 2.0),
        ("(0 - 1) % 3", 2.0),
        ("(1 +\n 2\n) * --.5", 1.5),
    ];
    for (formula, expected) in cases {
        let values = driver::compile(&format!("let x = {formula}"), "model").values;
        assert_eq!(values.numbers[&8].value, expected, "{formula}");
    }
}

#[test]
fn contexts_run_from_the_oldest_symbol() {
    let rows = table("{0, 1}", "order 2 {01: [0.9, 0.1], 10: 1, _: uniform}");
    assert_eq!(rows, [0.5, 0.5, 0.9, 0.1, 0.0, 1.0, 0.5, 0.5]);
    let rows = table("{walk, shop}", "order 2 {\"shop walk\": shop, _: walk}");
    assert_eq!(rows, [1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0]);
    assert_eq!(
        table("{H, T}", "order 1 {H: 0.75, T: rest}"),
        [0.75, 0.25, 0.75, 0.25]
    );
    assert_eq!(table("dna", "order 5 uniform").len(), 4096);
}

#[test]
fn fixed_marks_a_table_or_one_row() {
    let fixed = |emits| model(&one_state("{H, T}", emits)).emissions.remove(0).fixed;
    assert_eq!(fixed("order 1 {H: fixed uniform, T: H}"), [true, false]);
    assert_eq!(fixed("fixed order 1 uniform"), [true, true]);
    assert_eq!(fixed("order 1 fixed {_: uniform}"), [true, true]);
}

#[test]
fn digits_are_text_where_a_symbol_belongs() {
    assert_eq!(
        table("{1, 01, 10}", "{01: 0.75, 10: rest}"),
        [0.0, 0.75, 0.25]
    );
}

#[test]
fn statements_come_in_any_order_and_keywords_can_be_names() {
    let model = model(
        "state -> {label: 0.5, \"end\": rest}
         label -> for
         for -> mirror
         mirror -> {
             null[1]: 0.5
             end: 0.5
         }
         null[1] -> \"end\"
         \"end\" -> end
         begin -> state
         state state emits shared
             # A comment may come between.
             label emits
         state label emits uniform
         silent for, mirror, null[1], \"end\"
         emission shared = uniform
         alphabet rna",
    );
    assert_eq!(
        names(&model),
        ["state", "label", "for", "mirror", "null[1]", "end"]
    );
    assert_eq!(model.states[0].label, "emits");
    assert_eq!(
        model.states[0].transitions.targets,
        [(Target::State(1), 0.5), (Target::State(5), 0.5)]
    );
    assert_eq!(model.states[5].transitions.targets, [(Target::End, 1.0)]);
}

#[test]
fn loops_name_states_and_tie_nothing() {
    let model = model(
        "alphabet {a, 7}
         for i in 1..2 {
             let twice = 2 * i
             for b in alphabet { state X[twice, b] emits b label side[i], X[twice, b] -> uniform }
         }
         for i in 1..0 { silent never[i] }
         begin -> \"X[2,a]\"",
    );
    assert_eq!(names(&model), ["X[2,a]", "X[2,7]", "X[4,a]", "X[4,7]"]);
    assert_eq!(
        (model.emissions.len(), &*model.states[3].label),
        (4, "side[2]")
    );
}

#[test]
fn a_tied_number_knows_its_turn() {
    let model = model(
        "alphabet {a, 7}
         for i in 1..2 {
             let twice = 2 * i
             for b in alphabet {
                 tied t = 0.5
                 state X[twice, b] emits {b: t, _: rest}
                 X[twice, b] -> uniform
             }
         }
         begin -> uniform",
    );
    let values: Vec<&Binding> = model.tied[2].turn.iter().map(|(_, value)| value).collect();
    assert_eq!(
        values,
        [
            &Binding::Number(2.0),
            &Binding::Number(4.0),
            &Binding::Symbol("a".into())
        ]
    );
}

#[test]
fn others_and_uniform_mean_the_emitting_states() {
    let model = model(
        "visible A, B, C
         silent hub
         begin -> hub
         hub -> uniform
         for s in alphabet { s -> {s: 0.5, end: 0.1, _: rest} }",
    );
    assert_eq!(model.states[3].transitions.targets.len(), 3);
    let (targets, shares): (Vec<_>, Vec<_>) =
        model.states[1].transitions.targets.iter().copied().unzip();
    assert_eq!(
        targets,
        [
            Target::State(1),
            Target::End,
            Target::State(0),
            Target::State(2)
        ]
    );
    assert_close(&shares, &[0.5, 0.1, 0.2, 0.2], 1e-15);
}

#[test]
fn visible_states_of_a_loop_make_the_alphabet() {
    let ring = "for i in 0..2 {\n visible i\n i -> uniform\n}\nbegin -> 0\nexpect probability \"012\" = 1/9";
    assert_eq!(model(ring).alphabet.symbols, ["0", "1", "2"]);
    let walk = "for i in 1..2 { visible S[i], S[i] -> S[3 - i] }\nbegin -> S[1]\nexpect probability \"S[1] S[2]\" = 1";
    assert_eq!(model(walk).alphabet.symbols, ["S[1]", "S[2]"]);
}

#[test]
fn shared_emissions_pool_their_durations() {
    let model = model(
        "alphabet dna
         emission codon = base then order 2 uniform except {TAA}
         emission base = uniform
         state a emits codon except {TAG} lasts 2..3 label coding
         state b emits codon lasts {3: 0.5, 2: 0.5} label coding
         state c emits base then words {AT, GC} lasts 2..3
         begin -> a
         a -> b
         b -> c
         c -> a
         feature exon over coding",
    );
    let emissions = |state: usize| {
        model.states[state]
            .parts
            .iter()
            .map(|part| part.emission)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [emissions(0), emissions(1), emissions(2)],
        [[1, 0], [1, 0], [1, 2]]
    );
    assert_eq!(model.states[0].parts[1].except, [[3, 0, 0], [3, 0, 2]]);
    assert_eq!(model.states[1].parts[1].except, [[3, 0, 0]]);
    let durations: Vec<_> = model.states.iter().map(|state| state.duration).collect();
    assert_eq!(durations, [Some(0), Some(0), Some(1)]);
    assert!(
        matches!(&model.durations[0].lengths, Lengths::Listed(lengths) if lengths == &[(2, 0.5), (3, 0.5)])
    );
    assert!(matches!(&model.features[0].extent, Extent::Over(states) if states == &[0, 1]));
}

#[test]
fn a_spelled_name_reads_back_as_itself() {
    let alphabet = ["A".to_owned(), "+".to_owned()];
    for name in [
        "B",
        "A+",
        "5",
        "end",
        "_",
        "M[-3]",
        "X[1,A]",
        "X[+]",
        "X[01]",
        "été",
        "<b>&\"x\"\\",
        "a # b",
    ] {
        let (spelled, symbol) = (spell_state(name, &alphabet), spell_symbol("+"));
        let source = format!(
            "alphabet {{A, {symbol}}}\nstate {spelled} emits uniform\nbegin -> {spelled}\n{spelled} -> end"
        );
        assert_eq!(names(&model(&source)), [name]);
    }
}

#[test]
fn a_file_means_the_same_however_it_is_saved() {
    let source = example("cpg_islands");
    let tables = |source: &str| {
        let tables = compiled(source).tables;
        (tables.edges, tables.emissions, tables.states)
    };
    let variants = [
        source.replace('\n', "\r\n"),
        source.replace('\n', "\r"),
        source.replace(": ", ":\u{A0}").replace("    ", "\t"),
        format!("\u{FEFF}{}", source.trim_end()),
    ];
    for variant in variants {
        assert_eq!(tables(&variant), tables(&source));
    }
}

#[test]
fn an_expected_number_holds_to_its_last_digit() {
    let holds = |sequence: &str, number: &str| {
        let model = one_state("{a, b, c}", "{a: 0.125, b: rest}");
        !codes_of(&format!(
            "{model}expect probability \"{sequence}\" = {number}"
        ))
        .contains(&"failed-expect")
    };
    for number in ["0.1", "0.12", "0.13", "0.125", "1.250e-1", "1/8"] {
        assert!(holds("a", number), "{number}");
    }
    for number in ["0", "0.10", "0.126", "0.2", "1/9", "1"] {
        assert!(!holds("a", number), "{number}");
    }
    assert!(holds("c", "0") && !holds("c", "1e-9"));
    // 8^-400 is far below the smallest f64.
    assert!(holds(&"a".repeat(400), "5.81e-362") && !holds(&"a".repeat(400), "5.82e-362"));
}

#[test]
fn a_label_in_a_path_stands_for_all_its_states() {
    compiled(
        "alphabet {x}
         state a emits x label low
         state b emits x label low
         state \"the top\" emits x
         begin -> uniform
         a -> uniform
         b -> uniform
         \"the top\" -> uniform
         expect probability \"xxx\" via \"low the top a\" = 2/27
         expect probability \"xxx\" via \"ab a\" = 1/27
         expect path \"xx\" = \"low a\"",
    );
}
