//! Paths drawn from the posterior.

use super::emitted::Emitted;
use super::onward::{Onward, Span};
use super::scaled::Scaled;
use super::stream;
use super::{Progress, scored_path};
use crate::runtime::{Engine, Evidence, NoPath, Path};
use crate::tables::Codes;

/// `count` paths, each drawn with its probability given the sequence, and with a `ln_p` that sums
/// its routes through silent states.
///
/// `index` is the record's number in its input, so that records do not share random numbers.
pub fn sample_paths(
    engine: &Engine,
    record: Evidence,
    count: usize,
    seed: u64,
    index: u64,
) -> Result<Vec<Path>, NoPath> {
    let tables = engine.tables();
    let blank = Codes::zeros(tables.nodes.len(), record.symbols.len());
    if blank.is_empty() {
        return Ok(vec![
            Path {
                ln_p: engine.score(record)?,
                nodes: blank,
                pieces: engine.pieces(record.symbols)
            };
            count
        ]);
    }
    let start = |number| (blank.clone(), stream(seed, &[index, number]));
    let mut paths: Vec<_> = (0..count as u64).map(start).collect();
    let mut emitted = Emitted::new(&engine.model, Scaled::new);
    let pieces = engine.cut(&[record]);
    let mut progress = Progress::new(engine);
    for piece in &pieces {
        let span = Span {
            length: piece.len(),
            open_start: piece.open_start,
            open_end: piece.open_end || !tables.has_end,
        };
        let mut weigh = |step, weights: &mut [Scaled]| emitted.write(piece, step, weights);
        let Some(onward) = Onward::new(tables, span, &mut weigh) else {
            // Only a forward pass can tell where the last path dies.
            return Err(engine.score(record).expect_err("the record has no path"));
        };
        let (mut cursor, mut vertices) = (onward.cursor(), vec![tables.begin(); count]);
        for (step, position) in piece.range().enumerate() {
            progress.reach(position);
            let choice = cursor.at(step, &mut weigh);
            for ((nodes, random), vertex) in paths.iter_mut().zip(&mut vertices) {
                *vertex = choice.next_node(*vertex, random);
                nodes.set(position, *vertex);
            }
        }
    }
    progress.finish(record.symbols.len());
    Ok(paths
        .into_iter()
        .map(|(nodes, _)| scored_path(engine, engine.model.summed_walk(), &pieces, nodes))
        .collect())
}
