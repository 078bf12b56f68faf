//! Writes out as text what stands for several things: loops, `times` and `_ ~ D`.

use super::evaluator::Evaluator;
use super::variables::Bound;
use crate::diagnostic::{Edit, Span, apply, apply_within};
use crate::syntax::TokenKind;
use crate::syntax::tree::{
    Block, Constant, Distribution, Emits, File, Form, Name, Part, Reference, Set, Statement,
    StatementKind, Turns,
};
use crate::syntax::walk::Place::{
    Emitted, Index, Length, NewVariable, Number, NumberOrSymbol, Target, Word,
};
use crate::syntax::walk::{Node, Place, walk};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use std::collections::BTreeSet;

/// The source of a valid model in which each of the `places` stands for one thing alone: the
/// outermost loop around it is unrolled, and so are its `times` and its `_ ~`. The model means the
/// same. A loop's comments stay in its first turn.
pub fn unroll_loops(source: &str, file: &File, places: &[Span]) -> String {
    let mut evaluator = Evaluator::new(source, file);
    evaluator.read_variables();
    evaluator.read_alphabet();
    evaluator.declare();
    evaluator.model.tied.clear();
    let mut unroller = Unroller {
        places: places.iter().map(|place| place.start).collect(),
        tied_names: HashMap::default(),
        words: HashSet::default(),
    };
    let mut edits = Vec::new();
    unroller.outside_loops(&mut evaluator, &file.statements, &mut edits);
    apply(source, &edits)
}

struct Unroller {
    places: BTreeSet<usize>,
    /// The new name of each tied number of a loop's turn.
    tied_names: HashMap<usize, String>,
    /// The words of the file and the new names, once a new name is needed.
    words: HashSet<String>,
}

impl Unroller {
    fn has_place_in(&self, span: &Span) -> bool {
        self.places.range(span.clone()).next().is_some()
    }

    fn outside_loops<'a>(
        &mut self,
        this: &mut Evaluator<'a>,
        statements: &'a [Statement],
        edits: &mut Vec<Edit>,
    ) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Let { name, value } => this.bind(name, value),
                StatementKind::Mirror(body) => self.outside_loops(this, &body.statements, edits),
                _ if self.has_place_in(&statement.span) => {
                    self.statement(this, statement, true, edits)
                }
                _ => {}
            }
        }
    }

    /// Adds the edits that make a statement stand for itself in the present turn.
    fn statement<'a>(
        &mut self,
        this: &mut Evaluator<'a>,
        statement: &'a Statement,
        is_first: bool,
        edits: &mut Vec<Edit>,
    ) {
        let (source, span) = (this.source, &statement.span);
        let comment = |text: &str| match is_first {
            true => format!("# {}", text.replace('\n', "\n# ")),
            false => String::new(),
        };
        match &statement.kind {
            StatementKind::Let {
                name,
                value: value @ Constant::Tied(expr),
            } => {
                let value_text =
                    apply_within(source, &expr.span, &self.substitutions(this, statement));
                this.bind(name, value);
                let name = self.name_tied(this, &name.name);
                edits.push(Edit::new(span, format!("tied {name} = {value_text}")));
            }
            StatementKind::Let { name, value } => {
                this.bind(name, value);
                edits.push(Edit::new(span, comment(&source[span.clone()])));
            }
            StatementKind::For {
                variable,
                over,
                body,
            } => {
                let head = source[span.start..body.span.start].trim_end();
                let title = comment(&format!("{}, unrolled", head.replace('\n', " ")))
                    + if is_first { "\n" } else { "" };
                let turns = self.turns(this, variable, over, body, is_first);
                edits.push(Edit::new(span, title + &turns));
            }
            StatementKind::Mirror(body) => (body.statements.iter())
                .for_each(|inner| self.statement(this, inner, is_first, edits)),
            kind => {
                let mut own = self.substitutions(this, statement);
                match kind {
                    StatementKind::State(state) => self.write_out(this, &state.emits, &mut own),
                    StatementKind::Emission { emits, .. } => self.write_out(this, emits, &mut own),
                    _ => {}
                }
                edits.extend(own);
            }
        }
    }

    fn turns<'a>(
        &mut self,
        this: &mut Evaluator<'a>,
        variable: &'a Name,
        over: &Turns,
        body: &'a Block,
        mut is_first: bool,
    ) -> String {
        let mut turns = Vec::new();
        if let Some(values) = this.turns(over) {
            this.each_turn(variable, values, |this| {
                turns.push(self.turn(this, body, std::mem::take(&mut is_first)))
            });
        }
        let is_tall = turns.iter().any(|turn| turn.contains('\n'));
        turns.join(if is_tall { "\n\n" } else { "\n" })
    }

    fn turn<'a>(&mut self, this: &mut Evaluator<'a>, body: &'a Block, is_first: bool) -> String {
        let inside = body.span.start + 1..body.span.end - 1;
        let mut edits = Vec::new();
        (body.statements.iter()).for_each(|it| self.statement(this, it, is_first, &mut edits));
        let tokens = this.file.tokens_in(&inside).iter();
        let comments = tokens.filter(|token| !is_first && token.kind == TokenKind::Comment);
        edits.extend(comments.map(|comment| Edit::new(&comment.span, "")));
        keep_outermost(&mut edits);
        let text = apply_within(this.source, &inside, &edits);
        let lines = text.trim().lines().map(str::trim);
        lines.filter(|line| is_first || !line.is_empty()).join("\n")
    }

    /// A name for the tied number that was just bound: `sd_1`, `sd_2` and so on.
    fn name_tied(&mut self, this: &Evaluator, name: &Name) -> String {
        if self.words.is_empty() {
            let words = this.file.tokens.iter().map(|token| token.text(this.source));
            self.words
                .extend(words.map(|word| word.trim_matches('"').to_owned()));
        }
        let index = this.model.tied.len() - 1;
        let mut new = name.text.clone();
        for (_, value) in this.scope.loop_variables() {
            new.push('_');
            new.extend(value.chars().filter(|it| it.is_alphanumeric()));
        }
        while !self.words.insert(new.clone()) {
            new.push('_');
        }
        self.tied_names.insert(index, new.clone());
        new
    }

    /// Spells out the names that depend on the turn, and puts values in the place of its variables.
    fn substitutions(&self, this: &mut Evaluator, statement: &Statement) -> Vec<Edit> {
        let mut edits = Vec::new();
        if this.scope.is_in_loop() {
            walk(statement, &mut |node| {
                if let Node::Reference(reference, place) = node {
                    let text = self.substitute(this, reference, place);
                    edits.extend(text.map(|text| Edit::new(&reference.span, text)));
                }
            });
        }
        keep_outermost(&mut edits);
        edits
    }

    fn substitute(
        &self,
        this: &mut Evaluator,
        reference: &Reference,
        place: Place,
    ) -> Option<String> {
        let own = this.with_indexes(&reference.name.text, reference)?;
        let local = this.scope.locals().find(|it| it.name == own);
        let value = (local.filter(|_| !reference.name.quoted)).map(|it| it.value.clone());
        let is_number = matches!(place, Number | NumberOrSymbol | Index);
        let is_key = matches!(
            place,
            Target | Emitted | Length | Word | NumberOrSymbol | Number
        );
        let spelled = this.spell(reference)?;
        let spelling = &this.model.spelling;
        Some(match value {
            _ if place == NewVariable => return None,
            Some(Bound::Tied(index)) if is_number => self.tied_names[&index].clone(),
            Some(Bound::Number(value)) if is_number && value < 0.0 => format!("({value})"),
            Some(Bound::Number(value)) if is_number || place == Length => value.to_string(),
            // A point mass.
            Some(Bound::Number(value))
                if place == Emitted && spelled != own && (value < 0.0 || value.fract() != 0.0) =>
            {
                value.to_string()
            }
            Some(Bound::Name(name)) if place == Index => spelling.index(&name),
            Some(Bound::Set(members)) => {
                let member = |it: &Reference| match it.is("end") {
                    true => "end".to_owned(),
                    false => spelling.key(&it.name.text),
                };
                let members = members.iter().map(member).join(", ");
                if place == Word {
                    members
                } else {
                    format!("{{{members}}}")
                }
            }
            _ if *spelled == reference.name.text => return None,
            _ if is_key => spelling.key(&spelled),
            _ => spelling.name(&spelled),
        })
    }

    /// Writes out each `_ ~ D` and each `times` that holds a place. `edits` are a statement's.
    fn write_out(&self, this: &mut Evaluator, emits: &Emits, edits: &mut Vec<Edit>) {
        for part in &emits.parts {
            for distribution in part.distributions() {
                edits.extend(self.each_track(this, distribution, edits));
                keep_outermost(edits);
            }
            edits.extend(self.each_copy(this, part, edits));
            keep_outermost(edits);
        }
    }

    /// `_ ~ D` as a line for each track.
    fn each_track(&self, this: &mut Evaluator, it: &Distribution, edits: &[Edit]) -> Option<Edit> {
        let Form::Tracks(assignments) = &it.form else {
            return None;
        };
        let mut copies = this.assigned(assignments)?;
        copies.retain(|(_, it)| it.is_for_others() && self.has_place_in(&it.span));
        let &(_, others) = copies.get(1)?;
        let text = apply_within(this.source, &others.distribution.span, edits);
        let mut lines = copies.iter().map(|(tracks, _)| {
            let track = &this.model.tracks[tracks[0] as usize];
            format!("{} ~ {text}", this.model.spelling.name(&track.name))
        });
        Some(Edit::new(&others.span, lines.join("\n")))
    }

    /// `E times 3` as `E then E then E`.
    fn each_copy(&self, this: &mut Evaluator, part: &Part, edits: &[Edit]) -> Option<Edit> {
        let times = (part.times.as_ref()).filter(|_| self.has_place_in(&part.emission.span))?;
        let count = this.copies(part).filter(|&count| count > 1)?;
        let last = part.except.as_ref().map_or(&part.emission.span, Set::span);
        let one = apply_within(this.source, &(part.span.start..last.end), edits);
        let mut text = vec![one; count].join(" then ");
        if let Some(last) = &times.except {
            // A part has room for a second `except` only after `times`.
            text += if part.except.is_some() {
                " times 1"
            } else {
                ""
            };
            text += &format!(" except {}", apply_within(this.source, last.span(), edits));
        }
        Some(Edit::new(&(part.span.start..times.span.end), text))
    }
}

/// Sorts edits, and drops each that lies inside another.
fn keep_outermost(edits: &mut Vec<Edit>) {
    edits.reverse();
    edits.sort_by_key(|edit| (edit.span.start, std::cmp::Reverse(edit.span.end)));
    edits.dedup_by(|inner, outer| inner.span.start < outer.span.end);
}
