//! The `mask` statement.

use crate::common::Scratch;

const MODEL: &str = "alphabet dna
state outside emits {C: 0.97, _: rest}
begin -> stationary
outside -> {outside: rest, rich: 0.1}
mirror {
    state rich emits {A: 0.97, _: rest} label coding
    rich -> {rich: rest, outside: 0.1}
}
let repeat = 4
mask repeat excludes coding
";

/// Where `coding` is called, from 0 and half-open.
fn coding(scratch: &Scratch, arguments: &str) -> Vec<String> {
    let bed = scratch
        .run(&format!("decode {arguments} --only coding"))
        .ok();
    let span = |line: &str| Vec::from_iter(line.split('\t').skip(1).take(2)).join("-");
    (bed.lines().filter(|line| !line.starts_with('#')).map(span)).collect()
}

#[test]
fn excluded_states_avoid_long_runs_of_lower_case_and_n() {
    let scratch = Scratch::new();
    scratch.write("m.hmm", MODEL);
    scratch.run("compile m.hmm -o m.hmmc").ok();
    scratch.run("export m.hmm -o m.json").ok();
    scratch.run("import m.json -o back.hmm").ok();
    for (bases, wanted) in [
        ("AAAAaaaaAAAA", &["0-4", "8-12"][..]),
        ("TTTTttttTTTT", &["0-4", "8-12"]),
        ("AAAAaaaAAAAA", &["0-12"]),
        ("aaaaaaaaaaaa", &["0-12"]),
        ("aaaaAAAAaaaa", &["4-8"]),
        ("AAAANNaaAAAA", &["0-4", "8-12"]),
        ("aaaaNNNNaaaa", &["0-4", "8-12"]),
    ] {
        scratch.write(
            "in.fa",
            format!(">s\r\n{}\r\n{}\r\n", &bases[..6], &bases[6..]),
        );
        for input in ["m.hmm in.fa", "m.hmmc in.fa", "back.hmm in.fa --gap 0"] {
            assert_eq!(coding(&scratch, input), wanted, "{bases}: {input}");
        }
        assert_eq!(coding(&scratch, &format!("m.hmm --seq {bases}")), wanted);
    }
    scratch.write("in.fa", ">s\nAAAAaaaaAAAA\n");
    for flags in ["--best 1", "--method posterior", "--confidence"] {
        assert_eq!(
            coding(&scratch, &format!("m.hmm in.fa {flags}")),
            ["0-4", "8-12"]
        );
    }
    assert_eq!(coding(&scratch, "m.hmm in.fa --region s:6-12"), ["8-12"]);
    assert_eq!(coding(&scratch, "m.hmm in.fa --circular"), ["8-16"]);
    assert_eq!(coding(&scratch, "m.hmm in.fa --set repeat=5"), ["0-12"]);
}

#[test]
fn a_pipe_or_a_missing_base_does_not_lose_the_mask() {
    let (scratch, fasta) = (Scratch::new(), ">s\nAAAAaaaaAAAA\n");
    scratch.write("m.hmm", MODEL).write("in.fa", fasta);
    let from_file = scratch.run("filter m.hmm in.fa").ok();
    assert_eq!(scratch.pipe("filter m.hmm", fasta).ok(), from_file);

    scratch.write("column", "A\nA\nA\nA\na\na\nNA\na\nA\nA\nA\nA\n");
    assert_eq!(coding(&scratch, "m.hmm column"), ["0-4", "8-12"]);
    let refusal = scratch.run("decode m.hmm --seq A,A,a,a,a,a,,A").fails(1);
    assert!(
        refusal.contains("write `N` where a base is missing"),
        "{refusal}"
    );
}

/// The number that follows each `key` in a text.
fn numbers_after(text: &str, key: &str) -> Vec<f64> {
    let number = |rest: &str| rest.split([',', '}', '\n', ' ']).next()?.parse().ok();
    text.split(key).skip(1).filter_map(number).collect()
}

#[track_caller]
fn assert_within(found: &[f64], wanted: &[f64], tolerance: f64) {
    let is_near = found
        .iter()
        .zip(wanted)
        .all(|(a, b)| (a - b).abs() < tolerance);
    assert!(
        found.len() == wanted.len() && is_near,
        "{found:?} is not {wanted:?}"
    );
}

#[test]
fn windows_training_and_explain_keep_to_the_mask() {
    let scratch = Scratch::new();
    scratch.write("m.hmm", MODEL);
    let ln_p = |arguments: &str| {
        let json = scratch
            .run(&format!("score {arguments} --format json"))
            .ok();
        numbers_after(&json, "\"ln_p\":")
    };
    let (bases, more) = ("AAAAaaaaaaaaAAAC", "AC".repeat(40));
    let masked = ln_p(&format!("m.hmm --seq {bases}"));
    assert!(masked[0] < ln_p(&format!("m.hmm --seq {}", bases.to_uppercase()))[0] - 10.0);

    let halves = ["AAAAaaaa", "aaaaAAAC"].map(|it| ln_p(&format!("m.hmm --seq {it}"))[0]);
    assert_within(
        &ln_p(&format!("m.hmm --seq {bases} --window 8")),
        &halves,
        1e-6,
    );
    // These windows overlap enough to share their work.
    let overlapping = ln_p(&format!("m.hmm --seq {bases}{more} --window 64 --step 1"));
    let first = ln_p(&format!("m.hmm --seq {bases}{}", &more[..48]));
    assert_within(&overlapping[..1], &first, 1e-6);

    let table = format!("explain m.hmm --seq {bases} --method forward --format json");
    let table = scratch.run(&table).ok().replace(": ", ":");
    assert_within(&numbers_after(&table, "\"ln_p\":"), &masked, 1e-6);

    let log = scratch.run(&format!("train m.hmm --seq {bases} -o out.hmm"));
    let steps = numbers_after(&log.stderr, "ln P = ");
    let trained = ln_p(&format!("out.hmm --seq {bases}"));
    assert_within(
        &[steps[0], steps[steps.len() - 1]],
        &[masked[0], trained[0]],
        1e-5,
    );
}
