//! The paths that fit an annotation, worked out once for all the passes of a training run.
//!
//! An annotation leaves little open. Where one path remains, its transitions and emissions are
//! counted once and for all. Each stretch where several remain is kept as a small graph, a
//! *tangle*, and only tangles are weighed again when the parameters change.

mod build;
mod factors;

pub use build::Builder;

use super::Method;
use crate::runtime::Counts;
use crate::tables::Tables;
use factors::Factors;
use rayon::prelude::*;
use std::ops::Range;

/// Tangles are weighed in this many batches, however many threads there are.
const BATCHES: usize = 8;

/// Paths whose ln P differ by less than this differ by rounding alone.
const TIE: f64 = 1e-9;

pub struct Trellis {
    factors: Factors,
    /// How often each factor is used outside tangles.
    certain: Vec<f64>,
    arcs: Vec<Arc>,
    tangles: Vec<Tangle>,
}

/// One step of a path: a transition, and the emission of the node that it leads to.
#[derive(Clone, Copy)]
struct Arc {
    from: u32,
    to: u32,
    transition: u32,
    emission: u32,
}

/// Every path from one certain cell to the next. Cells and arcs are listed from the last position
/// backwards, so paths lead from the last cell to cell 0.
struct Tangle {
    arcs: Range<usize>,
    cells: usize,
}

impl Trellis {
    /// The counts of the paths that fit, and their ln P.
    pub fn counts(&self, tables: &Tables, method: Method) -> (Counts, f64) {
        let weights = self.factors.ln_probabilities(tables);
        let ln_p_of = |uses: &[f64]| -> f64 {
            uses.iter()
                .zip(&weights)
                .filter(|(uses, _)| **uses > 0.0)
                .map(|(uses, weight)| uses * weight)
                .sum()
        };
        let batch_size = self.tangles.len().div_ceil(BATCHES).max(1);
        let batches: Vec<_> = (self.tangles.par_chunks(batch_size))
            .map(|batch| {
                let mut scale = Scale {
                    weights: &weights,
                    uses: vec![0.0; weights.len()],
                    ..Scale::default()
                };
                let each = batch.iter().map(|tangle| {
                    scale.weigh(&self.arcs[tangle.arcs.clone()], tangle.cells, method)
                });
                (each.sum::<f64>(), scale.uses)
            })
            .collect();
        let (mut ln_p, mut uses) = (ln_p_of(&self.certain), self.certain.clone());
        for (batch_ln_p, batch_uses) in batches {
            ln_p += batch_ln_p;
            uses.iter_mut()
                .zip(batch_uses)
                .for_each(|(total, more)| *total += more);
        }
        (self.factors.counts(tables, &uses), ln_p)
    }
}

/// Weighs tangles, in log space, and adds up how often each factor is used.
#[derive(Default)]
struct Scale<'a> {
    weights: &'a [f64],
    uses: Vec<f64>,
    /// For each cell, ln P of the paths that lead to it.
    reach: Vec<f64>,
    /// For each cell, the probability that the path goes through it.
    flow: Vec<f64>,
    /// For each cell, the last arc of the best path to it.
    best: Vec<usize>,
}

impl Scale<'_> {
    fn weigh(&mut self, arcs: &[Arc], cells: usize, method: Method) -> f64 {
        self.reach.clear();
        self.reach.resize(cells, f64::NEG_INFINITY);
        self.reach[cells - 1] = 0.0;
        match method {
            Method::BaumWelch => {
                self.sum_paths(arcs);
                self.share_flow(arcs);
            }
            Method::Viterbi => {
                self.find_best_path(arcs);
                self.count_best_path(arcs);
            }
        }
        self.reach[0]
    }

    #[inline]
    fn through(&self, arc: &Arc) -> f64 {
        self.reach[arc.from as usize]
            + self.weights[arc.transition as usize]
            + self.weights[arc.emission as usize]
    }

    #[inline]
    fn count(&mut self, arc: &Arc, times: f64) {
        self.uses[arc.transition as usize] += times;
        self.uses[arc.emission as usize] += times;
    }

    fn sum_paths(&mut self, arcs: &[Arc]) {
        for arc in arcs.iter().rev() {
            let (new, old) = (self.through(arc), self.reach[arc.to as usize]);
            let (high, low) = (new.max(old), new.min(old));
            self.reach[arc.to as usize] = if low == f64::NEG_INFINITY {
                high
            } else {
                high + (low - high).exp().ln_1p()
            };
        }
    }

    /// Passes each cell's probability back along its arcs, in proportion to what they brought.
    fn share_flow(&mut self, arcs: &[Arc]) {
        self.flow.clear();
        self.flow.resize(self.reach.len(), 0.0);
        self.flow[0] = if self.reach[0].is_finite() { 1.0 } else { 0.0 };
        for arc in arcs {
            let flow = self.flow[arc.to as usize];
            if flow > 0.0 {
                let shortfall = self.through(arc) - self.reach[arc.to as usize];
                let share = if shortfall == 0.0 {
                    flow
                } else {
                    flow * shortfall.exp()
                };
                self.flow[arc.from as usize] += share;
                self.count(arc, share);
            }
        }
    }

    fn find_best_path(&mut self, arcs: &[Arc]) {
        self.best.clear();
        self.best.resize(self.reach.len(), 0);
        for (index, arc) in arcs.iter().enumerate().rev() {
            let to = arc.to as usize;
            let lead = self.through(arc) - self.reach[to];
            // Edges are sorted by source, so the lower one comes from the state declared first.
            if lead > TIE || (lead > -TIE && arc.transition < arcs[self.best[to]].transition) {
                (self.reach[to], self.best[to]) = (self.through(arc), index);
            }
        }
    }

    fn count_best_path(&mut self, arcs: &[Arc]) {
        let mut cell = 0;
        while cell + 1 < self.reach.len() && self.reach[cell].is_finite() {
            let arc = &arcs[self.best[cell]];
            self.count(arc, 1.0);
            cell = arc.from as usize;
        }
    }
}
