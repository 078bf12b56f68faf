//! `hmmc new`.

use super::inputs::TableFlags;
use super::output::Output;
use super::{Failure, load, terminal};
use crate::sketch::{SketchOptions, sketch};
use crate::syntax::spell_name;
use clap::builder::{PossibleValue, PossibleValuesParser};
use std::path::{Path, PathBuf};

/// A model under `examples/`.
struct Starter {
    name: &'static str,
    summary: &'static str,
    source: &'static str,
}

macro_rules! starters {
    ($($name:literal: $summary:literal,)*) => {
        &[$(Starter {
            name: $name,
            summary: $summary,
            source: include_str!(concat!("../../examples/", $name, ".hmm")),
        }),*]
    };
}

/// The first is the default.
const STARTERS: &[Starter] = starters! {
    "gc_rich": "Two hidden states over DNA, with a null model",
    "casino": "A fair die and a loaded one",
    "fever": "Symbols that are words",
    "markov_chain": "A chain with nothing hidden",
    "splice_site": "States in a fixed order, with an end",
    "cpg_islands": "CpG islands, with emissions of order 1",
    "lambda": "Stretches of high and low GC content, to train without labels",
    "profile": "A protein family written with loops, to train on unaligned members",
    "toy_genes": "A small gene finder on one strand",
    "bacterial_genes": "A gene finder for bacteria, to train on an annotated genome",
    "eukaryotic_genes": "A gene finder with introns, to train on an annotated genome",
};

/// Write a starter model from an example or from your data, to edit into your own
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hmmc new promoters                  Write promoters.hmm
  hmmc new casino                     Write casino.hmm, from the example of that name
  hmmc new yeast --from cpg_islands   Write yeast.hmm, from another example
  hmmc new quakes --data years.csv --states 3
  hmmc new tagger --data corpus.tsv --column word --by sentence --label-column tag")]
pub struct Args {
    /// The model's name. It is written to NAME.hmm, which must not exist yet
    name: PathBuf,
    /// The example to start from [default: the one called NAME, or else gc_rich]
    #[arg(long, value_name = "EXAMPLE", value_parser = starter_names())]
    #[arg(conflicts_with_all = ["data", "states", "columns", "label_column", "by", "tracks", "bin"])]
    from: Option<String>,
    /// Sketch a model for this table or file of sequences; - is standard input
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Give the sketch this many states [default: 2]
    #[arg(long, value_name = "N", conflicts_with = "label_column")]
    states: Option<usize>,
    /// A column to model; may be repeated [default: all that look like observations]
    #[arg(long = "column", value_name = "NAME", help_heading = "Tables")]
    #[arg(value_delimiter = ',', requires = "data")]
    columns: Vec<String>,
    /// Give the sketch a state for each value of this column
    #[arg(long, value_name = "NAME", help_heading = "Tables")]
    label_column: Option<String>,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let path = source_path(&args.name)?;
    let (name, file) = (load::default_name(&path), path.display());
    if path.symlink_metadata().is_ok() {
        let cause = format!("{file} exists already; choose another name");
        return Err(Failure::Fault(cause));
    }
    let mut read = args.table.options();
    read.label_column = args.label_column;
    let is_sketch = args.data.is_some() || args.states.is_some();
    if is_sketch || read.names_a_column() || read.needs_whole_input() {
        let options = SketchOptions {
            data: args.data,
            columns: args.columns,
            states: args.states,
            read,
        };
        let sketch = sketch(&name, &path, &options)?;
        Output::create(Some(&path), [])?.finish_with(sketch.source)?;
        sketch.notes.iter().for_each(terminal::note);
        let command = sketch.command;
        terminal::note(format!("wrote {file}; read it, then run `{command}`"));
        return Ok(());
    }
    let wanted = args.from.as_deref().unwrap_or(&name);
    let starter = (STARTERS.iter().find(|starter| starter.name == wanted)).unwrap_or(&STARTERS[0]);
    let statement = |name: &str| format!("\nmodel {}", spell_name(name));
    let source = (starter.source).replacen(&statement(starter.name), &statement(&name), 1);
    Output::create(Some(&path), [])?.finish_with(source)?;
    terminal::note(format!(
        "wrote {file}; edit it, then run `hmmc check {file}`"
    ));
    Ok(())
}

fn source_path(name: &Path) -> Result<PathBuf, Failure> {
    if name.file_name().is_none() || name.to_string_lossy().ends_with(std::path::is_separator) {
        let cause = format!("{} is a folder; name the model too", name.display());
        return Err(Failure::Usage(cause));
    }
    Ok(match name.extension() {
        Some(extension) if extension == "hmm" => name.to_owned(),
        _ => name.with_added_extension("hmm"),
    })
}

fn starter_names() -> PossibleValuesParser {
    let described = |starter: &Starter| PossibleValue::new(starter.name).help(starter.summary);
    PossibleValuesParser::new(STARTERS.iter().map(described))
}
