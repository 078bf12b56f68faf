//! Checking and converting the records of one call.

use super::cells::{Cells, Numbers};
use super::record::{Data, Observed};
use super::symbols::{Notes, SymbolReader};
use crate::annotation::Masker;
use crate::api::model::Model;
use crate::diagnostic::catalogue::{counted, listed, shown};
use crate::driver::observations;
use crate::formats::table::{SYMBOL, as_value};
use crate::runtime::Values;
use crate::tables::{Alphabet, BadValue, Tables, TrackKind, TrackRows};

/// Rows are converted this many at a time, so that they stay in the cache.
const ROWS_AT_ONCE: usize = 1 << 10;

/// Each column's name, and its alphabet if it holds symbols.
pub fn columns(tables: &Tables) -> impl Iterator<Item = (&str, Option<&Alphabet>)> {
    let own = (!tables.alphabet.is_absent()).then_some((SYMBOL, Some(&tables.alphabet)));
    own.into_iter()
        .chain(tables.tracks.iter().map(|track| match &track.kind {
            TrackKind::Symbols(alphabet) => (&*track.name, Some(alphabet)),
            _ => (&*track.name, None),
        }))
}

/// The records of one call, as they are read.
pub struct Reading<'m> {
    model: &'m Model,
    /// For each column, its reader if it holds symbols.
    readers: &'m [Option<SymbolReader>],
    /// For each column.
    notes: Vec<Notes>,
}

impl<'m> Reading<'m> {
    pub fn new(model: &'m Model, readers: &'m [Option<SymbolReader>]) -> Self {
        Self {
            model,
            readers,
            notes: vec![Notes::default(); readers.len()],
        }
    }

    pub fn record<'a>(&mut self, data: &Data<'a>) -> Result<Observed<'a>, String> {
        match data {
            Data::Ready(evidence) => Ok(Observed::of(*evidence)),
            Data::Text(text) => self.text(text),
            Data::Rows { numbers, width } => self.rows(*numbers, *width),
            Data::Columns(columns) => self.columns(columns),
        }
    }

    fn text<'a>(&mut self, text: &[u8]) -> Result<Observed<'a>, String> {
        if !self.model.tables().tracks.is_empty() {
            let read = observations::read(self.model.tables(), &String::from_utf8_lossy(text))?;
            return Ok(Observed::owned(Some(read.symbols), read.rows));
        }
        let encoder = self.model.encoder();
        let symbols = encoder.encode_into(text, &mut self.notes[0].tally);
        let symbols = symbols.map_err(|cause| encoder.explain(&cause))?;
        Ok(Observed {
            mask: Masker::of_text(self.model.tables(), text, symbols.len())?.map(Box::new),
            ..Observed::owned(Some(symbols), None)
        })
    }

    fn rows<'a>(&mut self, numbers: Numbers<'a>, width: usize) -> Result<Observed<'a>, String> {
        self.check_width(width)?;
        if !numbers.len().is_multiple_of(width) {
            return Err(format!("the last row has fewer than {width} numbers"));
        }
        let length = numbers.len() / width;
        if self.readers.iter().all(Option::is_none) {
            if let Numbers::F64(values) = numbers
                && let Some(rows) = self.model.row_format().borrow(values)
            {
                let rows = rows.map_err(|bad| self.explain(bad))?;
                return Ok(Observed::of(Values::Tracks(rows)));
            }
            let rows = self.track_rows(length, |rows, out| {
                numbers.write(rows.start * width..rows.end * width, out, 1)
            })?;
            return Ok(Observed::owned(None, Some(rows)));
        }
        if width == 1 {
            return self.columns(&[Cells::Array(numbers)]);
        }
        let column =
            |first| Vec::from_iter((0..length).map(|row| numbers.get(row * width + first)));
        let columns = Vec::from_iter((0..width).map(column));
        let cells = Vec::from_iter(columns.iter().map(|it| Cells::Array(Numbers::F64(it))));
        let Observed { symbols, rows, .. } = self.columns(&cells)?;
        Ok(Observed::owned(symbols, rows))
    }

    fn columns<'a>(&mut self, columns: &[Cells<'a>]) -> Result<Observed<'a>, String> {
        self.check_width(columns.len())?;
        self.check_lengths(columns)?;
        let (model, mut record) = (self.model, Observed::of(Values::None));
        let first_track = columns.len() - model.tables().tracks.len();
        match (self.readers, columns) {
            ([None], [Cells::Array(numbers) | Cells::Column(numbers)]) => {
                return self.rows(*numbers, 1);
            }
            ([Some(reader), ..], [cells, ..]) if first_track == 1 => match reader.borrow(cells) {
                Some(codes) => record.borrowed.symbols = codes,
                None => record.symbols = Some(reader.read(cells, &mut self.notes[0])?),
            },
            _ => {}
        }
        if first_track < columns.len() {
            record.rows = Some(self.tracks(columns, first_track)?);
        }
        Ok(record)
    }

    fn tracks(&mut self, columns: &[Cells], first_track: usize) -> Result<TrackRows, String> {
        let converted =
            (first_track..columns.len()).map(|index| self.track(&columns[index], index));
        let converted = converted.collect::<Result<Vec<_>, _>>()?;
        self.track_rows(columns[0].len(), |rows, out| {
            for (track, (cells, own)) in columns[first_track..].iter().zip(&converted).enumerate() {
                let numbers = match cells {
                    Cells::Array(numbers) | Cells::Column(numbers) if own.is_empty() => *numbers,
                    _ => Numbers::F64(own),
                };
                numbers.write(rows.clone(), &mut out[track..], converted.len());
            }
        })
    }

    /// The values of a track as the row format takes them. Empty if its cells are those already.
    fn track(&mut self, cells: &Cells, column: usize) -> Result<Vec<f64>, String> {
        let tracks = &self.model.tables().tracks;
        let values = match (&self.readers[column], cells) {
            (None, Cells::Array(_) | Cells::Column(_)) => Ok(Vec::new()),
            (None, _) => cells.numbers(&tracks[column + tracks.len() - self.readers.len()].kind),
            (Some(reader), _) => reader.read(cells, &mut self.notes[column]).map(|codes| {
                let any = reader.encoder.tokens.any;
                codes.view().iter().map(|it| as_value(it, any)).collect()
            }),
        };
        values.map_err(|cause| in_track(self.names()[column], cause))
    }

    /// `fill` writes the values of some rows.
    fn track_rows(
        &self,
        length: usize,
        fill: impl Fn(std::ops::Range<usize>, &mut [f64]),
    ) -> Result<TrackRows, String> {
        let (format, width) = (self.model.row_format(), self.model.tables().tracks.len());
        let mut rows = format.empty();
        format.reserve(&mut rows, length);
        let mut buffer = vec![0.0; ROWS_AT_ONCE.min(length) * width];
        for start in (0..length).step_by(ROWS_AT_ONCE) {
            let some = start..length.min(start + ROWS_AT_ONCE);
            let values = &mut buffer[..some.len() * width];
            fill(some, values);
            (format.extend(&mut rows, values)).map_err(|bad| self.explain(bad))?;
        }
        Ok(rows)
    }

    fn check_width(&self, width: usize) -> Result<(), String> {
        let wanted = self.readers.len();
        (width == wanted).then_some(()).ok_or_else(|| {
            format!(
                "the data has {}, but the model needs {wanted}: {}",
                counted(width, "column"),
                listed(self.names())
            )
        })
    }

    fn check_lengths(&self, columns: &[Cells]) -> Result<(), String> {
        let Some(other) = columns.iter().position(|it| it.len() != columns[0].len()) else {
            return Ok(());
        };
        let names = self.names();
        Err(format!(
            "{} has {}, but {} has {}",
            shown(names[0]),
            counted(columns[0].len(), "value"),
            shown(names[other]),
            columns[other].len()
        ))
    }

    fn names(&self) -> Vec<&'m str> {
        columns(self.model.tables()).map(|(name, _)| name).collect()
    }

    fn explain(&self, bad: BadValue) -> String {
        in_track(&self.model.tables().tracks[bad.track].name, bad)
    }

    pub fn warnings(&self) -> Result<Vec<String>, String> {
        let (all, mut warnings) = (self.readers.iter().zip(&self.notes), Vec::new());
        for ((reader, notes), (_, alphabet)) in all.zip(columns(self.model.tables())) {
            if let (Some(reader), Some(alphabet)) = (reader, alphabet) {
                warnings.extend(reader.encoder.judge(&notes.tally)?);
                warnings.extend(reader.doubt(notes, alphabet));
            }
        }
        Ok(warnings)
    }
}

fn in_track(name: &str, cause: impl std::fmt::Display) -> String {
    format!("track {}: {cause}", shown(name))
}
