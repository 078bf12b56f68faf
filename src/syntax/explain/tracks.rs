//! Slips in how tracks and families are written.

use super::scene::Scene;
use crate::diagnostic::catalogue::{brackets, families, syntax, tied, tracks as wording};
use crate::diagnostic::{Diagnostic, Edit};
use crate::families::Family;
use crate::syntax::grammar::Rule;
use crate::syntax::spelling::CLAUSES;
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::{
    Arrow, CloseParen, Colon, Comma, Equals, Newline, Number, OpenBrace, OpenBracket, OpenParen,
    Quoted, Tilde, Word,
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

    /// `let e = normal(0, 1)` or `tied m = [0, 1]`.
    pub(super) fn named_distribution(&self) -> Option<Diagnostic> {
        let keyword = &self.tokens[0].span;
        if !matches!(self.keyword(), "let" | "tied") {
            None
        } else if self.text(-2) == "="
            && self.is(0, OpenParen)
            && Family::named(self.text(-1)).is_some()
        {
            Some(families::named_family(keyword, self.keyword()))
        } else {
            let has_number = self.is(1, Number) || self.is(1, OpenBracket) || self.text(1) == "-";
            let is_list = self.is(-1, Equals) && self.is(0, OpenBracket) && has_number;
            is_list.then(|| families::named_list(&self.span(), self.keyword()))
        }
    }

    /// `normal(0, tied 1)`, `tied sd` or `tied a, b`.
    pub(super) fn misused_tied(&self) -> Option<Diagnostic> {
        let keyword = match self.keyword() {
            "tied" if !self.has(Equals) && self.tokens.len() > 1 && !self.has(Number) => {
                &self.tokens[0]
            }
            _ if self.at > 1 && self.text(-1) == "tied" => self.token(-1)?,
            _ => self
                .token(0)
                .filter(|_| self.at > 0 && self.text(0) == "tied" && !self.is(2, Equals))?,
        };
        Some(tied::not_a_statement(&keyword.span))
    }

    /// `normal(calm.mean, 1)`.
    pub(super) fn borrowed_parameter(&self) -> Option<Diagnostic> {
        let mut parameters = Family::NAMED
            .into_iter()
            .flat_map(|it| it.signature().parameters);
        let is_borrowed = self.is(-1, Word)
            && self.text(0) == "."
            && parameters.any(|parameter| parameter.name == self.text(1));
        let span = self.token(-1)?.span.start..self.token(1)?.span.end;
        is_borrowed.then(|| tied::borrowed_parameter(&span))
    }

    /// `x ~ normal(0, 1)` on a line of its own.
    pub(super) fn assignment_without_state(&self) -> Option<Diagnostic> {
        let is_assignment = self.kind_at(1) == Some(Tilde) && self.at <= 1;
        let span = self.tokens[0].span.start..self.end();
        is_assignment.then(|| wording::assignment_without_state(&span))
    }

    /// `normal 0, 1`, `normal(mean 0)`, `normal(?, ?)` or `normal(0, 1) fixed`.
    pub(super) fn parameters(&self) -> Option<Diagnostic> {
        let (found, previous) = (self.token(0)?, self.token(-1)?);
        let is_late = previous.kind.closes() || previous.kind == Number;
        let is_item_next = self
            .token(1)
            .is_some_and(|it| it.kind.opens() || it.kind.is_atom());
        if self.text(0) == "fixed" && is_late && (!is_item_next || CLAUSES.contains(&self.text(1)))
        {
            return Some(families::late_fixed(&found.span));
        }
        if let Some(family) = Family::named(self.text(-1))
            && matches!(found.kind, Number | OpenBrace | OpenBracket)
            && matches!(
                self.text(-2),
                "emits" | "~" | "with" | "null" | "=" | "fixed"
            )
        {
            return Some(families::without_parentheses(family, &previous.span));
        }
        let opener = self
            .enclosing(self.at)
            .filter(|&it| self.tokens[it].kind == OpenParen)?;
        let family = Family::named(self.text_at(opener.checked_sub(1)?))?;
        let is_parameter = |name| {
            family
                .signature()
                .parameters
                .iter()
                .any(|it| it.name == name)
        };
        if self.text(0) == "?" {
            return Some(families::unknown_value(family, &found.span));
        }
        let inside = self.tokens[opener..self.closer(opener)?].windows(2);
        let gaps =
            inside.filter(|pair| is_parameter(pair[0].text(self.source)) && pair[1].kind.is_atom());
        let edits = gaps
            .map(|pair| Edit::insert(pair[0].span.end, ":"))
            .collect();
        (is_parameter(self.text(-1)) && found.kind.is_atom()).then(|| families::no_colon(edits))
    }

    /// `normal(0, 1), poisson(2)`, with any mark or word between them, or `{x, y ~ mvnormal}`.
    pub(super) fn several_distributions(&self) -> Option<Diagnostic> {
        if !matches!(self.keyword(), "state" | "emission" | "null") || self.expects(Rule::EMITS) {
            return None;
        }
        let bracket = self.enclosing(self.at).and_then(|it| self.kind_at(it));
        let is_list = self.is(-2, Comma) || self.text(-1) == "]" && self.is(-3, Comma);
        if bracket == Some(OpenBrace) && self.is(0, Tilde) && is_list {
            return Some(wording::tracks_without_parentheses(&self.span()));
        }
        let starts_one = |at| {
            Family::named(self.text(at)).is_some()
                || self.is(at + 1, Tilde)
                || self.is(at, OpenBrace) && self.is(at + 2, Tilde)
        };
        let is_joined = matches!(self.text(0), "and" | "&" | "+" | "*" | "," | "or");
        let follows_one = self.token(-1)?.kind.closes()
            || self.text(-1) == "uniform"
            || Family::named(self.text(-1)).is_some();
        let is_second = is_joined && starts_one(1) || bracket.is_none() && starts_one(0);
        (follows_one && is_second).then(|| wording::second_distribution(&self.span()))
    }

    /// `track x: real, n: count` or `tied a = 1, b = 2`.
    pub(super) fn second_declaration(&self) -> Option<Diagnostic> {
        let mark = match self.keyword() {
            "track" => Colon,
            "let" | "tied" => Equals,
            _ => return None,
        };
        if !(self.is(0, Comma) && self.is(2, mark) && self.expects(Rule::EOI)) {
            return None;
        }
        let between = self.span().start..self.token(1)?.span.start;
        Some(syntax::second_declaration(
            &self.span(),
            &between,
            self.keyword(),
        ))
    }

    /// `track x`, `track x real` or `track x = real`.
    pub(super) fn track_without_kind(&self) -> Option<Diagnostic> {
        if self.keyword() == "track" && self.is(-2, Colon) && self.text(0) == ".." {
            return Some(wording::range_as_kind(
                &(self.token(-1)?.span.start..self.end()),
            ));
        }
        if self.keyword() != "track" || !self.expects(Rule::COLON) {
            return None;
        }
        let name_end = self.token(-1)?.span.end;
        let kind = match self.kind_at(self.at) {
            None => return Some(wording::no_kind(&(name_end..name_end))),
            Some(Word | OpenBrace) if !self.has(Colon) => self.token(0)?,
            Some(Word) if self.at == 2 && self.is(1, Colon) => {
                let both = self.tokens[1].span.start..self.span().end;
                return Some(wording::two_words(
                    &both,
                    name_end,
                    &self.source[both.clone()],
                ));
            }
            _ if ["=", "~", "->"].contains(&self.text(0)) => self.token(1)?,
            _ => return None,
        };
        let gap = name_end..kind.span.start;
        Some(wording::no_colon(&self.span(), &gap))
    }
}
