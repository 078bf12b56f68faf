//! ln P of many overlapping windows, in a time that does not grow with their length.
//!
//! Windows that share a position, their *pivot*, share their work. From each node k at the pivot, one
//! run goes forward and one backward. They give the weight `right(k, end)` of the paths from there to
//! each end, and `left(k, start)` of those from each start. Both have the pivot's emission e(k), so
//!
//! ```text
//! P(window) = Σ over k of left(k, start) × right(k, end) / e(k)
//! ```

use super::evidence::Evidence;
use super::forward;
use super::gaps::Piece;
use super::kernel::graph::Direction;
use super::kernel::semiring::{EmissionRange, Scalar, Summing};
use super::prepared::{Call, Kernel, narrow_or_wide};
use super::schedule::columns::{Columns, MEMORY, Stretches};
use super::workers;
use crate::tables::Side;
use crate::vector::cell::Cell;
use crate::vector::math::exp;
use crate::vector::{LANES, Lanes, vectorized};
use fearless_simd::{f64x8, prelude::*};
use std::array::from_fn;
use std::borrow::Cow;
use std::iter::{once, repeat_n};
use std::ops::Range;

/// A run from the pivot keeps this many columns at a time.
const KEPT_COLUMNS: usize = 256;
/// What sharing costs for each window, in steps of one node.
const WINDOW_COST: usize = 400;

/// ln P of each window as a sequence of its own, or −∞. Their starts and their ends must not fall.
pub fn score(call: Call, record: Evidence, windows: &[Range<usize>]) -> Vec<f64> {
    let (tables, records) = (&call.model.tables, [record.slice(0..record.len())]);
    // The first positions of a window have short contexts, which it shares with no other.
    let emissions = match record.symbols.is_empty() {
        true => &[],
        false => &tables.emissions[..],
    };
    let head = emissions.iter().map(|it| it.order).max().unwrap_or(0) as usize;
    let looks_ahead = (emissions.iter()).any(|it| it.order > 0 && it.side == Side::After);
    let span = windows.first().map_or(0, |it| it.start)..windows.last().map_or(0, |it| it.end);
    let covered = [record.slice(span.clone())];
    let in_record = |piece: &Piece| span.start + piece.offset..span.start + piece.range().end;
    let pieces: Vec<_> = call.cut(&covered).iter().map(in_record).collect();
    let whole = Piece::new(&records[0], 0, 0..record.len());
    let (mut groups, mut rest) = (Vec::new(), windows);
    while let [first, ..] = rest {
        let piece = pieces.get(pieces.partition_point(|piece| piece.end <= first.start));
        let end = (piece.filter(|it| it.start <= first.start)).map_or(0, |it| it.end);
        let shares = |window: &Range<usize>| window.start + head < first.end && window.end <= end;
        groups.extend(rest.split_off(..rest.partition_point(shares).max(1)));
    }
    let nodes = tables.nodes.len();
    let is_worth_sharing = |group: &[Range<usize>]| {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let shared = (last.end - first.start) * 3 * nodes.next_multiple_of(LANES)
            + group.len() * WINDOW_COST / nodes;
        !looks_ahead && shared < group.len() * first.len()
    };
    let work = call.model.work(span.len() * nodes);
    let shared = workers::map(groups.clone(), work, |group| {
        is_worth_sharing(group).then(|| score_group(call, &whole, group, head))
    });
    let others = (groups.iter().zip(&shared)).filter(|(_, scores)| scores.is_none());
    let others = others.flat_map(|(group, _)| group.iter().map(|it| record.slice(it.clone())));
    let alone = forward::score(call, &others.collect::<Vec<_>>());
    let mut alone = alone.into_iter().map(|it| it.unwrap_or(f64::NEG_INFINITY));
    let scores = groups.iter().zip(shared).flat_map(|(group, scores)| {
        scores.unwrap_or_else(|| alone.by_ref().take(group.len()).collect())
    });
    scores.collect()
}

fn score_group(call: Call, piece: &Piece, windows: &[Range<usize>], head: usize) -> Vec<f64> {
    // Narrow numbers drop tiny densities. That is safe only if other nodes have paths, and these runs
    // start from one node.
    let is_narrow = call.model.emissions.range == EmissionRange::Bounded;
    let scores =
        narrow_or_wide!(call, is_narrow, kernel => Group { kernel, piece, windows, head }.score());
    (call.progress)(windows.iter().map(Range::len).sum());
    scores
}

/// Windows that all hold the last position of the first one.
struct Group<'a, R: Summing> {
    kernel: Kernel<'a, R>,
    piece: &'a Piece<'a>,
    windows: &'a [Range<usize>],
    head: usize,
}

impl<R: Summing> Group<'_, R> {
    /// `None` if the semiring is too narrow.
    fn score(&self) -> Option<Vec<f64>> {
        let (kernel, windows, head) = (self.kernel, self.windows, self.head);
        let (plan, pivot) = (kernel.plan, windows[0].end - 1);
        let (heads, ln_heads) = self.heads()?;
        let mut scores = vec![f64::NEG_INFINITY; windows.len()];
        for first_node in (0..plan.nodes).step_by(LANES) {
            let ends = once(0).chain(windows.iter().map(|window| window.end - 1 - pivot));
            let finishes = |index: usize| &plan.boundary.finishes[usize::from(index == 0)][..];
            let right = self.run(first_node, Direction::Forward, ends.collect(), finishes)?;
            let starts = windows.iter().rev().map(|it| pivot - it.start - head);
            let vector = |index: usize| {
                &heads[(windows.len() - 1 - index) * plan.nodes % heads.len()..][..plan.nodes]
            };
            let left = self.run(first_node, Direction::Backward, starts.collect(), vector)?;
            vectorized!(kernel.model.level, simd => {
                // The first column holds only each lane's own node, so its sum is the emission.
                let emitted = right[0].load(simd).max(f64::MIN);
                for ((score, right), left) in scores.iter_mut().zip(&right[1..]).zip(left.iter().rev()) {
                    let terms = (right.load(simd) - emitted) + left.load(simd);
                    let top = terms.reduce_max().max(*score).max(f64::MIN);
                    let before = if first_node == 0 { 0.0 } else { (*score - top).exp() };
                    *score = top + (exp::<_, true>(terms - top, -1000.0).reduce_sum() + before).ln();
                }
            });
        }
        (scores.iter_mut().zip(ln_heads.iter().cycle())).for_each(|(sum, more)| *sum += more);
        Some(scores)
    }

    /// Each window's forward vector after its head, as factors, and the logarithm of their scale.
    /// Without a head there is one for all.
    fn heads(&self) -> Option<(Vec<Scalar<R>>, Vec<f64>)> {
        let (plan, ring) = (self.kernel.plan, self.kernel.plan.ring);
        if self.head == 0 {
            let starts = plan.boundary.weights[0].iter();
            return Some((starts.map(|&ln_p| ring.factor(ln_p)).collect(), vec![0.0]));
        }
        let (mut vectors, mut ln_scales, mut memory) = (Vec::new(), Vec::new(), MEMORY.lend());
        let height = plan.layout(Direction::Forward).height;
        let mut columns = Columns::new(&mut memory, self.head, [height, 0, 0]);
        let stager = &mut self.kernel.stager(false);
        for windows in self.windows.chunks(LANES) {
            let pieces = Vec::from_iter(windows.iter().map(|it| self.piece.part(it.clone())));
            let stretches = &Stretches::new(pieces.iter().map(|piece| (piece, 0..self.head)));
            let start = |lane| Cow::from(plan.boundary.start(&pieces[lane], Direction::Forward));
            let fits = columns.fill(self.kernel, stager, stretches, start, |recurrence, _| {
                recurrence.rescale(0);
                for lane in 0..windows.len() {
                    vectors.extend(recurrence.lane(lane));
                    // The values will be used as factors, which are not scaled to the origin.
                    ln_scales.push(recurrence.take_ln_scale(lane) + ring.ln(ring.factor(0.0)));
                }
                recurrence.out_of_range & stretches.used == 0
            })?;
            fits.then_some(())?;
        }
        Some((vectors, ln_scales))
    }

    /// Runs from each of eight nodes at the pivot. For each of some rising `times`, gives ln of the
    /// column there times that time's `factors`.
    fn run<'f>(
        &self,
        first_node: usize,
        direction: Direction,
        times: Vec<usize>,
        factors: impl Fn(usize) -> &'f [Scalar<R>],
    ) -> Option<Vec<Lanes>> {
        let (kernel, plan, mut memory) = (self.kernel, self.kernel.plan, MEMORY.lend());
        let (pivot, height) = (self.windows[0].end - 1, plan.layout(direction).height);
        let columns = Columns::new(&mut memory, KEPT_COLUMNS, [height, 0, 0]);
        let mut columns = columns.with_ln_scales(KEPT_COLUMNS);
        let mut vectors: [_; LANES] = from_fn(|_| vec![R::ZERO; plan.nodes]);
        for (node, vector) in (first_node..plan.nodes).zip(&mut vectors) {
            vector[node] = plan.ring.origin();
        }
        let (stager, end) = (&mut kernel.stager(false), times[times.len() - 1] + 1);
        let mut sums = Vec::with_capacity(times.len());
        let mut ln_scale = Lanes::default();
        let mut too_small = 0;
        for first in (0..end).step_by(KEPT_COLUMNS) {
            let own = first..end.min(first + KEPT_COLUMNS);
            let positions = match direction {
                Direction::Forward => pivot + own.start..pivot + own.end,
                Direction::Backward => pivot + 1 - own.end..pivot + 1 - own.start,
            };
            let stretches =
                &Stretches::new(repeat_n((self.piece, positions), LANES)).going(direction);
            let start = |lane: usize| Cow::from(&vectors[lane]);
            vectors = columns.fill(kernel, stager, stretches, start, |recurrence, _| {
                from_fn(|lane| recurrence.lane(lane).collect())
            })?;
            vectorized!(kernel.model.level, simd => for time in own {
                ln_scale = Lanes::store(ln_scale.load(simd) + columns.ln_scales[time - first].load(simd));
                while times.get(sums.len()) == Some(&time) {
                    let (column, factors) = (columns.at(time - first), factors(sums.len()));
                    let (mut sum, mut is_alive) = (R::Cell::splat(simd, R::ZERO), f64x8::splat(simd, 0.0).simd_gt(0.0));
                    for (cell, &factor) in column.iter().zip(factors).filter(|(_, factor)| **factor != R::NEVER) {
                        sum = R::times_plus(cell.load(simd), R::Cell::splat(simd, factor), sum);
                        is_alive |= R::plain(cell.load(simd)).simd_gt(0.0);
                    }
                    too_small |= R::inverse(sum).1 & is_alive.to_bitmask();
                    sums.push(Lanes::store(R::ln_all(sum) + ln_scale.load(simd)));
                }
            });
        }
        (too_small == 0).then_some(sums)
    }
}
