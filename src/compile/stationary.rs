//! `begin -> stationary`: each node's share of a very long sequence.

use super::graph::{BEGIN, Cause, Graph, Link, Neighbours};
use super::problems::Fallible;
use super::visits::{ln_sum, ln_visits};
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::compile as catalogue;
use crate::model::SourceModel;
use crate::tables::{Edge, Tables};

/// Why a chain has no shares to give.
enum Unsettled {
    /// The chain can stay for ever around either vertex, and never pass to the other.
    Apart(u32, u32),
    TooMuchWork,
}

pub(super) fn link_begin(model: &SourceModel, graph: &mut Graph, span: &Span) -> Fallible<()> {
    let edges: Vec<Edge> = graph.links.iter().map(Link::edge).collect();
    let emits = |vertex| graph.vertex(vertex).emits();
    let shares = shares(graph.vertices.len(), &edges, emits).map_err(|cause| {
        let state = |vertex| &model.states[graph.vertex(vertex).state];
        vec![match cause {
            Unsettled::Apart(a, b) => catalogue::stationary_not_unique(
                span,
                [state(a), state(b)].map(|state| (state.name.as_str(), &state.span)),
            ),
            Unsettled::TooMuchWork => catalogue::chain_too_tangled(span),
        }]
    })?;
    for (vertex, share) in shares {
        graph.link(BEGIN, vertex, share, Cause::Structure);
    }
    graph.record("find the stationary start");
    Ok(())
}

/// Each node's share of a very long sequence. In a model with `end`, that is of many sequences laid
/// end to end. `None` if the shares depend on which way the path first goes.
pub fn long_run_shares(tables: &Tables) -> Option<Vec<f64>> {
    let size = tables.end() as usize + 1;
    let reached = Neighbours::along(size, &tables.edges).reach(tables.begin());
    let again = Edge {
        from: tables.end(),
        to: tables.begin(),
        probability: 1.0,
    };
    let edges: Vec<Edge> = (tables.edges.iter().copied().chain([again]))
        .filter(|edge| reached[edge.from as usize])
        .collect();
    let mut all = vec![0.0; tables.nodes.len()];
    let emits = |vertex| reached[vertex as usize] && (vertex as usize) < tables.nodes.len();
    for (node, share) in shares(size, &edges, emits).ok()? {
        all[node as usize] = share;
    }
    Some(all)
}

/// The share of each emitting vertex that the chain keeps coming back to.
fn shares(
    size: usize,
    edges: &[Edge],
    emits: impl Fn(u32) -> bool,
) -> Result<Vec<(u32, f64)>, Unsettled> {
    let nodes = || (0..size as u32).filter(|&vertex| emits(vertex));
    let back = Neighbours::against(size, edges);
    let Some(root) = back.last_root(nodes()) else {
        return Ok(Vec::new());
    };
    let leads_to_root = back.reach(root);
    if let Some(other) = back.last_root(nodes().filter(|&v| !leads_to_root[v as usize])) {
        return Err(Unsettled::Apart(root.min(other), root.max(other)));
    }
    let visits = ln_visits(size, root, edges).ok_or(Unsettled::TooMuchWork)?;
    let visited =
        (nodes().map(|node| (node, visits[node as usize]))).filter(|(_, ln)| ln.is_finite());
    let total = ln_sum(visited.clone().map(|(_, ln)| ln));
    let shares = visited.map(|(node, ln)| (node, (ln - total).exp()));
    Ok(shares.collect())
}
