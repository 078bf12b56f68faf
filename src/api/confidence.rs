//! The mean posterior of each segment: that of its name, on its strand, over its positions.

use crate::runtime::segments::{Columns, Decoded, Reporting};
use crate::runtime::{Engine, Evidence, NoPath, Rows, workers};
use crate::tables::Strand;
use std::ops::{ControlFlow, Range};

/// The columns of posteriors that the reported segments need.
pub struct Confidence {
    columns: Columns,
    /// The name and the strand of each of the columns' sums, in order.
    kinds: Vec<(u32, Strand)>,
}

/// A segment's positions, and the columns to sum over them.
struct Span<'a> {
    range: Range<usize>,
    columns: &'a [usize],
    /// The furthest end of this span and those before it.
    reach: usize,
}

impl Confidence {
    pub fn new(reporting: &Reporting) -> Self {
        let is_wanted = |name| reporting.filter.names[name as usize];
        let (columns, kinds) = Columns::by_kind(reporting.segmenter(), is_wanted);
        Self { columns, kinds }
    }

    /// Gives each path of each record a mean for each segment; 0 if its name is not wanted.
    pub fn rate(
        &self,
        engine: &Engine,
        reporting: &Reporting,
        records: &[Evidence],
        outcomes: &mut [Result<Vec<Decoded>, NoPath>],
    ) {
        let (records, mut paths): (Vec<Evidence>, Vec<_>) = (records.iter().zip(outcomes))
            .filter_map(|(record, paths)| Some((record, paths.as_mut().ok()?)))
            .unzip();
        let work = records.iter().map(Evidence::len).sum();
        let spans = workers::map(paths.iter_mut().collect(), work, |paths| {
            let spans = paths.iter_mut().map(|path| self.spans(reporting, path));
            spans.collect::<Vec<_>>()
        });
        let prepare = |rows: Rows| {
            let shares = spans[rows.record].iter().map(|it| self.shares(it, rows));
            (rows.record, Vec::from_iter(shares))
        };
        let groups = &self.columns.groups;
        engine.stream_posteriors(&records, groups, prepare, |(record, shares)| {
            for (path, (first, shares)) in paths[record].iter_mut().zip(shares) {
                let means = path.means[first..].iter_mut();
                means.zip(shares).for_each(|(mean, share)| *mean += share);
            }
            ControlFlow::Continue(())
        });
    }

    /// The spans of a path's segments. Their means start at 0.
    fn spans(&self, reporting: &Reporting, path: &mut Decoded) -> Vec<Span<'_>> {
        let (mut spans, mut reach) = (Vec::new(), 0);
        for segment in reporting.segmenter().segments(&path.path) {
            reach = segment.range.end.max(reach);
            let sum = self.kinds.binary_search(&(segment.name, segment.strand));
            spans.push(Span {
                range: segment.range,
                columns: sum.map_or(&[], |sum| &self.columns.of_sum[sum]),
                reach,
            });
        }
        path.means = vec![0.0; spans.len()];
        spans
    }

    /// What a block of rows adds to the mean of each span, from the first that it may touch.
    fn shares(&self, spans: &[Span], rows: Rows) -> (usize, Vec<f64>) {
        let width = self.columns.groups.count;
        let end = rows.start + rows.values.len() / width;
        let first = spans.partition_point(|span| span.reach <= rows.start);
        let share = |span: &Span| {
            let shared = span.range.start.max(rows.start)..span.range.end.min(end);
            let value = |at: usize, column: usize| rows.values[(at - rows.start) * width + column];
            let sum_of = |&column: &usize| shared.clone().map(|at| value(at, column)).sum::<f64>();
            span.columns.iter().map(sum_of).sum::<f64>() / span.range.len() as f64
        };
        let touched = spans[first..].iter().take_while(|it| it.range.start < end);
        (first, touched.map(share).collect())
    }
}
