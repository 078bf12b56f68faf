//! Drawing sequences from a model.

use super::model::Model;
use super::progress::Watch;
use crate::error::Error;
use crate::runtime::draw::{self, GenerateError, Generator, SampleBlocks};
use crate::runtime::segments::Decoded;
use crate::runtime::{Evidence, Path, Values, workers};
use crate::tables::{Codes, TrackRows, each_width};

/// What a sequence is guessed to hold when `end` decides its length.
const USUAL_LENGTH: usize = 256;

/// A sequence that a model has made.
#[derive(Clone)]
pub struct Generated {
    /// Codes of the model's alphabet. Empty if it has none.
    pub symbols: Codes,
    /// The values of the model's tracks, if it has any.
    pub rows: Option<TrackRows>,
    /// The path that emitted them.
    pub path: Decoded,
}

impl Model {
    /// Draws a sequence. With no `length`, the model must have `end`.
    pub fn generate(&self, length: Option<usize>, seed: u64) -> Result<Generated, Error> {
        Ok(self.generate_all(length, seed, 1)?.remove(0))
    }

    /// Draws `count` sequences. A higher count only adds sequences after the same first ones.
    pub fn generate_all(
        &self,
        length: Option<usize>,
        seed: u64,
        count: usize,
    ) -> Result<Vec<Generated>, Error> {
        let (generator, mut indexes) = (self.generator(length)?, Vec::new());
        let work = count.saturating_mul(length.unwrap_or(USUAL_LENGTH));
        indexes
            .try_reserve_exact(count)
            .map_err(|_| too_large(work))?;
        indexes.extend(0..count as u64);
        self.watch(1.0, |watch| {
            let draw = |index| self.join(generator.blocks(seed, index)?, watch);
            workers::map(indexes, work, draw).into_iter().collect()
        })
    }

    /// Prepares to draw sequences a block at a time, so that even a genome needs no memory.
    pub fn generator(&self, length: Option<usize>) -> Result<Generator<'_>, Error> {
        self.check_trained()?;
        Ok(Generator::new(self.tables(), length)?)
    }

    /// The most likely pair of a sequence of this length and a path.
    pub fn most_likely(&self, length: usize) -> Result<Generated, Error> {
        if !self.tables().tracks.is_empty() {
            return Err(Error::Usage(
                "--most-likely needs a model without tracks".into(),
            ));
        }
        let (symbols, path) =
            self.run(&[], 1.0, |engine, _| Ok(draw::most_likely(engine, length)?))?;
        let path = self.default_reporting().of(path);
        Ok(Generated {
            symbols,
            rows: None,
            path,
        })
    }

    fn join(&self, blocks: SampleBlocks, watch: &Watch) -> Result<Generated, Error> {
        let (tables, length) = (self.tables(), blocks.length());
        let room_for = |limit| {
            let mut codes = Codes::zeros(limit, 0);
            let reserved = each_width!(Codes, &mut codes, list => list.try_reserve_exact(length));
            reserved.map(|()| codes).map_err(|_| too_large(length))
        };
        let mut all_symbols = room_for(tables.alphabet.code_count())?;
        let mut all_nodes = room_for(tables.nodes.len())?;
        let mut all_rows = (!tables.tracks.is_empty()).then(|| self.shared.rows.empty());
        for block in blocks {
            (all_rows.iter_mut().zip(block.rows)).for_each(|(all, rows)| all.append(rows.view()));
            all_symbols.append(block.symbols.view());
            all_nodes.append(block.nodes.view());
            watch.advance(block.nodes.len());
        }
        Ok(Generated {
            symbols: all_symbols,
            rows: all_rows,
            path: self.default_reporting().of(drawn_path(all_nodes)),
        })
    }
}

impl<'a> From<&'a Generated> for Evidence<'a> {
    fn from(generated: &'a Generated) -> Self {
        let rows = generated.rows.as_ref();
        Self {
            values: rows.map_or(Values::None, |rows| Values::Tracks(rows.view())),
            ..(&generated.symbols).into()
        }
    }
}

/// The path of a generated sequence, which has no gap and is not scored.
pub fn drawn_path(nodes: Codes) -> Path {
    Path {
        ln_p: f64::NAN,
        pieces: Vec::from_iter((!nodes.is_empty()).then(|| 0..nodes.len())),
        nodes,
    }
}

fn too_large(positions: usize) -> Error {
    Error::Input(format!("{positions} positions do not fit in memory"))
}

impl From<GenerateError> for Error {
    fn from(error: GenerateError) -> Self {
        match error {
            GenerateError::NeedsLength => Self::Usage(format!("{error}; give --length N")),
            GenerateError::EndTooFar => Self::Model(format!("{error}; give --length N")),
            _ => Self::Model(error.to_string()),
        }
    }
}
