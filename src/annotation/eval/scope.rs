//! Which positions of two files are compared.

use super::genes::join_at_origin;
use super::outcome::Evaluation;
use crate::annotation::labels::Cases;
use crate::annotation::spans::{self, Span, WHOLE};
use crate::annotation::{AnnotatedRecord, Annotation, Feature, Format, GAP};
use crate::error::Error;
use crate::runtime::DEFAULT_GAP;
use crate::tables::{CodesRef, each_width};
use foldhash::HashMap;

/// Gives both files the same records in the same order. Returns for each record its index in the
/// predictions and in the truth, if they named it.
pub fn pair_records(
    predicted: &mut Annotation,
    truth: &mut Annotation,
) -> Result<Vec<[Option<usize>; 2]>, Error> {
    let names = predicted.sequence_names().map(String::from);
    let index: HashMap<String, usize> = names.zip(0..).collect();
    let blank = |it: &AnnotatedRecord| AnnotatedRecord {
        name: it.name.clone(),
        ..Default::default()
    };
    let mut sources = Vec::from_iter((0..index.len()).map(|it| [Some(it), None]));
    let blanks = predicted.records.iter().map(blank).collect();
    let known = std::mem::replace(&mut truth.records, blanks);
    for (source, record) in known.into_iter().enumerate() {
        if let Some(&at) = index.get(&record.name) {
            (truth.records[at], sources[at][1]) = (record, Some(source));
        } else {
            predicted.records.push(blank(&record));
            truth.records.push(record);
            sources.push([None, Some(source)]);
        }
    }
    let is_shared = |sources: &[Option<usize>; 2]| !sources.contains(&None);
    if !index.is_empty() && sources.len() > index.len() && !sources.iter().any(is_shared) {
        let [predicted, truth] = [0, index.len()].map(|at| &truth.records[at].name);
        return Err(Error::Input(format!(
            "no sequence name matches: the predictions have `{predicted}` and the truth has `{truth}`"
        )));
    }
    for (called, known) in predicted.records.iter_mut().zip(&mut truth.records) {
        let circle = called.circle.max(known.circle);
        (called.circle, known.circle) = (circle, circle);
        join_at_origin(called);
        join_at_origin(known);
    }
    Ok(sources)
}

/// In paths, `.` stands for no label, unless the predictions have it in a run that is too short for
/// an assembly gap.
pub fn unlabel_gaps(predicted: &mut Annotation, truth: &mut Annotation) {
    let paths = &predicted.paths;
    let has_short_run = |step: usize, record: usize| {
        each_width!(CodesRef, paths.steps(record), steps => {
            let mut runs = steps.chunk_by(PartialEq::eq);
            runs.any(|run| run[0] as usize == step && run.len() < DEFAULT_GAP)
        })
    };
    let gap = paths.used_names().find(|&(_, name)| name == GAP);
    let is_name = gap.is_some_and(|(step, _)| (0..paths.len()).any(|it| has_short_run(step, it)))
        || predicted.features().any(|it| &*it.name == GAP);
    if !is_name {
        for file in [predicted, truth] {
            (file.paths).rename(|name| if name == GAP { "" } else { name }.into());
        }
    }
}

/// Moves a path that is as long as the region to that region, and checks that every path is as
/// long as its sequence. A true path then lists only its labelled positions. Returns for each
/// record where the two paths start.
pub fn place_paths(
    predicted: &mut Annotation,
    truth: &mut Annotation,
    region: Option<&(String, Span)>,
    are_tables: bool,
) -> Result<Vec<[usize; 2]>, Error> {
    let are_paths = [predicted.format, truth.format].map(|it| it == Format::Path);
    let mut starts = vec![[0; 2]; predicted.records.len()];
    let pairs = predicted.records.iter_mut().zip(&mut truth.records);
    for ((called, known), starts) in pairs.zip(&mut starts) {
        let (called_end, known_end) = (end_of(called, are_paths[0]), end_of(known, are_paths[1]));
        if are_paths[0] {
            starts[0] = place_path(called, known_end, region, are_tables)?;
        }
        if are_paths[1] {
            starts[1] = place_path(known, called_end, region, are_tables)?;
            known.listed = spans::merged(known.features.iter().map(Feature::extent));
        }
    }
    Ok(starts)
}

/// How long a sequence is at least, by what a file says of it.
fn end_of(record: &AnnotatedRecord, is_path: bool) -> usize {
    let ends = record.features.iter().map(|feature| feature.extent().end);
    let length = record.listed.first().filter(|_| is_path).map(|it| it.end);
    length.or(record.circle).or(ends.max()).unwrap_or(0)
}

/// Returns where the path starts. `other` is how far the other file reaches.
fn place_path(
    path: &mut AnnotatedRecord,
    other: usize,
    region: Option<&(String, Span)>,
    are_tables: bool,
) -> Result<usize, Error> {
    let (length, places) = match (path.listed.first(), region) {
        (Some(listed), None) => (listed.end, WHOLE),
        (Some(listed), Some((name, places))) if *name == path.name => (listed.end, places.clone()),
        _ => return Ok(0),
    };
    let is_short = length < other.min(places.end) || length < places.start;
    let runs_to_the_end = region.is_some() && places.end == usize::MAX;
    if length == places.len() || (runs_to_the_end && is_short) {
        let spans = path.features.iter_mut().flat_map(|it| &mut it.spans);
        for span in spans.chain(&mut path.listed) {
            *span = span.start + places.start..span.end + places.start;
        }
        return Ok(places.start);
    }
    if is_short {
        let (name, other) = (&path.name, other.max(places.start));
        return Err(Error::Input(match are_tables && region.is_none() {
            true => {
                format!("record `{name}` has {length} rows in one table, and {other} in the other")
            }
            false => format!(
                "a path of `{name}` has {length} states, but the other file reaches position \
                 {other}; if the path is that of a region, give that `--region`"
            ),
        }));
    }
    Ok(0)
}

/// Keeps only a region of both files.
pub fn clip_to_region(
    files: [&mut Annotation; 2],
    (name, places): &(String, Span),
) -> Result<(), Error> {
    if files[0].sequence_names().all(|it| it != name) {
        let cause = format!("--region: neither file has a sequence named `{name}`");
        return Err(Error::Input(cause));
    }
    for record in files.into_iter().flat_map(|file| &mut file.records) {
        let places = (record.name == *name).then(|| places.clone());
        record.clip(places.as_slice());
    }
    Ok(())
}

/// Keeps only what the `other` file covers, if it says what that is. `is_named` tells for each
/// record whether the other file named it.
pub fn clip_to_listed(
    file: &mut Annotation,
    other: &Annotation,
    is_named: impl Iterator<Item = bool>,
    is_truth: bool,
    evaluation: &mut Evaluation,
) {
    // Predictions that list sequences list all that were decoded. A truth may list only some.
    let lists_all = other.format == Format::Path
        || (is_truth && other.records.iter().any(|it| !it.listed.is_empty()));
    let (mut unnamed, mut partly_listed) = (Cases::default(), Cases::default());
    for ((record, other), is_named) in file.records.iter_mut().zip(&other.records).zip(is_named) {
        if !is_named && !record.features.is_empty() {
            unnamed.add(1, || other.name.clone());
        }
        let is_listed = !other.listed.is_empty() || (lists_all && (!is_named || !is_truth));
        if is_listed && record.clip(&other.listed) && is_named {
            partly_listed.add(1, || other.name.clone());
        }
    }
    let (own, others, fate) = match is_truth {
        true => ("truth", "predictions", "count as missed"),
        false => ("predictions", "truth", "count as wrong"),
    };
    let (Cases { count, first }, fate) = (unnamed, if lists_all { "are left out" } else { fate });
    if count > 0 {
        evaluation.warnings.push(format!(
            "{count} of the sequences (first: `{first}`) are in the {own} but not in the {others}; \
             their intervals {fate}"
        ));
    }
    let Cases { count, first } = partly_listed;
    if count > 0 {
        evaluation.notes.push(format!(
            "Only a part of {count} of the sequences (first: `{first}`) is in the {others}, so the \
             rest is left out of the {own}."
        ));
    }
}
