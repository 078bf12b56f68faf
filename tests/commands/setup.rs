//! `compile`, `new`, and the help that the command gives.

use crate::{COIN, assert_says, scratch};
use std::fs;

/// The first word of each line in one section of a help text.
fn listed<'a>(help: &'a str, heading: &str) -> Vec<&'a str> {
    let lines = help
        .lines()
        .skip_while(|line| line.trim() != heading)
        .skip(1);
    let entries = lines.take_while(|line| !line.trim().is_empty());
    entries
        .filter_map(|line| {
            line.strip_prefix("  ")?
                .split(' ')
                .next()
                .filter(|word| !word.is_empty())
        })
        .collect()
}

#[test]
fn a_compiled_model_gives_the_results_of_its_source() {
    let scratch = scratch();
    scratch.run("compile genes.hmm").ok();
    for command in ["score", "decode --format gff3", "posterior"] {
        let run = |model: &str| {
            scratch
                .run(&format!("{command} {model} --seq CCATGAAATAACC"))
                .ok()
        };
        assert_eq!(run("genes.hmmc"), run("genes.hmm"));
    }
    let bytes = fs::read(scratch.path("genes.hmmc")).unwrap();
    scratch.run("compile genes.hmmc -o again.hmmc").ok();
    assert_eq!(fs::read(scratch.path("again.hmmc")).unwrap(), bytes);
    scratch.write("cut.hmmc", &bytes[..bytes.len() / 2]);
    assert_says(
        &scratch.run("score cut.hmmc --seq A").fails(1),
        "cut.hmmc: the compiled model is cut short",
    );
}

#[test]
fn compile_writes_nothing_for_a_faulty_model() {
    let scratch = scratch();
    scratch.write(
        "wrong.hmm",
        format!("{COIN}expect probability \"H\" = 0.1\n"),
    );
    assert_says(&scratch.run("compile wrong.hmm").fails(1), "failed-expect");
    assert!(!scratch.path("wrong.hmmc").exists());
    assert_says(
        &scratch.run("compile coin.hmm -o strict.hmm").fails(2),
        "ends in .hmmc",
    );
}

#[test]
fn quiet_hides_warnings_and_color_can_be_forced() {
    let scratch = scratch();
    let messages = |flags: &str| {
        scratch
            .run(&format!("score strict.hmm --seq A {flags}"))
            .stderr
    };
    assert!(messages("").starts_with("warning") && !messages("").contains('\x1b'));
    assert!(messages("--color always").contains('\x1b'));
    assert_eq!(messages("--quiet"), "");
}

#[test]
fn every_starter_passes_check_under_its_new_name() {
    let scratch = scratch();
    let help = scratch.run("new --help").ok();
    let starters: Vec<_> = help
        .lines()
        .filter_map(|line| line.trim().strip_prefix("- ")?.split(':').next())
        .collect();
    assert!(starters.contains(&"casino"));
    for starter in starters
        .iter()
        .filter(|&&name| !["auto", "always", "never"].contains(&name))
    {
        scratch
            .run(&format!("new my-{starter}.v2 --from {starter}"))
            .ok();
        let file = format!("my-{starter}.v2.hmm");
        assert_says(
            &scratch.read(&file),
            &format!("\nmodel \"my-{starter}.v2\"\n"),
        );
        scratch.run(&format!("check --deny-warnings {file}")).ok();
    }
}

#[test]
fn new_never_overwrites() {
    let scratch = scratch();
    scratch.run("new casino").ok();
    assert_eq!(
        scratch.read("casino.hmm"),
        scratch.read("examples/casino.hmm")
    );
    assert_says(
        &scratch.run("new coin.hmm").fails(1),
        "coin.hmm exists already",
    );
    assert_eq!(scratch.read("coin.hmm"), COIN);
}

#[test]
fn every_command_has_examples_a_manual_page_and_a_place_in_the_reference() {
    let scratch = scratch();
    let (help, completions) = (
        scratch.run("--help").ok(),
        scratch.run("completions bash").ok(),
    );
    let reference = include_str!("../../docs/commands.md");
    scratch.run("man --into pages").ok();
    let commands = listed(&help, "Commands:");
    assert!(commands.contains(&"decode"));
    for command in commands.into_iter().filter(|&command| command != "help") {
        let help = scratch.run(&format!("{command} --help")).ok();
        assert_says(&help, &format!("hmmc {command}"));
        assert_says(&help, "Examples:");
        assert_says(&completions, command);
        assert_says(
            &scratch.read(&format!("pages/hmmc-{command}.1")),
            ".SH OPTIONS",
        );
        assert!(reference.contains(&format!("## {command}\n")), "{command}");
        let flags = help
            .lines()
            .filter(|line| line.trim().starts_with('-'))
            .flat_map(str::split_whitespace);
        for flag in flags.filter(|word| word.starts_with("--")) {
            assert!(
                reference.contains(
                    flag.trim_end_matches(|c: char| !c.is_alphabetic())
                        .split('[')
                        .next()
                        .unwrap()
                ),
                "{command} {flag}"
            );
        }
    }
}
