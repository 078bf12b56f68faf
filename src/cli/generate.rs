//! `hmmc generate`.

use super::inputs::Threads;
use super::load::ModelFile;
use super::output::Output;
use super::{Failure, progress, seed};
use crate::api::generate::drawn_path;
use crate::api::{DecodeOptions, Decoder, Model};
use crate::formats::results::jobs::keep;
use crate::formats::results::paths::{Call, Format, Writer};
use crate::formats::results::values::DrawnTable;
use crate::formats::sequences::Record;
use crate::formats::table::GENERATED;
use crate::formats::text::{Append, LINE_SYMBOLS, Speller};
use crate::runtime::draw::{Generator, SampleBlocks};
use crate::runtime::segments::Report;
use crate::runtime::workers;
use crate::tables::Codes;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

/// About how many symbols one thread draws at a time.
const JOB_SYMBOLS: usize = 1 << 17;
/// The most symbols that a job holds as text. What does not fit is written as it is drawn.
const DRAFT_SYMBOLS: usize = 1 << 21;
/// What a sequence is guessed to hold when `end` decides its length.
const USUAL_LENGTH: usize = 256;

/// Draw random sequences from a model, as FASTA, or as a table if it has tracks
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("path").multiple(true))]
#[command(after_help = "\
Examples:
  hmmc generate casino.hmm --length 300 --seed 1
  hmmc generate cpg_islands.hmm --length 1000000 -o simulated.fa --truth islands.bed
  hmmc generate casino.hmm --most-likely --length 8")]
pub struct Args {
    #[command(flatten)]
    model: ModelFile,
    /// Give every sequence this many symbols; a model without `end` needs it
    #[arg(long, value_name = "N")]
    length: Option<usize>,
    /// Draw this many sequences
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: u64,
    /// The same seed gives the same sequences [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Also write the labels or features of each sequence's path, as BED
    #[arg(long, value_name = "FILE", group = "path")]
    truth: Option<PathBuf>,
    /// Write a table that has each row's label in a column of this name
    #[arg(long, value_name = "NAME", group = "path")]
    #[arg(conflicts_with = "most_likely")]
    label_column: Option<String>,
    /// Write states to the --truth file or the label column, instead of labels or features
    #[arg(long, requires = "path")]
    states: bool,
    /// Write the sequence of the most likely pair of a sequence and a path
    #[arg(long, requires = "length", conflicts_with_all = ["count", "seed"])]
    most_likely: bool,
    #[command(flatten)]
    threads: Threads,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// Where the sequences and their paths go: files, or one job's text.
struct Sinks<W> {
    sequences: W,
    truth: Option<W>,
}

/// Turns sequences and paths into text.
struct Printer<'a> {
    model: &'a Model,
    speller: Speller,
    table: Option<DrawnTable>,
    decoder: Decoder<'a>,
    bed: Writer,
}

/// Random sequences, of which each depends only on the seed and its number.
struct Drawing<'a> {
    args: &'a Args,
    generator: Generator<'a>,
    seed: u64,
    printer: &'a Printer<'a>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let mut sinks = args.open()?;
    let model = args.model.runnable()?;
    let printer = Printer::new(&model, &args)?;
    (printer.table.iter()).for_each(|table| sinks.sequences.set_header(table.header()));
    match args.length.filter(|_| args.most_likely) {
        Some(length) => args.write_most_likely(length, &printer, &mut sinks)?,
        None => args.write_random(&printer, &mut sinks)?,
    }
    // A full disk must not leave one file new and the other old.
    sinks.sequences.flush()?;
    sinks.truth.map_or(Ok(()), Output::finish)?;
    sinks.sequences.finish()
}

impl Args {
    fn open(&self) -> Result<Sinks<Output>, Failure> {
        let sequences = self.output.as_deref().unwrap_or("-".as_ref());
        Output::check_distinct([sequences].into_iter().chain(self.truth.as_deref()))?;
        let create = |path| Output::create(Some(path), [&*self.model.path]);
        Ok(Sinks {
            sequences: create(sequences)?,
            truth: self.truth.as_deref().map(create).transpose()?,
        })
    }

    fn write_most_likely(
        &self,
        length: usize,
        printer: &Printer,
        sinks: &mut Sinks<Output>,
    ) -> Result<(), Failure> {
        const NAME: &str = "most_likely";
        self.threads.start(length <= JOB_SYMBOLS);
        let best = printer.model.most_likely(length)?;
        let (symbols, path) = (best.symbols, best.path.path);
        let mut text = Vec::new();
        text.text(">").text(NAME).text(" ln_p=");
        text.number(path.ln_p).end_line();
        printer.speller.push_lines(symbols.view(), &mut text);
        sinks.sequences.write_all(&text)?;
        Ok(printer.write_truth(NAME.into(), path.nodes, sinks)?)
    }

    fn write_random(&self, printer: &Printer, sinks: &mut Sinks<Output>) -> Result<(), Failure> {
        let generator = printer.model.generator(self.length)?;
        let seed = seed::or_fresh(self.seed);
        let at_once = (JOB_SYMBOLS / self.length.unwrap_or(USUAL_LENGTH).max(LINE_SYMBOLS)).max(1);
        self.threads.start(self.count <= at_once as u64);
        progress::start(self.count.saturating_mul(self.length.unwrap_or(1) as u64));

        let drawing = Drawing {
            args: self,
            generator,
            seed,
            printer,
        };
        let starts = (0..self.count).step_by(at_once);
        let jobs = starts.map(|start| start..self.count.min(start.saturating_add(at_once as u64)));
        let mut outcome = Ok(());
        workers::stream(
            jobs,
            usize::MAX,
            |indexes| drawing.draft(indexes),
            |draft| keep(&mut outcome, drawing.finish(draft, sinks)),
        );
        outcome
    }
}

/// The text of some sequences, and the numbers of those after them that it had no room for.
type Draft = (Sinks<Vec<u8>>, Range<u64>);

impl Drawing<'_> {
    /// The part of a job that any thread can do in little memory.
    fn draft(&self, mut indexes: Range<u64>) -> Draft {
        let truth = self.args.truth.as_ref().map(|_| Vec::new());
        let (sequences, mut room) = (Vec::new(), DRAFT_SYMBOLS);
        let mut text = Sinks { sequences, truth };
        while !indexes.is_empty()
            && let Ok(blocks) = self.generator.blocks(self.seed, indexes.start)
            && blocks.length() <= room
        {
            room -= blocks.length();
            self.write(indexes.start, blocks, &mut text)
                .expect("writing to memory cannot fail");
            indexes.start += 1;
        }
        (text, indexes)
    }

    fn finish(&self, (text, indexes): Draft, sinks: &mut Sinks<Output>) -> Result<(), Failure> {
        sinks.sequences.write_all(&text.sequences)?;
        if let Some((sink, text)) = sinks.truth.as_mut().zip(text.truth) {
            sink.write_all(&text)?;
        }
        for index in indexes {
            let blocks = self.generator.blocks(self.seed, index);
            self.write(index, blocks.map_err(crate::Error::from)?, sinks)?;
        }
        Ok(())
    }

    fn write(
        &self,
        index: u64,
        blocks: SampleBlocks,
        sinks: &mut Sinks<impl Write>,
    ) -> io::Result<()> {
        let (name, printer) = (format!("{GENERATED}{}", index + 1), self.printer);
        let mut nodes = Codes::zeros(printer.model.tables().nodes.len(), 0);
        let (mut text, mut column) = (Vec::with_capacity(4 * LINE_SYMBOLS), 0);
        if printer.table.is_none() {
            text.text(">").text(&name).end_line();
        }
        for block in blocks {
            match &printer.table {
                Some(table) => table.push(&name, &block, &mut text),
                None => printer
                    .speller
                    .push_wrapped(block.symbols.view(), &mut column, &mut text),
            }
            sinks.sequences.write_all(&text)?;
            text.clear();
            if sinks.truth.is_some() {
                nodes.append(block.nodes.view());
            }
            progress::advance(self.args.length.map_or(0, |_| block.nodes.len()));
        }
        if self.args.length.is_none() {
            progress::advance(1);
        }
        text.extend((column > 0).then_some(b'\n'));
        sinks.sequences.write_all(&text)?;
        printer.write_truth(name, nodes, sinks)
    }
}

impl<'a> Printer<'a> {
    fn new(model: &'a Model, args: &Args) -> Result<Self, Failure> {
        let decoder = model.decoder(&DecodeOptions {
            report: args.states.then_some(Report::States),
            ..DecodeOptions::default()
        })?;
        Ok(Self {
            model,
            table: DrawnTable::new(model.tables(), args.label_column.as_deref(), args.states),
            speller: Speller::of(&model.tables().alphabet),
            bed: Writer::new(Format::Bed, model.tables(), decoder.names()),
            decoder,
        })
    }

    fn write_truth(
        &self,
        name: String,
        nodes: Codes,
        sinks: &mut Sinks<impl Write>,
    ) -> io::Result<()> {
        let Some(sink) = &mut sinks.truth else {
            return Ok(());
        };
        // BED does not need the symbols.
        let record = &Record::new(name, 0, Codes::U8(Vec::new()));
        let path = self.decoder.reporting.of(drawn_path(nodes));
        self.bed.write_one(&Call { record, path }, sink)
    }
}
