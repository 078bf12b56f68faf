//! ChromHMM's model files, such as `model_10.txt`.
//!
//! The first line has the numbers of states and marks, and the letter that starts a state's name.
//! Each other line is one probability, with tabs between its fields.

use super::problem::{Problem, Result, numbered_lines};
use super::source;
use crate::diagnostic::catalogue::shown;
use crate::syntax::spell_name;
use std::collections::HashMap;

/// How far from 1 the probabilities of a mark's absence and presence may sum.
const SUM_TOLERANCE: f64 = 1e-6;

/// Whether a text is a ChromHMM model, whose second line starts with `probinit`.
pub fn is_model(text: &str) -> bool {
    (numbered_lines(text).nth(1)).is_some_and(|(_, line)| line.starts_with("probinit"))
}

/// What a line gives the probability of. States count from 1 and marks from 0, as in the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Begin(usize),
    Transition(usize, usize),
    /// A state, a mark, and whether the mark is present.
    Mark(usize, usize, bool),
}

struct Model<'a> {
    states: usize,
    marks: usize,
    letter: &'a str,
    names: HashMap<usize, &'a str>,
    probabilities: HashMap<Key, f64>,
}

pub fn import(text: &str) -> Result<String> {
    let mut lines = numbered_lines(text);
    let (number, first) = lines.next().unwrap_or_default();
    let mut model = Model::new(first).ok_or_else(|| {
        Problem::at(number, "a ChromHMM model starts with its numbers of states and marks, and a letter such as `E`")
    })?;
    for (number, line) in lines {
        let Some((key, probability)) = model.read(line) else {
            let message = format!("{} is not a probability of this model", shown(line));
            return Err(Problem::at(number, message));
        };
        if model.probabilities.insert(key, probability).is_some() {
            return Err(Problem::at(number, "this probability is given twice"));
        }
    }
    model.source()
}

impl<'a> Model<'a> {
    fn new(first_line: &'a str) -> Option<Self> {
        let mut fields = first_line.split_whitespace();
        let mut count = || fields.next()?.parse().ok().filter(|&count| count > 0);
        Some(Self {
            states: count()?,
            marks: count()?,
            letter: (fields.next()).filter(|it| it.chars().all(char::is_alphabetic))?,
            names: HashMap::new(),
            probabilities: HashMap::new(),
        })
    }

    fn read(&mut self, line: &'a str) -> Option<(Key, f64)> {
        let mut fields: Vec<&str> = match line.contains('\t') {
            true => line.split('\t').collect(),
            false => line.split_whitespace().collect(),
        };
        let probability = (fields.pop()?.parse().ok()).filter(|it| (0.0..=1.0).contains(it))?;
        let states = 1..=self.states;
        let state = |field: &str| field.parse().ok().filter(|it| states.contains(it));
        let key = match fields[..] {
            ["probinit", first] => Key::Begin(state(first)?),
            ["transitionprobs", from, to] => Key::Transition(state(from)?, state(to)?),
            ["emissionprobs", own, mark, name, value @ ("0" | "1")] => {
                let mark = mark.parse().ok().filter(|&mark| mark < self.marks)?;
                (*self.names.entry(mark).or_insert(name) == name).then_some(())?;
                Key::Mark(state(own)?, mark, value == "1")
            }
            _ => return None,
        };
        Some((key, probability))
    }

    fn get(&self, key: Key) -> Result<f64> {
        let lacking = || {
            let start = match key {
                Key::Begin(state) => format!("probinit {state}"),
                Key::Transition(from, to) => format!("transitionprobs {from} {to}"),
                Key::Mark(state, mark, _) => format!("emissionprobs {state} {mark}"),
            };
            format!("a line that starts with `{start}` is missing").into()
        };
        self.probabilities.get(&key).copied().ok_or_else(lacking)
    }

    fn state(&self, state: usize) -> String {
        format!("{}{state}", self.letter)
    }

    fn row(&self, key: impl Fn(usize) -> Key) -> Result<String> {
        let entries = (1..=self.states).map(|to| Ok((self.state(to), self.get(key(to))?)));
        Ok(source::map(entries.collect::<Result<Vec<_>>>()?))
    }

    /// A mark's name and distribution in a state.
    fn mark(&self, state: usize, mark: usize) -> Result<(String, String)> {
        let present = self.get(Key::Mark(state, mark, true))?;
        let absent = self.get(Key::Mark(state, mark, false))?;
        let name = spell_name(self.names[&mark]).into_owned();
        if (present + absent - 1.0).abs() > SUM_TOLERANCE {
            let name = shown(&name);
            let message =
                format!("the two probabilities of {name} in state {state} do not sum to 1");
            return Err(message.into());
        }
        Ok((name, format!("bernoulli({})", source::number(present))))
    }

    fn source(&self) -> Result<String> {
        let mut rows = vec![format!("begin -> {}", self.row(Key::Begin)?)];
        let mut heading = vec![source::comment("Imported from ChromHMM.")];
        let mut states = Vec::new();
        for state in 1..=self.states {
            let marks = (0..self.marks).map(|mark| self.mark(state, mark));
            let marks = marks.collect::<Result<Vec<_>>>()?;
            if state == 1 {
                heading.extend(marks.iter().map(|(name, _)| format!("track {name}: flag")));
            }
            let name = self.state(state);
            states.push(format!("state {name} emits {}", source::assignments(marks)));
            let row = self.row(|to| Key::Transition(state, to))?;
            rows.push(format!("{name} -> {row}"));
        }
        Ok(source::paragraphs([heading, states, rows]))
    }
}
