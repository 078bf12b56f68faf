//! The values of a record's tracks, a row for each position.

use super::{Codes, CodesRef, Track, TrackKind};
use std::ops::Range;

/// The largest count. Above it, a double cannot hold every whole number.
pub const MAX_COUNT: f64 = (1u64 << 53) as f64;

/// Flags and symbols share one code while it has at most this many values.
const PACKED_CODES: u32 = 1 << 16;

/// The rows of a record. [`RowFormat`] writes them.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct TrackRows {
    length: usize,
    numbers: Vec<f64>,
    codes: Codes,
}

/// Borrowed [`TrackRows`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackRowsRef<'a> {
    length: usize,
    /// For each position, the values of the real and count tracks. NaN is missing.
    pub(crate) numbers: &'a [f64],
    /// For each position, a code for each pack of flag and symbol tracks.
    pub(crate) codes: CodesRef<'a>,
}

/// How a model's tracks are held in a row.
///
/// Real and count tracks are doubles. Flags and symbols are packed, several into one code, so that
/// a row is small and one table lookup serves them all.
#[derive(Clone, Debug, Default)]
pub struct RowFormat {
    pub(crate) places: Vec<Place>,
    /// The number of real and count tracks.
    pub(crate) numbers: usize,
    /// The number of codes in each pack.
    pub(crate) packs: Vec<u32>,
}

/// Where one track is in a row.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Number {
        column: usize,
        is_count: bool,
    },
    /// The digit `code / stride % radix` of a pack's code. The digit `missing` is a missing value.
    Digit {
        pack: usize,
        stride: u32,
        radix: u32,
        missing: u32,
    },
}

/// A value that its track cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{value} in row {} is not {expected}", row + 1)]
pub struct BadValue {
    /// The position in the record, from 0.
    pub row: usize,
    /// An index into [`Tables::tracks`](super::Tables::tracks).
    pub track: usize,
    pub value: f64,
    /// What the track holds, such as `a flag (0 or 1)`.
    pub expected: &'static str,
}

impl RowFormat {
    pub fn new(tracks: &[Track]) -> Self {
        let (mut numbers, mut packs) = (0, Vec::<u32>::new());
        let place = |track: &Track| {
            let (radix, missing) = match &track.kind {
                TrackKind::Flag => (3, 2),
                TrackKind::Symbols(alphabet) => (alphabet.code_count() as u32, alphabet.any()),
                kind => {
                    numbers += 1;
                    let (column, is_count) = (numbers - 1, *kind == TrackKind::Count);
                    return Place::Number { column, is_count };
                }
            };
            if (packs.last()).is_none_or(|codes| codes.saturating_mul(radix) > PACKED_CODES) {
                packs.push(1);
            }
            let pack = packs.len() - 1;
            let stride = packs[pack];
            packs[pack] *= radix;
            Place::Digit {
                pack,
                stride,
                radix,
                missing,
            }
        };
        let places = tracks.iter().map(place).collect();
        Self {
            places,
            numbers,
            packs,
        }
    }

    /// A record with no rows yet.
    pub fn empty(&self) -> TrackRows {
        let limit = self.packs.iter().copied().max().unwrap_or(0);
        TrackRows {
            length: 0,
            numbers: Vec::new(),
            codes: Codes::zeros(limit as usize, 0),
        }
    }

    /// Makes room for this many more rows.
    #[cfg(feature = "formats")]
    pub(crate) fn reserve(&self, rows: &mut TrackRows, more: usize) {
        rows.numbers.reserve_exact(more * self.numbers);
    }

    /// Appends rows. `values` has one number for each track of each row: a flag is 0 or 1, a symbol
    /// is its code, and NaN is missing. After an error, `rows` is as it was.
    pub fn extend(&self, rows: &mut TrackRows, values: &[f64]) -> Result<(), BadValue> {
        self.check(values, rows.length)?;
        if self.packs.is_empty() {
            rows.length += values.len() / self.places.len();
            rows.numbers.extend_from_slice(values);
        } else {
            (values.chunks_exact(self.places.len())).for_each(|row| self.push(rows, row));
        }
        Ok(())
    }

    /// Appends one row, whose values are known to be valid.
    #[inline]
    pub(crate) fn push(&self, rows: &mut TrackRows, row: &[f64]) {
        rows.length += 1;
        let (mut current, mut code) = (0, 0);
        for (&place, &value) in self.places.iter().zip(row) {
            match place {
                Place::Number { .. } => rows.numbers.push(value),
                Place::Digit {
                    pack,
                    stride,
                    missing,
                    ..
                } => {
                    if pack != std::mem::replace(&mut current, pack) {
                        rows.codes.extend([std::mem::take(&mut code)]);
                    }
                    code += stride
                        * if value.is_nan() {
                            missing
                        } else {
                            value as u32
                        };
                }
            }
        }
        rows.codes.extend((!self.packs.is_empty()).then_some(code));
    }

    /// The same rows without a copy. `None` if the model has flags or symbols, which are packed.
    pub fn borrow<'a>(&self, values: &'a [f64]) -> Option<Result<TrackRowsRef<'a>, BadValue>> {
        let rows = TrackRowsRef::of_numbers(values, self.places.len());
        (self.packs.is_empty()).then(|| self.check(values, 0).map(|()| rows))
    }

    /// One value, in the form that [`extend`](Self::extend) takes.
    pub fn value(&self, rows: TrackRowsRef, row: usize, track: usize) -> f64 {
        match self.places[track] {
            Place::Number { column, .. } => rows.numbers[row * self.numbers + column],
            Place::Digit {
                pack,
                stride,
                radix,
                missing,
            } => {
                let digit = rows.codes.get(row * self.packs.len() + pack) / stride % radix;
                if digit == missing {
                    f64::NAN
                } else {
                    digit.into()
                }
            }
        }
    }

    /// Whether rows, which any format may have written, are valid in this one.
    pub(crate) fn fits(&self, rows: TrackRowsRef) -> bool {
        let columns = self
            .places
            .iter()
            .filter(|it| matches!(it, Place::Number { .. }));
        let has_counts = columns.clone().any(|it| it.limit().is_some());
        let has_valid_codes = || match self.packs[..] {
            [limit] => rows.codes.highest() < limit,
            _ => (rows.codes.iter().zip(self.packs.iter().cycle()))
                .all(|(code, &limit)| code < limit),
        };
        (rows.numbers.len(), rows.codes.len())
            == (rows.length * self.numbers, rows.length * self.packs.len())
            && (!has_counts || first_invalid(columns, rows.numbers).is_none())
            && has_valid_codes()
    }

    fn check(&self, values: &[f64], first_row: usize) -> Result<(), BadValue> {
        let tracks = self.places.len();
        assert!(
            values.len().is_multiple_of(tracks),
            "the last row is not whole"
        );
        match first_invalid(self.places.iter(), values) {
            None => Ok(()),
            Some(index) => Err(BadValue {
                row: first_row + index / tracks,
                track: index % tracks,
                value: values[index],
                expected: self.places[index % tracks].expected(),
            }),
        }
    }
}

/// The index of the first value that its column cannot hold, in rows with these columns.
fn first_invalid<'a>(
    places: impl Iterator<Item = &'a Place> + Clone,
    values: &[f64],
) -> Option<usize> {
    /// Adding this rounds a smaller number to a whole one.
    const ROUNDER: f64 = (1u64 << 52) as f64;
    // The usual values pass a test with no branch, which becomes vector code.
    let is_usual = match places.clone().filter_map(|it| it.limit()).reduce(f64::min) {
        None => values.iter().fold(true, |all, it| all & !it.is_infinite()),
        Some(limit) => values.iter().fold(true, |all, &it| {
            all & (it.is_nan() | (it >= 0.0) & (it < limit) & (it + ROUNDER - ROUNDER == it))
        }),
    };
    let mut cells = values.iter().zip(places.cycle());
    (!is_usual).then(|| cells.position(|(&value, place)| !place.holds(value)))?
}

impl Place {
    /// Every whole number from 0 to below this is valid. There is none for real numbers.
    fn limit(self) -> Option<f64> {
        match self {
            Self::Number { is_count, .. } => is_count.then_some(MAX_COUNT / 2.0),
            Self::Digit { missing, .. } => Some(missing.into()),
        }
    }

    fn holds(self, value: f64) -> bool {
        let is_whole_below =
            |limit: f64| value >= 0.0 && value < limit && value == value as i64 as f64;
        value.is_nan()
            || match self {
                Self::Number {
                    is_count: false, ..
                } => value.is_finite(),
                Self::Number { .. } => is_whole_below(MAX_COUNT),
                Self::Digit { radix, missing, .. } => {
                    is_whole_below(radix.into()) && value != f64::from(missing)
                }
            }
    }

    fn expected(self) -> &'static str {
        match self {
            Self::Number {
                is_count: false, ..
            } => "a finite number",
            Self::Number { .. } => "a count (0, 1, 2, …)",
            Self::Digit { radix: 3, .. } => "0 or 1",
            Self::Digit { .. } => "the code of a symbol",
        }
    }
}

impl TrackRows {
    /// Appends rows of the same format.
    pub(crate) fn append(&mut self, more: TrackRowsRef) {
        self.length += more.length;
        self.numbers.extend_from_slice(more.numbers);
        self.codes.append(more.codes);
    }

    #[cfg(feature = "formats")]
    pub(crate) fn clear(&mut self) {
        self.length = 0;
        self.numbers.clear();
        super::each_width!(Codes, &mut self.codes, list => list.clear());
    }

    pub fn view(&self) -> TrackRowsRef<'_> {
        TrackRowsRef {
            length: self.length,
            numbers: &self.numbers,
            codes: self.codes.view(),
        }
    }
}

impl<'a> TrackRowsRef<'a> {
    /// Rows of `width` numbers each, unchecked.
    pub(crate) fn of_numbers(numbers: &'a [f64], width: usize) -> Self {
        Self {
            length: numbers.len().checked_div(width).unwrap_or(0),
            numbers,
            codes: CodesRef::U8(&[]),
        }
    }

    /// The number of rows.
    pub fn len(self) -> usize {
        self.length
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    pub fn slice(self, rows: Range<usize>) -> Self {
        let cells = |total: usize| {
            let width = total.checked_div(self.length).unwrap_or(0);
            rows.start * width..rows.end * width
        };
        Self {
            length: rows.len(),
            numbers: &self.numbers[cells(self.numbers.len())],
            codes: self.codes.slice(cells(self.codes.len())),
        }
    }
}
