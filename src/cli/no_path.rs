//! Records that a model cannot emit.

use super::output::Output;
use super::{Failure, terminal};
use crate::api::Model;
use crate::error::Error;
use crate::formats::sequences::Record;
use crate::runtime::NoPath;

/// Names each record without a path, while the command goes on with the others.
pub struct Skipped<'a> {
    model: &'a Model,
    any: bool,
}

impl<'a> Skipped<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, any: false }
    }

    /// The answer for a record, if it has one.
    pub fn check<T>(&mut self, record: &Record, outcome: Result<T, NoPath>) -> Option<T> {
        let report = |cause| self.report(self.model.no_path_in(record, cause));
        outcome.map_err(report).ok()
    }

    /// Names each record whose outcome is that it has no path.
    pub fn check_all<T>(&mut self, records: &[Record], outcomes: Vec<Result<T, NoPath>>) {
        for (record, outcome) in records.iter().zip(outcomes) {
            self.check(record, outcome);
        }
    }

    /// Names a record that is skipped.
    pub fn report(&mut self, error: Error) {
        terminal::error(error);
        self.any = true;
    }

    /// Keeps the results of the other records, and fails if any record was skipped.
    pub fn finish(self, output: Output) -> Result<(), Failure> {
        output.finish()?;
        self.outcome()
    }

    /// Fails if any record was skipped.
    pub fn outcome(self) -> Result<(), Failure> {
        (!self.any).then_some(()).ok_or(Failure::Reported)
    }
}
