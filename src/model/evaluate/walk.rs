//! Runs statements in order: binds each `let`, turns each loop and enters each `mirror`.

use super::Evaluator;
use super::scope::{Bound, Variable};
use crate::diagnostic::catalogue::rows;
use crate::syntax::tree::{Block, Expr, ExprKind, Name, Statement, StatementKind, Turns};
use std::ops::RangeInclusive;

/// What one run over the statements does with each, loops and `mirror` blocks included.
pub type Visit<'a> = fn(&mut Evaluator<'a>, &'a Statement) -> Descend;

/// Whether the body of a block is to be run.
#[derive(PartialEq, Eq)]
pub enum Descend {
    Yes,
    No,
}

impl<'a> Evaluator<'a> {
    pub(super) fn run(&mut self, visit: Visit<'a>) {
        self.mirrors_entered = 0;
        self.walk(&self.file.statements, visit);
        self.scope.truncate(0);
    }

    fn walk(&mut self, statements: &'a [Statement], visit: Visit<'a>) {
        for statement in statements {
            if self.doubts.everything {
                return;
            }
            if visit(self, statement) == Descend::No {
                continue;
            }
            match &statement.kind {
                StatementKind::Let { name, value } => self.bind(name, value),
                StatementKind::For {
                    variable,
                    over,
                    body,
                } => self.repeat(variable, over, body, visit),
                StatementKind::Mirror(body) => {
                    let outer = self.mirror.replace(self.mirrors_entered);
                    self.mirrors_entered += 1;
                    self.walk(&body.statements, visit);
                    self.mirror = outer;
                }
                _ => {}
            }
        }
    }

    pub(super) fn bind(&mut self, name: &'a Name, value: &Expr) {
        let variable = Variable {
            name: &name.text,
            value: self.value(value).unwrap_or(Bound::Failed),
            is_loop_variable: false,
            literal: self.literal(value),
        };
        self.scope.push(variable);
    }

    fn repeat(&mut self, variable: &'a Name, over: &Turns, body: &'a Block, visit: Visit<'a>) {
        let Some(turns) = self.turns(over) else {
            return self.excuse_block(body);
        };
        let place = self.scope.height();
        self.scope.push(Variable {
            name: &variable.text,
            value: Bound::Failed,
            is_loop_variable: true,
            literal: None,
        });
        for turn in turns {
            if self.doubts.everything {
                break;
            }
            let value = match over {
                Turns::Range(..) => Bound::Number(turn as f64),
                Turns::Alphabet(_) => Bound::Symbol(turn as usize),
            };
            self.scope.set(place, value);
            self.walk(&body.statements, visit);
            self.scope.truncate(place + 1);
        }
        self.scope.truncate(place);
    }

    /// The numbers that a loop runs over, or the indexes of the symbols.
    pub(super) fn turns(&mut self, over: &Turns) -> Option<RangeInclusive<i64>> {
        let Turns::Range(first, last) = over else {
            let size = if self.names.awaits_alphabet {
                0
            } else {
                self.alphabet_size()?
            };
            return Some(0..=size as i64 - 1);
        };
        let ends =
            [first, last].map(|end| self.whole(end, "an end of a range", i64::MIN..=i64::MAX));
        let turns = ends[0]?..=ends[1]?;
        let is_literal = [first, last]
            .iter()
            .all(|end| matches!(end.kind, ExprKind::Number(_)));
        if is_literal && turns.start().saturating_sub(1) > *turns.end() {
            self.report(rows::backward_loop(&(first.span.start..last.span.end)));
        }
        Some(turns)
    }
}
