//! One turn of a path that goes round a circular sequence more than once.

use super::segment::Segment;
use crate::runtime::Path;
use crate::tables::{Codes, each_width};
use std::collections::HashMap;
use std::ops::Range;

/// The segments that start in the `turn`, with all that they hold, counted from its start and
/// numbered anew. One that goes all the way round is cut to the turn.
pub(super) fn segments(all: impl Iterator<Item = Segment>, turn: &Range<usize>) -> Vec<Segment> {
    let (mut kept, mut numbers) = (Vec::new(), HashMap::new());
    // A segment that crosses the origin shows at both ends of the turn. If it is long, only the
    // first showing reaches its end, since the path stops a margin after the turn.
    let (margin, mut long_ends) = (turn.start, HashMap::new());
    for mut segment in all {
        let (range, kind) = (&mut segment.range, (segment.name, segment.strand));
        match (range.start < turn.start, range.end >= turn.end) {
            _ if segment.parent.is_some() => {}
            (true, true) => *range = turn.clone(),
            (true, false) if range.end > turn.start + margin / 2 => {
                long_ends.insert(kind, range.end + turn.len());
            }
            (false, true) => range.end = long_ends.get(&kind).map_or(range.end, |&end| end),
            _ => {}
        }
        let is_kept = match segment.parent {
            Some(parent) => numbers.get(&parent).is_some_and(|&parent: &usize| {
                let around: &Segment = &kept[parent];
                (turn.start..turn.start + around.range.end).contains(&range.start)
            }),
            None => turn.contains(&range.start),
        };
        if is_kept {
            numbers.insert(segment.index, kept.len());
            let renumbered = |index: Option<usize>| numbers.get(&index?).copied();
            kept.push(Segment {
                range: range.start - turn.start..range.end - turn.start,
                index: kept.len(),
                parent: renumbered(segment.parent),
                first_sibling: renumbered(segment.first_sibling),
                ..segment
            });
        }
    }
    kept
}

/// Cuts a path to the `turn`. It has no ln P any more.
pub(super) fn cut(path: &mut Path, turn: &Range<usize>) {
    each_width!(Codes, &mut path.nodes, nodes => {
        nodes.truncate(turn.end);
        nodes.drain(..turn.start);
    });
    let inside = |position: usize| position.clamp(turn.start, turn.end) - turn.start;
    (path.pieces.iter_mut()).for_each(|piece| *piece = inside(piece.start)..inside(piece.end));
    path.pieces.retain(|piece| !piece.is_empty());
    path.ln_p = f64::NAN;
}
