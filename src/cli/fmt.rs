//! `hmmc fmt`.

use super::check::model_files;
use super::failure::shown;
use super::output::Output;
use super::{Failure, terminal};
use crate::diagnostic::Reporter;
use crate::diagnostic::catalogue::counted;
use crate::diagnostic::catalogue::limits::SOURCE_BYTES;
use crate::ide::{self, FormatError};
use crate::tables::Tables;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Rewrite models in the one standard style
///
/// Tables are lined up and long rows wrapped. Comments, blank lines and digits stay as they are
/// written. A file with syntax errors is left untouched.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hmmc fmt casino.hmm
  hmmc fmt --check models/
  hmmc fmt - < draft.hmm")]
pub struct Args {
    /// A .hmm file, a folder (every .hmm under it), or - to format standard input to standard output
    #[arg(value_name = "MODEL", default_value = "-")]
    models: Vec<PathBuf>,
    /// Change nothing, but list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let (mut has_failed, mut changed) = (false, 0);
    // One bad file does not stop the others.
    let mut report = |failure: Failure| {
        has_failed |= !matches!(failure, Failure::ClosedPipe);
        failure.report();
    };
    for argument in &args.models {
        let files = model_files(argument).map_err(&mut report);
        for path in files.unwrap_or_default() {
            let outcome = format_file(&path, args.check).map_err(&mut report);
            changed += usize::from(outcome == Ok(true));
        }
    }
    if args.check && changed > 0 {
        let files = counted(changed, "file");
        return Err(Failure::Fault(format!(
            "{files} would change; `hmmc fmt` without --check does it"
        )));
    }
    (!has_failed).then_some(()).ok_or(Failure::Reported)
}

/// Returns whether the file was out of style.
fn format_file(path: &Path, only_check: bool) -> Result<bool, Failure> {
    let source = read(path)?;
    let formatted = ide::format(&source).map_err(|error| {
        if let FormatError::Syntax(diagnostics) = &error {
            terminal::diagnostics(&shown(path), &source, diagnostics);
        }
        Failure::in_file(path, format!("left as it is: {error}"))
    })?;
    let differs = formatted != source;
    if only_check && differs {
        let same = std::iter::zip(source.bytes(), formatted.bytes()).take_while(|it| it.0 == it.1);
        let (line, _) = Reporter::new("", &source).place(source.floor_char_boundary(same.count()));
        // The status tells the outcome even if nobody reads the list.
        let _ = Output::stdout().finish_with(format!("{}:{line}: not formatted\n", shown(path)));
    } else if !only_check && path == "-" {
        Output::stdout().finish_with(formatted)?;
    } else if differs {
        Output::create(Some(path), [])?.finish_with(formatted)?;
        terminal::note(format!("formatted {}", shown(path)));
    }
    Ok(differs)
}

/// The text byte for byte, since it is written back: nothing is uncompressed, decoded or replaced.
fn read(path: &Path) -> Result<String, Failure> {
    let (mut bytes, limit) = (Vec::new(), SOURCE_BYTES.most as u64 + 1);
    let read = if path == "-" {
        io::stdin().take(limit).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes))
    };
    read.map_err(|error| Failure::in_file(path, error))?;
    if Tables::is_compiled(&bytes) {
        let cause = "this is a compiled model; format its .hmm source";
        return Err(Failure::in_file(path, cause));
    }
    String::from_utf8(bytes).map_err(|error| {
        let sound = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = sound.split(|&byte| byte == b'\n').count();
        let cause = format!("line {line} is not UTF-8 text; save the file as plain UTF-8");
        Failure::in_file(path, format!("left as it is: {cause}"))
    })
}
