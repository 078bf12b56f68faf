//! Files to text and to models. Everywhere, `-` is standard input.

use super::failure::shown;
use super::{Failure, terminal};
use crate::api::load::read_text;
pub use crate::api::source::default_name;
use crate::api::source::read_source;
use crate::diagnostic::Diagnostic;
use crate::driver::{self, Build, Compiled};
use crate::formats::open_path;
use crate::runtime::InstructionSet;
use crate::{Model, Setting};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ModelFile {
    /// A .hmm source or a compiled .hmmc file
    #[arg(id = "model", value_name = "MODEL")]
    pub path: PathBuf,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(clap::Args)]
pub struct Settings {
    /// Give a `let` of the model another value, such as k=4 or stops=TAA,TAG
    #[arg(long, value_name = "NAME=VALUE", display_order = 100)]
    pub set: Vec<Setting>,
}

impl ModelFile {
    pub fn runnable(&self) -> Result<Model, Failure> {
        runnable(&self.path, &self.settings.set)
    }

    /// For commands that need the model as it was written, and its tables.
    pub fn compiled(&self) -> Result<Compiled, Failure> {
        let (source, name) = source(&self.path, &self.settings.set)?;
        accept(&self.path, &source, driver::compile(&source, &name))
    }
}

/// A whole text file. Bytes that are not UTF-8 become U+FFFD.
pub fn text(path: &Path) -> Result<String, Failure> {
    let file = open_path(path).map_err(|error| Failure::in_file(path, error))?;
    Ok(read_text(file, path)?)
}

/// The source of a model, and the name that it has without a `model` statement.
pub fn source(path: &Path, settings: &[Setting]) -> Result<(String, String), Failure> {
    Ok(read_source(path, settings)?)
}

/// The model in a source or compiled file, with its warnings printed. It follows `HMMC_SIMD`.
pub fn runnable(path: &Path, settings: &[Setting]) -> Result<Model, Failure> {
    let model = Model::load_with(path, settings)?;
    let warnings = model.warnings();
    terminal::diagnostics(&warnings.file, &warnings.source, &warnings.list);
    capped(model)
}

/// The same model, with no vector instructions beyond those that `HMMC_SIMD` names.
pub fn capped(model: Model) -> Result<Model, Failure> {
    let cap = std::env::var("HMMC_SIMD").unwrap_or_default();
    match cap.to_lowercase().as_str() {
        "" | "avx512" => Ok(model),
        "avx2" => Ok(model.with_instructions(InstructionSet::Avx2)),
        "baseline" => Ok(model.with_instructions(InstructionSet::Baseline)),
        _ => Err(Failure::Usage(format!(
            "HMMC_SIMD is `{cap}`, and must be avx512, avx2 or baseline"
        ))),
    }
}

/// Prints a build's diagnostics, and fails if any is an error.
pub fn accept(path: &Path, source: &str, build: Build) -> Result<Compiled, Failure> {
    terminal::diagnostics(&shown(path), source, &build.diagnostics);
    let is_sound = !build.diagnostics.iter().any(Diagnostic::is_error);
    build.compiled.filter(|_| is_sound).ok_or(Failure::Reported)
}
