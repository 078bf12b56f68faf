//! Tied rows, from a model to JSON and from JSON to source.

use super::document::Term;
use crate::import::source;
use crate::model::TiedRow;
use crate::syntax::spell_state;
use itertools::Itertools;
use std::collections::HashSet;

/// `names` are those of the tied numbers, and `key` names an entry of the row.
pub fn terms(row: Option<&TiedRow>, names: &[String], key: impl Fn(usize) -> String) -> Vec<Term> {
    let mut terms = Vec::new();
    for term in row.iter().flat_map(|row| &row.terms) {
        let number = term.tied.map_or("rest", |index| &names[index]);
        // `_: p` gives each key the whole number, as an entry for each would.
        let is_each = term.shares.iter().all(|&(_, share)| share == 1.0);
        let size = if is_each { 1 } else { term.shares.len() };
        for group in term.shares.chunks(size) {
            let shares = group.iter().map(|&(at, share)| (key(at), share)).collect();
            let number = number.to_owned();
            terms.push(Term { number, shares });
        }
    }
    terms
}

/// A tied row as source. `spell` writes a key, and `order` has the keys that a list runs over.
pub fn row(terms: &[Term], order: &[String], spell: impl Fn(&str) -> String) -> String {
    let keys = terms.iter().flat_map(|term| term.shares.keys());
    let repeated: HashSet<&str> = keys.duplicates().collect();
    let entry = |term: &Term| {
        let shares = &term.shares.0;
        let share_of = |key: &String| term.shares.get(key).map_or(0.0, |&share| share);
        let key = match &shares[..] {
            [(only, 1.0)] => spell(only),
            // A key may be named only once, but a list may cover it again.
            _ if term.shares.keys().any(|key| repeated.contains(key)) => {
                source::list(order.iter().map(share_of))
            }
            _ => source::map(shares.iter().map(|(key, share)| (spell(key), *share))),
        };
        format!("{key}: {}", number(&term.number))
    };
    source::set(terms.iter().map(entry))
}

/// The name of a tied number, or `rest`, as source.
pub fn number(name: &str) -> String {
    match name {
        "rest" => name.to_owned(),
        _ => spell_state(name, &[]).into_owned(),
    }
}
