//! Which record of an annotation goes with which sequence.

use super::options::{LabelError, LabelOptions, Unnamed};
use super::tally::Cases;
use crate::annotation::{Annotation, Format};
use foldhash::HashMap;

/// Training asks what unnamed records mean if they hold more than this percentage of the symbols.
const MOST_UNNAMED: usize = 5;

/// The records of an annotation that no sequence has taken yet.
#[derive(Default)]
pub struct Matching {
    pub is_taken: Vec<bool>,
    /// The number of records taken while the sequences came in the same order, and needed no index.
    in_order: usize,
    /// The records of each name, last first.
    index: Option<HashMap<String, Vec<usize>>>,
    /// The sequences that the annotation never names, and their symbols.
    pub unnamed: Cases,
    pub unnamed_symbols: usize,
    /// The first sequence whose name is another spelling of one in the annotation, and that one.
    nearly_named: Option<(String, String)>,
    by_stem: HashMap<String, usize>,
}

impl Matching {
    pub fn new(annotation: &Annotation) -> Self {
        Self {
            is_taken: vec![false; annotation.records.len() + annotation.paths.len()],
            ..Self::default()
        }
    }

    /// The record for a sequence of a name and a length, if there is one.
    pub fn take(
        &mut self,
        annotation: &Annotation,
        name: &str,
        length: usize,
    ) -> Result<Option<usize>, LabelError> {
        let is_next =
            self.in_order < self.is_taken.len() && title(annotation, self.in_order) == name;
        let record = if is_next && self.index.is_none() {
            self.in_order += 1;
            self.in_order - 1
        } else if let Some(records) = self.index(annotation).get_mut(name) {
            records.pop().ok_or_else(|| {
                LabelError(format!(
                    "two records are named `{name}`, and the annotation cannot tell them apart"
                ))
            })?
        } else {
            self.add_unnamed(annotation, name, length);
            return Ok(None);
        };
        self.is_taken[record] = true;
        Ok(Some(record))
    }

    fn index(&mut self, annotation: &Annotation) -> &mut HashMap<String, Vec<usize>> {
        self.index.get_or_insert_with(|| {
            let mut index = HashMap::<_, Vec<_>>::default();
            for (record, &is_taken) in self.is_taken.iter().enumerate().rev() {
                let name = title(annotation, record).to_owned();
                let records = index.entry(name).or_default();
                records.extend((!is_taken).then_some(record));
            }
            index
        })
    }

    fn add_unnamed(&mut self, annotation: &Annotation, name: &str, length: usize) {
        if self.unnamed.count == 0 {
            self.by_stem = annotation.sequence_names().map(stem).zip(0..).collect();
        }
        self.unnamed.add(1, || name.to_owned());
        self.unnamed_symbols += length;
        if let (None, Some(&record)) = (&self.nearly_named, self.by_stem.get(&stem(name))) {
            self.nearly_named = Some((name.to_owned(), title(annotation, record).to_owned()));
        }
    }

    /// Fails if there were sequences, and the annotation named none of them.
    pub fn check_any(
        &self,
        annotation: &Annotation,
        options: &LabelOptions,
    ) -> Result<(), LabelError> {
        let may_be_none = options.unnamed == Some(Unnamed::Background)
            && (self.is_taken.is_empty() || (options.is_share && self.nearly_named.is_none()));
        if self.unnamed.count == 0 || self.is_taken.contains(&true) || may_be_none {
            return Ok(());
        }
        let first = (annotation.sequence_names().next()).ok_or_else(LabelError::empty)?;
        let (sequence, annotated) = (self.nearly_named.clone())
            .unwrap_or_else(|| (self.unnamed.first.clone(), first.to_owned()));
        Err(LabelError(format!(
            "no sequence name matches: the annotation has `{annotated}` and the input has `{sequence}`"
        )))
    }

    /// Fails if the user must say what the unnamed records mean, in an input of so many symbols.
    /// A file that lists its sequences has said that it covers no others.
    pub fn check_unnamed(&self, annotation: &Annotation, symbols: usize) -> Result<(), LabelError> {
        if 100 * self.unnamed_symbols as u64 <= (MOST_UNNAMED as u64) * symbols as u64 {
            return Ok(());
        }
        let mut records = annotation.sequence_names().zip(&self.is_taken);
        if let Some((sequence, annotated)) = &self.nearly_named
            && records.any(|(name, is_taken)| name == annotated && !is_taken)
        {
            return Err(LabelError(format!(
                "the annotation has `{annotated}` where the input has `{sequence}`; give them one \
                 name, or add `--unnamed skip` to leave the record out"
            )));
        }
        if annotation.format == Format::Path
            || annotation.records.iter().any(|it| !it.listed.is_empty())
        {
            return Ok(());
        }
        let Cases { count, first } = &self.unnamed;
        let percent = (100.0 * self.unnamed_symbols as f64 / symbols as f64).round();
        Err(LabelError(format!(
            "the annotation never names {count} of the records (first: `{first}`), which hold \
             {percent}% of the symbols; add `--unnamed background` if they have no features, or \
             `--unnamed skip` if they were not annotated"
        )))
    }
}

fn title(annotation: &Annotation, record: usize) -> &str {
    match annotation.format {
        Format::Path => annotation.paths.title(record),
        Format::Bed | Format::Gff => &annotation.records[record].name,
    }
}

/// A sequence name without what databases differ in: its case, a `chr`, and the version of an
/// accession such as `NC_000913.3`.
pub(crate) fn stem(name: &str) -> String {
    let is_accession = |stem: &str| stem.bytes().rev().take_while(u8::is_ascii_digit).count() >= 5;
    let versioned = name.rsplit_once('.').filter(|(stem, _)| is_accession(stem));
    let name = versioned.map_or(name, |(stem, _)| stem).to_lowercase();
    name.strip_prefix("chr").unwrap_or(&name).to_owned()
}
