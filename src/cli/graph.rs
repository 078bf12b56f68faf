//! `hmmc graph`.

use super::output::Output;
use super::picture::{self, PictureFile, format_of};
use super::{Failure, load};
use crate::driver::Compiled;
use crate::render::diagram::{Detail, Diagram};
use std::path::PathBuf;

/// Draw a model's state diagram
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hmmc graph casino.hmm -o casino.svg\n  hmmc graph casino.hmm --format mermaid"
)]
pub struct Args {
    /// A .hmm source or a compiled .hmmc file
    model: PathBuf,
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
    let (path, inputs) = (args.output.as_deref(), [&*args.model]);
    let format = format_of(args.format, path)?.unwrap_or(Format::Svg);
    let Compiled { model, tables } = load::model(&args.model)?;
    let detail = match (args.states, args.collapse) {
        (true, _) => Detail::States,
        (_, true) => Detail::Labels,
        _ => Detail::Automatic,
    };
    let diagram = Diagram::new(&model, &tables, detail);
    let format = match format {
        Format::Dot => return Output::create(path, inputs)?.finish_with(diagram.dot()),
        Format::Mermaid => return Output::create(path, inputs)?.finish_with(diagram.mermaid()),
        Format::Svg => picture::Format::Svg,
        Format::Png => picture::Format::Png,
    };
    let file = PictureFile::in_format(format, path, inputs)?;
    let drawn = diagram.picture().map_err(|too_large| {
        Failure::in_file(
            &args.model,
            format!("{too_large}; leave out --states, or write a .dot file"),
        )
    });
    file.write(&drawn?)
}
