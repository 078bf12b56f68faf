//! A model as JSON: what `export` writes and `import` reads. docs/import.md lists the keys.

mod emissions;
mod export;
mod pairs;
mod write;

pub use export::export;

use super::{Imported, Problem, Result};
use pairs::Pairs;
use serde::{Deserialize, Serialize};

/// A whole model. The keys that a plain model has no use for are left out.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    #[serde(default, skip_serializing_if = "is_default")]
    name: Option<String>,
    alphabet: Vec<String>,
    /// Set where the symbols are those of a built-in alphabet, but its ambiguity codes are not meant.
    #[serde(default, skip_serializing_if = "is_default")]
    custom_alphabet: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    unknown: AllOr<String>,
    states: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    silent: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    labels: Pairs<String>,
    begin: Row,
    /// `begin` holds what `stationary` came to.
    #[serde(default, skip_serializing_if = "is_default")]
    stationary: bool,
    transitions: Pairs<Row>,
    emissions: Pairs<Emits>,
    #[serde(default, skip_serializing_if = "is_default")]
    null: Option<Table>,
    /// For a state, one entry for each of its tables in `emissions`.
    #[serde(default, skip_serializing_if = "is_default")]
    parts: Pairs<Vec<Part>>,
    #[serde(default, skip_serializing_if = "is_default")]
    fixed_begin: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    fixed_transitions: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    durations: Pairs<Duration>,
    /// The states of each `mirror` block.
    #[serde(default, skip_serializing_if = "is_default")]
    mirrors: Vec<Vec<String>>,
    /// The states whose transitions lead to the other strand.
    #[serde(default, skip_serializing_if = "is_default")]
    mirrored_transitions: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    features: Vec<Feature>,
}

type Row = Pairs<f64>;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected {symbol: p} or {context: {symbol: p}}")]
enum Table {
    Row(Row),
    Contexts(Pairs<Row>),
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected {symbol: p}, {context: {symbol: p}} or a list of them"
)]
enum Emits {
    One(Table),
    Chain(Vec<Table>),
}

/// What the numbers of a table do not tell.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Part {
    /// The name of the emission that it is a use of.
    #[serde(skip_serializing_if = "is_default")]
    shared: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    words: bool,
    #[serde(skip_serializing_if = "is_default")]
    except: Vec<String>,
    /// Every row, or the rows of these contexts.
    #[serde(skip_serializing_if = "is_default")]
    fixed: AllOr<Vec<String>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected `true`, or which ones are meant")]
enum AllOr<T> {
    All(bool),
    Only(T),
}

impl<T> Default for AllOr<T> {
    fn default() -> Self {
        Self::All(false)
    }
}

/// Either `lengths`, or `minimum` and `mean`.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Duration {
    #[serde(skip_serializing_if = "is_default")]
    lengths: Row,
    #[serde(skip_serializing_if = "is_default")]
    minimum: u32,
    #[serde(skip_serializing_if = "is_default")]
    mean: f64,
    #[serde(skip_serializing_if = "is_default")]
    fixed: bool,
}

/// Either `from` and `to`, or `over`.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Feature {
    #[serde(rename = "type")]
    kind: String,
    #[serde(skip_serializing_if = "is_default")]
    from: Vec<Anchor>,
    #[serde(skip_serializing_if = "is_default")]
    to: Vec<Anchor>,
    #[serde(skip_serializing_if = "is_default")]
    over: Vec<String>,
    /// An index into [`Document::mirrors`].
    #[serde(skip_serializing_if = "is_default")]
    mirror: Option<usize>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Anchor {
    state: String,
    #[serde(default, skip_serializing_if = "is_default")]
    symbol: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    mirrored: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The key of the end of the sequence in a row: `end`, or `end_` if a state has that name.
fn end_key(is_state: impl Fn(&str) -> bool) -> String {
    let mut key = "end".to_owned();
    while is_state(&key) {
        key.push('_');
    }
    key
}

pub(super) fn import(text: &str) -> Result<Imported> {
    let document = serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(cause, _)| cause);
        Problem::at(error.line(), format!("{cause} (column {})", error.column()))
    })?;
    Ok(Imported {
        source: write::source(&document)?,
        warnings: Vec::new(),
    })
}
