//! Tables with a row for each observation and a column for each class.

use crate::vector::{LANES, Lanes};
use std::collections::HashMap;

/// Entries after the last row, so that eight can be loaded from anywhere in a row.
const SLACK: usize = LANES - 1;
/// A table of counts is padded for vector instructions up to this many rows.
const MOST_PADDED_ROWS: usize = 1 << 18;
/// A memo finds the rows of keys below this in a list, and the others by hashing.
const NEAR_KEYS: u64 = 1 << 20;
/// [`Memo::trim`] empties a memo that has more entries than this.
const MOST_KEPT_ENTRIES: usize = 1 << 22;

#[derive(Default)]
pub struct Table<T> {
    pub width: usize,
    /// The entries from one row to the next.
    pub stride: usize,
    pub rows: usize,
    values: Vec<T>,
    /// Where the first row starts in `values`: on a cache line, if possible.
    first: usize,
}

impl<T: Copy + Default> Table<T> {
    /// A table with `entry(row, column)` in each place.
    pub fn from_fn(rows: usize, width: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        let mut table = Self::blank(rows, width, width);
        for (row, entries) in table.entries_mut().chunks_mut(width).take(rows).enumerate() {
            for (column, slot) in entries.iter_mut().enumerate() {
                *slot = entry(row, column);
            }
        }
        table
    }

    /// Zeros, with rows of whole vectors unless that takes much memory.
    pub fn for_counts(rows: usize, width: usize) -> Self {
        let stride = if rows <= MOST_PADDED_ROWS {
            width.next_multiple_of(LANES)
        } else {
            width
        };
        Self::blank(rows, width, stride)
    }

    fn blank(rows: usize, width: usize, stride: usize) -> Self {
        let values = vec![T::default(); rows * stride + 2 * SLACK];
        let first = values.as_ptr().align_offset(align_of::<Lanes>()).min(SLACK);
        Self {
            width,
            stride,
            rows,
            values,
            first,
        }
    }

    /// The rows, and the slack after them.
    #[inline(always)]
    pub fn entries(&self) -> &[T] {
        &self.values[self.first..][..self.rows * self.stride + SLACK]
    }

    #[inline(always)]
    pub fn entries_mut(&mut self) -> &mut [T] {
        &mut self.values[self.first..][..self.rows * self.stride + SLACK]
    }

    pub fn row(&self, row: usize) -> &[T] {
        &self.entries()[row * self.stride..][..self.width]
    }

    /// Adds a blank row, and returns where it starts.
    fn push_row(&mut self) -> usize {
        if self.first + (self.rows + 1) * self.stride + SLACK > self.values.len() {
            let mut longer = Self::blank(2 * self.rows + 2, self.width, self.stride);
            longer.entries_mut()[..self.entries().len()].copy_from_slice(self.entries());
            (self.values, self.first) = (longer.values, longer.first);
        }
        self.rows += 1;
        (self.rows - 1) * self.stride
    }
}

/// Rows that are made when their observations first turn up, so that each is worked out once.
pub struct Memo<T> {
    /// Its first row has no key, and stays blank.
    table: Table<T>,
    /// What its starts count on from, if it holds the rare rows of another table.
    pub offset: u32,
    /// The key of each later row.
    keys: Vec<u64>,
    /// Where each key's row starts, or 0.
    near: Vec<u32>,
    far: HashMap<u64, u32>,
}

impl<T: Copy + Default> Memo<T> {
    /// An empty memo, with rows of `width` that start `stride` apart.
    pub fn new(width: usize, stride: usize) -> Self {
        Self {
            table: Table::blank(1, width, stride),
            offset: 0,
            keys: Vec::new(),
            near: Vec::new(),
            far: HashMap::new(),
        }
    }

    /// An empty memo for the rare rows that follow a table.
    pub fn after(table: &Table<T>) -> Self {
        Self {
            offset: table.entries().len() as u32,
            ..Self::new(table.width, table.stride)
        }
    }

    /// Forgets the rows if there are very many.
    pub fn trim(&mut self) {
        if self.table.entries().len() > MOST_KEPT_ENTRIES {
            self.table = Table::blank(1, self.table.width, self.table.stride);
            (self.keys, self.near, self.far) = Default::default();
        }
    }

    pub fn table(&self) -> &Table<T> {
        &self.table
    }

    pub fn entries_mut(&mut self) -> &mut [T] {
        self.table.entries_mut()
    }

    /// Replaces each key in `starts` with where its row starts. There a key may be `u32::MAX`, and
    /// then `key` gives it in full. `fill` writes a row that is new.
    #[inline(always)]
    pub fn find(
        &mut self,
        starts: &mut [u32],
        key: impl Fn(usize) -> u64,
        fill: &impl Fn(u64, &mut [T]),
    ) {
        let mut lowest = 1;
        for start in starts.iter_mut() {
            *start = self.near.get(*start as usize).copied().unwrap_or(0);
            lowest = lowest.min(*start);
        }
        if lowest == 0 {
            for (step, start) in starts.iter_mut().enumerate().filter(|it| *it.1 == 0) {
                *start = self.start(key(step), |row| fill(key(step), row));
            }
        }
    }

    /// The same for one key.
    #[inline(never)]
    pub fn start(&mut self, key: u64, fill: impl FnOnce(&mut [T])) -> u32 {
        let start = if key < NEAR_KEYS {
            self.near.resize(self.near.len().max(key as usize + 1), 0);
            &mut self.near[key as usize]
        } else {
            self.far.entry(key).or_default()
        };
        if *start == 0 {
            let (first, width) = (self.table.push_row(), self.table.width);
            fill(&mut self.table.entries_mut()[first..][..width]);
            self.keys.push(key);
            *start = first as u32;
        }
        *start
    }

    /// Each key with its row, in the order that they turned up.
    pub fn rows(&self) -> impl Iterator<Item = (u64, &[T])> {
        (self.keys.iter().zip(1..)).map(|(&key, row)| (key, self.table.row(row)))
    }
}

/// `length` entries from a start that counts on from the end of `table` into `rare`.
#[inline(always)]
pub fn entries_at<'a, T>(
    (table, rare): (&'a [T], &'a [T]),
    start: usize,
    length: usize,
) -> &'a [T] {
    table.get(start..start + length).unwrap_or_else(|| {
        std::hint::cold_path();
        &rare[start - table.len()..][..length]
    })
}

#[inline(always)]
pub fn entries_at_mut<'a, T>(
    (table, rare): (&'a mut [T], &'a mut [T]),
    start: usize,
    length: usize,
) -> &'a mut [T] {
    let size = table.len();
    table.get_mut(start..start + length).unwrap_or_else(|| {
        std::hint::cold_path();
        &mut rare[start - size..][..length]
    })
}
