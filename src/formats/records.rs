//! The records of all the inputs, one after the other, in batches.

use super::inputs::Inputs;
use super::sequences::Record;
use crate::error::Error;
use std::collections::VecDeque;

/// A batch is full at this many positions or records.
const BATCH_POSITIONS: usize = 1 << 20;
const BATCH_RECORDS: usize = 1 << 14;
/// The next batch is read while one is run only up to this size, so that two long records are
/// never in memory together.
const READ_AHEAD_POSITIONS: usize = 1 << 24;

/// The records of some files. Take them one by one as an iterator, or in batches that suit the
/// `_all` methods of [`Model`](crate::Model). The records of one table are never split between batches.
pub struct Records {
    inputs: Inputs,
    positions: u64,
    /// The records that are read but not handed out, and how the input ended if it has.
    ready: VecDeque<Record>,
    end: Option<Result<(), Error>>,
}

/// Records that follow one another. Where a batch ends depends on the input alone.
pub struct Batch {
    pub records: Vec<Record>,
    /// What the user should be told about the input.
    pub warnings: Vec<String>,
    /// A guess at the positions in all the inputs, for a progress bar.
    pub estimated_total: u64,
}

impl Records {
    pub(crate) fn new(inputs: Inputs) -> Self {
        Self {
            inputs,
            positions: 0,
            ready: VecDeque::new(),
            end: None,
        }
    }

    /// The next record, which stays the next. There is none at the end, or before a fault.
    pub fn peek(&mut self) -> Option<&Record> {
        self.fill();
        self.ready.front()
    }

    /// Reads all the records that are left, and keeps them to be handed out as one batch.
    pub fn hold_all(&mut self) -> Result<&[Record], Error> {
        let mut all = VecDeque::new();
        while self.end.is_none() || !self.ready.is_empty() {
            self.fill();
            all.append(&mut self.ready);
        }
        self.end.replace(Ok(())).transpose()?;
        self.ready = all;
        Ok(self.ready.make_contiguous())
    }

    /// What the user should be told about the input that was read since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.inputs.warnings)
    }

    /// The positions in all the inputs, if they are so few that one batch holds them.
    pub fn length_if_short(&mut self) -> Option<u64> {
        self.fill();
        self.end.as_ref().map(|_| self.positions)
    }

    /// Gives each batch to `run`, while another thread reads the next. The records that come
    /// before a fault in the input are run before it is returned.
    pub fn for_each_batch<E: From<Error>>(
        mut self,
        mut run: impl FnMut(Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        loop {
            self.fill();
            let batch = Batch {
                records: std::mem::take(&mut self.ready).into(),
                warnings: self.take_warnings(),
                estimated_total: self.inputs.estimated_total(self.positions),
            };
            if let Some(end) = self.end.take() {
                run(batch)?;
                return Ok(end?);
            }
            let positions: usize = batch.records.iter().map(Record::len).sum();
            rayon::in_place_scope(|scope| {
                if positions <= READ_AHEAD_POSITIONS && rayon::current_num_threads() > 1 {
                    scope.spawn(|_| self.fill());
                }
                run(batch)
            })?;
        }
    }

    /// Reads the next batch, unless some records are ready.
    fn fill(&mut self) {
        if !self.ready.is_empty() {
            return;
        }
        let full = self.positions + BATCH_POSITIONS as u64;
        while self.end.is_none() && self.positions < full && self.ready.len() < BATCH_RECORDS {
            let before = self.ready.len();
            match self.inputs.read_into(&mut self.ready) {
                Ok(true) => {
                    let new = self.ready.range(before..);
                    self.positions += new.map(|record| record.len() as u64).sum::<u64>();
                }
                other => self.end = Some(other.map(drop)),
            }
        }
    }
}

impl Iterator for Records {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.fill();
        match self.ready.pop_front() {
            Some(record) => Some(Ok(record)),
            None => self.end.replace(Ok(()))?.err().map(Err),
        }
    }
}
