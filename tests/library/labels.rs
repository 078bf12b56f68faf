//! A label for each position, given without a file.

use crate::{assert_close, example};
use hmmc::Error;
use hmmc::annotation::eval::{EvalOptions, Level, evaluate};
use hmmc::annotation::{Annotation, Labels, Paths, PathsBuilder, Sequence};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn paths(steps: [u32; 4]) -> Paths {
    let mut paths = Paths::new(["fair", "loaded"]);
    paths.push("x", steps);
    paths
}

#[test]
fn an_unlabelled_position_takes_any_state() -> Result<(), Error> {
    let model = example("casino");
    let symbols = model.encode("1666")?;
    let sequence = Sequence {
        name: "x",
        evidence: (&symbols).into(),
        region_start: None,
        origin: None,
    };
    let paths = paths([0, Paths::UNLABELLED, 1, 1]);
    let mut labels = Labels::new(model.tables(), paths.into(), &Default::default())?;
    let records = Vec::from_iter(labels.constrain(&[sequence])?.into_iter().flatten());
    let each = ["fair", "loaded"]
        .map(|it| model.score_path(&symbols, &format!("fair {it} loaded loaded")));
    let sum: f64 = each.into_iter().map(|ln_p| ln_p.unwrap().exp()).sum();
    assert_close(&model.score_all(&records)?, &[sum.ln()]);
    Ok(())
}

#[test]
fn an_unlabelled_position_is_not_judged() -> Result<(), Error> {
    let mut truth = PathsBuilder::default();
    truth.start("x");
    ["fair", "", "loaded", "loaded"]
        .into_iter()
        .for_each(|it| truth.push(it));
    let rows = evaluate(
        paths([0, 1, 1, 0]).into(),
        truth.finish().into(),
        &Default::default(),
    )?
    .rows;
    let row = rows
        .iter()
        .find(|it| it.name == "loaded" && it.level == Level::Base);
    let agreement = row.unwrap().agreement;
    assert_eq!(
        (agreement.sensitivity(), agreement.precision()),
        (Some(0.5), Some(1.0))
    );
    Ok(())
}

#[test]
fn paths_may_have_more_names_than_a_byte_holds() {
    let mut builder = PathsBuilder::default();
    builder.start("x");
    let names = Vec::from_iter((0..300).map(|it| format!("tag{it}")));
    names.iter().for_each(|name| builder.push(name));
    let mut annotation = Annotation::from(builder.finish());
    annotation.paths_to_features();
    assert_eq!(annotation.names(), names);
}

/// Paths of the records `x` and `y`, from runs of a step. Step 3 is unlabelled.
fn of_runs(records: &[(bool, Vec<(u32, usize)>)], names: [&str; 3], length: usize) -> Annotation {
    let mut paths = Paths::new(names);
    for (is_x, runs) in records {
        let steps = runs.iter().flat_map(|&(step, count)| vec![step; count]);
        paths.push(if *is_x { "x" } else { "y" }, steps.cycle().take(length));
    }
    paths.into()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
    #[test]
    fn paths_are_judged_as_their_runs_are(
        sides in prop::array::uniform2(prop::collection::vec(
            (any::<bool>(), prop::collection::vec((0..4u32, 1..4usize), 1..9)),
            0..3,
        )),
        length in prop::sample::select(vec![6, 12, 12, 12]),
        region in prop::option::of(prop::sample::select(vec![3..9, 0..5, 6..usize::MAX])),
        only in prop::option::of(prop::sample::select(vec!["a", "c"])),
    ) {
        let options = EvalOptions {
            only: only.map(String::from),
            rename: None,
            region: region.map(|places| ("x".into(), places)),
        };
        let judge = |as_features: bool| {
            let mut predicted = of_runs(&sides[0], ["a", "b", "c"], length);
            let mut truth = of_runs(&sides[1], ["b", "a", "d"], 12);
            if as_features {
                predicted.paths_to_features();
                truth.paths_to_features();
            }
            let mut outcome = evaluate(predicted, truth, &options).ok()?;
            outcome.rows.sort_by_key(|row| row.name.clone());
            Some(outcome)
        };
        prop_assert_eq!(judge(false), judge(true));
    }
}
