//! Slips in keywords and names.

use super::scene::{Scene, keyword_of};
use crate::diagnostic::catalogue::{brackets, syntax as wording};
use crate::diagnostic::{Diagnostic, nearest};
use crate::syntax::grammar::Rule;
use crate::syntax::salvage::intended_keyword;
use crate::syntax::spelling::{INNER_KEYWORDS, RESERVED, STATEMENT_KEYWORDS, quote};
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::{
    Arrow, CloseBrace, CloseBracket, Colon, Comma, Dots, Equals, Number, OpenBrace, OpenBracket,
    OpenParen, Operator, Stray, Tilde, Word,
};

impl Scene<'_> {
    /// `A+`, `5'UTR`, `my-model`, or a lone `+` in an alphabet.
    pub(super) fn name_without_quotes(&self) -> Option<Diagnostic> {
        let is_mark = |token: &Token| {
            let text = token.text(self.source);
            token.kind == Operator
                || token.kind == Stray && text != ";" && wording::is_visible(text)
        };
        let wants_name = self.expects_any(&[Rule::word, Rule::entry, Rule::reference]);
        let follows_name = self.touches_previous() && self.token(-1)?.kind.is_atom();
        let is_in_formula = self.expects(Rule::operator) || self.text(-1) == "rest";
        let is_arrow = self.text(0) == ">" || self.text(1) == ">";
        let may_be_name = follows_name || wants_name && self.at > 0;
        if !is_mark(self.token(0)?) || is_in_formula || is_arrow || !may_be_name {
            return None;
        }
        let first = self.at - usize::from(follows_name);
        let joins = |left: &Token, right: &Token| {
            left.span.end == right.span.start
                && (is_mark(right) || matches!(right.kind, Word | Number))
        };
        let run = self.tokens[first..].chunk_by(joins).next()?;
        Some(self.needs_quotes(run[0].span.start..run[run.len() - 1].span.end))
    }

    /// `label low gc` or `model my model`.
    pub(super) fn name_with_spaces(&self) -> Option<Diagnostic> {
        let is_word = |token: &Token| {
            matches!(token.kind, Word | Number) && token.text(self.source) != "lasts"
        };
        let words = &self.tokens[self.at.checked_sub(1)?..];
        let takes_name = matches!(self.text(-2), "label" | "model");
        (takes_name && words.len() > 1 && words.iter().all(is_word))
            .then(|| self.needs_quotes(words[0].span.start..self.end()))
    }

    /// A statement that starts with no keyword and has no `->` after its first name.
    pub(super) fn unknown_statement(&self) -> Option<Diagnostic> {
        let (first, word) = (&self.tokens[0].span, self.keyword());
        if self.at == 0 {
            return Some(wording::unknown_statement(first, word, None));
        }
        if !self.expects(Rule::ARROW) || STATEMENT_KEYWORDS.contains(&word) {
            return None;
        }
        let has_arrow = self.has(Arrow);
        let starts_row =
            |offset| self.is(offset, OpenBrace) || self.is(offset, OpenBracket) || word == "begin";
        let (name_end, found) = (self.token(-1)?.span.end, self.span());
        let error = match (self.text(0), intended_keyword(self.source, self.tokens)) {
            ("emits", _) => wording::missing_keyword(first, "state"),
            (",", _) if has_arrow => wording::one_at_a_time(&found, "source"),
            ("[", _) if has_arrow => wording::detached_index(&(name_end..found.start)),
            _ if has_arrow && self.token(0)?.kind.is_atom() => {
                wording::word_before_source(&(first.start..found.start), word)
            }
            (_, Some(keyword)) => wording::unknown_statement(first, word, Some(keyword)),
            ("-", _) if self.text(1) == ">" => {
                wording::missing_arrow(&(found.start..self.token(1)?.span.end), "->")
            }
            (">", _) => wording::missing_arrow(&found, "->"),
            (":" | "=" | "-" | "to", _) if starts_row(1) => {
                wording::missing_arrow(&(name_end..found.end), " ->")
            }
            _ if starts_row(0) => wording::missing_arrow(&(name_end..name_end), " ->"),
            ("=", _) => wording::missing_keyword(first, "let"),
            _ => wording::unknown_statement(first, word, None),
        };
        Some(error)
    }

    pub(super) fn misspelled_keyword(&self) -> Option<Diagnostic> {
        let expected = self.expected.iter().filter_map(|&rule| keyword_of(rule));
        let all = [STATEMENT_KEYWORDS, INNER_KEYWORDS, RESERVED].concat();
        let guess = |offset, keywords: Vec<&'static str>| {
            let (token, word) = (self.token(offset)?, self.text(offset));
            let meant =
                nearest(word, keywords).filter(|_| token.kind == Word && !all.contains(&word))?;
            Some(wording::misspelled_keyword(&token.span, word, meant))
        };
        // These are read as a name, so the failure comes one token later.
        let read_as_name = match self.keyword() {
            "for" => vec!["alphabet"],
            _ if self.is(0, Colon) || self.is(0, Comma) || self.is(0, Equals) => Vec::new(),
            _ => vec!["order", "words", "fixed", "normalize"],
        };
        guess(0, expected.collect()).or_else(|| guess(-1, read_as_name))
    }

    pub(super) fn missing_emits(&self) -> Option<Diagnostic> {
        if !self.expects(Rule::EMITS) {
            return None;
        }
        let name_end = self.token(-1)?.span.end;
        Some(match (self.kind_at(self.at), self.ahead("emits")) {
            (None, _) => wording::missing_emits(&self.tokens[1].span, None),
            (Some(Comma), _) => wording::one_at_a_time(&self.span(), "state"),
            (Some(OpenBracket), Some(_)) => wording::detached_index(&(name_end..self.span().start)),
            (Some(Word | Number), Some(1)) => {
                self.needs_quotes(self.tokens[1].span.start..self.span().end)
            }
            (_, Some(_)) => return None,
            (Some(Colon | Equals | Tilde), _) => {
                wording::missing_emits(&self.span(), Some(name_end..self.span().end))
            }
            _ if self.text(0) == "label" => wording::missing_emits(&self.tokens[1].span, None),
            _ => wording::missing_emits(&self.span(), Some(name_end..name_end)),
        })
    }

    /// Something that the language has, at a place where it cannot be, or something that it lacks.
    pub(super) fn misplaced(&self) -> Option<Diagnostic> {
        let (found, previous) = (self.token(0)?, self.token(-1)?);
        let lacks_mark = self.expects_any(&[Rule::COLON, Rule::COMMA]);
        let is_row_end = matches!(found.kind, CloseBrace | CloseBracket);
        let is_detached = previous.kind == Word && !self.touches_previous();
        let starts_statement = STATEMENT_KEYWORDS.contains(&self.text(0)) || self.is(1, Arrow);
        Some(match found.kind {
            OpenParen if previous.kind == Word && self.touches_previous() => {
                wording::no_functions(&previous.span, self.text(-1))
            }
            Operator if self.text(-1) == "rest" => wording::rest_in_formula(&previous.span),
            Word if self.text(0) == "rest" && previous.kind != Word && !lacks_mark => {
                wording::rest_in_formula(&found.span)
            }
            OpenBrace | OpenBracket if self.text(-1) == "order" => {
                wording::order_without_number(&previous.span)
            }
            Comma if previous.kind == Comma => {
                wording::needless_mark(&found.span, ",", ",", &found.span)
            }
            Dots if self.keyword() == "alphabet" => wording::range_of_symbols(&found.span),
            OpenBracket if is_detached && self.expects(Rule::COLON) => {
                wording::detached_index(&(previous.span.end..found.span.start))
            }
            Word | Number if self.expects(Rule::quoted) && self.keyword() == "expect" => {
                wording::text_without_quotes(&found.span, &quote(self.text(0)))
            }
            Word if starts_statement && self.expects(Rule::EOI) => {
                wording::two_statements(&found.span, &(previous.span.end..found.span.start))
            }
            _ if is_row_end && previous.kind.opens() => {
                brackets::empty_brackets(&(previous.span.start..found.span.end))
            }
            _ => return None,
        })
    }
}
