//! Help while writing a model: the formatter and the language server.

mod format;
mod walk;

pub use format::{FormatError, format};
