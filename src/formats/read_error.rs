//! Why a file cannot be read. The caller knows the file's name, and adds it.

use crate::error::Error;
use std::io;
use std::path::Path;

/// Why sequences, a table or an annotation cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Text(String),
}

impl From<String> for ReadError {
    fn from(cause: String) -> Self {
        Self::Text(cause)
    }
}

impl ReadError {
    pub(crate) fn in_file(self, path: &Path) -> Error {
        match self {
            Self::Io(error) => Error::reading(path)(error),
            Self::Text(cause) => Error::in_file(path, cause),
        }
    }
}
