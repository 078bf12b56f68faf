//! `hmmc export`.

use super::output::Output;
use super::{Failure, load};
use crate::import::json;
use std::io::{self, Write};
use std::path::PathBuf;

/// Write a model as JSON, with its loops unrolled and its numbers evaluated
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hmmc export casino.hmm
  hmmc export trained.hmm -o trained.json")]
pub struct Args {
    /// A .hmm source or a compiled .hmmc file
    model: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let mut output = Output::create(args.output.as_deref(), [args.model.as_path()])?;
    let compiled = load::model(&args.model)?;
    let document = json::export(&compiled.model, &compiled.tables);
    serde_json::to_writer_pretty(&mut output, &document).map_err(io::Error::from)?;
    writeln!(output)?;
    output.finish()
}
