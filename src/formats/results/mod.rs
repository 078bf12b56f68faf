//! Writing what the commands find.

mod bed;
mod call;
mod coding;

mod genetic_code;
mod gff3;
pub(crate) mod jobs;
pub mod numbers;
pub mod paths;
pub mod posteriors;
pub mod summaries;
pub mod table;
pub mod values;
