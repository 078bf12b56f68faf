//! Model to tables, one file a transformation.
//!
//! The passes work on a graph in which each link stands for one choice of the model. That is what
//! lets one rule reverse words, durations and transitions alike for the minus strand, and one rule
//! carry counts back to them.

mod assemble;
mod builder;
mod counts;
mod emissions;
mod expand;
mod features;
mod fold;
mod graph;
mod mirror;
mod problems;
mod repeats;
mod share;
mod stationary;
mod visits;
mod words;

pub use counts::{ModelCounts, Trainable, TrainableTables};
pub use stationary::long_run_shares;

use crate::diagnostic::Diagnostic;
use crate::model::{Begin, SourceModel};
use crate::tables::{Pass, Tables};
use assemble::Unreachable;
use problems::Fallible;

/// The model as a plain HMM, with nothing optimized: what the reference algorithms run on.
#[derive(Debug)]
pub struct Unrolled(Tables);

impl std::ops::Deref for Unrolled {
    type Target = Tables;
    fn deref(&self) -> &Tables {
        &self.0
    }
}

pub fn unroll(model: &SourceModel) -> Result<Unrolled, Vec<Diagnostic>> {
    Ok(Unrolled(lower(model, Unreachable::Keep)?.tables.0))
}

/// The optimized tables of a model.
pub fn compile(model: &SourceModel) -> Result<Tables, Vec<Diagnostic>> {
    let mut tables = Trainable::new(model)?.tables.0;
    tables.edges.retain(|edge| edge.probability > 0.0);
    record(&mut tables, "drop unreachable states and zero edges");
    share::share_emissions(&mut tables);
    share::share_distributions(&mut tables);
    record(&mut tables, "share equal emissions");
    Ok(tables)
}

impl Trainable {
    pub fn new(model: &SourceModel) -> Result<Self, Vec<Diagnostic>> {
        lower(model, Unreachable::Drop)
    }
}

fn lower(model: &SourceModel, unreachable: Unreachable) -> Fallible<Trainable> {
    let (mut graph, patterns) = expand::expand(model)?;
    let linked = mirror::add_minus_strand(model, &mut graph).and_then(|()| match &model.begin {
        Begin::Stationary(span) => stationary::link_begin(model, &mut graph, span),
        Begin::Transitions(_) => Ok(()),
    });
    let emissions = match (linked, emissions::tables(model, &graph.sources)) {
        // A broken chain does not hide a broken emission.
        (Err(first), Err(second)) => return Err([first, second].concat()),
        (linked, emissions) => linked.and(emissions)?,
    };
    fold::fold_junctions(&mut graph);
    let (tables, numbers) = assemble::tables(model, &graph, emissions, unreachable)?;
    Ok(Trainable {
        tables: TrainableTables(tables),
        graph,
        numbers,
        patterns,
    })
}

fn record(tables: &mut Tables, name: &str) {
    tables.passes.push(Pass {
        name: name.to_owned(),
        nodes: tables.nodes.len(),
        silent: tables.silent.len(),
        edges: tables.edges.len(),
        emissions: tables.emissions.len(),
    });
}
