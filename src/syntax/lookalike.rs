//! What people type or paste in place of the language's own marks. Each is an error, but its
//! meaning is plain, so the statement is read as if it were right.

use super::spelling::{quote, unquote};
use super::token::{Token, TokenKind};
use crate::diagnostic::catalogue::syntax::{self as wording, Lookalike};
use crate::diagnostic::{Diagnostic, Edit};
use indexmap::IndexMap;

/// One error for all the comments that are not written with `#`.
pub fn comments(source: &str, tokens: &[Token]) -> Option<Diagnostic> {
    let foreign = (tokens.iter())
        .filter(|token| token.kind == TokenKind::Comment && token.text(source).starts_with('/'));
    let edits: Vec<Edit> = foreign.map(|token| as_hash(source, token)).collect();
    (!edits.is_empty()).then(|| wording::lookalike(Lookalike::Comment, source, edits))
}

fn as_hash(source: &str, comment: &Token) -> Edit {
    let start = comment.span.start;
    let Some(inner) = comment.text(source).strip_prefix("/*") else {
        return Edit::new(&(start..start + 2), "#");
    };
    let inner = inner.strip_suffix("*/").unwrap_or(inner).trim_end();
    Edit::new(&comment.span, format!("#{}", inner.replace('\n', "\n#")))
}

/// A statement as the grammar wants it, byte for byte as long as in the source: the standard
/// form of each token, and spaces for all else.
pub fn standard_text(source: &str, tokens: &[Token], errors: &mut Vec<Diagnostic>) -> String {
    let start = tokens[0].span.start;
    let mut text = String::with_capacity(tokens[tokens.len() - 1].span.end - start);
    let mut slips = IndexMap::<Lookalike, Vec<Edit>>::new();
    for token in tokens {
        let gap = token.span.start - start - text.len();
        text.extend(std::iter::repeat_n(' ', gap));
        let written = token.text(source);
        let Some((kind, standard)) = standard(token.kind, written) else {
            text.push_str(written);
            continue;
        };
        match kind {
            // Names are read from the source, so only the length matters.
            Lookalike::Quotes => text.push_str(&quote(&"x".repeat(written.len() - 2))),
            _ => text.push_str(&standard),
        }
        let edit = Edit::new(&token.span, standard);
        slips.entry(kind).or_default().push(edit);
    }
    errors.extend((slips.into_iter()).map(|(kind, edits)| wording::lookalike(kind, source, edits)));
    text
}

/// What a token should have been, if it is a lookalike. That is never longer than the token.
fn standard(kind: TokenKind, written: &str) -> Option<(Lookalike, String)> {
    let (lookalike, standard) = match (kind, written) {
        (_, "->" | ".." | "~") => return None,
        (TokenKind::Tilde, _) => (Lookalike::Operator, "~"),
        (TokenKind::Arrow, _) => (Lookalike::Arrow, "->"),
        (TokenKind::Dots, _) => (Lookalike::Range, ".."),
        (TokenKind::Operator, "**") => (Lookalike::Operator, "^"),
        (TokenKind::Operator, "×" | "·") => (Lookalike::Operator, "*"),
        (TokenKind::Operator, "÷") => (Lookalike::Operator, "/"),
        (TokenKind::Operator, _) if !written.is_ascii() => (Lookalike::Dash, "-"),
        (TokenKind::Quoted, _) if !written.starts_with('"') => {
            return Some((Lookalike::Quotes, quote(&unquote(written))));
        }

        (TokenKind::Stray, "，") => (Lookalike::Punctuation, ","),
        (TokenKind::Stray, "：") => (Lookalike::Punctuation, ":"),
        _ => return None,
    };
    Some((lookalike, standard.to_owned()))
}
