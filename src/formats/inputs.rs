//! Going through the inputs of a command: files of sequences, tables and the files of `--track`.

use super::compress::{has_extension, uncompressed};
use super::index::{self, Lookup};
use super::lines::Lines;
use super::open::{Input, open, open_lines};
use super::reader::Reader;
use super::region::Choice;
use super::sequences::Record;
use super::table::{self, Opened, ReadOptions, Schema, Table, TrackFile, TrackFiles};
use crate::annotation::Masker;
use crate::driver::observations;
use crate::error::{Error, shown};
use crate::tables::{Codes, RowFormat, Tables, Tally};
use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const FASTA_EXTENSIONS: [&str; 6] = ["fa", "fasta", "fas", "fna", "faa", "fsa"];

pub(crate) struct Inputs {
    tables: Arc<Tables>,
    options: ReadOptions,
    schema: Schema,
    region: Choice,
    waiting: VecDeque<Source>,
    current: Option<Sequences>,
    track_files: Option<TrackFiles>,
    /// The records in the inputs before the current one.
    count: u64,
    total_bytes: u64,
    pub warnings: Vec<String>,
}

enum Source {
    File(PathBuf),
    /// One record, named `seq`.
    Typed(String),
    /// A chromosome of the `--track` files.
    Chromosome(String),
}

/// A file of sequences that is being read.
struct Sequences {
    path: PathBuf,
    reader: Reader<Box<dyn Read + Send>>,
    /// A second handle, which tells how much of the file is read.
    file: Option<File>,
}

type Queue = VecDeque<Record>;

impl Inputs {
    /// Fails at once if a file is missing, and not after an hour's work on those before it.
    pub fn of_files(
        tables: &Arc<Tables>,
        paths: &[impl AsRef<Path>],
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let mut inputs = Self::new(tables, options)?;
        if let (true, Some(path)) = (inputs.schema.columns.is_empty(), paths.first()) {
            let path = shown(path.as_ref());
            return Err(Error::Usage(format!(
                "every track comes from --track, so nothing would be read from {path}"
            )));
        }
        for path in paths.iter().map(AsRef::as_ref) {
            if path != "-" {
                let found = fs::metadata(path).map_err(|error| inputs.missing(path, error))?;
                inputs.total_bytes += found.len();
            }
            inputs.waiting.push_back(Source::File(path.into()));
        }
        Ok(inputs)
    }

    pub fn of_text(tables: &Arc<Tables>, text: &str, options: &ReadOptions) -> Result<Self, Error> {
        if options.names_a_column() || !options.tracks.is_empty() || options.bin.is_some() {
            return Err(Error::Usage(
                "--column, --by, --label-column, --track and --bin are for files, and not for --seq".into(),
            ));
        }
        let mut inputs = Self::new(tables, options)?;
        inputs.waiting.push_back(Source::Typed(text.into()));
        Ok(inputs)
    }

    fn new(tables: &Arc<Tables>, options: &ReadOptions) -> Result<Self, Error> {
        let mut inputs = Self {
            tables: tables.clone(),
            options: options.clone(),
            schema: Schema::of_model(tables, options)?,
            region: Choice {
                region: options.region.clone(),
                ..Choice::default()
            },
            waiting: VecDeque::new(),
            current: None,
            track_files: None,
            count: 0,
            total_bytes: 0,
            warnings: Vec::new(),
        };
        if !options.tracks.is_empty() {
            inputs.open_tracks(options)?;
        }
        Ok(inputs)
    }

    fn open_tracks(&mut self, options: &ReadOptions) -> Result<(), Error> {
        let files = TrackFiles::open(&self.tables, options)?;
        if options.tracks.len() == self.schema.width {
            if options.by.is_some() || options.label_column.is_some() {
                let cause =
                    "--by and --label-column need a table, but every track has a file of its own";
                return Err(Error::Usage(cause.into()));
            }
            for name in files.chromosomes().into_iter().rev() {
                self.waiting.push_front(Source::Chromosome(name));
            }
        }
        self.track_files = Some(files);
        Ok(())
    }

    /// Adds the next record, or all those of a table. Returns false at the end.
    pub fn read_into(&mut self, ready: &mut Queue) -> Result<bool, Error> {
        if let Some(Sequences { path, reader, .. }) = &mut self.current {
            let record = reader.next(|name| self.region.wants(name));
            let record = record.map_err(|error| error.in_file(path))?;
            if record.is_none() || self.region.is_sought() {
                // If most of the file is unknown, none of the records that wait is run.
                self.close().inspect_err(|_| ready.clear())?;
            }
            record.map_or(Ok(()), |record| self.add_whole(record, ready))?;
            return Ok(true);
        }
        match self.waiting.pop_front().filter(|_| !self.region.is_found) {
            Some(Source::File(path)) => self.open(&path, ready)?,
            Some(Source::Typed(text)) => self.read_typed(&text, ready)?,
            Some(Source::Chromosome(name)) => self.read_chromosome(&name, ready)?,
            None => {
                self.region.finish()?;
                self.finish_tracks().inspect_err(|_| ready.clear())?;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A guess at the positions in all the inputs. It assumes that the bytes still to read are like
    /// those that gave the `positions` so far.
    pub fn estimated_total(&self, positions: u64) -> u64 {
        let unread_in = |mut file: &File| {
            Some((file.metadata().ok()?.len()).saturating_sub(file.stream_position().ok()?))
        };
        let current = (self.current.as_ref()).and_then(|input| unread_in(input.file.as_ref()?));
        let waiting = self.waiting.iter().filter_map(|source| match source {
            Source::File(path) => Some(fs::metadata(path).ok()?.len()),
            _ => None,
        });
        let unread = current.unwrap_or(0) + waiting.sum::<u64>();
        let read = self.total_bytes.saturating_sub(unread).max(1);
        positions + (positions as f64 * unread as f64 / read as f64) as u64
    }

    fn open(&mut self, path: &Path, ready: &mut Queue) -> Result<(), Error> {
        if table::is_bigwig(path) {
            return self.open_bigwig(path);
        }
        // Whether lower case is a mask depends on the whole record, so an index does not help then.
        let masker = Masker::new(&self.tables);
        if let (Some(region), Some(encoder), None) =
            (self.region.sought(), &self.schema.encoder, &masker)
        {
            match index::look_up(path, region, encoder, self.count) {
                Lookup::Found(record, length) => {
                    self.region.take(&record.name, length, &mut self.warnings)?;
                    return self.add(record, ready);
                }
                Lookup::Stale(index) => self.warnings.push(format!(
                    "{} is older than its FASTA file or does not fit it, so it is not used; \
                     `samtools faidx` makes it again",
                    index.display()
                )),
                Lookup::Unknown => {}
            }
        }
        let (input, file) = open_with_handle(path).map_err(Error::reading(path))?;
        let opened = Table::open(input, self.schema.clone(), false);
        match opened.map_err(|error| error.in_file(path))? {
            Opened::Table(table) => self.read_table(*table, path, ready)?,
            Opened::Text(input, encoder) => {
                let mut reader = Reader::of_lines(input, encoder, self.count);
                reader.masker = masker;
                reader.is_named_fasta = has_extension(uncompressed(path), &FASTA_EXTENSIONS);
                let path = path.into();
                self.current = Some(Sequences { path, reader, file });
            }
            Opened::Empty => self.warnings.push(format!("{} holds no rows", shown(path))),
        }
        Ok(())
    }

    /// A bigWig file is the `--track` of a model that has only one.
    fn open_bigwig(&mut self, path: &Path) -> Result<(), Error> {
        let ([track], 1) = (&self.tables.tracks[..], self.schema.width) else {
            let cause = "a bigWig file holds one track; give it with --track NAME=FILE";
            return Err(Error::in_file(path, cause));
        };
        let (name, path) = (track.name.clone(), path.into());
        let tracks = vec![TrackFile { name, path }];
        self.finish_tracks()?;
        self.open_tracks(&ReadOptions {
            tracks,
            ..self.options.clone()
        })
    }

    fn read_table(&mut self, table: Table, path: &Path, ready: &mut Queue) -> Result<(), Error> {
        let (file, is_genomic) = (shown(path), table.layout.bounds.is_some());
        let gathered = table::gather(table, &self.tables, &self.options, &file, self.count);
        let gathered = gathered.map_err(|error| error.in_file(path))?;
        (self.warnings).extend(gathered.warnings.iter().map(|it| format!("{file}: {it}")));
        self.count += gathered.all.len() as u64;
        let mut all = gathered.all.iter();
        match all.find(|(name, _)| self.region.is_sought() && self.region.wants(name)) {
            Some(_) if is_genomic => self.region.take_bases(!gathered.records.is_empty())?,
            Some((name, length)) => _ = self.region.take(name, *length, &mut self.warnings)?,
            None => {}
        }
        // The records of a table are run all together, or not at all.
        let mut records = Queue::new();
        for record in gathered.records {
            self.add(record, &mut records)?;
        }
        ready.append(&mut records);
        Ok(())
    }

    fn read_chromosome(&mut self, name: &str, ready: &mut Queue) -> Result<(), Error> {
        self.count += 1;
        if let (true, Some(files)) = (self.region.wants(name), &mut self.track_files) {
            let record = files.record(name, self.count - 1, &self.tables, &self.options)?;
            self.region.take_bases(record.is_some())?;
            ready.extend(record);
        }
        Ok(())
    }

    fn read_typed(&mut self, text: &str, ready: &mut Queue) -> Result<(), Error> {
        let mut record = Record::new("seq".into(), 0, Codes::U8(Vec::new()));
        let fault = |cause| Error::Input(format!("--seq: {cause}"));
        if let Some(encoder) = &self.schema.encoder {
            let mut tally = Tally::default();
            let symbols = encoder.encode_into(text.as_bytes(), &mut tally);
            record.symbols = symbols.map_err(|cause| fault(encoder.explain(&cause)))?;
            let mask = Masker::of_text(&self.tables, text.as_bytes(), record.len());
            record.mask = mask.map_err(fault)?.map(Box::new);
            self.judge("--seq", &tally)?;
        } else {
            let read = observations::read(&self.tables, text).map_err(fault)?;
            (record.symbols, record.columns_mut().rows) = (read.symbols, read.rows);
        }
        match self.region.wants(&record.name) {
            true => self.add_whole(record, ready),
            false => Ok(()),
        }
    }

    /// Adds the part of a record that the region takes.
    fn add_whole(&mut self, mut record: Record, ready: &mut Queue) -> Result<(), Error> {
        if self.region.is_sought() {
            let (name, length) = (&record.name, record.len());
            record.cut(self.region.take(name, length, &mut self.warnings)?);
        }
        self.add(record, ready)
    }

    fn add(&mut self, mut record: Record, ready: &mut Queue) -> Result<(), Error> {
        if self.tables.alphabet.is_absent() && record.columns.is_none() {
            // The sequence is that of a track.
            let slot = self.schema.columns.first().map_or(0, |column| column.slot);
            let format = RowFormat::new(&self.tables.tracks);
            let symbols = std::mem::replace(&mut record.symbols, Codes::U8(Vec::new()));
            let rows = record.columns_mut().rows.insert(format.empty());
            let mut row = vec![f64::NAN; self.schema.width];
            for code in symbols.view().iter() {
                row[slot] = code.into();
                format.push(rows, &row);
            }
        }
        if let (Some(files), [_, ..]) = (&mut self.track_files, &self.options.tracks[..]) {
            files.add_to(&mut record, &self.tables, self.options.region.is_none())?;
        }
        ready.push_back(record);
        Ok(())
    }

    /// Ends the current file.
    fn close(&mut self) -> Result<(), Error> {
        let Some(Sequences { path, reader, .. }) = self.current.take() else {
            return Ok(());
        };
        let file = shown(&path);
        if reader.count() == self.count {
            self.warnings.push(format!("{file} holds no sequences"));
        }
        self.count = reader.count();
        (self.warnings).extend(reader.warning.map(|warning| format!("{file}: {warning}")));
        self.judge(&file, &reader.tally)
    }

    /// Warns if some of an input is unknown, and fails if most is.
    fn judge(&mut self, input: &str, tally: &Tally) -> Result<(), Error> {
        let encoder = self.schema.encoder.as_ref();
        let judged = encoder.map_or(Ok(None), |it| it.judge(tally));
        let warning = judged.map_err(|cause| Error::Input(format!("{input}: {cause}")))?;
        (self.warnings).extend(warning.map(|warning| format!("{input}: {warning}")));
        Ok(())
    }

    fn finish_tracks(&mut self) -> Result<(), Error> {
        if let Some(files) = self.track_files.take() {
            let is_region = self.options.region.is_some();
            self.warnings.extend(files.finish(is_region)?);
        }
        Ok(())
    }

    /// A sequence typed in the place of a file is a common slip.
    fn missing(&self, path: &Path, mut error: io::Error) -> Error {
        let (text, mut tally) = (path.to_string_lossy(), Tally::default());
        let is_sequence = match &self.schema.encoder {
            Some(encoder) => {
                encoder.encode_into(text.as_bytes(), &mut tally).is_ok() && tally.unlisted == 0
            }
            None => observations::read(&self.tables, &text).is_ok(),
        };
        if is_sequence {
            let cause = crate::error::without_error_number(&error);
            let advice = "if it is a sequence, put --seq before it";
            error = io::Error::new(error.kind(), format!("{cause}; {advice}"));
        }
        Error::reading(path)(error)
    }
}

/// The text of a file, and a second handle on it.
fn open_with_handle(path: &Path) -> io::Result<(Input, Option<File>)> {
    if path == "-" {
        return Ok((open_lines(path, false)?, None));
    }
    let file = File::open(path)?;
    let text = open(file.try_clone()?)?;
    Ok((Lines::new(text.into_inner()), Some(file)))
}
