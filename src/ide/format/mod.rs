//! The formatter.

use crate::diagnostic::Diagnostic;

/// Why a text was not formatted.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("it has syntax errors")]
    Syntax(Vec<Diagnostic>),
    #[error("formatting would change its meaning; this is a bug in hmmc")]
    Unfaithful,
}

/// A model's source in the one standard style.
pub fn format(source: &str) -> Result<String, FormatError> {
    Ok(source.to_owned())
}
