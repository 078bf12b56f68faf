//! How a command ends when it cannot do its job.

use super::terminal;
pub use crate::error::shown;
use crate::error::{Error, without_error_number};
use std::fmt::Display;
use std::io;
use std::path::Path;

/// Why a command stops early.
#[derive(Debug)]
pub enum Failure {
    /// The model or the input is at fault.
    Fault(String),
    /// The flags make no sense together.
    Usage(String),
    /// The cause is on standard error already.
    Reported,
    /// Whoever reads the output has seen enough.
    ClosedPipe,
}

impl Failure {
    /// A fault in a file: `PATH: CAUSE`.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Fault(format!("{}: {}", shown(path), without_error_number(cause)))
    }

    pub fn usage(cause: impl Into<String>) -> Self {
        Self::Usage(cause.into())
    }

    /// Prints the cause, and returns the exit status.
    pub(super) fn report(self) -> u8 {
        if let Self::Fault(message) | Self::Usage(message) = &self {
            terminal::error(message);
        }
        match self {
            Self::ClosedPipe => 0,
            Self::Fault(_) | Self::Reported => 1,
            Self::Usage(_) => 2,
        }
    }
}

/// For errors in writing to an [`Output`](super::output::Output), which name their file.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Fault(without_error_number(error)),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Source(errors) => {
                terminal::diagnostics(&errors.file, &errors.source, &errors.list);
                Self::Reported
            }
            Error::Usage(message) => Self::Usage(message),
            _ => Self::Fault(error.to_string()),
        }
    }
}
