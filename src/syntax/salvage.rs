//! Tells what a statement with a syntax error was meant to declare.

use super::spelling::unquote;
use super::tree::{Broken, Name};
use super::{STATEMENT_KEYWORDS, Token, TokenKind};
use crate::diagnostic::nearest;

pub fn salvage(source: &str, tokens: &[Token]) -> Broken {
    let outer = outside_brackets(tokens);
    let position = |text| outer.iter().position(|token| token.text(source) == text);
    let first = tokens[0].text(source);
    let arrow = outer
        .iter()
        .position(|token| token.kind == TokenKind::Arrow);
    let keyword = match (position("emits"), arrow) {
        (None, Some(_)) => Some("->"),
        (Some(_), None) => Some("state"),
        (Some(_), Some(_)) => None,
        (None, None) => intended_keyword(first),
    };
    let end = match keyword {
        Some("->") => arrow,
        Some("state") => position("emits"),
        Some("let" | "emission") => position("="),
        _ => None,
    };
    Broken {
        keyword,
        subjects: names(source, &outer[..end.unwrap_or(outer.len())]),
        body: None,
    }
}

/// The keyword of a statement that starts with this word, or with one much like it.
pub fn intended_keyword(word: &str) -> Option<&'static str> {
    match &*word.to_lowercase() {
        "var" | "const" | "set" | "def" | "define" | "param" | "parameter" => Some("let"),
        "symbols" | "observations" => Some("alphabet"),
        "name" | "hmm" => Some("model"),
        "assert" | "test" => Some("expect"),
        "hidden" => Some("state"),
        "start" => None,
        _ => nearest(word, STATEMENT_KEYWORDS.iter().copied()),
    }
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
    let atoms = tokens
        .iter()
        .filter(|token| token.kind.is_atom())
        .map(|token| token.span.clone());
    let runs = tokens
        .chunk_by(|left, right| left.span.end == right.span.start && right.kind != TokenKind::Comma)
        .filter(|run| run.len() > 1)
        .map(|run| run[0].span.start..run[run.len() - 1].span.end);
    let name = |span: std::ops::Range<usize>| {
        let written = &source[span.clone()];
        let quoted = written.starts_with(['"', '“', '”', '„', '\'', '‘', '’']);
        let text = if quoted {
            unquote(written)
        } else {
            written.to_owned()
        };
        Name { text, quoted, span }
    };
    atoms.chain(runs).map(name).collect()
}
