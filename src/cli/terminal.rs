//! Messages on standard error, and whether they are in colour.

use super::progress;
use crate::diagnostic::{Diagnostic, Reporter};
use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

static QUIET: AtomicBool = AtomicBool::new(false);

/// The flags that every command takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Messages")]
pub struct Flags {
    /// Print only results and errors
    #[arg(short, long, global = true)]
    quiet: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    #[arg(num_args = 0..=1, default_missing_value = "always")]
    color: clap::ColorChoice,
}

impl Flags {
    pub fn apply(&self) {
        QUIET.store(self.quiet, Ordering::Relaxed);
        if self.quiet {
            progress::turn_off();
        }
        ColorChoice::write_global(match self.color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        });
    }
}

/// Whether `--quiet` was given.
fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

/// Whether standard error takes colour.
fn has_color() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

/// Prints text to standard error as it is, even with `--quiet`.
pub fn print(text: &str) {
    // There is nowhere left to say that standard error is closed.
    let _ = progress::suspend(|| io::stderr().write_all(text.as_bytes()));
}

/// Prints a line, unless `--quiet` was given.
pub fn note(message: impl Display) {
    if !is_quiet() {
        print(&format!("{message}\n"));
    }
}

/// Prints `warning: MESSAGE`, unless `--quiet` was given.
pub fn warning(message: impl Display) {
    note(titled("warning", AnsiColor::Yellow, message));
}

/// Prints `error: MESSAGE`.
pub fn error(message: impl Display) {
    print(&(titled("error", AnsiColor::Red, message) + "\n"));
}

/// Prints the diagnostics of a source; with `--quiet`, only the errors.
pub fn diagnostics(file: &str, source: &str, diagnostics: &[Diagnostic]) {
    if diagnostics.is_empty() {
        return;
    }
    let (reporter, color) = (Reporter::new(file, source), has_color());
    for diagnostic in diagnostics {
        if diagnostic.is_error() || !is_quiet() {
            print(&reporter.human(diagnostic, color));
        }
    }
}

fn titled(title: &str, color: AnsiColor, message: impl Display) -> String {
    let style = match has_color() {
        true => color.on_default().bold(),
        false => Style::new(),
    };
    format!("{style}{title}{style:#}: {message}")
}
