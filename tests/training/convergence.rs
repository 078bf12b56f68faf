//! Default training is quick, stops at the peak, and takes several starts only where it must.

use crate::common::Scratch;
use crate::{Run, train};

/// A scratch folder with `rolls.fa`, from the dishonest casino.
fn casino(rolls: usize) -> Scratch {
    let scratch = Scratch::new();
    let command = format!("generate examples/casino.hmm --length {rolls} --seed 3 -o rolls.fa");
    scratch.run(&command).ok();
    scratch
}

/// Trains two dice that roll a 6 with these probabilities, and are kept with `stay`.
fn train_dice(scratch: &Scratch, sixes: [f64; 2], stay: f64, flags: &str) -> Run {
    let mut source = "alphabet {1, 2, 3, 4, 5, 6}\nbegin -> uniform\n".to_owned();
    for (i, six) in (1..).zip(sixes) {
        source += &format!("state s[{i}] emits {{6: {six}, _: rest}}\n");
        source += &format!("s[{i}] -> {{s[{i}]: {stay}, _: rest}}\n");
    }
    scratch.write("in.hmm", source);
    train(scratch, &format!("in.hmm rolls.fa --pseudocount 0 {flags}"))
}

impl Run {
    /// The number of updates and the ln P on the line that ends training.
    fn outcome(&self) -> (usize, f64) {
        let (_, line) = self
            .report
            .split_once("Training converged after ")
            .expect(&self.report);
        let words = Vec::from_iter(line.split_whitespace());
        (words[0].parse().unwrap(), words[5].parse().unwrap())
    }

    fn lines_of(&self, word: &str) -> usize {
        self.report
            .lines()
            .filter(|line| line.starts_with(word))
            .count()
    }
}

#[test]
fn accelerated_updates_reach_the_same_peak_in_a_third_as_many() {
    let scratch = casino(5_000);
    let [fast, textbook] =
        ["", "--iterations 5000"].map(|flags| train_dice(&scratch, [0.15, 0.25], 0.8, flags));
    let ((updates, ln_p), (more_updates, same_ln_p)) = (fast.outcome(), textbook.outcome());
    assert!(3 * updates < more_updates, "{updates}, {more_updates}");
    assert!((ln_p - same_ln_p).abs() < 1e-3, "{ln_p}, {same_ln_p}");
    assert!(fast.curve().is_sorted() && fast.lines_of("step") < 20);
    assert_eq!(textbook.lines_of("step"), more_updates + 1);
    assert_eq!(fast.lines_of("start"), 0);
}

#[test]
fn training_does_not_stop_on_a_plateau() {
    let scratch = casino(5_000);
    let (_, peak) = train_dice(&scratch, [0.15, 0.4], 0.9, "").outcome();
    for (sixes, stay) in [
        ([0.17, 0.16], 0.5),
        ([0.2, 0.200001], 0.5),
        ([0.2, 0.200001], 0.9),
        ([0.2, 0.21], 0.9),
    ] {
        let run = train_dice(&scratch, sixes, stay, "");
        assert!(run.outcome().1 > peak - 1e-2, "{peak}\n{}", run.report);
    }
}

#[test]
fn a_tiny_transition_has_time_to_grow() {
    let scratch = casino(5_000);
    let ends = ["0.01", "1e-12", "1e-25"].map(|enter| {
        let source = format!(
            "alphabet {{1, 2, 3, 4, 5, 6}}\nstate f emits uniform\nstate l emits {{6: 0.5, _: rest}}
            begin -> f\nf -> {{l: {enter}, f: rest}}\nl -> {{l: 0.7, f: rest}}\n"
        );
        train(
            scratch.write("in.hmm", source),
            "in.hmm rolls.fa --pseudocount 0",
        )
        .outcome()
        .1
    });
    assert!(
        ends.iter().all(|it| (it - ends[0]).abs() < 1e-2),
        "{ends:?}"
    );
}

#[test]
fn identical_states_get_several_starts_and_come_out_in_one_order() {
    let scratch = casino(2_000);
    for seed in 0..4 {
        let run = train_dice(&scratch, [0.2; 2], 0.5, &format!("--seed {seed}"));
        assert_eq!((run.lines_of("start"), run.lines_of("step")), (12, 0));
        let sixes = ["s[1]", "s[2]"].map(|state| run.emission(state, 0)[5]);
        assert!(sixes[0] < 0.25 && sixes[1] > 0.4, "{}", run.text);
        // The transitions moved with the emissions: the loaded die is kept less long.
        assert!(run.transition("s[1]", "s[1]") > run.transition("s[2]", "s[2]"));
        let table = scratch.run("score out.hmm rolls.fa").ok();
        let score: f64 = table.split(['\t', '\n']).nth(5).unwrap().parse().unwrap();
        assert!(
            (score - run.outcome().1).abs() < 1e-4,
            "{table}{}",
            run.report
        );
    }
}

#[test]
fn poor_starts_are_dropped_early_when_passes_are_dear() {
    let scratch = casino(400_000);
    let run = train_dice(&scratch, [0.2; 2], 0.5, "");
    assert!(
        run.report.contains("was dropped after 15 updates"),
        "{}",
        run.report
    );
    assert!(
        (run.emission("s[2]", 0)[5] - 0.5).abs() < 0.02,
        "{}",
        run.text
    );
}

/// Trains a model of the track `x` on a table with these values, and returns what it says.
fn train_on_values(states: &str, values: impl Iterator<Item = f64>, flags: &str) -> String {
    let scratch = Scratch::new();
    let rows = String::from_iter(values.map(|value| format!("{value}\n")));
    scratch
        .write(
            "m.hmm",
            format!("track x: real\nbegin -> uniform\n{states}"),
        )
        .write("x.csv", format!("x\n{rows}"));
    scratch.run(&format!("train m.hmm x.csv {flags}")).stderr
}

fn last_ln_p(log: &str) -> f64 {
    let (_, after) = log.rsplit_once("The model has ln P = ").expect(log);
    after.split(' ').next().unwrap().parse().unwrap()
}

/// Two levels that take turns every 25 rows, with noise that makes them overlap.
fn two_levels() -> impl Iterator<Item = f64> {
    (0..1000_u32).map(|it| f64::from(it / 25 % 2) + f64::from(it * it * 37 % 101) / 50.0)
}

#[test]
fn a_start_in_the_wrong_units_does_not_end_training_early() {
    let states =
        "state a emits normal(1, 1)\nstate b emits normal(2, 1)\na -> uniform\nb -> uniform\n";
    let ln_p = |flags| {
        last_ln_p(&train_on_values(
            states,
            two_levels().map(|it| 1e6 * (it - 1.5) + 1.5),
            flags,
        ))
    };
    assert!((ln_p("") - ln_p("--tolerance 1e-7")).abs() < 0.01);
}

#[test]
fn members_of_a_mixture_that_start_alike_are_parted() {
    let ln_p = |mixture: &str| {
        let values = two_levels().map(|it| if it > 1.5 { it + 9.0 } else { it });
        last_ln_p(&train_on_values(
            &format!("state a emits {mixture}\na -> a\n"),
            values,
            "",
        ))
    };
    let apart = ln_p("{normal(0, 1), normal(9, 1)}");
    assert!((ln_p("{normal(0, 1), normal(0, 1)}") - apart).abs() < 0.1);
}

#[test]
fn angles_in_degrees_get_a_warning() {
    let states = "state a emits vonmises\na -> a\n";
    let log = |scale: f64| train_on_values(states, two_levels().map(|it| it * scale), "");
    assert!(log(57.3).contains("if they are degrees") && !log(1.0).contains("degrees"));
}

#[test]
fn a_candidate_with_a_mistake_does_not_stop_the_others() {
    let states =
        "let k = 2\nfor i in 1..k {\nstate s[i] emits normal\ns[i] -> {s[i]: 0.9, _: rest}\n}\n";
    let log = train_on_values(states, two_levels(), "--set k=1..2");
    assert_eq!(log.matches("wrong-sum").count(), 1, "{log}");
    assert!(
        log.contains("warning: k=1: ") && log.contains("The best by BIC is k=2."),
        "{log}"
    );
}

#[test]
fn a_state_that_starts_far_from_all_values_gets_new_starts() {
    let ln_p = |mean: f64| {
        let states = format!(
            "state a emits normal(1, 1)\nstate b emits normal({mean}, 1)\na -> uniform\nb -> uniform\n"
        );
        let log = train_on_values(&states, two_levels(), "");
        assert!(!log.contains("no data"), "{log}");
        last_ln_p(&log)
    };
    assert!(ln_p(-1000.0) > ln_p(2.0) - 1.0);
}

#[test]
fn a_bare_state_that_is_written_to_be_short_gets_the_short_fit() {
    let scratch = Scratch::new();
    let counts = (0..600).map(|it| format!("{}\n", if it % 100 < 4 { 9 + it % 3 } else { it % 2 }));
    scratch.write("n.csv", format!("n\n{}", String::from_iter(counts)));
    for (stay, is_burst_first) in [(0.7, true), (0.98, false)] {
        let rows =
            format!("first -> {{first: {stay}, _: rest}}\nsecond -> {{second: 0.99, _: rest}}");
        let states = "state first emits poisson\nstate second emits poisson";
        scratch.write(
            "m.hmm",
            format!("track n: count\n{states}\nbegin -> uniform\n{rows}\n"),
        );
        let run = train(&scratch, "m.hmm n.csv");
        assert_eq!(
            run.transition("first", "first") < 0.9,
            is_burst_first,
            "{}",
            run.text
        );
    }
}

#[test]
fn viterbi_training_keeps_to_the_numbers_that_it_starts_from() {
    let scratch = Scratch::new();
    for seed in 1..=8 {
        let draw = format!("generate examples/casino.hmm --length 1000 --seed {seed} -o rolls.fa");
        scratch.run(&draw).ok();
        let command = "train examples/casino.hmm rolls.fa --method viterbi";
        let without_restarts = scratch.run(&format!("{command} --restarts 0")).ok();
        assert_eq!(scratch.run(command).ok(), without_restarts);
    }
}
