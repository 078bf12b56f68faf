//! An annotation as a constraint on paths. Paths, labels, states, features and partial annotations
//! all come down to the set of nodes that each position allows.
//!
//! `names` finds what the file's names mean in the model, and `matching` pairs its records with the
//! sequences. `units` then groups the features that stand or fall together, `adjust` tries other
//! readings of them, and `sets` turns them into runs of allowed nodes. For training, `fit` cuts out
//! what no path can follow, `cause` finds out why, and `tally` reports it.

mod adjust;
mod cause;
mod fit;
mod intervals;
mod isoforms;
mod known_path;
mod matching;
mod names;
mod options;
mod probe;
mod sequence;
mod sets;
mod steps;
mod tally;
mod units;

pub use known_path::KnownPath;
#[cfg(feature = "formats")]
pub(crate) use matching::stem as name_stem;
pub use options::{LabelError, LabelOptions, UnknownState, Unnamed};
pub use sequence::Sequence;
pub use tally::{Cases, Cause, LeftOut, LineFate, Reason, Tally};

use super::spans::Span;
use super::walker::{Piece, Walker};
use super::{AnnotatedRecord, Annotation, CDS, Format};
use crate::runtime::{Constraint, Evidence, Run};
use crate::tables::Tables;
use intervals::Intervals;
use matching::Matching;
use names::Names;
use probe::Probe;
use sets::Sets;
use steps::Steps;

/// An annotation, read in the terms of one model. Give it each sequence once.
pub struct Labels<'a> {
    annotation: Annotation,
    options: LabelOptions,
    names: Names,
    steps: Steps,
    probe: Probe<'a>,
    matching: Matching,
    /// The runs of the latest sequences.
    runs: Vec<Run>,
    tally: Tally,
    /// What became of each line of the file.
    fates: Vec<LineFate>,
}

impl<'a> Labels<'a> {
    pub fn new(
        tables: &'a Tables,
        mut annotation: Annotation,
        options: &LabelOptions,
    ) -> Result<Self, LabelError> {
        if let Some(name) = &options.only {
            annotation.adopt_names(&[name]);
            annotation.keep_only(name);
            if annotation.names().is_empty() {
                return Err(LabelError(format!("nothing is named `{name}`")));
            }
        }
        options.rename.iter().for_each(|it| annotation.rename(it));
        let is_of_paths = annotation.format == Format::Path;
        let mut names = Names::default();
        let mut steps = Steps::default();
        let mut sets = Sets::open(tables);
        if is_of_paths {
            steps = Steps::new(&mut sets, &annotation.paths, false)
                .map_err(|it| LabelError(format!("record `{}`: {it}", it.record)))?;
        } else {
            names = Names::new(tables, &mut annotation, options.rename.as_deref())?;
            sets = Sets::new(tables, &names, options.incomplete);
        }
        Ok(Self {
            matching: Matching::new(&annotation),
            fates: vec![LineFate::Ignored; annotation.lines.len()],
            probe: Probe {
                sets,
                walker: Walker::new(tables),
                cds: (names.meaning(CDS)).filter(|_| tables.alphabet.is_nucleotide()),
            },
            tally: Tally {
                is_of_paths,
                ..Tally::default()
            },
            options: options.clone(),
            runs: Vec::new(),
            annotation,
            names,
            steps,
        })
    }

    /// Gives each sequence its constraint, so that a model scores only the paths that fit. One that
    /// is skipped, because the annotation never names it, is `None`.
    pub fn constrain<'s>(
        &'s mut self,
        sequences: &[Sequence<'s>],
    ) -> Result<Vec<Option<Evidence<'s>>>, LabelError> {
        let (mut all, mut ranges) = (Vec::new(), Vec::with_capacity(sequences.len()));
        for sequence in sequences {
            let (first, is_used) = (all.len(), self.label(sequence, None)?);
            match first {
                _ if !is_used => {}
                0 => std::mem::swap(&mut all, &mut self.runs),
                _ => all.append(&mut self.runs),
            }
            ranges.push(is_used.then_some(first..all.len()));
        }
        self.runs = all;
        let constrained = |(sequence, range): (&Sequence<'s>, Option<Span>)| {
            let (sets, runs) = (&self.probe.sets.sets, &self.runs[range?]);
            let constraint = Some(Constraint { sets, runs });
            Some(Evidence {
                constraint,
                ..sequence.evidence
            })
        };
        Ok(sequences.iter().zip(ranges).map(constrained).collect())
    }

    /// Ends the scoring of sequences, and returns warnings of what was not used.
    pub fn finish_scoring(self) -> Result<Vec<String>, LabelError> {
        self.matching.check_any(&self.annotation, &self.options)?;
        let mut warnings = Vec::new();
        // In GFF3, types that the model lacks are the rule.
        let mut names = self.annotation.names().into_iter();
        let unknown = names
            .find(|it| self.annotation.format == Format::Bed && self.names.meaning(it).is_none());
        warnings.extend(unknown.map(|name| {
            format!(
                "`{}` is not a label, a state or a feature type of the model, so its intervals are ignored",
                name.escape_debug()
            )
        }));
        let Cases { count, first } = &self.matching.unnamed;
        if *count > 0 && self.options.unnamed.is_none() {
            let others = match count - 1 {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            warnings.push(format!(
                "skipped record `{first}`{others}, which the annotation never names; \
                 `--unnamed background` scores such records"
            ));
        }
        Ok(warnings)
    }

    /// Labels a sequence for training. `pieces` are its stretches between assembly gaps, and what
    /// must give no counts is cut out of them. Returns the constraint on the rest, and a walker.
    pub(crate) fn fit(
        &mut self,
        sequence: &Sequence,
        pieces: &mut Vec<Piece>,
    ) -> Result<(Constraint<'_>, &mut Walker<'a>), LabelError> {
        let length_of = |pieces: &[Piece]| pieces.iter().map(|it| it.range.len()).sum::<usize>();
        let length = sequence.evidence.len();
        let in_gaps = length - length_of(pieces);
        let before_gap = pieces.first().filter(|it| it.range.start == 0);
        let first_gap = before_gap.map_or(0, |piece| piece.range.end);
        let (is_used, tally) = (self.label(sequence, Some(pieces))?, &mut self.tally);
        if is_used {
            tally.leave_out(LeftOut::Gap, in_gaps, || sequence.describe(first_gap));
        } else {
            tally.leave_out(LeftOut::UnnamedRecord, length, || sequence.name.into());
            tally.unnamed_records.add(1, || sequence.name.into());
            pieces.clear();
        }
        self.tally.symbols += length_of(pieces);
        let (sets, runs) = (&self.probe.sets.sets, &self.runs);
        Ok((Constraint { sets, runs }, &mut self.probe.walker))
    }

    /// Ends the labelling for training, and returns the sets and the tally.
    pub(crate) fn finish(mut self, is_region: bool) -> Result<(Vec<Vec<bool>>, Tally), LabelError> {
        let (annotation, tally) = (&self.annotation, &mut self.tally);
        let matching = &self.matching;
        matching.check_any(annotation, &self.options)?;
        if self.options.unnamed.is_none() {
            matching.check_unnamed(annotation, tally.symbols + tally.symbols_left_out())?;
        }
        let names = annotation.sequence_names().zip(&matching.is_taken);
        for (name, _) in names.filter(|&(_, is_taken)| !is_taken && !is_region) {
            tally.missing_records.add(1, || name.to_owned());
        }
        let records = annotation.records.iter().zip(&matching.is_taken);
        let elsewhere = records.filter(|it| !it.1).flat_map(|it| &it.0.features);
        for feature in elsewhere.filter(|it| self.names.meaning(&it.name).is_some()) {
            (feature.lines.iter()).for_each(|line| self.fates[line - 1] = LineFate::Elsewhere);
        }
        tally.count_lines(&annotation.lines, &self.fates);
        if tally.symbols == 0 || (tally.counted == 0 && tally.unfit() > 0) {
            return Err(LabelError(format!(
                "no feature fits any path of the model; is this the annotation of these sequences?\n{tally}"
            )));
        }
        Ok((self.probe.sets.sets, self.tally))
    }

    /// Finds the runs of a sequence and, if there are `pieces`, fits them. Returns whether the
    /// sequence is to be used.
    fn label(
        &mut self,
        sequence: &Sequence,
        pieces: Option<&mut Vec<Piece>>,
    ) -> Result<bool, LabelError> {
        let (name, blank) = (sequence.name, AnnotatedRecord::default());
        let taken = (self.matching).take(&self.annotation, name, sequence.evidence.len())?;
        let record = match taken {
            Some(index) if self.annotation.format == Format::Path => {
                self.label_path(index, sequence, pieces)?;
                return Ok(true);
            }
            Some(index) => &self.annotation.records[index],
            None if self.options.unnamed == Some(Unnamed::Background) => &blank,
            None => return Ok(false),
        };
        let coordinates = sequence.origin.and_then(|it| it.coordinates.as_ref());
        let converted = coordinates.map(|it| it.convert(record));
        let record = converted.as_ref().unwrap_or(record);
        let intervals = Intervals::new(&mut self.probe, &self.names, record, sequence);
        if let Some(pieces) = pieces {
            intervals.fit(&mut self.probe, pieces, &mut self.tally, &mut self.fates);
            if record.features.is_empty() {
                self.tally.background_records.add(1, || name.to_owned());
            }
        }
        self.runs = intervals.runs;
        Ok(true)
    }

    fn label_path(
        &mut self,
        record: usize,
        sequence: &Sequence,
        pieces: Option<&mut Vec<Piece>>,
    ) -> Result<(), LabelError> {
        let (steps, places) = (self.annotation.paths.steps(record), sequence.places());
        // A path that is as long as a region is the path of the region.
        let steps = match sequence.region_start {
            _ if steps.len() == places.len() => steps,
            Some(_) if steps.len() >= places.end => steps.slice(places),
            _ => {
                let (name, states, symbols) = (sequence.name, steps.len(), places.len());
                return Err(LabelError(format!(
                    "the path of `{name}` has {states} states, but the sequence has {symbols} symbols"
                )));
            }
        };
        self.steps.runs(steps, &mut self.runs);
        if let Some(pieces) = pieces {
            let (probe, tally) = (&mut self.probe, &mut self.tally);
            fit::fit_path(probe, sequence, &self.runs, pieces, tally);
        }
        Ok(())
    }
}
