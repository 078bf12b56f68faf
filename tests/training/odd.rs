//! Odd data gives a sound model or a clear error.

use crate::common::Scratch;
use crate::{TWO_STATES, assert_close, shares, train, train_on};

#[test]
fn a_state_without_data_keeps_its_text() {
    let run = train_on(TWO_STATES, "ACGT", ">seq\naaaa\n", "");
    let text = run.text.replace(' ', "");
    assert!(text.contains("[0.1,0.4,0.4,0.1]") && text.contains("{a:0.2,b:0.8}"));
    run.reports("no data for `b`");
}

#[test]
fn what_never_occurs_stays_possible_by_default() {
    let run = train_on(TWO_STATES, "AAAATTTT", "", "");
    assert!(run.emission("a", 0)[1] > 1e-3 && run.transition("a", "b") > 1e-3);
}

#[test]
fn maximum_likelihood_brings_no_new_warning() {
    let run = train_on(TWO_STATES, "AAAC", ">seq\naaaa\n", "--pseudocount 0");
    assert_close(run.emission("a", 0), &[0.75, 0.25, 0.0, 0.0]);
    run.reports("1e-30");
}

#[test]
fn a_record_of_one_symbol() {
    for method in ["baum-welch", "viterbi"] {
        let run = train_on(TWO_STATES, "C", ">seq\nb\n", &format!("--method {method}"));
        assert_close(run.emission("b", 0), &shares(&[0.1, 1.4, 0.4, 0.1]));
        assert!(
            !run.report.contains("no data for `a`, `b`"),
            "{}",
            run.report
        );
        let run = train_on(
            TWO_STATES,
            "C",
            "",
            &format!("--method {method} --pseudocount 0"),
        );
        assert_close(
            &[run.transition("a", "b"), run.curve().pop().unwrap()],
            &[0.1, 0.0],
        );
    }
}

#[test]
fn ambiguous_symbols_are_shared_out() {
    let source = "alphabet dna\nstate s emits [0.1, 0.2, 0.3, 0.4]\nbegin -> s\ns -> s\n";
    for labels in ["", ">seq\nsss\n"] {
        let run = train_on(source, "RNC", labels, "--pseudocount 0 --iterations 1");
        assert_close(run.emission("s", 0), &shares(&[0.35, 1.2, 1.05, 0.4]));
    }
}

/// Two states that emit alike, with these transitions.
fn alike(transitions: &str) -> String {
    format!("alphabet dna\nstate a emits uniform\nstate b emits uniform\n{transitions}\n")
}

fn two_regions() -> String {
    ("ATTA".repeat(10) + &"GCCG".repeat(10)).repeat(3)
}

#[test]
fn identical_states_separate_in_the_same_way_every_time() {
    for transitions in [
        "begin -> {a, b}\na -> {a: 0.9, b: rest}\nb -> {b: 0.9, a: 0.1}",
        "begin -> uniform\na -> uniform\nb -> uniform",
        "begin -> stationary\na -> {a: 0.9, b: 0.1}\nb -> {b: 0.8, a: 0.2}",
        "begin -> stationary\nsilent h\na -> {a: 0.9, h: 0.1}\nb -> {b: 0.8, h: 0.2}\nh -> {a, b}",
    ] {
        for flags in ["", "--iterations 50", "--restarts 3 --seed 7"] {
            let [run, again] = [1, 2].map(|threads| {
                let flags = format!("{flags} --threads {threads}");
                train_on(&alike(transitions), &two_regions(), "", &flags)
            });
            run.reports("`a`, `b` were too alike");
            let apart = run.emission("a", 0)[0] - run.emission("b", 0)[0];
            assert!(apart.abs() > 0.4, "{flags}\n{}{}", run.report, run.text);
            assert_eq!(run.text, again.text);
        }
    }
}

#[test]
fn states_that_labels_tell_apart_are_not_identical() {
    let source = alike("begin -> uniform\na -> uniform\nb -> uniform");
    let run = train_on(&source, "ACAC", ">seq\naabb\n", "--pseudocount 0");
    assert!(!run.report.contains("identical"), "{}", run.report);
    assert_close(run.emission("a", 0), &[0.5, 0.5, 0.0, 0.0]);
}

#[test]
fn zeros_that_would_leave_except_nothing_do_not_stop_training() {
    let source =
        "alphabet dna\nstate first emits fixed uniform\nstate s emits uniform except {TA, TG}
        begin -> first\nfirst -> s\ns -> s\n";
    let run = train_on(source, "AAAAG", "", "--pseudocount 0");
    assert_close(run.emission("s", 0), &[0.75, 0.0, 0.25, 0.0]);
}

#[test]
fn errors_say_what_is_wrong_and_leave_the_output_whole() {
    let scratch = Scratch::new();
    scratch
        .write("in.hmm", TWO_STATES)
        .write("out.hmm", "earlier")
        .write("in.fa", ">x\nACGT\n")
        .write("empty.fa", ">x\n");
    scratch.write(
        "strict.hmm",
        "alphabet {A, C}\nstate a emits A\nstate c emits C\nbegin -> a\na -> {a, c}\nc -> end\n",
    );
    scratch
        .write("chr.bed", "chrx\t0\t2\ta\n")
        .write("cpg.bed", "x\t0\t2\tCpG: 1\n")
        .write("three.bed", "x\t0\t2\n");
    scratch
        .write("empty.bed", "")
        .write("short.path", ">x\naab\n")
        .write("other.path", ">x\naacb\n")
        .write("c.bed", "seq\t0\t2\tc\n");
    let commands = [
        "strict.hmm --seq AACA",
        "strict.hmm --seq AA",
        "strict.hmm --seq AA --labels c.bed",
        "in.hmm empty.fa",
        "in.hmm in.fa --labels chr.bed",
        "in.hmm in.fa --labels cpg.bed",
        "in.hmm in.fa --labels three.bed",
        "in.hmm in.fa --labels three.bed --as island",
        "in.hmm in.fa --labels cpg.bed --only CDS",
        "in.hmm in.fa --labels empty.bed",
        "in.hmm in.fa --labels short.path",
        "in.hmm in.fa --labels other.path",
        "in.hmm in.fa --labels in.fa",
    ];
    let errors = commands.map(|command| {
        format!(
            "train {command}\n{}\n",
            scratch
                .run(&format!("train {command} -q -o out.hmm"))
                .fails(1)
        )
    });
    insta::assert_snapshot!(errors.concat());
    for usage in [
        "-o in.hmm",
        "-o in.fa",
        "--pseudocount=-1",
        "--tolerance nan",
        "--as a",
        "-o x --write-counts x",
    ] {
        scratch.run(&format!("train in.hmm in.fa {usage}")).fails(2);
    }
    assert_eq!(scratch.read("out.hmm"), "earlier");
}

#[test]
fn a_compiled_model_trains_as_its_source() {
    let scratch = Scratch::new();
    scratch
        .write("in.hmm", TWO_STATES)
        .run("compile in.hmm -o in.hmmc")
        .ok();
    assert_eq!(
        train(&scratch, "in.hmmc --seq AATTGCGC").text,
        train(&scratch, "in.hmm --seq AATTGCGC").text
    );
}
