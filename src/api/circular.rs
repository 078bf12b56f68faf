//! Decoding a circular sequence, such as a plasmid.
//!
//! The record is decoded with a copy of its end before it, and of its start after it. The path then
//! runs through the origin as through any other place. The segments that start inside the record
//! itself are kept, and one that crosses the origin ends past the record's length.

use super::model::Model;
use crate::error::Error;
use crate::runtime::segments::{Decoded, Report};
use crate::runtime::{Constraint, Evidence, NoPath, Run};
use crate::tables::{Codes, Tables};
use std::ops::Range;

/// The copy on each side is as long as the record, within these limits.
const MARGIN: Range<usize> = 1 << 11..1 << 17;

/// A circular record with its two margins.
pub struct Unrolled<'a> {
    symbols: Codes,
    constraint: Option<(&'a [Vec<bool>], Vec<Run>)>,
    /// Where the record itself lies.
    inside: Range<usize>,
}

impl Model {
    pub(super) fn check_circular(
        &self,
        has_several_paths: bool,
        report: Option<Report>,
    ) -> Result<(), Error> {
        let cause = if has_several_paths {
            "--circular gives one path, so it cannot go with --best or --sample"
        } else if report == Some(Report::AllStates) {
            "--circular cannot go with --silent"
        } else if self.tables().has_end {
            "--circular needs a model without `end`, since a circle has no end"
        } else if !self.tables().tracks.is_empty() {
            "--circular is for sequences of symbols, and the model has tracks"
        } else {
            return Ok(());
        };
        Err(Error::Usage(cause.into()))
    }
}

impl<'a> Unrolled<'a> {
    pub fn new(record: &Evidence<'a>, tables: &Tables) -> Result<Self, Error> {
        let (length, code_count) = (record.len(), tables.alphabet.code_count());
        if record.symbols.len() != length {
            let cause = "only symbols can be decoded as a circle";
            return Err(Error::Usage(cause.into()));
        }
        let margin = length.clamp(MARGIN.start, MARGIN.end) * usize::from(length > 0);
        let (mut symbols, mut runs) = (Codes::zeros(code_count, 0), Vec::new());
        while symbols.len() < length + 2 * margin {
            let done = symbols.len();
            let first = (done + length - margin % length) % length;
            let part = first..length.min(first + length + 2 * margin - done);
            let own = record.constraint.map_or(&[][..], |it| it.runs);
            runs.extend(Run::inside(own, &part).map(|run| Run {
                end: done + run.end,
                ..run
            }));
            symbols.append(record.symbols.slice(part));
        }
        Ok(Self {
            symbols,
            constraint: record.constraint.map(|it| (it.sets, runs)),
            inside: margin..margin + length,
        })
    }

    pub fn evidence(&self) -> Evidence<'_> {
        let constraint = self.constraint.as_ref();
        Evidence {
            constraint: constraint.map(|(sets, runs)| Constraint { sets, runs }),
            open_start: !self.inside.is_empty(),
            ..(&self.symbols).into()
        }
    }

    /// Turns what was found for [`evidence`](Self::evidence) into the outcome of the record itself.
    pub fn rolled_up(
        &self,
        mut outcome: Result<Vec<Decoded>, NoPath>,
    ) -> Result<Vec<Decoded>, NoPath> {
        let (margin, length) = (self.inside.start, self.inside.len());
        match &mut outcome {
            _ if length == 0 => {}
            Ok(paths) => (paths.iter_mut()).for_each(|path| path.keep_turn(&self.inside)),
            Err(dead) => dead.position = (dead.position + length - margin % length) % length,
        }
        outcome
    }
}
