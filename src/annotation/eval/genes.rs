//! Bringing the genes of two files to one convention.

use crate::annotation::spans::{self, Span};
use crate::annotation::{AnnotatedRecord, Annotation, CODON, Feature, GENE, is_transcript};
use crate::tables::Strand;
use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

/// Makes one feature of the pieces that meet at the origin of a circular record: two spans of a
/// feature, or two features of one name and strand.
pub fn join_at_origin(record: &mut AnnotatedRecord) {
    let Some(length) = record.circle else {
        return;
    };
    let features = &mut record.features;
    let is_piece = |it: &Feature| it.spans.len() == 1 && it.spans[0].len() < length;
    let mut heads: HashMap<_, _> = (features.iter().enumerate())
        .filter(|(_, it)| is_piece(it) && it.spans[0].start == 0)
        .map(|(index, it)| ((it.name.clone(), it.strand), index))
        .collect();
    for tail in 0..features.len() {
        let feature = &features[tail];
        if is_piece(feature)
            && feature.spans[0].end == length
            && let Some(head) = heads.remove(&(feature.name.clone(), feature.strand))
        {
            let head = std::mem::take(&mut features[head].spans);
            features[tail].spans.insert_many(0, head);
        }
        let spans = &mut features[tail].spans;
        if let [first, .., last] = &spans[..]
            && (first.start, last.end) == (0, length)
        {
            // The widest stretch between two spans is the rest of the circle.
            let gap = |&index: &usize| spans[index].start.saturating_sub(spans[index - 1].end);
            let after_origin = (1..spans.len()).max_by_key(gap).unwrap_or(1);
            for span in &mut spans[..after_origin] {
                *span = span.start + length..span.end + length;
            }
            *spans = spans::merged(spans.drain(..)).into();
        }
    }
    record.retain(|feature| !feature.spans.is_empty());
}

/// Moves the 3′ end of each true CDS by a codon, if only one of the files includes stop codons.
/// Returns how much longer that made them.
pub fn settle_stop_codons(predicted: &Annotation, truth: &mut Annotation) -> isize {
    fn ends(file: &Annotation, distance: isize) -> impl Iterator<Item = (&str, Strand, usize)> {
        file.records.iter().flat_map(move |record| {
            let (name, circle) = (&*record.name, record.circle.unwrap_or(usize::MAX));
            (record.features.iter().filter(|it| it.is_cds())).map(move |it| {
                let end = match it.strand {
                    Strand::Minus => it.extent().start.saturating_add_signed(-distance),
                    _ => it.extent().end.saturating_add_signed(distance),
                };
                (name, it.strand, end % circle)
            })
        })
    }
    let called: HashSet<_> = ends(predicted, 0).collect();
    let matches = |&by: &isize| ends(truth, by).filter(|it| called.contains(it)).count();
    // The last of equal maxima wins.
    let distances = [-(CODON as isize), CODON as isize, 0];
    let distance = distances.into_iter().max_by_key(matches).unwrap_or(0);
    let features = truth.records.iter_mut().flat_map(|it| &mut it.features);
    for Feature { strand, spans, .. } in features.filter(|it| it.is_cds()) {
        match (strand, &mut spans[..]) {
            (Strand::Minus, [span, ..]) => {
                span.start = (span.start.saturating_add_signed(-distance)).min(span.end - 1)
            }
            (_, [.., span]) => {
                span.end = span.end.saturating_add_signed(distance).max(span.start + 1)
            }
            (_, []) => {}
        }
    }
    distance
}

/// For each CDS or transcript of a record, a number that it shares with its isoforms.
///
/// The transcripts of one gene are isoforms. Where the file gives no such genes, CDS are isoforms
/// if they start or end an exon at one place.
pub fn gene_numbers(features: &[Feature]) -> Vec<usize> {
    let mut cds_count = vec![0; features.len()];
    let coding = features.iter().filter(|it| it.is_cds());
    for parent in coding.filter_map(|it| it.parent) {
        cds_count[parent] += 1;
    }
    let is_gene = |&index: &usize| features[index].name.ends_with(GENE);
    let mut genes = UnionFind::new(features.len());
    let mut boundaries = HashMap::default();
    for (index, feature) in features.iter().enumerate() {
        if is_transcript(&feature.name)
            && let Some(gene) = feature.parent.filter(is_gene)
        {
            genes.union(index, gene);
        }
        if !feature.is_cds() {
            continue;
        }
        // The CDS of an operon share a transcript, and are no isoforms.
        let transcript = feature.parent.filter(|&it| cds_count[it] == 1);
        let gene = transcript.and_then(|it| features[it].parent.filter(is_gene));
        genes.union(index, gene.unwrap_or(index));
        let is_placed = gene.is_some_and(|gene| !features[gene].lines.is_empty());
        for &Span { start, end } in &feature.spans {
            for boundary in [(false, start), (true, end)] {
                let (other, is_other_placed) = *boundaries
                    .entry((feature.strand, boundary))
                    .or_insert((index, is_placed));
                if !is_placed || !is_other_placed {
                    genes.union(index, other);
                }
            }
        }
    }
    genes.into_labeling()
}
