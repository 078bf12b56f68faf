//! Text to a syntax tree. logos cuts tokens and statements, and pest parses each statement, so
//! that one slip hides no other.

mod spelling;
mod token;
pub mod tree;

pub use spelling::{
    INNER_KEYWORDS, RESERVED, STATEMENT_KEYWORDS, is_bare_name, quote, spell_name, spell_state,
    spell_symbol, spell_word,
};
pub use token::{Token, TokenKind, tokens};

/// Parses a text, however broken.
pub fn parse(_source: &str) -> tree::File {
    todo!()
}
