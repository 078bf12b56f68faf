//! What statements are made of: names, distributions and formulas.

use crate::diagnostic::Span;
use crate::syntax::spelling::unquote;

/// A word or a quoted text.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// Without quotes and escapes.
    pub text: String,
    /// A quoted name is never a keyword or a variable.
    pub quoted: bool,
    pub span: Span,
}

/// A name with its indexes, if any: `M[i + 1]`.
#[derive(Clone, Debug)]
pub struct Reference {
    pub name: Name,
    pub indexes: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Distribution {
    pub fixed: bool,
    pub normalize: bool,
    /// Set for transitions written `-> mirror D`. That prefix lies outside the span.
    pub mirrored: bool,
    pub form: Form,
    /// The form alone: from bracket to bracket.
    pub form_span: Span,
    /// With `fixed` and `normalize`.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    Uniform,
    /// One key alone.
    One(Reference),
    /// `{…}`: a distribution, or after `order` a table of contexts.
    Map(Vec<Entry>),
    /// `[…]`.
    List(Vec<Value>),
    /// `normal(0, 1)`. A bare family is a [`Form::One`], and so is a point mass.
    Family(Name, Vec<Argument>),
    /// `{x ~ D, y ~ D}`.
    Tracks(Vec<Assignment>),
}

/// One parameter of a family.
#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub fixed: bool,
    pub value: Value,
    pub span: Span,
}

/// `x ~ D`, `(x, y) ~ D` or `_ ~ D`.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub tracks: Vec<Reference>,
    pub distribution: Distribution,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Key,
    pub value: Option<Value>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Key {
    /// A symbol, a context, a word, a length, a state or `end`.
    Name(Reference),
    /// `_`.
    Others(Span),
    /// A distribution that shares out this key's probability.
    Group(Box<Distribution>),
}

#[derive(Clone, Debug)]
pub enum Value {
    Rest(Span),
    /// In a table of contexts, a lone name or digits here is a row of one symbol.
    Number(Expr),
    /// The row of a context.
    Row(Box<Distribution>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(f64),
    /// A variable or, as an index, any name.
    Name(Box<Reference>),
    /// In postfix order, so that no length of formula needs recursion.
    Formula(Vec<Step>),
}

#[derive(Clone, Debug)]
pub enum Step {
    Number(f64),
    Name(Box<Reference>),
    Apply(Operator),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Negate,
}

impl Name {
    /// The name that a span of the source spells.
    pub fn read(source: &str, span: Span, quoted: bool) -> Self {
        let text = match &source[span.clone()] {
            written if quoted => unquote(written),
            written => written.to_owned(),
        };
        Self { text, quoted, span }
    }
    /// Whether this is the given keyword: that word, and not in quotes.
    pub fn is(&self, keyword: &str) -> bool {
        !self.quoted && self.text == keyword
    }
}

impl Reference {
    /// The name, if it has no indexes.
    pub fn plain(&self) -> Option<&Name> {
        self.indexes.is_empty().then_some(&self.name)
    }

    /// Whether this is the given keyword.
    pub fn is(&self, keyword: &str) -> bool {
        self.plain().is_some_and(|name| name.is(keyword))
    }
}

impl From<Name> for Reference {
    fn from(name: Name) -> Self {
        Self {
            span: name.span.clone(),
            name,
            indexes: Vec::new(),
        }
    }
}

impl Distribution {
    /// A form without `fixed` or `normalize`.
    pub fn plain(form: Form, span: &Span) -> Self {
        Self {
            fixed: false,
            normalize: false,
            mirrored: false,
            form,
            form_span: span.clone(),
            span: span.clone(),
        }
    }

    /// Whether this is the given keyword alone.
    pub fn is(&self, keyword: &str) -> bool {
        matches!(&self.form, Form::One(key) if key.is(keyword))
    }

    /// The distribution that gives one key the probability 1.
    pub fn of(key: Reference) -> Self {
        let span = key.span.clone();
        Self::plain(Form::One(key), &span)
    }
}

impl Expr {
    /// The name that is the whole of this expression, if one is.
    pub fn name(&self) -> Option<&Reference> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }
}

impl Assignment {
    /// Whether this is `_ ~ D`.
    pub fn is_for_others(&self) -> bool {
        matches!(&self.tracks[..], [only] if only.is("_"))
    }
}

impl Key {
    pub fn span(&self) -> &Span {
        match self {
            Self::Name(reference) => &reference.span,
            Self::Others(span) => span,
            Self::Group(distribution) => &distribution.span,
        }
    }
}

impl Value {
    pub fn span(&self) -> &Span {
        match self {
            Self::Rest(span) => span,
            Self::Number(expr) => &expr.span,
            Self::Row(distribution) => &distribution.span,
        }
    }
}
