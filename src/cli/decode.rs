//! `hmmc decode`.

use super::inputs::Inputs;
use super::load::ModelFile;
use super::no_path::Skipped;
use super::{Failure, seed};
use crate::api::{DecodeMethod, DecodeOptions, Decoder};
use crate::formats::results::jobs::keep;
use crate::formats::results::paths::{Call, Format, Writer};
use crate::formats::results::table::{TableWriter, path_columns};
use crate::formats::sequences::{Record, evidence};
use crate::runtime::segments::{Decoded, Report};
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// Annotate sequences with the labels or features of their most likely path
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hmmc decode cpg_islands.hmm chr16.fa.gz --only island --min-length 200 --confidence
  hmmc decode genes.hmm genome.fa --train --format gff3 -o genes.gff3
  hmmc decode genes.hmm plasmid.fa --circular --format protein
  hmmc decode casino.hmm --seq 31666626 --best 3 --format path
  hmmc decode elk.hmm steps.csv --by id -o labelled.csv")]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    inputs: Inputs,
    /// First adapt the model's numbers to the input, without labels
    #[arg(long)]
    train: bool,
    /// Read each record as a circle, so that a segment may cross its origin
    #[arg(long, conflicts_with = "region")]
    circular: bool,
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
    /// Report states, and the silent states between them as segments of length 0
    #[arg(long)]
    silent: bool,
    /// Report only these labels or feature types
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    only: Vec<String>,
    /// Leave out segments of fewer positions: symbols, rows or bins
    #[arg(long, value_name = "N")]
    min_length: Option<usize>,
    /// Add each segment's mean posterior; in BED, as a score from 0 to 1000
    #[arg(long)]
    confidence: bool,
    /// Leave out segments whose mean posterior is lower
    #[arg(long, value_name = "P")]
    min_posterior: Option<f64>,
    /// How to write the paths [default: table for a table without genome coordinates, or else bed]
    #[arg(long, value_enum)]
    format: Option<Format>,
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

pub fn run(args: Args) -> Result<(), Failure> {
    args.check()?;
    let mut output = (args.inputs).output(args.output.as_deref(), &[Some(&args.model.path)])?;
    let mut model = args.inputs.model(&args.model)?;
    (args.format.iter()).try_for_each(|format| format.check(model.tables()))?;
    let wants_table = (args.format.map(|it| it == Format::Table))
        .or((args.silent || args.circular).then_some(false));
    let (mut records, is_table) = (args.inputs).open_for_table(&model, wants_table)?;
    let format = (args.format).unwrap_or(if is_table { Format::Table } else { Format::Bed });
    let options = args.options(format);
    if args.train {
        // A wrong option is reported before the work of training.
        model.decoder(&options)?;
        args.inputs.threads.start(false);
        model = model.adapt(records.hold_all()?)?;
    }
    let decoder = model.decoder(&options)?;
    let mut skipped = Skipped::new(&model);
    if is_table {
        let count = args.best.or(args.sample).map(NonZeroUsize::get);
        let columns = path_columns(count, args.confidence);
        let mut writer = TableWriter::new(model.tables(), columns, Vec::new());
        let mut all_paths = |records: &[Record]| {
            let mut all = Vec::with_capacity(records.len());
            decode(&decoder, records, &mut skipped, |some| {
                all.extend(some.into_iter().map(|(_, paths)| paths));
                Ok(())
            })
            .map(|()| all)
        };
        args.inputs.run(records, &model, |records| {
            let names = decoder.names();
            writer.write_paths(records, names, args.confidence, &mut output, &mut all_paths)
        })?;
        writer.finish(&mut output)?;
    } else {
        let mut writer = Writer::new(format, model.tables(), decoder.names());
        output.set_header(writer.header());
        args.inputs.run(records, &model, |records| {
            decode(&decoder, records, &mut skipped, |some| {
                let mut calls = Vec::with_capacity(some.len());
                for (record, paths) in some {
                    calls.extend(paths.into_iter().map(|path| Call { record, path }));
                }
                writer.write(&calls, &mut output)
            })
        })?;
    }
    skipped.finish(output)
}

/// Gives `take` some records at a time, each with its paths. One that is skipped has none.
fn decode<'r>(
    decoder: &Decoder,
    records: &'r [Record],
    skipped: &mut Skipped,
    mut take: impl FnMut(Vec<(&'r Record, Vec<Decoded>)>) -> io::Result<()>,
) -> Result<(), Failure> {
    let first = records.first().map_or(0, |record| record.index);
    let (mut waiting, mut taken) = (records.iter(), Ok(()));
    decoder.stream(&evidence(records), first, |outcomes| {
        let paths =
            |(outcome, record)| (record, skipped.check(record, outcome).unwrap_or_default());
        let some = outcomes.into_iter().zip(&mut waiting).map(paths);
        keep(&mut taken, take(some.collect()))
    })?;
    Ok(taken?)
}

impl Args {
    fn options(&self, format: Format) -> DecodeOptions {
        let method = match (self.best, self.sample, self.method) {
            (Some(count), ..) => DecodeMethod::Best(count.get()),
            (_, Some(count), _) => DecodeMethod::Sample {
                count: count.get(),
                seed: seed::or_fresh(self.seed),
            },
            (.., Method::Viterbi) => DecodeMethod::Viterbi,
            (.., Method::Posterior) => DecodeMethod::Posterior,
        };
        DecodeOptions {
            method,
            report: match format {
                _ if self.silent => Some(Report::AllStates),
                _ if self.states || format == Format::Path => Some(Report::States),
                Format::Table if self.only.is_empty() => Some(Report::Labels),
                _ => None,
            },
            only: self.only.clone(),
            min_length: self.min_length.unwrap_or(0),
            min_posterior: self.min_posterior,
            confidence: self.confidence,
            skip_ln_p: format != Format::Json,
            circular: self.circular,
        }
    }

    fn check(&self) -> Result<(), Failure> {
        let picks_segments = !self.only.is_empty()
            || self.min_length.is_some()
            || self.confidence
            || self.min_posterior.is_some();
        let is_coding = matches!(self.format, Some(Format::Cds | Format::Protein));
        let shows_silent = matches!(
            self.format,
            None | Some(Format::Bed | Format::Path | Format::Json)
        );
        let conflict = if self.method == Method::Posterior && self.best.or(self.sample).is_some() {
            "--method posterior gives one answer, so it cannot go with --best or --sample"
        } else if self.format == Some(Format::Path) && picks_segments {
            "--format path writes every position, so it cannot go with --only, --min-length, \
             --confidence or --min-posterior"
        } else if is_coding && (self.states || !self.only.is_empty()) {
            "--format protein and --format cds write each whole CDS, so they cannot go with \
             --only or --states"
        } else if self.circular && self.format == Some(Format::Table) {
            "--circular cannot go with --format table; --format path gives each position's state"
        } else if self.silent && !shows_silent {
            "a silent state has no position, so --silent needs --format bed, path or json"
        } else {
            return Ok(());
        };
        Err(Failure::usage(conflict))
    }
}
