//! The source that is written anew, and what in it must change.

use crate::model::SourceModel;
use crate::syntax::tree::File;
use crate::train::layout::{Layout, Member};
use crate::train::owner::Owner;
use std::ops::Range;

/// A source text and what it means.
pub struct Document {
    pub source: String,
    pub file: File,
    pub model: SourceModel,
}

/// The parts of a model whose text must change. What follows from a tied number keeps its text.
pub fn changed_owners(layout: &Layout, before: &[f64], after: &[f64]) -> Vec<Owner> {
    let differs = |it: Range<usize>| !are_same(&before[it.clone()], &after[it]);
    let blocks = layout.blocks.iter().filter(|block| match block.owner {
        Owner::Tied(_) => differs(block.entries.clone()),
        _ => block.rows().any(differs),
    });
    let has_changed = |member: &&Member| member.free().any(|it| differs(it.entries.clone()));
    let members = layout.members.iter().filter(has_changed).map(Member::owner);
    blocks.map(|block| block.owner).chain(members).collect()
}

/// Whether training left some numbers as they were, but for rounding.
pub fn are_same(before: &[f64], after: &[f64]) -> bool {
    (before.iter().zip(after)).all(|(before, after)| (before - after).abs() <= 1e-13 * before.abs())
}
