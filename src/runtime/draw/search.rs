//! The best path through any graph, with whole numbers for weights.

use super::scalar::{Column, Joiner};
use super::trace::Trace;
use crate::runtime::arcs::Arcs;
use crate::runtime::kernel::best::on_grid;

/// A path's worth, a whole number so that sums are exact, and its number in the [`Trace`].
///
/// Between two of one worth the lower number is the greater. Paths are numbered by their last
/// node, so that is the tie rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score(i128);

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

impl Joiner for Score {
    type Factor = i64;
    const ONE: i64 = 0;

    #[inline]
    fn join(column: &[Self], arcs: &[(u32, i64)]) -> Self {
        let paths = arcs
            .iter()
            .map(|&(from, worth)| column[from as usize].plus(worth));
        paths.max().filter(|best| best.exists()).unwrap_or_default()
    }
}

/// The worth of a positive probability: its logarithm in steps of the grid that Viterbi adds on.
pub fn worth(probability: f64) -> i64 {
    (on_grid(probability.ln()) * (1u64 << 32) as f64) as i64
}

/// A search for the best path through the pieces of a record.
pub struct Search<'a> {
    column: Column<'a, Score>,
    trace: &'a mut Trace,
    /// The best path through the pieces that are finished.
    finished: Score,
}

impl<'a> Search<'a> {
    pub fn new(arcs: &'a Arcs<i64>, trace: &'a mut Trace) -> Self {
        let mut column = Column::new(arcs);
        column.start(Score::START);
        Self {
            column,
            trace,
            finished: Score::START,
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
        self.column.advance(is_open, worth, |node, path, worth| {
            if path.exists() {
                let number = self.trace.extend(path.number(), node as u32);
                *path = Score::new(path.plus(worth).0 >> 32, number);
            }
        });
        self.trace.close_column(position)
    }

    /// Ends a piece, so that the next starts from `begin`. Returns whether any path is left.
    pub fn finish_piece(&mut self, is_open: bool) -> bool {
        self.finished = self.column.finish(is_open);
        self.column.start(self.finished);
        self.finished.exists()
    }

    /// The number of the best path.
    pub fn winner(self) -> u32 {
        self.finished.number()
    }
}
