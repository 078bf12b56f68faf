//! What `eval` gives.

use super::levels::{Agreement, Level};

/// How well predictions agree with the truth.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evaluation {
    /// The accuracy, if there is one, and then a row for each name and level.
    pub rows: Vec<Row>,
    /// What was done to make the files comparable.
    pub notes: Vec<String>,
    /// What may be a mistake.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: String,
    pub level: Level,
    pub agreement: Agreement,
}
