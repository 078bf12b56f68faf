//! `begin -> stationary`, on chains that defeat the simple ways to find it.

use crate::{assert_close, compiled};
use hmmc::compile::long_run_shares;
use hmmc::tables::Tables;

fn start(tables: &Tables) -> Vec<f64> {
    let mut shares = vec![0.0; tables.nodes.len()];
    for edge in &tables.edges[tables.edges_from(tables.begin())] {
        shares[edge.to as usize] = edge.probability;
    }
    shares
}

fn chain(size: usize, rows: &str) -> Tables {
    let states = format!("let n = {size}\nfor i in 0..n - 1 {{\nstate s[i] emits uniform\n}}");
    compiled(&format!(
        "alphabet dna\nbegin -> stationary\n{states}\n{rows}"
    ))
    .tables
}

#[track_caller]
fn assert_stationary(tables: &Tables) {
    let shares = start(tables);
    let mut next = vec![0.0; shares.len()];
    for edge in tables
        .edges
        .iter()
        .filter(|edge| edge.from != tables.begin())
    {
        next[edge.to as usize] += shares[edge.from as usize] * edge.probability;
    }
    assert_close(shares.iter().sum(), 1.0, "the sum");
    for (next, share) in next
        .into_iter()
        .zip(shares)
        .filter(|(_, share)| *share > 1e-290)
    {
        assert_close(next, share, "one step on");
    }
}

#[test]
fn a_chain_that_hardly_moves() {
    let tables = chain(
        2,
        "s[0] -> {s[0]: rest, s[1]: 1e-300}\ns[1] -> {s[1]: rest, s[0]: 3e-300}",
    );
    assert_close(start(&tables)[0], 0.75, "s[0]");
}

#[test]
fn a_periodic_ring() {
    let tables = chain(3000, "for i in 0..n - 1 {\ns[i] -> s[(i + 1) % n]\n}");
    assert!(
        start(&tables)
            .iter()
            .all(|share| (share * 3000.0 - 1.0).abs() < 1e-9)
    );
}

#[test]
fn shares_that_span_more_than_a_float() {
    let rows = "s[0] -> s[1]\ns[n - 1] -> s[n - 2]\nfor i in 1..n - 2 {\ns[i] -> {s[i + 1]: 0.9, s[i - 1]: 0.1}\n}";
    assert_stationary(&chain(1000, rows));
}

#[test]
fn a_tangled_sparse_chain() {
    let row = |i: usize| {
        let targets =
            std::collections::BTreeSet::from([i + 1, i * i * 7 + 3, i * 31].map(|to| to % 3001));
        let weights: Vec<_> = targets
            .iter()
            .map(|to| format!("s[{to}]: {}", 1 + to % 5))
            .collect();
        format!("s[{i}] -> normalize {{{}}}\n", weights.join(", "))
    };
    assert_stationary(&chain(3001, &(0..3001).map(row).collect::<String>()));
}

#[test]
fn silent_and_passing_states_get_no_share() {
    let tables = chain(
        3,
        "silent x\ns[0] -> s[1]\ns[1] -> {s[1], x}\nx -> s[2]\ns[2] -> s[1]",
    );
    assert_eq!(tables.nodes.len(), 2);
    assert_close(start(&tables)[0], 2.0 / 3.0, "s[1]");
}

#[test]
fn shares_with_end_are_those_of_many_sequences() {
    let source = "visible a, b\nbegin -> a\na -> b\nb -> {b: 0.75, end: 0.25}";
    assert_close(
        long_run_shares(&compiled(source).tables).unwrap()[1],
        0.8,
        "b",
    );
    let apart = "visible a, b\nbegin -> {a, b}\na -> a\nb -> b";
    assert_eq!(long_run_shares(&compiled(apart).tables), None);
}
