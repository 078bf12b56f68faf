//! Lines to columns, and columns to values.

use crate::diagnostic::catalogue::shown;
use crate::tables::Strand;

pub type Columns<'a> = smallvec::SmallVec<[&'a str; 12]>;

/// Whether a line is empty, a comment or an instruction to a genome browser.
pub fn is_remark(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    // A sequence may have such a name too. Then BED has a number next, and GFF has its 9 columns.
    matches!(words.next(), Some("track" | "browser"))
        && !words.next().is_some_and(is_number)
        && line.matches('\t').count() < 8
        || line.starts_with('#')
        || line.starts_with("\"#")
        || line.chars().all(|c| matches!(c, ',' | ';'))
}

/// Cuts a line at tabs or, if it has too few, at spaces or a spreadsheet's separator.
pub fn columns(line: &str) -> Columns<'_> {
    match separator(line) {
        ' ' => line.split_whitespace().map(unquote).collect(),
        '\t' => line.split('\t').map(|it| unquote(it.trim())).collect(),
        mark => {
            let mut is_quoted = false;
            let ends_column = |character| {
                is_quoted ^= character == '"';
                character == mark && !is_quoted
            };
            line.split(ends_column)
                .map(|it| unquote(it.trim()))
                .collect()
        }
    }
}

/// What stands between the columns of a line. A space stands for any run of spaces and tabs.
pub fn separator(line: &str) -> char {
    if line.matches('\t').nth(1).is_some() {
        return '\t';
    }
    let first = line
        .chars()
        .find(|&c| matches!(c, ',' | ';') || c.is_whitespace());
    first.filter(|c| !c.is_whitespace()).unwrap_or(' ')
}

pub fn unquote(text: &str) -> &str {
    let inner = text.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    inner.unwrap_or(text)
}

/// The largest coordinate, past any chromosome. A few of them add up without overflow.
const MAX_COORDINATE: usize = usize::MAX >> if usize::BITS > 32 { 16 } else { 2 };

pub fn coordinate(text: &str, what: &str) -> Result<usize, String> {
    // pandas writes whole numbers so, once a column has held a missing value.
    let cause = match text.strip_suffix(".0").unwrap_or(text).parse() {
        Ok(value) if value <= MAX_COORDINATE => return Ok(value),
        Ok(_) => "is too large",
        Err(_) if text.contains(['e', 'E']) && text.parse::<f64>().is_ok() => {
            "is in scientific notation, which may have lost digits; save the coordinates in full \
             (in R, after `options(scipen = 99)`)"
        }
        Err(_) => "is not a whole number of 0 or more",
    };
    Err(format!("the {what} {} {cause}", shown(text)))
}

pub fn strand(text: &str) -> Result<Strand, String> {
    match text {
        "+" => Ok(Strand::Plus),
        "-" | "\u{2212}" => Ok(Strand::Minus),
        "." | "?" | "*" | "" => Ok(Strand::None),
        _ => Err(format!("the strand {} is not `+`, `-` or `.`", shown(text))),
    }
}

pub fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// Undoes the percent-encoding of GFF3.
pub fn unescape(text: &str) -> std::borrow::Cow<'_, str> {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy()
}
