//! The variables that hold at one point of the run.

use crate::diagnostic::Span;
use crate::diagnostic::catalogue::number;
use crate::syntax::tree::Reference;
use foldhash::HashMap;
use std::borrow::Cow;
use std::rc::Rc;

/// What a variable holds.
#[derive(Clone)]
pub enum Bound {
    Number(f64),
    /// An index into the model's tied numbers.
    Tied(usize),
    /// A symbol of the alphabet, or a member of a set.
    Name(Rc<str>),
    /// The members, with their indexes spelled out.
    Set(Rc<[Reference]>),
    /// Its definition has an error.
    Failed,
}

pub struct Variable<'a> {
    /// With its indexes: `stops[4]`.
    pub name: Cow<'a, str>,
    pub span: &'a Span,
    pub value: Bound,
    pub is_loop_variable: bool,
    /// Its digits, if it is defined by a plain number.
    pub literal: Option<&'a str>,
}

#[derive(Default)]
pub struct Scope<'a> {
    /// Each variable, with the one of the same name that it hides.
    stack: Vec<(Variable<'a>, Option<usize>)>,
    places: HashMap<Cow<'a, str>, usize>,
    /// Where the variables of the outermost loop start.
    first_local: Option<usize>,
}

impl<'a> Scope<'a> {
    pub fn get(&self, name: &str) -> Option<&Variable<'a>> {
        Some(&self.stack[*self.places.get(name)?].0)
    }

    pub fn height(&self) -> usize {
        self.stack.len()
    }

    pub fn push(&mut self, variable: Variable<'a>) {
        if variable.is_loop_variable {
            self.first_local.get_or_insert(self.stack.len());
        }
        let hidden = self.places.insert(variable.name.clone(), self.stack.len());
        self.stack.push((variable, hidden));
    }

    pub fn set(&mut self, place: usize, value: Bound) {
        self.stack[place].0.value = value;
    }

    /// Forgets the variables above a height.
    pub fn truncate(&mut self, height: usize) {
        for (variable, hidden) in self.stack.drain(height..).rev() {
            match hidden {
                Some(place) => self.places.insert(variable.name, place),
                None => self.places.remove(&variable.name),
            };
        }
        self.first_local = self.first_local.filter(|&first| first < height);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.stack.iter().map(|(variable, _)| &*variable.name)
    }

    /// The variables that are bound inside loops.
    pub fn locals(&self) -> impl Iterator<Item = &Variable<'a>> + Clone {
        let first = self.first_local.unwrap_or(self.stack.len());
        self.stack[first..].iter().map(|(variable, _)| variable)
    }

    pub fn is_in_loop(&self) -> bool {
        self.first_local.is_some()
    }

    /// The name and the value of each loop's variable, outermost first.
    pub fn loop_variables(&self) -> impl Iterator<Item = (&str, String)> {
        let variables = self.locals().filter(|it| it.is_loop_variable);
        variables.filter_map(|it| Some((&*it.name, it.value.spelled()?)))
    }
}

impl Bound {
    /// The value as it is spelled where a name belongs.
    pub fn spelled(&self) -> Option<String> {
        match self {
            Self::Number(value) if value.fract() == 0.0 => Some((*value as i64).to_string()),
            Self::Number(value) => Some(number(*value)),
            Self::Name(name) => Some(name.to_string()),
            Self::Tied(_) | Self::Set(_) | Self::Failed => None,
        }
    }

    /// What the value is, with its article.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Number(_) | Self::Failed => "a number",
            Self::Tied(_) => "a tied number",
            Self::Name(_) => "a name",
            Self::Set(_) => "a set",
        }
    }
}

/// The number that a name such as `6` or `0.5` spells.
pub fn finite(name: &str) -> Option<f64> {
    name.parse().ok().filter(|value: &f64| value.is_finite())
}
