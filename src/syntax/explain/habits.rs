//! Slips within a statement that come from another language or tool.

use super::scene::{Scene, has};
use crate::diagnostic::catalogue::habits as wording;
use crate::diagnostic::{Diagnostic, Edit};
use crate::syntax::grammar::Rule;
use crate::syntax::spelling::INITIAL_VECTORS;
use crate::syntax::token::TokenKind::{
    Arrow, Colon, Equals, Newline, OpenBrace, OpenBracket, OpenParen, Word,
};
use itertools::Itertools;

impl Scene<'_> {
    pub(super) fn habit(&self) -> Option<Diagnostic> {
        let (found, previous) = (self.token(0)?, self.token(-1)?);
        let called = self.text(-1).to_lowercase();
        let has_emits = self.ahead("emits").is_some();
        let is_before_emits = has_emits && self.expects(Rule::EMITS);
        let is_last = self.token(1).is_none();
        Some(match (found.kind, self.text(0)) {
            _ if self.at == 1 && called == "states" && !has_emits && !self.has(Arrow) => {
                wording::list_of_states(&previous.span)
            }
            (Equals | Colon, _) if self.at == 1 && self.is_matrix() => {
                wording::matrix(&previous.span)
            }
            (Equals | Colon, _)
                if self.at == 1
                    && INITIAL_VECTORS.contains(&&*called)
                    && self.token(1)?.kind.opens() =>
            {
                wording::initial_vector(&(previous.span.start..found.span.end))
            }
            (OpenParen, _) if called == "range" => wording::range_function(&previous.span),
            (Colon, _) if is_last && self.keyword() == "for" => {
                wording::loop_without_braces(&found.span)
            }
            (Colon, _) if self.keyword() == "let" && self.enclosing(self.at).is_some() => {
                wording::weights_in_set(&found.span)
            }
            (Arrow, _)
                if previous.kind.closes()
                    && self.expects(Rule::EOI)
                    && has(&self.tokens[..self.at], Arrow) =>
            {
                wording::row_in_chain(&found.span)
            }
            (OpenBrace, _) if is_before_emits => wording::state_block(&found.span),
            (Word, "label") if is_before_emits && self.text(2) == "emits" => self.label_first()?,
            (_, "<") if self.is(1, Arrow) || self.text(1) == "-" => {
                wording::two_way_arrow(&(found.span.start..self.token(1)?.span.end))
            }
            (_, ".") if is_last && self.expects(Rule::EOI) => wording::full_stop(&found.span),
            _ => return None,
        })
    }

    /// Whether the statement holds a list of lists.
    fn is_matrix(&self) -> bool {
        let kinds = self.tokens.iter().map(|token| token.kind);
        let mut pairs = kinds.filter(|&kind| kind != Newline).tuple_windows();
        pairs.any(|(first, second)| first == OpenBracket && second == OpenBracket)
    }

    /// `state B label low emits uniform`.
    fn label_first(&self) -> Option<Diagnostic> {
        let label = self.token(-1)?.span.end..self.token(1)?.span.end;
        let moved = Edit::insert(self.end(), &self.source[label.clone()]);
        let edits = vec![Edit::new(&label, ""), moved];
        Some(wording::label_first(&self.span(), edits))
    }
}
