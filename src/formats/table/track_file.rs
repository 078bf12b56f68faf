//! The file of one `--track`: bedGraph, bigWig or BED.

use super::bigwig::{BigWig, is_bigwig};
use super::cells::Dialect;
use super::gather::{Evenness, wanted};
use super::layout::Bounds;
use super::options::{Bin, ReadOptions};
use super::resample::Summary;
use super::rows::{Opened, Table};
use super::schema::{CellReader, Column, Schema};
use crate::annotation::Coordinates;
use crate::annotation::spans::{self, Span};
use crate::formats::compress::{has_extension, uncompressed};
use crate::formats::open::open_lines;
use crate::formats::{ReadError, annotation, open_path};
use crate::tables::{Track, TrackKind};
use foldhash::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

const BED_EXTENSIONS: [&str; 4] = ["bed", "narrowPeak", "broadPeak", "gappedPeak"];
const VALUE_EXTENSIONS: [&str; 6] = ["bedGraph", "bg", "bdg", "tsv", "csv", "txt"];

pub struct TrackSource {
    pub path: PathBuf,
    pub track: Track,
    pub summary: Summary,
    /// In the file's order.
    pub chromosomes: Vec<String>,
    /// The intervals of each chromosome. Those of a bigWig file are empty, and are read when needed.
    held: HashMap<String, Intervals>,
    bigwig: Option<BigWig>,
}

/// The intervals of one chromosome, in order.
#[derive(Clone, Default)]
pub struct Intervals {
    pub coordinates: Coordinates,
    pub values: Vec<f64>,
}

/// Whether the name of a file is that of BED or of peaks.
pub fn is_bed(path: &Path) -> bool {
    has_extension(uncompressed(path), &BED_EXTENSIONS)
}

impl Intervals {
    fn push(&mut self, bases: Span, value: f64) {
        self.coordinates.push(bases);
        self.values.push(value);
    }
}

impl TrackSource {
    /// Reads a text file whole. A bigWig file is read a chromosome at a time.
    pub fn open(path: &Path, track: &Track, options: &ReadOptions) -> Result<Self, ReadError> {
        let mut source = Self {
            path: path.into(),
            track: track.clone(),
            summary: Summary::of(&track.kind),
            chromosomes: Vec::new(),
            held: HashMap::default(),
            bigwig: None,
        };
        let is_flag = track.kind == TrackKind::Flag;
        if is_bigwig(path) {
            for name in source.bigwig.insert(BigWig::open(path)?).chromosomes() {
                source.add(name, Intervals::default());
            }
        } else if is_flag && !has_extension(uncompressed(path), &VALUE_EXTENSIONS) {
            source.read_bed(is_bed(path))?;
        } else if let Err(error) = source.read_values(options) {
            // BED has no column of values, whatever the file's name.
            if !(is_flag && path.is_file() && source.read_bed(true).is_ok()) {
                return Err(error);
            }
        }
        Ok(source)
    }

    /// Whether every base has a value: 1 in an interval, and 0 elsewhere.
    pub fn is_bed(&self) -> bool {
        self.summary == Summary::Covered
    }

    /// At least the intervals that overlap some bases. `None` if the file lacks the chromosome.
    pub fn intervals(&mut self, name: &str, bases: &Span) -> Result<Option<Intervals>, ReadError> {
        let mut held = self.held.get(name).cloned();
        let (Some(bigwig), Some(intervals)) = (&mut self.bigwig, &mut held) else {
            return Ok(held);
        };
        let (mut reader, mut digits) = (CellReader::new(&self.track.kind), zmij::Buffer::new());
        let (is_real, mut fault) = (self.track.kind == TrackKind::Real, None);
        bigwig.read(name, bases, |Span { start, end }, value| {
            // Through its shortest digits, 0.1 is the same number as in a bedGraph.
            let text = digits.format(value);
            let cell = text.strip_suffix(".0").filter(|_| !is_real).unwrap_or(text);
            match reader.read(cell.as_bytes(), Dialect::TABS) {
                Ok(value) => intervals.push(start..end, value),
                Err(cause) => {
                    _ = fault.get_or_insert(format!("{name}:{}-{end}: {cause}", start + 1))
                }
            }
        })?;
        fault.map_or(Ok(held), |cause| Err(cause.into()))
    }

    fn add(&mut self, chromosome: String, intervals: Intervals) {
        self.held.insert(chromosome.clone(), intervals);
        self.chromosomes.push(chromosome);
    }

    /// Unless its name says BED, a file whose fourth column holds only 0 and 1 is a bedGraph.
    fn read_bed(&mut self, is_named_bed: bool) -> Result<(), ReadError> {
        let file = annotation::read(open_path(&self.path)?, None)?;
        let is_value = |name: &&str| ["0", "1", "0.0", "1.0", "NA"].contains(name);
        let names = file.names();
        let has_values = !is_named_bed && !names.is_empty() && names.iter().all(is_value);
        self.summary = if has_values {
            Summary::Any
        } else {
            Summary::Covered
        };
        for mut record in file.records {
            let mut intervals = Intervals::default();
            if has_values {
                record.features.sort_by_key(|it| it.extent().start);
                for feature in record.features {
                    intervals.push(feature.extent(), feature.name.parse().unwrap_or(f64::NAN));
                }
            } else {
                for bases in spans::merged(record.features.into_iter().flat_map(|it| it.spans)) {
                    intervals.push(bases, 1.0);
                }
            }
            self.add(record.name, intervals);
        }
        Ok(())
    }

    fn read_values(&mut self, options: &ReadOptions) -> Result<(), ReadError> {
        let schema = Schema {
            columns: vec![Column {
                name: Some(self.track.name.clone()),
                slot: 0,
                reader: CellReader::new(&self.track.kind),
            }],
            width: 1,
            is_of_track_file: true,
            bin_width: options.bin_width(),
            ..Schema::default()
        };
        let Opened::Table(mut table) = Table::open(open_lines(&self.path, false)?, schema, false)?
        else {
            return Ok(());
        };
        let lacking = "a --track file needs genome coordinates, as a bedGraph has";
        let bounds = table.layout.bounds.clone().ok_or(lacking.to_owned())?;
        // Lengths may differ here, but intervals may overlap only if each row is a position.
        let bin = options.bin.or(Some(Bin::Bases(NonZeroUsize::MIN)));
        let (mut all, mut evenness) = (Vec::<(Intervals, Span, Span)>::new(), Evenness::default());
        while table.advance(&mut || ())? {
            let names = table.keys.names[all.len()..].iter();
            all.extend(names.map(|name| (Intervals::default(), 0..0, wanted(name, options))));
            let (intervals, before, wanted) = &mut all[table.keys.current];
            if matches!(bounds, Bounds::Interval { .. }) {
                evenness.check(before, &table.bases, table.scanner.line, bin)?;
            }
            *before = table.bases.clone();
            if !spans::shared(before, wanted).is_empty() {
                intervals.push(before.clone(), table.values[0]);
            }
        }
        table.finish()?;
        for (name, (intervals, ..)) in table.keys.names.into_iter().zip(all) {
            self.add(name, intervals);
        }
        Ok(())
    }
}
