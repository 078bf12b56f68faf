//! Making comments, and keeping those inside a distribution whose numbers are written anew.

use super::document::Document;
use crate::diagnostic::{Edit, Span};
use crate::syntax::TokenKind;
use crate::syntax::tree::{Distribution, Form};
use itertools::Itertools;
use std::collections::HashMap;

const INDENT: &str = "    ";

/// A key and a value as text. In a list, the key is empty.
pub type Entry = (String, String);

/// The comments of one distribution, each with the key of the entry that it was about.
#[derive(Default)]
pub struct Comments<'a> {
    list: Vec<Comment<'a>>,
    /// Whether the distribution took several lines.
    pub is_tall: bool,
}

struct Comment<'a> {
    text: &'a str,
    key: Option<&'a str>,
    /// Whether it follows its entry on one line, and does not stand above it.
    is_trailing: bool,
}

impl<'a> Comments<'a> {
    /// The comments inside `span`, which holds `distribution`.
    pub fn within(
        document: &'a Document,
        span: &Span,
        distribution: Option<&Distribution>,
    ) -> Self {
        let source = &document.source;
        let entries = match distribution.map(|it| &it.form) {
            Some(Form::Map(entries)) => &entries[..],
            _ => &[],
        };
        let tokens = document.file.tokens_in(span).iter();
        let comments = tokens.filter(|token| token.kind == TokenKind::Comment);
        let list = comments.map(|token| {
            let next = entries.partition_point(|entry| entry.span.start < token.span.start);
            let on_same_line = |&index: &usize| {
                let between = source.get(entries[index].span.end..token.span.start);
                between.is_none_or(|text| !text.contains(['\n', '\r']))
            };
            let before = next.checked_sub(1).filter(on_same_line);
            let entry = entries.get(before.unwrap_or(next));
            Comment {
                text: token.text(source),
                key: entry.map(|entry| &source[entry.key.span().clone()]),
                is_trailing: before.is_some(),
            }
        });
        Self {
            list: list.collect(),
            is_tall: source[span.clone()].contains('\n'),
        }
    }

    /// Puts `key: value` entries between brackets: on one line, unless it is to be tall or there
    /// are comments. A comment whose key is gone goes to the top.
    pub fn enclose(self, [open, close]: [char; 2], entries: &[Entry], is_tall: bool) -> String {
        let spell = |(key, value): &Entry| match &**key {
            "" => value.clone(),
            _ => format!("{key}: {value}"),
        };
        if self.list.is_empty() && !is_tall {
            return format!("{open}{}{close}", entries.iter().map(spell).join(", "));
        }
        let index_of: HashMap<&str, usize> = entries.iter().map(|it| &*it.0).zip(0..).collect();
        let mut above = vec![String::new(); entries.len()];
        let mut after = above.clone();
        for comment in self.list {
            let text = comment.text;
            match comment.key.and_then(|key| index_of.get(key)) {
                Some(&index) if comment.is_trailing => after[index] += &format!("  {text}"),
                index => above[index.copied().unwrap_or(0)] += &format!("{INDENT}{text}\n"),
            }
        }
        let lines = itertools::izip!(above, entries.iter().map(spell), after)
            .map(|(above, entry, after)| format!("{above}{INDENT}{entry}{after}\n"));
        format!("{open}\n{}{close}", lines.collect::<String>())
    }
}

/// Puts a text, as a comment, in the place of a statement.
pub fn as_comment(source: &str, statement: &Span, text: &str) -> Edit {
    let rest = source[statement.end..].trim_start_matches([' ', '\t']);
    let end = if rest.starts_with('}') { "\n" } else { "" };
    Edit::new(statement, format!("# {}{end}", text.replace('\n', "\n# ")))
}
