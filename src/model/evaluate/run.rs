//! Runs statements in order: binds each `let`, turns each loop and enters each `mirror`.

use super::evaluator::Evaluator;
use super::variables::{Bound, Variable};
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::limits::cost;
use crate::diagnostic::catalogue::{names, rows};
use crate::model::tied::{Binding, Tied};
use crate::syntax::tree::{
    Constant, Expr, ExprKind, Name, Reference, Statement, StatementKind, Turns,
};

/// What one run over the statements does with each. It returns whether to run a block's body.
type Visit<'v, 'a> = &'v dyn Fn(&mut Evaluator<'a>, &'a Statement) -> bool;

/// What a loop's variable holds, turn by turn. Its `size_hint` is the number of turns.
type Values = Box<dyn Iterator<Item = Bound>>;

impl<'a> Evaluator<'a> {
    pub(super) fn run(&mut self, visit: fn(&mut Self, &'a Statement)) {
        self.run_while(&|this, statement| {
            visit(this, statement);
            true
        });
    }

    pub(super) fn run_while(&mut self, visit: Visit<'_, 'a>) {
        self.mirrors_entered = 0;
        self.model.tied.clear();
        self.run_block(&self.file.statements, visit);
        self.scope.truncate(0);
    }

    fn run_block(&mut self, statements: &'a [Statement], visit: Visit<'_, 'a>) {
        for statement in statements {
            if self.doubts.everything {
                return;
            }
            if !visit(self, statement) {
                continue;
            }
            match &statement.kind {
                StatementKind::Let { name, value } => self.bind(name, value),
                StatementKind::For {
                    variable,
                    over,
                    body,
                } => match self.turns(over) {
                    Some(values) => {
                        self.each_turn(variable, values, |it| it.run_block(&body.statements, visit))
                    }
                    None => self.excuse_block(body),
                },
                StatementKind::Mirror(body) => {
                    let outer = self.mirror.replace(self.mirrors_entered);
                    self.mirrors_entered += 1;
                    self.run_block(&body.statements, visit);
                    self.mirror = outer;
                }
                _ => {}
            }
        }
    }

    pub(super) fn bind(&mut self, reference: &'a Reference, constant: &Constant) {
        let Some(name) = self.with_indexes(&reference.name.text, reference) else {
            return self.names.excuse(&reference.name);
        };
        let span = &reference.span;
        let (value, literal) = match constant {
            Constant::Value(expr) => (self.value(expr), self.literal(expr)),
            Constant::Set(set) => (self.set(set).map(Bound::Set), None),
            Constant::Tied(expr) => {
                let tied = self.number(expr).map(|value| Tied {
                    name: name.to_string(),
                    value,
                    span: expr.span.clone(),
                    turn: self.turn(span),
                });
                let index = tied.as_ref().map(|_| self.model.tied.len());
                self.model.tied.extend(tied);
                (index.map(Bound::Tied), None)
            }
        };
        if let Some(Bound::Set(_)) = value {
            self.check_clash(&name, span);
            self.model.spelling.sets.insert(name.to_string());
        }
        // A name without indexes is checked once, and not in each turn.
        if let (Some(first), None) = (self.scope.get(&name), reference.plain()) {
            self.report(names::declared_twice("variable", &name, span, first.span));
        }
        self.scope.push(Variable {
            name,
            span,
            value: value.unwrap_or(Bound::Failed),
            is_loop_variable: false,
            literal,
        });
    }

    /// The variables of the loops around a statement, as they stand now.
    fn turn(&mut self, span: &Span) -> Vec<(String, Binding)> {
        let (mut turn, mut bytes) = (Vec::new(), 0);
        for Variable { name, value, .. } in self.scope.locals() {
            let (binding, length) = match value {
                Bound::Number(value) => (Binding::Number(*value), 0),
                Bound::Name(text) => (Binding::Symbol(text.to_string()), text.len()),
                _ => continue,
            };
            bytes += name.len() + length + cost::ITEM as usize / 2;
            turn.push((name.to_string(), binding));
        }
        self.spend(bytes, 1, span);
        turn
    }

    /// Calls `body` once for each value, with the loop's variable bound to it.
    pub(super) fn each_turn(
        &mut self,
        variable: &'a Name,
        values: Values,
        mut body: impl FnMut(&mut Self),
    ) {
        let place = self.scope.height();
        self.scope.push(Variable {
            name: (&variable.text).into(),
            span: &variable.span,
            value: Bound::Failed,
            is_loop_variable: true,
            literal: None,
        });
        for value in values {
            if self.doubts.everything {
                break;
            }
            self.scope.set(place, value);
            body(self);
            self.scope.truncate(place + 1);
        }
        self.scope.truncate(place);
    }

    pub(super) fn turns(&mut self, over: &Turns) -> Option<Values> {
        let names: Vec<Bound> = match over {
            Turns::Range(first, last) => return self.range(first, last),
            Turns::Set(set) => {
                let members = self.set(set);
                self.names.may_lack_members |= members.is_none();
                let name = |member: &Reference| Bound::Name(member.name.text[..].into());
                members?.iter().map(name).collect()
            }
            Turns::Alphabet(_) if self.names.awaits_alphabet => Vec::new(),
            Turns::Alphabet(_) => {
                self.alphabet_size()?;
                let symbols = self.model.alphabet.symbols.iter();
                symbols.map(|it| Bound::Name(it[..].into())).collect()
            }
        };
        Some(Box::new(names.into_iter()))
    }

    fn range(&mut self, first: &Expr, last: &Expr) -> Option<Values> {
        let ends =
            [first, last].map(|end| self.whole(end, "an end of a range", i64::MIN..=i64::MAX));
        let turns = ends[0]?..=ends[1]?;
        let is_literal = |end: &Expr| matches!(end.kind, ExprKind::Number(_));
        if is_literal(first) && is_literal(last) && turns.start().saturating_sub(1) > *turns.end() {
            self.report(rows::backward_loop(&(first.span.start..last.span.end)));
        }
        Some(Box::new(turns.map(|turn| Bound::Number(turn as f64))))
    }
}
