//! Text to codes.

mod encoding;
mod letters;
mod rules;
mod tokens;

pub use encoding::Encoding;
pub(crate) use rules::Tally;
pub use rules::{Encoder, UnknownSymbol};
#[cfg(feature = "formats")]
pub(crate) use tokens::{Tokens, joined};
