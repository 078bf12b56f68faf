//! `hmmc plot`.

use super::inputs::Inputs;
use super::load::ModelFile;
use super::no_path::Skipped;
use super::picture::{Format, PictureFile, format_of, picture_output};
use super::{Failure, progress, terminal};
use crate::annotation::Annotation;
use crate::render::plot::Plot;
use crate::runtime::segments::Report;
use std::path::PathBuf;

/// Draw posteriors, the Viterbi path and the values of tracks along a sequence
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hmmc plot casino.hmm rolls.fa -o rolls.svg
  hmmc plot earthquakes.hmm years.csv -o years.png
  hmmc plot cpg_islands.hmm chr16.fa --only island --labels islands.bed -o islands.png
  hmmc plot genes.hmm genome.fa --region chr:1-20000 --labels genes.gff3 -o genes.svg")]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    inputs: Inputs,
    /// Draw only this label, state or feature; may be repeated
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    only: Vec<String>,
    /// Draw states instead of labels or features
    #[arg(long)]
    states: bool,
    /// Draw this BED, GFF3, GTF or path file too, for comparison
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Draw the true labels in this column of a table too
    #[arg(long, value_name = "NAME", conflicts_with = "labels")]
    label_column: Option<String>,
    /// Give every interval of --labels this name
    #[arg(long = "as", value_name = "NAME", requires = "labels")]
    rename: Option<String>,
    /// What to write [default: as the file's name says, or svg]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this .svg or .png file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let format = format_of(args.format, args.output.as_deref())?.unwrap_or(Format::Svg);
    let read = args.inputs.paths().into_iter().chain([&*args.model.path]);
    let output = picture_output(args.output.as_deref(), read.chain(args.labels.as_deref()))?;
    let model = args.inputs.model(&args.model)?;
    let mut annotation = (args.labels.map(|path| model.read_labels(path))).transpose()?;
    if let Some(annotation) = &mut annotation {
        args.rename.iter().for_each(|name| annotation.rename(name));
        annotation.paths_to_features();
    }
    let report = args.states.then_some(Report::States);
    let mut plot = Plot::new(&model, report, &args.only, annotation.as_ref())?;
    let (mut first_name, mut skipped) = (None, Skipped::new(&model));
    let records = args.inputs.open_labelled(&model, args.label_column)?;
    args.inputs.run(records, &model, |records| {
        for (record, added) in records.iter().zip(plot.add(records)?) {
            first_name.get_or_insert_with(|| record.name.clone());
            skipped.check(record, added);
        }
        Ok(())
    })?;
    progress::finish();
    if plot.is_empty() {
        return Err(Failure::Fault("there are no symbols to plot".into()));
    }
    if let Some(annotation) = annotation.as_ref().filter(|_| !plot.shows_annotation()) {
        warn_of_nothing_drawn(annotation, &first_name.unwrap_or_default());
    }
    PictureFile { output, format }.write(&plot.picture())?;
    skipped.outcome()
}

fn warn_of_nothing_drawn(annotation: &Annotation, plotted: &str) {
    let mut records = annotation.records.iter();
    let first = records.find_map(|record| Some((&record.name, &record.features.first()?.name)));
    let detail = first.map_or("it is empty".into(), |(record, name)| {
        let name = match &**name {
            "" => String::new(),
            name => format!(" `{name}`"),
        };
        format!("its first interval{name} is on `{record}`, and the plot starts on `{plotted}`")
    });
    terminal::warning(format!("nothing of --labels falls in this plot: {detail}"));
}
