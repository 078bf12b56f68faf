//! Telling a table from sequences of symbols, when no flag names a column.

use super::detect::{self, Found};
use super::head::{Head, NeedsMore, Place, is_comment, mostly};
use super::schema::{CellReader, Schema};
use super::shape::{Shape, matches};
use crate::tables::Tokens;

/// The rows that show whether a column holds the symbols.
const TELLING_ROWS: usize = 100;

/// The header, if the input is a table for a schema whose only column is of symbols. A track's
/// column is known by its name, and an alphabet's by its cells.
pub fn find(head: Head, schema: &Schema, is_live: bool) -> Result<Option<Found>, NeedsMore> {
    let (Some(encoder), [column]) = (&schema.encoder, &schema.columns[..]) else {
        return Ok(None);
    };
    let (name, reader) = (&column.name, &column.reader);
    // On a pipe the first line must tell, so that its symbols do not wait for the second.
    let may_have_title = !is_live && (name.is_some() || has_other(&encoder.tokens));
    if !may_have_title && !may_be_header(head, &encoder.tokens, name.as_deref())? {
        return Ok(None);
    }
    Ok(match detect::find(head, schema)? {
        Found::Other(shape) if name.is_none() && has_symbols(head, &shape, reader)? => {
            Some(Found::Other(shape))
        }
        found @ Found::Named(_) => Some(found),
        _ => None,
    })
}

/// Whether the first line is the track's name, or has several cells that are not symbols. In a
/// vocabulary with an `other` symbol, names such as `word` may be symbols too.
fn may_be_header(head: Head, tokens: &Tokens, name: Option<&str>) -> Result<bool, NeedsMore> {
    let mut place = Place::default();
    let line = loop {
        match head.line(place) {
            Ok(Some((line, next))) if line.trim_ascii().is_empty() || is_comment(line) => {
                place = next
            }
            Ok(line) => break String::from_utf8_lossy(line.unwrap_or_default().0),
            Err(NeedsMore) => {
                let start = String::from_utf8_lossy(&head.text[place.byte..]);
                let first = tokens.split(&start).next();
                let is_text = first.is_some_and(|it| tokens.is_readable(it) || it.starts_with('>'));
                return if is_text { Ok(false) } else { Err(NeedsMore) };
            }
        }
    };
    let separator = ['\t', ';', ','].into_iter().find(|&it| line.contains(it));
    let cells = line.split(separator.unwrap_or('\n'));
    let cells = Vec::from_iter(cells.map(|cell| cell.trim().trim_matches('"').to_owned()));
    let is_symbol = |cell: &&String| tokens.is_readable(cell) && !cell.is_empty();
    let symbols = cells.iter().filter(is_symbol).count();
    let are_names = symbols == 0 || has_other(tokens) && symbols < cells.len();
    Ok(name.is_some_and(|name| !matches(&cells, name).is_empty())
        || cells.len() > 1 && are_names && !line.starts_with(['>', '@']))
}

fn has_other(tokens: &Tokens) -> bool {
    tokens.unlisted.is_some_and(|code| code != tokens.any)
}

/// Whether the rows fit the header, and some column holds mostly symbols and another does not.
fn has_symbols(head: Head, shape: &Shape, reader: &CellReader) -> Result<bool, NeedsMore> {
    let width = shape.names.len();
    let rows = head.rows(shape.start, shape.dialect, width, TELLING_ROWS)?;
    let is_of_symbols = |column: usize| mostly(&rows, |row| reader.lists(&row.cells[column]));
    Ok(shape.dialect.separator != b' '
        && !shape.is_prose()
        && !shape.names.iter().all(|name| reader.lists(name))
        && !head.text.starts_with(b">")
        && rows.iter().all(|row| row.cells.len() >= width)
        && (1..width).contains(&(0..width).filter(|&it| is_of_symbols(it)).count()))
}
