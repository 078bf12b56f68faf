//! Runs pest on a statement, or on a run of the items in its brackets.

use crate::diagnostic::catalogue::limits;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::long::Text;
use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use std::cell::OnceCell;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/hmm.pest"]
struct Grammar;

pub const DISTRIBUTIONS: &[Rule] = &[Rule::distribution, Rule::by_track, Rule::point];
pub const NAMES: &[Rule] = &[Rule::word, Rule::quoted];

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

pub enum Failure {
    /// Where a statement stopped making sense, and what could have come there.
    Syntax {
        offset: usize,
        expected: Vec<Rule>,
    },
    TooLong(Box<Diagnostic>),
}

/// Parses a span as a rule, and builds something from it. For any rule but a statement, the span is
/// a run of items, which is read as if it had brackets of its own.
pub fn read<T>(
    source: &str,
    text: &Text,
    rule: Rule,
    span: &Span,
    build: impl FnOnce(&Builder, Pair) -> T,
) -> Result<T, Failure> {
    let (inner, tokens) = text.without_runs(span);
    (limits::STATEMENT_TOKENS.check(tokens, &(span.start..span.start)))
        .map_err(Failure::TooLong)?;
    let (written, start) = match rule {
        Rule::statement => (inner, span.start),
        Rule::list | Rule::indexes => (format!("[{inner}]"), span.start - 1),
        _ => (format!("{{{inner}}}"), span.start - 1),
    };
    let mut pairs = Grammar::parse(rule, &written).map_err(|error| {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let expected = match error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives,
            ErrorVariant::CustomError { .. } => Vec::new(),
        };
        let offset = start + offset;
        Failure::Syntax { offset, expected }
    })?;
    let failure = OnceCell::new();
    let builder = Builder {
        source,
        text,
        start,
        failure,
    };
    let built = build(&builder, pairs.next().expect("the text matches one rule"));
    builder.failure.into_inner().map_or(Ok(built), Err)
}

/// The children of a pair that match one of some rules.
pub fn all<'a>(pair: &Pair<'a>, rules: &[Rule]) -> impl Iterator<Item = Pair<'a>> {
    (pair.clone().into_inner()).filter(|child| rules.contains(&child.as_rule()))
}

pub fn find<'a>(pair: &Pair<'a>, rule: Rule) -> Option<Pair<'a>> {
    all(pair, &[rule]).next()
}

/// A child that the grammar guarantees.
pub fn nth<'a>(pair: &Pair<'a>, rules: &[Rule], index: usize) -> Pair<'a> {
    all(pair, rules)
        .nth(index)
        .expect("the grammar has this child")
}

pub fn child<'a>(pair: &Pair<'a>, rule: Rule) -> Pair<'a> {
    nth(pair, &[rule], 0)
}

pub struct Builder<'a> {
    pub source: &'a str,
    text: &'a Text<'a>,
    /// Where the text that was parsed starts in the source.
    start: usize,
    /// Set if a run of items did not parse.
    failure: OnceCell<Failure>,
}

impl Builder<'_> {
    /// pest counts in the spaces before an optional part that is absent.
    pub fn span(&self, pair: &Pair) -> Span {
        let start = self.start + pair.as_span().start();
        start..start + pair.as_str().trim_end_matches(' ').len()
    }

    /// Builds each item of a bracket, those of its runs too.
    pub fn items<T>(
        &self,
        bracket: &Pair,
        rules: &[Rule],
        build: fn(&Builder, Pair) -> T,
    ) -> Vec<T> {
        let mut own = all(bracket, rules).peekable();
        let mut items = Vec::new();
        for run in self.text.runs(self.span(bracket).start) {
            let earlier = std::iter::from_fn(|| own.next_if(|it| self.span(it).start < run.start));
            items.extend(earlier.map(|item| build(self, item)));
            let add = |builder: &Builder, pair: Pair| {
                items.extend(all(&pair, rules).map(|item| build(builder, item)))
            };
            let built = read(self.source, self.text, bracket.as_rule(), &run, add);
            if let Err(failure) = built {
                self.failure.get_or_init(|| failure);
                break;
            }
        }
        items.extend(own.map(|item| build(self, item)));
        items.shrink_to_fit();
        items
    }
}
