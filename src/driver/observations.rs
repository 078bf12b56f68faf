//! The sequence of an `expect`: symbols, or a row of values for each position.

use crate::diagnostic::catalogue::expect as wording;
use crate::diagnostic::{Diagnostic, Span};
use crate::runtime::{Evidence, Values};
use crate::syntax::tree::Name;
use crate::tables::{Alphabet, Codes, Encoder, RowFormat, Tables, TrackKind, TrackRows};

type Outcome<T> = Result<T, Box<Diagnostic>>;

pub struct Observations {
    pub symbols: Codes,
    pub rows: Option<TrackRows>,
}

impl Observations {
    pub fn evidence(&self) -> Evidence<'_> {
        Evidence {
            values: (self.rows.as_ref()).map_or(Values::None, |rows| Values::Tracks(rows.view())),
            ..Evidence::from(&self.symbols)
        }
    }
}

/// Reads the text of `--seq`. An error is its message, with its notes.
#[cfg(feature = "formats")]
pub fn read(tables: &Tables, text: &str) -> Result<Observations, String> {
    let text = Name {
        text: text.into(),
        quoted: true,
        span: 0..0,
    };
    let read = Reader::new(tables).read(&text);
    read.map_err(|it| [vec![it.message], it.notes].concat().join("; "))
}

/// Reads the sequences of one model.
pub struct Reader<'a> {
    tables: &'a Tables,
    /// The alphabet, if the model has one, and then each track.
    columns: Vec<Column<'a>>,
}

struct Column<'a> {
    name: &'a str,
    /// Set for symbols.
    alphabet: Option<(&'a Alphabet, Encoder)>,
}

impl<'a> Reader<'a> {
    pub fn new(tables: &'a Tables) -> Self {
        let column = |name, alphabet: Option<&'a Alphabet>| Column {
            name,
            alphabet: alphabet.map(|alphabet| (alphabet, Encoder::new(alphabet))),
        };
        let own =
            (!tables.alphabet.is_absent()).then(|| column("alphabet", Some(&tables.alphabet)));
        let tracks = tables.tracks.iter().map(|track| match &track.kind {
            TrackKind::Symbols(alphabet) => column(&track.name, Some(alphabet)),
            _ => column(&track.name, None),
        });
        let columns = own.into_iter().chain(tracks).collect();
        Self { tables, columns }
    }

    pub fn read(&self, text: &Name) -> Outcome<Observations> {
        let (tracks, span) = (&self.tables.tracks, &text.span);
        let values = match &self.columns[..] {
            [only] if let Some((_, encoder)) = &only.alphabet => {
                let symbols = encoder.encode(&text.text);
                let symbols = symbols.map_err(|error| wording::unreadable(span, &error))?;
                if tracks.is_empty() {
                    let rows = None;
                    return Ok(Observations { symbols, rows });
                }
                symbols.view().iter().map(|it| only.of_code(it)).collect()
            }
            _ => self.values(&text.text, span)?,
        };
        let mut symbols = Codes::zeros(self.tables.alphabet.code_count(), 0);
        let (any, mut numbers) = (self.tables.alphabet.any(), Vec::new());
        for row in values.chunks(self.columns.len()) {
            let (own, of_tracks) = row.split_at(row.len() - tracks.len());
            let code = |&code: &f64| if code.is_nan() { any } else { code as u32 };
            symbols.extend(own.iter().map(code));
            numbers.extend_from_slice(of_tracks);
        }
        let format = RowFormat::new(tracks);
        let mut rows = format.empty();
        (format.extend(&mut rows, &numbers)).map_err(|error| self.unreadable(span, &error))?;
        let rows = Some(rows);
        Ok(Observations { symbols, rows })
    }

    /// A value for each column of each row. A `;` ends a row, and spaces or commas part its values.
    fn values(&self, text: &str, span: &Span) -> Outcome<Vec<f64>> {
        let alphabets = || self.columns.iter().filter_map(|it| it.alphabet.as_ref());
        let is_free =
            |mark| !alphabets().any(|(it, _)| it.symbols.iter().any(|it| it.contains(mark)));
        let (semicolon, comma) = (is_free(';'), is_free(','));
        let (width, mut values) = (self.columns.len(), Vec::new());
        for row in text.split(|mark| semicolon && mark == ';') {
            let cells = row.split(|mark: char| mark.is_whitespace() || comma && mark == ',');
            let cells: Vec<&str> = cells.filter(|cell| !cell.is_empty()).collect();
            if !cells.len().is_multiple_of(width) {
                let problem = wording::wrong_width(row.trim(), cells.len(), width);
                return Err(self.unreadable(span, &problem));
            }
            for (cell, column) in cells.into_iter().zip(self.columns.iter().cycle()) {
                let problem = || self.unreadable(span, &wording::not_a_value(cell, column.name));
                values.push(column.value(cell).ok_or_else(problem)?);
            }
        }
        Ok(values)
    }

    fn unreadable(&self, span: &Span, problem: &dyn std::fmt::Display) -> Box<Diagnostic> {
        let names: Vec<&str> = self.columns.iter().map(|column| column.name).collect();
        wording::unreadable_rows(span, problem, &names).into()
    }
}

impl Column<'_> {
    /// A number, the code of a symbol, or NaN for a missing value.
    fn value(&self, cell: &str) -> Option<f64> {
        let is_symbol = |it: &(&Alphabet, _)| it.0.symbols.iter().any(|symbol| symbol == cell);
        match &self.alphabet {
            _ if cell == "NA" && !self.alphabet.as_ref().is_some_and(is_symbol) => Some(f64::NAN),
            Some((_, encoder)) => {
                let codes = encoder.encode(cell).ok().filter(|codes| codes.len() == 1)?;
                Some(self.of_code(codes.view().get(0)))
            }
            None if cell.eq_ignore_ascii_case("true") => Some(1.0),
            None if cell.eq_ignore_ascii_case("false") => Some(0.0),
            None => cell.parse().ok(),
        }
    }

    fn of_code(&self, code: u32) -> f64 {
        match &self.alphabet {
            Some((alphabet, _)) if code == alphabet.any() => f64::NAN,
            _ => code.into(),
        }
    }
}
