//! A named sequence.

use super::table::{Echo, as_code};
use crate::annotation::{Coordinates, Mask, Origin};
use crate::runtime::{Evidence, Values};
use crate::tables::{Codes, RowFormat, Tables, TrackRows, TrackRowsRef, each_width};
use std::ops::Range;
use std::sync::Arc;

/// A sequence, or the part of one that a region takes.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Record {
    pub name: String,
    /// The number of records before it.
    pub index: u64,
    /// Where `symbols` starts in the whole sequence, from 0. In genome coordinates it is 0.
    pub offset: usize,
    /// Codes of the model's alphabet. Empty if it has none.
    pub symbols: Codes,
    /// Where the model's `mask` statement applies, if anywhere.
    pub(crate) mask: Option<Box<Mask>>,
    pub(crate) columns: Option<Box<Columns>>,
}

/// What a record has from a table, or from the files of its tracks.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Columns {
    pub rows: Option<TrackRows>,
    pub origin: Origin,
    /// The text of the table, which all its records share.
    #[serde(skip)]
    pub echo: Option<Arc<Echo>>,
    pub is_usually_table: bool,
}

impl Record {
    /// A whole sequence, which `index` records come before.
    pub fn new(name: String, index: u64, symbols: Codes) -> Self {
        Self {
            name,
            index,
            offset: 0,
            symbols,
            mask: None,
            columns: None,
        }
    }

    /// A record without positions, which [`push`](Self::push) then adds.
    pub(super) fn empty(name: String, index: u64, tables: &Tables, format: &RowFormat) -> Self {
        let mut record = Self::new(name, index, Codes::zeros(tables.alphabet.code_count(), 0));
        record.columns_mut().rows = (!tables.tracks.is_empty()).then(|| format.empty());
        record
    }

    /// Adds a position: the code of its symbol if the model has an alphabet, and then a value for
    /// each track. NaN is missing.
    #[inline]
    pub(super) fn push(&mut self, values: &[f64], tables: &Tables, format: &RowFormat) {
        let (symbol, values) = values.split_at(values.len() - tables.tracks.len());
        if let &[value] = symbol {
            self.symbols.extend([as_code(value, tables.alphabet.any())]);
        }
        if let Some(rows) = &mut self.columns_mut().rows {
            format.push(rows, values);
        }
    }

    #[inline]
    pub(crate) fn columns_mut(&mut self) -> &mut Columns {
        self.columns.get_or_insert_default()
    }

    /// The values of the model's tracks, if it has any. [`RowFormat`] reads them.
    pub fn rows(&self) -> Option<TrackRowsRef<'_>> {
        Some(self.columns.as_ref()?.rows.as_ref()?.view())
    }

    /// The coordinates and the labels that a table gave.
    pub fn origin(&self) -> Option<&Origin> {
        Some(&self.columns.as_ref()?.origin)
    }

    /// The bases of each position, if the record is in genome coordinates.
    pub fn coordinates(&self) -> Option<&Coordinates> {
        self.origin()?.coordinates.as_ref()
    }

    /// Where some positions lie in the whole sequence or on the chromosome, as BED gives it.
    #[inline]
    pub fn bases(&self, positions: &Range<usize>) -> Range<usize> {
        match self.coordinates() {
            Some(coordinates) => coordinates.bases(positions),
            None => self.offset + positions.start..self.offset + positions.end,
        }
    }

    /// Whether results are a table by default. They are for a table without genome coordinates.
    pub fn is_usually_table(&self) -> bool {
        self.columns.as_ref().is_some_and(|it| it.is_usually_table)
    }

    /// Keeps some positions of a whole sequence.
    pub(super) fn cut(&mut self, range: Range<usize>) {
        self.offset = range.start;
        self.mask.iter_mut().for_each(|mask| mask.cut(&range));
        each_width!(Codes, &mut self.symbols, list => {
            list.truncate(range.end);
            list.drain(..range.start.min(list.len()));
            list.shrink_to_fit();
        });
        if let Some(rows) = self.columns.as_mut().and_then(|it| it.rows.as_mut()) {
            let whole = rows.clone();
            rows.clear();
            rows.append(whole.view().slice(range));
        }
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        Evidence::from(self).len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<'a> From<&'a Record> for Evidence<'a> {
    fn from(record: &'a Record) -> Self {
        Self {
            values: record.rows().map_or(Values::None, Values::Tracks),
            constraint: record.mask.as_deref().map(Mask::constraint),
            ..(&record.symbols).into()
        }
    }
}

/// Records as a model takes them, with nothing known of their paths.
pub fn evidence(records: &[Record]) -> Vec<Evidence<'_>> {
    records.iter().map(Evidence::from).collect()
}

impl<'a> From<&'a Record> for crate::annotation::Sequence<'a> {
    fn from(record: &'a Record) -> Self {
        Self {
            name: &record.name,
            evidence: record.into(),
            region_start: Some(record.offset).filter(|&offset| offset > 0),
            origin: record.origin(),
        }
    }
}
