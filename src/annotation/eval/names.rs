//! Which names of two files are compared.

use super::outcome::Evaluation;
use crate::annotation::features::holds_cds;
use crate::annotation::{Annotation, Format, GENE, is_transcript};
use crate::diagnostic::catalogue::listed;
use crate::error::Error;
use foldhash::HashSet;

/// Renames intervals as `--only` and `--as` say, and returns the one name to compare if there is
/// one. A file whose intervals have no names takes that name.
pub fn settle(
    predicted: &mut Annotation,
    truth: &mut Annotation,
    only: Option<&str>,
    rename: Option<&str>,
) -> Option<String> {
    if let Some(name) = rename {
        for file in [&mut *predicted, &mut *truth] {
            if let Some(only) = only.filter(|&only| only != name && file.names().contains(&only)) {
                file.keep_only(only);
                file.rename(name);
            }
        }
        truth.rename(name);
    }
    let meant = rename.or(only).map(String::from).or_else(|| {
        match (&predicted.names()[..], &truth.names()[..]) {
            ([""] | [], [""] | []) => Some("interval".into()),
            ([name], [""] | []) | ([""] | [], [name]) => Some(name.to_string()),
            _ => None,
        }
    });
    if let Some(name) = &meant {
        for file in [&mut *predicted, &mut *truth] {
            if file.names() == [""] {
                file.rename(name);
            }
            adopt_names(file, &[name]);
        }
    }
    adopt_names(truth, &predicted.names());
    meant
}

/// Only feature types have other spellings. Labels such as `np` and `NP` may well differ.
fn adopt_names(file: &mut Annotation, names: &[&str]) {
    if file.format == Format::Gff {
        file.adopt_names(names);
    }
}

pub fn is_whole_gene(name: &str) -> bool {
    name == GENE || is_transcript(name)
}

/// The names to give rows for. `has_genes` says for each file whether its CDS stand for its genes
/// and transcripts, so that it needs no lines for those.
pub fn compared(
    files: [&Annotation; 2],
    meant: Option<String>,
    has_genes: [bool; 2],
    evaluation: &mut Evaluation,
) -> Result<Vec<String>, Error> {
    let names = files.map(Annotation::names);
    let sets = names
        .each_ref()
        .map(|it| it.iter().copied().collect::<HashSet<_>>());
    let has = |side: usize, name: &str| {
        sets[side].contains(name) || (has_genes[side] && is_whole_gene(name))
    };
    if let Some(name) = meant {
        if let Some(other) = names[1].first().filter(|_| !has(1, &name)) {
            return Err(Error::Input(format!(
                "nothing in the truth is named `{name}`, but there is `{other}`; `--as NAME` gives \
                 every true interval one name"
            )));
        }
        let other = names[0].first().filter(|_| !has(0, &name));
        (evaluation.warnings).extend(other.map(|it| {
            format!("nothing in the predictions is named `{name}`, but there is `{it}`")
        }));
        return Ok(vec![name]);
    }
    if !sets[0].is_empty() && !sets[1].is_empty() && sets[0].is_disjoint(&sets[1]) {
        let [predicted, truth] = names.map(|it| match it[0] {
            "" => "intervals without names".into(),
            name => format!("`{name}`"),
        });
        return Err(Error::Input(format!(
            "the files have no name in common: the predictions have {predicted} and the truth has \
             {truth}; say what the true intervals are with `--as NAME`"
        )));
    }
    let both_have_cds = sets.iter().all(|it| it.contains(crate::annotation::CDS));
    let with_genes = files.into_iter().filter(|_| both_have_cds);
    let parts: HashSet<_> = with_genes.flat_map(parts_of_genes).collect();
    let mut seen = HashSet::default();
    // Where CDS stand for transcripts, `mRNA` and `transcript` would give the same rows.
    let all = (names.iter().flatten().copied()).filter(|&name| {
        let is_mrna = both_have_cds && is_transcript(name);
        seen.insert(if is_mrna { "mRNA" } else { name })
    });
    let (kept, left_out): (Vec<_>, Vec<_>) =
        all.partition(|it| (has(0, it) && has(1, it)) || !parts.contains(it));
    if !left_out.is_empty() {
        let names = listed(left_out);
        evaluation.notes.push(format!(
            "Only one file has lines for these parts of genes, so they have no rows: {names}."
        ));
    }
    Ok(kept.into_iter().map(String::from).collect())
}

/// The names of what holds a CDS, or lies beside one in a transcript.
fn parts_of_genes(file: &Annotation) -> impl Iterator<Item = &str> {
    file.records.iter().flat_map(|record| {
        let (features, holds) = (&record.features, holds_cds(&record.features));
        let is_transcript = |it: usize| holds[it] && &*features[it].name != GENE;
        let is_part = |&it: &usize| holds[it] || features[it].parent.is_some_and(is_transcript);
        let parts = (0..features.len()).filter(is_part);
        Vec::from_iter(parts.map(|it| &*features[it].name))
    })
}
