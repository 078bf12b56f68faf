//! BED, of three to twelve columns.

use super::columns::{Columns, columns, coordinate, is_number, strand};
use super::listing;
use super::records::Records;
use crate::annotation::spans::{self, Span};
use crate::annotation::{CDS, Feature};
use crate::diagnostic::catalogue::shown;
use crate::formats::text::from_bed_name;
use crate::tables::Strand;

const GRANGES: &str = "this is a table of R's GRanges, which counts from 1 where BED counts from \
                       0; write it with `rtracklayer::export`";

#[derive(Default)]
pub struct Reader {
    past_header: bool,
    /// How many names the header has, from that of the sequence on.
    named_columns: Option<usize>,
    /// Whether a number comes before the sequence, as the first interval shows: the `bin` of UCSC's
    /// tables, or the row number of R and pandas.
    is_numbered: Option<bool>,
}

impl Reader {
    pub fn take(&mut self, line: &str, number: usize, records: &mut Records) -> Result<(), String> {
        // Any run of spaces and tabs may part two fields, even in a line that has single tabs too.
        let mut columns = columns(line);
        if !has_bounds(&columns) {
            let words: Columns = line.split_whitespace().collect();
            columns = if has_bounds(&words) { words } else { columns };
        }
        let is_word = |text: &str| text.starts_with(char::is_alphabetic);
        let is_first = !std::mem::replace(&mut self.past_header, true);
        match columns[..] {
            ["seqnames", _, _, "width", ..] | [_, "seqnames", _, _, "width", ..] => {
                return Err(GRANGES.into());
            }
            [_, start, end, ..] if is_first && is_word(start) && is_word(end) => {
                let is_start = |name: &&str| name.to_lowercase().contains("start");
                let start = columns.iter().position(is_start);
                self.named_columns = start.map(|start| columns.len() + 1 - start);
                return Ok(());
            }
            _ => {}
        }
        let is_numbered = *self.is_numbered.get_or_insert_with(|| {
            matches!(&columns[..], [number, rest @ ..] if is_number(number) && has_bounds(rest))
                // Where sequences are named by numbers, only the header can tell.
                && (!has_bounds(&columns) || self.named_columns == Some(columns.len() - 1))
        });
        let has_digits = |own: &&[&str]| {
            own.iter()
                .any(|it| it.contains(|c: char| c.is_ascii_digit()))
        };
        let own = columns.get(usize::from(is_numbered)..).filter(has_digits);
        let Some([sequence, start, end, rest @ ..]) = own else {
            return Err(format!(
                "{} is not a line of BED, GFF3, GTF or a path: BED needs a sequence, a start and an \
                 end, and a path needs a line `>NAME` above it",
                shown(line)
            ));
        };
        let span = coordinate(start, "start")?..coordinate(end, "end")?;
        if span.start > span.end {
            return Err(format!("the start {start} is past the end {end}"));
        }
        let record = records.index_of(&from_bed_name(sequence));
        let name = records.name_line(number, rest.first().unwrap_or(&""));
        if span.is_empty() {
            return Ok(());
        }
        // Many tables, UCSC's CpG islands among them, go their own way after the fourth column.
        let strand = rest.get(2).and_then(|text| strand(text).ok());
        let mut feature = Feature::new(name, strand.unwrap_or(Strand::None), span.clone());
        feature.lines.push(number);
        let mut coding = None;
        // BED12 has the strand in column 6, then the thick part, a colour and the blocks.
        if let Some([direction, thick_start, thick_end, _, count, sizes, starts]) = rest.get(2..9)
            && matches!(*direction, "+" | "-" | ".")
            && are_blocks(&span, count, sizes, starts)
        {
            feature.spans = blocks(&span, count, sizes, starts)?.into();
            let thick = coordinate(thick_start, "thickStart")?..coordinate(thick_end, "thickEnd")?;
            // gffread makes every transcript thick, and lists a CDS in one more column if it has one.
            let lacks_cds = rest.get(9).is_some_and(|it| it.starts_with("geneID="));
            coding = thick_part(&feature, &thick, records).filter(|_| !lacks_cds);
        }
        let features = &mut records.annotation.records[record].features;
        let parent = Some(features.len());
        features.push(feature);
        features.extend(coding.map(|coding| Feature { parent, ..coding }));
        Ok(())
    }
}

/// A `.` stands for no name, unless the file has other names or the model has that one.
pub fn finish(records: &mut Records) {
    let is_nameless = (records.annotation.features()).all(|it| matches!(&*it.name, "" | "."));
    if is_nameless && !records.model_has(".") {
        records.annotation.rename("");
    }
    for record in &mut records.annotation.records {
        listing::settle(record, false);
    }
}

fn has_bounds(columns: &[&str]) -> bool {
    matches!(columns, [_, start, end, ..] if is_number(start) && is_number(end))
}

/// Whether columns 10 to 12 are the blocks of BED12. Other formats, such as bedMethyl, have
/// numbers of their own there.
fn are_blocks(whole: &Span, count: &str, sizes: &str, starts: &str) -> bool {
    let is_list = |text: &str| text.bytes().all(|it| b"0123456789, ".contains(&it));
    let is_one_block = (count, starts) == ("1", "0") && sizes.parse() == Ok(whole.len());
    count.parse::<u32>().is_ok()
        && is_list(sizes)
        && is_list(starts)
        && (sizes.contains(',') || starts.contains(',') || (is_one_block && whole.len() > 2))
}

/// The blocks of a line of twelve columns.
fn blocks(whole: &Span, count: &str, sizes: &str, starts: &str) -> Result<Vec<Span>, String> {
    let list = |text: &str, what| -> Result<Vec<usize>, String> {
        text.split_terminator(',')
            .map(|item| coordinate(item.trim(), what))
            .collect()
    };
    let (sizes, starts) = (list(sizes, "block size")?, list(starts, "block start")?);
    if sizes.len() != starts.len() || count.parse() != Ok(sizes.len()) {
        return Err(format!(
            "there are {count} blocks, but {} sizes and {} starts",
            sizes.len(),
            starts.len()
        ));
    }
    let mut blocks: Vec<_> = std::iter::zip(starts, sizes)
        .map(|(start, size)| whole.start + start..whole.start + start + size)
        .filter(|block| !block.is_empty())
        .collect();
    blocks.sort_by_key(|block| block.start);
    if blocks.is_empty() || blocks.iter().any(|block| block.end > whole.end) {
        return Err(format!(
            "the blocks do not lie between the start {} and the end {}",
            whole.start, whole.end
        ));
    }
    Ok(blocks)
}

/// The CDS that the thick part of a transcript stands for.
fn thick_part(transcript: &Feature, thick: &Span, records: &mut Records) -> Option<Feature> {
    let blocks = transcript.spans.iter().map(|it| spans::shared(it, thick));
    let coding = Feature {
        name: records.intern(CDS),
        spans: blocks.filter(|block| !block.is_empty()).collect(),
        ..transcript.clone()
    };
    (coding.strand != Strand::None && !coding.spans.is_empty()).then_some(coding)
}
