//! Text to a syntax tree. logos cuts tokens and statements, and pest parses each statement, so
//! that one slip hides no other.

mod cut;
mod explain;
mod formula;
mod grammar;
mod layout;
mod long;
mod lookalike;
mod salvage;
mod spelling;
mod token;
pub mod tree;
pub mod walk;

pub use explain::decimal_commas;
pub use spelling::*;
pub use token::{Token, TokenKind, tokens};

use crate::diagnostic::catalogue::limits::{self, cost};
use crate::diagnostic::catalogue::syntax as wording;
use crate::diagnostic::{Diagnostic, MOST_DIAGNOSTICS};
use cut::{Cut, Cutter};
use tree::{Block, File, Statement, StatementKind};

/// Parses a text, however broken.
pub fn parse(source: &str) -> File {
    let refusal = (limits::SOURCE_BYTES.check(source.len(), &(0..0)).err())
        .or_else(|| wording::another_format(source).map(Box::new));
    if let Some(refusal) = refusal {
        return abandoned(*refusal);
    }
    let most = cost::most_tokens(source.len());
    let mut tokens: Vec<Token> = token::lex(source).take(most + 1).collect();
    if let Some(extra) = tokens.get(most) {
        return abandoned(limits::too_many_tokens(&extra.span, most));
    }
    tokens.shrink_to_fit();
    let cuts = match Cutter::new(source, &tokens).file() {
        Ok(cuts) => cuts,
        Err(too_large) => return abandoned(*too_large),
    };
    let mut diagnostics = Vec::from_iter(lookalike::comments(source, &tokens));
    let statements = statements(source, cuts, &mut diagnostics);
    File {
        abandoned: diagnostics.len() > MOST_DIAGNOSTICS,
        tokens,
        statements,
        diagnostics,
    }
}

fn abandoned(reason: Diagnostic) -> File {
    File {
        diagnostics: vec![reason],
        abandoned: true,
        ..File::default()
    }
}

fn statements(source: &str, cuts: Vec<Cut>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Statement> {
    let mut parsed = Vec::with_capacity(cuts.len());
    for cut in layout::repair(source, cuts, diagnostics) {
        if diagnostics.len() > MOST_DIAGNOSTICS {
            break;
        }
        parsed.push(statement(source, cut, diagnostics));
    }
    parsed
}

fn statement(source: &str, cut: Cut, diagnostics: &mut Vec<Diagnostic>) -> Statement {
    let span = cut.span();
    let body = cut.body.map(|(cuts, span)| Block {
        statements: statements(source, cuts, diagnostics),
        span,
    });
    diagnostics.extend(cut.slips);
    let text = lookalike::standard_text(source, &cut.tokens, diagnostics);
    let mut parsed = None;
    if cut.is_whole {
        match grammar::parse(source, &long::Text::new(text, &cut.tokens)) {
            Ok(kind) => parsed = Some(kind),
            Err(failure) => diagnostics.push(explain::explain(source, &cut.tokens, failure)),
        }
    }
    let mut kind =
        parsed.unwrap_or_else(|| StatementKind::Broken(salvage::salvage(source, &cut.tokens)));
    match (&mut kind, body) {
        (StatementKind::For { body, .. } | StatementKind::Mirror(body), Some(block)) => {
            *body = block;
        }
        (StatementKind::Broken(broken), block) => broken.body = block,
        _ => {}
    }
    Statement { kind, span }
}
