//! Which record a row belongs to, and where it lies on its chromosome.

use super::cells::Dialect;
use super::layout::{Bounds, Layout};
use super::numbers::plain_digits;
use super::scanner::Scanner;
use crate::annotation::spans::Span;
use crate::diagnostic::catalogue::shown;
use crate::formats::annotation::coordinate;
use crate::formats::text::field;
use foldhash::HashMap;

/// The records of one table, numbered in the order of their first rows.
#[derive(Default)]
pub struct Keys {
    pub names: Vec<String>,
    /// The record of the latest row.
    pub current: usize,
    numbers: HashMap<Vec<u8>, usize>,
    /// The `--by` cell and the chromosome of the latest row, as they were written.
    latest: [Vec<u8>; 2],
    key: Vec<u8>,
    /// In genome coordinates, the bases of each record's latest row.
    bases: Vec<Span>,
    /// The records before this table. One without a name is called by its number.
    pub first: u64,
}

impl Keys {
    /// Starts a record, which has the rows from now on.
    pub fn start(&mut self, name: Option<&str>) {
        self.current = self.names.len();
        let number = || (self.first + self.current as u64 + 1).to_string();
        self.names.push(name.map_or_else(number, field));
    }

    /// Finds the record of a row.
    #[inline]
    pub fn follow(&mut self, row: &Scanner, layout: &Layout) -> Result<(), String> {
        let is_same = |column: Option<usize>, latest: &[u8]| {
            column.is_none_or(|it| row.cell(it).iter().eq(latest))
        };
        if is_same(layout.by, &self.latest[0])
            && is_same(layout.chrom, &self.latest[1])
            && !self.names.is_empty()
        {
            return Ok(());
        }
        self.look_up(row, layout)
    }

    fn look_up(&mut self, row: &Scanner, layout: &Layout) -> Result<(), String> {
        self.key.clear();
        for (column, latest) in [layout.by, layout.chrom].into_iter().zip(&mut self.latest) {
            let Some(column) = column else { continue };
            let name = row.dialect.content(row.cell(column));
            if name.is_empty() {
                let place = place(row, layout, column);
                return Err(format!(
                    "{place}: the cell is empty, but each row must name its record"
                ));
            }
            row.cell(column).clone_into(latest);
            self.key.extend((!self.key.is_empty()).then_some(b':'));
            self.key.extend_from_slice(&name);
        }
        if let Some(&number) = self.numbers.get(&self.key) {
            self.current = number;
            return Ok(());
        }
        let name = match &layout.bounds {
            Some(Bounds::Binarized { chrom, .. }) if self.key.is_empty() => chrom.clone(),
            _ => String::from_utf8_lossy(&self.key).into_owned(),
        };
        self.start(Some(&*name).filter(|name| !name.is_empty()));
        self.numbers.insert(self.key.clone(), self.current);
        Ok(())
    }

    /// The bases of a row, which may not start before those of its record's previous row.
    #[inline]
    pub fn locate(
        &mut self,
        row: &Scanner,
        layout: &Layout,
        bounds: &Bounds,
    ) -> Result<Span, String> {
        if self.bases.len() <= self.current {
            self.bases.resize(self.current + 1, 0..0);
        }
        let before = &mut self.bases[self.current];
        let fault = |column, cause| format!("{}: {cause}", place(row, layout, column));
        let read = |column, what| {
            whole_number(row.cell(column), row.dialect, what).map_err(|cause| fault(column, cause))
        };
        let from_one = |column, what| {
            let zero = || format!("the {what} is 0, but this column counts from 1");
            (read(column, what)?.checked_sub(1)).ok_or_else(|| fault(column, zero()))
        };
        let bases = match *bounds {
            Bounds::Position(column) => from_one(column, "position").map(|at| at..at + 1)?,
            Bounds::Interval {
                start,
                end,
                counts_from_one: true,
            } => from_one(start, "start")?..read(end, "end")?,
            Bounds::Interval { start, end, .. } => read(start, "start")?..read(end, "end")?,
            Bounds::Binarized { width, .. } => before.end..before.end.saturating_add(width),
        };
        if bases.is_empty() || bases.start < before.start {
            return Err(misplaced(row, &bases, &self.names[self.current]));
        }
        *before = bases.clone();
        Ok(bases)
    }
}

/// A cell as messages name it.
pub fn place(row: &Scanner, layout: &Layout, column: usize) -> String {
    let name = shown(&layout.shape.names[column]);
    format!("line {}, column {name}", row.line)
}

#[inline]
fn whole_number(cell: &[u8], dialect: Dialect, what: &str) -> Result<usize, String> {
    if let Some(number) = plain_digits(cell).filter(|_| cell.len() <= 9) {
        return Ok(number as usize);
    }
    let text = dialect.text(cell);
    // R writes 100000 as `1e+05`, and loses no digit. Excel, which does, writes `E`.
    let exact = text.contains("e+").then(|| text.parse::<f64>().ok());
    let groups: Vec<&str> = text.split(',').collect();
    match exact.flatten() {
        Some(number) => coordinate(&number.to_string(), what),
        None if groups[1..].iter().all(|group| group.len() == 3) => {
            coordinate(&groups.concat(), what)
        }
        None => coordinate(&text, what),
    }
}

fn misplaced(row: &Scanner, bases: &Span, record: &str) -> String {
    let cause = match bases.is_empty() {
        true => format!(
            "the end {} is not after the start {}; as in BED, a start counts from 0 and an end is not included",
            bases.end, bases.start
        ),
        false => format!(
            "this row lies before the previous row of {}; sort the rows by position, or if they are \
             of several samples, give --by NAME",
            shown(record)
        ),
    };
    format!("line {}: {cause}", row.line)
}
