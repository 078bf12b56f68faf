//! Families, mixtures and tied numbers as source text.

use super::comments::Comments;
use super::document::Document;
use super::numbers::{self, Digits, SMALL, kept, trained};
use crate::diagnostic::Edit;
use crate::families::{Family, Parameter};
use crate::model::{Assignment, Component, Role, SourceModel};
use crate::syntax::tree::{self, Form, each_statement};
use crate::syntax::walk::{Node, walk};
use crate::tables::TrackKind;
use crate::train::layout::Layout;
use crate::train::owner::Owner;
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap};

/// Writes the distributions of one document's tracks.
struct Writer<'a> {
    document: &'a Document,
    /// Each distribution in the text, by where its form ends.
    written: HashMap<usize, &'a tree::Distribution>,
}

/// The edits that give the `changed` tracks and tied numbers their values in `model`.
pub fn edits(
    document: &Document,
    layout: &Layout,
    model: &SourceModel,
    changed: &[Owner],
) -> Vec<Edit> {
    let mut written = HashMap::new();
    each_statement(&document.file.statements, &mut |statement| {
        walk(statement, &mut |node| {
            if let Node::Distribution(distribution) = node {
                written.insert(distribution.form_span.end, distribution);
            }
        })
    });
    let writer = Writer { document, written };
    let assignments = model.assignments.iter().map(|it| (it.distribution, it));
    let assignments: HashMap<_, _> = assignments.collect();
    let (mut edits, values) = (BTreeMap::new(), layout.read(model));
    let mut of_tied_rows = layout.tied_rows.iter().flat_map(|it| &values[it.0.clone()]);
    // A tiny `rest` is a difference of tied numbers, which then need all their digits.
    let has_tiny_rest = of_tied_rows.any(|&it| it < SMALL);
    // A whole distribution comes before its components, and holds their text.
    for &owner in changed {
        let (span, text) = match owner {
            Owner::Tied(index) => {
                let tied = &model.tied[index];
                let is_exact = has_tiny_rest || tied.value.abs() > 1.0 / SMALL;
                let number = if is_exact { exact } else { trained };
                (&tied.span, number(tied.value))
            }
            Owner::Weights(at) => {
                let text = writer.distribution(model, assignments[&at], trained);
                (&model.distributions[at].span, text)
            }
            Owner::Parameters(at, component)
                if !edits.contains_key(&model.distributions[at].span.start) =>
            {
                let own = &model.distributions[at].components[component];
                let tracks = assignments[&at].tracks.len();
                (&own.span, writer.component(own, tracks, trained))
            }
            _ => continue,
        };
        edits.insert(span.start, Edit::new(span, text));
    }
    edits.into_values().collect()
}

/// What the null model gives the tracks, with numbers alone, if training changed something that it
/// shares with a state.
pub fn null(document: &Document, model: &SourceModel) -> Option<String> {
    let before = &document.model;
    let assignments = (before.null_assignments.iter()).map(|&it| &before.assignments[it as usize]);
    let is_changed =
        |at: usize| before.distributions[at].compiled() != model.distributions[at].compiled();
    let has_new_table = |at: usize| before.emissions[at].table != model.emissions[at].table;
    let has_changed = assignments.clone().any(|it| is_changed(it.distribution))
        || before.null.is_some_and(has_new_table);
    let written = HashMap::new();
    let writer = Writer { document, written };
    let name = |&track: &u32| before.spelling.name(&before.tracks[track as usize].name);
    let entry = |assignment: &Assignment| {
        let names = match &assignment.tracks[..] {
            [only] => name(only),
            all => format!("({})", all.iter().map(name).join(", ")),
        };
        let distribution = writer.distribution(before, assignment, kept);
        format!("{names} ~ {distribution}")
    };
    (has_changed && assignments.len() > 0)
        .then(|| format!("{{{}}}", assignments.map(entry).join(", ")))
}

impl Writer<'_> {
    fn distribution(&self, model: &SourceModel, assignment: &Assignment, number: Digits) -> String {
        let source = &self.document.source;
        let own = &model.distributions[assignment.distribution];
        let written = self.written.get(&own.span.end).copied();
        let comments = written.map_or_else(Comments::default, |it| {
            Comments::within(self.document, &own.span, Some(it))
        });
        if let TrackKind::Symbols(alphabet) = &model.tracks[assignment.tracks[0] as usize].kind {
            let as_list = written.is_some_and(|it| matches!(it.form, Form::List(_)));
            return numbers::row(&alphabet.symbols, &own.row, as_list, number, comments);
        }
        let mut keys = own.components.iter().map(|component| {
            let text = self.component(component, assignment.tracks.len(), number);
            let written = self.written.get(&component.span.end);
            let is_fixed = component.family != Family::PointMass
                && component.roles.iter().all(|&it| it == Role::Fixed);
            match written.filter(|_| is_fixed) {
                Some(_) => format!("fixed {}", &source[component.span.clone()]),
                None => text,
            }
        });
        match own.row.len() {
            1 => keys.next().unwrap_or_default(),
            _ => numbers::map(keys.zip(own.row.iter().copied()), number, comments),
        }
    }

    /// A family with its parameters by name. Those that are fixed or tied keep their text.
    fn component(&self, component: &Component, tracks: usize, number: Digits) -> String {
        if component.family == Family::PointMass {
            let value = exact(component.parameters[0]);
            return value.trim_end_matches(".0").to_owned();
        }
        let arguments = match self.written.get(&component.span.end).map(|it| &it.form) {
            Some(Form::Family(_, arguments)) => &arguments[..],
            _ => &[],
        };
        let parameters = component.each_parameter(tracks).enumerate();
        let mut parameters =
            parameters.map(|(place, (Parameter { name, domain }, values, role))| {
                let is_named =
                    |it: &&tree::Argument| it.name.as_ref().is_some_and(|it| it.text == name);
                let own = arguments.iter().find(is_named).or(arguments.get(place));
                let Some(own) = own.filter(|_| role != Role::Free) else {
                    let is_exact = place == 0 && is_narrow(component, tracks);
                    let number = if is_exact { exact } else { number };
                    return format!("{name}: {}", domain.spell(values, number));
                };
                let fixed = if own.fixed { "fixed " } else { "" };
                let value = &self.document.source[own.value.span().clone()];
                format!("{name}: {fixed}{value}")
            });
        let name = component.family.signature().name;
        format!("{name}({})", parameters.join(", "))
    }
}

/// Whether a family is so narrow beside its mean that the mean needs all its digits.
fn is_narrow(component: &Component, tracks: usize) -> bool {
    let (means, widths) = component.parameters.split_at(tracks);
    let is_matrix = component.family == Family::MvNormal;
    let sd = |&width: &f64| if is_matrix { width.sqrt() } else { width };
    let sds = widths.iter().step_by(tracks + 1).map(sd);
    sds.zip(means).any(|(sd, mean)| sd < SMALL * mean.abs())
}

fn exact(value: f64) -> String {
    format!("{value:?}")
}
