//! Finding the emission entries for a stretch of positions, for every node at once.

use super::context::{Fit, window};
use super::kernel::vector::{LANES, vectorized};
use super::prepared::Prepared;
use crate::tables::{CodesRef, Side, Tables, each_width};
use fearless_simd::{Simd, prelude::*, u8x64, u16x32};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// The most positions that are looked up in one go.
pub const TILE: usize = 64;

/// No alphabet of several symbols has an order above this and rows that 16 bits can number.
const SHORT_ORDER: usize = 15;

/// Entries after the last row, so that eight can be loaded from anywhere in a row.
const SLACK: usize = LANES - 1;

/// Emissions of one order and side, which find their entry by the same index.
///
/// A family's table has a row for each window of plain symbols and a column for each emission.
/// At order 0 the ambiguity codes have rows too. Other windows get [`Rare`] rows as they turn up.
pub struct Family {
    order: u32,
    side: Side,
    /// Indexes into [`Tables::emissions`].
    pub emissions: Vec<u32>,
    /// The class of the first emission. Classes number the emissions in use, family by family.
    pub first_class: usize,
    /// The number of entries in the table, with the slack.
    pub size: usize,
}

/// The emissions that a model's nodes use, sorted into families.
pub struct Lookup {
    pub families: Vec<Family>,
    pub class_of_node: Vec<u32>,
    pub classes: usize,
}

impl Lookup {
    pub fn new(tables: &Tables) -> Self {
        let mut class_of_emission = vec![None; tables.emissions.len()];
        let mut kinds = BTreeMap::<_, Vec<u32>>::new();
        for node in &tables.nodes {
            if class_of_emission[node.emission as usize]
                .replace(0)
                .is_none()
            {
                let emission = &tables.emissions[node.emission as usize];
                let side = if emission.order == 0 {
                    Side::Before
                } else {
                    emission.side
                };
                kinds
                    .entry((emission.order, side))
                    .or_default()
                    .push(node.emission);
            }
        }
        let mut classes = 0;
        let mut families = Vec::new();
        for ((order, side), emissions) in kinds {
            let first_class = classes;
            for &emission in &emissions {
                class_of_emission[emission as usize] = Some(classes as u32);
                classes += 1;
            }
            let rows = match order {
                0 => tables.alphabet.code_count(),
                _ => tables.alphabet.size().pow(order + 1),
            };
            families.push(Family {
                order,
                side,
                size: rows * emissions.len() + SLACK,
                emissions,
                first_class,
            });
        }
        let class_of_node = tables
            .nodes
            .iter()
            .filter_map(|node| class_of_emission[node.emission as usize])
            .collect();
        Self {
            families,
            class_of_node,
            classes,
        }
    }

    /// The row of each code in a table of a memoryless model.
    pub fn rows_by_code<'a, T>(&self, table: &'a [T]) -> std::slice::Chunks<'a, T> {
        table[..table.len() - SLACK].chunks(self.classes)
    }

    /// Whether no emission depends on its context.
    pub fn is_memoryless(&self) -> bool {
        self.families.iter().all(|family| family.order == 0)
    }

    /// A class's family, and its column in that family's table.
    pub fn place(&self, class: u32) -> (usize, usize) {
        let family = self
            .families
            .partition_point(|family| family.first_class <= class as usize)
            - 1;
        (family, class as usize - self.families[family].first_class)
    }
}

/// The rows that one family has beyond its table, for short and ambiguous contexts.
#[derive(Default)]
pub struct Rare<T> {
    starts: HashMap<Vec<u32>, u32>,
    pub values: Vec<T>,
}

impl<T> Rare<T> {
    /// Forgets the rows if a sequence full of ambiguity codes has made very many.
    pub fn trim(&mut self) {
        if self.values.len() > 1 << 20 {
            self.starts.clear();
            self.values.clear();
        }
    }

    /// The entries from a start that [`Family::find`] gave.
    #[inline(always)]
    pub fn row<'a>(&'a self, table: &'a [T], start: u32) -> &'a [T] {
        match (start as usize).checked_sub(table.len()) {
            None => &table[start as usize..],
            Some(start) => &self.values[start..],
        }
    }

    /// One entry, counting on from a start that [`Family::find`] gave.
    #[inline(always)]
    pub fn entry<'a>(&'a self, table: &'a [T], index: usize) -> &'a T {
        table
            .get(index)
            .unwrap_or_else(|| &self.values[index - table.len()])
    }

    /// The same as `count` times eight entries, which may reach past the row.
    #[inline(always)]
    pub fn eights<'a>(&'a self, table: &'a [T], start: u32, count: usize) -> &'a [[T; LANES]] {
        let (start, length) = (start as usize, count * LANES);
        let entries = table.get(start..start + length).unwrap_or_else(|| {
            std::hint::cold_path();
            &self.values[start - table.len()..][..length]
        });
        entries.as_chunks().0
    }

    #[inline(always)]
    pub fn row_mut<'a>(&'a mut self, table: &'a mut [T], start: u32) -> &'a mut [T] {
        match (start as usize).checked_sub(table.len()) {
            None => &mut table[start as usize..],
            Some(start) => &mut self.values[start..],
        }
    }
}

impl Family {
    /// The family's table, with each probability turned into a `T`.
    pub fn table<T>(&self, tables: &Tables, convert: impl Fn(f64) -> T) -> Vec<T> {
        let emissions = || {
            self.emissions
                .iter()
                .map(|&emission| &tables.emissions[emission as usize])
        };
        let mut table = Vec::with_capacity(self.size);
        for row in 0..self.plain_rows(tables) {
            table.extend(emissions().map(|emission| convert(emission.probabilities[row])));
        }
        for code in self.plain_rows(tables)..(self.size - SLACK) / self.emissions.len() {
            self.push_row(tables, &[code as u32], &convert, &mut table);
        }
        table.resize_with(self.size, || convert(0.0));
        table
    }

    fn plain_rows(&self, tables: &Tables) -> usize {
        tables.alphabet.size().pow(self.order + 1)
    }

    fn push_row<T>(
        &self,
        tables: &Tables,
        window: &[u32],
        convert: impl Fn(f64) -> T,
        table: &mut Vec<T>,
    ) {
        let fit = Fit::new(&tables.alphabet, window);
        let probability = |&emission: &u32| fit.probability(&tables.emissions[emission as usize]);
        table.extend(self.emissions.iter().map(probability).map(convert));
    }

    /// Writes where each position's row starts, counting on from the table into `rare`.
    pub fn find<T>(
        &self,
        model: &Prepared,
        symbols: CodesRef,
        positions: Range<usize>,
        (rare, convert): (&mut Rare<T>, impl Fn(f64) -> T),
        starts: &mut [u32],
    ) {
        let (order, size) = (self.order as usize, model.tables.alphabet.size() as u32);
        let whole = match self.side {
            Side::Before => positions.start.max(order)..positions.end,
            Side::After => positions.start..positions.end.min(symbols.len().saturating_sub(order)),
        };
        let ambiguous = !whole.is_empty() && {
            let starts = &mut starts[whole.start - positions.start..][..whole.len()];
            self.find_plain(model, symbols, whole.start, starts) >= size
        };
        if order > 0 && (ambiguous || whole != positions) {
            for (start, position) in starts.iter_mut().zip(positions) {
                if ambiguous || !whole.contains(&position) {
                    self.find_rare(&model.tables, symbols, position, (rare, &convert), start);
                }
            }
        }
    }

    /// The same for whole contexts of plain symbols. Returns the highest code that it met.
    fn find_plain(
        &self,
        model: &Prepared,
        symbols: CodesRef,
        first: usize,
        starts: &mut [u32],
    ) -> u32 {
        let (order, size) = (self.order as usize, model.tables.alphabet.size() as u32);
        let width = self.emissions.len() as u32;
        let first = if self.side == Side::Before {
            first - order
        } else {
            first
        };
        let span = symbols.slice(first..first + starts.len() + order);
        let is_short = order <= SHORT_ORDER && self.size <= width as usize * (1 << 16) + SLACK;
        if let (CodesRef::U8(codes), true) = (symbols, is_short) {
            let (codes, length) = (&codes[first..], span.len());
            return vectorized!(model.level, simd => self.find_bytes(simd, (codes, length), size, starts));
        }
        let mut highest = 0;
        starts.fill(0);
        each_width!(CodesRef, span, codes => vectorized!(model.level, _simd => {
            for offset in self.offsets() {
                for (start, &code) in starts.iter_mut().zip(&codes[offset..]) {
                    *start = start.wrapping_mul(size).wrapping_add(code.into());
                    highest = highest.max(code.into());
                }
            }
            starts.iter_mut().for_each(|start| *start = start.wrapping_mul(width));
        }));
        highest
    }

    /// The places in a window, from the farthest of the context to the symbol itself.
    #[inline(always)]
    fn offsets(&self) -> impl Iterator<Item = usize> {
        let (order, side) = (self.order as usize, self.side);
        (0..order + 1).map(move |rank| {
            if side == Side::Before {
                rank
            } else {
                order - rank
            }
        })
    }

    /// [`find_plain`](Self::find_plain) with a whole tile in registers. It needs `length` of the
    /// `codes`, and may count a few more as met.
    #[inline(always)]
    fn find_bytes<S: Simd>(
        &self,
        simd: S,
        (codes, length): (&[u8], usize),
        size: u32,
        starts: &mut [u32],
    ) -> u32 {
        let mut padded = [0; TILE + SHORT_ORDER];
        let codes = codes.first_chunk().unwrap_or_else(|| {
            padded[..length].copy_from_slice(&codes[..length]);
            &padded
        });
        let (mut rows, mut highest) = ([u16x32::splat(simd, 0); 2], u8x64::splat(simd, 0));
        for offset in self.offsets() {
            let bytes = u8x64::from_slice(simd, &codes[offset..][..TILE]);
            let (low, high) = bytes.widen();
            rows = [rows[0] * size as u16 + low, rows[1] * size as u16 + high];
            highest = highest.max(bytes);
        }
        let width = self.emissions.len() as u32;
        let ((a, b), (c, d)) = (rows[0].widen(), rows[1].widen());
        for (starts, rows) in starts.chunks_mut(TILE / 4).zip([a, b, c, d]) {
            let found = (rows * width).to_array();
            match starts.as_mut_array() {
                Some(starts) => *starts = found,
                None => starts
                    .iter_mut()
                    .zip(found)
                    .for_each(|(start, found)| *start = found),
            }
        }
        highest.reduce_max().into()
    }

    #[cold]
    fn find_rare<T>(
        &self,
        tables: &Tables,
        symbols: CodesRef,
        position: usize,
        (rare, convert): (&mut Rare<T>, impl Fn(f64) -> T),
        start: &mut u32,
    ) {
        let window = window(&tables.alphabet, self.order, self.side, symbols, position);
        if window.iter().any(|&code| code >= tables.alphabet.any()) {
            *start = *rare.starts.entry(window).or_insert_with_key(|window| {
                let start = self.size + rare.values.len();
                self.push_row(tables, window, &convert, &mut rare.values);
                rare.values.extend([0.0; SLACK].map(convert));
                start as u32
            });
        }
    }

    /// Adds counts laid out as this family's table to counts laid out as [`Tables::emissions`].
    pub fn hand_over(
        &self,
        tables: &Tables,
        table: &[f64],
        rare: &Rare<f64>,
        counts: &mut [Vec<f64>],
    ) {
        let width = self.emissions.len();
        let (plain, ambiguous) =
            table[..self.size - SLACK].split_at(self.plain_rows(tables) * width);
        for (entry, row) in plain.chunks(width).enumerate() {
            for (&emission, count) in self.emissions.iter().zip(row) {
                counts[emission as usize][entry] += count;
            }
        }
        let codes = (tables.alphabet.any()..)
            .map(|code| vec![code])
            .zip(ambiguous.chunks(width));
        // In the order that they turned up, so that the sums do not depend on the hasher.
        let mut windows: Vec<_> = rare.starts.iter().collect();
        windows.sort_by_key(|&(_, start)| start);
        let windows = windows
            .into_iter()
            .map(|(window, _)| window.clone())
            .zip(rare.values.chunks(width + SLACK));
        for (window, row) in codes
            .chain(windows)
            .filter(|(_, row)| row.iter().any(|&count| count > 0.0))
        {
            let fit = Fit::new(&tables.alphabet, &window);
            for (&emission, &count) in self.emissions.iter().zip(row) {
                fit.share(
                    &tables.emissions[emission as usize],
                    count,
                    &mut counts[emission as usize],
                );
            }
        }
    }
}
