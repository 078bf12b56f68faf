//! Finds what a name stands for.

use super::declared::Names;
use super::evaluator::Evaluator;
use super::variables::Bound;
use crate::diagnostic::catalogue::names::Wanted;
use crate::syntax::tree::{
    Block, Constant, Expr, ExprKind, Name, Reference, Statement, StatementKind, each_statement,
};
use crate::syntax::walk::{Node, Place, walk};
use std::borrow::Cow;

impl<'a> Evaluator<'a> {
    /// Notes the variables, and the names that can be an index without being a symbol: the members
    /// of sets, and the indexes that a declaration outside all loops has.
    pub(super) fn read_variables(&mut self) {
        each_statement(&self.file.statements, &mut |statement| {
            let (name, keyword) = match &statement.kind {
                StatementKind::Let { name, value } => {
                    (self.names.indexed).extend(name.plain().is_none().then_some(&*name.name.text));
                    let is_tied = matches!(value, Constant::Tied(_));
                    (&name.name, if is_tied { "tied" } else { "let" })
                }
                StatementKind::For { variable, .. } => (variable, "for"),
                _ => return,
            };
            (self.names.variables.entry(&name.text)).or_insert((&name.span, keyword));
            self.model.spelling.variables.insert(name.text.clone());
            walk(statement, &mut |node| {
                if let Some((member, Place::Member)) = node.name() {
                    self.model.spelling.indexes.insert(member.text.clone());
                }
            });
        });
        self.read_declared_indexes(&self.file.statements);
    }

    fn read_declared_indexes(&mut self, statements: &[Statement]) {
        use Place::{NewEmission, NewLabel, NewState, NewTrack, NewVariable};
        for statement in statements {
            match &statement.kind {
                StatementKind::Mirror(body) => self.read_declared_indexes(&body.statements),
                StatementKind::For { .. } | StatementKind::Transitions { .. } => {}
                _ => walk(statement, &mut |node| {
                    if let Node::Reference(new, place) = node
                        && matches!(
                            place,
                            NewEmission | NewLabel | NewState | NewTrack | NewVariable
                        )
                    {
                        let names = new.indexes.iter().filter_map(|it| it.name()?.plain());
                        let free = names.filter(|it| !self.names.variables.contains_key(&*it.text));
                        (self.model.spelling.indexes).extend(free.map(|it| it.text.clone()));
                    }
                }),
            }
        }
    }

    pub(super) fn excuse_broken_statements(&mut self) {
        each_statement(&self.file.statements, &mut |statement| {
            let StatementKind::Broken(broken) = &statement.kind else {
                return;
            };
            self.names.broken.insert(broken.keyword);
            let may_be = |words: &[&str]| broken.keyword.is_none_or(|it| words.contains(&it));
            let may_be_state = may_be(&["state", "silent", "visible"]);
            self.doubts.states |= may_be_state;
            self.doubts.emissions |= may_be(&["state", "visible", "emission"]);
            self.doubts.tracks |= may_be(&["track"]);
            self.names.may_lack_members |= may_be(&["let", "for"]);
            for name in &broken.subjects {
                if may_be(&["->"]) {
                    self.names.excuse_source(&name.text);
                }
                if may_be_state || may_be(&["let", "tied", "for", "emission"]) {
                    self.names.excuse(name);
                }
            }
            if let Some(body) = &broken.body {
                self.excuse_block(body);
            }
        });
        // A source that is a variable could be any state.
        let variables = &self.names.variables;
        if (self.names.excused_sources.iter().flatten()).any(|name| variables.contains_key(&**name))
            && self.names.is_broken("->")
        {
            self.names.excused_sources.insert(None);
        }
    }

    /// Excuses the names that a block would have declared, if its head had no error.
    pub(super) fn excuse_block(&mut self, block: &'a Block) {
        // A name without indexes may be the loop's variable, and so stand for any.
        let name = |reference: &'a Reference| {
            (!reference.indexes.is_empty()).then_some(&*reference.name.text)
        };
        each_statement(&block.statements, &mut |statement| {
            let declared = match &statement.kind {
                StatementKind::State(state) => std::slice::from_ref(&state.name),
                StatementKind::Emission { name, .. } => std::slice::from_ref(name),
                StatementKind::Silent(states) | StatementKind::Visible(states) => states,
                StatementKind::Transitions {
                    source, through, ..
                } => {
                    let sources = [source].into_iter().chain(through);
                    let names = sources.map(|source| name(source).map(Cow::from));
                    return self.names.excused_sources.extend(names);
                }
                StatementKind::Track { .. } => {
                    self.doubts.tracks = true;
                    return;
                }
                _ => return,
            };
            self.names.excused.extend(declared.iter().map(name));
            self.doubts.states = true;
            self.doubts.emissions = true;
        });
    }

    /// What a name without indexes holds, if it is a variable.
    pub(super) fn bound(&self, name: &Name) -> Option<&Bound> {
        Some(&self.scope.get(&name.text).filter(|_| !name.quoted)?.value)
    }

    /// As [`bound`](Self::bound), for a name that may have indexes.
    pub(super) fn bound_at(&mut self, reference: &Reference) -> Option<Bound> {
        let name = &reference.name;
        if reference.indexes.is_empty() {
            return self.bound(name).cloned();
        }
        if name.quoted || !self.names.indexed.contains(&*name.text) {
            return None;
        }
        match self.with_indexes(&name.text, reference) {
            Some(spelled) => Some(self.scope.get(&spelled)?.value.clone()),
            None => Some(Bound::Failed),
        }
    }

    /// A name as output spells it: `M[3]`. A loop variable stands for its value, but a symbol or a
    /// state comes before one that holds a number.
    pub(super) fn spell<'r>(&mut self, reference: &'r Reference) -> Option<Cow<'r, str>> {
        let name = &reference.name;
        let text = &name.text;
        let is_local = || self.scope.locals().any(|it| it.name == *text);
        let value = self.bound(name).filter(|value| match value {
            Bound::Name(_) => true,
            Bound::Number(_) | Bound::Failed => is_local() && !self.names.is_key(text),
            Bound::Tied(_) | Bound::Set(_) => false,
        });
        match value {
            Some(value) => {
                let base = value.spelled()?;
                Some(self.with_indexes(&base, reference)?.into_owned().into())
            }
            None => self.with_indexes(&name.text, reference),
        }
    }

    /// A text with the values of a reference's indexes after it.
    pub(super) fn with_indexes<'r>(
        &mut self,
        base: &'r str,
        reference: &Reference,
    ) -> Option<Cow<'r, str>> {
        if reference.indexes.is_empty() {
            return Some(base.into());
        }
        // Each index is evaluated, so that an error in one hides none in the others.
        let indexes = Vec::from_iter(reference.indexes.iter().map(|it| self.index(it)));
        let indexes: Vec<String> = indexes.into_iter().collect::<Option<_>>()?;
        Some(format!("{base}[{}]", indexes.join(",")).into())
    }

    fn index(&mut self, index: &Expr) -> Option<String> {
        match &index.kind {
            ExprKind::Name(reference) => match (self.bound_at(reference), reference.plain()) {
                (Some(Bound::Name(name)), _) => return Some(name.to_string()),
                (None, Some(name)) => return self.named_index(name),
                _ => {}
            },
            ExprKind::Number(_) if self.names.symbols.contains_key(self.text(&index.span)) => {
                return Some(self.text(&index.span).to_owned());
            }
            _ => {}
        }
        let range = i32::MIN.into()..=i32::MAX.into();
        Some(self.whole(index, "an index", range)?.to_string())
    }

    /// An index that is no variable.
    fn named_index(&mut self, name: &Name) -> Option<String> {
        if name.quoted || self.model.spelling.indexes.contains(&name.text) {
            return Some(name.text.clone());
        }
        let lacks_symbols = self.model.alphabet.size() == 0 && !self.names.awaits_alphabet;
        if lacks_symbols || self.names.may_lack_members {
            return None;
        }
        self.unknown(Wanted::Index, &name.text, name, &name.span)
    }

    /// What `table` holds for a reference. A `let` may stand for a name made of digits.
    pub(super) fn find<T>(
        &mut self,
        reference: &Reference,
        wanted: Wanted,
        table: impl Fn(&Names, &str) -> Option<T>,
    ) -> Option<T> {
        let name = self.spell(reference)?;
        let by_value =
            |this: &Self| table(&this.names, &this.bound(reference.plain()?)?.spelled()?);
        (table(&self.names, &name).or_else(|| by_value(self)))
            .or_else(|| self.unknown(wanted, &name, &reference.name, &reference.span))
    }

    /// Reports a reference that stands for nothing.
    pub(super) fn unknown_at<T>(&mut self, wanted: Wanted, reference: &Reference) -> Option<T> {
        let spelled = self.with_indexes(&reference.name.text, reference)?;
        self.unknown(wanted, &spelled, &reference.name, &reference.span)
    }

    pub(super) fn state(&mut self, reference: &Reference) -> Option<usize> {
        let table = |names: &Names, name: &str| names.states.get(name).copied();
        self.find(reference, Wanted::State, table)
    }

    /// The states that have a label, with the one that has it as its name.
    pub(super) fn states_of_label(&mut self, reference: &Reference) -> Option<Vec<usize>> {
        self.find(reference, Wanted::StateOrLabel, |names, name| {
            let mut states = names.labels.get(name).cloned().unwrap_or_default();
            states.extend(names.states.get(name));
            (!states.is_empty()).then_some(states)
        })
    }

    pub(super) fn symbol(&mut self, reference: &Reference, wanted: Wanted) -> Option<u32> {
        self.alphabet_size()?;
        self.find(reference, wanted, |it, name| it.symbols.get(name).copied())
    }
}
