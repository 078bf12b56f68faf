//! The last column of GFF3 and GTF, which says how lines belong together.

use crate::annotation::spans::Span;
use crate::annotation::{CDS, GENE, is_transcript};
use crate::formats::annotation::columns::unescape;
use crate::tables::Strand;
use foldhash::HashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// A value in quotes holds fewer quotes than this.
const MOST_QUOTES: usize = 16;
const GENE_PARTS: [&str; 4] = [CDS, "exon", "start_codon", "stop_codon"];

/// One line of the file, or one that stands for a missing parent.
pub struct Line {
    pub kind: Arc<str>,
    pub span: Span,
    pub strand: Strand,
    pub phase: Option<u8>,
    pub links: Links,
    pub number: Option<usize>,
}

impl Line {
    pub fn is_cds(&self) -> bool {
        self.kind.eq_ignore_ascii_case(CDS)
    }
}

/// What a line is called by, within its record.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id {
    pub key: Key,
    /// The number of its text among all the file's.
    pub text: u32,
    /// The text of its gene, where several genes use one `transcript_id`.
    pub gene: Option<u32>,
    /// How many earlier features had the same text.
    pub repeat: u32,
}

/// The attribute that an ID comes from. GTF names genes apart from transcripts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Id,
    GeneId,
    TranscriptId,
}

#[derive(Default)]
pub struct Links {
    pub id: Option<Id>,
    pub parents: SmallVec<[Id; 1]>,
    /// The gene of a GTF line, whose transcript may have no line of its own.
    pub gene: Option<Id>,
    /// The protein or the gene that a CDS codes for.
    pub product: Option<u32>,
    pub is_circular: bool,
    pub is_partial: bool,
    /// The line is one of several parts of a feature, as NCBI marks them.
    pub is_part: bool,
}

/// Numbers the texts of IDs.
#[derive(Default)]
pub struct Texts {
    numbers: HashMap<String, u32>,
    /// For each number, whether its text starts with `gene`.
    pub looks_like_gene: Vec<bool>,
}

impl Texts {
    fn id(&mut self, key: Key, text: &str) -> Id {
        let text = self.numbers.get(text).copied().unwrap_or_else(|| {
            self.looks_like_gene.push(text.starts_with(GENE));
            self.numbers
                .insert(text.to_owned(), self.numbers.len() as u32);
            self.numbers.len() as u32 - 1
        });
        Id {
            key,
            text,
            gene: None,
            repeat: 0,
        }
    }
}

impl Links {
    pub fn parse(column: &str, kind: &str, texts: &mut Texts) -> Self {
        let mut links = Self::default();
        let (mut gene, mut transcript, mut products) = (None, None, [None; 3]);
        let mut is_gff3 = false;
        for (key, value, has_equals) in attributes(column).filter(|it| !it.1.is_empty()) {
            is_gff3 |= has_equals && matches!(key, "ID" | "Parent");
            match key {
                "ID" => links.id = Some(texts.id(Key::Id, &unescape(value))),
                "Parent" => {
                    let parents = value.split(',').map(|it| unescape(it.trim()));
                    (links.parents).extend(parents.map(|it| texts.id(Key::Id, &it)));
                }
                "gene_id" => gene = Some(value),
                "transcript_id" => transcript = Some(value),
                // GFF2 groups the parts of a gene so. `name` is JGI's key.
                "Transcript" | "name" if !has_equals && GENE_PARTS.contains(&kind) => {
                    transcript = transcript.or(Some(value))
                }
                "Derives_from" => products[0] = Some(value),
                "protein_id" => products[1] = Some(value),
                "locus_tag" => products[2] = Some(value),
                "Is_circular" => links.is_circular = value.eq_ignore_ascii_case("true"),
                "start_range" | "end_range" => links.is_partial = true,
                "part" => links.is_part = true,
                _ => {}
            }
        }
        let product = products.into_iter().flatten().next();
        let product = product.filter(|_| kind.eq_ignore_ascii_case(CDS));
        links.product = product.map(|text| texts.id(Key::Id, text).text);
        // AUGUSTUS gives a gene or a transcript its bare name, and GFF1 does so for their parts.
        let name = column.trim_end_matches([';', ' ']);
        if !matches!(name, "" | ".") && !name.contains([' ', '=', ';']) {
            match kind {
                GENE => gene = Some(name),
                _ => transcript = Some(name),
            }
        }
        if !is_gff3 && (gene.is_some() || transcript.is_some()) {
            links.gene = gene.map(|text| texts.id(Key::GeneId, text));
            let transcript = transcript.map(|text| texts.id(Key::TranscriptId, text));
            let (id, parent) = match kind {
                GENE => (links.gene.take(), None),
                _ if is_transcript(kind) => (transcript, links.gene),
                _ => (None, transcript.or(links.gene)),
            };
            (links.id, links.parents) = (id, parent.into_iter().collect());
        }
        links
    }
}

/// Each key and value, and whether `=` is between them. A `;` in quotes is part of its value.
fn attributes(mut rest: &str) -> impl Iterator<Item = (&str, &str, bool)> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([' ', ';']);
        let (key, after) = rest.split_at(rest.find([' ', '=', ';'])?);
        let equals = after.trim_start().strip_prefix('=');
        let after = equals.unwrap_or(after).trim_start();
        let quoted = after.strip_prefix('"').and_then(|inner| {
            let mut quotes = inner.match_indices('"').take(MOST_QUOTES);
            quotes.find_map(|(end, _)| {
                let (value, rest) = (&inner[..end], &inner[end + 1..]);
                let next = rest.trim_start().bytes().next();
                matches!(next, None | Some(b';' | b'#')).then_some((value, rest))
            })
        });
        let value;
        (value, rest) = quoted.or(after.split_once(';')).unwrap_or((after, ""));
        // Words after a `;` in the free text of GFF3 are no attribute.
        let is_attribute =
            equals.is_some() || quoted.is_some() || !matches!(key, "ID" | "Parent" | "part");
        let value = if is_attribute { value.trim_end() } else { "" };
        Some((key, value, equals.is_some()))
    })
}
