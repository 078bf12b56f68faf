//! The syntax tree to a [`SourceModel`], with every error on the way.
//!
//! The statements are run three times: to measure them against the limits, to declare the names,
//! and to define what the names stand for. Whatever fails is remembered, so that it causes no
//! second message: a name that a broken statement may have declared is *excused*, and [`Doubts`]
//! lists what else an error has left uncertain. A *turn* is one pass through the body of a loop.

mod alphabet;
mod declare;
mod declared;
mod define;
mod drafts;
mod duration;
mod emission;
mod evaluator;
mod family;
mod feature;
mod keys;
mod link;
mod lookup;
mod measure;
mod number;
mod row;
mod run;
mod set;
mod sum;
mod table;
mod tied;
mod track;
mod unknown;
mod unroll;
mod values;
mod variables;

pub use evaluator::Doubts;
pub use unroll::unroll_loops;
pub use values::{NumberValue, RowValue, Values};

use super::source::SourceModel;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::tree::File;
use declared::Sizes;
use evaluator::Evaluator;

/// What a syntax tree means.
#[derive(Debug)]
pub struct Evaluation {
    /// Valid only if there is no error, here or in the syntax. Otherwise it is as much as could be
    /// made out, for finding further problems.
    pub model: SourceModel,
    pub doubts: Doubts,
    pub values: Values,
    /// The `alphabet` statement, if there is one.
    pub alphabet_span: Option<Span>,
    /// Where each track is named.
    pub track_spans: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Evaluates a file, however broken. `default_name` names a model without a `model` statement.
pub fn evaluate(source: &str, file: &File, default_name: &str) -> Evaluation {
    let mut evaluator = Evaluator::new(source, file);
    evaluator.model.name = default_name.to_owned();
    let steps = [
        Evaluator::read_variables,
        Evaluator::excuse_broken_statements,
        Evaluator::read_alphabet,
        Evaluator::measure,
        Evaluator::declare,
        Evaluator::define,
        Evaluator::link,
        Evaluator::check_anchors,
        Evaluator::check_completeness,
    ];
    for step in steps {
        if !evaluator.doubts.everything {
            step(&mut evaluator);
        }
    }
    if evaluator.doubts.everything {
        // What is past a limit has been counted, but not built.
        evaluator.sizes = Sizes::default();
    }
    evaluator.model.memory = evaluator.memory();
    Evaluation {
        model: evaluator.model,
        doubts: evaluator.doubts,
        values: evaluator.values,
        alphabet_span: evaluator.singles.remove("alphabet"),
        track_spans: evaluator.tracks.spans,
        diagnostics: evaluator.diagnostics,
    }
}
