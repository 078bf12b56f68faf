//! What an emission means for ambiguous symbols and short contexts.

use crate::tables::{Alphabet, CodesRef, Emission, Side};

/// P(the code at a position): the mean over the rows that fit the context, of the sum over the
/// symbols that fit the code.
pub fn emission(alphabet: &Alphabet, table: &Emission, symbols: CodesRef, position: usize) -> f64 {
    let entries = fitting_entries(alphabet, table, symbols, position);
    let row = |entry: &usize| entry / alphabet.size();
    let rows = entries.chunk_by(|a, b| row(a) == row(b)).count();
    entries
        .iter()
        .map(|&entry| table.probabilities[entry])
        .sum::<f64>()
        / rows as f64
}

/// The indexes into [`Emission::probabilities`] that fit a position's code and its context.
pub fn fitting_entries(
    alphabet: &Alphabet,
    table: &Emission,
    symbols: CodesRef,
    position: usize,
) -> Vec<usize> {
    let mut entries = vec![0];
    for distance in (0..=table.order as usize).rev() {
        let place = match table.side {
            Side::Before => position.checked_sub(distance),
            Side::After => Some(position + distance).filter(|&place| place < symbols.len()),
        };
        let code = place.map_or(alphabet.any(), |place| symbols.get(place));
        let append = |entry: usize, symbol: u32| entry * alphabet.size() + symbol as usize;
        if code < alphabet.any() {
            entries
                .iter_mut()
                .for_each(|entry| *entry = append(*entry, code));
        } else {
            let meaning = alphabet.meaning(code);
            let each = |&entry| meaning.iter().map(move |&symbol| append(entry, symbol));
            entries = entries.iter().flat_map(each).collect();
        }
    }
    entries
}
