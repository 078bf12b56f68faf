//! The keys of the JSON form of a model. docs/import.md lists them.

use super::pairs::Pairs;
use crate::import::source;
use crate::tables::{Alphabet, Unknown};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A whole model. The keys that a plain model has no use for are left out.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) name: Option<String>,
    /// Empty in a model that has only tracks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) alphabet: Vec<String>,
    /// Set where the symbols are those of a built-in alphabet, but its ambiguity codes are not meant.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) custom_alphabet: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) unknown: AllOr<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) other: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) tracks: Pairs<Kind>,
    pub(super) states: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) silent: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) labels: Pairs<String>,
    pub(super) begin: Row,
    /// `begin` holds what `stationary` came to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) stationary: bool,
    pub(super) transitions: Pairs<Row>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) emissions: Pairs<Emits>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) distributions: Pairs<OneOrMany<Vec<Distribution>>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) null: Option<Table>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) null_distributions: Vec<Distribution>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) tied: Pairs<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) tied_begin: Vec<Term>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) tied_transitions: Pairs<Vec<Term>>,
    /// For a state, one entry for each of its tables in `emissions`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) parts: Pairs<Vec<Part>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) fixed_begin: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) fixed_transitions: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) durations: Pairs<Duration>,
    /// The states of each `mirror` block.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) mirrors: Vec<Vec<String>>,
    /// The states whose transitions lead to the other strand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) mirrored_transitions: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) features: Vec<Feature>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) mask: Option<Mask>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Mask {
    pub(super) shortest: u32,
    pub(super) excludes: Vec<String>,
}

pub(super) type Row = Pairs<f64>;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected {symbol: p} or {context: {symbol: p}}")]
pub(super) enum Table {
    Row(Row),
    Contexts(Pairs<Row>),
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected {symbol: p}, {context: {symbol: p}} or a list of them"
)]
pub(super) enum Emits {
    One(Table),
    Chain(Vec<Table>),
}

/// What the numbers of a table do not tell.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Part {
    /// The name of the emission that it is a use of.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) shared: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) words: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) except: Vec<String>,
    /// Every row, or the rows of these contexts.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) fixed: AllOr<Vec<String>>,
    /// The tied rows, by their context. A table of one row has the context "".
    #[serde(skip_serializing_if = "is_default")]
    pub(super) tied: Pairs<Vec<Term>>,
}

/// One entry of a tied row: a tied number or `rest`, and the share of it that each key gets.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Term {
    pub(super) number: String,
    pub(super) shares: Row,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected \"real\", \"count\", \"flag\" or {\"alphabet\": […]}"
)]
pub(super) enum Kind {
    Numbers(String),
    Symbols(Symbols),
}

/// The keys of [`Document`] that describe an alphabet.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Symbols {
    pub(super) alphabet: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) custom_alphabet: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) unknown: AllOr<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) other: Option<String>,
}

/// What a state emits on some tracks, or one component of a mixture. It has one of `family`,
/// `value`, `mixture` and `symbols`.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Distribution {
    #[serde(skip_serializing_if = "is_default")]
    pub(super) tracks: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) weight: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) family: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) parameters: Pairs<Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) value: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) mixture: Vec<Distribution>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) symbols: Row,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) shared: Option<String>,
    /// Everything, or these parameters.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) fixed: AllOr<Vec<String>>,
    /// The tied number of each parameter that has one.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) tied: Pairs<String>,
    /// Its keys are symbols, or the places of components in `mixture`, from 0.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) tied_row: Vec<Term>,
}

/// One for a state of one part, and else one for each part.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a list of distributions, each with `tracks` and one of `family`, `value`, `mixture` and `symbols`"
)]
pub(super) enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl Symbols {
    pub(super) fn of(alphabet: &Alphabet) -> Self {
        let is_plain = alphabet.other().is_none();
        Self {
            alphabet: alphabet.symbols.clone(),
            custom_alphabet: is_plain
                && source::alphabet_of(alphabet.symbols.clone()).kind != alphabet.kind,
            unknown: match &alphabet.unknown {
                Unknown::Token(token) => AllOr::Only(token.clone()),
                other => AllOr::All(*other == Unknown::EveryUnlisted),
            },
            other: alphabet.other().map(|code| alphabet.spell(code).to_owned()),
        }
    }

    pub(super) fn read(&self) -> Alphabet {
        let mut symbols = self.alphabet.clone();
        let unknown = match (&self.other, &self.unknown) {
            (Some(other), _) => {
                if !symbols.contains(other) {
                    symbols.push(other.clone());
                }
                Unknown::Other(symbols.iter().take_while(|it| *it != other).count() as u32)
            }
            (_, AllOr::Only(token)) => Unknown::Token(token.clone()),
            (_, AllOr::All(true)) => Unknown::EveryUnlisted,
            _ if self.custom_alphabet => Unknown::Nothing,
            _ => return source::alphabet_of(symbols),
        };
        Alphabet::custom(symbols, unknown)
    }
}

impl Document {
    pub(super) fn symbols(&self) -> Symbols {
        Symbols {
            alphabet: self.alphabet.clone(),
            custom_alphabet: self.custom_alphabet,
            unknown: self.unknown.clone(),
            other: self.other.clone(),
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected `true`, or which ones are meant")]
pub(super) enum AllOr<T> {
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
pub(super) struct Duration {
    #[serde(skip_serializing_if = "is_default")]
    pub(super) lengths: Row,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) minimum: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) mean: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) fixed: bool,
}

/// Either `from` and `to`, or `over`.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Feature {
    #[serde(rename = "type")]
    pub(super) kind: String,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) from: Vec<Anchor>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) to: Vec<Anchor>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) over: Vec<String>,
    /// An index into [`Document::mirrors`].
    #[serde(skip_serializing_if = "is_default")]
    pub(super) mirror: Option<usize>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Anchor {
    pub(super) state: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) symbol: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) mirrored: bool,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The key of the end of the sequence in a row: `end`, or `end_` if a state has that name.
pub(super) fn end_key(is_state: impl Fn(&str) -> bool) -> String {
    let mut key = "end".to_owned();
    while is_state(&key) {
        key.push('_');
    }
    key
}
