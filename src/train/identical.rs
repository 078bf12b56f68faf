//! States that nothing tells apart, which therefore get the same counts at every step.

use crate::tables::{Strand, Tables};
use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// States that differ only farther away than this many transitions are taken to differ.
const MAX_ROUNDS: usize = 200;

/// The groups of identical states, by name. `sets` are the nodes that an annotation allows.
///
/// Each vertex starts with a colour for what it emits and where it is allowed, and takes in its
/// neighbours' colours until no more vertices come apart.
pub fn identical_states(tables: &Tables, sets: &[Vec<bool>]) -> Vec<Vec<String>> {
    let emissions: Vec<u64> = (tables.emissions.iter())
        .map(|table| {
            colour((
                table.side,
                table
                    .probabilities
                    .iter()
                    .map(|&it| rounded(it))
                    .collect::<Vec<_>>(),
            ))
        })
        .collect();
    let mut colours: Vec<u64> = (tables.nodes.iter().enumerate())
        .map(|(index, node)| {
            colour((
                emissions[node.emission as usize],
                sets.iter().map(|set| set[index]).collect::<Vec<_>>(),
            ))
        })
        .chain(tables.silent.iter().map(|_| 0))
        .chain([1, 2])
        .collect();
    for _ in 0..MAX_ROUNDS {
        let groups = groups(tables, &colours);
        if groups.is_empty() {
            break;
        }
        let next = with_neighbours(tables, &colours);
        if next.iter().collect::<HashSet<_>>().len() == colours.iter().collect::<HashSet<_>>().len()
        {
            return groups;
        }
        colours = next;
    }
    Vec::new()
}

fn with_neighbours(tables: &Tables, colours: &[u64]) -> Vec<u64> {
    let mut next: Vec<u64> = colours.iter().map(colour).collect();
    for edge in &tables.edges {
        for (is_out, here, there) in [(true, edge.from, edge.to), (false, edge.to, edge.from)] {
            let seen = colour((is_out, colours[there as usize], rounded(edge.probability)));
            next[here as usize] = next[here as usize].wrapping_add(seen);
        }
    }
    next
}

/// The states whose nodes have the same colours.
fn groups(tables: &Tables, colours: &[u64]) -> Vec<Vec<String>> {
    let mut of_state = vec![0u64; tables.states.len()];
    for (node, colour) in tables.nodes.iter().zip(colours) {
        of_state[node.state as usize] = of_state[node.state as usize].wrapping_add(*colour);
    }
    let mut by_colour: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
    for state in (0..of_state.len())
        .filter(|&state| tables.states[state].strand != Strand::Minus && of_state[state] != 0)
    {
        by_colour.entry(of_state[state]).or_default().push(state);
    }
    let mut groups: Vec<_> = by_colour
        .into_values()
        .filter(|states| states.len() > 1)
        .collect();
    groups.sort();
    groups
        .iter()
        .map(|states| {
            states
                .iter()
                .map(|&state| tables.states[state].name.clone())
                .collect()
        })
        .collect()
}

/// A probability without its last digits, in which `rest` differs from the number written out.
fn rounded(probability: f64) -> u32 {
    (probability as f32).to_bits()
}

fn colour(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
