//! One problem in a model, with its places and its fixes.

/// Past this many errors in one file, no more are looked for.
pub const MOST_DIAGNOSTICS: usize = 1000;

/// A range of bytes in the source text.
pub type Span = std::ops::Range<usize>;

/// One problem in a model. The [`catalogue`](super::catalogue) makes them all.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// A stable name for the kind of problem, such as `unknown-name`.
    pub code: &'static str,
    /// The cause, in one line.
    pub message: String,
    pub span: Span,
    /// A few words to print under the span. May be empty.
    pub label: String,
    /// Other places that take part, such as the first of two declarations.
    pub related: Vec<Related>,
    /// Facts that explain the message.
    pub notes: Vec<String>,
    /// What to do about it, where no [`Fix`] can.
    pub help: Option<String>,
    /// Alternative repairs, the likeliest first.
    pub fixes: Vec<Fix>,
}

/// Whether a problem stops the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
}

/// A second place that a diagnostic points at.
#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub span: Span,
    pub message: String,
}

/// A repair that a program can apply.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// Reads as an instruction: "replace it with `rest`".
    pub title: String,
    /// In order of position, and never overlapping.
    pub edits: Vec<Edit>,
}

/// New text for a span of the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Diagnostic {
    /// A problem that stops the compiler.
    pub fn error(code: &'static str, span: &Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            span: span.clone(),
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            fixes: Vec::new(),
        }
    }

    /// A likely slip in a model that still runs.
    pub fn warning(code: &'static str, span: &Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(code, span, message)
        }
    }

    /// Sets the words under the span.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    /// Points at one more place.
    pub fn related(mut self, span: &Span, message: impl Into<String>) -> Self {
        self.related.push(Related {
            span: span.clone(),
            message: message.into(),
        });
        self
    }

    /// Adds a fact that explains the message.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Says what to do.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers to replace one span.
    pub fn fix(self, title: impl Into<String>, span: &Span, text: impl Into<String>) -> Self {
        self.fix_all(title, vec![Edit::new(span, text)])
    }

    /// Offers to insert a text at an offset.
    pub fn insert(self, title: impl Into<String>, offset: usize, text: impl Into<String>) -> Self {
        self.fix(title, &(offset..offset), text)
    }

    /// Offers a repair of several edits.
    pub fn fix_all(mut self, title: impl Into<String>, edits: Vec<Edit>) -> Self {
        self.fixes.push(Fix {
            title: title.into(),
            edits,
        });
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The other places, and then the main one.
    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        let others = self.related.iter().map(|other| &other.span);
        others.chain([&self.span])
    }

    /// The title of each fix, and then the advice.
    pub fn helps(&self) -> impl Iterator<Item = &String> {
        self.fixes.iter().map(|fix| &fix.title).chain(&self.help)
    }

    /// The first edit of the likeliest fix.
    pub fn first_edit(&self) -> Option<&Edit> {
        self.fixes.first()?.edits.first()
    }
}

impl Severity {
    /// `error` or `warning`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl Edit {
    pub fn new(span: &Span, text: impl Into<String>) -> Self {
        Self {
            span: span.clone(),
            text: text.into(),
        }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::new(&(offset..offset), text)
    }

    /// One edit that turns a text into another. It replaces whole pieces, and a piece ends with
    /// each character that `ends_piece`.
    pub fn between(old: &str, new: &str, ends_piece: fn(char) -> bool) -> Self {
        fn shared<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> usize {
            let same = pairs.take_while(|(old, new)| old == new);
            same.map(|(piece, _)| piece.len()).sum()
        }
        let pieces = |text| str::split_inclusive(text, ends_piece);
        let start = shared(pieces(old).zip(pieces(new)));
        let end = shared(pieces(&old[start..]).rev().zip(pieces(&new[start..]).rev()));
        Self::new(&(start..old.len() - end), &new[start..new.len() - end])
    }
}

/// The source after some edits, which are in order of position and do not overlap.
pub fn apply(source: &str, edits: &[Edit]) -> String {
    apply_within(source, &(0..source.len()), edits)
}

/// The text of a span, after those of the edits that lie inside it.
pub fn apply_within(source: &str, span: &Span, edits: &[Edit]) -> String {
    let is_inside = |edit: &&Edit| span.start <= edit.span.start && edit.span.end <= span.end;
    let mut edited = String::with_capacity(span.len());
    let mut copied = span.start;
    for edit in edits.iter().filter(is_inside) {
        edited.push_str(&source[copied..edit.span.start]);
        edited.push_str(&edit.text);
        copied = edit.span.end;
    }
    edited + &source[copied..span.end]
}
