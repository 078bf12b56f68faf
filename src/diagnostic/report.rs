//! Diagnostics as text: for people, for programs and for GitHub Actions.

use super::problem::{Diagnostic, Fix, Severity, Span, apply_within};
use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{Files, SimpleFile};
use codespan_reporting::term::{self, Config, DisplayStyle, termcolor::Buffer};
use itertools::{Itertools, chain};
use std::borrow::Cow;

/// A repaired line is shown only up to this many bytes.
const LONGEST_REPAIRED_LINE: usize = 160;
/// A message that points into a longer line gives the place, but not the line.
const LONGEST_SHOWN_LINE: usize = 1000;

/// Writes the diagnostics of one source file.
pub struct Reporter<'a> {
    file: SimpleFile<&'a str, Cow<'a, str>>,
}

impl<'a> Reporter<'a> {
    /// `name` is the path to print.
    pub fn new(name: &'a str, source: &'a str) -> Self {
        Self {
            file: SimpleFile::new(name, printable(source)),
        }
    }

    /// The line and the column of an offset, both from 1. Columns count characters.
    pub fn place(&self, offset: usize) -> (usize, usize) {
        let location = self.file.location((), offset);
        location.map_or((1, 1), |at| (at.line_number, at.column_number))
    }

    fn line_at(&self, offset: usize) -> Option<Span> {
        let index = self.file.line_index((), offset).ok()?;
        self.file.line_range((), index).ok()
    }

    /// The message over the lines that it points at, with ANSI colours if `color` is set.
    pub fn human(&self, diagnostic: &Diagnostic, color: bool) -> String {
        let severity = match diagnostic.severity {
            Severity::Error => codespan::Severity::Error,
            Severity::Warning => codespan::Severity::Warning,
        };
        let primary = Label::primary((), diagnostic.span.clone()).with_message(&diagnostic.label);
        let related = (diagnostic.related.iter())
            .map(|other| Label::secondary((), other.span.clone()).with_message(&other.message));
        let notes = diagnostic.notes.iter().map(|note| format!("note: {note}"));
        let fixes = diagnostic.fixes.iter().map(|fix| self.describe(fix));
        let helps = fixes.chain(diagnostic.help.clone());
        let report = codespan::Diagnostic::new(severity)
            .with_code(diagnostic.code)
            .with_message(&diagnostic.message)
            .with_labels_iter([primary].into_iter().chain(related))
            .with_notes_iter(notes.chain(helps.map(|help| format!("help: {help}"))));
        let mut buffer = match color {
            true => Buffer::ansi(),
            false => Buffer::no_color(),
        };
        term::emit_to_write_style(&mut buffer, &self.layout(diagnostic), &self.file, &report)
            .expect("a span lies inside its source");
        String::from_utf8_lossy(buffer.as_slice()).into_owned()
    }

    fn layout(&self, diagnostic: &Diagnostic) -> Config {
        let is_long = |offset| self.line_at(offset).unwrap_or_default().len() > LONGEST_SHOWN_LINE;
        let display_style = if diagnostic.spans().any(|span| is_long(span.start)) {
            DisplayStyle::Medium
        } else {
            DisplayStyle::Rich
        };
        Config {
            display_style,
            ..Config::default()
        }
    }

    /// A fix's title and, where it changes one short line, that line as it would become.
    fn describe(&self, fix: &Fix) -> String {
        self.repaired_line(fix).map_or_else(
            || fix.title.clone(),
            |line| format!("{}\n    {line}", fix.title),
        )
    }

    fn repaired_line(&self, fix: &Fix) -> Option<String> {
        let line = self.line_at(fix.edits.first()?.span.start)?;
        let text = &self.file.source()[line.clone()];
        if line.len() > LONGEST_REPAIRED_LINE
            || fix.edits.last()?.span.end > line.end - usize::from(text.ends_with('\n'))
        {
            return None;
        }
        let repaired = apply_within(self.file.source(), &line, &fix.edits);
        let repaired = repaired.trim();
        (!repaired.is_empty() && !repaired.contains('\n')).then(|| repaired.to_owned())
    }

    /// One JSON object, without a line end.
    pub fn json(&self, diagnostic: &Diagnostic) -> String {
        let (line, column) = self.place(diagnostic.span.start);
        serde_json::json!({
            "file": self.file.name(),
            "line": line,
            "column": column,
            "severity": diagnostic.severity.name(),
            "code": diagnostic.code,
            "message": self.one_line(diagnostic),
        })
        .to_string()
    }

    /// One workflow command of GitHub Actions, without a line end.
    pub fn github(&self, diagnostic: &Diagnostic) -> String {
        let (line, column) = self.place(diagnostic.span.start);
        let (end_line, end_column) = self.place(diagnostic.span.end);
        // GitHub takes columns only within one line.
        let columns = if line == end_line {
            format!(",col={column},endColumn={end_column}")
        } else {
            format!(",col={column}")
        };
        format!(
            "::{} file={},line={line}{columns},title={}::{}",
            diagnostic.severity.name(),
            github_data(self.file.name().trim_start_matches("./"))
                .replace(':', "%3A")
                .replace(',', "%2C"),
            diagnostic.code,
            github_data(&self.one_line(diagnostic)),
        )
    }

    /// The message with its other places and its advice, for formats that show no source.
    fn one_line(&self, diagnostic: &Diagnostic) -> String {
        let related = (diagnostic.related.iter())
            .map(|other| format!("line {}: {}", self.place(other.span.start).0, other.message));
        let advice = diagnostic.notes.iter().chain(diagnostic.helps()).cloned();
        chain!([diagnostic.message.clone()], related, advice).join("; ")
    }
}

fn github_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

/// The source with the same offsets, but with old Mac line ends as `\n`, and without control
/// characters, which a terminal would obey.
fn printable(source: &str) -> Cow<'_, str> {
    let bytes = source.as_bytes();
    let stand_in = |index: usize| match bytes[index] {
        b'\r' if bytes.get(index + 1) != Some(&b'\n') => b'\n',
        byte @ (b'\r' | b'\n' | b'\t') => byte,
        byte if byte.is_ascii_control() => b'?',
        byte => byte,
    };
    if (0..bytes.len()).all(|index| stand_in(index) == bytes[index]) {
        return source.into();
    }
    let replaced: Vec<u8> = (0..bytes.len()).map(stand_in).collect();
    String::from_utf8_lossy(&replaced).into_owned().into()
}
