//! Lines with tab stops, and the padding that lines the stops up.

use super::rows::{WIDTH, width};

/// The most spaces added inside a row. A wider gap makes the row hard to follow.
const WIDEST_INNER_GAP: usize = 12;

/// The most spaces added before an entry's value, so that one long key does not pad thousands.
const WIDEST_ENTRY_GAP: usize = 20;

/// A column of a table, in the order that a line meets them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    /// The key or the value of an entry on a line of a bracket: two columns for each entry.
    Entry(usize),
    /// `emits`, `->` or `=`.
    Body,
    /// As `Entry`, in a bracket that stays on its line. Only brackets of one `shape` line up.
    Inner {
        shape: usize,
        index: usize,
    },
    Lasts,
    Label,
    Comment,
}

struct Stop {
    table: usize,
    column: Column,
    /// Where in the line's text the padding goes.
    offset: usize,
    /// The place that lines up, before any padding: a cell's start, or a number's point.
    place: usize,
    padding: usize,
}

/// One line of output.
#[derive(Default)]
pub struct Line {
    text: String,
    stops: Vec<Stop>,
    /// Without padding or comment.
    width: usize,
    padding: usize,
    indent: usize,
    comment: Option<String>,
}

impl Line {
    pub fn indented(indent: usize) -> Self {
        Self {
            text: " ".repeat(indent),
            width: indent,
            indent,
            ..Self::default()
        }
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.width += width(text);
    }

    /// Sets a stop that lines up the place `ahead` columns from here.
    pub fn stop(&mut self, table: usize, column: Column, ahead: usize) {
        self.stops.push(Stop {
            table,
            column,
            offset: self.text.len(),
            place: self.width + ahead,
            padding: 0,
        });
    }

    pub fn comment(&mut self, comment: Option<&str>) {
        if let Some(comment) = comment {
            self.comment = Some(comment.trim_end().to_owned());
        }
    }

    pub fn is_blank(&self) -> bool {
        !self.has_code() && self.comment.is_none()
    }

    fn has_code(&self) -> bool {
        self.text.len() > self.indent
    }

    pub fn write(&self, output: &mut String) {
        let mut written = 0;
        for stop in &self.stops {
            output.push_str(&self.text[written..stop.offset]);
            output.extend(std::iter::repeat_n(' ', stop.padding));
            written = stop.offset;
        }
        output.push_str(&self.text[written..]);
        output.extend(self.comment.as_deref());
    }

    /// The places that a stop can be moved to, as padding so far leaves it.
    fn reach(&self, stop: &Stop) -> std::ops::RangeInclusive<usize> {
        let spare = WIDTH.saturating_sub(self.width + self.padding);
        let spare = match stop.column {
            Column::Inner { .. } => spare.min(WIDEST_INNER_GAP),
            Column::Entry(_) => spare.min(WIDEST_ENTRY_GAP),
            Column::Comment => spare.saturating_sub(self.comment.as_deref().map_or(0, width)),
            _ => spare,
        };
        stop.place + self.padding..=stop.place + self.padding + spare
    }
}

/// Pads each column of each table.
pub fn align(mut lines: Vec<Line>) -> Vec<Line> {
    stop_at_comments(&mut lines);
    let mut stops = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        let keys = line.stops.iter().map(|stop| (stop.table, stop.column));
        stops.extend(keys.enumerate().map(|(index, key)| (key, number, index)));
    }
    stops.sort_unstable();
    for column in stops.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() > 1) {
        let reach =
            |&(_, line, stop): &(_, usize, usize)| lines[line].reach(&lines[line].stops[stop]);
        let reaches: Vec<_> = column.iter().map(reach).collect();
        let target = most_reached(&reaches);
        for (&(_, line, stop), reach) in column.iter().zip(&reaches) {
            if reach.contains(&target) {
                lines[line].stops[stop].padding = target - reach.start();
                lines[line].padding += target - reach.start();
            }
        }
    }
    lines
}

/// The leftmost place that the most lines can reach, so that one long line spoils no column.
fn most_reached(reaches: &[std::ops::RangeInclusive<usize>]) -> usize {
    let mut changes = [0_isize; WIDTH + 2];
    for reach in reaches.iter().filter(|reach| *reach.start() <= WIDTH) {
        changes[*reach.start()] += 1;
        changes[WIDTH.min(*reach.end()) + 1] -= 1;
    }
    let counts = changes.iter().scan(0, |count, change| {
        *count += change;
        Some(*count)
    });
    let best = counts.enumerate().min_by_key(|&(_, count)| -count);
    best.map_or(0, |(place, _)| place)
}

/// Comments after code line up until a blank line or a change of indentation. Their tables come
/// after all others, since they depend on the padding before them.
fn stop_at_comments(lines: &mut [Line]) {
    let all_stops = lines.iter().flat_map(|line| &line.stops);
    let first_table = all_stops.map(|stop| stop.table + 1).max().unwrap_or(0);
    let paragraphs = lines.chunk_by_mut(|a, b| a.indent == b.indent && !b.is_blank());
    for (table, paragraph) in (first_table..).zip(paragraphs) {
        let is_commented = |line: &&mut Line| line.has_code() && line.comment.is_some();
        for line in paragraph.iter_mut().filter(is_commented) {
            line.push("  ");
            line.stop(table, Column::Comment, 0);
        }
    }
}
