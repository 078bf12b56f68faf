//! Paths, labels, states and partial annotations.

use crate::common::Scratch;
use crate::{TWO_STATES, assert_close, shares, train, train_on};

const SEQUENCE: &str = "AATACGGCCTTA";

#[test]
fn every_form_of_a_full_path_gives_plain_counting() {
    let forms = [
        (">seq\naaaabbbbbaaa\n", ""),
        (">seq\na a a a b b\nb b b a a a\n", "--method viterbi"),
        ("seq\t0\t4\ta\nseq\t4\t9\tb\nseq\t9\t12\ta\n", ""),
        ("seq\t4\t9\tb\n", ""),
        ("seq\t4\t7\tCpG: 3\nseq\t6\t9\tCpG: 1\n", "--as b"),
        (
            "seq\t.\tregion\t1\t12\t.\t.\t.\t.\nseq\t.\tb\t5\t9\t.\t-\t.\t.\nseq\t.\ttRNA\t1\t9\t.\t+\t.\t.\n",
            "",
        ),
        (
            "seq\t.\tisland\t5\t9\t.\t+\t.\t.\nseq\t.\ttRNA\t1\t9\t.\t+\t.\t.\n",
            "--only island --as b",
        ),
    ];
    for (labels, flags) in forms {
        let run = train_on(
            TWO_STATES,
            SEQUENCE,
            labels,
            &format!("--pseudocount 0 {flags}"),
        );
        assert_close(run.emission("a", 0), &shares(&[4.0, 0.0, 0.0, 3.0]));
        assert_close(run.emission("b", 0), &shares(&[0.0, 3.0, 2.0, 0.0]));
        let rows =
            [("begin", "a"), ("a", "b"), ("b", "a")].map(|(from, to)| run.transition(from, to));
        assert_close(&rows, &[1.0, 1.0 / 6.0, 1.0 / 5.0]);
    }
}

#[test]
fn a_region_keeps_the_coordinates_of_its_record() {
    for labels in ["seq\t4\t9\tb\n", ">seq\naaaabbbbbaaa\n", ">seq\naabbbb\n"] {
        let run = train_on(
            TWO_STATES,
            SEQUENCE,
            labels,
            "--pseudocount 0 --region seq:3-8",
        );
        assert_close(run.emission("b", 0), &shares(&[0.0, 2.0, 2.0, 0.0]));
        assert_close(&[run.transition("a", "b")], &[0.5]);
    }
}

#[test]
fn an_incomplete_annotation_leaves_the_rest_to_the_model() {
    let sequence = "AATATTACGGCCGATTATAATGCGCGGCATTA";
    let complete = train_on(TWO_STATES, sequence, "seq\t7\t13\tb\n", "");
    let incomplete = train_on(TWO_STATES, sequence, "seq\t7\t13\tb\n", "--incomplete");
    let gc_outside = |run: &crate::Run| run.emission("a", 0)[1] + run.emission("a", 0)[2];
    assert!(gc_outside(&complete) > 0.25 && gc_outside(&incomplete) < 0.05);
}

#[test]
fn the_symbol_settles_which_state_of_a_label_it_is() {
    let source = "\
alphabet dna
for b in alphabet {
    state plus[b] emits b label island
    state minus[b] emits b label sea
    plus[b] -> uniform
    minus[b] -> uniform
}
begin -> uniform
";
    let run = train_on(
        source,
        "ATCGCGCCAT",
        "seq\t2\t8\n",
        "--as island --pseudocount 0",
    );
    let from_c = ["plus[G]", "plus[C]", "minus[A]"].map(|to| run.transition("plus[C]", to));
    assert_close(&from_c, &[0.5, 0.25, 0.25]);
}

#[test]
fn gaps_and_unnamed_records_give_no_counts() {
    let scratch = Scratch::new();
    scratch.write("in.hmm", TWO_STATES).write(
        "in.fa",
        format!(">x\nAACC{}GGTT\n>y\nTTTT\n", "N".repeat(60)),
    );
    scratch.write("in.bed", "x\t2\t66\tb\nz\t0\t5\tb\n");
    let run = train(&scratch, "in.hmm in.fa --labels in.bed --pseudocount 0");
    assert_close(run.emission("a", 0), &[0.5, 0.0, 0.0, 0.5]);
    assert_close(
        &[run.transition("begin", "b"), run.transition("b", "b")],
        &[0.5, 2.0 / 3.0],
    );
    run.reports("1  records that it never names were skipped (first: y)")
        .reports("1  of its sequence names have no record (first: z)");
}

#[test]
fn positions_that_no_state_may_take_are_left_out() {
    let run = train_on(
        TWO_STATES,
        SEQUENCE,
        "seq\t0\t3\ta\nseq\t6\t9\tb\n",
        "--pseudocount 0",
    );
    assert_close(run.emission("a", 0), &shares(&[2.0, 0.0, 0.0, 1.0]));
    run.reports("6  uncovered positions").reports("seq:4");
}
