//! The last pass: what training needs apart, and running does not.

use crate::tables::{Emission, Side, Tables};
use std::collections::HashMap;

/// Makes nodes with equal tables share one, which the kernels then look up once, and drops the
/// tables that no node uses.
pub(super) fn share_emissions(tables: &mut Tables) {
    let mut distinct: Vec<Emission> = Vec::new();
    let mut by_content = HashMap::new();
    let mut numbers = vec![None; tables.emissions.len()];
    for node in &mut tables.nodes {
        let emission = &tables.emissions[node.emission as usize];
        node.emission = *numbers[node.emission as usize].get_or_insert_with(|| {
            let side = if emission.order == 0 {
                Side::Before
            } else {
                emission.side
            };
            let bits: &[u64] = bytemuck::cast_slice(&emission.probabilities);
            *by_content
                .entry((emission.order, side, bits))
                .or_insert_with(|| {
                    distinct.push(Emission {
                        side,
                        ..emission.clone()
                    });
                    distinct.len() as u32 - 1
                })
        });
    }
    tables.emissions = distinct;
}
