//! A record, as labels see it.

use crate::annotation::spans::Span;
use crate::annotation::{Annotation, Origin, Paths};
use crate::runtime::Evidence;
use crate::tables::{Alphabet, Codes, Strand};

/// A record, or a region of one.
#[derive(Clone, Copy, Debug)]
pub struct Sequence<'a> {
    pub name: &'a str,
    /// The observations. Labels take the place of any constraint on them.
    pub evidence: Evidence<'a>,
    /// Where the region begins in its record, from 0. `None` for a whole record.
    pub region_start: Option<usize>,
    /// What a table says of the positions. An annotation counts in its coordinates.
    pub origin: Option<&'a Origin>,
}

/// A whole record without a name.
impl<'a> From<Evidence<'a>> for Sequence<'a> {
    fn from(evidence: Evidence<'a>) -> Self {
        Self {
            name: "",
            evidence,
            region_start: None,
            origin: None,
        }
    }
}

impl<'a> From<&'a Codes> for Sequence<'a> {
    fn from(symbols: &'a Codes) -> Self {
        Evidence::from(symbols).into()
    }
}

impl Annotation {
    /// The labels that a table's column gave some sequences, if it did.
    pub fn of_label_column(sequences: &[Sequence]) -> Option<Self> {
        let labelled = sequences
            .iter()
            .filter_map(|it| Some((it.name, it.origin?.labels.as_ref()?)));
        let mut labelled = labelled.peekable();
        let mut paths = Paths::new(labelled.peek()?.1.0.iter());
        labelled.for_each(|(name, (_, steps))| paths.push(name, steps.view().iter()));
        Some(paths.into())
    }
}

// A *place* counts from the start of the whole record, and a *position* from that of the region.
impl Sequence<'_> {
    pub(super) fn offset(&self) -> usize {
        self.region_start.unwrap_or(0)
    }

    /// The places that this sequence has.
    pub(super) fn places(&self) -> Span {
        self.offset()..self.offset() + self.evidence.len()
    }

    /// The positions of this sequence that some places cover.
    pub(super) fn local(&self, places: &Span) -> Span {
        let position = |place: usize| place.saturating_sub(self.offset()).min(self.evidence.len());
        position(places.start)..position(places.end)
    }

    /// A position as messages give it, such as `chr1:17`.
    pub(super) fn describe(&self, position: usize) -> String {
        let in_table = self.origin.and_then(|it| it.describe(self.name, position));
        in_table.unwrap_or_else(|| format!("{}:{}", self.name, self.offset() + position + 1))
    }

    fn code(&self, place: usize) -> Option<u32> {
        let symbols = self.evidence.symbols;
        let position = place.wrapping_sub(self.offset());
        (position < symbols.len()).then(|| symbols.get(position))
    }

    /// Whether a place is outside the sequence or may be in an assembly gap. A feature that
    /// touches such a place may have been cut short.
    pub(super) fn is_unseen(&self, place: usize, alphabet: &Alphabet) -> bool {
        !self.places().contains(&place) || self.code(place) == Some(alphabet.any())
    }

    /// The bases at some rising places, as a strand reads them. `N` stands for any that is unknown.
    pub(super) fn bases(&self, places: &[usize], strand: Strand) -> String {
        let letter = |letters: &[u8; 4], place: &usize| {
            let letter = self.code(*place).and_then(|it| letters.get(it as usize));
            letter.map_or('N', |&letter| letter as char)
        };
        match strand {
            Strand::Minus => places.iter().rev().map(|it| letter(b"TGCA", it)).collect(),
            _ => places.iter().map(|it| letter(b"ACGT", it)).collect(),
        }
    }

    pub(super) fn has_stop_codon(&self, places: &[usize], strand: Strand) -> bool {
        matches!(&*self.bases(places, strand), "TAA" | "TAG" | "TGA")
    }
}
