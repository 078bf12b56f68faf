//! StochHMM models, as far as they have an exact equivalent.

mod file;
mod read;
mod write;

use super::problem::{Problem, Result};

pub fn import(text: &str, warnings: &mut Vec<Problem>) -> Result<String> {
    write::source(&read::file(text)?, warnings)
}
