//! Why a unit fits no path, as a biologist would say it: a stop codon in frame, a short intron.

use super::probe::Probe;
use super::sequence::Sequence;
use super::tally::Cause;
use super::units::{Interval, Unit};
use crate::annotation::CODON;
use crate::annotation::spans::{self, Span};
use crate::annotation::walker::Piece;
use crate::tables::{CodesRef, Strand};

/// Where the last path through a unit dies, and why.
#[derive(Clone)]
pub struct Misfit {
    pub cause: Cause,
    pub position: usize,
    /// Such as `42 bases`.
    pub detail: Option<String>,
}

impl Misfit {
    pub fn new(cause: Cause, position: usize) -> Self {
        Self {
            cause,
            position,
            detail: None,
        }
    }
}

/// Why a unit fits no path even without its neighbours, if that is so.
pub fn misfit(probe: &mut Probe, sequence: &Sequence, unit: &Unit) -> Option<Misfit> {
    let (runs, piece) = probe.alone(sequence, &[unit]);
    let position = probe.first_dead(sequence.evidence.symbols, &runs, &piece)?;
    // If the paths die there for any symbols, a length is to blame.
    let so_far = Piece::new(piece.range.start..position + 1, true);
    let is_length = (probe.first_dead(CodesRef::U8(&[]), &runs, &so_far)).is_some();
    let place = sequence.offset() + position;
    let is_dna = probe.sets.tables.alphabet.is_nucleotide();
    let symbols = if is_dna { "bases" } else { "symbols" };
    let length_of = |cause, length: usize| Some((cause, format!("{length} {symbols}")));
    let intron = (unit.introns().into_iter()).find(|it| (it.start..=it.end).contains(&place));
    let exons: Vec<_> = unit
        .leaves()
        .filter(|it| Some(it.meaning) == probe.cds)
        .collect();
    let length: usize = exons.iter().map(|exon| exon.span.len()).sum();
    let is_out_of_frame = !length.is_multiple_of(CODON);
    let is_last = exons.iter().all(|exon| exon.span.end <= place + 1);
    let found = match (is_length, intron) {
        (false, intron) => match wrong_signal(sequence, &exons, intron, place) {
            None | Some((Cause::StopInFrame, _)) if is_out_of_frame => {
                length_of(Cause::Frame, length)
            }
            found => found,
        },
        (_, Some(intron)) if place > intron.start => length_of(Cause::IntronLength, intron.len()),
        _ if is_out_of_frame && is_last => length_of(Cause::Frame, length),
        _ => {
            let reached = unit.leaves().filter(|leaf| leaf.span.start <= place).last();
            let span = reached.map_or(unit.extent(), |it| it.span.clone());
            length_of(Cause::Length, span.len())
        }
    };
    let (cause, detail) = found.unzip();
    Some(Misfit {
        cause: cause.unwrap_or(Cause::Symbol),
        position,
        detail,
    })
}

/// The codon or splice site that the paths die at, given the exons of a CDS.
fn wrong_signal(
    sequence: &Sequence,
    exons: &[&Interval],
    intron: Option<Span>,
    place: usize,
) -> Option<(Cause, String)> {
    let strand = exons.first()?.strand;
    // A CDS may reach far beyond the sequence.
    let seen = sequence.offset().saturating_sub(CODON)..sequence.places().end + CODON;
    let coding = Vec::from_iter(exons.iter().flat_map(|it| spans::shared(&it.span, &seen)));
    let bases = |places: &[usize]| sequence.bases(places, strand);
    if let Some(Span { start, end }) = intron {
        let ends = bases(&[start, start + 1, end.saturating_sub(2), end - 1]);
        if ends != "GTAG" {
            let detail = format!("{} to {}", &ends[..2], &ends[2..]);
            return Some((Cause::SpliceSite, detail));
        }
    }
    let mut first = coding.first_chunk::<CODON>()?;
    let mut last = coding.last_chunk::<CODON>()?;
    let (mut at_first, mut at_last) = (place <= first[CODON - 1], place >= last[0]);
    if strand == Strand::Minus {
        (first, last, at_first, at_last) = (last, first, at_last, at_first);
    }
    if at_last && !sequence.has_stop_codon(last, strand) {
        return Some((Cause::NoStop, bases(last)));
    }
    if at_first && bases(first) != "ATG" {
        return Some((Cause::NoStart, bases(first)));
    }
    let index = coding.partition_point(|&other| other < place);
    let near = &coding[index.saturating_sub(CODON - 1)..coding.len().min(index + CODON)];
    let is_stop = |codon: &&[usize]| codon != last && sequence.has_stop_codon(codon, strand);
    let stop = near.windows(CODON).find(is_stop)?;
    Some((Cause::StopInFrame, bases(stop)))
}
