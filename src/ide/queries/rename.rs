//! Every place that a name is written, and the edits that rename it.

use super::analysis::{Analysis, Mention};
use crate::diagnostic::{Edit, Span, apply};
use crate::model::names::{Definition, Kind};
use crate::syntax::tree::{Expect, Name, StatementKind, each_statement};
use crate::syntax::{is_bare_name, quote, spell_name};
use itertools::Itertools;
use std::collections::HashSet;

/// The uses of a name, with the path of each `expect` that passes through it.
pub fn uses(analysis: &Analysis, definition: &Definition) -> Vec<Span> {
    let paths = path_edits(analysis, definition, &format!("{}_", definition.name));
    (definition.uses.iter().cloned())
        .chain(paths.into_iter().map(|edit| edit.span))
        .collect()
}

/// The name at an offset, or why it cannot be renamed.
pub fn renamable(analysis: &Analysis, offset: usize) -> Result<Mention<'_>, String> {
    let mention = analysis
        .mention_at(offset)
        .ok_or("there is no declared name here")?;
    let Definition { kind, name, .. } = mention.definition;
    let is_visible = is_declared_by(analysis, mention.definition, |kind| {
        matches!(kind, StatementKind::Visible(_))
    });
    if *kind == Kind::Symbol || is_visible || *kind == Kind::Member && is_word(analysis, name) {
        return Err(format!(
            "`{name}` is a symbol, which must stay as the sequences spell it"
        ));
    }
    Ok(mention)
}

/// Whether a name is a run of the alphabet's symbols, such as `TAA`.
fn is_word(analysis: &Analysis, name: &str) -> bool {
    let alphabet = analysis.build.alphabet.as_ref();
    alphabet.is_some_and(|it| {
        name.split_inclusive(|_| true)
            .all(|letter| it.symbols.iter().any(|it| it == letter))
    })
}

/// The edits that rename the name at an offset, or why it cannot be done. The new name may be
/// typed with or without its quotes.
pub fn rename(analysis: &Analysis, offset: usize, typed: &str) -> Result<Vec<Edit>, String> {
    let definition = renamable(analysis, offset)?.definition;
    let typed = typed.trim();
    let unquoted = typed.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    let name = unquoted.unwrap_or(typed);
    if name == definition.name {
        return Ok(Vec::new());
    }
    check_name(analysis, definition, name)?;
    let mut edits = Vec::new();
    for renamed in with_namesake(analysis, definition) {
        let spans = renamed.declarations.iter().chain(&renamed.uses);
        edits.extend(spans.map(|span| Edit::new(span, spell_name(name))));
        edits.extend(path_edits(analysis, renamed, name));
    }
    edits.sort_by_key(|edit| edit.span.start);
    edits.dedup();
    check_outcome(analysis, &edits)?;
    Ok(edits)
}

fn check_name(analysis: &Analysis, definition: &Definition, name: &str) -> Result<(), String> {
    if name.is_empty() || name.contains(['\r', '\n']) {
        return Err("a name cannot be empty or hold a line end".into());
    }
    if definition.kind.is_variable() && !is_bare_name(name) {
        return Err(format!(
            "`{name}` cannot name a variable: use letters, digits and `_`, and no reserved word"
        ));
    }
    let scope = |variable: &Definition| match analysis.loop_at(variable.declarations[0].start) {
        Some(around) if variable.kind.is_variable() => around.span.clone(),
        _ => 0..analysis.text.len(),
    };
    let own = scope(definition);
    let clashes = |other: &Definition| match (definition.kind, other.kind) {
        (Kind::State | Kind::Label, Kind::Symbol) => false,
        (Kind::Track, other) | (other, Kind::Track) => other == Kind::Track,
        _ => scope(other).start < own.end && own.start < scope(other).end,
    };
    // A variable with a symbol's name could change what that symbol's uses mean.
    let mut symbols = analysis.build.alphabet.iter().flat_map(|it| &it.symbols);
    if definition.kind.is_variable() && symbols.any(|symbol| symbol == name)
        || (analysis.definitions().iter()).any(|other| other.name == name && clashes(other))
    {
        return Err(format!("the name `{name}` is taken"));
    }
    Ok(())
}

/// Compiles the renamed text, and refuses the rename if that adds an error.
fn check_outcome(before: &Analysis, edits: &[Edit]) -> Result<(), String> {
    let after = Analysis::new(apply(&before.text, edits));
    let known: HashSet<&str> = before.diagnostics().iter().map(|old| old.code).collect();
    let mut errors = after.diagnostics().iter().filter(|new| new.is_error());
    match errors.find(|new| !known.contains(new.code)) {
        Some(error) => Err(format!("that would cause an error: {}", error.message)),
        None => Ok(()),
    }
}

fn is_declared_by(
    analysis: &Analysis,
    definition: &Definition,
    is_it: fn(&StatementKind) -> bool,
) -> bool {
    let mut statements =
        (definition.declarations.iter()).filter_map(|span| analysis.statement_at(span.start));
    statements.any(|statement| is_it(&statement.kind))
}

fn namesake<'a>(analysis: &'a Analysis, of: &Definition, kind: Kind) -> Option<&'a Definition> {
    (analysis.definitions().iter()).find(|other| other.kind == kind && other.name == of.name)
}

/// A state without a label is its own label, so it keeps its name in step with that label's.
fn with_namesake<'a>(analysis: &'a Analysis, definition: &'a Definition) -> Vec<&'a Definition> {
    let has_no_label =
        |kind: &StatementKind| matches!(kind, StatementKind::State(state) if state.label.is_none());
    let state = namesake(analysis, definition, Kind::State);
    match (state, namesake(analysis, definition, Kind::Label)) {
        (Some(state), Some(label)) if is_declared_by(analysis, state, has_no_label) => {
            vec![state, label]
        }
        _ => vec![definition],
    }
}

/// Rewrites the path of each `expect` that names a state or a label.
fn path_edits(analysis: &Analysis, definition: &Definition, new: &str) -> Vec<Edit> {
    // Where a state and a label have one name, a path means the state.
    let is_meant = match definition.kind {
        Kind::State => true,
        Kind::Label => namesake(analysis, definition, Kind::State).is_none(),
        _ => false,
    };
    let steps = (analysis.definitions().iter())
        .filter(|other| matches!(other.kind, Kind::State | Kind::Label));
    let names: HashSet<&str> = steps.map(|step| &*step.name).collect();
    let mut edits = Vec::new();
    each_statement(&analysis.build.syntax.statements, &mut |statement| {
        if let Some(path) = path_of(&statement.kind).filter(|_| is_meant) {
            let renamed = renamed_path(&path.text, &definition.name, new, &names);
            edits.extend((renamed != path.text).then(|| Edit::new(&path.span, quote(&renamed))));
        }
    });
    edits
}

fn path_of(statement: &StatementKind) -> Option<&Name> {
    match statement {
        StatementKind::Expect(Expect::Probability { via, .. }) => via.as_ref(),
        StatementKind::Expect(Expect::Path { path, .. }) => Some(path),
        _ => None,
    }
}

/// A word of a path is a name, perhaps as in `-codon` or `M[3]`, or else a run of names of one
/// character, which needs spaces once one of them is longer.
fn renamed_path(path: &str, old: &str, new: &str, names: &HashSet<&str>) -> String {
    if old.contains(' ') {
        return path.replace(old, new);
    }
    let rename_word = |word: &str| {
        let unsigned = word.strip_prefix('-').unwrap_or(word);
        let base = unsigned.split_once('[').map_or(unsigned, |(base, _)| base);
        let mut spellings = [word, unsigned, base].into_iter();
        match spellings.find(|name| names.contains(name)) {
            Some(name) if name == old => return word.replacen(old, new, 1),
            Some(_) => return word.to_owned(),
            None => {}
        }
        let letters = word.split_inclusive(|_| true);
        let needs_spaces = letters.clone().contains(&old) && new.chars().count() > 1;
        let mut renamed = letters.map(|letter| if letter == old { new } else { letter });
        renamed.join(if needs_spaces { " " } else { "" })
    };
    path.split(' ').map(rename_word).join(" ")
}
