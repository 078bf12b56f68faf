//! What a StochHMM file says.

use crate::diagnostic::catalogue::shown;

/// What a model file says, in the constructs that can be imported.
#[derive(Default)]
pub struct File<'a> {
    /// The lines of the model information.
    pub about: Vec<&'a str>,
    pub symbols: Vec<String>,
    pub ambiguous: Vec<Ambiguous<'a>>,
    /// `INIT` is one of them.
    pub states: Vec<State<'a>>,
}

pub struct Ambiguous<'a> {
    pub line: usize,
    pub symbol: &'a str,
    pub meaning: Vec<&'a str>,
}

#[derive(Default)]
pub struct State<'a> {
    pub line: usize,
    pub name: &'a str,
    pub label: Option<&'a str>,
    pub description: Option<&'a str>,
    pub transitions: Vec<Transition<'a>>,
    pub emission: Option<Emission>,
}

pub struct Transition<'a> {
    pub line: usize,
    pub target: &'a str,
    pub value: Value,
}

pub struct Emission {
    pub line: usize,
    pub scale: Scale,
    pub order: usize,
    /// Whether an ambiguous symbol gets the mean of its meanings, and not 0.
    pub averages: bool,
    /// Each with its line.
    pub rows: Vec<(usize, Vec<Value>)>,
}

/// How the numbers of a group are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Probability,
    Log,
    Counts,
}

/// A probability or a count.
#[derive(Clone, Copy)]
pub struct Value {
    pub number: f64,
    /// The most that rounding to the written digits can have changed it.
    pub rounding: f64,
}

/// The message for a construct that cannot be imported.
pub fn no_equivalent(construct: &str, reason: &str) -> String {
    format!("{} has no exact equivalent: {reason}", shown(construct))
}
