//! `hmmc score`.

use crate::{assert_close, assert_says, column, numbers, scratch};

/// P(HT, path) in the coin model.
const FF: f64 = 0.5 * 0.5 * 0.8 * 0.5;
const FB: f64 = 0.5 * 0.5 * 0.2 * 0.1;
const BF: f64 = 0.5 * 0.9 * 0.2 * 0.5;
const BB: f64 = 0.5 * 0.9 * 0.8 * 0.1;

#[test]
fn all_paths_or_one() {
    let scratch = scratch();
    let score = |flags: &str| {
        numbers(
            &scratch
                .run(&format!("score coin.hmm --seq HT {flags}"))
                .ok(),
            2,
        )
    };
    assert_close(&score(""), &[(FF + FB + BF + BB).ln()]);
    assert_close(&score("--path BF"), &[BF.ln()]);
    assert_close(&score("--path 'fair biased'"), &[FB.ln()]);
    assert_close(&score("--path fair,biased"), &[FB.ln()]);
    scratch.write("skip.hmm", "visible A\nsilent D\nbegin -> D -> A -> end\n");
    let silent = scratch.run("score skip.hmm --seq A --path 'D A'").fails(1);
    assert!(silent.contains("it is silent, so leave it out"), "{silent}");
    let wrong_length = scratch.run("score coin.hmm --seq HT --path FFF").fails(1);
    assert_says(&wrong_length, "3 states, but record `seq` has 2 symbols");
}

#[test]
fn lambda_has_its_published_score() {
    let scores = scratch()
        .run("score examples/lambda.hmm examples/data/lambda.fa")
        .ok();
    assert_eq!(column(&scores, 1), ["length", "48502"]);
    assert_eq!(format!("{:.3}", numbers(&scores, 2)[0]), "-66925.278");
}

#[test]
fn labels_limit_the_paths() {
    let scratch = scratch();
    scratch
        .write("in.fa", ">a\nHT\n>b\nHT\n")
        .write("a.bed", "a\t0\t1\n")
        .write("z.bed", "z\t0\t1\tfair\n");
    let score = |flags: &str| scratch.run(&format!("score coin.hmm in.fa --labels {flags}"));
    let outcome = score("a.bed --as biased");
    assert_says(&outcome.stderr, "skipped record `b`");
    assert_close(&numbers(&outcome.ok(), 2), &[BF.ln()]);
    assert_close(
        &numbers(&score("a.bed --as biased --incomplete").ok(), 2),
        &[(BF + BB).ln()],
    );
    scratch.write("slip.bed", "a\t0\t1\tfair\na\t1\t2\tbaised\n");
    assert_says(&score("slip.bed").stderr, "`baised` is not a label");
    assert_says(
        &score("z.bed").fails(1),
        "the annotation has `z` and the input has `a`",
    );
}

#[test]
fn bits_are_measured_against_the_null() {
    let scratch = scratch();
    let ln_p = (FF + FB + BF + BB).ln();
    scratch.write(
        "own.hmm",
        format!("{}null {{H: 0.25, T: 0.75}}\n", crate::COIN),
    );
    let scores = scratch.run("score own.hmm --seq HT").ok();
    assert!(scores.starts_with("sequence\tlength\tln_p\tbits\n"));
    assert_close(&numbers(&scores, 3), &[(ln_p.exp() / (0.25 * 0.75)).log2()]);

    // Its alphabet is in another order.
    scratch.write(
        "chain.hmm",
        "visible T, H\nbegin -> H\nH -> {H: 0.9, T: 0.1}\nT -> T\n",
    );
    let scores = scratch.run("score own.hmm --seq HT --null chain.hmm").ok();
    assert_close(&numbers(&scores, 3), &[(ln_p.exp() / 0.1).log2()]);
    assert_says(
        &scratch
            .run("score strict.hmm --seq A --null chain.hmm")
            .fails(1),
        "`A` is in the model's alphabet",
    );
}

#[test]
fn windows_cover_the_record_and_stand_alone() {
    let scratch = scratch();
    let windows = scratch
        .run("score coin.hmm --seq THHTHHT --region seq:2-7 --window 3 --step 2")
        .ok();
    assert_eq!(column(&windows, 1), ["start", "1", "3", "5"]);
    assert_eq!(column(&windows, 2), ["end", "4", "6", "7"]);
    assert_close(
        &numbers(&windows, 3),
        &numbers(&scratch.pipe("score coin.hmm", "HHT\nTHH\nHT\n").ok(), 2),
    );
    assert_eq!(
        column(&scratch.run("score coin.hmm --seq HTHT --window 2").ok(), 2),
        ["end", "2", "4"]
    );
    assert_eq!(
        column(&scratch.run("score coin.hmm --seq HT --window 9").ok(), 2),
        ["end", "2"]
    );
}

#[test]
fn an_impossible_sequence_is_no_failure() {
    let scratch = scratch();
    let score = |flags: &str| {
        scratch
            .pipe(
                &format!("score strict.hmm --null strict.hmm {flags}"),
                ">a\"\\\nG\n",
            )
            .ok()
    };
    assert_eq!(
        score(""),
        "sequence\tlength\tln_p\tbits\na\"\\\t1\t-inf\t-inf\n"
    );
    assert_eq!(
        score("--format json").trim(),
        r#"{"sequence":"a\"\\","length":1,"ln_p":null,"bits":null}"#
    );
}
