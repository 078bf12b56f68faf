//! Text in columns, for a terminal.

use crate::analysis::number::grouped;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

/// Text is wrapped to this many characters.
pub const WIDTH: usize = 100;
const GUTTER: usize = 2;

/// Rows of cells. The first `keys` columns are flush left, and the others flush right.
pub struct Grid {
    keys: usize,
    rows: Vec<Vec<String>>,
}

impl Grid {
    pub fn new(keys: usize) -> Self {
        let rows = Vec::new();
        Self { keys, rows }
    }

    /// Adds a row of some keys and then some values.
    pub fn row(&mut self, keys: &[&str], values: impl IntoIterator<Item = impl Into<String>>) {
        let keys = keys.iter().map(|&key| key.to_owned());
        (self.rows).push(keys.chain(values.into_iter().map(Into::into)).collect());
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) {
        self.row(&[], cells);
    }

    /// The lines. Columns that do not fit go on in a new block, which repeats the keys.
    pub fn lines(&self) -> Vec<String> {
        let count = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let width = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.width()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..count).map(width).collect();
        let mut lines = Vec::new();
        for block in self.blocks(&widths) {
            lines.extend((!lines.is_empty()).then(String::new));
            lines.extend(self.rows.iter().map(|row| self.line(row, &block, &widths)));
        }
        lines
    }

    /// The columns of each block. A column with nothing in it is left out.
    fn blocks(&self, widths: &[usize]) -> Vec<Vec<usize>> {
        let filled = (0..widths.len()).filter(|&column| widths[column] > 0);
        let (keys, values): (Vec<usize>, Vec<usize>) =
            filled.partition(|&column| column < self.keys);
        let (mut blocks, mut block) = (Vec::new(), keys.clone());
        for column in values {
            let used: usize = block.iter().map(|&column| widths[column] + GUTTER).sum();
            if block.len() > keys.len() && used + widths[column] > WIDTH {
                blocks.push(std::mem::replace(&mut block, keys.clone()));
            }
            block.push(column);
        }
        blocks.push(block);
        blocks
    }

    fn line(&self, row: &[String], columns: &[usize], widths: &[usize]) -> String {
        let mut padded = columns.iter().map(|&column| {
            let cell = row.get(column).map_or("", String::as_str);
            let padding = " ".repeat(widths[column] - cell.width());
            match column < self.keys {
                true => format!("{cell}{padding}"),
                false => format!("{padding}{cell}"),
            }
        });
        padded.join(&" ".repeat(GUTTER)).trim_end().to_owned()
    }
}

/// Text cut at spaces into lines that fit.
pub fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < WIDTH => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// The first `most` of some items with commas between them, and how many more there are.
pub fn first_of(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let list = items.take(most).join(", ");
    match more {
        0 => list,
        _ => format!("{list} and {} more", grouped(more)),
    }
}
