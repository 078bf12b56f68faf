//! A record's own values as the cells of a table.

use crate::formats::sequences::Record;
use crate::formats::table::{Dialect, Header, SEQUENCE, SYMBOL, as_code};
use crate::formats::text::Append;
use crate::runtime::draw::Sample;
use crate::runtime::{Evidence, Values};
use crate::tables::{Alphabet, RowFormat, State, Tables, TrackKind};
use std::ops::Range;

/// Writes tab-separated rows that the reader of tables reads back exactly.
#[derive(Debug)]
pub struct ValueWriter {
    names: Vec<String>,
    format: RowFormat,
    /// The cell for each code of the alphabet, if there is one.
    symbols: Option<Vec<Vec<u8>>>,
    tracks: Vec<Spelling>,
}

#[derive(Debug)]
enum Spelling {
    Real,
    Whole,
    /// The cell for each code, and the code of a missing symbol.
    Symbols(Vec<Vec<u8>>, u32),
}

/// A name as a cell, with the separator before it.
pub fn cell(name: &str, dialect: Dialect) -> Vec<u8> {
    let mut cell = vec![dialect.separator];
    dialect.push_text(name, &mut cell);
    cell
}

fn cells_of(alphabet: &Alphabet) -> Vec<Vec<u8>> {
    let word = |code| match alphabet.spell(code) {
        "?" if code == alphabet.any() => "",
        word => word,
    };
    (0..alphabet.code_count() as u32)
        .map(|code| cell(word(code), Dialect::TABS))
        .collect()
}

impl ValueWriter {
    pub fn new(tables: &Tables) -> Self {
        let spelling = |kind: &TrackKind| match kind {
            TrackKind::Real => Spelling::Real,
            TrackKind::Count | TrackKind::Flag => Spelling::Whole,
            TrackKind::Symbols(alphabet) => Spelling::Symbols(cells_of(alphabet), alphabet.any()),
        };
        let tracks = tables.tracks.iter();
        Self {
            names: tracks.clone().map(|track| track.name.clone()).collect(),
            format: RowFormat::new(&tables.tracks),
            symbols: (!tables.alphabet.is_absent()).then(|| cells_of(&tables.alphabet)),
            tracks: tracks.map(|track| spelling(&track.kind)).collect(),
        }
    }

    /// The header for some first columns, and then the values.
    pub fn header(&self, first: &[&str]) -> Header {
        let own = [first, self.symbols.as_ref().map_or(&[], |_| &[SYMBOL])].concat();
        let own = Header::new(self.names.clone(), Dialect::TABS).new_names(&own);
        Header::new([own, self.names.clone()].concat(), Dialect::TABS)
    }

    /// The header for [`push_rows`](Self::push_rows).
    pub fn header_of(&self, record: Option<&Record>) -> Header {
        match record.and_then(Record::coordinates) {
            Some(_) => self.header(&["chrom", "start", "end"]),
            None => self.header(&[SEQUENCE, "position"]),
        }
    }

    /// Appends the place and the values of each position. `finish` appends the rest of its line.
    pub fn push_rows(
        &self,
        record: &Record,
        positions: Range<usize>,
        out: &mut Vec<u8>,
        mut finish: impl FnMut(usize, &mut Vec<u8>),
    ) {
        let (name, evidence) = (cell(&record.name, Dialect::TABS), record.into());
        let mut bases = record.coordinates().map(|it| it.iter_from(positions.start));
        // The name and all but the last digit of the position serve for ten rows.
        let mut prefix = Vec::new();
        for position in positions {
            let shown = record.offset + position + 1;
            if let Some(bases) = bases.as_mut().and_then(Iterator::next) {
                out.extend_from_slice(&name[1..]);
                out.tab().integer(bases.start).tab().integer(bases.end);
            } else {
                if prefix.is_empty() || shown.is_multiple_of(10) {
                    name[1..].clone_into(&mut prefix);
                    prefix.tab().integer(shown).pop();
                }
                out.extend_from_slice(&prefix);
                out.push(b'0' + (shown % 10) as u8);
            }
            self.push_values(&evidence, position, out);
            finish(position, out);
        }
    }

    /// Appends the values at one position, with a tab before each.
    #[inline]
    pub fn push_values(&self, evidence: &Evidence, position: usize, out: &mut Vec<u8>) {
        if let Some(cells) = &self.symbols {
            match &cells[evidence.symbols.get(position) as usize][..] {
                // A copy of a known length needs no call.
                &[tab, letter] => out.extend_from_slice(&[tab, letter]),
                cell => out.extend_from_slice(cell),
            }
        }
        let Values::Tracks(rows) = evidence.values else {
            return;
        };
        for (track, spelling) in self.tracks.iter().enumerate() {
            let value = self.format.value(rows, position, track);
            match spelling {
                Spelling::Symbols(cells, any) => {
                    _ = out.bytes(&cells[as_code(value, *any) as usize])
                }
                _ if value.is_nan() => _ = out.text("\tNA"),
                Spelling::Whole if value < 10.0 => {
                    out.extend_from_slice(&[b'\t', b'0' + value as u8])
                }
                Spelling::Whole => _ = out.tab().text(itoa::Buffer::new().format(value as u64)),
                Spelling::Real => _ = out.tab().number(value),
            }
        }
    }
}

/// The table that `generate` writes.
#[derive(Debug)]
pub struct DrawnTable {
    values: ValueWriter,
    /// The name of the column of labels, and the cell for each node.
    labels: Option<(String, Vec<Vec<u8>>)>,
}

impl DrawnTable {
    /// `None` if sequences are FASTA: for a model without tracks, and no column of labels.
    pub fn new(tables: &Tables, label_column: Option<&str>, by_state: bool) -> Option<Self> {
        let name = |state: &State| match by_state {
            true => cell(&state.name, Dialect::TABS),
            false => cell(&tables.labels[state.label as usize], Dialect::TABS),
        };
        let cells = (tables.nodes.iter()).map(|node| name(&tables.states[node.state as usize]));
        let labels = label_column.map(|column| (column.into(), cells.collect()));
        (labels.is_some() || !tables.tracks.is_empty()).then(|| Self {
            values: ValueWriter::new(tables),
            labels,
        })
    }

    pub fn header(&self) -> String {
        let added = Vec::from_iter(self.labels.iter().map(|(name, _)| name.clone()));
        String::from_utf8_lossy(&self.values.header(&[SEQUENCE]).with(&added)).into()
    }

    /// Appends the rows of a block of one record.
    pub fn push(&self, name: &str, block: &Sample, out: &mut Vec<u8>) {
        let evidence = Evidence {
            values: (block.rows.as_ref()).map_or(Values::None, |rows| Values::Tracks(rows.view())),
            ..(&block.symbols).into()
        };
        for (position, node) in block.nodes.view().iter().enumerate() {
            self.values.push_values(&evidence, position, out.text(name));
            (self.labels.iter())
                .for_each(|(_, cells)| out.extend_from_slice(&cells[node as usize]));
            out.end_line();
        }
    }
}
