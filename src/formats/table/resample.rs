//! Giving each position the mean of the intervals that overlap it.

use super::schema::{as_code, as_value};
use crate::annotation::Coordinates;
use crate::annotation::spans::{Span, shared};
use crate::formats::sequences::Record;
use crate::tables::{Codes, RowFormat, Tables, TrackKind};

/// The most bins in a record, and the most values in them.
const MOST_VALUES: usize = 1 << 30;

pub const NO_ZEROS: &str = "no count is 0, and the bases without an interval count as missing; if \
                            they have the count 0, write them too, as `bedtools genomecov -bga` does";

/// How the values of several intervals become one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Summary {
    /// Each base counts once. Bases without a value do not count.
    Mean,
    RoundedMean,
    /// 1 if any is 1.
    Any,
    /// The same for a BED file: where there is no interval, the value is 0 and not missing.
    Covered,
    /// Symbols and labels are missing unless all agree.
    Common,
}

/// The value of one column at each position. Their starts must not fall.
pub type Sampler<'a> = Box<dyn FnMut(&Span) -> f64 + 'a>;

impl Summary {
    pub fn of(kind: &TrackKind) -> Self {
        match kind {
            TrackKind::Real => Self::Mean,
            TrackKind::Count => Self::RoundedMean,
            TrackKind::Flag => Self::Any,
            TrackKind::Symbols(_) => Self::Common,
        }
    }

    /// Takes the value and the number of bases of each interval.
    fn of_parts(self, parts: impl Iterator<Item = (f64, usize)>) -> f64 {
        let mut parts = parts.filter(|(value, bases)| !value.is_nan() && *bases > 0);
        let Some((mut result, mut total)) = parts.next() else {
            return if self == Self::Covered { 0.0 } else { f64::NAN };
        };
        for (value, bases) in parts {
            total += bases;
            let share = bases as f64 / total as f64;
            result = match self {
                _ if value == result => result,
                Self::Mean | Self::RoundedMean => result * (1.0 - share) + value * share,
                Self::Any | Self::Covered => 1.0,
                Self::Common => f64::NAN,
            };
        }
        match self {
            Self::RoundedMean => result.round(),
            _ => result,
        }
    }

    /// `value` gives that of the interval with an index.
    pub fn sampler<'a>(
        self,
        intervals: &'a Coordinates,
        value: impl Fn(usize) -> f64 + 'a,
    ) -> Sampler<'a> {
        let mut rest = intervals.iter_from(0).enumerate().peekable();
        // The bases from the latest position on that all have one value, and that value.
        let mut known = (0, f64::NAN);
        Box::new(move |bases| {
            if bases.end <= known.0 {
                return known.1;
            }
            while rest.next_if(|(_, it)| it.end <= bases.start).is_some() {}
            let overlapping = rest.clone().take_while(|(_, it)| it.start < bases.end);
            let result = self
                .of_parts(overlapping.map(|(index, it)| (value(index), shared(&it, bases).len())));
            let until = match rest.peek() {
                Some((_, next)) if next.start >= bases.end => next.start,
                Some((_, own)) if own.start <= bases.start && own.end > bases.end => own.end,
                Some(_) => 0,
                None => usize::MAX,
            };
            known = (until, result);
            result
        })
    }
}

/// The bins of `width` bases over some bases, unless they would not fit in memory.
pub fn bins(name: &str, bases: Span, width: usize, tables: &Tables) -> Result<Coordinates, String> {
    let count = bases.len() / width;
    if count.saturating_mul(tables.tracks.len().max(1)) > MOST_VALUES {
        return Err(format!(
            "`{name}` would have {count} bins, which is too many; give a larger --bin, or a --region"
        ));
    }
    Ok(Coordinates::bins(bases, width))
}

/// Gives a record new rows: one for each of `positions`, with a value from each sampler.
pub fn set_rows(
    record: &mut Record,
    tables: &Tables,
    positions: impl Iterator<Item = Span>,
    mut samplers: Vec<Sampler>,
) {
    let format = RowFormat::new(&tables.tracks);
    let (mut rows, mut values) = (format.empty(), vec![0.0; samplers.len()]);
    for bases in positions {
        (values.iter_mut().zip(&mut samplers))
            .for_each(|(value, sampler)| *value = sampler(&bases));
        format.push(&mut rows, &values);
    }
    record.columns_mut().rows = (!tables.tracks.is_empty()).then_some(rows);
}

/// A record in genome coordinates, with a position for each bin and no longer for each row.
pub fn binned(
    record: &Record,
    tables: &Tables,
    width: usize,
    wanted: &Span,
) -> Result<Record, String> {
    let rows = (record.coordinates()).expect("the record is in genome coordinates");
    // A long row may reach far beyond the region.
    let bins = bins(&record.name, shared(&rows.extent(), wanted), width, tables)?;
    let common = |codes: &Codes, none: u32, limit: usize| {
        let mut sampler =
            Summary::Common.sampler(rows, |row| as_value(codes.view().get(row), none));
        Codes::collect(
            limit,
            bins.iter_from(0).map(|it| as_code(sampler(&it), none)),
        )
    };
    let (alphabet, format) = (&tables.alphabet, &RowFormat::new(&tables.tracks));
    let symbols = match alphabet.is_absent() {
        true => record.symbols.clone(),
        false => common(&record.symbols, alphabet.any(), alphabet.code_count()),
    };
    let mut binned = Record::new(record.name.clone(), record.index, symbols);
    let samplers = tables.tracks.iter().enumerate().map(|(index, track)| {
        let values = record.rows().expect("the model has tracks");
        Summary::of(&track.kind).sampler(rows, move |row| format.value(values, row, index))
    });
    set_rows(&mut binned, tables, bins.iter_from(0), samplers.collect());
    let columns = binned.columns_mut();
    columns.is_usually_table = record.is_usually_table();
    if let Some((names, codes)) = record.origin().and_then(|it| it.labels.as_ref()) {
        let codes = common(codes, names.len() as u32, names.len() + 1);
        columns.origin.labels = Some((names.clone(), codes));
    }
    columns.origin.coordinates = Some(bins);
    Ok(binned)
}
