//! Writes loops out as text, one turn after the other.

use super::Evaluator;
use super::scope::{Bound, Variable};
use crate::diagnostic::{Edit, Span, apply};
use crate::model::names::{Kind, definitions};
use crate::syntax::tree::{
    Block, Distribution, Emits, Extent, File, Form, Key, Lengths, Reference, Statement,
    StatementKind, Turns, Value,
};
use crate::syntax::{TokenKind, spell_state, spell_symbol};
use std::collections::BTreeSet;

/// The source of a valid model, with each outermost loop that holds one of the `places` unrolled.
/// It means the same. A loop's comments stay in its first turn.
pub fn unroll_loops(source: &str, file: &File, places: &[Span]) -> String {
    let mut evaluator = Evaluator::new(source, file, "");
    evaluator.read_alphabet();
    evaluator.declare();
    let variables = definitions(source, file)
        .into_iter()
        .filter(|it| matches!(it.kind, Kind::Let | Kind::LoopVariable));
    let mut unroller = Unroller {
        evaluator,
        places: places.iter().map(|place| place.start).collect(),
        uses: variables
            .flat_map(|variable| variable.uses)
            .map(|span| (span.start, span.end))
            .collect(),
    };
    let mut edits = Vec::new();
    unroller.find_loops(&file.statements, &mut edits);
    apply(source, &edits)
}

struct Unroller<'a> {
    evaluator: Evaluator<'a>,
    places: BTreeSet<usize>,
    /// Where variables are used.
    uses: BTreeSet<(usize, usize)>,
}

impl<'a> Unroller<'a> {
    fn find_loops(&mut self, statements: &'a [Statement], edits: &mut Vec<Edit>) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Let { name, value } => self.evaluator.bind(name, value),
                StatementKind::Mirror(body) => self.find_loops(&body.statements, edits),
                StatementKind::For { .. }
                    if self.places.range(statement.span.clone()).next().is_some() =>
                {
                    self.statement(statement, true, edits)
                }
                _ => {}
            }
        }
    }

    /// Adds the edits that make a statement stand for itself in the present turn.
    fn statement(&mut self, statement: &'a Statement, is_first: bool, edits: &mut Vec<Edit>) {
        let (source, span) = (self.evaluator.source, &statement.span);
        match &statement.kind {
            StatementKind::Let { name, value } => {
                self.evaluator.bind(name, value);
                edits.push(Edit::new(
                    span,
                    if is_first {
                        format!("# {}", source[span.clone()].replace('\n', "\n# "))
                    } else {
                        String::new()
                    },
                ));
            }
            StatementKind::For {
                variable,
                over,
                body,
            } => {
                let head = source[span.start..body.span.start]
                    .trim_end()
                    .replace('\n', " ");
                let title = if is_first {
                    format!("# {head}, unrolled\n")
                } else {
                    String::new()
                };
                edits.push(Edit::new(
                    span,
                    title + &self.turns(&variable.text, over, body, is_first),
                ));
            }
            StatementKind::Mirror(body) => body
                .statements
                .iter()
                .for_each(|inner| self.statement(inner, is_first, edits)),
            kind => self.substitute(span, &references(kind), edits),
        }
    }

    fn turns(
        &mut self,
        name: &'a str,
        over: &Turns,
        body: &'a Block,
        mut is_first: bool,
    ) -> String {
        let place = self.evaluator.scope.height();
        let mut turns = Vec::new();
        for turn in self.evaluator.turns(over).into_iter().flatten() {
            let value = if matches!(over, Turns::Range(..)) {
                Bound::Number(turn as f64)
            } else {
                Bound::Symbol(turn as usize)
            };
            self.evaluator.scope.push(Variable {
                name,
                value,
                is_loop_variable: true,
                literal: None,
            });
            turns.push(self.turn(body, std::mem::take(&mut is_first)));
            self.evaluator.scope.truncate(place);
        }
        turns.join(if turns.iter().any(|turn| turn.contains('\n')) {
            "\n\n"
        } else {
            "\n"
        })
    }

    fn turn(&mut self, body: &'a Block, is_first: bool) -> String {
        let inside = body.span.start + 1..body.span.end - 1;
        let mut edits = Vec::new();
        body.statements
            .iter()
            .for_each(|statement| self.statement(statement, is_first, &mut edits));
        let comments = self
            .evaluator
            .file
            .tokens_in(&inside)
            .iter()
            .filter(|token| !is_first && token.kind == TokenKind::Comment);
        edits.extend(comments.map(|comment| Edit::new(&comment.span, "")));
        edits.sort_by_key(|edit| edit.span.start);
        edits.dedup_by(|inner, outer| inner.span.start < outer.span.end);
        for edit in &mut edits {
            edit.span = edit.span.start - inside.start..edit.span.end - inside.start;
        }
        let text = apply(&self.evaluator.source[inside], &edits);
        let lines = text
            .trim()
            .lines()
            .map(str::trim)
            .filter(|line| is_first || !line.is_empty());
        lines.collect::<Vec<_>>().join("\n")
    }

    /// Spells out the names that depend on the turn, and puts values in the place of its variables.
    fn substitute(
        &mut self,
        statement: &Span,
        references: &[(&Reference, bool)],
        edits: &mut Vec<Edit>,
    ) {
        let evaluator = &mut self.evaluator;
        for &(reference, is_key) in references {
            let Some(name) = evaluator
                .spell(reference)
                .filter(|name| **name != reference.name.text)
            else {
                continue;
            };
            let is_digits = is_key && name.bytes().all(|byte| byte.is_ascii_digit());
            edits.push(Edit::new(
                &reference.span,
                if is_digits {
                    name.to_string()
                } else {
                    spell_state(&name, &evaluator.model.alphabet.symbols).into_owned()
                },
            ));
        }
        for &(start, end) in self.uses.range((statement.start, 0)..(statement.end, 0)) {
            let name = &evaluator.source[start..end];
            let text = match evaluator
                .scope
                .locals()
                .find(|variable| variable.name == name)
                .map(|variable| variable.value)
            {
                Some(Bound::Number(value)) if value < 0.0 => format!("({value})"),
                Some(Bound::Number(value)) => value.to_string(),
                Some(Bound::Symbol(index)) => {
                    spell_symbol(&evaluator.model.alphabet.symbols[index]).into_owned()
                }
                _ => continue,
            };
            edits.push(Edit::new(&(start..end), text));
        }
    }
}

/// The names in a statement, each with whether it is a key of a distribution.
fn references(statement: &StatementKind) -> Vec<(&Reference, bool)> {
    let mut keys = Vec::new();
    let names: Vec<&Reference> = match statement {
        StatementKind::State(state) => {
            add_emitted(&state.emits, &mut keys);
            if let Some(Lengths::Listed(lengths)) = state.lasts.as_ref().map(|lasts| &lasts.lengths)
            {
                add_keys(lengths, &mut keys);
            }
            [&state.name].into_iter().chain(&state.label).collect()
        }
        StatementKind::Silent(states) | StatementKind::Visible(states) => states.iter().collect(),
        StatementKind::Emission { name, emits } => {
            add_emitted(emits, &mut keys);
            vec![name]
        }
        StatementKind::Null(emits) => {
            add_emitted(emits, &mut keys);
            Vec::new()
        }
        StatementKind::Transitions { source, row } => {
            add_keys(row, &mut keys);
            vec![source]
        }
        StatementKind::Feature(feature) => match &feature.extent {
            Extent::Between { from, to } => {
                from.iter().chain(to).map(|anchor| &anchor.state).collect()
            }
            Extent::Over(states) => states.iter().collect(),
        },
        _ => Vec::new(),
    };
    names
        .into_iter()
        .map(|name| (name, false))
        .chain(keys.into_iter().map(|key| (key, true)))
        .collect()
}

fn add_emitted<'a>(emits: &'a Emits, keys: &mut Vec<&'a Reference>) {
    emits
        .parts
        .iter()
        .for_each(|part| add_keys(&part.emission.distribution, keys));
}

fn add_keys<'a>(distribution: &'a Distribution, keys: &mut Vec<&'a Reference>) {
    match &distribution.form {
        Form::One(key) => keys.push(key),
        Form::Map(entries) => {
            for entry in entries {
                match &entry.key {
                    Key::Name(key) => keys.push(key),
                    Key::Group(group) => add_keys(group, keys),
                    Key::Others(_) => {}
                }
                if let Some(Value::Row(row)) = &entry.value {
                    add_keys(row, keys);
                }
            }
        }
        Form::Uniform | Form::List(_) => {}
    }
}
