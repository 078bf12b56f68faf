//! Judging predictions against the truth.

mod genes;
mod levels;
mod names;
mod outcome;
mod paths;
mod scope;
mod tiling;

pub use levels::{Agreement, Level};
pub use outcome::{Evaluation, Row};

use super::features::holds_cds;
use super::spans::Span;
use super::{Annotation, CDS, Feature, Format, GENE, is_transcript};
use crate::error::Error;
use crate::tables::Strand;
use foldhash::HashMap;
use levels::Interval;

/// A file in which fewer than one feature in this many has several spans has no introns, only
/// frameshifts and the like.
const RARELY_SPLICED: usize = 20;

/// What to compare.
#[derive(Clone, Debug, Default)]
pub struct EvalOptions {
    /// Compare only the intervals of this name.
    pub only: Option<String>,
    /// Give every true interval this name, and compare only that.
    pub rename: Option<String>,
    /// Compare only this stretch of this record, 0-based and half-open.
    pub region: Option<(String, Span)>,
}

/// Gives sensitivity and precision for each name at each [`Level`].
pub fn evaluate(
    predicted: Annotation,
    truth: Annotation,
    options: &EvalOptions,
) -> Result<Evaluation, Error> {
    evaluate_sides(predicted, truth, options, false)
}

/// The same for two sides that may be columns of tables, so that messages speak of rows.
pub(crate) fn evaluate_sides(
    mut predicted: Annotation,
    mut truth: Annotation,
    options: &EvalOptions,
    are_tables: bool,
) -> Result<Evaluation, Error> {
    let (mut evaluation, region) = (Evaluation::default(), options.region.as_ref());
    let (only, rename) = (options.only.as_deref(), options.rename.as_deref());
    scope::unlabel_gaps(&mut predicted, &mut truth);
    // `--as` may give one name to runs that touch, which only features keep apart.
    let paths = rename
        .is_none()
        .then(|| paths::take_paths([&mut predicted, &mut truth]));
    predicted.paths_to_features();
    truth.paths_to_features();
    let sources = scope::pair_records(&mut predicted, &mut truth)?;
    let starts = scope::place_paths(&mut predicted, &mut truth, region, are_tables)?;
    let meant = names::settle(&mut predicted, &mut truth, only, rename);
    let has_genes = has_genes([&predicted, &truth]);
    let names = names::compared([&predicted, &truth], meant, has_genes, &mut evaluation)?;
    let moved = match genes::settle_stop_codons(&predicted, &mut truth) {
        0 => None,
        1.. => Some("The true CDS lack their stop codons, so each is made 3 bases longer."),
        _ => Some(
            "The predicted CDS lack their stop codons, so each true one is made 3 bases shorter.",
        ),
    };
    evaluation.notes.extend(moved.map(String::from));
    if let Some(region) = region {
        scope::clip_to_region([&mut predicted, &mut truth], region)?;
    }
    let named_by = |side: usize| sources.iter().map(move |it| it[side].is_some());
    scope::clip_to_listed(&mut truth, &predicted, named_by(0), true, &mut evaluation);
    scope::clip_to_listed(&mut predicted, &truth, named_by(1), false, &mut evaluation);
    let is_tiled = only.or(rename).is_none() && tiling::is_tiled([&predicted, &truth], names.len());
    if let Some(paths) = paths.flatten() {
        let counts = paths::Counts::new(&paths, [&predicted, &truth], &sources, &starts);
        let judge = |name: &str| {
            (
                counts.of(name),
                counts.of(name) == [Agreement::default(); 4],
            )
        };
        evaluation.rows = rows(names, judge, is_tiled, counts.is_of_tags);
        return Ok(evaluation);
    }
    let files = [
        File::new(&predicted, has_genes[0]),
        File::new(&truth, has_genes[1]),
    ];
    let non_coding: usize = files.iter().map(File::non_coding_genes).sum();
    if non_coding > 0 && names.iter().any(|name| names::is_whole_gene(name)) {
        evaluation.notes.push(format!(
            "Genes and transcripts are judged by their CDS. Those that have none are left out: \
             {non_coding}."
        ));
    }
    let judge = |name: &str| (compare(&files, name), has_ends(&files, name));
    evaluation.rows = rows(names, judge, is_tiled, tiling::is_of_tags(&truth));
    Ok(evaluation)
}

/// Whether the features of a name have 3′ ends: they are genes, or no file has them without strands.
fn has_ends(files: &[File; 2], name: &str) -> bool {
    let has_strands = |file: &File| {
        let mut features = file.features(name).peekable();
        features.peek().is_none() || features.any(|it| it.2.strand != Strand::None)
    };
    name == CDS || names::is_whole_gene(name) || files.iter().all(has_strands)
}

/// The accuracy if every position has a name, and then the levels that make sense for each name.
/// `judge` gives a name's agreement at each level, and whether its features have 3′ ends.
fn rows(
    names: Vec<String>,
    judge: impl Fn(&str) -> ([Agreement; 4], bool),
    is_tiled: bool,
    has_short_runs: bool,
) -> Vec<Row> {
    let (is_of_tags, mut rows) = (is_tiled && has_short_runs, Vec::new());
    for name in names {
        let (agreements, has_ends) = judge(&name);
        let makes_sense = |level| match level {
            Level::Base => true,
            Level::ThreePrimeEnd => has_ends && !is_of_tags,
            _ => !is_of_tags,
        };
        let agreements = Level::ALL.into_iter().zip(agreements);
        let row = |(level, agreement)| Row {
            name: name.clone(),
            level,
            agreement,
        };
        rows.extend(agreements.filter(|it| makes_sense(it.0)).map(row));
    }
    let by_position = rows.iter().filter(|row| row.level == Level::Base);
    let overall = Row {
        name: "all".into(),
        level: Level::Accuracy,
        agreement: tiling::overall(by_position.map(|row| row.agreement)),
    };
    rows.splice(..0, is_tiled.then_some(overall));
    rows
}

/// Whether the features of each file are whole. They are not if one file has spliced features, and
/// the other does not say which of its intervals belong together.
fn are_whole(files: [Vec<&Feature>; 2]) -> bool {
    let is_spliced = |it: &[&Feature]| {
        RARELY_SPLICED * it.iter().filter(|it| it.spans.len() > 1).count() > it.len()
    };
    let is_flat = |it: &[&Feature]| !it.is_empty() && !it.iter().any(|it| it.is_grouped());
    !files.iter().any(|it| is_spliced(it)) || !files.iter().any(|it| is_flat(it))
}

/// For each file, whether its CDS stand for its genes and transcripts. Those are then judged
/// without their UTRs, which a prediction seldom has.
fn has_genes(files: [&Annotation; 2]) -> [bool; 2] {
    let coding = files.map(|file| file.features().filter(|it| it.is_cds()).collect::<Vec<_>>());
    let are_genes =
        coding.iter().all(|it| !it.is_empty()) && files.iter().all(|it| it.format != Format::Path);
    let is_linked = (coding.each_ref()).map(|it| it.iter().any(|it| it.parent.is_some()));
    let are_whole = are_whole(coding);
    let has_lines = |side: usize| (files[side].features()).any(|it| names::is_whole_gene(&it.name));
    [0, 1].map(|side| are_genes && (is_linked[side] || (are_whole && !has_lines(side))))
}

/// An annotation, with its features sorted by name.
struct File<'a> {
    annotation: &'a Annotation,
    has_genes: bool,
    /// The record and the index of each feature.
    by_name: HashMap<&'a str, Vec<(usize, usize)>>,
    /// For each record that has CDS or transcripts, the number of each one's gene.
    genes: Vec<Vec<usize>>,
}

impl<'a> File<'a> {
    fn new(annotation: &'a Annotation, has_genes: bool) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for (number, record) in annotation.records.iter().enumerate() {
            for (index, feature) in record.features.iter().enumerate() {
                let places = by_name.entry(&*feature.name).or_default();
                places.push((number, index));
            }
        }
        // Plain BED may hold the exons of a spliced CDS, and those that share an end are no isoforms.
        let is_structured =
            annotation.format == Format::Gff || annotation.features().any(Feature::is_grouped);
        let records = annotation.records.iter().filter(|_| is_structured);
        let genes = Vec::from_iter(records.map(|it| genes::gene_numbers(&it.features)));
        Self {
            annotation,
            has_genes,
            by_name,
            genes,
        }
    }

    fn stands_for(&self, name: &str) -> bool {
        self.has_genes && names::is_whole_gene(name)
    }

    /// The features that give a name its intervals, each with its record and its index.
    fn features(&self, name: &str) -> impl Iterator<Item = (usize, usize, &'a Feature)> {
        let places = (self.by_name).get(if self.stands_for(name) { CDS } else { name });
        let records = &self.annotation.records;
        (places.into_iter().flatten())
            .map(|&(record, index)| (record, index, &records[record].features[index]))
    }

    /// The number of outermost genes and transcripts that [`has_genes`] leaves out.
    fn non_coding_genes(&self) -> usize {
        let records = self.annotation.records.iter().filter(|_| self.has_genes);
        let features = records.flat_map(|it| it.features.iter().zip(holds_cds(&it.features)));
        features
            .filter(|(it, holds)| !holds && it.parent.is_none() && names::is_whole_gene(&it.name))
            .count()
    }
}

/// Compares the features of one name. Strands count if both files have them.
fn compare(files: &[File; 2], name: &str) -> [Agreement; 4] {
    let features = (files.each_ref()).map(|it| Vec::from_iter(it.features(name).map(|it| it.2)));
    let is_stranded = (features.iter()).all(|it| it.iter().any(|it| it.strand != Strand::None));
    let are_whole = names::is_whole_gene(name) || are_whole(features);
    let is_structured = files.iter().all(|file| file.stands_for(name));
    levels::compare(&[0, 1].map(|side| {
        let (file, is_truth) = (&files[side], side == 1);
        // A true gene is found if any isoform is. Each predicted isoform must be right by itself.
        let has_isoforms = name == GENE || (is_truth && (name == CDS || is_transcript(name)));
        let genes = (are_whole && has_isoforms).then_some(&file.genes);
        let mut intervals = Vec::new();
        for (record, index, feature) in file.features(name) {
            let extent = [feature.extent()];
            let spans = match file.stands_for(name) {
                true => &extent,
                false => &feature.spans[..],
            };
            let strand = if is_stranded {
                feature.strand
            } else {
                Strand::None
            };
            let last = if strand == Strand::Minus {
                0
            } else {
                spans.len() - 1
            };
            let circle = file.annotation.records[record].circle;
            intervals.extend(spans.iter().enumerate().map(|(part, span)| Interval {
                record,
                circle: circle.unwrap_or(usize::MAX),
                strand,
                span: span.clone(),
                is_last: part == last || !are_whole,
                is_whole: spans.len() == 1,
                coding: if is_structured { &feature.spans } else { &[] },
                gene: genes.and_then(|it| Some(it.get(record)?[index])),
            }));
        }
        intervals
    }))
}
