//! Counts to parameters, and parameters back to source.

pub mod annotation;
pub mod evaluate;
