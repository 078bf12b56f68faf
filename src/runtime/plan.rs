//! A model laid out for one semiring. Each part is built when it is first needed.

use super::arcs::inner_edges;
use super::boundary::Boundary;
use super::emission::Emissions;
use super::emission::stage::FactorSource;
use super::kernel::across_positions::layout::Layout;
use super::kernel::across_positions::pointers::PointerMap;
use super::kernel::across_states::layout::StateLayout;
use super::kernel::graph::{Direction, Graph};
use super::kernel::semiring::{Extremes, Scalar, Semiring};
use super::shared_rest::SharedRest;
use super::workers::Pool;
use crate::tables::Tables;
use std::f64::consts::LN_2;
use std::sync::{Arc, OnceLock};

/// An index into [`Tables::edges`], with that edge's source, target and factor.
pub type InnerEdge<R> = (u32, u32, u32, Scalar<R>);

pub struct Plan<R: Semiring> {
    pub ring: R,
    pub nodes: usize,
    pub boundary: Boundary<R>,
    pub factors: FactorSource<R>,
    /// The few rows that a recurrence works in.
    pub rows: Pool<Vec<R::Cell>>,
    pub shared_rest: Option<SharedRest>,
    tables: Arc<Tables>,
    edges: OnceLock<Vec<InnerEdge<R>>>,
    layouts: [OnceLock<Layout<R>>; 2],
    state_layouts: [OnceLock<StateLayout<R>>; 2],
}

impl<R: Semiring> Plan<R> {
    /// `None` if the model's factors are too small for the semiring.
    pub fn new(emissions: &Emissions) -> Option<Self> {
        let tables = emissions.tables.clone();
        let weights = Boundary::<R>::weights(&tables);
        let ring = R::fitted(extremes(emissions, &weights))?;
        Some(Self {
            ring,
            nodes: tables.nodes.len(),
            boundary: Boundary::new(ring, weights),
            factors: FactorSource::new(emissions, ring),
            rows: Pool::default(),
            shared_rest: SharedRest::find(&tables),
            tables,
            edges: OnceLock::new(),
            layouts: Default::default(),
            state_layouts: Default::default(),
        })
    }

    fn graph(&self, direction: Direction) -> Graph<R> {
        let vertices = self.tables.begin();
        let edges = inner_edges(&self.tables).map(|(_, edge)| edge);
        let Some(rest) = &self.shared_rest else {
            return Graph::new(self.ring, self.nodes, vertices, edges, direction);
        };
        let edges = rest.rewire(edges, vertices, !R::TRACED);
        Graph::new(self.ring, self.nodes, vertices + 1, edges, direction)
    }

    /// The [`inner_edges`].
    pub fn edges(&self) -> &[InnerEdge<R>] {
        let edge = |(index, (from, to, probability))| {
            (index as u32, from, to, self.ring.factor_of(probability))
        };
        self.edges
            .get_or_init(|| inner_edges(&self.tables).map(edge).collect())
    }

    pub fn layout(&self, direction: Direction) -> &Layout<R> {
        self.layouts[direction as usize].get_or_init(|| Layout::new(self.graph(direction)))
    }

    /// Where a traced run keeps its back-pointers.
    pub fn pointer_map(&self) -> &PointerMap {
        &self.layout(Direction::Forward).pointer_map
    }

    pub fn state_layout(&self, direction: Direction) -> &StateLayout<R> {
        self.state_layouts[direction as usize]
            .get_or_init(|| StateLayout::new(self.graph(direction)))
    }
}

fn extremes(emissions: &Emissions, boundary: &[Vec<f64>; 2]) -> Extremes {
    let tables = &emissions.tables;
    let probabilities = inner_edges(tables).map(|(_, edge)| edge.2);
    let edge = -probabilities.fold(1.0, f64::min).log2();
    let weights = boundary.iter().flatten().filter(|it| it.is_finite());
    let lowest = weights.fold(0.0, |low: f64, &weight| low.min(weight));
    let silent = if tables.silent.is_empty() { 0.0 } else { edge };
    Extremes {
        nodes: tables.nodes.len(),
        step: edge + emissions.depth(),
        silent_chain: edge * tables.silent.len() as f64,
        once: silent.max(-lowest / LN_2),
        emissions: emissions.range,
    }
}
