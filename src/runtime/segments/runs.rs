//! Finding where a path passes from one class of nodes to another.

use crate::tables::{CodesRef, each_width};
use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

/// Values tested at once. The tests on a block have no branch, so they become vector code.
const BLOCK: usize = 16;

/// A partition of the nodes.
#[derive(Clone, Debug)]
pub(super) struct Classes {
    of_node: Vec<u32>,
    /// For each node, the lowest and highest of the neighbouring nodes of its class.
    neighbours: Vec<(u32, u32)>,
}

impl Classes {
    /// Puts nodes with equal keys in one class.
    pub(super) fn by<K: Eq + Hash>(keys: impl Iterator<Item = K>) -> Self {
        let mut numbers = HashMap::new();
        let of_node: Vec<u32> = (keys.zip(0..))
            .map(|(key, node)| *numbers.entry(key).or_insert(node))
            .collect();
        let mut neighbours = Vec::with_capacity(of_node.len());
        for group in of_node.chunk_by(u32::eq) {
            let (low, end) = (neighbours.len(), neighbours.len() + group.len());
            neighbours.resize(end, (low as u32, end as u32 - 1));
        }
        Self {
            of_node,
            neighbours,
        }
    }

    /// The runs of one class in a piece of a path.
    pub(super) fn runs<'a>(
        &'a self,
        nodes: CodesRef<'a>,
        piece: &Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + use<'a> {
        self.runs_starting_in(nodes, piece, piece.clone())
    }

    /// Those that start in a stretch, which overlaps the piece.
    pub(super) fn runs_starting_in<'a>(
        &'a self,
        nodes: CodesRef<'a>,
        piece: &Range<usize>,
        stretch: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let last = piece.end.min(stretch.end);
        let first = match stretch
            .start
            .checked_sub(1)
            .filter(|before| piece.contains(before))
        {
            Some(before) => before + self.first_length(nodes, before..last),
            None => piece.start,
        };
        split(first..last, piece.end, move |rest| {
            self.first_length(nodes, rest)
        })
    }

    /// The length of the first run among some positions.
    #[inline]
    fn first_length(&self, nodes: CodesRef, positions: Range<usize>) -> usize {
        let first = nodes.get(positions.start) as usize;
        let (class, (low, high)) = (self.of_node[first], self.neighbours[first]);
        each_width!(CodesRef, nodes, list => {
            let list = &list[positions];
            // Most classes are one range of nodes, which can be skipped without a look-up.
            let quick = prefix_within(list, low as _, high as _);
            let rest = list[quick..].iter();
            quick + rest.take_while(|&&node| self.of_node[node as usize] == class).count()
        })
    }
}

/// The runs of one value in a piece.
pub(super) fn equal<'a>(
    values: CodesRef<'a>,
    piece: &Range<usize>,
) -> impl Iterator<Item = Range<usize>> + use<'a> {
    split(piece.clone(), piece.end, move |rest| {
        each_width!(CodesRef, values, list => {
            let first = list[rest.start];
            prefix_within(&list[rest], first, first)
        })
    })
}

/// The runs that start among `starts`. The last may go on up to `end`.
fn split(
    mut starts: Range<usize>,
    end: usize,
    first_length: impl Fn(Range<usize>) -> usize,
) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = starts.clone().next()?;
        starts.start += first_length(start..end);
        Some(start..starts.start)
    })
}

/// How many leading values lie between `low` and `high`, inclusive.
fn prefix_within<T: Copy + Ord>(list: &[T], low: T, high: T) -> usize {
    let inside = |value: &T| (low <= *value) & (*value <= high);
    let (blocks, rest) = list.as_chunks::<BLOCK>();
    for (index, block) in blocks.iter().enumerate() {
        let outside = u128::from_le_bytes(block.map(|value| u8::from(!inside(&value))));
        if outside != 0 {
            return index * BLOCK + outside.trailing_zeros() as usize / 8;
        }
    }
    blocks.len() * BLOCK + rest.iter().take_while(|value| inside(value)).count()
}
