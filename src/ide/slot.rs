//! What belongs at the cursor. A statement that is being typed seldom parses, so this reads its
//! tokens.

use super::analysis::Analysis;
use crate::model::names::Kind::{self, Emission, Label, Let, LoopVariable, State, Symbol};
use crate::syntax::TokenKind::{
    Arrow, Colon, Comma, Comment, Dots, Equals, Newline, OpenBrace, OpenBracket, Operator, Quoted,
};
use crate::syntax::tree::StatementKind;
use crate::syntax::{STATEMENT_KEYWORDS, Token};

const NUMBER: &[Kind] = &[Let, LoopVariable];
const SYMBOL: &[Kind] = &[Symbol, LoopVariable];
const EMITTED: &[Kind] = &[Emission, Symbol, LoopVariable];
const CLAUSES: &[&str] = &["label", "then", "except", "lasts"];
/// The words that a list may touch without being their index.
const BEFORE_LIST: &[&str] = &["emits", "then", "null", "fixed", "normalize"];

/// The kinds of name and the keywords that fit a place.
#[derive(Default)]
pub struct Slot {
    pub kinds: &'static [Kind],
    pub keywords: Vec<&'static str>,
}

fn slot(kinds: &'static [Kind], keywords: &[&'static str]) -> Slot {
    Slot {
        kinds,
        keywords: keywords.to_vec(),
    }
}

/// What fits a word that starts at an offset.
pub fn slot_at(analysis: &Analysis, start: usize) -> Slot {
    let before = analysis.build.syntax.tokens_in(&(0..start));
    if before.last().is_some_and(|token| token.kind == Comment) {
        return Slot::default();
    }
    let mut new_statement = slot(&[State], &[STATEMENT_KEYWORDS, &["begin"]].concat());
    let previous = before
        .iter()
        .rfind(|token| !matches!(token.kind, Comment | Newline));
    let Some(statement) = previous.and_then(|token| analysis.statement_at(token.span.start)) else {
        return new_statement;
    };
    let body = match &statement.kind {
        StatementKind::For { body, .. } | StatementKind::Mirror(body) => Some(body),
        StatementKind::Broken(broken) => broken.body.as_ref(),
        _ => None,
    };
    if body.is_some_and(|body| body.span.start < start) {
        return new_statement;
    }
    let tokens = analysis
        .build
        .syntax
        .tokens_in(&(statement.span.start..start));
    let typed = Typed::read(&analysis.text, tokens);
    match typed.open.last() {
        Some(bracket) => typed.inside(bracket),
        None if tokens.last().is_some_and(|token| token.kind == Newline) => {
            new_statement.keywords.extend(typed.further_clauses());
            new_statement
        }
        None => typed.outside(tokens),
    }
}

/// A statement up to the cursor.
struct Typed<'a> {
    text: &'a str,
    /// Its first word, or `->` for transitions.
    keyword: &'a str,
    /// Its tokens outside brackets, with the closing ones.
    outer: Vec<&'a str>,
    open: Vec<Bracket>,
}

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    Keys,
    /// A `{`, after the colon of an entry.
    Value,
    List,
    Index,
    Parenthesis,
}

impl<'a> Typed<'a> {
    fn read(text: &'a str, tokens: &[Token]) -> Self {
        let (mut outer, mut open) = (Vec::new(), Vec::new());
        let mut last: Option<&Token> = None;
        for token in tokens {
            let is_index = |name: &Token| {
                name.kind.is_atom()
                    && name.span.end == token.span.start
                    && !BEFORE_LIST.contains(&name.text(text))
            };
            match (token.kind, open.last_mut()) {
                (Comment, _) => continue,
                (OpenBrace, _) => open.push(Bracket::Keys),
                (OpenBracket, _) if last.is_some_and(is_index) => open.push(Bracket::Index),
                (OpenBracket, _) => open.push(Bracket::List),
                (kind, _) if kind.opens() => open.push(Bracket::Parenthesis),
                (kind, _) if kind.closes() => drop(open.pop()),
                (Colon, Some(top @ Bracket::Keys)) => *top = Bracket::Value,
                (Newline, _) if last.is_some_and(|last| matches!(last.kind, Colon | Operator)) => {}
                (Comma | Newline, Some(top @ Bracket::Value)) => *top = Bracket::Keys,
                _ => {}
            }
            if open.is_empty() && token.kind != Newline {
                outer.push(if token.kind == Arrow {
                    "->"
                } else {
                    token.text(text)
                });
            }
            last = Some(token);
        }
        let first = outer.first().copied().unwrap_or_default();
        let keyword = if outer.contains(&"->") { "->" } else { first };
        Self {
            text,
            keyword,
            outer,
            open,
        }
    }

    fn has(&self, word: &str) -> bool {
        self.outer.contains(&word)
    }

    /// The last word that tells what a bracket after it holds.
    fn clause(&self) -> &'a str {
        const WORDS: &[&str] = &[
            "emits", "then", "except", "lasts", "label", "order", "words",
        ];
        let mut words = self.outer.iter().copied();
        words
            .rfind(|word| WORDS.contains(word))
            .unwrap_or(self.keyword)
    }

    fn further_clauses(&self) -> Vec<&'static str> {
        let clauses = match self.keyword {
            "state" if self.has("label") || self.has("lasts") => &["label", "lasts"],
            "state" if self.has("emits") => CLAUSES,
            "emission" if self.has("=") => &["then", "except"],
            _ => &[],
        };
        let is_spent = |clause: &str| matches!(clause, "label" | "lasts") && self.has(clause);
        clauses
            .iter()
            .copied()
            .filter(|clause| !is_spent(clause))
            .collect()
    }

    fn inside(&self, bracket: &Bracket) -> Slot {
        let is_table = self.keyword != "->" && self.clause() == "order" && self.open.len() == 1;
        match bracket {
            Bracket::Index => slot(&[LoopVariable, Let, Symbol], &[]),
            Bracket::Parenthesis => slot(NUMBER, &[]),
            Bracket::Value if is_table => slot(SYMBOL, &["uniform", "normalize", "fixed"]),
            Bracket::Value | Bracket::List => slot(NUMBER, &["rest"]),
            Bracket::Keys if self.keyword == "->" => slot(&[State], &["end", "_"]),
            Bracket::Keys => match self.clause() {
                "emits" | "then" | "order" | "emission" | "null" => slot(SYMBOL, &["_"]),
                _ => Slot::default(),
            },
        }
    }

    fn outside(&self, tokens: &[Token]) -> Slot {
        let Some(last) = tokens.last() else {
            return Slot::default();
        };
        let word = last.text(self.text);
        match (self.keyword, self.outer.len()) {
            ("->", _) => self.target(last),
            ("alphabet", 1) => slot(&[], &["dna", "rna", "protein"]),
            ("alphabet", 2) => slot(&[], &["unknown"]),
            ("visible", _) if word == "visible" || last.kind == Comma => slot(SYMBOL, &[]),
            ("for", 2) => slot(&[], &["in"]),
            ("for", 3) => slot(NUMBER, &["alphabet"]),
            ("expect", 1) => slot(&[], &["probability", "path"]),
            ("expect", 3) if last.kind == Quoted && self.has("probability") => slot(&[], &["via"]),
            ("feature", 2..) => self.extent(last),
            ("state", 2..) if !self.has("emits") => slot(&[], &["emits"]),
            ("state", 2..) | ("emission", 3..) | ("null", _) => self.emission(last),
            ("let" | "for" | "expect", _) if matches!(last.kind, Equals | Operator | Dots) => {
                slot(NUMBER, &[])
            }
            _ => Slot::default(),
        }
    }

    fn target(&self, last: &Token) -> Slot {
        let mut targets = slot(&[State], &["end", "uniform", "normalize"]);
        match (last.kind, last.text(self.text)) {
            (Arrow, _) if self.outer[0] == "begin" => {
                targets.keywords.extend(["fixed", "stationary"])
            }
            (Arrow, _) => targets.keywords.extend(["fixed", "mirror"]),
            (_, "fixed" | "mirror") => {}
            _ => return Slot::default(),
        }
        targets
    }

    fn extent(&self, last: &Token) -> Slot {
        match (last.text(self.text), self.has("over")) {
            _ if self.outer.len() == 2 => slot(&[], &["from", "over"]),
            ("over" | ",", true) => slot(&[State, Label], &[]),
            ("from" | "to" | ",", false) => slot(&[State], &["mirror"]),
            ("mirror", false) => slot(&[State], &[]),
            (_, false) if !self.has("to") => slot(&[], &["to"]),
            _ => Slot::default(),
        }
    }

    fn emission(&self, last: &Token) -> Slot {
        match (last.kind, last.text(self.text)) {
            (_, "emits" | "then" | "null" | "=") => slot(
                EMITTED,
                &["uniform", "normalize", "order", "words", "fixed"],
            ),
            (_, "fixed") if self.clause() != "lasts" => {
                slot(SYMBOL, &["uniform", "normalize", "order", "words"])
            }
            (_, "label") => slot(&[Label], &[]),
            (Dots, _) => slot(NUMBER, &["mean"]),
            (Operator, _) | (_, "order" | "lasts" | "mean" | "fixed") => slot(NUMBER, &[]),
            (_, "words" | "except" | "normalize") => Slot::default(),
            _ if self.outer.iter().nth_back(1) == Some(&"order") => {
                slot(&[], &["uniform", "normalize", "fixed"])
            }
            _ => slot(&[], &self.further_clauses()),
        }
    }
}
