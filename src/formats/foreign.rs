//! Files that are often given as sequences, but are something else.

use crate::tables::Tokens;

const AS_FASTA: &str = "get its sequences as FASTA";
const AS_LABELS: &str = "an annotation goes after --labels, and INPUT takes the sequences";
const UNPACK: &str = "unpack it first (gzip, bgzip and zstd are read directly)";
const UNZIP: &str = "unpack it, or in Excel choose Save As, and then CSV UTF-8";
const AS_TEXT: &str = "save it as text; in Excel choose Save As, and then CSV UTF-8";
const AS_FASTA_AND_GFF3: &str = "get its sequences as FASTA, and its annotation as GFF3";
const AS_TRACK: &str = "it is read only as a track, and from an uncompressed file";
const AS_BED: &str = "convert it with `bigBedToBed`";
const AS_BIGWIG: &str = "convert it with `wigToBigWig`";
const AS_FASTQ: &str = "convert it with `samtools fastq`";
const ONE_MODEL: &str = "a command takes one model, and then sequences";

/// Files that no command reads: their first bytes, their kind, and advice.
const UNREADABLE: &[(&[u8], &str, &str)] = &[
    (b"\xfd7zXZ\0", "an xz", UNPACK),
    (b"7z\xbc\xaf", "a 7z", UNPACK),
    (b"\x04\x22\x4d\x18", "an lz4", UNPACK),
    (b"PK\x03\x04", "a zip or Excel", UNZIP),
    (b"\xd0\xcf\x11\xe0", "an Excel or Word", AS_TEXT),
    (b"LOCUS       ", "a GenBank", AS_FASTA_AND_GFF3),
    (b"PAR1\x15", "a Parquet", "save it as CSV"),
    (b"\x26\xfc\x8f\x88", "a bigWig", AS_TRACK),
    (b"BAM\x01", "a BAM", AS_FASTQ),
    (b"C'A\x1a", "a 2bit", "convert it with `twoBitToFa`"),
    (b"\xeb\xf2\x89\x87", "a bigBed", AS_BED),
];

/// The same for files that hold no sequences that hmmc can read.
const NOT_SEQUENCES: &[(&[u8], &str, &str)] = &[
    (b"\x89HMMC", "a compiled model", ONE_MODEL),
    (b"HMMER3/", "a HMMER", "`hmmc import` turns it into a model"),
    (b"##fileformat=VCF", "a VCF", AS_FASTA),
    (b"# STOCKHOLM", "a Stockholm", AS_FASTA),
    (b"CLUSTAL ", "a Clustal", AS_FASTA),
    (b"ID   ", "an EMBL or UniProt", AS_FASTA),
    (b"@HD\t", "a SAM", AS_FASTQ),
    (b"@SQ\t", "a SAM", AS_FASTQ),
];

/// Why no command can read a file that starts with these bytes, if that is so.
pub fn unreadable(start: &[u8]) -> Option<String> {
    match start {
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Some(refusal("a bzip2", UNPACK)),
        _ => by_start(UNREADABLE, start),
    }
}

/// Why a file that starts with these bytes holds no sequences, if they tell.
pub fn not_sequences(head: &[u8]) -> Option<String> {
    let binary = || refusal("a binary", "if it is text, save it as UTF-8");
    let start = &head[..head.len().min(1024)];
    let declares_steps =
        |line: &[u8]| line.starts_with(b"fixedStep ") || line.starts_with(b"variableStep ");
    let is_wiggle = start.split(|&byte| byte == b'\n').any(declares_steps);
    by_start(NOT_SEQUENCES, head)
        .or_else(|| is_wiggle.then(|| refusal("a wiggle", AS_BIGWIG)))
        .or_else(|| memchr::memchr(0, start).map(|_| binary()))
}

/// The same for the first lines of a file that is neither FASTA nor FASTQ.
pub fn not_plain_sequences(lines: &[&str], tokens: &Tokens) -> Option<String> {
    let fields: Vec<_> = lines.first()?.split('\t').take(9).collect();
    let number = |text: &str| text.trim().parse::<u64>().ok();
    let is_range = |from, to| number(from).zip(number(to)).is_some_and(|it| it.0 <= it.1);
    match fields[..] {
        _ if fields.iter().all(|field| tokens.single(field).is_some()) => None,
        [_, _, _, from, to, _, "+" | "-" | "." | "?", _, ..] if is_range(from, to) => {
            Some(refusal("a GFF3 or GTF", AS_LABELS))
        }
        [name, from, to, ..] if is_range(from, to) && !tokens.is_readable(name) => {
            Some(refusal("a BED", AS_LABELS))
        }
        _ => (lines.iter().any(|line| is_statement(line))).then(|| refusal("a model", ONE_MODEL)),
    }
}

fn is_statement(line: &str) -> bool {
    let mut words = line.split_whitespace();
    match std::array::from_fn(|_| words.next().unwrap_or_default()) {
        ["state", _, "emits"] | ["alphabet", "dna" | "rna" | "protein", ""] => true,
        ["alphabet", symbols, _] => symbols.starts_with('{'),
        [first, second, _] => {
            first == "begin" && second.starts_with("->") || first.starts_with("begin->")
        }
    }
}

fn by_start(kinds: &[(&[u8], &str, &str)], start: &[u8]) -> Option<String> {
    let found = kinds.iter().find(|(magic, ..)| start.starts_with(magic));
    found.map(|(_, kind, advice)| refusal(kind, advice))
}

fn refusal(kind: &str, advice: &str) -> String {
    format!("this is {kind} file; {advice}")
}
