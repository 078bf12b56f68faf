//! `hmmc posterior`.

use crate::{assert_says, column, numbers, scratch};
use hmmc::formats::text::six_decimals;

#[test]
fn a_column_a_label() {
    // Of 0.186 in all, paths that start in F hold 0.105, and those that end there 0.145.
    assert_eq!(
        scratch().run("posterior coin.hmm --seq ht").ok(),
        "sequence\tposition\tsymbol\tfair\tbiased\n\
         seq\t1\tH\t0.564516\t0.435484\n\
         seq\t2\tT\t0.779570\t0.220430\n"
    );
    let states = scratch()
        .run("posterior coin.hmm --seq HT --states --only B")
        .ok();
    assert_eq!(column(&states, 3), ["B", "0.435484", "0.220430"]);
}

#[test]
fn positions_are_those_of_the_record_and_skip_gaps() {
    let command = "posterior strict.hmm --seq AAAAAAACCCCNNC --region seq:9-14 --gap 2";
    assert_eq!(
        column(&scratch().run(command).ok(), 1),
        ["position", "9", "10", "11", "14"]
    );
}

#[test]
fn a_feature_type_is_a_column_too() {
    let table = scratch()
        .run("posterior genes.hmm --seq CCATGAAATAACC --only CDS")
        .ok();
    let coding: String = numbers(&table, 3)
        .iter()
        .map(|p| format!("{p:.0}"))
        .collect();
    assert_eq!(coding, "0011111111100");
}

#[test]
fn bedgraph_merges_within_a_piece_only() {
    let scratch = scratch();
    let input = format!(">a\n{}CNNC\n>b\nC\n", "A".repeat(300_000));
    assert_eq!(
        scratch
            .pipe(
                "posterior strict.hmm --format bedgraph --only strong --gap 2",
                input
            )
            .ok(),
        "a\t0\t300000\t0.000\na\t300000\t300001\t1.000\na\t300003\t300004\t1.000\nb\t0\t1\t1.000\n"
    );
    assert_says(
        &scratch
            .run("posterior coin.hmm --seq H --format bedgraph")
            .fails(2),
        "--only biased",
    );
}

#[test]
fn a_record_without_a_path_has_no_rows() {
    let outcome = scratch().pipe("posterior strict.hmm", "AG\nC\n");
    assert_eq!(column(&outcome.stdout, 0), ["sequence", "2"]);
    assert_says(&outcome.fails(1), "record `1`: no path reaches position 2");
}

#[test]
fn decimals_are_those_of_the_standard_library() {
    let values = (0..10_000).map(|step| (f64::from(step) * 0.618_033_988_749).fract());
    for value in values.chain([1.0, 0.999_999_6, 1e-300, 1.0 + 1e-12]) {
        assert_eq!(six_decimals(value), format!("{value:.6}").as_bytes());
    }
}
