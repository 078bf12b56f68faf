//! The library's one error type.

#[cfg(feature = "compiler")]
use crate::diagnostic::{Diagnostic, Reporter};
use crate::runtime::NoPath;
use crate::tables::LoadError;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// Why a call has no answer. Its text is the message that the `hmmc` command prints, so it names an
/// option by the command's flag.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source of a model has mistakes.
    #[cfg(feature = "compiler")]
    #[error("{0}")]
    Source(Diagnostics),
    /// A compiled model is damaged, or a model cannot do what was asked.
    #[error("{0}")]
    Model(String),
    /// The data is at fault, or it does not fit the model.
    #[error("{0}")]
    Input(String),
    /// The labels do not fit the model or the records.
    #[cfg(feature = "compiler")]
    #[error("{0}")]
    Labels(crate::annotation::LabelError),
    /// The options make no sense together.
    #[error("{0}")]
    Usage(String),
    /// The model cannot emit a record.
    #[error("{message}")]
    NoPath { cause: NoPath, message: String },
    /// A file cannot be read.
    #[error("{}: {}", shown(path), without_error_number(cause))]
    Io { path: PathBuf, cause: io::Error },
    /// The function given to [`Model::with_progress`](crate::Model::with_progress) asked to stop.
    #[error("the call was cancelled")]
    Cancelled,
}

/// The errors and warnings of a source text. It prints as the command prints them.
#[cfg(feature = "compiler")]
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    /// The name of the file in messages.
    pub file: String,
    /// The text that they point into. Empty if there are none.
    pub source: String,
    /// In order of position.
    pub list: Vec<Diagnostic>,
}

impl Error {
    /// For `map_err`, on a failure to read `path`.
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }

    /// A fault in what a file holds.
    #[cfg(feature = "formats")]
    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Input(format!("{}: {cause}", shown(path)))
    }
}

/// `unwrap` and `main` print errors in this way, so it is the message too.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(feature = "compiler")]
impl From<crate::annotation::LabelError> for Error {
    fn from(error: crate::annotation::LabelError) -> Self {
        Self::Labels(error)
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        Self::Model(error.to_string())
    }
}

#[cfg(feature = "compiler")]
impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let reporter = Reporter::new(&self.file, &self.source);
        let text = self.list.iter().map(|one| reporter.human(one, false));
        formatter.write_str(text.collect::<String>().trim_end())
    }
}

/// A path as messages name it.
pub fn shown(path: &Path) -> String {
    if path == "-" {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

/// The words of an error, without the ` (os error 2)` that Rust adds.
pub fn without_error_number(cause: impl fmt::Display) -> String {
    let text = cause.to_string();
    text.rsplit_once(" (os error ")
        .map_or(&*text, |(words, _)| words)
        .to_owned()
}
