//! A model laid out for one semiring. Each part is built when it is first needed.

use super::graph::{Direction, Graph, Rims};
use super::inflow::SoloLayout;
use super::layout::Layout;
use super::pointers::PointerMap;
use super::semiring::{Extremes, Scalar, Semiring};
use super::sweep::Scratch;
use super::vector::{Cell, LANES, pickable};
use crate::runtime::prepared::Prepared;
use crate::runtime::workers::Pool;
use crate::tables::Tables;
use std::sync::OnceLock;

pub struct Plan<R: Semiring> {
    pub ring: R,
    pub nodes: usize,
    pub rims: Rims<R>,
    /// The table of each family of emissions.
    pub factors: Vec<Vec<Scalar<R>>>,
    /// Each node's factors for the first eight codes. Empty if that is not enough.
    pub picks: Vec<R::Cell>,
    // The next two have an entry for each node, and more up to a whole cell.
    pub class_of_node: Vec<u32>,
    pub own_classes: Vec<u32>,
    pub scratch: Pool<Scratch<R::Cell>>,
    pub cells: Pool<Vec<R::Cell>>,
    edge_factors: OnceLock<Vec<Scalar<R>>>,
    layouts: [OnceLock<Layout<R>>; 2],
    solo_layouts: [OnceLock<SoloLayout<R>>; 2],
}

impl<R: Semiring> Plan<R> {
    /// `None` if the model's factors are too small for the semiring.
    pub fn new(model: &Prepared) -> Option<Self> {
        let (tables, lookup) = (&model.tables, &model.lookup);
        let weights = Rims::<R>::weights(tables);
        let ring = R::fitted(extremes(tables, &weights))?;
        let nodes = tables.nodes.len();
        let padded = || (0..nodes.next_multiple_of(LANES)).map(|node| node.min(nodes - 1));
        let class_of_node: Vec<_> = padded().map(|node| lookup.class_of_node[node]).collect();
        let factors: Vec<_> = lookup
            .families
            .iter()
            .map(|family| family.table(tables, |p| ring.factor(p.ln())))
            .collect();
        let pick = |&class: &u32| {
            let mut cell = R::Cell::filled(R::NEVER);
            for (code, row) in lookup.rows_by_code(&factors[0]).take(LANES).enumerate() {
                cell.set(code, row[class as usize]);
            }
            cell
        };
        let can_pick = lookup.is_memoryless() && tables.alphabet.size() <= pickable(model.level);
        Some(Self {
            ring,
            nodes,
            rims: Rims::new(ring, weights),
            picks: class_of_node
                .iter()
                .filter(|_| can_pick)
                .map(pick)
                .collect(),
            factors,
            class_of_node,
            own_classes: padded().map(|node| node as u32).collect(),
            scratch: Pool::default(),
            cells: Pool::default(),
            edge_factors: OnceLock::new(),
            layouts: Default::default(),
            solo_layouts: Default::default(),
        })
    }
}

fn extremes(tables: &Tables, rims: &[Vec<f64>; 2]) -> Extremes {
    let bits_below_one = |probabilities: &mut dyn Iterator<Item = f64>| {
        -probabilities
            .filter(|&p| p > 0.0)
            .fold(1.0, f64::min)
            .log2()
    };
    let inner = tables
        .edges
        .iter()
        .filter(|edge| edge.from < tables.begin() && edge.to < tables.begin());
    let edge = bits_below_one(&mut inner.map(|edge| edge.probability));
    let emission = tables.emissions.iter().map(|emission| {
        // A mean of rows can lie below all their entries only if some are zero.
        let rows = emission.probabilities.len() / tables.alphabet.size();
        let mean = if emission.probabilities.contains(&0.0) {
            (rows as f64).log2()
        } else {
            0.0
        };
        mean + bits_below_one(&mut emission.probabilities.iter().copied())
    });
    let rim = rims
        .iter()
        .flatten()
        .filter(|weight| weight.is_finite())
        .fold(0.0, |low: f64, &weight| low.min(weight));
    let silent = if tables.silent.is_empty() { 0.0 } else { edge };
    Extremes {
        nodes: tables.nodes.len(),
        step: edge + emission.fold(f64::MIN_POSITIVE, f64::max),
        silent_chain: edge * tables.silent.len() as f64,
        once: silent.max(-rim / std::f64::consts::LN_2),
    }
}

/// A model with one of its plans.
#[derive(Clone, Copy)]
pub struct Kernel<'a, R: Semiring> {
    pub model: &'a Prepared,
    pub plan: &'a Plan<R>,
}

impl<'a, R: Semiring> Kernel<'a, R> {
    fn graph(self, direction: Direction) -> Graph<R> {
        Graph::new(&self.model.tables, self.plan.ring, direction)
    }

    /// Where a traced run keeps its back-pointers.
    pub fn pointer_map(self) -> &'a PointerMap {
        &self.layout(Direction::Forward).pointer_map
    }

    pub fn layout(self, direction: Direction) -> &'a Layout<R> {
        self.plan.layouts[direction as usize].get_or_init(|| Layout::new(self.graph(direction)))
    }

    pub fn solo_layout(self, direction: Direction) -> &'a SoloLayout<R> {
        let build = || SoloLayout::new(self, self.graph(direction));
        self.plan.solo_layouts[direction as usize].get_or_init(build)
    }

    /// The factor of each of [`Tables::edges`].
    pub fn edge_factors(self) -> &'a [Scalar<R>] {
        let factors = || {
            self.model
                .tables
                .edges
                .iter()
                .map(|edge| self.plan.ring.factor(edge.probability.ln()))
                .collect()
        };
        self.plan.edge_factors.get_or_init(factors)
    }

    /// Whether one run alone is much faster with lanes across states than in a lane of eight.
    pub fn solo_pays(self) -> bool {
        let lanes = self.layout(Direction::Forward);
        3 * self.solo_layout(Direction::Forward).cost < 2 * lanes.cost
    }
}
