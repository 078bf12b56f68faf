//! All that the compiler can tell of one version of a text.

use crate::analysis::properties::Properties;
use crate::diagnostic::{Diagnostic, Span};
use crate::driver::{self, Build, Compiled};
use crate::model::names::{Definition, definitions};
use crate::syntax::tree::{Statement, StatementKind};
use crate::syntax::{Token, TokenKind};
use crate::tables::{Alphabet, TrackKind};
use std::cell::OnceCell;

/// What diagnostics do not need is worked out when it is first asked for.
pub struct Analysis {
    pub text: String,
    pub build: Build,
    definitions: OnceCell<Vec<Definition>>,
    properties: OnceCell<Properties>,
}

/// A place where a name is written.
pub struct Mention<'a> {
    pub definition: &'a Definition,
    pub span: &'a Span,
}

impl Analysis {
    pub fn new(text: String) -> Self {
        Self {
            build: driver::build(&text, "model"),
            text,
            definitions: OnceCell::new(),
            properties: OnceCell::new(),
        }
    }

    /// None for another tool's model: HMMER's files end in `.hmm` too, and nothing is wrong with
    /// them. A mark of one character, such as FASTA's `>`, may as well be a slip.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match &self.build.diagnostics[..] {
            [only] if only.code == "another-format" && only.span.len() > 1 => &[],
            all => all,
        }
    }

    pub fn definitions(&self) -> &[Definition] {
        (self.definitions).get_or_init(|| definitions(&self.text, &self.build.syntax))
    }

    /// `None` while the model has errors.
    pub fn properties(&self) -> Option<(&Compiled, &Properties)> {
        let compiled = self.build.compiled.as_ref()?;
        let of = || Properties::of(&compiled.model, &compiled.tables);
        Some((compiled, self.properties.get_or_init(of)))
    }

    /// The symbols of a track.
    pub fn alphabet_of(&self, track: &str) -> Option<&Alphabet> {
        match &self.build.tracks.iter().find(|it| it.name == track)?.kind {
            TrackKind::Symbols(alphabet) => Some(alphabet),
            _ => None,
        }
    }

    /// The word, number or quoted text that an offset is in or at the end of.
    pub fn atom_at(&self, offset: usize) -> Option<&Token> {
        let tokens = &self.build.syntax.tokens;
        let begun = &tokens[..tokens.partition_point(|token| token.span.start <= offset)];
        let mut touched = begun.iter().rev().take_while(|it| it.span.end >= offset);
        touched.find(|token| token.kind.is_atom() || token.kind == TokenKind::Unclosed)
    }

    /// The innermost statement at an offset.
    pub fn statement_at(&self, offset: usize) -> Option<&Statement> {
        self.build.syntax.statements_at(offset).pop()
    }

    /// The innermost loop at an offset.
    pub fn loop_at(&self, offset: usize) -> Option<&Statement> {
        let mut around = self.build.syntax.statements_at(offset).into_iter();
        around.rfind(|statement| matches!(statement.kind, StatementKind::For { .. }))
    }

    pub fn mention_at(&self, offset: usize) -> Option<Mention<'_>> {
        let written = &self.atom_at(offset)?.span;
        self.definitions().iter().find_map(|definition| {
            let mut spans = definition.declarations.iter().chain(&definition.uses);
            let span = spans.find(|&span| span == written)?;
            Some(Mention { definition, span })
        })
    }

    /// A name with the indexes that follow it, as output spells it: `X[1,2]`.
    pub fn spelled(&self, name: &str, span: &Span) -> String {
        let after = &self.text[span.end..];
        let indexes = after.split_inclusive([']', '\n']).next();
        let indexes = indexes.filter(|text| text.starts_with('[')).unwrap_or("");
        name.chars()
            .chain(indexes.chars().filter(|c| !matches!(c, ' ' | '"')))
            .collect()
    }

    /// The declarations that a mention may stand for: of `M[3]`, those written `M[3]` if there are
    /// any, and else every one of `M`.
    pub fn declarations<'a>(&self, mention: &Mention<'a>) -> Vec<&'a Span> {
        let (name, declarations) = (&mention.definition.name, &mention.definition.declarations);
        let wanted = self.spelled(name, mention.span);
        let is_alike = |span: &&Span| self.spelled(name, span) == wanted;
        let alike: Vec<&Span> = declarations.iter().filter(is_alike).collect();
        match alike.is_empty() {
            true => declarations.iter().collect(),
            false => alike,
        }
    }
}
