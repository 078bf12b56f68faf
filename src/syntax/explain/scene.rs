//! A statement that did not parse, and the message to give when no slip is recognized.

use crate::diagnostic::catalogue::syntax as wording;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::grammar::Rule;
use crate::syntax::spelling::{INNER_KEYWORDS, quote};
use crate::syntax::token::TokenKind::{Arrow, Newline, OpenParen};
use crate::syntax::token::{Token, TokenKind};
use itertools::Itertools;

/// A statement, and the token at which it stopped making sense.
pub struct Scene<'a> {
    pub(super) source: &'a str,
    pub(super) tokens: &'a [Token],
    /// The number of tokens if the statement ended too soon.
    pub(super) at: usize,
    pub(super) expected: &'a [Rule],
}

impl<'a> Scene<'a> {
    /// The token so many places after the failure.
    pub(super) fn token(&self, offset: isize) -> Option<&'a Token> {
        self.tokens.get(self.at.checked_add_signed(offset)?)
    }

    pub(super) fn is(&self, offset: isize, kind: TokenKind) -> bool {
        self.token(offset).is_some_and(|token| token.kind == kind)
    }

    pub(super) fn text(&self, offset: isize) -> &'a str {
        self.text_at(self.at.wrapping_add_signed(offset))
    }

    /// The text of the token at an index, or nothing past the end.
    pub(super) fn text_at(&self, index: usize) -> &'a str {
        (self.tokens.get(index)).map_or("", |token| token.text(self.source))
    }

    pub(super) fn kind_at(&self, index: usize) -> Option<TokenKind> {
        Some(self.tokens.get(index)?.kind)
    }

    /// How many tokens after the failure a word comes.
    pub(super) fn ahead(&self, word: &str) -> Option<usize> {
        (self.at..self.tokens.len()).position(|index| self.text_at(index) == word)
    }

    pub(super) fn has(&self, kind: TokenKind) -> bool {
        has(self.tokens, kind)
    }

    pub(super) fn keyword(&self) -> &'a str {
        self.tokens[0].text(self.source)
    }

    pub(super) fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    pub(super) fn expects_any(&self, rules: &[Rule]) -> bool {
        rules.iter().any(|&rule| self.expects(rule))
    }

    pub(super) fn touches_previous(&self) -> bool {
        self.token(-1)
            .zip(self.token(0))
            .is_some_and(|(left, right)| left.span.end == right.span.start)
    }

    pub(super) fn end(&self) -> usize {
        self.tokens[self.tokens.len() - 1].span.end
    }

    /// The token of the failure, or the place just after the statement.
    pub(super) fn span(&self) -> Span {
        self.token(0)
            .map_or(self.end()..self.end(), |token| token.span.clone())
    }

    /// The index of the innermost bracket that is open before a token.
    pub(super) fn enclosing(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        self.tokens[..index].iter().rposition(|token| {
            depth += i32::from(token.kind.closes()) - i32::from(token.kind.opens());
            depth < 0
        })
    }

    /// The index of the bracket that closes one.
    pub(super) fn closer(&self, opener: usize) -> Option<usize> {
        let mut depth = 0;
        let length = self.tokens[opener..].iter().position(|token| {
            depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
            depth == 0
        });
        Some(opener + length?)
    }

    /// The tokens from the one before the failure to the end of the outermost bracket around it.
    pub(super) fn rest_of_brackets(&self) -> &'a [Token] {
        let outermost = std::iter::successors(self.enclosing(self.at), |&at| self.enclosing(at));
        let end = outermost.last().and_then(|opener| self.closer(opener));
        &self.tokens[self.at.saturating_sub(1)..end.unwrap_or(self.tokens.len())]
    }

    pub(super) fn needs_quotes(&self, span: Span) -> Diagnostic {
        let name = &self.source[span.clone()];
        wording::needs_quotes(&span, name, &quote(name))
    }

    pub(super) fn unexpected(&self) -> Diagnostic {
        let expected = self.expected.iter().filter_map(|&rule| phrase_of(rule));
        let mut phrases: Vec<String> = expected.unique().collect();
        // The row of a table could stand here too, but a number is far more likely to be meant.
        if self.expects(Rule::expression) && self.expects(Rule::REST) {
            phrases = match self.enclosing(self.at).and_then(|it| self.kind_at(it)) {
                Some(OpenParen) => vec!["a number".to_owned()],
                _ => vec!["a probability".to_owned()],
            };
        }
        if self.expects(Rule::distribution) && self.expects(Rule::CLOSE_BRACE) {
            phrases = vec!["a name".to_owned(), "`}`".to_owned()];
        }
        phrases.sort_by_key(|phrase| phrase.starts_with("the end"));
        let found = self.token(0).filter(|token| token.kind != Newline);
        let span = match (found, self.token(-1)) {
            (None, Some(last)) => last.span.end..last.span.end,
            _ => self.span(),
        };
        let keyword = if self.has(Arrow) {
            "->"
        } else {
            self.keyword()
        };
        wording::unexpected(&span, &phrases, found.map(|_| self.text(0)), keyword)
    }
}

pub fn has(tokens: &[Token], kind: TokenKind) -> bool {
    tokens.iter().any(|token| token.kind == kind)
}

/// The keyword that a rule starts with.
pub fn keyword_of(rule: Rule) -> Option<&'static str> {
    let name = format!("{rule:?}");
    let is_keyword = name.starts_with(char::is_uppercase)
        || matches!(rule, Rule::label | Rule::lasts | Rule::times);
    let mut keywords = INNER_KEYWORDS.iter().chain(&["alphabet"]).copied();
    keywords.find(|keyword| is_keyword && name.eq_ignore_ascii_case(keyword))
}

/// What a rule matches, in a modeller's words. `None` for those that would only distract.
pub fn phrase_of(rule: Rule) -> Option<String> {
    let phrase = match rule {
        Rule::EOI => "the end of the line",
        Rule::word
        | Rule::reference
        | Rule::tracks
        | Rule::anchor
        | Rule::anchors
        | Rule::entry => "a name",
        Rule::expression | Rule::order | Rule::argument | Rule::number | Rule::digits => "a number",
        Rule::distribution | Rule::emits | Rule::part | Rule::emission => "a distribution",
        Rule::symbols => "a name or `{`",
        Rule::lengths => "a length",
        Rule::COLON => "`:`",
        Rule::COMMA => "`,`",
        Rule::DOTS => "`..`",
        Rule::EQUALS => "`=`",
        Rule::TILDE => "`~`",
        Rule::OPEN_BRACE | Rule::members => "`{`",
        Rule::CLOSE_BRACE => "`}`",
        Rule::CLOSE_BRACKET => "`]`",
        Rule::CLOSE_PAREN => "`)`",
        _ => return keyword_of(rule).map(|keyword| format!("`{keyword}`")),
    };
    Some(phrase.to_owned())
}
