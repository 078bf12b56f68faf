//! The tracks of a [`Document`](super::Document) and their distributions, as source.

use super::document::{AllOr, Distribution, Document, Kind};
use super::tied;
use crate::diagnostic::catalogue::shown;
use crate::import::source::{self, word};
use crate::syntax::{is_bare_name, spell_state, spell_symbol};
use itertools::Itertools;
use serde_json::Value;

/// Source text, or the end of a sentence on what is wrong with its owner.
pub type Spelled = Result<String, String>;

/// The `track` statements.
pub fn declarations(document: &Document) -> Vec<String> {
    let declare = |(name, kind): (&str, &Kind)| {
        let kind = match kind {
            Kind::Numbers(keyword) => spell_symbol(keyword).into_owned(),
            Kind::Symbols(symbols) => source::symbols(&symbols.read()),
        };
        format!("track {}: {kind}", spell_state(name, &[]))
    };
    document.tracks.iter().map(declare).collect()
}

/// What stands before `~`.
pub fn names(distribution: &Distribution) -> Spelled {
    let mut names = distribution.tracks.iter().map(|it| spell_state(it, &[]));
    match distribution.tracks.len() {
        0 => Err("has a distribution without `tracks`".into()),
        1 => Ok(names.collect()),
        _ => Ok(format!("({})", names.join(", "))),
    }
}

/// What stands after `~`.
pub fn distribution(written: &Distribution) -> Spelled {
    let (mixture, symbols) = (&written.mixture, &written.symbols);
    let text = match (&written.family, written.value, &mixture[..], &symbols.0[..]) {
        (Some(family), None, [], []) => call(family, written)?,
        (None, Some(value), [], []) if written.weight.is_some() => source::number(value),
        (None, Some(value), [], []) => source::map([(source::number(value), 1.0)]),
        (None, None, [_, ..], []) => weighted(written)?,
        (None, None, [], [_, ..]) if written.tied_row.is_empty() => {
            source::map(symbols.iter().map(|(symbol, &p)| (spell_symbol(symbol), p)))
        }
        (None, None, [], [_, ..]) => {
            let order: Vec<String> = symbols.keys().map(String::from).collect();
            tied::row(&written.tied_row, &order, |key| spell_symbol(key).into())
        }
        _ => return Err("has a distribution that needs exactly one of `family`, `value`, `mixture` and `symbols`".into()),
    };
    Ok(word("fixed", written.fixed == AllOr::All(true)) + &text)
}

fn weighted(written: &Distribution) -> Spelled {
    let components: Vec<String> = written.mixture.iter().map(distribution).try_collect()?;
    if !written.tied_row.is_empty() {
        let component = |place: &str| place.parse().ok().and_then(|it: usize| components.get(it));
        let mut keys = written.tied_row.iter().flat_map(|term| term.shares.keys());
        if let Some(place) = keys.find(|it| component(it).is_none()).map(shown) {
            return Err(format!("has no component {place} in its mixture"));
        }
        let spell = |place: &str| component(place).cloned().unwrap_or_default();
        return Ok(tied::row(&written.tied_row, &[], spell));
    }
    let weights: Option<Vec<f64>> = written.mixture.iter().map(|it| it.weight).collect();
    let weights = weights.ok_or("has a component of a mixture without its `weight`")?;
    Ok(source::map(components.into_iter().zip(weights)))
}

fn call(family: &str, written: &Distribution) -> Spelled {
    let fixed = match &written.fixed {
        AllOr::Only(names) => &names[..],
        AllOr::All(_) => &[],
    };
    let mut words = written.parameters.keys().chain([family]);
    if let Some(name) = words.find(|name| !is_bare_name(name)).map(shown) {
        return Err(format!("has {name}, which is no family or parameter"));
    }
    let mut marked = written.tied.keys().chain(fixed.iter().map(String::as_str));
    if let Some(name) = marked.find(|name| written.parameters.get(name).is_none()) {
        return Err(format!("has no parameter {} to fix or tie", shown(name)));
    }
    let mut arguments = Vec::new();
    for (name, value) in written.parameters.iter() {
        let tied = written.tied.get(name).map(|it| tied::number(it));
        let Some(value) = tied.or_else(|| numbers(value)) else {
            return Err(format!("has a {} that is not made of numbers", shown(name)));
        };
        let fixed = word("fixed", fixed.iter().any(|it| it == name));
        arguments.push(format!("{name}: {fixed}{value}"));
    }
    Ok(match &arguments[..] {
        [] => family.to_owned(),
        _ => format!("{family}({})", arguments.join(", ")),
    })
}

/// A number, or lists of numbers.
fn numbers(value: &Value) -> Option<String> {
    let Value::Array(items) = value else {
        return value.as_f64().map(source::number);
    };
    let items: Vec<String> = items.iter().map(numbers).collect::<Option<_>>()?;
    Some(format!("[{}]", items.join(", ")))
}
