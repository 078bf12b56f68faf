//! `hmmc filter`.

use super::inputs::{ColumnFlags, Inputs};
use super::load::ModelFile;
use super::no_path::Skipped;
use super::{Failure, terminal};
use crate::api::FilterOptions;
use crate::formats::results::table::TableWriter;
use std::path::PathBuf;

/// Give the probability of each label given the past alone, and each observation's surprise
///
/// On a pipe, each row is written as soon as its observation has come. The surprise is
/// −ln P(the observation | those before it).
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hmmc filter casino.hmm --seq 31666626
  hmmc filter visits.hmm log.csv --by visit --next -o filtered.csv
  tail -n +1 -f sensor.csv | hmmc filter machine.hmm --only broken")]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    columns: ColumnFlags,
    /// Add the distribution of the next symbol, and the mean of each track's next value
    #[arg(long)]
    next: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let inputs = &args.inputs;
    let mut output = inputs.output(args.output.as_deref(), &[Some(&args.model.path)])?;
    let model = inputs.model(&args.model)?;
    let filter = model.filter_with(&FilterOptions {
        report: args.columns.report(),
        only: args.columns.only,
        next: args.next,
    })?;
    let mut skipped = Skipped::new(&model);
    if let Some(path) = inputs.only_pipe().filter(|_| model.tables().mask.is_none()) {
        inputs.threads.start(true);
        let (options, report) = (inputs.options(), |error| skipped.report(error));
        let warnings: Result<_, Failure> = filter.write_live(path, &options, &mut output, report);
        warnings?.iter().for_each(terminal::warning);
    } else {
        let (records, _) = inputs.open_for_table(&model, Some(true))?;
        let mut writer =
            TableWriter::new(model.tables(), filter.names().into(), filter.notations());
        inputs.run(records, &model, |records| {
            let outcomes = filter.write_table(records, &mut writer, &mut output);
            outcomes.map(|outcomes| skipped.check_all(records, outcomes))
        })?;
        writer.finish(&mut output)?;
    }
    skipped.finish(output)
}
