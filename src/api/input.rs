//! Making records from text, numbers and files.

use super::check::in_record;
use super::model::Model;
use crate::error::Error;
use crate::runtime::{Evidence, NoPath, Values};
use crate::tables::{Codes, Encoder, RowFormat, Tally};
#[cfg(feature = "formats")]
use {
    crate::annotation::Annotation,
    crate::formats::{
        Inputs, Records, annotation, open_path, sequences::Record, table::ReadOptions,
    },
    std::path::Path,
};
#[cfg(feature = "compiler")]
use {
    crate::annotation::Sequence,
    crate::diagnostic::catalogue::shown,
    crate::tables::{CodesRef, TrackKind},
};

impl Model {
    /// The codes of a sequence that is written as text, as `--seq` takes it.
    pub fn encode(&self, text: impl AsRef<[u8]>) -> Result<Codes, Error> {
        Ok(self.encode_all(&[text])?.remove(0))
    }

    /// [`encode`](Self::encode) for many sequences. With `unknown _`, they are judged as one input:
    /// it is an error if most of their tokens together are unknown.
    pub fn encode_all(&self, texts: &[impl AsRef<[u8]>]) -> Result<Vec<Codes>, Error> {
        let (encoder, mut tally) = (self.encoder(), Tally::default());
        let mut all = Vec::with_capacity(texts.len());
        for (index, text) in texts.iter().enumerate() {
            let fault =
                |cause| Error::Input(in_record(index, texts.len(), encoder.explain(&cause)));
            let codes = encoder.encode_into(text.as_ref(), &mut tally);
            all.push(codes.map_err(fault)?);
        }
        encoder.judge(&tally).map_err(Error::Input)?;
        Ok(all)
    }

    /// What turns text and single tokens into the codes of the model's alphabet.
    pub fn encoder(&self) -> &Encoder {
        (self.shared.encoder).get_or_init(|| Encoder::new(&self.tables().alphabet))
    }

    /// What turns numbers into rows of the model's tracks, for [`Values::Tracks`].
    pub fn row_format(&self) -> &RowFormat {
        &self.shared.rows
    }

    /// A record whose emissions were computed elsewhere, and replace the model's own. `ln_p` has a
    /// row for each position, with a number for each of [`Tables::states`](crate::tables::Tables::states).
    pub fn likelihoods<'a>(&self, ln_p: &'a [f64]) -> Evidence<'a> {
        let states = self.tables().states.len();
        Values::Likelihoods { ln_p, states }.into()
    }

    /// The records of a file, read as the command reads them.
    #[cfg(feature = "formats")]
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Records, Error> {
        self.read_all(&[path], &ReadOptions::default())
    }

    /// The records of several files one after the other, with the command's flags for reading.
    /// There are no `paths` if every track has a file in the options.
    #[cfg(feature = "formats")]
    pub fn read_all(
        &self,
        paths: &[impl AsRef<Path>],
        options: &ReadOptions,
    ) -> Result<Records, Error> {
        Inputs::of_files(&self.shared.tables, paths, options).map(Records::new)
    }

    /// One record, named `seq`, from text as `--seq` takes it: symbols, or rows with `;` between them.
    #[cfg(feature = "formats")]
    pub fn read_text(&self, text: &str, options: &ReadOptions) -> Result<Records, Error> {
        Inputs::of_text(&self.shared.tables, text, options).map(Records::new)
    }

    /// A BED, GFF3, GTF or path file, as `--labels` reads it.
    #[cfg(feature = "formats")]
    pub fn read_labels(&self, path: impl AsRef<Path>) -> Result<Annotation, Error> {
        let path = path.as_ref();
        let text = open_path(path).map_err(Error::reading(path))?;
        annotation::read(text, Some(self.tables())).map_err(|error| error.in_file(path))
    }

    /// The error for a record without a path. `place` is the record's name, and the position that
    /// it starts at if it is a region.
    pub fn no_path(&self, record: Evidence, place: Option<(&str, usize)>, cause: NoPath) -> Error {
        let name = place.map_or("the record".into(), |(name, _)| format!("record `{name}`"));
        let before = cause.position + place.map_or(0, |(_, offset)| offset);
        let why = if cause.position >= record.len() {
            format!("no path reaches `end` after position {before}, its last")
        } else if record.symbols.is_empty() {
            format!("no path reaches position {}", before + 1)
        } else {
            let code = record.symbols.get(cause.position);
            let symbol = self.tables().alphabet.spell(code);
            format!("no path reaches position {} (`{symbol}`)", before + 1)
        };
        let message = format!("the model cannot emit {name}: {why}");
        Error::NoPath { cause, message }
    }

    /// [`no_path`](Self::no_path) for a record that was read. It names the row and its values.
    #[cfg(feature = "formats")]
    pub fn no_path_in(&self, record: &Record, cause: NoPath) -> Error {
        self.no_path_at(&record.into(), cause)
    }

    #[cfg(feature = "compiler")]
    pub(super) fn no_path_at(&self, sequence: &Sequence, cause: NoPath) -> Error {
        let (name, evidence, origin) = (sequence.name, sequence.evidence, sequence.origin);
        let offset = sequence.region_start.unwrap_or(0);
        if cause.position >= evidence.len() || origin.is_none() && self.tables().tracks.is_empty() {
            return self.no_path(evidence, Some((name, offset)), cause);
        }
        let place = origin.and_then(|it| it.describe(name, cause.position));
        let place = place.unwrap_or_else(|| format!("position {}", offset + cause.position + 1));
        let row = evidence.slice(cause.position..cause.position + 1);
        self.no_path_in_row(name, row, &place, cause)
    }

    /// The same for the one `row` that no path reaches.
    #[cfg(feature = "compiler")]
    pub(super) fn no_path_in_row(
        &self,
        name: &str,
        row: Evidence,
        place: &str,
        cause: NoPath,
    ) -> Error {
        let why = self.why_unreached(row, place);
        let message = format!("the model cannot emit record `{name}`: {why}");
        Error::NoPath { cause, message }
    }

    /// Names a value of one row that no state emits, or else all its values.
    #[cfg(feature = "compiler")]
    fn why_unreached(&self, row: Evidence, place: &str) -> String {
        let (tables, format) = (self.tables(), self.row_format());
        let symbols = row.symbols.iter().map(|code| tables.alphabet.spell(code));
        let mut all = Vec::from_iter(symbols.map(shown));
        let any = [tables.alphabet.any()];
        for (index, track) in tables.tracks.iter().enumerate() {
            let Values::Tracks(rows) = row.values else {
                break;
            };
            let value = format.value(rows, 0, index);
            let text = match &track.kind {
                _ if value.is_nan() => continue,
                TrackKind::Symbols(alphabet) => shown(alphabet.spell(value as u32)),
                _ => format!("{value:?}").trim_end_matches(".0").to_owned(),
            };
            let (mut alone, mut values) = (format.empty(), vec![f64::NAN; tables.tracks.len()]);
            values[index] = value;
            format.push(&mut alone, &values);
            let alone = Evidence {
                values: Values::Tracks(alone.view()),
                open_start: true,
                open_end: true,
                ..CodesRef::U32(&any[..row.symbols.len()]).into()
            };
            let name = shown(&track.name);
            if matches!(self.score(alone), Ok(f64::NEG_INFINITY)) {
                use crate::families::Family::{Gamma, LogNormal};
                let mut members = tables.distributions.iter().flat_map(|it| &it.components);
                let needs_positive = members.any(|it| matches!(it.family, Gamma | LogNormal));
                let advice = match track.kind == TrackKind::Real && value <= 0.0 && needs_positive {
                    true => format!(
                        "; `gamma` and `lognormal` need values above 0, and a point mass allows this one: `{{{text}: 0.01, gamma: rest}}`"
                    ),
                    false => String::new(),
                };
                return format!(
                    "at {place}, {name} is {text}, which has probability 0 in every state{advice}"
                );
            }
            all.push(format!("{name} is {text}"));
        }
        all.extend(all.is_empty().then(|| "all values are missing".into()));
        format!("no path reaches {place} ({})", all.join(", "))
    }
}
