//! The calls that are timed. Only what is inside `time` counts.

use crate::case::{self, Case};
use crate::{Args, Result, time, training};
use hmmc::runtime::draw::Generator;
use hmmc::runtime::{Engine, Evidence, Groups, NoPath};
use hmmc::tables::{Codes, Tables};
use std::collections::HashMap;
use std::hint::black_box;
use std::ops::ControlFlow;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Operation {
    /// Write symbols.u32 and states.u32, drawn from the model.
    Draw,
    Generate,
    Forward,
    Viterbi,
    /// Every state's posterior at every position, handed over block by block.
    Posterior,
    /// The same, kept in one table for each record.
    PosteriorTable,
    /// A pass over the sequences, and the update of the model.
    BaumWelch,
    /// The same from an annotation, which gives the true path.
    Labelled,
}

pub struct Outcome {
    pub seconds: f64,
    pub ln_p: Option<f64>,
}

pub fn run(args: &Args, case: &Case, engine: &Engine) -> Result<Outcome> {
    let tables = engine.tables();
    let sequences = match args.operation {
        Operation::Draw | Operation::Generate => Vec::new(),
        _ => case.read("symbols.u32", tables.alphabet.code_count())?,
    };
    let records: Vec<Evidence> = sequences.iter().map(Evidence::from).collect();
    match args.operation {
        Operation::Draw | Operation::Generate => generate(args, case, tables),
        Operation::Forward => total(time(args, || engine.score_all(&records))),
        Operation::Viterbi => viterbi(args, engine, &records),
        Operation::Posterior => posterior(args, engine, &records),
        Operation::PosteriorTable => posterior_table(args, engine, &records),
        Operation::BaumWelch | Operation::Labelled => training::step(args, case, &sequences),
    }
}

fn total((seconds, scores): (f64, Vec<std::result::Result<f64, NoPath>>)) -> Result<Outcome> {
    let ln_p = Some(scores.into_iter().sum::<std::result::Result<_, _>>()?);
    Ok(Outcome { seconds, ln_p })
}

pub fn answer<T: bytemuck::Pod>(args: &Args, values: impl FnOnce() -> Vec<T>) -> Result<()> {
    let path = args.answer.as_ref();
    path.map_or(Ok(()), |path| case::write(path, &values()))
}

fn states<'a>(tables: &'a Tables, nodes: &'a Codes) -> impl Iterator<Item = u32> + 'a {
    let nodes = nodes.view().iter();
    nodes.map(|node| tables.nodes[node as usize].state)
}

fn generate(args: &Args, case: &Case, tables: &Tables) -> Result<Outcome> {
    let mut generators = HashMap::new();
    for &length in &case.lengths {
        let generator = || Generator::new(tables, Some(length));
        generators.entry(length).or_insert_with(generator);
    }
    let each = case
        .lengths
        .iter()
        .map(|length| generators[length].as_ref());
    let generators = each.collect::<std::result::Result<Vec<_>, _>>();
    let generators = generators.map_err(ToString::to_string)?;
    let (seconds, samples) = time(args, || {
        let numbered = generators.iter().zip(0..);
        let samples = numbered.map(|(generator, index)| generator.sample(args.seed, index));
        samples.collect::<std::result::Result<Vec<_>, _>>()
    });
    let samples = samples?;
    if let Operation::Draw = args.operation {
        let symbols = samples.iter().flat_map(|one| one.symbols.view().iter());
        case.write("symbols.u32", symbols)?;
        let paths = samples.iter().flat_map(|one| states(tables, &one.nodes));
        case.write("states.u32", paths)?;
    }
    let ln_p = None;
    Ok(Outcome { seconds, ln_p })
}

fn viterbi(args: &Args, engine: &Engine, records: &[Evidence]) -> Result<Outcome> {
    let (seconds, paths) = time(args, || engine.viterbi_all(records));
    answer(args, || {
        let found = paths.iter().flatten();
        let states = found.flat_map(|path| states(engine.tables(), &path.nodes));
        states.collect()
    })?;
    let scores = paths.into_iter().map(|path| Ok(path?.ln_p));
    total((seconds, scores.collect()))
}

fn posterior(args: &Args, engine: &Engine, records: &[Evidence]) -> Result<Outcome> {
    let groups = Groups::states(engine.tables());
    let mut kept = Vec::new();
    let timed = time(args, || {
        kept.clear();
        engine.stream_posteriors(
            records,
            &groups,
            |rows| {
                let values = black_box(rows.values);
                args.answer.is_some().then(|| values.to_vec())
            },
            |block| {
                kept.extend(block);
                ControlFlow::Continue(())
            },
        )
    });
    answer(args, || kept.concat())?;
    total(timed)
}

fn posterior_table(args: &Args, engine: &Engine, records: &[Evidence]) -> Result<Outcome> {
    let groups = Groups::states(engine.tables());
    let (seconds, tables) = time(args, || {
        let tables = records.iter().map(|&one| engine.posterior(one, &groups));
        tables.collect::<std::result::Result<Vec<_>, _>>()
    });
    let tables = tables?;
    answer(args, || tables.concat())?;
    let ln_p = None;
    Ok(Outcome { seconds, ln_p })
}
