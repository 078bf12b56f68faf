//! Making comments, and keeping those inside a distribution whose numbers are written anew.

use crate::diagnostic::{Edit, Span};
use crate::syntax::TokenKind;
use crate::syntax::tree::{Distribution, File, Form};
use std::collections::HashMap;

const INDENT: &str = "    ";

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
        source: &'a str,
        file: &File,
        span: &Span,
        distribution: Option<&Distribution>,
    ) -> Self {
        let entries = match distribution.map(|it| &it.form) {
            Some(Form::Map(entries)) => &entries[..],
            _ => &[],
        };
        let comments = file
            .tokens_in(span)
            .iter()
            .filter(|token| token.kind == TokenKind::Comment);
        let list = comments.map(|token| {
            let next = entries.partition_point(|entry| entry.span.start < token.span.start);
            let on_same_line = |&index: &usize| {
                source
                    .get(entries[index].span.end..token.span.start)
                    .is_none_or(|between| !between.contains(['\n', '\r']))
            };
            let before = next.checked_sub(1).filter(on_same_line);
            let key = entries
                .get(before.unwrap_or(next))
                .map(|entry| &source[entry.key.span().clone()]);
            Comment {
                text: token.text(source),
                key,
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
    pub fn enclose(
        self,
        (open, close): (char, char),
        entries: Vec<(String, String)>,
        is_tall: bool,
    ) -> String {
        let spell = |(key, value): &(String, String)| {
            if key.is_empty() {
                value.clone()
            } else {
                format!("{key}: {value}")
            }
        };
        if self.list.is_empty() && !is_tall {
            return format!(
                "{open}{}{close}",
                entries.iter().map(spell).collect::<Vec<_>>().join(", ")
            );
        }
        let index_of: HashMap<&str, usize> = entries
            .iter()
            .map(|(key, _)| key.as_str())
            .zip(0..)
            .collect();
        let mut above = vec![String::new(); entries.len()];
        let mut after = above.clone();
        for Comment {
            text,
            key,
            is_trailing,
        } in self.list
        {
            match key.and_then(|key| index_of.get(key)) {
                Some(&index) if is_trailing => after[index] += &format!("  {text}"),
                index => above[index.copied().unwrap_or(0)] += &format!("{INDENT}{text}\n"),
            }
        }
        let lines = entries
            .iter()
            .zip(above)
            .zip(after)
            .map(|((entry, above), after)| format!("{above}{INDENT}{}{after}\n", spell(entry)));
        format!("{open}\n{}{close}", lines.collect::<String>())
    }
}

/// Puts a text, as a comment, in the place of a statement.
pub fn as_comment(source: &str, statement: &Span, text: &str) -> Edit {
    let is_before_brace = source[statement.end..]
        .trim_start_matches([' ', '\t'])
        .starts_with('}');
    Edit::new(
        statement,
        format!(
            "# {}{}",
            text.replace('\n', "\n# "),
            if is_before_brace { "\n" } else { "" }
        ),
    )
}
