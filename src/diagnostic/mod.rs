//! What is wrong with a model, as plain values that feed the terminal, CI and the editor alike.

#[doc(hidden)]
pub mod catalogue;
mod nearest;
mod problem;
mod report;

pub use nearest::nearest;
pub use problem::*;
pub use report::Reporter;
