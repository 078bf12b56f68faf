//! Writing what `score`, `decode` and `posterior` find.

mod gff3;
pub mod paths;
pub mod posteriors;
pub mod scores;
