//! How the rows of a table lie, and the names of its columns.

use super::cells::Dialect;
use super::head::Place;

/// The names of a header have at most this many words on average.
const MOST_WORDS_IN_A_NAME: usize = 4;
/// What R, pandas and NumPy call a column that has no name of its own.
const PLAIN_NAMES: [&str; 6] = ["x", "v1", "0", "value", "values", "data"];

pub const BEDGRAPH: [&str; 4] = ["chrom", "start", "end", "value"];

/// How the rows of a file lie.
#[derive(Clone, Debug)]
pub struct Shape {
    pub form: Form,
    pub dialect: Dialect,
    /// The name of each cell of a row. That of R's row names is empty.
    pub names: Vec<String>,
    /// The header's text and its line, from 1.
    pub header: Option<(Vec<u8>, usize)>,
    /// Where the rows start.
    pub start: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A row for each position.
    Rows,
    /// Rows of a chromosome, a start, an end and a value.
    BedGraph,
    /// A line for each record, with a cell for each position.
    Series,
}

impl Shape {
    pub fn as_bedgraph(&self) -> Self {
        Self {
            form: Form::BedGraph,
            names: BEDGRAPH.map(String::from).into(),
            ..self.clone()
        }
    }

    /// Whether the header is rather a sentence that has commas.
    pub fn is_prose(&self) -> bool {
        let words = self.names.iter().flat_map(|name| name.split_whitespace());
        words.count() > MOST_WORDS_IN_A_NAME * self.names.len()
    }

    /// The column, if there is only one besides row names, and its name says nothing.
    pub fn plain_column(&self) -> Option<usize> {
        let (name, before) = self.names.split_last()?;
        let is_plain = PLAIN_NAMES.contains(&&*name.to_lowercase());
        (is_plain && before.iter().all(String::is_empty)).then_some(before.len())
    }
}

/// The columns of a name: those spelled exactly so, or else those that differ in letter case, or
/// else those that differ in what stands between the words, as `log2 ratio` and `log2.ratio` do.
pub fn matches(names: &[String], name: &str) -> Vec<usize> {
    let words = |text: &str| {
        let words = text.split([' ', '_', '.', '-', '\u{a0}', '\n', '\r']);
        Vec::from_iter(words.filter(|it| !it.is_empty()))
            .join("_")
            .to_lowercase()
    };
    let spellings: [&dyn Fn(&str) -> String; 3] = [&|it| it.to_owned(), &str::to_lowercase, &words];
    let mut found = spellings.into_iter().map(|spell| {
        let wanted = spell(name);
        Vec::from_iter((0..names.len()).filter(|&index| spell(&names[index]) == wanted))
    });
    found.find(|it| !it.is_empty()).unwrap_or_default()
}
