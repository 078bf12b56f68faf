//! An answer, before it is printed or drawn.

use super::product::Product;
use super::question::Scale;
use super::table::Table;
use crate::render::canvas::shown;
use itertools::Itertools;
use serde_json::{Value, json};

/// An answer, ready to be printed or drawn.
pub struct Explanation {
    pub(super) title: String,
    /// What is observed at each column. The first column stands before any symbol, and has none.
    pub(super) symbols: Vec<String>,
    /// What those are called: `symbol`, or the names of the tracks.
    pub(super) observed: String,
    /// The position of the first column.
    pub(super) offset: usize,
    pub(super) work: Work,
    pub(super) scale: Scale,
    pub(super) ln_p: f64,
    /// The result, or where and why the last path died.
    pub(super) conclusions: Vec<String>,
    /// How to read the table.
    pub(super) notes: Vec<String>,
    /// The first position that no path reaches, from 1.
    pub(super) dies_at: Option<usize>,
}

pub enum Work {
    Table(Table),
    Product(Product),
}

impl Explanation {
    /// The position of a column and its symbol, as they are shown.
    pub(super) fn heading(&self, column: usize) -> [String; 2] {
        [
            (self.offset + column).to_string(),
            shown(&self.symbols[column]),
        ]
    }

    /// The same numbers with all their digits.
    pub fn json(&self) -> Value {
        let (key, work, path) = match &self.work {
            Work::Table(table) => ("table", table.json(self.scale), table.path().collect_vec()),
            Work::Product(product) => ("factors", product.json(), product.path().collect_vec()),
        };
        let symbols = &self.symbols[1..];
        json!({"symbols": symbols, "ln_p": self.ln_p, key: work, "path": path, "dies_at": self.dies_at})
    }
}
