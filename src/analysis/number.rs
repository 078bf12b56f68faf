//! Numbers for people to read.

pub use crate::diagnostic::catalogue::counted;

use crate::diagnostic::catalogue::thousands;
use std::f64::consts::LN_10;

const SIGNIFICANT: i32 = 3;
/// Processors differ in the last digits, which must not decide how a tie such as 0.003375 rounds.
const TIES_UP: f64 = 1.0 + 1e-10;
/// A number with more nines than this is shown as 1.
const MOST_NINES: f64 = 9.0;

/// A number to three significant digits, or as many more as show that it is not 1: `0.167`, `0.99999`,
/// `1e-5`, `100,000`.
pub fn short(value: f64) -> String {
    let nines = -((1.0 - value) * TIES_UP).log10();
    match value {
        f64::INFINITY => "∞".into(),
        ..0.0 => format!("-{}", short(-value)),
        0.99..1.0 if nines < MOST_NINES => trimmed(fixed(value, nines as usize + 2)),
        999.5..1e12 => grouped(value.round() as usize),
        _ => from_ln(value.ln()),
    }
}

/// The number that has this logarithm, to three significant digits, however small it is.
pub fn from_ln(ln: f64) -> String {
    if ln == f64::NEG_INFINITY {
        return "0".into();
    }
    let rounds_to_ten = 1.0 / (1.0 - 0.5 * 10_f64.powi(-SIGNIFICANT));
    let exponent = ((ln + (rounds_to_ten * TIES_UP).ln()) / LN_10).floor();
    if (-3.0..3.0).contains(&exponent) {
        let decimals = (SIGNIFICANT - 1 - exponent as i32) as usize;
        return trimmed(fixed(ln.exp(), decimals));
    }
    let digits = fixed((ln - exponent * LN_10).exp(), SIGNIFICANT as usize - 1);
    format!("{}e{exponent}", trimmed(digits))
}

/// A share of 1 as a percentage.
pub fn percent(share: f64) -> String {
    format!("{}%", from_ln((100.0 * share).ln()))
}

/// A number with this many decimals.
pub fn fixed(value: f64, decimals: usize) -> String {
    let nudged = value * TIES_UP.min(1.0 + 1e-6 / value.abs());
    let text = format!("{nudged:.decimals$}");
    match text.strip_prefix('-') {
        Some(zero) if zero.bytes().all(|byte| matches!(byte, b'0' | b'.')) => zero.into(),
        _ => text,
    }
}

/// A count with commas between its thousands.
pub fn grouped(count: usize) -> String {
    thousands(count as u128)
}

fn trimmed(text: String) -> String {
    match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').into(),
        false => text,
    }
}
