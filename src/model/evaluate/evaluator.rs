//! The evaluator's state, and how it records problems. The other files add its methods.

use super::declared::{Names, Sizes, Tracks};
use super::drafts::Drafts;
use super::values::Values;
use super::variables::{Scope, Variable};
use crate::diagnostic::catalogue::limits::Limit;
use crate::diagnostic::catalogue::names;
use crate::diagnostic::catalogue::tied::Untrained;
use crate::diagnostic::{Diagnostic, MOST_DIAGNOSTICS, Span};
use crate::model::source::SourceModel;
use crate::syntax::tree::File;
use crate::tables::{Alphabet, Unknown};
use foldhash::{HashMap, HashSet};

/// What errors have left uncertain. Nothing is reported that rests on it.
#[derive(Debug, Default)]
pub struct Doubts {
    /// The work was given up.
    pub everything: bool,
    /// Some state may be missing.
    pub states: bool,
    /// Some symbol may be emitted that seems not to be.
    pub emissions: bool,
    /// Some track may be missing, or of another kind.
    pub tracks: bool,
    /// The states that may have more targets than they show, with `None` for `begin`.
    pub rows: HashSet<Option<usize>>,
    /// The states that emit, but have no parts to show for it.
    pub emitting: HashSet<usize>,
    /// Names that a misspelled one was probably meant to be.
    pub meant: HashSet<String>,
}

pub struct Evaluator<'a> {
    pub(super) source: &'a str,
    pub(super) file: &'a File,
    pub(super) model: SourceModel,
    pub(super) doubts: Doubts,
    pub(super) values: Values,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) errors: usize,
    /// The places that have an error (`true`) or a warning already. A loop gets one for all turns.
    pub(super) reported: HashSet<(Span, bool)>,
    /// The index of the one message for each habit.
    pub(super) habits: HashMap<&'static str, usize>,
    pub(super) scope: Scope<'a>,
    pub(super) names: Names<'a>,
    pub(super) sizes: Sizes,
    pub(super) drafts: Drafts<'a>,
    pub(super) tracks: Tracks,
    /// Why training leaves the numbers that are being evaluated alone, if it does.
    pub(super) untrained: Option<Untrained>,
    /// Where each statement is that a model has at most one of.
    pub(super) singles: HashMap<&'static str, Span>,
    /// Where the transitions of each state are given, with `None` for `begin`.
    pub(super) sources: HashMap<Option<usize>, Span>,
    /// The `mirror` being run, and how many have been entered in this pass.
    pub(super) mirror: Option<usize>,
    pub(super) mirrors_entered: usize,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(source: &'a str, file: &'a File) -> Self {
        Self {
            source,
            file,
            model: SourceModel {
                alphabet: Alphabet::custom(Vec::new(), Unknown::Nothing),
                ..SourceModel::default()
            },
            doubts: Doubts {
                everything: file.abandoned,
                ..Doubts::default()
            },
            values: Values::default(),
            diagnostics: Vec::new(),
            errors: 0,
            reported: HashSet::default(),
            habits: HashMap::default(),
            scope: Scope::default(),
            names: Names::default(),
            sizes: Sizes::default(),
            drafts: Drafts::default(),
            tracks: Tracks::default(),
            untrained: None,
            singles: HashMap::default(),
            sources: HashMap::default(),
            mirror: None,
            mirrors_entered: 0,
        }
    }

    pub(super) fn text(&self, span: &Span) -> &'a str {
        &self.source[span.clone()]
    }

    pub(super) fn has_error_at(&self, span: &Span) -> bool {
        self.reported.contains(&(span.clone(), true))
    }

    /// Records a problem, unless its place has one.
    pub(super) fn report(&mut self, mut diagnostic: Diagnostic) {
        let place = (diagnostic.span.clone(), diagnostic.is_error());
        if !self.reported.insert(place) {
            return;
        }
        let bindings = self.loop_variables_in(&diagnostic.span);
        if !bindings.is_empty() {
            diagnostic.notes.insert(0, names::in_turn(&bindings));
        }
        self.errors += usize::from(diagnostic.is_error());
        self.diagnostics.push(diagnostic);
        self.doubts.everything |= self.errors > MOST_DIAGNOSTICS;
    }

    /// Records a problem, and returns no value.
    pub(super) fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.report(diagnostic);
        None
    }

    /// Reports a key that a row, a table or a set has had already.
    pub(super) fn report_repeat(&mut self, again: &Span, first: &Span) {
        self.report(names::key_twice(self.text(again), again, first));
    }

    /// `i = 3` for each loop variable, if the text of a span depends on the turn.
    fn loop_variables_in(&self, span: &Span) -> Vec<String> {
        let is_mentioned = |variable: &Variable| {
            let mut tokens = self.file.tokens_in(span).iter();
            tokens.any(|token| token.text(self.source) == variable.name)
        };
        if !self.scope.locals().any(is_mentioned) {
            return Vec::new();
        }
        let bindings = self.scope.loop_variables();
        (bindings.map(|(name, value)| format!("{name} = {value}"))).collect()
    }

    /// The start of the statement, outside all blocks, that holds an offset.
    pub(super) fn outermost_start(&self, offset: usize) -> usize {
        self.file.statements_at(offset)[0].span.start
    }

    /// Gives up on the whole model if a count is past its limit.
    pub(super) fn limit(&mut self, limit: Limit, count: usize, span: &Span) {
        if let (false, Err(error)) = (self.doubts.everything, limit.check(count, span)) {
            self.diagnostics.push(*error);
            self.doubts.everything = true;
        }
    }

    /// Notes a statement that a model has at most one of, and returns whether it is the first.
    pub(super) fn is_first(&mut self, keyword: &'static str, span: &Span) -> bool {
        if let Some(first) = self.singles.get(keyword) {
            self.report(names::statement_twice(keyword, span, first));
            return false;
        }
        self.singles.insert(keyword, span.clone());
        true
    }
}
