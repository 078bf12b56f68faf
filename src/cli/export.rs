//! `hmmc export`.

use super::Failure;
use super::load::ModelFile;
use super::output::Output;
use crate::import::json;
use std::io::{self, Write};
use std::path::PathBuf;

/// Write a model as JSON, with its loops unrolled and its numbers evaluated
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hmmc export casino.hmm
  hmmc export trained.hmm -o trained.json")]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let mut output = Output::create(args.output.as_deref(), [args.model.path.as_path()])?;
    let compiled = args.model.compiled()?;
    let document = json::export(&compiled.model, &compiled.tables);
    serde_json::to_writer_pretty(&mut output, &document).map_err(io::Error::from)?;
    writeln!(output)?;
    output.finish()
}
