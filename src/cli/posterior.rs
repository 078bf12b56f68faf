//! `hmmc posterior`.

use super::Failure;
use super::inputs::{ColumnFlags, Inputs};
use super::load::ModelFile;
use super::no_path::Skipped;
use super::output::Output;
use crate::api::Posteriors;
use crate::formats::results::jobs::keep;
use crate::formats::results::posteriors::{self, Bedgraph, Stretch};
use crate::formats::results::table::TableWriter;
use crate::formats::sequences::{Record, evidence};
use crate::formats::text::Speller;
use crate::runtime::{NoPath, Rows};
use std::io::Write;
use std::path::PathBuf;

/// Give the probability of each label at each position, given the whole sequence
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hmmc posterior casino.hmm --seq 31666626
  hmmc posterior cpg_islands.hmm chr16.fa.gz --only island --format bedgraph -o islands.bedgraph
  hmmc posterior genes.hmm genome.fa --region chr:20000-30000 --states")]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    columns: ColumnFlags,
    /// How to write the posteriors [default: table for a table without genome coordinates, or else tsv]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A row for each position, counted from 1, and a column for each label
    Tsv,
    /// One label as a genome browser's track, with equal neighbours merged
    Bedgraph,
    /// The rows of the input, with a column for each label
    Table,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let mut output = (args.inputs).output(args.output.as_deref(), &[Some(&args.model.path)])?;
    let model = args.inputs.model(&args.model)?;
    let columns = model.posteriors(args.columns.report(), &args.columns.only)?;
    if let (Some(Format::Bedgraph), [_, .., last]) = (args.format, columns.names()) {
        return Err(Failure::Usage(format!(
            "a bedGraph holds one label: choose it with --only, as in `--only {last}`"
        )));
    }
    let (mut records, is_table) =
        (args.inputs).open_for_table(&model, args.format.map(|it| it == Format::Table))?;
    // The TSV of values, or of genome coordinates, is a table that is written from the records.
    let has_values = !model.tables().tracks.is_empty()
        || records.peek().is_some_and(|it| it.coordinates().is_some());
    let is_bedgraph = args.format == Some(Format::Bedgraph);
    let mut table = (is_table || has_values && !is_bedgraph)
        .then(|| TableWriter::new(model.tables(), columns.names().into(), Vec::new()));
    if table.is_none() && !is_bedgraph {
        output.set_header(posteriors::header(columns.names()));
    }
    let (symbols, mut skipped) = (Speller::of(&model.tables().alphabet), Skipped::new(&model));
    args.inputs.run(records, &model, |records| {
        let outcomes = match &mut table {
            Some(writer) => {
                writer.write_numbers(records, &mut output, |records, prepare, consume| {
                    columns.stream(&evidence(records), prepare, consume)
                })
            }
            None if is_bedgraph => write_bedgraph(&columns, records, &mut output),
            None => write_symbols(&columns, records, &symbols, &mut output),
        };
        outcomes.map(|outcomes| skipped.check_all(records, outcomes))
    })?;
    table.map_or(Ok(()), |table| table.finish(&mut output))?;
    skipped.finish(output)
}

/// The ln P of each record that has a path.
type Outcomes = Result<Vec<Result<f64, NoPath>>, Failure>;

fn write_symbols(
    columns: &Posteriors,
    records: &[Record],
    symbols: &Speller,
    output: &mut Output,
) -> Outcomes {
    let (width, mut written) = (columns.names().len(), Ok(()));
    let outcomes = columns.stream(
        &evidence(records),
        |rows: Rows| posteriors::lines(&records[rows.record], rows, width, symbols),
        |text| keep(&mut written, output.write_all(&text)),
    )?;
    Ok(written.map(|()| outcomes)?)
}

fn write_bedgraph(columns: &Posteriors, records: &[Record], output: &mut Output) -> Outcomes {
    let (mut written, mut bedgraph) = (Ok(()), Bedgraph::default());
    let outcomes = columns.stream(
        &evidence(records),
        |rows: Rows| Stretch::new(&records[rows.record], rows),
        |stretch| {
            let texts = bedgraph.add(stretch);
            keep(
                &mut written,
                texts.iter().try_for_each(|it| output.write_all(it)),
            )
        },
    )?;
    written.and_then(|()| output.write_all(&bedgraph.finish()))?;
    Ok(outcomes)
}
