//! Tells what a statement with a syntax error was meant to declare.

use super::spelling::STATEMENT_KEYWORDS;
use super::token::{Token, TokenKind};
use super::tree::{Broken, Name};
use crate::diagnostic::Span;
use crate::diagnostic::nearest;

pub fn salvage(source: &str, tokens: &[Token]) -> Broken {
    let outer = outside_brackets(tokens);
    let position = |text| outer.iter().position(|token| token.text(source) == text);

    let arrow = outer.iter().position(|it| it.kind == TokenKind::Arrow);
    let is_verb = |token: &&&Token| token.kind == TokenKind::Arrow || token.text(source) == "emits";
    let keyword = match (position("emits"), arrow) {
        // Two statements have run together.
        _ if outer.iter().filter(is_verb).count() > 1 => None,
        (None, Some(_)) => Some("->"),
        (Some(_), _) => Some("state"),
        (None, None) => intended_keyword(source, tokens),
    };
    let end = match keyword {
        Some("->") => arrow,
        Some("state") => position("emits"),
        // Several numbers may have run together, as in `let a = 1, b = 2`.
        Some("let" | "tied" | "emission") => {
            (outer.iter()).rposition(|token| token.kind == TokenKind::Equals)
        }
        _ => None,
    };
    // What a statement of an unknown kind has in braces may be sources too.
    let all: Vec<&Token> = tokens.iter().collect();
    let named = match keyword {
        Some(_) => &outer[..end.unwrap_or(outer.len())],
        None if arrow.is_some() => &all,
        None => &outer,
    };
    Broken {
        keyword,
        subjects: names(source, named),
        body: None,
    }
}

/// The keyword that a statement starts with, or that its first word seems meant to be.
pub fn intended_keyword(source: &str, tokens: &[Token]) -> Option<&'static str> {
    let word = tokens[0].text(source).to_lowercase();
    let keyword = match &*word {
        "var" | "const" | "set" | "def" | "define" | "param" | "parameter" => "let",
        "symbols" | "observations" => "alphabet",
        "name" | "hmm" => "model",
        "assert" | "test" => "expect",
        "hidden" => "state",
        "column" | "columns" | "observe" | "observed" => "track",
        "start" => return None,
        _ => nearest(&word, STATEMENT_KEYWORDS.iter().copied())?,
    };
    // `stay = 0.9` is a name without its `let`, however like `state` it is.
    let has_name_next = tokens.get(1).is_some_and(|next| next.kind.is_atom());
    (has_name_next || word.starts_with(keyword) || matches!(keyword, "alphabet" | "mirror"))
        .then_some(keyword)
}

fn outside_brackets(tokens: &[Token]) -> Vec<&Token> {
    let mut depth = 0_usize;
    let is_outside = |token: &&Token| {
        depth += usize::from(token.kind.opens());
        let is_outside = depth == 0;
        depth = depth.saturating_sub(token.kind.closes().into());
        is_outside
    };
    tokens.iter().filter(is_outside).collect()
}

/// Each name, and each run of touching tokens such as `A+`, which may be meant as one.
fn names(source: &str, tokens: &[&Token]) -> Vec<Name> {
    let atoms = tokens.iter().filter(|token| token.kind.is_atom());
    let atoms = atoms.map(|token| token.span.clone());
    let runs = tokens
        .chunk_by(|left, right| left.span.end == right.span.start && right.kind != TokenKind::Comma)
        .filter(|run| run.len() > 1)
        .map(|run| run[0].span.start..run[run.len() - 1].span.end);
    let name = |span: Span| {
        let quoted = source[span.clone()].starts_with(['"', '“', '”', '„', '\'', '‘', '’']);
        Name::read(source, span, quoted)
    };
    atoms.chain(runs).map(name).collect()
}
