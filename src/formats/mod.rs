//! Sequences and annotations in, results out.

pub mod annotation;
