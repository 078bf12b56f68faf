//! Loads a compiled model and decodes a sequence, with neither the compiler nor the command line.
//!
//! ```sh
//! hmmc compile examples/casino.hmm -o casino.hmmc
//! cargo run --example embed --no-default-features -- casino.hmmc 315124531266666366661324152314
//! ```

use hmmc::runtime::Engine;
use hmmc::runtime::segments::{Report, Segmenter};
use hmmc::tables::{Encoder, Tables};
use std::error::Error;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match &arguments[..] {
        [model, sequence] => decode(model, sequence),
        _ => Err("usage: embed MODEL.hmmc SEQUENCE".into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn decode(model: &str, sequence: &str) -> Result<(), Box<dyn Error>> {
    let engine = Engine::new(Tables::from_bytes(&std::fs::read(model)?)?);
    let tables = engine.tables();
    let symbols = Encoder::new(&tables.alphabet).encode(sequence)?;
    println!("ln P over all paths: {:.4}", engine.score(&symbols)?);

    let path = engine.viterbi(&symbols)?;
    println!("ln P of the best path: {:.4}", path.ln_p);
    let segmenter = Segmenter::new(tables, Report::default_for(tables));
    for segment in segmenter.segments(&path) {
        let name = segmenter.names()[segment.name as usize];
        println!("{}\t{}\t{name}", segment.range.start, segment.range.end);
    }
    Ok(())
}
