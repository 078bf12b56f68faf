//! The names given to `--only`.

use super::Failure;
use crate::diagnostic::nearest;
use crate::runtime::segments::{Report, Segmenter};
use crate::tables::Tables;

/// How many names an error lists.
const SHOWN_NAMES: usize = 12;

/// What to report, and which of its names `--only` keeps.
pub struct Selection<'t> {
    pub segmenter: Segmenter<'t>,
    /// One flag for each of [`Segmenter::names`].
    pub kept: Vec<bool>,
}

impl<'t> Selection<'t> {
    /// Takes the first of `reports` that has every name in `only`.
    pub fn new(tables: &'t Tables, reports: &[Report], only: &[String]) -> Result<Self, Failure> {
        let mut known = Vec::new();
        for &report in reports {
            let segmenter = Segmenter::new(tables, report);
            let names = segmenter.names();
            if let Some(only) = resolve(only, names) {
                let kept = names
                    .iter()
                    .map(|name| only.is_empty() || only.contains(name));
                return Ok(Self {
                    kept: kept.collect(),
                    segmenter,
                });
            }
            known.extend_from_slice(names);
        }
        Err(Failure::Fault(explain(tables, reports, only, &known)))
    }
}

/// Commas separate names, except in a name such as `X[1,2]`.
fn split<'a>(only: &'a [String], names: &[&str]) -> Vec<&'a str> {
    let separates = |text: &str| !names.contains(&text);
    (only.iter())
        .flat_map(|text| text.splitn(if separates(text) { usize::MAX } else { 1 }, ','))
        .collect()
}

fn resolve<'a>(only: &'a [String], names: &[&str]) -> Option<Vec<&'a str>> {
    Some(split(only, names)).filter(|only| only.iter().all(|name| names.contains(name)))
}

fn explain(tables: &Tables, reports: &[Report], only: &[String], known: &[&str]) -> String {
    let Some(name) = split(only, known)
        .into_iter()
        .find(|name| !known.contains(name))
    else {
        return "--only takes labels or feature types, but not both".into();
    };
    let kind = match reports {
        [Report::States] => "state",
        _ if tables.features.is_empty() => "label",
        _ => "feature type or label",
    };
    let advice = if tables.states.iter().any(|state| state.name == name) {
        "add --states to report states".into()
    } else if let Some(near) = nearest(name, known.iter().copied()) {
        format!("did you mean `{near}`?")
    } else {
        let more = if known.len() > SHOWN_NAMES {
            ", …"
        } else {
            ""
        };
        format!(
            "it has {}{more}",
            known[..known.len().min(SHOWN_NAMES)].join(", ")
        )
    };
    format!("--only: the model has no {kind} `{name}`; {advice}")
}
