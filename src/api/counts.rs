//! How often each transition is expected to be used.

use super::check::in_record;
use super::model::Model;
use crate::error::Error;
use crate::runtime::{Counts, Evidence};
use crate::tables::Tables;
use std::collections::BTreeMap;

/// One end of a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Vertex {
    Begin,
    /// An index into [`Tables::states`].
    State(usize),
    /// An index into [`Tables::silent`].
    Silent(usize),
    End,
}

/// The expected number of uses of each transition, given some records.
#[derive(Clone, Debug, PartialEq)]
pub struct TransitionCounts {
    /// ln P of all the records.
    pub ln_p: f64,
    /// By source and target. A step inside a state of several symbols leads from it to itself.
    pub counts: BTreeMap<(Vertex, Vertex), f64>,
}

impl Model {
    /// The expected count of each transition between states, over all the paths of a record.
    pub fn transition_counts<'a>(
        &self,
        record: impl Into<Evidence<'a>>,
    ) -> Result<TransitionCounts, Error> {
        self.transition_counts_all(&[record.into()])
    }

    /// [`transition_counts`](Self::transition_counts) summed over many records, which must all
    /// have a path.
    pub fn transition_counts_all(&self, records: &[Evidence]) -> Result<TransitionCounts, Error> {
        let tables = self.tables();
        let mut expected = Counts::zeros(tables);
        let outcomes = self.run(records, 1.0, |engine, _| {
            Ok(engine.expected_counts(records, &mut expected))
        })?;
        let (mut ln_p, mut counts) = (0.0, BTreeMap::new());
        for (index, outcome) in outcomes.into_iter().enumerate() {
            ln_p += outcome.map_err(|cause| {
                let error = self.no_path(records[index], None, cause);
                let message = in_record(index, records.len(), error);
                Error::NoPath { cause, message }
            })?;
        }
        for (edge, count) in tables.edges.iter().zip(expected.edges) {
            let ends = (vertex(tables, edge.from), vertex(tables, edge.to));
            *counts.entry(ends).or_default() += count;
        }
        Ok(TransitionCounts { ln_p, counts })
    }
}

impl TransitionCounts {
    /// The count of the transition from one of [`Tables::states`] straight to another.
    pub fn between(&self, from: usize, to: usize) -> f64 {
        let count = self.counts.get(&(Vertex::State(from), Vertex::State(to)));
        count.copied().unwrap_or(0.0)
    }
}

fn vertex(tables: &Tables, number: u32) -> Vertex {
    match tables.nodes.get(number as usize) {
        Some(node) => Vertex::State(node.state as usize),
        None if number == tables.begin() => Vertex::Begin,
        None if number == tables.end() => Vertex::End,
        None => Vertex::Silent(number as usize - tables.nodes.len()),
    }
}
