//! What the portable operations would take several times as many instructions for.

use fearless_simd::{Avx2, f64x2, f64x4, f64x8, prelude::*, u64x4, u64x8};
use std::arch::x86_64::*;

fearless_simd::kernel!(
    #[inline(always)]
    pub fn prefetch(_simd: Sse2, address: *const i8) {
        _mm_prefetch::<_MM_HINT_T0>(address);
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub fn scale_avx512(simd: Avx512, value: [f64; 8], power: [f64; 8]) -> [f64; 8] {
        let value = f64x8::load_array(simd, value);
        let power = f64x8::load_array(simd, power);
        f64x8::simd_from(simd, _mm512_scalef_pd(value.into(), power.into())).to_array()
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub fn pick_avx512(simd: Avx512, table: [f64; 8], indexes: [u64; 8]) -> [f64; 8] {
        let table = f64x8::load_array(simd, table);
        let indexes = u64x8::load_array(simd, indexes);
        f64x8::simd_from(simd, _mm512_permutexvar_pd(indexes.into(), table.into())).to_array()
    }
);

fearless_simd::kernel!(
    /// Gives each lane the one of four entries that the low two bits of its index name.
    #[inline(always)]
    fn permute(simd: Avx2, table: [f64; 4], indexes: u64x4<Avx2>) -> __m256d {
        // A double is two floats, whose indexes are 2i and 2i + 1.
        let doubled = _mm256_shuffle_epi32::<0b1010_0000>((indexes << 1).into());
        let floats = _mm256_or_si256(doubled, _mm256_set1_epi64x(1 << 32));
        let table = _mm256_castpd_ps(f64x4::load_array(simd, table).into());
        _mm256_castps_pd(_mm256_permutevar8x32_ps(table, floats))
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub fn pick_four(simd: Avx2, table: &[f64; 8], indexes: [u64; 8]) -> [f64; 8] {
        let table = table.as_chunks().0[0];
        let (left, right) = u64x8::load_array(simd, indexes).split();
        join(
            simd,
            permute(simd, table, left),
            permute(simd, table, right),
        )
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub fn pick_avx2(simd: Avx2, table: [f64; 8], indexes: [u64; 8]) -> [f64; 8] {
        let tables = table.as_chunks().0;
        let pick_half = |indexes: u64x4<_>| {
            _mm256_blendv_pd(
                permute(simd, tables[0], indexes),
                permute(simd, tables[1], indexes),
                _mm256_castsi256_pd((indexes << 61).into()),
            )
        };
        let (left, right) = u64x8::load_array(simd, indexes).split();
        join(simd, pick_half(left), pick_half(right))
    }
);

fearless_simd::kernel!(
    /// Columns `2 * pair` and `2 * pair + 1` of eight rows.
    #[inline(always)]
    pub fn two_columns(simd: Avx2, rows: &[&[f64; 8]; 8], pair: usize) -> [[f64; 8]; 2] {
        let two = |row: usize| f64x2::load_array_ref(simd, &rows[row].as_chunks().0[pair]);
        let four = |row: usize| __m256d::from(two(row).combine(two(row + 2)));
        let (a, b, c, d) = (four(0), four(1), four(4), four(5));
        [
            join(simd, _mm256_unpacklo_pd(a, b), _mm256_unpacklo_pd(c, d)),
            join(simd, _mm256_unpackhi_pd(a, b), _mm256_unpackhi_pd(c, d)),
        ]
    }
);

#[inline(always)]
pub fn transpose(simd: Avx2, rows: [[f64; 8]; 8]) -> [[f64; 8]; 8] {
    let mut columns = rows;
    for (pair, columns) in columns.as_chunks_mut().0.iter_mut().enumerate() {
        *columns = two_columns(simd, &rows.each_ref(), pair);
    }
    columns
}

#[inline(always)]
fn join(simd: Avx2, left: __m256d, right: __m256d) -> [f64; 8] {
    let left = f64x4::simd_from(simd, left);
    left.combine(f64x4::simd_from(simd, right)).to_array()
}
