//! Reads the text format of HMMER 3.0 and later.

use crate::diagnostic::catalogue::limits::STATES;
use crate::diagnostic::catalogue::shown;
use crate::diagnostic::catalogue::thousands;
use crate::import::problem::{Problem, Result, numbered_lines};
use crate::import::source;
use crate::tables::Alphabet;
use std::iter::Peekable;

/// How far from 1 a row may sum: the file's five decimals leave it within about 1e-5.
const TOLERANCE: f64 = 1e-3;

/// The core model that a file stores.
pub struct Profile {
    pub name: String,
    /// The accession and the description, where given.
    pub about: Vec<String>,
    pub alphabet: Alphabet,
    /// The probability that a path through the whole profile takes the first match state.
    pub first_match: f64,
    pub columns: Vec<Column>,
}

/// A column's match emissions, and the transitions out of its three states.
pub struct Column {
    pub emission: Vec<f64>,
    /// To the next match, this insert and the next delete.
    pub matched: Vec<f64>,
    /// To the next match and this insert.
    pub inserted: Vec<f64>,
    /// To the next match and the next delete.
    pub deleted: Vec<f64>,
}

/// Every profile of a file, or the one with the wanted name or accession.
pub fn profiles(text: &str, wanted: Option<&str>) -> Result<Vec<Profile>> {
    let mut reader = Reader {
        lines: numbered_lines(text).peekable(),
        line: 1,
    };
    let mut profiles: Vec<Profile> = Vec::new();
    let (mut first_name, mut columns) = (None, 0usize);
    while reader.lines.peek().is_some() {
        let header = reader.header()?;
        first_name.get_or_insert(header.name);
        if wanted.is_some_and(|wanted| !header.answers_to(wanted)) {
            while reader.next("`//`")? != "//" {}
            continue;
        }
        columns = columns.saturating_add(header.length);
        if columns.saturating_mul(3) > STATES.most {
            return Err(reader.problem(format!(
                "{} columns so far need more than the {} states that a model may have: \
                 choose one profile with --profile NAME",
                thousands(columns as u128),
                thousands(STATES.most as u128)
            )));
        }
        let profile = reader.body(&header)?;
        if profiles.first().unwrap_or(&profile).alphabet != profile.alphabet {
            let message =
                "this profile has another alphabet than the first: choose one with --profile NAME";
            return Err(Problem::at(header.line, message));
        }
        profiles.push(profile);
    }
    if let (Some(wanted), Some(first), []) = (wanted, first_name, &profiles[..]) {
        let (wanted, first) = (shown(wanted), shown(first));
        let message =
            format!("no profile has the name or accession {wanted}; the first is {first}");
        return Err(message.into());
    }
    Ok(profiles)
}

#[derive(Default)]
struct Header<'a> {
    line: usize,
    /// How many fields follow the match emissions.
    annotations: usize,
    name: &'a str,
    accession: &'a str,
    description: &'a str,
    length: usize,
    symbols: Vec<&'a str>,
}

impl Header<'_> {
    fn answers_to(&self, wanted: &str) -> bool {
        let unversioned = self.accession.split('.').next().unwrap_or_default();
        !wanted.is_empty() && [self.name, self.accession, unversioned].contains(&wanted)
    }
}

struct Reader<'a, Lines: Iterator<Item = (usize, &'a str)>> {
    lines: Peekable<Lines>,
    /// The number of the line that was read last.
    line: usize,
}

impl<'a, Lines: Iterator<Item = (usize, &'a str)>> Reader<'a, Lines> {
    fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::at(self.line, message)
    }

    fn next(&mut self, expected: &str) -> Result<&'a str> {
        let Some((number, line)) = self.lines.next() else {
            return Err(self.problem(format!("the file ends before {expected}: is it cut short?")));
        };
        self.line = number;
        Ok(line)
    }

    fn fields(&mut self, count: usize, expected: &str) -> Result<Vec<&'a str>> {
        let line = self.next(expected)?;
        let fields: Vec<&str> = line.split_whitespace().collect();
        if fields.len() != count {
            let (found, line) = (fields.len(), shown(line));
            let message =
                format!("expected {expected}, a line of {count} fields, but found {found}: {line}");
            return Err(self.problem(message));
        }
        Ok(fields)
    }

    /// The number of annotations that a match line has in this profile's version of the format.
    fn version(&mut self) -> Result<usize> {
        let line = self.next("a profile")?;
        match line.split_whitespace().next().unwrap_or_default() {
            "HMMER3/a" | "HMMER3/b" | "HMMER3/c" | "HMMER3/d" => Ok(3),
            "HMMER3/e" => Ok(4),
            "HMMER3/f" => Ok(5),
            old if old.starts_with("HMMER2") => Err(self
                .problem("this is a HMMER2 profile: convert it first, with HMMER's `hmmconvert`")),
            other => Err(self.problem(format!(
                "a profile starts with `HMMER3/a` to `HMMER3/f`, not {}",
                shown(other)
            ))),
        }
    }

    fn header(&mut self) -> Result<Header<'a>> {
        let mut header = Header {
            annotations: self.version()?,
            line: self.line,
            ..Header::default()
        };
        while header.symbols.is_empty() {
            let line = self.next("the `HMM` line")?;
            let (tag, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let value = value.trim();
            match tag {
                "NAME" => header.name = value,
                "ACC" => header.accession = value,
                "DESC" => header.description = value,
                "LENG" => header.length = value.parse().unwrap_or(0),
                "HMM" => header.symbols = value.split_whitespace().collect(),
                "//" => return Err(self.problem("the profile has no `HMM` line of symbols")),
                _ => {}
            }
        }
        let problem = match (header.name, header.length) {
            ("", _) => "this profile has no `NAME`",
            (_, 0) => "this profile needs a `LENG` above 0",
            _ => return Ok(header),
        };
        Err(Problem::at(header.line, problem))
    }

    fn body(&mut self, header: &Header) -> Result<Profile> {
        let size = header.symbols.len();
        self.fields(7, "the names of the transitions")?;
        self.lines.next_if(|(_, line)| line.starts_with("COMPO"));
        let first = self.moves(size, 0)?.matched;
        let columns = (1..=header.length).map(|number| self.column(header, number));
        let columns = columns.collect::<Result<_>>()?;
        if self.next("the closing `//`")? != "//" {
            let length = header.length;
            return Err(self.problem(format!("expected `//`, as `LENG` is {length}")));
        }
        let about = [header.accession, header.description].into_iter();
        let about = about.filter(|text| !text.is_empty());
        Ok(Profile {
            name: source::printable(header.name),
            about: about.map(Into::into).collect(),
            alphabet: source::alphabet_of(header.symbols.iter().map(|&s| s.into()).collect()),
            first_match: first[0] + first[1],
            columns,
        })
    }

    fn column(&mut self, header: &Header, number: usize) -> Result<Column> {
        let size = header.symbols.len();
        let expected = format!("the match emissions of column {number}");
        let fields = self.fields(1 + size + header.annotations, &expected)?;
        if fields[0].parse() != Ok(number) {
            let found = shown(fields[0]);
            return Err(self.problem(format!("expected column {number}, but found {found}")));
        }
        Ok(Column {
            emission: self.distribution(&fields[1..=size])?,
            ..self.moves(size, number)?
        })
    }

    /// Reads a column's last two lines. A search does not use the first, the insert emissions.
    fn moves(&mut self, size: usize, number: usize) -> Result<Column> {
        let inserts = self.fields(size, &format!("the insert emissions of column {number}"))?;
        self.distribution(&inserts)?;
        let fields = self.fields(7, &format!("the transitions of column {number}"))?;
        Ok(Column {
            emission: Vec::new(),
            matched: self.distribution(&fields[..3])?,
            inserted: self.distribution(&fields[3..5])?,
            deleted: self.distribution(&fields[5..])?,
        })
    }

    fn distribution(&self, fields: &[&str]) -> Result<Vec<f64>> {
        let values = fields.iter().map(|field| self.probability(field));
        let values: Vec<f64> = values.collect::<Result<_>>()?;
        let sum: f64 = values.iter().sum();
        if (sum - 1.0).abs() > TOLERANCE {
            let row = shown(&fields.join(" "));
            return Err(self.problem(format!("the probabilities {row} sum to {sum:.4}, not 1")));
        }
        Ok(values.iter().map(|value| value / sum).collect())
    }

    fn probability(&self, field: &str) -> Result<f64> {
        match field.parse::<f64>() {
            _ if field == "*" => Ok(0.0),
            Ok(cost) if cost >= -TOLERANCE => Ok((-cost).exp()),
            _ => Err(self.problem(format!(
                "{} is not a probability, which HMMER writes as -ln p, or `*` for 0",
                shown(field)
            ))),
        }
    }
}
