//! The syntax tree. Every node keeps its span, so the text as written is `&source[span]`.

mod value;

pub use value::*;

use super::token::{Token, tokens_in};
use crate::diagnostic::{Diagnostic, Span};

/// A parsed source text, however broken.
#[derive(Clone, Debug, Default)]
pub struct File {
    /// Everything but spaces, in order: comments and line ends too.
    pub tokens: Vec<Token>,
    pub statements: Vec<Statement>,
    /// The syntax errors. Without any, no statement is [`StatementKind::Broken`].
    pub diagnostics: Vec<Diagnostic>,
    /// The text is past a limit or is no model at all, and was not read to its end.
    pub abandoned: bool,
}

/// One statement, from its first token to its last, without the comment after it.
#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Model(Name),
    Alphabet(Alphabet),
    /// `track x, y: KIND`. The kinds `real`, `count` and `flag` are read as a [`Set::Named`].
    Track {
        names: Vec<Reference>,
        kind: Alphabet,
    },
    /// A `let` or a `tied`.
    Let {
        name: Reference,
        value: Constant,
    },
    State(Box<State>),
    Silent(Vec<Reference>),
    Visible(Vec<Reference>),
    Emission {
        name: Reference,
        emits: Emits,
    },
    /// `SOURCE -> D`. The source may be `begin`, and the row `stationary` as a [`Form::One`].
    Transitions {
        source: Reference,
        /// The states in the middle of a chain. The row belongs to the last of them.
        through: Vec<Reference>,
        row: Distribution,
    },
    For {
        variable: Name,
        over: Turns,
        body: Block,
    },
    Mirror(Block),
    Null(Emits),
    Expect(Expect),
    Feature(Feature),
    /// `mask 50 excludes coding`.
    Mask {
        shortest: Expr,
        excluded: Vec<Reference>,
    },
    Broken(Broken),
}

/// The statements between the braces of a `for` or a `mirror`.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// From `{` to `}`.
    pub span: Span,
}

/// What a loop runs over.
#[derive(Clone, Debug)]
pub enum Turns {
    Range(Expr, Expr),
    Alphabet(Span),
    Set(Set),
}

/// What a `let` or a `tied` names.
#[derive(Clone, Debug)]
pub enum Constant {
    /// A number, or whatever another variable holds.
    Value(Expr),
    Tied(Expr),
    Set(Set),
}

/// Names in braces, or the name of a `let` that holds some.
#[derive(Clone, Debug)]
pub enum Set {
    Listed(Vec<Reference>, Span),
    Named(Reference),
}

/// What can be told of a statement with a syntax error, so that it causes no second message.
#[derive(Clone, Debug, Default)]
pub struct Broken {
    /// The keyword that it has or seems meant to have, or `->` for transitions.
    pub keyword: Option<&'static str>,
    /// The names that it would declare, or the source of its transitions, without indexes.
    pub subjects: Vec<Name>,
    /// The body, if it is the head of a block.
    pub body: Option<Block>,
}

#[derive(Clone, Debug)]
pub struct Alphabet {
    /// `dna`, `rna` and `protein` are read as a [`Set::Named`].
    pub symbols: Set,
    /// The token after `unknown`, which may be `_`.
    pub unknown: Option<Name>,
    /// The symbol after `other`.
    pub other: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: Reference,
    pub emits: Emits,
    pub lasts: Option<Lasts>,
    pub label: Option<Reference>,
}

/// One or more emissions joined by `then`.
#[derive(Clone, Debug)]
pub struct Emits {
    pub parts: Vec<Part>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub emission: Emission,
    pub except: Option<Set>,
    pub times: Option<Box<Times>>,
    /// What follows `with`. It is for this part and the earlier ones, back to the last `with`.
    pub with: Option<Box<Distribution>>,
    pub span: Span,
}

/// `times n`, with the `except` after it, which is for the last copy alone.
#[derive(Clone, Debug)]
pub struct Times {
    pub count: Expr,
    pub except: Option<Set>,
    pub span: Span,
}

/// `D`, `order k D` or `words D`. The name of a shared emission is a [`Form::One`].
#[derive(Clone, Debug)]
pub struct Emission {
    pub kind: EmissionKind,
    /// Its `fixed` is also set by a `fixed` before `order` or `words`.
    pub distribution: Distribution,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum EmissionKind {
    Symbol,
    Order(Expr),
    Words,
}

#[derive(Clone, Debug)]
pub struct Lasts {
    pub fixed: bool,
    pub lengths: Lengths,
    /// What follows the word `lasts`.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Lengths {
    Exactly(Expr),
    Range(Expr, Expr),
    Tail { minimum: Expr, mean: Expr },
    Listed(Distribution),
}

/// The sequence and the paths are quoted texts.
#[derive(Clone, Debug)]
pub enum Expect {
    Probability {
        sequence: Name,
        via: Option<Name>,
        value: Expr,
    },
    Path {
        sequence: Name,
        path: Name,
    },
}

#[derive(Clone, Debug)]
pub struct Feature {
    pub name: Name,
    pub extent: Extent,
}

#[derive(Clone, Debug)]
pub enum Extent {
    Between { from: Vec<Anchor>, to: Vec<Anchor> },
    Over(Vec<Reference>),
}

/// `b` or `b.2`.
#[derive(Clone, Debug)]
pub struct Anchor {
    pub state: Reference,
    pub symbol: Option<u32>,
    /// Written `mirror b`.
    pub mirrored: bool,
    pub span: Span,
}

impl File {
    /// The statements that hold an offset: the outermost block first, the statement itself last.
    pub fn statements_at(&self, offset: usize) -> Vec<&Statement> {
        let mut chain = Vec::new();
        let mut level = &self.statements[..];
        loop {
            let index = level.partition_point(|statement| statement.span.end < offset);
            match level.get(index).filter(|found| found.span.start <= offset) {
                Some(statement) => {
                    chain.push(statement);
                    level = statement.body();
                }
                None => return chain,
            }
        }
    }

    /// The tokens that lie inside a span.
    pub fn tokens_in(&self, span: &Span) -> &[Token] {
        tokens_in(&self.tokens, span)
    }
}

impl Statement {
    /// The statements inside this one. Empty unless it is a block.
    pub fn body(&self) -> &[Statement] {
        self.block().map_or(&[], |block| &block.statements)
    }

    pub fn block(&self) -> Option<&Block> {
        match &self.kind {
            StatementKind::For { body, .. } | StatementKind::Mirror(body) => Some(body),
            StatementKind::Broken(broken) => broken.body.as_ref(),
            _ => None,
        }
    }

    /// The statement up to the first one inside it.
    pub fn head(&self) -> Span {
        let inner = self.body().first();
        self.span.start..inner.map_or(self.span.end, |first| first.span.start)
    }
}

/// Calls `visit` on each statement in order, those inside blocks too.
pub fn each_statement<'a>(statements: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in statements {
        visit(statement);
        each_statement(statement.body(), visit);
    }
}

/// Each statement in order, those inside blocks too.
pub fn all_statements(statements: &[Statement]) -> Vec<&Statement> {
    let mut all = Vec::new();
    each_statement(statements, &mut |statement| all.push(statement));
    all
}

impl Constant {
    pub fn span(&self) -> &Span {
        match self {
            Self::Value(expr) | Self::Tied(expr) => &expr.span,
            Self::Set(set) => set.span(),
        }
    }
}

impl Set {
    pub fn span(&self) -> &Span {
        match self {
            Self::Listed(_, span) => span,
            Self::Named(name) => &name.span,
        }
    }
}

impl Part {
    /// The emission's distribution, and the one after `with`.
    pub fn distributions(&self) -> impl Iterator<Item = &Distribution> {
        std::iter::once(&self.emission.distribution).chain(self.with.as_deref())
    }
    /// Whether this is an emission with nothing after it.
    pub fn is_plain(&self) -> bool {
        self.span == self.emission.span
    }
}
