//! A model with everything that the algorithms derive from it, and the settings of one call.

use super::arcs::Sources;
use super::emission::Emissions;
use super::emission::stage::Stager;
use super::evidence::{Evidence, NoPath};
use super::gaps::{Piece, between_gaps};
use super::kernel::across_positions::recurrence::Recurrence;
use super::kernel::best::{Best, WideBest};
use super::kernel::graph::Direction;
use super::kernel::semiring::Semiring;
use super::kernel::sum::{Sum, WideSum};
use super::mixing::Mixing;
use super::path_score::PathScorer;
use super::plan::Plan;
use super::silent::{self, Joining};
use super::workers::{self, Pool, room};
use crate::tables::Tables;
use crate::vector::Lanes;
use fearless_simd::Level;
use std::sync::{Arc, OnceLock};

/// Records are run in groups of this many, if their mean length is at most this.
const GROUP_RECORDS: usize = 256;
const LONGEST_GROUPED: usize = 1024;

type LazyPlan<R> = OnceLock<Option<Plan<R>>>;

pub struct Prepared {
    pub tables: Arc<Tables>,
    pub level: Level,
    pub emissions: Arc<Emissions>,
    pub pointers: Pool<Vec<Lanes>>,
    plans: (
        LazyPlan<Sum>,
        LazyPlan<WideSum>,
        LazyPlan<Best>,
        LazyPlan<WideBest>,
    ),
    mixing: OnceLock<Mixing>,
    sources: OnceLock<Sources>,
    scorers: [OnceLock<PathScorer>; 2],
}

impl Prepared {
    pub fn new(emissions: Emissions) -> Self {
        let (pointers, plans, mixing, sources, scorers) = Default::default();
        Self {
            tables: emissions.tables.clone(),
            level: emissions.level,
            emissions: Arc::new(emissions),
            pointers,
            plans,
            mixing,
            sources,
            scorers,
        }
    }

    pub fn mixing(&self) -> &Mixing {
        (self.mixing).get_or_init(|| Mixing::of(&self.tables, self.emissions.has_zeros()))
    }

    /// The edges into each vertex.
    pub fn sources(&self) -> &Sources {
        self.sources
            .get_or_init(|| Sources::likeliest_first(&self.tables))
    }

    /// Scores paths by their best silent routes.
    pub fn best_route_scorer(&self) -> &PathScorer {
        self.scorers[0].get_or_init(|| PathScorer::new(&self.emissions, Joining::BEST))
    }

    /// Scores paths by all their silent routes.
    pub fn all_routes_scorer(&self) -> &PathScorer {
        self.scorers[1].get_or_init(|| PathScorer::new(&self.emissions, Joining::SUM))
    }

    /// Whether a run through a piece may forget how it started, so that chunks are worth a try.
    pub fn forgets(&self, piece: &Piece) -> bool {
        piece.is_constrained() || !self.mixing().never_forgets
    }

    /// The work of `positions` steps, as [`workers`] counts it.
    pub fn work(&self, positions: usize) -> usize {
        let tracks = self.tables.tracks.len();
        positions
            .saturating_mul(self.tables.edges.len() + 4 * self.tables.nodes.len() * (1 + tracks))
    }
}

/// One call of an algorithm.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub model: &'a Prepared,
    /// The shortest run of `N` that is an assembly gap, or 0.
    pub gap: usize,
    /// Told each time that some more positions are done.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

impl<'a> Call<'a> {
    fn kernel<R: Semiring>(self, plan: &'a LazyPlan<R>) -> Option<Kernel<'a, R>> {
        let plan = plan.get_or_init(|| Plan::new(&self.model.emissions));
        Some(Kernel {
            model: self.model,
            plan: plan.as_ref()?,
            progress: self.progress,
        })
    }

    pub fn sum(self) -> Option<Kernel<'a, Sum>> {
        self.kernel(&self.model.plans.0)
    }

    pub fn wide_sum(self) -> Kernel<'a, WideSum> {
        (self.kernel(&self.model.plans.1)).expect("wide sums fit every model")
    }

    pub fn best(self) -> Option<Kernel<'a, Best>> {
        self.kernel(&self.model.plans.2)
    }

    pub fn wide_best(self) -> Kernel<'a, WideBest> {
        (self.kernel(&self.model.plans.3)).expect("wide costs fit every model")
    }

    /// The pieces of every record, in order.
    pub fn cut<'r>(self, records: &'r [Evidence<'r>]) -> Vec<Piece<'r>> {
        let tables = &self.model.tables;
        let has_gaps = tables.alphabet.is_nucleotide() && !tables.has_end;
        let gap = if has_gaps { self.gap } else { 0 };
        let mut pieces = Vec::with_capacity(records.len());
        for (index, record) in records.iter().enumerate() {
            let add = |range| pieces.push(Piece::new(record, index, range));
            between_gaps(record, tables.alphabet.any(), gap, add);
        }
        pieces
    }

    /// Whether a record's only paths lead from `begin` to `end` without a symbol.
    pub fn is_silent_route(self, record: &Evidence) -> bool {
        self.model.tables.has_end && record.is_empty() && !record.open_start && !record.open_end
    }

    /// What each record's ln P starts from, before its pieces are added: 0, unless it is empty and
    /// must go from `begin` to `end`.
    pub fn outcomes_before_pieces(
        self,
        records: &[Evidence],
        joining: Joining,
    ) -> Vec<Result<f64, NoPath>> {
        let tables = &self.model.tables;
        let silent = std::cell::LazyCell::new(|| {
            silent::reach(tables, &[(tables.begin(), 0.0)], joining)[tables.end() as usize]
        });
        let outcome = |record| match self.is_silent_route(record) {
            true if *silent == f64::NEG_INFINITY => Err(NoPath { position: 0 }),
            true => Ok(*silent),
            false => Ok(0.0),
        };
        records.iter().map(outcome).collect()
    }

    /// Runs many short records in groups, one thread for each, so that their set-up is parallel too.
    pub fn in_groups<T: Send>(
        self,
        records: &[Evidence],
        run: impl Fn(&[Evidence]) -> Vec<T> + Sync + Send,
    ) -> Vec<T> {
        let positions = records.iter().map(Evidence::len).sum();
        if records.len() < 2 * GROUP_RECORDS || positions / records.len() > LONGEST_GROUPED {
            return run(records);
        }
        let groups = records.chunks(GROUP_RECORDS).collect();
        let mut all = Vec::with_capacity(records.len());
        for group in workers::map(groups, self.model.work(positions), run) {
            all.extend(group);
        }
        all
    }
}

/// One call, with the model laid out for one semiring.
#[derive(Clone, Copy)]
pub struct Kernel<'a, R: Semiring> {
    pub model: &'a Prepared,
    pub plan: &'a Plan<R>,
    pub progress: &'a (dyn Fn(usize) + Sync),
}

impl<'a, R: Semiring> Kernel<'a, R> {
    /// Eight runs with lanes across positions. `rows` is the memory that they work in.
    pub fn recurrence(self, direction: Direction, rows: &'a mut Vec<R::Cell>) -> Recurrence<'a, R> {
        let layout = self.plan.layout(direction);
        let rows = room(rows, 2 * layout.height);
        Recurrence::new(self.plan.ring, self.model.level, layout, rows)
    }

    /// `constrained` tells whether any piece that it will be given has a constraint.
    pub fn stager(self, constrained: bool) -> Stager<'a, R> {
        Stager::new(&self.model.emissions, &self.plan.factors, constrained)
    }

    /// The work of one step with lanes across states, in dense edges of a step across positions.
    pub fn cost_across_states(self, direction: Direction) -> usize {
        let is_staged = !self.plan.factors.has_rows_by_code(&self.model.emissions);
        self.plan.state_layout(direction).cost + usize::from(is_staged) * self.plan.nodes
    }

    /// Whether one run alone is much faster with lanes across states than in one lane of eight.
    pub fn prefers_states(self) -> bool {
        3 * self.cost_across_states(Direction::Forward)
            < 2 * self.plan.layout(Direction::Forward).cost
    }
}

/// Evaluates `$run` with a narrow `$kernel` of sums, if `$may_be_narrow`. Where that gives `None`,
/// because the numbers left their range, it evaluates `$run` again with a wide one.
macro_rules! narrow_or_wide {
    ($call:expr, $may_be_narrow:expr, $kernel:ident => $run:expr) => {{
        let narrow = $call.sum().filter(|_| $may_be_narrow);
        narrow.and_then(|$kernel| $run).unwrap_or_else(|| {
            let $kernel = $call.wide_sum();
            $run.expect("wide sums have no limit")
        })
    }};
}
pub(super) use narrow_or_wide;
