//! Turns statements into lines, and marks the columns that they share.

use super::align::{Column, Line};
use super::rows::{Bracket, INDENT, Item, Piece, Row, WIDTH, key_and_value, width};
use super::{read, wrap};
use crate::diagnostic::Span;
use crate::syntax::TokenKind::{Comment, Newline};
use crate::syntax::tree::{Block, File, Statement, StatementKind};
use std::collections::HashMap;
use std::mem::discriminant;

/// The lines of a file that has no syntax error.
pub fn lines(source: &str, file: &File) -> Vec<Line> {
    let mut printer = Printer {
        source,
        file,
        lines: Vec::new(),
        tables: 0,
        shapes: HashMap::new(),
    };
    printer.statements(&file.statements, 0..source.len(), 0);
    printer.lines
}

struct Printer<'a> {
    source: &'a str,
    file: &'a File,
    lines: Vec<Line>,
    tables: usize,
    /// A number for each kind of row in brackets: the words before it, its bracket, and whether
    /// it has keys.
    shapes: HashMap<(Vec<&'a str>, bool), usize>,
}

impl<'a> Printer<'a> {
    fn line(&mut self) -> &mut Line {
        self.lines.last_mut().expect("a line was started")
    }

    fn new_table(&mut self) -> usize {
        self.tables += 1;
        self.tables
    }

    /// Prints the statements of a file or a block, and the comments around them in `span`.
    /// Neighbours of one kind make a table.
    fn statements(&mut self, statements: &[Statement], span: Span, indent: usize) {
        let first_line = self.lines.len();
        let mut table = None;
        let mut printed = span.start;
        for statement in statements {
            let gap = printed..statement.span.start;
            let kind = discriminant(&statement.kind);
            let is_apart = self.gap(&gap, indent, first_line, true);
            let shared = table.filter(|&(of, _)| of == kind && !is_apart);
            let number = shared.map_or_else(|| self.new_table(), |(_, number)| number);
            let may_join = self.statement(statement, indent, number);
            table = may_join.then_some((kind, number));
            printed = statement.span.end;
        }
        self.gap(&(printed..span.end), indent, first_line, false);
    }

    /// Prints the comments and blank lines between statements. Returns whether there was a blank
    /// line. None goes above `first_line`, nor at the end unless a statement follows.
    fn gap(&mut self, span: &Span, indent: usize, first_line: usize, is_followed: bool) -> bool {
        let (mut line_ends, mut has_blank) = (0, false);
        let mut part = |lines: &mut Vec<Line>, line_ends| {
            if line_ends > 1 && lines.len() > first_line {
                lines.push(Line::default());
                has_blank = true;
            }
        };
        for token in self.file.tokens_in(span) {
            if token.kind == Newline {
                line_ends += 1;
            } else if token.kind == Comment {
                part(&mut self.lines, line_ends);
                if line_ends > 0 || self.lines.is_empty() {
                    self.lines.push(Line::indented(indent));
                }
                let comment = token.text(self.source);
                self.line().comment(Some(comment));
                line_ends = 0;
            }
        }
        if is_followed {
            part(&mut self.lines, line_ends);
        }
        has_blank
    }

    /// Returns whether the next statement may join this one's table.
    fn statement(&mut self, statement: &Statement, indent: usize, table: usize) -> bool {
        if let Some(body) = statement.block() {
            self.block(statement, body, indent);
            return false;
        }
        let rows = wrap::statement(self.read(statement, &statement.span), indent);
        let (first_line, continued) = (self.lines.len(), self.new_table());
        // The `=` of an `expect` follows text of any length.
        let mut table = match statement.kind {
            StatementKind::Expect(_) => self.new_table(),
            _ => table,
        };
        let mut row_indent = indent;
        for row in &rows {
            self.lines.push(Line::indented(row_indent));
            self.clauses(&row.items, row_indent, table);
            self.line().comment(row.comment);
            if !row.items.is_empty() {
                (row_indent, table) = (indent + INDENT, continued);
            }
        }
        self.lines.len() == first_line + rows.len()
    }

    fn read(&self, statement: &Statement, span: &Span) -> Vec<Row<'a>> {
        read::rows(self.source, statement, self.file.tokens_in(span))
    }

    fn block(&mut self, statement: &Statement, body: &Block, indent: usize) {
        let one_line = self.one_line(statement);
        if let Some(text) = one_line.filter(|text| indent + width(text) <= WIDTH) {
            self.lines.push(Line::indented(indent));
            return self.line().push(&text);
        }
        let head = self.read(statement, &(statement.span.start..body.span.start));
        for row in wrap::statement(head, indent) {
            self.lines.push(Line::indented(indent));
            let table = self.new_table();
            self.clauses(&row.items, indent, table);
            self.line().comment(row.comment);
        }
        self.line().push(" {");
        let inside = body.span.start + 1..body.span.end - 1;
        self.statements(&body.statements, inside, indent + INDENT);
        self.lines.push(Line::indented(indent));
        self.line().push("}");
    }

    /// The text of a statement that is on one line, unless it is a block of several.
    fn one_line(&self, statement: &Statement) -> Option<String> {
        let mut tokens = self.file.tokens_in(&statement.span).iter();
        if tokens.any(|token| token.kind == Newline) {
            return None;
        }
        let text = |span| flat(&self.read(statement, &span)[0].items, " ");
        let Some(body) = statement.block() else {
            return Some(text(statement.span.clone()));
        };
        let head = text(statement.span.start..body.span.start);
        match &body.statements[..] {
            [] => Some(format!("{head} {{}}")),
            [only] => Some(format!("{head} {{ {} }}", self.one_line(only)?)),
            _ => None,
        }
    }

    fn clauses(&mut self, clauses: &[Item<'a>], indent: usize, table: usize) {
        let first_line = self.lines.len();
        let mut reached = None;
        for (index, clause) in clauses.iter().enumerate() {
            let column = match clause[0].text {
                _ if index == 0 => None,
                "emits" | "->" | "=" => Some(Column::Body),
                "lasts" => Some(Column::Lasts),
                "label" => Some(Column::Label),
                _ => None,
            };
            if index > 0 {
                self.line().push(" ");
            }
            let is_in_table = self.lines.len() == first_line;
            // Only the first step of a chain lines up.
            let column = column.filter(|_| column > reached);
            if let Some(column) = column.filter(|_| is_in_table) {
                self.line().stop(table, column, 0);
                reached = Some(column);
            }
            let has_matrix = index == 0 && clause[0].text == "then" || column == Some(Column::Body);
            self.pieces(clause, indent, (has_matrix && is_in_table).then_some(table));
        }
    }

    /// Prints pieces. A closed bracket at their end lines up with those like it in `matrix`.
    fn pieces(&mut self, pieces: &[Piece<'a>], indent: usize, matrix: Option<usize>) {
        for (index, piece) in pieces.iter().enumerate() {
            if piece.is_spaced && index > 0 {
                self.line().push(" ");
            }
            self.line().push(piece.text);
            let Some(bracket) = &piece.bracket else {
                continue;
            };
            if bracket.is_open {
                self.open_bracket(bracket, indent);
            } else {
                let entries = &bracket.rows[0].items;
                if let Some((table, shape)) = matrix.zip(self.shape(&pieces[..=index], entries)) {
                    let column = |index| Column::Inner { shape, index };
                    self.entries(entries, indent, table, column);
                } else {
                    self.line().push(&flat(entries, ", "));
                }
            }
            self.line().push(bracket.closer);
        }
    }

    /// The shape of a row of plain numbers, with or without keys. `lead` ends with its bracket.
    fn shape(&mut self, lead: &[Piece<'a>], entries: &[Item]) -> Option<usize> {
        let has_keys = entries.iter().all(|it| !key_and_value(it).0.is_empty());
        let is_plain = entries.iter().flatten().all(|it| it.bracket.is_none());
        if entries.is_empty() || !(is_plain && (has_keys || lead[lead.len() - 1].text == "[")) {
            return None;
        }
        let words = lead.iter().map(|piece| piece.text).collect();
        let unused = self.shapes.len();
        Some(*self.shapes.entry((words, has_keys)).or_insert(unused))
    }

    fn open_bracket(&mut self, bracket: &Bracket<'a>, indent: usize) {
        self.line().comment(bracket.comment);
        let is_grid = bracket.rows.iter().any(|row| row.items.len() > 1);
        let mut table = self.new_table();
        for row in &bracket.rows {
            if row.has_blank_above {
                self.lines.push(Line::default());
                table = self.new_table();
            }
            self.lines.push(Line::indented(indent + INDENT));
            self.entries(&row.items, indent + INDENT, table, Column::Entry);
            if is_grid && !row.items.is_empty() {
                self.line().push(",");
            }
            self.line().comment(row.comment);
        }
        self.lines.push(Line::indented(indent));
    }

    /// Prints entries with a stop at each key and, in a bracket of several lines, at each value.
    fn entries(
        &mut self,
        entries: &[Item<'a>],
        indent: usize,
        table: usize,
        column: impl Fn(usize) -> Column,
    ) {
        let first_line = self.lines.len();
        for (index, entry) in entries.iter().enumerate() {
            if index > 0 {
                self.line().push(", ");
            }
            let (key, value) = key_and_value(entry);
            if !key.is_empty() {
                if index > 0 {
                    self.line().stop(table, column(2 * index), 0);
                }
                self.pieces(key, indent, None);
                self.line().push(" ");
            }
            let is_in_table = self.lines.len() == first_line;
            // The rows of neighbouring statements have other keys, and each keeps its value close.
            if is_in_table && (key.is_empty() || matches!(column(0), Column::Entry(_))) {
                self.line()
                    .stop(table, column(2 * index + 1), whole_digits(value[0].text));
            }
            let has_matrix = is_in_table && entries.len() == 1 && value[0].text != "~";
            self.pieces(value, indent, has_matrix.then_some(table));
        }
    }
}

/// The digits before a number's point. Any other value lines up with numbers like `0.5`.
fn whole_digits(value: &str) -> usize {
    match value.bytes().take_while(u8::is_ascii_digit).count() {
        0 if !value.starts_with('.') => 1,
        digits => digits,
    }
}

/// Items whose brackets are all closed, on one line.
fn flat(items: &[Item], separator: &str) -> String {
    let mut text = String::new();
    for (index, item) in items.iter().enumerate() {
        text.push_str(if index > 0 { separator } else { "" });
        for piece in item {
            text.push_str(if piece.is_spaced { " " } else { "" });
            text.push_str(piece.text);
            if let Some(bracket) = &piece.bracket {
                text.push_str(&flat(&bracket.rows[0].items, ", "));
                text.push_str(bracket.closer);
            }
        }
    }
    text
}
