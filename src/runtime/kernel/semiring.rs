//! The arithmetic that turns one recurrence into forward, backward or Viterbi.

use super::vector::{Cell, LaneSet};
use fearless_simd::{Simd, f64x8, u64x8};

pub type Scalar<R> = <<R as Semiring>::Cell as Cell>::Scalar;
pub type Vector<R, S> = <<R as Semiring>::Cell as Cell>::Vector<S>;

/// How small a model's factors get, in bits below 1.
#[derive(Clone, Copy, Debug)]
pub struct Extremes {
    pub nodes: usize,
    /// The smallest transition times the smallest emission.
    pub step: f64,
    /// The smallest factor that is applied once: into a silent state, from `begin` or to `end`.
    pub once: f64,
    /// A bound on the product of the transitions that one step takes through silent states.
    pub silent_chain: f64,
}

/// A way to hold the weights of paths, extend them and join them.
///
/// Each comes in a narrow form, which is fast and reports when it loses a state, and a wide form,
/// which cannot lose one.
pub trait Semiring: Copy + Send + Sync + 'static {
    type Cell: Cell;
    /// Whether a value also names the last emitting node of its best path.
    const TRACED: bool;
    const WIDE: bool;
    /// The value of no path.
    const ZERO: Scalar<Self>;
    /// The factor of probability 0.
    const NEVER: Scalar<Self> = Self::ZERO;

    /// The arithmetic for a model, unless its factors are too small for it.
    fn fitted(extremes: Extremes) -> Option<Self>;
    /// The most steps that may pass between two rescalings.
    fn interval(self) -> usize;

    fn factor(self, ln_p: f64) -> Scalar<Self>;
    /// The value of a path of probability 1.
    fn origin(self) -> Scalar<Self>;
    fn ln(self, value: Scalar<Self>) -> f64;
    /// Whether two rescaled values agree as closely as results must.
    fn agree(a: Scalar<Self>, b: Scalar<Self>) -> bool;

    fn times<S: Simd>(value: Vector<Self, S>, factor: Vector<Self, S>) -> Vector<Self, S>;
    fn plus<S: Simd>(a: Vector<Self, S>, b: Vector<Self, S>) -> Vector<Self, S>;
    #[inline(always)]
    fn times_plus<S: Simd>(
        value: Vector<Self, S>,
        factor: Vector<Self, S>,
        sum: Vector<Self, S>,
    ) -> Vector<Self, S> {
        Self::plus(Self::times(value, factor), sum)
    }
    /// The sum of `count` values, each times its factor, in a short chain of dependent operations.
    #[inline(always)]
    fn dot<S: Simd>(
        simd: S,
        count: usize,
        term: impl Fn(usize) -> (Vector<Self, S>, Vector<Self, S>),
    ) -> Vector<Self, S> {
        if count == 0 {
            return Self::Cell::splat(simd, Self::ZERO);
        }
        let (value, factor) = term(0);
        let mut sum = Self::times(value, factor);
        let mut done = 1;
        while done + 4 <= count {
            let (a, b, c, d) = (term(done), term(done + 1), term(done + 2), term(done + 3));
            let left = Self::times_plus(a.0, a.1, Self::times(b.0, b.1));
            let right = Self::times_plus(c.0, c.1, Self::times(d.0, d.1));
            sum = Self::plus(sum, Self::plus(left, right));
            done += 4;
        }
        for index in done..count {
            let (value, factor) = term(index);
            sum = Self::times_plus(value, factor, sum);
        }
        sum
    }
    /// Puts a value in its standard form, as by carrying between the halves of a wide one.
    #[inline(always)]
    fn settle<S: Simd>(value: Vector<Self, S>) -> Vector<Self, S> {
        value
    }

    /// The likelier of two settled values.
    fn larger<S: Simd>(a: Vector<Self, S>, b: Vector<Self, S>) -> Vector<Self, S>;
    /// Divides a settled value by `top`, and tells which lanes have left the range.
    fn rescale<S: Simd>(
        self,
        value: Vector<Self, S>,
        top: Vector<Self, S>,
    ) -> (Vector<Self, S>, LaneSet);
    /// The lanes in which a value between two rescalings has left the range.
    #[inline(always)]
    fn strays<S: Simd>(self, _value: Vector<Self, S>) -> LaneSet {
        0
    }

    /// The node that a traced value names.
    #[inline(always)]
    fn tag<S: Simd>(self, simd: S, _value: Vector<Self, S>) -> u64x8<S> {
        fearless_simd::SimdBase::splat(simd, 0)
    }
    /// Settles a traced value and makes it name no node.
    #[inline(always)]
    fn untag<S: Simd>(self, value: Vector<Self, S>) -> Vector<Self, S> {
        value
    }
    /// The factor of a way out of a node. It makes an untagged value name that node.
    fn leaving(self, _node: u32, ln_p: f64) -> Scalar<Self> {
        self.factor(ln_p)
    }
    fn scalar_tag(self, _value: Scalar<Self>) -> u32 {
        0
    }
}

/// A semiring that sums paths, so that its values give posteriors.
pub trait Summing: Semiring {
    /// One over a total, or zero for zero, and the lanes whose total is too small to divide by.
    fn inverse<S: Simd>(total: Vector<Self, S>) -> (Vector<Self, S>, LaneSet);
    fn plain<S: Simd>(value: Vector<Self, S>) -> f64x8<S>;
    /// The value of `mantissa` × 2^`exponent`.
    fn from_parts(mantissa: f64, exponent: f64) -> Scalar<Self>;
}

/// Each lane's likeliest value.
#[inline(always)]
pub fn top<R: Semiring, S: Simd>(simd: S, cells: &[R::Cell]) -> Vector<R, S> {
    let mut top = R::Cell::splat(simd, R::ZERO);
    for cell in cells {
        top = R::larger(R::settle(cell.load(simd)), top);
    }
    top
}

/// Divides every value by `top`, and tells which lanes have left the range.
#[inline(always)]
pub fn rescale_all<R: Semiring, S: Simd>(
    simd: S,
    ring: R,
    cells: &mut [R::Cell],
    top: Vector<R, S>,
) -> LaneSet {
    let mut strays = 0;
    for cell in cells {
        let (value, stray) = ring.rescale(R::settle(cell.load(simd)), top);
        *cell = Cell::store(value);
        strays |= stray;
    }
    strays
}

/// 2^`exponent`, for the exponents of normal numbers.
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}
