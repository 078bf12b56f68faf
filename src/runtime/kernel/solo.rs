//! One run with lanes across states, for a stretch that cannot be cut into chunks.

use super::MAX_RUN;
use super::feed::Cursor;
use super::graph::{Direction, Graph};
use super::plan::Kernel;
use super::semiring::{Scalar, Semiring, Vector, dot, rescale_all, top};
use super::sparse::{IntoSilent, Sparse};
use super::sweep::Finish;
use super::vector::{Cell, LANES, Lanes, lane_numbers, vectorized};
use crate::runtime::lookup::Rare;
use crate::runtime::pieces::Piece;
use crate::tables::{CodesRef, each_width};
use fearless_simd::{Simd, prelude::*};
use std::collections::BTreeMap;

/// Waiting for a step's result takes as long as this many dense edges.
const LATENCY: usize = 32;
/// A column of up to this many cells can stay in registers, if few enough picks read all of it.
const MOST_HELD: usize = 4;
const MOST_HELD_PICKS: usize = 32;
/// Emission factors are laid out by code ahead of time if that takes at most this many cells.
const CELLS_BY_CODE: usize = 1 << 16;

/// The edges into eight neighbouring nodes.
struct Inflow<C> {
    /// Sources that feed many of the eight, and the factors of each.
    spread_sources: Vec<u32>,
    spread_factors: Vec<C>,
    picks: Vec<Pick<C>>,
}

/// At most one edge into each of eight nodes, all from one cell or from a column in registers.
struct Pick<C> {
    cell: u32,
    /// Each node's source, in the bits of an `f64`.
    lanes: Lanes,
    factors: C,
}

/// Every edge of a model, in one direction, with neighbouring nodes in the lanes of a cell.
pub struct SoloLayout<R: Semiring> {
    inflows: Vec<Inflow<R::Cell>>,
    silent: Sparse<R>,
    height: usize,
    /// Whether the column stays in registers.
    held: bool,
    /// For each code, each node's factor. Empty if a factor depends on more than the code.
    by_code: Vec<R::Cell>,
    /// The work of one step, in the unit of [`Layout::cost`](super::layout::Layout::cost).
    pub cost: usize,
}

impl<R: Semiring> SoloLayout<R> {
    pub fn new(kernel: Kernel<R>, graph: Graph<R>) -> Self {
        let height = (graph.nodes.len() + graph.silent.len()).div_ceil(LANES);
        let picks: usize = graph
            .nodes
            .chunks(LANES)
            .filter_map(|targets| targets.iter().map(Vec::len).max())
            .sum();
        let held =
            graph.silent.is_empty() && height <= MOST_HELD && picks * height <= MOST_HELD_PICKS;
        let inflows: Vec<_> = graph
            .nodes
            .chunks(LANES)
            .map(|targets| Self::inflow(targets, held))
            .collect();
        let silent = Sparse::new(graph.silent);
        let terms = inflows
            .iter()
            .map(|inflow| 2 * inflow.spread_sources.len() + 3 * inflow.picks.len() + 4);
        let cost = LATENCY + terms.sum::<usize>() + 6 * silent.edge_count();
        let (model, never) = (kernel.model, R::factor(f64::NEG_INFINITY));
        let mut by_code = Vec::new();
        if model.lookup.is_memoryless()
            && model.tables.alphabet.code_count() * inflows.len() <= CELLS_BY_CODE
        {
            for row in model.lookup.rows_by_code(&kernel.plan.factors[0]) {
                let factors = model
                    .lookup
                    .class_of_node
                    .iter()
                    .map(|&class| row[class as usize]);
                pack(factors, never, &mut by_code);
            }
        }
        Self {
            inflows,
            silent,
            height,
            held,
            by_code,
            cost,
        }
    }

    fn inflow(targets: &[Vec<(u32, Scalar<R>)>], held: bool) -> Inflow<R::Cell> {
        let none = R::Cell::filled(R::factor(f64::NEG_INFINITY));
        let mut by_cell = BTreeMap::<u32, [Vec<(u32, Scalar<R>)>; LANES]>::new();
        for (lane, incoming) in targets.iter().enumerate() {
            for &(source, factor) in incoming {
                by_cell
                    .entry(if held { 0 } else { source / LANES as u32 })
                    .or_default()[lane]
                    .push((source, factor));
            }
        }
        let mut inflow = Inflow {
            spread_sources: Vec::new(),
            spread_factors: Vec::new(),
            picks: Vec::new(),
        };
        for (cell, edges) in by_cell {
            let mut spreads = BTreeMap::new();
            let mut picks = Vec::new();
            for (lane, edges) in edges.iter().enumerate() {
                for (rank, &(source, factor)) in edges.iter().enumerate() {
                    spreads.entry(source).or_insert(none).set(lane, factor);
                    if rank == picks.len() {
                        picks.push(Pick {
                            cell,
                            lanes: Lanes::default(),
                            factors: none,
                        });
                    }
                    picks[rank].lanes.0[lane] = f64::from_bits(source.into());
                    picks[rank].factors.set(lane, factor);
                }
            }
            if held || picks.len() < spreads.len() {
                inflow.picks.extend(picks);
            } else {
                inflow.spread_sources.extend(spreads.keys());
                inflow.spread_factors.extend(spreads.values());
            }
        }
        inflow
    }
}

/// Appends values to `cells`, eight a cell, and fills the last cell up with `padding`.
fn pack<C: Cell>(values: impl Iterator<Item = C::Scalar>, padding: C::Scalar, cells: &mut Vec<C>) {
    let first = cells.len();
    for (index, value) in values.enumerate() {
        if index % LANES == 0 {
            cells.push(C::filled(padding));
        }
        cells[first + index / LANES].set(index % LANES, value);
    }
}

pub struct Solo<'a, R: Semiring> {
    kernel: Kernel<'a, R>,
    direction: Direction,
    layout: &'a SoloLayout<R>,
    reach: Vec<R::Cell>,

    column: Vec<R::Cell>,
    staged: Vec<R::Cell>,
    by_class: Vec<Scalar<R>>,
    rare: Vec<Rare<Scalar<R>>>,
    /// Whether a value has left the range of the semiring.
    pub strayed: bool,
}

impl<'a, R: Semiring> Solo<'a, R> {
    pub fn new(kernel: Kernel<'a, R>, direction: Direction) -> Self {
        let layout = kernel.solo_layout(direction);
        let column = vec![Cell::filled(R::ZERO); layout.height];
        let (reach, staged, by_class, rare) = Default::default();
        Self {
            kernel,
            direction,
            layout,
            reach,
            column,
            staged,
            by_class,
            rare,
            strayed: false,
        }
    }

    /// Takes a vector through the cursor's steps, and returns the log-weight that rescaling took
    /// out. The vector comes back scaled so that its likeliest node has probability 1, unless the
    /// steps end the piece.
    pub fn run(&mut self, mut cursor: Cursor, vector: &mut [Scalar<R>]) -> f64 {
        self.reach.clear();
        pack(vector.iter().copied(), R::ZERO, &mut self.reach);
        let mut gain = self.rescale();
        while cursor.step < cursor.end && !self.strayed {
            let steps = self
                .kernel
                .plan
                .ring
                .interval()
                .min(cursor.end - cursor.step);
            self.take_steps(&cursor, steps);
            cursor.step += steps;
            if cursor.step < cursor.piece.len() {
                gain += self.rescale();
            }
        }
        for (node, value) in vector.iter_mut().enumerate() {
            *value = self.reach[node / LANES].get(node % LANES);
        }
        gain
    }

    /// Whether some path emits the last symbol that was run.
    pub fn is_alive(&self) -> bool {
        let value = |node: usize| self.column[node / LANES].get(node % LANES);
        (0..self.kernel.plan.nodes)
            .any(|node| self.kernel.plan.ring.ln(value(node)) > f64::NEG_INFINITY)
    }

    /// Finishes the paths after a run to the end of `piece`, going forward.
    pub fn finish(&mut self, piece: &Piece) -> Finish {
        let (ring, factors) = (
            self.kernel.plan.ring,
            self.kernel.plan.rims.finishes(piece.open_end),
        );
        let (total, strays) = vectorized!(self.kernel.model.level, simd => {
            let total = dot::<R, _>(simd, factors.len(), #[inline(always)] |node| {
                let value = self.column[node / LANES].get(node % LANES);
                (R::Cell::splat(simd, value), R::Cell::splat(simd, factors[node]))
            });
            (R::Cell::store(total).get(0), ring.strays(total))
        });
        self.strayed |= R::TRACED && strays != 0;
        Finish {
            ln_p: ring.ln(total),
            node: ring.scalar_tag(total),
        }
    }

    fn rescale(&mut self) -> f64 {
        let ring = self.kernel.plan.ring;
        let (top, strays) = vectorized!(self.kernel.model.level, simd => {
            let mut top = top::<R, _>(simd, &self.reach);
            for distance in [4, 2, 1] {
                top = R::larger(top, R::Cell::store(top).pick(lane_numbers(simd) ^ distance));
            }
            (R::Cell::store(top).get(0), rescale_all(simd, ring, &mut self.reach, top))
        });
        self.strayed |= strays != 0;
        ring.ln(top)
    }

    fn take_steps(&mut self, cursor: &Cursor, steps: usize) {
        let (kernel, layout) = (self.kernel, self.layout);
        let mut rows: [u32; MAX_RUN] = std::array::from_fn(|step| step as u32);
        let rows = &mut rows[..steps];
        let factors = if layout.by_code.is_empty() || cursor.piece.constraint.is_some() {
            self.stage(cursor, steps);
            &self.staged
        } else {
            let codes = cursor.piece.symbols.slice(self.direction.positions(
                cursor.piece,
                cursor.step,
                steps,
            ));
            each_width!(CodesRef, codes, codes => rows.iter_mut().zip(codes).for_each(|(row, &code)| *row = code.into()));
            if self.direction == Direction::Backward {
                rows.reverse();
            }
            &layout.by_code
        };
        let (reach, column) = (&mut self.reach, &mut self.column);
        let (level, steps) = (
            kernel.model.level,
            Steps {
                kernel,
                layout,
                factors,
                rows,
            },
        );
        match layout.held.then_some(layout.height) {
            Some(1) => vectorized!(level, simd => steps.in_registers::<_, 1>(simd, reach, column)),
            Some(2) => vectorized!(level, simd => steps.in_registers::<_, 2>(simd, reach, column)),
            Some(3) => vectorized!(level, simd => steps.in_registers::<_, 3>(simd, reach, column)),
            Some(_) => {
                vectorized!(level, simd => steps.in_registers::<_, MOST_HELD>(simd, reach, column))
            }
            None => {
                self.strayed |= vectorized!(level, simd => steps.in_memory(simd, reach, column))
            }
        }
    }

    fn stage(&mut self, cursor: &Cursor, steps: usize) {
        let (lookup, never) = (&self.kernel.model.lookup, R::factor(f64::NEG_INFINITY));
        self.by_class.resize(steps * lookup.classes, never);
        self.rare.resize_with(lookup.families.len(), Rare::default);
        let mut starts = [0; MAX_RUN];
        for ((family, table), rare) in lookup
            .families
            .iter()
            .zip(&self.kernel.plan.factors)
            .zip(&mut self.rare)
        {
            rare.trim();
            cursor.find_rows(
                self.kernel,
                self.direction,
                (family, rare),
                &mut starts[..steps],
            );
            let width = family.emissions.len();
            for (row, &start) in self.by_class.chunks_mut(lookup.classes).zip(&starts) {
                row[family.first_class..][..width]
                    .copy_from_slice(&rare.row(table, start)[..width]);
            }
        }
        self.staged.clear();
        for (step, row) in self.by_class.chunks(lookup.classes).enumerate() {
            let set = cursor
                .piece
                .set_at(self.direction.position(cursor.piece, cursor.step + step));
            let factor = |(node, &class): (usize, &u32)| {
                if cursor.piece.allows(set, node) {
                    row[class as usize]
                } else {
                    never
                }
            };
            pack(
                lookup.class_of_node.iter().enumerate().map(factor),
                never,
                &mut self.staged,
            );
        }
    }
}

/// One step for each of `rows`, which name rows of `factors`.
#[derive(Clone, Copy)]
struct Steps<'a, R: Semiring> {
    kernel: Kernel<'a, R>,
    layout: &'a SoloLayout<R>,
    factors: &'a [R::Cell],
    rows: &'a [u32],
}

impl<R: Semiring> Steps<'_, R> {
    #[inline(always)]
    fn weigh<S: Simd>(self, simd: S, row: u32, reach: &[R::Cell], column: &mut [R::Cell]) {
        let (ring, width) = (self.kernel.plan.ring, reach.len());
        let factors = &self.factors[row as usize * width..][..width];
        for (cell, weighed) in column[..width].iter_mut().enumerate() {
            let value = R::times(reach[cell].load(simd), factors[cell].load(simd));
            *weighed = Cell::store(ring.untag(value));
        }
    }

    /// Tells whether a value left the range.
    #[inline(always)]
    fn in_memory<S: Simd>(self, simd: S, reach: &mut [R::Cell], column: &mut [R::Cell]) -> bool {
        let mut strays = 0;
        for &row in self.rows {
            self.weigh(simd, row, reach, column);
            let mut silent = IntoSilent::<R, true> {
                ring: self.kernel.plan.ring,
                column,
                strays,
            };
            self.layout.silent.apply(simd, &mut silent);
            strays = silent.strays;
            for (cell, inflow) in reach.iter_mut().zip(&self.layout.inflows) {
                *cell = Cell::store(inflow.sum::<R, S>(simd, column));
            }
        }
        strays != 0
    }

    /// Each step waits for the one before, so trips through memory would be most of its time.
    #[inline(always)]
    fn in_registers<S: Simd, const CELLS: usize>(
        self,
        simd: S,
        reach: &mut [R::Cell],
        column: &mut [R::Cell],
    ) {
        let inflows = &self.layout.inflows[..CELLS];
        let mut held_reach = [R::Cell::default(); CELLS];
        let mut held_column = held_reach;
        held_reach.copy_from_slice(reach);
        for &row in self.rows {
            self.weigh(simd, row, &held_reach, &mut held_column);
            for (cell, inflow) in held_reach.iter_mut().zip(inflows) {
                *cell = Cell::store(dot::<R, S>(
                    simd,
                    inflow.picks.len(),
                    #[inline(always)]
                    |index| {
                        let pick = &inflow.picks[index];
                        (
                            Cell::pick_among(&held_column, pick.lanes.load(simd).to_bits()),
                            pick.factors.load(simd),
                        )
                    },
                ));
            }
        }
        reach.copy_from_slice(&held_reach);
        column.copy_from_slice(&held_column);
    }
}

impl<C: Cell> Inflow<C> {
    #[inline(always)]
    fn sum<R: Semiring<Cell = C>, S: Simd>(&self, simd: S, column: &[C]) -> Vector<R, S> {
        let factors = &self.spread_factors[..self.spread_sources.len()];
        let mut sum = dot::<R, S>(
            simd,
            factors.len(),
            #[inline(always)]
            |index| {
                let source = self.spread_sources[index] as usize;
                (
                    C::splat(simd, column[source / LANES].get(source % LANES)),
                    factors[index].load(simd),
                )
            },
        );
        for pick in &self.picks {
            let values = column[pick.cell as usize].pick(pick.lanes.load(simd).to_bits());
            sum = R::times_plus(values, pick.factors.load(simd), sum);
        }
        sum
    }
}
