//! Text to tables and diagnostics. The command and the editor both start here.

use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::syntax::tree::File;
use crate::tables::Tables;

/// What became of a source text.
#[derive(Debug)]
pub struct Build {
    pub syntax: File,
    /// Present unless an error stopped the compiler. A failed `expect` does not.
    pub compiled: Option<Compiled>,
    /// In order of position.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Compiled {
    pub model: Model,
    pub tables: Tables,
}

/// Compiles a model and runs each `expect`. `default_name` names it if it has no `model` statement.
pub fn build(_source: &str, _default_name: &str) -> Build {
    todo!()
}
