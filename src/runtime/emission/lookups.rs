//! The parts of a factor that come from tables: symbols, packs of flags, and constraints.

use super::discrete::Discrete;
use super::gather::{Starts, gather};
use super::source::{Converted, Emissions};
use super::table::Memo;
use super::tile::{Strides, Tile};
use crate::runtime::kernel::semiring::{Product, Scalar};
use crate::runtime::workers::room;
use crate::vector::cell::Cell;
use crate::vector::{LANES, vectorized};

/// The buffers for looking up rows.
#[derive(Default)]
pub struct Lookups<C: Cell> {
    starts: Box<Starts>,
    /// One for each lookup of symbols.
    rare: Vec<Memo<C::Scalar>>,
    packs: Vec<Memo<C::Scalar>>,
    /// The rows of symbols and of packs, where they are multiplied node by node.
    parts: [Vec<C>; 2],
    /// For each node, a factor of one in the lanes whose constraint allows it.
    allowed: Vec<C>,
    /// The address of the set that each lane of `allowed` holds, or 0 for no constraint.
    held: [Option<usize>; LANES],
}

impl<C: Cell> Lookups<C> {
    /// To be called before work on other records.
    pub fn reset(&mut self) {
        self.held = [None; LANES];
    }

    /// Writes a row for each step of a tile, by node or by class.
    pub fn write<A: Product<Cell = C>>(
        &mut self,
        emissions: &Emissions,
        converted: &Converted<A>,
        tile: &Tile,
        by_node: bool,
        rows: &mut [C],
    ) {
        if !by_node {
            self.write_symbols(emissions, converted, tile, rows);
            return self.write_packs(emissions, converted.product, tile, rows);
        }
        let (symbols, tracks) = (&emissions.symbols, &emissions.tracks);
        let [mut of_symbols, mut of_packs] = std::mem::take(&mut self.parts);
        let part = room(&mut of_symbols, tile.steps * symbols.count());
        self.write_symbols(emissions, converted, tile, part);
        let pack_classes = tracks.classes.len() * tracks.packs.len().min(1);
        let part = room(&mut of_packs, tile.steps * pack_classes);
        self.write_packs(emissions, converted.product, tile, part);
        self.write_constraints(converted.product, tile, emissions.tables.nodes.len(), rows);
        let parts = [
            (&of_symbols, symbols.count(), &symbols.class_of_node),
            (&of_packs, pack_classes, &tracks.class_of_node),
        ];
        for (part, width, class_of_node) in parts.into_iter().filter(|part| part.1 > 0) {
            let steps = (rows.chunks_exact_mut(class_of_node.len())).zip(part.chunks_exact(width));
            vectorized!(emissions.level, simd => for (row, by_class) in steps.take(tile.steps) {
                for (cell, &class) in row.iter_mut().zip(class_of_node) {
                    *cell = Cell::store(A::combine(cell.load(simd), by_class[class as usize].load(simd)));
                }
            });
        }
        self.parts = [of_symbols, of_packs];
    }

    fn write_symbols<A: Product<Cell = C>>(
        &mut self,
        emissions: &Emissions,
        converted: &Converted<A>,
        tile: &Tile,
        rows: &mut [C],
    ) {
        let (symbols, level, tables) = (&emissions.symbols, emissions.level, &converted.lookups);
        let convert = |p| converted.product.factor_of(p);
        (self.rare).extend(tables[self.rare.len()..].iter().map(Memo::after));
        for ((lookup, table), rare) in symbols.lookups.iter().zip(tables).zip(&mut self.rare) {
            rare.trim();
            self.starts.find(tile, |piece, positions, starts| {
                lookup.find(piece.symbols, positions, rare, convert, starts)
            });
            let strides = Strides::by_step(symbols.count());
            let cells = (&mut rows[lookup.first_class..], strides);
            let entries = (table.entries(), rare.table().entries());
            gather::<A>(level, entries, table.width, &self.starts, cells, false);
        }
    }

    fn write_packs<A: Product<Cell = C>>(
        &mut self,
        emissions: &Emissions,
        product: A,
        tile: &Tile,
        rows: &mut [C],
    ) {
        let strides = Strides::by_step(emissions.tracks.classes.len());
        let packs = (&emissions.tracks.packs[..], &mut self.packs);
        write_discrete(
            emissions,
            product,
            packs,
            tile,
            &mut self.starts,
            (rows, strides),
        );
    }

    /// Writes one where a lane's constraint allows a node, and zero where it does not.
    fn write_constraints<A: Product<Cell = C>>(
        &mut self,
        product: A,
        tile: &Tile,
        nodes: usize,
        rows: &mut [C],
    ) {
        let (one, allowed) = (product.factor(0.0), room(&mut self.allowed, nodes));
        // Each lane's set, and the step before which it ends.
        let mut ends = [0; LANES];
        for (step, row) in rows.chunks_exact_mut(nodes).take(tile.steps).enumerate() {
            for (lane, end) in ends.iter_mut().enumerate().filter(|(_, end)| **end <= step) {
                let run =
                    tile.lanes[lane].and_then(|(piece, first)| piece.allowed_from(first + step));
                *end = run.map_or(usize::MAX, |(_, length)| length.saturating_add(step));
                let address = Some(run.map_or(0, |(set, _)| set.as_ptr().addr()));
                if std::mem::replace(&mut self.held[lane], address) != address {
                    for (node, cell) in allowed.iter_mut().enumerate() {
                        let is_allowed = run.is_none_or(|(set, _)| set[node]);
                        cell.set(lane, if is_allowed { one } else { A::NEVER });
                    }
                }
            }
            row.copy_from_slice(allowed);
        }
    }
}

/// Writes each class's product over some packs or count tracks, each of which gets a memo.
pub fn write_discrete<A: Product>(
    emissions: &Emissions,
    product: A,
    (list, memos): (&[Discrete], &mut Vec<Memo<Scalar<A>>>),
    tile: &Tile,
    starts: &mut Starts,
    (cells, strides): (&mut [A::Cell], Strides),
) {
    let (level, width) = (emissions.level, emissions.tracks.classes.len());
    memos.resize_with(list.len(), || Memo::new(width, width));
    for (index, (discrete, memo)) in list.iter().zip(memos).enumerate() {
        memo.trim();
        let fill = (emissions.tracks).filler(discrete, |ln_p| product.factor(ln_p));
        starts.find(tile, |piece, positions, starts| {
            discrete.find(level, piece, positions, memo, &fill, starts)
        });
        let entries = (memo.table().entries(), &[][..]);
        gather::<A>(level, entries, width, starts, (cells, strides), index > 0);
    }
}
