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
