//! The N best paths.

use super::emitted::Emitted;
use super::ranking::{BestFew, Search, worth};
use super::sweep::Graph;
use super::trace::trace_back;
use super::{Progress, scored_path};
use crate::runtime::{Engine, Evidence, NoPath, Path};

/// The `count` most likely paths, best first; fewer if there are no more.
///
/// As in Viterbi, a path has the probability of its best route through silent states, and of two
/// that tie the one with the lower node at their last difference comes first.
pub fn best_paths(engine: &Engine, record: Evidence, count: usize) -> Result<Vec<Path>, NoPath> {
    if count <= 1 || record.symbols.is_empty() {
        return Ok(vec![engine.viterbi(record)?; count.min(1)]);
    }
    let tables = engine.tables();
    let graph = Graph::forward(tables, worth);
    let mut emitted = Emitted::new(&engine.model, |probability| {
        (probability > 0.0).then(|| worth(probability))
    });
    let mut worths = vec![None; tables.nodes.len()];
    let pieces = engine.cut(&[record]);
    let mut progress = Progress::new(engine);
    let paths = trace_back(tables.nodes.len(), record.symbols.len(), |trace| {
        let mut search = Search::new(&graph, BestFew::new(count), trace);
        for piece in &pieces {
            for (step, position) in piece.range().enumerate() {
                progress.reach(position);
                emitted.write(piece, step, &mut worths);
                if !search.advance(position, piece.open_start && step == 0, |node| worths[node]) {
                    return Err(NoPath { position });
                }
            }
            if !search.finish_piece(piece.open_end || !tables.has_end) {
                return Err(NoPath {
                    position: piece.range().end,
                });
            }
        }
        Ok(search.winners())
    })?;
    progress.finish(record.symbols.len());
    Ok(paths
        .into_iter()
        .map(|nodes| scored_path(engine, engine.model.walk(), &pieces, nodes))
        .collect())
}
