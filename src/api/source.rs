//! Compiling a model from its source text.

use super::load::{ModelFile, check_size};
use super::model::{Model, Shared};
use crate::driver::{self, Compiled, Setting};
use crate::error::{Diagnostics, Error, shown};
use crate::model::SourceModel;
use std::path::Path;

/// What messages call a source that came from no file.
const UNNAMED: &str = "model.hmm";

impl Model {
    /// Compiles source text. Like the commands that run a model, it runs no `expect` line.
    pub fn parse(source: &str) -> Result<Self, Error> {
        Self::parse_named(source, UNNAMED)
    }

    /// [`parse`](Self::parse) for text that came from a file. Messages name the file, and a model
    /// without a `model` statement is named after it.
    pub fn parse_named(source: &str, file: impl AsRef<Path>) -> Result<Self, Error> {
        let file = file.as_ref();
        Self::compiled(source, file, &default_name(file))
    }

    /// [`parse`](Self::parse), with new values for some `let` lines.
    pub fn parse_with(source: &str, settings: &[Setting]) -> Result<Self, Error> {
        Self::parse(&set(source, settings, UNNAMED.as_ref())?)
    }

    /// [`load`](Self::load), with new values for some `let` lines, as `--set` gives them. A compiled
    /// file is compiled again from the source that it holds.
    pub fn load_with(path: impl AsRef<Path>, settings: &[Setting]) -> Result<Self, Error> {
        if settings.is_empty() {
            return Self::load(path);
        }
        let (source, name) = read_source(path.as_ref(), settings)?;
        Self::compiled(&source, path.as_ref(), &name)
    }

    /// This model with new values for some `let` lines.
    pub fn with_settings(&self, settings: &[Setting]) -> Result<Self, Error> {
        let (tables, file) = (self.tables(), Path::new(&self.tables().name));
        Self::compiled(&set(&tables.source, settings, file)?, file, &tables.name)
    }

    fn compiled(source: &str, file: &Path, name: &str) -> Result<Self, Error> {
        let (Compiled { model, tables }, warnings) = compile(source, file, name)?;
        Ok(Self::new(Shared {
            source_model: model.into(),
            warnings,
            ..Shared::new(tables)
        }))
    }

    /// The warnings that the source gave. A model that was loaded from compiled bytes has none.
    pub fn warnings(&self) -> &Diagnostics {
        &self.shared.warnings
    }

    /// The model as it was written, which training and pictures need. For a model that was loaded
    /// from compiled bytes, the first call compiles the source that they hold.
    #[doc(hidden)]
    pub fn source_model(&self) -> Result<&SourceModel, Error> {
        let (known, tables) = (&self.shared.source_model, self.tables());
        if let Some(model) = known.get() {
            return Ok(model);
        }
        let (compiled, _) = compile(&tables.source, tables.name.as_ref(), &tables.name)?;
        Ok(known.get_or_init(|| compiled.model))
    }
}

fn compile(source: &str, file: &Path, name: &str) -> Result<(Compiled, Diagnostics), Error> {
    check_size(source.len(), file)?;
    let build = driver::compile(source, name);
    let has_any = !build.diagnostics.is_empty();
    let diagnostics = Diagnostics {
        file: shown(file),
        source: if has_any { source } else { "" }.into(),
        list: build.diagnostics,
    };
    match build.compiled {
        Some(compiled) => Ok((compiled, diagnostics)),
        None => Err(Error::Source(diagnostics)),
    }
}

/// The source in a `.hmm` or `.hmmc` file after some settings, and the name that the model has
/// without a `model` statement.
pub fn read_source(path: &Path, settings: &[Setting]) -> Result<(String, String), Error> {
    let (source, name) = match ModelFile::read(path)? {
        ModelFile::Source(source) => (source, default_name(path)),
        ModelFile::Compiled(tables) => (tables.source, tables.name),
    };
    Ok((set(&source, settings, path)?, name))
}

fn set(source: &str, settings: &[Setting], file: &Path) -> Result<String, Error> {
    let edited = driver::with_settings(source, settings);
    edited.map_err(|error| Error::Model(format!("{}: {error}", shown(file))))
}

/// The name of a model that has no `model` statement: its file's stem.
pub fn default_name(path: &Path) -> String {
    #[cfg(feature = "formats")]
    let path = crate::formats::uncompressed(path);
    let stem = path.file_stem().filter(|&stem| stem != "-");
    stem.map_or("model".into(), |stem| stem.to_string_lossy().into_owned())
}
