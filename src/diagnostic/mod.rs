//! What is wrong with a model, as plain values that feed the terminal, CI and the editor alike.

/// A range of bytes in the source text.
pub type Span = std::ops::Range<usize>;

/// One problem in a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub code: &'static str,
    pub message: String,
    pub span: Span,
}
