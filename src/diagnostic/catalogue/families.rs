//! Families and parameters that are unknown, missing or impossible, with R's and SciPy's names.

use super::names::did_you_mean;
use super::tied::Untrained;
use super::{counted, listed, number, shown};
use crate::diagnostic::{Diagnostic, Edit, Span, nearest};
use crate::families::{Domain, Family, Parameter};
use itertools::Itertools;

/// Other names for each family, in lower case and without `_`: first those that take the same
/// parameters in the same order, and then the others.
const OTHER_NAMES: &[(&str, &str, &str)] = &[
    ("normal", "n norm dnorm rnorm gauss gaussian", ""),
    ("lognormal", "lnorm dlnorm rlnorm", "lognorm"),
    ("gamma", "", "gamma dgamma rgamma"),
    ("vonmises", "vm dvm dvonmises", "vonmises"),
    (
        "mvnormal",
        "mvn mvnorm dmvnorm multivariatenormal multinormal",
        "",
    ),
    ("poisson", "pois dpois rpois", ""),
    (
        "negbinomial",
        "negbinomial2",
        "nb negbin negbinom nbinom dnbinom rnbinom negativebinomial",
    ),
    ("bernoulli", "bern dbern", ""),
];

/// Other names for a parameter: the family (or any, if empty), the parameter, and its other names.
const OTHER_PARAMETERS: &[(&str, &str, &str)] = &[
    ("", "mean", "mu m μ means average"),
    ("", "sd", "sigma σ std stdev stddev std_dev"),
    ("normal", "mean", "loc"),
    ("normal", "sd", "scale s"),
    ("lognormal", "mean", "meanlog"),
    ("lognormal", "sd", "sdlog s"),
    ("vonmises", "mean", "loc"),
    ("vonmises", "concentration", "kappa κ k"),
    ("mvnormal", "mean", "loc"),
    ("mvnormal", "covariance", "sigma cov covars variance"),
    ("poisson", "mean", "lambda lambdas lam λ rate"),
    ("negbinomial", "size", "n r k theta phi"),
    ("bernoulli", "p", "prob probs probability mean theta"),
];

fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().contains(&name)
}

/// `normal(mean: …, sd: …)`, in backticks.
pub fn form(family: Family) -> String {
    let (name, parameters) = (family.signature().name, family.signature().parameters);
    let mut parameters = parameters.iter().map(|it| format!("{}: …", it.name));
    format!("`{name}({})`", parameters.join(", "))
}

/// Adds how a family is written, and how other tools' parameters turn into its own.
fn with_form(error: Diagnostic, family: Family) -> Diagnostic {
    let error = error.help(format!("write {}", form(family)));
    match family.signature().name {
"gamma" => error.note("from a shape and a rate, mean = shape/rate and sd = shape^0.5/rate; a scale is 1/rate"),
"negbinomial" => error.note("from a size and a probability p, mean = size * (1 - p)/p; a dispersion is 1/size"),
"lognormal" => error.note("`mean` and `sd` are those of the logarithm: the logarithm of SciPy's `scale`, and its `s`"),
_ => error,
}
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

/// How to get some distributions that have no family here.
fn substitute_for(name: &str) -> Option<&'static str> {
    Some(match &*plain(name) {
        "exponential" | "exp" | "expon" | "dexp" => {
            "an exponential distribution is a `gamma` whose `sd` equals its `mean`"
        }
        "geometric" | "geom" | "dgeom" => {
            "a geometric distribution is a `negbinomial` with `size: 1`"
        }
        "binomial" | "binom" | "dbinom" => {
            "for one trial, use `bernoulli`; for a few, list the counts: `{0: 0.25, 1: 0.5, 2: 0.25}`"
        }
        "t" | "dt" | "student" | "studentt" | "cauchy" | "laplace" => {
            "for heavy tails, mix two normals: `{normal(0, 1): 0.99, normal(0, 10): rest}`"
        }
        "zip" | "zipoisson" | "zinb" => {
            "for extra zeros, write a mixture: `{0: 0.2, poisson(3): rest}`"
        }
        "categorical" | "discrete" | "multinomial" => {
            "for symbols, list their probabilities: `{walk: 0.7, shop: 0.3}`"
        }
        "mixture" | "mix" | "gmm" => {
            "a mixture is written in braces: `{normal(0, 1): 0.9, normal(5, 1): rest}`"
        }
        _ => return None,
    })
}

/// The family that a name is meant to be.
pub fn family_meant_by(name: &str) -> Option<Family> {
    let plain = plain(name);
    let mut all = OTHER_NAMES.iter();
    let known = all.find(|(_, same, others)| is_among(&plain, same) || is_among(&plain, others));
    let names = Family::NAMED.map(|family| family.signature().name);
    let close = || nearest(&plain, names).filter(|_| substitute_for(name).is_none());
    Family::named(known.map(|it| it.0).or_else(close)?)
}

/// `has_positions` tells whether any parameter is given without its name. `emissions` are the
/// shared ones that could stand here too.
pub fn unknown_family(
    name: &str,
    span: &Span,
    has_positions: bool,
    emissions: &[&str],
) -> Diagnostic {
    let message = format!("there is no family {}", shown(name));
    let error = Diagnostic::error("unknown-family", span, message);
    // SciPy's `stats.norm` is known by its last word.
    let last = name.rsplit('.').next().unwrap_or(name).trim();
    // Parameters by position mean something else in some other tools' families.
    let differs = OTHER_NAMES.iter().any(|it| is_among(&plain(last), it.2));
    match (
        family_meant_by(last),
        nearest(name, emissions.iter().copied()),
    ) {
        (_, Some(emission)) if !emission.contains('[') => did_you_mean(error, span, emission),
        (Some(meant), _) if differs && has_positions => with_form(error, meant),
        (Some(meant), _) => did_you_mean(error, span, meant.signature().name),
        (None, _) => {
            let families = listed(Family::NAMED.map(|family| family.signature().name));
            let advice =
                substitute_for(name).unwrap_or("a mixture of them can take nearly any shape");
            error
                .note(format!("the families are {families}"))
                .help(advice)
        }
    }
}

/// The index of the parameter that a name is meant to be, and the message. `value` is the
/// parameter's value, and `text` its source.
pub fn unknown_parameter(
    family: Family,
    name: &str,
    span: &Span,
    value: &Span,
    text: &str,
) -> (Option<usize>, Diagnostic) {
    let signature = family.signature();
    let names = || signature.parameters.iter().map(|parameter| parameter.name);
    let index_of = |wanted: &str| names().position(|name| name == wanted);
    let message = format!("`{}` has no parameter {}", signature.name, shown(name));
    let error = Diagnostic::error("unknown-parameter", span, message);
    let lower = name.to_lowercase();
    if let Some(sd) = index_of("sd").filter(|_| ["variance", "var", "sigma2"].contains(&&*lower)) {
        let root = match text.parse::<f64>() {
            Ok(variance) if variance > 0.0 => number(variance.sqrt()),
            _ => format!("({text})^0.5"),
        };
        let edits = vec![Edit::new(span, "sd"), Edit::new(value, root)];
        let title = "give `sd`, the square root of the variance";
        return (Some(sd), error.fix_all(title, edits));
    }
    let known = OTHER_PARAMETERS.iter().find(|(of, parameter, others)| {
        ["", signature.name].contains(of)
            && is_among(&lower, others)
            && index_of(parameter).is_some()
    });
    let Some(meant) = known.map(|it| it.1).or_else(|| nearest(name, names())) else {
        return (None, with_form(error, family));
    };
    let title = format!("it is called `{meant}` here");
    (index_of(meant), error.fix(title, span, meant))
}

/// `gap` runs from the end of the parameter's name to the end of the `=`.
pub fn equals_sign(span: &Span, gap: &Span, is_spaced: bool) -> Diagnostic {
    let message = "a parameter and its value are joined by `:`, not `=`";
    let colon = if is_spaced { ":" } else { ": " };
    Diagnostic::error("wrong-mark", span, message).fix("write `:`", gap, colon)
}

/// `edits` add the `:` after each parameter's name.
pub fn no_colon(edits: Vec<Edit>) -> Diagnostic {
    let message = "a `:` is missing between a parameter and its value";
    super::syntax::repeated("missing-mark", message, "add it", edits)
}

pub fn without_parentheses(family: Family, span: &Span) -> Diagnostic {
    let message = "the parameters of a family go in parentheses";
    Diagnostic::error("wrong-brackets", span, message).help(format!("write {}", form(family)))
}

pub fn unknown_value(family: Family, span: &Span) -> Diagnostic {
    let name = family.signature().name;
    let advice =
        format!("give a first guess, or write `{name}` alone to let `train` find the numbers");
    Diagnostic::error("bad-parameter", span, "a parameter needs a number, not `?`").help(advice)
}

pub fn late_fixed(span: &Span) -> Diagnostic {
    Diagnostic::error(
        "misplaced-fixed",
        span,
        "`fixed` comes before what it fixes",
    )
    .help("as in `fixed {A: 0.4, T: 0.6}`, `fixed normal(0, 1)` or `normal(fixed 0, 1)`")
}

/// `span` is the `keyword`, which is `let` or `tied`.
pub fn named_family(span: &Span, keyword: &str) -> Diagnostic {
    let message = format!("a distribution is named with `emission`, not `{keyword}`");
    Diagnostic::error("wrong-kind", span, message).fix("write `emission`", span, "emission")
}

pub fn named_list(span: &Span, keyword: &str) -> Diagnostic {
    let message = format!("`{keyword}` cannot name a list of numbers");
    Diagnostic::error("wrong-kind", span, message)
        .help("write the list where it is used, or name the whole distribution with `emission`")
}

pub fn missing_parameters(family: Family, span: &Span, missing: &[&str]) -> Diagnostic {
    let name = family.signature().name;
    let message = format!("`{name}` lacks its {}", listed(missing));
    Diagnostic::error("missing-parameter", span, message).help(format!(
        "write {}, or `{name}` alone to let `train` find the numbers",
        form(family)
    ))
}

pub fn extra_parameter(family: Family, span: &Span) -> Diagnostic {
    let count = counted(family.signature().parameters.len(), "parameter");
    let message = format!("`{}` has only {count}", family.signature().name);
    let error = Diagnostic::error("unknown-parameter", span, message);
    with_form(error.label("this is one too many"), family)
}

pub fn parameter_twice(name: &str, span: &Span, first: &Span) -> Diagnostic {
    super::names::twice(format!("the parameter `{name}` is given"), span, first)
        .help("give all parameters by name, or all in their order")
}

pub fn impossible(
    family: Family,
    parameter: &Parameter,
    span: &Span,
    numbers: &[f64],
) -> Diagnostic {
    let subject = format!("the `{}` of `{}`", parameter.name, family.signature().name);
    let error = |message: String| Diagnostic::error("bad-parameter", span, message);
    let bound = match parameter.domain {
        Domain::Covariance => return not_a_covariance(error, &subject, numbers),
        Domain::Positive => "above 0",
        Domain::NotNegative => "0 or more",
        Domain::Probability => "from 0 to 1",
        Domain::Real | Domain::Vector => "finite",
    };
    let found = number(numbers[0]);
    let error = error(format!("{subject} must be {bound}, and this is {found}"));
    match (parameter.name, numbers) {
        ("sd", [0.0]) => error.help("for one exact value, write the number in place of the family"),
        _ => error.help(format!("the parameters are, in order, {}", form(family))),
    }
}

fn not_a_covariance(
    error: impl Fn(String) -> Diagnostic,
    subject: &str,
    numbers: &[f64],
) -> Diagnostic {
    let size = numbers.len().isqrt();
    let at = |row: usize, column: usize| numbers[row * size + column];
    let mut cells = (0..size).flat_map(|row| (0..row).map(move |column| (column, row)));
    match cells.find(|&(row, column)| at(row, column) != at(column, row)) {
        Some((row, column)) => error(format!("{subject} must be symmetric")).help(format!(
            "row {0}, column {1} is {2}, but row {1}, column {0} is {3}; make them equal",
            row + 1,
            column + 1,
            at(row, column),
            at(column, row)
        )),
        None => error(format!("{subject} must be positive definite"))
            .note("the diagonal holds variances, which are above 0; any other entry is a correlation (between -1 and 1) times two standard deviations")
            .help("make the entries off the diagonal smaller, or those on it larger"),
    }
}

pub fn wrong_shape(parameter: &Parameter, span: &Span, tracks: usize) -> Diagnostic {
    let list = |item: &dyn Fn(usize) -> String| {
        let more = if tracks > 3 { ", …" } else { "" };
        format!("[{}{more}]", (0..tracks.min(3)).map(item).join(", "))
    };
    let name = parameter.name;
    let numbers = counted(tracks, "number");
    let lists = counted(tracks, "list");
    let (shape, example) = match parameter.domain {
        Domain::Vector => (
            format!("a list of {numbers}, one for each track"),
            list(&|_| "0".into()),
        ),
        Domain::Covariance => (
            format!("a list of {lists}, each of {numbers}"),
            list(&|row| list(&|column| u8::from(row == column).to_string())),
        ),
        _ => ("one number".to_owned(), "1".to_owned()),
    };
    Diagnostic::error("bad-parameter", span, format!("`{name}` must be {shape}"))
        .help(format!("as in `{name}: {example}`"))
}

pub fn bare_and_untrained(family: Family, span: &Span, reason: Untrained) -> Diagnostic {
    let cause = match reason {
        Untrained::Fixed => "it is `fixed`",
        Untrained::Null => "the null model is never trained",
    };
    let name = family.signature().name;
    let message = format!("`{name}` has no numbers, and will get none: {cause}");
    Diagnostic::error("missing-parameter", span, message).help(format!("write {}", form(family)))
}
