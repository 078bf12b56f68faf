//! `hmmc train`.

mod outputs;
mod report;

use super::inputs::Inputs;
use super::labelling::{Labelling, sequences};
use super::load::ModelFile;
use super::{Failure, terminal};
use crate::Setting;
use crate::api::{Method, Model, PriorChoice, SavedFile, TrainOptions};
use crate::error::{Error, shown};
use crate::formats::open_path;
use outputs::Outputs;
use report::Log;
use std::io::Read;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  hmmc train sketch.hmm genome.fa -o trained.hmm
  hmmc train genes.hmm genome.fa --labels genes.gff3 -o trained.hmm
  hmmc train cpg.hmm human.fa --labels islands.bed --as island -o trained.hmm
  hmmc train regimes.hmm prices.csv --set k=2..6 -o best.hmm
  hmmc train sketch.hmm part1.fa --write-counts part1.counts
  hmmc train sketch.hmm --counts part1.counts part2.counts -o next.hmm";

/// Learn a model's numbers from sequences, and write it back as source
///
/// Without --labels, training starts from the model's own numbers and finds what structure it can.
/// With --labels, only the paths that fit the annotation count.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    inputs: Inputs,
    /// Write the trained model to this file instead of standard output
    #[arg(short, long, value_name = "OUT.hmm")]
    output: Option<PathBuf>,
    /// Draw the learning curve of each start, as .svg or .png
    #[arg(long, value_name = "FILE", conflicts_with = "counts")]
    plot: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Annotation")]
    labelling: Labelling,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    sharing: Sharing,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
struct Learning {
    /// How to learn
    #[arg(long, value_enum, default_value_t = Method::default())]
    method: Method,
    /// Make plain updates, and at most this many; with --pseudocount 0 they are the textbook's [default: accelerated updates, until they converge]
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// Stop when ln P plus the log prior gains less than this; 0 for never [default: when too little is left to gain]
    #[arg(long, value_name = "X")]
    tolerance: Option<f64>,
    /// Add this to each allowed entry's count; 0 is maximum likelihood [default: one observation a row, or more from order 3]
    #[arg(long, value_name = "C")]
    pseudocount: Option<f64>,
    /// Train from this many random starts too, and keep the best [default: only if states start out identical]
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,
    /// The seed of the random starts
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Across machines")]
struct Sharing {
    /// Save the counts of one pass; without -o, do no more
    #[arg(long, value_name = "FILE", conflicts_with = "counts")]
    write_counts: Option<PathBuf>,
    /// Make one update from the sum of these counts, in place of reading sequences
    #[arg(long, value_name = "FILE", num_args = 1..)]
    #[arg(conflicts_with_all = ["files", "seq", "region", "labels", "label_column", "restarts"])]
    counts: Vec<PathBuf>,
    /// Save the prior, for the later rounds of a run
    #[arg(long, value_name = "FILE")]
    write_prior: Option<PathBuf>,
    /// Use the prior that the first round saved
    #[arg(long, value_name = "FILE", conflicts_with = "pseudocount")]
    prior: Option<PathBuf>,
}

pub fn run(mut args: Args) -> Result<(), Failure> {
    let paths = [
        &args.output,
        &args.sharing.write_counts,
        &args.sharing.write_prior,
        &args.plot,
    ];
    let mut outputs = Outputs::create(paths.map(Option::as_deref), &args.input_paths())?;
    let mut options = args.options()?;
    let candidates = args.candidates()?;
    let has_ranges = !candidates[0].is_empty();
    let mut plain = std::mem::take(&mut args.model.settings.set);
    plain.retain(|setting| setting.range().is_none());
    // The data is read with the first candidate that has no mistake.
    let mut all = candidates.iter().map(|it| [&plain[..], it].concat());
    let (first, path) = ([&plain[..], &candidates[0]].concat(), &args.model.path);
    let is_sound = |settings: &Vec<Setting>| Model::load_with(path, settings).is_ok();
    let sound = (has_ranges && path.is_file()).then(|| all.find(is_sound));
    args.model.settings.set = sound.flatten().unwrap_or(first);
    let model = args.inputs.model(&args.model)?;
    if !args.sharing.counts.is_empty() {
        let files = args.sharing.counts.iter().map(|path| read_saved(path));
        let fit = model.train_from_counts(files, options)?;
        report::pass(fit.ln_p, fit.symbols, None);
        fit.warnings.iter().for_each(terminal::warning);
        return outputs.finish(&fit);
    }
    let records = args
        .inputs
        .read_all(&model, args.labelling.label_column.clone())?;
    let records = || sequences(&records, args.inputs.region.is_some());
    let labels = args.labelling.labels.as_deref();
    options.labels = (labels.map(|path| model.read_labels(path))).transpose()?;
    let located = |error| match (error, labels) {
        (Error::Labels(cause), Some(path)) => Failure::in_file(path, cause),
        (error, _) => error.into(),
    };
    if let Some(file) = outputs.counts.take() {
        let counted = (model.count(records(), options.clone())).map_err(located)?;
        file.finish_with(counted.file)?;
        if args.output.is_none() {
            report::pass(counted.ln_p, counted.symbols, counted.tally.as_ref());
            return Ok(());
        }
    }
    if has_ranges {
        let choice = model
            .choose(records(), &candidates, options, report::candidate)
            .map_err(located)?;
        report::choice(&choice, args.output.is_some())?;
        return outputs.finish(&choice.fit);
    }
    let mut log = Log::new(options.iterations.is_some());
    let fit = model.train_with(records(), options, |event| log.event(event));
    let fit = fit.map_err(located)?;
    report::criteria(fit.criteria());
    outputs.finish(&fit)
}

fn read_saved(path: &Path) -> Result<SavedFile, Error> {
    let mut bytes = Vec::new();
    let read = open_path(path).and_then(|mut file| file.read_to_end(&mut bytes));
    read.map_err(Error::reading(path))?;
    Ok(SavedFile {
        name: shown(path),
        bytes,
    })
}

impl Args {
    /// The settings of each model that `--set k=2..6` stands for.
    fn candidates(&self) -> Result<Vec<Vec<Setting>>, Failure> {
        let Sharing { counts, prior, .. } = &self.sharing;
        let is_shared =
            !counts.is_empty() || self.sharing.write_counts.is_some() || prior.is_some();
        let settings = &self.model.settings.set;
        if is_shared && settings.iter().any(|setting| setting.range().is_some()) {
            let cause =
                "a counts or prior file is for one model, so it cannot go with a range in --set";
            return Err(Failure::Usage(cause.into()));
        }
        Setting::candidates(settings).map_err(|error| Failure::Usage(error.to_string()))
    }

    fn input_paths(&self) -> Vec<&Path> {
        let Sharing { counts, prior, .. } = &self.sharing;
        let others = itertools::chain!([&self.model.path], &self.labelling.labels, counts, prior);
        let sequences = self
            .inputs
            .paths()
            .into_iter()
            .filter(|_| counts.is_empty());
        others.map(PathBuf::as_path).chain(sequences).collect()
    }

    fn options(&self) -> Result<TrainOptions, Error> {
        let learning = &self.learning;
        let options = TrainOptions {
            labels: None,
            label_options: self.labelling.options(),
            method: learning.method,
            iterations: learning.iterations,
            tolerance: learning.tolerance,
            prior: match (&self.sharing.prior, learning.pseudocount) {
                (Some(path), _) => PriorChoice::Saved(read_saved(path)?),
                (None, Some(count)) => PriorChoice::Pseudocount(count),
                (None, None) => PriorChoice::Default,
            },
            restarts: learning.restarts,
            seed: learning.seed,
        };
        options.check()?;
        Ok(options)
    }
}
