//! Generating sequences.
//!
//! Every row of an emission sums to 1, whatever its context. So how likely a path is does not
//! depend on its symbols, and the path can be drawn first, even where it must have a given length.

use super::chain::{self, Chain, Place};
use super::error::{GenerateError, MAX_LENGTH};
use super::onward::{Onward, Steering};
use super::spell::{Context, Speller};
use super::tracks::TrackDrawer;
use crate::runtime::draw::random::{Random, stream};
use crate::tables::{Codes, Tables, TrackRows, each_width};

/// About how many symbols [`SampleBlocks`] yields at a time.
const BLOCK: usize = 1 << 16;

/// A generated sequence, or a block of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// Codes of the model's alphabet. Empty if it has none.
    pub symbols: Codes,
    /// The values of the model's tracks, if it has any.
    pub rows: Option<Box<TrackRows>>,
    /// The node that emitted each symbol.
    pub nodes: Codes,
}

/// Draws sequences from a model. It is `Sync`, so threads can share one.
pub struct Generator<'a> {
    tables: &'a Tables,
    paths: Paths,
    speller: Speller,
    tracks: Option<TrackDrawer<'a>>,
}

enum Paths {
    /// A walk that stops after so many nodes.
    Cut(Chain, usize),
    /// A walk that stops at `end`.
    Ending(Chain),
    /// A walk that is steered so as to reach `end` after so many nodes.
    Steered(Onward, usize),
}

/// One sequence, a block at a time, so that a whole genome needs no memory.
pub struct SampleBlocks<'a> {
    generator: &'a Generator<'a>,
    walk: Walk<'a>,
    length: usize,
    done: usize,
    context: Context,
    path_numbers: Random,
    symbol_numbers: Random,
    track_numbers: Option<Random>,
}

enum Walk<'a> {
    Free(&'a Chain, Place),
    Steered(Steering<'a>, u32),
}

impl<'a> Generator<'a> {
    /// Prepares to draw sequences of one length or, with `None`, of any length.
    ///
    /// In a model with `end`, each is drawn in proportion to its probability from among those that
    /// have the length and do reach `end`.
    pub fn new(tables: &'a Tables, length: Option<usize>) -> Result<Self, GenerateError> {
        let paths = match (length, tables.has_end) {
            (None, false) => return Err(GenerateError::NeedsLength),
            (None, true) if !chain::may_end(tables) => return Err(GenerateError::EndTooFar),
            (None, true) => Paths::Ending(Chain::new(tables)),
            (Some(length), false) => Paths::Cut(Chain::new(tables), length),
            (Some(length), true) if length > MAX_LENGTH => {
                return Err(GenerateError::TooLong(length));
            }
            (Some(length), true) => {
                let onward = Onward::new(tables, length);
                Paths::Steered(onward.ok_or(GenerateError::NoSuchLength(length))?, length)
            }
        };
        Ok(Self {
            tables,
            paths,
            speller: Speller::new(tables),
            tracks: TrackDrawer::new(tables),
        })
    }

    /// The sequence numbered `index` of a seed.
    pub fn sample(&self, seed: u64, index: u64) -> Result<Sample, GenerateError> {
        let mut blocks = self.blocks(seed, index)?;
        Ok(blocks.draw(blocks.length))
    }

    /// The same sequence as [`sample`](Self::sample), a block at a time.
    pub fn blocks(&self, seed: u64, index: u64) -> Result<SampleBlocks<'_>, GenerateError> {
        let numbers = stream(seed, &[index, 0]);
        let (walk, (length, path_numbers)) = match &self.paths {
            Paths::Cut(chain, length) => (Walk::Free(chain, chain.begin()), (*length, numbers)),
            Paths::Ending(chain) => (Walk::Free(chain, chain.begin()), chain.rehearse(numbers)?),
            Paths::Steered(onward, length) => (
                Walk::Steered(onward.steering(), self.tables.begin()),
                (*length, numbers),
            ),
        };
        let symbol_numbers = stream(seed, &[index, 1]);
        Ok(SampleBlocks {
            generator: self,
            walk,
            length,
            done: 0,
            context: Context::EMPTY,
            path_numbers,
            symbol_numbers,
            track_numbers: self.tracks.as_ref().map(|_| stream(seed, &[index, 2])),
        })
    }
}

impl SampleBlocks<'_> {
    /// The length of the whole sequence.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The next `count` positions, and as many more as finish a minus-strand stretch.
    fn draw(&mut self, count: usize) -> Sample {
        let (mut symbols, nodes) = self.draw_symbols(count);
        let tracks = self.generator.tracks.as_ref();
        let rows = (tracks.zip(self.track_numbers.as_mut()))
            .map(|(tracks, random)| Box::new(tracks.draw(nodes.view(), random)));
        if rows.is_some() && self.generator.tables.alphabet.is_absent() {
            symbols = Codes::U8(Vec::new());
        }
        Sample {
            symbols,
            rows,
            nodes,
        }
    }

    /// The symbols, and their nodes.
    fn draw_symbols(&mut self, count: usize) -> (Codes, Codes) {
        let (tables, speller) = (self.generator.tables, &self.generator.speller);
        let symbols = |count| Codes::zeros(tables.alphabet.code_count(), count);
        let mut nodes = Codes::zeros(tables.nodes.len(), count);
        if let (Walk::Free(chain, place), true) = (&mut self.walk, speller.never_waits()) {
            let mut symbols = symbols(count);
            let numbers = (&mut self.path_numbers, &mut self.symbol_numbers);
            each_width!(Codes, &mut nodes, nodes => each_width!(Codes, &mut symbols, symbols => {
                walk_and_spell(chain, speller, (place, &mut self.context), numbers, nodes.iter_mut().zip(symbols), |slots, node, symbol| {
                    (*slots.0, *slots.1) = (node as _, symbol as _);
                });
            }));
            self.done += count;
            return (symbols, nodes);
        }
        each_width!(Codes, &mut nodes, nodes => {
            nodes.iter_mut().for_each(|node| *node = self.step() as _);
            while self.done < self.length && speller.waits_for_next(nodes[nodes.len() - 1].into()) {
                nodes.push(self.step() as _);
            }
        });
        let mut symbols = symbols(0);
        let random = &mut self.symbol_numbers;
        speller.spell(nodes.view(), &mut self.context, random, &mut symbols);
        (symbols, nodes)
    }

    #[inline(always)]
    fn step(&mut self) -> u32 {
        self.done += 1;
        match &mut self.walk {
            Walk::Free(chain, place) => chain.step(place, &mut self.path_numbers).0,
            Walk::Steered(steering, vertex) => {
                *vertex = steering.next_node(self.done - 1, *vertex, &mut self.path_numbers);
                *vertex
            }
        }
    }
}

/// The hot loop. The path and the symbols each wait on their own last step, and so overlap.
#[inline(never)]
fn walk_and_spell<Slots>(
    chain: &Chain,
    speller: &Speller,
    (place, context): (&mut Place, &mut Context),
    (path_numbers, symbol_numbers): (&mut Random, &mut Random),
    slots: impl Iterator<Item = Slots>,
    store: impl Fn(Slots, u32, u32),
) {
    // Copies can stay in registers.
    let (mut here, mut numbers) = (*place, path_numbers.clone());
    if speller.is_memoryless() {
        for slots in slots {
            let (node, bits) = chain.step(&mut here, &mut numbers);
            store(slots, node, speller.draw(node, bits, symbol_numbers));
        }
    } else {
        let mut before = *context;
        for slots in slots {
            let (node, bits) = chain.step(&mut here, &mut numbers);
            let symbol = speller.emit(node, &mut before, bits, symbol_numbers);
            store(slots, node, symbol);
        }
        *context = before;
    }
    (*place, *path_numbers) = (here, numbers);
}

impl Iterator for SampleBlocks<'_> {
    type Item = Sample;

    fn next(&mut self) -> Option<Sample> {
        let left = self.length - self.done;
        (left > 0).then(|| self.draw(left.min(BLOCK)))
    }
}
