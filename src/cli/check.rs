//! `hmmc check`.

use super::failure::shown;
use super::output::Output;
use super::{Failure, load, terminal};
use crate::diagnostic::catalogue::counted;
use crate::diagnostic::{Diagnostic, Reporter};
use crate::driver;
use std::io::Write;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Find every problem in a model, and run its `expect` lines
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hmmc check casino.hmm
  hmmc check models/ --deny-warnings --format github")]
pub struct Args {
    /// A .hmm or .hmmc file, a folder (every .hmm under it), or - for standard input
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// How to print the problems
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// With the source lines, on standard error
    Human,
    /// One object a line, on standard output
    Json,
    /// Annotations for GitHub Actions, on standard output
    Github,
}

#[derive(Default)]
struct Tally {
    models: usize,
    expectations: usize,
    errors: usize,
    warnings: usize,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let mut tally = Tally::default();
    let mut lines = String::new();
    for argument in &args.models {
        for path in tally.or_report(model_files(argument)).unwrap_or_default() {
            let Some((source, name)) = tally.or_report(load::source(&path)) else {
                continue;
            };
            let build = driver::build(&source, &name);
            tally.add(&build);
            report(args.format, &path, &source, &build.diagnostics, &mut lines);
        }
    }
    let mut output = Output::stdout();
    let written = output
        .write_all(lines.as_bytes())
        .map_err(Failure::from)
        .and_then(|()| output.finish());
    // A reader that stops early must not turn a failed check into a passed one.
    tally.conclude(args.deny_warnings).and(written)
}

/// The path itself or, for a folder, every `.hmm` file under it in order of name.
pub(super) fn model_files(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let file = entry
            .map_err(|error| Failure::in_file(path, error))?
            .into_path();
        let is_model = file
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("hmm"));
        if is_model && file.is_file() {
            files.push(file);
        }
    }
    if files.is_empty() {
        return Err(Failure::in_file(
            path,
            "there is no .hmm file in this folder",
        ));
    }
    Ok(files)
}

/// Prints diagnostics for people, or adds them to the `lines` for standard output.
fn report(
    format: Format,
    path: &Path,
    source: &str,
    diagnostics: &[Diagnostic],
    lines: &mut String,
) {
    let write = match format {
        Format::Human => return load::print_diagnostics(path, source, diagnostics),
        Format::Json => Reporter::json,
        Format::Github => Reporter::github,
    };
    let name = shown(path);
    let reporter = Reporter::new(&name, source);
    lines.extend(
        diagnostics
            .iter()
            .map(|diagnostic| write(&reporter, diagnostic) + "\n"),
    );
}

impl Tally {
    /// A file that cannot be read is an error, but the others are still checked.
    fn or_report<T>(&mut self, outcome: Result<T, Failure>) -> Option<T> {
        self.errors += usize::from(outcome.is_err());
        outcome.map_err(Failure::report).ok()
    }

    fn add(&mut self, build: &driver::Build) {
        let errors = build
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error())
            .count();
        self.models += 1;
        self.errors += errors;
        self.warnings += build.diagnostics.len() - errors;
        self.expectations += build
            .compiled
            .as_ref()
            .map_or(0, |compiled| compiled.model.expectations.len());
    }

    fn conclude(&self, deny_warnings: bool) -> Result<(), Failure> {
        let (models, warnings) = (
            counted(self.models, "model"),
            counted(self.warnings, "warning"),
        );
        let and_warnings = if self.warnings > 0 {
            format!(", {warnings}")
        } else {
            String::new()
        };
        if self.errors > 0 {
            terminal::note(format!(
                "failed: {}{and_warnings}",
                counted(self.errors, "error")
            ));
            return Err(Failure::Reported);
        }
        if deny_warnings && self.warnings > 0 {
            return Err(Failure::Fault(format!(
                "{warnings}, and --deny-warnings is set"
            )));
        }
        let passed = match self.expectations {
            0 => String::new(),
            count => format!(", {} met", counted(count, "expectation")),
        };
        terminal::note(format!("ok: {models}{passed}{and_warnings}"));
        Ok(())
    }
}
