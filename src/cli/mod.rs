//! The command line, one file a command. Only this module prints or exits.

mod failure;
mod inputs;
mod labelling;
mod load;
mod no_path;
mod output;
mod picture;
mod progress;
mod seed;
mod terminal;

mod check;
mod compile;
mod completions;
mod decode;
mod eval;
mod explain;
mod export;
mod filter;
mod fmt;
mod generate;
mod graph;
mod import;
mod lsp;
mod man;
mod new;
mod plot;
mod posterior;
mod score;
mod show;
mod train;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use failure::Failure;
use std::ffi::OsString;

/// Check, compile and run hidden Markov models written in the .hmm language.
#[derive(Parser)]
#[command(
    name = "hmmc",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  hmmc new casino                            Write a starter model, casino.hmm
  hmmc check casino.hmm                      Find its mistakes
  hmmc generate casino.hmm --length 300 -o rolls.fa
  hmmc decode casino.hmm rolls.fa            Find where the die was loaded

The exit status is 0 when done, 1 if the model or the input is at fault, and 2 for wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    terminal: terminal::Flags,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Check(check::Args),
    Compile(compile::Args),
    Generate(generate::Args),
    Score(score::Args),
    Decode(decode::Args),
    Posterior(posterior::Args),
    Filter(filter::Args),
    Train(train::Args),
    Eval(eval::Args),
    Show(show::Args),
    Graph(graph::Args),
    Explain(explain::Args),
    Plot(plot::Args),
    Fmt(fmt::Args),
    Lsp(lsp::Args),
    Import(import::Args),
    Export(export::Args),
    New(new::Args),
    Completions(completions::Args),
    Man(man::Args),
}

/// Runs the command that the process was started with, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let (mut command, arguments) = (Cli::command(), Vec::from_iter(arguments));
    // Building the flags of every command takes a tenth of a short run. Only help needs them all.
    let name = arguments.get(1).and_then(|name| name.to_str());
    if !name.is_some_and(Command::has_subcommand) {
        command.build();
    }
    let matches = command.get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli.terminal.apply();
    let outcome = match cli.command {
        Command::Check(args) => check::run(args),
        Command::Compile(args) => compile::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Score(args) => score::run(args),
        Command::Decode(args) => decode::run(args),
        Command::Posterior(args) => posterior::run(args),
        Command::Filter(args) => filter::run(args),
        Command::Train(args) => train::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Show(args) => show::run(args),
        Command::Graph(args) => graph::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Plot(args) => plot::run(args),
        Command::Fmt(args) => fmt::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Import(args) => import::run(args),
        Command::Export(args) => export::run(args),
        Command::New(args) => new::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
        Command::Man(args) => man::run(args, Cli::command()),
    };
    progress::finish();
    outcome.map_or_else(Failure::report, |()| 0)
}
