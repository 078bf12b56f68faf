//! What a table says of a record's positions, besides their values.

use super::coordinates::Coordinates;
use super::packed::PackedList;
use crate::tables::Codes;
use std::sync::Arc;

/// Where each position of a record came from, and its true label.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Origin {
    /// Set if the record is in genome coordinates.
    pub coordinates: Option<Coordinates>,
    /// The label column: some names, and an index into them for each position. The number of names
    /// stands for no label.
    pub labels: Option<(Arc<[String]>, Codes)>,
    /// The file's name, and the line of each position. Bins have none.
    pub(crate) lines: Option<(Arc<str>, PackedList)>,
}

impl Origin {
    /// Adds a row of a table, to the parts that are set.
    #[cfg(feature = "formats")]
    #[inline]
    pub(crate) fn push(&mut self, bases: super::spans::Span, label: Option<u32>, line: usize) {
        if let Some(coordinates) = &mut self.coordinates {
            coordinates.push(bases);
        }
        if let Some((names, codes)) = &mut self.labels {
            codes.extend([label.unwrap_or(names.len() as u32)]);
        }
        if let Some((_, lines)) = &mut self.lines {
            lines.push(line);
        }
    }

    /// A position as messages give it: its line in the file, or else its bases.
    pub fn describe(&self, record: &str, position: usize) -> Option<String> {
        let by_line = (self.lines.as_ref())
            .filter(|(_, lines)| position < lines.len())
            .map(|(file, lines)| format!("line {} of {file}", lines.get(position)));
        by_line.or_else(|| {
            let bases = self.coordinates.as_ref()?.iter_from(position).next()?;
            Some(format!("{record}:{}-{}", bases.start + 1, bases.end))
        })
    }
}
