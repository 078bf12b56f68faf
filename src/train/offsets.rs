//! The few numbers by which conditional training moves a model.
//!
//! Each probability p becomes p × exp(offset), and its row is scaled back to 1. An entry has an
//! offset of its own, except in a table with contexts, where that would overfit. There it is the sum
//! of two: one for the symbol, and one for the pair of the symbol and the one before it.

use super::estimate::NEGLIGIBLE;
use super::layout::{Layout, normalize};

/// Calls `visit` with each entry that may change and each of its offsets. Returns how many there are.
fn each_offset(layout: &Layout, mut visit: impl FnMut(usize, usize)) -> usize {
    let mut first = 0;
    for block in &layout.blocks {
        let width = block.row_width;
        let has_contexts = block.entries.len() > width;
        let pairs = if has_contexts { width * width } else { 0 };
        for entry in block.rows().flatten() {
            let place = entry - block.entries.start;
            visit(entry, first + place % width);
            if has_contexts {
                visit(entry, first + width + place % pairs);
            }
        }
        first += width + pairs;
    }
    first
}

/// The parameters `base`, moved by some offsets.
pub fn apply(layout: &Layout, base: &[f64], offsets: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; base.len()];
    each_offset(layout, |entry, offset| sums[entry] += offsets[offset]);
    let mut values = base.to_vec();
    for row in layout.rows() {
        row.clone()
            .for_each(|it| values[it] *= sums[it].clamp(-300.0, 300.0).exp());
        normalize(&mut values[row.clone()]);
        row.for_each(|it| values[it] = values[it].max(base[it].min(NEGLIGIBLE)));
    }
    values
}

/// For each offset, the sum of the numbers of its entries.
pub fn gather(layout: &Layout, numbers: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; each_offset(layout, |_, _| ())];
    each_offset(layout, |entry, offset| sums[offset] += numbers[entry]);
    sums
}
