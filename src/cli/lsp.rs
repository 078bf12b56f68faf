//! `hmmc lsp`.

use super::{Failure, terminal};
use crate::ide::{self, Ending};
use std::io::{self, BufReader, BufWriter, IsTerminal};

/// Run the language server, for an editor to talk to on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hmmc lsp    (the command to give in an editor's settings)")]
pub struct Args {
    /// Changes nothing; some editors pass it
    #[arg(long)]
    stdio: bool,
    /// The editor's process; on Linux, the server stops when it ends
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process: Option<u64>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    if io::stdin().is_terminal() {
        terminal::note("waiting for an editor to speak the Language Server Protocol; Ctrl-C stops");
    }
    let input = BufReader::new(io::stdin());
    let output = BufWriter::new(io::stdout().lock());
    match ide::serve(input, output, args.client_process)? {
        Ending::AfterShutdown => Ok(()),
        Ending::WithoutShutdown => Err(Failure::Fault(
            "the editor left without a `shutdown` request".into(),
        )),
    }
}
