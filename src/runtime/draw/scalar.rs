//! A plain recurrence without vectors, for searches over graphs and weights that are not the model's own.

use crate::runtime::arcs::Arcs;

/// What a cell holds, and how the paths into a vertex are joined. The default is no path.
pub trait Joiner: Copy + Default {
    type Factor: Copy;
    /// The factor that costs nothing.
    const ONE: Self::Factor;

    /// Joins the cells that the arcs come from, each times its arc's factor.
    fn join(column: &[Self], arcs: &[(u32, Self::Factor)]) -> Self;
}

/// One column of a trellis, moving along a sequence.
pub struct Column<'a, J: Joiner> {
    arcs: &'a Arcs<J::Factor>,
    pub values: Vec<J>,
    spare: Vec<J>,
}

impl<'a, J: Joiner> Column<'a, J> {
    pub fn new(arcs: &'a Arcs<J::Factor>) -> Self {
        let values = vec![J::default(); arcs.vertices()];
        Self {
            arcs,
            spare: values.clone(),
            values,
        }
    }

    /// Goes to the column before any symbol, with these paths at the source.
    pub fn start(&mut self, paths: J) {
        self.values.fill(J::default());
        self.values[self.arcs.silent[0] as usize] = paths;
        self.fill_silent(1);
    }

    /// Goes to the next column. `emission` gives the factor of each node that may emit the symbol,
    /// and `emit` applies it. With `is_open`, the source leads to every node at no cost.
    #[inline]
    pub fn advance(
        &mut self,
        is_open: bool,
        emission: impl Fn(usize) -> Option<J::Factor>,
        mut emit: impl FnMut(usize, &mut J, J::Factor),
    ) {
        std::mem::swap(&mut self.values, &mut self.spare);
        let free = [(self.arcs.silent[0], J::ONE)];
        for (node, value) in self.values[..self.arcs.nodes()].iter_mut().enumerate() {
            *value = J::default();
            if let Some(factor) = emission(node) {
                let arcs = if is_open {
                    &free
                } else {
                    self.arcs.arcs_into(node)
                };
                *value = J::join(&self.spare, arcs);
                emit(node, value, factor);
            }
        }
        self.fill_silent(0);
    }

    /// Fills in the silent vertices, from the one with this place in their order.
    #[inline]
    fn fill_silent(&mut self, first: usize) {
        for &vertex in &self.arcs.silent[first..] {
            self.values[vertex as usize] =
                J::join(&self.values, self.arcs.arcs_into(vertex as usize));
        }
    }

    /// The paths at the sink or, with `is_open`, at any node.
    pub fn finish(&self, is_open: bool) -> J {
        let sink = self.arcs.silent[self.arcs.silent.len() - 1];
        let last = if is_open {
            0..self.arcs.nodes() as u32
        } else {
            sink..sink + 1
        };
        let arcs: Vec<_> = last.map(|vertex| (vertex, J::ONE)).collect();
        J::join(&self.values, &arcs)
    }
}
