//! The `let` lines whose values training has written into the numbers of a model.
//!
//! After `words stops` has become `words {TAA: 0.6, TAG: 0.1, TGA: 0.3}`, a new value for `stops`
//! would change only its other uses. So such a line gets a comment that `--set` looks for.

use crate::annotation::spans::merged;
use crate::diagnostic::{Edit, Span};
use crate::driver::{FIXED_BY_TRAINING, is_fixed_by_training, outside_loops};
use crate::model::names::{Definition, Kind, definitions};
use crate::syntax::tree::{File, Form, StatementKind, all_statements};
use crate::syntax::walk::{Node, walk};
use std::collections::HashSet;

/// The names of the `let` lines that the `changed` places depend on.
pub fn used_by(source: &str, file: &File, changed: &[Span]) -> HashSet<String> {
    let mut places = changed.to_vec();
    places.sort_by_key(|place| place.start);
    let has_change = |span: &Span| {
        let next = places.partition_point(|place| place.start < span.start);
        places.get(next).is_some_and(|it| it.start < span.end)
    };
    let mut unrolled = all_statements(&file.statements);
    unrolled.retain(|it| matches!(it.kind, StatementKind::For { .. }) && has_change(&it.span));
    places.extend(unrolled.iter().map(|it| it.head()));

    let mut constants = definitions(source, file);
    constants.retain(|it| matches!(it.kind, Kind::Let | Kind::Set));
    let kept = fixed_parameters(file);
    (constants.iter_mut()).for_each(|it| it.uses.retain(|place| !is_inside(&kept, place)));
    let mut names = HashSet::new();
    // A `let` uses only those above it, and each round goes one step up.
    while !places.is_empty() {
        let spans = merged(places.drain(..));
        let is_used = |it: &mut Definition| it.uses.iter().any(|place| is_inside(&spans, place));
        for constant in constants.extract_if(.., is_used) {
            let statement = |name: &Span| file.statements_at(name.start).pop();
            let own = constant.declarations.iter().filter_map(statement);
            places.extend(own.map(|it| it.span.clone()));
            names.insert(constant.name);
        }
    }
    names
}

/// The parameters under `fixed`. Their text stays, even where the rest of a mixture is trained.
fn fixed_parameters(file: &File) -> Vec<Span> {
    let mut spans = Vec::new();
    for statement in all_statements(&file.statements) {
        walk(statement, &mut |node| {
            if let Node::Distribution(family) = node
                && let Form::Family(_, arguments) = &family.form
            {
                let fixed = arguments.iter().filter(|it| it.fixed || family.fixed);
                spans.extend(fixed.map(|it| it.span.clone()));
            }
        });
    }
    merged(spans)
}

/// `spans` are in order, and do not overlap.
fn is_inside(spans: &[Span], place: &Span) -> bool {
    let next = spans.partition_point(|span| span.end <= place.start);
    spans
        .get(next)
        .is_some_and(|span| span.start <= place.start)
}

/// Adds the comment to the lines of these names that lack it.
pub fn comments(source: &str, file: &File, names: &HashSet<String>) -> Vec<Edit> {
    let constants = outside_loops(&file.statements).into_iter();
    let lacking = constants.filter(|(name, value)| {
        names.contains(&name.name.text) && !is_fixed_by_training(source, value)
    });
    let comment = |end: usize| {
        let is_last = source[end..]
            .trim_start_matches(' ')
            .starts_with(['\n', '\r', '#']);
        Edit::insert(
            end,
            format!("  {FIXED_BY_TRAINING}{}", if is_last { "" } else { "\n" }),
        )
    };
    lacking
        .map(|(_, value)| comment(value.span().end))
        .collect()
}
