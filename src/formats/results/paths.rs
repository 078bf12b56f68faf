//! Decoded paths as BED, GFF3, states, JSON, FASTA or proteins.
//!
//! A path's text is cut into parts of bounded size, so that any thread can format any of them.

pub use super::call::Call;

use super::bed::{Bed, strand_sign};
use super::coding::{Cds, Coding};
use super::gff3;
use super::jobs::{JOB_SIZE, gather, write_each};
use crate::annotation::{CDS, GAP};
use crate::error::Error;
use crate::formats::text::{Append, LINE_SYMBOLS, Speller};
use crate::runtime::Path;
use crate::runtime::segments::{Report, Segment};
use crate::tables::{Codes, Strand, Tables};
use std::collections::HashSet;
use std::io::{self, Write};
use std::iter::once;
use std::ops::Range;

/// The most positions that one part spells out: whole lines of FASTA.
const PART_SYMBOLS: usize = 1024 * LINE_SYMBOLS;
/// Roughly the bytes in a line about a segment, besides the record's name.
const LINE_BYTES: usize = 32;
/// About the most text that a part of a path's runs gives, with a line for each position.
const MOST_RUNS_BYTES: usize = 2 << 20;

/// How `decode` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// A line for each segment, counted from 0 and half-open
    Bed,
    /// A line for each segment, counted from 1, with parents and phases
    Gff3,
    /// A state for each symbol
    Path,
    /// A line for each path, with its ln P and its segments
    Json,
    /// The symbols of each segment, read along its strand
    Fasta,
    /// The bases of each CDS, with its introns spliced out
    Cds,
    /// The protein of each CDS
    Protein,
    /// The rows of the input, with a column `label`
    Table,
}

/// A piece of a path's text.
enum Part {
    Start,
    /// A segment, and whether it is the path's first.
    Segment(Segment, bool),
    /// The lines of BED for the runs that start here. Each thread finds its own runs.
    Runs(Range<usize>),
    Symbols(Range<usize>, Strand),
    Cds(Box<Cds>),
    States(Range<usize>),
    /// A state's name, or a gap's mark, so many times; and whether they start the path.
    Visits(Option<u32>, usize, bool),
    End,
}

/// Writes the paths of one model in one format. [`table`](super::table) writes tables.
#[derive(Debug)]
pub struct Writer {
    format: Format,
    bed: Bed,
    gff3: gff3::Layout,
    coding: Option<Coding>,
    states: Speller,
    symbols: Speller,
    complements: Option<Speller>,
    /// The records so far, in a format that needs their names to differ.
    written: HashSet<String>,
}

impl Format {
    /// Fails if the format cannot show the paths of this model. A [`Writer`] would write nothing.
    pub fn check(self, tables: &Tables) -> Result<(), Error> {
        if self == Self::Fasta && tables.alphabet.is_absent() {
            return Err(Error::Usage(
                "--format fasta writes symbols, and the model has no alphabet; --format table writes its values".into(),
            ));
        }
        self.coding(tables).map(drop)
    }

    fn coding(self, tables: &Tables) -> Result<Option<Coding>, Error> {
        let is_coding = matches!(self, Self::Cds | Self::Protein);
        (is_coding.then(|| Coding::new(tables, self == Self::Protein))).transpose()
    }
}

impl Part {
    /// Roughly the length of its text.
    fn bytes(&self) -> usize {
        match self {
            Self::Symbols(range, _) | Self::States(range) => range.len(),
            Self::Visits(_, count, _) => *count,
            Self::Cds(cds) => cds.len(),
            Self::Runs(_) => JOB_SIZE,
            Self::Start | Self::Segment(..) | Self::End => LINE_BYTES,
        }
    }
}

impl Writer {
    /// `names` are what [`Segment::name`] indexes.
    pub fn new(format: Format, tables: &Tables, names: &[&str]) -> Self {
        let has_strands = (tables.states.iter()).any(|state| state.strand != Strand::None);
        let are_short = (tables.states.iter()).all(|state| state.name.chars().count() == 1);
        let states =
            (tables.nodes.iter()).map(|node| tables.states[node.state as usize].name.as_str());
        let alphabet = &tables.alphabet;
        Self {
            format,
            bed: Bed::new(names, has_strands),
            gff3: gff3::Layout::new(&tables.features),
            coding: format.coding(tables).ok().flatten(),
            states: Speller::new(states, if are_short { "" } else { " " }),
            symbols: Speller::of(alphabet),
            complements: (alphabet.is_nucleotide()).then(|| Speller::complement_of(alphabet)),
            written: HashSet::new(),
        }
    }

    /// What the output starts with.
    pub fn header(&self) -> &'static str {
        match self.format {
            Format::Gff3 => gff3::HEADER,
            _ => "",
        }
    }

    /// Writes some paths. Short ones are formatted many to a job, and a long one in many jobs.
    pub fn write(&mut self, calls: &[Call], output: &mut impl Write) -> io::Result<()> {
        self.check_names(calls)?;
        let length = |call: &Call| call.path.path.nodes.len();
        for alike in calls.chunk_by(|a, b| length(a).max(length(b)) <= JOB_SIZE) {
            if let [long] = alike {
                let jobs = gather(self.parts(long), Part::bytes);
                write_each(output, jobs, |parts, text| self.push(long, parts, text))?;
            } else {
                let jobs = gather(alike.iter(), |call| length(call) + 1);
                write_each(output, jobs, |calls, text| {
                    (calls.into_iter()).for_each(|call| self.push(call, self.parts(call), text));
                })?;
            }
        }
        Ok(())
    }

    /// Writes one path on this thread.
    pub fn write_one(&self, call: &Call, output: &mut impl Write) -> io::Result<()> {
        let mut text = Vec::new();
        self.parts(call).try_for_each(|part| {
            text.clear();
            self.push_part(call, part, &mut text);
            output.write_all(&text)
        })
    }

    fn check_names(&mut self, calls: &[Call]) -> io::Result<()> {
        let has_ids = matches!(self.format, Format::Gff3 | Format::Cds | Format::Protein);
        let mut names = (calls.iter())
            .filter(|call| has_ids && call.is_first())
            .map(|call| &call.record.name);
        match names.find(|&name| !self.written.insert(name.clone())) {
            None => Ok(()),
            Some(name) => Err(io::Error::other(format!(
                "two records are named `{name}`, which GFF3 cannot tell apart; rename one, or write BED"
            ))),
        }
    }

    /// The parts of a path's text, in order.
    fn parts<'a>(&self, call: &'a Call) -> impl Iterator<Item = Part> + 'a {
        let positions = 0..call.path.path.nodes.len();
        let segments =
            || (call.path.segments().enumerate()).map(|(index, segment)| (segment, index == 0));
        let body: Box<dyn Iterator<Item = Part>> = match self.format {
            Format::Bed if call.path.plain_runs(0..0).is_some() => {
                let size = MOST_RUNS_BYTES / (call.record.name.len() + LINE_BYTES) + 1;
                Box::new(cut(positions, size, Strand::None).map(Part::Runs))
            }
            Format::Bed | Format::Gff3 | Format::Json | Format::Table => {
                Box::new(segments().map(|(segment, is_first)| Part::Segment(segment, is_first)))
            }
            Format::Path if call.path.report() == Report::AllStates => Box::new(visits(call)),
            Format::Path => Box::new(cut(positions, PART_SYMBOLS, Strand::None).map(Part::States)),
            Format::Fasta => Box::new(segments().flat_map(with_symbols)),
            Format::Cds | Format::Protein => {
                let all = self.coding.as_ref().map(|coding| coding.sequences(call));
                Box::new(all.into_iter().flatten().map(|it| Part::Cds(it.into())))
            }
        };
        once(Part::Start).chain(body).chain(once(Part::End))
    }

    fn push(&self, call: &Call, parts: impl IntoIterator<Item = Part>, out: &mut Vec<u8>) {
        (parts.into_iter()).for_each(|part| self.push_part(call, part, out));
    }

    fn push_part(&self, call: &Call, part: Part, out: &mut Vec<u8>) {
        match (part, self.format) {
            (Part::Start, _) => self.push_start(call, out),
            (Part::Segment(segment, is_first), Format::Json) => {
                push_json(call, &segment, out.text(if is_first { "" } else { "," }));
            }
            (Part::Segment(segment, _), Format::Gff3) => {
                self.gff3.push_feature(call, &segment, out)
            }
            (Part::Segment(segment, _), Format::Fasta) => self.push_title(call, &segment, out),
            (Part::Segment(segment, _), _) => self.bed.push(call.record, &segment, out),
            (Part::Runs(stretch), _) => {
                if let Some(runs) = call.path.plain_runs(stretch) {
                    self.bed.push_runs(call.record, runs, out);
                }
            }
            (Part::Symbols(range, strand), _) => self.push_symbols(call, range, strand, out),
            (Part::Cds(cds), _) => self.coding.iter().for_each(|it| it.push(call, &cds, out)),
            (Part::States(range), _) => self.push_states(&call.path.path, range, out),
            (Part::Visits(name, count, is_first), _) => {
                let name = name.map_or(GAP, |name| call.path.names()[name as usize]);
                for index in 0..count {
                    let space = if is_first && index == 0 { "" } else { " " };
                    out.text(space).text(name);
                }
            }
            (Part::End, Format::Json) => out.extend_from_slice(b"]}\n"),
            (Part::End, Format::Path) => out.push(b'\n'),
            (Part::End, _) => {}
        }
    }

    fn push_start(&self, call: &Call, out: &mut Vec<u8>) {
        let name = &call.record.name;
        match self.format {
            Format::Bed if call.path.rank.is_some() => call.push_rank(out.text("# ").text(name)),
            // A title ends at its first space.
            Format::Path => call.push_rank(out.text(">").text(&name.replace(' ', "%20"))),
            Format::Gff3 if call.is_first() => gff3::push_region(call, out),
            Format::Json => {
                out.text("{\"sequence\":").json_string(name);
                out.text(",\"length\":").integer(call.record.len());
                out.text(",\"ln_p\":").json_number(call.path.path.ln_p);
                out.text(",\"segments\":[");
            }
            _ => {}
        }
    }

    fn push_title(&self, call: &Call, segment: &Segment, out: &mut Vec<u8>) {
        call.push_place(segment, out.text(">"));
        out.text(" ").text(&self.bed.fields[segment.name as usize]);
        call.push_details(segment, call.path.name(segment) == CDS, out);
    }

    fn push_symbols(&self, call: &Call, range: Range<usize>, strand: Strand, out: &mut Vec<u8>) {
        let limit = call.path.tables().alphabet.code_count();
        match (&self.complements, strand) {
            (Some(complements), Strand::Minus) => {
                let reversed = Codes::collect(limit, call.symbols(&range).rev());
                complements.push_lines(reversed.view(), out);
            }
            _ if range.end > call.record.len() => {
                (self.symbols).push_lines(Codes::collect(limit, call.symbols(&range)).view(), out)
            }
            _ => (self.symbols).push_lines(call.record.symbols.view().slice(range), out),
        }
    }

    fn push_states(&self, path: &Path, range: Range<usize>, out: &mut Vec<u8>) {
        let passed = path.pieces.partition_point(|it| it.end <= range.start);
        let (mut pieces, mut position) = (&path.pieces[passed..], range.start);
        while position < range.end {
            if position > 0 {
                out.text(self.states.separator());
            }
            match pieces {
                [piece, rest @ ..] if piece.start <= position => {
                    let end = piece.end.min(range.end);
                    (self.states).push(path.nodes.view().slice(position..end), out);
                    (position, pieces) = (end, rest);
                }
                _ => {
                    out.text(GAP);
                    position += 1;
                }
            }
        }
    }
}

fn push_json(call: &Call, segment: &Segment, out: &mut Vec<u8>) {
    let Range { start, end } = call.record.bases(&segment.range);
    out.text("{\"name\":").json_string(call.path.name(segment));
    out.text(",\"start\":").integer(start);
    out.text(",\"end\":").integer(end);
    out.text(",\"strand\":")
        .json_string(strand_sign(segment.strand));
    if let Some(confidence) = segment.confidence {
        out.text(",\"confidence\":").probability(confidence);
    }
    out.text("}");
}

/// The parts of a path that names its silent states too.
fn visits<'a>(call: &'a Call) -> impl Iterator<Item = Part> + 'a {
    let length = call.path.path.nodes.len();
    let segments = (call.path.segments()).map(|segment| (Some(segment.name), segment.range));
    let mut done = 0;
    let runs = segments
        .chain([(None, length..length)])
        .flat_map(move |(name, range)| {
            let gap = range.start - std::mem::replace(&mut done, range.end);
            [(None, gap), (name, range.len().max(name.is_some().into()))]
        });
    let parts = runs.flat_map(|(name, count)| {
        cut(0..count, PART_SYMBOLS, Strand::None).map(move |part| (name, part.len()))
    });
    (parts.enumerate()).map(|(index, (name, count))| Part::Visits(name, count, index == 0))
}

fn with_symbols((segment, is_first): (Segment, bool)) -> impl Iterator<Item = Part> {
    let (range, strand) = (segment.range.clone(), segment.strand);
    let symbols = cut(range, PART_SYMBOLS, strand).map(move |range| Part::Symbols(range, strand));
    once(Part::Segment(segment, is_first)).chain(symbols)
}

/// Cuts a range into stretches of one size, in the order in which its strand is read.
fn cut(range: Range<usize>, size: usize, strand: Strand) -> impl Iterator<Item = Range<usize>> {
    let length = range.len();
    (0..length).step_by(size).map(move |from| {
        let to = length.min(from + size);
        match strand {
            Strand::Minus => range.end - to..range.end - from,
            _ => range.start + from..range.start + to,
        }
    })
}
