//! The flags that name sequences and say how to run them.

use super::output::{Output, or_device};
use super::{Failure, load, progress, terminal};
use crate::api::Model;
use crate::formats::sequences::Record;
use crate::formats::table::{Bin, KeepText, ReadOptions, TrackFile};
use crate::formats::{Records, Region};
use crate::runtime::DEFAULT_GAP;
use crate::runtime::segments::Report;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

/// Positions times edges, below which threads cost more to start than they save.
const TINY_WORK: u64 = 1 << 21;

/// `--threads`.
#[derive(clap::Args)]
pub struct Threads {
    /// Use this many threads; results do not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

/// The flags that choose the columns of `posterior` and `filter`.
#[derive(clap::Args)]
pub struct ColumnFlags {
    /// Report only these labels, or one feature type
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    pub only: Vec<String>,
    /// Report states instead of labels
    #[arg(long)]
    states: bool,
}

/// The flags for tables.
#[derive(clap::Args)]
#[command(next_help_heading = "Tables")]
pub struct TableFlags {
    /// The column that names each row's record [default: one record for each file or chromosome]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Take a track from a bedGraph or bigWig file, or a flag from a BED file; may be repeated
    #[arg(long = "track", value_name = "NAME=FILE")]
    tracks: Vec<TrackFile>,
    /// Make each N bases one position, with the mean of their values; `rows` makes each row one
    #[arg(long, value_name = "N")]
    bin: Option<Bin>,
}

/// `INPUT…`, `--seq`, `--region`, `--gap`, `--threads` and the flags for tables.
#[derive(clap::Args)]
pub struct Inputs {
    /// FASTA, FASTQ, a table, one sequence a line or one value a line; plain, gzip, bgzip or zstd [default: standard input]
    #[arg(value_name = "INPUT")]
    pub files: Vec<PathBuf>,
    /// Read this sequence instead of a file
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[arg(conflicts_with = "files")]
    pub seq: Option<String>,
    /// Read only this stretch of one record, counted from 1 with both ends included
    #[arg(long, value_name = "NAME:FROM-TO")]
    pub region: Option<Region>,
    /// In DNA and RNA, skip each run of at least this many N as an assembly gap; 0 for never
    #[arg(long, value_name = "N", default_value_t = DEFAULT_GAP)]
    pub gap: usize,
    #[command(flatten)]
    pub threads: Threads,
    /// The column for the model's alphabet, or for its only track
    #[arg(long, value_name = "NAME", help_heading = "Tables")]
    column: Option<String>,
    #[command(flatten)]
    table: TableFlags,
    // The flags after these have no heading.
    #[command(flatten, next_help_heading = None)]
    end: Nothing,
}

#[derive(clap::Args)]
struct Nothing {}

impl ColumnFlags {
    pub fn report(&self) -> Option<Report> {
        self.states.then_some(Report::States)
    }
}

impl TableFlags {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            by: self.by.clone(),
            tracks: self.tracks.clone(),
            bin: self.bin,
            ..ReadOptions::default()
        }
    }
}

impl Threads {
    /// Starts rayon's pool, with the calling thread as one of its threads. Only the first call
    /// counts.
    pub fn start(&self, is_tiny_job: bool) {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let count = match self.threads {
            _ if is_tiny_job => 1,
            Some(count) => count.get().min(4 * cores()),
            None => cores(),
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count);
        let _ = pool.use_current_thread().build_global();
    }
}

impl Inputs {
    /// The files that will be read, with `-` for standard input.
    pub fn paths(&self) -> Vec<&Path> {
        let tracks = self.table.tracks.iter().map(|track| &track.path);
        let paths = Vec::from_iter(self.files.iter().chain(tracks).map(PathBuf::as_path));
        match paths.is_empty() && self.seq.is_none() {
            true => vec![Path::new("-")],
            false => paths,
        }
    }

    /// The only input, if it is a pipe or a terminal whose rows can be run as they come.
    pub fn only_pipe(&self) -> Option<&Path> {
        let &[path] = &self.paths()[..] else {
            return None;
        };
        let found = or_device(path, "/dev/stdin").metadata();
        let is_pipe = found.map_or(path == "-", |it| !it.is_file() && !it.is_dir());
        let is_unasked = self.files.is_empty() && io::stdin().is_terminal();
        (is_pipe && !is_unasked && !self.options().needs_whole_input()).then_some(path)
    }

    /// Opens the output of a command that reads these inputs and the files in `others`.
    pub fn output(&self, path: Option<&Path>, others: &[Option<&Path>]) -> Result<Output, Failure> {
        let mut paths = self.paths();
        paths.extend(others.iter().flatten());
        if paths.iter().filter(|&&path| path == "-").count() > 1 {
            return Err(Failure::usage("standard input can be read only once"));
        }
        Output::create(path, paths)
    }

    /// The model in a file. It follows `--gap`, and moves the progress bar.
    pub fn model(&self, file: &load::ModelFile) -> Result<Model, Failure> {
        let model = file.runnable()?.with_gap(self.gap);
        Ok(model.with_progress(|positions| {
            progress::advance(positions);
            ControlFlow::Continue(())
        }))
    }

    /// The flags that say how to read. A command may add its own.
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            region: self.region.clone(),
            column: self.column.clone(),
            ..self.table.options()
        }
    }

    /// Every record at once. It starts the threads.
    pub fn read_all(
        &self,
        model: &Model,
        label_column: Option<String>,
    ) -> Result<Vec<Record>, Failure> {
        self.threads.start(false);
        let mut records = self.open_labelled(model, label_column)?;
        let all = records.by_ref().collect::<Result<_, _>>();
        records.take_warnings().iter().for_each(terminal::warning);
        Ok(all?)
    }

    /// Opens the inputs with their column of true labels, if one is named.
    pub fn open_labelled(
        &self,
        model: &Model,
        label_column: Option<String>,
    ) -> Result<Records, Failure> {
        let mut options = self.options();
        options.label_column = label_column;
        self.open(model, options)
    }

    /// Opens the inputs of a command that can write a table. Returns whether it is to, if the user
    /// has not said so.
    pub fn open_for_table(
        &self,
        model: &Model,
        is_table: Option<bool>,
    ) -> Result<(Records, bool), Failure> {
        let mut options = self.options();
        options.keep_text = match is_table {
            Some(true) => KeepText::Always,
            Some(false) => KeepText::Never,
            None => KeepText::IfUsual,
        };
        let mut records = self.open(model, options)?;
        let is_table =
            is_table.unwrap_or_else(|| records.peek().is_some_and(Record::is_usually_table));
        Ok((records, is_table))
    }

    /// Runs some records in batches. It starts the threads and the progress bar.
    pub fn run(
        &self,
        mut records: Records,
        model: &Model,
        mut run: impl FnMut(&[Record]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let tables = model.tables();
        progress::start(0);
        let is_tiny = |length: u64| length.saturating_mul(tables.edges.len() as u64) < TINY_WORK;
        self.threads
            .start(records.length_if_short().is_some_and(is_tiny));
        let mut done = 0;
        records.for_each_batch(|batch| {
            batch.warnings.iter().for_each(terminal::warning);
            progress::set_done(done);
            progress::set_total(batch.estimated_total);
            progress::set_message(batch.records.last().map_or("", |record| &record.name));
            done += batch.records.iter().map(|it| it.len() as u64).sum::<u64>();
            run(&batch.records)
        })
    }

    pub fn open(&self, model: &Model, options: ReadOptions) -> Result<Records, Failure> {
        let tables = model.tables();
        let has_all = tables.alphabet.is_absent() && options.tracks.len() >= tables.tracks.len();
        Ok(match &self.seq {
            Some(text) => model.read_text(text, &options)?,
            None if has_all || !self.files.is_empty() => model.read_all(&self.files, &options)?,
            None if io::stdin().is_terminal() => {
                let cause = "no sequences: name a file, give --seq TEXT, or give - to type them";
                return Err(Failure::usage(cause));
            }
            None => model.read_all(&["-"], &options)?,
        })
    }
}
