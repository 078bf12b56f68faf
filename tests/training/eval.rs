//! `hmmc eval`.

use crate::common::{Outcome, Scratch};

fn eval(predicted: &str, truth: &str, flags: &str) -> Outcome {
    Scratch::new()
        .write("predicted", predicted)
        .write("truth", truth)
        .run(&format!("eval predicted truth {flags}"))
}

/// `level truth found predicted correct` for each row.
fn counts(outcome: Outcome) -> Vec<String> {
    let row = |line: &str| {
        let columns: Vec<_> = line.split('\t').collect();
        format!("{} {}", columns[1], columns[5..].join(" "))
    };
    outcome.ok().lines().skip(1).map(row).collect()
}

fn gene(id: &str, strand: char, exons: &[(usize, usize)]) -> String {
    let (start, end) = (exons[0].0, exons[exons.len() - 1].1);
    let cds = exons
        .iter()
        .map(|(start, end)| format!("c\t.\tCDS\t{start}\t{end}\t.\t{strand}\t0\tParent={id}\n"));
    format!(
        "c\t.\tmRNA\t{start}\t{end}\t.\t{strand}\t.\tID={id}\n{}",
        cds.collect::<String>()
    )
}

const CALLED: &str = "c\t0\t10\tisland\nc\t10\t20\tsea\nc\t25\t40\tisland\nc\t90\t95\tisland\n";
const ISLANDS: &str = "c\t0\t10\nc\t20\t40\nc\t50\t60\nc\t60\t70\n";

#[test]
fn counts_bases_overlaps_ends_and_exact_intervals() {
    let expected = [
        "base 50 25 30 25",
        "overlap 4 2 3 2",
        "3prime 4 2 3 2",
        "exact 4 1 3 1",
    ];
    assert_eq!(counts(eval(CALLED, ISLANDS, "--as island")), expected);
    assert_eq!(counts(eval(CALLED, ISLANDS, "--only island")), expected);
    let table = eval(CALLED, ISLANDS, "--as island").ok();
    assert!(table.starts_with("name\tlevel\tsensitivity\tprecision\tf1\ttruth\tfound\tpredicted\tcorrect\nisland\tbase\t0.5\t0.8333333333333334\t0.625\t"));
    assert_eq!(
        counts(eval(CALLED, ISLANDS, "--as island --region c:31-55"))[0],
        "base 15 10 10 10"
    );
}

#[test]
fn no_predictions_have_no_precision() {
    let json = eval("", ISLANDS, "--as island --format json").ok();
    let row: serde_json::Value = serde_json::from_str(json.lines().next().unwrap()).unwrap();
    assert_eq!(
        (
            row["sensitivity"].as_f64(),
            row["precision"].is_null(),
            row["f1"].as_f64()
        ),
        (Some(0.0), true, Some(0.0))
    );
}

#[test]
fn the_wrong_strand_is_wrong() {
    let outcome = eval(
        &gene("p", '-', &[(11, 40)]),
        &gene("t", '+', &[(11, 40)]),
        "--only CDS",
    );
    assert_eq!(
        counts(outcome),
        [
            "base 30 0 30 0",
            "overlap 1 0 1 0",
            "3prime 1 0 1 0",
            "exact 1 0 1 0"
        ]
    );
}

#[test]
fn stop_codons_may_be_left_out_of_either_file() {
    let with = gene("a", '+', &[(11, 40), (61, 93)]) + &gene("b", '-', &[(198, 230), (261, 290)]);
    let without =
        gene("a", '+', &[(11, 40), (61, 90)]) + &gene("b", '-', &[(201, 230), (261, 290)]);
    for (predicted, truth) in [(&with, &without), (&without, &with)] {
        let table = eval(predicted, truth, "").ok();
        assert_eq!(table.matches("\t1.0\t1.0\t1.0\t").count(), 8, "{table}");
    }
}

#[test]
fn a_transcript_is_exact_only_if_all_its_exons_are() {
    let (predicted, truth) = (
        gene("p", '+', &[(11, 43), (61, 90)]),
        gene("t", '+', &[(11, 40), (61, 90)]),
    );
    assert_eq!(
        counts(eval(&predicted, &truth, "--only mRNA"))[2..],
        ["3prime 1 1 1 1", "exact 1 0 1 0"]
    );
    assert_eq!(
        counts(eval(&predicted, &truth, "--only CDS"))[2..],
        ["3prime 1 1 1 1", "exact 2 1 2 1"]
    );
}

#[test]
fn sequences_that_were_not_decoded_are_left_out_where_that_is_known() {
    let truth = "c\t10\t40\tCDS\nd\t0\t30\tCDS\ne\t0\t30\tCDS\n";
    let predicted = gene("p", '+', &[(11, 40)]);
    let listed =
        format!("##gff-version 3\n##sequence-region c 1 99\n##sequence-region d 1 99\n{predicted}");
    assert_eq!(counts(eval(&listed, truth, ""))[3], "exact 2 1 1 1");
    assert_eq!(counts(eval(&predicted, truth, ""))[3], "exact 3 1 1 1");
}

#[test]
fn names_that_do_not_match_are_errors() {
    let errors = [
        eval(CALLED, ISLANDS, ""),
        eval(CALLED, "chr\t0\t9\tisland\n", ""),
        eval(CALLED, "c\t0\t9\tCpG: 12\n", "--only island"),
        eval(CALLED, ISLANDS, "--as island --region d:1-5"),
    ];
    insta::assert_snapshot!(errors.map(|outcome| outcome.fails(1)).concat());
}
