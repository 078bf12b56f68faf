//! Eight numbers side by side, on whichever instructions the processor has.

pub mod cell;
pub mod math;
pub mod runs;
pub mod transpose;
#[cfg(target_arch = "x86_64")]
mod x86;

use fearless_simd::{Level, Simd, f64x8, mask64x8, prelude::*, u64x8};

/// The same on every processor, so that chunks and the order of sums are too.
pub const LANES: usize = 8;

/// One bit for each lane.
pub type LaneSet = u64;

/// The vector instructions that the kernels use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    /// AVX-512 as Ice Lake and Zen 4 have it.
    Avx512,
    /// AVX2 with fused multiply-add.
    Avx2,
    /// SSE2 or NEON, or scalar code on other processors.
    Baseline,
}

impl InstructionSet {
    /// What this processor can run, fastest first.
    pub fn available() -> Vec<Self> {
        [Self::Avx512, Self::Avx2, Self::Baseline]
            .into_iter()
            .filter(|&set| Self::of(set.level()) == set)
            .collect()
    }

    #[inline(always)]
    pub(crate) fn of(level: Level) -> Self {
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => Self::Avx512,
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => Self::Avx2,
            _ => Self::Baseline,
        }
    }

    /// The fastest level that this processor has and that goes no further than `self`.
    pub(crate) fn level(self) -> Level {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        match (self, best.as_avx2()) {
            (Self::Avx512, _) => {}
            (Self::Avx2, Some(avx2)) => return Level::Avx2(avx2),
            _ => return Level::baseline(),
        }
        best
    }
}

/// Runs `$body` compiled for the instructions of `$level`. Whatever it calls must be inlined.
///
/// Unlike `fearless_simd::dispatch`, it compiles no copy for SSE4.2, which adds nothing here.
#[cfg(target_arch = "x86_64")]
macro_rules! vectorized {
    ($level:expr, $simd:ident => $body:expr) => {{
        let level: fearless_simd::Level = $level;
        if let Some($simd) = level.as_avx512() {
            $crate::vector::run_on(
                $simd,
                #[inline(always)]
                || $body,
            )
        } else if let Some($simd) = level.as_avx2() {
            $crate::vector::run_on(
                $simd,
                #[inline(always)]
                || $body,
            )
        } else {
            let $simd = level.as_sse2().expect("every x86-64 processor has SSE2");
            $crate::vector::run_on(
                $simd,
                #[inline(always)]
                || $body,
            )
        }
    }};
}
#[cfg(not(target_arch = "x86_64"))]
macro_rules! vectorized {
    ($level:expr, $simd:ident => $body:expr) => {
        fearless_simd::dispatch!($level, $simd => $body)
    };
}
pub(crate) use vectorized;

/// Runs `body`, which must be inlined, compiled for the instructions of `simd`.
#[inline(always)]
pub fn run_on<S: Simd, T>(simd: S, body: impl FnOnce() -> T) -> T {
    simd.vectorize(
        #[inline(always)]
        || {
            // An aligned local aligns the stack. A spilled vector that straddles two cache lines is
            // slow, and one that straddles two pages can triple a kernel's time.
            std::hint::black_box(&mut std::mem::MaybeUninit::<Lanes>::uninit());
            body()
        },
    )
}

/// One `f64` for each lane, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f64; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(vector: f64x8<S>) -> Self {
        Self(vector.to_array())
    }
}

/// Takes `a` in the lanes of `first`, and `b` in the others.
#[inline(always)]
pub fn select_pair<S: Simd>(
    first: mask64x8<S>,
    a: [f64x8<S>; 2],
    b: [f64x8<S>; 2],
) -> [f64x8<S>; 2] {
    [first.select(a[0], b[0]), first.select(a[1], b[1])]
}

/// How many codes [`pick_code`](cell::Cell::pick_code) tells apart: the entries that one permute reaches.
#[inline(always)]
pub fn pickable(level: Level) -> usize {
    match InstructionSet::of(level) {
        InstructionSet::Avx2 => LANES / 2,
        _ => LANES,
    }
}

/// Added to a small whole number, this leaves the number's biased exponent in the low bits.
pub const EXPONENT_BIAS: f64 = (1u64 << 52) as f64 + 1023.0;

/// Multiplies by 2 to a whole power that is at most 1023. A tiny power may count as zero.
#[inline(always)]
pub fn scale<S: Simd>(value: f64x8<S>, power: f64x8<S>) -> f64x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = value.simd.level().as_avx512() {
        return f64x8::load_array(
            value.simd,
            x86::scale_avx512(avx512, value.to_array(), power.to_array()),
        );
    }
    value * f64x8::from_bits((power.max(-1023.0) + EXPONENT_BIAS).to_bits() << 52)
}

/// Asks for an item's cache line ahead of its use. The index may lie outside the list.
#[inline(always)]
pub fn prefetch<T>(_list: &[T], _index: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = Level::baseline().as_sse2() {
        x86::prefetch(sse2, _list.as_ptr().wrapping_add(_index).cast());
    }
}

/// 2^`exponent`, for the exponents of normal numbers.
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// Turns words whose first byte is the lowest into the order of memory, or back.
#[inline(always)]
pub fn little_endian<S: Simd>(words: u64x8<S>) -> u64x8<S> {
    match cfg!(target_endian = "big") {
        true => words.swap_bytes(),
        false => words,
    }
}

/// Each lane's own number.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> u64x8<S> {
    u64x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7])
}

/// The lanes of a set, in order.
#[inline]
pub fn members(set: LaneSet) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests
        .take_while(|&rest| rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}

/// The set of the lanes that pass a test.
#[inline]
pub fn lanes_where(lanes: LaneSet, test: impl Fn(usize) -> bool) -> LaneSet {
    members(lanes).fold(0, |set, lane| set | LaneSet::from(test(lane)) << lane)
}
