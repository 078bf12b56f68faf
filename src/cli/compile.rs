//! `hmmc compile`.

use super::load::ModelFile;
use super::output::Output;
use super::{Failure, load, terminal};
use crate::driver;
use crate::formats::uncompressed;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// Check a model and write its optimized tables, which every command and the library can load
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hmmc compile genes.hmm
  hmmc compile genes.hmm -o build/genes.hmmc")]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// The file to write [default: MODEL with the extension .hmmc]
    #[arg(short, long, value_name = "FILE.hmmc")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let path = match args.output {
        Some(path) => path,
        None if args.model.path == *"-" => args.model.path.clone(),
        None => args.model.path.with_extension("hmmc"),
    };
    if path == *"-" && io::stdout().is_terminal() {
        let cause = "a compiled model is not text; name a file with -o";
        return Err(Failure::usage(cause));
    }
    if uncompressed(&path).extension() == Some("hmm".as_ref()) {
        let cause = "is a name for a source; a compiled model's ends in .hmmc";
        return Err(Failure::Usage(format!("{} {cause}", path.display())));
    }
    let (source, name) = load::source(&args.model.path, &args.model.settings.set)?;
    let output = Output::create(Some(&path), [&*args.model.path])?;
    let compiled = load::accept(&args.model.path, &source, driver::build(&source, &name))?;
    output.finish_with(compiled.tables.to_bytes())?;
    if path != *"-" {
        terminal::note(format!("wrote {}", path.display()));
    }
    Ok(())
}
