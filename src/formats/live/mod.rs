//! Reading positions as soon as they come, as on a pipe.
//!
//! Nothing here waits for input beyond a position, or keeps more than the names of the records.

mod arrived;
mod text;

pub use arrived::{Arrived, Run};

use super::open::open_lines;
use super::table::{Header, Opened, ReadOptions, Schema, Table};
use crate::error::{Error, shown};
use crate::formats::ReadError;
use crate::tables::Tables;
use arrived::Relay;
use std::ops::ControlFlow;
use std::path::Path;

/// Gives `take` the positions that have come, each time before it waits for more, and once more at
/// the end. Returns the warnings. `-` is standard input.
pub fn read(
    tables: &Tables,
    path: &Path,
    options: &ReadOptions,
    take: &mut dyn FnMut(&Arrived) -> ControlFlow<()>,
) -> Result<Vec<String>, Error> {
    if options.needs_whole_input() {
        return Err(Error::Usage(
            "--track, --bin N and --region need the whole input at once".into(),
        ));
    }
    if tables.mask.is_some() {
        let cause = "a model with `mask` needs the whole input at once";
        return Err(Error::Usage(cause.into()));
    }
    let schema = Schema::of_model(tables, options)?;
    let input = open_lines(path, true).map_err(Error::reading(path))?;
    let (file, mut relay) = (shown(path), Relay::new(tables, take));
    let warnings = match Table::open(input, schema, true).map_err(|error| error.in_file(path))? {
        Opened::Table(table) => read_table(*table, &file, &mut relay),
        Opened::Text(input, encoder) => text::read(input, &encoder, &mut relay),
        Opened::Empty => Ok(vec!["there are no rows".into()]),
    };
    // The positions before a fault still count.
    relay.pass_on();
    let warnings = warnings.map_err(|error| error.in_file(path))?;
    relay.finish();
    Ok(warnings.iter().map(|it| format!("{file}: {it}")).collect())
}

fn read_table(mut table: Table, file: &str, relay: &mut Relay) -> Result<Vec<String>, ReadError> {
    if !table.is_series() {
        relay.echo(Header::of(&table, file));
    }
    while table.advance(&mut || relay.pass_on())? {
        if relay.is_stopped {
            return Ok(Vec::new());
        }
        let (record, name) = (table.keys.current, &table.keys.names[table.keys.current]);
        let row = (!table.is_series()).then(|| (table.text(), table.scanner.line));
        relay.push((record, name), &table.values, row);
    }
    table.finish()
}
