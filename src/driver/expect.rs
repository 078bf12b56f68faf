//! Runs the `expect` statements of a model.

use super::observations::Reader;
use crate::annotation::KnownPath;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::catalogue::expect as wording;
use crate::model::Expectation;
use crate::runtime::{Engine, Evidence, Path};
use crate::syntax::tree::{Expect, Expr, ExprKind, Name};
use crate::syntax::{last_digit, quote};
use crate::tables::Tables;
use std::f64::consts::LN_10;

/// How closely a formula must match, relative to its value: it has no digits to round to.
const FORMULA_TOLERANCE: f64 = 1e-9;
/// The relative error of a computed probability, which must not decide how a half rounds.
const NOISE: f64 = 1e-11;
/// A message shows at least this many digits of the true value.
const SHOWN_DIGITS: usize = 6;
const MOST_DIGITS: usize = 12;

type Outcome<T> = Result<T, Box<Diagnostic>>;

/// One error for each `expect` that fails.
pub fn run(source: &str, expectations: &[Expectation], tables: &Tables) -> Vec<Diagnostic> {
    match expectations {
        [] => return Vec::new(),
        [first, ..] if tables.is_bare() => return vec![wording::bare(&first.span)],
        _ => {}
    }
    let runner = Runner {
        source,
        reader: Reader::new(tables),
        engine: Engine::new(tables.clone()),
    };
    let mut errors = Vec::new();
    for expectation in expectations {
        let number = expectation.value.unwrap_or_default();
        let outcome = match &expectation.claim {
            Expect::Probability {
                sequence,
                via,
                value,
            } => runner.probability(sequence, via.as_ref(), value, number),
            Expect::Path { sequence, path } => runner.path(sequence, path),
        };
        errors.extend(outcome.err().map(|error| *error));
    }
    errors.sort_by_key(|error| error.span.start);
    errors.dedup_by_key(|error| error.span.start);
    errors
}

struct Runner<'a> {
    source: &'a str,
    reader: Reader<'a>,
    engine: Engine,
}

impl Runner<'_> {
    fn known_path(&self, text: &Name, sequence: &Name, length: usize) -> Outcome<KnownPath> {
        let path = KnownPath::parse(self.engine.tables(), &text.text)
            .map_err(|error| wording::unreadable(&text.span, &error))?;
        if path.len() != length {
            let error = wording::path_length(&text.span, path.len(), &sequence.span, length);
            return Err(error.into());
        }
        Ok(path)
    }

    fn probability(
        &self,
        sequence: &Name,
        via: Option<&Name>,
        expr: &Expr,
        value: f64,
    ) -> Outcome<()> {
        let observations = self.reader.read(sequence)?;
        let symbols = observations.evidence();
        let path = via.map(|via| self.known_path(via, sequence, symbols.len()));
        let path = path.transpose()?;
        let score = self.engine.score(Evidence {
            constraint: path.as_ref().map(KnownPath::constraint),
            ..symbols
        });
        let ln_p = score.unwrap_or(f64::NEG_INFINITY);
        let written = &self.source[expr.span.clone()];
        let (holds, digits) = match expr.kind {
            ExprKind::Number(_) => (rounds_to(ln_p, written), significant_digits(written).len()),
            _ => (
                ln_p == value.ln() || (ln_p - value.ln()).abs() <= FORMULA_TOLERANCE,
                SHOWN_DIGITS,
            ),
        };
        if holds {
            return Ok(());
        }
        score.map_err(|no_path| {
            wording::impossible(
                &sequence.span,
                no_path.position,
                symbols.len(),
                via.is_some(),
            )
        })?;
        let actual = scientific(ln_p, (digits + 1).clamp(SHOWN_DIGITS, MOST_DIGITS));
        let rounded = scientific(ln_p, digits.clamp(3, MOST_DIGITS - 2));
        Err(wording::wrong_probability(&expr.span, written, &actual, &rounded).into())
    }

    fn path(&self, sequence: &Name, path: &Name) -> Outcome<()> {
        let observations = self.reader.read(sequence)?;
        let symbols = observations.evidence();
        let expected = self.known_path(path, sequence, symbols.len())?;
        let best = (self.engine.viterbi(symbols)).map_err(|no_path| {
            wording::impossible(&sequence.span, no_path.position, symbols.len(), false)
        })?;
        let mut positions = best.pieces.iter().cloned().flatten();
        let Some(position) =
            positions.find(|&position| !expected.allows(position, best.nodes.view().get(position)))
        else {
            return Ok(());
        };
        let states = state_names(self.engine.tables(), &best);
        let is_letters = states.iter().all(|name| name.chars().count() == 1);
        let actual = states.join(if is_letters { "" } else { " " });
        let (state, quoted) = (states[position], quote(&actual));
        Err(wording::wrong_path(&path.span, position, state, &actual, &quoted).into())
    }
}

fn state_names<'a>(tables: &'a Tables, path: &Path) -> Vec<&'a str> {
    let mut names = vec!["."; path.nodes.len()];
    for position in path.pieces.iter().cloned().flatten() {
        let node = &tables.nodes[path.nodes.view().get(position) as usize];
        names[position] = &tables.states[node.state as usize].name;
    }
    names
}

/// The digits of a number, without its point, its exponent and its leading zeros.
fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    mantissa.replace('.', "").trim_start_matches('0').to_owned()
}

/// Whether a probability rounds to the digits written. They are compared in units of the last
/// digit, since the probability of a long sequence is below the smallest `f64`.
fn rounds_to(ln_p: f64, written: &str) -> bool {
    // Nearly every probability rounds to a bare `0`, so that is taken to mean impossible.
    if written == "0" {
        return ln_p == f64::NEG_INFINITY;
    }
    let actual = (ln_p - f64::from(last_digit(written)) * LN_10).exp();
    let expected: f64 = significant_digits(written).parse().unwrap_or(0.0);
    (actual - expected).abs() <= 0.5 + expected * NOISE
}

/// A probability, given by its logarithm, to some significant digits.
fn scientific(ln_p: f64, digits: usize) -> String {
    let power = (ln_p / LN_10).floor();
    let mantissa = format!("{:.*e}", digits - 1, (ln_p - power * LN_10).exp());
    // Rounding may carry into the exponent.
    let (mantissa, carry) = mantissa
        .split_once('e')
        .expect("the format has an exponent");
    let power = power as i64 + carry.parse::<i64>().expect("an exponent is a whole number");
    match usize::try_from(-power - 1) {
        Ok(zeros @ 0..=2) => format!("0.{}{}", "0".repeat(zeros), mantissa.replace('.', "")),
        _ if power == 0 => mantissa.to_owned(),
        _ => format!("{mantissa}e{power}"),
    }
}
