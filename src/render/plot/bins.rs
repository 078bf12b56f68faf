//! Values and intervals along a sequence, kept in bounded memory.

use crate::tables::Strand;
use std::ops::Range;

/// When a plot has more bins than this, each pair becomes one.
pub const MOST: usize = 1600;
/// A lane with more intervals than this is drawn as the share of each bin that they cover.
const MOST_MARKS: usize = 500;

/// The lowest and the highest mean nothing while the count is 0.
#[derive(Clone, Copy, Default)]
pub struct Bin {
    pub sum: f64,
    pub lowest: f64,
    pub highest: f64,
    pub count: usize,
}

impl Bin {
    fn and(self, other: Self) -> Self {
        if self.count == 0 || other.count == 0 {
            return if self.count == 0 { other } else { self };
        }
        Self {
            sum: self.sum + other.sum,
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
            count: self.count + other.count,
        }
    }

    pub fn mean(self) -> f64 {
        self.sum / self.count.max(1) as f64
    }
}

/// The bins that a run of values falls in.
pub struct Digest {
    first: usize,
    bins: Vec<Bin>,
}

impl Digest {
    /// NaN is a missing value.
    pub fn new(start: usize, width: usize, mut values: impl ExactSizeIterator<Item = f64>) -> Self {
        let range = start..start + values.len();
        let bin = |part: Range<usize>| {
            let one = |value| Bin {
                sum: value,
                lowest: value,
                highest: value,
                count: 1,
            };
            let known = values.by_ref().take(part.len()).filter(|it| !it.is_nan());
            known.map(one).fold(Bin::default(), Bin::and)
        };
        Self {
            first: start / width,
            bins: parts(range, width).map(bin).collect(),
        }
    }
}

/// A range cut where one bin ends and the next begins.
fn parts(range: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
    let bins = range.start / width..range.end.div_ceil(width);
    bins.map(move |bin| range.start.max(bin * width)..range.end.min((bin + 1) * width))
}

#[derive(Default)]
pub struct Bins(Vec<Bin>);

impl Bins {
    pub fn get(&self, index: usize) -> Bin {
        self.0.get(index).copied().unwrap_or_default()
    }

    pub fn add(&mut self, digest: &Digest) {
        for (index, &bin) in (digest.first..).zip(&digest.bins) {
            self.add_to(index, bin);
        }
    }

    fn add_to(&mut self, index: usize, bin: Bin) {
        self.0.resize(self.0.len().max(index + 1), Bin::default());
        self.0[index] = self.0[index].and(bin);
    }

    pub fn halve(&mut self) {
        let pairs = 0..self.0.len().div_ceil(2);
        self.0 = Vec::from_iter(pairs.map(|it| self.get(2 * it).and(self.get(2 * it + 1))));
    }
}

/// An interval of the plot.
pub struct Mark {
    pub range: Range<usize>,
    pub strand: Strand,
    /// The end of the part before it in the same gene.
    pub joined_to: Option<usize>,
}

/// A row of intervals.
#[derive(Default)]
pub struct Lane {
    marks: Vec<Mark>,
    /// Each bin counts the symbols that are covered.
    pub cover: Bins,
}

impl Lane {
    /// Adds an interval that has no strand.
    pub fn add_range(&mut self, range: Range<usize>, width: usize) {
        self.add(range, Strand::None, None, width);
    }

    /// Adds a [`Mark`], in a plot whose bins have this `width`.
    pub fn add(
        &mut self,
        range: Range<usize>,
        strand: Strand,
        joined_to: Option<usize>,
        width: usize,
    ) {
        if range.is_empty() {
            return;
        }
        for part in parts(range.clone(), width) {
            let covered = Bin {
                count: part.len(),
                ..Bin::default()
            };
            self.cover.add_to(part.start / width, covered);
        }
        let is_full = self.marks.len() > MOST_MARKS;
        match self.marks.last_mut() {
            Some(last) if strand == Strand::None && last.range.end == range.start => {
                last.range.end = range.end;
            }
            _ if is_full => {}
            _ => self.marks.push(Mark {
                range,
                strand,
                joined_to,
            }),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// The intervals, unless they are too many to draw one by one.
    pub fn marks(&self) -> Option<&[Mark]> {
        (self.marks.len() <= MOST_MARKS).then_some(&self.marks)
    }
}
