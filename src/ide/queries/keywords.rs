//! One sentence on each keyword, for hover and completion.

use crate::diagnostic::catalogue::families::form;
use crate::diagnostic::catalogue::tracks::kind_for;
use crate::families::Family;

/// What a keyword or a family means, in Markdown that reads well as plain text.
pub fn meaning(word: &str) -> Option<String> {
    let family = |it| {
        format!(
            "{} describes {}. Without parameters, `train` finds them.",
            form(it),
            kind_for(it).1
        )
    };
    (of_keyword(word).map(String::from)).or_else(|| Family::named(word).map(family))
}

fn of_keyword(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "model" => "`model NAME` names the model. The default is the file's stem.",
        "alphabet" => "The symbols that states emit: `dna`, `rna`, `protein` or `{a, b, c}`.",
        "dna" => "The symbols A, C, G and T, with their ambiguity codes.",
        "rna" => "The symbols A, C, G and U, with their ambiguity codes.",
        "protein" => "The 20 amino acids, ACDEFGHIKLMNPQRSTVWY, with their ambiguity codes.",
        "unknown" => "`unknown \"?\"` makes that token in the input mean any symbol.",
        "other" => "`other unseen` adds a symbol that every unlisted token is read as.",
        "track" => "`track NAME: KIND` declares a column: `real`, `count`, `flag` or symbols.",
        "real" => "A track of measurements.",
        "count" => "A track of whole numbers: 0, 1, 2, …",
        "flag" => "A track of 0 and 1.",
        "with" => "`E with {depth ~ D}` adds tracks to an emission of the alphabet.",
        "times" => "`E times 3` is `E then E then E`, each trained by itself.",
        "tied" => "`tied NAME = 0.1` is one parameter that training learns wherever it is used.",
        "let" => "`let NAME = 1 - 1/1000` names a number, and `let NAME = {TAA, TAG}` a set.",
        "state" => "`state NAME emits E` declares a hidden state.",
        "emits" => "The distribution of what a state emits.",
        "label" => "Groups states for output: results are reported by label.",
        "silent" => "`silent A, B` declares states that emit nothing.",
        "visible" => "`visible A, B` declares states that each emit the symbol of their name.",
        "emission" => "`emission NAME = E` is an emission that states share, in training too.",
        "begin" => "Where every path starts: `begin -> {A, B}`.",
        "end" => "If any transition goes here, every path finishes here.",
        "stationary" => "Start as the chain stands at a random symbol of a very long sequence.",
        "for" | "in" => {
            "Repeats statements, over a range `1..n`, a set `{a, b}` or the `alphabet`."
        }
        "null" => "`null E` is the background that log-odds are measured against.",
        "expect" => "A test that `hmmc check` runs: `expect probability` or `expect path`.",
        "probability" => "`expect probability \"ACGT\" = 0.0039` tests the sum over all paths.",
        "via" => "Counts only the paths that fit these states or labels.",
        "path" => "`expect path \"ACGT\" = \"HHLL\"` tests the Viterbi path.",
        "rest" => "What is left of 1 after the other entries of the row.",
        "_" => "Every symbol, emitting state, context or track that is not listed.",
        "uniform" => "Every symbol, or every emitting state, evenly.",
        "normalize" => "Scales weights or counts so that they sum to 1.",
        "fixed" => "Training leaves these numbers alone.",
        "order" => "`order k` makes an emission depend on the k symbols before it.",
        "words" => "`words {ATG: 0.9, GTG: 0.1}` emits one whole word.",
        "then" => "Emits one thing after the other, as in a codon or a motif.",
        "except" => "`except {TAA, TAG}`: no such word may end at this symbol.",
        "lasts" => "Repeats the emission: `lasts 18`, `lasts 15..30`, `lasts 40.. mean 200`.",
        "mean" => "The mean length of a duration that has a geometric tail.",
        "mask" => {
            "`mask 50 excludes coding`: these states never emit 50 or more masked bases in a row."
        }
        "excludes" => "The states or labels that cannot lie in a long run of lower case or `N`.",
        "feature" => "A span to report: `feature CDS from a to b`, `feature exon over a, b`.",
        "from" => "A feature opens at the first symbol of these states; `b.2` is the second.",
        "to" => "A feature closes at the last symbol of these states; `b.2` is the second.",
        "over" => "Each unbroken run of these states or labels is one feature.",
        "mirror" => {
            "States in `mirror { … }` exist on the minus strand too; `mirror a` is a's copy."
        }
        _ => return None,
    })
}
