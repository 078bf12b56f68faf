//! Counts and priors as files.

use crate::common::Scratch;
use crate::{TWO_STATES, assert_within, train};

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "in.hmm",
        TWO_STATES.replace("[0.1, 0.4, 0.4, 0.1]", "order 3 {_: [0.1, 0.4, 0.4, 0.1]}"),
    );
    for (seed, file) in ["a.fa", "b.fa"].iter().enumerate() {
        scratch
            .run(&format!(
                "generate in.hmm --length 500 --seed {seed} -o {file}"
            ))
            .ok();
    }
    scratch
}

#[test]
fn rounds_of_counts_give_what_a_single_run_gives() {
    let scratch = scratch();
    let round = |model: &str, prior: &str| {
        for part in ["a", "b"] {
            assert_eq!(
                scratch
                    .run(&format!(
                        "train {model} {part}.fa --write-counts {part}.counts"
                    ))
                    .ok(),
                ""
            );
        }
        train(
            &scratch,
            &format!("{model} --counts a.counts b.counts {prior} prior.json"),
        )
    };
    let first = round("in.hmm", "--write-prior");
    scratch.write("second.hmm", &first.text);
    let second = round("second.hmm", "--prior");
    for (updates, shared) in [(1, first), (2, second)] {
        let single = train(
            &scratch,
            &format!("in.hmm a.fa b.fa --iterations {updates}"),
        );
        // The second round starts from numbers that were rounded to 10 digits.
        assert_within(shared.emission("b", 0), single.emission("b", 0), 1e-8);
        assert_within(
            &[shared.transition("a", "b")],
            &[single.transition("a", "b")],
            1e-8,
        );
    }
}

#[test]
fn rounds_of_counts_part_identical_states_as_a_single_run_does() {
    let scratch = scratch();
    let states = "for i in 1..2 {\nstate s[i] emits uniform\ns[i] -> uniform\n}";
    scratch.write(
        "in.hmm",
        format!("alphabet dna\nbegin -> uniform\n{states}\n"),
    );
    let single = train(&scratch, "in.hmm a.fa --iterations 1 --pseudocount 1");
    let [first, second] = [(); 2].map(|()| {
        scratch
            .run("train in.hmm a.fa --write-counts a.counts")
            .ok();
        let round = train(&scratch, "in.hmm --counts a.counts --pseudocount 1");
        scratch.write("in.hmm", &round.text);
        round
    });
    first.reports("were too alike");
    assert_within(second.emission("s[1]", 0), single.emission("s[1]", 0), 1e-8);
}

#[test]
fn equal_counts_of_other_records_are_summed() {
    let scratch = scratch();
    for name in ["x", "y"] {
        scratch.write("in.fa", format!(">{name}\nACGT\n"));
        let command = format!("train in.hmm in.fa --write-counts {name}.counts");
        scratch.run(&command).ok();
    }
    train(&scratch, "in.hmm --counts x.counts y.counts").reports("over 8 symbols");
}

#[test]
fn counts_of_another_model_or_a_damaged_file_are_refused() {
    let scratch = scratch();
    scratch
        .run("train in.hmm a.fa --write-counts a.counts --write-prior prior.json -o first.hmm")
        .ok();
    let counts = scratch.read("a.counts");
    scratch
        .write(
            "renamed.hmm",
            format!("# A remark.\n{}", scratch.read("in.hmm")),
        )
        .run("train renamed.hmm --counts a.counts")
        .ok();
    scratch
        .write("cut.counts", &counts[..counts.len() / 2])
        .write(
            "altered.counts",
            counts.replace("\"symbols\":500", "\"symbols\":501"),
        );
    scratch
        .write(
            "later.counts",
            counts.replace("\"version\":1", "\"version\":2"),
        )
        .write("other.hmm", TWO_STATES);
    scratch
        .write("copy.counts", &counts)
        .run("train in.hmm b.fa --method viterbi --write-counts viterbi.counts")
        .ok();
    let commands = [
        "other.hmm --counts a.counts",
        "other.hmm a.fa --prior prior.json",
        "in.hmm --counts a.counts cut.counts",
        "in.hmm --counts altered.counts",
        "in.hmm --counts later.counts",
        "in.hmm --counts prior.json",
        "in.hmm --counts a.counts a.counts",
        "in.hmm --counts a.counts copy.counts",
        "in.hmm --counts a.counts viterbi.counts",
    ];
    let errors = commands.map(|command| scratch.run(&format!("train {command}")).fails(1));
    let without_fingerprints = errors.map(|error| {
        error
            .trim_end()
            .split(": its fingerprint")
            .next()
            .unwrap()
            .to_owned()
    });
    insta::assert_snapshot!(without_fingerprints.join("\n"));
}
