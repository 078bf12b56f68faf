//! Sequences and annotations in, results out.
//!
//! `open` turns a file into text. `inputs` gives that to `reader` if it holds sequences, or else to
//! [`table`], and [`Records`] hands out the records in batches. [`live`] reads the same formats from
//! a pipe, one position at a time.

pub mod annotation;
pub mod comparison;
mod compress;
mod foreign;
mod gzip;
mod index;
mod inputs;
mod line_kind;
mod lines;
pub mod live;
mod open;
mod plain;
mod read_error;
mod reader;
mod records;
mod region;
pub mod results;
pub mod sequences;
pub mod table;
pub mod text;

pub use compress::{Compressor, has_extension, uncompressed};
pub(crate) use inputs::Inputs;
pub use open::{Text, open, open_path};
pub use read_error::ReadError;
pub use reader::Reader;
pub use records::{Batch, Records};
pub use region::Region;
