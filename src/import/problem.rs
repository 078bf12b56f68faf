//! What an import gives, what can be wrong in its file, and where.

/// A model as source text that passes `check`.
#[derive(Debug)]
pub struct Imported {
    pub source: String,
    /// Each way in which results may differ from the other tool's.
    pub warnings: Vec<Problem>,
}

/// What is wrong in a file, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// From 1. `None` if no one line is at fault.
    pub line: Option<usize>,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Problem>;

/// A problem that no one line is at fault for.
impl<T: Into<String>> From<T> for Problem {
    fn from(message: T) -> Self {
        Self {
            line: None,
            message: message.into(),
        }
    }
}

impl Problem {
    pub(super) fn at(line: usize, message: impl Into<String>) -> Self {
        Self {
            line: Some(line),
            message: message.into(),
        }
    }
}

/// The lines of a text that are not blank, trimmed, each with its number.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let lines = (1..).zip(lines.map(str::trim));
    lines.filter(|(_, line)| !line.is_empty())
}
