//! Model to tables, one file a transformation.

use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::tables::Tables;

/// The model as a plain HMM, with nothing optimized: what the reference algorithms run on.
pub fn unroll(_model: &Model) -> Result<Tables, Vec<Diagnostic>> {
    todo!()
}

/// The optimized tables of a model.
pub fn compile(_model: &Model) -> Result<Tables, Vec<Diagnostic>> {
    todo!()
}
