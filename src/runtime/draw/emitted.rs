//! Every node's emission at a position, as a factor of the scalar recurrence.

use crate::runtime::lookup::{Rare, TILE};
use crate::runtime::pieces::Piece;
use crate::runtime::prepared::Prepared;

pub struct Emitted<'a, T> {
    model: &'a Prepared,
    convert: fn(f64) -> T,
    families: Vec<Rows<T>>,
    /// Each node's family, and its column there.
    places: Vec<(usize, usize)>,
    /// The offset of the piece, and the first position in it, that was last looked up.
    tile: Option<(usize, usize)>,
}

struct Rows<T> {
    table: Vec<T>,
    rare: Rare<T>,
    starts: [u32; TILE],
}

impl<'a, T: Copy + Default> Emitted<'a, T> {
    /// `convert` must turn probability 0 into the default. The pieces must be of one record.
    pub fn new(model: &'a Prepared, convert: fn(f64) -> T) -> Self {
        let lookup = &model.lookup;
        let families = lookup.families.iter().map(|family| Rows {
            table: family.table(&model.tables, convert),
            rare: Rare::default(),
            starts: [0; TILE],
        });
        let places = lookup
            .class_of_node
            .iter()
            .map(|&class| lookup.place(class));
        Self {
            model,
            convert,
            families: families.collect(),
            places: places.collect(),
            tile: None,
        }
    }

    /// Writes each node's factor at a position of a piece, as 0 where the constraint forbids it.
    pub fn write(&mut self, piece: &Piece, position: usize, factors: &mut [T]) {
        let first = position - position % TILE;
        if self.tile.replace((piece.offset, first)) != Some((piece.offset, first)) {
            for (family, Rows { rare, starts, .. }) in
                self.model.lookup.families.iter().zip(&mut self.families)
            {
                rare.trim();
                let tile = first..piece.len().min(first + TILE);
                family.find(
                    self.model,
                    piece.symbols,
                    tile,
                    (rare, self.convert),
                    starts,
                );
            }
        }
        let set = piece.set_at(position);
        for (node, (factor, &(family, column))) in factors.iter_mut().zip(&self.places).enumerate()
        {
            let Rows {
                table,
                rare,
                starts,
            } = &self.families[family];
            let row = rare.row(table, starts[position % TILE]);
            *factor = if piece.allows(set, node) {
                row[column]
            } else {
                T::default()
            };
        }
    }
}
