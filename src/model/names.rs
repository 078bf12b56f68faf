//! Where each name is declared and used. This reads the syntax alone, so it works on any file.

use crate::diagnostic::Span;
use crate::syntax::TokenKind;
use crate::syntax::tree::{Constant, File, Name, Statement, StatementKind, Turns, each_statement};
use crate::syntax::walk::{Place, walk};
use Kind::{Emission, Label, Let, LoopVariable, Member, Set, State, Symbol, Tied, Track};
use foldhash::HashMap;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Hidden, silent or visible.
    State,
    /// Listed in an `alphabet` or a `track`. The symbols of a built-in alphabet have no definition.
    Symbol,
    Label,
    /// A `let` that holds a number.
    Let,
    Tied,
    /// A `let` that holds a set.
    Set,
    LoopVariable,
    Emission,
    Track,
    /// A name in a set that nothing else declares, such as `inside` or `TAA`.
    Member,
}

impl Kind {
    /// Whether `let`, `tied` or `for` declares it.
    pub fn is_variable(self) -> bool {
        matches!(self, Let | Tied | Set | LoopVariable)
    }
}

/// One name. `M[1]` and `M[i]` are both the name `M`.
#[derive(Clone, Debug)]
pub struct Definition {
    pub kind: Kind,
    pub name: String,
    /// At least one. Each span is the name alone: with its quotes, without its indexes.
    pub declarations: Vec<Span>,
    /// Without those inside contexts of several symbols, and inside the texts of `expect`.
    pub uses: Vec<Span>,
}

/// The kinds that a name may be of at some place, the likeliest first.
fn kinds_at(place: Place) -> &'static [Kind] {
    match place {
        Place::State | Place::Target => &[State, Set, Member, Let],
        Place::StateOrLabel => &[State, Label, Member],
        Place::Emitted | Place::Word => &[Symbol, Emission, Set, Member, Let],
        Place::Member => &[Set, Symbol, State, Let, Member],
        Place::Set | Place::NewSymbol => &[Set],
        Place::Track => &[Track, Member],
        Place::Number | Place::Length => &[Let, Tied, Set],
        Place::NumberOrSymbol => &[Let, Tied, Set, Symbol],
        Place::Index => &[Let, Symbol, State, Member],
        _ => &[],
    }
}

/// Every name that a file declares.
pub fn definitions(source: &str, file: &File) -> Vec<Definition> {
    let mut index = Index {
        source,
        file,
        definitions: Vec::new(),
        globals: HashMap::default(),
        locals: HashMap::default(),
    };
    index.declare_lets(&file.statements, None);
    each_statement(&file.statements, &mut |it| index.declare_globals(it));
    each_statement(&file.statements, &mut |it| index.declare_members(it));
    index.visit_all(&file.statements);
    index.definitions
}

struct Index<'a> {
    source: &'a str,
    file: &'a File,
    definitions: Vec<Definition>,
    globals: HashMap<(Kind, &'a str), usize>,
    /// The variables of the loops around the statement being visited, innermost last. Each comes
    /// with whether it holds a number.
    locals: HashMap<&'a str, Vec<(usize, bool)>>,
}

impl<'a> Index<'a> {
    fn define(&mut self, kind: Kind, name: &Name) -> usize {
        self.definitions.push(Definition {
            kind,
            name: name.text.clone(),
            declarations: vec![name.span.clone()],
            uses: Vec::new(),
        });
        self.definitions.len() - 1
    }

    fn declare(&mut self, kind: Kind, name: &'a Name) {
        match self.globals.get(&(kind, &name.text)) {
            Some(&index) => self.definitions[index].declarations.push(name.span.clone()),
            None => {
                let index = self.define(kind, name);
                self.globals.insert((kind, &name.text), index);
            }
        }
    }

    fn declare_local(&mut self, kind: Kind, name: &'a Name, is_number: bool) -> &'a str {
        let index = self.define(kind, name);
        let stack = self.locals.entry(&name.text).or_default();
        stack.push((index, is_number));
        &name.text
    }

    fn declare_globals(&mut self, statement: &'a Statement) {
        if let StatementKind::Broken(broken) = &statement.kind {
            let kind = match broken.keyword {
                Some("state") => State,
                Some("emission") => Emission,
                Some("let") => Let,
                Some("tied") => Tied,
                Some("track") => Track,
                _ => return,
            };
            (broken.subjects.get(1).into_iter()).for_each(|name| self.declare(kind, name));
        }
        walk(statement, &mut |node| {
            let (kind, name) = match node.name() {
                Some((name, Place::NewState)) => (State, name),
                Some((name, Place::NewLabel)) => (Label, name),
                Some((name, Place::NewEmission)) => (Emission, name),
                Some((name, Place::NewTrack)) => (Track, name),
                Some((name, Place::NewSymbol)) if !self.has(Set, name) => (Symbol, name),
                _ => return,
            };
            if !self.is_loop_variable(name) {
                self.declare(kind, name);
            }
        });
    }

    fn declare_members(&mut self, statement: &'a Statement) {
        if let StatementKind::Let { .. } | StatementKind::For { .. } = statement.kind {
            walk(statement, &mut |node| {
                if let Some((name, place @ Place::Member)) = node.name()
                    && !kinds_at(place).iter().any(|&kind| self.has(kind, name))
                    && !self.is_loop_variable(name)
                {
                    self.declare(Member, name);
                }
            });
        }
    }

    fn has(&self, kind: Kind, name: &Name) -> bool {
        self.globals.contains_key(&(kind, &*name.text))
    }

    fn is_loop_variable(&self, name: &Name) -> bool {
        let around = self.file.statements_at(name.span.start);
        around.iter().any(|outer| {
            matches!(&outer.kind, StatementKind::For { variable, .. } if name.is(&variable.text))
        })
    }

    /// Declares the `let`s of one scope: that of a loop, or else the file's.
    fn declare_lets(&mut self, statements: &'a [Statement], mut scope: Option<&mut Vec<&'a str>>) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Let { name, value } => {
                    let kind = match value {
                        Constant::Value(_) => Let,
                        Constant::Tied(_) => Tied,
                        Constant::Set(_) => Set,
                    };
                    match scope.as_deref_mut() {
                        // `p[1]` and `p[2]` are one name.
                        Some(scope) if scope.contains(&&*name.name.text) => {
                            let (index, _) =
                                self.locals[&*name.name.text].last().expect("in scope");
                            let declarations = &mut self.definitions[*index].declarations;
                            declarations.push(name.name.span.clone());
                        }
                        Some(scope) => {
                            scope.push(self.declare_local(kind, &name.name, kind != Set))
                        }
                        None => self.declare(kind, &name.name),
                    }
                }
                StatementKind::For { .. } => {}
                _ => self.declare_lets(statement.body(), scope.as_deref_mut()),
            }
        }
    }

    fn visit_all(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            walk(statement, &mut |node| match node.name() {
                None | Some((_, Place::NewVariable | Place::Text)) => {}
                Some((_, Place::Family | Place::Parameter)) => {}
                Some((name, place)) => self.add_use(name, kinds_at(place)),
            });
            match &statement.kind {
                StatementKind::For { variable, over, .. } => {
                    self.visit_loop(variable, over, statement.body())
                }
                StatementKind::Broken(_) => self.visit_broken(statement),
                _ => self.visit_all(statement.body()),
            }
        }
    }

    fn visit_loop(&mut self, variable: &'a Name, over: &Turns, body: &'a [Statement]) {
        let is_number = matches!(over, Turns::Range(..));
        let mut scope = vec![self.declare_local(LoopVariable, variable, is_number)];
        self.declare_lets(body, Some(&mut scope));
        self.visit_all(body);
        for name in scope {
            self.locals.get_mut(name).and_then(Vec::pop);
        }
    }

    /// Takes every word for a use of whatever has that name.
    fn visit_broken(&mut self, statement: &'a Statement) {
        for token in self.file.tokens_in(&statement.head()) {
            let quoted = token.kind == TokenKind::Quoted;
            let name = Name {
                text: token.text(self.source).trim_matches('"').to_owned(),
                quoted,
                span: token.span.clone(),
            };
            use Kind::{Emission, Label, Let, Set, State, Symbol, Tied, Track};
            self.add_use(
                &name,
                &[Let, Tied, Set, Emission, State, Track, Symbol, Label],
            );
        }
        self.visit_all(statement.body());
    }

    fn add_use(&mut self, name: &Name, kinds: &[Kind]) {
        let possible = kinds.iter().filter(|it| !(it.is_variable() && name.quoted));
        let global = (possible.copied())
            .find_map(|kind| Some((kind, *self.globals.get(&(kind, &*name.text))?)));
        // Where a key is wanted, a symbol or a state comes before a number of the same name.
        let is_key = global.is_some_and(|(kind, _)| kind == kinds[0] && !kind.is_variable());
        let local = (self.locals.get(&*name.text).and_then(|stack| stack.last()))
            .filter(|(_, is_number)| !(name.quoted || *is_number && is_key));
        let Some(index) = local.map(|it| it.0).or(global.map(|it| it.1)) else {
            return;
        };
        let definition = &mut self.definitions[index];
        let declared =
            (definition.declarations).binary_search_by_key(&name.span.start, |it| it.start);
        if declared.is_err() {
            definition.uses.push(name.span.clone());
        }
    }
}
