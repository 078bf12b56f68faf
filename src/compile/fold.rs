//! Joins the links through each junction, unless that would make many more of them.

use super::graph::{Cause, Graph, Kind};

/// A silent vertex costs the kernels about as much as this many edges.
const VERTEX_COST: usize = 4;

/// The indexes of the links into and out of a junction.
#[derive(Clone, Default)]
struct Around {
    ins: Vec<u32>,
    outs: Vec<u32>,
}

pub(super) fn fold_junctions(graph: &mut Graph) {
    if graph.vertices.iter().all(|v| v.kind != Kind::Junction) {
        return;
    }
    let mut around = vec![Around::default(); graph.vertices.len()];
    for link in 0..graph.links.len() {
        note(graph, link, &mut around);
    }
    for junction in 0..graph.vertices.len() {
        let Around { mut ins, mut outs } = std::mem::take(&mut around[junction]);
        for links in [&mut ins, &mut outs] {
            links.retain(|&link| graph.is_live(&graph.links[link as usize]));
        }
        let pays = ins.len() * outs.len() <= ins.len() + outs.len() + VERTEX_COST;
        if graph.vertices[junction].kind != Kind::Junction || !pays {
            continue;
        }
        graph.vertices[junction].kind = Kind::Folded;
        for &first in &ins {
            for &second in &outs {
                let [a, b] = [first, second].map(|link| graph.links[link as usize]);
                let probability = a.probability * b.probability;
                graph.link(a.from, b.to, probability, Cause::Both(first, second));
                note(graph, graph.links.len() - 1, &mut around);
            }
        }
    }
    graph.record("join the links inside states");
}

fn note(graph: &Graph, index: usize, around: &mut [Around]) {
    let link = graph.links[index];
    if graph.vertex(link.to).kind == Kind::Junction {
        around[link.to as usize].ins.push(index as u32);
    }
    if graph.vertex(link.from).kind == Kind::Junction {
        around[link.from as usize].outs.push(index as u32);
    }
}
