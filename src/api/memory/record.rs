//! One record in memory, before and after it is checked.

use super::cells::{Cells, Numbers};
use crate::annotation::Mask;
use crate::diagnostic::catalogue::counted;
use crate::error::Error;
use crate::runtime::{Evidence, Values};
use crate::tables::{Codes, TrackRows};

/// One record, as a program holds it.
#[derive(Clone, Debug)]
pub enum Data<'a> {
    /// As `--seq` takes it.
    Text(&'a [u8]),
    /// One row after the other, each of `width` numbers. They are read as a [`Cells::Array`] is.
    Rows { numbers: Numbers<'a>, width: usize },
    /// One for each of [`Model::column_names`](crate::Model::column_names).
    Columns(Vec<Cells<'a>>),
    /// A record that is ready, such as one from a file or from [`Model::likelihoods`](crate::Model::likelihoods).
    Ready(Evidence<'a>),
}

/// A record that [`Model::observe`](crate::Model::observe) has checked. It borrows the caller's memory where it can.
#[derive(Clone, Debug)]
pub struct Observed<'a> {
    pub(super) borrowed: Evidence<'a>,
    pub(super) symbols: Option<Codes>,
    pub(super) rows: Option<TrackRows>,
    /// Only text has a mask.
    pub(super) mask: Option<Box<Mask>>,
}

impl Data<'_> {
    /// The number of values or of bytes, which tells roughly how much work the record is.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Rows { numbers, .. } => numbers.len(),
            Self::Columns(columns) => columns.iter().map(Cells::len).sum(),
            Self::Ready(evidence) => evidence.len(),
        }
    }
}

impl<'a> Observed<'a> {
    pub fn evidence(&self) -> Evidence<'_> {
        let mut evidence = self.borrowed;
        (self.symbols.iter()).for_each(|symbols| evidence.symbols = symbols.view());
        (self.rows.iter()).for_each(|rows| evidence.values = Values::Tracks(rows.view()));
        (self.mask.iter()).for_each(|mask| evidence.constraint = Some(mask.constraint()));
        evidence
    }

    /// The records that this one holds end to end, as hmmlearn's `lengths` describes them.
    pub fn split(&self, lengths: &[usize]) -> Result<Vec<Evidence<'_>>, Error> {
        let (whole, mut end) = (self.evidence(), 0);
        let total = (lengths.iter()).fold(0, |sum: usize, &length| sum.saturating_add(length));
        if total != whole.len() {
            return Err(Error::Input(format!(
                "the lengths sum to {total}, but the data has {}",
                counted(whole.len(), "position")
            )));
        }
        if whole.constraint.is_some() {
            let cause = "lengths cannot cut a record with masked bases; give a list of records";
            return Err(Error::Usage(cause.into()));
        }
        let next = |length| {
            end += length;
            whole.slice(end - length..end)
        };
        Ok(lengths.iter().map(next).collect())
    }

    /// A record that owns nothing.
    pub(super) fn of(borrowed: impl Into<Evidence<'a>>) -> Self {
        Self {
            borrowed: borrowed.into(),
            symbols: None,
            rows: None,
            mask: None,
        }
    }

    /// A record that borrows nothing.
    pub(super) fn owned(symbols: Option<Codes>, rows: Option<TrackRows>) -> Self {
        Self {
            symbols,
            rows,
            ..Self::of(Values::None)
        }
    }
}
