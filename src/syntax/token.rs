//! Cuts text into tokens.

use crate::diagnostic::Span;
use logos::{Lexer, Logos};

/// A piece of the source. Its text is `&source[span]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// Some kinds also match what people type or paste in their place, such as `=>` and curly quotes.
/// Those are syntax errors, but the rest of the statement is still read.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0B\x0C\u{A0}\u{2000}-\u{200A}\u{202F}\u{205F}\u{3000}\u{FEFF}]+")]
pub enum TokenKind {
    /// A keyword, a bare name or `_`.
    #[regex("[A-Za-z_]", finish_word)]
    Word,
    /// Anything that starts with a digit, and the `.2` of `b.2`.
    #[regex(r"([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?", finish_number)]
    #[regex(r"[0-9]+\.[eE][+-]?[0-9]+")]
    Number,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)]
    #[regex(r#"[“”„][^"“”\r\n]*["“”]"#)]
    Quoted,
    /// A quote that is not closed on its line.
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*"#, allow_greedy = true)]
    Unclosed,
    #[regex(r"(#|//)[^\r\n]*", allow_greedy = true)]
    #[token("/*", finish_block_comment)]
    Comment,
    #[regex(r"\r\n|\n|\r")]
    Newline,
    #[regex("[-=–—−]{1,8}>|[→⟶⇒➔➜]")]
    Arrow,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("=")]
    Equals,
    #[regex("[~∼˜～]")]
    Tilde,
    #[regex(r"\.\.\.?|…")]
    Dots,
    /// One of `+ - * / % ^`.
    #[regex(r"[-+*/%^–—−‐‑×·÷]|\*\*")]
    Operator,
    /// A character that the language has no use for.
    Stray,
}

impl Token {
    pub fn text<'a>(&self, source: &'a str) -> &'a str {
        &source[self.span.clone()]
    }
}

impl TokenKind {
    /// Whether this can be a name or a number.
    pub fn is_atom(self) -> bool {
        matches!(self, Self::Word | Self::Number | Self::Quoted)
    }

    pub fn opens(self) -> bool {
        matches!(self, Self::OpenBrace | Self::OpenBracket | Self::OpenParen)
    }

    pub fn closes(self) -> bool {
        matches!(
            self,
            Self::CloseBrace | Self::CloseBracket | Self::CloseParen
        )
    }
}

/// Every token of a text. Only spaces lie between them.
pub fn tokens(source: &str) -> Vec<Token> {
    lex(source).collect()
}

/// Those of some tokens that start inside a span.
pub(super) fn tokens_in<'a>(tokens: &'a [Token], span: &Span) -> &'a [Token] {
    let before = |offset| tokens.partition_point(|token| token.span.start < offset);
    &tokens[before(span.start)..before(span.end)]
}

pub(super) fn lex(source: &str) -> impl Iterator<Item = Token> {
    let mut lexer = TokenKind::lexer(source);
    std::iter::from_fn(move || {
        let kind = (lexer.next()?).unwrap_or_else(|()| finish_unmatched(&mut lexer));
        let span = lexer.span();
        Some(Token { kind, span })
    })
}

/// Letters beyond ASCII would make a huge automaton, and an apostrophe opens a quote only where
/// it is not the prime of `5'UTR`. So neither has a pattern.
fn finish_unmatched(lexer: &mut Lexer<TokenKind>) -> TokenKind {
    const APOSTROPHES: [char; 3] = ['\'', '‘', '’'];
    let start = lexer.span().start;
    let (before, text) = lexer.source().split_at(start);
    if text.starts_with(char::is_alphabetic) {
        finish_word(lexer);
        return TokenKind::Word;
    }
    if text.starts_with(APOSTROPHES) && !before.ends_with(is_word_character) {
        let is_stop = |next| APOSTROPHES.contains(&next) || matches!(next, '\r' | '\n');
        let inner = lexer.remainder().split_inclusive(is_stop).next();
        if let Some(inner) = inner.filter(|inner| inner.ends_with(APOSTROPHES)) {
            lexer.bump(inner.len());
            return TokenKind::Quoted;
        }
    }
    TokenKind::Stray
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn finish_word(lexer: &mut Lexer<TokenKind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.len() - rest.trim_start_matches(is_word_character).len());
}

/// Takes the point of `1.`, but not that of `1..3`.
fn finish_number(lexer: &mut Lexer<TokenKind>) {
    let rest = lexer.remainder();
    if rest.starts_with('.') && !rest.starts_with("..") {
        lexer.bump(1);
    }
    finish_word(lexer);
}

fn finish_block_comment(lexer: &mut Lexer<TokenKind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |end| end + 2));
}
