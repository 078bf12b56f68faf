//! The pieces of source text that every importer writes. The formatter lays them out.

use crate::syntax::{quote, spell_symbol};
use crate::tables::{Alphabet, AlphabetKind, Unknown};
use itertools::Itertools;
use std::collections::HashMap;
use std::fmt::Display;

/// A comment line that cannot run over into the model.
pub fn comment(text: &str) -> String {
    format!("# {}", printable(text))
}

/// A text with spaces for its control characters.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The shortest digits that read back as the same number.
pub fn number(value: f64) -> String {
    let digits = format!("{value:?}");
    digits.strip_suffix(".0").unwrap_or(&digits).to_owned()
}

/// `[0.2, 0.8]`
pub fn list(values: impl IntoIterator<Item = f64>) -> String {
    format!("[{}]", values.into_iter().map(number).format(", "))
}

/// `{a, b}`
pub fn set(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("{{{}}}", items.into_iter().format(", "))
}

/// `{a: 0.2, b: 0.8}`, without the keys of probability 0. They are spelled already.
pub fn map(entries: impl IntoIterator<Item = (impl Display, f64)>) -> String {
    let entries = entries.into_iter().filter(|&(_, value)| value != 0.0);
    set(entries.map(|(key, value)| format!("{key}: {}", number(value))))
}

/// An emission with memory, from its spelled contexts and rows.
pub fn table(order: usize, rows: impl IntoIterator<Item = (String, String)>) -> String {
    let line = |(context, row)| format!("    {context}: {row}\n");
    let rows: String = rows.into_iter().map(line).collect();
    format!("order {order} {{\n{rows}}}")
}

/// Groups of lines, with a blank line between them.
pub fn paragraphs(groups: impl IntoIterator<Item = Vec<String>>) -> String {
    let groups = groups.into_iter().filter(|lines| !lines.is_empty());
    groups.map(|lines| lines.join("\n") + "\n").join("\n")
}

/// The built-in alphabet that has these symbols in this order, or else one of its own.
pub fn alphabet_of(symbols: Vec<String>) -> Alphabet {
    let mut built_in = [Alphabet::dna(), Alphabet::rna(), Alphabet::protein()].into_iter();
    let found = built_in.find(|alphabet| alphabet.symbols == symbols);
    found.unwrap_or_else(|| Alphabet::custom(symbols, Unknown::Nothing))
}

/// The `alphabet` statement.
pub fn alphabet(alphabet: &Alphabet) -> String {
    format!("alphabet {}", symbols(alphabet))
}

/// What follows `alphabet`, or the `:` of a track of symbols.
pub fn symbols(alphabet: &Alphabet) -> String {
    // `other` adds its symbol at the end.
    let is_last_other = alphabet.size() > 1 && alphabet.other() == Some(alphabet.any() - 1);
    let listed = &alphabet.symbols[..alphabet.size() - usize::from(is_last_other)];
    let symbols = match alphabet.kind {
        AlphabetKind::Dna => "dna".into(),
        AlphabetKind::Rna => "rna".into(),
        AlphabetKind::Protein => "protein".into(),
        AlphabetKind::Custom => set(listed.iter().map(|symbol| spell_symbol(symbol))),
    };
    match &alphabet.unknown {
        Unknown::Nothing => symbols,
        Unknown::Token(token) => format!("{symbols} unknown {}", quote(token)),
        Unknown::EveryUnlisted => format!("{symbols} unknown _"),
        Unknown::Other(code) => format!("{symbols} other {}", spell_symbol(alphabet.spell(*code))),
    }
}

/// What a state emits on the tracks, from the text before and after each `~`.
pub fn assignments(assignments: Vec<(String, String)>) -> String {
    let mut lines = assignments.iter().map(|(to, it)| format!("{to} ~ {it}"));
    match assignments.len() {
        2.. => format!("{{\n{}\n}}", lines.join("\n")),
        _ => set(lines),
    }
}

/// A keyword and a space, or nothing.
pub fn word(keyword: &str, present: bool) -> String {
    match present {
        true => format!("{keyword} "),
        false => String::new(),
    }
}

/// The names that are in use, each with the last number that was added to it.
#[derive(Default)]
pub struct Names(HashMap<String, usize>);

impl Names {
    pub fn reserve(&mut self, names: impl IntoIterator<Item = impl Into<String>>) {
        (self.0).extend(names.into_iter().map(|name| (name.into(), 1)));
    }

    /// `name`, or else the first of `name_2`, `name_3`, … that is free. It is in use from then on.
    pub fn unique(&mut self, name: &str) -> String {
        let mut candidate = name.to_owned();
        while self.0.contains_key(&candidate) {
            let number = self.0.get_mut(name).expect("the first candidate is taken");
            *number += 1;
            candidate = format!("{name}_{number}");
        }
        self.0.insert(candidate.clone(), 1);
        candidate
    }
}
