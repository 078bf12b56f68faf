//! Eight numbers side by side, on whichever instructions the processor has.

#[cfg(target_arch = "x86_64")]
use super::x86;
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
            $crate::runtime::kernel::vector::run_on(
                $simd,
                #[inline(always)]
                || $body,
            )
        } else if let Some($simd) = level.as_avx2() {
            $crate::runtime::kernel::vector::run_on(
                $simd,
                #[inline(always)]
                || $body,
            )
        } else {
            let $simd = level.as_sse2().expect("every x86-64 processor has SSE2");
            $crate::runtime::kernel::vector::run_on(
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
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

/// One value for each lane in memory, where a value takes one `f64` or two.
pub trait Cell: Copy + Default + Send + Sync + 'static {
    type Scalar: Copy + Default + PartialEq + Send + Sync;
    type Vector<S: Simd>: Copy;

    fn filled(value: Self::Scalar) -> Self;
    fn get(&self, lane: usize) -> Self::Scalar;
    fn set(&mut self, lane: usize, value: Self::Scalar);
    fn splat<S: Simd>(simd: S, value: Self::Scalar) -> Self::Vector<S>;
    fn load<S: Simd>(&self, simd: S) -> Self::Vector<S>;
    fn store<S: Simd>(vector: Self::Vector<S>) -> Self;
    /// Gives each lane the entry that the low three bits of its index name.
    fn pick<S: Simd>(&self, indexes: u64x8<S>) -> Self::Vector<S>;
    /// The same for indexes below [`pickable`].
    fn pick_code<S: Simd>(&self, codes: u64x8<S>) -> Self::Vector<S>;
    /// The eight lanes from number `FIRST` on, of two vectors in a row.
    fn slide<S: Simd, const FIRST: usize>(
        a: Self::Vector<S>,
        b: Self::Vector<S>,
    ) -> Self::Vector<S>;
    /// Turns a row of values for each lane into a cell for each column, as far as `cells` goes.
    #[inline(always)]
    fn gather<S: Simd>(_simd: S, rows: &[&[Self::Scalar; LANES]; LANES], cells: &mut [Self]) {
        for (column, cell) in cells.iter_mut().take(LANES).enumerate() {
            rows.iter()
                .enumerate()
                .for_each(|(lane, row)| cell.set(lane, row[column]));
        }
    }
}

impl Cell for Lanes {
    type Scalar = f64;
    type Vector<S: Simd> = f64x8<S>;

    #[inline(always)]
    fn filled(value: f64) -> Self {
        Self([value; LANES])
    }
    #[inline(always)]
    fn get(&self, lane: usize) -> f64 {
        self.0[lane]
    }
    #[inline(always)]
    fn set(&mut self, lane: usize, value: f64) {
        self.0[lane] = value;
    }
    #[inline(always)]
    fn splat<S: Simd>(simd: S, value: f64) -> f64x8<S> {
        f64x8::splat(simd, value)
    }
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }
    #[inline(always)]
    fn store<S: Simd>(vector: f64x8<S>) -> Self {
        Self(vector.to_array())
    }
    #[inline(always)]
    fn pick<S: Simd>(&self, indexes: u64x8<S>) -> f64x8<S> {
        let simd = indexes.simd;
        let indexes = indexes.to_array();
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = simd.level().as_avx512() {
            return f64x8::load_array(simd, x86::pick_avx512(avx512, self.0, indexes));
        } else if let Some(avx2) = simd.level().as_avx2() {
            return f64x8::load_array(simd, x86::pick_avx2(avx2, self.0, indexes));
        }
        let mut picked = [0.0; LANES];
        for lane in 0..LANES {
            picked[lane] = self.0[indexes[lane] as usize % LANES];
        }
        f64x8::load_array(simd, picked)
    }
    #[inline(always)]
    fn pick_code<S: Simd>(&self, codes: u64x8<S>) -> f64x8<S> {
        #[cfg(target_arch = "x86_64")]
        if let Level::Avx2(avx2) = codes.simd.level() {
            return f64x8::load_array(codes.simd, x86::pick_four(avx2, &self.0, codes.to_array()));
        }
        self.pick(codes)
    }
    #[inline(always)]
    fn slide<S: Simd, const FIRST: usize>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
        a.slide::<FIRST>(b)
    }
    #[inline(always)]
    fn gather<S: Simd>(simd: S, rows: &[&[f64; LANES]; LANES], cells: &mut [Self]) {
        #[cfg(target_arch = "x86_64")]
        if let Level::Avx2(avx2) = simd.level() {
            // Two columns at a time, since most tables have few.
            for pair in 0..LANES / 2 {
                let Some((even, rest)) = cells.get_mut(2 * pair..).and_then(<[_]>::split_first_mut)
                else {
                    break;
                };
                let columns = x86::two_columns(avx2, rows, pair);
                even.0 = columns[0];
                if let Some(odd) = rest.first_mut() {
                    odd.0 = columns[1];
                }
            }
            return;
        }
        let mut vectors = [f64x8::splat(simd, 0.0); LANES];
        for (vector, row) in vectors.iter_mut().zip(rows) {
            *vector = f64x8::load_array_ref(simd, row);
        }
        for (column, &vector) in transpose(vectors).iter().enumerate() {
            if let Some(cell) = cells.get_mut(column) {
                *cell = Self::store(vector);
            }
        }
    }
}

impl Cell for [Lanes; 2] {
    type Scalar = [f64; 2];
    type Vector<S: Simd> = [f64x8<S>; 2];

    #[inline(always)]
    fn filled(value: [f64; 2]) -> Self {
        [Lanes::filled(value[0]), Lanes::filled(value[1])]
    }
    #[inline(always)]
    fn get(&self, lane: usize) -> [f64; 2] {
        [self[0].0[lane], self[1].0[lane]]
    }
    #[inline(always)]
    fn set(&mut self, lane: usize, value: [f64; 2]) {
        [self[0].0[lane], self[1].0[lane]] = value;
    }
    #[inline(always)]
    fn splat<S: Simd>(simd: S, value: [f64; 2]) -> [f64x8<S>; 2] {
        [f64x8::splat(simd, value[0]), f64x8::splat(simd, value[1])]
    }
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> [f64x8<S>; 2] {
        [self[0].load(simd), self[1].load(simd)]
    }
    #[inline(always)]
    fn store<S: Simd>(vector: [f64x8<S>; 2]) -> Self {
        [Lanes::store(vector[0]), Lanes::store(vector[1])]
    }
    #[inline(always)]
    fn pick<S: Simd>(&self, indexes: u64x8<S>) -> [f64x8<S>; 2] {
        [self[0].pick(indexes), self[1].pick(indexes)]
    }
    #[inline(always)]
    fn pick_code<S: Simd>(&self, codes: u64x8<S>) -> [f64x8<S>; 2] {
        [self[0].pick_code(codes), self[1].pick_code(codes)]
    }
    #[inline(always)]
    fn slide<S: Simd, const FIRST: usize>(a: [f64x8<S>; 2], b: [f64x8<S>; 2]) -> [f64x8<S>; 2] {
        [a[0].slide::<FIRST>(b[0]), a[1].slide::<FIRST>(b[1])]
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

/// How many codes [`Cell::pick_code`] tells apart: the entries that one permute reaches.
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

/// Asks for a byte's cache line ahead of its use.
#[inline(always)]
pub fn prefetch(_byte: &u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = Level::baseline().as_sse2() {
        x86::prefetch(sse2, _byte);
    }
}

/// Swaps rows and lanes.
#[inline(always)]
pub fn transpose<S: Simd>(mut rows: [f64x8<S>; LANES]) -> [f64x8<S>; LANES] {
    #[cfg(target_arch = "x86_64")]
    if let Level::Avx2(avx2) = rows[0].simd.level() {
        let mut arrays = [[0.0; LANES]; LANES];
        for (array, row) in arrays.iter_mut().zip(&rows) {
            *array = row.to_array();
        }
        for (row, array) in rows.iter_mut().zip(x86::transpose(avx2, arrays)) {
            *row = f64x8::load_array(row.simd, array);
        }
        return rows;
    }
    for _ in 0..LANES.ilog2() {
        let before = rows;
        for row in 0..LANES / 2 {
            (rows[2 * row], rows[2 * row + 1]) = before[row].interleave(before[row + LANES / 2]);
        }
    }
    rows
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
