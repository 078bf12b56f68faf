//! A model to and from the forms that other programs take.

use super::model::Model;
use crate::error::Error;
use crate::formats::{Compressor, uncompressed};
use crate::import::Problem;
use crate::import::json::{self, Arrays, Document};
use std::io::Write;
use std::path::Path;

impl Model {
    /// The model that some arrays describe, with a source that can be read and trained.
    pub fn from_arrays(arrays: &Arrays) -> Result<Self, Error> {
        let source = arrays.source().map_err(refusal)?;
        Self::parse(&crate::ide::format(&source).unwrap_or(source))
    }

    /// The model's numbers, if plain arrays can hold them.
    pub fn to_arrays(&self) -> Result<Arrays, Error> {
        Arrays::of(&self.export()?).map_err(refusal)
    }

    /// What `hmmc export` writes as JSON.
    pub fn export(&self) -> Result<Document, Error> {
        Ok(json::export(self.source_model()?, self.tables()))
    }

    /// Writes the source, or the compiled file if the name ends in `.hmmc`. A further `.gz` or `.zst`
    /// compresses it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let write = || {
            let mut file = Compressor::new(path, Vec::new())?;
            match uncompressed(path).extension() == Some("hmmc".as_ref()) {
                true => file.write_all(&self.to_bytes())?,
                false => file.write_all(self.tables().source.as_bytes())?,
            }
            std::fs::write(path, file.finish()?)
        };
        write().map_err(Error::reading(path))
    }
}

fn refusal(problem: Problem) -> Error {
    Error::Model(problem.message)
}
