//! What an editor can ask about a model. Each query takes an analysed text and byte offsets, and
//! returns plain values. Only `server` knows the protocol.

pub mod analysis;
pub mod complete;
pub mod hover;
pub mod keywords;
pub mod outline;
pub mod rename;
mod slot;
