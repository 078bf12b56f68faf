//! The probability of each label at each position, given the whole record.

use super::model::Model;
use crate::error::Error;
use crate::runtime::segments::{Columns, Report};
use crate::runtime::{Evidence, Groups, NoPath, Rows};
use std::borrow::Cow;
use std::ops::ControlFlow;

/// The posteriors of one record.
#[derive(Clone, Debug, PartialEq)]
pub struct Posterior {
    /// ln P of the record.
    pub ln_p: f64,
    /// A row for each position, one after the other. The rows of an assembly gap hold zeros.
    pub values: Vec<f64>,
    /// The length of a row.
    pub columns: usize,
}

/// A model with a choice of columns for its posteriors.
pub struct Posteriors<'m> {
    model: &'m Model,
    names: Cow<'m, [String]>,
    groups: Cow<'m, Groups>,
}

/// The ln P of each record that has a path.
type Outcomes = Vec<Result<f64, NoPath>>;

impl Model {
    /// The probability of each of [`Tables::labels`](crate::tables::Tables::labels) at each position.
    pub fn posterior<'a>(&self, record: impl Into<Evidence<'a>>) -> Result<Posterior, Error> {
        self.posteriors(None, &[])?.table(record)
    }

    /// [`posterior`](Self::posterior) for many records. One without a path does not stop the others.
    pub fn posterior_all(
        &self,
        records: &[Evidence],
    ) -> Result<Vec<Result<Posterior, NoPath>>, Error> {
        self.posteriors(None, &[])?.table_all(records)
    }

    /// Prepares posteriors that can be streamed or put in the caller's memory.
    ///
    /// There is a column for each label, unless `report` asks for states. `only` keeps some of
    /// them, in the model's order. It may instead name one feature type.
    pub fn posteriors(
        &self,
        report: Option<Report>,
        only: &[String],
    ) -> Result<Posteriors<'_>, Error> {
        let tables = self.tables();
        if only.is_empty() && report.is_none_or(|report| report == Report::Labels) {
            return Ok(Posteriors {
                model: self,
                names: Cow::Borrowed(&tables.labels),
                groups: Cow::Borrowed(self.shared.labels.get_or_init(|| Groups::labels(tables))),
            });
        }
        let reporting = self.reporting(report, Report::Labels, only)?;
        let (segmenter, mut names, mut column_of) = (reporting.segmenter(), Vec::new(), Vec::new());
        for (&name, &is_kept) in segmenter.names().iter().zip(&reporting.filter.names) {
            column_of.push(is_kept.then_some(names.len()));
            names.extend(is_kept.then(|| name.to_owned()));
        }
        if segmenter.report() == Report::Features && names.len() > 1 {
            return Err(Error::Usage(
                "--only takes one feature type at a time".into(),
            ));
        }
        let columns = Columns::new(segmenter, names.len(), |(name, _)| column_of[name as usize]);
        Ok(Posteriors {
            model: self,
            names: names.into(),
            groups: Cow::Owned(columns.groups),
        })
    }
}

impl Posterior {
    /// The row of each position.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values.chunks_exact(self.columns)
    }
}

impl Posteriors<'_> {
    /// The name of each column.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The posteriors of a record, in a new table.
    pub fn table<'a>(&self, record: impl Into<Evidence<'a>>) -> Result<Posterior, Error> {
        let record = record.into();
        let table = self.table_all(&[record])?.remove(0);
        table.map_err(|cause| self.model.no_path(record, None, cause))
    }

    /// [`table`](Self::table) for many records. One without a path does not stop the others.
    pub fn table_all(&self, records: &[Evidence]) -> Result<Vec<Result<Posterior, NoPath>>, Error> {
        let tables = records.iter().map(|record| self.zeros(record.len()));
        let mut tables = tables.collect::<Result<Vec<_>, _>>()?;
        let outcomes = self.fill_all(records, tables.iter_mut().map(|table| &mut table[..]))?;
        let columns = self.groups.count;
        let table = |(outcome, values): (Result<_, _>, _)| {
            outcome.map(|ln_p| Posterior {
                ln_p,
                values,
                columns,
            })
        };
        Ok(outcomes.into_iter().zip(tables).map(table).collect())
    }

    /// One table with the rows of all the records, and the outcome of each record.
    pub fn joined(&self, records: &[Evidence]) -> Result<(Vec<f64>, Outcomes), Error> {
        let mut values = self.zeros(records.iter().map(Evidence::len).sum())?;
        let mut rest = &mut values[..];
        let table = |record: &Evidence| rest.split_off_mut(..record.len() * self.groups.count);
        let outcomes = self.fill_all(records, records.iter().filter_map(table))?;
        Ok((values, outcomes))
    }

    /// Writes the posteriors of a record over `table`, which has a row for each position, and
    /// returns its ln P.
    pub fn fill<'a>(
        &self,
        record: impl Into<Evidence<'a>>,
        table: &mut [f64],
    ) -> Result<f64, Error> {
        let record = record.into();
        self.fill_all(&[record], [table])?[0]
            .map_err(|cause| self.model.no_path(record, None, cause))
    }

    /// [`fill`](Self::fill) for many records, with a table for each. That of a record without a
    /// path is filled with zeros.
    pub fn fill_all<'t>(
        &self,
        records: &[Evidence],
        tables: impl IntoIterator<Item = &'t mut [f64]>,
    ) -> Result<Outcomes, Error> {
        let (width, mut tables) = (self.groups.count, tables.into_iter());
        let mut checked = Vec::with_capacity(records.len());
        for record in records {
            let (rows, table) = (record.len(), tables.next().unwrap_or_default());
            if rows.checked_mul(width) != Some(table.len()) {
                return Err(Error::Input(format!(
                    "a table of {} values cannot hold {rows} rows of {width} posteriors",
                    table.len()
                )));
            }
            checked.push(table);
        }
        (self.model).run(records, 1.0, |engine, _| {
            Ok(engine.fill_posteriors(records, &self.groups, &mut checked))
        })
    }

    /// Streams posteriors in bounded memory.
    ///
    /// `prepare` works on a block of rows, on any thread. `consume` takes its results in order on
    /// the calling thread. It may stop the run, and then the outcomes of later records mean nothing.
    /// Assembly gaps and records without a path have no rows.
    pub fn stream<T: Send>(
        &self,
        records: &[Evidence],
        prepare: impl Fn(Rows) -> T + Sync,
        consume: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<Outcomes, Error> {
        (self.model).run(records, 1.0, |engine, _| {
            Ok(engine.stream_posteriors(records, &self.groups, prepare, consume))
        })
    }

    pub(super) fn into_columns(self) -> (Vec<String>, Groups) {
        (self.names.into_owned(), self.groups.into_owned())
    }

    fn zeros(&self, rows: usize) -> Result<Vec<f64>, Error> {
        let width = self.groups.count;
        bytemuck::allocation::try_zeroed_vec(rows.saturating_mul(width)).map_err(|()| {
            Error::Input(format!(
                "{rows} rows of {width} posteriors do not fit in memory; stream them, or keep fewer columns"
            ))
        })
    }
}
