//! Finding where a list changes, 64 places at a time.

use super::{members, vectorized};
use fearless_simd::{Level, prelude::*, u8x64};
use std::ops::Range;

/// Visits each run of equal values, in order.
#[inline(always)]
pub fn for_each_run<T: Copy + Eq>(level: Level, list: &[T], mut visit: impl FnMut(Range<usize>)) {
    /// The places that are compared in one go.
    const STRETCH: usize = 16 * 64;
    let mut start = 0;
    for first in (1..list.len()).step_by(STRETCH) {
        let own = &list[first - 1..list.len().min(first + STRETCH)];
        let mut changes = [0; STRETCH / 64];
        vectorized!(level, simd => for ((befores, afters), changes) in own.chunks(64).zip(own[1..].chunks(64)).zip(&mut changes) {
            let mut differs = [0u8; 64];
            let mut compare = |befores: &[T], afters: &[T]| {
                for ((differs, before), after) in differs.iter_mut().zip(befores).zip(afters) {
                    *differs = u8::from(before != after);
                }
            };
            // With a constant length, the loop is a few vector instructions.
            match (befores.as_array::<64>(), afters.as_array::<64>()) {
                (Some(befores), Some(afters)) => compare(befores, afters),
                _ => compare(befores, afters),
            }
            *changes = u8x64::load_array(simd, differs).simd_gt(0).to_bitmask();
        });
        for (word, &changes) in changes.iter().enumerate() {
            for place in members(changes).map(|bit| first + 64 * word + bit) {
                visit(std::mem::replace(&mut start, place)..place);
            }
        }
    }
    if start < list.len() {
        visit(start..list.len());
    }
}
