//! Builds names, distributions and formulas.

use super::reader::{Builder, DISTRIBUTIONS, Pair, Rule, all, child, find, nth};
use crate::syntax::formula::Postfix;
use crate::syntax::tree::{
    Argument, Assignment, Distribution, Entry, Expr, ExprKind, Form, Key, Name, Operator,
    Reference, Step, Value,
};

const VALUES: &[Rule] = &[
    Rule::number,
    Rule::expression,
    Rule::REST,
    Rule::distribution,
];

impl Builder<'_> {
    pub fn name(&self, pair: &Pair) -> Name {
        Name::read(self.source, self.span(pair), pair.as_rule() == Rule::quoted)
    }

    pub fn reference(&self, pair: Pair) -> Reference {
        if !matches!(pair.as_rule(), Rule::reference | Rule::indexed) {
            return self.name(&pair).into();
        }
        let span = self.span(&pair);
        let mut children = pair.into_inner();
        let name = self.name(&children.next().expect("a reference starts with a name"));
        let index = |it: &Builder, index: Pair| it.expression(index);
        let indexes = children
            .next()
            .map_or_else(Vec::new, |all| self.items(&all, &[Rule::expression], index));
        Reference {
            name,
            indexes,
            span,
        }
    }

    pub fn references(&self, pair: &Pair) -> Vec<Reference> {
        all(pair, &[Rule::reference])
            .map(|reference| self.reference(reference))
            .collect()
    }

    pub fn distribution(&self, pair: Pair) -> Distribution {
        if matches!(pair.as_rule(), Rule::point | Rule::reference) {
            return Distribution::of(self.reference(pair));
        }
        let span = self.span(&pair);
        let mut children = pair.into_inner();
        let form = children.next_back().expect("the form comes last");
        let form_span = self.span(&form);
        let mut distribution = Distribution::plain(self.form(form), &form_span);
        distribution.span = span;
        for keyword in children {
            distribution.fixed |= keyword.as_rule() == Rule::FIXED;
            distribution.normalize |= keyword.as_rule() == Rule::NORMALIZE;
        }
        distribution
    }

    pub fn form(&self, pair: Pair) -> Form {
        match pair.as_rule() {
            Rule::reference => Form::One(self.reference(pair)),
            Rule::map => Form::Map(self.items(&pair, &[Rule::entry], |it, entry| it.entry(entry))),
            Rule::list => Form::List(self.items(&pair, VALUES, |it, value| it.value(value))),
            Rule::family => {
                let arguments = all(&pair, &[Rule::argument]).map(|it| self.argument(&it));
                Form::Family(self.name(&child(&pair, Rule::word)), arguments.collect())
            }
            Rule::assignments => {
                Form::Tracks(self.items(&pair, &[Rule::assignment], |it, one| it.assignment(&one)))
            }
            _ => Form::Uniform,
        }
    }

    fn argument(&self, pair: &Pair) -> Argument {
        Argument {
            name: find(pair, Rule::word).map(|name| self.name(&name)),
            fixed: find(pair, Rule::FIXED).is_some(),
            value: self.value(nth(pair, VALUES, 0)),
            span: self.span(pair),
        }
    }

    pub fn assignment(&self, pair: &Pair) -> Assignment {
        Assignment {
            tracks: self.references(&child(pair, Rule::tracks)),
            distribution: self.distribution(nth(pair, DISTRIBUTIONS, 0)),
            span: self.span(pair),
        }
    }

    fn entry(&self, pair: Pair) -> Entry {
        let span = self.span(&pair);
        let mut children = pair.into_inner();
        let key = self.distribution(children.next().expect("an entry starts with a key"));
        let is_plain = !key.fixed && !key.normalize;
        let key = match key.form {
            Form::One(name) if is_plain && name.is("_") => Key::Others(name.span),
            Form::One(name) if is_plain => Key::Name(name),
            _ => Key::Group(Box::new(key)),
        };
        let value = children.next_back().map(|value| self.value(value));
        Entry { key, value, span }
    }

    pub fn value(&self, pair: Pair) -> Value {
        match pair.as_rule() {
            Rule::number => Value::Number(Expr {
                kind: ExprKind::Number(number(&pair)),
                span: self.span(&pair),
            }),
            Rule::expression => Value::Number(self.expression(pair)),
            Rule::REST => Value::Rest(self.span(&pair)),
            _ => Value::Row(Box::new(self.distribution(pair))),
        }
    }

    pub fn nth_expression(&self, pair: &Pair, index: usize) -> Expr {
        self.expression(nth(pair, &[Rule::expression], index))
    }

    pub fn expression(&self, pair: Pair) -> Expr {
        let span = self.span(&pair);
        let children = pair.into_inner();
        let kind = match children.peek().filter(|_| children.len() == 1) {
            Some(only) if only.as_rule() == Rule::number => ExprKind::Number(number(&only)),
            Some(only) => ExprKind::Name(Box::new(self.reference(only))),
            None => ExprKind::Formula(self.steps(children)),
        };
        Expr { kind, span }
    }

    fn steps<'a>(&self, children: impl Iterator<Item = Pair<'a>>) -> Vec<Step> {
        let mut postfix = Postfix::default();
        for pair in children {
            match (pair.as_rule(), pair.as_str()) {
                (Rule::number, _) => postfix.operand([Step::Number(number(&pair))]),
                (Rule::variable | Rule::indexed | Rule::quoted, _) => {
                    postfix.operand([Step::Name(Box::new(self.reference(pair)))])
                }
                (Rule::expression, _) => postfix.operand(self.steps(pair.into_inner())),
                (Rule::sign, "-") => postfix.operator(Operator::Negate),
                (Rule::operator, "+") => postfix.operator(Operator::Add),
                (Rule::operator, "-") => postfix.operator(Operator::Subtract),
                (Rule::operator, "*") => postfix.operator(Operator::Multiply),
                (Rule::operator, "/") => postfix.operator(Operator::Divide),
                (Rule::operator, "%") => postfix.operator(Operator::Remainder),
                (Rule::operator, _) => postfix.operator(Operator::Power),
                _ => {}
            }
        }
        Box::<[_]>::from(postfix.finish()).into()
    }
}

fn number(pair: &Pair) -> f64 {
    pair.as_str()
        .parse()
        .expect("the grammar's numbers are Rust's too")
}
