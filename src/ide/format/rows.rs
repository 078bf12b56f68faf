//! A statement as the formatter sees it.

use unicode_width::UnicodeWidthStr;

/// The columns that a line may fill.
pub const WIDTH: usize = 100;

pub const INDENT: usize = 4;

/// One line of a statement or of a bracket. An open bracket in it adds lines of its own.
#[derive(Default)]
pub struct Row<'a> {
    /// The clauses of a statement, or the entries of a bracket. None on the line of a comment.
    pub items: Vec<Item<'a>>,
    pub comment: Option<&'a str>,
    pub has_blank_above: bool,
}

/// At least one piece.
pub type Item<'a> = Vec<Piece<'a>>;

/// A token, or a `{…}` or `[…]` with all that it holds. Parentheses and indexes, which never
/// break, are plain tokens.
pub struct Piece<'a> {
    /// The token, or the opening bracket.
    pub text: &'a str,
    /// Whether a space parts it from the piece before it in its item.
    pub is_spaced: bool,
    pub bracket: Option<Box<Bracket<'a>>>,
}

#[derive(Default)]
pub struct Bracket<'a> {
    /// One row, unless it is open.
    pub rows: Vec<Row<'a>>,
    /// Whether its rows have lines of their own.
    pub is_open: bool,
    /// The comment after the opening bracket.
    pub comment: Option<&'a str>,
    pub closer: &'a str,
}

impl<'a> Piece<'a> {
    pub fn open_bracket(&self) -> Option<&Bracket<'a>> {
        self.bracket.as_deref().filter(|bracket| bracket.is_open)
    }

    /// The columns that it takes, with the space before it. An open bracket takes only its first.
    pub fn width(&self) -> usize {
        let closed = self.bracket.as_ref().filter(|bracket| !bracket.is_open);
        let inside = closed.map_or(0, |bracket| entries_width(&bracket.rows[0].items) + 1);
        usize::from(self.is_spaced) + width(self.text) + inside
    }
}

/// The columns that a text takes in a terminal.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.width()
    }
}

pub fn pieces_width(pieces: &[Piece]) -> usize {
    pieces.iter().map(Piece::width).sum()
}

/// The columns that entries take with commas between them.
pub fn entries_width(entries: &[Item]) -> usize {
    let with_commas = entries.iter().map(|entry| pieces_width(entry) + ", ".len());
    with_commas.sum::<usize>().saturating_sub(", ".len())
}

/// An entry's key and its value. The key is empty if there is none. It ends with its colon, or
/// just before a `~`.
pub fn key_and_value<'e, 'a>(entry: &'e [Piece<'a>]) -> (&'e [Piece<'a>], &'e [Piece<'a>]) {
    let mut depth = 0;
    let mark = entry.iter().position(|piece| {
        depth += i32::from(piece.text == "(") - i32::from(piece.text == ")");
        depth == 0 && matches!(piece.text, ":" | "~")
    });
    entry.split_at(mark.map_or(0, |mark| mark + usize::from(entry[mark].text == ":")))
}
