//! The N best paths, by the tree-trellis search (Soong and Huang, 1991).
//!
//! The best path follows the best way into each of its nodes, from right to left. Any other path
//! takes some *sidetracks*: other ways in, each at a cost that the Viterbi table gives. So each path
//! that is found offers as candidates itself with one more sidetrack, to the left of its last one.

use super::best_columns::{BestColumns, Stretch, checkpoints};
use crate::runtime::arcs::Sources;
use crate::runtime::engine::Engine;
use crate::runtime::evidence::{Evidence, NoPath, Path};
use crate::runtime::gaps::Piece;
use crate::runtime::kernel::semiring::Semiring;
use crate::runtime::prepared::{Call, Kernel};
use crate::runtime::schedule::blocks::spacing;
use crate::runtime::schedule::chunk::Stop;
use crate::runtime::schedule::columns::MEMORY;
use crate::tables::{Codes, Tables};
use crate::vector::cell::Cell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The `count` most likely paths of states, best first; fewer if there are no more.
///
/// As in Viterbi, a path has the probability of its best route through silent states and through
/// the nodes of its states. Of two that tie, the one with the lower node at their last difference
/// comes first.
pub fn best_paths(engine: &Engine, record: Evidence, count: usize) -> Result<Vec<Path>, NoPath> {
    if count <= 1 || record.is_empty() {
        return Ok(vec![engine.viterbi(record)?; count.min(1)]);
    }
    let records = [record];
    let call = engine.call(&records);
    let (model, pieces) = (call.model, call.cut(&records));
    let narrow = call.best().ok_or(Stop::OutOfRange);
    let found = match narrow.and_then(|kernel| find(call, kernel, &pieces, record.len(), count)) {
        Err(Stop::OutOfRange) => find(call, call.wide_best(), &pieces, record.len(), count),
        narrow => narrow,
    };
    let scored = |nodes| model.best_route_scorer().path(&pieces, nodes, 0.0);
    match found {
        Ok(paths) => Ok(paths.into_iter().map(scored).collect()),
        Err(Stop::NoPath(no_path)) => Err(no_path),
        Err(Stop::OutOfRange) => unreachable!("wide costs have no limit"),
    }
}

fn find<R: Semiring>(
    call: Call,
    kernel: Kernel<R>,
    pieces: &[Piece],
    length: usize,
    count: usize,
) -> Result<Vec<Codes>, Stop> {
    let spacing = spacing(call, length);
    let (chunks, mut memory) = (checkpoints(kernel, pieces, spacing)?, MEMORY.lend());
    let mut columns = BestColumns::new(kernel, &chunks, spacing, &mut memory);
    // Paths that differ only inside a state take up room, so there may have to be more.
    let mut room = count;
    loop {
        let mut search = TreeSearch {
            kernel,
            columns: &mut columns,
            candidates: Candidates {
                set: BTreeSet::new(),
                room,
                is_cut: false,
            },
        };
        let paths = search.run(length, count).ok_or(Stop::OutOfRange)?;
        if paths.len() == count || !search.candidates.is_cut {
            return Ok(paths);
        }
        room = 4 * room + 64;
    }
}

/// A way into a node that is not the best. Their order is that of the tie rule: a lower node than
/// the best way's goes before no sidetrack, and the further right the sooner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Lower(Reverse<usize>, u32),
    None,
    Higher(usize, u32),
}

impl Turn {
    /// The position and the node.
    fn place(self) -> Option<(usize, u32)> {
        match self {
            Self::Lower(Reverse(position), node) | Self::Higher(position, node) => {
                Some((position, node))
            }
            Self::None => None,
        }
    }
}

/// What a sidetrack costs, in the bits of an `f64`, which sort as the number does.
type Sidetrack = (u64, Turn);

/// A path, by its cost and its turns from right to left. The last turn is [`Turn::None`].
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    cost: u64,
    turns: Vec<Turn>,
    /// The number of the path that has all of its turns but the last.
    parent: usize,
}

/// The best candidates, as many as there may still be room for.
struct Candidates {
    set: BTreeSet<Candidate>,
    room: usize,
    /// Whether one was ever left out for want of room.
    is_cut: bool,
}

impl Candidates {
    /// The highest cost that a sidetrack of a path can have, and still be kept.
    fn limit(&mut self, path: &Candidate) -> f64 {
        self.is_cut |= self.set.len() >= self.room;
        match self.set.last().filter(|_| self.set.len() >= self.room) {
            Some(worst) => f64::from_bits(worst.cost) - f64::from_bits(path.cost),
            None if self.room == 0 => -1.0,
            None => f64::MAX,
        }
    }

    /// Offers the path of this number with one more sidetrack, and tells whether that is kept.
    fn offer(&mut self, (number, path): (usize, &Candidate), (cost, turn): Sidetrack) -> bool {
        if f64::from_bits(cost) > self.limit(path) {
            return false;
        }
        let candidate = Candidate {
            cost: (f64::from_bits(path.cost) + f64::from_bits(cost)).to_bits(),
            turns: [&path.turns[..path.turns.len() - 1], &[turn, Turn::None]].concat(),
            parent: number,
        };
        let is_kept =
            self.set.len() < self.room || self.set.last().is_some_and(|worst| candidate < *worst);
        if is_kept && self.set.insert(candidate) && self.set.len() > self.room {
            self.set.pop_last();
        }
        is_kept
    }
}

struct TreeSearch<'s, 'a, R: Semiring> {
    kernel: Kernel<'a, R>,
    columns: &'s mut BestColumns<'a, R>,
    candidates: Candidates,
}

impl<R: Semiring> TreeSearch<'_, '_, R> {
    /// `None` if the semiring is too narrow.
    fn run(&mut self, length: usize, count: usize) -> Option<Vec<Codes>> {
        let tables = &self.kernel.model.tables;
        let root = Candidate {
            cost: 0,
            turns: vec![Turn::None],
            parent: 0,
        };
        let mut best = Codes::zeros(tables.nodes.len(), length);
        self.candidates.room -= 1;
        self.trace((0, &root), &mut best, length, |_, _| false)?;
        // Left of where a path joins the best one, it has the best one's sidetracks.
        let shared = Vec::from_iter(self.candidates.set.iter().map(|it| (it.cost, it.turns[0])));
        let mut found = FoundPaths::new(tables, best);
        while found.distinct.len() < count
            && let Some(path) = self.candidates.set.pop_first()
        {
            self.candidates.room -= 1;
            let number = found.all.len();
            let (position, node) = path.turns[path.turns.len() - 2].place()?;
            let mut nodes = splice(&found.all[0], position, &found.all[path.parent]);
            nodes.set(position, node);
            let best = found.all[0].view();
            let joined = self.trace((number, &path), &mut nodes, position, |at, node| {
                best.get(at) == node
            })?;
            let is_new = found.add(nodes, joined);
            for &(cost, turn) in shared.iter().take_while(|_| is_new) {
                let is_before = turn.place().is_some_and(|(at, _)| at < joined);
                if is_before && !self.candidates.offer((number, &path), (cost, turn)) {
                    break;
                }
            }
        }
        Some(found.finish())
    }

    /// Writes the nodes before `end`, each the best way into the next, and offers the other ways.
    /// Stops at the first position for which `has_joined` holds, and returns that.
    fn trace(
        &mut self,
        path: (usize, &Candidate),
        nodes: &mut Codes,
        end: usize,
        has_joined: impl Fn(usize, u32) -> bool,
    ) -> Option<usize> {
        if end < nodes.len() && has_joined(end, nodes.view().get(end)) {
            return Some(end);
        }
        let (kernel, mut ways) = (self.kernel, Vec::new());
        let mut limit = self.candidates.limit(path.1);
        let is_before = |it: &Stretch<R>| it.piece.offset + it.positions.start < end;
        for index in (0..self.columns.stretches.partition_point(is_before)).rev() {
            let stretch = &self.columns.stretches[index];
            let (piece, positions) = (stretch.piece, stretch.positions.clone());
            let (cells, height, lane) = self.columns.of(index)?;
            for step in (positions.start..positions.end.min(end - piece.offset)).rev() {
                let position = piece.offset + step;
                let column = &cells[(step - positions.start) * height..][..height];
                let ln_p = |vertex: u32| kernel.plan.ring.ln(column[vertex as usize].get(lane));
                if step + 1 == piece.len() {
                    ways.clear();
                    for (node, &finish) in (0..).zip(&kernel.plan.boundary.weights[1]) {
                        ways.push((node, ln_p(node) + if piece.open_end { 0.0 } else { finish }));
                    }
                } else {
                    let next = nodes.view().get(position + 1);
                    ways_into(kernel.model.sources(), next, ln_p, limit, &mut ways);
                }
                let &(best, top) =
                    (ways.iter()).max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))?;
                nodes.set(position, best);
                ways.retain(|&(node, ln_p)| node != best && ln_p > f64::NEG_INFINITY);
                for &(node, ln_p) in &ways {
                    let turn = if node < best {
                        Turn::Lower(Reverse(position), node)
                    } else {
                        Turn::Higher(position, node)
                    };
                    self.candidates.offer(path, ((top - ln_p).to_bits(), turn));
                    limit = self.candidates.limit(path.1);
                }
                if has_joined(position, best) {
                    return Some(position);
                }
            }
            // Only the trace of the best path counts as progress.
            (kernel.progress)(usize::from(end == nodes.len()) * positions.len());
        }
        Some(0)
    }
}

/// Writes each node from which `target` is reached at most `limit` below the best way, with the
/// ln P of its best route. `ln_p` gives a vertex's value in the column before.
#[inline(always)]
fn ways_into(
    sources: &Sources,
    target: u32,
    ln_p: impl Fn(u32) -> f64,
    limit: f64,
    ways: &mut Vec<(u32, f64)>,
) {
    ways.clear();
    let nodes = sources.nodes();
    // The likeliest edges come first, so few ways pass the test that a later one would rule out.
    let (mut top, limit) = (f64::MIN, limit.max(0.0));
    for &(source, weight) in sources.arcs_into(target as usize) {
        let way = ln_p(source) + weight.ln_p;
        if way >= top - limit {
            ways.push((source, way));
            top = top.max(way);
        }
    }
    ways.retain(|&(_, way)| way >= top - limit && way > f64::NEG_INFINITY);
    if ways.iter().all(|&(vertex, _)| (vertex as usize) < nodes) {
        return;
    }
    // A silent state comes after all of its sources, so the last one has all of its routes onward.
    let mut open: BTreeMap<u32, f64> = ways.drain(..).collect();
    while let Some(last) = open.last_entry().filter(|it| *it.key() as usize >= nodes) {
        let (vertex, way) = last.remove_entry();
        for &(source, weight) in sources.arcs_into(vertex as usize) {
            let way = way - ln_p(vertex) + weight.ln_p + ln_p(source);
            if way >= top - limit && way > f64::NEG_INFINITY {
                let best = open.entry(source).or_insert(way);
                *best = best.max(way);
            }
        }
    }
    ways.extend(open);
}

/// `left` up to and with a position, and `right` after it.
fn splice(left: &Codes, position: usize, right: &Codes) -> Codes {
    let mut nodes = right.clone();
    match (&mut nodes, left) {
        (Codes::U8(nodes), Codes::U8(left)) => nodes[..position].copy_from_slice(&left[..position]),
        _ => (0..position).for_each(|at| nodes.set(at, left.view().get(at))),
    }
    nodes
}

/// The paths of nodes that have been found, and which of them are new paths of states.
struct FoundPaths<'a> {
    tables: &'a Tables,
    all: Vec<Codes>,
    distinct: Vec<usize>,
    /// The distinct paths by a hash of their states. `None` if each node is a state of its own.
    by_states: Option<HashMap<u64, Vec<usize>>>,
}

impl<'a> FoundPaths<'a> {
    fn new(tables: &'a Tables, best: Codes) -> Self {
        let states: BTreeSet<_> = tables.nodes.iter().map(|node| node.state).collect();
        let by_states = (states.len() < tables.nodes.len()).then(HashMap::new);
        let mut found = Self {
            tables,
            all: Vec::new(),
            distinct: Vec::new(),
            by_states,
        };
        found.add(best, 0);
        found
    }

    /// Adds a path that follows the best one up to `joined`. Tells whether its sidetracks before
    /// that can be new: they cannot, if an earlier path of the same states has them too.
    fn add(&mut self, nodes: Codes, joined: usize) -> bool {
        let state = |node: u32| self.tables.nodes[node as usize].state;
        let states = |nodes: &Codes| {
            Codes::collect(self.tables.states.len(), nodes.view().iter().map(state))
        };
        let mut twin = None;
        if let Some(by_states) = &mut self.by_states {
            let (own, mut hasher) = (states(&nodes), DefaultHasher::new());
            own.hash(&mut hasher);
            let alike = by_states.entry(hasher.finish()).or_default();
            twin = (alike.iter().copied()).find(|&other| states(&self.all[other]) == own);
            alike.extend(twin.is_none().then_some(self.all.len()));
        }
        let is_covered =
            twin.is_some_and(|twin| self.all[twin].view().get(joined) == nodes.view().get(joined));
        self.distinct
            .extend(twin.is_none().then_some(self.all.len()));
        self.all.push(nodes);
        !is_covered
    }

    fn finish(mut self) -> Vec<Codes> {
        let take =
            |&number: &usize| std::mem::replace(&mut self.all[number], Codes::U8(Vec::new()));
        self.distinct.iter().map(take).collect()
    }
}
