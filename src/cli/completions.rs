//! `hmmc completions`.

use super::output::Output;
use super::{Cli, Failure};
use clap::CommandFactory;

/// Print the script that makes a shell complete commands and flags
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hmmc completions bash > ~/.local/share/bash-completion/completions/hmmc
  hmmc completions zsh > ~/.zfunc/_hmmc
  hmmc completions fish > ~/.config/fish/completions/hmmc.fish")]
pub struct Args {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "hmmc", &mut script);
    Output::stdout().finish_with(script)
}
