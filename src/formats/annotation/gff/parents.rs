//! Mending the IDs of a record's lines, so that each child finds its parent.

use super::links::{Id, Key, Line, Links, Texts};
use crate::annotation::spans;
use crate::annotation::{GENE, is_transcript};
use crate::formats::annotation::records::Records;
use foldhash::HashMap;

/// Makes IDs differ where the file uses one for several features.
pub fn tell_ids_apart(lines: &mut [Line]) {
    qualify_transcripts(lines);
    // Files that were run together start their IDs again. For each ID, this holds the number of
    // earlier features that had it, and whether the latest has a line and a child after that line.
    let mut uses: HashMap<Id, (u32, bool)> = HashMap::default();
    for Line { links, .. } in lines {
        if let Some(id) = &mut links.id {
            let (repeat, has_child) = uses.entry(*id).or_default();
            *repeat += u32::from(std::mem::take(has_child) && !links.is_part);
            id.repeat = *repeat;
        }
        for parent in links.parents.iter_mut().chain(&mut links.gene) {
            if let Some((repeat, has_child)) = uses.get_mut(parent) {
                (parent.repeat, *has_child) = (*repeat, true);
            }
        }
    }
}

/// RefSeq gives many genes one `transcript_id`. Other files leave out some lines' `gene_id`, so it
/// is part of a transcript's ID only where it is needed.
fn qualify_transcripts(lines: &mut [Line]) {
    fn transcript(links: &mut Links) -> Option<&mut Id> {
        let mut ids = links.id.iter_mut().chain(&mut links.parents);
        ids.find(|id| id.key == Key::TranscriptId)
    }
    // For each transcript, its first gene and whether it has another.
    let mut genes: HashMap<u32, (Id, bool)> = HashMap::default();
    for Line { links, .. } in lines.iter_mut() {
        if let (Some(gene), Some(id)) = (links.gene, transcript(links)) {
            let (first, is_shared) = genes.entry(id.text).or_insert((gene, false));
            *is_shared |= *first != gene;
        }
    }
    for Line { links, .. } in lines {
        if let (Some(gene), Some(id)) = (links.gene, transcript(links)) {
            id.gene = genes[&id.text].1.then_some(gene.text);
        }
    }
}

/// Makes a line for each parent that has none, as in most GTF files or a GFF3 file cut down to its
/// CDS, so that its children still belong together.
pub fn add_missing(lines: &mut Vec<Line>, texts: &Texts, records: &mut Records) {
    let ids = lines
        .iter()
        .zip(0..)
        .filter_map(|(it, index)| Some((it.links.id?, index)));
    let mut line_of: HashMap<Id, usize> = ids.collect();
    // The first round adds transcripts, and the second their genes.
    for _ in 0..2 {
        for child in 0..lines.len() {
            // What holds a gene is no part of it, and is not missed.
            if &*lines[child].kind == GENE {
                continue;
            }
            for id in lines[child].links.parents.clone() {
                let parent = *line_of.entry(id).or_insert_with(|| {
                    let is_gene = is_transcript(&lines[child].kind)
                        || id.key == Key::GeneId
                        || (id.key == Key::Id && texts.looks_like_gene[id.text as usize]);
                    lines.push(Line {
                        kind: records.intern(if is_gene { GENE } else { "transcript" }),
                        span: lines[child].span.clone(),
                        links: Links {
                            id: Some(id),
                            ..Links::default()
                        },
                        number: None,
                        ..lines[child]
                    });
                    lines.len() - 1
                });
                let (gene, span) = (lines[child].links.gene, lines[child].span.clone());
                let parent = &mut lines[parent];
                // In GTF, only the parts of a transcript may name its gene.
                if parent.links.parents.is_empty() && id.key == Key::TranscriptId {
                    parent.links.parents.extend(gene);
                }
                if parent.number.is_none() {
                    parent.span = spans::extent([parent.span.clone(), span]).unwrap_or_default();
                }
            }
        }
    }
}
