//! The last pass: merges equal tables. Training needs them apart, but running a model does not.

use crate::tables::{Component, Emission, Side, Tables};
use foldhash::HashMap;

/// Makes nodes with equal tables share one, which the kernels then look up once, and drops the
/// tables that no node uses.
pub(super) fn share_emissions(tables: &mut Tables) {
    let mut distinct = Vec::new();
    let mut by_content = HashMap::default();
    let mut numbers = vec![None; tables.emissions.len()];
    for emission in tables.emissions.iter_mut().filter(|it| it.order == 0) {
        emission.side = Side::Before;
    }
    for node in &mut tables.nodes {
        let own = node.emission as usize;
        let emission = &tables.emissions[own];
        node.emission = *numbers[own].get_or_insert_with(|| {
            let bits: &[u64] = bytemuck::cast_slice(&emission.probabilities);
            let content = (emission.order, emission.side, bits);
            *by_content.entry(content).or_insert_with(|| {
                distinct.push(own);
                distinct.len() as u32 - 1
            })
        });
    }
    // The tables are moved and not copied, since they can be most of the memory.
    let mut all: Vec<Option<Emission>> = tables.emissions.drain(..).map(Some).collect();
    (tables.emissions).extend(distinct.into_iter().filter_map(|own| all[own].take()));
}

/// The same for the distributions of tracks. A component of weight 0 is dropped too.
pub(super) fn share_distributions(tables: &mut Tables) {
    let mut distinct = Vec::new();
    let mut by_content = HashMap::default();
    let mut numbers = vec![None; tables.distributions.len()];
    let of_nodes = tables.nodes.iter_mut().flat_map(|it| &mut it.distributions);
    for index in of_nodes.chain(&mut tables.null_distributions) {
        *index = *numbers[*index as usize].get_or_insert_with(|| {
            let mut distribution = tables.distributions[*index as usize].clone();
            distribution.components.retain(|it| it.weight > 0.0);
            let content = |it: &Component| {
                let parameters: &[u64] = bytemuck::cast_slice(&it.parameters);
                (it.weight.to_bits(), it.family, parameters.to_vec())
            };
            let components: Vec<_> = distribution.components.iter().map(content).collect();
            let key = (distribution.tracks.clone(), components);
            *by_content.entry(key).or_insert_with(|| {
                distinct.push(distribution);
                distinct.len() as u32 - 1
            })
        });
    }
    tables.distributions = distinct;
}
