//! What an emission means for ambiguous symbols and short contexts.

use crate::tables::{Alphabet, CodesRef, Emission, Side};

/// P(the code at a position): the mean over the rows that fit the context, of the sum over the
/// symbols that fit the code.
pub fn emission(alphabet: &Alphabet, table: &Emission, symbols: CodesRef, position: usize) -> f64 {
    let entries = fitting_entries(alphabet, table, symbols, position);
    let rows = entries.len() / alphabet.meaning(symbols.get(position)).len();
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
        let meaning = alphabet.meaning(place.map_or(alphabet.any(), |place| symbols.get(place)));
        let extended = |entry: &usize| {
            let row = entry * alphabet.size();
            meaning.iter().map(move |&symbol| row + symbol as usize)
        };
        entries = entries.iter().flat_map(extended).collect();
    }
    entries
}
