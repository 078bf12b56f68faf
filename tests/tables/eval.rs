//! `hmmc eval` on tables.

use crate::{messages, scratch};

/// `name level truth found predicted` for each row.
fn counts(table: String) -> Vec<String> {
    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        [&cells[..2], &cells[5..8]].concat().join(" ")
    };
    table.lines().skip(1).map(row).collect()
}

#[test]
fn tags_get_the_accuracy_first_and_no_levels_of_intervals() {
    // The model says low, high, low, high, high. It does not know `odd`, and one row is unlabelled.
    let truth = "id,level,label\na,0,low\nb,10,low\na,1,high\nb,9,high\na,9,odd\na,0,\n";
    let scratch = scratch();
    scratch.write("t.csv", truth);
    scratch.run("decode levels.hmm t.csv --by id -o d.csv").ok();
    scratch
        .run("decode levels.hmm t.csv --by id --format bed -o d.bed")
        .ok();
    let expected = [
        "all accuracy 5 2 5",
        "high base 2 1 3",
        "low base 2 1 2",
        "odd base 1 0 0",
    ];
    for files in ["d.csv", "d.csv t.csv", "d.bed t.csv", "levels.hmm t.csv"] {
        let mut rows = counts(
            scratch
                .run(&format!("eval {files} --by id --label-column label"))
                .ok(),
        );
        rows[1..].sort();
        assert_eq!(rows, expected, "{files}");
    }
}

#[test]
fn segments_keep_their_levels() {
    let scratch = scratch();
    scratch
        .write("d.bed", "x\t0\t4\ta\nx\t4\t10\tb\n")
        .write("t.bed", "x\t0\t5\ta\nx\t5\t10\tb\n");
    let rows = counts(scratch.run("eval d.bed t.bed").ok());
    assert_eq!(
        rows[..4],
        [
            "all accuracy 10 9 10",
            "a base 5 4 4",
            "a overlap 1 1 1",
            "a exact 1 0 1"
        ]
    );
    // With a hole in the truth, not every position has a label.
    scratch.write("t.bed", "x\t0\t3\ta\nx\t5\t10\tb\n");
    assert_eq!(
        counts(scratch.run("eval d.bed t.bed").ok())[0],
        "a base 3 3 4"
    );
}

#[test]
fn a_table_in_genome_coordinates_counts_its_rows() {
    let scratch = scratch();
    let table = "chrom,pos,level,known\nc,100,0,low\nc,200,10,high\nc,300,10,high\nc,900,10,low\n";
    scratch
        .write("t.csv", table)
        .write("t.bed", "c\t150\t350\thigh\n");
    scratch
        .run("decode levels.hmm t.csv --format table -o d.csv")
        .ok();
    scratch.run("decode levels.hmm t.csv -o d.bed").ok();
    let first = |arguments: &str| counts(scratch.run(&format!("eval {arguments}")).ok()).remove(0);
    assert_eq!(first("d.csv t.bed --only high"), "high base 2 2 3");
    assert_eq!(
        first("d.csv t.bed --only high --region c:250-1000"),
        "high base 1 1 2"
    );
    assert_eq!(
        first("d.bed t.csv --label-column known"),
        "all accuracy 4 3 4"
    );
    scratch
        .run("decode levels.hmm t.csv --region c:150-1000 --format table -o part.csv")
        .ok();
    assert_eq!(
        first("part.csv t.csv --label-column known"),
        "all accuracy 3 2 3"
    );
}

#[test]
fn comments_do_not_decide_whether_predictions_are_a_table() {
    let scratch = scratch();
    scratch
        .write("t.csv", "# Exported: May\ntag,label\na,a\nb,a\n")
        .write("t.bed", "# label\nx\t0\t4\ta\n");
    let first = |arguments: &str| counts(scratch.run(&format!("eval {arguments}")).ok()).remove(0);
    for files in ["t.csv", "t.csv t.csv"] {
        assert_eq!(
            first(&format!("{files} --label-column tag")),
            "all accuracy 2 1 2"
        );
    }
    assert_eq!(first("t.bed t.bed"), "a base 4 4 4");
}

#[test]
fn faults_are_named() {
    let scratch = scratch();
    scratch.write("t.csv", "level,tag\n0,low\n9,high\n9,high\n");
    let cases = [
        ("eval t.csv --label-column tag", ""),
        ("eval - --label-column label", "level,label\n0,low\n"),
        ("eval - t.csv --label-column tags", "label\nlow\n"),
        (
            "eval - t.csv --label-column tag",
            "level,label\n0,low\n9,high\n",
        ),
        ("eval levels.hmm t.csv", ""),
        ("eval - t.csv --column level", ""),
    ];
    insta::assert_snapshot!(messages(&scratch, &cases));
}

#[test]
fn true_labels_may_be_spelled_as_training_reads_them() {
    let scratch = scratch();
    let model = crate::LEVELS.replace("(10, 1)", "(10, 1) label very_high");
    scratch.write("m.hmm", model);
    let judged = |predictions: &str, labels: [&str; 3]| {
        let [a, b, c] = labels;
        scratch.write("t.csv", format!("level,truth\n0,{a}\n0,{b}\n10,{c}\n"));
        scratch.run("decode m.hmm t.csv -o d.csv").ok();
        scratch.run(&format!("eval {predictions} t.csv --label-column truth"))
    };
    for (predictions, labels) in [
        ("m.hmm", ["low", "Low", "high"]),
        ("m.hmm", ["LOW", "low", "very high"]),
        ("d.csv", ["Low", "Low", "Very high"]),
    ] {
        let rows = counts(judged(predictions, labels).ok());
        assert_eq!(rows[0], "all accuracy 3 3 3", "{labels:?}");
    }
    let warning = judged("d.csv", ["low", "Low", "very_high"]).stderr;
    assert!(warning.contains("has both `Low` and `low`"), "{warning}");
}
