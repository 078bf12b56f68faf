//! Says why a name stands for nothing, and what it was probably meant to be.

use super::declared::base;
use super::evaluator::Evaluator;
use crate::diagnostic::catalogue::names::{self, Wanted};
use crate::diagnostic::catalogue::tracks;
use crate::diagnostic::{Diagnostic, Edit, Span, nearest};
use crate::syntax::tree::{Name, Reference};
use crate::syntax::{spell_name, spell_symbol, spell_word};
use crate::tables::AlphabetKind;
use itertools::{Itertools, chain};

/// The nearest name is looked for only this many times, since each search reads every name.
const MOST_SEARCHES: usize = 50;
/// One message points at no more uses of an unknown name than this.
const MOST_USES_SHOWN: usize = 3;

impl Evaluator<'_> {
    /// Reports a name that stands for nothing here: once, however often it is used. `spelled` is
    /// the name with its indexes evaluated.
    pub(super) fn unknown<T>(
        &mut self,
        wanted: Wanted,
        spelled: &str,
        name: &Name,
        span: &Span,
    ) -> Option<T> {
        let is_excused = self.names.is_excused(&name.text)
            || wanted == Wanted::StateOrLabel && self.doubts.states;
        if is_excused && wanted != Wanted::Symbol || self.has_error_at(span) {
            return None;
        }
        if wanted.is_symbol() && spelled == name.text && self.respell(name, Some(1)) {
            return None;
        }
        if wanted == Wanted::Symbol
            && self.kind_of(spelled).is_none()
            && self.split_word(spelled).is_ok_and(|word| word.len() > 1)
        {
            self.report_habit("words", names::several_symbols(spelled, span));
            return None;
        }
        let key = (wanted, self.text(span).to_owned());
        if let Some(&index) = self.names.unknown.get(&key) {
            let first = self.diagnostics[index].first_edit();
            self.add_use(index, span, first.map(|it| Edit::new(&name.span, &it.text)));
            return None;
        }
        self.names.unknown.insert(key, self.diagnostics.len());
        let diagnostic = self.explain_unknown(wanted, spelled, name, span);
        self.fail(diagnostic)
    }

    /// Reports a run of symbols that is right but for its case, or for `U` in place of `T`, and
    /// returns whether it is one.
    pub(super) fn respell(&mut self, name: &Name, length: Option<usize>) -> bool {
        let alphabet = &self.model.alphabet;
        let mut upper = name.text.to_uppercase();
        if alphabet.is_nucleotide() {
            upper = upper.replace(['T', 'U'], &alphabet.symbols[3]);
        }
        let spellings = [upper, name.text.to_lowercase()];
        let word = spellings.iter().find_map(|it| self.split_word(it).ok());
        let Some(word) = word.filter(|word| length.is_none_or(|length| length == word.len()))
        else {
            return false;
        };
        let right = spell_word(&alphabet.symbols, &word);
        self.report_habit("spelling", names::respell(&name.text, &name.span, &right));
        true
    }

    /// Reports a slip that someone who makes it makes everywhere: once in a file, with one fix.
    pub(super) fn report_habit(&mut self, habit: &'static str, diagnostic: Diagnostic) {
        match self.habits.get(habit) {
            _ if self.has_error_at(&diagnostic.span) => {}
            Some(&index) => self.add_use(index, &diagnostic.span, diagnostic.first_edit().cloned()),
            None => {
                self.habits.insert(habit, self.diagnostics.len());
                self.report(diagnostic);
            }
        }
    }

    /// Adds one more place to an earlier message, and to its fix.
    fn add_use(&mut self, index: usize, span: &Span, edit: Option<Edit>) {
        self.reported.insert((span.clone(), true));
        let diagnostic = &mut self.diagnostics[index];
        if diagnostic.related.len() < MOST_USES_SHOWN {
            *diagnostic = diagnostic.clone().related(span, names::ALSO_HERE);
        }
        if let Some((fix, edit)) = diagnostic.fixes.first_mut().zip(edit) {
            let place = fix.edits.partition_point(|it| it.span.start < span.start);
            fix.edits.insert(place, edit);
        }
    }

    /// The name that was offered for an unknown state.
    pub(super) fn state_meant_by(&self, reference: &Reference) -> Option<String> {
        let key = (Wanted::State, self.text(&reference.span).to_owned());
        let edit = self.diagnostics[*self.names.unknown.get(&key)?].first_edit()?;
        Some(edit.text.trim_matches('"').to_owned())
    }

    fn explain_unknown(
        &mut self,
        wanted: Wanted,
        spelled: &str,
        name: &Name,
        span: &Span,
    ) -> Diagnostic {
        let is_variable = matches!(wanted, Wanted::Number | Wanted::Index | Wanted::Set);
        if self.names.indexed.contains(&*name.text) {
            let siblings = self.scope.names().filter(|it| base(it) == name.text);
            let siblings: Vec<&str> = siblings.collect();
            if !siblings.is_empty() {
                return names::unknown_variant(spelled, span, &siblings);
            }
        }
        let is_unbound = is_variable && !name.quoted && self.scope.get(&name.text).is_none();
        if is_unbound && let Some(&(definition, keyword)) = self.names.variables.get(&*name.text) {
            return names::used_too_soon(spelled, span, definition, keyword);
        }
        if wanted.is_symbol() && self.is_ambiguity_code(spelled) {
            return names::ambiguity_code(spelled, span);
        }
        let known = match self.names.unknown.len() {
            ..=MOST_SEARCHES => self.known(wanted),
            _ => Vec::new(),
        };
        let mut family = known.iter().filter(|known| {
            base(known) == base(spelled) && matches!(wanted, Wanted::State | Wanted::StateOrLabel)
        });
        if let Some(first) = family.next() {
            return names::unknown_index(spelled, span, first, family.next_back().unwrap_or(first));
        }
        let meant = self.meant(wanted, name, spelled, &known);
        let is_case_slip = meant.iter().any(|it| it.eq_ignore_ascii_case(spelled));
        if wanted == Wanted::State
            && !is_case_slip
            && let Some(states) = self.names.labels.get(spelled)
        {
            let states = states.iter().map(|&it| &*self.model.states[it].name);
            return names::label_for_state(spelled, span, &states.collect_vec());
        }
        if let Some(kind) = self.kind_of(spelled).filter(|_| !is_case_slip) {
            let belongs = match wanted {
                Wanted::State | Wanted::StateOrLabel => "a state",
                Wanted::Symbol | Wanted::SymbolOrEmission => "a symbol",
                Wanted::Number => "a number",
                Wanted::Index => "a number or a symbol",
                Wanted::Set => "a set",
                Wanted::Track => "a track",
                Wanted::Emission => "an emission",
            };
            return names::wrong_kind(spelled, span, kind, belongs);
        }
        let fix = meant.as_deref().map(|meant| (&name.span, meant));
        let mut diagnostic = names::unknown(wanted, spelled, span, fix, &known);
        if let Some(track) = self.names.track.filter(|_| !is_variable) {
            diagnostic.message =
                tracks::not_a_symbol(spelled, &self.model.tracks[track as usize].name);
        }
        (self.doubts.meant).extend(meant.map(|meant| meant.trim_matches('"').to_owned()));
        diagnostic
    }

    fn is_ambiguity_code(&self, name: &str) -> bool {
        let codes = match &self.model.alphabet {
            alphabet if alphabet.is_nucleotide() => "NRYSWKMBDHV",
            alphabet if alphabet.kind == AlphabetKind::Protein => "XBZJ",
            _ => "",
        };
        name.len() == 1 && codes.contains(name) && !self.names.states.contains_key(name)
    }

    /// The names that could stand at a place, in order of declaration.
    fn known(&self, wanted: Wanted) -> Vec<&str> {
        let states = self.model.states.iter();
        let symbols = self.model.alphabet.symbols.iter().map(String::as_str);
        let variables = self.scope.names();
        let sets = (self.scope.names()).filter(|it| self.model.spelling.sets.contains(*it));
        let known: Vec<&str> = match wanted {
            Wanted::State => states.map(|state| &*state.name).chain(sets).collect(),
            Wanted::StateOrLabel => states.flat_map(|it| [&*it.name, &it.label]).collect(),
            Wanted::Symbol => symbols.chain(sets).collect(),
            Wanted::SymbolOrEmission => {
                chain!(symbols, self.names.emission_names(), sets).collect()
            }
            Wanted::Number | Wanted::Index => variables.collect(),
            Wanted::Set => sets.collect(),
            Wanted::Emission => self.names.emission_names().collect(),
            Wanted::Track => self.model.tracks.iter().map(|it| &*it.name).collect(),
        };
        known.into_iter().unique().collect()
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
        let indexes = self.model.spelling.indexes.iter();
        let symbols = indexes.filter(|_| wanted == Wanted::Index);
        let alike = known.iter().filter(|it| it.contains('[') == has_indexes);
        let candidates = alike.map(|it| base(it)).chain(symbols.map(String::as_str));

        let meant = nearest(&name.text, candidates.chain(keywords.iter().copied()))
            .or(keywords.contains(&synonym).then_some(synonym))?;
        let meant = match wanted {
            _ if keywords.contains(&meant) && !known.contains(&meant) => meant.to_owned(),
            Wanted::Symbol | Wanted::SymbolOrEmission => spell_symbol(meant).into_owned(),
            _ => spell_name(meant).into_owned(),
        };
        (meant != self.text(&name.span)).then_some(meant)
    }

    /// What a name is declared as, with its article.
    pub(super) fn kind_of(&self, name: &str) -> Option<&'static str> {
        let variable = self.scope.get(name).map(|variable| variable.value.kind());
        let kinds = [
            (self.names.states.contains_key(name), "a state"),
            (self.names.symbols.contains_key(name), "a symbol"),
            (self.names.emissions.contains_key(name), "an emission"),
            (variable.is_some(), variable.unwrap_or_default()),
            (self.names.tracks.contains_key(name), "a track"),
            (self.names.labels.contains_key(name), "a label"),
        ];
        kinds.into_iter().find_map(|(is, kind)| is.then_some(kind))
    }
}
