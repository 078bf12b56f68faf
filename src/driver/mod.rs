//! Text to tables and diagnostics. The command and the editor both start here.

mod expect;
mod fixes;
pub(crate) mod observations;
mod settings;

pub(crate) use settings::{FIXED_BY_TRAINING, is_fixed_by_training, outside_loops};
pub use settings::{Setting, SettingError, setting, with_settings};

use crate::diagnostic::catalogue::limits::too_many_problems;
use crate::diagnostic::{Diagnostic, MOST_DIAGNOSTICS};
use crate::model::{SourceModel, Values, evaluate};
use crate::syntax::tree::File;
use crate::tables::{Alphabet, Tables, Track};
use crate::{check, syntax};
use itertools::Itertools;

/// Trying a fix compiles the model again. Trials stop when their estimated memory adds up to this,
/// which takes about a quarter of a second.
const FIX_TRIAL_BYTES: u64 = 100_000_000;

/// What became of a source text.
#[derive(Debug)]
pub struct Build {
    pub syntax: File,
    /// What the expressions and rows came to, even in a model with errors.
    pub values: Values,
    /// Present unless the alphabet itself is missing or has an error.
    pub alphabet: Option<Alphabet>,
    /// The tracks that have no error.
    pub tracks: Vec<Track>,
    /// Present unless an error stopped the compiler. A failed `expect` does not.
    pub compiled: Option<Compiled>,
    /// In order of position.
    pub diagnostics: Vec<Diagnostic>,
}

/// A valid model in both of its forms.
#[derive(Debug)]
pub struct Compiled {
    pub model: SourceModel,
    pub tables: Tables,
}

/// Compiles a model and runs each `expect`. `default_name` names it if it has no `model` statement.
pub fn build(source: &str, default_name: &str) -> Build {
    let mut build = compile(source, default_name);
    if let Some(Compiled { model, tables }) = &build.compiled {
        (build.diagnostics).extend(expect::run(source, &model.expectations, tables));
        put_in_order(&mut build.diagnostics);
    }
    build
}

/// As [`build`], but runs no `expect`.
pub fn compile(source: &str, default_name: &str) -> Build {
    let (mut build, memory) = compile_once(source, default_name);
    let mut spent = memory;
    if spent <= FIX_TRIAL_BYTES {
        fixes::keep_those_that_work(source, &mut build.diagnostics, |text| {
            (spent <= FIX_TRIAL_BYTES).then(|| {
                let (trial, memory) = compile_once(text, default_name);
                spent = spent.saturating_add(memory);
                trial.diagnostics
            })
        });
    }
    build
}

/// Also returns the estimated bytes that the work took.
fn compile_once(source: &str, default_name: &str) -> (Build, u64) {
    let syntax = syntax::parse(source);
    let evaluation = evaluate(source, &syntax, default_name);
    let mut diagnostics = syntax.diagnostics.clone();
    diagnostics.extend(check::check(source, &syntax, &evaluation));
    diagnostics.extend(evaluation.diagnostics);
    let model = evaluation.model;
    let alphabet = Some(model.alphabet.clone()).filter(|it| it.size() > 0 && !it.is_absent());
    let (tracks, memory) = (model.tracks.clone(), model.memory);
    let mut compiled = None;
    if !diagnostics.iter().any(Diagnostic::is_error) {
        match crate::compile::compile(&model) {
            Ok(mut tables) => {
                tables.source = source.to_owned();
                compiled = Some(Compiled { model, tables });
            }
            Err(errors) => diagnostics.extend(errors),
        }
    }
    put_in_order(&mut diagnostics);
    let build = Build {
        syntax,
        values: evaluation.values,
        alphabet,
        tracks,
        compiled,
        diagnostics,
    };
    (build, memory)
}

fn put_in_order(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    // Warnings alone never make a model invalid, however many there are.
    let mut errors = diagnostics.iter().positions(Diagnostic::is_error);
    if let Some(index) = errors.nth(MOST_DIAGNOSTICS) {
        let notice = too_many_problems(&diagnostics[index].span);
        diagnostics.truncate(index);
        diagnostics.push(notice);
    }
}
