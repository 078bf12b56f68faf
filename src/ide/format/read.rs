//! Cuts the tokens of a sound statement into rows, and decides the spaces between them.

use super::rows::{Bracket, Item, Piece, Row};
use crate::syntax::TokenKind::{
    Arrow, CloseBracket, CloseParen, Colon, Comma, Comment, Dots, Equals, Newline, Number,
    OpenBrace, OpenBracket, OpenParen, Operator, Tilde, Word,
};
use crate::syntax::tree::{Statement, StatementKind};
use crate::syntax::walk::{Node, Place, walk};
use crate::syntax::{CLAUSES, INNER_KEYWORDS, Token};
use std::collections::HashMap;

/// The rows of a statement, or of the head of a block, whose tokens these are.
pub fn rows<'a>(source: &'a str, statement: &Statement, tokens: &'a [Token]) -> Vec<Row<'a>> {
    let mut names = HashMap::new();
    walk(statement, &mut |node| {
        if let Some((name, place)) = node.name() {
            let has_indexes = matches!(node, Node::Reference(it, _) if !it.indexes.is_empty());
            names.insert(name.span.end, has_indexes || place == Place::Family);
        }
    });
    let mut reader = Reader {
        source,
        tokens,
        next: 0,
        names,
        has_anchors: matches!(statement.kind, StatementKind::Feature(_)),
    };
    let mut rows = reader.rows(false).rows;
    for row in &mut rows {
        row.has_blank_above = false;
    }
    rows
}

struct Reader<'a> {
    source: &'a str,
    tokens: &'a [Token],
    next: usize,
    /// Where each name ends, and whether indexes or parameters follow it. Any other word is a keyword.
    names: HashMap<usize, bool>,
    has_anchors: bool,
}

impl<'a> Reader<'a> {
    fn peek(&self) -> Option<&'a Token> {
        self.tokens.get(self.next)
    }

    /// Reads to the end of the statement, or past the bracket that closes these rows.
    fn rows(&mut self, in_bracket: bool) -> Bracket<'a> {
        let mut bracket = Bracket::default();
        let mut row = Row::default();
        while let Some(token) = self.peek() {
            let text = token.text(self.source);
            match token.kind {
                Newline if row.items.is_empty() && row.comment.is_none() => {
                    row.has_blank_above = !bracket.rows.is_empty();
                    bracket.is_open = true;
                }
                Newline => {
                    bracket.rows.push(std::mem::take(&mut row));
                    bracket.is_open = true;
                }
                Comment if self.next > 0 && self.tokens[self.next - 1].kind.opens() => {
                    bracket.comment = Some(text);
                }
                Comment => row.comment = Some(text),
                Comma if in_bracket => {}
                kind if kind.closes() => {
                    bracket.closer = text;
                    self.next += 1;
                    break;
                }
                _ => {
                    let item = self.item(in_bracket, &mut bracket.rows, &mut row);
                    row.items.push(item);
                    continue;
                }
            }
            self.next += 1;
        }
        bracket.rows.extend((!row.items.is_empty()).then_some(row));
        if bracket.rows.is_empty() && bracket.comment.is_none() {
            bracket.rows.push(Row::default());
            bracket.is_open = false;
        }
        let mut pieces = bracket.rows.iter().flat_map(|row| &row.items).flatten();
        bracket.is_open |= bracket.rows.len() > 1 || pieces.any(|p| p.open_bracket().is_some());
        bracket
    }

    /// Reads a clause or an entry for `row`. A comment in the middle of it joins the rows `above`.
    fn item(&mut self, in_bracket: bool, above: &mut Vec<Row<'a>>, row: &mut Row) -> Item<'a> {
        let mut item = Item::with_capacity(1);
        let mut spacing = Spacing::default();
        // The parentheses and indexes that are open.
        let mut nested = Vec::new();
        while let Some(token) = self.peek() {
            let ends = |last| self.ends(last, token, in_bracket);
            if nested.is_empty() && spacing.last.is_some_and(ends) {
                break;
            }
            self.next += 1;
            let text = token.text(self.source);
            match token.kind {
                Comment => above.push(Row {
                    items: Vec::new(),
                    comment: Some(text),
                    has_blank_above: std::mem::take(&mut row.has_blank_above),
                }),
                Newline => {
                    spacing.needs_comma |=
                        nested.last() == Some(&OpenBracket) && !spacing.awaits_operand
                }
                Comma => spacing.needs_comma = true,
                kind => {
                    if std::mem::take(&mut spacing.needs_comma) && !kind.closes() {
                        item.push(plain(",", false));
                        spacing.after_comma();
                    }
                    let is_index = (spacing.last)
                        .is_some_and(|last| self.names.get(&last.span.end) == Some(&true));
                    let mut piece = plain(text, spacing.before(token, self) && !is_index);
                    if kind == OpenBrace || kind == OpenBracket && !is_index {
                        piece.bracket = Some(Box::new(self.rows(true)));
                        spacing.last = Some(&self.tokens[self.next - 1]);
                        spacing.is_tight = false;
                    } else if kind.opens() {
                        nested.push(kind);
                    } else if kind.closes() {
                        nested.pop();
                    }
                    item.push(piece);
                }
            }
        }
        item
    }

    /// Whether an item that has come as far as `last` ends before `next`.
    fn ends(&self, last: &Token, next: &Token, in_bracket: bool) -> bool {
        match next.kind {
            Newline | Comment => !matches!(last.kind, Colon | Tilde | Operator),
            Comma => in_bracket,
            Arrow | Equals => true,
            kind => {
                kind.closes() || self.is_keyword(next, CLAUSES) || self.is_keyword(next, &["emits"])
            }
        }
    }

    fn is_keyword(&self, token: &Token, keywords: &[&str]) -> bool {
        token.kind == Word
            && !self.names.contains_key(&token.span.end)
            && keywords.contains(&token.text(self.source))
    }
}

fn plain(text: &str, is_spaced: bool) -> Piece<'_> {
    Piece {
        text,
        is_spaced,
        bracket: None,
    }
}

/// What the tokens of an item so far say about the space before the next.
#[derive(Default)]
struct Spacing<'a> {
    last: Option<&'a Token>,
    /// The last token takes no space after it.
    is_tight: bool,
    /// A `+` or `-` here would be a sign.
    awaits_operand: bool,
    needs_comma: bool,
}

impl<'a> Spacing<'a> {
    fn after_comma(&mut self) {
        (self.is_tight, self.awaits_operand) = (false, true);
    }

    /// Passes a token, and tells whether a space goes before it.
    fn before(&mut self, token: &'a Token, reader: &Reader) -> bool {
        let text = token.text(reader.source);
        let last = self.last.replace(token);
        let is_sign = token.kind == Operator && (self.awaits_operand || last.is_none());
        let is_keyword = reader.is_keyword(token, INNER_KEYWORDS)
            || reader.is_keyword(token, &["order", "fixed"]);
        let binds_both = token.kind == Dots || matches!(text, "/" | "^");
        let is_anchor = reader.has_anchors
            && token.kind == Number
            && text.starts_with('.')
            && !self.awaits_operand;
        let binds_left =
            binds_both || is_anchor || matches!(token.kind, Colon | CloseBracket | CloseParen);
        let is_tight = self.is_tight && (!is_keyword || text == "fixed") || binds_left;
        self.is_tight = binds_both || is_sign || matches!(token.kind, OpenBracket | OpenParen);
        self.awaits_operand = is_keyword || !(token.kind.is_atom() || token.kind.closes());
        // `1. .. 3` and `1 .. .5` would run together.
        let joins_points =
            |last: &Token| last.text(reader.source).ends_with('.') && text.starts_with('.');
        last.is_some_and(|last| !is_tight || joins_points(last))
    }
}
