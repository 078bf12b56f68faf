//! Splits rows until each fits the width or cannot be split.

use super::rows::{INDENT, Item, Piece, Row, WIDTH, entries_width, key_and_value, pieces_width};

/// Wraps a statement. All rows after its first are indented once more.
pub fn statement(rows: Vec<Row>, indent: usize) -> Vec<Row> {
    let mut wrapped: Vec<Row> = Vec::with_capacity(rows.len());
    let mut waiting: Vec<Row> = rows.into_iter().rev().collect();
    let mut row_indent = indent;
    while let Some(mut row) = waiting.pop() {
        let room = WIDTH.saturating_sub(row_indent);
        if !fits(&row.items, room) {
            let breaks = clause_breaks(&row.items, room);
            if !breaks.is_empty() {
                waiting.extend(split(row, breaks.into_iter()).into_iter().rev());
                continue;
            }
            if open_widest(&mut row.items, room) {
                waiting.push(row);
                continue;
            }
        }
        open_brackets(&mut row, row_indent);
        if !row.items.is_empty() {
            row_indent = indent + INDENT;
        }
        wrapped.push(row);
    }
    wrapped
}

/// Breaks before every `then`, or else before the last clause that leaves a line that fits.
fn clause_breaks(clauses: &[Item], room: usize) -> Vec<usize> {
    let starts_with = |words: &'static [&str]| {
        (1..clauses.len()).filter(move |&index| words.contains(&clauses[index][0].text))
    };
    let thens: Vec<usize> = starts_with(&["then"]).collect();
    if !thens.is_empty() {
        return thens;
    }
    let mut others = starts_with(&["except", "with", "lasts", "label"]);
    let last = others.rfind(|&index| fits(&clauses[..index], room));
    last.into_iter().collect()
}

/// Wraps the rows inside each open bracket of a row.
fn open_brackets(row: &mut Row, indent: usize) {
    let brackets = (row.items.iter_mut().flatten()).filter_map(|piece| piece.bracket.as_mut());
    for bracket in brackets.filter(|bracket| bracket.is_open) {
        let rows = std::mem::take(&mut bracket.rows).into_iter();
        bracket.rows = rows.flat_map(|row| entries(row, indent + INDENT)).collect();
    }
}

fn entries(row: Row, indent: usize) -> Vec<Row> {
    let room = WIDTH.saturating_sub(indent + ",".len());
    let count = row.items.len();
    let has_open = (row.items.iter().flatten()).any(|piece| piece.open_bracket().is_some());
    let per_line = if has_open || entries_width(&row.items) > room {
        grid_columns(&row.items, room)
    } else {
        count.max(1)
    };
    let mut rows = split(row, (per_line..count).step_by(per_line));
    for row in &mut rows {
        while row.items.len() == 1 && open_widest(&mut row.items, room) {}
        open_brackets(row, indent);
    }
    rows
}

/// How many entries go on each line: a number that leaves the last line full if one comes near
/// what fits, so that 20 amino acids make 4 lines of 5 and 64 codons 16 lines of 4.
fn grid_columns(entries: &[Item], room: usize) -> usize {
    if entries.iter().flatten().any(|it| it.bracket.is_some()) {
        return 1;
    }
    let (mut key, mut value) = (0, 0);
    for parts in entries.iter().map(|entry| key_and_value(entry)) {
        key = key.max(pieces_width(parts.0));
        value = value.max(pieces_width(parts.1));
    }
    let most = ((room + ", ".len()) / (key + value + ", ".len())).max(1);
    let mut near = (most - most / 3..=most).rev();
    near.find(|&columns| entries.len().is_multiple_of(columns))
        .unwrap_or(most)
}

/// Splits a row before each of some items, in rising order. Its comment stays at its end.
fn split<'a>(mut row: Row<'a>, breaks: impl DoubleEndedIterator<Item = usize>) -> Vec<Row<'a>> {
    let split_off = |index| Row {
        items: row.items.split_off(index),
        comment: row.comment.take(),
        has_blank_above: false,
    };
    let mut rows: Vec<Row> = breaks.rev().map(split_off).collect();
    rows.push(row);
    rows.reverse();
    rows
}

fn fits(items: &[Item], room: usize) -> bool {
    line_widths(items).all(|width| width <= room)
}

/// For each piece, the width of its line up to and with it, if spaces part the items.
fn line_widths(items: &[Item]) -> impl Iterator<Item = usize> {
    let gaps = (items.iter().enumerate())
        .flat_map(|(index, item)| (0..item.len()).map(move |at| usize::from(index > 0 && at == 0)));
    let pieces = items.iter().flatten().zip(gaps);
    pieces.scan(0, |start, (piece, gap): (&Piece, usize)| {
        let width = *start + gap + piece.width();
        *start = piece
            .open_bracket()
            .map_or(width, |bracket| bracket.closer.len());
        Some(width)
    })
}

/// Opens the widest closed bracket on a line that is too long. Returns whether there was one.
fn open_widest(items: &mut [Item], room: usize) -> bool {
    let widths: Vec<usize> = line_widths(items).collect();
    let mut pieces: Vec<(&mut Piece, usize)> = items.iter_mut().flatten().zip(widths).collect();
    let lines = pieces.split_inclusive_mut(|(piece, _)| piece.open_bracket().is_some());
    let too_long = lines.filter(|line| line.last().is_some_and(|&(_, width)| width > room));
    let closed = (too_long.flatten().map(|(piece, _)| piece))
        .filter(|piece| piece.bracket.is_some() && piece.open_bracket().is_none());
    let widest = closed.max_by_key(|piece| piece.width());
    let bracket = widest.and_then(|piece| piece.bracket.as_mut());
    bracket.map(|bracket| bracket.is_open = true).is_some()
}
