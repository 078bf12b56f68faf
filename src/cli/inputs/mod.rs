//! The flags that name sequences and say how to run them.

mod records;

use super::output::Output;
use super::{Failure, progress};
use crate::formats::Region;
use crate::formats::sequences::Record;
use crate::runtime::{DEFAULT_GAP, Engine, InstructionSet};
use crate::tables::{Encoder, Tables};
use records::{Batch, Records};
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

/// The next batch is read while one is run only up to this size, so that two long records are
/// never in memory together.
const READ_AHEAD_SYMBOLS: usize = 1 << 24;
/// Symbols times edges, below which threads cost more to start than they save.
const TINY_WORK: usize = 1 << 21;
/// The environment variable that caps the instruction set.
const INSTRUCTIONS_VARIABLE: &str = "HMMC_SIMD";

/// `--threads`.
#[derive(clap::Args)]
pub struct Threads {
    /// Use this many threads; results do not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

/// `INPUT…`, `--seq`, `--region`, `--gap` and `--threads`.
#[derive(clap::Args)]
pub struct Inputs {
    /// FASTA, FASTQ or one sequence a line; plain, gzip, bgzip or zstd [default: standard input]
    #[arg(value_name = "INPUT")]
    pub files: Vec<PathBuf>,
    /// Read this sequence instead of a file
    #[arg(
        long,
        value_name = "TEXT",
        conflicts_with = "files",
        allow_hyphen_values = true
    )]
    pub seq: Option<String>,
    /// Read only this stretch of one record, counted from 1 with both ends included
    #[arg(long, value_name = "NAME:FROM-TO")]
    pub region: Option<Region>,
    /// In DNA and RNA, skip each run of at least this many N as an assembly gap; 0 for never
    #[arg(long, value_name = "N", default_value_t = DEFAULT_GAP)]
    pub gap: usize,
    #[command(flatten)]
    pub threads: Threads,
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
        match (&self.seq, &self.files[..]) {
            (Some(_), _) => Vec::new(),
            (None, []) => vec![Path::new("-")],
            (None, files) => files.iter().map(PathBuf::as_path).collect(),
        }
    }

    /// Opens the output of a command that reads these inputs and the files in `others`.
    pub fn output(&self, path: Option<&Path>, others: &[Option<&Path>]) -> Result<Output, Failure> {
        let mut paths = self.paths();
        paths.extend(others.iter().flatten());
        if paths.iter().filter(|&&path| path == "-").count() > 1 {
            return Err(Failure::Usage(
                "standard input can be read only once".into(),
            ));
        }
        Output::create(path, paths)
    }

    /// An engine that follows `--gap` and `HMMC_SIMD`.
    pub fn engine(&self, tables: Tables) -> Result<Engine, Failure> {
        Ok(engine(tables)?.with_gap(self.gap))
    }

    /// Every record at once. It starts the threads.
    pub fn read_all(&self, tables: &Tables) -> Result<Vec<Record>, Failure> {
        self.threads.start(false);
        let encoder = Encoder::new(&tables.alphabet);
        let mut records = self.records(tables, &encoder)?;
        std::iter::from_fn(|| records.next().transpose()).collect()
    }

    /// Runs the records in batches, which depend on the input alone. It starts the threads and the
    /// progress bar, which `run` advances by the symbols that it has done.
    pub fn for_each_batch(
        &self,
        tables: &Tables,
        mut run: impl FnMut(&[Record]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let encoder = Encoder::new(&tables.alphabet);
        let mut records = self.records(tables, &encoder)?;
        progress::start(0);
        let mut batch = records.next_batch();
        let work = batch.symbols.saturating_mul(tables.edges.len());
        self.threads.start(batch.end.is_some() && work < TINY_WORK);
        let mut done = 0;
        loop {
            let Batch {
                records: current,
                symbols,
                end,
            } = batch;
            progress::set_done(done);
            done += symbols as u64;
            progress::set_total(records.estimated_symbols());
            progress::set_message(current.last().map_or("", |record| &record.name));
            if let Some(end) = end {
                run(&current)?;
                return end;
            }
            let mut next = None;
            rayon::in_place_scope(|scope| {
                if symbols <= READ_AHEAD_SYMBOLS && rayon::current_num_threads() > 1 {
                    scope.spawn(|_| next = Some(records.next_batch()));
                }
                run(&current)
            })?;
            drop(current);
            batch = next.unwrap_or_else(|| records.next_batch());
        }
    }

    fn records<'a>(
        &'a self,
        tables: &'a Tables,
        encoder: &'a Encoder,
    ) -> Result<Records<'a>, Failure> {
        if self.seq.is_none() && self.files.is_empty() && io::stdin().is_terminal() {
            return Err(Failure::Usage(
                "no sequences: name a file, give --seq TEXT, or give - to type them".into(),
            ));
        }
        Records::new(self, &tables.alphabet, encoder)
    }
}

/// An engine that follows `HMMC_SIMD`.
pub fn engine(tables: Tables) -> Result<Engine, Failure> {
    let engine = Engine::new(tables);
    let cap = std::env::var(INSTRUCTIONS_VARIABLE).unwrap_or_default();
    Ok(match cap.to_lowercase().as_str() {
        "" | "avx512" => engine,
        "avx2" => engine.with_instructions(InstructionSet::Avx2),
        "baseline" => engine.with_instructions(InstructionSet::Baseline),
        _ => {
            return Err(Failure::Usage(format!(
                "{INSTRUCTIONS_VARIABLE} is `{cap}`, and must be avx512, avx2 or baseline"
            )));
        }
    })
}
