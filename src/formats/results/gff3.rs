//! The lines of GFF3.

use super::bed::strand_sign;
use super::call::Call;
use crate::annotation::{CDS, GENE, is_transcript};
use crate::formats::text::Append;
use crate::runtime::segments::Segment;
use crate::tables::Features;

pub const HEADER: &str = "##gff-version 3\n";
const EXON: &str = "exon";

/// The `##sequence-region` line, which an empty record cannot have. A circle also gets a `region`.
pub fn push_region(call: &Call, out: &mut Vec<u8>) {
    let name = &call.record.name;
    let bases = call.record.bases(&(0..call.record.len()));
    if bases.is_empty() {
        return;
    }
    push_escaped(name, is_reserved_in_seqid, out.text("##sequence-region "));
    out.text(&format!(" {} {}\n", bases.start + 1, bases.end));
    if call.path.is_circular() {
        push_start(call, "region", out);
        out.text(&format!("1\t{}\t.\t+\t.\tID=region-", bases.end));
        push_escaped(name, is_reserved_in_attribute, out);
        out.text(";Is_circular=true").end_line();
    }
}

/// Which lines the features of a model get.
#[derive(Debug)]
pub struct Layout {
    /// The CDS in one parent are the parts of one CDS, and not the genes of an operon. They are if
    /// the model makes a CDS of each run of coding states, or has genes or transcripts around them.
    pub has_spliced_cds: bool,
    /// Other tools expect `gene` and `exon` lines, so they are added where the model has none.
    adds_genes: bool,
    adds_exons: bool,
}

/// The ID of a segment's own line, or with a prefix, that of a line which is added for it.
#[derive(Clone, Copy)]
struct Id(&'static str, usize);

impl Layout {
    pub fn new(Features { types, layers, .. }: &Features) -> Self {
        let around = || types.iter().take_while(|name| *name != CDS);
        let has_transcripts = around().any(|name| is_transcript(name));
        Self {
            has_spliced_cds: has_transcripts
                || around().any(|name| name == GENE)
                || (layers.iter()).any(|layer| layer.runs && types[layer.kind as usize] == CDS),
            adds_genes: !types.iter().any(|name| name == GENE),
            // An exon is more than its CDS where the model knows of UTRs.
            adds_exons: has_transcripts && !types.iter().any(|it| it == EXON || it.contains("UTR")),
        }
    }

    /// The line of a segment, after those that are added for it. With `--only`, none is added.
    pub fn push_feature(&self, call: &Call, segment: &Segment, out: &mut Vec<u8>) {
        let (name, index) = (call.path.name(segment), segment.index);
        let is_part = name == CDS && self.has_spliced_cds;
        let adds = call.path.has_all_features();
        let mut parent = segment.parent.map(|parent| Id("", parent));
        if adds && self.adds_genes && (is_transcript(name) || name == CDS && !is_part) {
            let gene = Id("gene-", index);
            push_line(call, segment, GENE, (gene, parent), out);
            parent = Some(gene);
        }
        if adds && self.adds_exons && is_part && parent.is_some() {
            push_line(call, segment, EXON, (Id("exon-", index), parent), out);
        }
        // The parts of a CDS share one ID.
        let first = segment.first_sibling.filter(|_| is_part).unwrap_or(index);
        push_line(call, segment, name, (Id("", first), parent), out);
    }
}

fn push_line(
    call: &Call,
    segment: &Segment,
    name: &str,
    (id, parent): (Id, Option<Id>),
    out: &mut Vec<u8>,
) {
    let bases = call.record.bases(&segment.range);
    let (first, last) = (bases.start + 1, bases.end);
    push_start(call, name, out);
    out.integer(first).tab().integer(last).tab();
    match segment.confidence {
        Some(confidence) => out.probability(confidence),
        None => out.text("."),
    };
    out.tab().text(strand_sign(segment.strand)).tab();
    match name {
        CDS => out.integer(segment.phase.into()),
        _ => out.text("."),
    };
    push_id(call, id.1, out.text("\tID=").text(id.0));
    if let Some(Id(prefix, parent)) = parent {
        push_id(call, parent, out.text(";Parent=").text(prefix));
    }
    if let Some(rank) = call.path.rank {
        out.text(";path=").integer(rank);
    }
    // Partial features are marked as NCBI marks them.
    if segment.partial_start || segment.partial_end {
        out.text(";partial=true");
    }
    if segment.partial_start {
        out.text(";start_range=.,").integer(first);
    }
    if segment.partial_end {
        out.text(";end_range=").integer(last).text(",.");
    }
    out.end_line();
}

/// The first three columns.
fn push_start(call: &Call, name: &str, out: &mut Vec<u8>) {
    push_escaped(&call.record.name, is_reserved_in_seqid, out);
    push_escaped(name, is_reserved, out.text("\thmmc\t"));
    out.tab();
}

/// `RECORD_3`, or `RECORD_2.3` in the second of several paths.
pub fn push_id(call: &Call, index: usize, out: &mut Vec<u8>) {
    push_escaped(&call.record.name, is_reserved_in_attribute, out);
    out.text("_");
    if let Some(rank) = call.path.rank {
        out.integer(rank).text(".");
    }
    out.integer(index + 1);
}

fn push_escaped(text: &str, is_reserved: impl Fn(u8) -> bool, out: &mut Vec<u8>) {
    for byte in text.bytes() {
        if is_reserved(byte) {
            out.text(&format!("%{byte:02X}"));
        } else {
            out.push(byte);
        }
    }
}

fn is_reserved(byte: u8) -> bool {
    byte.is_ascii_control() || byte == b'%'
}

fn is_reserved_in_attribute(byte: u8) -> bool {
    is_reserved(byte) || matches!(byte, b';' | b'=' | b'&' | b',')
}

fn is_reserved_in_seqid(byte: u8) -> bool {
    !byte.is_ascii_alphanumeric() && !b".:^*$@!+_?-|".contains(&byte)
}
