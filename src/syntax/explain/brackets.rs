//! Brackets of the wrong kind, or none.

use super::scene::{Scene, has};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::catalogue::brackets;
use crate::syntax::grammar::Rule;
use crate::syntax::spelling::RESERVED;
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::{
    Arrow, CloseBracket, Colon, Comma, Number, OpenBrace, OpenBracket, OpenParen, Operator, Quoted,
    Tilde, Word,
};
use itertools::Itertools;

impl Scene<'_> {
    /// `{0.2, 0.8}`, `[A: 0.2]`, `(…)` for either, or an alphabet in `[…]`.
    pub(super) fn wrong_brackets(&self) -> Option<Diagnostic> {
        let wants_row = self.expects_any(&[Rule::distribution, Rule::emits, Rule::emission]);
        let wants_set = self.expects_any(&[Rule::alphabet, Rule::symbols, Rule::members]);
        let is_at_opener = (self.is(0, OpenParen) || self.is(0, OpenBracket))
            && (self.expects(Rule::OPEN_BRACE) || wants_row || wants_set);
        let opener = match is_at_opener {
            true => self.at,
            false => self.enclosing(self.at)?,
        };
        let closer = self.closer(opener)?;
        let inside = &self.tokens[opener + 1..closer];
        let is_name =
            |it: &Token| matches!(it.kind, Word | Quoted) && it.text(self.source) != "rest";
        let has_names =
            has(inside, Colon) || inside.iter().any(is_name) || self.keyword() == "alphabet";
        let braces = match self.tokens[opener].kind {
            _ if is_at_opener => has_names,
            OpenBracket if self.is(0, Colon) && opener + 2 == self.at => true,
            OpenBrace if !has_names && (self.is(0, Number) || self.is(0, Operator)) => false,
            _ => return None,
        };
        let [opener, closer] = [opener, closer].map(|index| &self.tokens[index].span);
        Some(brackets::wrong_brackets(opener, closer, braces))
    }

    /// `B -> P: 0.1`, `emits A: 0.5, C: 0.5` or `alphabet A, C`.
    pub(super) fn missing_brackets(&self) -> Option<Diagnostic> {
        if self.enclosing(self.at).is_some() || !self.expects(Rule::EOI) {
            return None;
        }
        let lead = (0..self.at).rfind(|&index| {
            self.tokens[index].kind == Arrow
                || matches!(self.text_at(index), "emits" | "with" | "alphabet" | "null")
        })?;
        let first = self.tokens.get(lead + 1).filter(|it| it.kind.is_atom())?;
        let is_one_key = self.at == lead + 2
            || self.kind_at(lead + 2)? == OpenBracket && self.is(-1, CloseBracket);
        let key = first.text(self.source);
        if !is_one_key || RESERVED.contains(&key) && key != "end" {
            return None;
        }
        let clause =
            (0..self.tokens.len()).find(|&it| matches!(self.text_at(it), "label" | "lasts"));
        let end = clause
            .filter(|&it| it > self.at)
            .unwrap_or(self.tokens.len());
        let span = first.span.start..self.tokens[end - 1].span.end;
        let is_transition = self.tokens[lead].kind == Arrow;
        let has_one_number =
            has(&self.tokens[self.at..], Number) && !has(&self.tokens[self.at..], Comma);
        match self.token(0)?.kind {
            _ if is_transition && has_one_number => Some(brackets::lone_transition(&span)),
            Colon | Comma | Tilde => Some(brackets::missing_braces(&span)),
            Word | Number if self.keyword() == "alphabet" => {
                let symbols = self.source[span.clone()].split_whitespace().join(", ");
                Some(brackets::missing_braces_and_commas(&span, &symbols))
            }
            _ => None,
        }
    }
}
