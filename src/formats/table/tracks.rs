//! Records whose tracks come from files of their own.

use super::gather::{Evenness, wanted};
use super::options::{Bin, ReadOptions};
use super::resample::{NO_ZEROS, Sampler, bins, set_rows};
use super::schema::track_index;
use super::track_file::{Intervals, TrackSource};
use crate::annotation::spans::{self, Span, WHOLE};
use crate::annotation::{Coordinates, name_stem};
use crate::diagnostic::catalogue::shown as quoted;
use crate::error::{Error, shown};
use crate::formats::sequences::Record;
use crate::tables::{Codes, RowFormat, Tables, TrackKind};
use foldhash::{HashMap, HashSet};

/// The files of `--track`, which are all open.
pub struct TrackFiles {
    /// In the order of the model's tracks.
    files: Vec<File>,
}

struct File {
    source: TrackSource,
    /// An index into the model's tracks.
    track: usize,
    by_stem: HashMap<String, String>,
    /// The number of records that the file has, and the names of those that it lacks.
    found: usize,
    lacking: Vec<String>,
    has_holes: bool,
    has_zeros: bool,
}

impl TrackFiles {
    pub fn open(tables: &Tables, options: &ReadOptions) -> Result<Self, Error> {
        let mut files = Vec::new();
        for given in &options.tracks {
            let track = track_index(tables, &given.name)?;
            let source = TrackSource::open(&given.path, &tables.tracks[track], options);
            let source = source.map_err(|error| error.in_file(&given.path))?;
            let names = source.chromosomes.iter();
            files.push(File {
                by_stem: names.map(|name| (name_stem(name), name.clone())).collect(),
                source,
                track,
                found: 0,
                lacking: Vec::new(),
                has_holes: false,
                has_zeros: false,
            });
        }
        files.sort_by_key(|file| file.track);
        Ok(Self { files })
    }

    /// The chromosomes of the files that say where the positions are. BED files do so only alone.
    pub fn chromosomes(&self) -> Vec<String> {
        let sources = self.files.iter().map(|file| &file.source);
        let are_all_bed = sources.clone().all(TrackSource::is_bed);
        let mut seen = HashSet::default();
        let placing = sources.filter(|source| are_all_bed || !source.is_bed());
        let names = placing.flat_map(|source| &source.chromosomes);
        names.filter(|&name| seen.insert(name)).cloned().collect()
    }

    /// The record of a chromosome, if every track has a file. There is none without any interval.
    pub fn record(
        &mut self,
        name: &str,
        index: u64,
        tables: &Tables,
        options: &ReadOptions,
    ) -> Result<Option<Record>, Error> {
        let wanted = wanted(name, options);
        let all = self.intervals(name, &wanted)?;
        let files = || self.files.iter().zip(&all);
        let valued = Vec::from_iter(files().filter(|(file, _)| !file.source.is_bed()));
        let positions = match (options.bin_width(), valued.is_empty()) {
            (Some(width), are_all_bed) => {
                let placing = files().filter(|(file, _)| are_all_bed || !file.source.is_bed());
                let extents = placing.map(|(_, intervals)| intervals.coordinates.extent());
                let Span { start, end } =
                    spans::extent(extents.filter(|it| !it.is_empty())).unwrap_or_default();
                let bases = spans::shared(&(if are_all_bed { 0 } else { start }..end), &wanted);
                if bases.is_empty() {
                    return Ok(None);
                }
                bins(name, bases, width, tables).map_err(Error::Input)?
            }
            (None, true) => {
                let cause = "BED files do not say what one position is; give --bin N for N bases";
                return Err(Error::Usage(cause.into()));
            }
            (None, false) => common_rows(name, &valued, options.bin)?,
        };
        let mut record = Record::new(name.into(), index, Codes::U8(Vec::new()));
        let samplers = files().map(|(file, it)| file.sampler(it, options.bin_width().is_none()));
        set_rows(
            &mut record,
            tables,
            positions.iter_from(0),
            samplers.collect(),
        );
        record.columns_mut().origin.coordinates = Some(positions);
        Ok((!record.is_empty()).then_some(record))
    }

    /// Gives a record the tracks that have files. It is in genome coordinates, or of single bases.
    pub fn add_to(
        &mut self,
        record: &mut Record,
        tables: &Tables,
        is_whole: bool,
    ) -> Result<(), Error> {
        let (length, coordinates) = (record.len(), record.coordinates().cloned());
        let bases = record.bases(&(0..length));
        // Beside a whole sequence all intervals are read, since none may lie past its end.
        let is_checked = is_whole && coordinates.is_none();
        let all = self.intervals(&record.name, if is_checked { &WHOLE } else { &bases })?;
        for (file, intervals) in self.files.iter().zip(&all) {
            let end = intervals.coordinates.extent().end;
            if is_checked && end > length {
                let name = quoted(&record.name);
                let cause = format!(
                    "an interval ends at {end}, but {name} has only {length} symbols; are both of the same assembly?"
                );
                return Err(Error::in_file(&file.source.path, cause));
            }
        }
        let format = &RowFormat::new(&tables.tracks);
        let old = record.columns_mut().rows.take();
        let sampler = |track| match self.files.iter().position(|file| file.track == track) {
            Some(index) => self.files[index].sampler(&all[index], false),
            None => {
                let old = old.as_ref().expect("a table gave the other tracks").view();
                in_turn((0..length).map(move |row| format.value(old, row, track)))
            }
        };
        let samplers = (0..tables.tracks.len()).map(sampler).collect();
        match &coordinates {
            Some(coordinates) => set_rows(record, tables, coordinates.iter_from(0), samplers),
            None => set_rows(record, tables, bases.map(|at| at..at + 1), samplers),
        }
        Ok(())
    }

    /// Judges the files once all records are made, and returns the warnings.
    pub fn finish(&self, is_region: bool) -> Result<Vec<String>, Error> {
        let mut warnings = Vec::new();
        for file in &self.files {
            let (path, track) = (shown(&file.source.path), quoted(&file.source.track.name));
            match (file.lacking.first(), file.source.chromosomes.first()) {
                (Some(lacking), Some(first)) if file.found == 0 && !is_region => {
                    return Err(other_names(file, first, lacking));
                }
                (Some(lacking), _) => warnings.push(format!(
                    "{path} has nothing on {} of the records (first: {}), so {track} is {} there",
                    file.lacking.len(),
                    quoted(lacking),
                    if file.source.is_bed() { "0" } else { "missing" }
                )),
                _ => {}
            }
            if file.has_holes && !file.has_zeros && file.source.track.kind == TrackKind::Count {
                warnings.push(format!("{path}: {NO_ZEROS}"));
            }
        }
        Ok(warnings)
    }

    /// What each file has on a chromosome.
    fn intervals(&mut self, name: &str, bases: &Span) -> Result<Vec<Intervals>, Error> {
        (self.files.iter_mut())
            .map(|file| file.intervals(name, bases))
            .collect()
    }
}

impl File {
    fn intervals(&mut self, name: &str, bases: &Span) -> Result<Intervals, Error> {
        let read = self.source.intervals(name, bases);
        let Some(intervals) = read.map_err(|error| error.in_file(&self.source.path))? else {
            if let Some(other) = self.by_stem.get(&name_stem(name)) {
                return Err(other_names(self, other, name));
            }
            self.lacking.push(name.into());
            return Ok(Intervals::default());
        };
        self.found += 1;
        self.has_zeros |= intervals.values.contains(&0.0);
        self.has_holes |= intervals.coordinates.has_holes();
        Ok(intervals)
    }

    /// If `are_rows`, the positions are the intervals themselves, which may overlap.
    fn sampler<'a>(&self, intervals: &'a Intervals, are_rows: bool) -> Sampler<'a> {
        let Intervals {
            coordinates,
            values,
        } = intervals;
        match are_rows && !self.source.is_bed() {
            true => in_turn(values.iter().copied()),
            false => self.source.summary.sampler(coordinates, |it| values[it]),
        }
    }
}

/// Gives each position the next value, wherever it lies.
fn in_turn<'a>(mut values: impl Iterator<Item = f64> + 'a) -> Sampler<'a> {
    Box::new(move |_| values.next().unwrap_or(f64::NAN))
}

/// The intervals of a chromosome as positions, if all the files that have any agree on them.
fn common_rows(
    name: &str,
    files: &[(&File, &Intervals)],
    bin: Option<Bin>,
) -> Result<Coordinates, Error> {
    let mut filled = files.iter().filter(|(_, it)| !it.values.is_empty());
    let Some((first, Intervals { coordinates, .. })) = filled.next() else {
        return Ok(Coordinates::default());
    };
    let (path, name) = (shown(&first.source.path), quoted(name));
    if let Some((other, _)) = filled.find(|(_, intervals)| intervals.coordinates != *coordinates) {
        return Err(Error::Input(format!(
            "{path} and {} have different intervals on {name}; give --bin N to put both in bins of N bases",
            shown(&other.source.path)
        )));
    }
    let (mut evenness, mut before) = (Evenness::default(), 0..0);
    for bases in coordinates.iter_from(0) {
        if bases != before && evenness.check(&before, &bases, 0, bin).is_err() {
            return Err(Error::Input(format!(
                "{path}: the intervals on {name} differ in length, so say what one position is: \
                 --bin N for N bases, or --bin rows for one row"
            )));
        }
        before = bases;
    }
    Ok(coordinates.clone())
}

fn other_names(file: &File, own: &str, wanted: &str) -> Error {
    Error::Input(format!(
        "{} has {} where the other input has {}; give the chromosomes the same names",
        shown(&file.source.path),
        quoted(own),
        quoted(wanted)
    ))
}
