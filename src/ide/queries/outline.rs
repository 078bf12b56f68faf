//! The declarations, rows and blocks of a model, as a tree.

use crate::diagnostic::Span;
use crate::syntax::tree::{Statement, StatementKind};
use itertools::Itertools;

#[derive(Clone, Copy)]
pub enum Section {
    Block,
    Emission,
    Feature,
    Let,
    State,
    Track,
    Transitions,
}

pub struct Heading {
    pub section: Section,
    pub title: String,
    /// The name, or the head of a block.
    pub name: Span,
    pub span: Span,
    pub children: Vec<Heading>,
}

pub fn outline(text: &str, statements: &[Statement]) -> Vec<Heading> {
    let mut headings = Vec::new();
    for statement in statements {
        let mut add = |section, name: &Span, span: &Span| {
            let mut title = text[name.clone()].split_whitespace().join(" ");
            title.extend(matches!(section, Section::Transitions).then_some(" ->"));
            headings.push(Heading {
                section,
                title,
                name: name.clone(),
                span: span.clone(),
                children: outline(text, statement.body()),
            });
        };
        let whole = &statement.span;
        match &statement.kind {
            StatementKind::Let { name, .. } => add(Section::Let, &name.span, whole),
            StatementKind::State(state) => add(Section::State, &state.name.span, whole),
            StatementKind::Silent(states) | StatementKind::Visible(states) => {
                (states.iter()).for_each(|it| add(Section::State, &it.span, &it.span));
            }
            StatementKind::Emission { name, .. } => add(Section::Emission, &name.span, whole),
            StatementKind::Track { names, .. } => {
                (names.iter()).for_each(|name| add(Section::Track, &name.span, &name.span))
            }
            StatementKind::Transitions {
                source, through, ..
            } => {
                let last = through.last().unwrap_or(source);
                let sources = source.span.start..last.span.end;
                add(Section::Transitions, &sources, whole)
            }
            StatementKind::Feature(feature) => add(Section::Feature, &feature.name.span, whole),
            _ if let Some(body) = statement.block() => {
                add(Section::Block, &(whole.start..body.span.start), whole)
            }
            StatementKind::Broken(broken) => match (broken.keyword, &broken.subjects[..]) {
                (Some("state"), [_, name, ..]) => add(Section::State, &name.span, whole),
                (Some("->"), [source, ..]) => add(Section::Transitions, &source.span, whole),
                _ => {}
            },
            _ => {}
        }
    }
    headings
}
