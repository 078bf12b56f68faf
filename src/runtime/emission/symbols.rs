//! Finding the row of each position's symbol, with its context, in the emission tables.

use super::context::{Fit, window};
use super::table::{Memo, Table};
use crate::runtime::kernel::semiring::MAX_STEPS;
use crate::tables::{CodesRef, Emission, Side, Tables, each_width};
use crate::vector::vectorized;
use fearless_simd::{Level, Simd, prelude::*, u8x64, u16x32};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// No alphabet of several symbols has an order above this and rows that 16 bits can number.
const SHORT_ORDER: usize = 15;

/// Emissions of one order and side, which find their entry by the same index.
///
/// Their table has a row for each window of plain symbols, and a column for each emission. At
/// order 0 the ambiguity codes have rows too. Other windows get *rare* rows in a [`Memo`] as they turn up.
pub struct Lookup {
    tables: Arc<Tables>,
    level: Level,
    order: u32,
    side: Side,
    /// Indexes into [`Tables::emissions`].
    pub emissions: Vec<u32>,
    /// The class of the first emission. Classes number the emissions in use, lookup by lookup.
    pub first_class: usize,
    pub rows: usize,
}

/// The emissions that a model's nodes use, sorted into lookups. The default has none.
#[derive(Default)]
pub struct SymbolClasses {
    pub lookups: Vec<Lookup>,
    pub class_of_node: Vec<u32>,
    /// Each class's lookup.
    pub lookup_of_class: Vec<usize>,
}

impl SymbolClasses {
    pub fn new(tables: &Arc<Tables>, level: Level) -> Self {
        let mut is_new = vec![true; tables.emissions.len()];
        let mut kinds = BTreeMap::<_, Vec<u32>>::new();
        for node in
            (tables.nodes.iter()).filter(|it| std::mem::take(&mut is_new[it.emission as usize]))
        {
            let Emission { order, side, .. } = tables.emissions[node.emission as usize];
            let side = if order == 0 { Side::Before } else { side };
            kinds.entry((order, side)).or_default().push(node.emission);
        }
        let mut classes = Self::default();
        let mut class_of_emission = vec![0; tables.emissions.len()];
        for ((order, side), emissions) in kinds {
            let first_class = classes.count();
            for &emission in &emissions {
                class_of_emission[emission as usize] = classes.count() as u32;
                classes.lookup_of_class.push(classes.lookups.len());
            }
            let rows = match order {
                0 => tables.alphabet.code_count(),
                _ => tables.alphabet.size().pow(order + 1),
            };
            classes.lookups.push(Lookup {
                tables: tables.clone(),
                level,
                order,
                side,
                emissions,
                first_class,
                rows,
            });
        }
        classes.class_of_node = (tables.nodes.iter())
            .map(|node| class_of_emission[node.emission as usize])
            .collect();
        classes
    }

    pub fn count(&self) -> usize {
        self.lookup_of_class.len()
    }

    /// Whether there are emissions, and none depends on its context.
    pub fn is_memoryless(&self) -> bool {
        matches!(self.lookups[..], [Lookup { order: 0, .. }])
    }
}

impl Lookup {
    fn emission(&self, column: usize) -> &Emission {
        &self.tables.emissions[self.emissions[column] as usize]
    }

    /// The lookup's table, with each probability turned into a `T`.
    pub fn table<T: Copy + Default>(&self, convert: impl Fn(f64) -> T) -> Table<T> {
        let alphabet = &self.tables.alphabet;
        let ambiguous = (alphabet.any()..self.rows as u32).take_while(|_| self.order == 0);
        let fits: Vec<_> = ambiguous.map(|code| Fit::new(alphabet, &[code])).collect();
        Table::from_fn(self.rows, self.emissions.len(), |row, column| {
            let emission = self.emission(column);
            let plain = emission.probabilities.get(row).copied();
            convert(plain.unwrap_or_else(|| fits[row - alphabet.size()].probability(emission)))
        })
    }

    /// Writes where each position's row starts, counting on from the table into the `rare` rows.
    /// `convert` turns the probabilities of a new rare row into its entries.
    pub fn find<T: Copy + Default>(
        &self,
        symbols: CodesRef,
        positions: Range<usize>,
        rare: &mut Memo<T>,
        convert: impl Fn(f64) -> T,
        starts: &mut [u32; MAX_STEPS],
    ) {
        let (order, size) = (self.order as usize, self.tables.alphabet.size() as u32);
        let whole = match self.side {
            Side::Before => positions.start.max(order)..positions.end,
            Side::After => positions.start..positions.end.min(symbols.len().saturating_sub(order)),
        };
        let ambiguous = !whole.is_empty() && {
            let starts = &mut starts[whole.start - positions.start..][..whole.len()];
            let shape = (size, rare.table().stride as u32);
            self.find_plain(symbols, whole.start, shape, starts) >= size
        };
        if order > 0 && (ambiguous || whole != positions) {
            for (start, position) in starts.iter_mut().zip(positions) {
                if ambiguous || !whole.contains(&position) {
                    let found = self.find_rare(symbols, position, rare, &convert);
                    *start = found.unwrap_or(*start);
                }
            }
        }
    }

    /// The same for whole contexts of plain symbols. Returns the highest code that it met.
    fn find_plain(
        &self,
        symbols: CodesRef,
        first: usize,
        (size, stride): (u32, u32),
        starts: &mut [u32],
    ) -> u32 {
        let (order, level) = (self.order as usize, self.level);
        let first = match self.side {
            Side::Before => first - order,
            Side::After => first,
        };
        let span = symbols.slice(first..first + starts.len() + order);
        if let (CodesRef::U8(codes), true) = (symbols, order <= SHORT_ORDER && self.rows <= 1 << 16)
        {
            let codes = (&codes[first..], span.len());
            return vectorized!(level, simd => self.find_bytes(simd, codes, (size, stride), starts));
        }
        let mut highest = 0;
        starts.fill(0);
        each_width!(CodesRef, span, codes => vectorized!(level, _simd => {
            for offset in self.offsets() {
                for (start, &code) in starts.iter_mut().zip(&codes[offset..]) {
                    *start = start.wrapping_mul(size).wrapping_add(code.into());
                    highest = highest.max(code.into());
                }
            }
            starts.iter_mut().for_each(|start| *start = start.wrapping_mul(stride));
        }));
        highest
    }

    /// The places in a window, from the farthest of the context to the symbol itself.
    #[inline(always)]
    fn offsets(&self) -> impl Iterator<Item = usize> {
        let (order, side) = (self.order as usize, self.side);
        (0..order + 1).map(move |rank| match side {
            Side::Before => rank,
            Side::After => order - rank,
        })
    }

    /// [`find_plain`](Self::find_plain) with a whole tile in registers. It needs `length` of the
    /// `codes`, and may count a few more as met.
    #[inline(always)]
    fn find_bytes<S: Simd>(
        &self,
        simd: S,
        (codes, length): (&[u8], usize),
        (size, stride): (u32, u32),
        starts: &mut [u32],
    ) -> u32 {
        let mut padded = [0; MAX_STEPS + SHORT_ORDER];
        let codes = codes.first_chunk().unwrap_or_else(|| {
            padded[..length].copy_from_slice(&codes[..length]);
            &padded
        });
        let (mut rows, mut highest) = ([u16x32::splat(simd, 0); 2], u8x64::splat(simd, 0));
        for offset in self.offsets() {
            let bytes = u8x64::from_slice(simd, &codes[offset..][..MAX_STEPS]);
            let (low, high) = bytes.widen();
            rows = [rows[0] * size as u16 + low, rows[1] * size as u16 + high];
            highest = highest.max(bytes);
        }
        let ((a, b), (c, d)) = (rows[0].widen(), rows[1].widen());
        for (starts, rows) in starts.chunks_mut(MAX_STEPS / 4).zip([a, b, c, d]) {
            let found = (rows * stride).to_array();
            match starts.as_mut_array() {
                Some(starts) => *starts = found,
                None => (starts.iter_mut().zip(found)).for_each(|(start, found)| *start = found),
            }
        }
        highest.reduce_max().into()
    }

    /// The row of a window that is short or has an ambiguous symbol. `None` for any other.
    #[cold]
    fn find_rare<T: Copy + Default>(
        &self,
        symbols: CodesRef,
        position: usize,
        rare: &mut Memo<T>,
        convert: &impl Fn(f64) -> T,
    ) -> Option<u32> {
        let alphabet = &self.tables.alphabet;
        let codes = || window(alphabet, self.order, self.side, symbols, position);
        codes().find(|&code| code >= alphabet.any())?;
        let key = codes().fold(0, |key, code| {
            key * alphabet.code_count() as u64 + u64::from(code)
        });
        let start = rare.start(key, |row| {
            let fit = Fit::new(alphabet, &codes().collect::<Vec<_>>());
            for (column, entry) in row.iter_mut().enumerate() {
                *entry = convert(fit.probability(self.emission(column)));
            }
        });
        Some(rare.offset + start)
    }

    /// Adds counts laid out as this lookup's table to counts laid out as [`Tables::emissions`].
    pub fn hand_over(&self, table: &Table<f64>, rare: &Memo<f64>, counts: &mut [Vec<f64>]) {
        let tables = &self.tables;
        let plain = tables.alphabet.size().pow(self.order + 1);
        for (entry, row) in (0..plain).map(|entry| table.row(entry)).enumerate() {
            for (&emission, count) in self.emissions.iter().zip(row) {
                counts[emission as usize][entry] += count;
            }
        }
        let ambiguous = (plain..self.rows).map(|code| (code as u64, table.row(code)));
        let base = tables.alphabet.code_count() as u64;
        let is_used = |(_, row): &(u64, &[f64])| row.iter().any(|&count| count > 0.0);
        for (key, row) in ambiguous.chain(rare.rows()).filter(is_used) {
            let code = |place| (key / base.pow(place) % base) as u32;
            let codes: Vec<_> = (0..=self.order).rev().map(code).collect();
            let fit = Fit::new(&tables.alphabet, &codes);
            for (&index, &count) in self.emissions.iter().zip(row) {
                let index = index as usize;
                fit.share(&tables.emissions[index], count, &mut counts[index]);
            }
        }
    }
}
