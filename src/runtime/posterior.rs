//! The probability of each label at each position, given the whole sequence.

use super::blocks::{Block, Blocks};
use super::checkpoints::Checkpoints;
use super::evidence::{Evidence, NoPath};
use super::kernel::graph::Direction;
use super::prepared::Prepared;
use super::routes::Joining;
use super::shares::{Members, each_block};
use super::{Engine, workers};
use crate::tables::{Node, Tables};
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

/// The values in a task, whose digests wait in memory until their turn.
const TASK_VALUES: usize = 1 << 19;
/// What a row takes in a digest besides its values, in values: a name and a position.
const ROW_OVERHEAD: usize = 6;
/// The values behind one lock, while threads fill in a whole posterior.
const LOCKED_VALUES: usize = 1 << 14;

/// Which nodes each column of a posterior sums.
#[derive(Clone, Debug)]
pub struct Groups {
    /// Each node's column, if it has one.
    pub of_node: Vec<Option<u32>>,
    /// The number of columns.
    pub count: usize,
}

impl Groups {
    fn by(tables: &Tables, count: usize, group: impl Fn(&Node) -> u32) -> Self {
        Self {
            of_node: tables.nodes.iter().map(group).map(Some).collect(),
            count,
        }
    }

    /// A column for each of [`Tables::labels`].
    pub fn labels(tables: &Tables) -> Self {
        Self::by(tables, tables.labels.len(), |node| {
            tables.states[node.state as usize].label
        })
    }

    /// A column for each of [`Tables::states`].
    pub fn states(tables: &Tables) -> Self {
        Self::by(tables, tables.states.len(), |node| node.state)
    }

    /// A column for each of [`Tables::nodes`].
    pub fn nodes(tables: &Tables) -> Self {
        Self {
            of_node: (0..tables.nodes.len() as u32).map(Some).collect(),
            count: tables.nodes.len(),
        }
    }
}

/// The posteriors of consecutive positions of one record.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// An index into the records that were given.
    pub record: usize,
    /// The first row's position in its record, from 0.
    pub start: usize,
    /// One row of [`Groups::count`] values for each position.
    pub values: &'a [f64],
}

impl Engine {
    /// Every posterior of a sequence, one row a position, with zeros in gaps.
    pub fn posterior<'a>(
        &self,
        record: impl Into<Evidence<'a>>,
        groups: &Groups,
    ) -> Result<Vec<f64>, NoPath> {
        let record = record.into();
        let mut values = vec![0.0; record.symbols.len() * groups.count];
        let parts: Vec<_> = values.chunks_mut(LOCKED_VALUES).map(Mutex::new).collect();
        let copy = |rows: Rows| {
            let (mut at, mut rest) = (rows.start * groups.count, rows.values);
            while !rest.is_empty() {
                let mut part = parts[at / LOCKED_VALUES]
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner);
                let length = rest.len().min(LOCKED_VALUES - at % LOCKED_VALUES);
                part[at % LOCKED_VALUES..][..length].copy_from_slice(&rest[..length]);
                (at, rest) = (at + length, &rest[length..]);
            }
        };
        self.stream_posteriors(&[record], groups, copy, |()| ControlFlow::Continue(()))[0]?;
        drop(parts);
        Ok(values)
    }

    /// Streams posteriors in bounded memory, and returns each record's ln P.
    ///
    /// `prepare` digests a block of rows on any thread. `consume` takes the digests in order on the
    /// calling thread, and may stop the run, after which the results of later records mean nothing.
    /// Gaps and records without a path have no rows.
    pub fn stream_posteriors<T: Send>(
        &self,
        records: &[Evidence],
        groups: &Groups,
        prepare: impl Fn(Rows) -> T + Sync,
        mut consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Vec<Result<f64, NoPath>> {
        let model = &self.model;
        let pieces = self.cut(records);
        let mut outcomes = self.outcomes_before_pieces(records, Joining::SUM);
        let blocks = Blocks::new(model, &pieces, &mut outcomes);
        let members = Members::new(
            groups.count,
            |node| groups.of_node[node],
            model.tables.nodes.len(),
        );
        let digest_task = |task: Vec<Block>| {
            let mut digests: Vec<_> = task.iter().map(|_| (None, None)).collect();
            each_block(model, &task, &members, None, &mut |index, values, ln_p| {
                let Block {
                    piece, positions, ..
                } = &task[index];
                let rows = Rows {
                    record: piece.record,
                    start: piece.offset + positions.start,
                    values,
                };
                digests[index] = (
                    (!values.is_empty()).then(|| prepare(rows)),
                    outcome_of(model, &task[index], ln_p),
                );
            });
            digests
        };
        let work = model.work(pieces.iter().map(|piece| piece.len()).sum());
        workers::stream(
            blocks.tasks(TASK_VALUES / (groups.count + ROW_OVERHEAD) + 1),
            work,
            digest_task,
            |digests| {
                digests.into_iter().try_for_each(|(digest, scored)| {
                    if let Some((record, outcome)) = scored {
                        outcomes[record] = outcome;
                    }
                    digest.map_or(ControlFlow::Continue(()), &mut consume)
                })
            },
        );
        outcomes
    }
}

/// The record and the outcome of a block that was unscored until it gave `ln_p`.
pub fn outcome_of(
    model: &Prepared,
    block: &Block,
    ln_p: f64,
) -> Option<(usize, Result<f64, NoPath>)> {
    let find_cause = || {
        Checkpoints::new(
            model,
            &[block.piece],
            Direction::Forward,
            Some(block.piece.len()),
        )
        .outcomes[0]
    };
    block.unscored.then(|| {
        (
            block.piece.record,
            if ln_p > f64::NEG_INFINITY {
                Ok(ln_p)
            } else {
                find_cause()
            },
        )
    })
}
