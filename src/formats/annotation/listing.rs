//! `##sequence-region` lines, which list the sequences that a file covers.

use super::columns::{coordinate, unescape};
use super::records::Records;
use crate::annotation::spans::{self, WHOLE};
use crate::annotation::{AnnotatedRecord, Feature};

pub fn take(line: &str, records: &mut Records) {
    let mut words = line.split_whitespace().skip(1);
    let Some(name) = words.next() else {
        return;
    };
    let mut bound = || coordinate(words.next()?, "").ok();
    let stretch = match (bound(), bound()) {
        (Some(first), Some(last)) if first <= last => first.saturating_sub(1)..last,
        _ => WHOLE,
    };
    let record = records.index_of(&unescape(name));
    records.annotation.records[record].listed.push(stretch);
}

/// Lists the whole of a record, if its bounds do not say which part was annotated. That is so if
/// features lie outside them, or if they are just those of the features, as GenomeTools makes them
/// up. `is_ours` if hmmc wrote the file.
pub fn settle(record: &mut AnnotatedRecord, is_ours: bool) {
    record.listed = spans::merged(record.listed.drain(..));
    let bounds = spans::extent(record.listed.iter().cloned());
    let extent = spans::extent(record.features.iter().map(Feature::extent));
    let (Some(bounds), Some(extent)) = (bounds, extent) else {
        return;
    };
    let mut outermost = record.features.iter().filter(|it| it.parent.is_none());
    let first_name = outermost.next().map(|first| &first.name);
    let is_made_up =
        extent == bounds && !is_ours && outermost.all(|it| Some(&it.name) == first_name);
    if is_made_up
        || extent.start < bounds.start
        || (extent.end > bounds.end && record.circle.is_none())
    {
        record.listed = vec![WHOLE];
    }
}
