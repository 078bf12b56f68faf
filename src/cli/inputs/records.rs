//! The records of all the inputs, one after the other.

use super::Inputs;
use crate::cli::failure::shown;
use crate::cli::{Failure, load, terminal};
use crate::formats::sequences::{ReadError, Reader, Record};
use crate::formats::{self, Region, Text};
use crate::tables::{Alphabet, AlphabetKind, Codes, Encoder, each_width};
use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Seek;
use std::path::Path;

/// A batch is full at this many symbols or records.
const BATCH_SYMBOLS: usize = 1 << 20;
const BATCH_RECORDS: usize = 1 << 14;
/// How many symbols of the alphabet an error lists.
const SHOWN_SYMBOLS: usize = 25;
const NOT_FASTA: &str = "; this is neither FASTA nor FASTQ, so each line is read as a sequence";

pub struct Batch {
    pub records: Vec<Record>,
    pub symbols: usize,
    /// How the input ended, if this is the last batch.
    pub end: Option<Result<(), Failure>>,
}

pub struct Records<'a> {
    alphabet: &'a Alphabet,
    encoder: &'a Encoder,
    seq: Option<&'a str>,
    /// The region, until it is found.
    region: Option<&'a Region>,
    /// The name of the first record outside the region, as an example for an error.
    passed: Option<String>,
    waiting: VecDeque<&'a Path>,
    current: Option<Input<'a>>,
    count: u64,
    symbols: u64,
    total_bytes: u64,
}

struct Input<'a> {
    path: &'a Path,
    reader: Reader<'a, Text>,
    /// A second handle, which tells how much of the file is read.
    file: Option<File>,
}

impl<'a> Records<'a> {
    /// Fails at once if a file is missing, and not after an hour's work on those before it.
    pub fn new(
        inputs: &'a Inputs,
        alphabet: &'a Alphabet,
        encoder: &'a Encoder,
    ) -> Result<Self, Failure> {
        let waiting: VecDeque<_> = inputs.paths().into();
        let mut total_bytes = 0;
        for &path in waiting.iter().filter(|&&path| path != "-") {
            let metadata = fs::metadata(path).map_err(|error| missing(path, encoder, error))?;
            total_bytes += metadata.len();
        }
        Ok(Self {
            alphabet,
            encoder,
            seq: inputs.seq.as_deref(),
            region: inputs.region.as_ref(),
            passed: None,
            waiting,
            current: None,
            count: 0,
            symbols: 0,
            total_bytes,
        })
    }

    pub fn next_batch(&mut self) -> Batch {
        let mut batch = Batch {
            records: Vec::new(),
            symbols: 0,
            end: None,
        };
        while batch.end.is_none()
            && batch.symbols < BATCH_SYMBOLS
            && batch.records.len() < BATCH_RECORDS
        {
            match self.next() {
                Ok(Some(record)) => {
                    batch.symbols += record.symbols.len();
                    batch.records.push(record);
                }
                other => batch.end = Some(other.map(drop)),
            }
        }
        batch
    }

    pub fn next(&mut self) -> Result<Option<Record>, Failure> {
        let record = match (self.next_wanted()?, self.region) {
            (None, None) => return Ok(None),
            (None, Some(region)) => return Err(self.not_found(region)),
            (Some(record), None) => record,
            (Some(record), Some(region)) => {
                (self.region, self.current) = (None, None);
                self.waiting.clear();
                cut(record, region)?
            }
        };
        self.symbols += record.symbols.len() as u64;
        Ok(Some(record))
    }

    /// The symbols in all the inputs, if the bytes still to read are like those read so far.
    pub fn estimated_symbols(&self) -> u64 {
        let unread_in = |mut file: &File| {
            Some((file.metadata().ok()?.len()).saturating_sub(file.stream_position().ok()?))
        };
        let current = self
            .current
            .as_ref()
            .and_then(|input| unread_in(input.file.as_ref()?));
        let waiting = self.waiting.iter().flat_map(fs::metadata);
        let unread = current.unwrap_or(0) + waiting.map(|file| file.len()).sum::<u64>();
        let read = self.total_bytes.saturating_sub(unread).max(1);
        self.symbols + (self.symbols as f64 * unread as f64 / read as f64) as u64
    }

    fn next_wanted(&mut self) -> Result<Option<Record>, Failure> {
        let mut wanted = |name: &str| {
            let is_wanted = self
                .region
                .is_none_or(|region| region.range_in(name).is_some());
            if !is_wanted {
                self.passed.get_or_insert_with(|| name.to_owned());
            }
            is_wanted
        };
        if let Some(text) = self.seq.take().filter(|_| wanted("seq")) {
            let symbols = self.encoder.encode(text).map_err(|cause| {
                Failure::Fault(format!("--seq: {cause}{}", describe(self.alphabet)))
            })?;
            return Ok(Some(Record {
                name: "seq".into(),
                index: 0,
                offset: 0,
                symbols,
            }));
        }
        loop {
            if let Some(Input { path, reader, .. }) = &mut self.current {
                match reader.next(&mut wanted) {
                    Ok(None) if reader.count() == self.count => {
                        terminal::warning(format!("{} holds no sequences", shown(path)));
                    }
                    Ok(None) => self.count = reader.count(),
                    Ok(record) => return Ok(record),
                    Err(error @ ReadError::Symbol { .. }) => {
                        let is_doubtful = reader.is_plain() && reader.count() == self.count + 1;
                        let doubt = if is_doubtful { NOT_FASTA } else { "" };
                        let cause = format!("{error}{}{doubt}", describe(self.alphabet));
                        return Err(Failure::in_file(path, cause));
                    }
                    Err(error) => return Err(Failure::in_file(path, error)),
                }
                self.current = None;
            }
            let Some(path) = self.waiting.pop_front() else {
                return Ok(None);
            };
            self.current = Some(Input::open(path, self.encoder, self.count)?);
        }
    }

    fn not_found(&self, region: &Region) -> Failure {
        let example =
            (self.passed.as_ref()).map_or(String::new(), |name| format!("; the first is `{name}`"));
        Failure::Fault(format!(
            "--region {region}: no record is named `{}`{example}",
            region.name
        ))
    }
}

impl<'a> Input<'a> {
    fn open(path: &'a Path, encoder: &'a Encoder, count: u64) -> Result<Self, Failure> {
        let (text, file) = if path == "-" {
            (load::open(path)?, None)
        } else {
            let opened = File::open(path)
                .and_then(|file| Ok((formats::open(file.try_clone()?)?, Some(file))));
            opened.map_err(|error| Failure::in_file(path, error))?
        };
        Ok(Self {
            path,
            reader: Reader::new(text, encoder, count),
            file,
        })
    }
}

fn cut(mut record: Record, region: &Region) -> Result<Record, Failure> {
    let range = region.range_in(&record.name).unwrap_or(0..usize::MAX);
    let (name, length) = (&record.name, record.symbols.len());
    let too_far = format!("--region {region}: `{name}` has only {length} symbols");
    if range.start >= length.max(1) {
        return Err(Failure::Fault(too_far));
    }
    if range.end > length && range.end != usize::MAX {
        terminal::warning(too_far);
    }
    record.offset = range.start;
    each_width!(Codes, &mut record.symbols, list => {
        list.truncate(range.end);
        list.drain(..range.start);
        list.shrink_to_fit();
    });
    Ok(record)
}

/// A sequence typed in the place of a file is a common slip.
fn missing(path: &Path, encoder: &Encoder, error: std::io::Error) -> Failure {
    match Failure::in_file(path, error) {
        Failure::Fault(message) if encoder.encode(path.as_os_str().as_encoded_bytes()).is_ok() => {
            Failure::Fault(format!(
                "{message}; if it is a sequence, put --seq before it"
            ))
        }
        failure => failure,
    }
}

/// The end of a message about a symbol that is not in the alphabet.
fn describe(alphabet: &Alphabet) -> String {
    match alphabet.kind {
        AlphabetKind::Dna => " `dna`".into(),
        AlphabetKind::Rna => " `rna`".into(),
        AlphabetKind::Protein => " `protein`".into(),
        AlphabetKind::Custom => {
            let shown = &alphabet.symbols[..alphabet.size().min(SHOWN_SYMBOLS)];
            let more = if shown.len() < alphabet.size() {
                ", …"
            } else {
                ""
            };
            format!(" {{{}{more}}}", shown.join(", "))
        }
    }
}
