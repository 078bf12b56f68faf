//! `hmmc decode`.

mod confidence;
mod filter;

use super::inputs::Inputs;
use super::names::Selection;
use super::no_path::Skipped;
use super::output::Output;
use super::{Failure, load, progress, seed};
use crate::formats::results::paths::{Call, Format, Found, LINE_BYTES, Part, Writer};
use crate::formats::sequences::{Record, evidence};
use crate::runtime::segments::{Report, Segmenter};
use crate::runtime::{Engine, Groups, NoPath, Path, draw};
use confidence::Columns;
use filter::Filter;
use rayon::prelude::*;
use std::collections::HashSet;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// About how much text, or how many symbols of short paths, one thread formats at a time.
const JOB_SIZE: usize = 1 << 16;
/// About the most text that a stretch of a path gives, with a line for each position.
const MOST_JOB_BYTES: usize = 2 << 20;
/// The positions of all the paths that `--best` or `--sample` hold at once, unless one record has
/// more.
const HELD_POSITIONS: usize = 1 << 22;
/// The most paths that `--best` or `--sample` give for a record, and the most positions in them.
const MOST_PATHS: usize = 1_000_000;
const MOST_POSITIONS: usize = 4_000_000_000;

/// Annotate sequences with the labels or features of their most likely path
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hmmc decode cpg_islands.hmm chr16.fa.gz --only island --min-length 200 --confidence
  hmmc decode genes.hmm genome.fa --format gff3 -o genes.gff3
  hmmc decode casino.hmm --seq 31666626 --best 3 --format path")]
pub struct Args {
    /// A .hmm source or a compiled .hmmc file
    model: PathBuf,
    #[command(flatten)]
    inputs: Inputs,
    /// How to choose the path
    #[arg(long, value_enum, default_value_t = Method::Viterbi)]
    method: Method,
    /// Report the N most likely paths
    #[arg(long, value_name = "N", conflicts_with = "sample")]
    best: Option<NonZeroUsize>,
    /// Report N paths drawn from the posterior
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// The seed for --sample [default: a fresh one]
    #[arg(long, value_name = "N", requires = "sample")]
    seed: Option<u64>,
    /// Report states instead of labels or features
    #[arg(long)]
    states: bool,
    /// Report only these labels or feature types
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    only: Vec<String>,
    /// Leave out segments of fewer symbols
    #[arg(long, value_name = "N")]
    min_length: Option<usize>,
    /// Add each segment's mean posterior; in BED, as a score from 0 to 1000
    #[arg(long)]
    confidence: bool,
    /// Leave out segments whose mean posterior is lower
    #[arg(long, value_name = "P", value_parser = parse_probability)]
    min_posterior: Option<f64>,
    /// How to write the paths
    #[arg(long, value_enum, default_value_t = Format::Bed)]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Method {
    /// The most likely path
    Viterbi,
    /// The likeliest label at each position; with features, the legal path that is right most often
    Posterior,
}

struct Decoder<'a> {
    args: &'a Args,
    engine: &'a Engine,
    segmenter: Segmenter<'a>,
    /// Present if posteriors are needed.
    columns: Option<Columns>,
    filter: Filter,
    writer: Writer,
    seed: u64,
}

/// A path, with the mean posterior of each of its segments if those are needed.
type Rated<'a> = (Call<'a>, Vec<f64>);

pub fn run(args: Args) -> Result<(), Failure> {
    args.check()?;
    let mut output = (args.inputs).output(args.output.as_deref(), &[Some(&args.model)])?;
    let passes = 1 + usize::from(args.needs_confidence());
    let engine = args.inputs.engine(load::tables(&args.model)?)?;
    let engine = engine.with_progress(move |symbols| progress::advance(symbols / passes));
    let decoder = Decoder::new(&args, &engine)?;
    output.set_header(decoder.writer.header());
    let mut skipped = Skipped::new(&engine.tables().alphabet);
    let mut names = HashSet::new();
    args.inputs.for_each_batch(engine.tables(), |records| {
        if args.format == Format::Gff3 {
            check_unique(records, &mut names)?;
        }
        for records in records.chunks(decoder.records_at_once(records)?) {
            let calls = decoder.calls(records, &mut skipped);
            decoder.write(&decoder.rate(calls), &mut output)?;
        }
        Ok(())
    })?;
    skipped.finish(output)
}

impl Args {
    fn path_count(&self) -> Option<usize> {
        self.best.or(self.sample).map(NonZeroUsize::get)
    }

    fn needs_confidence(&self) -> bool {
        self.confidence || self.min_posterior.is_some()
    }

    fn check(&self) -> Result<(), Failure> {
        let picks_segments =
            !self.only.is_empty() || self.min_length.is_some() || self.needs_confidence();
        let conflict = if self.method == Method::Posterior && self.path_count().is_some() {
            "--method posterior gives one answer, so it cannot go with --best or --sample"
        } else if self.format == Format::Path && picks_segments {
            "--format path writes every position, so it cannot go with --only, --min-length, \
             --confidence or --min-posterior"
        } else {
            return Ok(());
        };
        Err(Failure::Usage(conflict.into()))
    }
}

impl<'a> Decoder<'a> {
    fn new(args: &'a Args, engine: &'a Engine) -> Result<Self, Failure> {
        let tables = engine.tables();
        let reports: &[_] = if args.states || args.format == Format::Path {
            &[Report::States]
        } else if tables.features.is_empty() {
            &[Report::Labels]
        } else {
            &[Report::Features, Report::Labels]
        };
        let Selection { segmenter, kept } = Selection::new(tables, reports, &args.only)?;
        Ok(Self {
            args,
            engine,
            columns: (args.needs_confidence()).then(|| Columns::new(tables, segmenter.report())),
            filter: Filter {
                names: kept,
                min_length: args.min_length.unwrap_or(0),
                min_posterior: args.min_posterior.unwrap_or(0.0),
                shows_confidence: args.confidence,
            },
            writer: Writer::new(args.format, tables, segmenter.names()),
            segmenter,
            seed: args.sample.map_or(0, |_| seed::or_fresh(args.seed)),
        })
    }

    fn records_at_once(&self, records: &[Record]) -> Result<usize, Failure> {
        let longest = records.iter().max_by_key(|record| record.symbols.len());
        let (Some(count), Some(Record { name, symbols, .. })) = (self.args.path_count(), longest)
        else {
            return Ok(usize::MAX);
        };
        let most = MOST_PATHS.min(MOST_POSITIONS / symbols.len().max(1));
        if count > most {
            return Err(Failure::Fault(format!(
                "{count} paths through record `{name}` would take too much memory; ask for {most} at most"
            )));
        }
        Ok((HELD_POSITIONS / count / (symbols.len() + size_of::<Rated>())).max(1))
    }

    fn calls<'r>(&self, records: &'r [Record], skipped: &mut Skipped) -> Vec<Call<'r>> {
        let mut calls = Vec::with_capacity(records.len());
        if let Some(count) = self.args.path_count() {
            let outcomes: Vec<_> = records
                .par_iter()
                .map(|record| self.several_paths(record, count))
                .collect();
            for (record, outcome) in records.iter().zip(outcomes) {
                let paths = skipped.check(record, outcome).into_iter().flatten();
                calls.extend((1..).zip(paths).map(|(rank, path)| Call {
                    record,
                    path,
                    rank: Some(rank),
                }));
            }
        } else {
            for (record, outcome) in records.iter().zip(self.single_paths(records)) {
                calls.extend(skipped.check(record, outcome).map(|path| Call {
                    record,
                    path,
                    rank: None,
                }));
            }
        }
        calls
    }

    fn several_paths(&self, record: &Record, count: usize) -> Result<Vec<Path>, NoPath> {
        let symbols = (&record.symbols).into();
        match self.args.best {
            Some(_) => draw::best_paths(self.engine, symbols, count),
            None => draw::sample_paths(self.engine, symbols, count, self.seed, record.index),
        }
    }

    fn single_paths(&self, records: &[Record]) -> Vec<Result<Path, NoPath>> {
        let (engine, tables, records) = (self.engine, self.engine.tables(), &evidence(records));
        if self.args.method == Method::Viterbi {
            return match self.args.format {
                Format::Json => engine.viterbi_all(records),
                _ => engine.viterbi_unscored(records),
            };
        }
        let groups = match self.segmenter.report() {
            Report::States => Groups::states(tables),
            _ => Columns::new(tables, Report::Labels).groups,
        };
        if tables.features.is_empty() {
            draw::likeliest_groups(engine, records, &groups)
        } else {
            draw::likeliest_legal_paths(engine, records, &groups)
        }
    }

    fn rate<'r>(&self, calls: Vec<Call<'r>>) -> Vec<Rated<'r>> {
        let means = (self.columns.as_ref()).map_or_else(Vec::new, |columns| {
            columns.means(self.engine, &self.segmenter, &calls, &self.filter.names)
        });
        calls
            .into_iter()
            .zip(means.into_iter().chain(std::iter::repeat(Vec::new())))
            .collect()
    }

    /// Short paths are formatted many to a job, and a long one in many jobs.
    fn write(&self, paths: &[Rated], output: &mut Output) -> io::Result<()> {
        let length = |(call, _): &Rated| call.path.nodes.len();
        for alike in paths.chunk_by(|a, b| length(a).max(length(b)) <= JOB_SIZE) {
            if let [(long, _)] = alike
                && self.has_plain_lines(long)
            {
                self.write_plain_lines(long, output)?;
            } else if let [long] = alike {
                output.write_each(jobs(self.parts(long), Part::bytes), |parts, text| {
                    parts
                        .into_iter()
                        .for_each(|part| self.writer.push(&long.0, part, text));
                })?;
            } else {
                output.write_each(
                    jobs(alike.iter(), |path| length(path) + 1),
                    |paths, text| {
                        for path in paths {
                            self.parts(path)
                                .for_each(|part| self.writer.push(&path.0, part, text));
                        }
                    },
                )?;
            }
        }
        Ok(())
    }

    /// Whether a path's text is a line for each run, which depends on no other line.
    fn has_plain_lines(&self, call: &Call) -> bool {
        self.args.format == Format::Bed
            && self.segmenter.report() != Report::Features
            && self.columns.is_none()
            && call.rank.is_none()
    }

    /// Each job finds its own runs, which is twice as fast as passing them on as parts.
    fn write_plain_lines(&self, call: &Call, output: &mut Output) -> io::Result<()> {
        let stretch = MOST_JOB_BYTES / (call.record.name.len() + LINE_BYTES) + 1;
        let starts = (0..call.path.nodes.len()).step_by(stretch);
        output.write_each(starts, |start, text| {
            (self
                .segmenter
                .runs_starting_in(&call.path, start..start + stretch))
            .filter(|segment| self.filter.keeps_alone(segment))
            .for_each(|segment| self.writer.push_bed(call, &segment, None, text));
        })
    }

    fn parts<'p>(&'p self, (call, means): &'p Rated) -> impl Iterator<Item = Part> + 'p {
        let found = self
            .segmenter
            .segments(&call.path)
            .enumerate()
            .map(|(index, segment)| Found {
                segment,
                index,
                confidence: means.get(index).copied(),
            });
        self.writer
            .parts(call, self.filter.apply(found, self.segmenter.report()))
    }
}

/// Gathers items until their sizes come to [`JOB_SIZE`].
fn jobs<T>(
    mut items: impl Iterator<Item = T>,
    size: impl Fn(&T) -> usize,
) -> impl Iterator<Item = Vec<T>> {
    std::iter::from_fn(move || {
        let (mut job, mut total) = (Vec::new(), 0);
        while total < JOB_SIZE
            && let Some(item) = items.next()
        {
            total += size(&item);
            job.push(item);
        }
        Some(job).filter(|job| !job.is_empty())
    })
}

fn check_unique(records: &[Record], names: &mut HashSet<String>) -> Result<(), Failure> {
    match records
        .iter()
        .find(|record| !names.insert(record.name.clone()))
    {
        None => Ok(()),
        Some(record) => Err(Failure::Fault(format!(
            "two records are named `{}`, which GFF3 cannot tell apart; rename one, or write BED",
            record.name
        ))),
    }
}

fn parse_probability(text: &str) -> Result<f64, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|number| (0.0..=1.0).contains(number));
    number.ok_or("a probability is a number from 0 to 1")
}
