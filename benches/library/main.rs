//! Times one call of the library on a case that `benches/run` wrote, and prints the result as JSON.

mod case;
mod operations;
mod training;

use case::Case;
use clap::Parser;
use cpu_time::ProcessTime;
use hmmc::runtime::{Engine, InstructionSet};
use operations::Operation;
use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

#[derive(Parser)]
struct Args {
    /// A folder with model.hmm and lengths.u32 and, except for `draw`, what `draw` adds to it.
    case: PathBuf,
    operation: Operation,
    /// Use only this many symbols.
    #[arg(long)]
    prefix: Option<usize>,
    /// Repeat the call for this long after the first, which only warms up; 0 runs it once.
    #[arg(long, default_value_t = 0.0)]
    seconds: f64,
    /// Count CPU time instead of elapsed time.
    #[arg(long)]
    cpu_time: bool,
    #[arg(long, default_value_t = 1)]
    threads: usize,
    /// Use no instructions beyond AVX2.
    #[arg(long)]
    avx2: bool,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write the paths, posteriors or counts of transitions here.
    #[arg(long)]
    answer: Option<PathBuf>,
}

fn main() -> Result<()> {
    // Cargo itself passes no case.
    if std::env::args().skip(1).all(|arg| arg == "--bench") {
        eprintln!("The benchmark is started by benches/run.");
        return Ok(());
    }
    let args = Args::parse();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads);
    pool.build()?.install(|| run(&args))
}

fn run(args: &Args) -> Result<()> {
    let case = Case::open(&args.case, args.prefix)?;
    let mut engine = Engine::new(case.compile()?.tables);
    if args.avx2 {
        engine = engine.with_instructions(InstructionSet::Avx2);
    }
    let outcome = operations::run(args, &case, &engine)?;
    let report = serde_json::json!({
        "seconds": outcome.seconds,
        "ln_p": outcome.ln_p,
        "kernel": engine.kernel_choice().kernel,
    });
    println!("{report}");
    Ok(())
}

/// The least time that a warm call takes, and what the first call returned.
fn time<T>(args: &Args, mut call: impl FnMut() -> T) -> (f64, T) {
    let (start, cpu_start) = (Instant::now(), ProcessTime::now());
    let now = || match args.cpu_time {
        true => cpu_start.elapsed().as_secs_f64(),
        false => start.elapsed().as_secs_f64(),
    };
    let result = call();
    let first = now();
    // Short calls go in batches, so that reading the clock does not count.
    let batch = (1e-3 / first).ceil().min(1e3);
    let (mut best, mut last) = (first, first);
    while last < first + args.seconds {
        (0..batch as usize).for_each(|_| drop(black_box(call())));
        let before = std::mem::replace(&mut last, now());
        best = best.min((last - before) / batch);
    }
    (best, result)
}
