//! From counts over the tables back to counts of the model's own parameters.

use super::assemble::{Numbers, edge_of};
use super::builder::Pattern;
use super::emissions::add_rejected_draws;
use super::graph::{BEGIN, Cause, Graph, Kind, Link};
use super::mirror::block_of;
use super::visits::{gradient, ln_visits};
use crate::model::{Begin, Duration, Emission, Lengths, SourceModel, Transitions};
use crate::runtime::Counts;
use crate::tables::{Edge, Tables};
use std::collections::BTreeMap;
use std::mem::take;

/// Two counts that differ by less than this share differ by rounding alone.
const ROUNDING: f64 = 1e-9;

/// Tables in which no two parameters share an entry. Their layout depends on the model's shape
/// alone, and not on its numbers, which may be 0. Training counts over no other kind.
#[derive(Debug)]
pub struct TrainableTables(pub(super) Tables);

impl std::ops::Deref for TrainableTables {
    type Target = Tables;
    fn deref(&self) -> &Tables {
        &self.0
    }
}

/// Those tables, and the way from counts over them back to the model's own parameters.
#[derive(Debug)]
pub struct Trainable {
    pub tables: TrainableTables,
    pub(super) graph: Graph,
    pub(super) numbers: Numbers,
    pub(super) patterns: Vec<Pattern>,
}

/// How often each of a model's parameters was used. Scaling each row to sum to 1 is an EM step.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelCounts {
    /// One count for each target of `begin`; none for `stationary`.
    pub begin: Vec<f64>,
    /// For each state, one count for each of its targets.
    pub transitions: Vec<Vec<f64>>,
    /// For each emission, one count for each of its probabilities.
    pub emissions: Vec<Vec<f64>>,
    /// For each duration, one count for each listed length. A geometric one has two: the repeats
    /// beyond the minimum, and the visits, so that its mean is `minimum + repeats / visits`.
    pub durations: Vec<Vec<f64>>,
}

impl ModelCounts {
    fn zeros(model: &SourceModel) -> Self {
        let row = |row: &Transitions| vec![0.0; row.targets.len()];
        let emission = |it: &Emission| vec![0.0; it.table.probabilities().len()];
        let duration = |it: &Duration| match &it.lengths {
            Lengths::Listed(lengths) => vec![0.0; lengths.len()],
            Lengths::Geometric { .. } => vec![0.0; 2],
        };
        Self {
            begin: model.begin.row().map_or_else(Vec::new, row),
            transitions: model.states.iter().map(|it| row(&it.transitions)).collect(),
            emissions: model.emissions.iter().map(emission).collect(),
            durations: model.durations.iter().map(duration).collect(),
        }
    }

    fn add(&mut self, cause: Cause, count: f64) {
        match cause {
            Cause::Begin(target) => self.begin[target as usize] += count,
            Cause::Transition { state, target } => {
                self.transitions[state as usize][target as usize] += count;
            }
            Cause::Length { duration, entry } => {
                self.durations[duration as usize][entry as usize] += count;
            }
            Cause::Structure | Cause::Both(..) => {}
        }
    }
}

/// a − b, or 0 where they differ by rounding alone.
fn excess(a: f64, b: f64) -> f64 {
    if (a - b).abs() > ROUNDING * a.abs() {
        a - b
    } else {
        0.0
    }
}

impl Trainable {
    /// The counts of the parameters of `model`, which these tables were made from. The minus strand's
    /// are pooled onto the plus strand's.
    pub fn model_counts(&self, model: &SourceModel, counts: &Counts) -> ModelCounts {
        let mut links = self.link_counts(&counts.edges);
        let stops = self.stops(&links, |_| true);
        self.complete(&mut links, &stops, 1.0);
        self.pool(model, &links, counts, 0.0)
    }

    /// Counts n, some of them negative, that give the exact derivative of ln P by the logarithm of
    /// each parameter p: n − p × (the sum of n over p's row). `None` if
    /// [`model_counts`](Self::model_counts) does so already.
    ///
    /// The two differ where a probability of the tables depends on many rows at once: at a
    /// `stationary` start, at a step to the other strand, and where a path starts inside a state.
    pub fn signed_counts(&self, model: &SourceModel, counts: &Counts) -> Option<ModelCounts> {
        let mut links = self.link_counts(&counts.edges);
        let is_stationary = matches!(model.begin, Begin::Stationary(_));
        if is_stationary {
            self.move_starts(&mut links)?;
        }
        let crosses = self.add_strand_shares(model, &mut links);
        let stops = self.stops(&links, |link| !self.is_crossing(model, link));
        if !is_stationary && !crosses && stops.iter().all(|&stops| stops >= 0.0) {
            return None;
        }
        self.complete(&mut links, &stops, 1.0);
        self.complete(&mut links, &stops, -1.0);
        Some(self.pool(model, &links, counts, f64::NEG_INFINITY))
    }

    fn link_counts(&self, edge_counts: &[f64]) -> Vec<f64> {
        let edges = &self.tables.edges;
        let share = |link: &Link| {
            let own = edge_of(link, &self.numbers).filter(|own| own.probability > 0.0)?;
            let index = edges.partition_point(|edge| (edge.from, edge.to) < (own.from, own.to));
            Some(edge_counts[index] * (own.probability / edges[index].probability))
        };
        let mut counts: Vec<f64> = (self.graph.links.iter())
            .map(|l| share(l).unwrap_or(0.0))
            .collect();
        for (index, link) in self.graph.links.iter().enumerate().rev() {
            if let Cause::Both(first, second) = link.cause {
                counts[first as usize] += counts[index];
                counts[second as usize] += counts[index];
            }
        }
        counts
    }

    /// The links as they were before junctions were folded, with their indexes.
    fn links(&self) -> impl Iterator<Item = (usize, &Link)> + Clone {
        (self.graph.links.iter().enumerate()).filter(|(_, l)| !matches!(l.cause, Cause::Both(..)))
    }

    /// Moves the counts of a stationary start to the links that its probabilities depend on.
    fn move_starts(&self, counts: &mut [f64]) -> Option<()> {
        let (starts, chain): (Vec<_>, Vec<_>) = self.links().partition(|(_, l)| l.from == BEGIN);
        let total: f64 = starts.iter().map(|&(index, _)| counts[index]).sum();
        let mut weights = vec![0.0; self.graph.vertices.len()];
        for &(index, link) in &starts {
            weights[link.to as usize] = take(&mut counts[index]) - total * link.probability;
        }
        let likeliest = (starts.iter()).max_by(|a, b| a.1.probability.total_cmp(&b.1.probability));
        let edges: Vec<Edge> = chain.iter().map(|(_, link)| link.edge()).collect();
        let slopes = gradient(likeliest?.1.to, &edges, weights)?;
        for ((index, _), slope) in chain.iter().zip(slopes) {
            counts[*index] += slope;
        }
        Some(())
    }

    fn block(&self, model: &SourceModel, vertex: u32) -> Option<usize> {
        block_of(model, self.graph.vertex(vertex))
    }

    fn is_crossing(&self, model: &SourceModel, link: &Link) -> bool {
        let is_minus = |vertex| self.graph.vertex(vertex).minus;
        is_minus(link.to) && !is_minus(link.from) && self.block(model, link.from).is_some()
    }

    /// A block whose paths may cross to the minus strand is entered less often on that strand. This
    /// adds the derivative of the two strands' shares, and says whether there is such a block.
    fn add_strand_shares(&self, model: &SourceModel, counts: &mut [f64]) -> bool {
        let crossings = self.links().filter(|(_, l)| self.is_crossing(model, l));
        let mut entries: BTreeMap<_, Vec<_>> = crossings
            .map(|(_, link)| (self.block(model, link.from), Vec::new()))
            .collect();
        for (index, link) in self.links() {
            if link.from != BEGIN
                && self.block(model, link.from).is_none()
                && let Some(entries) = entries.get_mut(&self.block(model, link.to))
            {
                let strand = usize::from(self.graph.vertex(link.to).minus);
                entries.push((index, strand, link.probability));
            }
        }
        for entries in entries.values() {
            let (mut entered, mut sums) = (0.0, [0.0; 2]);
            for &(index, strand, probability) in entries {
                entered += counts[index];
                sums[strand] += probability;
            }
            let [plus, minus] = sums;
            for &(index, strand, probability) in entries.iter().filter(|_| plus > 0.0) {
                let expected = entered * probability / (plus + minus);
                counts[index] += expected * [minus / plus, -1.0][strand];
            }
        }
        !entries.is_empty()
    }

    /// Whether each vertex lies inside a word, a duration or a stretch on the minus strand.
    fn inside(&self) -> Vec<bool> {
        let mut inside = vec![false; self.graph.vertices.len()];
        for (_, link) in self.links().filter(|(_, link)| link.from != BEGIN) {
            let within_state = matches!(link.cause, Cause::Structure | Cause::Length { .. });
            inside[link.from as usize] = within_state || self.graph.vertex(link.from).minus;
        }
        inside
    }

    /// For each vertex that lies [`inside`](Self::inside), the paths that arrive less those that leave.
    fn stops(&self, counts: &[f64], arrives: impl Fn(&Link) -> bool) -> Vec<f64> {
        let mut flows = vec![(0.0, 0.0); self.graph.vertices.len()];
        for (index, link) in self.links() {
            flows[link.from as usize].1 += counts[index];
            flows[link.to as usize].0 += if arrives(link) { counts[index] } else { 0.0 };
        }
        (flows.into_iter().zip(self.inside()))
            .map(|((arrive, leave), inside)| if inside { excess(arrive, leave) } else { 0.0 })
            .collect()
    }

    /// Adds the links that paths are expected to go on to take, from the `stops` of one sign.
    ///
    /// Part of a word, of a duration or of a stretch on the minus strand is not a product of the
    /// model's parameters, but a sum of them over the ways to finish it.
    fn complete(&self, counts: &mut [f64], stops: &[f64], sign: f64) {
        let mut edges: Vec<Edge> = (0..)
            .zip(stops)
            .filter(|&(_, stops)| sign * stops > 0.0)
            .map(|(to, stops)| Edge {
                from: BEGIN,
                to,
                probability: sign * stops,
            })
            .collect();
        if edges.is_empty() {
            return;
        }
        let inside = self.inside();
        let onward = self.links().filter(|(_, link)| inside[link.from as usize]);
        for (_, link) in onward.clone() {
            let stays = inside[link.to as usize];
            let to = if stays { link.to } else { BEGIN };
            edges.push(Edge { to, ..link.edge() });
        }
        let Some(visits) = ln_visits(stops.len(), BEGIN, &edges) else {
            return;
        };
        for (index, link) in onward {
            let extra = visits[link.from as usize].exp() * link.probability;
            counts[index] += if extra.is_finite() { sign * extra } else { 0.0 };
        }
    }

    /// Gives each parameter the counts of its links and table entries.
    ///
    /// A visit to a node that emitted no symbol says nothing of a row, but it does settle a word.
    /// Such visits count if there are at least `fewest_unseen`.
    fn pool(
        &self,
        model: &SourceModel,
        links: &[f64],
        counts: &Counts,
        fewest_unseen: f64,
    ) -> ModelCounts {
        let mut total = ModelCounts::zeros(model);
        let mut visits = vec![0.0; self.graph.sources.len()];
        for (index, link) in self.links() {
            total.add(link.cause, links[index]);
            if let Kind::Node { source, .. } = self.graph.vertex(link.to).kind {
                visits[source as usize] += links[index];
            }
        }
        let mut emissions = counts.emissions.clone();
        for step in (0..visits.len()).filter(|&source| self.graph.sources[source].is_step()) {
            let unseen = excess(visits[step], emissions[step].iter().sum()).max(fewest_unseen);
            let row = &self.tables.emissions[step].probabilities;
            for (count, probability) in emissions[step].iter_mut().zip(row) {
                *count += unseen * probability;
            }
        }
        self.pool_emissions(model, &emissions, &mut total.emissions);
        total
    }

    /// For each state of the model, whether a path went through it, on either strand.
    pub fn visited_states(&self, counts: &Counts) -> Vec<bool> {
        let mut visited = vec![false; self.graph.ports.len()];
        let links = self.graph.links.iter().zip(self.link_counts(&counts.edges));
        for (link, _) in links.filter(|(_, count)| *count > 0.0) {
            for vertex in [link.from, link.to].map(|vertex| self.graph.vertex(vertex)) {
                visited[vertex.state] |= vertex.kind != Kind::Terminal;
            }
        }
        visited
    }

    fn pool_emissions(&self, model: &SourceModel, counts: &[Vec<f64>], pooled: &mut [Vec<f64>]) {
        let sources = &self.graph.sources;
        // Each use of an emission has its own `except`, so its counts are gathered on their own.
        let mut of_pattern: Vec<Vec<usize>> = vec![Vec::new(); self.patterns.len()];
        for (index, source) in sources.iter().enumerate() {
            of_pattern[source.pattern].push(index);
        }
        for (pattern, indexes) in self.patterns.iter().zip(of_pattern) {
            let emission = sources[pattern.source as usize].emission;
            let mut own = vec![0.0; pooled[emission].len()];
            for index in indexes {
                sources[index].pool(model, &counts[index], &mut own);
            }
            let written = model.emissions[emission].table.probabilities();
            add_rejected_draws(&mut own, written, &pattern.forbidden);
            for (total, count) in pooled[emission].iter_mut().zip(own) {
                *total += count;
            }
        }
    }
}
