//! One node for each group of states.

use super::body::Body;
use super::graph::{Edge, Graph, Kind, MOST_STATES, Node};
use crate::analysis::number::{counted, percent};
use crate::render::palette::{GREY, family};
use std::collections::{BTreeMap, HashMap};

/// How many nodes stay when even the families of labels are too many.
const COMMONEST: usize = 12;

impl Graph {
    /// A node for each label; if those are too many, for each family of labels; and if even those
    /// are, for the commonest and one for the others.
    pub(super) fn collapsed(&self) -> Self {
        let mut groups = self.grouped(|node| match node.kind {
            Kind::Silent => family(&node.name),
            _ => node.label.clone(),
        });
        if groups.len() > MOST_STATES {
            groups = self.grouped(|node| family(&node.label));
        }
        if groups.len() > MOST_STATES {
            let rank = |(_, members): &Group| {
                let nodes = members.iter().map(|&member| &self.nodes[member]);
                let shares = nodes.map(|node| if node.is_terminal() { 2.0 } else { node.share });
                // Rounded, so that equal shares keep their order.
                shares.sum::<f64>() as f32
            };
            groups.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
            let others = groups.drain(COMMONEST..).flat_map(|it| it.1).collect();
            groups.push(("others".into(), others));
        }
        self.merged(&groups)
    }

    /// The nodes of one kind that have each name, in order of their first.
    pub(super) fn grouped(&self, name: impl Fn(&Node) -> String) -> Vec<Group> {
        let (mut groups, mut numbers) = (Vec::<Group>::new(), HashMap::new());
        for (index, node) in self.nodes.iter().enumerate() {
            let key = (name(node), node.kind as u8);
            let number = *numbers.entry(key).or_insert(groups.len());
            groups.extend((number == groups.len()).then(|| (name(node), Vec::new())));
            groups[number].1.push(index);
        }
        groups
    }

    pub(super) fn merged(&self, groups: &[Group]) -> Self {
        // For each node, its group and its share of that group's visits.
        let mut parts = vec![(0, 0.0); self.nodes.len()];
        for (group, (_, members)) in groups.iter().enumerate() {
            // A state that paths leave for good still counts a little, so its arrows are drawn.
            let visits = |member: usize| self.nodes[member].visits.max(1e-30);
            let total: f64 = members.iter().map(|&member| visits(member)).sum();
            (members.iter()).for_each(|&member| parts[member] = (group, visits(member) / total));
        }
        let mut sums = BTreeMap::new();
        for edge in &self.edges {
            let ((from, weight), (to, _)) = (parts[edge.from], parts[edge.to]);
            *sums.entry((from, to, edge.changes_strand)).or_insert(0.0) +=
                weight * edge.probability;
        }
        let edge = |((from, to, changes_strand), probability)| Edge {
            from,
            to,
            probability,
            changes_strand,
        };
        Self {
            nodes: groups.iter().map(|group| self.node_for(group)).collect(),
            edges: sums.into_iter().map(edge).collect(),
        }
    }

    fn node_for(&self, (name, members): &Group) -> Node {
        let nodes = || members.iter().map(|&member| &self.nodes[member]);
        let first = &self.nodes[members[0]];
        let named = Node {
            name: name.clone(),
            label: name.clone(),
            ..first.clone()
        };
        if members.len() == 1 {
            return named;
        }
        let emits = nodes().any(|node| node.kind == Kind::Emitting);
        let share: f64 = nodes().map(|node| node.share).sum();
        let part = (share > 0.0).then(|| format!("{} of symbols", percent(share)));
        let count = counted(members.len(), if emits { "state" } else { "silent state" });
        let is_one_color = nodes().all(|node| node.color == first.color);
        Node {
            kind: if emits { Kind::Emitting } else { Kind::Silent },
            color: if is_one_color { first.color } else { GREY },
            body: Body::noting([count].into_iter().chain(part)),
            both_strands: nodes().all(|node| node.both_strands),
            ..named
        }
    }
}

/// A name, and the nodes that go by it.
pub type Group = (String, Vec<usize>);
