//! The scalar recurrence: one column of a trellis from the column before.

use crate::tables::Tables;

/// How the paths into a vertex are joined.
pub trait Semiring {
    /// What a cell holds. The default is that of no path.
    type Value: Clone + Default;
    type Factor: Copy;
    /// The factor that costs nothing.
    const ONE: Self::Factor;

    /// Overwrites `into` with the cells that the arcs come from, each times its arc's factor.
    fn gather(
        &mut self,
        column: &[Self::Value],
        arcs: &[(u32, Self::Factor)],
        into: &mut Self::Value,
    );
}

/// The arcs into each vertex. Vertices are numbered as in [`Tables`].
pub struct Graph<Factor> {
    nodes: usize,
    arcs: Vec<(u32, Factor)>,
    /// Where each vertex's arcs start, and then where the last ones end.
    starts: Vec<usize>,
    /// The vertices that emit nothing, in the order that paths meet them, from source to sink.
    silent: Vec<u32>,
}

impl<Factor: Copy> Graph<Factor> {
    /// Takes each arc as its source, target and factor.
    pub fn new(nodes: usize, silent: Vec<u32>, mut arcs: Vec<(u32, u32, Factor)>) -> Self {
        arcs.sort_by_key(|arc| arc.1);
        let start = |vertex| arcs.partition_point(|arc| (arc.1 as usize) < vertex);
        let starts = (0..=nodes + silent.len()).map(start).collect();
        let arcs = arcs
            .into_iter()
            .map(|(from, _, factor)| (from, factor))
            .collect();
        Self {
            nodes,
            arcs,
            starts,
            silent,
        }
    }

    /// A model from `begin` to `end`.
    pub fn forward(tables: &Tables, factor: impl Fn(f64) -> Factor) -> Self {
        let (silent, arcs) = Self::parts(tables, factor);
        Self::new(tables.nodes.len(), silent, arcs)
    }

    /// A model from `end` back to `begin`. The arcs into a vertex are its transitions out.
    pub fn backward(tables: &Tables, factor: impl Fn(f64) -> Factor) -> Self {
        let (mut silent, mut arcs) = Self::parts(tables, factor);
        silent.reverse();
        arcs.iter_mut()
            .for_each(|arc| (arc.0, arc.1) = (arc.1, arc.0));
        Self::new(tables.nodes.len(), silent, arcs)
    }

    fn parts(
        tables: &Tables,
        factor: impl Fn(f64) -> Factor,
    ) -> (Vec<u32>, Vec<(u32, u32, Factor)>) {
        let silent = tables.nodes.len() as u32..tables.begin();
        let edges = tables.edges.iter().filter(|edge| edge.probability > 0.0);
        (
            [tables.begin()]
                .into_iter()
                .chain(silent)
                .chain([tables.end()])
                .collect(),
            edges
                .map(|edge| (edge.from, edge.to, factor(edge.probability)))
                .collect(),
        )
    }

    pub fn nodes(&self) -> usize {
        self.nodes
    }

    pub fn vertices(&self) -> usize {
        self.nodes + self.silent.len()
    }

    #[inline]
    pub fn arcs_into(&self, vertex: usize) -> &[(u32, Factor)] {
        &self.arcs[self.starts[vertex]..self.starts[vertex + 1]]
    }
}

/// One column of a trellis, moving along a sequence.
pub struct Sweep<'a, S: Semiring> {
    graph: &'a Graph<S::Factor>,
    semiring: S,
    pub column: Vec<S::Value>,
    spare: Vec<S::Value>,
}

impl<'a, S: Semiring> Sweep<'a, S> {
    pub fn new(graph: &'a Graph<S::Factor>, semiring: S) -> Self {
        let column = vec![S::Value::default(); graph.vertices()];
        Self {
            graph,
            semiring,
            spare: column.clone(),
            column,
        }
    }

    /// Goes to the column before any symbol, with these paths at the source.
    pub fn start(&mut self, paths: S::Value) {
        self.column.fill(S::Value::default());
        self.column[self.graph.silent[0] as usize] = paths;
        self.settle(1);
    }

    /// Goes to the next column. `emission` gives the factor of each node that may emit the symbol,
    /// and `emit` applies it. With `is_open`, the source leads to every node at no cost.
    #[inline]
    pub fn advance(
        &mut self,
        is_open: bool,
        emission: impl Fn(usize) -> Option<S::Factor>,
        mut emit: impl FnMut(usize, &mut S::Value, S::Factor),
    ) {
        std::mem::swap(&mut self.column, &mut self.spare);
        let free = [(self.graph.silent[0], S::ONE)];
        for (node, value) in self.column[..self.graph.nodes].iter_mut().enumerate() {
            if let Some(factor) = emission(node) {
                let arcs = if is_open {
                    &free
                } else {
                    self.graph.arcs_into(node)
                };
                self.semiring.gather(&self.spare, arcs, value);
                emit(node, value, factor);
            } else {
                self.semiring.gather(&[], &[], value);
            }
        }
        self.settle(0);
    }

    /// Fills in the silent vertices, from the one with this place in their order.
    #[inline]
    fn settle(&mut self, first: usize) {
        for &vertex in &self.graph.silent[first..] {
            let mut value = std::mem::take(&mut self.column[vertex as usize]);
            self.semiring.gather(
                &self.column,
                self.graph.arcs_into(vertex as usize),
                &mut value,
            );
            self.column[vertex as usize] = value;
        }
    }

    /// The paths at the sink or, with `is_open`, at any node.
    pub fn finish(&mut self, is_open: bool) -> S::Value {
        let sink = self.graph.silent[self.graph.silent.len() - 1];
        let last = if is_open {
            0..self.graph.nodes as u32
        } else {
            sink..sink + 1
        };
        let arcs: Vec<_> = last.map(|vertex| (vertex, S::ONE)).collect();
        let mut paths = S::Value::default();
        self.semiring.gather(&self.column, &arcs, &mut paths);
        paths
    }
}
