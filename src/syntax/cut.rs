//! Cuts tokens into statements and blocks. A bracket that is never closed ends where the next
//! statement seems to start, so that it takes no other statement with it.

use super::spelling::CLAUSES;
use super::spelling::{CONDITIONS, STATEMENT_KEYWORDS, WRAPPERS};
use super::token::TokenKind::{
    Arrow, CloseBrace, CloseBracket, CloseParen, Colon, Comma, Comment, Equals, Newline, Number,
    OpenBrace, OpenBracket, OpenParen, Operator, Stray, Tilde, Unclosed, Word,
};
use super::token::{Token, TokenKind};
use crate::diagnostic::catalogue::{brackets, habits, limits, syntax as wording};
use crate::diagnostic::{Diagnostic, Span};

/// One statement, or the head of a block with its body.
pub struct Cut {
    /// At least one. Comments are left out, and so are line ends that separate nothing.
    pub tokens: Vec<Token>,
    pub body: Option<(Vec<Cut>, Span)>,
    pub slips: Vec<Diagnostic>,
    /// Whether its brackets and quotes pair up, so that it is worth parsing.
    pub is_whole: bool,
}

impl Cut {
    pub fn span(&self) -> Span {
        let last = &self.tokens[self.tokens.len() - 1].span;
        self.tokens[0].span.start..self.body.as_ref().map_or(last, |(_, span)| span).end
    }

    /// Marks the statement as not worth parsing. Only its first fault is kept, since the others
    /// may follow from it.
    pub fn spoil(&mut self, slip: Diagnostic) {
        if std::mem::replace(&mut self.is_whole, false) {
            self.slips.push(slip);
        }
    }
}

/// An open bracket, and the line that it is on.
#[derive(Clone, Copy)]
struct Opener<'a> {
    token: &'a Token,
    line: Line,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Line {
    /// The index of its first token.
    first: usize,
    indent: usize,
}

type TooLarge = Box<Diagnostic>;

pub struct Cutter<'a> {
    source: &'a str,
    tokens: &'a [Token],
    next: usize,
    line: Line,
    statements: usize,
    /// How many more `{` than `}` are still unexplained. Indentation matters only while this is
    /// not 0, to tell which brace is the odd one.
    missing_braces: isize,
}

impl<'a> Cutter<'a> {
    pub fn new(source: &'a str, tokens: &'a [Token]) -> Self {
        let count = |kind| tokens.iter().filter(|token| token.kind == kind).count() as isize;
        Self {
            source,
            tokens,
            next: 0,
            line: Line::default(),
            statements: 0,
            missing_braces: count(OpenBrace) - count(CloseBrace),
        }
    }

    pub fn file(mut self) -> Result<Vec<Cut>, TooLarge> {
        let mut cuts = Vec::new();
        while self.skip(&[Newline, Comment]).is_some() {
            cuts.push(self.statement(None, 0)?);
        }
        Ok(cuts)
    }

    fn advance(&mut self) {
        let passed = &self.tokens[self.next];
        self.next += 1;
        if let (Newline, Some(first)) = (passed.kind, self.tokens.get(self.next)) {
            self.line = Line {
                first: self.next,
                indent: first.span.start - passed.span.end,
            };
        }
    }

    /// Passes tokens of these kinds, and returns the one after them.
    fn skip(&mut self, kinds: &[TokenKind]) -> Option<&'a Token> {
        while kinds.contains(&self.tokens.get(self.next)?.kind) {
            self.advance();
        }
        Some(&self.tokens[self.next])
    }

    fn starts_line(&self) -> bool {
        self.line.first == self.next
    }

    fn is_word(&self, token: &Token, words: &[&str]) -> bool {
        let text = token.text(self.source);
        token.kind == Word && words.iter().any(|word| word.eq_ignore_ascii_case(text))
    }

    /// Reads the body of a block into its head.
    fn block(&mut self, head: &mut Cut, opener: Opener<'a>, depth: usize) -> Result<(), TooLarge> {
        limits::NESTING.check(depth, &opener.token.span)?;
        let mut cuts: Vec<Cut> = Vec::new();
        let mut is_indented = false;
        let closer = loop {
            let Some(token) = self.skip(&[Newline, Comment, Comma]) else {
                break None;
            };
            let least_indent = opener.line.indent + usize::from(token.kind != CloseBrace);
            let has_left = self.starts_line() && self.line.indent < least_indent;
            if self.missing_braces > 0 && has_left && is_indented {
                break None;
            }
            if token.kind == CloseBrace {
                self.advance();
                break Some(token);
            }
            is_indented |= !has_left;
            cuts.push(self.statement(Some(opener), depth)?);
        };
        let last = cuts.last().map_or(opener.token.span.clone(), Cut::span);
        if closer.is_none() {
            self.missing_braces -= 1;
            let unclosed = brackets::unclosed_bracket(&opener.token.span, "{", "}", None);
            head.slips.push(unclosed);
        }
        let end = closer.map_or(last.end, |closer| closer.span.end);
        head.body = Some((cuts, opener.token.span.start..end));
        Ok(())
    }

    fn statement(&mut self, block: Option<Opener<'a>>, depth: usize) -> Result<Cut, TooLarge> {
        let mut cut = Cut {
            tokens: Vec::new(),
            body: None,
            slips: Vec::new(),
            is_whole: true,
        };
        let mut open: Vec<Opener> = Vec::new();
        self.statements += 1;
        limits::STATEMENTS.check(self.statements, &self.tokens[self.next].span)?;
        while let Some(token) = self.skip(&[Comment]) {
            let opener = Opener {
                token,
                line: self.line,
            };
            let is_semicolon = token.kind == Stray && token.text(self.source) == ";";
            match token.kind {
                Newline if self.goes_on(&mut cut, &open) => continue,
                Newline => break,
                Comma if open.is_empty() && block.is_some() && !self.is_list(&cut) => break,
                OpenBrace if open.is_empty() && self.is_head(&cut) => {
                    cut.tokens.push(token.clone());
                    self.advance();
                    self.block(&mut cut, opener, depth + 1)?;
                    return Ok(cut);
                }
                kind if kind.opens() => {
                    open.push(opener);
                    limits::NESTING.check(depth + open.len(), &token.span)?;
                }
                kind if kind.closes() && !self.close(&mut cut, &mut open, block) => break,
                _ if is_semicolon && open.is_empty() && !cut.tokens.is_empty() => {
                    self.semicolon(&mut cut);
                    break;
                }
                Unclosed => cut.spoil(brackets::unclosed_quote(&token.span)),
                _ => {}
            }
            cut.tokens.push(token.clone());
            self.advance();
        }
        while let Some(opener) = open.pop() {
            self.give_up(&mut cut, opener, open.is_empty());
        }
        cut.tokens.shrink_to_fit();
        Ok(cut)
    }

    /// Passes a `;` that was meant to end a statement.
    fn semicolon(&mut self, cut: &mut Cut) {
        let span = &self.tokens[self.next].span;
        self.advance();
        cut.slips.push(match self.tokens.get(self.next) {
            Some(next) if !matches!(next.kind, Newline | Comment | CloseBrace) => {
                wording::two_statements(span, &(span.start..next.span.start))
            }
            _ => wording::semicolon(span),
        });
    }

    /// Whether commas belong to the statement so far, and so cannot end it.
    fn is_list(&self, cut: &Cut) -> bool {
        let is_list = self.is_word(&cut.tokens[0], &["silent", "visible", "feature", "mask"]);
        let rest = &self.tokens[self.next + 1..];
        let mut depth = 0;
        let item = rest.iter().take_while(|token| {
            depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
            depth > 0 || depth == 0 && !matches!(token.kind, Comma | Newline)
        });
        let item: Vec<&Token> = item.take(LOOKAHEAD).collect();
        let ends_line = matches!(item.first().map(|token| token.kind), None | Some(Comment));
        // The states of a feature may be named as keywords are: `mirror b`, `null.2`, `model to c`.
        let is_anchor = self.is_word(&cut.tokens[0], &["feature"])
            && matches!(item[..], [first, second, ..] if self.is_word(second, &["to"])
                || second.text(self.source).starts_with('.')
                || self.is_word(first, &["mirror"]) && second.kind != OpenBrace)
            && item.iter().all(|token| {
                !matches!(token.kind, Arrow | Equals) && !self.is_word(token, &["emits"])
            });
        is_anchor || !(self.starts_statement(&item) || ends_line && !is_list)
    }

    /// Whether a `{` after the statement so far opens a block.
    fn is_head(&self, cut: &Cut) -> bool {
        match &cut.tokens[..] {
            [first, rest @ ..]
                if self.is_word(first, WRAPPERS) || self.is_word(first, CONDITIONS) =>
            {
                let next = self.tokens.get(self.next + 1).map(|next| next.kind);
                rest.iter().all(|it| it.kind != Arrow) && matches!(next, Some(Newline | Comment))
            }
            [only] => self.is_word(only, &["mirror"]),
            [first, second, rest @ ..] => {
                let has_in = rest.first().is_some_and(|it| self.is_word(it, &["in"]));
                let is_loop = self.is_word(first, &["for", "foreach"])
                    || has_in && !self.is_word(first, STATEMENT_KEYWORDS);
                // In `for side in {inside, outside} {`, the first braces are a set.
                let after_set = match rest {
                    [only] if self.is_word(only, &["in"]) => return false,
                    [_, set, .., last] if (set.kind, last.kind) == (OpenBrace, CloseBrace) => &[],
                    _ => rest,
                };
                is_loop
                    && second.kind != Arrow
                    && !(after_set.iter()).any(|token| matches!(token.kind, Arrow | CloseBrace))
            }
            _ => false,
        }
    }

    /// Pairs the next token, a closing bracket. Returns false if it belongs to the block instead.
    fn close(&mut self, cut: &mut Cut, open: &mut Vec<Opener>, block: Option<Opener>) -> bool {
        let closer = &self.tokens[self.next];
        let found = closer.text(self.source);
        let may_end_block = closer.kind == CloseBrace && block.is_some();
        while let Some(top) = open.pop() {
            let is_outer = self.missing_braces > 0
                && closer.kind == CloseBrace
                && self.starts_line()
                && self.line.indent < top.line.indent
                && (may_end_block || !open.is_empty());
            let is_partner = |opener: &Opener| partner(opener.token.kind).0 == closer.kind;
            if is_partner(&top) && !is_outer {
                return true;
            }
            let has_owner = open.iter().any(is_partner);
            let is_wrong_kind = closer.kind == CloseBrace && self.missing_braces < 0;
            if is_wrong_kind || !(has_owner || may_end_block) {
                self.missing_braces += isize::from(closer.kind == CloseBrace);
                self.missing_braces -= isize::from(top.token.kind == OpenBrace);
                let (span, opening) = (&top.token.span, top.token.text(self.source));
                let right = partner(top.token.kind).1;
                cut.spoil(brackets::wrong_bracket(
                    span,
                    opening,
                    &closer.span,
                    found,
                    right,
                ));
                return true;
            }
            self.give_up(cut, top, open.is_empty());
        }
        let is_spare = self.missing_braces < 0
            && !self.starts_line()
            && block.is_some_and(|block| block.line != self.line);
        if may_end_block && !is_spare {
            return false;
        }
        self.missing_braces += isize::from(closer.kind == CloseBrace);
        cut.spoil(brackets::unopened_bracket(&closer.span, found));
        true
    }

    /// Reports a bracket as never closed.
    fn give_up(&mut self, cut: &mut Cut, opener: Opener, is_outermost: bool) {
        self.missing_braces -= isize::from(opener.token.kind == OpenBrace);
        cut.tokens.pop_if(|last| last.kind == Newline);
        let (span, end) = (&opener.token.span, cut.span().end);
        let (opening, closing) = (opener.token.text(self.source), partner(opener.token.kind).1);
        let is_plain = is_outermost && opener.token.kind != OpenParen;
        let place = (is_plain && !self.source[span.start..end].contains('\n')).then_some(end);
        cut.spoil(brackets::unclosed_bracket(span, opening, closing, place));
    }

    /// Passes a line end and the blank lines after it. Returns whether the statement goes on.
    fn goes_on(&mut self, cut: &mut Cut, open: &[Opener]) -> bool {
        let line_end = self.tokens[self.next].clone();
        let Some(first) = self.skip(&[Newline, Comment]) else {
            return false;
        };
        let line = self.tokens[self.next..]
            .iter()
            .take_while(|it| it.kind != Newline);
        let line: Vec<&Token> = line.take(LOOKAHEAD).collect();
        let last = cut.tokens[cut.tokens.len() - 1].clone();
        if self.starts_statement(&line) && first.kind != Arrow {
            return false;
        }
        if let Some(innermost) = open.last() {
            if innermost.token.kind != OpenParen && !matches!(last.kind, Colon | Tilde | Operator) {
                cut.tokens.push(line_end);
            }
            return true;
        }
        if self.is_word(first, CLAUSES) && line.iter().all(|token| token.kind != Arrow) {
            return true;
        }
        let is_item = self.line.indent > 0 && line.get(1).is_some_and(|mark| mark.kind == Colon);
        let has_row = |token: &Token| token.kind == Arrow || self.is_word(token, &["state"]);
        if is_item && !last.kind.closes() && cut.tokens.iter().any(has_row) {
            cut.spoil(habits::items_without_braces(&first.span));
            return true;
        }
        let starts_midway = matches!(first.kind, OpenBrace | OpenBracket | Arrow | Operator)
            || self.is_word(first, &["emits", "via", "from", "to", "unknown"]);
        let stops_midway = matches!(last.kind, Arrow | Equals | Comma | Operator)
            || self.is_word(&last, &["emits", "then", "except", "normalize"]);
        let is_split = (starts_midway || stops_midway) && !matches!(first.kind, CloseBrace | Stray);
        if is_split {
            let between = last.span.end..first.span.start;
            cut.slips
                .push(wording::split_statement(self.source, &first.span, &between));
        }
        is_split
    }

    /// Whether some tokens read as the start of a statement, and not as an item in brackets.
    fn starts_statement(&self, tokens: &[&Token]) -> bool {
        let has_arrow = tokens.iter().enumerate().any(|(index, token)| {
            token.kind == Arrow && tokens.get(index + 1).is_none_or(|next| next.kind != Number)
        });
        has_arrow
            || matches!(tokens, [first, second, ..] if self.is_word(first, STATEMENT_KEYWORDS)
                && (second.kind.is_atom() || second.kind == OpenBrace
                    || second.kind == OpenBracket && first.span.end < second.span.start))
    }
}

/// How many tokens of a line are looked at, to tell what kind of line it is.
const LOOKAHEAD: usize = 64;

/// The bracket that closes one.
fn partner(opener: TokenKind) -> (TokenKind, &'static str) {
    match opener {
        OpenBrace => (CloseBrace, "}"),
        OpenBracket => (CloseBracket, "]"),
        _ => (CloseParen, ")"),
    }
}
