//! Tries each suggested fix, so that none is offered that leads to a new error.

use crate::diagnostic::{Diagnostic, Edit, apply};
use crate::syntax;
use itertools::Itertools;
use std::collections::HashMap;

/// A fix may need this many further fixes of the syntax, which then become part of it.
const MOST_STEPS: usize = 4;

/// `compile` gives the diagnostics of a text, or `None` if there is no time for another trial. The
/// fixes that are left then stay as they are. The words of a fix that fails are kept as advice.
pub fn keep_those_that_work(
    source: &str,
    diagnostics: &mut [Diagnostic],
    mut compile: impl FnMut(&str) -> Option<Vec<Diagnostic>>,
) {
    let errors = diagnostics.iter().filter(|it| it.is_error());
    let before = errors.map(identity).counts();
    for diagnostic in diagnostics.iter_mut().filter(|it| !it.fixes.is_empty()) {
        // The errors that may remain: all but this one.
        let mut others = before.clone();
        (others.entry(identity(diagnostic))).and_modify(|count| *count -= 1);
        let (mut kept, mut advice) = (Vec::new(), None);
        for mut fix in diagnostic.fixes.clone() {
            let once = apply(source, &fix.edits);
            let fixed = with_further_fixes(once.clone(), &others);
            let Some(found) = compile(&fixed) else {
                return;
            };
            if new_error(found, others.clone()).is_some() {
                advice.get_or_insert(fix.title);
                continue;
            }
            if fixed != once {
                fix.edits = vec![Edit::between(source, &fixed, |_| true)];
            }
            kept.push(fix);
        }
        if kept.is_empty() {
            diagnostic.help = diagnostic.help.take().or(advice);
        }
        diagnostic.fixes = kept;
    }
}

/// What stays the same when a fix elsewhere moves a diagnostic.
type Identity = (&'static str, String);

fn identity(diagnostic: &Diagnostic) -> Identity {
    (diagnostic.code, diagnostic.message.clone())
}

/// The first error that is not among the `known`, which has the number of each.
fn new_error(found: Vec<Diagnostic>, mut known: HashMap<Identity, usize>) -> Option<Diagnostic> {
    let mut is_known = |error: &Diagnostic| {
        let left = known.get_mut(&identity(error)).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some()
    };
    found.into_iter().find(|it| it.is_error() && !is_known(it))
}

/// `observations walk, shop` needs both its keyword and its braces.
fn with_further_fixes(mut text: String, known: &HashMap<Identity, usize>) -> String {
    for _ in 0..MOST_STEPS {
        let next = new_error(syntax::parse(&text).diagnostics, known.clone());
        match next.as_ref().and_then(|error| error.fixes.first()) {
            Some(fix) => text = apply(&text, &fix.edits),
            None => break,
        }
    }
    text
}
