//! What is wanted from a table, and how each wanted cell becomes a value.

use super::cells::{Dialect, trim};
use super::numbers::{NumberKind, NumberReader};
use super::options::ReadOptions;
use crate::diagnostic::catalogue::{listed, shown};
use crate::diagnostic::nearest;
use crate::error::Error;
use crate::tables::{Alphabet, Encoder, Tables, Tally, TrackKind, joined};
use foldhash::HashMap;
use itertools::Itertools;
use std::sync::Arc;

/// The name under which hmmc writes the column of a model's alphabet.
pub const SYMBOL: &str = "symbol";
/// How R, pandas and Excel write a missing label or word.
pub const NO_VALUE: [&str; 6] = ["", "\"\"", "NA", "NaN", "nan", "#N/A"];

/// The columns to read.
#[derive(Clone, Default)]
pub struct Schema {
    pub columns: Vec<Column>,
    /// The values in a row: one for the alphabet if there is one, and then one for each track.
    pub width: usize,
    pub by: Option<String>,
    pub labels: Option<LabelColumn>,
    /// Set if the input may also hold sequences as text: the only column is one of symbols.
    pub encoder: Option<Arc<Encoder>>,
    /// Lines of numbers without a header are then intervals with a value, and not series.
    pub is_of_track_file: bool,
    /// The number that `--bin` gives.
    pub bin_width: Option<usize>,
}

/// The column of the alphabet or of a track.
#[derive(Clone)]
pub struct Column {
    /// The name in the header. Without `--column`, an alphabet's column is known by its cells.
    pub name: Option<String>,
    /// Its place among the values of a row.
    pub slot: usize,
    pub reader: CellReader,
}

#[derive(Clone)]
pub enum CellReader {
    Numbers(NumberReader),
    Symbols(Arc<Encoder>, Tally),
    /// Takes any cell, and gives no value.
    Any,
}

/// The column of true labels.
#[derive(Clone)]
pub struct LabelColumn {
    pub name: String,
    /// The labels and states of a model, or else the names that the column has had so far.
    pub names: Vec<String>,
    codes: HashMap<Vec<u8>, u32>,
    is_of_model: bool,
}

impl Schema {
    /// The columns of a model that do not come from `--track` files.
    pub fn of_model(tables: &Tables, options: &ReadOptions) -> Result<Self, Error> {
        let own =
            (!tables.alphabet.is_absent()).then(|| (None, CellReader::symbols(&tables.alphabet)));
        let tracks =
            (tables.tracks.iter()).map(|it| (Some(it.name.clone()), CellReader::new(&it.kind)));
        let column = |((name, reader), slot)| Column { name, slot, reader };
        let mut columns: Vec<Column> = own.into_iter().chain(tracks).zip(0..).map(column).collect();
        let width = columns.len();
        for file in &options.tracks {
            let slot = width - tables.tracks.len() + track_index(tables, &file.name)?;
            let twice = || Error::Usage(format!("--track names {} twice", shown(&file.name)));
            columns.remove((columns.iter().position(|it| it.slot == slot)).ok_or_else(twice)?);
        }
        match (&mut columns[..], &options.column) {
            (_, None) => {}
            ([first], name) | ([first @ Column { name: None, .. }, ..], name) => {
                first.name = name.clone()
            }
            _ => {
                return Err(Error::Usage(format!(
                    "--column is for an alphabet or an only track; the columns {} are found by their names",
                    listed(tables.tracks.iter().map(|track| &track.name))
                )));
            }
        }
        let may_be_text = !options.names_a_column() && options.bin.is_none();
        Ok(Self {
            encoder: match (&columns[..], columns.first().map(|it| &it.reader)) {
                ([_], Some(CellReader::Symbols(encoder, _))) if may_be_text => {
                    Some(encoder.clone())
                }
                _ => None,
            },
            columns,
            width,
            by: options.by.clone(),
            labels: (options.label_column.as_ref()).map(|name| LabelColumn::of_model(name, tables)),
            is_of_track_file: false,
            bin_width: options.bin_width(),
        })
    }

    /// The names that the header must have.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let columns = self.columns.iter().filter_map(|it| it.name.as_deref());
        (columns.chain(self.by.as_deref())).chain(self.labels.as_ref().map(|it| &*it.name))
    }

    /// The column, if only one is wanted. Such a table needs no header.
    pub fn only_column(&self) -> Option<&Column> {
        match (&self.columns[..], &self.by, &self.labels) {
            ([only], None, None) => Some(only),
            _ => None,
        }
    }
}

/// The track that `--track` names, in any letter case.
pub fn track_index(tables: &Tables, name: &str) -> Result<usize, Error> {
    let names = || tables.tracks.iter().map(|track| &*track.name);
    let found = names().position(|it| it == name);
    let found = found.or_else(|| names().position(|it| it.to_lowercase() == name.to_lowercase()));
    found.ok_or_else(|| {
        let known = match tables.tracks.len() {
            0 => "it has no tracks".into(),
            _ => suggestion(name, names()),
        };
        let name = shown(name);
        Error::Usage(format!("--track: the model has no track {name}; {known}"))
    })
}

/// The nearest of a model's names, or else all of them.
fn suggestion<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    match nearest(name, names.clone()) {
        Some(meant) => format!("did you mean {}?", shown(meant)),
        None => format!("it has {}", listed(names)),
    }
}

/// A code as a value of a row. NaN stands for the code `missing`.
#[inline]
pub fn as_value(code: u32, missing: u32) -> f64 {
    if code == missing {
        f64::NAN
    } else {
        code.into()
    }
}

#[inline]
pub fn as_code(value: f64, missing: u32) -> u32 {
    if value.is_nan() {
        missing
    } else {
        value as u32
    }
}

impl CellReader {
    pub fn new(kind: &TrackKind) -> Self {
        Self::Numbers(NumberReader::new(match kind {
            TrackKind::Real => NumberKind::Real,
            TrackKind::Count => NumberKind::Count,
            TrackKind::Flag => NumberKind::Flag,
            TrackKind::Symbols(alphabet) => return Self::symbols(alphabet),
        }))
    }

    fn symbols(alphabet: &Alphabet) -> Self {
        Self::Symbols(Arc::new(Encoder::new(alphabet)), Tally::default())
    }

    /// A number, the code of a symbol, or NaN for a missing value. An error is a whole sentence.
    #[inline]
    pub fn read(&mut self, cell: &[u8], dialect: Dialect) -> Result<f64, String> {
        match self {
            Self::Numbers(reader) => (reader.read(cell, dialect))
                .map_err(|cause| format!("{} {cause}", shown(&dialect.text(cell)))),
            Self::Symbols(encoder, tally) => read_symbol(encoder, tally, cell, dialect)
                .map(|it| as_value(it, encoder.tokens.any)),
            Self::Any => Ok(f64::NAN),
        }
    }

    /// Whether a cell is a symbol that the alphabet lists.
    pub fn lists(&self, cell: &str) -> bool {
        let Self::Symbols(encoder, _) = self else {
            return false;
        };
        !cell.is_empty() && encoder.tokens.cell(cell).is_some()
    }
}

fn read_symbol(
    encoder: &Encoder,
    tally: &mut Tally,
    cell: &[u8],
    dialect: Dialect,
) -> Result<u32, String> {
    let (tokens, written) = (&encoder.tokens, String::from_utf8_lossy(cell));
    // In a corpus, `""` and `"a"` may be words as they stand.
    let is_bare = !written.contains('"') || dialect.has_bare_quotes();
    let listed = (tokens.listed(&written).filter(|_| is_bare))
        .or_else(|| tokens.cell(&String::from_utf8_lossy(&dialect.content(cell))));
    if let Some(code) = listed {
        tally.tokens += u64::from(code != tokens.any);
        return Ok(code);
    }
    let word = dialect.text(cell);
    // Text that is not UTF-8 may hold a symbol such as `é` in another encoding.
    if str::from_utf8(cell).is_err() && !tokens.spellings().all(str::is_ascii) {
        return Err(format!(
            "{} is not UTF-8; save the table as UTF-8",
            shown(&word)
        ));
    }
    let Some(code) = tokens.unlisted else {
        let advice = match tokens.is_readable(&word) {
            true => "; a row holds one symbol, so write whole sequences as FASTA",
            false => "",
        };
        let (word, alphabet) = (shown(&word), &encoder.shown);
        return Err(format!("{word} is not in the alphabet {alphabet}{advice}"));
    };
    (tally.tokens, tally.unlisted) = (tally.tokens + 1, tally.unlisted + 1);
    tally.example.get_or_insert(word);
    Ok(code)
}

/// The only one of some names that differs from a label in letter case, or has `_` for its spaces.
pub fn other_spelling(label: &str, names: &[impl AsRef<str>]) -> Option<usize> {
    let is_alike =
        |name: &str| name.eq_ignore_ascii_case(label) || name.eq_ignore_ascii_case(&joined(label));
    let alike = names.iter().positions(|name| is_alike(name.as_ref()));
    alike.exactly_one().ok()
}

impl LabelColumn {
    /// A column that may hold any names.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            names: Vec::new(),
            codes: HashMap::default(),
            is_of_model: false,
        }
    }

    pub fn of_model(name: &str, tables: &Tables) -> Self {
        let mut column = Self::new(name);
        let states = tables.states.iter().map(|state| &state.name);
        (tables.labels.iter().chain(states)).for_each(|name| _ = column.add(name));
        column.is_of_model = true;
        column
    }

    fn add(&mut self, name: &str) -> u32 {
        *self.codes.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() as u32 - 1
        })
    }

    /// A name that is new is added. For a model, it must be another spelling of one of its names.
    fn unlisted(&mut self, name: &str) -> Option<u32> {
        if !self.is_of_model {
            return Some(self.add(name));
        }
        other_spelling(name, &self.names).map(|index| index as u32)
    }

    /// An index into `names`, unless the row is unlabelled.
    pub fn read(&mut self, cell: &[u8], dialect: Dialect) -> Result<Option<u32>, String> {
        let content = dialect.content(cell);
        let as_written = || (self.codes.get(trim(cell))).filter(|_| dialect.has_bare_quotes());
        if let Some(&code) = self.codes.get(&*content).or_else(as_written) {
            return Ok(Some(code));
        }
        let text = String::from_utf8_lossy(&content);
        if NO_VALUE.contains(&&*text) {
            return Ok(None);
        }
        // pandas writes whole numbers as `1.0`, once a column has held a missing value.
        let is_whole = |digits: &&str| digits.parse::<i64>().is_ok();
        let name = text.strip_suffix(".0").filter(is_whole).unwrap_or(&text);
        let known = self.codes.get(name.as_bytes()).copied();
        let Some(code) = known.or_else(|| self.unlisted(name)) else {
            let advice = suggestion(name, self.names.iter().map(String::as_str));
            let text = shown(&text);
            return Err(format!("the model has no label or state {text}; {advice}"));
        };
        self.codes.insert(content.to_vec(), code);
        Ok(Some(code))
    }
}
