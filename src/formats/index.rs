//! Reading one region of a FASTA file through the `.fai` and `.gzi` files of `samtools faidx`.
//!
//! An index may be stale. So it is used only if it is no older than the file, and if the record's
//! title, first line and end, and every line end in the region, are where it says.

use super::gzip;
use super::region::Region;
use super::sequences::Record;
use crate::tables::Encoder;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The bytes that are looked at around a place, to check it.
const MARGIN: u64 = 1 << 12;

/// What an index gave.
pub enum Lookup {
    /// The region, and the length of its whole record.
    Found(Record, usize),
    /// This index does not fit the file.
    Stale(PathBuf),
    /// There is no index, or it cannot answer. The file must be read from its start.
    Unknown,
}

/// A line of a `.fai` file.
struct Entry {
    name: String,
    /// The number of lines before it.
    index: u64,
    length: u64,
    /// Where the first symbol is in the uncompressed file.
    offset: u64,
    line_symbols: u64,
    line_bytes: u64,
}

struct Fasta {
    file: File,
    /// For bgzip, where each member starts in the file and in the text.
    members: Option<Vec<[u64; 2]>>,
}

/// `count` records came before this file.
pub fn look_up(path: &Path, region: &Region, encoder: &Encoder, count: u64) -> Lookup {
    // An index counts characters, so each must be one symbol.
    let tokens = &encoder.tokens;
    let counts_symbols =
        tokens.runs_together && tokens.unlisted.is_none() && tokens.listed(">").is_none();
    let [fai, gzi] = ["fai", "gzi"].map(|extension| path.with_added_extension(extension));
    let found =
        counts_symbols.then(|| Some((Entry::find(&fai, region)?, Fasta::open(path, &gzi)?)));
    let Some(Some(((entry, range), mut fasta))) = found else {
        return Lookup::Unknown;
    };
    let range = range.start as u64..entry.length.min(range.end as u64);
    if range.is_empty() {
        return Lookup::Unknown;
    }
    let modified = |path: &Path| fs::metadata(path).and_then(|found| found.modified()).ok();
    let is_older = |index: &Path| modified(index) < modified(path);
    if is_older(&fai) {
        return Lookup::Stale(fai);
    }
    if fasta.members.is_some() && is_older(&gzi) {
        return Lookup::Stale(gzi);
    }
    let is_sound = fasta.check(&entry);
    let Some(text) = is_sound.and_then(|()| fasta.lines(&entry, range.clone())) else {
        return Lookup::Stale(fai);
    };
    match (encoder.encode(text), usize::try_from(entry.length)) {
        (Ok(symbols), Ok(length)) if symbols.len() as u64 == range.end - range.start => {
            let mut record = Record::new(entry.name, count + entry.index, symbols);
            record.offset = range.start as usize;
            Lookup::Found(record, length)
        }
        _ => Lookup::Unknown,
    }
}

impl Entry {
    /// The first record that a region lies in, and the part of it.
    fn find(fai: &Path, region: &Region) -> Option<(Self, Range<usize>)> {
        let file = BufReader::new(File::open(fai).ok()?);
        let mut lines = (0..).zip(file.lines().map_while(Result::ok));
        let (index, line, range) = lines.find_map(|(index, line)| {
            let range = region.range_in(line.split('\t').next()?)?;
            Some((index, line, range))
        })?;
        let (name, numbers) = line.split_once('\t')?;
        let number = |text: &str| text.parse().ok().filter(|&number: &u64| number < 1 << 48);
        let numbers: Vec<u64> = numbers.split('\t').map(number).collect::<Option<_>>()?;
        let [length, offset, line_symbols, line_bytes] = numbers.try_into().ok()?;
        let entry = Self {
            name: name.into(),
            index,
            length,
            offset,
            line_symbols,
            line_bytes,
        };
        let has_plain_lines =
            line_symbols > 0 && (line_symbols + 1..=line_symbols + 2).contains(&line_bytes);
        has_plain_lines.then_some((entry, range))
    }

    fn byte_of(&self, position: u64) -> u64 {
        self.offset + position / self.line_symbols * self.line_bytes + position % self.line_symbols
    }
}

impl Fasta {
    fn open(path: &Path, gzi: &Path) -> Option<Self> {
        // Looking into a pipe would take its first bytes away.
        let (mut file, mut magic) = (path.is_file().then(|| File::open(path))?.ok()?, [0; 2]);
        file.read_exact(&mut magic).ok()?;
        let members = match magic {
            // After their number come the places of all members but the first.
            [0x1f, 0x8b] => {
                let bytes = fs::read(gzi).ok()?;
                let numbers = bytes.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it));
                let numbers = Vec::from_iter(numbers);
                Some([&[[0, 0]], numbers.get(1..)?.as_chunks().0].concat())
            }
            [0x28, 0xb5] => return None,
            _ => None,
        };
        Some(Self { file, members })
    }

    /// Bytes of the text. There are fewer if it ends before.
    fn read(&mut self, bytes: Range<u64>) -> Option<Vec<u8>> {
        let [place, start] = match &self.members {
            Some(members) => *members.iter().rfind(|[_, start]| *start <= bytes.start)?,
            None => [bytes.start; 2],
        };
        self.file.seek(SeekFrom::Start(place)).ok()?;
        let source: Box<dyn Read> = match self.members {
            Some(_) => Box::new(gzip::Reader::new(self.file.try_clone().ok()?)),
            None => Box::new(&self.file),
        };
        let mut text = Vec::new();
        source.take(bytes.end - start).read_to_end(&mut text).ok()?;
        text.drain(..text.len().min((bytes.start - start) as usize));
        Some(text)
    }

    /// The text of some positions, if the line ends in and around it are where the entry says.
    fn lines(&mut self, entry: &Entry, positions: Range<u64>) -> Option<Vec<u8>> {
        let around =
            positions.start.saturating_sub(MARGIN)..entry.length.min(positions.end + MARGIN);
        let (first, last) = (entry.byte_of(around.start), entry.byte_of(around.end - 1));
        let mut text = self.read(first..last + 1)?;
        let ends = (around.start / entry.line_symbols + 1..around.end.div_ceil(entry.line_symbols))
            .map(|line| entry.byte_of(line * entry.line_symbols) - 1 - first);
        let is_sound = text.len() as u64 == last + 1 - first
            && memchr::memchr_iter(b'\n', &text)
                .map(|at| at as u64)
                .eq(ends)
            && memchr::memchr3(b'>', b';', b'#', &text).is_none()
            && memchr::memchr3(b' ', b',', b'\t', &text).is_none();
        let place = |position| (entry.byte_of(position) - first) as usize;
        text.truncate(place(positions.end - 1) + 1);
        text.drain(..text.len().min(place(positions.start)));
        is_sound.then_some(text)
    }

    /// Whether the record starts and ends where the entry says.
    fn check(&mut self, entry: &Entry) -> Option<()> {
        let before = self.read(entry.offset.saturating_sub(MARGIN)..entry.offset)?;
        let mut lines = before.strip_suffix(b"\n")?.rsplit(|&byte| byte == b'\n');
        let title = lines.next()?.strip_prefix(b">")?.trim_ascii();
        let name = title.split(u8::is_ascii_whitespace).next()?;
        let end = entry.byte_of(entry.length - 1) + 1;
        let after = self.read(end..end + MARGIN)?;
        let ends_there = after.first().is_none_or(u8::is_ascii_whitespace)
            && matches!(after.trim_ascii(), [] | [b'>', ..]);
        self.lines(entry, 0..1)?;
        self.lines(entry, entry.length - 1..entry.length)?;
        (name == entry.name.as_bytes() && ends_there).then_some(())
    }
}
