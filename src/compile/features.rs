//! Which features are open in each node, and in what frame.
//!
//! A layer on the minus strand is worked out along its own strand, against the links, and turned
//! round at the end.

use super::graph::{Graph, Kind, Neighbours};
use super::problems::{Fallible, all};
use crate::diagnostic::catalogue::compile as catalogue;
use crate::model::{Anchor, Extent, Feature, SourceModel};
use crate::tables::{Cover, Features, Layer, Strand};
use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};
use std::collections::VecDeque;

/// The most pairs of a feature and a vertex, each of which takes a few bytes.
const MOST_PAIRS: usize = 20_000_000;

/// The statements that make one layer.
struct Plan<'m> {
    layer: Layer,
    statements: Vec<&'m Feature>,
}

/// Where one layer's features lie, by vertex and along the layer's strand.
struct Layout {
    /// How many features the vertex lies in.
    open: Vec<usize>,
    /// One always has its 5′ end here.
    opens: Vec<bool>,
    /// One always has its 3′ end here.
    closes: Vec<bool>,
    /// One may have its 5′ end here.
    may_open: Vec<bool>,
}

struct Locator<'a> {
    model: &'a SourceModel,
    graph: &'a Graph,
    /// The vertices that paths reach, without `begin` and `end`.
    vertices: Vec<u32>,
    right: Neighbours,
    left: Neighbours,
}

/// The features of `nodes`, which are vertices of the graph in the order of the tables.
pub(super) fn locate(
    model: &SourceModel,
    graph: &Graph,
    reached: &[bool],
    nodes: &[u32],
) -> Fallible<Features> {
    let Some(last) = model.features.last() else {
        return Ok(Features::default());
    };
    let check = |pairs: usize| match pairs {
        ..=MOST_PAIRS => Ok(()),
        _ => Err(vec![catalogue::features_too_large(&last.span, MOST_PAIRS)]),
    };
    let (types, plans) = plans(model)?;
    check(plans.len().saturating_mul(graph.vertices.len()))?;
    let locator = Locator::new(model, graph, reached);
    let layouts = all(plans.iter().map(|plan| locator.layout(plan)))?;
    check(layouts.iter().flat_map(|layout| &layout.open).sum())?;
    let mut covers = vec![Vec::new(); nodes.len()];
    for (index, (plan, layout)) in plans.iter().zip(&layouts).enumerate() {
        let scope = scope(index, &plans, &layouts, nodes);
        let frames = locator.frames(plan.layer.strand, layout, &layouts[scope]);
        for (covers, &node) in covers.iter_mut().zip(nodes) {
            let own = layout.covers(node as usize, index as u32, &frames[node as usize]);
            if plan.layer.strand == Strand::Minus {
                covers.extend(own.rev().map(|c| Cover {
                    first: c.last,
                    last: c.first,
                    ..c
                }));
            } else {
                covers.extend(own);
            }
        }
    }
    let layers = plans.iter().map(|plan| plan.layer).collect();
    Ok(Features {
        types,
        layers,
        covers,
    })
}

/// The types, and the layers. All the `from … to` statements of one type act as one.
fn plans(model: &SourceModel) -> Fallible<(Vec<String>, Vec<Plan<'_>>)> {
    let (mut types, mut plans) = (IndexSet::new(), IndexMap::new());
    for (index, feature) in model.features.iter().enumerate() {
        let kind = types.insert_full(&feature.name).0 as u32;
        let runs = matches!(feature.extent, Extent::Over(_));
        for &strand in strands(model, feature)? {
            let (layer, statements) = (Layer { kind, strand, runs }, Vec::new());
            let plan = plans.entry((kind, strand, runs.then_some(index)));
            let plan = plan.or_insert(Plan { layer, statements });
            plan.statements.push(feature);
        }
    }
    let types = types.into_iter().cloned().collect();
    Ok((types, plans.into_values().collect()))
}

fn strands(model: &SourceModel, feature: &Feature) -> Fallible<&'static [Strand]> {
    let mirrored = |state: usize| model.states[state].mirror.is_some();
    let stranded = match &feature.extent {
        Extent::Over(states) => states.iter().all(|&state| mirrored(state)),
        Extent::Between { from, to } => {
            let anchors = || from.iter().chain(to);
            let stranded = anchors().any(|anchor| anchor.mirrored || mirrored(anchor.state));
            if let Some(anchor) = anchors().find(|anchor| stranded && !mirrored(anchor.state)) {
                let name = &model.states[anchor.state].name;
                return Err(vec![catalogue::anchor_outside_mirror(&anchor.span, name)]);
            }
            stranded
        }
    };
    Ok(match stranded {
        true => &[Strand::Plus, Strand::Minus],
        false => &[Strand::None],
    })
}

/// The layer whose features each keep one count of the frame: the parent's, or else its own.
fn scope(child: usize, plans: &[Plan], layouts: &[Layout], nodes: &[u32]) -> usize {
    let own = plans[child].layer;
    let holds = |parent: usize| {
        let open = |node: &u32| [child, parent].map(|layer| layouts[layer].open[*node as usize]);
        (nodes.iter().map(open)).all(|[child, parent]| child <= parent && parent <= 1)
    };
    (0..plans.len())
        .filter(|&it| plans[it].layer.kind < own.kind && plans[it].layer.strand == own.strand)
        .filter(|&parent| holds(parent))
        .max_by_key(|&parent| (!plans[parent].layer.runs, plans[parent].layer.kind))
        .unwrap_or(child)
}

impl Layout {
    /// A vertex's covers, oldest first, given the set of frames that each may be in.
    fn covers(
        &self,
        vertex: usize,
        layer: u32,
        frames: &[u8],
    ) -> impl DoubleEndedIterator<Item = Cover> {
        let open = self.open[vertex];
        (0..open).map(move |slot| Cover {
            layer,
            first: self.opens[vertex] && slot + 1 == open,
            last: self.closes[vertex] && slot == 0,
            frame: (frames[slot].count_ones() == 1).then(|| frames[slot].trailing_zeros() as u8),
        })
    }
}

impl<'a> Locator<'a> {
    fn new(model: &'a SourceModel, graph: &'a Graph, reached: &[bool]) -> Self {
        let size = graph.vertices.len();
        let counts =
            |vertex: u32| reached[vertex as usize] && graph.vertex(vertex).kind != Kind::Terminal;
        let pairs = graph.pairs().filter(|it| counts(it.0) && counts(it.1));
        Self {
            model,
            graph,
            vertices: (0..size as u32).filter(|&vertex| counts(vertex)).collect(),
            right: Neighbours::new(size, pairs.clone()),
            left: Neighbours::new(size, pairs.map(|(from, to)| (to, from))),
        }
    }

    /// The neighbours towards a strand's 3′ end, and towards its 5′ end.
    fn directions(&self, strand: Strand) -> (&Neighbours, &Neighbours) {
        match strand {
            Strand::Minus => (&self.left, &self.right),
            Strand::Plus | Strand::None => (&self.right, &self.left),
        }
    }

    fn layout(&self, plan: &Plan) -> Fallible<Layout> {
        let strand = plan.layer.strand;
        let (mut opening, mut closing) = (Vec::new(), Vec::new());
        for statement in &plan.statements {
            match &statement.extent {
                Extent::Over(states) => return Ok(self.runs(strand, states)),
                Extent::Between { from, to } => {
                    opening.extend(from);
                    closing.extend(to);
                }
            }
        }
        let opens = self.marks(strand, &opening, true);
        let closes = self.marks(strand, &closing, false);
        let open = self.count_open(strand, &opens, &closes).map_err(|vertex| {
            let feature = (&*plan.statements[0].name, &plan.statements[0].span);
            let state = &self.model.states[self.graph.vertex(vertex).state];
            let error = catalogue::feature_not_balanced(feature, (&state.name, &state.span));
            vec![error]
        })?;
        Ok(Layout {
            open,
            may_open: opens.clone(),
            opens,
            closes,
        })
    }

    fn runs(&self, strand: Strand, states: &[usize]) -> Layout {
        let mut listed = vec![false; self.model.states.len()];
        states.iter().for_each(|&state| listed[state] = true);
        let silent = |vertex| self.graph.vertex(vertex).is_silent();
        let within = |index: u32| {
            let vertex = self.graph.vertex(index);
            let on_strand = strand == Strand::None || vertex.minus == (strand == Strand::Minus);
            vertex.emits() && listed[vertex.state] && on_strand
        };
        let nodes = |inside| {
            (self.vertices.iter().copied()).filter(move |&v| !silent(v) && within(v) == inside)
        };
        let inside_and = |flags: Vec<bool>, wanted: bool| -> Vec<bool> {
            let is_so = |(vertex, flag)| within(vertex) && flag == wanted;
            (0..).zip(flags).map(is_so).collect()
        };
        let (ahead, behind) = self.directions(strand);
        Layout {
            // A run goes on through silent vertices.
            open: (0..self.graph.vertices.len() as u32)
                .map(|v| usize::from(within(v) || silent(v)))
                .collect(),
            opens: inside_and(ahead.follow(nodes(true), silent), false),
            closes: inside_and(behind.follow(nodes(true), silent), false),
            may_open: inside_and(ahead.follow(nodes(false), silent), true),
        }
    }

    /// Flags the nodes that some anchors name.
    fn marks(&self, strand: Strand, anchors: &[&Anchor], opening: bool) -> Vec<bool> {
        let place = |anchor: &&Anchor| {
            let last = self.model.length_of(anchor.state) as u32;
            let symbol = anchor.symbol.unwrap_or(if opening { 1 } else { last });
            let minus = (strand == Strand::Minus) != anchor.mirrored;
            (anchor.state, minus, symbol)
        };
        let named: HashSet<_> = anchors.iter().map(place).collect();
        let mut marks = vec![false; self.graph.vertices.len()];
        for &index in &self.vertices {
            let vertex = self.graph.vertex(index);
            if let Kind::Node { place, .. } = vertex.kind {
                let repeat = match opening {
                    true => place.first_repeat,
                    false => place.last_repeat,
                };
                marks[index as usize] =
                    repeat && named.contains(&(vertex.state, vertex.minus, place.symbol + 1));
            }
        }
        marks
    }

    /// The number of features open in each vertex, or a vertex where paths disagree on it.
    ///
    /// The links fix the numbers up to a constant, even where a sequence may begin inside a feature.
    /// The constant makes the lowest 0.
    fn count_open(
        &self,
        strand: Strand,
        opens: &[bool],
        closes: &[bool],
    ) -> Result<Vec<usize>, u32> {
        let (ahead, behind) = self.directions(strand);
        let change =
            |vertex: u32| i64::from(opens[vertex as usize]) - i64::from(closes[vertex as usize]);
        let mut before = vec![None; opens.len()];
        let mut open = vec![0; opens.len()];
        for &start in &self.vertices {
            let mut joined = Vec::new();
            let mut queue =
                VecDeque::from_iter(before[start as usize].is_none().then_some((start, 0)));
            while let Some((vertex, count)) = queue.pop_front() {
                match before[vertex as usize].replace(count) {
                    Some(known) if known != count => return Err(vertex),
                    Some(_) => continue,
                    None => joined.push((vertex, count)),
                }
                // Going ahead first finds a disagreement where two paths meet.
                for &to in ahead.of(vertex) {
                    queue.push_front((to, count + change(vertex)));
                }
                for &from in behind.of(vertex) {
                    queue.push_back((from, count - change(from)));
                }
            }
            let lows = joined.iter().map(|&(v, count)| count + change(v).min(0));
            let lowest = lows.min().unwrap_or(0);
            for (vertex, count) in joined {
                open[vertex as usize] =
                    (count - lowest) as usize + usize::from(opens[vertex as usize]);
            }
        }
        Ok(open)
    }

    /// For each vertex and each feature of `scope` open there, a bit for each number, modulo 3, of
    /// the symbols of `own` that may have come before it in that feature.
    fn frames(&self, strand: Strand, own: &Layout, scope: &Layout) -> Vec<Vec<u8>> {
        let mut frames: Vec<Vec<u8>> = scope.open.iter().map(|&open| vec![0; open]).collect();
        let mut stack: Vec<(u32, usize, u8)> = (self.vertices.iter())
            .filter(|&&vertex| scope.may_open[vertex as usize])
            .map(|&vertex| (vertex, scope.open[vertex as usize] - 1, 0))
            .collect();
        while let Some((vertex, slot, frame)) = stack.pop() {
            let index = vertex as usize;
            let seen = frames[index].get_mut(slot);
            let Some(seen) = seen.filter(|seen| **seen & 1 << frame == 0) else {
                continue;
            };
            *seen |= 1 << frame;
            let counted = self.graph.vertex(vertex).emits() && own.open[index] > 0;
            let frame = (frame + u8::from(counted)) % 3;
            if let Some(slot) = slot.checked_sub(usize::from(scope.closes[index])) {
                let (ahead, _) = self.directions(strand);
                stack.extend(ahead.of(vertex).iter().map(|&to| (to, slot, frame)));
            }
        }
        frames
    }
}
