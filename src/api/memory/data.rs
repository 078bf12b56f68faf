//! The methods that take records in memory.

use super::reading::{Reading, columns};
use super::record::{Data, Observed};
use super::symbols::SymbolReader;
use crate::annotation::Mask;
use crate::api::check::in_record;
use crate::api::model::Model;
use crate::diagnostic::catalogue::{listed, shown};
use crate::error::Error;
use crate::formats::sequences::Record;
use crate::formats::table::columns_named;
use crate::runtime::{Evidence, Values};
use crate::tables::Codes;

impl Model {
    /// The columns of a record: `symbol` if the model has an alphabet, and then its tracks.
    pub fn column_names(&self) -> Vec<&str> {
        columns(self.tables()).map(|(name, _)| name).collect()
    }

    /// For each of [`column_names`](Self::column_names), its index in the header of a table. The
    /// alphabet's column may have any name if it is the only one left, and so may an only track's.
    /// Among several, it is the one whose `first_cells` are mostly symbols.
    pub fn find_columns(
        &self,
        header: &[String],
        first_cells: impl Fn(usize) -> Vec<String>,
    ) -> Result<Vec<usize>, Error> {
        let wanted = self.column_names();
        let mut found = Vec::from_iter(wanted.iter().map(|name| columns_named(header, name)));
        if found[0].is_empty() && (wanted.len() == 1 || !self.tables().alphabet.is_absent()) {
            let is_left = |index: &usize| !found.iter().any(|taken| taken.contains(index));
            let mut left = Vec::from_iter((0..header.len()).filter(is_left));
            if left.len() > 1 && !self.tables().alphabet.is_absent() {
                let tokens = &self.encoder().tokens;
                let is_symbol =
                    |cell: &&String| tokens.cell(cell).is_some_and(|it| it != tokens.any);
                left.retain(|&index| {
                    let cells = first_cells(index);
                    2 * cells.iter().filter(is_symbol).count() > cells.len()
                });
            }
            if let [only] = left[..] {
                found[0].push(only);
            }
        }
        let choose = |(name, found): (&&str, Vec<usize>)| {
            let count = match found[..] {
                [only] => return Ok(only),
                _ if header.is_empty() => {
                    return Err(Error::Input("the table has no columns".into()));
                }
                [] => "no",
                _ => "more than one",
            };
            let (name, has, needs) = (shown(name), listed(header), listed(&wanted));
            Err(Error::Input(format!(
                "the table has {count} column named {name}; it has {has}, and the model needs {needs}"
            )))
        };
        wanted.iter().zip(found).map(choose).collect()
    }

    /// Whether a list of texts holds whole records, and not the symbols of one record.
    pub fn are_records(&self, texts: &[&str]) -> bool {
        let is_record = |text: &&&str| match self.readers() {
            [Some(reader)] => !reader.is_one_token(text),
            _ => text.trim().contains([' ', ';']),
        };
        2 * texts.iter().filter(is_record).count() > texts.len()
    }

    /// Checks and converts some records, and gives the warnings about them. Symbol indexes of an
    /// unsigned type, and rows of `f64` for real and count tracks, are not copied.
    pub fn observe<'a>(
        &self,
        data: &[Data<'a>],
    ) -> Result<(Vec<Observed<'a>>, Vec<String>), Error> {
        let mut reading = Reading::new(self, self.readers());
        let mut records = Vec::with_capacity(data.len());
        for (index, one) in data.iter().enumerate() {
            let fault = |cause| Error::Input(in_record(index, data.len(), cause));
            records.push(reading.record(one).map_err(fault)?);
        }
        Ok((records, reading.warnings().map_err(Error::Input)?))
    }

    /// A copy of some observations, for the parts that take the records of files.
    pub fn record(&self, name: String, evidence: Evidence) -> Result<Record, Error> {
        let mut symbols = Codes::zeros(self.tables().alphabet.code_count(), 0);
        symbols.append(evidence.symbols);
        let mut record = Record::new(name, 0, symbols);
        record.mask = (evidence.constraint.and_then(Mask::of_constraint)).map(Box::new);
        match evidence.values {
            Values::None => {}
            Values::Tracks(rows) => {
                let copy = &mut record.columns_mut().rows;
                copy.insert(self.row_format().empty()).append(rows);
            }
            Values::Likelihoods { .. } => {
                let cause = "this needs observations, and not likelihoods";
                return Err(Error::Usage(cause.into()));
            }
        }
        Ok(record)
    }

    /// Checks that a record which `reader` has read means the same to this model.
    pub fn check_read_by(&self, reader: &Self, record: &Record) -> Result<(), Error> {
        let (own, other) = (self.tables(), reader.tables());
        // A mask names the nodes of the model that read it.
        let has_same_nodes =
            || (own.nodes.iter().map(|it| it.state)).eq(other.nodes.iter().map(|it| it.state));
        let reads_alike = || {
            (&own.alphabet, &own.tracks, &own.mask) == (&other.alphabet, &other.tracks, &other.mask)
                && (record.mask.is_none() || has_same_nodes())
        };
        if std::ptr::eq(own, other) || reads_alike() {
            return Ok(());
        }
        Err(Error::Input(format!(
            "record {} was read for a model with another alphabet, other tracks or another `mask`; \
             read it again for this one",
            shown(&record.name)
        )))
    }

    fn readers(&self) -> &[Option<SymbolReader>] {
        let reader = |(_, alphabet): (_, Option<_>)| alphabet.map(SymbolReader::new);
        (self.shared.readers).get_or_init(|| columns(self.tables()).map(reader).collect())
    }
}
