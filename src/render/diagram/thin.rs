//! Leaves weak arrows out of a diagram. Each function returns the note that says so.

use super::graph::{Edge, Graph, Kind, MOST_STATIONARY_EDGES, Node};
use crate::analysis::number::{counted, short};

/// A graph that is too dense to read keeps at most this many arrows to other states for each state.
const ARROWS_A_STATE: usize = 2;
/// Probabilities this close, as a share of their size, count as equal.
const ROUNDING: f64 = 1e-9;

impl Graph {
    /// `begin` and `end` go too, if they have no arrow left.
    pub(super) fn without_arrows(&self, is_hidden: impl Fn(&Edge) -> bool) -> Self {
        let mut graph = self.clone();
        graph.edges.retain(|edge| !is_hidden(edge));
        for node in (0..self.nodes.len()).rev() {
            let is_joined = |edge: &Edge| edge.from == node || edge.to == node;
            if self.nodes[node].is_terminal() && !graph.edges.iter().any(is_joined) {
                graph.nodes.remove(node);
                let ends = (graph.edges.iter_mut()).flat_map(|it| [&mut it.from, &mut it.to]);
                ends.filter(|end| **end > node).for_each(|end| *end -= 1);
            }
        }
        graph
    }

    pub(super) fn hide_below(&mut self, least: f64) -> Option<String> {
        // `rest` may come to a little less than the number that the user means.
        let hidden = self.hide(|edge| edge.probability < least * (1.0 - ROUNDING))?;
        let least = short(least);
        Some(format!(
            "Not drawn: {hidden} with a probability below {least}."
        ))
    }

    /// Keeps each loop, and the likeliest arrows out of each state. Equal arrows stay or go together.
    pub(super) fn thin(&mut self) -> Option<String> {
        let mut rows = vec![Vec::new(); self.nodes.len()];
        for edge in self.edges.iter().filter(|edge| edge.from != edge.to) {
            rows[edge.from].push(edge.probability);
        }
        let floor = |(row, node): (&mut Vec<f64>, &Node)| {
            let kept = match node.kind {
                Kind::Begin => MOST_STATIONARY_EDGES,
                _ => ARROWS_A_STATE,
            };
            row.sort_by(|a, b| b.total_cmp(a));
            row.get(kept)
                .map_or(0.0, |first_hidden| first_hidden * (1.0 + ROUNDING))
        };
        let floors: Vec<f64> = rows.iter_mut().zip(&self.nodes).map(floor).collect();
        let hidden = self.hide(|edge| edge.from != edge.to && edge.probability < floors[edge.from]);
        let highest = short(floors.into_iter().fold(0.0, f64::max));
        hidden.map(|it| {
            format!("Only the likeliest arrows out of each state are drawn. Not drawn: {it} of {highest} or less.")
        })
    }

    /// Returns "3 arrows", unless none was hidden.
    fn hide(&mut self, is_hidden: impl Fn(&Edge) -> bool) -> Option<String> {
        let before = self.edges.len();
        *self = self.without_arrows(is_hidden);
        (self.edges.len() < before).then(|| counted(before - self.edges.len(), "arrow"))
    }
}
