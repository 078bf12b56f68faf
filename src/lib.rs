//! A small language for hidden Markov models, with its compiler and a fast, exact runtime.
//!
//! [`Model`] loads a model, and scores, decodes and generates with it. Most programs need nothing
//! else. With default features off it runs models that `hmmc compile` wrote, and no compiler, file
//! format or command is built.

mod api;
mod error;

pub use api::*;
#[cfg(feature = "compiler")]
pub use driver::Setting;
#[cfg(feature = "compiler")]
pub use error::Diagnostics;
pub use error::Error;
#[cfg(feature = "formats")]
pub use formats::{Records, sequences::Record, table::ReadOptions};
pub use runtime::segments::{Decoded, Report, Segment};
pub use runtime::{Evidence, NoPath};

pub mod families;
pub mod runtime;
pub mod tables;
mod vector;

// The hidden modules are public only for the binary and the tests.
#[cfg(feature = "compiler")]
#[doc(hidden)]
pub mod analysis;
#[cfg(feature = "compiler")]
pub mod annotation;
#[cfg(feature = "compiler")]
mod check;
#[cfg(feature = "compiler")]
#[doc(hidden)]
pub mod compile;
#[cfg(feature = "compiler")]
pub mod diagnostic;
#[cfg(feature = "compiler")]
pub mod driver;
#[cfg(feature = "compiler")]
#[doc(hidden)]
pub mod model;
#[cfg(feature = "compiler")]
pub mod reference;
#[cfg(feature = "compiler")]
#[doc(hidden)]
pub mod syntax;
#[cfg(feature = "compiler")]
pub mod train;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "formats")]
pub mod formats;
#[cfg(feature = "compiler")]
pub mod ide;
#[cfg(feature = "formats")]
pub mod import;
#[cfg(feature = "pictures")]
pub mod render;
#[cfg(feature = "formats")]
pub mod sketch;
