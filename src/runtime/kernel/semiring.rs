//! The arithmetic that turns one recurrence into forward, backward or Viterbi.

use crate::vector::LaneSet;
use crate::vector::cell::Cell;
use fearless_simd::{Simd, f64x8, mask64x8, prelude::*, u64x8};

/// The most steps in one call of a kernel: as many symbols as a vector has bytes.
pub const MAX_STEPS: usize = 64;

pub type Scalar<R> = <<R as Product>::Cell as Cell>::Scalar;
pub type Vector<R, S> = <<R as Product>::Cell as Cell>::Vector<S>;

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
    pub emissions: EmissionRange,
}

/// What is known of how small an emission factor can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmissionRange {
    /// The factors come from tables, and [`Extremes::step`] counts the smallest.
    Bounded,
    /// They come from densities, and each position's largest is about 1.
    Unbounded,
    /// The same, in a model where every node leads to every node. A path with a tiny factor can
    /// then never matter, since any other path can switch to it at the next step.
    Forgiving,
}

/// How the paths of a piece finish.
#[derive(Clone, Copy, Debug, Default)]
pub struct Finish {
    /// Their log-weight, with all that rescaling has taken out since the vector was last read.
    pub ln_p: f64,
    /// The best path's last node.
    pub node: u32,
}

impl Finish {
    pub fn new<R: Semiring>(ring: R, total: Scalar<R>, ln_scale: f64) -> Self {
        Self {
            ln_p: ln_scale + ring.ln(total),
            node: ring.scalar_tag(total),
        }
    }
}

/// A way to hold factors and multiply them.
pub trait Product: Copy + Send + Sync + 'static {
    type Cell: Cell;
    /// Whether a value takes two numbers.
    const WIDE: bool = size_of::<Scalar<Self>>() > size_of::<f64>();
    /// The factor of probability 0.
    const NEVER: Scalar<Self>;

    fn factor(self, ln_p: f64) -> Scalar<Self>;
    fn factor_of(self, probability: f64) -> Scalar<Self> {
        self.factor(probability.ln())
    }
    fn times<S: Simd>(value: Vector<Self, S>, factor: Vector<Self, S>) -> Vector<Self, S>;
    /// The product of two factors, as a factor.
    #[inline(always)]
    fn combine<S: Simd>(a: Vector<Self, S>, b: Vector<Self, S>) -> Vector<Self, S> {
        Self::times(a, b)
    }
}

/// A way to hold the weights of paths, extend them and join them.
///
/// Each comes in a narrow form, which is fast and reports when it loses a state, and a wide form,
/// which cannot lose one.
pub trait Semiring: Product {
    /// Whether a value also names the last emitting node of its best path.
    const TRACED: bool;
    /// The value of no path.
    const ZERO: Scalar<Self>;

    /// The arithmetic for a model, unless its factors are too small for it.
    fn fitted(extremes: Extremes) -> Option<Self>;
    /// The most steps that may pass between two rescalings.
    fn interval(self) -> usize;

    /// The factors of some ln p that are at most 0, and the lanes where one is out of range.
    fn factors<S: Simd>(self, ln_p: f64x8<S>) -> (Vector<Self, S>, mask64x8<S>);
    /// The value of a path of probability 1.
    fn origin(self) -> Scalar<Self>;
    fn ln(self, value: Scalar<Self>) -> f64;
    /// Whether two rescaled values agree as closely as results must.
    fn agree(a: Scalar<Self>, b: Scalar<Self>) -> bool;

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
        // These come first, so that they run beside the groups of four and not after them.
        let mut done = 1 + (count - 1) % 4;
        for index in 1..done {
            let (value, factor) = term(index);
            sum = Self::times_plus(value, factor, sum);
        }
        while done + 4 <= count {
            let (a, b, c, d) = (term(done), term(done + 1), term(done + 2), term(done + 3));
            let left = Self::times_plus(a.0, a.1, Self::times(b.0, b.1));
            let right = Self::times_plus(c.0, c.1, Self::times(d.0, d.1));
            sum = Self::plus(sum, Self::plus(left, right));
            done += 4;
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
    /// A value near `top` that can be divided by with no rounding, and its base-2 logarithm.
    /// Viterbi reports no sum, and so needs no logarithm.
    #[inline(always)]
    fn round_down<S: Simd>(simd: S, top: Vector<Self, S>) -> (Vector<Self, S>, f64x8<S>) {
        (top, f64x8::splat(simd, 0.0))
    }
    /// Divides a settled value by `top`, and tells which lanes have left the range.
    fn rescale<S: Simd>(
        self,
        value: Vector<Self, S>,
        top: Vector<Self, S>,
    ) -> (Vector<Self, S>, LaneSet);
    /// The lanes in which a value between two rescalings has left the range.
    #[inline(always)]
    fn out_of_range<S: Simd>(self, _value: Vector<Self, S>) -> LaneSet {
        0
    }

    /// The node that a traced value names.
    #[inline(always)]
    fn tag<S: Simd>(self, simd: S, _value: Vector<Self, S>) -> u64x8<S> {
        u64x8::splat(simd, 0)
    }
    /// Settles a traced value and makes it name no node.
    #[inline(always)]
    fn untag<S: Simd>(self, value: Vector<Self, S>) -> Vector<Self, S> {
        value
    }
    /// The factor of a way out of a node. It makes an untagged value name that node.
    fn leaving(self, _node: u32, factor: Scalar<Self>) -> Scalar<Self> {
        factor
    }
    fn scalar_tag(self, _value: Scalar<Self>) -> u32 {
        0
    }
}

/// A semiring that sums paths, so that its values give posteriors.
pub trait Summing: Semiring {
    /// One over a total, or zero for zero, and the lanes whose total is too small to divide by.
    fn inverse<S: Simd>(total: Vector<Self, S>) -> (Vector<Self, S>, LaneSet);
    /// Divides a backward value by what the `forward` value at its place was divided by.
    fn rescale_backward<S: Simd>(
        value: Vector<Self, S>,
        forward: Vector<Self, S>,
        top: Vector<Self, S>,
    ) -> Vector<Self, S>;
    fn plain<S: Simd>(value: Vector<Self, S>) -> f64x8<S>;
    /// A value as a plain number, in a unit that depends only on `near`.
    fn aligned(value: Scalar<Self>, near: Scalar<Self>) -> f64;
    /// [`Semiring::ln`] of each lane.
    fn ln_all<S: Simd>(value: Vector<Self, S>) -> f64x8<S>;
    /// A value as a mantissa and an exponent of two.
    fn parts(value: Scalar<Self>) -> [f64; 2];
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
    let mut out_of_range = 0;
    for cell in cells {
        let (value, outside) = ring.rescale(R::settle(cell.load(simd)), top);
        *cell = Cell::store(value);
        out_of_range |= outside;
    }
    out_of_range
}
