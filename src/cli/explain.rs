//! `hmmc explain`.

use super::Failure;
use super::inputs::Inputs;
use super::load::ModelFile;
use super::output::Output;
use super::picture::{format_of, picture_output};
use crate::api::Model;
use crate::formats::sequences::Record;
use crate::render::explain::{ExplainOptions, Method, Scale};
use std::path::PathBuf;

/// Work through an algorithm on one short sequence, as one would by hand
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hmmc explain casino.hmm --seq 316664
  hmmc explain casino.hmm --seq 316664 --method forward -o forward.svg
  hmmc explain casino.hmm --seq 316664 --path FFLLLF")]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    inputs: Inputs,
    /// The table to fill in [default: viterbi]
    #[arg(long, value_enum, alias = "table")]
    method: Option<Method>,
    /// Write out the product for this path: a state or a label for each symbol
    #[arg(long, value_name = "STATES", allow_hyphen_values = true)]
    path: Option<String>,
    /// Write probabilities as they are, or as logarithms
    #[arg(long, value_enum, default_value_t = Scale::Probability)]
    scale: Scale,
    /// Give every state of a large model a row, and not only the likeliest
    #[arg(long)]
    all: bool,
    /// What to write [default: as the file's name says, or text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this .txt, .json, .svg or .png file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "txt")]
    Text,
    Json,
    Svg,
    Png,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let output = args.output.as_deref();
    let format = format_of(args.format, output)?.unwrap_or(Format::Text);
    let model = args.inputs.model(&args.model)?;
    let record = only_record(&args.inputs, &model)?;
    let options = ExplainOptions {
        method: args.method,
        path: args.path,
        scale: args.scale,
        every_row: args.all || format == Format::Json,
        offset: record.offset,
    };
    let explanation = model.explain(&record, &options)?;
    let inputs = args.inputs.paths().into_iter().chain([&*args.model.path]);
    let output = match format {
        Format::Text | Format::Json => Output::create(output, inputs)?,
        Format::Svg | Format::Png => picture_output(output, inputs)?,
    };
    match format {
        Format::Text => output.finish_with(explanation.text()),
        Format::Json => output.finish_with(format!("{}\n", explanation.json())),
        Format::Svg => output.finish_with(explanation.picture().svg()),
        Format::Png => output.finish_with(explanation.picture().png()),
    }
}

fn only_record(inputs: &Inputs, model: &Model) -> Result<Record, Failure> {
    let mut only: Option<Record> = None;
    let records = inputs.open(model, inputs.options())?;
    inputs.run(records, model, |records| match (&only, records) {
        (_, []) => Ok(()),
        (None, [record]) => {
            only = Some(record.clone());
            Ok(())
        }
        (Some(first), _) | (None, [first, ..]) => Err(Failure::Fault(format!(
            "a table is for one sequence, and the input has several; choose one, as with --region '{}'",
            first.name
        ))),
    })?;
    only.ok_or(Failure::Fault("there is no sequence to explain".into()))
}
