//! `hmmc man`.

use super::Failure;
use super::output::Output;
use clap_mangen::Man;
use std::fs;
use std::path::PathBuf;

/// Print a manual page, or install them all
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hmmc man decode | man -l -
  hmmc man --into ~/.local/share/man/man1")]
pub struct Args {
    /// The command whose page to print [default: the page of hmmc itself]
    command: Option<String>,
    /// Write every page into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "command")]
    into: Option<PathBuf>,
}

pub fn run(args: Args, hmmc: clap::Command) -> Result<(), Failure> {
    let mut hmmc = hmmc.disable_help_subcommand(true);
    if let Some(folder) = &args.into {
        let written =
            fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(hmmc, folder));
        return written.map_err(|error| Failure::in_file(folder, error));
    }
    hmmc.build();
    let unknown = |name| format!("`{name}` is not a command; `hmmc --help` lists them");
    let command = match &args.command {
        None => &hmmc,
        Some(name) => (hmmc.find_subcommand(name)).ok_or_else(|| Failure::Usage(unknown(name)))?,
    };
    let mut output = Output::stdout();
    Man::new(command.clone()).render(&mut output)?;
    output.finish()
}
