//! The emissions of a [`Document`] as source.

use super::document::{AllOr, Distribution, Document, Emits, OneOrMany, Part, Row, Table, Term};
use super::tied;
use super::tracks::{self, Spelled};
use crate::diagnostic::catalogue::shown;
use crate::import::problem::Result;
use crate::import::source::{self, word};
use crate::syntax::{spell_state, spell_symbol};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// Up to this many symbols, a row reads better with its keys than as a list.
const FEW_SYMBOLS: usize = 8;

pub struct Emissions<'a> {
    document: &'a Document,
    tables: HashMap<&'a str, &'a Emits>,
    parts: HashMap<&'a str, &'a Vec<Part>>,
    distributions: HashMap<&'a str, &'a OneOrMany<Vec<Distribution>>>,
    /// The text of each shared emission met so far.
    shared: HashMap<String, String>,
    /// Their `emission` statements.
    pub declarations: Vec<String>,
}

impl<'a> Emissions<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            tables: document.emissions.iter().collect(),
            parts: document.parts.iter().collect(),
            distributions: document.distributions.iter().collect(),
            shared: HashMap::new(),
            declarations: Vec::new(),
        }
    }

    /// What follows `emits` in a state's declaration.
    pub fn of(&mut self, state: &str) -> Result<String> {
        let in_state = |message| format!("the state {} {message}", shown(state)).into();
        self.chain(state).map_err(in_state)
    }

    /// The `null` statement.
    pub fn null(&mut self) -> Result<Option<String>> {
        let (null, null_distributions) = (&self.document.null, &self.document.null_distributions);
        let symbols = null.as_ref().map(|it| self.table(it, &Part::default()));
        if symbols.is_none() && null_distributions.is_empty() {
            return Ok(None);
        }
        let text =
            (symbols.transpose()).and_then(|symbols| self.with_tracks(symbols, null_distributions));
        let text = text.map_err(|message| format!("`null` {message}"))?;
        Ok(Some(format!("null {text}")))
    }

    fn chain(&mut self, state: &str) -> Spelled {
        let symbols = match self.document.alphabet[..] {
            [] if self.tables.contains_key(state) => {
                return Err("has `emissions`, but there is no `alphabet`".into());
            }
            [] => Vec::new(),
            _ => self.symbol_parts(state)?,
        };
        let tracks = match self.distributions.get(state).copied() {
            Some(OneOrMany::One(only)) => std::slice::from_ref(only),
            Some(OneOrMany::Many(parts)) => parts,
            None if self.document.tracks.0.is_empty() => &[],
            None => return Err("has nothing in `distributions`".into()),
        };
        if !(symbols.is_empty() || tracks.is_empty() || symbols.len() == tracks.len()) {
            return Err("needs one list in `distributions` for each of its tables".into());
        }
        let parts = (0..symbols.len().max(tracks.len())).map(|part| {
            let own = tracks.get(part).map_or(&[][..], |it| it);
            self.with_tracks(symbols.get(part).cloned(), own)
        });
        parts.process_results(|mut parts| parts.join("\n    then "))
    }

    /// One part: its symbols, its tracks or both.
    fn with_tracks(&mut self, symbols: Option<String>, distributions: &[Distribution]) -> Spelled {
        let mut assignments = Vec::new();
        for distribution in distributions {
            let mut text = tracks::distribution(distribution)?;
            if let Some(name) = &distribution.shared {
                text = self.share(name, text)?;
            }
            assignments.push((tracks::names(distribution)?, text));
        }
        Ok(match symbols {
            Some(symbols) if assignments.is_empty() => symbols,
            Some(symbols) => format!("{symbols} with {}", source::assignments(assignments)),
            None => source::assignments(assignments),
        })
    }

    fn symbol_parts(&mut self, state: &str) -> std::result::Result<Vec<String>, String> {
        let tables = match self.tables.get(state).copied() {
            Some(Emits::One(table)) => std::slice::from_ref(table),
            Some(Emits::Chain(tables)) if !tables.is_empty() => tables,
            _ => return Err("has nothing in `emissions`".into()),
        };
        let parts = self.parts.get(state).copied();
        if parts.is_some_and(|parts| parts.len() != tables.len()) {
            return Err("needs one entry in `parts` for each of its tables".into());
        }
        let plain = Part::default();
        let parts = parts.into_iter().flatten().chain(std::iter::repeat(&plain));
        let texts = tables.iter().zip(parts);
        texts.map(|(table, part)| self.part(table, part)).collect()
    }

    fn part(&mut self, table: &Table, part: &Part) -> Spelled {
        let mut text = self.table(table, part)?;
        if let Some(name) = &part.shared {
            text = self.share(name, text)?;
        }
        if !part.except.is_empty() {
            let words = source::set(part.except.iter().map(|word| spell_symbol(word)));
            text += &format!(" except {words}");
        }
        Ok(text)
    }

    /// Declares an emission at its first use, and returns its name.
    fn share(&mut self, name: &str, text: String) -> Spelled {
        let spelled = spell_state(name, &self.document.alphabet);
        match self.shared.get(name) {
            Some(first) if *first == text => {}
            Some(_) => return Err(format!("differs from others that share {}", shown(name))),
            None => {
                self.declarations
                    .push(format!("emission {spelled} = {text}"));
                self.shared.insert(name.into(), text);
            }
        }
        Ok(spelled.into())
    }

    fn table(&self, table: &Table, part: &Part) -> Spelled {
        let fixed_rows: HashSet<&str> = match &part.fixed {
            AllOr::Only(contexts) => contexts.iter().map(String::as_str).collect(),
            AllOr::All(_) => HashSet::new(),
        };
        let tied: HashMap<_, _> = part.tied.iter().collect();
        let text = match table {
            Table::Row(row) => {
                let as_list = !part.words && row.0.len() > FEW_SYMBOLS;
                word("words", part.words) + &self.row(row, as_list, tied.get("").copied())?
            }
            Table::Contexts(rows) => {
                let order = rows.keys().next().map_or(0, |context| self.length(context));
                let mut lines = Vec::new();
                for (context, row) in rows.iter() {
                    let row = self.row(row, true, tied.get(context).copied())?;
                    let fixed = word("fixed", fixed_rows.contains(context));
                    lines.push((spell_symbol(context).into(), fixed + &row));
                }
                source::table(order, lines)
            }
        };
        Ok(word("fixed", part.fixed == AllOr::All(true)) + &text)
    }

    /// The number of symbols in a context.
    fn length(&self, context: &str) -> usize {
        let symbols = &self.document.alphabet;
        match symbols.iter().all(|symbol| symbol.chars().count() == 1) {
            true => context.chars().count(),
            false if symbols.iter().any(|symbol| symbol == context) => 1,
            false => context.split_whitespace().count(),
        }
    }

    fn row(&self, row: &Row, as_list: bool, tied: Option<&Vec<Term>>) -> Spelled {
        let spell = |key: &str| spell_symbol(key).into_owned();
        if let Some(terms) = tied {
            Ok(tied::row(terms, &self.document.alphabet, spell))
        } else if row.iter().all(|(_, &p)| p == 0.0) {
            Err("has a row of emissions with nothing above 0".into())
        } else if as_list && row.keys().eq(&self.document.alphabet) {
            Ok(source::list(row.iter().map(|(_, &p)| p)))
        } else {
            Ok(source::map(row.iter().map(|(key, &p)| (spell(key), p))))
        }
    }
}
