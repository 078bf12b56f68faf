//! What a node says of its state's emission.

use crate::analysis::number::{counted, fixed, grouped, short};
use crate::analysis::properties::repeat_length;
use crate::families::Family;
use crate::model::{Assignment, Lengths, SourceModel, State, Table};
use crate::render::canvas::shown;
use crate::render::tracks;
use crate::tables::CodesRef;
use itertools::{Itertools, chain};

/// A distribution of more entries than this shows only its likeliest.
const MOST_ENTRIES: usize = 6;
const LIKELIEST: usize = 3;
/// A table is shown whole up to this many rows and symbols.
const MOST_ROWS: usize = 4;
const MOST_COLUMNS: usize = 4;
/// Past these many, a state shows only its first tracks, or its likeliest flags.
const MOST_TRACKS: usize = 6;
const MOST_FLAGS: usize = 4;
/// A longer line of a track is cut short.
const LONGEST_TRACK: usize = 48;
/// An emission that more states than this share is shown by its name.
const MOST_COPIES: usize = 2;

/// Spaces that SVG, Graphviz and Mermaid all keep.
const INDENT: &str = "\u{A0}\u{A0}\u{A0}";

#[derive(Clone, Default)]
pub struct Body {
    /// The symbol over each column, where there are several.
    pub columns: Vec<String>,
    /// A symbol, a word, a context or a place, with its probabilities.
    pub rows: Vec<(String, Vec<f64>)>,
    /// What is emitted on the tracks, unless the rows show it.
    pub tracks: Vec<String>,
    pub notes: Vec<String>,
}

impl Body {
    pub fn noting(notes: impl IntoIterator<Item = String>) -> Self {
        Self {
            notes: notes.into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.tracks.is_empty() && self.notes.is_empty()
    }

    /// A probability as a cell of this body shows it.
    pub fn cell(&self, probability: f64) -> String {
        match self.columns.is_empty() {
            true => short(probability),
            false => fixed(probability, 3),
        }
    }

    /// The body as lines of plain text.
    pub fn lines(&self) -> Vec<String> {
        let header = (!self.columns.is_empty()).then(|| self.columns.join(" / "));
        let rows = self.rows.iter().map(|(key, values)| {
            let cells = values.iter().map(|&value| self.cell(value)).join(" / ");
            format!("{key}: {cells}")
        });
        chain!(header, rows, self.tracks.clone(), self.notes.clone()).collect()
    }
}

pub fn of_states(model: &SourceModel) -> Vec<Body> {
    let mut uses = vec![0; model.emissions.len()];
    let firsts = model.states.iter().filter_map(|state| state.parts.first());
    firsts.for_each(|part| uses[part.emission] += 1);
    let body = |state: &State| {
        let Some(first) = state.parts.first() else {
            return Body::default();
        };
        let name = &model.emissions[first.emission].name;
        let is_whole = (state.parts.iter()).all(|it| model.emissions[it.emission].name == *name);
        let mut body = match name {
            _ if model.alphabet.is_absent() => Body::default(),
            Some(name) if is_whole && uses[first.emission] > MOST_COPIES => {
                Body::noting([shown(name)])
            }
            _ => emission(model, state),
        };
        add_tracks(model, state, &mut body);
        body.notes.extend(exceptions(model, state));
        let lengths = state.duration.map(|it| &model.durations[it].lengths);
        body.notes.extend(lengths.map(lasts));
        body
    };
    model.states.iter().map(body).collect()
}

/// Flags are shown as bars where the symbols leave room for them, and other tracks as text.
fn add_tracks(model: &SourceModel, state: &State, body: &mut Body) {
    let first = &state.parts[0].assignments;
    if model.alphabet.is_absent() && state.parts.len() > 1 {
        body.notes.push(counted(state.parts.len(), "position"));
    }
    if state.parts.iter().any(|part| part.assignments != *first) {
        return body.notes.push("tracks differ by position".into());
    }
    let (mut flags, mut others) = (Vec::new(), Vec::new());
    for assignment in first.iter().map(|&it| &model.assignments[it as usize]) {
        match &model.distributions[assignment.distribution].components[..] {
            [only]
                if only.family == Family::Bernoulli
                    && !only.parameters.is_empty()
                    && model.alphabet.is_absent() =>
            {
                flags.push((tracks::names(model, assignment), only.parameters.clone()))
            }
            _ => others.push(assignment),
        }
    }
    if flags.len() > MOST_ENTRIES {
        flags.sort_by(|a, b| b.1[0].total_cmp(&a.1[0]));
        flags.truncate(MOST_FLAGS);
    }
    others.truncate(MOST_TRACKS);
    let left_out = first.len() - flags.len() - others.len();
    body.rows.append(&mut flags);
    body.tracks
        .extend(others.into_iter().flat_map(|it| track_lines(model, it)));
    body.notes
        .extend((left_out > 0).then(|| counted(left_out, "more track")));
}

/// `x ~ normal(0, 1)`, or for a mixture a line for each of its likeliest components.
fn track_lines(model: &SourceModel, assignment: &Assignment) -> Vec<String> {
    let name = format!("{} ~", tracks::names(model, assignment));
    let mut entries = tracks::entries(model, assignment, false);
    let more = entries.len().saturating_sub(LIKELIEST);
    if more > 0 {
        entries.sort_by(|a, b| b.1.total_cmp(&a.1));
        entries.truncate(LIKELIEST);
    }
    let lines = match &entries[..] {
        [(only, _)] => vec![format!("{name} {only}")],
        _ => {
            let entry = |(key, p): &(String, f64)| format!("{INDENT}{key}: {}", short(*p));
            let more = (more > 0).then(|| format!("{INDENT}{} more", grouped(more)));
            chain!([name], entries.iter().map(entry), more).collect()
        }
    };
    let cut = |line: String| match line.char_indices().nth(LONGEST_TRACK) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    };
    lines.into_iter().map(cut).collect()
}

fn emission(model: &SourceModel, state: &State) -> Body {
    let symbols = &model.alphabet.symbols;
    let tables = (state.parts.iter()).map(|part| &model.emissions[part.emission].table);
    // The order and the numbers of each part that is a table of symbols.
    let mut of_symbols = Vec::new();
    for table in tables {
        match table {
            Table::Symbols {
                order,
                probabilities,
            } => of_symbols.push((*order, probabilities)),
            Table::Words {
                words,
                probabilities,
            } if state.parts.len() == 1 => {
                return likeliest(probabilities, |word| spelled(model, &words[word]));
            }
            Table::Words { .. } => {}
        }
    }
    let (length, is_narrow) = (repeat_length(model, state), symbols.len() <= MOST_COLUMNS);
    let order = of_symbols.iter().map(|it| it.0).max().unwrap_or(0);
    let fits = is_narrow && of_symbols.len() == state.parts.len() && length <= MOST_ROWS;
    let rows = match of_symbols[..] {
        [(0, probabilities)] if length == 1 => {
            let mut body = likeliest(probabilities, |symbol| symbols[symbol].clone());
            if matches!(&body.rows[..], [(symbol, _)] if *symbol == state.name) {
                body.rows.clear();
            }
            return body;
        }
        [(1, probabilities)] if fits => {
            let rows = symbols.iter().zip(probabilities.chunks(symbols.len()));
            Vec::from_iter(rows.map(|(it, row)| (format!("after {}", shown(it)), row.to_vec())))
        }
        // A row for each place in the state.
        _ if fits && order == 0 => {
            let rows = (1_u32..).zip(&of_symbols);
            Vec::from_iter(rows.map(|(place, it)| (place.to_string(), it.1.clone())))
        }
        _ => {
            let length = (length > 1).then(|| counted(length, "symbol"));
            let order = (order > 0).then(|| format!("order {order}"));
            return Body::noting(chain!(length, order));
        }
    };
    Body {
        columns: symbols.iter().map(|symbol| shown(symbol)).collect(),
        rows,
        ..Body::default()
    }
}

fn likeliest(probabilities: &[f64], key: impl Fn(usize) -> String) -> Body {
    let mut entries = Vec::from_iter(probabilities.iter().positions(|&p| p > 0.0));
    let mut body = Body::default();
    if entries.len() > MOST_ENTRIES {
        if probabilities.iter().all_equal() {
            return Body::noting([format!("uniform over {}", grouped(entries.len()))]);
        }
        entries.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));
        let more = entries.drain(LIKELIEST..).len();
        body.notes.push(format!("{} more", grouped(more)));
    }
    let row = |entry: usize| (shown(&key(entry)), vec![probabilities[entry]]);
    body.rows = entries.into_iter().map(row).collect();
    body
}

fn exceptions(model: &SourceModel, state: &State) -> Option<String> {
    let words = state.parts.iter().flat_map(|part| &part.except);
    let mut spelled = words.clone().map(|word| spelled(model, word));
    match words.count() {
        0 => None,
        1..=LIKELIEST => Some(shown(&format!("not {}", spelled.join(" ")))),
        count => Some(format!("{} ruled out", counted(count, "word"))),
    }
}

fn spelled(model: &SourceModel, word: &[u32]) -> String {
    model.alphabet.text(CodesRef::U32(word))
}

/// A duration in a few words.
pub fn lasts(lengths: &Lengths) -> String {
    match lengths {
        Lengths::Listed(lengths) => match lengths[..] {
            // In the language, `4..6` makes those lengths equally likely.
            [(shortest, first), .., (longest, _)] => {
                let is_even = lengths.iter().all(|it| it.1 == first)
                    && lengths.len() as u32 == longest - shortest + 1;
                format!(
                    "lasts {shortest}{}{longest}",
                    if is_even { ".." } else { " to " }
                )
            }
            _ => format!("lasts {}", lengths[0].0),
        },
        Lengths::Geometric { minimum, mean } => format!("lasts {minimum}.. mean {}", short(*mean)),
    }
}
