//! The arithmetic of the best path, and of the best few.

use super::sweep::{Graph, Semiring, Sweep};
use super::trace::Trace;
use crate::runtime::kernel::best::on_grid;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

/// A path's worth, a whole number so that sums are exact, and its number in the [`Trace`].
///
/// Between two of one worth the lower number is the greater. Paths are numbered by their last
/// node and then by their rank there, so that is the tie rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(i128);

impl Score {
    const START: Self = Self::new(0, 0);
    /// Far enough below every path that adding to it leaves it so.
    const NONE: Self = Self(i128::MIN / 2);

    const fn new(worth: i128, number: u32) -> Self {
        Self(worth << 32 | !number as i128)
    }

    fn number(self) -> u32 {
        !(self.0 as u32)
    }

    fn plus(self, worth: i64) -> Self {
        Self(self.0 + (i128::from(worth) << 32))
    }

    fn exists(self) -> bool {
        self.0 > i128::MIN / 4
    }
}

impl Default for Score {
    fn default() -> Self {
        Self::NONE
    }
}

/// The worth of a positive probability: its logarithm in steps of the grid that Viterbi adds on.
pub fn worth(probability: f64) -> i64 {
    (on_grid(probability.ln()) * (1u64 << 32) as f64) as i64
}

/// A semiring whose cells hold the best paths that reach them.
pub trait Ranking: Semiring<Factor = i64> + Clone {
    /// The path of no symbols.
    fn start() -> Self::Value;
    /// A cell's paths, best first.
    fn paths(value: &mut Self::Value) -> &mut [Score];
}

/// Keeps the best path.
#[derive(Clone)]
pub struct Best;

impl Semiring for Best {
    type Value = Score;
    type Factor = i64;
    const ONE: i64 = 0;

    #[inline]
    fn gather(&mut self, column: &[Score], arcs: &[(u32, i64)], into: &mut Score) {
        let paths = arcs
            .iter()
            .map(|&(from, worth)| column[from as usize].plus(worth));
        *into = paths.max().filter(|best| best.exists()).unwrap_or_default();
    }
}

impl Ranking for Best {
    fn start() -> Score {
        Score::START
    }

    #[inline]
    fn paths(value: &mut Score) -> &mut [Score] {
        if value.exists() {
            std::slice::from_mut(value)
        } else {
            &mut []
        }
    }
}

/// Keeps the best few paths. One that arrives by several silent routes counts once.
#[derive(Clone)]
pub struct BestFew {
    count: usize,
    /// The next path of each arc, with the arc's index and the path's rank.
    heads: BinaryHeap<(Score, u32, u32)>,
    /// For each path's number, the last `round` that took it.
    taken: Vec<u64>,
    round: u64,
}

impl BestFew {
    pub fn new(count: usize) -> Self {
        Self {
            count,
            heads: BinaryHeap::new(),
            taken: Vec::new(),
            round: 0,
        }
    }
}

impl Semiring for BestFew {
    type Value = Vec<Score>;
    type Factor = i64;
    const ONE: i64 = 0;

    fn gather(&mut self, column: &[Vec<Score>], arcs: &[(u32, i64)], into: &mut Vec<Score>) {
        into.clear();
        if let &[(from, worth)] = arcs {
            return into.extend(column[from as usize].iter().map(|path| path.plus(worth)));
        }
        let head = |arc: u32, rank: u32| {
            let (from, worth) = arcs[arc as usize];
            Some((
                column[from as usize].get(rank as usize)?.plus(worth),
                arc,
                rank,
            ))
        };
        self.round += 1;
        self.heads.clear();
        self.heads
            .extend((0..arcs.len() as u32).filter_map(|arc| head(arc, 0)));
        while into.len() < self.count
            && let Some(mut top) = self.heads.peek_mut()
        {
            let (path, arc, rank) = *top;
            let number = path.number() as usize;
            if number >= self.taken.len() {
                self.taken.resize(number + 1, 0);
            }
            if std::mem::replace(&mut self.taken[number], self.round) != self.round {
                into.push(path);
            }
            match head(arc, rank + 1) {
                Some(next) => *top = next,
                None => drop(PeekMut::pop(top)),
            }
        }
    }
}

impl Ranking for BestFew {
    fn start() -> Vec<Score> {
        vec![Score::START]
    }

    fn paths(value: &mut Vec<Score>) -> &mut [Score] {
        value
    }
}

/// A search for the best paths through the pieces of a record.
pub struct Search<'a, R: Ranking> {
    sweep: Sweep<'a, R>,
    trace: &'a mut Trace,
    /// The best paths through the pieces that are finished.
    finished: R::Value,
}

impl<'a, R: Ranking> Search<'a, R> {
    pub fn new(graph: &'a Graph<i64>, ranking: R, trace: &'a mut Trace) -> Self {
        let mut sweep = Sweep::new(graph, ranking);
        sweep.start(R::start());
        Self {
            sweep,
            trace,
            finished: R::start(),
        }
    }

    /// Takes the paths over one position, given the worth of each node that is allowed there.
    /// Returns whether any is left.
    pub fn advance(
        &mut self,
        position: usize,
        is_open: bool,
        worth: impl Fn(usize) -> Option<i64>,
    ) -> bool {
        self.sweep.advance(is_open, worth, |node, value, worth| {
            for path in R::paths(value) {
                let number = self.trace.extend(path.number(), node as u32);
                *path = Score::new(path.plus(worth).0 >> 32, number);
            }
        });
        self.trace.close_column(position)
    }

    /// Ends a piece, so that the next starts from `begin`. Returns whether any path is left.
    pub fn finish_piece(&mut self, is_open: bool) -> bool {
        self.finished = self.sweep.finish(is_open);
        self.sweep.start(self.finished.clone());
        !R::paths(&mut self.finished).is_empty()
    }

    /// The numbers of the best paths, best first.
    pub fn winners(mut self) -> Vec<u32> {
        R::paths(&mut self.finished)
            .iter()
            .map(|path| path.number())
            .collect()
    }
}
