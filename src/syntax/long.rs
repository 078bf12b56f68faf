//! Cuts long brackets into runs of items, which are parsed one at a time.
//!
//! pest needs several hundred bytes for each token of what it parses at once, and a trained table
//! can have millions.

use super::token::TokenKind::{Comma, Newline, OpenParen};
use super::token::{Token, tokens_in};
use crate::diagnostic::Span;
use std::collections::BTreeMap;

/// The tokens in one run, but for the rest of its last item.
const RUN: usize = 2000;

/// A statement in its standard form, and the runs that are parsed apart from the rest of it.
pub struct Text<'a> {
    text: String,
    tokens: &'a [Token],
    /// For each long bracket, by its place: where each run starts, and where the last one ends.
    /// Its first and its last items are in no run.
    bounds: BTreeMap<usize, Vec<usize>>,
}

impl<'a> Text<'a> {
    /// The brackets among the tokens must pair up.
    pub fn new(text: String, tokens: &'a [Token]) -> Self {
        let mut bounds = BTreeMap::<usize, Vec<usize>>::new();
        // Each open bracket, with the index of the token that its present run started at.
        let mut open: Vec<(&Token, usize)> = Vec::new();
        let is_separator = |token: &Token| matches!(token.kind, Comma | Newline);
        for (index, token) in tokens.iter().enumerate() {
            if let Some((opener, start)) = open.last_mut()
                && index - *start > RUN
                && opener.kind != OpenParen
                && is_separator(&tokens[index - 1])
                && !(is_separator(token) || token.kind.closes())
            {
                *start = index;
                let starts = bounds.entry(opener.span.start).or_default();
                starts.push(token.span.start);
            }
            if token.kind.opens() {
                open.push((token, index));
            } else if token.kind.closes() {
                open.pop();
            }
        }
        Self {
            text,
            tokens,
            bounds,
        }
    }

    /// The place of the whole statement.
    pub fn span(&self) -> Span {
        let start = self.tokens[0].span.start;
        start..start + self.text.len()
    }

    /// The runs of the bracket that opens at an offset.
    pub fn runs(&self, opener: usize) -> impl Iterator<Item = Span> {
        let bounds = self.bounds.get(&opener).map_or(&[][..], Vec::as_slice);
        bounds.windows(2).map(|pair| pair[0]..pair[1])
    }

    /// The text of a span with spaces in place of the runs inside it, and how many tokens are left.
    pub fn without_runs(&self, span: &Span) -> (String, usize) {
        let origin = self.span().start;
        let (mut text, mut tokens) = (String::with_capacity(span.len() + 2), 0);
        let mut copied = span.start;
        let runs = (self.bounds.range(span.clone())).map(|(_, it)| it[0]..it[it.len() - 1]);
        let mut runs: Vec<Span> = runs.chain(std::iter::once(span.end..span.end)).collect();
        runs.sort_by_key(|run| run.start);
        for run in runs {
            // A run inside another has been left out with it.
            if run.start >= copied {
                text.push_str(&self.text[copied - origin..run.start - origin]);
                text.extend(std::iter::repeat_n(' ', run.len()));
                tokens += tokens_in(self.tokens, &(copied..run.start)).len();
                copied = run.end;
            }
        }
        (text, tokens)
    }
}
