//! Filtered rows as a table: the rows of the input, with a cell for each of the filter's columns.
//!
//! From a position that the model cannot emit, the rest of a record has no results.

use super::filter::{Filter, LiveFilter};
use crate::error::{Error, shown};
use crate::formats::live::{self, Arrived};
use crate::formats::results::jobs::keep;
use crate::formats::results::numbers::{Notation, push_numbers};
use crate::formats::results::table::TableWriter;
use crate::formats::sequences::{Record, evidence};
use crate::formats::table::ReadOptions;
use crate::runtime::{Evidence, NoPath};
use crate::tables::TrackKind;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;

/// Writes rows as they arrive.
struct LiveWriter<'a> {
    filter: &'a Filter,
    notations: Vec<Notation>,
    file: String,
    /// The number of the first record that may still go on, and from there on a filter for each
    /// record that is still possible.
    first: usize,
    records: Vec<Option<LiveFilter>>,
    has_header: bool,
}

impl Filter {
    /// How each column is written.
    pub fn notations(&self) -> Vec<Notation> {
        let tracks = self.model().tables().tracks.iter();
        let numbers = tracks.filter(|it| matches!(it.kind, TrackKind::Real | TrackKind::Count));
        let means = Vec::from_iter(numbers.map(|track| format!("next_{}", track.name)));
        let notation = |(index, name): (usize, &String)| match index.cmp(&self.labels()) {
            std::cmp::Ordering::Equal => Notation::Decimals,
            std::cmp::Ordering::Greater if means.contains(name) => Notation::Digits,
            _ => Notation::Probability,
        };
        self.names().iter().enumerate().map(notation).collect()
    }

    /// Writes whole records. Returns for each whether the model can emit it.
    pub fn write_table<E: From<Error> + From<io::Error>>(
        &self,
        records: &[Record],
        writer: &mut TableWriter,
        output: &mut impl Write,
    ) -> Result<Vec<Result<(), NoPath>>, E> {
        writer.write_numbers(records, output, |records, prepare, consume| {
            let mut evidence = evidence(records);
            let outcomes = self.cut_at_failures(&mut evidence)?;
            self.stream(&evidence, prepare, consume).map(|_| outcomes)
        })
    }

    /// Reads a pipe or a file, and writes and flushes each row as soon as its position has come.
    /// `report` gets an error for each record that the model cannot emit. Returns the warnings.
    pub fn write_live<E: From<Error> + From<io::Error>>(
        &self,
        path: &Path,
        options: &ReadOptions,
        output: &mut impl Write,
        mut report: impl FnMut(Error),
    ) -> Result<Vec<String>, E> {
        let mut writer = LiveWriter {
            filter: self,
            notations: self.notations(),
            file: shown(path),
            first: 0,
            records: Vec::new(),
            has_header: false,
        };
        let (mut outcome, mut text) = (Ok(()), Vec::new());
        let mut write = |arrived: &Arrived| -> Result<(), E> {
            text.clear();
            writer.push(arrived, &mut text, &mut report)?;
            output.write_all(&text)?;
            Ok(output.flush()?)
        };
        let mut take = |arrived: &Arrived| keep(&mut outcome, write(arrived));
        let warnings = live::read(self.model().tables(), path, options, &mut take);
        outcome.and_then(|()| Ok(warnings?))
    }

    /// Cuts each record before its first impossible position, since a stream would stop earlier.
    fn cut_at_failures(&self, records: &mut [Evidence]) -> Result<Vec<Result<(), NoPath>>, Error> {
        records.iter_mut().for_each(|record| record.open_end = true);
        let scores = self.model().with_gap(0).score_all(records)?;
        let mut outcomes = vec![Ok(()); records.len()];
        for (index, record) in records.iter_mut().enumerate() {
            if scores[index] == f64::NEG_INFINITY {
                outcomes[index] = self.stream(&[*record], |_| (), ControlFlow::Continue)?[0];
            }
            if let Err(cause) = outcomes[index] {
                *record = record.slice(0..cause.position);
            }
        }
        Ok(outcomes)
    }
}

impl LiveWriter<'_> {
    fn push(
        &mut self,
        arrived: &Arrived,
        out: &mut Vec<u8>,
        report: &mut impl FnMut(Error),
    ) -> Result<(), Error> {
        let (names, mut values) = (self.filter.names(), Vec::new());
        if !std::mem::replace(&mut self.has_header, true) {
            out.extend(arrived.header.with(names));
        }
        for run in &arrived.runs {
            if !arrived.is_table && run.record != self.first {
                (self.first, self.records) = (run.record, Vec::new());
            }
            let index = run.record - self.first;
            let count = self.records.len().max(index + 1);
            self.records.resize_with(count, || Some(self.filter.live()));
            values.clear();
            if let Some(live) = &mut self.records[index]
                && let Err(cause) = live.push(arrived.evidence(run.rows.clone()), &mut values)?
            {
                let row = run.rows.start + values.len() / names.len();
                let place = match arrived.line(row) {
                    Some(line) => format!("line {line} of {}", self.file),
                    None => format!("position {}", cause.position + 1),
                };
                let (model, values) = (self.filter.model(), arrived.evidence(row..row + 1));
                report(model.no_path_in_row(&run.name, values, &place, cause));
                self.records[index] = None;
            }
            if arrived.is_table {
                values.resize(run.rows.len() * names.len(), f64::NAN);
            }
            for (row, values) in run.rows.clone().zip(values.chunks_exact(names.len())) {
                out.extend_from_slice(arrived.text(row));
                push_numbers(values, &self.notations, arrived.header.dialect, out);
                out.push(b'\n');
            }
        }
        Ok(())
    }
}
