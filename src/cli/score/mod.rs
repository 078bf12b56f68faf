//! `hmmc score`.

mod known;

use super::inputs::Inputs;
use super::output::Output;
use super::{Failure, load, terminal};
use crate::api::{Model, Score};
use crate::cli::load::ModelFile;
use crate::error::Error;
use crate::formats::results::jobs::{keep, write_each};
use crate::formats::results::summaries::{Format, Scores, Total};
use crate::formats::sequences::{Record, evidence};
use known::Known;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// The rows that one thread formats at a time.
const JOB_ROWS: usize = 1 << 10;
/// The most records of a batch that get a warning.
const SHOWN_ZEROS: usize = 5;

/// Give ln P of each sequence, and its log-odds in bits against a null model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hmmc score casino.hmm rolls.fa
  hmmc score gc_rich.hmm --seq GCAAATGC --path PPPPPPPP
  hmmc score island.hmm genome.fa --null background.hmm --window 500 --step 100
  hmmc score cpg_islands.hmm chr16.fa.gz --labels islands.bed --as island")]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    inputs: Inputs,
    /// Measure log-odds against this model, instead of the model's own `null`
    #[arg(long, value_name = "MODEL")]
    null: Option<PathBuf>,
    /// Score this path only: a state or a label for each symbol
    #[arg(long, value_name = "STATES", allow_hyphen_values = true, conflicts_with_all = ["labels", "label_column", "window"])]
    path: Option<String>,
    #[command(flatten)]
    labelling: super::labelling::Labelling,
    /// Score each window of N symbols as a sequence of its own
    #[arg(long, value_name = "N", conflicts_with_all = ["labels", "label_column"])]
    window: Option<NonZeroUsize>,
    /// Start a window every N symbols [default: the window's length]
    #[arg(long, value_name = "N", requires = "window")]
    step: Option<NonZeroUsize>,
    /// Give one row for all the records, with the number of free parameters, AIC and BIC
    #[arg(long, conflicts_with = "window")]
    total: bool,
    /// How to write the scores
    #[arg(long, value_enum, default_value_t = Format::Tsv)]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let (inputs, labelling) = (&args.inputs, &args.labelling);
    let others = [
        Some(&*args.model.path),
        args.null.as_deref(),
        labelling.labels.as_deref(),
    ];
    let mut output = inputs.output(args.output.as_deref(), &others)?;
    let mut model = inputs.model(&args.model)?;
    if let Some(null) = &args.null {
        model = model.with_null(&load::runnable(null, &[])?)?;
    }
    let mut known = Known::new(args.path.as_deref(), labelling, &model)?;
    let table = Scores::new(args.format, args.window.is_some(), model.has_null());
    let mut total = args.total.then(Total::default);
    if !args.total {
        output.set_header(table.header());
    }
    let records = inputs.open_labelled(&model, labelling.label_column.clone())?;
    inputs.run(records, &model, |records| {
        if let Some(size) = args.window {
            let (step, mut written) = (args.step.unwrap_or(size), Ok(()));
            let all = Vec::from_iter(records);
            model.stream_windows(&evidence(records), size.get(), step.get(), |scores| {
                keep(&mut written, write(&table, &scores, &all, &mut output))
            })?;
            return Ok(written?);
        }
        let each = records
            .iter()
            .zip(known.evidence(records, inputs.region.is_some())?);
        let (records, evidence): (Vec<_>, Vec<_>) =
            each.filter_map(|(record, it)| Some((record, it?))).unzip();
        let scores = model.log_odds_all(&evidence)?;
        explain_zeros(&model, &scores, &records);
        match &mut total {
            Some(total) => {
                (scores.iter()).for_each(|it| total.add(it.range.len(), it.ln_p, it.bits))
            }
            None => write(&table, &scores, &records, &mut output)?,
        }
        Ok(())
    })?;
    known.finish()?;
    match total {
        Some(total) => output.finish_with(total.text(model.free_parameters()?, args.format)),
        None => output.finish(),
    }
}

/// Names the row of a table that gives its record the probability 0.
fn explain_zeros(model: &Model, scores: &[Score], records: &[&Record]) {
    let zeros = scores.iter().filter(|it| it.ln_p == f64::NEG_INFINITY);
    let zeros = zeros.map(|score| records[score.record]);
    for record in zeros.filter(|it| it.origin().is_some()).take(SHOWN_ZEROS) {
        if let Err(Error::NoPath { cause, .. }) = model.decode(record) {
            terminal::warning(model.no_path_in(record, cause));
        }
    }
}

fn write(
    table: &Scores,
    scores: &[Score],
    records: &[&Record],
    output: &mut Output,
) -> io::Result<()> {
    write_each(output, scores.chunks(JOB_ROWS), |scores, text| {
        for it in scores {
            table.push(records[it.record], &it.range, it.ln_p, it.bits, text);
        }
    })
}
