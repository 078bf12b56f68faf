//! The flags with which `score` and `train` take an annotation.

use crate::annotation::{LabelOptions, Sequence, Unnamed};
use crate::formats::sequences::Record;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Labelling {
    /// Count only the paths that fit this BED, GFF3, GTF or path file
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// Count only the paths that fit this column of a table, which has each row's label or state
    #[arg(long, value_name = "NAME", conflicts_with = "labels")]
    pub label_column: Option<String>,
    /// Give every interval this name: a label, a state or a feature type
    #[arg(long = "as", value_name = "NAME", requires = "labels")]
    rename: Option<String>,
    /// Use only the intervals that have this name in the file
    #[arg(long, value_name = "NAME", requires = "labels")]
    only: Option<String>,
    /// Let uncovered positions take any state, even one that the file names elsewhere
    #[arg(long, requires = "labels")]
    incomplete: bool,
    /// What a record means that the file never names
    #[arg(long, value_enum, value_name = "MEANING", requires = "labels")]
    unnamed: Option<Unnamed>,
}

impl Labelling {
    pub fn options(&self) -> LabelOptions {
        LabelOptions {
            only: self.only.clone(),
            rename: self.rename.clone(),
            incomplete: self.incomplete,
            unnamed: self.unnamed,
            is_share: false,
        }
    }
}

/// Records as labels and training take them. `is_region` if they come from `--region`.
pub fn sequences<'a>(records: &'a [Record], is_region: bool) -> Vec<Sequence<'a>> {
    let sequence = |record: &'a Record| Sequence {
        region_start: is_region.then_some(record.offset),
        ..record.into()
    };
    records.iter().map(sequence).collect()
}
