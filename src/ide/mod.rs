//! Help while writing a model: the formatter and the language server.
//!
//! Each feature takes an analysed text and byte offsets, and returns plain values. Only `server`
//! knows the protocol.

mod analysis;
mod complete;
mod format;
mod hover;
mod keywords;
mod outline;
mod rename;
mod server;
mod slot;

pub use format::{FormatError, format};
pub use server::{Ending, serve};
