//! Files to text and to models. Everywhere, `-` is standard input.

use super::failure::shown;
use super::{Failure, terminal};
use crate::diagnostic::catalogue::limits::SOURCE_BYTES;
use crate::diagnostic::{Diagnostic, Reporter};
use crate::driver::{self, Build, Compiled};
use crate::formats::{self, Text};
use crate::tables::Tables;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

/// What a model's file holds.
enum Contents {
    Source(String),
    Tables(Box<Tables>),
}

/// Opens a file as text, uncompressed and without a byte-order mark.
pub fn open(path: &Path) -> Result<Text, Failure> {
    let opened = if path == "-" {
        formats::open(io::stdin())
    } else {
        File::open(path).and_then(formats::open)
    };
    opened.map_err(|error| Failure::in_file(path, error))
}

/// A whole text file. Bytes that are not UTF-8 become U+FFFD.
pub fn text(path: &Path) -> Result<String, Failure> {
    read_text(open(path)?, path)
}

/// The source of a model, and the name that it has without a `model` statement.
pub fn source(path: &Path) -> Result<(String, String), Failure> {
    Ok(match read_model(path)? {
        Contents::Source(source) => (source, default_name(path)),
        Contents::Tables(tables) => (tables.source, tables.name),
    })
}

/// The tables of a source or compiled file, with any diagnostics printed.
pub fn tables(path: &Path) -> Result<Tables, Failure> {
    match read_model(path)? {
        Contents::Tables(tables) => Ok(*tables),
        Contents::Source(source) => {
            let build = driver::compile(&source, &default_name(path));
            Ok(accept(path, &source, build)?.tables)
        }
    }
}

/// As [`tables`], for commands that need the model as it was written too.
pub fn model(path: &Path) -> Result<Compiled, Failure> {
    let (source, name) = source(path)?;
    accept(path, &source, driver::compile(&source, &name))
}

/// Prints a build's diagnostics, and fails if any is an error.
pub fn accept(path: &Path, source: &str, build: Build) -> Result<Compiled, Failure> {
    print_diagnostics(path, source, &build.diagnostics);
    let is_sound = !build.diagnostics.iter().any(Diagnostic::is_error);
    build.compiled.filter(|_| is_sound).ok_or(Failure::Reported)
}

/// Prints diagnostics to standard error; with `--quiet`, only the errors.
pub fn print_diagnostics(path: &Path, source: &str, diagnostics: &[Diagnostic]) {
    if diagnostics.is_empty() {
        return;
    }
    let name = shown(path);
    let reporter = Reporter::new(&name, source);
    let color = terminal::has_color(io::stderr());
    for diagnostic in diagnostics {
        if diagnostic.is_error() || !terminal::is_quiet() {
            terminal::print(&reporter.human(diagnostic, color));
        }
    }
}

/// The name of a model that has no `model` statement: its file's stem.
pub fn default_name(path: &Path) -> String {
    let stem = path.file_stem().filter(|&stem| stem != "-");
    stem.map_or("model".into(), |stem| stem.to_string_lossy().into_owned())
}

fn read_model(path: &Path) -> Result<Contents, Failure> {
    let unreadable = |error| Failure::in_file(path, error);
    let mut file = open(path)?;
    if !Tables::is_compiled(file.fill_buf().map_err(unreadable)?) {
        return read_text(file, path).map(Contents::Source);
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    let tables = Tables::from_bytes(&bytes).map_err(|error| Failure::in_file(path, error))?;
    Ok(Contents::Tables(Box::new(tables)))
}

fn read_text(file: Text, path: &Path) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    let read = file
        .take(SOURCE_BYTES.most as u64 + 1)
        .read_to_end(&mut bytes);
    read.map_err(|error| Failure::in_file(path, error))?;
    if let Err(too_long) = SOURCE_BYTES.check(bytes.len(), &(0..0)) {
        return Err(Failure::in_file(path, too_long.message));
    }
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
