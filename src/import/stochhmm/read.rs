//! Reads a StochHMM model file, and refuses the constructs that cannot be imported.

use super::file::{Ambiguous, Emission, File, Scale, State, Transition, Value, no_equivalent};
use crate::diagnostic::catalogue::shown;
use crate::import::problem::{Problem, numbered_lines};
use crate::syntax::last_digit;

const COMPILED: &str = "it calls compiled code";
const SYMBOLS_ONLY: &str = "a model emits symbols only";

/// An error is its message. It is about the line that is being read.
type Result<T> = std::result::Result<T, String>;

/// What the lines that follow belong to.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Information,
    Tracks,
    Ambiguous,
    /// This section and the next cannot be imported unless they are empty.
    Scaling,
    Templates,
    States,
    Transitions(Scale),
    Order(Scale),
    Table,
}

const SECTIONS: [(&str, Place); 6] = [
    ("MODEL INFORMATION", Place::Information),
    ("TRACK SYMBOL DEFINITIONS", Place::Tracks),
    ("AMBIGUOUS SYMBOL DEFINITIONS", Place::Ambiguous),
    ("SCALING FUNCTIONS", Place::Scaling),
    ("TEMPLATED STATES", Place::Templates),
    ("STATE DEFINITIONS", Place::States),
];

pub fn file(text: &str) -> std::result::Result<File<'_>, Problem> {
    let (mut file, mut place) = (File::default(), Place::Information);
    for (number, line) in numbered_lines(text).take_while(|(_, line)| !line.starts_with("//END")) {
        let title = line.trim_matches(['<', '>', ':']);
        if let Some(&(_, section)) = SECTIONS.iter().find(|(name, _)| *name == title) {
            place = section;
        } else if !line.starts_with(['#', '=']) {
            let read = file.read(place, number, line);
            place = read.map_err(|message| Problem::at(number, message))?;
        }
    }
    match (&file.symbols[..], &file.states[..]) {
        ([], _) => Err("there is no track under `TRACK SYMBOL DEFINITIONS`".into()),
        (_, []) => Err("there is no state under `STATE DEFINITIONS`".into()),
        _ => Ok(file),
    }
}

/// The fields of a line, which colons and tabs separate.
fn fields(line: &str) -> Vec<&str> {
    let fields = line.split([':', '\t']).map(str::trim);
    fields.filter(|field| !field.is_empty()).collect()
}

fn unexpected(line: &str, expected: &str) -> String {
    format!("expected {expected}, but found {}", shown(line))
}

fn refuse<T>(construct: &str, reason: &str) -> Result<T> {
    Err(no_equivalent(construct, reason))
}

impl<'a> File<'a> {
    /// Takes in one line, and tells where the next belongs.
    fn read(&mut self, place: Place, number: usize, line: &'a str) -> Result<Place> {
        match place {
            Place::Information => self.about.push(line),
            Place::Tracks => self.track(line)?,
            Place::Ambiguous => self.ambiguous(number, line)?,
            Place::Scaling => return refuse("SCALING FUNCTIONS", "weights are not probabilities"),
            Place::Templates => return refuse("TEMPLATED STATES", "write the states out in full"),
            _ if fields(line) == ["STATE"] => {
                self.states.push(State {
                    line: number,
                    ..State::default()
                });
                return Ok(Place::States);
            }
            _ => {
                let state = self.states.last_mut();
                let state = state.ok_or_else(|| unexpected(line, "`STATE:`"))?;
                return state.read(place, number, line);
            }
        }
        Ok(place)
    }

    fn track(&mut self, line: &str) -> Result<()> {
        let Some((_, symbols)) = line.split_once(':') else {
            return Err(unexpected(line, "a track such as `SEQ: A,C,G,T`"));
        };
        if symbols.trim().starts_with("REAL_NUMBER") {
            return refuse("REAL_NUMBER", SYMBOLS_ONLY);
        }
        if !self.symbols.is_empty() {
            return refuse(line, "it is a second track, and a model reads one");
        }
        let symbols = symbols.split([',', ' ', '\t']).filter(|it| !it.is_empty());
        self.symbols = symbols.map(Into::into).collect();
        Ok(())
    }

    fn ambiguous(&mut self, number: usize, line: &'a str) -> Result<()> {
        let wrong = || unexpected(line, "ambiguous symbols such as `SEQ: N[A,C,G,T], R[A,G]`");
        let (_, codes) = line.split_once(':').ok_or_else(wrong)?;
        for code in codes.split_terminator(']') {
            let (symbol, meaning) = code.split_once('[').ok_or_else(wrong)?;
            self.ambiguous.push(Ambiguous {
                line: number,
                symbol: symbol.trim_matches([',', ' ', '\t']),
                meaning: meaning.split(',').map(str::trim).collect(),
            });
        }
        Ok(())
    }
}

impl<'a> State<'a> {
    fn read(&mut self, place: Place, number: usize, line: &'a str) -> Result<Place> {
        if let Some(tag) = line.find('[').filter(|_| place != Place::States) {
            return refuse(&line[tag..], COMPILED);
        }
        match (place, &fields(line)[..]) {
            (Place::Order(scale), fields) => {
                self.emission = Some(emission(number, line, fields, scale)?);
                return Ok(Place::Table);
            }
            (_, ["TRANSITION", head @ ..]) => return transition_head(line, head),
            (_, ["EMISSION", ..]) if self.emission.is_some() => {
                let reason = "it is a second emission, which StochHMM multiplies with the first";
                return refuse("EMISSION", reason);
            }
            (_, ["EMISSION", head @ ..]) => return emission_head(line, head),
            (Place::States, &["NAME", name]) => self.name = name,
            (Place::States, &["PATH_LABEL", label]) => self.label = Some(label),
            (Place::States, &["GFF_DESC", ref text @ ..]) => {
                self.description = text.first().copied()
            }
            (Place::States, _) => {
                let expected = "`NAME:`, `PATH_LABEL:`, `GFF_DESC:` or `TRANSITION:`";
                return Err(unexpected(line, expected));
            }
            (Place::Transitions(scale), &[target, text]) => self.transitions.push(Transition {
                line: number,
                target,
                value: value(text, scale)?,
            }),
            (Place::Transitions(_), _) => return Err(unexpected(line, "`STATE_NAME: value`")),
            _ => (self.emission.iter_mut()).try_for_each(|table| table.read(number, line))?,
        }
        Ok(place)
    }
}

fn transition_head(line: &str, head: &[&str]) -> Result<Place> {
    let expected = "`TRANSITION: STANDARD:` and then `P(X)` or `LOG`";
    match head {
        ["STANDARD", "P(X)"] => Ok(Place::Transitions(Scale::Probability)),
        ["STANDARD", "LOG"] => Ok(Place::Transitions(Scale::Log)),
        ["STANDARD", "COUNTS"] => refuse("COUNTS", "StochHMM reads such transitions as 0"),
        ["DURATION", ..] => refuse(
            "DURATION",
            "StochHMM reads the length off its Viterbi traceback; `lasts` gives exact durations",
        ),
        ["LEXICAL", ..] => refuse("LEXICAL", "a transition cannot depend on the sequence"),
        ["PDF", ..] => refuse("PDF", COMPILED),
        _ => Err(unexpected(line, expected)),
    }
}

fn emission_head(line: &str, head: &[&str]) -> Result<Place> {
    let expected = "`EMISSION: TRACK:` and then `P(X)`, `LOG` or `COUNTS`";
    let of_numbers = ["REAL_NUMBER", "CONTINUOUS", "MULTI_CONTINUOUS"];
    match *head {
        [_, "FUNCTION", ..] => refuse("FUNCTION", COMPILED),
        [_, kind, ..] if of_numbers.contains(&kind) => refuse(kind, SYMBOLS_ONLY),
        [tracks, ..] if tracks.contains(',') => refuse(tracks, "a model reads one track"),
        [_, "P(X)"] => Ok(Place::Order(Scale::Probability)),
        [_, "LOG"] => Ok(Place::Order(Scale::Log)),
        [_, "COUNTS"] => Ok(Place::Order(Scale::Counts)),
        _ => Err(unexpected(line, expected)),
    }
}

/// Reads the `ORDER` line.
fn emission(number: usize, line: &str, fields: &[&str], scale: Scale) -> Result<Emission> {
    let wrong = || unexpected(line, "`ORDER:` and a whole number");
    let words = Vec::from_iter(fields.iter().flat_map(|it| it.split_whitespace()));
    let (order, averages) = match words[..] {
        ["ORDER", order] => (order, false),
        ["ORDER", order, "AMBIGUOUS", "AVG"] => (order, true),
        ["ORDER", _, "AMBIGUOUS", rule, ..] => {
            let reason = "an ambiguous symbol counts all its meanings, as under `AVG`";
            return refuse(&format!("AMBIGUOUS: {rule}"), reason);
        }
        _ => return Err(wrong()),
    };
    Ok(Emission {
        line: number,
        scale,
        order: order.parse().map_err(|_| wrong())?,
        averages,
        rows: Vec::new(),
    })
}

impl Emission {
    fn read(&mut self, number: usize, line: &str) -> Result<()> {
        // Headers start with `@`: the columns' comes straight after `ORDER`.
        if line.starts_with('@') && number == self.line + 1 {
            return Ok(());
        }
        let cells = line.split_whitespace().skip(line.starts_with('@').into());
        let row = cells.map(|cell| value(cell, self.scale));
        self.rows.push((number, row.collect::<Result<_>>()?));
        Ok(())
    }
}

fn value(text: &str, scale: Scale) -> Result<Value> {
    let written = text.parse::<f64>().unwrap_or(f64::NAN);
    let rounding = match text.contains('.') {
        true => 0.5 * 10f64.powi(last_digit(text)),
        false => 0.0,
    };
    let (number, rounding) = match scale {
        Scale::Log => (written.exp(), written.exp() * rounding),
        _ => (written, rounding),
    };
    if number.is_finite() && number >= 0.0 {
        return Ok(Value { number, rounding });
    }
    let expected = match scale {
        Scale::Probability => "a probability",
        Scale::Log => "the logarithm of a probability",
        Scale::Counts => "a count",
    };
    Err(unexpected(text, expected))
}
