//! Help while writing a model: the formatter and the language server.

mod format;

pub use format::{FormatError, format};
