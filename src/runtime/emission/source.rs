//! A model's emissions, sorted into classes.

use super::symbols::{Lookup, SymbolClasses};
use super::table::Table;
use super::tracks::TrackClasses;
use crate::runtime::arcs::inner_edges;
use crate::runtime::kernel::semiring::{EmissionRange, Product, Scalar};
use crate::runtime::silent::{self, Joining};
use crate::tables::Tables;
use crate::vector::{LANES, Lanes, pickable};
use fearless_simd::{Level, Simd, f64x8};
use std::f64::consts::LN_2;
use std::sync::{Arc, OnceLock};

pub struct Emissions {
    pub tables: Arc<Tables>,
    pub level: Level,
    pub symbols: SymbolClasses,
    pub tracks: TrackClasses,
    pub range: EmissionRange,
    /// In a forgiving model, the nodes that cannot be the first, and those that cannot be the last.
    pub(super) barred: [Vec<usize>; 2],
    /// Each node's cell in a row by class, and in a row by node. Both go on to a multiple of eight.
    cells: [Vec<u32>; 2],
    ln_tables: OnceLock<Converted<Ln>>,
}

/// Factors as their natural logarithms.
#[derive(Clone, Copy)]
pub struct Ln;

impl Product for Ln {
    type Cell = Lanes;
    const NEVER: f64 = f64::NEG_INFINITY;

    fn factor(self, ln_p: f64) -> f64 {
        ln_p
    }
    #[inline(always)]
    fn times<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        a + b
    }
}

/// The tables of symbols, in one arithmetic.
pub struct Converted<A: Product> {
    pub product: A,
    pub lookups: Vec<Table<Scalar<A>>>,
}

impl Emissions {
    /// The model's own emissions.
    pub fn new(tables: Arc<Tables>, level: Level) -> Self {
        let symbols = match tables.alphabet.is_absent() {
            true => SymbolClasses::default(),
            false => SymbolClasses::new(&tables, level),
        };
        Self::of(symbols, TrackClasses::new(&tables), tables, level)
    }

    /// Emissions that each record brings with it, as a matrix of ln p.
    pub fn given(tables: Arc<Tables>, level: Level) -> Self {
        let tracks = TrackClasses::given(&tables);
        Self::of(SymbolClasses::default(), tracks, tables, level)
    }

    fn of(symbols: SymbolClasses, tracks: TrackClasses, tables: Arc<Tables>, level: Level) -> Self {
        let nodes = tables.nodes.len();
        let is_complete =
            || tables.silent.is_empty() && inner_edges(&tables).count().isqrt() == nodes;
        let range = match tracks.format.numbers {
            0 => EmissionRange::Bounded,
            _ if is_complete() => EmissionRange::Forgiving,
            _ => EmissionRange::Unbounded,
        };
        let barred = [silent::starts, silent::finishes].map(|weights| match range {
            EmissionRange::Forgiving => (0..)
                .zip(weights(&tables, Joining::BEST))
                .filter(|(_, weight)| weight.is_infinite())
                .map(|(node, _)| node)
                .collect(),
            _ => Vec::new(),
        });
        let padded = || (0..nodes.next_multiple_of(LANES)).map(|node| node.min(nodes - 1));
        let classes = if symbols.count() > 0 {
            &symbols.class_of_node
        } else {
            &tracks.class_of_node
        };
        let cells = [
            padded().map(|node| classes[node]).collect(),
            padded().map(|node| node as u32).collect(),
        ];
        Self {
            tables,
            level,
            symbols,
            tracks,
            range,
            barred,
            cells,
            ln_tables: OnceLock::new(),
        }
    }

    /// Whether a row needs a cell for each node. Where a factor has one part, each class will do.
    pub(super) fn is_by_node(&self, constrained: bool) -> bool {
        let has_barred = self.barred.iter().any(|nodes| !nodes.is_empty());
        constrained
            || (self.symbols.count() > 0 && !self.tracks.classes.is_empty())
            || (has_barred && self.cells[0] != self.cells[1])
    }

    /// The cells in a row.
    pub(super) fn width(&self, by_node: bool) -> usize {
        if by_node {
            self.tables.nodes.len()
        } else {
            self.symbols.count() + self.tracks.classes.len()
        }
    }

    pub(super) fn cell_of_node(&self, by_node: bool) -> &[u32] {
        &self.cells[usize::from(by_node)]
    }

    pub(super) fn convert<A: Product>(&self, product: A) -> Converted<A> {
        let table = |lookup: &Lookup| lookup.table(|p| product.factor_of(p));
        let lookups = self.symbols.lookups.iter().map(table).collect();
        Converted { product, lookups }
    }

    pub(super) fn ln_tables(&self) -> &Converted<Ln> {
        self.ln_tables.get_or_init(|| self.convert(Ln))
    }

    /// Whether a factor depends on nothing but the symbol's code.
    pub fn is_by_code(&self) -> bool {
        self.symbols.is_memoryless() && self.tracks.classes.is_empty()
    }

    /// ln P of a code in a node, where [`is_by_code`](Self::is_by_code) holds.
    pub fn ln_p_by_code(&self, code: u32, node: usize) -> f64 {
        self.ln_tables().lookups[0].row(code as usize)[self.symbols.class_of_node[node] as usize]
    }

    /// The cells of factors that a pass usually keeps for each position.
    pub fn kept_cells(&self) -> usize {
        if self.is_pickable() || !self.are_worth_keeping() {
            0
        } else {
            self.width(self.is_by_node(false))
        }
    }

    /// Whether keeping the factors costs less than making them again. Long rows that are only looked
    /// up would crowd alpha out of the cache.
    pub fn are_worth_keeping(&self) -> bool {
        const LONGEST_ROW: usize = 32;
        !self.is_by_code() || self.width(false) <= LONGEST_ROW
    }

    /// Whether one permute can pick a factor by its code.
    pub(super) fn is_pickable(&self) -> bool {
        self.is_by_code() && self.tables.alphabet.size() <= pickable(self.level)
    }

    /// How many bits below 1 a factor that is not zero can be. With densities, that is said of each
    /// position's largest factor.
    pub fn depth(&self) -> f64 {
        if self.range != EmissionRange::Bounded {
            return 1.0 / LN_2;
        }
        let symbols = self.tables.emissions.iter().map(|emission| {
            // A mean of rows can lie below all their entries only if some are zero.
            let rows = emission.probabilities.len() / self.tables.alphabet.size();
            let mean = if emission.probabilities.contains(&0.0) {
                (rows as f64).log2()
            } else {
                0.0
            };
            let positive = emission.probabilities.iter().filter(|&&p| p > 0.0);
            mean - positive.fold(1.0, |low: f64, &p| low.min(p)).log2()
        });
        let packs = self.tracks.packed_ln_p().map(|table| {
            let finite = table.iter().filter(|ln_p| ln_p.is_finite());
            -finite.fold(0.0, |low: f64, &ln_p| low.min(ln_p)) / LN_2
        });
        symbols.fold(f64::MIN_POSITIVE, f64::max) + packs.sum::<f64>()
    }

    /// Whether some observation is impossible in some node.
    pub fn has_zeros(&self) -> bool {
        let mut used = self.symbols.lookups.iter().flat_map(|it| &it.emissions);
        used.any(|&it| {
            self.tables.emissions[it as usize]
                .probabilities
                .contains(&0.0)
        }) || (self.tracks.packed_ln_p()).any(|table| table.contains(&f64::NEG_INFINITY))
    }
}
