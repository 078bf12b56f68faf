//! States that nothing tells apart. Updates keep them alike, or part them only very slowly.

use super::estimate::Estimate;
use crate::model::SourceModel;
use crate::tables::Tables;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// States that differ only farther away than this many transitions are taken to differ.
const MAX_ROUNDS: usize = 200;

/// The groups of states that emit the same sequences with the same probabilities, as indexes into
/// the model's states. `sets` are the nodes that an annotation allows.
///
/// This is colour refinement. A node's first colour is a hash of what it emits and where it is
/// allowed. Each round adds the probability that each colour comes next, until no more nodes differ.
pub fn identical_states(estimate: &Estimate, sets: &[Vec<bool>]) -> Vec<Vec<usize>> {
    let (model, tables) = (&estimate.model, estimate.tables());
    let emissions: Vec<u64> = (tables.emissions.iter())
        .map(|table| {
            let numbers = Vec::from_iter(table.probabilities.iter().map(|&it| rounded(it)));
            colour((table.side, numbers))
        })
        .collect();
    let mut colours: Vec<u64> = (tables.nodes.iter().enumerate())
        .map(|(index, node)| {
            let allowed = Vec::from_iter(sets.iter().map(|set| set[index]));
            let tracks = (node.distributions.iter()).map(|&it| &tables.distributions[it as usize]);
            let tracks = format!("{:?}", Vec::from_iter(tracks));
            colour((emissions[node.emission as usize], tracks, allowed))
        })
        .collect();
    let distinct = |colours: &[u64]| colours.iter().collect::<HashSet<_>>().len();
    for _ in 0..MAX_ROUNDS {
        let (groups, next) = (groups(model, tables, &colours), refined(tables, &colours));
        if groups.is_empty() || distinct(&next) == distinct(&colours) {
            return groups;
        }
        colours = next;
    }
    Vec::new()
}

/// With a colour read as a random number, the mean of the next one stands for their distribution.
fn refined(tables: &Tables, colours: &[u64]) -> Vec<u64> {
    let mut means = vec![0.0; tables.end() as usize + 1];
    // Silent vertices come after the nodes, and lead only to later silent vertices.
    for edge in tables.edges.iter().rev() {
        let next = colours.get(edge.to as usize).map(|&colour| colour as f64);
        means[edge.from as usize] += edge.probability * next.unwrap_or(means[edge.to as usize]);
    }
    (colours.iter().zip(means))
        .map(|(own, mean)| colour((own, rounded(mean))))
        .collect()
}

/// The states whose nodes have the same colours.
fn groups(model: &SourceModel, tables: &Tables, colours: &[u64]) -> Vec<Vec<usize>> {
    let mut by_name: HashMap<&str, BTreeSet<u64>> = HashMap::new();
    for (node, &colour) in tables.nodes.iter().zip(colours) {
        let name = &tables.states[node.state as usize].name;
        by_name.entry(name).or_default().insert(colour);
    }
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, state) in model.states.iter().enumerate() {
        if let Some(colours) = by_name.get(&*state.name) {
            groups.entry(colours).or_default().push(index);
        }
    }
    let mut groups = Vec::from_iter(groups.into_values().filter(|states| states.len() > 1));
    groups.sort();
    groups
}

/// A number without its last digits, in which `rest` differs from the number written out.
fn rounded(number: f64) -> u32 {
    (number as f32).to_bits()
}

fn colour(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
