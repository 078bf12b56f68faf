//! How often each transition and emission is used: what training learns from.

use super::emission::Emissions;
use super::emission::accumulate::Accumulator;
use super::emission::tile::{COLUMN_STRIDE, Strides};
use super::evidence::{Evidence, NoPath};
use super::forward_backward;
use super::kernel::semiring::Summing;
use super::prepared::{Call, Kernel};
use super::schedule::blocks::Block;
use super::schedule::guesses::fold_blocks;
use super::silent;
use super::slab::{Members, Observer, Slab};
use super::transition_counts::TransitionCounts;
use super::viterbi::best_paths;
use super::workers::room;
use crate::families::Statistics;
use crate::tables::{CodesRef, Distribution, Emission, Tables, each_width};
use crate::vector::{Lanes, lanes_where, members, vectorized};
use std::collections::BTreeMap;
use std::iter::zip;

/// Counting is cut into tasks of about this many positions, whose sums are added in order.
const TASK_POSITIONS: usize = 1 << 16;

/// How often each transition and emission was used.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Counts {
    /// One count for each of [`Tables::edges`].
    pub edges: Vec<f64>,
    /// One count for each probability of each of [`Tables::emissions`]. An ambiguous symbol or a
    /// short context is shared among the entries that fit it, in proportion to their probability.
    pub emissions: Vec<Vec<f64>>,
    /// The values that each of [`Tables::distributions`] emitted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub distributions: Vec<Statistics>,
}

impl Counts {
    /// No counts, in the shape of a model.
    pub fn zeros(tables: &Tables) -> Self {
        let zeros = |it: &Emission| vec![0.0; it.probabilities.len()];
        let statistics = |it: &Distribution| it.zero_statistics(&tables.tracks);
        Self {
            edges: vec![0.0; tables.edges.len()],
            emissions: tables.emissions.iter().map(zeros).collect(),
            distributions: tables.distributions.iter().map(statistics).collect(),
        }
    }

    /// The counts of the edges, and then those of the emissions.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = &f64> {
        self.edges.iter().chain(self.emissions.iter().flatten())
    }

    pub(crate) fn numbers_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        (self.edges.iter_mut()).chain(self.emissions.iter_mut().flatten())
    }

    /// Adds counts of the same shape.
    pub fn add(&mut self, other: &Self) {
        zip(self.numbers_mut(), other.numbers()).for_each(|(count, more)| *count += more);
        zip(&mut self.distributions, &other.distributions).for_each(|(own, more)| own.add(more));
    }
}

/// Adds the counts expected over all paths that fit, and returns each record's ln P.
pub fn expected(call: Call, records: &[Evidence], counts: &mut Counts) -> Vec<Result<f64, NoPath>> {
    let (tables, emissions) = (&call.model.tables, &call.model.emissions);
    let classes = class_members(emissions);
    let run = |blocks: &[Block]| {
        let mut counter = Counter {
            classes: &classes,
            transitions: TransitionCounts::new(tables),
            emissions: Accumulator::new(emissions),
            weights: Vec::new(),
        };
        let ends = forward_backward::run(call, blocks, &mut counter);
        ((counter.transitions, counter.emissions), ends)
    };
    let fold = |total: &mut Counts, (transitions, emissions): (TransitionCounts, Accumulator)| {
        transitions.hand_over(tables, &mut total.edges);
        emissions.hand_over(&mut total.emissions, &mut total.distributions);
    };
    // A task clears and hands over whole tables of counts, which its positions must be worth.
    let total: usize = records.iter().map(Evidence::len).sum();
    let positions = (total / 4).clamp(TASK_POSITIONS / 4, TASK_POSITIONS);
    let positions = positions.max(8 * Accumulator::rows(emissions));
    let empty = || Counts::zeros(tables);
    let (found, outcomes) = fold_blocks(call, records, positions, run, empty, fold);
    counts.add(&found);
    for (record, outcome) in records.iter().zip(&outcomes) {
        if let (true, Ok(ln_p)) = (call.is_silent_route(record), outcome) {
            let (begin, end) = ((tables.begin(), -ln_p), (tables.end(), 0.0));
            silent::count_all(tables, &[begin], &[end], &mut counts.edges);
        }
    }
    outcomes
}

/// The nodes of each class of symbols, and of tracks, as far as the model has those.
fn class_members(emissions: &Emissions) -> [Option<Members>; 2] {
    let of =
        |classes, of_node: &[u32]| Members::new(classes, of_node.len(), |it| Some(of_node[it]));
    let (symbols, tracks) = (&emissions.symbols, &emissions.tracks);
    [
        (symbols.count() > 0).then(|| of(symbols.count(), &symbols.class_of_node)),
        (!tracks.mixtures.is_empty()).then(|| of(tracks.classes.len(), &tracks.class_of_node)),
    ]
}

struct Counter<'a, 'm> {
    classes: &'m [Option<Members>; 2],
    transitions: TransitionCounts,
    emissions: Accumulator<'a>,
    weights: Vec<Lanes>,
}

impl Observer for Counter<'_, '_> {
    const COUNTS_TRANSITIONS: bool = true;
    // Counting pays a fixed price for each slab.
    const SLAB_CELLS: usize = 4096;

    fn observe<R: Summing>(&mut self, kernel: Kernel<R>, slab: &Slab<R::Cell>) {
        self.transitions.add(kernel, slab);
        let tile = slab.tile();
        let add = [Accumulator::add_symbols, Accumulator::add_tracks];
        // The last position of a block's span is counted by the next block.
        let shared = lanes_where(if slab.is_last() { slab.alive } else { 0 }, |lane| {
            slab.blocks[lane].span() != slab.blocks[lane].positions
        });
        for (classes, add) in self.classes.iter().zip(add) {
            let Some(classes) = classes else { continue };
            let weights = room(&mut self.weights, classes.groups() * COLUMN_STRIDE);
            vectorized!(kernel.model.level, simd => slab.write_gamma::<R, _>(simd, classes, weights, Strides::BY_COLUMN));
            for lane in members(shared) {
                (weights.chunks_mut(COLUMN_STRIDE)).for_each(|it| it[tile.steps - 1].0[lane] = 0.0);
            }
            add(&mut self.emissions, &tile, weights);
        }
    }
}

/// Adds the counts of each record's Viterbi path, and returns that path's ln P.
pub fn along_best_paths(
    call: Call,
    records: &[Evidence],
    counts: &mut Counts,
) -> Vec<Result<f64, NoPath>> {
    let (tables, paths) = (&call.model.tables, best_paths(call, records, true));
    let mut emissions = Accumulator::new(&call.model.emissions);
    let mut moves = Moves::new(tables);
    for piece in &call.cut(records) {
        let Ok(path) = &paths[piece.record] else {
            continue;
        };
        let path = path.nodes.view().slice(piece.range());
        emissions.add_path(piece, path);
        if !piece.open_start {
            moves.add(tables.begin(), path.get(0));
        }
        each_width!(CodesRef, path, path => path.array_windows().for_each(|&[from, to]| moves.add(from.into(), to.into())));
        if tables.has_end && !piece.open_end {
            moves.add(path.get(path.len() - 1), tables.end());
        }
    }
    for (record, path) in records.iter().zip(&paths) {
        if call.is_silent_route(record) && path.is_ok() {
            moves.add(tables.begin(), tables.end());
        }
    }
    moves.hand_over(tables, &mut counts.edges);
    emissions.hand_over(&mut counts.emissions, &mut counts.distributions);
    paths.into_iter().map(|path| Ok(path?.ln_p)).collect()
}

/// How often a path goes from one node to another, whatever silent states lie between.
struct Moves {
    /// For each source, its latest target and how often it has gone there since it last changed.
    latest: Vec<(u32, usize)>,
    earlier: BTreeMap<(u32, u32), usize>,
}

impl Moves {
    fn new(tables: &Tables) -> Self {
        Self {
            latest: vec![(0, 0); tables.end() as usize],
            earlier: BTreeMap::new(),
        }
    }

    #[inline]
    fn add(&mut self, source: u32, target: u32) {
        let latest = &mut self.latest[source as usize];
        if latest.0 != target {
            let (before, count) = std::mem::replace(latest, (target, 0));
            *self.earlier.entry((source, before)).or_default() += count;
        }
        latest.1 += 1;
    }

    fn hand_over(mut self, tables: &Tables, counts: &mut [f64]) {
        for (source, &(target, count)) in (0..).zip(&self.latest) {
            *self.earlier.entry((source, target)).or_default() += count;
        }
        for ((source, target), count) in self.earlier.into_iter().filter(|&(_, count)| count > 0) {
            silent::count_move(tables, source, target, count as f64, counts);
        }
    }
}
