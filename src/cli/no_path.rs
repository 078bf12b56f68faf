//! Records that a model cannot emit.

use super::output::Output;
use super::{Failure, terminal};
use crate::formats::sequences::Record;
use crate::runtime::NoPath;
use crate::tables::Alphabet;

/// Names each record without a path, while the command goes on with the others.
pub struct Skipped<'a> {
    alphabet: &'a Alphabet,
    any: bool,
}

impl<'a> Skipped<'a> {
    pub fn new(alphabet: &'a Alphabet) -> Self {
        Self {
            alphabet,
            any: false,
        }
    }

    /// The answer for a record, if it has one.
    pub fn check<T>(&mut self, record: &Record, outcome: Result<T, NoPath>) -> Option<T> {
        let position = match outcome {
            Ok(answer) => return Some(answer),
            Err(NoPath { position }) => position,
        };
        let place = record.offset + position;
        let cause = if position < record.symbols.len() {
            let symbol = self.alphabet.spell(record.symbols.view().get(position));
            format!("no path reaches position {} (`{symbol}`)", place + 1)
        } else {
            format!("no path reaches `end` after position {place}, its last")
        };
        terminal::error(format!(
            "the model cannot emit record `{}`: {cause}",
            record.name
        ));
        self.any = true;
        None
    }

    /// Keeps the results of the other records, and fails if any record was skipped.
    pub fn finish(self, output: Output) -> Result<(), Failure> {
        output.finish()?;
        if self.any {
            Err(Failure::Reported)
        } else {
            Ok(())
        }
    }
}
