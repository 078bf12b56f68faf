//! Where paths can and cannot go.

use crate::diagnostic::catalogue::structure;
use crate::diagnostic::{Diagnostic, Span};
use crate::model::{Begin, Doubts, SourceModel, Target, Transitions};
use foldhash::HashSet;
use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed};

/// The states by their indexes, then `begin`, then `end`.
type Graph = DiGraph<(), ()>;

pub fn check(model: &SourceModel, doubts: &Doubts) -> Vec<Diagnostic> {
    let paths = Paths::new(model, doubts);
    let mut diagnostics = paths.silent_cycles();
    if let Some(error) = paths.stationary_with_end() {
        diagnostics.push(error);
        return diagnostics;
    }
    let reached = paths.reached();
    if let Some(reached) = &reached {
        if let Some(error) = paths.unreachable_end(reached) {
            diagnostics.push(error);
            return diagnostics;
        }
        diagnostics.extend(paths.unreachable(reached));
    }
    diagnostics.extend(paths.dead_ends(reached.as_deref()));
    diagnostics
}

struct Paths<'a> {
    model: &'a SourceModel,
    doubts: &'a Doubts,
    graph: Graph,
    begin: NodeIndex,
    end: NodeIndex,
}

impl<'a> Paths<'a> {
    fn new(model: &'a SourceModel, doubts: &'a Doubts) -> Self {
        let mut graph = Graph::new();
        model.states.iter().for_each(|_| _ = graph.add_node(()));
        let (begin, end) = (graph.add_node(()), graph.add_node(()));
        for (source, transitions) in model.rows() {
            for (target, _) in &transitions.targets {
                let target = match target {
                    Target::State(state) => NodeIndex::new(*state),
                    Target::End => end,
                };
                graph.add_edge(source.map_or(begin, NodeIndex::new), target, ());
            }
        }
        Self {
            model,
            doubts,
            graph,
            begin,
            end,
        }
    }

    fn declaration(&self, state: usize) -> (&'a str, &'a Span) {
        let state = &self.model.states[state];
        (&state.name, &state.span)
    }

    fn doubtful(&self) -> impl Iterator<Item = NodeIndex> {
        (self.doubts.rows.iter()).map(|source| source.map_or(self.begin, NodeIndex::new))
    }

    /// The sources of the transitions to `end`.
    fn exits(&self) -> impl Iterator<Item = (Option<usize>, &'a Transitions)> {
        (self.model.rows()).filter(|(_, row)| row.targets.iter().any(|it| it.0 == Target::End))
    }

    fn stationary_with_end(&self) -> Option<Diagnostic> {
        let Begin::Stationary(span) = &self.model.begin else {
            return None;
        };
        let (_, exit) = self.exits().next()?;
        Some(structure::stationary_with_end(span, &exit.span))
    }

    fn silent_cycles(&self) -> Vec<Diagnostic> {
        // A state whose emission has an error has no parts either, but it does emit.
        let is_silent = |node: NodeIndex| {
            let state = self.model.states.get(node.index());
            state.is_some_and(|it| it.parts.is_empty())
                && !self.doubts.emitting.contains(&node.index())
        };
        let silent = self.graph.filter_map(
            |node, ()| is_silent(node).then_some(node.index()),
            |_, ()| Some(()),
        );
        let components = kosaraju_scc(&silent).into_iter();
        let cycles = components.filter_map(|component| {
            let members: HashSet<NodeIndex> = component.iter().copied().collect();
            let mut node = *component.iter().min()?;
            let mut walk = IndexSet::new();
            while walk.insert(node) {
                let onward = silent.neighbors(node).filter(|it| members.contains(it));
                node = onward.min()?;
            }
            let states = walk.iter().skip_while(|&&it| it != node);
            let states = states.map(|&it| &self.model.states[silent[it]]);
            let cycle = Vec::from_iter(states.map(|it| (&*it.name, &it.transitions.span)));
            Some(structure::silent_cycle(&cycle))
        });
        cycles.collect()
    }

    /// For each node, whether a path reaches it. `None` if an error hides some of the paths.
    fn reached(&self) -> Option<Vec<bool>> {
        let (starts, is_hidden) = match self.model.begin {
            Begin::Transitions(_) => (vec![self.begin], false),
            Begin::Stationary(_) => (self.recurrent_states(), !self.doubts.rows.is_empty()),
        };
        let mut search = Dfs::empty(&self.graph);
        search.stack = starts;
        let mut reached = vec![false; self.graph.node_count()];
        while let Some(node) = search.next(&self.graph) {
            reached[node.index()] = true;
        }
        (!is_hidden && !self.doubtful().any(|node| reached[node.index()])).then_some(reached)
    }

    /// The states that, once reached, are reached again and again.
    fn recurrent_states(&self) -> Vec<NodeIndex> {
        let is_closed = |component: &Vec<NodeIndex>| {
            let members: HashSet<&NodeIndex> = component.iter().collect();
            let mut next = component.iter().flat_map(|&it| self.graph.neighbors(it));
            next.all(|next| members.contains(&next))
        };
        let components = kosaraju_scc(&self.graph).into_iter();
        components.filter(is_closed).flatten().collect()
    }

    fn unreachable_end(&self, reached: &[bool]) -> Option<Diagnostic> {
        let (_, first) = self.exits().next().filter(|_| !reached[self.end.index()])?;
        let states = self.exits().filter_map(|(source, _)| source);
        let sources: Vec<&str> = states.map(|state| self.declaration(state).0).collect();
        Some(structure::unreachable_end(&first.span, &sources))
    }

    /// One warning for each group of states that one more transition would reach.
    fn unreachable(&self, reached: &[bool]) -> Vec<Diagnostic> {
        let is_lost = |node: &NodeIndex| *node < self.begin && !reached[node.index()];
        if !self.graph.node_indices().any(|node| is_lost(&node)) {
            return Vec::new();
        }
        let is_stationary = matches!(self.model.begin, Begin::Stationary(_));
        let mut search = Dfs::empty(&self.graph);
        let mut warnings = Vec::new();
        // Components come with the ones that they lead to first.
        for component in kosaraju_scc(&self.graph).into_iter().rev() {
            (search.stack).extend(component.into_iter().min().filter(is_lost));
            let found = std::iter::from_fn(|| search.next(&self.graph)).filter(is_lost);
            let group: Vec<_> = found.map(|node| self.declaration(node.index())).collect();
            if !group.is_empty() {
                warnings.push(structure::unreachable(&group, is_stationary));
            }
        }
        warnings
    }

    fn dead_ends(&self, reached: Option<&[bool]>) -> Option<Diagnostic> {
        self.exits().next()?;
        let backwards = Reversed(&self.graph);
        let mut search = Dfs::new(backwards, self.end);
        search.stack.extend(self.doubtful());
        while search.next(backwards).is_some() {}
        let dead = (0..self.model.states.len()).filter(|&state| {
            !search.discovered[state] && reached.is_none_or(|reached| reached[state])
        });
        let group: Vec<_> = dead.map(|state| self.declaration(state)).collect();
        (!group.is_empty()).then(|| structure::dead_ends(&group))
    }
}
