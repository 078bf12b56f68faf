//! A first model for a file of data, as `hmmc new --data` writes it.
//!
//! The data choose the alphabet or the tracks, and a family for each track. They choose no
//! numbers: training does that.

mod choice;
mod source;
mod text;

use crate::api::Model;
use crate::diagnostic::catalogue::{listed, shown};
use crate::error::Error;
use crate::formats::table::{
    Bin, Profile, ReadOptions, Survey, Surveyed, TrackFile, VALUE, is_bed, is_bigwig, survey,
};
use choice::{Kind, Observed};
use source::Plan;
use std::path::{Path, PathBuf};

const USUAL_STATES: usize = 2;
/// A label column with more values than this is probably the wrong column.
const MOST_STATES: usize = 1000;

/// The options of `hmmc new --data`.
#[derive(Clone, Debug, Default)]
pub struct SketchOptions {
    /// A table or a file of sequences. There may be none if `read` has the files of tracks.
    pub data: Option<PathBuf>,
    /// The columns to model. By default, all that look like observations.
    pub columns: Vec<String>,
    /// The number of states, unless `read` has a label column. The default is 2.
    pub states: Option<usize>,
    /// Of these, `by`, `label_column`, `tracks` and `bin` count.
    pub read: ReadOptions,
}

/// A model that is ready to be trained.
pub struct Sketch {
    pub source: String,
    /// What was chosen and what was left out, a sentence each.
    pub notes: Vec<String>,
    /// The command that trains it.
    pub command: String,
}

/// Sketches a model, which will be saved as `file`.
pub fn sketch(name: &str, file: &Path, options: &SketchOptions) -> Result<Sketch, Error> {
    let states = options.states.unwrap_or(USUAL_STATES);
    if !(1..=MOST_STATES).contains(&states) {
        let cause = format!("--states must be from 1 to {MOST_STATES}");
        return Err(Error::Usage(cause));
    }
    let mut plan = Plan::default();
    if let Some(path) = &options.data {
        let in_file = |cause: String| Error::in_file(path, cause);
        if is_bigwig(path) {
            let (name, path) = (VALUE.into(), path.clone());
            plan.tracks.push(of_track_file(&TrackFile { name, path })?);
        } else {
            match survey(path, &options.columns, &options.read)? {
                Surveyed::Table(table) => add_table(&mut plan, &table, options).map_err(in_file)?,
                Surveyed::Text(text) => {
                    let symbols = text::symbols(text).map_err(Error::reading(path))?;
                    let none = || in_file("there are no symbols or rows".into());
                    plan.alphabet = Some(symbols.ok_or_else(none)?);
                }
            }
        }
    } else if options.read.tracks.is_empty() || options.read.names_a_column() {
        let cause = "a sketch needs --data FILE, or only --track files";
        return Err(Error::Usage(cause.into()));
    }
    for file in &options.read.tracks {
        plan.tracks.push(of_track_file(file)?);
    }
    let command = plan.command(file, options.data.as_deref(), &options.read);
    let source = plan.source(name, states, &command);
    Model::parse_named(&source, file)?;
    Ok(Sketch {
        source: crate::ide::format(&source).unwrap_or(source),
        notes: plan.notes(),
        command,
    })
}

fn add_table(plan: &mut Plan, table: &Survey, options: &SketchOptions) -> Result<(), String> {
    let is_chosen = !options.columns.is_empty() || table.columns.len() == 1;
    let reason = |column| choice::reason_to_leave_out(column, is_chosen, options.read.by.is_some());
    // A counter is taken only if there is nothing else.
    let has_others =
        (table.columns.iter()).any(|it| reason(it).is_none() && !choice::is_counter(it));
    for column in &table.columns {
        let name = shown(&column.name);
        let is_counter = has_others && !is_chosen && choice::is_counter(column);
        let counting =
            || is_counter.then(|| "counts up and starts again, like a day or a trial".into());
        match reason(column).or_else(counting) {
            None => plan.tracks.push(Observed::of(column, table.is_genomic)?),
            Some(reason) if is_chosen => return Err(format!("{name} {reason}")),
            Some(reason) => (plan.left_out).push(format!("{name} is left out: it {reason}.")),
        }
    }
    if table.columns.iter().all(|column| column.cells == 0) && options.read.tracks.is_empty() {
        return Err("there are no values".into());
    }
    if plan.tracks.is_empty() && options.read.tracks.is_empty() {
        return Err(format!(
            "no column looks like observations; choose among {} with --column NAME",
            listed(table.columns.iter().map(|column| &column.name))
        ));
    }
    if let ([only], []) = (&plan.tracks[..], &options.read.tracks[..])
        && let Kind::Symbols(symbols) = &only.kind
    {
        plan.alphabet = Some(symbols.clone());
        plan.column = table.has_header.then(|| only.name.clone());
        plan.tracks.clear();
    }
    if let Some(column) = &options.read.label_column {
        let count = table.labels.len();
        if !(1..=MOST_STATES).contains(&count) {
            return Err(format!(
                "the column {} has {count} different labels, and a sketch needs from 1 to {MOST_STATES}",
                shown(column)
            ));
        }
        let mut labels = table.labels.clone();
        labels.sort_by_key(|label| (label.parse::<i64>().ok(), label.clone()));
        plan.labels = Some((column.clone(), labels));
    }
    Ok(())
}

/// A BED file is a flag. The values of any other file are read as a model of one real track would.
fn of_track_file(file: &TrackFile) -> Result<Observed, Error> {
    let mut profile = Profile::new(&file.name);
    if !is_bed(&file.path) {
        let name = crate::syntax::spell_name(&file.name);
        let model = Model::parse(&format!(
            "track {name}: real\nstate s emits normal\nbegin -> s\ns -> s"
        ))?;
        let options = ReadOptions {
            tracks: vec![file.clone()],
            bin: Some(Bin::Rows),
            ..ReadOptions::default()
        };
        for (index, record) in model.read_all(&[""; 0], &options)?.enumerate() {
            if let Some(rows) = record?.rows() {
                let values = (0..rows.len()).map(|row| model.row_format().value(rows, row, 0));
                values.for_each(|value| profile.push_number(value, index));
            }
        }
    }
    Observed::of(&profile, true).map_err(Error::Input)
}
