//! What belongs at the cursor. A statement that is being typed seldom parses, so this reads its
//! tokens.

use super::analysis::Analysis;
use crate::families::Family;
use crate::model::names::Kind::{
    self, Emission, Label, Let, LoopVariable, Member, Set, State, Symbol, Tied, Track,
};
use crate::syntax::TokenKind::{
    Arrow, Colon, Comma, Comment, Dots, Equals, Newline, OpenBrace, OpenBracket, OpenParen,
    Operator, Quoted, Tilde,
};
use crate::syntax::{CLAUSES, STATEMENT_KEYWORDS, Token};
use crate::tables;

const NUMBER: &[Kind] = &[Let, LoopVariable];
const PARAMETER: &[Kind] = &[Tied, Let, LoopVariable];
const SYMBOL: &[Kind] = &[Symbol, Set, LoopVariable];
const EMITTED: &[Kind] = &[Emission, Symbol, Set, LoopVariable];

/// The words that a list may touch without being their index.
const BEFORE_LIST: &[&str] = &["emits", "then", "null", "fixed", "normalize"];

/// The kinds of name and the keywords that fit a place.
#[derive(Default)]
pub struct Slot {
    pub kinds: &'static [Kind],
    pub keywords: Vec<&'static str>,
    /// The track that the place is in the distribution of.
    pub track: Option<String>,
}

fn slot(kinds: &'static [Kind], keywords: &[&'static str]) -> Slot {
    Slot {
        kinds,
        keywords: keywords.to_vec(),
        track: None,
    }
}

/// What fits a word that starts at an offset.
pub fn slot_at(analysis: &Analysis, start: usize) -> Slot {
    let file = &analysis.build.syntax;
    let before = file.tokens_in(&(0..start));
    if before.last().is_some_and(|token| token.kind == Comment) {
        return Slot::default();
    }
    let mut new_statement = slot(&[State], &[STATEMENT_KEYWORDS, &["begin"]].concat());
    let previous = (before.iter()).rfind(|token| !matches!(token.kind, Comment | Newline));
    let Some(statement) = previous.and_then(|token| analysis.statement_at(token.span.start)) else {
        return new_statement;
    };
    if statement
        .block()
        .is_some_and(|body| body.span.start < start)
    {
        return new_statement;
    }
    let tokens = file.tokens_in(&(statement.span.start..start));
    let typed = Typed::read(&analysis.text, &analysis.build.tracks, tokens);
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
    tracks: &'a [tables::Track],
    /// The word before the last `~`.
    track: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    Keys,
    /// A `{`, after the colon of an entry.
    Value,
    List,
    Index,
    Parenthesis,
    /// A `{`, after a `~`.
    Distribution,
    /// The parentheses of a family, and whether a parameter's name is typed.
    Parameters(Family, bool),
}

impl<'a> Typed<'a> {
    fn read(text: &'a str, tracks: &'a [tables::Track], tokens: &[Token]) -> Self {
        let (mut outer, mut open) = (Vec::new(), Vec::new());
        let (mut last, mut track): (Option<&Token>, _) = (None, "");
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
                (OpenParen, _)
                    if let Some(family) = last.and_then(|it| Family::named(it.text(text))) =>
                {
                    open.push(Bracket::Parameters(family, false))
                }
                (Colon | Comma, Some(Bracket::Parameters(_, is_named))) => {
                    *is_named = token.kind == Colon
                }
                (Tilde, Some(top @ Bracket::Keys)) => {
                    *top = Bracket::Distribution;
                    track = last.map_or("", |last| last.text(text).trim_matches('"'));
                }
                (kind, _) if kind.opens() => open.push(Bracket::Parenthesis),
                (kind, _) if kind.closes() => drop(open.pop()),
                (Colon, Some(top @ Bracket::Keys)) => *top = Bracket::Value,
                (Newline, _)
                    if last.is_some_and(|last| matches!(last.kind, Colon | Tilde | Operator)) => {}
                (Comma | Newline, Some(top @ (Bracket::Value | Bracket::Distribution))) => {
                    *top = Bracket::Keys
                }
                _ => {}
            }
            if open.is_empty() && token.kind != Newline {
                let is_arrow = token.kind == Arrow;
                outer.push(if is_arrow { "->" } else { token.text(text) });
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
            tracks,
            track,
        }
    }

    fn has(&self, word: &str) -> bool {
        self.outer.contains(&word)
    }

    /// The last word that tells what a bracket after it holds.
    fn clause(&self) -> &'a str {
        let is_clause =
            |word: &&str| CLAUSES.contains(word) || matches!(*word, "emits" | "order" | "words");
        let mut words = self.outer.iter().copied();
        words.rfind(is_clause).unwrap_or(self.keyword)
    }

    fn further_clauses(&self) -> Vec<&'static str> {
        let clauses = match self.keyword {
            "state" if self.has("label") || self.has("lasts") => &["label", "lasts"][..],
            "state" if self.has("emits") => CLAUSES,
            "emission" if self.has("=") => &["then", "except", "times", "with"],
            _ => &[],
        };
        let is_spent = |clause: &str| match clause {
            "with" => self.tracks.is_empty(),
            _ => matches!(clause, "label" | "lasts") && self.has(clause),
        };
        clauses.iter().copied().filter(|it| !is_spent(it)).collect()
    }

    fn inside(&self, bracket: &Bracket) -> Slot {
        let is_table = self.keyword != "->" && self.clause() == "order" && self.open.len() == 1;
        match bracket {
            Bracket::Index => slot(&[LoopVariable, Let, Symbol, Member], &[]),
            Bracket::Parenthesis if self.open == [Bracket::Keys, Bracket::Parenthesis] => {
                slot(&[Track], &[])
            }
            Bracket::Parenthesis => slot(NUMBER, &[]),
            Bracket::Parameters(family, is_named) => {
                let names = family.signature().parameters.iter().map(|it| it.name);
                let keywords: Vec<_> = names.filter(|_| !is_named).chain(["fixed"]).collect();
                slot(PARAMETER, &keywords)
            }
            Bracket::Distribution => self.distribution(self.track, EMITTED),
            Bracket::Keys if self.open.contains(&Bracket::Distribution) => {
                self.distribution(self.track, SYMBOL)
            }
            Bracket::Value if is_table => slot(SYMBOL, &["uniform", "normalize", "fixed"]),
            Bracket::Value | Bracket::List => slot(PARAMETER, &["rest"]),
            Bracket::Keys if self.keyword == "->" => slot(&[State, Set], &["end", "_"]),
            Bracket::Keys => match self.clause() {
                "with" => slot(&[Track], &["_"]),
                "emits" | "then" | "emission" | "null" if !self.tracks.is_empty() => slot(
                    &[Track, Symbol, Set, LoopVariable],
                    &[&["_"], &*self.families(None)].concat(),
                ),
                "emits" | "then" | "order" | "emission" | "null" => slot(SYMBOL, &["_"]),
                "except" | "words" => slot(&[Set], &[]),
                "let" | "for" => slot(&[State, Symbol, Set], &[]),
                _ => Slot::default(),
            },
        }
    }

    /// The families that suit a track, or any track if there is none of that name.
    fn families(&self, track: Option<&str>) -> Vec<&'static str> {
        let named = self.tracks.iter().find(|it| Some(&*it.name) == track);
        let tracks = named.map_or(self.tracks, std::slice::from_ref);
        let signatures = Family::NAMED.into_iter().map(Family::signature);
        let suiting =
            signatures.filter(|it| tracks.iter().any(|track| track.kind.accepts(it.support)));
        suiting.map(|signature| signature.name).collect()
    }

    /// What can start the distribution of a track.
    fn distribution(&self, track: &str, kinds: &'static [Kind]) -> Slot {
        let mut keywords = self.families(Some(track));
        keywords.extend(keywords.is_empty().then_some("uniform"));
        keywords.push("fixed");
        Slot {
            track: Some(track.to_owned()),
            ..slot(kinds, &keywords)
        }
    }

    fn outside(&self, tokens: &[Token]) -> Slot {
        let Some(last) = tokens.last() else {
            return Slot::default();
        };
        let word = last.text(self.text);
        match (self.keyword, self.outer.len()) {
            ("->", _) => self.target(last),
            ("alphabet", 1) => slot(&[Set], &["dna", "rna", "protein"]),
            ("track", _) if last.kind == Colon => {
                slot(&[Set], &["real", "count", "flag", "dna", "rna", "protein"])
            }
            ("alphabet", 2) => slot(&[], &["unknown", "other"]),
            ("track", _) if word == "}" => slot(&[], &["unknown", "other"]),
            ("visible", _) if word == "visible" || last.kind == Comma => slot(SYMBOL, &[]),
            ("for", 2) => slot(&[], &["in"]),
            ("for", 3) => slot(&[Let, LoopVariable, Set], &["alphabet"]),
            ("expect", 1) => slot(&[], &["probability", "path"]),
            ("expect", 3) if last.kind == Quoted && self.has("probability") => slot(&[], &["via"]),
            ("mask", 1) => slot(NUMBER, &[]),
            ("mask", _) if !self.has("excludes") => slot(&[], &["excludes"]),
            ("mask", _) if matches!(word, "excludes" | ",") => slot(&[State, Label], &[]),
            ("feature", 2..) => self.extent(last),
            ("state", 2..) if !self.has("emits") => slot(&[], &["emits"]),
            ("state", 2..) | ("emission", 3..) | ("null", _) => self.emission(last),
            ("let" | "tied" | "for" | "expect", _)
                if matches!(last.kind, Equals | Operator | Dots) =>
            {
                slot(NUMBER, &[])
            }
            _ => Slot::default(),
        }
    }

    fn target(&self, last: &Token) -> Slot {
        let mut targets = slot(&[State, Set], &["end", "uniform", "normalize"]);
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
            (_, "emits" | "then" | "null" | "=") => {
                let keywords = ["uniform", "normalize", "order", "words", "fixed"];
                slot(EMITTED, &[&self.families(None), &keywords[..]].concat())
            }
            (_, "with") => slot(&[Emission], &self.families(None)),
            (_, "fixed") if self.clause() != "lasts" => {
                slot(SYMBOL, &["uniform", "normalize", "order", "words"])
            }
            (_, "label") => slot(&[Label], &[]),
            (Dots, _) => slot(NUMBER, &["mean"]),
            (Operator, _) | (_, "order" | "times" | "lasts" | "mean" | "fixed") => {
                slot(NUMBER, &[])
            }
            (_, "words" | "except") => slot(&[Set], &[]),
            (_, "normalize") => Slot::default(),
            _ if self.outer.iter().nth_back(1) == Some(&"order") => {
                slot(&[], &["uniform", "normalize", "fixed"])
            }
            _ => slot(&[], &self.further_clauses()),
        }
    }
}
