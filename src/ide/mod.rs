//! Help while writing a model: the formatter and the language server.

mod format;
#[cfg(feature = "cli")]
mod queries;
#[cfg(feature = "cli")]
mod server;

pub use format::{FormatError, format};
#[cfg(feature = "cli")]
pub use server::{Ending, serve};
