//! Emissions as they are written, before shared ones are put in place of their names.

use crate::diagnostic::Span;
use crate::model::source::Duration;
use crate::model::tracks::Assignment;
use crate::syntax::tree::Emits;
use indexmap::IndexSet;

/// A part of an emission as it is written.
#[derive(Clone)]
pub struct Draft {
    pub origin: Origin,
    pub except: Vec<Vec<u32>>,
    pub with: Option<Box<Draft>>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Origin {
    /// An index into the model's emissions or, in a [`Given`], its distributions.
    Own(usize),
    /// An index into the shared emissions.
    Shared(usize),
    Tracks(Vec<Given>),
    /// It has an error.
    Failed,
}

/// The distribution that some tracks are given.
#[derive(Clone)]
pub struct Given {
    pub tracks: Vec<u32>,
    pub origin: Origin,
    pub span: Span,
}

impl Draft {
    pub fn new(origin: Origin, span: &Span) -> Self {
        Self {
            origin,
            except: Vec::new(),
            with: None,
            span: span.clone(),
        }
    }
}

/// An `emission` statement.
#[derive(Default)]
pub struct Shared {
    /// Its name.
    pub span: Span,
    /// `None` until it is evaluated.
    pub parts: Option<Vec<Draft>>,
    /// If it stands after `~`, the tracks of its first such use. It is evaluated for those.
    pub tracks: Option<Vec<u32>>,
    /// Whether it stands anywhere else.
    pub is_used_whole: bool,
    /// Whether it has been put in the place of its name.
    pub is_expanded: bool,
}

/// A state's index, its parts, its duration and, unless it is `visible`, its text.
pub type StateDraft<'a> = (usize, Vec<Draft>, Option<Duration>, Option<&'a Emits>);

#[derive(Default)]
pub struct Drafts<'a> {
    pub states: Vec<StateDraft<'a>>,
    pub null: Option<(Vec<Draft>, &'a Emits)>,
    /// The model's assignments so far.
    pub(super) assignments: IndexSet<Assignment>,
    /// The emission that stands for the absent alphabet.
    pub(super) filler: Option<usize>,
    /// How many parts have been written out.
    pub(super) expanded: usize,
}

/// Whose emission is being evaluated.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub name: &'a str,
    /// For an `emission` statement, its index among the shared emissions.
    pub shared: Option<usize>,
}

impl Owner<'_> {
    /// The name that the model keeps with the numbers.
    pub fn shared_name(self) -> Option<String> {
        self.shared.map(|_| self.name.to_owned())
    }
}
