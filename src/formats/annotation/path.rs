//! Paths, as `decode --format path` writes them.

use super::{Feature, Records};
use crate::tables::{Strand, Tables};
use std::collections::HashSet;

/// What stands for a position inside an assembly gap.
const GAP: &str = ".";

/// Holds the lines back, since only the whole file shows whether names are run together.
#[derive(Default)]
pub(super) struct Reader {
    lines: Vec<(usize, String)>,
}

impl Reader {
    pub(super) fn take(&mut self, line: &str, number: usize) {
        if !line.is_empty() {
            self.lines.push((number, line.to_owned()));
        }
    }

    pub(super) fn finish(self, model: Option<&Tables>, records: &mut Records) {
        let known: HashSet<&str> = (model.iter())
            .flat_map(|tables| {
                tables
                    .states
                    .iter()
                    .map(|state| &state.name)
                    .chain(&tables.labels)
            })
            .map(String::as_str)
            .collect();
        let has_spaces = |line: &str| !line.starts_with('>') && line.contains(char::is_whitespace);
        let spaced = model.is_none() && self.lines.iter().any(|(_, line)| has_spaces(line));
        let starts_with_name = |word| {
            characters(word)
                .take(1)
                .all(|first| first == GAP || known.contains(first))
        };
        let is_name =
            |word| spaced || known.contains(word) || (model.is_some() && !starts_with_name(word));
        let mut record = 0;
        for (number, line) in &self.lines {
            if let Some(title) = line.strip_prefix('>') {
                record = records.index_of(title.split_whitespace().next().unwrap_or(""));
                records.list[record].length.get_or_insert(0);
                continue;
            }
            for word in line.split_whitespace() {
                if is_name(word) {
                    extend(records, record, word, *number);
                } else {
                    characters(word).for_each(|name| extend(records, record, name, *number));
                }
            }
        }
    }
}

fn characters(word: &str) -> impl Iterator<Item = &str> {
    word.split_inclusive(|_| true)
}

/// Adds one position to a record's path.
fn extend(records: &mut Records, index: usize, name: &str, line: usize) {
    let record = &mut records.list[index];
    let position = record.length.unwrap_or(0);
    record.length = Some(position + 1);
    match record.features.last_mut() {
        _ if name == GAP => {}
        Some(last) if &*last.name == name && last.spans[0].end == position => {
            last.spans[0].end += 1
        }
        _ => {
            let span = position..position + 1;
            let feature = Feature {
                name: records.intern(name),
                strand: Strand::None,
                spans: vec![span],
                parent: None,
                line,
            };
            records.list[index].features.push(feature);
        }
    }
}
