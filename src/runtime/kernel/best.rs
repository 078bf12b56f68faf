//! Minima of sums of costs: the arithmetic of Viterbi.
//!
//! A cost is −ln p rounded to a grid, so sums are exact and paths with the same factors tie. The
//! bits below the grid name the path's last emitting node. An edge is then one add and one
//! minimum, and the minimum settles a tie for the lower node, even across silent states.

use super::MAX_RUN;
use super::semiring::{Extremes, Semiring, power_of_two};
use super::vector::{LANES, LaneSet, Lanes, select_pair};
use crate::tables::MAX_NODES;
use fearless_simd::{Simd, f64x8, prelude::*, u64x8};

const GRID_BITS: i32 = 30;

/// Rounds a log-probability to the grid that Viterbi adds on.
pub fn on_grid(ln_p: f64) -> f64 {
    (ln_p.min(0.0) * power_of_two(GRID_BITS)).round() * power_of_two(-GRID_BITS)
}

/// The bits that it takes to name a node.
#[inline(always)]
pub fn tag_bits(nodes: usize) -> u32 {
    nodes.max(2).next_power_of_two().ilog2()
}

/// Costs between `origin` and twice that, where an `f64` has just the bits for grid and tag.
///
/// Costs only rise between rescalings, so one that left the range is still outside at the next.
#[derive(Clone, Copy, Debug)]
pub struct Best {
    origin: f64,
    tag_mask: u64,
}

impl Best {
    const fn with_tag_bits(bits: u32) -> Self {
        Self {
            origin: power_of_two(52 - GRID_BITS - bits as i32),
            tag_mask: (1 << bits) - 1,
        }
    }

    fn tag_of(self, node: u32) -> f64 {
        f64::from(node) * self.origin * f64::EPSILON
    }

    fn cost(self, value: f64) -> f64 {
        f64::from_bits(value.to_bits() & !self.tag_mask) - self.origin
    }
}

impl Semiring for Best {
    type Cell = Lanes;
    const TRACED: bool = true;
    const WIDE: bool = false;
    const ZERO: f64 = f64::INFINITY;

    fn fitted(extremes: Extremes) -> Option<Self> {
        Some(Self::with_tag_bits(tag_bits(extremes.nodes))).filter(|best| best.interval() > 1)
    }
    fn interval(self) -> usize {
        // Leaves most of the range to the spread between states.
        (self.origin as usize / 32).min(MAX_RUN)
    }

    fn factor(ln_p: f64) -> f64 {
        -on_grid(ln_p)
    }
    fn origin(self) -> f64 {
        self.origin
    }
    fn ln(self, value: f64) -> f64 {
        -self.cost(value)
    }
    fn agree(a: f64, b: f64) -> bool {
        a == b
    }

    #[inline(always)]
    fn times<S: Simd>(value: f64x8<S>, factor: f64x8<S>) -> f64x8<S> {
        value + factor
    }
    #[inline(always)]
    fn plus<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        // Positive numbers sort as their bits do, and AVX-512 can compare those beside the additions.
        if S::f64s::LEN == LANES {
            f64x8::from_bits(a.to_bits().min(b.to_bits()))
        } else {
            a.min(b)
        }
    }

    #[inline(always)]
    fn larger<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        a.min(b)
    }
    #[inline(always)]
    fn rescale<S: Simd>(self, value: f64x8<S>, top: f64x8<S>) -> (f64x8<S>, LaneSet) {
        let cost = self.untag(top).min(f64::MAX) - self.origin;
        (value - cost, self.strays(value))
    }
    #[inline(always)]
    fn strays<S: Simd>(self, value: f64x8<S>) -> LaneSet {
        (value.simd_ge(2.0 * self.origin) & value.simd_lt(f64::INFINITY)).to_bitmask()
    }

    #[inline(always)]
    fn tag<S: Simd>(self, _: S, value: f64x8<S>) -> u64x8<S> {
        value.to_bits() & self.tag_mask
    }
    #[inline(always)]
    fn untag<S: Simd>(self, value: f64x8<S>) -> f64x8<S> {
        f64x8::from_bits(value.to_bits() & !self.tag_mask)
    }
    fn leaving(self, node: u32, ln_p: f64) -> f64 {
        Self::factor(ln_p) + self.tag_of(node)
    }
    fn scalar_tag(self, value: f64) -> u32 {
        (value.to_bits() & self.tag_mask) as u32
    }
}

/// Costs as whole nats, and a fraction that holds the grid and the tag.
#[derive(Clone, Copy, Debug)]
pub struct WideBest;

type Wide<S> = [f64x8<S>; 2];

/// Its range of four nats holds a settled fraction and three factors more.
const FRACTION: Best = Best::with_tag_bits(MAX_NODES.ilog2());

impl Semiring for WideBest {
    type Cell = [Lanes; 2];
    const TRACED: bool = true;
    const WIDE: bool = true;
    const ZERO: [f64; 2] = [f64::INFINITY, FRACTION.origin];

    fn fitted(_: Extremes) -> Option<Self> {
        Some(Self)
    }
    fn interval(self) -> usize {
        MAX_RUN
    }

    fn factor(ln_p: f64) -> [f64; 2] {
        let cost = Best::factor(ln_p);
        if cost.is_finite() {
            [cost.trunc(), cost.fract()]
        } else {
            [cost, 0.0]
        }
    }
    fn origin(self) -> [f64; 2] {
        [0.0, FRACTION.origin]
    }
    fn ln(self, [whole, fraction]: [f64; 2]) -> f64 {
        -(whole + FRACTION.cost(fraction))
    }
    fn agree(a: [f64; 2], b: [f64; 2]) -> bool {
        a == b
    }

    #[inline(always)]
    fn times<S: Simd>(value: Wide<S>, factor: Wide<S>) -> Wide<S> {
        [value[0] + factor[0], value[1] + factor[1]]
    }
    #[inline(always)]
    fn plus<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
        let first = ((a[0] - b[0]) + (a[1] - b[1])).simd_lt(0.0);
        select_pair(first, a, b)
    }
    #[inline(always)]
    fn settle<S: Simd>([whole, fraction]: Wide<S>) -> Wide<S> {
        let carry = fraction.floor() - FRACTION.origin;
        [whole + carry, fraction - carry]
    }

    #[inline(always)]
    fn larger<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
        Self::plus(a, b)
    }
    #[inline(always)]
    fn rescale<S: Simd>(self, value: Wide<S>, top: Wide<S>) -> (Wide<S>, LaneSet) {
        // Borrowing a nat keeps the fraction in its range.
        let borrowed = (FRACTION.origin + 1.0) - FRACTION.untag(top[1]);
        let [whole, fraction] =
            Self::settle([value[0] - top[0].min(f64::MAX) - 1.0, value[1] + borrowed]);
        let lost = whole.simd_eq(f64::INFINITY);
        (
            [
                whole,
                lost.select(f64x8::splat(whole.simd, FRACTION.origin), fraction),
            ],
            0,
        )
    }

    #[inline(always)]
    fn tag<S: Simd>(self, simd: S, value: Wide<S>) -> u64x8<S> {
        FRACTION.tag(simd, value[1])
    }
    #[inline(always)]
    fn untag<S: Simd>(self, value: Wide<S>) -> Wide<S> {
        let [whole, fraction] = Self::settle(value);
        [whole, FRACTION.untag(fraction)]
    }
    fn leaving(self, node: u32, ln_p: f64) -> [f64; 2] {
        let [whole, fraction] = Self::factor(ln_p);
        [whole, fraction + FRACTION.tag_of(node)]
    }
    fn scalar_tag(self, value: [f64; 2]) -> u32 {
        FRACTION.scalar_tag(value[1])
    }
}
