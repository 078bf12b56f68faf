//! GFF3 and GTF, which differ only in their last column.

mod families;
mod links;
mod parents;

use super::columns::{columns, coordinate, is_number, separator, strand, unescape};
use super::listing;
use super::records::Records;
use crate::annotation::spans::WHOLE;
use crate::annotation::{CDS, Feature};
use crate::diagnostic::catalogue::shown;
use families::{Families, Habit};
use links::{Line, Links, Texts};

/// Types that describe a whole sequence when they start at its first base.
const LANDMARKS: &[&str] = &[
    "region",
    "chromosome",
    "contig",
    "supercontig",
    "scaffold",
    "source",
    "databank_entry",
];

/// GFF3 lets a type be its Sequence Ontology accession. These are those of a gene's parts.
const ACCESSIONS: &[(&str, &str)] = &[
    ("SO:0000001", "region"),
    ("SO:0000147", "exon"),
    ("SO:0000188", "intron"),
    ("SO:0000234", "mRNA"),
    ("SO:0000316", CDS),
    ("SO:0000318", "start_codon"),
    ("SO:0000319", "stop_codon"),
    ("SO:0000673", "transcript"),
    ("SO:0000704", "gene"),
];

#[derive(Default)]
pub struct Reader {
    /// The lines of each record.
    lines: Vec<Vec<Line>>,
    /// The records that a line describes as a whole.
    landmarks: Vec<usize>,
    texts: Texts,
    past_header: bool,
    /// Whether hmmc wrote the file.
    is_ours: bool,
    pub reached_sequences: bool,
}

/// Whether the first line of a file that names no version, or its header row, is GFF.
pub fn resembles(columns: &[&str]) -> bool {
    columns.len() >= 8
        && !is_number(columns[2])
        && (is_number(columns[3]) || columns[3].eq_ignore_ascii_case("start"))
}

impl Reader {
    pub fn take(&mut self, line: &str, number: usize, records: &mut Records) -> Result<(), String> {
        let columns = columns(line);
        let Some((fixed, attributes)) = columns.split_first_chunk() else {
            let (line, count) = (shown(line), columns.len());
            return Err(format!(
                "GFF3 and GTF have 9 columns, but {line} has {count}"
            ));
        };
        let [sequence, source, kind, start, end, _, direction, phase] = fixed;
        if !std::mem::replace(&mut self.past_header, true) && start.eq_ignore_ascii_case("start") {
            return Ok(());
        }
        self.is_ours |= *source == "hmmc";
        let index = records.index_of(&unescape(sequence));
        let named = ACCESSIONS.iter().find(|(accession, _)| accession == kind);
        let kind = records.name_line(number, &unescape(named.map_or(kind, |(_, name)| name)));
        let mark = separator(line);
        let mut attributes = attributes.join(match mark {
            ',' => ",",
            ';' => ";",
            _ => " ",
        });
        // A spreadsheet or R puts quotes round the column, and escapes those inside it.
        if mark != ' '
            && line
                .match_indices(mark)
                .any(|(at, _)| line[at + 1..].starts_with('"'))
        {
            attributes = attributes.replace("\\\"", "\"\"").replace("\"\"", "\"");
        }
        let links = Links::parse(&attributes, &kind, &mut self.texts);
        let (first, mut last) = (coordinate(start, "start")?, coordinate(end, "end")?);
        let is_landmark =
            first == 1 && LANDMARKS.contains(&&*kind) && !self.is_ours && !records.model_has(&kind);
        let circle = &mut records.annotation.records[index].circle;
        match *circle {
            _ if first == 0 => return Err("the start is 0, but GFF3 and GTF count from 1".into()),
            Some(length) if last < first && first <= length => last += length,
            _ if first > last => return Err(format!("the start {first} is past the end {last}")),
            _ if links.is_circular && first == 1 => *circle = Some(last).max(*circle),
            _ => {}
        }
        if is_landmark {
            self.landmarks.push(index);
            return Ok(());
        }
        self.lines
            .resize_with(records.annotation.records.len(), Vec::new);
        self.lines[index].push(Line {
            kind,
            span: first - 1..last,
            strand: strand(direction)?,
            phase: phase.parse().ok(),
            links,
            number: Some(number),
        });
        Ok(())
    }

    pub fn finish(mut self, records: &mut Records) -> Result<(), String> {
        for lines in &mut self.lines {
            parents::tell_ids_apart(lines);
            parents::add_missing(lines, &self.texts, records);
        }
        let families: Vec<_> = self.lines.iter().map(|it| Families::new(it)).collect();
        let habit = Habit::of(&families);
        let records = &mut records.annotation.records;
        for (record, families) in records.iter_mut().zip(families) {
            record.features = families.features(habit);
            refuse_cycles(&record.features)?;
            listing::settle(record, self.is_ours);
        }
        for index in self.landmarks {
            let listed = &mut records[index].listed;
            listed.extend(listed.is_empty().then_some(WHOLE));
        }
        Ok(())
    }
}

fn refuse_cycles(features: &[Feature]) -> Result<(), String> {
    let mut first_walk = vec![None; features.len()];
    for walk in 0..features.len() {
        let mut next = Some(walk);
        while let Some(index) = next {
            match first_walk[index] {
                None => first_walk[index] = Some(walk),
                Some(earlier) if earlier < walk => break,
                Some(_) => {
                    let line = features[index].lines.first().unwrap_or(&1);
                    let cause = "following `Parent` from this feature leads back to it";
                    return Err(format!("line {line}: {cause}"));
                }
            }
            next = features[index].parent;
        }
    }
    Ok(())
}
