//! Slips in punctuation.

use super::scene::Scene;
use crate::diagnostic::catalogue::syntax as wording;
use crate::diagnostic::{Diagnostic, Edit};
use crate::syntax::grammar::Rule;
use crate::syntax::spelling::{INNER_KEYWORDS, RESERVED, STATEMENT_KEYWORDS};
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::{
    Arrow, Colon, Comma, Equals, Number, OpenBrace, OpenBracket, OpenParen, Stray, Word,
};
use itertools::Itertools;

/// Mends the commas among some tokens that seem to be inside numbers, as in `0,25` and `10,000`.
pub fn decimal_commas(source: &str, tokens: &[Token]) -> Vec<Edit> {
    let is_digits = |token: &Token| token.text(source).bytes().all(|byte| byte.is_ascii_digit());
    let is_decimal = |three: &&[Token]| {
        (three[0].kind, three[1].kind, three[2].kind) == (Number, Comma, Number)
            && three[0].span.end + 1 == three[2].span.start
            && is_digits(&three[0])
            && !three[2].text(source).contains('.')
    };
    let inner = Vec::from_iter(tokens.windows(3).filter(is_decimal));
    let parts_thousands = |(index, three): (usize, &&[Token])| {
        let [before, after] = [0, 2].map(|it| three[it].text(source));
        let goes_on = index > 0 && inner[index - 1][2].span == three[0].span;
        (goes_on || before.len() <= 3 && !before.starts_with('0')) && after.len() == 3
    };
    if inner.iter().enumerate().all(parts_thousands) {
        return inner.iter().map(|it| Edit::new(&it[1].span, "")).collect();
    }
    let mut edits: Vec<Edit> = Vec::new();
    for three in inner {
        // Digits after one decimal mark cannot also come before the next.
        let is_free = |last: &Edit| last.span.end < three[0].span.start;
        if edits.last().is_none_or(is_free) {
            edits.push(Edit::new(&three[1].span, "."));
        }
    }
    edits
}

impl Scene<'_> {
    /// Replaces this mark, and the others of its kind that follow it in the brackets.
    fn replace_all(&self, standard: &str) -> Vec<Edit> {
        let is_same = |token: &&Token| token.text(self.source) == self.text(0);
        let same = self.rest_of_brackets().iter().filter(is_same);
        let edit = |token: &Token| {
            let start = self.source[..token.span.start].trim_end_matches(' ').len();
            Edit::new(&(start..token.span.end), standard)
        };
        same.map(edit).collect()
    }

    pub(super) fn percentages(&self) -> Option<Diagnostic> {
        let as_fraction = |index: usize| {
            let is_remainder = matches!(self.kind_at(index + 2), Some(Number | OpenParen));
            if self.tokens[index].kind != Number || self.text_at(index + 1) != "%" || is_remainder {
                return None;
            }
            let fraction: f64 = format!("{}e-2", self.text_at(index)).parse().ok()?;
            let span = self.tokens[index].span.start..self.tokens[index + 1].span.end;
            Some(Edit::new(&span, fraction.to_string()))
        };
        let edits: Vec<Edit> = (0..self.tokens.len()).filter_map(as_fraction).collect();
        let follows = self.text(-1) == "%" || self.text(-2) == "%" && self.is(0, Colon);
        (follows && !edits.is_empty()).then(|| wording::percentage(edits))
    }

    pub(super) fn decimal_comma(&self) -> Option<Diagnostic> {
        let edits = decimal_commas(self.source, self.tokens);
        // In `0,5%`, the grammar reads on as far as the `%`.
        let comma = match self.text(0) {
            "%" => self.token(-2)?.span.clone(),
            _ => self.span(),
        };
        (edits.iter().any(|edit| edit.span == comma)).then(|| wording::decimal_comma(edits))
    }

    /// `10 000`. Other digits after a space are more likely the next item of a list.
    pub(super) fn spaced_thousands(&self) -> Option<Diagnostic> {
        let digits = |offset| {
            let text = self.text(offset);
            text.bytes()
                .all(|it| it.is_ascii_digit())
                .then_some(text.len())
        };
        let gap = |offset| Some(self.token(offset - 1)?.span.end..self.token(offset)?.span.start);
        let groups = (0..).take_while(|&offset| digits(offset) == Some(3));
        let edits = Vec::from_iter(groups.filter_map(gap).map(|it| Edit::new(&it, "")));
        let is_grouped = matches!(digits(-1), Some(1..=3)) && self.text(0).starts_with('0');
        (is_grouped && !edits.is_empty()).then(|| wording::spaced_thousands(&self.span(), edits))
    }

    /// `2x10^-3` and `2 x 10^-3`.
    pub(super) fn x_for_times(&self) -> Option<Diagnostic> {
        let number = [0, -1].into_iter().find(|&it| self.is(it, Number))?;
        let is_digit = |it: char| it.is_ascii_digit() || matches!(it, '.' | ' ');
        let rest = self.source[self.token(number)?.span.start..].trim_start_matches(is_digit);
        let power = rest.strip_prefix(['x', 'X'])?.trim_start();
        let at = self.source.len() - rest.len();
        let x = at..at + 1;
        (power.starts_with("10^"))
            .then(|| wording::wrong_mark(&x, &rest[..1], "*", vec![Edit::new(&x, "*")]))
    }

    pub(super) fn stray_character(&self) -> Option<Diagnostic> {
        if !self.is(0, Stray) || self.text(0) == ">" && self.expects(Rule::ARROW) {
            return None;
        }
        Some(match self.text(0) {
            ";" if self.enclosing(self.at).is_some() => {
                wording::wrong_mark(&self.span(), ";", ",", self.replace_all(","))
            }

            character => wording::stray_character(&self.span(), character),
        })
    }

    /// `=` for `:` and the reverse, or either where none belongs.
    pub(super) fn wrong_mark(&self) -> Option<Diagnostic> {
        let found = self
            .token(0)
            .filter(|it| matches!(it.kind, Colon | Equals | Arrow))?;
        let text = self.text(0);
        let only = |standard| vec![Edit::new(&found.span, standard)];
        if RESERVED.contains(&self.text(-1)) && self.expects(Rule::reference) && found.kind == Colon
        {
            return Some(self.needs_quotes(self.token(-1)?.span.clone()));
        }
        let keywords = [STATEMENT_KEYWORDS, INNER_KEYWORDS, &["order"]].concat();
        let follows_keyword = self.is(-1, Equals) || keywords.contains(&self.text(-1));
        Some(if self.expects(Rule::COLON) {
            wording::wrong_mark(&found.span, text, ":", self.replace_all(":"))
        } else if self.expects(Rule::EQUALS) {
            let spaced = if self.touches_previous() { " =" } else { "=" };
            wording::wrong_mark(&found.span, text, "=", only(spaced))
        } else if self.expects(Rule::DOTS) {
            wording::wrong_mark(&found.span, text, "..", only(".."))
        } else if self.expects(Rule::IN) {
            wording::wrong_mark(&found.span, text, "in", only("in"))
        } else if follows_keyword && found.kind != Arrow {
            let gap = self.token(-1)?.span.end
                ..self.token(1).map_or(found.span.end, |next| next.span.start);
            wording::needless_mark(&found.span, text, self.text(-1), &gap)
        } else {
            return None;
        })
    }

    /// A missing `,` or `:`. The fix adds every one that the brackets lack.
    pub(super) fn missing_mark(&self) -> Option<Diagnostic> {
        let lacks_mark = |left: &Token, right: &Token| {
            let is_modifier = matches!(left.text(self.source), "fixed" | "normalize");
            let is_index = right.kind == OpenBracket && left.span.end == right.span.start;
            (left.kind.is_atom() && !is_modifier || left.kind.closes())
                && (right.kind.is_atom()
                    || matches!(right.kind, OpenBrace | OpenBracket) && !is_index)
        };
        if !self.expects(Rule::COMMA) || !lacks_mark(self.token(-1)?, self.token(0)?) {
            return None;
        }
        let is_colon = self.expects(Rule::COLON) && (!self.is(0, Word) || self.text(0) == "rest");
        let is_list =
            self.enclosing(self.at).is_some() || matches!(self.keyword(), "silent" | "visible");
        let pairs = self.rest_of_brackets().iter().tuple_windows();
        let gaps = pairs.filter(|(left, right)| lacks_mark(left, right));
        let edits = gaps.map(|(left, right)| {
            let may_be_key = left.kind != Number
                || right.kind == Number && !left.text(self.source).contains('.');
            Edit::insert(
                left.span.end,
                if is_colon && may_be_key { ":" } else { "," },
            )
        });
        let mark = if is_colon { ":" } else { "," };
        is_list.then(|| wording::missing_mark(&self.span(), mark, edits.collect()))
    }
}
