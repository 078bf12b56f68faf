//! Generating sequences.
//!
//! Every row of an emission sums to 1, whatever its context. So how likely a path is does not
//! depend on its symbols, and the path can be drawn first, even where it must have a given length.

use super::chain::{self, Chain, Place};
use super::onward::{Cursor, Onward, Span};
use super::scaled::Scaled;
use super::spell::{Context, Speller};
use super::{GenerateError, MAX_LENGTH, Random, Sample, stream};
use crate::tables::{Codes, Tables, each_width};

/// About how many symbols [`Blocks`] yields at a time.
const BLOCK: usize = 1 << 16;

/// Draws sequences from a model. It is `Sync`, so threads can share one.
pub struct Generator<'a> {
    tables: &'a Tables,
    paths: Paths,
    speller: Speller,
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
pub struct Blocks<'a> {
    generator: &'a Generator<'a>,
    walk: Walk<'a>,
    length: usize,
    done: usize,
    context: Context,
    path_numbers: Random,
    symbol_numbers: Random,
}

enum Walk<'a> {
    Free(&'a Chain, Place),
    Steered(Cursor<'a>, u32),
}

/// The weight of each node at any position, when no symbol is given.
fn no_symbols(_position: usize, weights: &mut [Scaled]) {
    weights.fill(Scaled::ONE);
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
                let span = Span {
                    length,
                    open_start: false,
                    open_end: false,
                };
                let onward = Onward::new(tables, span, no_symbols);
                Paths::Steered(onward.ok_or(GenerateError::NoSuchLength(length))?, length)
            }
        };
        Ok(Self {
            tables,
            paths,
            speller: Speller::new(tables),
        })
    }

    /// The sequence numbered `index` of a seed.
    pub fn sample(&self, seed: u64, index: u64) -> Result<Sample, GenerateError> {
        let mut blocks = self.blocks(seed, index)?;
        Ok(blocks.draw(blocks.length))
    }

    /// The same sequence as [`sample`](Self::sample), a block at a time.
    pub fn blocks(&self, seed: u64, index: u64) -> Result<Blocks<'_>, GenerateError> {
        let numbers = stream(seed, &[index, 0]);
        let (walk, (length, path_numbers)) = match &self.paths {
            Paths::Cut(chain, length) => (Walk::Free(chain, chain.begin()), (*length, numbers)),
            Paths::Ending(chain) => (Walk::Free(chain, chain.begin()), chain.rehearse(numbers)?),
            Paths::Steered(onward, length) => (
                Walk::Steered(onward.cursor(), self.tables.begin()),
                (*length, numbers),
            ),
        };
        let symbol_numbers = stream(seed, &[index, 1]);
        Ok(Blocks {
            generator: self,
            walk,
            length,
            done: 0,
            context: Context::EMPTY,
            path_numbers,
            symbol_numbers,
        })
    }
}

impl Blocks<'_> {
    /// The length of the whole sequence.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The next `count` symbols, and as many more as finish a minus-strand stretch.
    fn draw(&mut self, count: usize) -> Sample {
        let Generator {
            tables, speller, ..
        } = self.generator;
        let symbols = |count| Codes::zeros(tables.alphabet.code_count(), count);
        let mut nodes = Codes::zeros(tables.nodes.len(), count);
        if let (Walk::Free(chain, place), true) = (&mut self.walk, speller.never_waits()) {
            let mut sample = Sample {
                symbols: symbols(count),
                nodes,
            };
            let numbers = (&mut self.path_numbers, &mut self.symbol_numbers);
            each_width!(Codes, &mut sample.nodes, nodes => each_width!(Codes, &mut sample.symbols, symbols => {
                walk_and_spell(chain, speller, (place, &mut self.context), numbers, nodes.iter_mut().zip(symbols), |slots, node, symbol| {
                    (*slots.0, *slots.1) = (node as _, symbol as _);
                });
            }));
            self.done += count;
            return sample;
        }
        each_width!(Codes, &mut nodes, nodes => {
            nodes.iter_mut().for_each(|node| *node = self.step() as _);
            while self.done < self.length && speller.waits_for_next(nodes[nodes.len() - 1].into()) {
                nodes.push(self.step() as _);
            }
        });
        let mut symbols = symbols(0);
        speller.spell(
            nodes.view(),
            &mut self.context,
            &mut self.symbol_numbers,
            &mut symbols,
        );
        Sample { symbols, nodes }
    }

    #[inline(always)]
    fn step(&mut self) -> u32 {
        self.done += 1;
        match &mut self.walk {
            Walk::Free(chain, place) => chain.step(place, &mut self.path_numbers).0,
            Walk::Steered(cursor, vertex) => {
                *vertex = cursor
                    .at(self.done - 1, no_symbols)
                    .next_node(*vertex, &mut self.path_numbers);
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
            store(
                slots,
                node,
                speller.emit(node, &mut before, bits, symbol_numbers),
            );
        }
        *context = before;
    }
    (*place, *path_numbers) = (here, numbers);
}

impl Iterator for Blocks<'_> {
    type Item = Sample;

    fn next(&mut self) -> Option<Sample> {
        let left = self.length - self.done;
        (left > 0).then(|| self.draw(left.min(BLOCK)))
    }
}
