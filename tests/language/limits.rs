//! Past a limit a model is refused with one message; below it, it is built.

use crate::{codes_of, compiled, diagnostics_of};

#[track_caller]
fn assert_refused(source: &str, things: &str) {
    let diagnostics = diagnostics_of(source);
    assert_eq!(diagnostics.len(), 1, "{diagnostics:#?}");
    assert!(
        diagnostics[0].message.ends_with(things),
        "{}",
        diagnostics[0].message
    );
}

fn with_row(row: &str) -> String {
    format!("visible A\nbegin -> A\nA -> {row}\n")
}

#[test]
fn nesting() {
    let groups = |depth: usize| with_row(&format!("{}A{}", "{".repeat(depth), "}".repeat(depth)));
    compiled(&groups(64));
    assert_refused(&groups(65), "levels of nesting");
    assert_refused(
        &format!("let x = {}", "(".repeat(100_000)),
        "levels of nesting",
    );
    assert_refused(&"mirror {\n".repeat(100_000), "levels of nesting");
    let chain: String = (0..100)
        .map(|index| format!("emission e{index} = e{}\n", index + 1))
        .collect();
    assert_refused(
        &format!("alphabet dna\n{chain}emission e100 = A\nstate S emits e0"),
        "levels of nesting",
    );
}

#[test]
fn long_chains_of_operators_need_no_stack() {
    for formula in [" + 0", " ^ 1", " * --1"] {
        compiled(&with_row(&format!("{{A: 1{}}}", formula.repeat(10_000))));
    }
    compiled(&with_row(&format!("{{A: {}1}}", "-".repeat(20_000))));
}

#[test]
fn sizes() {
    let states = "alphabet dna\nfor i in 1..5000 {\n state S[i] emits uniform\n S[i] -> uniform\n}";
    assert_refused(states, "transitions");
    assert_refused(
        "for i in 1..1000 { for j in 1..1000 { silent S[i, j] } }",
        "after unrolling",
    );
    assert_refused(
        "for i in 1..1e5 { for j in 1..1e5 { let k = j } }",
        "loop turns",
    );
    assert_refused("for i in -1e300..1e300 {}", "loop turns");
    assert_refused(
        "alphabet protein\nstate S emits order 6 uniform",
        "emission entries",
    );
    assert_refused(
        "alphabet {x}\nstate S emits order 4e9 uniform",
        "emission entries",
    );
    assert_refused(
        "alphabet dna\nstate S emits uniform lasts 1..1e15",
        "after unrolling",
    );
    assert_refused(
        &format!("for i in 1..1e7 {{ let k = 1{} }}", " + i".repeat(100)),
        "written out",
    );
    let doubling: String = (0..40)
        .map(|index| format!("emission e{index} = e{0} then e{0}\n", index + 1))
        .collect();
    assert_refused(
        &format!("alphabet dna\n{doubling}emission e40 = A\nstate S emits e0"),
        "after unrolling",
    );
}

#[test]
fn a_long_chain_of_states_is_built() {
    let chain = "alphabet dna
        for i in 1..3000 { state S[i] emits uniform }
        for i in 1..2999 { S[i] -> {S[i]: 0.5, S[i + 1]: rest} }
        begin -> S[1]
        S[3000] -> end";
    assert_eq!(compiled(chain).tables.nodes.len(), 3000);
}

#[test]
fn errors_are_capped_but_warnings_stop_nothing() {
    let codes = codes_of(&"what is this\n".repeat(5000));
    assert_eq!((codes.len(), codes.last()), (1001, Some(&"too-large")));
    let rounded: String = (0..1100)
        .map(|index| {
            format!(
                "state S{index} emits [0.33, 0.66]\nS{index} -> S{}\n",
                (index + 1) % 1100
            )
        })
        .collect();
    assert_eq!(
        compiled(&format!("alphabet {{H, T}}\nbegin -> S0\n{rounded}"))
            .tables
            .nodes
            .len(),
        1100
    );
}

#[test]
fn the_parts_of_a_model_share_one_limit_on_memory() {
    let dense = "for i in 1..4000 {\n state S[i] emits uniform\n S[i] -> uniform\n}";
    let tables = "state T emits order 11 uniform times 3";
    for source in [
        format!("{dense}\n{tables}"),
        format!("{dense}\nbegin -> stationary"),
    ] {
        assert_refused(
            &format!("alphabet dna\n{source}"),
            "MB of text and tables to compile",
        );
    }
    let name = "x".repeat(1 << 20);
    let words = format!(
        "let all = {{{name}}}\nalphabet {{x}}\nfor i in 1..99 {{ state S[i] emits words all }}"
    );
    assert_refused(&words, "MB of text and tables to compile");
    assert_refused(
        &",".repeat(15_000_000),
        "words, numbers, marks and line ends",
    );
    assert_refused(
        &with_row(&format!("{{A: {}1}}", "-".repeat(1_000_001))),
        "in one statement",
    );
}

#[test]
fn a_long_bracket_is_read_as_a_short_one_is() {
    let size = 3000;
    let join =
        |item: &dyn Fn(usize) -> String, mark| (1..=size).map(item).collect::<Vec<_>>().join(mark);
    let (list, map) = (
        join(&|it| it.to_string(), ",\n"),
        join(&|it| format!("w{it}: {it}"), "\n"),
    );
    let source = format!(
        "alphabet {{{}}}\nstate s emits {{normalize [{list}]: 0.5, normalize {{{map}}}: 0.5}}\nbegin -> s -> s",
        join(&|it| format!("w{it}"), ", ")
    );
    let total = (size * (size + 1) / 2) as f64;
    let expected: Vec<f64> = (1..=size).map(|it| it as f64 / total).collect();
    crate::assert_close(
        &compiled(&source).tables.emissions[0].probabilities,
        &expected,
        1e-15,
    );

    let slip = source.replace("w1700: 1700", "w1700 = 1700");
    let [error] = &diagnostics_of(&slip)[..] else {
        panic!("one slip gives one message");
    };
    assert_eq!((error.code, &slip[error.span.clone()]), ("wrong-mark", "="));
}

#[test]
fn large_sets_and_mixtures_keep_each_key_once() {
    let keys = Vec::from_iter((0..40_000).map(|key| key.to_string())).join(", ");
    let compiled = crate::compiled(&format!(
        "let some = {{{keys}}}
         let all = {{some, {keys}}}
         alphabet all
         track x: count
         state s emits uniform with {{{keys}}}
         begin -> s -> s"
    ));
    let model = compiled.model;
    assert_eq!(model.alphabet.size(), 40_000);
    assert_eq!(model.distributions[0].components.len(), 40_000);
}
