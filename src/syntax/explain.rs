//! Says why a statement did not parse. Each guess below knows one slip that people make.

use super::TokenKind::{
    Arrow, CloseBrace, CloseBracket, Colon, Comma, Dots, Equals, Newline, Number, OpenBrace,
    OpenBracket, OpenParen, Operator, Quoted, Stray, Word,
};
use super::grammar::{Failure, Rule};
use super::salvage::intended_keyword;
use super::{INNER_KEYWORDS, RESERVED, STATEMENT_KEYWORDS, Token, TokenKind, quote};
use crate::diagnostic::catalogue::syntax as wording;
use crate::diagnostic::{Diagnostic, Edit, Span, nearest};

/// A statement, and the token at which it stopped making sense.
struct Scene<'a> {
    source: &'a str,
    tokens: &'a [Token],
    /// The number of tokens if the statement ended too soon.
    at: usize,
    expected: &'a [Rule],
}

pub fn explain(source: &str, tokens: &[Token], failure: &Failure) -> Diagnostic {
    let scene = Scene {
        source,
        tokens,
        at: tokens.partition_point(|token| token.span.end <= failure.offset),
        expected: &failure.expected,
    };
    let guesses = [
        Scene::percentages,
        Scene::decimal_comma,
        Scene::name_without_quotes,
        Scene::stray_character,
        Scene::unknown_statement,
        Scene::misspelled_keyword,
        Scene::wrong_mark,
        Scene::wrong_brackets,
        Scene::missing_brackets,
        Scene::missing_emits,
        Scene::misplaced,
        Scene::missing_mark,
    ];
    (guesses.iter().find_map(|guess| guess(&scene))).unwrap_or_else(|| scene.unexpected())
}

/// The commas among some tokens that seem to be decimal marks, as in `0,25`.
pub fn decimal_commas(source: &str, tokens: &[Token]) -> Vec<Edit> {
    let is_digits = |token: &Token| token.text(source).bytes().all(|byte| byte.is_ascii_digit());
    let is_decimal = |three: &&[Token]| {
        (three[0].kind, three[1].kind, three[2].kind) == (Number, Comma, Number)
            && three[0].span.end + 1 == three[2].span.start
            && is_digits(&three[0])
            && !three[2].text(source).contains('.')
    };
    let mut edits: Vec<Edit> = Vec::new();
    for three in tokens.windows(3).filter(is_decimal) {
        // Digits after one decimal mark cannot also come before the next.
        if edits
            .last()
            .is_none_or(|last| last.span.end < three[0].span.start)
        {
            edits.push(Edit::new(&three[1].span, "."));
        }
    }
    edits
}

impl<'a> Scene<'a> {
    /// The token so many places after the failure.
    fn token(&self, offset: isize) -> Option<&'a Token> {
        self.tokens.get(self.at.checked_add_signed(offset)?)
    }

    fn is(&self, offset: isize, kind: TokenKind) -> bool {
        self.token(offset).is_some_and(|token| token.kind == kind)
    }

    fn text(&self, offset: isize) -> &'a str {
        self.token(offset)
            .map_or("", |token| token.text(self.source))
    }

    fn keyword(&self) -> &'a str {
        self.tokens[0].text(self.source)
    }

    fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    fn touches_previous(&self) -> bool {
        self.token(-1)
            .zip(self.token(0))
            .is_some_and(|(left, right)| left.span.end == right.span.start)
    }

    fn end(&self) -> usize {
        self.tokens[self.tokens.len() - 1].span.end
    }

    /// The token of the failure, or the place just after the statement.
    fn span(&self) -> Span {
        self.token(0)
            .map_or(self.end()..self.end(), |token| token.span.clone())
    }

    /// The index of the innermost bracket that is open before a token.
    fn enclosing(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        self.tokens[..index].iter().rposition(|token| {
            depth += i32::from(token.kind.closes()) - i32::from(token.kind.opens());
            depth < 0
        })
    }

    /// The index of the bracket that closes one.
    fn closer(&self, opener: usize) -> Option<usize> {
        let mut depth = 0;
        let length = self.tokens[opener..].iter().position(|token| {
            depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
            depth == 0
        });
        Some(opener + length?)
    }

    /// The tokens from the one before the failure to the end of the outermost bracket around it.
    fn rest_of_brackets(&self) -> &'a [Token] {
        let outermost = std::iter::successors(self.enclosing(self.at), |&at| self.enclosing(at));
        let end = outermost.last().and_then(|opener| self.closer(opener));
        &self.tokens[self.at.saturating_sub(1)..end.unwrap_or(self.tokens.len())]
    }

    /// Replaces this mark, and the others of its kind that follow it in the brackets.
    fn replace_all(&self, standard: &str) -> Vec<Edit> {
        let same = self
            .rest_of_brackets()
            .iter()
            .filter(|token| token.text(self.source) == self.text(0));
        let edit = |token: &Token| {
            let start = self.source[..token.span.start].trim_end_matches(' ').len();
            Edit::new(&(start..token.span.end), standard)
        };
        same.map(edit).collect()
    }

    fn percentages(&self) -> Option<Diagnostic> {
        let is_percentage = |index: usize| {
            self.tokens[index].kind == Number
                && self
                    .tokens
                    .get(index + 1)
                    .is_some_and(|next| next.text(self.source) == "%")
                && (self.tokens.get(index + 2))
                    .is_none_or(|after| !matches!(after.kind, Number | OpenParen))
        };
        let edits = (0..self.tokens.len())
            .filter(|&index| is_percentage(index))
            .filter_map(|index| {
                let fraction: f64 = format!("{}e-2", self.tokens[index].text(self.source))
                    .parse()
                    .ok()?;
                let span = self.tokens[index].span.start..self.tokens[index + 1].span.end;
                Some(Edit::new(&span, fraction.to_string()))
            });
        let edits: Vec<Edit> = edits.collect();
        let follows = self.text(-1) == "%" || self.text(-2) == "%" && self.is(0, Colon);
        (follows && !edits.is_empty()).then(|| wording::percentage(edits))
    }

    fn decimal_comma(&self) -> Option<Diagnostic> {
        let edits = decimal_commas(self.source, self.tokens);
        (edits.iter().any(|edit| edit.span == self.span())).then(|| wording::decimal_comma(edits))
    }

    /// `A+`, `5'UTR`, `my-model`, or a lone `+` in an alphabet.
    fn name_without_quotes(&self) -> Option<Diagnostic> {
        let is_mark = |token: &Token| {
            let text = token.text(self.source);
            token.kind == Operator
                || token.kind == Stray && text != ";" && wording::is_visible(text)
        };
        let wants_name = [Rule::word, Rule::entry, Rule::reference]
            .iter()
            .any(|&rule| self.expects(rule));
        let follows_name = self.touches_previous() && self.token(-1)?.kind.is_atom();
        let is_in_formula = self.expects(Rule::operator) || self.text(-1) == "rest";
        let is_arrow = self.text(0) == ">" || self.text(1) == ">";
        if !is_mark(self.token(0)?)
            || is_in_formula
            || is_arrow
            || !(follows_name || wants_name && self.at > 0)
        {
            return None;
        }
        let first = self.at - usize::from(follows_name);
        let joins = |left: &Token, right: &Token| {
            left.span.end == right.span.start
                && (is_mark(right) || matches!(right.kind, Word | Number))
        };
        let run = self.tokens[first..].chunk_by(joins).next()?;
        let span = run[0].span.start..run[run.len() - 1].span.end;
        let name = &self.source[span.clone()];
        Some(wording::needs_quotes(&span, name, &quote(name)))
    }

    fn stray_character(&self) -> Option<Diagnostic> {
        if !self.is(0, Stray) || self.text(0) == ">" && self.expects(Rule::ARROW) {
            return None;
        }
        Some(match self.text(0) {
            ";" if self.enclosing(self.at).is_some() => {
                wording::wrong_mark(&self.span(), ";", ",", self.replace_all(","))
            }
            ";" => wording::two_statements(&self.span(), &self.span()),
            character => wording::stray_character(&self.span(), character),
        })
    }

    /// A statement that starts with no keyword and has no `->` after its first name.
    fn unknown_statement(&self) -> Option<Diagnostic> {
        let (first, word) = (&self.tokens[0], self.keyword());
        if self.at == 0 {
            return Some(wording::unknown_statement(&first.span, word, None));
        }
        if !self.expects(Rule::ARROW) || STATEMENT_KEYWORDS.contains(&word) {
            return None;
        }
        let has_arrow = self.tokens.iter().any(|token| token.kind == Arrow);
        let starts_row = |offset| self.is(offset, OpenBrace) || self.is(offset, OpenBracket);
        let name_end = self.token(-1)?.span.end;
        Some(
            match (
                self.text(0),
                intended_keyword(word).filter(|_| first.kind == Word),
            ) {
                ("emits", _) => wording::missing_keyword(&first.span, "state"),
                (",", _) if has_arrow => wording::one_at_a_time(&self.span(), "source"),
                ("[", _) if has_arrow => wording::detached_index(&(name_end..self.span().start)),
                _ if has_arrow && self.token(0)?.kind.is_atom() => {
                    wording::word_before_source(&(first.span.start..self.span().start), word)
                }
                (_, Some(keyword)) => wording::unknown_statement(&first.span, word, Some(keyword)),
                ("-", _) if self.text(1) == ">" => {
                    wording::missing_arrow(&(self.span().start..self.token(1)?.span.end), "->")
                }
                (">", _) => wording::missing_arrow(&self.span(), "->"),
                (":" | "=" | "-" | "to", _) if starts_row(1) || word == "begin" => {
                    wording::missing_arrow(&(name_end..self.span().end), " ->")
                }
                _ if starts_row(0) || word == "begin" => {
                    wording::missing_arrow(&(name_end..name_end), " ->")
                }
                ("=", _) => wording::missing_keyword(&first.span, "let"),
                _ => wording::unknown_statement(&first.span, word, None),
            },
        )
    }

    fn misspelled_keyword(&self) -> Option<Diagnostic> {
        let expected = self.expected.iter().filter_map(|&rule| keyword_of(rule));
        let is_keyword = |word| INNER_KEYWORDS.contains(&word) || RESERVED.contains(&word);
        let guess = |offset, keywords: Vec<&'static str>| {
            let token = self.token(offset).filter(|token| token.kind == Word)?;
            let word = Some(token.text(self.source)).filter(|word| !is_keyword(*word))?;
            Some(wording::misspelled_keyword(
                &token.span,
                word,
                nearest(word, keywords)?,
            ))
        };
        // These are read as a name, so the failure comes one token later.
        let before_a_row = vec!["order", "words", "fixed", "normalize", "alphabet"];
        guess(0, expected.collect()).or_else(|| guess(-1, before_a_row))
    }

    /// `=` for `:` and the reverse, or either where none belongs.
    fn wrong_mark(&self) -> Option<Diagnostic> {
        let found = self
            .token(0)
            .filter(|token| matches!(token.kind, Colon | Equals | Arrow))?;
        let text = self.text(0);
        let only = |standard| vec![Edit::new(&found.span, standard)];
        if RESERVED.contains(&self.text(-1)) && self.expects(Rule::reference) && found.kind == Colon
        {
            return Some(wording::needs_quotes(
                &self.token(-1)?.span,
                self.text(-1),
                &quote(self.text(-1)),
            ));
        }
        let follows_keyword = self.is(-1, Equals)
            || [STATEMENT_KEYWORDS, INNER_KEYWORDS, &["order"]]
                .concat()
                .contains(&self.text(-1));
        Some(if self.expects(Rule::COLON) {
            wording::wrong_mark(&found.span, text, ":", self.replace_all(":"))
        } else if self.expects(Rule::EQUALS) {
            wording::wrong_mark(
                &found.span,
                text,
                "=",
                only(if self.touches_previous() { " =" } else { "=" }),
            )
        } else if self.expects(Rule::DOTS) {
            wording::wrong_mark(&found.span, text, "..", only(".."))
        } else if self.expects(Rule::IN) {
            wording::wrong_mark(&found.span, text, "in", only("in"))
        } else if follows_keyword && found.kind != Arrow {
            let gap = self.token(-1)?.span.end
                ..self.token(1).map_or(found.span.end, |next| next.span.start);
            wording::needless_mark(&found.span, text, self.text(-1), &gap)
        } else {
            return None;
        })
    }

    /// `{0.2, 0.8}`, `[A: 0.2]`, `(…)` for either, or an alphabet in `[…]`.
    fn wrong_brackets(&self) -> Option<Diagnostic> {
        let wants_row = [
            Rule::distribution,
            Rule::emits,
            Rule::emission,
            Rule::alphabet,
            Rule::word_set,
        ];
        let is_at_opener = (self.is(0, OpenParen) || self.is(0, OpenBracket))
            && (self.expects(Rule::OPEN_BRACE) || wants_row.iter().any(|&rule| self.expects(rule)));
        let opener = if is_at_opener {
            self.at
        } else {
            self.enclosing(self.at)?
        };
        let closer = self.closer(opener)?;
        let inside = &self.tokens[opener + 1..closer];
        let has_colon = inside.iter().any(|token| token.kind == Colon);
        let has_names = inside
            .iter()
            .any(|token| matches!(token.kind, Word | Quoted) && token.text(self.source) != "rest");
        let is_set = self.keyword() == "alphabet";
        let braces = match self.tokens[opener].kind {
            _ if is_at_opener => has_colon || has_names || is_set,
            OpenBracket if self.is(0, Colon) && opener + 2 == self.at => true,
            OpenBrace
                if !has_colon
                    && !has_names
                    && !is_set
                    && (self.is(0, Number) || self.is(0, Operator)) =>
            {
                false
            }
            _ => return None,
        };
        Some(wording::wrong_brackets(
            &self.tokens[opener].span,
            &self.tokens[closer].span,
            braces,
        ))
    }

    /// `B -> P: 0.1`, `emits A: 0.5, C: 0.5` or `alphabet A, C`.
    fn missing_brackets(&self) -> Option<Diagnostic> {
        if self.enclosing(self.at).is_some() || !self.expects(Rule::EOI) {
            return None;
        }
        let lead = self.tokens[..self.at].iter().rposition(|token| {
            token.kind == Arrow || matches!(token.text(self.source), "emits" | "alphabet" | "null")
        })?;
        let first = self
            .tokens
            .get(lead + 1)
            .filter(|first| first.kind.is_atom())?;
        let is_one_key = self.at == lead + 2
            || self.tokens.get(lead + 2)?.kind == OpenBracket && self.is(-1, CloseBracket);
        if !is_one_key
            || RESERVED.contains(&first.text(self.source)) && first.text(self.source) != "end"
        {
            return None;
        }
        let label = self
            .tokens
            .iter()
            .position(|token| token.text(self.source) == "label");
        let last = &self.tokens[label
            .filter(|&label| label > self.at)
            .unwrap_or(self.tokens.len())
            - 1];
        let span = first.span.start..last.span.end;
        let is_transition = self.tokens[lead].kind == Arrow;
        let has_one_number = !self.tokens[self.at..]
            .iter()
            .any(|token| token.kind == Comma)
            && self.tokens[self.at..]
                .iter()
                .any(|token| token.kind == Number);
        match self.token(0)?.kind {
            _ if is_transition && has_one_number => Some(wording::lone_transition(&span)),
            Arrow if is_transition => Some(wording::one_at_a_time(&self.span(), "source")),
            Colon | Comma => Some(wording::missing_braces(&span)),
            Word | Number if self.keyword() == "alphabet" => {
                let symbols: Vec<&str> = self.source[span.clone()].split_whitespace().collect();
                Some(wording::missing_braces_and_commas(
                    &span,
                    &symbols.join(", "),
                ))
            }
            _ => None,
        }
    }

    fn missing_emits(&self) -> Option<Diagnostic> {
        if !self.expects(Rule::EMITS) {
            return None;
        }
        let name_end = self.token(-1)?.span.end;
        let has_emits = self.tokens[self.at..]
            .iter()
            .position(|token| token.text(self.source) == "emits");
        Some(match (self.token(0).map(|token| token.kind), has_emits) {
            (None, _) => wording::missing_emits(&self.tokens[1].span, None),
            (Some(Comma), _) => wording::one_at_a_time(&self.span(), "state"),
            (Some(OpenBracket), Some(_)) => wording::detached_index(&(name_end..self.span().start)),
            (Some(Word | Number), Some(1)) => {
                let span = self.tokens[1].span.start..self.span().end;
                let name = &self.source[span.clone()];
                wording::needs_quotes(&span, name, &quote(name))
            }
            (_, Some(_)) => return None,
            (Some(Colon | Equals), _) => {
                wording::missing_emits(&self.span(), Some(name_end..self.span().end))
            }
            _ if self.text(0) == "label" => wording::missing_emits(&self.tokens[1].span, None),
            _ => wording::missing_emits(&self.span(), Some(name_end..name_end)),
        })
    }

    /// Something that the language has, at a place where it cannot be, or something that it lacks.
    fn misplaced(&self) -> Option<Diagnostic> {
        let (found, previous) = (self.token(0)?, self.token(-1)?);
        let is_row_end = matches!(found.kind, CloseBrace | CloseBracket);
        let starts_statement = STATEMENT_KEYWORDS.contains(&self.text(0)) || self.is(1, Arrow);
        Some(match found.kind {
            OpenParen if previous.kind == Word && self.touches_previous() => {
                wording::no_functions(&previous.span, self.text(-1))
            }
            Operator if self.text(-1) == "rest" => wording::rest_in_formula(&previous.span),
            Word if self.text(0) == "rest"
                && previous.kind != Word
                && !self.expects(Rule::COLON)
                && !self.expects(Rule::COMMA) =>
            {
                wording::rest_in_formula(&found.span)
            }
            Dots if self.keyword() == "alphabet" => wording::range_of_symbols(&found.span),
            OpenBracket if previous.kind == Word && self.expects(Rule::COLON) => {
                wording::detached_index(&(previous.span.end..found.span.start))
            }
            Word | Number if self.expects(Rule::quoted) && self.keyword() == "expect" => {
                wording::text_without_quotes(&found.span, &quote(self.text(0)))
            }
            Word if starts_statement && self.expects(Rule::EOI) => {
                wording::two_statements(&found.span, &(previous.span.end..found.span.start))
            }
            _ if is_row_end && previous.kind.opens() => {
                wording::empty_brackets(&(previous.span.start..found.span.end))
            }
            _ => return None,
        })
    }

    /// A missing `,` or `:`. The fix adds every one that the brackets lack.
    fn missing_mark(&self) -> Option<Diagnostic> {
        let lacks_mark = |left: &Token, right: &Token| {
            let is_modifier = matches!(left.text(self.source), "fixed" | "normalize");
            let is_index = right.kind == OpenBracket && left.span.end == right.span.start;
            (left.kind.is_atom() && !is_modifier || left.kind.closes())
                && (right.kind.is_atom()
                    || matches!(right.kind, OpenBrace | OpenBracket) && !is_index)
        };
        if !self.expects(Rule::COMMA) || !lacks_mark(self.token(-1)?, self.token(0)?) {
            return None;
        }
        let is_colon = self.expects(Rule::COLON) && (!self.is(0, Word) || self.text(0) == "rest");
        let is_list =
            self.enclosing(self.at).is_some() || matches!(self.keyword(), "silent" | "visible");
        let gaps = self
            .rest_of_brackets()
            .windows(2)
            .filter(|pair| lacks_mark(&pair[0], &pair[1]));
        let edits = gaps.map(|pair| {
            let is_key = is_colon
                && (pair[0].kind != Number
                    || pair[1].kind == Number && !pair[0].text(self.source).contains('.'));
            Edit::new(
                &(pair[0].span.end..pair[0].span.end),
                if is_key { ":" } else { "," },
            )
        });
        is_list.then(|| {
            wording::missing_mark(
                &self.span(),
                if is_colon { ":" } else { "," },
                edits.collect(),
            )
        })
    }

    fn unexpected(&self) -> Diagnostic {
        let mut phrases: Vec<String> = Vec::new();
        for phrase in self.expected.iter().filter_map(|&rule| phrase_of(rule)) {
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        // Wherever a probability can stand, so can the row of a table; few mean one.
        if self.expects(Rule::expression) && self.expects(Rule::REST) {
            phrases = vec!["a probability".to_owned()];
        }
        phrases.sort_by_key(|phrase| phrase.starts_with("the end"));
        let found = self.token(0).filter(|token| token.kind != Newline);
        let span = match found {
            Some(token) => token.span.clone(),
            None => self
                .token(-1)
                .map_or(self.span(), |last| last.span.end..last.span.end),
        };
        let form = wording::form_of(
            self.keyword(),
            self.tokens.iter().any(|token| token.kind == Arrow),
        );
        wording::unexpected(
            &span,
            &phrases,
            found.map(|token| token.text(self.source)),
            form,
        )
    }
}

/// The keyword that a rule starts with.
fn keyword_of(rule: Rule) -> Option<&'static str> {
    let name = format!("{rule:?}");
    let is_keyword =
        name.starts_with(char::is_uppercase) || matches!(rule, Rule::label | Rule::lasts);
    let mut keywords = INNER_KEYWORDS.iter().chain(&["alphabet"]).copied();
    keywords.find(|keyword| is_keyword && name.eq_ignore_ascii_case(keyword))
}

/// What a rule matches, in a modeller's words. `None` for those that would only distract.
fn phrase_of(rule: Rule) -> Option<String> {
    let phrase = match rule {
        Rule::EOI => "the end of the line",
        Rule::word | Rule::reference | Rule::anchor | Rule::anchors | Rule::entry => "a name",
        Rule::expression | Rule::number | Rule::digits => "a number",
        Rule::distribution | Rule::emits | Rule::part | Rule::emission => "a distribution",
        Rule::lengths => "a length",
        Rule::COLON => "`:`",
        Rule::COMMA => "`,`",
        Rule::DOTS => "`..`",
        Rule::EQUALS => "`=`",
        Rule::OPEN_BRACE | Rule::word_set => "`{`",
        Rule::CLOSE_BRACE => "`}`",
        Rule::CLOSE_BRACKET => "`]`",
        Rule::CLOSE_PAREN => "`)`",
        _ => return keyword_of(rule).map(|keyword| format!("`{keyword}`")),
    };
    Some(phrase.to_owned())
}
