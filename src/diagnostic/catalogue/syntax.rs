//! Slips in how a statement is written.

use super::{joined, shown};
use crate::diagnostic::{Diagnostic, Edit, Span};

/// One message for a file that is not in this language at all.
pub fn another_format(source: &str) -> Option<Diagnostic> {
    const IMPORT: &str = "`hmmc import FILE -o MODEL.hmm` converts it";
    const MODEL_FIRST: &str = "a command takes the model first, and the sequences after it";
    const CONVERT: &str = "HMMER's `hmmconvert` turns it into HMMER3, which `hmmc import` reads";
    const RETRAIN: &str = "hmmc cannot read it: train a gene model with `hmmc train` instead";
    const EXPORTED: &str = "if `hmmc export` wrote it, `hmmc import FILE -o MODEL.hmm` converts it";
    const FORMATS: [(&str, &str, &str); 7] = [
        ("HMMER3/", "a HMMER3 profile", IMPORT),
        ("#STOCHHMM MODEL FILE", "a StochHMM model", IMPORT),
        ("HMMER2.0", "a HMMER2 profile", CONVERT),
        ("zoeHMM", "a SNAP (zoeHMM) gene model", RETRAIN),
        ("{", "JSON", EXPORTED),
        (">", "a FASTA file", MODEL_FIRST),
        ("@", "a FASTQ file", MODEL_FIRST),
    ];
    let text =
        source.trim_start_matches(|first: char| first.is_whitespace() || first == '\u{FEFF}');
    let mut lines = text.lines();
    let first = lines.next().unwrap_or_default();
    let is_chromhmm = lines.next().is_some_and(|it| it.starts_with("probinit\t"));
    let known = FORMATS.into_iter().find(|it| text.starts_with(it.0));
    let (mark, format, help) =
        known.or(is_chromhmm.then_some((first, "a ChromHMM model", IMPORT)))?;
    let start = source.len() - text.len();
    let message = format!("this is {format}, not a model in hmmc's language");
    Some(Diagnostic::error("another-format", &(start..start + mark.len()), message).help(help))
}

/// A kind of mark that is often typed or pasted in place of the language's own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lookalike {
    Arrow,
    Comment,
    Dash,
    Operator,
    Punctuation,
    Quotes,
    Range,
}

/// `edits` replace each such mark; there is at least one.
pub fn lookalike(kind: Lookalike, source: &str, edits: Vec<Edit>) -> Diagnostic {
    let Edit { span, text } = edits[0].clone();
    let written = shown(&source[span.clone()]);
    let is_single = written.contains('\'');
    let message = match kind {
        Lookalike::Arrow => format!("transitions are written with `->`, not {written}"),
        Lookalike::Comment => "a comment starts with `#`".into(),
        Lookalike::Dash => format!("{written} is a typographic dash, not a minus sign"),
        Lookalike::Operator => format!("this operator is written `{text}`, not {written}"),
        Lookalike::Punctuation => format!("{written} is a full-width form of `{text}`"),
        Lookalike::Quotes if is_single => "quotes are double, not single".into(),
        Lookalike::Quotes => "these are curly quotes, as a word processor types them".into(),
        Lookalike::Range => format!("a range is written with `..`, not {written}"),
    };
    let title = match kind {
        Lookalike::Comment => "write `#`",
        Lookalike::Quotes if is_single => "use double quotes",
        Lookalike::Quotes => "use straight double quotes",
        _ => &format!("write `{text}`"),
    };
    repeated("wrong-mark", &message, title, edits)
}

/// One message for a slip that is made several times, pointing at the first.
pub(super) fn repeated(
    code: &'static str,
    message: &str,
    title: &str,
    edits: Vec<Edit>,
) -> Diagnostic {
    let error = Diagnostic::error(code, &edits[0].span, message);
    match edits.len() {
        1 => error.fix_all(title, edits),
        2 => error.fix_all(format!("{title}, in both places"), edits),
        count => error.fix_all(format!("{title}, in all {count} places"), edits),
    }
}

pub fn wrong_mark(span: &Span, found: &str, standard: &str, edits: Vec<Edit>) -> Diagnostic {
    let message = match standard {
        ":" => format!("a key and its probability are joined by `:`, not `{found}`"),
        "," => format!("items are separated by `,`, not `{found}`"),
        "*" => format!("multiplication is written `*`, not `{found}`"),
        _ => format!("expected `{standard}`, found `{found}`"),
    };
    let mut error = repeated(
        "wrong-mark",
        &message,
        &format!("write `{standard}`"),
        edits,
    );
    error.span = span.clone();
    error
}

pub fn needless_mark(span: &Span, found: &str, after: &str, gap: &Span) -> Diagnostic {
    let message = match found == after {
        true => format!("this is one `{found}` too many"),
        false => format!("no `{found}` belongs after `{after}`"),
    };
    let left = if gap == span { "" } else { " " };
    Diagnostic::error("wrong-mark", span, message).fix("remove it", gap, left)
}

pub fn semicolon(span: &Span) -> Diagnostic {
    let message = "a statement ends with its line, without `;`";
    Diagnostic::error("wrong-mark", span, message).fix("remove the `;`", span, "")
}

pub fn missing_mark(span: &Span, mark: &str, edits: Vec<Edit>) -> Diagnostic {
    let message = match mark {
        ":" => "a `:` is missing between a key and its probability",
        _ => "a `,` is missing between two items",
    };
    let mut error = repeated("missing-mark", message, "add it", edits);
    error.span = span.clone();
    error.label(format!("expected `{mark}` before this"))
}

pub fn missing_arrow(span: &Span, text: &str) -> Diagnostic {
    let message = "transitions are written with `->`";
    Diagnostic::error("missing-mark", span, message).fix("write `->`", span, text)
}

pub fn percentage(edits: Vec<Edit>) -> Diagnostic {
    let message = "a probability is a number from 0 to 1, not a percentage";
    let title = match &edits[..] {
        [only] => format!("write `{}`", only.text),
        _ => "divide by 100".to_owned(),
    };
    repeated("percentage", message, &title, edits)
}

pub fn decimal_comma(edits: Vec<Edit>) -> Diagnostic {
    if edits[0].text.is_empty() {
        let message = "a number has no comma between its thousands; a comma separates items";
        return repeated("decimal-comma", message, "leave the comma out", edits)
            .note("if the comma is meant as a decimal mark, write `.` in its place");
    }
    let message = "the decimal mark is `.`; a comma separates items";
    repeated("decimal-comma", message, "write a point", edits)
}

pub fn spaced_thousands(span: &Span, edits: Vec<Edit>) -> Diagnostic {
    let message = "a number has no space between its thousands";
    let mut error = repeated("wrong-mark", message, "leave the space out", edits);
    error.span = span.clone();
    error
}

/// Whether a stray character shows on the screen.
pub fn is_visible(character: &str) -> bool {
    !character.starts_with(|first: char| {
        first.is_control()
            || first.is_whitespace()
            || matches!(first, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{FFFD}')
    })
}

pub fn stray_character(span: &Span, character: &str) -> Diagnostic {
    let point = character.chars().next().map_or(0, u32::from);
    let error = |message: String| Diagnostic::error("stray-character", span, message);
    if matches!(character, "\0" | "\u{FFFD}") {
        error("this is not UTF-8 text".to_owned()).help("save the file as UTF-8")
    } else if is_visible(character) {
        error(format!("`{character}` has no meaning here"))
            .help("put a name that holds it in quotes; start a comment with `#`")
    } else {
        error(format!(
            "there is an invisible character here, U+{point:04X}"
        ))
        .fix("remove it", span, "")
    }
}

/// `between` is what lies between the two lines.
pub fn split_statement(source: &str, first: &Span, between: &Span) -> Diagnostic {
    let message = "a statement cannot go on to this line";
    let error = Diagnostic::error("split-statement", first, message)
    .note("it goes on only inside brackets, or before `then`, `except`, `times`, `with`, `lasts` or `label`");
    if source[between.clone()].contains('#') {
        error.help("move this to the line above")
    } else {
        error.fix("join the two lines", between, " ")
    }
}

pub fn two_statements(span: &Span, between: &Span) -> Diagnostic {
    let message = "each statement needs a line of its own";
    Diagnostic::error("two-statements", span, message).fix("break the line here", between, "\n")
}

/// `between` is the comma and the spaces after it.
pub fn second_declaration(span: &Span, between: &Span, keyword: &str) -> Diagnostic {
    let message = format!("this starts a second `{keyword}`, which needs a line of its own");
    Diagnostic::error("two-statements", span, message).fix(
        "break the line here",
        between,
        format!("\n{keyword} "),
    )
}

pub fn unknown_statement(span: &Span, word: &str, keyword: Option<&str>) -> Diagnostic {
    let message = format!("no statement starts with {}", shown(word));
    let error = Diagnostic::error("unknown-statement", span, message);
    match keyword {
        Some(keyword) => with_keyword(error, word, keyword),
        None => error
            .note("a line declares something, as `state B emits uniform` does, or gives transitions, as `B -> {B: 0.9, P: 0.1}` does")
            .help("if this is a comment, start it with `#`"),
    }
}

pub fn misspelled_keyword(span: &Span, word: &str, keyword: &str) -> Diagnostic {
    let message = format!("{} is not a keyword", shown(word));
    let error = Diagnostic::error("misspelled-keyword", span, message);
    with_keyword(error, word, keyword)
}

/// Offers a keyword in place of the word that an error points at.
fn with_keyword(mut error: Diagnostic, word: &str, keyword: &str) -> Diagnostic {
    if word.eq_ignore_ascii_case(keyword) {
        error = error.label("keywords are in lower case");
    }
    let span = error.span.clone();
    error.fix(format!("write `{keyword}`"), &span, keyword)
}

pub fn missing_keyword(name: &Span, keyword: &str) -> Diagnostic {
    let what = match keyword {
        "let" => "a number is named",
        _ => "a state is declared",
    };
    let (title, text) = (format!("add `{keyword}`"), format!("{keyword} "));
    Diagnostic::error("missing-keyword", name, format!("{what} with `{keyword}`"))
        .insert(title, name.start, text)
}

/// `place` is where `emits` belongs, if an emission follows.
pub fn missing_emits(span: &Span, place: Option<Span>) -> Diagnostic {
    let error = |message| Diagnostic::error("missing-keyword", span, message);
    match place {
        Some(place) => error("`emits` is missing after the state's name").fix("add `emits`", &place, " emits"),
        None => error("this state does not say what it emits")
            .help("add an emission, such as `emits uniform`; a state that emits nothing is declared with `silent`"),
    }
}

pub fn word_before_source(span: &Span, word: &str) -> Diagnostic {
    let message = "transitions start with their source, and no keyword";
    let title = format!("remove {}", shown(word));
    Diagnostic::error("unknown-statement", span, message).fix(title, span, "")
}

/// `thing` is `state` or `source`.
pub fn one_at_a_time(span: &Span, thing: &str) -> Diagnostic {
    Diagnostic::error("syntax", span, format!("a statement has one {thing}")).help(format!(
        "give each {thing} a line of its own, or write a `for` loop"
    ))
}

pub fn detached_index(gap: &Span) -> Diagnostic {
    let message = "an index must touch its name";
    Diagnostic::error("syntax", gap, message).fix("remove the space", gap, "")
}

pub fn needs_quotes(span: &Span, name: &str, quoted: &str) -> Diagnostic {
    Diagnostic::error("needs-quotes", span, format!("the name {} needs quotes", shown(name)))
        .note("a bare name has only letters, digits and `_`, starts with no digit, and is not a reserved word")
        .fix("quote it", span, quoted)
}

pub fn text_without_quotes(span: &Span, quoted: &str) -> Diagnostic {
    Diagnostic::error("needs-quotes", span, "a sequence or a path goes in quotes")
        .fix("quote it", span, quoted)
}

pub fn no_functions(span: &Span, name: &str) -> Diagnostic {
    let message = format!("there is no function {}", shown(name));
    Diagnostic::error("syntax", span, message)
        .note("numbers are made with `+ - * / % ^` and parentheses, and indexes go in `[…]`")
}

pub fn rest_in_formula(span: &Span) -> Diagnostic {
    let message = "`rest` is not a number to compute with";
    Diagnostic::error("misplaced-rest", span, message).help(
        "let it stand alone after a key; to share it evenly, write `_: rest` or `{A, T}: rest`",
    )
}

pub fn order_without_number(span: &Span) -> Diagnostic {
    let message = "`order` needs the number of symbols in a context";
    let title = "for the one symbol before, write `order 1`";
    Diagnostic::error("syntax", span, message).fix(title, span, "order 1")
}

pub fn range_of_symbols(span: &Span) -> Diagnostic {
    Diagnostic::error("syntax", span, "an alphabet has no ranges")
        .help("list every symbol: `alphabet {1, 2, 3}`")
}

/// An example of the statement that starts with a keyword, or of transitions for `->`.
fn form_of(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "->" => "B -> {B: 0.9, P: rest}",
        "model" => "model casino",
        "alphabet" => "alphabet dna` or `alphabet {walk, shop}",
        "let" => "let stay = 1 - 1/1000",
        "tied" => "tied noise = 0.1",
        "track" => "track depth: count` or `track x, y: real",
        "state" => "state P emits {A: 0.4, T: 0.6} label promoter",
        "silent" => "silent D1, D2",
        "visible" => "visible A, T",
        "emission" => "emission background = uniform",
        "for" => "for i in 1..10 { … }",
        "null" => "null uniform",
        "expect" => "expect probability \"GGCA\" = 0.00384` or `expect path \"GGCA\" = \"HHHL\"",
        "mask" => "mask 50 excludes coding",
        "feature" => "feature CDS from start to stop` or `feature exon over coding",
        _ => return None,
    })
}

/// `found` is `None` at the end of a line. `keyword` starts the statement, or is `->`.
pub fn unexpected(
    span: &Span,
    expected: &[String],
    found: Option<&str>,
    keyword: &str,
) -> Diagnostic {
    let found = found.map_or("the end of the line".to_owned(), shown);
    let message = match expected {
        [] => format!("did not expect {found} here"),
        _ => format!("expected {}, found {found}", joined(expected, "or")),
    };
    let error = Diagnostic::error("syntax", span, message);
    match form_of(keyword) {
        Some(form) => error.help(format!("such a statement reads like `{form}`")),
        None => error,
    }
}
