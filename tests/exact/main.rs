//! The ladder of exactness: brute force checks the reference, which checks the engine.

mod brute;
mod case;
mod engine;
mod hard;
mod judge;
mod laws;
mod random;
