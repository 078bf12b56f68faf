//! `hmmc graph`.

use super::Failure;
use super::load::ModelFile;
use super::output::Output;
use super::picture::{format_of, picture_output};
use crate::driver::Compiled;
use crate::render::diagram::{Arrows, Detail, Diagram, TooLarge};
use std::path::PathBuf;

/// Draw a model's state diagram
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hmmc graph casino.hmm -o casino.svg\n  hmmc graph casino.hmm --format mermaid"
)]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// Write to this .svg, .png, .dot or .mmd file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write [default: as the file's name says, or svg]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Draw every state, even of a large model
    #[arg(long)]
    states: bool,
    /// Draw one node for each label, even of a small model
    #[arg(long, conflicts_with = "states")]
    collapse: bool,
    /// Hide the arrows below this probability [default: the weak arrows of a large, dense model]
    #[arg(long, value_name = "P", value_parser = probability)]
    min_probability: Option<f64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Svg,
    Png,
    Dot,
    #[value(alias = "mmd")]
    Mermaid,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let (path, inputs) = (args.output.as_deref(), [&*args.model.path]);
    let format = format_of(args.format, path)?.unwrap_or(Format::Svg);
    let Compiled { model, tables } = args.model.compiled()?;
    let detail = match (args.states, args.collapse) {
        (true, _) => Detail::States,
        (_, true) => Detail::Labels,
        _ => Detail::Automatic,
    };
    let arrows = match (args.min_probability, format) {
        (Some(least), _) => Arrows::AtLeast(least),
        (None, Format::Dot) => Arrows::AtLeast(0.0),
        (None, _) => Arrows::Readable,
    };
    let diagram = Diagram::new(&model, &tables, detail, arrows);
    let refusal = |too_large: TooLarge| {
        let states = if args.states {
            "leave out --states, "
        } else {
            ""
        };
        let advice = "hide weak arrows with --min-probability, or write a .dot file";
        Failure::in_file(&args.model.path, format!("{too_large}; {states}{advice}"))
    };
    let output = match format {
        Format::Dot | Format::Mermaid => Output::create(path, inputs)?,
        Format::Svg | Format::Png => picture_output(path, inputs)?,
    };
    match format {
        Format::Dot => output.finish_with(diagram.dot()),
        Format::Mermaid => output.finish_with(diagram.mermaid().map_err(refusal)?),
        Format::Svg => output.finish_with(diagram.picture().map_err(refusal)?.svg()),
        Format::Png => output.finish_with(diagram.picture().map_err(refusal)?.png()),
    }
}

fn probability(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|it| (0.0..=1.0).contains(it));
    number.ok_or("give a number from 0 to 1, such as 0.01")
}
