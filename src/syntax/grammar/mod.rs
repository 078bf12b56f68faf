//! Runs the grammar on one statement, and turns what it matched into the tree.

mod reader;
mod value;

pub use reader::{Failure, Rule};

use super::long::Text;
use super::tree::{
    Alphabet, Anchor, Block, Constant, Distribution, Emission, EmissionKind, Emits, Expect, Extent,
    Feature, Lasts, Lengths, Part, Set, State, StatementKind, Times, Turns,
};
use reader::{Builder, DISTRIBUTIONS, NAMES, Pair, all, child, find, nth, read};

/// Parses one statement. A block comes without its body.
pub fn parse(source: &str, text: &Text) -> Result<StatementKind, Failure> {
    let build = |builder: &Builder, pair: Pair| builder.statement(&pair);
    read(source, text, Rule::statement, &text.span(), build)
}

impl Builder<'_> {
    fn statement(&self, pair: &Pair) -> StatementKind {
        let name = |index| self.name(&nth(pair, NAMES, index));
        let reference = || self.reference(child(pair, Rule::reference));
        let emits = || self.emits(&child(pair, Rule::emits));
        match pair.as_rule() {
            Rule::transitions => StatementKind::Transitions {
                source: reference(),
                through: all(pair, &[Rule::step])
                    .flat_map(|step| self.references(&step))
                    .collect(),
                row: self.row(pair),
            },
            Rule::model => StatementKind::Model(name(0)),
            Rule::alphabet => StatementKind::Alphabet(self.alphabet(pair)),
            Rule::track => StatementKind::Track {
                names: self.references(pair),
                kind: self.alphabet(pair),
            },
            Rule::constant => StatementKind::Let {
                name: reference(),
                value: self.constant(pair),
            },
            Rule::state => StatementKind::State(Box::new(State {
                name: reference(),
                emits: emits(),
                lasts: find(pair, Rule::lasts)
                    .map(|lasts| self.lasts(&child(&lasts, Rule::lengths))),
                label: find(pair, Rule::label)
                    .map(|label| self.reference(child(&label, Rule::reference))),
            })),
            Rule::silent => StatementKind::Silent(self.references(pair)),
            Rule::visible => StatementKind::Visible(self.references(pair)),
            Rule::shared_emission => StatementKind::Emission {
                name: reference(),
                emits: emits(),
            },
            Rule::null => StatementKind::Null(emits()),
            Rule::expect_probability => StatementKind::Expect(Expect::Probability {
                sequence: name(0),
                via: find(pair, Rule::VIA).map(|_| name(1)),
                value: self.nth_expression(pair, 0),
            }),
            Rule::expect_path => StatementKind::Expect(Expect::Path {
                sequence: name(0),
                path: name(1),
            }),
            Rule::feature => StatementKind::Feature(Feature {
                name: name(0),
                extent: self.extent(pair),
            }),
            Rule::mask => StatementKind::Mask {
                shortest: self.nth_expression(pair, 0),
                excluded: self.references(pair),
            },
            Rule::for_head => StatementKind::For {
                variable: name(0),
                over: self.turns(pair),
                body: Block::default(),
            },
            Rule::mirror_head => StatementKind::Mirror(Block::default()),
            rule => unreachable!("{rule:?} is not a statement"),
        }
    }

    fn row(&self, transitions: &Pair) -> Distribution {
        let mut row = self.distribution(child(transitions, Rule::distribution));
        row.fixed |= find(transitions, Rule::FIXED).is_some();
        row.mirrored = find(transitions, Rule::mirrored).is_some();
        row
    }

    /// The set among the children of a pair.
    fn set(&self, pair: &Pair) -> Option<Set> {
        let set = all(pair, &[Rule::members, Rule::reference]).last()?;
        Some(match set.as_rule() {
            Rule::members => {
                let members =
                    self.items(&set, &[Rule::reference], |it, member| it.reference(member));
                Set::Listed(members, self.span(&set))
            }
            _ => Set::Named(self.reference(set)),
        })
    }

    fn alphabet(&self, statement: &Pair) -> Alphabet {
        let pair = child(statement, Rule::symbols);
        let name_after = |keyword| find(&pair, keyword).map(|_| self.name(&nth(&pair, NAMES, 0)));
        Alphabet {
            symbols: self.set(&pair).expect("an alphabet has a set"),
            unknown: name_after(Rule::UNKNOWN),
            other: name_after(Rule::OTHER),
        }
    }

    fn constant(&self, pair: &Pair) -> Constant {
        match find(pair, Rule::expression).map(|value| self.expression(value)) {
            Some(value) if find(pair, Rule::TIED).is_some() => Constant::Tied(value),
            Some(value) => Constant::Value(value),
            None => Constant::Set(self.set(pair).expect("a `let` has a value")),
        }
    }

    fn turns(&self, pair: &Pair) -> Turns {
        match (find(pair, Rule::ALPHABET), self.set(pair)) {
            (Some(keyword), _) => Turns::Alphabet(self.span(&keyword)),
            (_, Some(set)) => Turns::Set(set),
            _ => Turns::Range(self.nth_expression(pair, 0), self.nth_expression(pair, 1)),
        }
    }

    fn extent(&self, pair: &Pair) -> Extent {
        if find(pair, Rule::OVER).is_some() {
            return Extent::Over(self.references(pair));
        }
        let anchor = |anchor: Pair| Anchor {
            state: self.reference(child(&anchor, Rule::reference)),
            symbol: find(&anchor, Rule::digits)
                .map(|digits| digits.as_str().parse().unwrap_or(u32::MAX)),
            mirrored: find(&anchor, Rule::mirrored).is_some(),
            span: self.span(&anchor),
        };
        let anchors = |index| {
            all(&nth(pair, &[Rule::anchors], index), &[Rule::anchor])
                .map(anchor)
                .collect()
        };
        Extent::Between {
            from: anchors(0),
            to: anchors(1),
        }
    }

    fn emits(&self, pair: &Pair) -> Emits {
        let parts = all(pair, &[Rule::part]).map(|part| Part {
            emission: self.emission(&child(&part, Rule::emission)),
            except: self.set(&part),
            times: find(&part, Rule::times).map(|times| {
                Box::new(Times {
                    count: self.nth_expression(&times, 0),
                    except: self.set(&times),
                    span: self.span(&times),
                })
            }),
            with: (all(&part, DISTRIBUTIONS).next()).map(|with| Box::new(self.distribution(with))),
            span: self.span(&part),
        });
        Emits {
            parts: Box::<[_]>::from_iter(parts).into(),
            span: self.span(pair),
        }
    }

    fn emission(&self, pair: &Pair) -> Emission {
        let kind = match find(pair, Rule::order) {
            Some(order) => EmissionKind::Order(self.expression(order)),
            None if find(pair, Rule::WORDS).is_some() => EmissionKind::Words,
            None => EmissionKind::Symbol,
        };
        let mut distribution = self.distribution(nth(pair, DISTRIBUTIONS, 0));
        distribution.fixed |= find(pair, Rule::FIXED).is_some();
        Emission {
            kind,
            distribution,
            span: self.span(pair),
        }
    }

    fn lasts(&self, pair: &Pair) -> Lasts {
        let number = |index| self.nth_expression(pair, index);
        let mut fixed = find(pair, Rule::FIXED).is_some();
        let lengths = if let Some(listed) = find(pair, Rule::distribution) {
            let listed = self.distribution(listed);
            fixed = listed.fixed;
            Lengths::Listed(listed)
        } else if find(pair, Rule::MEAN).is_some() {
            Lengths::Tail {
                minimum: number(0),
                mean: number(1),
            }
        } else if find(pair, Rule::DOTS).is_some() {
            Lengths::Range(number(0), number(1))
        } else {
            Lengths::Exactly(number(0))
        };
        let span = self.span(pair);
        Lasts {
            fixed,
            lengths,
            span,
        }
    }
}
