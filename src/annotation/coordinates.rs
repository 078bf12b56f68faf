//! Where the positions of a record lie on a chromosome, if they are probes or bins and not bases.

use super::AnnotatedRecord;
use super::packed::PackedList;
use super::spans::Span;

/// The bases of each position, from 0 and half-open. Starts never fall.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Coordinates {
    starts: PackedList,
    widths: PackedList,
}

impl Coordinates {
    /// The bins of `width` bases that cover some bases. They start at multiples of `width`, and the
    /// last one ends with the bases.
    pub fn bins(bases: Span, width: usize) -> Self {
        let (mut bins, first) = (Self::default(), bases.start / width * width);
        let (whole, rest) = ((bases.end - first) / width, (bases.end - first) % width);
        if whole > 0 {
            bins.push(first..first + width);
            bins.starts.push_steps(width, whole - 1);
            bins.widths.push_steps(0, whole - 1);
        }
        if rest > 0 {
            bins.push(bases.end - rest..bases.end);
        }
        bins
    }

    #[inline]
    pub fn push(&mut self, bases: Span) {
        self.starts.push(bases.start);
        self.widths.push(bases.len());
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bases of each position, from this one on.
    pub fn iter_from(&self, position: usize) -> impl Iterator<Item = Span> + Clone {
        let (starts, widths) = (&self.starts, &self.widths);
        (starts.iter_from(position).zip(widths.iter_from(position)))
            .map(|(start, width)| start..start + width)
    }

    /// Whether any bases between two positions belong to neither.
    pub fn has_holes(&self) -> bool {
        (self.iter_from(0).zip(self.iter_from(self.len().min(1))))
            .any(|(one, next)| one.end < next.start)
    }

    /// From the start of the first position to the end of the last.
    pub fn extent(&self) -> Span {
        self.bases(&(0..self.len()))
    }

    /// From the start of the first of some positions to the end of the last.
    pub fn bases(&self, positions: &Span) -> Span {
        match positions.clone().next_back() {
            Some(last) => {
                self.starts.get(positions.start)..self.starts.get(last) + self.widths.get(last)
            }
            None => 0..0,
        }
    }

    /// The positions whose middle lies among some bases.
    pub fn positions(&self, bases: &Span) -> Span {
        let first_from = |base: usize| {
            let mut range = 0..self.len();
            while !range.is_empty() {
                let probe = range.start.midpoint(range.end);
                match self.starts.get(probe) + self.widths.get(probe) / 2 < base {
                    true => range.start = probe + 1,
                    false => range.end = probe,
                }
            }
            range.start
        };
        first_from(bases.start)..first_from(bases.end)
    }

    /// The same features, counted in positions. One that holds no position is dropped.
    pub fn convert(&self, record: &AnnotatedRecord) -> AnnotatedRecord {
        let mut converted = AnnotatedRecord {
            listed: record.listed.iter().map(|it| self.positions(it)).collect(),
            circle: None,
            ..record.clone()
        };
        for feature in &mut converted.features {
            let parts = feature.spans.iter().flat_map(|span| record.parts(span));
            let spans = parts.map(|part| self.positions(&part));
            feature.spans = spans.filter(|span| !span.is_empty()).collect();
            feature.spans.sort_by_key(|span| span.start);
        }
        converted.retain(|feature| !feature.spans.is_empty());
        converted
    }
}
