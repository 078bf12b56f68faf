//! Back-pointers, packed into the 64 bits of each lane.

use crate::runtime::kernel::best::tag_bits;
use crate::vector::Lanes;
use fearless_simd::{Simd, f64x8, prelude::*, u64x8};

/// How many pointers of how many bits go into a word.
#[derive(Clone, Copy)]
pub struct Packing {
    pub bits: u32,
    per_word: usize,
    /// The words of one step.
    pub words: usize,
}

impl Packing {
    /// For a model with some number of `nodes`, of which `pointers` need one.
    #[inline(always)]
    pub fn new(nodes: usize, pointers: usize) -> Self {
        // A power of two, where that takes no more words, lets the traceback shift for a place.
        let bits = if nodes <= 16 {
            tag_bits(nodes).next_power_of_two()
        } else {
            tag_bits(nodes)
        };
        let per_word = (u64::BITS / bits) as usize;
        Self {
            bits,
            per_word,
            words: pointers.div_ceil(per_word).max(1),
        }
    }
}

/// Where the node before one node is found.
#[derive(Clone, Copy, Default)]
struct Place {
    word: u32,
    shift: u32,
    /// Zero if there is no pointer.
    mask: u32,
    /// The only node that can come before, if there is no pointer.
    fixed: u32,
}

/// Where each node's pointer is among the words of a step.
pub struct PointerMap {
    pub packing: Packing,
    /// Whether a step has one word, with the pointer of node 0 lowest and the others in order.
    pub in_order: bool,
    /// One for each value of a pointer, since a node without a path writes any.
    places: Vec<Place>,
}

impl PointerMap {
    /// From the nodes that have a pointer, in the order of writing, and the one source of others.
    pub fn new(nodes: usize, written: &[u32], fixed: impl Iterator<Item = (u32, u32)>) -> Self {
        let packing = Packing::new(nodes, written.len());
        let mut places = vec![Place::default(); 1 << packing.bits];
        for (word, sharing) in (0..).zip(written.chunks(packing.per_word)) {
            for (later, &node) in (0..).zip(sharing.iter().rev()) {
                places[node as usize] = Place {
                    word,
                    shift: later * packing.bits,
                    mask: (1 << packing.bits) - 1,
                    fixed: 0,
                };
            }
        }
        fixed.for_each(|(node, source)| places[node as usize].fixed = source);
        Self {
            packing,
            in_order: packing.words == 1 && written.iter().copied().eq((0..nodes as u32).rev()),
            places,
        }
    }

    /// The node before `node` on its best path, where `node` stands at a step of a lane.
    #[inline(always)]
    pub fn before(&self, cells: &[Lanes], lane: usize, step: usize, node: u32) -> u32 {
        let place = self.places[node as usize];
        let word = cells[step * self.packing.words + place.word as usize].0[lane].to_bits();
        (word >> place.shift) as u32 & place.mask | place.fixed
    }
}

/// Writes the pointers of one step.
pub struct Packer<'a, S: Simd> {
    packing: Packing,
    cells: std::slice::IterMut<'a, Lanes>,
    word: u64x8<S>,
    /// How many more pointers fit into `word`.
    room: usize,
}

impl<'a, S: Simd> Packer<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, packing: Packing, cells: &'a mut [Lanes]) -> Self {
        Self {
            packing,
            cells: cells.iter_mut(),
            word: u64x8::splat(simd, 0),
            room: packing.per_word,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, pointer: u64x8<S>) {
        self.word = (self.word << self.packing.bits) | pointer;
        self.room -= 1;
        if self.room == 0 {
            // This leaves the registers to the loop over the edges.
            std::hint::cold_path();
            self.flush();
        }
    }

    /// Writes the word, unless the step has all of its words.
    #[inline(always)]
    pub fn flush(&mut self) {
        if let Some(cell) = self.cells.next() {
            *cell = Lanes::store(f64x8::from_bits(self.word));
        }
        self.room = self.packing.per_word;
    }
}
