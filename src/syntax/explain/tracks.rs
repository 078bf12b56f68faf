//! Slips in how tracks and families are written.

use super::scene::Scene;
use crate::diagnostic::catalogue::{brackets, families, tracks as wording};
use crate::diagnostic::{Diagnostic, Edit};
use crate::families::Family;
use crate::syntax::grammar::Rule;
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::{
    Arrow, CloseParen, Colon, Comma, Equals, Newline, Number, OpenBrace, OpenParen, Quoted, Word,
};

impl Scene<'_> {
    /// `{x: normal(0, 1)}`, `{x = gamma}` or `{x poisson(3)}`.
    pub(super) fn missing_tilde(&self) -> Option<Diagnostic> {
        let kind = |index| self.kind_at(index);
        let is_family = |index: usize| {
            let name = self.text_at(index);
            let is_called = kind(index + 1) == Some(OpenParen);
            Family::named(name).is_some() || is_called && families::family_meant_by(name).is_some()
        };
        let starts_item = |track: usize| {
            let first = match kind(track)? {
                CloseParen => self.enclosing(track)?,
                Word | Quoted if self.text_at(track) != "fixed" => track,
                _ => return None,
            };
            let is_in_braces = kind(self.enclosing(first)?) == Some(OpenBrace);
            (is_in_braces && matches!(kind(first - 1)?, OpenBrace | Comma | Newline)).then_some(())
        };
        let tilde = |family: usize| {
            let has_mark = matches!(kind(family - 1), Some(Colon | Equals | Arrow));
            let track = family - 1 - usize::from(has_mark);
            starts_item(track)?;
            let gap = self.tokens[track].span.end..self.tokens[family].span.start;
            Some(Edit::new(&gap, " ~ "))
        };
        let families =
            (2..self.tokens.len()).filter(|&index| kind(index) == Some(Word) && is_family(index));
        let edits: Vec<Edit> = families.filter_map(tilde).collect();
        let is_emission = matches!(self.keyword(), "state" | "emission" | "null");
        (is_emission && !edits.is_empty()).then(|| wording::needs_tilde(edits))
    }

    /// `{0.9: normal(0, 1), …}` or `0.9 * normal(0, 1) + …`.
    pub(super) fn weight_first(&self) -> Option<Diagnostic> {
        let is_weighted = |three: &&[Token]| {
            let [mark, name] = [1, 2].map(|index| three[index].text(self.source));
            three[0].kind == Number && [":", "*"].contains(&mark) && Family::named(name).is_some()
        };
        let weighted = self.tokens.windows(3).find(is_weighted)?;
        Some(wording::weight_first(&weighted[0].span))
    }

    /// `stats.norm(0, 1)`, or R's `c(0, 1)` for a list.
    pub(super) fn foreign_call(&self) -> Option<Diagnostic> {
        if self.is(0, OpenParen) && self.text(-1) == "c" {
            let opener = self.token(-1)?.span.start..self.span().end;
            let closer = &self.tokens[self.closer(self.at)?].span;
            return Some(brackets::wrong_brackets(&opener, closer, false));
        }
        let is_in_path = |token: &&Token| token.kind == Word || token.text(self.source) == ".";
        let path = self.tokens[self.at..].iter().take_while(is_in_path);
        let last = path.count().checked_sub(1)? as isize;
        if self.text(0) != "." || !self.is(-1, Word) || !self.is(last + 1, OpenParen) {
            return None;
        }
        let span = self.token(-1)?.span.start..self.token(last)?.span.end;
        let has_positions = !matches!(self.token(last + 3)?.kind, Colon | Equals);
        let name = &self.source[span.clone()];
        Some(families::unknown_family(name, &span, has_positions, &[]))
    }

    /// `track x`, `track x real` or `track x = real`.
    pub(super) fn track_without_kind(&self) -> Option<Diagnostic> {
        if self.keyword() != "track" || !self.expects(Rule::COLON) {
            return None;
        }
        let name_end = self.token(-1)?.span.end;
        let kind = match self.kind_at(self.at) {
            None => return Some(wording::no_kind(&(name_end..name_end))),
            Some(Word | OpenBrace) if !self.has(Colon) => self.token(0)?,
            _ if ["=", "~", "->"].contains(&self.text(0)) => self.token(1)?,
            _ => return None,
        };
        let gap = name_end..kind.span.start;
        Some(wording::no_colon(&self.span(), &gap))
    }
}
