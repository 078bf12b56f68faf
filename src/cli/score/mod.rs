//! `hmmc score`.

mod known;
mod null;

use super::inputs::Inputs;
use super::output::Output;
use super::{Failure, load, progress};
use crate::formats::results::scores::{Score, Table};
use crate::formats::sequences::Record;
use crate::runtime::{Engine, Evidence};
use known::Known;
use null::Null;
use std::f64::consts::LN_2;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;

/// The most windows, and symbols in them, that are scored at once.
const WINDOWS_AT_ONCE: usize = 1 << 14;
const WINDOW_SYMBOLS_AT_ONCE: usize = 1 << 24;
/// The rows that one thread formats at a time.
const JOB_ROWS: usize = 1 << 10;

/// Give ln P of each sequence, and its log-odds in bits against a null model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hmmc score casino.hmm rolls.fa
  hmmc score gc_rich.hmm --seq GCAAATGC --path PPPPPPPP
  hmmc score island.hmm genome.fa --null background.hmm --window 500 --step 100
  hmmc score cpg_islands.hmm chr16.fa.gz --labels islands.bed --as island")]
pub struct Args {
    /// A .hmm source or a compiled .hmmc file
    model: PathBuf,
    #[command(flatten)]
    inputs: Inputs,
    /// Measure log-odds against this model, instead of the model's own `null`
    #[arg(long, value_name = "MODEL")]
    null: Option<PathBuf>,
    /// Score this path only: a state or a label for each symbol
    #[arg(long, value_name = "STATES", allow_hyphen_values = true, conflicts_with_all = ["labels", "window"])]
    path: Option<String>,
    /// Score only the paths that fit this annotation: BED, GFF3, GTF or paths
    #[arg(long, value_name = "FILE", conflicts_with = "window")]
    labels: Option<PathBuf>,
    /// Give every interval of --labels this name
    #[arg(long = "as", value_name = "NAME", requires = "labels")]
    rename: Option<String>,
    /// Let the positions that --labels leaves uncovered take any state
    #[arg(long, requires = "labels")]
    incomplete: bool,
    /// Score each window of N symbols as a sequence of its own
    #[arg(long, value_name = "N")]
    window: Option<NonZeroUsize>,
    /// Start a window every N symbols [default: the window's length]
    #[arg(long, value_name = "N", requires = "window")]
    step: Option<NonZeroUsize>,
    /// How to write the scores
    #[arg(long, value_enum, default_value_t = Format::Tsv)]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A header, then a row for each record or window
    Tsv,
    /// A line of JSON for each record or window
    Json,
}

struct Scorer<'a> {
    engine: &'a Engine,
    null: Option<Null>,
    table: Table,
    output: Output,
}

/// Symbols of a record, and where in [`Record::symbols`] they start.
struct Stretch<'a> {
    record: &'a Record,
    start: usize,
    evidence: Evidence<'a>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let others = [
        Some(&*args.model),
        args.null.as_deref(),
        args.labels.as_deref(),
    ];
    let mut output = args.inputs.output(args.output.as_deref(), &others)?;
    let mut engine = args.inputs.engine(load::tables(&args.model)?)?;
    if args.window.is_none() {
        engine = engine.with_progress(progress::advance);
    }
    let null = Null::new(args.null.as_deref(), engine.tables(), &args.inputs)?;
    let mut known = Known::new(&args, engine.tables())?;
    let table = Table {
        json: args.format == Format::Json,
        windows: args.window.is_some(),
    };
    output.set_header(table.header(null.is_some()));
    let mut scorer = Scorer {
        engine: &engine,
        null,
        table,
        output,
    };
    args.inputs
        .for_each_batch(engine.tables(), |records| match args.window {
            Some(size) => {
                scorer.write_windows(records, size.get(), args.step.unwrap_or(size).get())
            }
            None => {
                let whole = |(record, evidence)| Stretch {
                    record,
                    start: 0,
                    evidence,
                };
                scorer.write(
                    &known
                        .evidence(records)?
                        .into_iter()
                        .map(whole)
                        .collect::<Vec<_>>(),
                )
            }
        })?;
    known.finish()?;
    scorer.output.finish()
}

impl Scorer<'_> {
    fn write_windows(
        &mut self,
        records: &[Record],
        size: usize,
        step: usize,
    ) -> Result<(), Failure> {
        let mut stretches = records.iter().flat_map(|record| {
            windows(record.symbols.len(), size, step).map(move |range| Stretch {
                record,
                start: range.start,
                evidence: record.symbols.view().slice(range).into(),
            })
        });
        let at_once = (WINDOW_SYMBOLS_AT_ONCE / size).clamp(1, WINDOWS_AT_ONCE);
        loop {
            let some: Vec<_> = stretches.by_ref().take(at_once).collect();
            if some.is_empty() {
                return Ok(());
            }
            self.write(&some)?;
            progress::advance(
                some.iter()
                    .map(|window| window.evidence.symbols.len().min(step))
                    .sum(),
            );
        }
    }

    fn write(&mut self, stretches: &[Stretch]) -> Result<(), Failure> {
        let evidence: Vec<_> = stretches.iter().map(|stretch| stretch.evidence).collect();
        let ln_p = ln_p_of(self.engine, &evidence);
        let null_ln_p = self
            .null
            .as_ref()
            .map(|null| null.score_all(&evidence))
            .transpose()?;
        let table = self.table;
        self.output
            .write_each((0..stretches.len()).step_by(JOB_ROWS), |first, text| {
                for (index, stretch) in stretches.iter().enumerate().skip(first).take(JOB_ROWS) {
                    let start = stretch.record.offset + stretch.start;
                    let score = Score {
                        sequence: &stretch.record.name,
                        range: start..start + stretch.evidence.symbols.len(),
                        ln_p: ln_p[index],
                        bits: null_ln_p
                            .as_ref()
                            .map(|null| bits(ln_p[index], null[index])),
                    };
                    table.push(&score, text);
                }
            })?;
        Ok(())
    }
}

fn ln_p_of(engine: &Engine, sequences: &[Evidence]) -> Vec<f64> {
    let outcomes = engine.score_all(sequences).into_iter();
    outcomes
        .map(|outcome| outcome.unwrap_or(f64::NEG_INFINITY))
        .collect()
}

/// What the model cannot emit scores `-inf`, even if the null cannot emit it either.
fn bits(ln_p: f64, null_ln_p: f64) -> f64 {
    if ln_p == f64::NEG_INFINITY {
        ln_p
    } else {
        (ln_p - null_ln_p) / LN_2
    }
}

/// Windows go on until one reaches the end of the record, which may cut that one short.
fn windows(length: usize, size: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = (0..length).step_by(step);
    let count = length.saturating_sub(size).div_ceil(step) + 1;
    starts
        .take(count)
        .map(move |start| start..length.min(start.saturating_add(size)))
}
