//! `hmmc show`.

use super::load::ModelFile;
use super::output::Output;
use super::{Failure, load};
use crate::api::Model;
use crate::driver::Compiled;
use crate::import::json;
use crate::render::show::Overview;
use serde_json::{Map, Value};
use std::io::{self, Write};
use std::path::PathBuf;

/// Print a model's tables, what they come to, and what the compiler did
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hmmc show casino.hmm\n  hmmc show casino.hmm --format json")]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// Print every row of a large model, and not a summary
    #[arg(long)]
    all: bool,
    /// What to write
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    model: json::Document,
    #[serde(flatten)]
    consequences: Map<String, Value>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let Compiled { model, tables } = args.model.compiled()?;
    let mut output = Output::create(args.output.as_deref(), [&*args.model.path])?;
    let runnable = load::capped(Model::from_tables(tables)?)?;
    let tables = runnable.tables();
    let engine = (!tables.is_bare()).then(|| runnable.engine()).transpose()?;
    let kernel = engine.map(|it| it.kernel_choice());
    let overview = Overview::new(&model, tables, kernel, args.all);
    match args.format {
        Format::Text => output.write_all(overview.text().as_bytes())?,
        Format::Json => {
            let report = Report {
                model: json::export(&model, tables),
                consequences: overview.json(),
            };
            serde_json::to_writer(&mut output, &report).map_err(io::Error::from)?;
            writeln!(output)?;
        }
    }
    output.finish()
}
