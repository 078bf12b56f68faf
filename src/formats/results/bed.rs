//! The lines of BED.

use crate::formats::sequences::Record;
use crate::formats::text::{Append, bed_name, field, three_digits};
use crate::runtime::segments::Segment;
use crate::tables::Strand;
use std::ops::Range;

/// A score in BED is a whole number up to this.
const BEST_SCORE: f64 = 1000.0;
const STRANDS: [Strand; 3] = [Strand::None, Strand::Plus, Strand::Minus];

/// Writes the segments of one model.
#[derive(Debug)]
pub struct Bed {
    /// The names as fields of a line.
    pub fields: Vec<String>,
    /// For each name and strand, what follows the positions on a line without a confidence.
    tails: Vec<[Padded; 3]>,
}

/// Short text in blocks of one size. Copying those takes no call and no branch.
#[derive(Debug)]
struct Padded {
    blocks: Vec<[u8; 16]>,
    length: usize,
}

/// Spells positions that lie near each other. All but their last three digits seldom change.
#[derive(Default)]
struct Digits {
    thousands: usize,
    /// The digits of `thousands`, first digit lowest, and their number.
    text: (u128, usize),
}

impl Bed {
    pub fn new(names: &[&str], has_strands: bool) -> Self {
        let fields: Vec<_> = names.iter().map(|name| field(name)).collect();
        let tail = |name: &str, strand| match has_strands {
            true => Padded::new(&format!("\t{name}\t0\t{}\n", strand_sign(strand))),
            false => Padded::new(&["\t", name, "\n"].concat()),
        };
        let tails_of = |name: &String| STRANDS.map(|strand| tail(name, strand));
        let tails = fields.iter().map(tails_of).collect();
        Self { fields, tails }
    }

    /// Appends the line of one segment.
    pub fn push(&self, record: &Record, segment: &Segment, out: &mut Vec<u8>) {
        out.place(record, &segment.range);
        let name = segment.name as usize;
        let Some(confidence) = segment.confidence else {
            return self.tails[name][segment.strand as usize].push(out);
        };
        let score = (confidence * BEST_SCORE).round() as usize;
        out.tab().text(&self.fields[name]).tab().integer(score);
        out.tab().text(strand_sign(segment.strand)).end_line();
    }

    /// Appends the lines of many runs, each with its name and strand, in a few nanoseconds each.
    pub fn push_runs(
        &self,
        record: &Record,
        runs: impl Iterator<Item = (Range<usize>, (u32, Strand))>,
        out: &mut Vec<u8>,
    ) {
        let (head, mut digits) = (Padded::new(&bed_name(&record.name)), Digits::default());
        let (offset, coordinates) = (record.offset, record.coordinates());
        runs.for_each(|(range, (name, strand))| {
            let bases = coordinates.map_or(offset + range.start..offset + range.end, |it| {
                it.bases(&range)
            });
            head.push(out);
            digits.push_with_tab(bases.start, out);
            digits.push_with_tab(bases.end, out);
            self.tails[name as usize][strand as usize].push(out);
        });
    }
}

impl Padded {
    fn new(text: &str) -> Self {
        let mut blocks = vec![[0; 16]; text.len().div_ceil(16)];
        blocks.as_flattened_mut()[..text.len()].copy_from_slice(text.as_bytes());
        Self {
            blocks,
            length: text.len(),
        }
    }

    #[inline(always)]
    fn push(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.length;
        self.blocks
            .iter()
            .for_each(|block| out.extend_from_slice(block));
        out.truncate(end);
    }
}

impl Digits {
    #[inline(always)]
    fn push_with_tab(&mut self, position: usize, out: &mut Vec<u8>) {
        let thousands = position / 1000;
        // A tab and 15 digits fill a block.
        if !(1..1_000_000_000_000).contains(&(thousands as u64)) {
            out.tab().integer(position);
            return;
        }
        if thousands != self.thousands {
            let (mut buffer, mut block) = (itoa::Buffer::new(), [0; 16]);
            let digits = buffer.format(thousands).as_bytes();
            block[0] = b'\t';
            block[1..=digits.len()].copy_from_slice(digits);
            (self.thousands, self.text) =
                (thousands, (u128::from_le_bytes(block), 1 + digits.len()));
        }
        let (text, length) = self.text;
        let end = out.len() + length + 3;
        let text = text | u128::from(three_digits(position % 1000)) << (8 * length);
        out.extend_from_slice(&text.to_le_bytes());
        out.truncate(end);
    }
}

/// `+`, `-` or `.`.
pub fn strand_sign(strand: Strand) -> &'static str {
    match strand {
        Strand::None => ".",
        Strand::Plus => "+",
        Strand::Minus => "-",
    }
}
