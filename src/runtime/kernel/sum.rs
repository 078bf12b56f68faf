//! Sums of products: the arithmetic of forward and backward.

use super::semiring::{EmissionRange, Extremes, MAX_STEPS, Product, Semiring, Summing};
use crate::vector::cell::Cell;
use crate::vector::math::{exp, exp2_parts, ln_or_never, split};
use crate::vector::{LaneSet, Lanes, power_of_two, scale, select_pair};
use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};
use std::f64::consts::{LN_2, LOG2_E};

/// Two runs from different starts never become exactly equal. They count as equal within this ratio.
const TOLERANCE: f64 = 2e-13;

/// Rescaling puts the leading state here: far above 1, to leave more range below it, but low
/// enough that forward times backward cannot overflow.
const ORIGIN: f64 = power_of_two(ORIGIN_BITS);
const ORIGIN_BITS: i32 = 400;
/// No value may fall further below 1 than this many bits, which keeps all of them normal.
const DEPTH: f64 = 1000.0;
/// The part of that depth that the steps between two rescalings should use.
const RUN_DEPTH: f64 = 600.0;
/// In a [forgiving](EmissionRange::Forgiving) model, a factor this many bits below 1 counts as zero.
/// That is harmless if any two transitions together are far larger.
const NEGLIGIBLE_BITS: f64 = 420.0;

/// Plain probabilities.
///
/// Every non-zero value is checked against `floor` at each rescaling, and every silent state at
/// each step. The floor is high enough that nothing can underflow before the next check.
#[derive(Clone, Copy, Debug)]
pub struct Sum {
    floor: f64,
    interval: usize,
}

impl Product for Sum {
    type Cell = Lanes;
    const NEVER: f64 = 0.0;

    fn factor(self, ln_p: f64) -> f64 {
        ln_p.exp()
    }
    fn factor_of(self, probability: f64) -> f64 {
        probability
    }
    #[inline(always)]
    fn times<S: Simd>(value: f64x8<S>, factor: f64x8<S>) -> f64x8<S> {
        value * factor
    }
}

impl Semiring for Sum {
    const TRACED: bool = false;
    const ZERO: f64 = 0.0;

    fn fitted(extremes: Extremes) -> Option<Self> {
        let interval = ((RUN_DEPTH / extremes.step) as usize).clamp(1, MAX_STEPS);
        let fall = interval as f64 * extremes.step + extremes.once;
        let fits = match extremes.emissions {
            EmissionRange::Bounded => fall <= DEPTH,
            EmissionRange::Unbounded => false,
            EmissionRange::Forgiving => {
                2.0 * extremes.step.max(extremes.once) < NEGLIGIBLE_BITS - 80.0
            }
        };
        fits.then(|| Self {
            floor: (fall - DEPTH).exp2(),
            interval,
        })
    }
    fn interval(self) -> usize {
        self.interval
    }

    #[inline(always)]
    fn factors<S: Simd>(self, ln_p: f64x8<S>) -> (f64x8<S>, mask64x8<S>) {
        (
            exp::<S, true>(ln_p, -NEGLIGIBLE_BITS),
            mask64x8::splat(ln_p.simd, false),
        )
    }
    fn origin(self) -> f64 {
        ORIGIN
    }
    fn ln(self, value: f64) -> f64 {
        let ratio = value * (1.0 / ORIGIN);
        if ratio.is_normal() {
            ratio.ln()
        } else {
            value.ln() - ORIGIN.ln()
        }
    }
    fn agree(a: f64, b: f64) -> bool {
        (a - b).abs() <= TOLERANCE * a
    }

    #[inline(always)]
    fn plus<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        a + b
    }
    #[inline(always)]
    fn times_plus<S: Simd>(value: f64x8<S>, factor: f64x8<S>, sum: f64x8<S>) -> f64x8<S> {
        value.mul_add(factor, sum)
    }

    #[inline(always)]
    fn larger<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        a.max(b)
    }
    #[inline(always)]
    fn round_down<S: Simd>(_: S, top: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
        let power = f64x8::from_bits(top.to_bits() & f64::INFINITY.to_bits());
        (power, split(top)[1] - f64::from(ORIGIN_BITS))
    }
    #[inline(always)]
    fn rescale<S: Simd>(self, value: f64x8<S>, top: f64x8<S>) -> (f64x8<S>, LaneSet) {
        // In this order neither product can underflow or overflow.
        let scaled = (value * ORIGIN) * top.max(f64::MIN_POSITIVE).recip();
        (scaled, self.out_of_range(scaled))
    }
    #[inline(always)]
    fn out_of_range<S: Simd>(self, value: f64x8<S>) -> LaneSet {
        (value.simd_gt(0.0) & value.simd_lt(self.floor)).to_bitmask()
    }
}

impl Summing for Sum {
    #[inline(always)]
    fn inverse<S: Simd>(total: f64x8<S>) -> (f64x8<S>, LaneSet) {
        // Any smaller, and a backward value over the total could overflow.
        let small = total.simd_lt(power_of_two(-600));
        (
            small.select(f64x8::splat(total.simd, 0.0), total.recip()),
            small.to_bitmask(),
        )
    }
    /// A value that no path reaches could grow without limit, and a tiny one could become
    /// subnormal. Neither adds to any posterior, so both become zero.
    #[inline(always)]
    fn rescale_backward<S: Simd>(value: f64x8<S>, forward: f64x8<S>, top: f64x8<S>) -> f64x8<S> {
        let matters = forward.simd_gt(0.0) & value.simd_gt(power_of_two(-600));
        let value = matters.select(value, f64x8::splat(value.simd, 0.0));
        (value * top.max(f64::MIN_POSITIVE).recip()) * ORIGIN
    }
    #[inline(always)]
    fn plain<S: Simd>(value: f64x8<S>) -> f64x8<S> {
        value
    }
    #[inline(always)]
    fn aligned(value: f64, _: f64) -> f64 {
        value
    }
    #[inline(always)]
    fn ln_all<S: Simd>(value: f64x8<S>) -> f64x8<S> {
        let [mantissa, exponent] = WideSum::settle([value, f64x8::splat(value.simd, 0.0)]);
        WideSum::ln_all([mantissa, exponent - f64::from(ORIGIN_BITS)])
    }
    fn parts(value: f64) -> [f64; 2] {
        [value, 0.0]
    }
    fn from_parts(mantissa: f64, _exponent: f64) -> f64 {
        mantissa
    }
}

/// Probabilities as a mantissa and an exponent of two, each in an `f64` of its own.
///
/// Between rescalings the mantissas are left to grow, but not beyond `ORIGIN`.
#[derive(Clone, Copy, Debug)]
pub struct WideSum {
    interval: usize,
}

type Wide<S> = [f64x8<S>; 2];

/// The exponent of zero: below every real one, and finite so that differences stay numbers.
const ZERO_EXPONENT: f64 = -1e300;
/// A factor with a lower exponent counts as zero.
const LOWEST_EXPONENT: f64 = -1e280;

impl Product for WideSum {
    type Cell = [Lanes; 2];
    const NEVER: [f64; 2] = Self::ZERO;

    fn factor(self, ln_p: f64) -> [f64; 2] {
        if ln_p == f64::NEG_INFINITY {
            return Self::ZERO;
        }
        let exponent = (ln_p / LN_2).floor();
        [(ln_p - exponent * LN_2).exp(), exponent]
    }
    #[inline(always)]
    fn times<S: Simd>(value: Wide<S>, factor: Wide<S>) -> Wide<S> {
        [value[0] * factor[0], value[1] + factor[1]]
    }
}

impl Semiring for WideSum {
    const TRACED: bool = false;
    const ZERO: [f64; 2] = [0.0, ZERO_EXPONENT];

    fn fitted(extremes: Extremes) -> Option<Self> {
        // A step multiplies by two mantissas below 2, and sums over the nodes and silent states.
        let growth = 4.0 + (extremes.nodes as f64).log2();
        Some(Self {
            interval: ((ORIGIN.log2() / growth) as usize).min(MAX_STEPS),
        })
    }
    fn interval(self) -> usize {
        self.interval
    }

    #[inline(always)]
    fn factors<S: Simd>(self, ln_p: f64x8<S>) -> (Wide<S>, mask64x8<S>) {
        let (simd, bits) = (ln_p.simd, ln_p * LOG2_E);
        let parts = exp2_parts::<S, true>(bits.max(LOWEST_EXPONENT));
        let factors = select_pair(
            bits.simd_gt(LOWEST_EXPONENT),
            parts,
            Self::Cell::splat(simd, Self::ZERO),
        );
        (factors, mask64x8::splat(simd, false))
    }
    fn origin(self) -> [f64; 2] {
        [1.0, 0.0]
    }
    fn ln(self, [mantissa, exponent]: [f64; 2]) -> f64 {
        mantissa.ln() + exponent * LN_2
    }
    fn agree(a: [f64; 2], b: [f64; 2]) -> bool {
        let shift = b[1] - a[1];
        shift.abs() <= 1.0 && Sum::agree(a[0], b[0] * power_of_two(shift as i32))
    }

    #[inline(always)]
    fn plus<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
        let exponent = a[1].max(b[1]);
        [
            scale(a[0], a[1] - exponent) + scale(b[0], b[1] - exponent),
            exponent,
        ]
    }
    /// Finding the largest exponent first leaves one scaling for each term.
    #[inline(always)]
    fn dot<S: Simd>(simd: S, count: usize, term: impl Fn(usize) -> (Wide<S>, Wide<S>)) -> Wide<S> {
        if count == 1 {
            let (value, factor) = term(0);
            return Self::times(value, factor);
        }
        let [mut sum, mut top] = Self::Cell::splat(simd, Self::ZERO);
        for index in 0..count {
            let (value, factor) = term(index);
            top = top.max(value[1] + factor[1]);
        }
        for index in 0..count {
            let (value, factor) = term(index);
            let [mantissa, exponent] = Self::times(value, factor);
            sum += scale(mantissa, exponent - top);
        }
        [sum, top]
    }
    #[inline(always)]
    fn settle<S: Simd>([mantissa, exponent]: Wide<S>) -> Wide<S> {
        let [fraction, carry] = split(mantissa);
        let zero = mantissa.simd_eq(0.0);
        [
            zero.select(mantissa, fraction),
            zero.select(f64x8::splat(carry.simd, ZERO_EXPONENT), exponent + carry),
        ]
    }

    #[inline(always)]
    fn larger<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
        let first = ((a[1] - b[1]) + (a[0] - b[0])).simd_gt(0.0);
        select_pair(first, a, b)
    }
    #[inline(always)]
    fn round_down<S: Simd>(simd: S, [mantissa, exponent]: Wide<S>) -> (Wide<S>, f64x8<S>) {
        let exponent = (mantissa.simd_eq(0.0)).select(mantissa, exponent);
        ([f64x8::splat(simd, 1.0), exponent], exponent)
    }
    #[inline(always)]
    fn rescale<S: Simd>(self, value: Wide<S>, top: Wide<S>) -> (Wide<S>, LaneSet) {
        (Self::settle(Self::times(value, Self::inverse(top).0)), 0)
    }
}

impl Summing for WideSum {
    #[inline(always)]
    fn inverse<S: Simd>([mantissa, exponent]: Wide<S>) -> (Wide<S>, LaneSet) {
        let zero = mantissa.simd_eq(0.0);
        (
            [
                zero.select(mantissa, mantissa.recip()),
                zero.select(exponent, -exponent),
            ],
            0,
        )
    }
    #[inline(always)]
    fn rescale_backward<S: Simd>(value: Wide<S>, _: Wide<S>, top: Wide<S>) -> Wide<S> {
        Self::settle(Self::times(value, Self::inverse(top).0))
    }
    #[inline(always)]
    fn plain<S: Simd>([mantissa, exponent]: Wide<S>) -> f64x8<S> {
        scale(mantissa, exponent)
    }
    #[inline(always)]
    fn aligned(value: [f64; 2], near: [f64; 2]) -> f64 {
        libm::ldexp(value[0], (value[1] - near[1]) as i32).min(f64::MAX)
    }
    #[inline(always)]
    fn ln_all<S: Simd>([mantissa, exponent]: Wide<S>) -> f64x8<S> {
        ln_or_never(mantissa) + exponent * LN_2
    }
    fn parts(value: [f64; 2]) -> [f64; 2] {
        value
    }
    fn from_parts(mantissa: f64, exponent: f64) -> [f64; 2] {
        if mantissa == 0.0 {
            Self::ZERO
        } else {
            [mantissa, exponent]
        }
    }
}
