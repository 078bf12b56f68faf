//! The variables that hold at one point of the run.

use super::Evaluator;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::number;
use crate::model::{Binding, Turn};
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub enum Bound {
    Number(f64),
    /// An index into the alphabet.
    Symbol(usize),
    /// Its definition has an error.
    Failed,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub value: Bound,
    pub is_loop_variable: bool,
    /// Its digits, if it is defined by a plain number.
    pub literal: Option<&'a str>,
}

#[derive(Default)]
pub struct Scope<'a> {
    /// Each variable, with the one of the same name that it hides.
    stack: Vec<(Variable<'a>, Option<usize>)>,
    places: HashMap<&'a str, usize>,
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
        let hidden = self.places.insert(variable.name, self.stack.len());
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
                None => self.places.remove(variable.name),
            };
        }
        self.first_local = self.first_local.filter(|&first| first < height);
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.stack.iter().map(|(variable, _)| variable.name)
    }

    /// The variables that are bound inside loops.
    pub fn locals(&self) -> impl Iterator<Item = &Variable<'a>> {
        let first = self.first_local.unwrap_or(self.stack.len());
        self.stack[first..].iter().map(|(variable, _)| variable)
    }
}

impl Evaluator<'_> {
    /// A value as it is spelled where a name belongs.
    pub(super) fn spelled(&self, value: Bound) -> Option<String> {
        match value {
            Bound::Number(value) if value.fract() == 0.0 => Some((value as i64).to_string()),
            Bound::Number(value) => Some(number(value)),
            Bound::Symbol(index) => Some(self.model.alphabet.symbols[index].clone()),
            Bound::Failed => None,
        }
    }

    pub(super) fn turn(&self) -> Turn {
        let binding = |variable: &Variable| match variable.value {
            Bound::Number(value) => Some(Binding::Number(value)),
            symbol => self.spelled(symbol).map(Binding::Symbol),
        };
        (self.scope.locals())
            .filter_map(|variable| Some((variable.name.to_owned(), binding(variable)?)))
            .collect()
    }

    /// `i = 3` for each loop variable, if the text of a span depends on the turn.
    pub(super) fn loop_variables_in(&self, span: &Span) -> Vec<String> {
        let is_mentioned = |variable: &Variable| {
            let mut tokens = self.file.tokens_in(span).iter();
            tokens.any(|token| token.text(self.source) == variable.name)
        };
        if !self.scope.locals().any(is_mentioned) {
            return Vec::new();
        }
        (self
            .scope
            .locals()
            .filter(|variable| variable.is_loop_variable))
        .filter_map(|variable| {
            Some(format!(
                "{} = {}",
                variable.name,
                self.spelled(variable.value)?
            ))
        })
        .collect()
    }
}
