//! Training through the library.

use crate::common::{Scratch, project_file};
use crate::{assert_close, example, refusal};
use hmmc::annotation::Paths;
use hmmc::{Error, Model, PriorChoice, SavedFile, TrainEvent, TrainOptions};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const ROLLS: [&str; 2] = ["3151162464466442453113216311", "6516666266666616345266636"];

#[test]
fn a_fit_is_what_the_command_gives() {
    let model = example("lambda");
    let records = model.read(project_file("examples/data/lambda.fa")).unwrap();
    let records: Vec<_> = records.collect::<Result<_, _>>().unwrap();
    let mut steps = 0;
    let count = |event: TrainEvent| steps += usize::from(matches!(event, TrainEvent::Step { .. }));
    let fit = model
        .train_with(&records, TrainOptions::default(), count)
        .unwrap();
    let written = Scratch::new().run("train examples/lambda.hmm examples/data/lambda.fa");
    assert!(written.stderr.contains(&format!("ln P = {:.6}", fit.ln_p)));
    assert_eq!(fit.model.tables().source, written.ok());
    assert_close(&[fit.model.score(&records[0]).unwrap()], &[fit.ln_p]);
    let history = &fit.history[fit.best].steps;
    assert!(history.is_sorted_by_key(|step| step.objective) && steps >= history.len());
    assert_close(&[history[0].ln_p], &[model.score(&records[0]).unwrap()]);
}

#[test]
fn labels_find_unnamed_records_by_their_number() {
    let model = example("casino");
    let records = model.encode_all(&["1231", "66"]).unwrap();
    let mut paths = Paths::new([&model.tables().states[0].name]);
    paths.push("2", [0, 0]);
    paths.push("1", [0; 4]);
    let options = TrainOptions {
        labels: Some(paths.into()),
        prior: PriorChoice::Pseudocount(0.0),
        ..TrainOptions::default()
    };
    let fit = model.train(&records, options).unwrap();
    let counted = 4.0 * f64::ln(2.0 / 6.0) + 2.0 * f64::ln(1.0 / 6.0);
    assert_close(&[fit.ln_p], &[counted]);
    assert_eq!(fit.tally.unwrap().symbols, 6);
    assert!(fit.warnings[0].starts_with("there is no data for"));
}

#[test]
fn rounds_of_counts_give_what_one_call_gives() {
    let start = example("casino");
    let records = start.encode_all(&ROLLS).unwrap();
    let saved = |bytes| SavedFile {
        name: "part".into(),
        bytes,
    };
    let round = |model: &Model, prior| {
        let count = |record| model.count([record], TrainOptions::default());
        let files = records.iter().map(|record| Ok(saved(count(record)?.file)));
        let options = TrainOptions {
            prior,
            ..TrainOptions::default()
        };
        model.train_from_counts(files, options).unwrap()
    };
    let first = round(&start, PriorChoice::Default);
    let second = round(&first.model, PriorChoice::Saved(saved(first.prior_file())));
    let options = TrainOptions {
        iterations: Some(2),
        ..TrainOptions::default()
    };
    let single = start.train(&records, options).unwrap();
    let score = |model: &Model| model.score(&records[0]).unwrap();
    assert_close(&[score(&second.model)], &[score(&single.model)]);
}

#[test]
fn training_can_be_cancelled() {
    let calls = Arc::new(AtomicUsize::new(0));
    let seen = calls.clone();
    let model = example("casino").with_progress(move |_| match seen.fetch_add(1, Relaxed) {
        ..3 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    let records = model.encode_all(&[ROLLS[0].repeat(200)]).unwrap();
    let options = TrainOptions {
        iterations: Some(100_000),
        tolerance: Some(0.0),
        ..TrainOptions::default()
    };
    assert!(matches!(
        model.train(&records, options),
        Err(Error::Cancelled)
    ));
    assert_eq!(calls.load(Relaxed), 4);
}

#[test]
fn bad_records_and_options_are_errors() {
    let model = example("casino");
    let (good, bad) = (
        model.encode("16").unwrap(),
        hmmc::tables::Codes::U8(vec![0, 9]),
    );
    let with = |tolerance| TrainOptions {
        tolerance,
        ..TrainOptions::default()
    };
    let messages = [
        refusal(model.train([&good, &bad], with(None))),
        refusal(model.train([&good], with(Some(f64::NAN)))),
        refusal(model.train([&good; 0], with(None))),
        refusal(model.train_from_counts([], with(None))),
    ];
    let starts = [
        "record 2: code 9",
        "--tolerance must be",
        "there are no symbols",
        "--counts needs",
    ];
    for (message, start) in messages.iter().zip(starts) {
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn likelihoods_train_the_transitions_alone() {
    let source = "alphabet dna
tied gc = 0.2
state a emits {G: gc, _: rest}
state b emits {G: gc, _: rest}
begin -> fixed {a, b}
a -> uniform
b -> uniform
";
    let model = Model::parse(source).unwrap();
    // The first state lasts for nine positions, and the second for one.
    let row = |at: usize| {
        if at % 10 < 9 {
            [0.0, -30.0]
        } else {
            [-30.0, 0.0]
        }
    };
    let ln_p = Vec::from_iter((0..200).flat_map(row));
    let record = model.likelihoods(&ln_p);
    let options = TrainOptions {
        prior: PriorChoice::Pseudocount(1.0),
        ..TrainOptions::default()
    };
    let fit = model.train([record], options).unwrap();
    assert_eq!((fit.criteria().parameters, fit.history.len()), (2, 1));
    assert!(fit.model.tables().source.contains("tied gc = 0.2\n"));
    assert_close(&[fit.model.score(record).unwrap()], &[fit.ln_p]);
}
