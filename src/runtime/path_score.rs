//! The probability of a given path, from the unrounded numbers.

use super::emission::{Emissions, PathEmissions, add_in_turn};
use super::evidence::Path;
use super::gaps::Piece;
use super::silent::{self, Joining};
use super::workers::{self, Pool};
use crate::tables::{Codes, CodesRef, each_width};
use crate::vector::runs::for_each_run;
use crate::vector::vectorized;
use fearless_simd::{Simd, prelude::*, u8x64};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Up to this many nodes, a source's routes to every node are kept once it has been met.
const MOST_NODES_IN_ROWS: usize = 2048;
/// Up to this many nodes, every transition is in one matrix.
const SMALL: usize = 32;
/// Up to this many nodes and codes, one table holds every transition with every emission after it.
const FUSED: usize = 16;
/// The positions that are summed by themselves, on one thread.
const STRETCH: usize = 1 << 16;

pub struct PathScorer {
    emissions: Arc<Emissions>,
    joining: Joining,
    starts: Vec<f64>,
    finishes: Vec<f64>,
    transitions: Transitions,
    buffers: Pool<PathEmissions>,
}

/// ln P of going from one node to another.
enum Transitions {
    /// By source, target and the code that the target emits, with that emission.
    Fused(Box<[f64; FUSED * FUSED * FUSED]>),
    Matrix(Box<[[f64; SMALL]; SMALL]>),
    /// Empty in a model too large for them.
    Rows(Vec<OnceLock<Vec<f64>>>),
}

impl PathScorer {
    pub fn new(emissions: &Arc<Emissions>, joining: Joining) -> Self {
        let tables = &emissions.tables;
        Self {
            emissions: emissions.clone(),
            joining,
            starts: silent::starts(tables, joining),
            finishes: silent::finishes(tables, joining),
            transitions: Transitions::new(emissions, joining),
            buffers: Pool::default(),
        }
    }

    /// A path through the pieces of one record. `ln_p` is what the record has besides those.
    pub fn path(&self, pieces: &[Piece], nodes: Codes, ln_p: f64) -> Path {
        let own = |piece: &Piece| self.ln_p(piece, nodes.view().slice(piece.range()));
        Path {
            ln_p: ln_p + pieces.iter().map(own).sum::<f64>(),
            pieces: pieces.iter().map(Piece::range).collect(),
            nodes,
        }
    }

    /// ln P of a piece with a node for each position.
    pub fn ln_p(&self, piece: &Piece, path: CodesRef) -> f64 {
        let length = path.len();
        let unless_open = |is_open, ln_p| if is_open { 0.0 } else { ln_p };
        let start = unless_open(piece.open_start, self.starts[path.get(0) as usize]);
        let finish = unless_open(piece.open_end, self.finishes[path.get(length - 1) as usize]);
        let stretch = |first: usize| self.stretch(piece, path, first..length.min(first + STRETCH));
        let inner = if length <= STRETCH {
            stretch(0)
        } else {
            let (firsts, work) = ((0..length).step_by(STRETCH), length.saturating_mul(16));
            workers::map(firsts.collect(), work, stretch).iter().sum()
        };
        start + inner + finish
    }

    /// The emissions at some positions, with the transitions into them.
    fn stretch(&self, piece: &Piece, path: CodesRef, positions: Range<usize>) -> f64 {
        let (emissions, moves) = (&*self.emissions, positions.start.max(1)..positions.end);
        let nodes = path.slice(moves.start - 1..moves.end);
        if let (Transitions::Fused(fused), CodesRef::U8(nodes)) = (&self.transitions, nodes) {
            let codes = piece.symbols.slice(moves);
            let (mut sum, done) = match (codes, emissions.tables.nodes.len()) {
                (CodesRef::U8(codes), 2) => {
                    vectorized!(emissions.level, simd => count_fused(simd, fused, nodes, codes))
                }
                _ => (0.0, 0),
            };
            if positions.start == 0 {
                sum += emissions.ln_p_by_code(piece.symbols.get(0), nodes[0].into());
            }
            let (nodes, codes) = (&nodes[done..], codes.slice(done..codes.len()));
            return sum
                + each_width!(CodesRef, codes, codes => sum_fused(emissions, fused, nodes, codes));
        }
        let (mut sum, mut known) = (0.0, HashMap::new());
        let mut transition = |from, to| self.transition(from, to, &mut known);
        each_width!(CodesRef, nodes, nodes => for_each_run(emissions.level, nodes, |run| {
            let node = nodes[run.start].into();
            if run.len() > 1 {
                sum += (run.len() - 1) as f64 * transition(node, node);
            }
            sum += nodes.get(run.end).map_or(0.0, |&next| transition(node, next.into()));
        }));
        sum + self.buffers.lend().ln_p(emissions, piece, path, positions)
    }

    #[inline(always)]
    fn transition(&self, source: u32, target: u32, known: &mut HashMap<(u32, u32), f64>) -> f64 {
        if let Transitions::Matrix(matrix) = &self.transitions {
            return matrix[source as usize % SMALL][target as usize % SMALL];
        }
        let tables = &self.emissions.tables;
        let reach = || silent::reach(tables, &[(source, 0.0)], self.joining);
        if let Transitions::Rows(rows) = &self.transitions
            && let Some(row) = rows.get(source as usize)
        {
            return row.get_or_init(reach)[target as usize];
        }
        *known.entry((source, target)).or_insert_with(|| {
            match silent::direct_edge(tables, source, target, self.joining) {
                Some(edge) => tables.edges[edge].probability.ln(),
                None => reach()[target as usize],
            }
        })
    }
}

impl Transitions {
    fn new(emissions: &Emissions, joining: Joining) -> Self {
        let (tables, nodes) = (&emissions.tables, emissions.tables.nodes.len());
        if nodes > SMALL {
            let rows = if nodes <= MOST_NODES_IN_ROWS {
                nodes
            } else {
                0
            };
            return Self::Rows(vec![OnceLock::new(); rows]);
        }
        let mut matrix = Box::new([[0.0; SMALL]; SMALL]);
        for (source, row) in (0..).zip(&mut matrix[..nodes]) {
            row[..nodes]
                .copy_from_slice(&silent::reach(tables, &[(source, 0.0)], joining)[..nodes]);
        }
        let codes = tables.alphabet.code_count();
        if nodes.max(codes) > FUSED || !emissions.is_by_code() {
            return Self::Matrix(matrix);
        }
        let mut fused = Box::new([0.0; _]);
        for (source, transitions) in (0..).zip(&matrix[..nodes]) {
            for (target, transition) in (0..).zip(&transitions[..nodes]) {
                for code in 0..codes as u8 {
                    fused[fused_index(source, target, code)] =
                        transition + emissions.ln_p_by_code(code.into(), target.into());
                }
            }
        }
        Self::Fused(fused)
    }
}

#[inline(always)]
fn fused_index(source: u8, target: u8, code: u8) -> usize {
    (usize::from(source) * FUSED + usize::from(target)) * FUSED + usize::from(code)
}

/// `nodes` has one more than `codes`: the node before the first.
fn sum_fused<T: Copy + Into<u32>>(
    emissions: &Emissions,
    fused: &[f64; FUSED * FUSED * FUSED],
    nodes: &[u8],
    codes: &[T],
) -> f64 {
    const TILE: usize = 256;
    vectorized!(emissions.level, _simd => {
        let (mut sums, mut indexes) = ([0.0; 4], [0; TILE]);
        for ((sources, targets), codes) in nodes.chunks(TILE).zip(nodes[1..].chunks(TILE)).zip(codes.chunks(TILE)) {
            for (((index, &source), &target), &code) in indexes.iter_mut().zip(sources).zip(targets).zip(codes) {
                *index = fused_index(source, target, code.into() as u8) as u16;
            }
            add_in_turn(&mut sums, codes.len(), #[inline(always)] |step| fused[usize::from(indexes[step % TILE]) % fused.len()]);
        }
        sums.iter().sum()
    })
}

/// The same for two nodes and four codes, by counting how often each entry is used. It stops before a
/// higher code, and returns the sum and the number of codes in it.
#[inline(always)]
fn count_fused<S: Simd>(
    simd: S,
    fused: &[f64; FUSED * FUSED * FUSED],
    nodes: &[u8],
    codes: &[u8],
) -> (f64, usize) {
    let (mut counts, mut done) = ([0u32; 16], 0);
    while let (Some(nodes), Some(codes)) = (
        nodes[done..].first_chunk::<65>(),
        codes[done..].first_chunk(),
    ) {
        let codes = u8x64::load_array_ref(simd, codes);
        if codes.simd_gt(3).any_true() {
            break;
        }
        let sources = u8x64::from_slice(simd, &nodes[..64]);
        let targets = u8x64::from_slice(simd, &nodes[1..]);
        let entries = (sources << 3) | (targets << 2) | codes;
        for (entry, count) in (0..).zip(&mut counts) {
            *count += entries.simd_eq(entry).to_bitmask().count_ones();
        }
        done += 64;
    }
    let used = (0..).zip(counts).filter(|&(_, count)| count > 0);
    let terms = used.map(|(entry, count)| {
        f64::from(count) * fused[fused_index(entry >> 3, entry >> 2 & 1, entry & 3)]
    });
    (terms.sum(), done)
}
