//! Chunks run with back-pointers, and the paths that lead back through them.

use super::kernel::across_positions::pointers::PointerMap;
use super::kernel::graph::Direction;
use super::kernel::semiring::{MAX_STEPS as TILE, Semiring};
use super::prepared::Kernel;
use super::schedule::chunk::Chunk;
use super::schedule::converge::Convergence;
use super::workers::{self, Lent, room};
use crate::tables::{Codes, CodesRef};
use crate::vector::transpose::transpose;
use crate::vector::{LANES, Lanes, little_endian, vectorized};
use fearless_simd::{Simd, f64x8, i64x8, prelude::*, u8x64, u64x8};

/// A number wide enough for the nodes of a model.
pub trait NodeIndex: Copy + Default + Into<u32> + Send + Sync {
    fn new(node: u32) -> Self;
    fn list(nodes: Vec<Self>) -> Codes;
    fn view(nodes: &[Self]) -> CodesRef<'_>;
}

macro_rules! node_index {
    ($number:ty, $width:ident) => {
        impl NodeIndex for $number {
            fn new(node: u32) -> Self {
                node as Self
            }
            fn list(nodes: Vec<Self>) -> Codes {
                Codes::$width(nodes)
            }
            fn view(nodes: &[Self]) -> CodesRef<'_> {
                CodesRef::$width(nodes)
            }
        }
    };
}
node_index!(u8, U8);
node_index!(u16, U16);
node_index!(u32, U32);

/// Calls a function with the narrowest [`NodeIndex`] for a number of nodes.
macro_rules! with_node_index {
    ($nodes:expr, $function:ident($($argument:expr),*)) => {
        match $crate::tables::Codes::zeros($nodes, 0) {
            $crate::tables::Codes::U8(_) => $function::<u8>($($argument),*),
            $crate::tables::Codes::U16(_) => $function::<u16>($($argument),*),
            $crate::tables::Codes::U32(_) => $function::<u32>($($argument),*),
        }
    };
}
pub(super) use with_node_index;

#[derive(Clone, Copy)]
struct Pointers<'a> {
    cells: &'a [Lanes],
    map: &'a PointerMap,
}

impl Pointers<'_> {
    #[inline(always)]
    fn before(self, lane: usize, step: usize, node: u32) -> u32 {
        self.map.before(self.cells, lane, step, node)
    }
}

pub struct Traceback<'a, R: Semiring> {
    kernel: Kernel<'a, R>,
    pub chunks: Vec<Chunk<'a, R>>,
    /// The steps that the chunks took to forget their guesses, if they did.
    pub steps_to_forget: Option<usize>,
    pointers: Lent<'a, Vec<Lanes>>,
    /// The cells of `pointers` for each eight chunks.
    part: usize,
}

impl<'a, R: Semiring> Traceback<'a, R> {
    pub fn new(kernel: Kernel<'a, R>, mut chunks: Vec<Chunk<'a, R>>, guess: bool) -> Self {
        let lengths = chunks.iter().map(|chunk| chunk.steps.len());
        let longest = lengths.max().unwrap_or(0);
        let part = longest.next_multiple_of(LANES) * kernel.plan.pointer_map().packing.words;
        let mut pointers = kernel.model.pointers.lend();
        let cells = room(&mut pointers, part * chunks.len().div_ceil(LANES));
        let steps_to_forget = Convergence {
            kernel,
            direction: Direction::Forward,
            guess,
            report: false,
        }
        .run(&mut chunks, cells);
        Self {
            kernel,
            chunks,
            steps_to_forget,
            pointers,
            part,
        }
    }

    /// The pointers of the batch that a chunk is in.
    fn pointers_of(&self, chunk: usize) -> Pointers<'_> {
        Pointers {
            cells: &self.pointers[chunk / LANES * self.part..],
            map: self.kernel.plan.pointer_map(),
        }
    }

    /// The nodes at a chunk's last step that some path goes on from, the likeliest path's first.
    fn survivors(&self, chunk: usize) -> Vec<u32> {
        let ring = self.kernel.plan.ring;
        let end = self.chunks[chunk].end_vector(self.kernel.plan.nodes);
        let mut alive = Vec::from_iter(end.iter().map(|&it| (ring.ln(it), ring.scalar_tag(it))));
        alive.retain(|&(ln_p, _)| ln_p > f64::NEG_INFINITY);
        alive.sort_by(|a, b| b.0.total_cmp(&a.0));
        alive.into_iter().map(|(_, node)| node).collect()
    }

    /// A chunk's last node if it ends its piece, and otherwise a good guess at it.
    fn exit(&self, index: usize) -> u32 {
        let chunk = &self.chunks[index];
        match chunk.finish {
            _ if chunk.is_lost() => 0,
            Some(finish) => finish.node,
            None => self.survivors(index)[0],
        }
    }

    /// Writes each chunk's path back from its [`exit`](Self::exit), and returns the node before it.
    pub fn trace_each<T: NodeIndex>(&self, mut paths: Vec<&mut [T]>) -> Vec<u32> {
        let steps = paths.iter().map(|path| path.len()).sum();
        let batches = paths.chunks_mut(LANES).enumerate().collect();
        let trace = |(batch, paths)| self.trace_batch(batch * LANES, paths);
        workers::map(batches, self.kernel.model.work(steps), trace).concat()
    }

    /// Follows eight paths at once, so that each waits less for its next pointer.
    fn trace_batch<T: NodeIndex>(&self, first: usize, paths: &mut [&mut [T]]) -> [u32; LANES] {
        let (mut nodes, mut lengths) = ([0; LANES], [0; LANES]);
        for (lane, path) in paths.iter().enumerate() {
            (nodes[lane], lengths[lane]) = (self.exit(first + lane), path.len());
        }
        let pointers = self.pointers_of(first);
        let longest = lengths.into_iter().max().unwrap_or(0);
        if pointers.map.in_order {
            let words = &pointers.cells[..longest.next_multiple_of(LANES)];
            vectorized!(self.kernel.model.level, simd => trace_words(simd, words, pointers.map.packing.bits, lengths, &mut nodes, paths));
            return nodes;
        }
        let mut tile = [[T::default(); TILE]; LANES];
        for from in (0..longest).step_by(TILE).rev() {
            for step in (from..longest.min(from + TILE)).rev() {
                for (lane, node) in nodes.iter_mut().enumerate() {
                    tile[lane][(step - from) % TILE] = T::new(*node);
                    let before = pointers.before(lane, step, *node);
                    *node = if step < lengths[lane] { before } else { *node };
                }
            }
            for (path, tile) in paths.iter_mut().zip(&tile) {
                let own = path.get_mut(from..).unwrap_or_default();
                let count = own.len().min(TILE);
                own[..count].copy_from_slice(&tile[..count]);
            }
        }
        nodes
    }

    /// Writes the path through chunks that follow each other, and returns the node before it.
    /// Without a `last` node, it ends in the last chunk's [`exit`](Self::exit).
    pub fn trace_all<T: NodeIndex>(&self, last: Option<u32>, path: &mut [T]) -> u32 {
        let length = self.chunks[0].steps.len();
        let entries = self.trace_each(path.chunks_mut(length).collect());
        let mut node = last.unwrap_or(path[path.len() - 1].into());
        for (chunk, path) in path.chunks_mut(length).enumerate().rev() {
            // The guessed path is right from where the true one meets it.
            for (step, slot) in path.iter_mut().enumerate().rev() {
                if (*slot).into() == node {
                    node = entries[chunk];
                    break;
                }
                *slot = T::new(node);
                node = self.pointers_of(chunk).before(chunk % LANES, step, node);
            }
        }
        node
    }

    /// The last step, in the later half of the chunks, that every surviving path takes in one
    /// node; and that node.
    pub fn meeting(&self) -> Option<(usize, u32)> {
        let mut nodes = self.survivors(self.chunks.len() - 1);
        let mut seen_at = vec![usize::MAX; self.kernel.plan.nodes];
        let chunks = self.chunks.iter().enumerate();
        for (index, chunk) in chunks.skip(self.chunks.len().div_ceil(2)).rev() {
            let pointers = self.pointers_of(index);
            for step in chunk.steps.clone().rev() {
                if let [node] = nodes[..] {
                    return Some((step, node));
                }
                nodes.retain_mut(|node| {
                    *node = pointers.before(index % LANES, step - chunk.steps.start, *node);
                    std::mem::replace(&mut seen_at[*node as usize], step) != step
                });
            }
        }
        None
    }
}

/// The traceback where one word holds all of a step's pointers: a shift finds each lane's.
#[inline(always)]
fn trace_words<S: Simd, T: NodeIndex>(
    simd: S,
    words: &[Lanes],
    bits: u32,
    lengths: [usize; LANES],
    nodes: &mut [u32; LANES],
    paths: &mut [&mut [T]],
) {
    let mut current = u64x8::load_array(simd, nodes.map(u64::from));
    // A lane keeps its node until the steps come down to its own length.
    let mut beyond = i64x8::from_fn(simd, |lane| (words.len() - lengths[lane]) as i64);
    for (tile, words) in words.chunks(LANES * LANES).enumerate().rev() {
        let mut rows = [f64x8::splat(simd, 0.0); LANES];
        for (row, words) in rows.iter_mut().zip(words.as_chunks::<LANES>().0).rev() {
            let mut bytes = u64x8::splat(simd, 0);
            for word in words.iter().rev() {
                bytes = (bytes << 8) | current;
                let before =
                    (word.load(simd).to_bits() >> (current << bits.ilog2())) & ((1 << bits) - 1);
                current = beyond.simd_gt(0).select(current, before);
                beyond -= 1;
            }
            *row = f64x8::from_bits(little_endian(bytes));
        }
        for (path, row) in paths.iter_mut().zip(&transpose(rows)) {
            let bytes = row.bitcast::<u8x64<S>>().to_array();
            let copy = |path: &mut [T]| {
                (path.iter_mut().zip(&bytes)).for_each(|(slot, &byte)| *slot = T::new(byte.into()))
            };
            let path = path.get_mut(tile * LANES * LANES..).unwrap_or_default();
            // A copy of a constant length is two instructions, and not a call.
            match path.first_chunk_mut::<{ LANES * LANES }>() {
                Some(path) => copy(path),
                None => copy(path),
            }
        }
    }
    *nodes = current.to_array().map(|node| node as u32);
}
