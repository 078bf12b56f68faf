//! Says why a statement did not parse. Each guess knows one slip that people make.

mod brackets;
mod habits;
mod marks;
mod scene;
mod tracks;
mod words;

pub use marks::decimal_commas;

use super::grammar::Failure;
use super::token::Token;
use crate::diagnostic::Diagnostic;
use scene::Scene;

pub fn explain(source: &str, tokens: &[Token], failure: Failure) -> Diagnostic {
    let (offset, expected) = match failure {
        Failure::Syntax { offset, expected } => (offset, expected),
        Failure::TooLong(refusal) => return *refusal,
    };
    let scene = Scene {
        source,
        tokens,
        at: tokens.partition_point(|token| token.span.end <= offset),
        expected: &expected,
    };
    let guesses = [
        Scene::percentages,
        Scene::decimal_comma,
        Scene::spaced_thousands,
        Scene::x_for_times,
        Scene::habit,
        Scene::missing_tilde,
        Scene::weight_first,
        Scene::foreign_call,
        Scene::named_distribution,
        Scene::misused_tied,
        Scene::borrowed_parameter,
        Scene::assignment_without_state,
        Scene::parameters,
        Scene::several_distributions,
        Scene::second_declaration,
        Scene::track_without_kind,
        Scene::name_without_quotes,
        Scene::name_with_spaces,
        Scene::stray_character,
        Scene::unknown_statement,
        Scene::misspelled_keyword,
        Scene::wrong_mark,
        Scene::wrong_brackets,
        Scene::missing_brackets,
        Scene::missing_emits,
        Scene::misplaced,
        Scene::missing_mark,
    ];
    (guesses.iter().find_map(|guess| guess(&scene))).unwrap_or_else(|| scene.unexpected())
}
