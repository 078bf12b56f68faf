//! Counts, flags and symbols of tracks. Their patterns repeat, so each gets a row of a [`Memo`].

use super::table::{Memo, Table};
use crate::families::Mixture;
use crate::runtime::gaps::Piece;
use crate::tables::{CodesRef, Place, RowFormat, Tables, TrackKind, each_width};
use crate::vector::{power_of_two, vectorized};
use fearless_simd::Level;
use std::ops::Range;

/// What one row of a memo stands for: a value of a count track, or a pattern of a pack of tracks.
pub struct Discrete {
    /// Its column among the numbers or the packs of a row, and how many of those a row has.
    place: (usize, usize),
    keys: Keys,
}

enum Keys {
    /// 0 for a missing count, and otherwise one more than the count. It has each class's distribution.
    Counts(Vec<u32>),
    /// The codes of a pack of these tracks.
    Pack(Vec<Digit>),
}

/// One track of a pack.
pub struct Digit {
    stride: u32,
    /// The values that each digit stands for. A missing value has none.
    meanings: Vec<Vec<u32>>,
    /// Each class's distribution.
    distributions: Vec<u32>,
    /// ln P of each digit in each class.
    pub ln_p: Table<f64>,
}

impl Discrete {
    /// A model's packs, and its count tracks. `of_track` has each class's distribution for each track.
    pub fn all(
        tables: &Tables,
        format: &RowFormat,
        mixtures: &[Mixture],
        of_track: Vec<Vec<u32>>,
    ) -> [Vec<Self>; 2] {
        let mut packs = Vec::from_iter(format.packs.iter().map(|_| Vec::new()));
        let mut counts = Vec::new();
        for ((track, place), of_class) in tables.tracks.iter().zip(&format.places).zip(of_track) {
            match *place {
                Place::Number { column, .. } if track.kind == TrackKind::Count => {
                    counts.push(Self {
                        place: (column, format.numbers),
                        keys: Keys::Counts(of_class),
                    })
                }
                Place::Number { .. } => {}
                Place::Digit {
                    pack,
                    stride,
                    radix,
                    ..
                } => packs[pack].push(Digit::new(&track.kind, stride, radix, mixtures, of_class)),
            }
        }
        let pack = |(pack, digits)| Self {
            place: (pack, format.packs.len()),
            keys: Keys::Pack(digits),
        };
        [packs.into_iter().enumerate().map(pack).collect(), counts]
    }

    /// The tracks of a pack.
    pub fn digits(&self) -> &[Digit] {
        match &self.keys {
            Keys::Counts(_) => &[],
            Keys::Pack(digits) => digits,
        }
    }

    /// ln P of a key in a class.
    pub fn ln_p(&self, mixtures: &[Mixture], key: u64, class: usize) -> f64 {
        match &self.keys {
            Keys::Counts(_) if key == 0 => 0.0,
            Keys::Counts(of_class) => {
                mixtures[of_class[class] as usize].ln_probability((key - 1) as f64)
            }
            Keys::Pack(digits) => digits.iter().map(|it| it.ln_p.row(it.of(key))[class]).sum(),
        }
    }

    /// Shares a key's weight in a class among the values that it stands for. `add` takes each one's
    /// distribution, value and weight.
    pub fn share(&self, key: u64, class: usize, weight: f64, mut add: impl FnMut(u32, u64, f64)) {
        if let (Keys::Counts(of_class), 1..) = (&self.keys, key) {
            add(of_class[class], key - 1, weight);
        }
        for digit in self.digits() {
            let (own, ln_p) = (digit.of(key), |row: usize| digit.ln_p.row(row)[class]);
            for &value in &digit.meanings[own] {
                let share = match digit.meanings[own].len() {
                    1 => 1.0,
                    _ => (ln_p(value as usize) - ln_p(own)).exp(),
                };
                add(digit.distributions[class], value.into(), weight * share);
            }
        }
    }

    /// Writes where the rows of some positions start. `fill` writes the row of a new key.
    pub fn find<T: Copy + Default>(
        &self,
        level: Level,
        piece: &Piece,
        positions: Range<usize>,
        memo: &mut Memo<T>,
        fill: &impl Fn(u64, &mut [T]),
        starts: &mut [u32],
    ) {
        let (column, width) = self.place;
        let cells = positions.start * width + column..(positions.end - 1) * width + column + 1;
        let starts = &mut starts[..positions.len()];
        match self.keys {
            Keys::Counts(_) => {
                let counts = &piece.numbers(width)[cells];
                // Adding 2⁵² leaves a whole number in the low bits.
                let rough = |count: f64| {
                    if count < 1e9 {
                        (count + (power_of_two(52) + 1.0)).to_bits() as u32
                    } else {
                        u32::MAX
                    }
                };
                write_strided(level, (counts, width), rough, starts);
                // A missing count is NaN, which converts to 0.
                memo.find(starts, |step| (counts[step * width] + 1.0) as u64, fill);
            }
            Keys::Pack(_) => each_width!(CodesRef, piece.codes().slice(cells), codes => {
                write_strided(level, (codes, width), u32::from, starts);
                memo.find(starts, |step| codes[step * width].into(), fill);
            }),
        }
    }
}

/// Converts one of every `stride` values.
#[inline(always)]
fn write_strided<T: Copy>(
    level: Level,
    (values, stride): (&[T], usize),
    convert: impl Fn(T) -> u32,
    keys: &mut [u32],
) {
    if stride == 1 {
        vectorized!(level, _simd => for (key, &value) in keys.iter_mut().zip(values) {
            *key = convert(value);
        });
    } else {
        ((0..).zip(keys)).for_each(|(step, key)| *key = convert(values[step * stride]));
    }
}

impl Digit {
    fn new(
        kind: &TrackKind,
        stride: u32,
        radix: u32,
        mixtures: &[Mixture],
        distributions: Vec<u32>,
    ) -> Self {
        let meaning = |digit| match kind {
            TrackKind::Symbols(alphabet) if digit != alphabet.any() => alphabet.meaning(digit),
            TrackKind::Flag if digit < 2 => vec![digit],
            _ => Vec::new(),
        };
        let meanings: Vec<_> = (0..radix).map(meaning).collect();
        let ln_p = Table::from_fn(radix as usize, distributions.len(), |digit, class| {
            let ln_p =
                |&value: &u32| mixtures[distributions[class] as usize].ln_probability(value.into());
            match &meanings[digit][..] {
                [] => 0.0,
                [value] => ln_p(value),
                values => libm::log(values.iter().map(ln_p).map(libm::exp).sum()),
            }
        });
        Self {
            stride,
            meanings,
            distributions,
            ln_p,
        }
    }

    /// This track's digit in a pack's code.
    fn of(&self, code: u64) -> usize {
        (code as u32 / self.stride) as usize % self.meanings.len()
    }
}
