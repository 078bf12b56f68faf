//! Finds what a name stands for, and says why where it stands for nothing.

use super::Evaluator;
use super::alphabet::other_nucleic_acid;
use crate::diagnostic::catalogue::names::{self, Wanted};
use crate::diagnostic::{Diagnostic, Edit, Span, nearest};
use crate::syntax::tree::{Block, Expr, ExprKind, Name, Reference, StatementKind, each_statement};
use crate::syntax::{spell_name, spell_symbol};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// The nearest name is looked for only this many times, since each search reads every name.
const MOST_SEARCHES: usize = 50;
/// One message points at no more uses of an unknown name than this.
const MOST_USES_SHOWN: usize = 3;

/// Everything that is declared, and everything that a broken statement may have declared.
#[derive(Default)]
pub struct Names<'a> {
    pub symbols: HashMap<String, u32>,
    /// Whether every symbol is one character.
    pub has_letters: bool,
    pub states: HashMap<String, usize>,
    /// The indexes of the states that emit, rising.
    pub emitting: Vec<u32>,
    pub labels: HashMap<String, Vec<usize>>,
    /// Each `emission`: its index among the drafts, and its name's place.
    pub emissions: HashMap<String, (usize, Span)>,
    /// The first place where each `let` and loop variable is made.
    pub variables: HashMap<&'a str, &'a Span>,
    /// Names, without indexes, that may have been declared. `None` stands for every name.
    excused: HashSet<Option<&'a str>>,
    /// Names, without indexes, whose transitions may have been given.
    excused_sources: HashSet<Option<Cow<'a, str>>>,
    /// The keywords of the broken statements, with `None` for one that cannot be told.
    broken: HashSet<Option<&'static str>>,
    /// The index of the diagnostic for each unknown name.
    unknown: HashMap<(Wanted, String), usize>,
}

impl<'a> Names<'a> {
    /// Whether a statement with a syntax error may be of this kind.
    pub fn is_broken(&self, keyword: &'static str) -> bool {
        self.broken.contains(&Some(keyword))
    }

    pub fn excuse(&mut self, name: &'a Name) {
        self.excused.insert(Some(&name.text));
    }

    pub fn excuse_source(&mut self, name: impl Into<Cow<'a, str>>) {
        self.excused_sources.insert(Some(name.into()));
    }

    pub fn is_excused_source(&self, name: &str) -> bool {
        let is_excused = |name: Option<&str>| {
            self.excused_sources
                .contains(&name.map(|name| name.to_owned().into()))
        };
        [None, Some(name), Some(base(name))]
            .into_iter()
            .any(is_excused)
    }
}

/// A state's name without its indexes.
fn base(name: &str) -> &str {
    name.split_once('[').map_or(name, |(base, _)| base)
}

impl<'a> Evaluator<'a> {
    pub(super) fn excuse_broken_statements(&mut self) {
        each_statement(&self.file.statements, &mut |statement| {
            let broken = match &statement.kind {
                StatementKind::Let { name, .. } | StatementKind::For { variable: name, .. } => {
                    self.names.variables.entry(&name.text).or_insert(&name.span);
                    return;
                }
                StatementKind::Broken(broken) => broken,
                _ => return,
            };
            self.names.broken.insert(broken.keyword);
            let may_be = |keywords: &[&str]| {
                broken
                    .keyword
                    .is_none_or(|keyword| keywords.contains(&keyword))
            };
            self.doubts.states |= may_be(&["state", "silent", "visible"]);
            self.doubts.emissions |= may_be(&["state", "visible", "emission"]);
            for name in &broken.subjects {
                if may_be(&["->"]) {
                    self.names.excuse_source(&name.text);
                }
                if may_be(&["state", "silent", "visible", "let", "emission"]) {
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

    /// Takes on trust what a block that cannot be run would have declared.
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
                StatementKind::Transitions { source, .. } => {
                    self.names
                        .excused_sources
                        .insert(name(source).map(Cow::from));
                    return;
                }
                _ => return,
            };
            self.names.excused.extend(declared.iter().map(name));
            self.doubts.states = true;
            self.doubts.emissions = true;
        });
    }

    /// A name as output spells it: `M[3]`. A loop variable stands for its value.
    pub(super) fn spell<'r>(&mut self, reference: &'r Reference) -> Option<Cow<'r, str>> {
        let name = &reference.name;
        let is_local = !name.quoted
            && self
                .scope
                .locals()
                .any(|variable| variable.name == name.text);
        let is_declared = || {
            self.names.states.contains_key(&name.text)
                || self.names.symbols.contains_key(&name.text)
        };
        let base: Cow<str> = if is_local && !is_declared() {
            self.spelled(self.bound(name)?)?.into()
        } else {
            (&name.text).into()
        };
        if reference.indexes.is_empty() {
            return Some(base);
        }
        let indexes: Vec<Option<String>> = reference
            .indexes
            .iter()
            .map(|index| self.index(index))
            .collect();
        let indexes: Vec<String> = indexes.into_iter().collect::<Option<_>>()?;
        Some(format!("{base}[{}]", indexes.join(",")).into())
    }

    fn index(&mut self, index: &Expr) -> Option<String> {
        let written = match &index.kind {
            ExprKind::Name(name) => &name.text,
            _ => self.text(&index.span),
        };
        match &index.kind {
            ExprKind::Name(name) => match self.bound(name) {
                Some(value @ super::scope::Bound::Symbol(_)) => return self.spelled(value),
                Some(_) => {}
                None if self.names.symbols.contains_key(written) => {
                    return Some(written.to_owned());
                }
                None => {
                    return self
                        .alphabet_size()
                        .and_then(|_| self.unknown(Wanted::Index, written, name, &name.span));
                }
            },
            ExprKind::Number(_) if self.names.symbols.contains_key(written) => {
                return Some(written.to_owned());
            }
            _ => {}
        }
        let range = i32::MIN.into()..=i32::MAX.into();
        Some(self.whole(index, "an index", range)?.to_string())
    }

    /// What `table` holds for a reference. A `let` may stand for a name made of digits.
    fn find<T>(
        &mut self,
        reference: &Reference,
        wanted: Wanted,
        table: impl Fn(&Names, &str) -> Option<T>,
    ) -> Option<T> {
        let name = self.spell(reference)?;
        let by_value =
            |this: &Self| table(&this.names, &this.spelled(this.bound(reference.plain()?)?)?);
        (table(&self.names, &name).or_else(|| by_value(self)))
            .or_else(|| self.unknown(wanted, &name, &reference.name, &reference.span))
    }

    pub(super) fn state(&mut self, reference: &Reference) -> Option<usize> {
        self.find(reference, Wanted::State, |names, name| {
            names.states.get(name).copied()
        })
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
        self.find(reference, wanted, |names, name| {
            names.symbols.get(name).copied()
        })
    }

    /// Reports a name that stands for nothing here: once, however often it is used. `spelled` is
    /// the name with its indexes evaluated.
    pub(super) fn unknown<T>(
        &mut self,
        wanted: Wanted,
        spelled: &str,
        name: &Name,
        span: &Span,
    ) -> Option<T> {
        let is_excused = [None, Some(&*name.text)]
            .iter()
            .any(|name| self.names.excused.contains(name));
        if is_excused && wanted != Wanted::Symbol || self.has_error_at(span) {
            return None;
        }
        let key = (wanted, self.text(span).to_owned());
        if let Some(&index) = self.names.unknown.get(&key) {
            self.reported.insert((span.clone(), true));
            add_use(&mut self.diagnostics[index], span);
            return None;
        }
        self.names.unknown.insert(key, self.diagnostics.len());
        let diagnostic = self.explain_unknown(wanted, spelled, name, span);
        self.fail(diagnostic)
    }

    /// The name that was offered for an unknown state.
    pub(super) fn state_meant_by(&self, reference: &Reference) -> Option<String> {
        let key = (Wanted::State, self.text(&reference.span).to_owned());
        let fix = self.diagnostics[*self.names.unknown.get(&key)?]
            .fixes
            .first()?;
        Some(fix.edits[0].text.trim_matches('"').to_owned())
    }

    fn explain_unknown(
        &mut self,
        wanted: Wanted,
        spelled: &str,
        name: &Name,
        span: &Span,
    ) -> Diagnostic {
        let is_number = matches!(wanted, Wanted::Number | Wanted::Index);
        if let Some(definition) = self
            .names
            .variables
            .get(spelled)
            .filter(|_| is_number && !name.quoted)
        {
            return names::used_too_soon(spelled, span, definition);
        }
        if matches!(wanted, Wanted::Symbol | Wanted::SymbolOrEmission)
            && self.is_ambiguity_code(spelled)
        {
            return names::ambiguity_code(spelled, span);
        }
        let known = if self.names.unknown.len() > MOST_SEARCHES {
            Vec::new()
        } else {
            self.known(wanted)
        };
        let mut family = known.iter().filter(|known| {
            base(known) == base(spelled) && matches!(wanted, Wanted::State | Wanted::StateOrLabel)
        });
        if let Some(first) = family.next() {
            return names::unknown_index(spelled, span, first, family.next_back().unwrap_or(first));
        }
        let meant = self.meant(wanted, name, spelled, &known);
        let is_case_slip = meant
            .as_ref()
            .is_some_and(|meant| meant.eq_ignore_ascii_case(spelled));
        if let Some(kind) = self.kind_of(spelled).filter(|_| !is_case_slip) {
            let belongs = match wanted {
                Wanted::State | Wanted::StateOrLabel => "a state",
                Wanted::Symbol | Wanted::SymbolOrEmission => "a symbol",
                Wanted::Number => "a number",
                Wanted::Index => "a number or a symbol",
            };
            return names::wrong_kind(spelled, span, kind, belongs);
        }
        let fix = meant.as_deref().map(|meant| (&name.span, meant));
        let diagnostic = names::unknown(wanted, spelled, span, fix, &known);
        self.doubts
            .meant
            .extend(meant.map(|meant| meant.trim_matches('"').to_owned()));
        diagnostic
    }

    fn is_ambiguity_code(&self, name: &str) -> bool {
        let codes = match &self.model.alphabet {
            alphabet if alphabet.is_nucleotide() => "NRYSWKMBDHV",
            alphabet if alphabet.kind == crate::tables::AlphabetKind::Protein => "XBZJ",
            _ => "",
        };
        name.len() == 1 && codes.contains(name) && !self.names.states.contains_key(name)
    }

    /// The names that could stand at a place, in order of declaration.
    fn known(&self, wanted: Wanted) -> Vec<&str> {
        let states = self.model.states.iter();
        let symbols = self.model.alphabet.symbols.iter().map(String::as_str);
        let mut known: Vec<&str> = match wanted {
            Wanted::State => states.map(|state| &*state.name).collect(),
            Wanted::StateOrLabel => states
                .flat_map(|state| [&*state.name, &state.label])
                .collect(),
            Wanted::Symbol => symbols.collect(),
            Wanted::SymbolOrEmission => symbols.chain(self.drafts.shared_names()).collect(),
            Wanted::Number | Wanted::Index => self.scope.names().collect(),
        };
        let mut seen = HashSet::new();
        known.retain(|name| seen.insert(*name));
        known
    }

    /// The source text that a name was probably meant to be.
    fn meant(&self, wanted: Wanted, name: &Name, spelled: &str, known: &[&str]) -> Option<String> {
        let has_indexes = spelled != name.text;
        let keywords: &[&str] = match wanted {
            _ if has_indexes => &[],
            Wanted::State => &["begin", "end", "uniform", "stationary"],
            Wanted::SymbolOrEmission => &["uniform"],
            Wanted::Number => &["rest"],
            _ => &[],
        };
        let synonym = match &*name.text.to_lowercase() {
            "start" | "init" | "initial" if !self.sources.contains_key(&None) => "begin",
            "stop" | "finish" | "final" => "end",
            "remainder" | "remaining" | "else" | "other" => "rest",
            "equal" | "even" | "random" => "uniform",
            _ => "",
        };
        let symbols = self
            .model
            .alphabet
            .symbols
            .iter()
            .filter(|_| wanted == Wanted::Index);
        let candidates = (known
            .iter()
            .filter(|known| known.contains('[') == has_indexes)
            .map(|known| base(known)))
        .chain(symbols.map(String::as_str));
        let written = match wanted {
            Wanted::Symbol | Wanted::SymbolOrEmission if name.text.len() == 1 => {
                other_nucleic_acid(&self.model.alphabet, &name.text)
            }
            _ => name.text.clone(),
        };
        let meant = nearest(&written, candidates.chain(keywords.iter().copied()))
            .or(keywords.contains(&synonym).then_some(synonym))?;
        Some(match wanted {
            _ if keywords.contains(&meant) && !known.contains(&meant) => meant.to_owned(),
            Wanted::Symbol | Wanted::SymbolOrEmission => spell_symbol(meant).into_owned(),
            _ => spell_name(meant).into_owned(),
        })
    }

    /// What a name is declared as, with its article.
    fn kind_of(&self, name: &str) -> Option<&'static str> {
        let kinds = [
            (self.names.states.contains_key(name), "a state"),
            (self.names.symbols.contains_key(name), "a symbol"),
            (self.names.emissions.contains_key(name), "an emission"),
            (self.scope.get(name).is_some(), "a number"),
            (self.names.labels.contains_key(name), "a label"),
        ];
        kinds.into_iter().find_map(|(is, kind)| is.then_some(kind))
    }
}

/// Adds another use of the same text to the message for an unknown name, and to its fix.
fn add_use(diagnostic: &mut Diagnostic, span: &Span) {
    if diagnostic.related.len() < MOST_USES_SHOWN {
        *diagnostic = diagnostic.clone().related(span, names::ALSO_HERE);
    }
    for fix in &mut diagnostic.fixes {
        let first = &fix.edits[0];
        let edit = Edit::new(&(span.start..span.start + first.span.len()), &first.text);
        let place = fix
            .edits
            .partition_point(|other| other.span.start < span.start);
        fix.edits.insert(place, edit);
    }
}
