//! A model as JSON: what `export` writes and `import` reads.

mod arrays;
mod document;
mod emissions;
mod export;
mod export_tracks;
mod pairs;
mod tied;
mod to_arrays;
mod tracks;
mod write;

pub use arrays::{Array, Arrays, EmissionArrays};
pub use document::Document;
pub use export::export;

use super::problem::{Problem, Result};

pub(super) fn import(text: &str) -> Result<String> {
    let document = serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |it| it.0);
        Problem::at(error.line(), format!("{cause} (column {})", error.column()))
    })?;
    write::source(&document)
}
