//! Sorting the rows of a table into records.

use super::echo::Echo;
use super::layout::Bounds;
use super::options::{Bin, KeepText, ReadOptions};
use super::resample::{NO_ZEROS, binned};
use super::rows::Table;
use super::shape::Form;
use crate::annotation::spans::{Span, WHOLE};
use crate::annotation::{Coordinates, Origin, PackedList};
use crate::formats::ReadError;
use crate::formats::sequences::Record;
use crate::tables::{Codes, RowFormat, Tables, TrackKind};
use std::sync::Arc;

/// What a table gave.
pub struct Gathered {
    /// Those that the region takes, if there is one.
    pub records: Vec<Record>,
    /// The name and the number of rows of every record.
    pub all: Vec<(String, usize)>,
    pub warnings: Vec<String>,
}

/// A record while its rows come.
struct Draft {
    record: Record,
    /// The rows or the bases that are wanted, and the number of rows so far.
    wanted: Span,
    seen: usize,
    /// Its index among the records that have a wanted row.
    kept: Option<usize>,
    /// The bases of its latest row.
    bases: Span,
}

/// Judges whether intervals can be positions as they are.
#[derive(Default)]
pub struct Evenness {
    /// The bases of the first row.
    width: Option<usize>,
    /// The first line that comes after a hole of whole bins, and whether any hole is not such.
    hole: Option<usize>,
    is_off_grid: bool,
}

/// Reads all the rows. `first` records came before this table.
pub fn gather(
    mut table: Table,
    tables: &Tables,
    options: &ReadOptions,
    file: &str,
    first: u64,
) -> Result<Gathered, ReadError> {
    let (form, bounds) = (table.layout.shape.form, table.layout.bounds.clone());
    if bounds.is_none() && (options.bin_width().is_some() || !options.tracks.is_empty()) {
        let cause = "--bin N and --track need a table in genome coordinates: with the columns \
                     `chrom` and `pos`, or `chrom`, `start` and `end`";
        return Err(cause.to_owned().into());
    }
    // For ChromHMM's files, `--bin` only says how many bases a row has.
    let bin_width = options.bin_width().filter(|_| !table.layout.is_binarized());
    let is_usual = form == Form::Rows && (bounds.is_none() || table.layout.by.is_some());
    let keeps_text =
        options.keep_text == KeepText::Always || options.keep_text == KeepText::IfUsual && is_usual;
    let has_rows = form != Form::Series && bin_width.is_none();
    let mut echo = (keeps_text && has_rows).then(|| Echo::new(&table, file));
    let (format, blank) = (RowFormat::new(&tables.tracks), blank_origin(&table, file));
    let (mut drafts, mut kept, mut evenness) = (Vec::new(), 0, Evenness::default());
    table.keys.first = first;
    while table.advance(&mut || ())? {
        for name in &table.keys.names[drafts.len()..] {
            let index = first + drafts.len() as u64;
            let mut record = Record::empty(name.clone(), index, tables, &format);
            let wanted = wanted(name, options);
            record.offset = if bounds.is_some() { 0 } else { wanted.start };
            record.columns_mut().origin = blank.clone();
            record.columns_mut().is_usually_table = is_usual;
            drafts.push(Draft {
                record,
                wanted,
                seen: 0,
                kept: None,
                bases: 0..0,
            });
        }
        let (draft, line) = (&mut drafts[table.keys.current], table.scanner.line);
        let place = match bounds {
            Some(_) => table.bases.clone(),
            None => draft.seen..draft.seen + 1,
        };
        draft.seen += 1;
        let before = std::mem::replace(&mut draft.bases, place.clone());
        if let Some(Bounds::Interval { .. }) = bounds {
            evenness.check(&before, &place, line, options.bin)?;
        }
        if place.end <= draft.wanted.start || place.start >= draft.wanted.end {
            continue;
        }
        draft.record.push(&table.values, tables, &format);
        (draft.record.columns_mut().origin).push(place, table.label, line);
        let index = *draft.kept.get_or_insert(kept);
        kept = kept.max(index + 1);
        if let Some(echo) = &mut echo {
            echo.push(table.text(), index);
        }
    }
    let mut warnings = table.finish()?;
    warnings.extend(evenness.warning(options.bin));
    warnings.extend((drafts.is_empty()).then(|| "there are no rows below the header".into()));
    let lengths = drafts.iter().map(|draft| draft.seen);
    let all = table.keys.names.into_iter().zip(lengths).collect();
    drafts.retain(|draft| draft.kept.is_some());
    drafts.sort_by_key(|draft| draft.kept);
    let is_bedgraph_in_bins = bin_width.is_some() && form == Form::BedGraph;
    warnings.extend((is_bedgraph_in_bins && omits_zeros(&drafts, tables)).then(|| NO_ZEROS.into()));
    let echo = echo.map(Arc::new);
    let finish = |Draft {
                      mut record, wanted, ..
                  }| {
        record.columns_mut().echo = echo.clone();
        match bin_width {
            Some(width) => binned(&record, tables, width, &wanted),
            None => Ok(record),
        }
    };
    Ok(Gathered {
        records: drafts.into_iter().map(finish).collect::<Result<_, _>>()?,
        all,
        warnings,
    })
}

/// The origin of a record that has no rows yet.
fn blank_origin(table: &Table, file: &str) -> Origin {
    let names = table.schema.labels.as_ref().map(|it| &it.names[..]);
    Origin {
        coordinates: (table.layout.bounds.as_ref()).map(|_| Coordinates::default()),
        labels: names.map(|names| (names.into(), Codes::zeros(names.len() + 1, 0))),
        lines: Some((file.into(), PackedList::default())),
    }
}

/// Whether an only track of counts has holes and no 0, as if the intervals of 0 were left out.
fn omits_zeros(drafts: &[Draft], tables: &Tables) -> bool {
    let format = RowFormat::new(&tables.tracks);
    let records = drafts.iter().map(|it| &it.record);
    let mut all_rows = records.clone().filter_map(Record::rows);
    matches!(&tables.tracks[..], [only] if only.kind == TrackKind::Count)
        && (records.filter_map(Record::coordinates)).any(Coordinates::has_holes)
        && !all_rows.any(|rows| (0..rows.len()).any(|row| format.value(rows, row, 0) == 0.0))
}

/// What the region takes of a record. Bins are read whole.
pub fn wanted(name: &str, options: &ReadOptions) -> Span {
    let Some(region) = &options.region else {
        return WHOLE;
    };
    let range = region.range_in(name).unwrap_or(0..0);
    let width = options.bin_width().unwrap_or(1);
    range.start / width * width..range.end.div_ceil(width).saturating_mul(width)
}

impl Evenness {
    /// Takes a row's bases, and those of its record's previous row, which are empty if it has none.
    #[inline]
    pub fn check(
        &mut self,
        before: &Span,
        bases: &Span,
        line: usize,
        bin: Option<Bin>,
    ) -> Result<(), String> {
        let width = *self.width.get_or_insert(bases.len());
        if bin == Some(Bin::Rows)
            || bases.start == before.end && before.len() == width && bases.len() <= width
        {
            return Ok(());
        }
        if bases.start < before.end {
            return Err(format!(
                "line {line}: this interval overlaps the one before it; if each row is one position, \
                 give --bin rows, or if the rows are of several samples, --by NAME"
            ));
        }
        // The last bin of a chromosome may be short.
        let odd = [before.len(), bases.len().max(width)]
            .into_iter()
            .find(|&it| it != width && it > 0);
        if let (None, Some(length)) = (bin, odd) {
            return Err(format!(
                "line {line}: the intervals differ in length ({width} and {length} bases), so say what \
                 one position is: --bin N for N bases, or --bin rows for one row"
            ));
        }
        self.is_off_grid |= !bases.start.is_multiple_of(width) || width == 1;
        self.hole = self.hole.or((!before.is_empty()).then_some(line));
        Ok(())
    }

    pub fn warning(&self, bin: Option<Bin>) -> Option<String> {
        let is_plain = bin.is_none() && !self.is_off_grid;
        let (line, width) = self.hole.zip(self.width).filter(|_| is_plain)?;
        Some(format!(
            "some bins have no row (first: before line {line}), and the rows around them count as \
             neighbours; with --bin {width}, those bins are positions with missing values"
        ))
    }
}
