//! Coding sequences as FASTA: the joined parts of each CDS, or its protein.

use super::call::Call;
use super::genetic_code::{GeneticCode, STOP};
use super::gff3::{Layout, push_id};
use crate::annotation::{CDS, is_transcript};
use crate::driver;
use crate::error::Error;
use crate::formats::text::{Append, LINE_SYMBOLS, Speller};
use crate::model::GENETIC_CODE;
use crate::runtime::segments::Segment;
use crate::tables::{CodesRef, Strand, Tables};
use std::collections::HashMap;

/// Writes the coding sequences of one model.
#[derive(Debug)]
pub struct Coding {
    /// Without one, the bases are written.
    code: Option<GeneticCode>,
    bases: Speller,
    complements: Vec<u8>,
    is_spliced: bool,
}

/// The parts of one CDS, from left to right.
pub struct Cds {
    parts: Vec<Segment>,
    /// The feature around the parts of a spliced CDS, if it is reported.
    parent: Option<Segment>,
}

impl Coding {
    /// Fails if the model reports no CDS, or if its genetic code is needed and unknown.
    pub fn new(tables: &Tables, translates: bool) -> Result<Self, Error> {
        let alphabet = &tables.alphabet;
        if !alphabet.is_nucleotide() || !tables.features.types.iter().any(|name| name == CDS) {
            return Err(Error::Usage(
                "--format protein and --format cds need a model of `dna` or `rna` that has a \
                 `feature CDS`; --format fasta writes the symbols of any segment"
                    .into(),
            ));
        }
        let codes = 0..alphabet.code_count() as u32;
        Ok(Self {
            code: translates.then(|| genetic_code(tables)).transpose()?,
            bases: Speller::of(alphabet),
            complements: codes.map(|code| alphabet.complement(code) as u8).collect(),
            is_spliced: Layout::new(&tables.features).has_spliced_cds,
        })
    }

    /// The coding sequences of a path, in the order of their first parts.
    pub(super) fn sequences(&self, call: &Call) -> Vec<Cds> {
        let (mut all, mut others, mut places) = (Vec::new(), HashMap::new(), HashMap::new());
        for segment in call.path.segments() {
            if call.path.name(&segment) != CDS {
                others.insert(segment.index, segment);
                continue;
            }
            let first = segment.first_sibling.filter(|_| self.is_spliced);
            let key = first.unwrap_or(segment.index);
            let place = places.entry(key).or_insert_with(|| {
                let parent = first.and(segment.parent).and_then(|it| others.get(&it));
                let (parts, parent) = (Vec::new(), parent.cloned());
                all.push(Cds { parts, parent });
                all.len() - 1
            });
            all[*place].parts.push(segment);
        }
        all
    }

    /// Appends one record of FASTA. It has the ID of its transcript in GFF3, or else that of its CDS.
    pub(super) fn push(&self, call: &Call, cds: &Cds, out: &mut Vec<u8>) {
        let whole = cds.whole();
        let bases = self.spliced(call, cds);
        let is_cut = match whole.strand {
            Strand::Minus => whole.partial_end,
            _ => whole.partial_start,
        };
        let protein = self.code.as_ref().map(|code| {
            let codons = bases.get(whole.phase.into()..).unwrap_or_default();
            let mut protein = code.translate(codons, !is_cut && whole.phase == 0);
            protein.pop_if(|last| *last == STOP);
            protein
        });
        // Many tools refuse an empty record, which a cut gene of one or two codons would give.
        if protein.as_ref().is_some_and(Vec::is_empty) {
            return;
        }
        let transcript = (cds.parent.as_ref()).filter(|it| is_transcript(call.path.name(it)));
        push_id(call, transcript.unwrap_or(&whole).index, out.text(">"));
        call.push_place(&whole, out.text(" "));
        call.push_details(&whole, protein.is_none(), out);
        match protein {
            None => self.bases.push_lines(CodesRef::U8(&bases), out),
            Some(protein) => {
                (protein.chunks(LINE_SYMBOLS)).for_each(|it| _ = out.bytes(it).end_line())
            }
        }
    }

    /// The codes of all the parts, read along their strand.
    fn spliced(&self, call: &Call, cds: &Cds) -> Vec<u8> {
        let symbols = cds.parts.iter().flat_map(|part| call.symbols(&part.range));
        let mut bases = Vec::from_iter(symbols.map(|code| code as u8));
        if cds.parts[0].strand == Strand::Minus {
            bases.reverse();
            (bases.iter_mut()).for_each(|code| *code = self.complements[usize::from(*code)]);
        }
        bases
    }
}

impl Cds {
    pub(super) fn len(&self) -> usize {
        self.parts.iter().map(|part| part.range.len()).sum()
    }

    /// One segment from the first part to the last, with the phase at its 5′ end.
    fn whole(&self) -> Segment {
        let (left, right) = (&self.parts[0], &self.parts[self.parts.len() - 1]);
        let parent = self.parent.as_ref();
        Segment {
            range: left.range.start..right.range.end,
            phase: match left.strand {
                Strand::Minus => right.phase,
                _ => left.phase,
            },
            partial_start: left.partial_start || parent.is_some_and(|it| it.partial_start),
            partial_end: right.partial_end || parent.is_some_and(|it| it.partial_end),
            confidence: parent.unwrap_or(left).confidence,
            ..left.clone()
        }
    }
}

/// The code that the model's `let code` names, or else the standard one.
fn genetic_code(tables: &Tables) -> Result<GeneticCode, Error> {
    let written = driver::setting(&tables.source, GENETIC_CODE).unwrap_or("1");
    let code = (written.parse().ok()).and_then(|it| GeneticCode::new(it, &tables.alphabet));
    code.ok_or_else(|| {
        let known = Vec::from_iter(GeneticCode::numbers().map(|it| it.to_string())).join(", ");
        Error::Model(format!(
            "`let code` chooses the genetic code for --format protein, and `{written}` is not one of {known}"
        ))
    })
}
