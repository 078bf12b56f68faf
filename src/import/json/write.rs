//! A [`Document`] as source.

use super::document::{Anchor, Document, Duration, Feature, Mask, Row, Term, end_key};
use super::emissions::Emissions;
use super::{tied, tracks};
use crate::diagnostic::catalogue::shown;
use crate::import::problem::Result;
use crate::import::source::{self, word};
use crate::syntax::{spell_name, spell_state, spell_symbol};
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap, HashSet};

/// A statement, and the `mirror` block that it belongs in.
type Placed = (Option<usize>, String);

pub fn source(document: &Document) -> Result<String> {
    check_names(document)?;
    let writer = Writer::new(document);
    let mut emissions = Emissions::new(document);
    let states = writer.states(&mut emissions)?;
    let name = document.name.as_deref().map(spell_name);
    let mut heading = Vec::from_iter(name.map(|name| format!("model {name}")));
    if !document.alphabet.is_empty() {
        heading.push(source::alphabet(&document.symbols().read()));
    }
    heading.extend(tracks::declarations(document));
    let declare =
        |(name, &value)| format!("tied {} = {}", tied::number(name), source::number(value));
    let tied = document.tied.iter().map(declare).collect();
    let null = emissions.null()?;
    let features = document.features.iter();
    let features = features.map(|it| (it.mirror, writer.feature(it))).collect();
    let mut groups = vec![heading, tied, emissions.declarations];
    groups.extend(arrange([states, writer.silent(), writer.rows()?, features]));
    if let Some(Mask { shortest, excludes }) = &document.mask {
        let states = writer.list(excludes);
        groups.push(vec![format!("mask {shortest} excludes {states}")]);
    }
    groups.push(Vec::from_iter(null));
    Ok(source::paragraphs(groups))
}

/// Refuses the names that would be dropped unseen. The compiler finds the other unknown ones.
fn check_names(document: &Document) -> Result<()> {
    if document.alphabet.is_empty() && document.tracks.0.is_empty() || document.states.is_empty() {
        return Err("a model needs `states`, and an `alphabet` or `tracks`".into());
    }
    let lists = [&document.alphabet, &document.states, &document.silent];
    let labels = document.labels.iter().map(|(_, label)| label);
    let names = lists.into_iter().flatten().chain(labels);
    if let Some(name) = (names.chain(&document.name)).find(|name| name.contains(['\n', '\r'])) {
        return Err(format!("the name {} holds a line end", shown(name)).into());
    }
    let known: HashSet<&str> = strings(&document.states).collect();
    check("emissions", &known, document.emissions.keys())?;
    check("distributions", &known, document.distributions.keys())?;
    check("labels", &known, document.labels.keys())?;
    check("parts", &known, document.parts.keys())?;
    check("durations", &known, document.durations.keys())?;
    let known = known.into_iter().chain(strings(&document.silent)).collect();
    let (fixed, mirrored) = (&document.fixed_transitions, &document.mirrored_transitions);
    check("tied_transitions", &known, document.tied_transitions.keys())?;
    check("transitions", &known, document.transitions.keys())?;
    check("fixed_transitions", &known, strings(fixed))?;
    check("mirrored_transitions", &known, strings(mirrored))?;
    check("mirrors", &known, strings(&document.mirrors.concat()))
}

fn check<'a>(
    key: &str,
    known: &HashSet<&str>,
    mut names: impl Iterator<Item = &'a str>,
) -> Result<()> {
    match names.find(|name| !known.contains(name)).map(shown) {
        Some(name) => Err(format!("`{key}` names {name}, which is not in `states`").into()),
        None => Ok(()),
    }
}

fn strings(list: &[String]) -> impl Iterator<Item = &str> {
    list.iter().map(String::as_str)
}

/// Gathers statements into their `mirror` blocks, keeping the order within each list.
fn arrange<const N: usize>(lists: [Vec<Placed>; N]) -> Vec<Vec<String>> {
    // Each statement gets a place: a block, or the stretch before the next one that its list enters.
    let mut places = BTreeMap::<(usize, bool), [Vec<String>; N]>::new();
    for (kind, list) in lists.into_iter().enumerate() {
        let mut next_block = usize::MAX;
        for (block, statement) in list.into_iter().rev() {
            next_block = block.unwrap_or(next_block);
            let place = places.entry((next_block, block.is_some()));
            place.or_insert_with(|| [const { Vec::new() }; N])[kind].push(statement);
        }
    }
    let mut groups = Vec::new();
    for ((_, is_block), mut lists) in places {
        lists.iter_mut().for_each(|list| list.reverse());
        match is_block {
            true => groups.push(vec![format!("mirror {{\n{}}}", source::paragraphs(lists))]),
            false => groups.extend(lists),
        }
    }
    groups
}

struct Writer<'a> {
    document: &'a Document,
    end: String,
    blocks: HashMap<&'a str, usize>,
}

impl<'a> Writer<'a> {
    fn new(document: &'a Document) -> Self {
        let states: HashSet<&str> = strings(&document.states)
            .chain(strings(&document.silent))
            .collect();
        let blocks = document.mirrors.iter().enumerate();
        let blocks =
            blocks.flat_map(|(index, block)| strings(block).map(move |name| (name, index)));
        Self {
            document,
            end: end_key(|key| states.contains(key)),
            blocks: blocks.collect(),
        }
    }

    fn state(&self, name: &str) -> String {
        spell_state(name, &self.document.alphabet).into()
    }

    fn list(&self, names: &[String]) -> String {
        names.iter().map(|name| self.state(name)).join(", ")
    }

    fn placed(&self, state: &str, statement: String) -> Placed {
        (self.blocks.get(state).copied(), statement)
    }

    fn states(&self, emissions: &mut Emissions<'a>) -> Result<Vec<Placed>> {
        let labels: HashMap<_, _> = self.document.labels.iter().collect();
        let durations: HashMap<_, _> = self.document.durations.iter().collect();
        let declare = |name: &'a str| {
            let mut line = format!("state {} emits {}", self.state(name), emissions.of(name)?);
            line.extend(durations.get(name).map(|duration| lasts(duration)));
            let label = labels.get(name).map(|label| self.state(label));
            line.extend(label.map(|label| format!(" label {label}")));
            Ok(self.placed(name, line))
        };
        strings(&self.document.states).map(declare).collect()
    }

    fn silent(&self) -> Vec<Placed> {
        let declare = |name| self.placed(name, format!("silent {}", self.state(name)));
        strings(&self.document.silent).map(declare).collect()
    }

    fn rows(&self) -> Result<Vec<Placed>> {
        let document = self.document;
        let fixed: HashSet<&str> = strings(&document.fixed_transitions).collect();
        let mirrored: HashSet<&str> = strings(&document.mirrored_transitions).collect();
        let tied: HashMap<_, _> = document.tied_transitions.iter().collect();
        let begin = match document.stationary {
            true => "stationary".into(),
            false => {
                word("fixed", document.fixed_begin)
                    + &self.row("begin", &document.begin, &document.tied_begin)?
            }
        };
        let mut rows = vec![(None, format!("begin -> {begin}"))];
        for (name, row) in document.transitions.iter() {
            let prefix =
                word("fixed", fixed.contains(name)) + &word("mirror", mirrored.contains(name));
            let row = self.row(name, row, tied.get(name).map_or(&[], |it| it))?;
            rows.push(self.placed(name, format!("{} -> {prefix}{row}", self.state(name))));
        }
        Ok(rows)
    }

    fn row(&self, from: &str, row: &Row, tied: &[Term]) -> Result<String> {
        let target = |target: &str| match target == self.end {
            true => "end".into(),
            false => self.state(target),
        };
        if !tied.is_empty() {
            return Ok(tied::row(tied, &self.document.states, target));
        }
        if row.iter().all(|(_, &p)| p == 0.0) {
            return Err(format!("{} has no transition above 0", shown(from)).into());
        }
        Ok(source::map(row.iter().map(|(key, &p)| (target(key), p))))
    }

    fn feature(&self, feature: &Feature) -> String {
        let anchor = |anchor: &Anchor| {
            let symbol = anchor.symbol.map(|symbol| format!(".{symbol}"));
            word("mirror", anchor.mirrored)
                + &self.state(&anchor.state)
                + &symbol.unwrap_or_default()
        };
        let anchors = |anchors: &[Anchor]| anchors.iter().map(anchor).join(", ");
        let mut line = format!("feature {}", spell_name(&feature.kind));
        if !feature.from.is_empty() || !feature.to.is_empty() {
            let (from, to) = (anchors(&feature.from), anchors(&feature.to));
            line += &format!(" from {from} to {to}");
        }
        if !feature.over.is_empty() {
            line += &format!(" over {}", self.list(&feature.over));
        }
        line
    }
}

fn lasts(duration: &Duration) -> String {
    let (minimum, mean) = (duration.minimum, source::number(duration.mean));
    let lengths = match &duration.lengths.0[..] {
        [] => format!("{minimum}.. mean {mean}"),
        [(only, 1.0)] => spell_symbol(only).into(),
        lengths => source::map(lengths.iter().map(|(length, p)| (spell_symbol(length), *p))),
    };
    format!(" lasts {}{lengths}", word("fixed", duration.fixed))
}
