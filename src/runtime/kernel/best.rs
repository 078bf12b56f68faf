//! Minima of sums of costs: the arithmetic of Viterbi.
//!
//! A cost is −ln p rounded to a grid, so sums are exact and paths with the same factors tie. The
//! bits below the grid name the path's last emitting node. An edge is then one add and one
//! minimum, and the minimum settles a tie for the lower node, even across silent states.

use super::semiring::{EmissionRange, Extremes, MAX_STEPS, Product, Semiring};
use crate::vector::{LANES, LaneSet, Lanes, power_of_two, select_pair};
use fearless_simd::{Simd, f64x8, mask64x8, prelude::*, u64x8};

/// The most bits that it can take to name a node.
const MOST_TAG_BITS: u32 = 20;

const GRID_BITS: i32 = 30;
/// From here to twice this, the last bit of an `f64` is one step of the grid.
const GRID_BASE: f64 = power_of_two(52 - GRID_BITS);

/// Rounds a log-probability to the grid that Viterbi adds on.
pub fn on_grid(ln_p: f64) -> f64 {
    (ln_p.min(0.0) * power_of_two(GRID_BITS)).round() * power_of_two(-GRID_BITS)
}

/// The bits that it takes to name a node.
#[inline(always)]
pub fn tag_bits(nodes: usize) -> u32 {
    nodes.max(2).next_power_of_two().ilog2()
}

// Bounds on the bits of a cost. As `f64`, all of them are normal numbers that sort as their bits do.
/// Rescaling puts the leading state here.
const ORIGIN: u64 = 1 << 52;
/// Rescaling must leave every path below this, so that none can reach `NO_PATH` before the next.
const LIMIT: u64 = 1 << 59;
/// The cost of no path. A value is settled after at most four of these are added, which cannot overflow.
const NO_PATH: u64 = 1 << 60;

/// Costs as whole numbers, in the bits of an `f64`.
///
/// Processors add integers in other units than those that compare, so an edge takes half the time.
#[derive(Clone, Copy, Debug)]
pub struct Best {
    tag_bits: u32,
    tag_mask: u64,
    interval: usize,
    /// The highest cost of a density that is in range, in nats.
    ceiling: f64,
}

impl Best {
    /// The steps of a cost in one nat.
    fn scale(tag_bits: u32) -> f64 {
        power_of_two(GRID_BITS + tag_bits as i32)
    }
}

impl Product for Best {
    type Cell = Lanes;
    const NEVER: f64 = Self::ZERO;

    fn factor(self, ln_p: f64) -> f64 {
        f64::from_bits(NO_PATH.min((-on_grid(ln_p) * Self::scale(self.tag_bits)) as u64))
    }
    #[inline(always)]
    fn times<S: Simd>(value: f64x8<S>, factor: f64x8<S>) -> f64x8<S> {
        f64x8::from_bits(value.to_bits() + factor.to_bits())
    }
    #[inline(always)]
    fn combine<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        Self::settle(Self::times(a, b))
    }
}

impl Semiring for Best {
    const TRACED: bool = true;
    const ZERO: f64 = f64::from_bits(NO_PATH);

    fn fitted(extremes: Extremes) -> Option<Self> {
        let tag_bits = tag_bits(extremes.nodes);
        // The extremes are in bits, and are used here as nats. That is too high, and so it is safe.
        let room = (NO_PATH - LIMIT) as f64 / Self::scale(tag_bits) - extremes.once;
        let ceiling = match extremes.emissions {
            EmissionRange::Bounded => 0.0,
            _ => (room / (2 * MAX_STEPS) as f64).clamp(0.0, GRID_BASE - 1.0),
        };
        let step = extremes.step + extremes.silent_chain + ceiling;
        let interval = ((room / step) as usize).min(MAX_STEPS);
        (interval > 1).then_some(Self {
            tag_bits,
            tag_mask: (1 << tag_bits) - 1,
            interval,
            ceiling,
        })
    }
    fn interval(self) -> usize {
        self.interval
    }

    #[inline(always)]
    fn factors<S: Simd>(self, ln_p: f64x8<S>) -> (f64x8<S>, mask64x8<S>) {
        let costs = ((GRID_BASE - ln_p).to_bits() - GRID_BASE.to_bits()) << self.tag_bits;
        let fits = ln_p.simd_gt(-self.ceiling);
        let factors = fits.select(
            f64x8::from_bits(costs),
            f64x8::splat(ln_p.simd, Self::NEVER),
        );
        (factors, !fits & ln_p.simd_gt(f64::NEG_INFINITY))
    }
    fn origin(self) -> f64 {
        f64::from_bits(ORIGIN)
    }
    fn ln(self, value: f64) -> f64 {
        match value.to_bits() & !self.tag_mask {
            NO_PATH.. => f64::NEG_INFINITY,
            bits => {
                (ORIGIN as i64 - bits as i64) as f64
                    * power_of_two(-GRID_BITS - self.tag_bits as i32)
            }
        }
    }
    fn agree(a: f64, b: f64) -> bool {
        a == b
    }

    #[inline(always)]
    fn plus<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        // Only AVX-512 has a minimum of 64-bit integers.
        if S::f64s::LEN == LANES {
            f64x8::from_bits(a.to_bits().min(b.to_bits()))
        } else {
            a.min(b)
        }
    }
    #[inline(always)]
    fn settle<S: Simd>(value: f64x8<S>) -> f64x8<S> {
        Self::plus(value, f64x8::splat(value.simd, Self::ZERO))
    }

    #[inline(always)]
    fn larger<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        Self::plus(a, b)
    }
    #[inline(always)]
    fn rescale<S: Simd>(self, value: f64x8<S>, top: f64x8<S>) -> (f64x8<S>, LaneSet) {
        let scaled = f64x8::from_bits(value.to_bits() - (self.untag(top).to_bits() - ORIGIN));
        let alive = value.simd_lt(Self::ZERO);
        let out_of_range = alive & scaled.simd_ge(f64::from_bits(LIMIT));
        (alive.select(scaled, value), out_of_range.to_bitmask())
    }

    #[inline(always)]
    fn tag<S: Simd>(self, _: S, value: f64x8<S>) -> u64x8<S> {
        value.to_bits() & self.tag_mask
    }
    #[inline(always)]
    fn untag<S: Simd>(self, value: f64x8<S>) -> f64x8<S> {
        f64x8::from_bits(Self::settle(value).to_bits() & !self.tag_mask)
    }
    fn leaving(self, node: u32, factor: f64) -> f64 {
        f64::from_bits(factor.to_bits() + u64::from(node))
    }
    fn scalar_tag(self, value: f64) -> u32 {
        (value.to_bits() & self.tag_mask) as u32
    }
}

/// Costs as whole nats, and a fraction that holds the grid and the tag.
#[derive(Clone, Copy, Debug)]
pub struct WideBest;

type Wide<S> = [f64x8<S>; 2];

const WIDE_TAG_MASK: u64 = (1 << MOST_TAG_BITS) - 1;
/// Fractions lie between this and twice this, where an `f64` has just the bits for grid and tag.
/// Those four nats hold a settled fraction and three factors more.
const BASE: f64 = power_of_two(52 - GRID_BITS - MOST_TAG_BITS as i32);

#[inline(always)]
fn untagged<S: Simd>(fraction: f64x8<S>) -> f64x8<S> {
    f64x8::from_bits(fraction.to_bits() & !WIDE_TAG_MASK)
}

impl Product for WideBest {
    type Cell = [Lanes; 2];
    const NEVER: [f64; 2] = [f64::INFINITY, 0.0];

    fn factor(self, ln_p: f64) -> [f64; 2] {
        let cost = -on_grid(ln_p);
        if cost.is_finite() {
            [cost.trunc(), cost.fract()]
        } else {
            [cost, 0.0]
        }
    }
    #[inline(always)]
    fn times<S: Simd>(value: Wide<S>, factor: Wide<S>) -> Wide<S> {
        [value[0] + factor[0], value[1] + factor[1]]
    }
}

impl Semiring for WideBest {
    const TRACED: bool = true;
    const ZERO: [f64; 2] = [f64::INFINITY, BASE];

    fn fitted(_: Extremes) -> Option<Self> {
        Some(Self)
    }
    fn interval(self) -> usize {
        MAX_STEPS
    }

    #[inline(always)]
    fn factors<S: Simd>(self, ln_p: f64x8<S>) -> (Wide<S>, mask64x8<S>) {
        let (simd, whole) = (ln_p.simd, (-ln_p).floor());
        let fraction = ((-ln_p - whole) + GRID_BASE) - GRID_BASE;
        let never = Self::NEVER.map(|part| f64x8::splat(simd, part));
        (
            select_pair(ln_p.is_finite(), [whole, fraction], never),
            mask64x8::splat(simd, false),
        )
    }
    fn origin(self) -> [f64; 2] {
        [0.0, BASE]
    }
    fn ln(self, [whole, fraction]: [f64; 2]) -> f64 {
        -(whole + (f64::from_bits(fraction.to_bits() & !WIDE_TAG_MASK) - BASE))
    }
    fn agree(a: [f64; 2], b: [f64; 2]) -> bool {
        a == b
    }

    #[inline(always)]
    fn plus<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
        let first = ((a[0] - b[0]) + (a[1] - b[1])).simd_lt(0.0);
        select_pair(first, a, b)
    }
    #[inline(always)]
    fn settle<S: Simd>([whole, fraction]: Wide<S>) -> Wide<S> {
        let carry = fraction.floor() - BASE;
        [whole + carry, fraction - carry]
    }

    #[inline(always)]
    fn larger<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
        Self::plus(a, b)
    }
    #[inline(always)]
    fn rescale<S: Simd>(self, value: Wide<S>, top: Wide<S>) -> (Wide<S>, LaneSet) {
        // Borrowing a nat keeps the fraction in its range.
        let borrowed = (BASE + 1.0) - untagged(top[1]);
        let [whole, fraction] =
            Self::settle([value[0] - top[0].min(f64::MAX) - 1.0, value[1] + borrowed]);
        let lost = whole.simd_eq(f64::INFINITY);
        (
            [whole, lost.select(f64x8::splat(whole.simd, BASE), fraction)],
            0,
        )
    }

    #[inline(always)]
    fn tag<S: Simd>(self, _: S, value: Wide<S>) -> u64x8<S> {
        value[1].to_bits() & WIDE_TAG_MASK
    }
    #[inline(always)]
    fn untag<S: Simd>(self, value: Wide<S>) -> Wide<S> {
        let [whole, fraction] = Self::settle(value);
        [whole, untagged(fraction)]
    }
    fn leaving(self, node: u32, [whole, fraction]: [f64; 2]) -> [f64; 2] {
        [whole, fraction + f64::from(node) * BASE * f64::EPSILON]
    }
    fn scalar_tag(self, value: [f64; 2]) -> u32 {
        (value[1].to_bits() & WIDE_TAG_MASK) as u32
    }
}
