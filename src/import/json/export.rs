//! A model as a [`Document`].

use super::document::{
    AllOr, Anchor, Document, Duration, Emits, Feature, Mask, Part, Row, Symbols, Table, Term,
    end_key, is_default,
};
use super::export_tracks::{self, Tracks};
use super::pairs::Pairs;
use super::tied;
use crate::import::source::Names;
use crate::model::{self, Extent, Lengths, SourceModel, State, Target, Transitions};
use crate::tables::{CodesRef, Tables};
use itertools::Itertools;

/// The model as it was written, with its loops unrolled and its numbers evaluated.
pub fn export(model: &SourceModel, tables: &Tables) -> Document {
    let exporter = Exporter::new(model);
    let has_alphabet = !model.alphabet.is_absent();
    let symbols = match has_alphabet {
        true => Symbols::of(&model.alphabet),
        false => Symbols::default(),
    };
    let (tracks, begin) = (&exporter.tracks, model.begin.row());
    let states = || exporter.states.iter().copied();
    let emitting = || states().filter(|state| !state.parts.is_empty());
    let with_symbols = || emitting().filter(|_| has_alphabet);
    Document {
        name: Some(model.name.clone()),
        alphabet: symbols.alphabet,
        custom_alphabet: symbols.custom_alphabet,
        unknown: symbols.unknown,
        other: symbols.other,
        tracks: export_tracks::kinds(model),
        states: exporter.names(|state| !state.parts.is_empty()),
        silent: exporter.names(|state| state.parts.is_empty()),
        labels: by_name(emitting(), |state| {
            (state.label != state.name).then(|| state.label.clone())
        }),
        begin: begin.map_or_else(|| first_states(tables), |row| exporter.row(row)),
        stationary: begin.is_none(),
        transitions: by_name(states(), |state| Some(exporter.row(&state.transitions))),
        emissions: by_name(with_symbols(), |state| Some(exporter.emits(state))),
        distributions: by_name(emitting(), |state| tracks.of_state(state)),
        null: (model.null.filter(|_| has_alphabet)).map(|emission| exporter.table(emission)),
        null_distributions: tracks.list(&model.null_assignments, true),
        tied: (tracks.tied.iter().zip(&model.tied))
            .map(|(name, it)| (name, it.value))
            .collect(),
        tied_begin: begin.map_or_else(Vec::new, |row| exporter.tied(row)),
        tied_transitions: by_name(states(), |state| {
            Some(exporter.tied(&state.transitions)).filter(|terms| !terms.is_empty())
        }),
        parts: by_name(with_symbols(), |state| exporter.parts(state)),
        fixed_begin: begin.is_some_and(|row| row.fixed),
        fixed_transitions: exporter.names(|state| state.transitions.fixed),
        durations: by_name(emitting(), |state| {
            Some(duration(&model.durations[state.duration?]))
        }),
        mirrors: exporter.mirrors(),
        mirrored_transitions: exporter.names(|state| state.transitions.mirrored),
        features: Vec::from_iter(model.features.iter().map(|it| exporter.feature(it))),
        mask: model.mask.as_ref().map(|mask| Mask {
            shortest: mask.shortest,
            excludes: Vec::from_iter(mask.states.iter().map(|&it| exporter.name(it as usize))),
        }),
    }
}

fn by_name<'a, T>(
    states: impl IntoIterator<Item = &'a State>,
    value: impl Fn(&State) -> Option<T>,
) -> Pairs<T> {
    let pair = |state: &'a State| Some((&state.name, value(state)?));
    states.into_iter().filter_map(pair).collect()
}

/// The probability of starting in each state, as the compiler worked it out.
fn first_states(tables: &Tables) -> Row {
    let mut shares = vec![0.0; tables.states.len()];
    for edge in &tables.edges[tables.edges_from(tables.begin())] {
        if let Some(node) = tables.nodes.get(edge.to as usize) {
            shares[node.state as usize] += edge.probability;
        }
    }
    let names = tables.states.iter().map(|state| &state.name);
    names.zip(shares).filter(|it| it.1 > 0.0).collect()
}

fn duration(duration: &model::Duration) -> Duration {
    let mut written = Duration {
        fixed: duration.fixed,
        ..Duration::default()
    };
    match duration.lengths {
        Lengths::Listed(ref lengths) => {
            written.lengths = lengths.iter().map(|it| (it.0.to_string(), it.1)).collect();
        }
        Lengths::Geometric { minimum, mean } => (written.minimum, written.mean) = (minimum, mean),
    }
    written
}

struct Exporter<'a> {
    model: &'a SourceModel,
    /// Silent states last, so that where they were declared leaves no trace.
    states: Vec<&'a State>,
    end: String,
    /// A name for each named emission. The parts of one that has `then` get one each.
    shared: Vec<Option<String>>,
    tracks: Tracks<'a>,
}

impl<'a> Exporter<'a> {
    fn new(model: &'a SourceModel) -> Self {
        let mut states: Vec<&State> = model.states.iter().collect();
        states.sort_by_key(|state| state.parts.is_empty());
        let mut taken = Names::default();
        taken.reserve(states.iter().map(|state| &state.name));
        taken.reserve(&model.alphabet.symbols);
        let unique = |it: &model::Emission| Some(taken.unique(it.name.as_ref()?));
        Self {
            model,
            states,
            end: end_key(|key| model.states.iter().any(|state| state.name == key)),
            shared: model.emissions.iter().map(unique).collect(),
            tracks: Tracks::new(model, &mut taken),
        }
    }

    fn name(&self, state: usize) -> String {
        self.model.states[state].name.clone()
    }

    fn names(&self, keep: impl Fn(&State) -> bool) -> Vec<String> {
        let kept = self.states.iter().filter(|state| keep(state));
        kept.map(|state| state.name.clone()).collect()
    }

    fn mirrors(&self) -> Vec<Vec<String>> {
        let mut blocks = vec![Vec::new(); self.model.mirrors.len()];
        for state in &self.states {
            if let Some(block) = state.mirror {
                blocks[block].push(state.name.clone());
            }
        }
        blocks
    }

    fn target(&self, target: Target) -> String {
        match target {
            Target::State(state) => self.name(state),
            Target::End => self.end.clone(),
        }
    }

    fn tied(&self, row: &Transitions) -> Vec<Term> {
        tied::terms(row.tied.as_ref(), &self.tracks.tied, |entry| {
            self.target(row.targets[entry].0)
        })
    }

    fn row(&self, transitions: &Transitions) -> Row {
        let entry = |&(target, p): &(Target, f64)| (self.target(target), p);
        let mut targets = transitions.targets.clone();
        targets.sort_by_key(|&(target, _)| match target {
            Target::State(state) => (self.model.states[state].parts.is_empty(), target),
            Target::End => (true, target),
        });
        targets.iter().map(entry).collect()
    }

    fn word(&self, codes: &[u32]) -> String {
        self.model.alphabet.text(CodesRef::U32(codes))
    }

    fn context(&self, row: usize, order: u32) -> String {
        self.word(&self.model.alphabet.context(row, order))
    }

    fn table(&self, emission: usize) -> Table {
        let symbols = &self.model.alphabet.symbols;
        let table = &self.model.emissions[emission].table;
        let row = |values: &[f64]| symbols.iter().zip(values.iter().copied()).collect();
        let (order, probabilities) = (table.order(), table.probabilities());
        if let model::Table::Words { words, .. } = table {
            let words = words.iter().map(|word| self.word(word));
            Table::Row(words.zip(probabilities.iter().copied()).collect())
        } else if order == 0 {
            Table::Row(row(probabilities))
        } else {
            let rows = probabilities.chunks(symbols.len()).enumerate();
            let rows = rows.map(|(index, values)| (self.context(index, order), row(values)));
            Table::Contexts(rows.collect())
        }
    }

    fn emits(&self, state: &State) -> Emits {
        match &state.parts[..] {
            [only] => Emits::One(self.table(only.emission)),
            parts => Emits::Chain(parts.iter().map(|part| self.table(part.emission)).collect()),
        }
    }

    fn parts(&self, state: &State) -> Option<Vec<Part>> {
        let parts: Vec<Part> = state.parts.iter().map(|part| self.part(part)).collect();
        (!parts.iter().all(is_default)).then_some(parts)
    }

    fn part(&self, part: &model::Part) -> Part {
        let emission = &self.model.emissions[part.emission];
        let (table, fixed) = (&emission.table, &emission.fixed);
        let context = |row| self.context(row, table.order());
        let key = |entry: usize| match table {
            model::Table::Symbols { .. } => self.word(&[entry as u32]),
            model::Table::Words { words, .. } => self.word(&words[entry]),
        };
        let terms = |shape| tied::terms(Some(shape), &self.tracks.tied, key);
        let tied = emission.tied.iter();
        Part {
            tied: tied.map(|(&row, it)| (context(row), terms(it))).collect(),
            shared: self.shared[part.emission].clone(),
            words: matches!(table, model::Table::Words { .. }),
            except: part.except.iter().map(|word| self.word(word)).collect(),
            fixed: match fixed.iter().all_equal() {
                true => AllOr::All(fixed[0]),
                false => AllOr::Only(fixed.iter().positions(|&is| is).map(context).collect()),
            },
        }
    }

    fn feature(&self, feature: &model::Feature) -> Feature {
        let anchor = |anchor: &model::Anchor| Anchor {
            state: self.name(anchor.state),
            symbol: anchor.symbol,
            mirrored: anchor.mirrored,
        };
        let mut written = Feature {
            kind: feature.name.clone(),
            mirror: feature.mirror,
            ..Feature::default()
        };
        match &feature.extent {
            Extent::Between { from, to } => {
                written.from = from.iter().map(anchor).collect();
                written.to = to.iter().map(anchor).collect();
            }
            Extent::Over(states) => {
                written.over = states.iter().map(|&one| self.name(one)).collect()
            }
        }
        written
    }
}
