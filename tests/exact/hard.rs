//! Models that defeat scaling and chunking.

use crate::case::Case;
use crate::judge::{judge, nodes_of};
use crate::random::{numbered_alphabet, seeded, unconnected};
use hmmc::runtime::Engine;
use hmmc::tables::{Edge, Emission, Side, Tables};
use rand::RngExt;

pub const BEGIN: u32 = u32::MAX - 1;
pub const END: u32 = u32::MAX;

/// Short, past the range of an `f64`, and long enough to be cut into chunks.
const LENGTHS: [usize; 3] = [12, 1_500, 40_000];

/// A model over 0 and 1, from each node's probability of emitting 0.
pub fn binary(zero: &[f64], edges: &[(u32, u32, f64)]) -> Tables {
    let emission = |&p: &f64| Emission {
        order: 0,
        side: Side::Before,
        probabilities: vec![p, 1.0 - p],
    };
    let mut tables = unconnected(
        numbered_alphabet(2),
        zero.len(),
        zero.iter().map(emission).collect(),
    );
    let begin = tables.begin();
    let vertex = |vertex: u32| {
        vertex
            .checked_sub(BEGIN)
            .map_or(vertex, |past| begin + past)
    };
    let edge = |&(from, to, probability)| Edge {
        from: vertex(from),
        to: vertex(to),
        probability,
    };
    tables.edges = edges.iter().map(edge).collect();
    tables.edges.sort_by_key(|edge| (edge.from, edge.to));
    tables.has_end = edges.iter().any(|edge| edge.1 == END);
    tables
}

/// Judges a sequence of each length alone, and then the shorter ones in a batch.
fn judge_lengths(name: &str, tables: &Tables, mut symbol: impl FnMut(usize, usize) -> bool) {
    let mut case = |length| Case::of(tables, (0..length).map(|at| symbol(at, length).into()));
    for length in LENGTHS {
        assert_eq!(
            judge(&format!("{name}, length {length}"), tables, &[case(length)]),
            1
        );
    }
    let batch = [600, 6, 30, 900, 12, 6, 18, 24, 60].map(case);
    assert_eq!(
        judge(&format!("{name}, batch"), tables, &batch),
        batch.len()
    );
}

fn coin(seed: u64) -> impl FnMut(usize, usize) -> bool {
    let mut random = seeded(seed);
    move |_, _| random.random_bool(0.5)
}

fn two_components(zero: [f64; 2]) -> Tables {
    binary(
        &zero,
        &[(BEGIN, 0, 0.5), (BEGIN, 1, 0.5), (0, 0, 1.0), (1, 1, 1.0)],
    )
}

#[test]
fn the_component_far_behind_wins_late() {
    judge_lengths(
        "late winner",
        &two_components([0.99, 0.01]),
        |at, length| at >= length * 2 / 5,
    );
}

#[test]
fn the_component_far_behind_draws_level() {
    judge_lengths(
        "dead heat",
        &two_components([0.875, 0.125]),
        |at, length| at >= length / 2,
    );
}

#[test]
fn the_component_far_ahead_dies_at_the_last_symbol() {
    judge_lengths(
        "sudden death",
        &two_components([1.0, 0.001]),
        |at, length| at + 1 == length,
    );
}

/// The more nodes a model has, the less range its narrow costs have: with these, two million nats.
#[test]
fn a_component_falls_behind_by_more_than_narrow_costs_hold() {
    let mut zero = vec![1.0; 257];
    zero[..3].copy_from_slice(&[1e-300, 2e-300, 4e-300]);
    let mut edges = vec![(BEGIN, 0, 0.5), (BEGIN, 256, 0.5), (256, 256, 1.0)];
    for node in 0..3 {
        edges.extend([(node, node, 0.4), (node, (node + 1) % 3, 0.6)]);
    }
    let tables = binary(&zero, &edges);
    let case = |length| Case::of(&tables, (1..=length).map(|at| (at > length - 5).into()));
    assert_eq!(judge("alone", &tables, &[case(3_300)]), 1);
    let batch = [3_200, 3_100, 3_150, 3_250, 7].map(case);
    assert_eq!(judge("batch", &tables, &batch), batch.len());
}

#[test]
fn only_the_state_far_behind_can_reach_end() {
    let edges = [
        (BEGIN, 0, 0.5),
        (BEGIN, 1, 0.5),
        (0, 0, 1.0),
        (1, 1, 0.9),
        (1, END, 0.1),
    ];
    judge_lengths("end", &binary(&[0.99, 0.01], &edges), |_, _| false);
}

#[test]
fn periodic_chains() {
    let edges = [
        (BEGIN, 0, 0.2),
        (BEGIN, 1, 0.3),
        (BEGIN, 2, 0.5),
        (0, 1, 1.0),
        (1, 2, 1.0),
        (2, 0, 1.0),
    ];
    judge_lengths("period 3", &binary(&[0.45, 0.5, 0.55], &edges), coin(1));
    let edges = [
        (BEGIN, 0, 1.0),
        (0, 1, 0.4),
        (0, 2, 0.6),
        (1, 0, 0.9),
        (1, END, 0.1),
        (2, 0, 1.0),
    ];
    judge_lengths(
        "period 2 with end",
        &binary(&[0.3, 0.6, 0.8], &edges),
        coin(2),
    );
}

#[test]
fn a_left_to_right_model_that_must_wait() {
    let edges = [
        (BEGIN, 0, 1.0),
        (0, 0, 0.999),
        (0, 1, 0.001),
        (1, 1, 0.999),
        (1, 2, 0.001),
        (2, 2, 1.0),
    ];
    let tables = binary(&[0.9, 0.05, 0.6], &edges);
    judge_lengths("left to right", &tables, |at, length| {
        at < length / 5 || at > length * 9 / 10
    });
}

#[test]
fn transitions_of_1e_minus_300() {
    let edges = [
        (BEGIN, 0, 1.0),
        (BEGIN, 1, 1e-300),
        (0, 0, 1.0),
        (0, 1, 1e-300),
        (1, 0, 1e-300),
        (1, 1, 1.0),
    ];
    judge_lengths(
        "forced at every step",
        &binary(&[1.0, 0.0], &edges),
        |at, _| at % 2 == 0,
    );
    judge_lengths(
        "worth it now and then",
        &binary(&[0.99, 0.02], &edges),
        |at, _| at / 450 % 2 == 1,
    );
}

#[test]
fn a_silent_route_whose_product_underflows() {
    let mut tables = binary(&[1.0, 0.0], &[]);
    tables.silent = vec!["d0".into(), "d1".into()];
    let edges = [
        (0, 0, 1.0),
        (0, 2, 1e-300),
        (1, 0, 0.5),
        (1, 1, 0.5),
        (2, 0, 1.0),
        (2, 3, 1e-300),
        (3, 1, 1.0),
        (4, 2, 1.0),
    ];
    tables.edges = edges
        .map(|(from, to, probability)| Edge {
            from,
            to,
            probability,
        })
        .into();
    judge_lengths("silent", &tables, |at, _| at % 7 > 3);
}

#[test]
fn emissions_too_small_for_a_normal_number() {
    let edges = [
        (BEGIN, 0, 0.5),
        (BEGIN, 1, 0.5),
        (0, 0, 0.9),
        (0, 1, 0.1),
        (1, 0, 0.3),
        (1, 1, 0.7),
    ];
    judge_lengths("subnormal", &binary(&[1e-310, 3e-305], &edges), coin(3));
}

#[test]
fn when_every_path_ties_the_first_state_wins() {
    let every_pair = [0, 1, 2, BEGIN]
        .into_iter()
        .flat_map(|from| (0..3).map(move |to| (from, to, 1.0 / 3.0)));
    let tables = binary(&[0.3; 3], &every_pair.collect::<Vec<_>>());
    judge_lengths("ties", &tables, coin(4));
    let path = Engine::new(tables.clone()).viterbi(Case::of(&tables, [0, 1, 1, 0]).evidence());
    assert_eq!(nodes_of(&path.unwrap()), [0; 4]);
}

#[test]
fn the_same_factors_in_another_order_tie() {
    let edges = [
        (BEGIN, 0, 1.0),
        (0, 0, 0.7),
        (0, 1, 0.3),
        (1, 1, 0.7),
        (1, END, 0.3),
    ];
    let tables = binary(&[0.123, 0.123], &edges);
    judge_lengths("reordered", &tables, coin(5));
    let path = Engine::new(tables.clone()).viterbi(Case::of(&tables, [0, 1, 1, 0, 1]).evidence());
    assert_eq!(nodes_of(&path.unwrap()), [0, 0, 0, 0, 1]);
}

#[test]
fn the_last_path_dies_deep_in_a_long_sequence() {
    let edges = [(BEGIN, 0, 1.0), (0, 0, 0.9), (0, 1, 0.1), (1, 0, 1.0)];
    let tables = binary(&[1.0, 0.0], &edges);
    for death in [1, 4_097, 39_999] {
        let symbols = (0..40_000).map(|at| u32::from(at == death || at + 1 == death));
        assert_eq!(
            judge(
                &format!("death at {death}"),
                &tables,
                &[Case::of(&tables, symbols)]
            ),
            0
        );
    }
}
