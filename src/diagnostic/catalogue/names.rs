//! Names that are unknown, given twice, or of the wrong kind.

use super::{counted, listed, shown};
use crate::diagnostic::{Diagnostic, Span};

/// What a name was taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wanted {
    State,
    StateOrLabel,
    Symbol,
    SymbolOrEmission,
    Number,
    Index,
    Set,
    Track,
    Emission,
}

impl Wanted {
    pub fn is_symbol(self) -> bool {
        matches!(self, Self::Symbol | Self::SymbolOrEmission)
    }
    /// How a message calls an unknown name, and the names that are known.
    fn nouns(self) -> (&'static str, &'static str) {
        match self {
            Self::State => ("state", "states"),
            Self::StateOrLabel => ("state or label", "states and labels"),
            Self::Symbol => ("symbol", "symbols"),
            Self::SymbolOrEmission => ("symbol or emission", "symbols and emissions"),
            Self::Number => ("number named", "numbers named so far"),
            Self::Index => ("variable or symbol", "variables here"),
            Self::Set => ("set named", "sets named so far"),
            Self::Track => ("track", "tracks"),
            Self::Emission => ("emission", "emissions"),
        }
    }
}

pub(super) fn did_you_mean(error: Diagnostic, span: &Span, meant: &str) -> Diagnostic {
    error.fix(format!("did you mean {}?", shown(meant)), span, meant)
}

fn not_a_symbol(name: &str, span: &Span) -> Diagnostic {
    let message = format!("{} is not a symbol of the alphabet", shown(name));
    Diagnostic::error("unknown-name", span, message)
}

/// `nearest` is a name as source text, with the span that it would replace. `known` are the names
/// that could stand here.
pub fn unknown(
    wanted: Wanted,
    name: &str,
    span: &Span,
    nearest: Option<(&Span, &str)>,
    known: &[&str],
) -> Diagnostic {
    let (noun, plural) = wanted.nouns();
    let message = format!("there is no {noun} {}", shown(name));
    let mut error = match wanted {
        Wanted::Symbol => not_a_symbol(name, span),
        _ => Diagnostic::error("unknown-name", span, message),
    };
    if let Some((span, nearest)) = nearest {
        return did_you_mean(error, span, nearest);
    }
    if !known.is_empty() {
        error = error.note(format!("the {plural} are {}", listed(known)));
    }
    let advice = match wanted {
        Wanted::Symbol | Wanted::SymbolOrEmission => return error,
        Wanted::State if ["self", "same", "itself", "stay"].contains(&name) => {
            "to stay in a state, give that state's name"
        }
        Wanted::State => "declare it with `state` or `silent`",
        Wanted::StateOrLabel => "declare it with `state`",
        Wanted::Number => "define it above with `let`",
        Wanted::Index => {
            "an index is a whole number, a symbol, or the variable of a `for` around it"
        }
        Wanted::Set => {
            "list the members in braces, or define it above, as in `let stops = {TAA, TAG, TGA}`"
        }
        Wanted::Track => "declare it, as in `track depth: count`",
        Wanted::Emission => {
            "give each track a distribution, as in `{x ~ normal(0, 1), y ~ poisson(3)}`"
        }
    };
    error.help(advice)
}

/// A name whose base is declared, but not with these indexes.
pub fn unknown_index(name: &str, span: &Span, first: &str, last: &str) -> Diagnostic {
    let note = match first == last {
        true => format!("only {} is declared", shown(first)),
        false => format!(
            "those declared run from {} to {}",
            shown(first),
            shown(last)
        ),
    };
    let message = format!("there is no state {}", shown(name));
    Diagnostic::error("unknown-name", span, message)
        .note(note)
        .help("declare it, or keep the index within these: the last state of a chain often needs a statement of its own")
}

/// A variable that is defined with other indexes, but not with these.
pub fn unknown_variant(name: &str, span: &Span, defined: &[&str]) -> Diagnostic {
    let message = format!("{} is not defined", shown(name));
    Diagnostic::error("unknown-name", span, message)
        .note(format!("the model defines {}", listed(defined)))
        .help("use one of these, or add a `let` for this one")
}

pub const ALSO_HERE: &str = "and here";

/// Tells in which turn of the loops around it a problem shows.
pub fn in_turn(bindings: &[String]) -> String {
    format!("in the turn where {}", bindings.join(" and "))
}

/// `is` and `wanted` come with their articles: "a state".
pub fn wrong_kind(name: &str, span: &Span, is: &str, wanted: &str) -> Diagnostic {
    let message = format!("{} is {is}, but {wanted} belongs here", shown(name));
    Diagnostic::error("wrong-kind", span, message)
}

pub fn label_for_state(label: &str, span: &Span, states: &[&str]) -> Diagnostic {
    wrong_kind(label, span, "a label", "a state").help(format!(
        "labels are for output; this one is that of {}",
        listed(states)
    ))
}

/// The first of the symbols, words and contexts that are written in the wrong case, or with `U`
/// for `T`. The others join its fix.
pub fn respell(name: &str, span: &Span, right: &str) -> Diagnostic {
    let message = format!("the alphabet has {}, not {}", shown(right), shown(name));
    Diagnostic::error("unknown-name", span, message)
        .note("a model spells symbols as its alphabet does, though sequences need not")
        .fix("respell it, and any others like it", span, right)
}

pub fn several_symbols(name: &str, span: &Span) -> Diagnostic {
    Diagnostic::error("unknown-name", span, format!("{} is several symbols, and a key is one", shown(name)))
        .help("to share a probability among symbols, write `{A, T}: 0.6`; to emit them in a row, `emits words {AT: 0.6, …}`")
}

pub fn ambiguity_code(name: &str, span: &Span) -> Diagnostic {
    not_a_symbol(name, span)
        .note("in a sequence it stands for several symbols, and has the sum of their probabilities")
        .help("leave it out of the model")
}

/// `keyword` made the variable: `let`, `tied` or `for`.
pub fn used_too_soon(name: &str, span: &Span, definition: &Span, keyword: &str) -> Diagnostic {
    let error = |cause: &str| {
        Diagnostic::error("unknown-name", span, format!("{} {cause}", shown(name)))
            .related(definition, "defined here")
    };
    if keyword != "for" && definition.start > span.start {
        return error(&format!("is used before its `{keyword}`"))
            .help(format!("move the `{keyword}` above its first use"));
    }
    error("has no value here")
        .help("a variable holds only after its `let`, and only inside the loop that makes it")
}

/// `subject` reads before "twice": "the state `B` is declared".
pub(super) fn twice(subject: String, span: &Span, first: &Span) -> Diagnostic {
    let error = Diagnostic::error("duplicate", span, format!("{subject} twice"));
    if span == first {
        error
            .label("the loop repeats this")
            .help("give it an index, as in `S[i]`, or move it out of the loop")
    } else {
        error.label("again here").related(first, "first here")
    }
}

/// `kind` is a word such as "state".
pub fn declared_twice(kind: &str, name: &str, span: &Span, first: &Span) -> Diagnostic {
    let subject = format!("the {kind} {} is declared", shown(name));
    twice(subject, span, first)
}

pub fn statement_twice(keyword: &str, span: &Span, first: &Span) -> Diagnostic {
    twice(format!("`{keyword}` is given"), span, first).help("keep one of them")
}

pub fn key_twice(key: &str, span: &Span, first: &Span) -> Diagnostic {
    twice(format!("{} is listed", shown(key)), span, first)
}

pub fn source_twice(source: &str, span: &Span, first: &Span) -> Diagnostic {
    let subject = format!("the transitions out of {} are given", shown(source));
    let error = twice(subject, span, first);
    match error.help {
        Some(_) => error,
        None => error.help("give them all in one statement: `B -> {B: 0.9, P: 0.1}`"),
    }
}

/// `other` comes with its article.
pub fn clash(name: &str, span: &Span, other: &str, other_span: Option<&Span>) -> Diagnostic {
    let message = format!("{} is already the name of {other}", shown(name));
    let error = Diagnostic::error("duplicate", span, message).help("choose another name");
    match other_span {
        Some(other_span) => error.related(other_span, "declared here"),
        None => error,
    }
}

/// `quoted` is the name in quotes, where that would do.
pub fn reserved(word: &str, span: &Span, quoted: Option<&str>) -> Diagnostic {
    let message = format!("`{word}` is a reserved word");
    let mut error = Diagnostic::error("reserved-word", span, message);
    if matches!(word, "begin" | "end") {
        error =
            error.note("`begin` and `end` need no declaration: write `begin -> …` and `… -> end`");
    }
    let title = "choose another name, or quote this one wherever it is used";
    match quoted {
        Some(quoted) => error.fix(title, span, quoted),
        None => error.help("choose another name"),
    }
}

pub fn bad_variable_name(name: &str, span: &Span) -> Diagnostic {
    Diagnostic::error("bad-name", span, format!("{} cannot name a variable", shown(name)))
        .note("a variable's name has only letters, digits and `_`, starts with no digit, and is never quoted")
}

pub fn blank_name(span: &Span) -> Diagnostic {
    let message = "a name cannot be empty, or hold a tab or a control character";
    Diagnostic::error("bad-name", span, message)
}

pub fn symbol_with_space(span: &Span) -> Diagnostic {
    Diagnostic::error("bad-name", span, "a symbol cannot hold a space")
        .note("in a sequence, spaces separate the symbols")
        .help("join its words with `_`")
}

pub fn unknown_alphabet(
    name: &str,
    span: &Span,
    nearest: Option<&str>,
    letters: Option<String>,
) -> Diagnostic {
    let message = format!("there is no alphabet {}", shown(name));
    let error = Diagnostic::error("unknown-name", span, message)
        .note("the built-in alphabets are `dna`, `rna` and `protein`");
    match (nearest, letters) {
        _ if ["real", "count", "flag"].contains(&name) => error.help(format!(
            "numbers need a track in place of the alphabet: `track value: {name}`"
        )),
        (Some(nearest), _) => did_you_mean(error, span, nearest),
        (None, Some(letters)) => error.fix("list your own symbols", span, letters),
        (None, None) => error.help("list your own symbols in braces: `alphabet {heads, tails}`"),
    }
}

pub fn unknown_with_built_in(span: &Span, is_other: bool) -> Diagnostic {
    let keyword = if is_other { "other" } else { "unknown" };
    let message = "a built-in alphabet has its own codes for an unknown symbol";
    Diagnostic::error("bad-alphabet", span, message).help(format!(
        "remove `{keyword}`: `N` means any base, and `X` any amino acid"
    ))
}

pub fn unknown_is_symbol(name: &str, span: &Span, symbol: &Span) -> Diagnostic {
    let name = shown(name);
    let message = format!("{name} cannot be both a symbol and the unknown token");
    Diagnostic::error("bad-alphabet", span, message)
        .related(symbol, "listed here")
        .help("take it out of the list")
}

/// `kind` is `context` or `word`.
pub fn bad_word(kind: &str, word: &str, symbol: &str, span: &Span) -> Diagnostic {
    let mut error = not_a_symbol(word, span);
    if word != symbol {
        let (word, symbol) = (shown(word), shown(symbol));
        error.message = format!("the {kind} {word} holds {symbol}, which is not a symbol");
    }
    error.help(format!(
        "a {kind} is a run of symbols: `CG`, or `\"walk shop\"` where symbols are words"
    ))
}

pub fn context_length(context: &str, span: &Span, length: usize, order: usize) -> Diagnostic {
    let (context, length) = (shown(context), counted(length, "symbol"));
    let message = format!("the context {context} has {length}, but the order is {order}");
    let before = counted(order, "symbol");
    Diagnostic::error("wrong-length", span, message).note(format!(
        "each row is for the {before} before the one emitted"
    ))
}

pub fn word_length(
    word: &str,
    span: &Span,
    length: usize,
    first: &Span,
    first_length: usize,
) -> Diagnostic {
    let message = format!("the word {} has {}", shown(word), counted(length, "symbol"));
    Diagnostic::error("wrong-length", span, message)
        .related(first, format!("the first has {first_length}"))
        .help("all words of an emission have one length; give the others a state of their own")
}

/// `keyword` is `let`, `tied` or `emission`.
pub fn unused(keyword: &str, name: &str, span: &Span) -> Diagnostic {
    Diagnostic::warning("unused", span, format!("{} is never used", shown(name)))
        .help(format!("use it, or remove this `{keyword}`"))
}
