//! Tracks that are declared wrongly, forgotten, or given a distribution that does not suit them.

use super::syntax::repeated;
use super::{joined, listed, number, shown};
use crate::diagnostic::{Diagnostic, Edit, Span, nearest};
use crate::families::{Family, Support};
use crate::tables::{Track, TrackKind};
use itertools::Itertools;

/// What a kind of track holds.
fn values_of(kind: &TrackKind) -> &'static str {
    match kind {
        TrackKind::Real => "real numbers",
        TrackKind::Count => "counts",
        TrackKind::Flag => "flags (0 or 1)",
        TrackKind::Symbols(_) => "symbols",
    }
}

/// The keyword of the kind of track that a family describes, and what that holds.
pub fn kind_for(family: Family) -> (&'static str, &'static str) {
    let (keyword, kind) = match family.signature().support {
        Support::Count => ("count", TrackKind::Count),
        Support::Flag => ("flag", TrackKind::Flag),
        _ => ("real", TrackKind::Real),
    };
    (keyword, values_of(&kind))
}

/// The families that suit one track, the commonest first.
fn families_for(kind: &TrackKind) -> impl Iterator<Item = &'static str> {
    let signatures = Family::NAMED.into_iter().map(Family::signature);
    let suiting = signatures.filter(|it| kind.accepts(it.support) && it.support != Support::Reals);
    suiting.map(|signature| signature.name)
}

fn advice_for(kind: &TrackKind) -> String {
    let families: Vec<String> = families_for(kind).map(shown).collect();
    match kind {
        TrackKind::Symbols(_) => {
            "give each symbol a probability, as in `{walk: 0.7, shop: 0.3}`".into()
        }
        TrackKind::Flag => "write `bernoulli(p)`, where p is the probability of 1".into(),
        _ => format!("use {}", joined(&families, "or")),
    }
}

/// `alphabet` is the built-in alphabet that the name is close to, if any.
pub fn unknown_kind(name: &str, span: &Span, alphabet: Option<&str>) -> Diagnostic {
    let meant = match &*name.to_lowercase() {
        "float" | "float64" | "f64" | "double" | "number" | "numeric" | "continuous" => {
            Some("real")
        }
        "int" | "int64" | "integer" | "uint" | "discrete" | "natural" => Some("count"),
        "bool" | "boolean" | "binary" | "logical" | "bit" => Some("flag"),
        lower => (Family::named(lower).map(|family| kind_for(family).0))
            .or_else(|| nearest(name, ["real", "count", "flag"]))
            .or(alphabet),
    };
    let error = Diagnostic::error("unknown-name", span, format!("there is no kind of track {}", shown(name)))
        .note("a track is `real`, `count` (0, 1, 2, …), `flag` (0 or 1), or symbols, such as `{walk, shop}` or `dna`");
    match meant {
        Some(meant) => super::names::did_you_mean(error, span, meant),
        None => error,
    }
}

pub fn declared_twice(name: &str, span: &Span, first: &Span) -> Diagnostic {
    super::names::declared_twice("track", name, span, first)
        .note("a table's columns are found in any letter case, so case cannot tell tracks apart")
}

pub fn weight_first(span: &Span) -> Diagnostic {
    let message = "in a mixture, each family comes before its weight";
    Diagnostic::error("syntax", span, message)
        .help("write `{normal(0, 1): 0.9, normal(0, 5): rest}`")
}

pub fn second_distribution(span: &Span) -> Diagnostic {
    Diagnostic::error("syntax", span, "two distributions cannot be joined like this")
        .note("a mixture is written `{poisson(3): 0.9, poisson(20): rest}`, and symbols are joined to tracks by `with`")
        .help("give each track its own, as in `{x ~ normal(0, 1), y ~ poisson(3)}`")
}

pub fn tracks_without_parentheses(tilde: &Span) -> Diagnostic {
    let message = "several tracks before one `~` go in parentheses";
    Diagnostic::error("wrong-brackets", tilde, message)
        .help("write `{(x, y) ~ mvnormal}`; for a copy of one family on each track, `{_ ~ normal}`")
}

pub fn assignment_without_state(span: &Span) -> Diagnostic {
    let message = "`~` gives a track its distribution, and belongs inside a state";
    Diagnostic::error("syntax", span, message)
        .help("write `state calm emits {x ~ normal(0, 1), y ~ poisson(3)}`")
}

pub fn vector_as_kind(span: &Span) -> Diagnostic {
    Diagnostic::error(
        "unknown-name",
        span,
        "a track holds one value at each position",
    )
    .note("several tracks can have one distribution, as in `{(x, y) ~ mvnormal}`")
    .help("declare a track for each column, as in `track x, y: real`")
}

pub fn range_as_kind(span: &Span) -> Diagnostic {
    let title = "for whole numbers from 0, write `count`";
    Diagnostic::error("syntax", span, "a track has a kind, not a range").fix(title, span, "count")
}

/// `end` is the place after the track's name.
pub fn no_kind(end: &Span) -> Diagnostic {
    let message = "this track does not say what kind of values it holds";
    Diagnostic::error("syntax", end, message)
        .help("add `: real`, `: count`, `: flag`, or its symbols, as in `: {walk, shop}`")
}

/// `span` holds the two `words`, and `gap` is the place after the first.
pub fn two_words(span: &Span, gap: usize, words: &str) -> Diagnostic {
    let message = format!(
        "{} is two tracks without a comma, or a name without quotes",
        shown(words)
    );
    Diagnostic::error("syntax", span, message)
        .insert("for two tracks, add a comma", gap, ",")
        .fix("for one name, quote it", span, format!("\"{words}\""))
}

/// `gap` lies between the track's name and its kind.
pub fn no_colon(span: &Span, gap: &Span) -> Diagnostic {
    let message = "a track and its kind are joined by `:`";
    Diagnostic::error("wrong-mark", span, message).fix("write `:`", gap, ": ")
}

pub fn unknown_on_numbers(span: &Span) -> Diagnostic {
    let message = "`unknown` and `other` are for a track of symbols";
    Diagnostic::error("bad-alphabet", span, message)
        .help("remove it: an empty cell, `NA` and `NaN` are missing values already")
}

/// `place` is the start of a line, where a track for the `family` can be declared.
pub fn no_track(span: &Span, family: Option<Family>, place: usize) -> Diagnostic {
    let message = "this is a distribution of a track, and the model has no track";
    let error = Diagnostic::error("no-track", span, message);
    match family.filter(|family| family.signature().support != Support::Reals) {
        Some(family) => {
            let statement = format!("track value: {}", kind_for(family).0);
            let title = format!("declare one, named as your table's column: `{statement}`");
            error.insert(title, place, statement + "\n")
        }
        None => error.help(
            "declare each column of numbers, as in `track depth: count` or `track x, y: real`",
        ),
    }
}

pub fn which_track(span: &Span, tracks: &[Track]) -> Diagnostic {
    let message = "the model has several tracks, so a distribution must say which it is for";
    let names = listed(tracks.iter().map(|it| &it.name));
    let error =
        Diagnostic::error("missing-track", span, message).note(format!("the tracks are {names}"));
    if tracks.iter().any(|track| track.kind != tracks[0].kind) {
        return error.help("give each track its own, as in `{x ~ normal(0, 1), y ~ poisson(3)}`");
    }
    let edits = vec![
        Edit::insert(span.start, "{_ ~ "),
        Edit::insert(span.end, "}"),
    ];
    error.fix_all("give it to every track", edits)
}

/// `missing` are the tracks with their names as source text. `place` is where they can be written,
/// and whether that is inside braces.
pub fn forgotten(
    owner: &str,
    span: &Span,
    missing: &[(&Track, String)],
    place: Option<(usize, bool)>,
) -> Diagnostic {
    let names = listed(missing.iter().map(|(track, _)| &track.name));
    let plural = if missing.len() == 1 { "" } else { "s" };
    let owner = shown(owner);
    let message = format!("{owner} has no distribution for the track{plural} {names}");
    let error = Diagnostic::error("missing-track", span, message)
        .note("every track needs one; `_ ~ D` covers those that are not named");
    let Some((place, is_inside)) = place else {
        return error.help("write `emits E with {depth ~ poisson(3)}`, or `emits {x ~ normal(0, 1), y ~ poisson(3)}`");
    };
    let sketch = |(track, name): &(&Track, String)| {
        let family = families_for(&track.kind).next().unwrap_or("uniform");
        format!("{name} ~ {family}")
    };
    let added = missing.iter().map(sketch).join(", ");
    let text = match is_inside {
        true => format!(", {added}"),
        false => format!(" with {{{added}}}"),
    };
    error.insert("add it, and let `train` find the numbers", place, text)
}

pub fn no_symbols(owner: &str, span: &Span) -> Diagnostic {
    let message = format!("{} has no distribution for the alphabet", shown(owner));
    let title = "let it emit every symbol evenly";
    Diagnostic::error("missing-track", span, message)
        .note("in a model with an alphabet and tracks, a state emits `SYMBOLS with {TRACK ~ D}`")
        .insert(title, span.start, "uniform with ")
}

pub fn given_twice(track: &str, span: &Span) -> Diagnostic {
    let message = format!("the track {} has a distribution already", shown(track));
    Diagnostic::error("duplicate", span, message)
        .label("this gives it a second")
        .help("keep one of them")
}

/// `edits` put `~` in place of each wrong or missing mark.
pub fn needs_tilde(edits: Vec<Edit>) -> Diagnostic {
    let message = "a track and its distribution are joined by `~`";
    repeated("wrong-mark", message, "write `~`", edits)
}

/// The message for an unknown key in the row of a track of symbols.
pub fn not_a_symbol(name: &str, track: &str) -> String {
    format!(
        "{} is not a symbol of the track {}",
        shown(name),
        shown(track)
    )
}

pub fn wrong_support(family: Family, span: &Span, track: &Track, declaration: &Span) -> Diagnostic {
    let (name, holds) = (shown(&track.name), values_of(&track.kind));
    let (keyword, values) = kind_for(family);
    let mut help = advice_for(&track.kind);
    let mut subject = "a number stands for a real number or a count".to_owned();
    if family != Family::PointMass {
        subject = format!("`{}` describes {values}", family.signature().name);
        help += &format!("; or declare the track as `{keyword}`");
    }
    let message = format!("{subject}, but {name} holds {holds}");
    Diagnostic::error("wrong-family", span, message)
        .related(declaration, "declared here")
        .help(help)
}

pub fn not_joint(family: Family, span: &Span, tracks: usize) -> Diagnostic {
    let name = match family {
        Family::PointMass => "a number".to_owned(),
        _ => shown(family.signature().name),
    };
    let message = format!("{name} describes one track, and is given {tracks} at once");
    Diagnostic::error("wrong-family", span, message)
        .help("give each track its own `~`; for tracks that vary together, use `mvnormal`")
}

/// For `uniform`, `_` or a list on a track of numbers.
pub fn needs_family(track: &Track, span: &Span) -> Diagnostic {
    let (name, holds) = (shown(&track.name), values_of(&track.kind));
    let message = format!("{name} holds {holds}, so it needs a family");
    Diagnostic::error("wrong-family", span, message)
        .note("`uniform`, `_` and a list of probabilities are for symbols")
        .help(advice_for(&track.kind))
}

/// `wanted` comes with its article.
pub fn misplaced_family(name: &str, span: &Span, wanted: &str) -> Diagnostic {
    let name = shown(name);
    let message = format!("{name} is written as a family, but {wanted} belongs here");
    Diagnostic::error("wrong-family", span, message)
        .note("a family describes a track of numbers; indexes go in `[…]`")
}

pub fn not_a_count(value: f64, span: &Span, track: &str) -> Diagnostic {
    let (track, value) = (shown(track), number(value));
    let message = format!("{track} holds counts, so it is never {value}");
    Diagnostic::error("bad-number", span, message)
        .note("in a mixture, a key is a value or a family, and its weight comes after the `:`")
}

pub fn memory_on_track(span: &Span) -> Diagnostic {
    let message = "`order`, `words` and `except` are for the alphabet, not for a track";
    Diagnostic::error("wrong-kind", span, message)
        .help("declare the symbols that need them with `alphabet`, and add the tracks after `with`")
}

pub fn shared_in_mixture(name: &str, span: &Span) -> Diagnostic {
    let message = format!("the emission {} cannot be part of a mixture", shown(name));
    Diagnostic::error("wrong-kind", span, message).help(
        "write the family here; to share its numbers with other mixtures, name them with `tied`",
    )
}

pub fn not_for_tracks(name: &str, span: &Span) -> Diagnostic {
    let name = shown(name);
    let message = format!("{name} is more than the distribution that belongs here");
    Diagnostic::error("wrong-kind", span, message)
        .note("after `~` stands one family, mixture or row; after `with`, only tracks")
        .help("give that distribution an `emission` of its own")
}

pub fn shared_by_two_kinds(
    name: &str,
    span: &Span,
    first: &[&Track],
    here: &[&Track],
) -> Diagnostic {
    let names = |tracks: &[&Track]| listed(tracks.iter().map(|track| &track.name));
    let (name, first, here) = (shown(name), names(first), names(here));
    let message = format!("{name} describes {first}, and {here} holds other values");
    Diagnostic::error("wrong-family", span, message)
        .help("only tracks of one kind can share an emission; give this one its own")
}

pub fn bare_null(span: &Span) -> Diagnostic {
    let message = "the null model has a family without numbers";
    Diagnostic::error("bad-parameter", span, message)
        .help("give it its parameters: the null model is never trained")
}
