//! The probability of a given path, from the unrounded numbers.

use super::kernel::vector::vectorized;
use super::lookup::{Rare, TILE};
use super::pieces::Piece;
use super::prepared::Prepared;
use super::routes::{self, Joining};
use super::workers;
use crate::tables::{CodesRef, Tables, each_width};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

/// Up to this many nodes, a source's routes to every node are kept once it has been met.
const MOST_NODES_IN_ROWS: usize = 2048;
/// Up to this many nodes, every transition is in one matrix.
const SMALL: usize = 32;
/// Up to this many nodes, one table holds every transition with every emission after it.
const MOST_NODES_FUSED: usize = 16;
/// The codes that this table has room for.
const FUSED_CODES: usize = 16;
/// The positions that are summed by themselves, on one thread.
const STRETCH: usize = 1 << 16;

type Fused = [f64; MOST_NODES_FUSED * MOST_NODES_FUSED * FUSED_CODES];

pub struct Walk {
    joining: Joining,
    starts: Vec<f64>,
    finishes: Vec<f64>,
    rows: Vec<OnceLock<Vec<f64>>>,
    matrix: Option<Box<[[f64; SMALL]; SMALL]>>,
    /// Each node's family, and its column there.
    places: Vec<(usize, usize)>,
    emissions: Vec<Vec<f64>>,
    fused: Option<Box<Fused>>,
}

impl Walk {
    pub fn new(model: &Prepared, joining: Joining) -> Self {
        let (tables, lookup) = (&model.tables, &model.lookup);
        let nodes = tables.nodes.len();
        let mut walk = Self {
            joining,
            starts: routes::starts(tables, joining),
            finishes: routes::finishes(tables, joining),
            rows: vec![
                OnceLock::new();
                if nodes <= MOST_NODES_IN_ROWS {
                    nodes
                } else {
                    0
                }
            ],
            places: lookup
                .class_of_node
                .iter()
                .map(|&class| lookup.place(class))
                .collect(),
            emissions: lookup
                .families
                .iter()
                .map(|family| family.table(tables, f64::ln))
                .collect(),
            matrix: None,
            fused: None,
        };
        if nodes <= SMALL {
            let mut matrix = Box::new([[0.0; SMALL]; SMALL]);
            for (source, row) in matrix[..nodes].iter_mut().enumerate() {
                row[..nodes].copy_from_slice(
                    &routes::reach(tables, &[(source as u32, 0.0)], joining)[..nodes],
                );
            }
            walk.fused = walk.fuse(model, &matrix);
            walk.matrix = Some(matrix);
        }
        walk
    }

    fn fuse(&self, model: &Prepared, matrix: &[[f64; SMALL]; SMALL]) -> Option<Box<Fused>> {
        let (nodes, lookup) = (model.tables.nodes.len(), &model.lookup);
        if nodes > MOST_NODES_FUSED
            || !lookup.is_memoryless()
            || model.tables.alphabet.code_count() > FUSED_CODES
        {
            return None;
        }
        let mut fused = Box::new([0.0; _]);
        for (code, row) in lookup.rows_by_code(&self.emissions[0]).enumerate() {
            for (source, transitions) in matrix[..nodes].iter().enumerate() {
                for (target, &class) in lookup.class_of_node.iter().enumerate() {
                    fused[fused_index(source as u8, target as u8, code as u8)] =
                        transitions[target] + row[class as usize];
                }
            }
        }
        Some(fused)
    }

    /// ln P of a piece with a node for each symbol.
    pub fn ln_p(&self, model: &Prepared, piece: &Piece, path: CodesRef) -> f64 {
        let start = if piece.open_start {
            0.0
        } else {
            self.starts[path.get(0) as usize]
        };
        let finish = if piece.open_end {
            0.0
        } else {
            self.finishes[path.get(path.len() - 1) as usize]
        };
        let stretch =
            |first: usize| self.stretch(model, piece, path, first..path.len().min(first + STRETCH));
        let inner = if path.len() <= STRETCH {
            stretch(0)
        } else {
            workers::map(
                (0..path.len()).step_by(STRETCH).collect(),
                model.work(path.len()),
                stretch,
            )
            .iter()
            .sum()
        };
        start + inner + finish
    }

    /// The emissions at some positions, with the transitions into them.
    fn stretch(
        &self,
        model: &Prepared,
        piece: &Piece,
        path: CodesRef,
        positions: Range<usize>,
    ) -> f64 {
        if let (Some(fused), CodesRef::U8(symbols), CodesRef::U8(path)) =
            (&self.fused, piece.symbols, path)
        {
            let first = self.emissions[0]
                [symbols[0] as usize * model.lookup.classes + self.places[path[0] as usize].1];
            let (from, to) = (positions.start.max(1), positions.end);
            let rest = sum_fused(
                model,
                fused,
                &path[from - 1..to - 1],
                &path[from..to],
                &symbols[from..to],
            );
            return if positions.start == 0 {
                first + rest
            } else {
                rest
            };
        }
        let families = &model.lookup.families;
        let mut rare: Vec<_> = families.iter().map(|_| Rare::default()).collect();
        let mut starts = vec![[0; TILE]; families.len()];
        let mut known = HashMap::new();
        let mut sum = 0.0;
        for first in positions.clone().step_by(TILE) {
            let tile = first..positions.end.min(first + TILE);
            for ((family, rare), starts) in families.iter().zip(&mut rare).zip(&mut starts) {
                family.find(model, piece.symbols, tile.clone(), (rare, f64::ln), starts);
            }
            each_width!(CodesRef, path, path => {
                let mut emissions = 0.0;
                if let ([table], [rare], [starts]) = (&self.emissions[..], &rare[..], &starts[..]) {
                    for (&node, &start) in path[tile.clone()].iter().zip(starts) {
                        emissions += rare.entry(table, start as usize + model.lookup.class_of_node[node as usize] as usize);
                    }
                } else {
                    for (offset, &node) in path[tile.clone()].iter().enumerate() {
                        let (family, column) = self.places[node as usize];
                        emissions += rare[family].entry(&self.emissions[family], starts[family][offset % TILE] as usize + column);
                    }
                }
                let pairs = path[first.saturating_sub(1)..tile.end].windows(2);
                sum += emissions + match &self.matrix {
                    Some(matrix) => pairs.map(|pair| matrix[pair[0] as usize % SMALL][pair[1] as usize % SMALL]).sum::<f64>(),
                    None => pairs.map(|pair| self.transition(&model.tables, pair[0].into(), pair[1].into(), &mut known)).sum(),
                };
            });
        }
        sum
    }

    #[inline(always)]
    fn transition(
        &self,
        tables: &Tables,
        source: u32,
        target: u32,
        known: &mut HashMap<(u32, u32), f64>,
    ) -> f64 {
        let reach = || routes::reach(tables, &[(source, 0.0)], self.joining);
        match self.rows.get(source as usize) {
            Some(row) => row.get_or_init(reach)[target as usize],
            None => *known.entry((source, target)).or_insert_with(|| {
                match routes::direct_edge(tables, source, target, self.joining) {
                    Some(edge) => tables.edges[edge].probability.ln(),
                    None => reach()[target as usize],
                }
            }),
        }
    }
}

#[inline(always)]
fn fused_index(source: u8, target: u8, code: u8) -> usize {
    (usize::from(source) * MOST_NODES_FUSED + usize::from(target)) * FUSED_CODES + usize::from(code)
}

fn sum_fused(model: &Prepared, fused: &Fused, sources: &[u8], targets: &[u8], codes: &[u8]) -> f64 {
    vectorized!(model.level, _simd => {
        let mut sums = [0.0; 4];
        let mut indexes = [0; 4 * TILE];
        let tiles = sources.chunks(indexes.len()).zip(targets.chunks(indexes.len())).zip(codes.chunks(indexes.len()));
        for ((sources, targets), codes) in tiles {
            for (((index, &source), &target), &code) in indexes.iter_mut().zip(sources).zip(targets).zip(codes) {
                *index = fused_index(source, target, code) as u16;
            }
            let (fours, rest) = indexes[..codes.len()].as_chunks::<4>();
            for four in fours {
                for (sum, &index) in sums.iter_mut().zip(four) {
                    *sum += fused[usize::from(index) % fused.len()];
                }
            }
            sums[0] += rest.iter().map(|&index| fused[usize::from(index) % fused.len()]).sum::<f64>();
        }
        sums.iter().sum()
    })
}
