//! Other tools' models as `.hmm` source, and models as JSON.

mod chromhmm;
mod hmmer;
pub mod json;
mod problem;
mod source;
mod stochhmm;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::catalogue::shown;
use crate::driver;
use problem::Result;
pub use problem::{Imported, Problem};

/// How many of the compiler's errors are shown for a model that was read but is not valid.
const ERRORS_SHOWN: usize = 5;

const UNKNOWN_FORMAT: &str = "this is not a model that can be imported: a HMMER3 profile starts \
    with `HMMER3/`, a StochHMM model with `#STOCHHMM MODEL FILE`, and JSON with `{`; the second \
    line of a ChromHMM model starts with `probinit`";

/// Translates a HMMER3, StochHMM, ChromHMM or JSON model. `profile` picks one from a file of HMMER profiles.
pub fn import(text: &str, profile: Option<&str>) -> Result<Imported> {
    let start = text.trim_start();
    let mut warnings = Vec::new();
    let source = if start.starts_with("HMMER") {
        hmmer::import(text, profile)?
    } else if profile.is_some() {
        return Err("--profile is for HMMER files, and this is not one".into());
    } else if start.starts_with("#STOCHHMM") {
        stochhmm::import(text, &mut warnings)?
    } else if start.starts_with('{') {
        json::import(text)?
    } else if chromhmm::is_model(text) {
        chromhmm::import(text)?
    } else {
        return Err(UNKNOWN_FORMAT.into());
    };
    checked(Imported { source, warnings })
}

/// Leaves it to the compiler to find unknown names, wrong sums and the like.
fn checked(mut imported: Imported) -> Result<Imported> {
    let diagnostics = driver::build(&imported.source, "imported").diagnostics;
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|one| one.is_error());
    let describe = |diagnostic: &&Diagnostic| describe(diagnostic, &imported.source);
    if errors.is_empty() {
        let warnings = warnings.iter().map(describe).map(Problem::from);
        imported.warnings.extend(warnings);
        return Ok(imported);
    }
    let mut lines: Vec<String> = errors.iter().take(ERRORS_SHOWN).map(describe).collect();
    if errors.len() > ERRORS_SHOWN {
        lines.push(format!("and {} more", errors.len() - ERRORS_SHOWN));
    }
    let lines = lines.join("\n  ");
    Err(format!("the model is not valid:\n  {lines}").into())
}

/// A diagnostic with the start of its statement, as the user has no source to look it up in.
fn describe(diagnostic: &Diagnostic, source: &str) -> String {
    let start = source[..diagnostic.span.start].rfind('\n');
    let line = source[start.map_or(0, |end| end + 1)..].lines().next();
    let line = shown(line.unwrap_or_default().trim());
    format!("{}, in {line}", diagnostic.message)
}
