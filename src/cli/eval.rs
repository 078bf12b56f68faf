//! `hmmc eval`.

use super::inputs::TableFlags;
use super::no_path::Skipped;
use super::output::Output;
use super::{Failure, load, terminal};
use crate::annotation::eval::EvalOptions;
use crate::api::{DecodeOptions, Model};
use crate::formats::Region;
use crate::formats::comparison::Side;
use crate::formats::results::summaries::{Format, evaluation};
use crate::formats::sequences::evidence;
use crate::formats::table::ReadOptions;
use crate::runtime::segments::Report;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  hmmc eval called.bed islands.bed --as island
  hmmc eval genes.gff3 reference.gff3 --only CDS --region chr1:2000001-4000000
  hmmc eval decoded.tsv --label-column tag
  hmmc eval tagger.hmm test.tsv --by sentence --label-column tag";

/// Judge predictions against the truth
///
/// Gives the accuracy if every position has a label. Then, for each name, it gives sensitivity,
/// precision and F1 by position, by overlap, by 3′ end and by exact feature.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The predictions: BED, GFF3, GTF, paths, a table from `decode`, or a model that decodes TRUTH; - is standard input
    predicted: PathBuf,
    /// The truth: BED, GFF3, GTF, paths or a table [default: the table of the predictions]
    #[arg(required_unless_present = "label_column")]
    truth: Option<PathBuf>,
    /// Compare only the intervals of this name
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Give every true interval this name, and compare only that
    #[arg(long = "as", value_name = "NAME")]
    rename: Option<String>,
    /// Compare only this stretch of one record, counted from 1 with both ends included
    #[arg(long, value_name = "NAME:FROM-TO")]
    region: Option<Region>,
    /// The shape of the output
    #[arg(long, value_enum, default_value_t = Format::Tsv)]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The column of TRUTH that has each row's true label
    #[arg(long, value_name = "NAME", help_heading = "Tables")]
    label_column: Option<String>,
    /// With a model: the column for its alphabet, or for its only track
    #[arg(long, value_name = "NAME", help_heading = "Tables")]
    column: Option<String>,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let read = ReadOptions {
        column: args.column.clone(),
        ..args.table.options()
    };
    let tracks = read.tracks.iter().map(|track| &track.path);
    let inputs = [&args.predicted]
        .into_iter()
        .chain(&args.truth)
        .chain(tracks);
    let output = Output::create(args.output.as_deref(), inputs.map(PathBuf::as_path))?;
    let is_model = (args.predicted.extension()).is_some_and(|it| it == "hmm" || it == "hmmc");
    let model = (is_model.then(|| load::runnable(&args.predicted, &[]))).transpose()?;
    let mut skipped = model.as_ref().map(Skipped::new);
    let [predicted, truth] = match model.as_ref().zip(skipped.as_mut()) {
        Some((model, skipped)) => args.decode(model, &read, skipped)?,
        None => args.read(&read)?,
    };
    let options = EvalOptions {
        only: args.only,
        rename: args.rename,
        region: None,
    };
    let outcome = predicted.judge(truth, args.region.as_ref(), options)?;
    outcome.notes.iter().for_each(terminal::note);
    outcome.warnings.iter().for_each(terminal::warning);
    output.finish_with(evaluation(&outcome.rows, args.format))?;
    skipped.map_or(Ok(()), Skipped::outcome)
}

impl Args {
    /// The predictions and the truth, from one file or two.
    fn read(&self, options: &ReadOptions) -> Result<[Side; 2], Failure> {
        let (by, column) = (options.by.as_deref(), self.label_column.as_deref());
        if options.column.is_some() || options.needs_whole_input() {
            let cause = "--column, --track and --bin are for a model in place of the predictions";
            return Err(Failure::usage(cause));
        }
        match (&*self.predicted, self.truth.as_deref()) {
            (path, None) => Ok(Side::read_both(path, column, by)?),
            (path, Some(truth)) if path == "-" && truth == "-" => Err(Failure::usage(
                "only one of the two files can be standard input",
            )),
            (path, Some(truth)) => {
                Ok([Side::read(path, None, by)?, Side::read(truth, column, by)?])
            }
        }
    }

    /// What a model predicts for the table of the truth, and that truth.
    fn decode(
        &self,
        model: &Model,
        options: &ReadOptions,
        skipped: &mut Skipped,
    ) -> Result<[Side; 2], Failure> {
        // The table is read twice, which a pipe does not allow.
        let is_file = |path: &&Path| *path != "-" && (path.is_file() || !path.exists());
        let (Some(path), Some(column)) =
            (self.truth.as_deref().filter(is_file), &self.label_column)
        else {
            return Err(Failure::usage(
                "to judge a model, give a table in a file, and its column of true labels with \
                 --label-column NAME; or judge what `hmmc decode` writes",
            ));
        };
        let mut truth = Side::read(path, Some(column), options.by.as_deref())?;
        truth.use_labels_of(model.tables());
        let decoder = model.decoder(&DecodeOptions {
            report: Some(Report::Labels),
            skip_ln_p: true,
            ..DecodeOptions::default()
        })?;
        let mut predicted = Side::new(decoder.names());
        model.read_all(&[path], options)?.for_each_batch(|batch| {
            batch.warnings.iter().for_each(terminal::warning);
            let outcomes = decoder.decode_all(&evidence(&batch.records))?;
            for (record, outcome) in batch.records.iter().zip(outcomes) {
                let paths = skipped.check(record, outcome).unwrap_or_default();
                predicted.push(record, paths.first());
            }
            Ok::<_, Failure>(())
        })?;
        Ok([predicted, truth])
    }
}
