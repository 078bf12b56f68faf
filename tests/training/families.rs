//! Training the families of tracks, and tied numbers.

use crate::common::Scratch;
use crate::{Run, assert_within, train};
use hmmc::model::Role;

const EARTHQUAKES: &str = "examples/data/earthquakes.tsv";

/// `k` states in a loop.
fn regimes(tracks: &str, emits: &str, begin: &str, k: usize) -> String {
    format!(
        "track {tracks}\nlet k = {k}\nfor i in 1..k {{\n state s[i] emits {emits}\n s[i] -> {{s[i]: 0.8, _: rest}}\n}}\nbegin -> {begin}\n"
    )
}

fn ln_p(scratch: &Scratch, model: &str, data: &str) -> f64 {
    let table = scratch.run(&format!("score {model} {data} --total")).ok();
    let row = table.lines().nth(1).unwrap();
    row.split('\t').nth(2).unwrap().parse().unwrap()
}

/// The parameters of the first family of each state.
fn parameters(run: &Run) -> Vec<Vec<f64>> {
    let model = &run.model;
    let assignments = model.states.iter().map(|it| it.parts[0].assignments[0]);
    let distributions =
        assignments.map(|it| &model.distributions[model.assignments[it as usize].distribution]);
    distributions
        .map(|it| it.components[0].parameters.clone())
        .collect()
}

/// Zucchini and MacDonald (2009), table 4.1.
#[test]
fn the_textbooks_first_updates_on_the_earthquakes() {
    let scratch = Scratch::new();
    let source = regimes("count: count", "poisson(20 * i - 10)", "uniform", 2);
    scratch.write("in.hmm", source.replace("0.8", "0.9"));
    let run = train(
        &scratch,
        &format!("in.hmm {EARTHQUAKES} --pseudocount 0 --iterations 2"),
    );
    assert_within(&run.curve(), &[-413.27542, -343.76023, -343.13618], 1e-7);
}

/// Tables 4.1 and 4.2 of that book, and Cobb's change in the Nile.
#[test]
fn bare_families_reach_the_published_peaks_in_order() {
    let scratch = Scratch::new();
    let cases = [
        (
            "count: count",
            "poisson",
            "uniform",
            -341.8787,
            &[15.421, 26.018][..],
        ),
        (
            "count: count",
            "poisson",
            "stationary",
            -342.31827,
            &[15.472, 26.125],
        ),
        (
            "count: count",
            "poisson",
            "uniform",
            -328.52748,
            &[13.134, 19.713, 29.710],
        ),
        (
            "count: count",
            "poisson",
            "stationary",
            -329.46028,
            &[13.146, 19.721, 29.714],
        ),
        (
            "volume: real",
            "normal",
            "uniform",
            -629.80446,
            &[850.757, 1097.153],
        ),
    ];
    for (track, family, begin, peak, means) in cases {
        let data = if family == "normal" {
            "examples/data/nile.tsv"
        } else {
            EARTHQUAKES
        };
        scratch.write("in.hmm", regimes(track, family, begin, means.len()));
        let run = train(&scratch, &format!("in.hmm {data} --pseudocount 0"));
        assert_within(&[ln_p(&scratch, "out.hmm", data)], &[peak], 1e-6);
        assert_within(
            &Vec::from_iter(parameters(&run).iter().map(|it| it[0])),
            means,
            1e-3,
        );
        train(&scratch, &format!("in.hmm {data}"));
        assert!(
            ln_p(&scratch, "out.hmm", data) > peak - 1.5,
            "{family} {begin}"
        );
    }
}

/// Two states with each family, alone and mixed, with fixed and tied parameters and missing values.
const EMISSIONS: [(&str, &str, &str); 14] = [
    ("x: real", "normal(-1, 0.5)", "normal(2, 1.5)"),
    ("x: real", "normal(fixed -1.2, t)", "normal(2, t)"),
    ("x: real", "normal(t, 0.3)", "normal(t, 3)"),
    ("x: real", "lognormal(0, 0.4)", "lognormal(2, fixed 0.7)"),
    ("x: real", "{0: 0.1, gamma(0.5, 0.6): rest}", "gamma(6, 2)"),
    ("x: real", "gamma(fixed 1.2, 0.7)", "gamma(6, t)"),
    ("x: real", "vonmises(3.1, 2)", "vonmises(0.2, 6)"),
    (
        "x: real",
        "{normal(0, 0.3): 0.9, fixed normal(0, 4): rest}",
        "{normal(5, 1): t, normal(9, 1): rest}",
    ),
    (
        "x, y: real",
        "mvnormal([0, 1], [[1, 0.6], [0.6, 2]])",
        "mvnormal(fixed [4, -2], [[2, -1], [-1, 1]])",
    ),
    ("x: count", "{0: 0.3, poisson(3): rest}", "poisson(12)"),
    ("x: count", "negbinomial(4, 2)", "negbinomial(60, 5)"),
    ("x: count", "negbinomial(4, t)", "negbinomial(fixed 90, t)"),
    (
        "x, y, z: flag",
        "{_ ~ bernoulli(0.1)}",
        "{x ~ bernoulli(t), _ ~ bernoulli(0.85)}",
    ),
    ("x: {a, b, c}", "{a: t, _: rest}", "[0.05, 0.15, 0.8]"),
];

fn write_case(scratch: &Scratch, index: usize) {
    let (tracks, first, second) = EMISSIONS[index];
    let tied = if format!("{first}{second}").contains(" t")
        || first.contains("(t")
        || second.contains("(t")
    {
        "tied t = 0.6"
    } else {
        ""
    };
    let begin = ["fixed uniform", "stationary"][index % 2];
    let rows = [
        "a -> {a: 0.95, b: rest}\nb -> {b: 0.9, a: rest}",
        "tied stay = 0.93\na -> {a: stay, b: rest}\nb -> {b: stay, a: rest}",
    ][index / 2 % 2];
    let source = format!(
        "track {tracks}\n{tied}\nstate a emits {first}\nstate b emits {second}\nbegin -> {begin}\n{rows}\n"
    );
    let table = scratch
        .write("in.hmm", source)
        .run("generate in.hmm --length 500 --seed 3")
        .ok();
    let rows = table.lines().enumerate().map(|(row, line)| {
        let mut cells = Vec::from_iter(line.split('\t'));
        let column = table
            .lines()
            .next()
            .unwrap()
            .split('\t')
            .position(|it| it == "x")
            .unwrap();
        if row % 11 == 5 {
            cells[column] = "NA";
        }
        cells.join("\t") + "\n"
    });
    scratch.write("data.tsv", rows.collect::<String>());
}

#[test]
fn no_small_change_of_a_trained_number_raises_ln_p() {
    for index in 0..EMISSIONS.len() {
        let scratch = Scratch::new();
        write_case(&scratch, index);
        let run = train(&scratch, "in.hmm data.tsv --pseudocount 0 --tolerance 1e-9");
        let records = |model: &hmmc::Model| {
            Vec::from_iter(
                model
                    .read(scratch.path("data.tsv"))
                    .unwrap()
                    .map(Result::unwrap),
            )
        };
        let score = |text: &str| {
            let model = hmmc::Model::parse(text).unwrap();
            model.score(&records(&model)[0]).unwrap()
        };
        let (peak, mut tried) = (score(&run.text), 0);
        // Training writes its numbers with many digits, and leaves the fixed ones short.
        let numbers = run
            .text
            .split(|c: char| !c.is_ascii_digit() && !".e-".contains(c));
        for number in numbers.filter(|it| it.len() > 9) {
            for factor in [0.997, 1.003] {
                let moved = (number.parse::<f64>().unwrap() * factor).to_string();
                let text = run
                    .text
                    .replace(number, &moved)
                    .replace("-> {a: 0.", "-> normalize {a: 0.");
                if hmmc::Model::parse(&text).is_ok() {
                    assert!(score(&text) < peak + 1e-7, "{number} in\n{}", run.text);
                    tried += 1;
                }
            }
        }
        assert!(tried >= 2, "{}", run.text);
        let roles = |model: &hmmc::model::SourceModel| {
            let components = model.distributions.iter().flat_map(|it| &it.components);
            let roles = components.flat_map(|it| it.roles.clone());
            roles.filter(|&it| it != Role::Free).count()
        };
        assert_eq!(
            roles(&run.model),
            roles(&crate::compile(&scratch.read("in.hmm")).model),
            "{}",
            run.text
        );
    }
}

#[test]
fn the_objective_never_falls_with_any_family_or_method() {
    use hmmc::{Method, Model, TrainOptions};
    for index in 0..EMISSIONS.len() {
        let scratch = Scratch::new();
        write_case(&scratch, index);
        let model = Model::load(scratch.path("in.hmm")).unwrap();
        let records = Vec::from_iter(
            model
                .read(scratch.path("data.tsv"))
                .unwrap()
                .map(Result::unwrap),
        );
        for (method, iterations) in [
            (Method::BaumWelch, None),
            (Method::BaumWelch, Some(8)),
            (Method::Viterbi, None),
        ] {
            let options = TrainOptions {
                method,
                iterations,
                restarts: Some(2),
                ..TrainOptions::default()
            };
            for curve in model.train(&records, options).unwrap().history {
                let rises = curve
                    .steps
                    .windows(2)
                    .all(|it| it[1].objective >= it[0].objective - 1e-8);
                assert!(rises && curve.updates() > 0, "{index} {method:?} {curve:?}");
            }
        }
    }
}

#[test]
fn rounds_of_counts_files_give_the_model_of_one_run() {
    for index in [1, 4, 8, 10, 12] {
        let scratch = Scratch::new();
        write_case(&scratch, index);
        scratch.write(
            "more.tsv",
            scratch.run("generate in.hmm --length 1500 --seed 4").ok(),
        );
        train(&scratch, "in.hmm data.tsv more.tsv --iterations 2");
        for (model, flags) in [
            ("in", "--write-prior prior -o one.hmm"),
            ("one", "--prior prior -o two.hmm"),
        ] {
            for part in ["data", "more"] {
                scratch
                    .run(&format!(
                        "train {model}.hmm {part}.tsv --write-counts {part}.counts"
                    ))
                    .ok();
            }
            scratch
                .run(&format!(
                    "train {model}.hmm --counts data.counts more.counts {flags}"
                ))
                .ok();
        }
        assert_within(
            &[ln_p(&scratch, "two.hmm", "data.tsv")],
            &[ln_p(&scratch, "out.hmm", "data.tsv")],
            1e-8,
        );
    }
}

/// A third of the values are exactly 4, and the others lie around 2.
fn with_equal_values(unit: f64, shift: f64) -> String {
    let value = |row: u32| {
        if row % 30 < 10 {
            4.0
        } else {
            1.5 + f64::from(row * row % 97) / 97.0
        }
    };
    (0..150).fold("x\n".into(), |text, row| {
        format!("{text}{:e}\n", shift + unit * value(row))
    })
}

#[test]
fn no_width_collapses_and_the_fit_is_the_same_in_any_units() {
    let scratch = Scratch::new();
    for family in ["normal", "gamma", "lognormal", "mvnormal"] {
        scratch.write("in.hmm", regimes("x: real", family, "uniform", 2));
        let shift = if family.starts_with(['n', 'm']) {
            1e9
        } else {
            0.0
        };
        let fits = [(1.0, 0.0), (1e-12, 0.0), (1e15, 0.0), (1.0, shift)].map(|(unit, shift)| {
            scratch.write("data.tsv", with_equal_values(unit, shift));
            train(&scratch, "in.hmm data.tsv");
            ln_p(&scratch, "out.hmm", "data.tsv") + 150.0 * f64::ln(unit)
        });
        assert!(
            fits.iter()
                .all(|it| (it - fits[0]).abs() < 0.01 && *it < 250.0),
            "{family}: {fits:?}"
        );
    }
}

#[test]
fn states_that_lie_far_apart_keep_their_own_widths() {
    let scratch = Scratch::new();
    let value = |row: u32| f64::from(row / 50 % 2) * 1e6 + f64::from(row * 37 % 101) / 101.0;
    scratch.write(
        "data.tsv",
        (0..200).fold("x\n".to_owned(), |text, row| {
            format!("{text}{}\n", value(row))
        }),
    );
    scratch.write("in.hmm", regimes("x: real", "normal", "uniform", 2));
    let fitted = parameters(&train(&scratch, "in.hmm data.tsv"));
    assert_within(&[fitted[0][1], fitted[1][1]], &[0.29, 0.29], 0.02);
}

#[test]
fn a_mean_of_counts_reaches_0_only_without_the_prior() {
    let scratch = Scratch::new();
    let counts = "0\n".repeat(40) + &"9000\n12000\n15500\n".repeat(10);
    scratch.write("data.tsv", format!("x\n{counts}"));
    for family in ["poisson", "negbinomial"] {
        scratch.write("in.hmm", regimes("x: count", family, "uniform", 2));
        let guarded = parameters(&train(&scratch, "in.hmm data.tsv"));
        assert!((1e-3..0.1).contains(&guarded[0][0]), "{guarded:?}");
        let plain = parameters(&train(&scratch, "in.hmm data.tsv --pseudocount 0"));
        assert_within(&[plain[0][0], plain[1][0]], &[0.0, 36500.0 / 3.0], 1e-6);
    }
}

#[test]
fn labels_give_each_bare_family_the_numbers_of_its_own_rows() {
    let scratch = Scratch::new();
    scratch.write(
        "data.tsv",
        "x\twho\n1\thigh\n3\thigh\n-5\tlow\n-9\tlow\nNA\tlow\n",
    );
    scratch.write("in.hmm", "track x: real\nstate high emits normal\nstate low emits normal\nbegin -> uniform\nhigh -> uniform\nlow -> uniform\n");
    let run = train(
        &scratch,
        "in.hmm data.tsv --label-column who --pseudocount 0",
    );
    assert_within(&parameters(&run).concat(), &[2.0, 1.0, -7.0, 2.0], 1e-9);
}

#[test]
fn the_written_source_keeps_loops_tied_rows_and_the_null_model() {
    let scratch = Scratch::new();
    let source = "\
alphabet {A, B}
track x: real
let centre = 0
tied noise = 1  # one for all
tied p = 0.6
tied stay = 0.9
emission wide = {normal(fixed centre, 3): 0.5, fixed normal(0, 9): rest}
for i in 1..2 {
    state level[i] emits fixed uniform with {x ~ normal(fixed 5 * i, noise)}
    level[i] -> {level[i]: stay, _: rest}
}
state other emits order 1 {A: {A: p, B: rest}, B: [0.3, 0.7]} with {x ~ wide}
other -> {other: stay, _: rest}
begin -> fixed uniform
null uniform with {x ~ wide}
";
    scratch.write("in.hmm", source);
    scratch.write(
        "data.tsv",
        scratch.run("generate in.hmm --length 300 --seed 1").ok(),
    );
    let text = train(&scratch, "in.hmm data.tsv --iterations 3").text;
    // The last digits depend on the processor.
    let is_digit = |c: char| c.is_ascii_digit();
    let chars = Vec::from_iter(text.chars());
    let runs = chars.chunk_by(|&a, &b| is_digit(a) == is_digit(b));
    let short = runs.flat_map(|run| {
        &run[..if is_digit(run[0]) {
            run.len().min(4)
        } else {
            run.len()
        }]
    });
    insta::assert_snapshot!(short.collect::<String>());
}

#[test]
fn a_range_of_settings_writes_the_best_model_by_bic() {
    let scratch = Scratch::new();
    scratch.write(
        "in.hmm",
        regimes("count: count", "poisson", "stationary", 9),
    );
    let table = scratch
        .run(&format!(
            "train in.hmm {EARTHQUAKES} --set k=2..4 --pseudocount 0 -o out.hmm"
        ))
        .ok();
    let rows = Vec::from_iter(table.lines().map(|it| Vec::from_iter(it.split('\t'))));
    assert_eq!(rows[0], ["k", "ln_p", "parameters", "aic", "bic", "best"]);
    // The first two follow from the published ln P.
    let bic = Vec::from_iter(rows[1..].iter().map(|it| it[4].parse().unwrap()));
    assert_within(&bic, &[703.3, 701.0, 730.4], 1e-3);
    assert_eq!(
        Vec::from_iter(rows[1..].iter().map(|it| it[5])),
        ["no", "yes", "no"]
    );
    assert_eq!(
        crate::compile(&scratch.read("out.hmm")).model.states.len(),
        3
    );
}

#[test]
fn what_cannot_be_trained_has_its_cause() {
    let scratch = Scratch::new();
    let cases = [
        (
            "normal(2 * i, 0.3)",
            with_equal_values(1.0, 0.0),
            "--pseudocount 0",
            1,
        ),
        ("gamma", "x\n1.5\n0\n2\n".into(), "", 1),
        ("lognormal", "x\n-1\nNA\n".into(), "", 1),
        ("normal", "x\n1\n2\n".into(), "--set k=4..2", 2),
        (
            "normal",
            "x\n1\n2\n".into(),
            "--set k=2..3 --write-counts counts",
            2,
        ),
    ];
    let errors = cases.map(|(family, data, flags, status)| {
        scratch
            .write("in.hmm", regimes("x: real", family, "uniform", 2))
            .write("data.tsv", data);
        scratch
            .run(&format!("train in.hmm data.tsv --quiet {flags}"))
            .fails(status)
    });
    let elsewhere = scratch.run("score in.hmm data.tsv --set k=2..3").fails(1);
    insta::assert_snapshot!(errors.concat() + &elsewhere);
}

#[test]
fn on_much_data_the_starts_are_compared_on_a_sample() {
    let scratch = Scratch::new();
    scratch.write(
        "true.hmm",
        regimes("x: count", "poisson(4 * i)", "uniform", 3),
    );
    scratch.write(
        "data.tsv",
        scratch
            .run("generate true.hmm --length 140000 --seed 1")
            .ok(),
    );
    scratch.write("in.hmm", regimes("x: count", "poisson", "uniform", 3));
    let [one, two] =
        [1, 2].map(|threads| train(&scratch, &format!("in.hmm data.tsv --threads {threads}")));
    assert_within(
        &parameters(one.reports("on a sample")).concat(),
        &[4.0, 8.0, 12.0],
        0.02,
    );
    assert_eq!(one.text, two.text);
}

#[test]
fn spare_states_keep_sensible_numbers() {
    let scratch = Scratch::new();
    scratch.write("zeros.tsv", format!("x\n{}", "0\n".repeat(50)));
    scratch.write("in.hmm", regimes("x: count", "negbinomial", "uniform", 2));
    let fitted = parameters(&train(&scratch, "in.hmm zeros.tsv")).concat();
    assert!(
        fitted.iter().all(|it| (1e-3..200.0).contains(it)),
        "{fitted:?}"
    );
    // Nearly every start gives the equal values a state, and one that parts no states must not win.
    scratch.write("data.tsv", with_equal_values(1.0, 0.0));
    scratch.write("in.hmm", regimes("x: real", "normal", "uniform", 5));
    train(&scratch, "in.hmm data.tsv");
    assert!(ln_p(&scratch, "out.hmm", "data.tsv") > 0.0);
}

#[test]
fn missing_columns_are_named_and_leave_nothing_to_learn() {
    let scratch = Scratch::new();
    let family = "{x ~ normal(i, 1), y ~ poisson(i)}";
    let source = regimes("x: real\ntrack y: count", family, "uniform", 2);
    scratch.write("in.hmm", source);
    scratch.write("some.tsv", "x\ty\n1\tNA\n2.5\tNA\n");
    scratch.write("none.tsv", "x\ty\nNA\tNA\nNA\tNA\n");
    let log = scratch.run("train in.hmm some.tsv").stderr;
    assert!(
        log.contains("warning: every value of `y` is missing"),
        "{log}"
    );
    for input in ["in.hmm none.tsv", "examples/lambda.hmm --seq NNNN"] {
        let error = scratch.run(&format!("train {input}")).fails(1);
        assert!(
            error.contains("every value in the data is missing"),
            "{error}"
        );
    }
    // One file among several may hold nothing.
    scratch
        .run("train in.hmm none.tsv --write-counts counts")
        .ok();
}

#[test]
fn the_first_round_of_counts_gives_bare_families_their_numbers() {
    let scratch = Scratch::new();
    let source = regimes(
        "x: real\ntrack y: count",
        "{x ~ normal, y ~ poisson}",
        "uniform",
        2,
    );
    let rows = |rows: std::ops::Range<u32>| {
        let row = |row: u32| format!("{}.{}\t{}\n", row / 20 % 2 * 9, row % 7, row % 3);
        format!("x\ty\nNA\t1\n{}", String::from_iter(rows.map(row)))
    };
    scratch.write("in.hmm", source);
    scratch
        .write("a.tsv", rows(0..20))
        .write("b.tsv", rows(20..90));
    // This file alone has no value to start `x` from.
    scratch.write("c.tsv", rows(0..0));
    let round = |model: &str, flags: &str| {
        for part in ["a", "b", "c"] {
            let command = format!("train {model} {part}.tsv --write-counts {part}.counts");
            scratch.run(&command).ok();
        }
        let command = format!("train {model} --counts a.counts b.counts c.counts {flags}");
        scratch.run(&command).ok();
    };
    round("in.hmm", "--write-prior prior -o start.hmm");
    round("start.hmm", "--prior prior -o one.hmm");
    for (model, updates) in [("start.hmm", 0), ("one.hmm", 1)] {
        let arguments = format!("in.hmm a.tsv b.tsv c.tsv --iterations {updates}");
        train(&scratch, &arguments);
        let [found, wanted] = [model, "out.hmm"].map(|it| ln_p(&scratch, it, "b.tsv"));
        assert_within(&[found], &[wanted], 1e-8);
    }
}
