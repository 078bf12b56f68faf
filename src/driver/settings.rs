//! `--set NAME=VALUE`: a new value for a `let`, written into the source text.

use crate::diagnostic::catalogue::{listed, shown};
use crate::diagnostic::{Edit, apply, nearest};
use crate::syntax::parse;
use crate::syntax::tree::{Constant, Reference, Statement, StatementKind, all_statements};
use std::str::FromStr;

/// The most models that ranges of settings may stand for.
const MOST_CANDIDATES: usize = 1000;

/// The comment after a `let` whose value is a part of the trained numbers.
pub(crate) const FIXED_BY_TRAINING: &str = "# fixed by training";

/// A new value for a `let` or a `tied` that is outside all loops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub name: String,
    /// A number, a formula or a set. A set's braces may be left out.
    pub value: String,
}

/// A setting that cannot be applied.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(String);

impl FromStr for Setting {
    type Err = SettingError;

    /// Reads `NAME=VALUE`.
    fn from_str(text: &str) -> Result<Self, SettingError> {
        let (name, value) = text.split_once('=').unwrap_or_default();
        let [name, value] = [name, value].map(|part| part.trim().to_owned());
        if name.is_empty() || value.is_empty() {
            return Err(SettingError("write `NAME=VALUE`, as in `k=4`".into()));
        }
        Ok(Self { name, value })
    }
}

impl Setting {
    /// The values of a range of whole numbers, such as `2..6`, with both ends.
    pub fn range(&self) -> Option<std::ops::RangeInclusive<i32>> {
        let (first, last) = self.value.split_once("..")?;
        Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
    }

    /// Every way to give one value to each setting that is a [`range`](Self::range). The other
    /// settings are left out.
    pub fn candidates(settings: &[Self]) -> Result<Vec<Vec<Self>>, SettingError> {
        let mut all = vec![Vec::new()];
        let ranges = settings
            .iter()
            .filter_map(|it| Some((&it.name, it.range()?)));
        for (name, range) in ranges {
            let count = all.len().saturating_mul(range.size_hint().0);
            if !(1..=MOST_CANDIDATES).contains(&count) {
                let cause = format!("ranges must rise, and give at most {MOST_CANDIDATES} models");
                return Err(SettingError(format!("cannot set {}: {cause}", shown(name))));
            }
            let own = range.map(|value| Self {
                name: name.clone(),
                value: value.to_string(),
            });
            let longer = |list: &Vec<Self>| {
                Vec::from_iter(own.clone().map(|it| [&list[..], &[it]].concat()))
            };
            all = all.iter().flat_map(longer).collect();
        }
        Ok(all)
    }
}

/// A model's source with new values in its `let` lines. Of two settings of one name, the later
/// holds. A source with a syntax error comes back as it is, for the compiler to report.
pub fn with_settings(source: &str, settings: &[Setting]) -> Result<String, SettingError> {
    if settings.is_empty() {
        return Ok(source.to_owned());
    }
    let file = parse(source);
    if !file.diagnostics.is_empty() {
        return Ok(source.to_owned());
    }
    let name_of = |name: &Reference| source[name.span.clone()].replace(' ', "");
    let constants = outside_loops(&file.statements);
    let names: Vec<String> = constants.iter().map(|(name, _)| name_of(name)).collect();
    let mut edits = Vec::new();
    for Setting { name, value } in settings.iter().rev() {
        let wanted = name.replace(' ', "");
        let refuse = |cause: String| SettingError(format!("cannot set {}: {cause}", shown(name)));
        if value.contains("..") && !value.contains('"') {
            let cause = "only `train` takes a range, of whole numbers such as `2..6`";
            return Err(refuse(cause.into()));
        }
        let Some(index) = names.iter().position(|name| *name == wanted) else {
            let is_it = |it: &&Statement| matches!(&it.kind, StatementKind::Let { name, .. } if name_of(name) == wanted);
            let is_in_loop = all_statements(&file.statements).iter().any(is_it);
            let is_its_comment = |line: &str| {
                let packed = line.replace(' ', "");
                packed.starts_with(&format!("#let{wanted}="))
            };
            if source.lines().any(is_its_comment) {
                let cause = "its `let` is commented out; if training did that, give --set to the \
                             model that it was trained from";
                return Err(refuse(cause.into()));
            }
            return Err(refuse(why_unknown(&wanted, &names, is_in_loop)));
        };
        let (_, old) = constants[index];
        let new = new_value(old, value).map_err(refuse)?;
        let current = &source[old.span().clone()];
        if is_fixed_by_training(source, old) && new.replace(' ', "") != current.replace(' ', "") {
            return Err(refuse(format!(
                "the model was trained with {}, and its numbers depend on that; give --set to \
                 the model that it was trained from",
                shown(current)
            )));
        }
        edits.push(Edit::new(old.span(), new));
    }
    edits.sort_by_key(|edit| edit.span.start);
    edits.dedup_by_key(|edit| edit.span.start);
    Ok(apply(source, &edits))
}

/// The text that a `let` outside all loops has as its value.
pub fn setting<'a>(source: &'a str, wanted: &str) -> Option<&'a str> {
    let file = parse(source);
    let constants = outside_loops(&file.statements);
    let (_, value) = constants.iter().rfind(|(name, _)| name.is(wanted))?;
    Some(&source[value.span().clone()])
}

pub(crate) fn is_fixed_by_training(source: &str, value: &Constant) -> bool {
    let after = source[value.span().end..].trim_start_matches([' ', '\t']);
    after.starts_with(FIXED_BY_TRAINING)
}

/// The name and the value of each `let` and `tied` that a setting can reach.
pub(crate) fn outside_loops(statements: &[Statement]) -> Vec<(&Reference, &Constant)> {
    let constants = statements.iter().flat_map(|it| match &it.kind {
        StatementKind::Let { name, value } => vec![(name, value)],
        StatementKind::Mirror(body) => outside_loops(&body.statements),
        _ => Vec::new(),
    });
    constants.collect()
}

fn why_unknown(name: &str, names: &[String], is_in_loop: bool) -> String {
    match nearest(name, names.iter().map(String::as_str)).map(shown) {
        _ if is_in_loop => "its `let` is inside a loop".to_owned(),
        Some(meant) => format!("the model has no such `let`; did you mean {meant}?"),
        None if names.is_empty() => "the model has no `let`".to_owned(),
        None => format!("the model has no such `let`, only {}", listed(names)),
    }
}

/// The text for a value, if it is of the same kind as the old one.
fn new_value(old: &Constant, value: &str) -> Result<String, String> {
    let text = match old {
        Constant::Set(_) if !value.starts_with('{') => format!("{{{value}}}"),
        _ => value.to_owned(),
    };
    let line = format!("let x = {text}");
    let file = parse(&line);
    let is_whole = |it: &&Statement| file.diagnostics.is_empty() && it.span.end == line.len();
    let new = file.statements.first().filter(is_whole).map(|it| &it.kind);
    let is_set = |constant: &Constant| matches!(constant, Constant::Set(_));
    // A `let` that names another may hold a set too.
    let is_alias = matches!(old, Constant::Value(expr) if expr.name().is_some());
    let value = shown(value);
    match new {
        Some(StatementKind::Let { value, .. }) if is_set(value) == is_set(old) || is_alias => {
            Ok(text)
        }
        _ if is_set(old) => Err(format!(
            "it is a set, such as `{{a, b}}`, and {value} is not"
        )),
        _ => Err(format!("it is a number, and {value} is not")),
    }
}
