//! What a file of plain text is, judged by its first lines: one sequence a line, one symbol a line,
//! or a table.

use crate::diagnostic::nearest;
use crate::tables::{Tokens, UnknownSymbol};

/// The lines that the shape of plain text is judged by.
pub const TELLING_LINES: usize = 1000;
/// Usual names of columns. Many can be read as proteins, so the alphabet does not tell them.
const COLUMN_NAMES: &str = "aa accession base bases description dna entry gene header id label name \
    nucleotide obs observation observations peptide peptides protein proteins read reads residue \
    rna seq seqs sequence sequences symbol symbols text token value values word x";
/// What people write where they have no value.
const NO_VALUE: [&str; 6] = ["n/a", "na", "null", "none", "missing", "unknown"];
/// A file is a column if it has this many lines of one symbol for each longer line.
const SINGLES_PER_OTHER: usize = 4;
/// With fewer listed tokens than this for each unlisted one, an unlisted first line is data.
const LISTED_PER_UNLISTED: usize = 4;
/// After a name and a space, a word of at least this many letters is a sequence.
const SHORTEST_NAMED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each line is a sequence.
    Rows,
    /// Each line is one position of a single sequence.
    Column,
    /// Some columns hold no symbols.
    Table,
}

/// The first line is the name of a column, and no data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    Certain,
    /// It is not in the alphabet, but it is no usual name either.
    Likely,
}

impl Header {
    /// What the user should be told of a first line that is passed over.
    pub fn warning(self, line: &str) -> Option<String> {
        let line = UnknownSymbol::new(0, line).symbol;
        (self == Self::Likely).then(|| {
            format!("`{line}` is not in the alphabet, so it is taken for the column's header")
        })
    }
}

/// The error for a [`Shape::Table`] with this first line.
pub fn table_refusal(line: &str) -> String {
    format!(
        "this looks like a table, as it starts with `{}`; if it has a symbol in each row, name \
         their column with --column NAME; write whole sequences as FASTA",
        UnknownSymbol::new(0, line).symbol
    )
}

/// The error for an empty line inside a [`Shape::Column`].
pub fn blank_refusal(place: &str) -> String {
    format!(
        "{place} is empty, in a column of one symbol a line; write `NA` there if a symbol is \
         missing, start each sequence with a `>name` line if there are several, or else delete the line"
    )
}

/// What a line of a column holds, unless it is blank. An empty text is a missing symbol.
pub fn only_cell<'t>(line: &'t str, tokens: &Tokens) -> Option<&'t str> {
    let cells = tokens.cells(line, tokens.mark_of(line));
    let mut cells = cells.filter(|cell| !cell.is_empty());
    match (cells.next(), cells.next()) {
        (Some(cell), None) => Some(cell),
        (Some(_), Some(_)) => Some(line.trim()),
        // pandas writes a missing value in this way.
        _ => (line.trim() == "\"\"").then_some(""),
    }
}

/// Takes whole lines that are neither blank nor comments.
pub fn shape_of(lines: &[&str], tokens: &Tokens) -> (Shape, Option<Header>) {
    let rows: Vec<_> = lines.iter().map(|line| words(line, tokens)).collect();
    let Some((first, rest)) = rows.split_first().filter(|(_, rest)| !rest.is_empty()) else {
        return (Shape::Rows, None);
    };
    let cells = tokens.cells(lines[0], tokens.mark_of(lines[0]));
    // The place of each cell that is not empty.
    let filled: Vec<_> = (cells.enumerate().filter(|(_, cell)| !cell.is_empty()))
        .map(|(at, _)| at)
        .collect();
    let heads_column = filled.len() == 1 && is_column(rest, tokens);
    match first[..] {
        [word] if heads_column && is_column_name(word, tokens) => {
            (Shape::Column, Some(Header::Certain))
        }
        _ if heads_column && is_odd_one_out(first, rest, tokens) => {
            (Shape::Column, Some(Header::Likely))
        }
        _ if !heads_column && is_table(&rows, &filled, tokens) => (Shape::Table, None),
        [word] if is_column_name(word, tokens) => (Shape::Rows, Some(Header::Certain)),
        _ if is_column(&rows, tokens) => (Shape::Column, None),
        _ => (Shape::Rows, None),
    }
}

/// Whether the first row names several columns, or each row is a name and a sequence.
fn is_table(rows: &[Vec<&str>], filled: &[usize], tokens: &Tokens) -> bool {
    let (first, has_cells) = (&rows[0], filled != [0]);
    // A sentence may have a comma and the word `name`, but not one word in each cell.
    let may_be_names =
        has_cells && filled.len() == first.len() || tokens.is_built_in && first.len() > 1;
    may_be_names && first.iter().any(|word| is_column_name(word, tokens))
        || has_cells && !first.iter().any(|word| is_data(word, tokens))
        || tokens.is_built_in && rows.iter().all(|row| is_named_sequence(row, has_cells))
}

/// The cells of a line that are symbols, and the tokens of its other cells.
fn words<'t>(line: &'t str, tokens: &Tokens) -> Vec<&'t str> {
    let mut words = Vec::new();
    for cell in tokens.cells(line, tokens.mark_of(line)) {
        match tokens.cell(cell).filter(|_| !cell.is_empty()) {
            Some(_) => words.push(cell),
            None => words.extend(tokens.split(cell)),
        }
    }
    words
}

pub fn is_data(word: &str, tokens: &Tokens) -> bool {
    tokens.cell(word).is_some() || tokens.is_readable(word)
}

fn is_column_name(word: &str, tokens: &Tokens) -> bool {
    // `SEQ` may well be a peptide, and `DNA` three bases.
    let may_be_residues =
        word.len() <= 4 && !word.contains(char::is_lowercase) || word.len() == 1 || word == "aa";
    (COLUMN_NAMES.split(' ')).any(|name| name.eq_ignore_ascii_case(word))
        && (!is_data(word, tokens) || tokens.is_built_in && !may_be_residues)
}

fn is_named_sequence(row: &[&str], has_cells: bool) -> bool {
    match row {
        [name, sequence] if has_cells => name.len() > 1 || sequence.len() > 1,
        [name, sequence] => sequence.len() >= SHORTEST_NAMED.max(name.len() + 1),
        _ => false,
    }
}

/// Whether lines are meant to hold one symbol each. If a few do not, reading them is an error.
fn is_column(rows: &[Vec<&str>], tokens: &Tokens) -> bool {
    let width = |word: &&str| match tokens.single(word) {
        None if tokens.runs_together => word.chars().count(),
        _ => 1,
    };
    let widths = || rows.iter().map(|row| row.iter().map(width).sum::<usize>());
    let singles = widths().filter(|&width| width == 1).count();
    let others = widths().filter(|&width| width > 1).count();
    // Numbers such as 6, 11 and 12 are no sequences of digits.
    let are_numbers = tokens.is_numeric
        && rows.iter().all(|row| row.len() <= 1)
        && (singles > others || widths().all(|width| width <= 2));
    singles > 0 && (singles >= SINGLES_PER_OTHER * others || are_numbers)
}

/// Whether the first cell of a column is a word that is unlike its data: no symbol, no slip for
/// one, and not one unlisted token among many.
fn is_odd_one_out(first: &[&str], rest: &[Vec<&str>], tokens: &Tokens) -> bool {
    let text = first.join(" ");
    let letters = text.split_inclusive(|_| true);
    let listed = letters.filter(|letter| tokens.runs_together && tokens.listed(letter).is_some());
    let is_value = text.parse::<f64>().is_ok()
        || text.starts_with('#')
        || NO_VALUE.contains(&&*text.to_lowercase());
    let is_word = text.chars().nth(1).is_some() && text.contains(char::is_alphabetic) && !is_value;
    let is_near_symbol = match tokens.runs_together {
        true => 2 * listed.count() > text.chars().count(),
        false => nearest(&text, tokens.spellings()).is_some(),
    };
    let unlisted = rest.iter().flatten().filter(|word| !is_data(word, tokens));
    // pandas names a column `0` if it has no name.
    (is_word && !is_near_symbol || text == "0" && !tokens.is_numeric)
        && !first.iter().any(|word| tokens.single(word).is_some())
        && !rest.iter().any(|row| row == first)
        && (tokens.unlisted.is_none() || LISTED_PER_UNLISTED * unlisted.count() <= rest.len())
}
