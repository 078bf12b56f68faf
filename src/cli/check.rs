//! `hmmc check`.

use super::failure::shown;
use super::output::Output;
use super::{Failure, load, terminal};
use crate::diagnostic::catalogue::counted;
use crate::diagnostic::{Diagnostic, Reporter};
use crate::driver;
use crate::formats::has_extension;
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
    #[command(flatten)]
    settings: load::Settings,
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
            let Some((source, name)) = tally.or_report(load::source(&path, &args.settings.set))
            else {
                continue;
            };
            let build = driver::build(&source, &name);
            tally.add(&build);
            lines += &report(args.format, &path, &source, &build.diagnostics);
        }
    }
    let written = Output::stdout().finish_with(lines);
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
        let file = entry.map_err(|it| Failure::in_file(path, it))?.into_path();
        if has_extension(&file, &["hmm"]) && file.is_file() {
            files.push(file);
        }
    }
    if files.is_empty() {
        let cause = "there is no .hmm file in this folder";
        return Err(Failure::in_file(path, cause));
    }
    Ok(files)
}

/// Prints diagnostics for people, or returns them as lines for standard output.
fn report(format: Format, path: &Path, source: &str, diagnostics: &[Diagnostic]) -> String {
    let name = shown(path);
    let write = match format {
        Format::Json => Reporter::json,
        Format::Github => Reporter::github,
        Format::Human => {
            terminal::diagnostics(&name, source, diagnostics);
            return String::new();
        }
    };
    let reporter = Reporter::new(&name, source);
    String::from_iter(diagnostics.iter().map(|it| write(&reporter, it) + "\n"))
}

impl Tally {
    /// A file that cannot be read is an error, but the others are still checked.
    fn or_report<T>(&mut self, outcome: Result<T, Failure>) -> Option<T> {
        self.errors += usize::from(outcome.is_err());
        outcome.map_err(Failure::report).ok()
    }

    fn add(&mut self, build: &driver::Build) {
        let errors = build.diagnostics.iter().filter(|it| it.is_error()).count();
        self.models += 1;
        self.errors += errors;
        self.warnings += build.diagnostics.len() - errors;
        self.expectations += (build.compiled.as_ref()).map_or(0, |it| it.model.expectations.len());
    }

    fn conclude(&self, deny_warnings: bool) -> Result<(), Failure> {
        let warnings = counted(self.warnings, "warning");
        let and_warnings = match self.warnings {
            0 => String::new(),
            _ => format!(", {warnings}"),
        };
        if self.errors > 0 {
            let errors = counted(self.errors, "error");
            terminal::note(format!("failed: {errors}{and_warnings}"));
            return Err(Failure::Reported);
        }
        if deny_warnings && self.warnings > 0 {
            let cause = format!("{warnings}, and --deny-warnings is set");
            return Err(Failure::Fault(cause));
        }
        let models = counted(self.models, "model");
        let passed = match self.expectations {
            0 => String::new(),
            count => format!(", {} met", counted(count, "expectation")),
        };
        terminal::note(format!("ok: {models}{passed}{and_warnings}"));
        Ok(())
    }
}
