//! What an emission gives for a symbol whose context is short or ambiguous.

use crate::tables::{Alphabet, CodesRef, Emission, Side};

/// The codes that decide an emission at a position: the farthest of its context first, the symbol
/// itself last. Beyond the sequence any symbol may stand.
#[inline(always)]
pub fn window(
    alphabet: &Alphabet,
    order: u32,
    side: Side,
    symbols: CodesRef,
    position: usize,
) -> impl Iterator<Item = u32> {
    let any = alphabet.any();
    let code_at = move |distance| match side {
        Side::Before => position.checked_sub(distance),
        Side::After => Some(position + distance).filter(|&at| at < symbols.len()),
    };
    (0..order as usize + 1)
        .rev()
        .map(move |distance| code_at(distance).map_or(any, |at| symbols.get(at)))
}

/// The entry of an emission that a position uses. `None` if its window is short or ambiguous.
#[cfg(feature = "compiler")]
#[inline(always)]
pub fn only_entry(
    alphabet: &Alphabet,
    table: &Emission,
    symbols: CodesRef,
    at: usize,
) -> Option<usize> {
    let (mut entry, size) = (0, alphabet.size());
    for code in window(alphabet, table.order, table.side, symbols, at) {
        entry = entry * size + Some(code as usize).filter(|&code| code < size)?;
    }
    Some(entry)
}

/// The entries of an emission that fit a window.
pub struct Fit {
    entries: Vec<usize>,
    rows: usize,
    any_symbol: bool,
}

impl Fit {
    pub fn new(alphabet: &Alphabet, window: &[u32]) -> Self {
        let mut entries = vec![0];
        let mut rows = 1;
        for &code in window {
            rows = entries.len();
            let symbols = alphabet.meaning(code);
            let extended = |&entry: &usize| {
                symbols
                    .iter()
                    .map(move |&symbol| entry * alphabet.size() + symbol as usize)
            };
            entries = entries.iter().flat_map(extended).collect();
        }
        Self {
            entries,
            rows,
            any_symbol: window.last() == Some(&alphabet.any()),
        }
    }

    fn total(&self, emission: &Emission) -> f64 {
        self.entries
            .iter()
            .map(|&entry| emission.probabilities[entry])
            .sum()
    }

    /// The sum over the symbols that fit, of the mean over the contexts that fit.
    pub fn probability(&self, emission: &Emission) -> f64 {
        let mean = self.total(emission) / self.rows as f64;
        // A whole row sums to 1 but for rounding, which a long run of `N` would add up.
        if self.any_symbol && (mean - 1.0).abs() < 1e-12 {
            1.0
        } else {
            mean
        }
    }

    /// For a window that is only a context: adds `weight` times the mean of its rows to `sums`.
    pub fn add_mean_row(&self, emission: &Emission, weight: f64, sums: &mut [f64]) {
        let (weight, size) = (weight / self.entries.len() as f64, sums.len());
        for &row in &self.entries {
            let row = &emission.probabilities[row * size..][..size];
            (sums.iter_mut().zip(row)).for_each(|(sum, p)| *sum += weight * p);
        }
    }

    /// Shares a count among the entries, in proportion to their probability.
    pub fn share(&self, emission: &Emission, count: f64, counts: &mut [f64]) {
        let total = self.total(emission);
        if total > 0.0 {
            for &entry in &self.entries {
                counts[entry] += count * (emission.probabilities[entry] / total);
            }
        }
    }
}
