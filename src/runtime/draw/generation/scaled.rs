//! Probabilities that cannot underflow.

use crate::runtime::draw::scalar::Joiner;
use crate::vector::power_of_two;

/// `fraction` × 2^(256 × `scale`). Steps this coarse leave most sums with nothing to align.
#[derive(Clone, Copy, Debug)]
pub struct Scaled {
    fraction: f64,
    scale: i64,
}

impl Scaled {
    /// Its scale is below every other, and can be added to itself.
    pub const ZERO: Self = Self::at(0.0, i64::MIN / 8);
    pub const ONE: Self = Self::at(1.0, 0);

    const fn at(fraction: f64, scale: i64) -> Self {
        Self { fraction, scale }
    }

    pub fn new(probability: f64) -> Self {
        Self::at(probability, 0).normalized()
    }

    pub fn is_zero(self) -> bool {
        self.fraction == 0.0
    }

    /// The same value with its fraction within 2¹²⁸ of 1, so that a few products are safe.
    #[inline]
    pub fn normalized(mut self) -> Self {
        while self.fraction < power_of_two(-128) {
            if self.is_zero() {
                return Self::ZERO;
            }
            self = Self::at(self.fraction * power_of_two(256), self.scale - 1);
        }
        while self.fraction > power_of_two(128) {
            self = Self::at(self.fraction * power_of_two(-256), self.scale + 1);
        }
        self
    }

    #[inline]
    pub fn times(self, other: Self) -> Self {
        Self::at(self.fraction * other.fraction, self.scale + other.scale)
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        if self.scale == other.scale {
            return Self::at(self.fraction + other.fraction, self.scale);
        }
        let scale = self.scale.max(other.scale);
        Self::at(self.fraction_at(scale) + other.fraction_at(scale), scale)
    }

    /// This term's share of a sum that [`plus`](Self::plus) gave.
    #[inline]
    pub fn share_of(self, sum: Self) -> f64 {
        self.fraction_at(sum.scale) / sum.fraction
    }

    #[inline]
    fn fraction_at(self, scale: i64) -> f64 {
        // Three steps down, a product is under 2⁻²⁵⁶ of any product at this scale.
        const STEPS: [f64; 4] = [1.0, power_of_two(-256), power_of_two(-512), 0.0];
        self.fraction * STEPS[(scale - self.scale).min(3) as usize]
    }
}

impl Default for Scaled {
    fn default() -> Self {
        Self::ZERO
    }
}

/// Sums over all paths.
impl Joiner for Scaled {
    type Factor = Self;
    const ONE: Self = Self::ONE;

    #[inline]
    fn join(column: &[Self], arcs: &[(u32, Self)]) -> Self {
        let terms = (arcs.iter()).map(|&(from, factor)| column[from as usize].times(factor));
        terms
            .reduce(Self::plus)
            .map_or(Self::ZERO, Self::normalized)
    }
}
