//! Tracks along a sequence: posteriors, the Viterbi path, an annotation and the values.
//!
//! Records are added as they are read, and laid end to end. What is kept of them is bounded by the
//! width of the picture, whatever their length.

mod bins;
mod contents;
mod draw;
mod panels;
mod sheet;
mod values;

use crate::annotation::{Annotation, Format};
use crate::api::Model;
use crate::error::Error;
use crate::formats::sequences::{Record, evidence};
use crate::runtime::segments::Report;
use crate::runtime::{Engine, Evidence, NoPath, Path, Rows};
use crate::tables::{Strand, TrackKind};
use bins::{Bins, Digest, Lane};
pub use contents::Plot;
use contents::{Stretch, Tracks};
use panels::Panels;
use std::collections::HashMap;
use std::ops::{ControlFlow, Range};

/// A sequence of up to this many symbols has them written under it.
const MOST_LETTERS: usize = 100;
/// A record is named only if it is at least one part in this many of the whole.
const FINEST_RECORD: usize = 150;

impl<'a> Plot<'a> {
    /// A plot with a panel for each name in `only`, or for all. See [`DecodeOptions`](crate::DecodeOptions).
    pub fn new(
        model: &'a Model,
        report: Option<Report>,
        only: &[String],
        annotation: Option<&'a Annotation>,
    ) -> Result<Self, Error> {
        let reporting = model.reporting(report, Report::Features, only)?;
        let panels = Panels::new(model.tables(), &reporting);
        let annotated = annotation.into_iter().flat_map(|it| &it.records);
        let tracks = model.tables().tracks.iter().enumerate();
        let drawn = tracks.filter(|(_, track)| !matches!(track.kind, TrackKind::Symbols(_)));
        Ok(Self {
            model,
            reporting,
            tracks: panels.list.iter().map(|_| Tracks::default()).collect(),
            panels,
            values: drawn.map(|(index, _)| (index, Bins::default())).collect(),
            coordinates: None,
            annotation,
            annotated: annotated.map(|it| (&*it.name, it)).collect(),
            other_truth: Lane::default(),
            gaps: Lane::default(),
            stretches: Vec::new(),
            letters: Vec::new(),
            records: 0,
            length: 0,
            width: 1,
        })
    }

    /// Decodes some records, and adds them after those before. One without a path is left blank.
    pub fn add(&mut self, records: &[Record]) -> Result<Vec<Result<(), NoPath>>, Error> {
        let starts = Vec::from_iter(records.iter().map(|record| self.make_room(record)));
        let evidence = evidence(records);
        // Each position is run twice: for its posteriors, and for its path.
        let paths = self.model.run(&evidence, 0.5, |engine, _| {
            self.add_posteriors(engine, &evidence, &starts);
            Ok(engine.viterbi_unscored(&evidence))
        })?;
        let add = |((record, path), start): ((&Record, Result<Path, NoPath>), usize)| {
            self.add_truth(record, start);
            self.add_label_column(record, start);
            self.add_values(record, start);
            path.map(|path| self.add_path(&path, start))
        };
        Ok(records.iter().zip(paths).zip(starts).map(add).collect())
    }

    /// Whether no position has been added.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Whether any interval of the annotation is in the plot.
    pub fn shows_annotation(&self) -> bool {
        !self.other_truth.is_empty() || self.tracks.iter().any(|tracks| !tracks.truth.is_empty())
    }

    /// Returns where the record starts.
    fn make_room(&mut self, record: &Record) -> usize {
        let range = self.length..self.length + record.len();
        (self.records, self.length) = (self.records + 1, range.end);
        while self.length > bins::MOST * self.width {
            self.width *= 2;
            for tracks in &mut self.tracks {
                tracks.posterior.halve();
                tracks.decoded.cover.halve();
                tracks.truth.cover.halve();
            }
            self.other_truth.cover.halve();
            self.gaps.cover.halve();
            self.values.iter_mut().for_each(|(_, bins)| bins.halve());
        }
        self.coordinates = record.coordinates().filter(|_| self.records == 1).cloned();
        if self.length <= MOST_LETTERS {
            let alphabet = &self.model.tables().alphabet;
            let letters = record.symbols.view().iter().map(|it| alphabet.spell(it));
            self.letters.extend(letters.map(str::to_owned));
        }
        self.stretches.push(Stretch {
            name: record.name.clone(),
            range: range.clone(),
            offset: record.offset,
        });
        self.stretches
            .retain(|stretch| stretch.range.len() * FINEST_RECORD >= self.length);
        range.start
    }

    fn add_posteriors(&mut self, engine: &Engine, evidence: &[Evidence], starts: &[usize]) {
        let (groups, members) = (&self.panels.columns.groups, &self.panels.columns.of_sum);
        let width = self.width;
        let digest = |rows: Rows| {
            let start = starts[rows.record] + rows.start;
            Vec::from_iter(members.iter().map(|columns| {
                let value = |row: &[f64]| columns.iter().map(|&column| row[column]).sum();
                let values = rows.values.chunks_exact(groups.count).map(value);
                Digest::new(start, width, values)
            }))
        };
        engine.stream_posteriors(evidence, groups, digest, |digests| {
            (self.tracks.iter_mut().zip(digests))
                .for_each(|(tracks, digest)| tracks.posterior.add(&digest));
            ControlFlow::Continue(())
        });
    }

    fn add_path(&mut self, path: &Path, start: usize) {
        let moved = |range: &Range<usize>| start + range.start..start + range.end;
        let mut covered = 0;
        for piece in path.pieces.iter().chain([&(path.nodes.len()..0)]) {
            (self.gaps).add_range(moved(&(covered..piece.start)), self.width);
            covered = piece.end;
        }
        // For each parent and panel, where the last child so far ends.
        let mut ends = HashMap::new();
        for segment in self.reporting.segmenter().segments(path) {
            if let Some(panel) = self.panels.of_name(segment.name as usize, segment.strand) {
                let (range, lane) = (moved(&segment.range), &mut self.tracks[panel].decoded);
                let joined_to = (segment.parent).and_then(|it| ends.insert((it, panel), range.end));
                lane.add(range, segment.strand, joined_to, self.width);
            }
        }
    }

    fn add_values(&mut self, record: &Record, start: usize) {
        let (Some(rows), format) = (record.rows(), self.model.row_format()) else {
            return;
        };
        for (track, bins) in &mut self.values {
            let values = (0..rows.len()).map(|row| format.value(rows, row, *track));
            bins.add(&Digest::new(start, self.width, values));
        }
    }

    fn add_label_column(&mut self, record: &Record, start: usize) {
        let Some((names, labels)) = record.origin().and_then(|it| it.labels.as_ref()) else {
            return;
        };
        let panel_of = |name: &String| self.panels.of_interval(name, Strand::None);
        let panels = Vec::from_iter(names.iter().map(panel_of));
        for (label, at) in labels.view().iter().zip(start..) {
            if let Some(&Some(panel)) = panels.get(label as usize) {
                self.tracks[panel].truth.add_range(at..at + 1, self.width);
            }
        }
    }

    fn add_truth(&mut self, record: &Record, start: usize) {
        let Some(annotated) = self.annotated.get(&*record.name) else {
            return;
        };
        let is_gff = self.annotation.is_some_and(|it| it.format == Format::Gff);
        let converted = record.coordinates().map(|it| it.convert(annotated));
        let annotated = converted.as_ref().unwrap_or(annotated);
        let place =
            |position: usize| start + position.saturating_sub(record.offset).min(record.len());
        for feature in &annotated.features {
            let lane = match self.panels.of_interval(&feature.name, feature.strand) {
                Some(panel) => &mut self.tracks[panel].truth,
                // A GFF3 file has many types that the model does not know.
                None if is_gff || self.panels.knows(&feature.name) => continue,
                None => &mut self.other_truth,
            };
            let mut last_end = None;
            for span in feature.spans.iter().flat_map(|it| annotated.parts(it)) {
                let range = place(span.start)..place(span.end);
                let joined_to = last_end.replace(range.end).filter(|&it| it <= range.start);
                lane.add(range, feature.strand, joined_to, self.width);
            }
        }
    }
}
