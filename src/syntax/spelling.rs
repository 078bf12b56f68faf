//! How names are written in source text.

use super::token::is_word_character;
use itertools::Itertools;
use std::borrow::Cow;

/// Words that name nothing unless they are quoted.
pub const RESERVED: &[&str] = &[
    "begin",
    "end",
    "rest",
    "uniform",
    "stationary",
    "normalize",
    "fixed",
    "order",
    "words",
    "_",
];

/// The words that start a further clause of a state. They carry it on to the line that they start.
pub const CLAUSES: &[&str] = &["label", "then", "except", "times", "with", "lasts"];

/// The words that start a statement.
pub const STATEMENT_KEYWORDS: &[&str] = &[
    "model", "alphabet", "track", "let", "tied", "state", "silent", "visible", "emission", "for",
    "null", "expect", "feature", "mask", "mirror",
];

/// The words that mean something at one place inside a statement, and are names elsewhere.
pub const INNER_KEYWORDS: &[&str] = &[
    "emits",
    "label",
    "lasts",
    "then",
    "except",
    "times",
    "with",
    "mean",
    "unknown",
    "other",
    "in",
    "probability",
    "via",
    "path",
    "from",
    "to",
    "over",
    "excludes",
    "dna",
    "rna",
    "protein",
];

/// What textbooks and other tools call the distribution of the first state.
pub const INITIAL_VECTORS: &[&str] = &[
    "pi",
    "π",
    "init",
    "initial",
    "start",
    "startprob",
    "startprob_",
    "delta",
];

/// A text in quotes, with `"` and `\` escaped.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The text between the quotes, with `\"` and `\\` read. Any other backslash stands for itself.
pub(super) fn unquote(quoted: &str) -> String {
    let mut inner = quoted.chars();
    inner.next();
    inner.next_back();
    let mut text = String::with_capacity(quoted.len());
    let mut characters = inner.peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character == '\\' && matches!(next, '"' | '\\'));
        text.push(escaped.unwrap_or(character));
    }
    text
}

/// Whether a name can be written without quotes.
pub fn is_bare_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(is_word_character)
        && !RESERVED.contains(&name)
}

/// A name as source text: `B`, `"A+"`, `"end"`.
pub fn spell_name(name: &str) -> Cow<'_, str> {
    if is_bare_name(name) {
        name.into()
    } else {
        quote(name).into()
    }
}

/// A symbol, a word or a context as source text. These may also be bare digits.
pub fn spell_symbol(symbol: &str) -> Cow<'_, str> {
    if !symbol.is_empty() && symbol.bytes().all(|byte| byte.is_ascii_digit()) {
        symbol.into()
    } else {
        spell_name(symbol)
    }
}

/// Several symbols as one context or word of an alphabet: `CG`, or `"walk shop"`.
pub fn spell_word(alphabet: &[String], codes: &[u32]) -> String {
    let letters = alphabet.iter().all(|symbol| symbol.chars().count() == 1);
    let mut symbols = codes.iter().map(|&code| &alphabet[code as usize]);
    spell_symbol(&symbols.join(if letters { "" } else { " " })).into_owned()
}

/// A state, a label or an emission as source text, given the symbols of its model: `M[3]`,
/// `plus[A]`, `"A+"`.
pub fn spell_state<'a>(name: &'a str, alphabet: &[String]) -> Cow<'a, str> {
    let is_index = |index: &str| {
        is_whole_number(index)
            || is_bare_name(index) && alphabet.iter().any(|symbol| symbol == index)
    };
    match split_indexes(name) {
        Some((_, indexes)) if indexes.split(',').all(is_index) => name.replace(',', ", ").into(),
        _ => spell_name(name),
    }
}

/// The bare name and the indexes of a name such as `X[1,2]`.
pub fn split_indexes(name: &str) -> Option<(&str, &str)> {
    let parts = name.strip_suffix(']')?.split_once('[');
    parts.filter(|(base, _)| is_bare_name(base))
}

/// Whether an index is a number, written as output writes it.
pub fn is_whole_number(index: &str) -> bool {
    (index.parse::<i32>()).is_ok_and(|number| number.to_string() == index)
}

/// The power of ten of a number's last written digit: -2 for `0.25`, -8 for `4.6e-7`.
pub fn last_digit(number: &str) -> i32 {
    let (digits, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let decimals = digits
        .split_once('.')
        .map_or(0, |(_, decimals)| decimals.len());
    (exponent.parse::<f64>().unwrap_or(0.0) - decimals as f64) as i32
}

/// Words that people put before a block of statements that need none.
pub const WRAPPERS: &[&str] = &["model", "hmm", "states", "emissions", "transitions"];

pub const CONDITIONS: &[&str] = &["if", "else", "while"];
