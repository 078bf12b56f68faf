//! The text of a table's rows, kept so that they can be written again with results.

use super::cells::{Cells, Dialect};
use super::rows::Table;
use crate::annotation::PackedList;
use crate::formats::compress::{has_extension, uncompressed};
use foldhash::HashSet;
use std::path::Path;

/// A table's header, and how to add columns to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub dialect: Dialect,
    names: Vec<String>,
    text: Vec<u8>,
}

/// The header and the rows of a table, as they were written.
#[derive(Debug, PartialEq)]
pub struct Echo {
    pub header: Header,
    text: Vec<u8>,
    /// For each row, where it starts in `text`, and its record's index among the table's records.
    starts: PackedList,
    records: PackedList,
    /// Whether the rows of each record are adjacent.
    pub is_in_order: bool,
    latest: usize,
}

impl Header {
    pub fn new(names: Vec<String>, dialect: Dialect) -> Self {
        let mut text = Vec::new();
        for (index, name) in names.iter().enumerate() {
            text.extend((index > 0).then_some(dialect.separator));
            dialect.push_text(name, &mut text);
        }
        Self {
            dialect,
            names,
            text,
        }
    }

    pub(in crate::formats) fn of(table: &Table, file: &str) -> Self {
        let shape = &table.layout.shape;
        let mut header = Self::new(shape.names.clone(), shape.dialect);
        if let Some((text, _)) = &shape.header {
            let (mut cells, width) = (Cells::default(), shape.names.len());
            let is_cut = cells.cut(text, true, shape.dialect, width).is_ok() && cells.len() > width;
            let is_aligned = shape.dialect.separator == b' ';
            header.text = match is_cut && !is_aligned {
                true => cells.first(text, width).into(),
                false => text.clone(),
            };
        }
        // A lone column does not show its separator.
        if shape.names.len() == 1 && has_extension(uncompressed(Path::new(file)), &["csv"]) {
            let has_commas = shape.dialect.has_decimal_commas;
            header.dialect.separator = if has_commas { b';' } else { b',' };
        }
        header
    }

    /// The header's line with more columns. A name that is taken gets `_2`, `_3`, … after it.
    pub fn with(&self, added: &[String]) -> Vec<u8> {
        let mut line = self.text.clone();
        for name in self.new_names(added) {
            line.push(self.dialect.separator);
            self.dialect.push_text(&name, &mut line);
        }
        line.push(b'\n');
        line
    }

    /// Names that differ from each other, and in any letter case from those of the header.
    pub(crate) fn new_names(&self, names: &[impl AsRef<str>]) -> Vec<String> {
        let taken: HashSet<_> = self.names.iter().map(|it| it.to_lowercase()).collect();
        let mut new = HashSet::default();
        let unique = |name: &str| {
            let mut choices =
                std::iter::once(name.to_owned()).chain((2..).map(|it| format!("{name}_{it}")));
            choices.find(|it| !taken.contains(&it.to_lowercase()) && new.insert(it.clone()))
        };
        names.iter().map(AsRef::as_ref).filter_map(unique).collect()
    }

    /// Whether the rows of another table can go under this header.
    pub fn suits(&self, other: &Self) -> bool {
        self.names == other.names && self.dialect.separator == other.dialect.separator
    }
}

impl Echo {
    pub(super) fn new(table: &Table, file: &str) -> Self {
        Self {
            header: Header::of(table, file),
            text: Vec::new(),
            starts: PackedList::default(),
            records: PackedList::default(),
            is_in_order: true,
            latest: 0,
        }
    }

    #[inline]
    pub(super) fn push(&mut self, row: &[u8], record: usize) {
        self.starts.push(self.text.len());
        self.text.extend_from_slice(row);
        self.records.push(record);
        self.is_in_order &= record >= std::mem::replace(&mut self.latest, record);
    }

    /// The text of each row, from this one on.
    pub fn rows_from(&self, row: usize) -> impl Iterator<Item = &[u8]> {
        let mut bounds = self.starts.iter_from(row).chain([self.text.len()]);
        let mut start = bounds.next().unwrap_or(0);
        bounds.map(move |end| &self.text[std::mem::replace(&mut start, end)..end])
    }

    /// The record of each row.
    pub fn records(&self) -> impl Iterator<Item = usize> {
        self.records.iter_from(0)
    }
}
