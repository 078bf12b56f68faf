//! The errors of the compiler's passes.

use crate::diagnostic::Diagnostic;
use itertools::Itertools;

pub type Fallible<T> = Result<T, Vec<Diagnostic>>;

/// Every value, or else the errors: one for each slip, however many loop turns or strands repeat it.
pub fn all<T>(results: impl IntoIterator<Item = Fallible<T>>) -> Fallible<Vec<T>> {
    let (values, errors): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
    if errors.is_empty() {
        return Ok(values);
    }
    let errors = errors.into_iter().flatten();
    Err(errors.unique_by(|it| (it.code, it.span.clone())).collect())
}
