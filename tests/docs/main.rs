//! Runs what README.md and the pages under docs/ show.
//!
//! The blocks of a page run in order in one scratch folder that holds a copy of `examples/`.
//!
//! - A `console` block has commands after `$ `, each followed by its standard output. A line of
//!   `...` skips any lines, and `...` at the end of a line skips the rest of it. Runs of spaces and
//!   tabs are alike, and so are numbers that agree to 1e-9, since processors round differently.
//!   A command must succeed, unless it shows an `error` or ends in `2>&1`.
//! - An `hmm` block must pass `hmmc check`. If it has a `model NAME` line, later commands find it
//!   as `NAME.hmm`.
//! - Other blocks, such as `sh` and `hmm fragment`, are not run.
//!
//! `PAGE=commands cargo test --test docs` runs only the pages with that in their name.

#[path = "../common/mod.rs"]
mod common;

use common::{Scratch, project_file};
use std::fs;
use std::path::PathBuf;

/// The runtime's own bound on the error of ln P.
const TOLERANCE: f64 = 1e-9;

struct Block {
    language: String,
    line: usize,
    lines: Vec<String>,
}

#[test]
fn the_docs_show_what_happens() {
    let wanted = std::env::var("PAGE").unwrap_or_default();
    let mut faults = Vec::new();
    for page in pages() {
        let name = page.file_name().unwrap().to_string_lossy();
        if !name.contains(&wanted) {
            continue;
        }
        let scratch = Scratch::new();
        for block in blocks(&fs::read_to_string(&page).unwrap()) {
            let found = match block.language.as_str() {
                "console" => run_console(&scratch, &block.lines),
                "hmm" => check_model(&scratch, &block.lines).into_iter().collect(),
                _ => Vec::new(),
            };
            faults.extend(
                found
                    .iter()
                    .map(|fault| format!("{name}:{}: {fault}", block.line)),
            );
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

#[test]
fn links_lead_to_files() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            let exists = target.contains("://") || page.with_file_name("").join(target).exists();
            assert!(exists, "{} links to {target}", page.display());
        }
    }
}

#[test]
fn output_is_compared_as_described() {
    let fit = |shown: &str, printed: &str| {
        fits(
            &Vec::from_iter(shown.lines()),
            &Vec::from_iter(printed.lines()),
        )
    };
    assert!(fit("a  1\n...\nd", "a\t1\nb\nc\nd"));
    assert!(fit("{\"p\":-1.00000000001}", "{\"p\":-1.00000000002}"));
    assert!(fit("ACG...", "ACGT"));
    assert!(!fit("a 1.001", "a 1.002"));
    assert!(!fit("a", "a\nb"));
    assert!(!fit("a\n...\nz", "a\nb"));
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(project_file("docs")).into_iter().flatten();
    let mut pages: Vec<_> = docs.map(|entry| entry.unwrap().path()).collect();
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.push(project_file("README.md"));
    pages.sort();
    pages
}

fn blocks(page: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut lines = page.lines().zip(1..);
    while let Some((opening, line)) = lines.next() {
        if let Some((indent, language)) = opening
            .split_once("```")
            .filter(|(indent, _)| indent.trim().is_empty())
        {
            let inside = lines.by_ref().take_while(|(text, _)| text.trim() != "```");
            let lines = inside
                .map(|(text, _)| text.strip_prefix(indent).unwrap_or(text).into())
                .collect();
            blocks.push(Block {
                language: language.trim().into(),
                line,
                lines,
            });
        }
    }
    blocks
}

fn check_model(scratch: &Scratch, lines: &[String]) -> Option<String> {
    let name = lines
        .iter()
        .find_map(|line| line.strip_prefix("model ")?.split_whitespace().next());
    let file = format!("{}.hmm", name.unwrap_or("unnamed"));
    let outcome = scratch
        .write(&file, lines.join("\n") + "\n")
        .run(&format!("check {file}"));
    (outcome.status != Some(0)).then_some(outcome.stderr + &outcome.stdout)
}

fn run_console(scratch: &Scratch, lines: &[String]) -> Vec<String> {
    let mut faults = Vec::new();
    for step in lines.chunk_by(|_, next| !next.starts_with("$ ")) {
        let continued = step.iter().take_while(|line| line.ends_with('\\')).count();
        let (command, shown) = step.split_at(continued + 1);
        let command = command.join("\n");
        let outcome = scratch.shell(
            command
                .strip_prefix("$ ")
                .expect("a console block starts with `$ `"),
        );
        let may_fail = command.ends_with("2>&1") || shown.iter().any(|line| line.contains("error"));
        let shown: Vec<_> = shown.iter().map(String::as_str).collect();
        if outcome.status != Some(0) && !may_fail {
            faults.push(format!(
                "{command}\nended with {:?}:\n{}",
                outcome.status, outcome.stderr
            ));
        } else if !fits(&shown, &Vec::from_iter(outcome.stdout.lines())) {
            let printed: Vec<_> = outcome.stdout.lines().take(shown.len() + 20).collect();
            faults.push(format!(
                "{command}\nprinted:\n{}\n{}",
                printed.join("\n"),
                outcome.stderr
            ));
        }
    }
    faults
}

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([dots, rest @ ..], _) if dots.trim() == "..." => {
            (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
        }
        ([line, rest @ ..], [other, others @ ..]) => is_alike(line, other) && fits(rest, others),
        _ => shown
            .iter()
            .chain(printed)
            .all(|line| line.trim().is_empty()),
    }
}

fn is_alike(shown: &str, printed: &str) -> bool {
    let tidy = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let (shown, printed) = (tidy(shown), tidy(printed));
    if let Some(start) = shown.strip_suffix("...") {
        return printed.starts_with(start);
    }
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let [shown, printed] = [&shown, &printed].map(|line| {
        Vec::from_iter(
            line.as_bytes()
                .chunk_by(|a, b| is_numeric(a) == is_numeric(b)),
        )
    });
    let decimal = |word: &[u8]| {
        str::from_utf8(word)
            .ok()
            .filter(|text| text.contains('.'))?
            .parse::<f64>()
            .ok()
    };
    let agree = |(a, b): (&&[u8], &&[u8])| {
        a == b
            || decimal(a)
                .zip(decimal(b))
                .is_some_and(|(a, b)| (a - b).abs() <= TOLERANCE * a.max(1.0))
    };
    shown.len() == printed.len() && shown.iter().zip(&printed).all(agree)
}
